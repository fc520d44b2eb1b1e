//! JSON Lines and JSON arrays as tables.
//!
//! Each record is a row. Each field, however deep, is a column that is named by its path, such as `user.name` or
//! `entities.urls[].expanded_url`. A first pass finds the columns, since any record may bring a new one.

mod columns;
#[cfg(any(feature = "corpus", feature = "scraper"))]
mod document;
mod layout;
mod lines;
mod shape;
mod surrogates;
mod survey;
mod visit;

use jiter::Jiter;

use super::blocks::Blocks;
use super::bytes::Bytes;
use super::row::Dialect;
use super::{Quoting, TextOptions};
pub(super) use columns::Picker;
#[cfg(feature = "scraper")]
pub(crate) use document::parse_json;
#[cfg(feature = "corpus")]
pub(crate) use document::read_json;
pub(super) use layout::layout_of;
pub(super) use shape::Columns;
pub(super) use survey::Survey;

/// Whether a text begins with an object, or with an array of objects, arrays or strings.
pub(super) fn is_json(start: &str) -> bool {
    let mut signs = start.bytes().filter(|byte| !byte.is_ascii_whitespace());
    matches!(
        (signs.next(), signs.next()),
        (Some(b'{'), Some(b'"' | b'}')) | (Some(b'['), Some(b'{' | b'[' | b'"' | b']'))
    )
}

/// Whether a file that does not begin as JSON is JSON all the same, with a first line that is to be reported.
pub(super) fn is_damaged_json(name: &str, start: &str) -> bool {
    let name = name.to_lowercase();
    let is_named_so = name
        .rsplit('.')
        .take(2)
        .any(|ending| matches!(ending, "json" | "jsonl" | "ndjson"));
    is_named_so && start.lines().take(10).any(|line| line.trim_start().starts_with('{'))
}

/// How much of a text comes before its JSON. Twitter's archive has its arrays in scripts.
pub(super) fn preamble_length(start: &[u8]) -> usize {
    let is_script = start.starts_with(b"window.YTD.");
    start
        .iter()
        .take(200)
        .position(|&byte| byte == b'[')
        .filter(|_| is_script)
        .unwrap_or(0)
}

/// The records of a text that begins with `start`, one to a line.
pub(super) fn records(name: String, text: Bytes, start: &str, options: &TextOptions) -> Blocks {
    if options.records.is_none() && (begins_with_line(start) || !is_json(start)) {
        return of_lines(name, text, "line");
    }
    of_lines(
        name,
        Box::new(lines::AsLines::new(text, options.records.as_deref())),
        "record",
    )
}

pub(super) fn of_lines(name: String, lines: Bytes, unit: &'static str) -> Blocks {
    let mut blocks = Blocks::new(
        name,
        lines,
        Dialect {
            delimiter: None,
            newline: b'\n',
            quoting: Quoting::None,
            may_be_unquoted: false,
        },
    );
    blocks.unit = unit;
    blocks.long_row_advice = survey::RECORDS_ADVICE;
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

/// Where the value of one of a record's own fields is written.
pub(super) fn span_of_field(record: &str, name: &str) -> Option<std::ops::Range<usize>> {
    let mut parser = Jiter::new(record.as_bytes()).with_allow_inf_nan();
    let mut span = None;
    let mut key = parser.next_object().ok()?;
    while let Some(is_wanted) = key.map(|key| key == name) {
        let start = parser.current_index();
        parser.next_skip().ok()?;
        if is_wanted {
            span = Some(start..parser.current_index());
        }
        key = parser.next_key().ok()?;
    }
    span
}
