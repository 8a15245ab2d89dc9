//! The history of the jobs' runs.

use duckdb::params;
use jiff::Timestamp;

use super::values::{Columns, time};
use super::{Store, WritableStore};
use crate::error::Result;
use crate::memory::Run;

fn run(row: &mut Columns) -> Result<Run> {
    Ok(Run {
        id: row.get()?,
        job: row.get()?,
        started_at: row.time()?,
        seconds: row.get()?,
        summary: row.get()?,
        error: row.get()?,
        changed: row.get()?,
        operation: row.get()?,
    })
}

impl WritableStore {
    /// Records the run as interrupted, which stands unless `finish_run` follows.
    pub fn start_run(&self, job: &str, person: &str, at: Timestamp) -> Result<Run> {
        let sql =
            "INSERT INTO runs SELECT coalesce(max(id), 0) + 1, ?, ?, NULL, '', 'interrupted', 0, NULL, ? FROM runs
            RETURNING *";
        self.write(|connection| {
            connection.query_row_and_then(sql, params![job, time(at), person], |row| {
                run(&mut Columns::of(row))
            })
        })
    }

    pub fn finish_run(&self, run: &Run) -> Result<()> {
        let sql = "UPDATE runs SET seconds = ?, summary = ?, error = ?, changed = ?, operation = ? WHERE id = ?";
        let values = params![
            run.seconds,
            run.summary,
            run.error,
            run.changed,
            run.operation,
            run.id
        ];
        self.write(|connection| Ok(connection.execute(sql, values).map(drop)?))
    }
}

impl Store {
    /// The latest runs of each job for one person, newest first.
    pub fn runs(&self, person: &str, each: u32) -> Result<Vec<Run>> {
        let sql = "SELECT * FROM runs WHERE person = ? QUALIFY row_number() OVER (PARTITION BY job ORDER BY id DESC) <= ? ORDER BY id DESC";
        self.rows(sql, params![person, each], run)
    }
}
