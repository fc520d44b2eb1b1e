//! What some bytes show about where one record ends and the next begins.

use memchr::memmem;

use crate::content_type::without_byte_order_mark;
use crate::strings::first_bytes;
use crate::warc::header::{Format, Header, START_BYTES};

/// Fewer bytes than this cannot be what is left of a record.
const MIN_RECORD_BYTES: usize = 64;

/// Where the next record of this format begins. With no format, as before the first record, either will do.
pub(super) fn find_record(format: Option<Format>, bytes: &[u8]) -> Option<usize> {
    match format {
        Some(format) => format.find(bytes),
        None => Format::find_either(bytes),
    }
}

/// Whether the bytes past a block's stated length may be what is left of a later record.
/// That record's links must not be taken for this one's.
///
/// The bytes are the block's own if they are very few, or if they are text with no trace of a header.
pub(super) fn is_of_another_record(excess: &[u8]) -> bool {
    let is_text = |byte: &u8| *byte >= b' ' || byte.is_ascii_whitespace();
    let has_header = [&b"WARC-"[..], b"\nHTTP/"]
        .iter()
        .any(|trace| memmem::find(excess, trace).is_some());
    excess.len() >= MIN_RECORD_BYTES && (has_header || !excess.iter().all(is_text))
}

/// Whether a WARC record's separator follows its block. If no record comes next, it is the next one that is damaged.
///
/// ARC's separator is one line end, which is too little to go by.
pub(super) fn begins_with_separator(rest: &[u8], header: &Header) -> bool {
    header.format == Format::Warc && rest.starts_with(header.separator)
}

/// Skips the line ends between records, the zeros that a power cut leaves, and the byte order mark that an editor adds.
pub(super) fn without_padding(bytes: &[u8]) -> &[u8] {
    let bytes = without_byte_order_mark(bytes);
    let padding = bytes
        .iter()
        .take_while(|byte| matches!(byte, b'\r' | b'\n' | 0))
        .count();
    &bytes[padding..]
}

/// Whether a block can end before these bytes. Zeros may be the block's own, so only line ends may come between.
pub(super) fn is_boundary(bytes: &[u8]) -> bool {
    let line_ends = bytes
        .iter()
        .take(START_BYTES)
        .take_while(|byte| matches!(byte, b'\r' | b'\n'))
        .count();
    let rest = &bytes[line_ends..];
    let has_only_padding = line_ends > 0 && without_padding(first_bytes(rest, START_BYTES)).is_empty();
    rest.is_empty() || has_only_padding || Format::of(rest).is_some()
}
