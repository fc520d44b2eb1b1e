//! Lines of `name: value`, as in the header of a WARC record and in that of an HTTP message.

use std::borrow::Cow;

/// Most heads have no more fields than this.
const USUAL_FIELDS: usize = 16;

/// The length of a head, with the empty line that ends it. Lines end in CR LF, or in LF alone.
pub(crate) fn head_length(bytes: &[u8]) -> Option<usize> {
    for line_end in memchr::memchr_iter(b'\n', bytes) {
        match bytes[line_end + 1..] {
            [b'\n', ..] => return Some(line_end + 2),
            [b'\r', b'\n', ..] => return Some(line_end + 3),
            _ => {}
        }
    }
    None
}

/// The names and the values that follow a head's first line. A line that is not a field is skipped.
pub(super) fn fields(head: &[u8]) -> Vec<(&[u8], Cow<'_, [u8]>)> {
    let mut fields: Vec<(&[u8], Cow<'_, [u8]>)> = Vec::with_capacity(USUAL_FIELDS);
    for line in head.split(|&byte| byte == b'\n').skip(1) {
        // An indented line continues the field before it.
        if matches!(line, [b' ' | b'\t', ..])
            && let Some((_, value)) = fields.last_mut()
        {
            let value = value.to_mut();
            if !value.is_empty() {
                value.push(b' ');
            }
            value.extend_from_slice(line.trim_ascii());
        } else if let Some(colon) = memchr::memchr(b':', line) {
            fields.push((line[..colon].trim_ascii(), line[colon + 1..].trim_ascii().into()));
        }
    }
    fields
}
