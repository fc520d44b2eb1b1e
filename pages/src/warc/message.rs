//! An HTTP response as a crawler stored it, which a client's parser would often refuse.

use http::header::{HeaderMap, HeaderName, HeaderValue};

use super::fields::{fields, head_length};
use crate::response::Response;
use crate::strings::{first_bytes, starts_with_ignoring_case};

/// No more than this is read of a response's status line and headers.
pub(crate) const MAX_HEAD_BYTES: usize = 1 << 18;
/// The protocol and the status are within this many bytes of the start of a response.
const STATUS_BYTES: usize = 32;
/// The size of a chunk has at most this many hexadecimal digits.
const MAX_SIZE_DIGITS: usize = 16;

/// The status and the headers with which a block begins, and their length.
pub(crate) fn read_head(block: &[u8]) -> Option<(Response, usize)> {
    let block = first_bytes(block, MAX_HEAD_BYTES);
    let mut start = 0;
    loop {
        let rest = block[start..].trim_ascii_start();
        let status = status_of(rest)?;
        let head = &rest[..head_length(rest).unwrap_or(rest.len())];
        start = block.len() - rest.len() + head.len();
        // `100 Continue` and `103 Early Hints` come before the answer.
        if status >= 200 || status_of(&block[start..]).is_none() {
            let fields = fields(head);
            let headers = header_map(fields.iter().map(|(name, value)| (*name, &value[..])));
            return Some((Response::from_head(status, headers), start));
        }
    }
}

/// A map of the fields that HTTP allows. The others are skipped.
pub(crate) fn header_map<'a>(fields: impl IntoIterator<Item = (&'a [u8], &'a [u8])>) -> HeaderMap {
    let mut headers = HeaderMap::new();
    for (name, value) in fields {
        let (Ok(name), Ok(value)) = (HeaderName::from_bytes(name), HeaderValue::from_bytes(value)) else {
            continue;
        };
        let is_full = headers.try_append(name, value).is_err();
        if is_full {
            break;
        }
    }
    headers
}

/// The three-digit status in a line such as `HTTP/1.1 200 OK`.
fn status_of(head: &[u8]) -> Option<u16> {
    let mut words = first_bytes(head, STATUS_BYTES)
        .split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty());
    if !starts_with_ignoring_case(words.next()?, b"HTTP") {
        return None;
    }
    let digits = str::from_utf8(words.next()?.get(..3)?).ok()?;
    digits.parse().ok().filter(|&status| status >= 100)
}

/// A body without the framing of its chunks.
pub(super) struct Unchunked {
    pub body: Vec<u8>,
    pub has_last_chunk: bool,
}

/// Takes a payload out of its chunks, if it is in any.
///
/// Some crawlers undo the chunks and keep the header, and others do the reverse, so the bytes decide. The header
/// matters only if the chunks stop early, or if something follows them.
pub(super) fn unchunk(payload: &[u8], has_chunked_header: bool) -> Option<Unchunked> {
    let (mut size, mut rest) = chunk_size(payload)?;
    let mut body = Vec::with_capacity(payload.len());
    while size > 0 {
        let (chunk, after) = rest.split_at(size.min(rest.len()));
        body.extend_from_slice(chunk);
        let next = after
            .strip_prefix(b"\r\n")
            .or_else(|| after.strip_prefix(b"\n"))
            .and_then(chunk_size);
        let Some(next) = next else {
            return has_chunked_header.then_some(Unchunked {
                body,
                has_last_chunk: false,
            });
        };
        (size, rest) = next;
    }
    let is_chunked = has_chunked_header || rest.trim_ascii().is_empty();
    is_chunked.then_some(Unchunked {
        body,
        has_last_chunk: true,
    })
}

/// The size that a line gives, and what follows the line.
fn chunk_size(bytes: &[u8]) -> Option<(usize, &[u8])> {
    let digits = bytes
        .iter()
        .take(MAX_SIZE_DIGITS)
        .take_while(|byte| byte.is_ascii_hexdigit())
        .count();
    let size = usize::from_str_radix(str::from_utf8(&bytes[..digits]).ok()?, 16).ok()?;
    let end = memchr::memchr(b'\n', bytes).unwrap_or(bytes.len());
    let has_only_extensions = matches!(bytes[digits..end].trim_ascii(), [] | [b';', ..]);
    let rest = bytes.get(end + 1..).unwrap_or_default();
    has_only_extensions.then_some((size, rest))
}
