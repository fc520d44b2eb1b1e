//! JSON Lines and JSON arrays as tables.
//!
//! Each record is a row. Each field, however deep, is a column that is named by its path, such as `user.name` or
//! `entities.urls[].expanded_url`. A first pass finds the columns, since any record may bring a new one.

mod columns;
#[cfg(any(feature = "corpus", feature = "scraper"))]
mod document;
mod extend;
mod layout;
mod lines;
mod picker;
mod shape;
mod surrogates;
mod survey;
mod visit;

use jiter::Jiter;

use super::blocks::Blocks;
use super::bytes::Bytes;
use super::layout::Unit;
use super::row::Dialect;
use super::{Quoting, TextOptions};
pub(super) use columns::Columns;
#[cfg(feature = "scraper")]
pub(crate) use document::parse_json;
#[cfg(feature = "corpus")]
pub(crate) use document::read_json;
pub(crate) use extend::extend_records;
pub(super) use layout::layout_of;
pub(super) use picker::Picker;
pub(super) use survey::Survey;

/// One record on each line, in which quotes need no attention.
const LINES: Dialect = Dialect {
    delimiter: None,
    newline: b'\n',
    quoting: Quoting::None,
    may_be_unquoted: false,
};

/// Whether a text begins with an object, or with an array of objects, arrays or strings.
pub(super) fn is_json(start: &str) -> bool {
    let mut signs = start.bytes().filter(|byte| !byte.is_ascii_whitespace());
    matches!(
        (signs.next(), signs.next()),
        (Some(b'{'), Some(b'"' | b'}')) | (Some(b'['), Some(b'{' | b'[' | b'"' | b']'))
    )
}

/// Whether a file is named as JSON and has a record near its start. A bad first line is then reported as bad JSON.
pub(super) fn is_damaged_json(name: &str, start: &str) -> bool {
    const LINES_CHECKED: usize = 10;

    // The last extension may be that of a compression.
    let name = name.to_lowercase();
    let is_named_so = name
        .rsplit('.')
        .take(2)
        .any(|ending| matches!(ending, "json" | "jsonl" | "ndjson"));
    is_named_so
        && start
            .lines()
            .take(LINES_CHECKED)
            .any(|line| line.trim_start().starts_with('{'))
}

/// How much of a text comes before its JSON. Twitter's archive has its arrays in scripts.
pub(super) fn preamble_length(start: &[u8]) -> usize {
    const MAX_PREAMBLE_BYTES: usize = 200;

    if !start.starts_with(b"window.YTD.") {
        return 0;
    }
    start
        .iter()
        .take(MAX_PREAMBLE_BYTES)
        .position(|&byte| byte == b'[')
        .unwrap_or(0)
}

/// The records of a text that begins with `start`, one to a line.
pub(super) fn records(name: String, text: Bytes, start: &str, options: &TextOptions) -> Blocks {
    if options.records.is_none() && (begins_with_line(start) || !is_json(start)) {
        return of_lines(name, text, Unit::Line);
    }
    let lines = lines::AsLines::new(text, options.records.as_deref());
    of_lines(name, Box::new(lines), Unit::Record)
}

fn of_lines(name: String, lines: Bytes, unit: Unit) -> Blocks {
    let mut blocks = Blocks::new(name, lines, LINES);
    blocks.unit = unit;
    blocks.is_json = true;
    blocks
}

/// Whether the first line is one whole object.
fn begins_with_line(text: &str) -> bool {
    let Some((line, _)) = text.trim_start().split_once('\n') else {
        return false;
    };
    let line = surrogates::without_lone_surrogates(line);
    let mut parser = Jiter::new(line.as_bytes()).with_allow_inf_nan();
    line.starts_with('{') && parser.next_skip().is_ok() && parser.finish().is_ok()
}
