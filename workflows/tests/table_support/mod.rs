//! Tables to and from text, for the tests that need no feature.
#![allow(dead_code, reason = "each test file uses a part")]

use std::io::Cursor;

use linkweave::Job;
use linkweave::table::{Input, Table};

/// A file called `t` that has this content.
pub fn text(content: impl Into<Vec<u8>>) -> Input {
    Input::reader("t", Cursor::new(content.into()))
}

pub fn csv_of(table: &Table) -> String {
    let mut out = Vec::new();
    table.write(&mut out, b',').unwrap();
    String::from_utf8(out).unwrap()
}

/// Checks that a job has given exactly one warning, and returns it.
pub fn only_warning(job: &Job) -> linkweave::Warning {
    let mut warnings = job.take_warnings();
    assert_eq!(warnings.len(), 1, "{warnings:?}");
    warnings.remove(0)
}
