//! The header of a WARC or an ARC record.

use memchr::memmem;

use super::dates::TIMESTAMP_DIGITS;
use super::fields::{fields, head_length};
use crate::response::header_text;
use crate::strings::first_bytes;

/// This many bytes are enough to tell whether a record begins.
pub(crate) const START_BYTES: usize = 1 << 14;
/// Most headers are shorter.
const USUAL_BYTES: usize = 1 << 10;

// While looking for the start of a record, no more than this is read of each of these parts.
const MAX_SCHEME_BYTES: usize = 16;
const MAX_VERSION_BYTES: usize = 8;
const MAX_FIELD_NAME_BYTES: usize = 64;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Format {
    #[default]
    Warc,
    Arc,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    Response,
    Resource,
    Revisit,
    Request,
    Metadata,
    Info,
    /// A conversion or a continuation, which is no answer.
    Other,
    #[default]
    Unreadable,
}

/// A record's header. A field that the record lacks is empty.
#[derive(Debug, Clone, Default)]
pub(crate) struct Header {
    pub format: Format,
    /// The length of the header itself.
    pub bytes: usize,
    pub kind: Kind,
    pub target: String,
    pub date: String,
    /// The stated length of the block that follows the header.
    pub length: Option<u64>,
    pub content_type: String,
    pub is_truncated: bool,
    pub id: String,
    pub concurrent_to: Vec<String>,
    pub payload_digest: String,
    pub refers_to_id: String,
    pub refers_to_target: String,
    pub refers_to_date: String,
    /// For a revisit, whether the server said that the page had not changed.
    pub is_not_modified: bool,
    /// Whether our own crawler took the answer for a wall.
    pub is_wall: bool,
    /// The line ends that should follow the block.
    pub separator: &'static [u8],
}

impl Format {
    /// The format of the record with which these bytes begin.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        if begins_warc(bytes) {
            return Some(Self::Warc);
        }
        Header::of_arc(bytes).map(|_| Self::Arc)
    }

    /// As [`find`](Self::find), for a record of either format.
    pub fn find_either(bytes: &[u8]) -> Option<usize> {
        let warc = Self::Warc.find(bytes);
        Self::Arc.find(&bytes[..warc.unwrap_or(bytes.len())]).or(warc)
    }

    /// Where the first record begins in bytes that may be anything.
    pub fn find(self, bytes: &[u8]) -> Option<usize> {
        match self {
            // A writer that was killed leaves no line end before the next record.
            Self::Warc => memmem::find_iter(bytes, b"WARC/").find(|&start| begins_warc(&bytes[start..])),
            Self::Arc => {
                let mut line_starts = memchr::memchr_iter(b'\n', bytes).map(|end| end + 1);
                line_starts.find(|&start| Header::of_arc(&bytes[start..]).is_some())
            }
        }
    }
}

impl Header {
    /// The header with which these bytes begin, if it is all there.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        if !begins_warc(bytes) {
            return Self::of_arc(bytes);
        }
        // Without this first look, each of many headers that never end would be read to the last byte.
        let start = first_bytes(bytes, USUAL_BYTES);
        if head_length(start).is_none() && runs_into_another(start) {
            return None;
        }
        let head = &bytes[..head_length(bytes)?];
        if runs_into_another(head) {
            return None;
        }
        Some(Self::of_warc(head))
    }

    fn of_warc(head: &[u8]) -> Self {
        let separator: &[u8] = if head.ends_with(b"\r\n") { b"\r\n\r\n" } else { b"\n\n" };
        let mut header = Self {
            bytes: head.len(),
            separator,
            ..Self::default()
        };
        for (name, value) in fields(head) {
            // wget puts a URL between angle brackets, as everyone does an id.
            let bare = value
                .strip_prefix(b"<")
                .and_then(|rest| rest.strip_suffix(b">"))
                .unwrap_or(&value);
            match &name.to_ascii_lowercase()[..] {
                b"warc-type" => header.kind = Kind::named(bare),
                b"warc-target-uri" => header.target = text(bare),
                b"warc-date" => header.date = text(bare),
                b"content-length" => header.length = text(bare).parse().ok(),
                b"content-type" => header.content_type = text(bare),
                b"warc-truncated" | b"warc-segment-number" => header.is_truncated = true,
                b"warc-record-id" => header.id = text(bare),
                b"warc-concurrent-to" => header.concurrent_to.push(text(bare)),
                b"warc-payload-digest" => header.payload_digest = text(bare),
                b"warc-refers-to" => header.refers_to_id = text(bare),
                b"warc-refers-to-target-uri" => header.refers_to_target = text(bare),
                b"warc-refers-to-date" => header.refers_to_date = text(bare),
                b"warc-profile" => header.is_not_modified = bare.ends_with(b"server-not-modified"),
                b"linkweave-outcome" => header.is_wall = bare == b"wall",
                _ => {}
            }
        }
        header
    }

    /// Reads the line `URL IP date type length`. The URL and the type may hold spaces, and version 2 has more fields
    /// before the length.
    fn of_arc(bytes: &[u8]) -> Option<Self> {
        let scheme = bytes
            .iter()
            .take(MAX_SCHEME_BYTES)
            .position(|byte| !byte.is_ascii_alphabetic())?;
        if scheme == 0 || !matches!(bytes[scheme..], [b':', next, ..] if next != b' ') {
            return None;
        }

        let end = memchr::memchr(b'\n', first_bytes(bytes, START_BYTES))?;
        let words: Vec<_> = bytes[..end].trim_ascii_end().split(|&byte| byte == b' ').collect();
        let (length, words) = words.split_last()?;
        let date = position_of_arc_date(words, length)?;
        let content_type = words.get(date + 1).copied().unwrap_or_default();
        Some(Self {
            format: Format::Arc,
            kind: Kind::Response,
            bytes: end + 1,
            separator: b"\n",
            target: text(&words[..date - 1].join(&b' ')),
            date: text(words[date]),
            length: text(length).parse().ok(),
            content_type: text(content_type),
            ..Self::default()
        })
    }
}

impl Kind {
    fn named(name: &[u8]) -> Self {
        match &name.to_ascii_lowercase()[..] {
            b"response" => Self::Response,
            b"resource" => Self::Resource,
            b"revisit" => Self::Revisit,
            b"request" => Self::Request,
            b"metadata" => Self::Metadata,
            b"warcinfo" => Self::Info,
            b"conversion" | b"continuation" => Self::Other,
            _ => Self::Unreadable,
        }
    }
}

/// Which word of an ARC header is the date. The words before it are the URL and the IP address.
fn position_of_arc_date(words: &[&[u8]], length: &[u8]) -> Option<usize> {
    let mut dates = (2..words.len()).filter(|&at| is_date(words[at]));
    if let Some(at) = dates.clone().find(|&at| is_address(words[at - 1])) {
        return Some(at);
    }
    // Some writers put anything for the address. The date and the length must then be beyond doubt.
    dates.find(|&at| words[at].len() == TIMESTAMP_DIGITS && length.iter().all(u8::is_ascii_digit))
}

/// Whether a header was cut short, so that the next record's header begins inside it.
fn runs_into_another(head: &[u8]) -> bool {
    // The search starts at the second byte, so in `head` this is the position just before the match.
    let Some(before) = Format::Warc.find(&head[1..]) else {
        return false;
    };
    // After a slash, the match may be the end of a URL such as `http://a.example/WARC/1.0`.
    if head[before] != b'/' {
        return true;
    }
    let fields = fields(head);
    fields
        .iter()
        .filter(|(name, _)| name.eq_ignore_ascii_case(b"warc-type"))
        .count()
        > 1
}

/// Whether the bytes begin with a line such as `WARC/1.1`, and then the name of a field.
fn begins_warc(bytes: &[u8]) -> bool {
    let Some(rest) = bytes.strip_prefix(b"WARC/") else {
        return false;
    };
    let version = rest
        .iter()
        .take(MAX_VERSION_BYTES)
        .take_while(|byte| byte.is_ascii_digit() || **byte == b'.')
        .count();
    let ([b'\r', b'\n', field @ ..] | [b'\n', field @ ..]) = &rest[version..] else {
        return false;
    };
    let name = field
        .iter()
        .take(MAX_FIELD_NAME_BYTES)
        .take_while(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte))
        .count();
    version > 0 && name > 0 && field.get(name) == Some(&b':')
}

fn is_address(word: &[u8]) -> bool {
    word == b"-" || str::from_utf8(word).is_ok_and(|word| word.parse::<std::net::IpAddr>().is_ok())
}

fn is_date(word: &[u8]) -> bool {
    word.len() >= "YYYYMMDD".len() && word.iter().all(u8::is_ascii_digit)
}

/// Bytes that are not UTF-8 are percent-encoded, as they were in the request.
fn text(bytes: &[u8]) -> String {
    header_text(bytes).into_owned()
}
