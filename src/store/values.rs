//! Converts between Rust's values and DuckDB's, for the types that its crate does not know.

use std::fmt::Display;
use std::str::FromStr;

use duckdb::Row;
use duckdb::types::{FromSql, TimeUnit, Value};
use jiff::Timestamp;

use crate::error::{Error, Result};

pub fn time(at: Timestamp) -> Value {
    Value::Timestamp(TimeUnit::Microsecond, at.as_microsecond())
}

fn list(values: impl Iterator<Item = Value>) -> Value {
    let values: Vec<_> = values.collect();
    if values.is_empty() {
        Value::Null
    } else {
        Value::List(values)
    }
}

pub fn texts(texts: &[String]) -> Value {
    list(texts.iter().cloned().map(Value::Text))
}

/// They must have at most 63 bits.
pub fn numbers(numbers: impl IntoIterator<Item = u64>) -> Value {
    list(
        numbers
            .into_iter()
            .map(|number| Value::BigInt(number as i64)),
    )
}

pub fn times(times: impl IntoIterator<Item = Timestamp>) -> Value {
    list(times.into_iter().map(time))
}

/// Numbers as an SQL list. Text is always bound, never spliced.
pub fn listed<N: Into<i128> + Display>(numbers: impl IntoIterator<Item = N>) -> String {
    numbers
        .into_iter()
        .map(|number| number.to_string())
        .collect::<Vec<_>>()
        .join(",")
}

/// Reads a row's columns from left to right.
pub struct Columns<'a> {
    row: &'a Row<'a>,
    next: usize,
}

fn present<T>(value: Option<T>) -> Result<T> {
    value.ok_or_else(|| Error::failed("a value is missing, or of the wrong type"))
}

impl<'a> Columns<'a> {
    pub fn of(row: &'a Row<'a>) -> Self {
        Self { row, next: 0 }
    }

    /// The first column, without moving on.
    pub fn first<T: FromSql>(&self) -> Result<T> {
        Ok(self.row.get(0)?)
    }

    fn advance(&mut self) -> usize {
        self.next += 1;
        self.next - 1
    }

    pub fn get<T: FromSql>(&mut self) -> Result<T> {
        Ok(self.row.get(self.advance())?)
    }

    pub fn optional_time(&mut self) -> Result<Option<Timestamp>> {
        match self.get()? {
            Some(micros) => Ok(Some(Timestamp::from_microsecond(micros)?)),
            None => Ok(None),
        }
    }

    pub fn time(&mut self) -> Result<Timestamp> {
        present(self.optional_time()?)
    }

    /// One of a closed set of values, by its spelling.
    pub fn optional_word<T: FromStr<Err = String>>(&mut self) -> Result<Option<T>> {
        match self.row.get_ref(self.advance())? {
            duckdb::types::ValueRef::Null => Ok(None),
            word => word.as_str()?.parse().map(Some).map_err(Error::failed),
        }
    }

    pub fn word<T: FromStr<Err = String>>(&mut self) -> Result<T> {
        present(self.optional_word()?)
    }

    fn list<T>(&mut self, read: impl Fn(Value) -> Option<T>) -> Result<Vec<T>> {
        let Value::List(values) = self.get()? else {
            return Ok(Vec::new());
        };
        present(values.into_iter().map(read).collect())
    }

    pub fn texts(&mut self) -> Result<Vec<String>> {
        self.list(|value| {
            if let Value::Text(text) = value {
                Some(text)
            } else {
                None
            }
        })
    }

    pub fn numbers(&mut self) -> Result<Vec<u64>> {
        self.list(|value| {
            if let Value::BigInt(number) = value {
                number.try_into().ok()
            } else {
                None
            }
        })
    }

    pub fn times(&mut self) -> Result<Vec<Timestamp>> {
        self.list(|value| match value {
            Value::Timestamp(unit, count) => {
                Timestamp::from_microsecond(unit.to_micros(count)).ok()
            }
            _ => None,
        })
    }
}
