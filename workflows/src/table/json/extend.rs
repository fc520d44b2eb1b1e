//! Adding fields to JSON records, while the rest of each record stays as it was written.

use std::ops::Range;

use arrow_array::{LargeStringArray, RecordBatch};
use jiter::Jiter;

use crate::Result;
use crate::table::writer::{Encoded, push_json_lines};

/// Writes each record with the fields of its row of `added`.
///
/// If a field is `replaced`, the first column of `added` has its new value, which is written in place of the old one.
pub(crate) fn extend_records(
    records: &LargeStringArray,
    added: Option<&RecordBatch>,
    replaced: Option<&str>,
) -> Result<Encoded> {
    // Arrow writes a JSON object for each row. The new values and the new fields are cut out of those objects.
    let mut value_lines = Vec::new();
    let mut field_lines = Vec::new();
    if let Some(mut added) = added.cloned() {
        if replaced.is_some() {
            let values = RecordBatch::try_from_iter([("", added.remove_column(0))])?;
            push_json_lines(&mut value_lines, &values)?;
        }
        if added.num_columns() > 0 {
            push_json_lines(&mut field_lines, &added)?;
        }
    }
    let mut value_objects = value_lines.split(|&byte| byte == b'\n');
    let mut field_objects = field_lines.split(|&byte| byte == b'\n');

    let mut out = Vec::new();
    for record in records {
        let record = record.filter(|record| record.starts_with('{')).unwrap_or("{}");
        let unclosed = record[..record.len() - 1].trim_end().as_bytes();

        if let Some(name) = replaced
            && let Some(value) = value_objects.next().and_then(only_value)
            && let Some(span) = span_of_field(record, name)
            && is_replaceable(&record[span.clone()], value)
        {
            out.extend_from_slice(&unclosed[..span.start]);
            out.extend_from_slice(value);
            out.extend_from_slice(&unclosed[span.end..]);
        } else {
            out.extend_from_slice(unclosed);
        }

        match field_objects.next().and_then(|object| object.strip_prefix(b"{")) {
            Some(fields_and_brace) => {
                if unclosed != b"{" {
                    out.push(b',');
                }
                out.extend_from_slice(fields_and_brace);
            }
            None => out.push(b'}'),
        }
        out.push(b'\n');
    }
    Ok(Encoded::Lines(out))
}

/// The value in an object such as `{"":1}`.
fn only_value(object: &[u8]) -> Option<&[u8]> {
    object.strip_prefix(b"{\"\":")?.strip_suffix(b"}")
}

/// Only a list or a text of URLs is replaced. A number or an object that some record has in that field stays.
fn is_replaceable(old: &str, new: &[u8]) -> bool {
    match old.trim_start().as_bytes() {
        [b'[', ..] => true,
        [b'"', ..] => new != b"null",
        _ => false,
    }
}

/// Where the value of one of a record's own fields is written. If the key is repeated, the last value counts.
fn span_of_field(record: &str, name: &str) -> Option<Range<usize>> {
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
