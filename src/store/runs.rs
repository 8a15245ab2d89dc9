//! The history of the jobs' runs.

use duckdb::{Row, params};
use jiff::Timestamp;

use super::{Store, instant};
use crate::error::Result;
use crate::memory::Run;

fn run(row: &Row) -> Result<Run> {
    Ok(Run {
        id: row.get(0)?,
        job: row.get(1)?,
        started_at: instant(row, 2)?,
        seconds: row.get(3)?,
        summary: row.get(4)?,
        error: row.get(5)?,
        changed: row.get(6)?,
        operation: row.get(7)?,
    })
}

impl Store {
    /// Records the run as interrupted, which stands unless `finish_run` follows.
    pub fn start_run(&self, job: &str, person: &str, at: Timestamp) -> Result<Run> {
        let sql =
            "INSERT INTO runs SELECT coalesce(max(id), 0) + 1, ?, ?, NULL, '', 'interrupted', 0, NULL, ? FROM runs
            RETURNING *";
        self.write(|connection| connection.query_row_and_then(sql, params![job, at.as_microsecond(), person], run))
    }

    pub fn finish_run(&self, run: &Run) -> Result<()> {
        let sql = "UPDATE runs SET seconds = ?, summary = ?, error = ?, changed = ?, operation = ? WHERE id = ?";
        let values = params![run.seconds, run.summary, run.error, run.changed, run.operation, run.id];
        self.write(|connection| Ok(connection.execute(sql, values).map(drop)?))
    }

    /// The latest runs of each job for one person, newest first.
    pub fn runs(&self, person: &str, each: u32) -> Result<Vec<Run>> {
        let sql = "SELECT * FROM runs WHERE person = ? QUALIFY row_number() OVER (PARTITION BY job ORDER BY id DESC) <= ? ORDER BY id DESC";
        self.rows(sql, params![person, each], run)
    }
}
