//! JSON Lines and JSON arrays as tables.
//!
//! Each record is a row. Each field, however deep, is a column that is named by its path, such as `user.name` or
//! `entities.urls[].expanded_url`. A first pass finds the columns, since any record may bring a new one.

mod columns;
#[cfg(any(feature = "corpus", feature = "scraper"))]
mod document;
mod lines;
mod shape;
mod surrogates;
mod survey;

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType};

use super::blocks::{Block, Blocks};
use super::open::Bytes;
use super::rows::Dialect;
use super::{Quoting, TextOptions};
use crate::{Error, Result};
pub(super) use columns::Picker;
#[cfg(feature = "scraper")]
pub(crate) use document::parse_json;
#[cfg(feature = "corpus")]
pub(crate) use document::read_json;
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
    let is_named_so = name.rsplit('.').take(2).any(|ending| matches!(ending, "json" | "jsonl" | "ndjson"));
    is_named_so && start.lines().take(10).any(|line| line.trim_start().starts_with('{'))
}

/// How much of a text comes before its JSON. Twitter's archive has its arrays in scripts.
pub(super) fn preamble_length(start: &[u8]) -> usize {
    let is_script = start.starts_with(b"window.YTD.");
    start.iter().take(200).position(|&byte| byte == b'[').filter(|_| is_script).unwrap_or(0)
}

/// The records of a text that begins with `start`, one to a line.
pub(super) fn records(name: String, text: Bytes, start: &str, options: &TextOptions) -> Blocks {
    if options.records.is_none() && (begins_with_line(start) || !is_json(start)) {
        return of_lines(name, text, "line");
    }
    of_lines(name, Box::new(lines::AsLines::new(text, options.records.as_deref())), "record")
}

pub(super) fn of_lines(name: String, lines: Bytes, unit: &'static str) -> Blocks {
    let mut blocks = Blocks::new(
        name,
        lines,
        Dialect { delimiter: None, newline: b'\n', quoting: Quoting::None, may_be_unquoted: false },
    );
    blocks.unit = unit;
    blocks.long_row_advice = survey::RECORDS_ADVICE;
    blocks
}

/// Whether the first line is one whole object.
fn begins_with_line(text: &str) -> bool {
    let Some((line, _)) = text.trim_start().split_once('\n') else { return false };
    let line = surrogates::without_lone_surrogates(line);
    let mut parser = Jiter::new(line.as_bytes()).with_allow_inf_nan();
    line.starts_with('{') && parser.next_skip().is_ok() && parser.finish().is_ok()
}

/// What a pass does with each record.
trait Visitor {
    /// Takes the one value of `parser`.
    fn record(&mut self, parser: &mut Jiter<'_>, line: &[u8], number: u64) -> Result<(), JiterError>;

    /// The block will be read again from its start.
    fn restart(&mut self);
}

/// Shows `visitor` each record of a block. `fault` makes the error for a line.
fn visit(block: &Block, visitor: &mut impl Visitor, fault: impl Fn(u64, String) -> Error) -> Result<()> {
    let Err((number, error)) = visit_lines(block.bytes(), block.first_line(), visitor) else { return Ok(()) };
    let Ok(text) = str::from_utf8(block.bytes()) else { return Err(fault(number, describe(&error))) };
    // The parser refuses half an emoji, which a post that was cut short often ends in.
    visitor.restart();
    let mended = surrogates::without_lone_surrogates(text);
    visit_lines(mended.as_bytes(), block.first_line(), visitor)
        .map_err(|(number, error)| fault(number, describe(&error)))
}

fn visit_lines(text: &[u8], first_line: u64, visitor: &mut impl Visitor) -> Result<(), (u64, JiterError)> {
    let mut start = 0;
    // The parser's buffer for strings that have escapes.
    let mut tape = Vec::new();
    for (end, number) in memchr::memchr_iter(b'\n', text).zip(first_line..) {
        let line = text[start..end].trim_ascii();
        start = end + 1;
        // Files that were joined end to end keep their byte order marks.
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        if line.is_empty() {
            continue;
        }
        let mut parser = Jiter::with_tape(line, tape).with_allow_inf_nan();
        visitor.record(&mut parser, line, number).and_then(|()| parser.finish()).map_err(|error| (number, error))?;
        tape = parser.into_tape();
    }
    Ok(())
}

fn describe(error: &JiterError) -> String {
    use JsonErrorType::*;
    match &error.error_type {
        JiterErrorType::JsonError(
            EofWhileParsingList | EofWhileParsingObject | EofWhileParsingString | EofWhileParsingValue,
        ) => "the record stops before its end: it is truncated".to_owned(),
        JiterErrorType::JsonError(RecursionLimitExceeded) => {
            format!("the record is nested past the limit of {MAX_DEPTH} levels")
        }
        cause => format!("cannot read the JSON: {cause}, at byte {} of the record", error.index + 1),
    }
}

const MAX_DEPTH: usize = 100;

fn failure(cause: JsonErrorType, parser: &Jiter<'_>) -> JiterError {
    JiterError { error_type: JiterErrorType::JsonError(cause), index: parser.current_index() }
}

/// The depth of the values inside one at `depth`.
#[inline]
fn deeper(depth: usize, parser: &Jiter<'_>) -> Result<usize, JiterError> {
    if depth < MAX_DEPTH { Ok(depth + 1) } else { Err(failure(JsonErrorType::RecursionLimitExceeded, parser)) }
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
