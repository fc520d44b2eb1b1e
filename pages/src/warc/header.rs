//! What a WARC or an ARC record says of itself.

use memchr::memmem;
use percent_encoding::{CONTROLS, percent_encode};

use super::fields::{fields, head_length};

/// So many bytes are enough to tell whether a record begins.
pub(crate) const START_BYTES: usize = 1 << 14;
/// Most headers are shorter.
const USUAL_BYTES: usize = 1 << 10;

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

/// A field that the record lacks is empty.
#[derive(Debug, Clone, Default)]
pub(crate) struct Header {
    pub format: Format,
    /// Its own length.
    pub bytes: usize,
    pub kind: Kind,
    pub target: String,
    pub date: String,
    /// That of the block which follows.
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
    /// That of the record with which these bytes begin.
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
        let start = &bytes[..bytes.len().min(USUAL_BYTES)];
        if head_length(start).is_none() && runs_into_another(start) {
            return None;
        }
        let head = &bytes[..head_length(bytes)?];
        (!runs_into_another(head)).then(|| Self::of_warc(head))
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
        let scheme = bytes.iter().take(16).position(|byte| !byte.is_ascii_alphabetic())?;
        if scheme == 0 || !matches!(bytes[scheme..], [b':', next, ..] if next != b' ') {
            return None;
        }
        let end = memchr::memchr(b'\n', &bytes[..bytes.len().min(START_BYTES)])?;
        let words: Vec<_> = bytes[..end].trim_ascii_end().split(|&byte| byte == b' ').collect();
        let (length, words) = words.split_last()?;
        let dates = || (2..words.len()).filter(|&at| is_date(words[at]));
        // Some writers put anything for the address.
        let whole_date = || dates().find(|&at| words[at].len() == 14 && length.iter().all(u8::is_ascii_digit));
        let date = dates().find(|&at| is_address(words[at - 1])).or_else(whole_date)?;
        Some(Self {
            format: Format::Arc,
            kind: Kind::Response,
            bytes: end + 1,
            separator: b"\n",
            target: text(&words[..date - 1].join(&b' ')),
            date: text(words[date]),
            length: text(length).parse().ok(),
            content_type: text(words.get(date + 1).unwrap_or(&&[][..])),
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

/// Whether a header was cut, and goes on as that of the next record. A URL may end as a record begins.
fn runs_into_another(head: &[u8]) -> bool {
    let Some(before) = Format::Warc.find(&head[1..]) else {
        return false;
    };
    head[before] != b'/'
        || fields(head)
            .iter()
            .filter(|(name, _)| name.eq_ignore_ascii_case(b"warc-type"))
            .count()
            > 1
}

/// Whether a line with a version is followed by one that begins as a record's fields do.
fn begins_warc(bytes: &[u8]) -> bool {
    let Some(rest) = bytes.strip_prefix(b"WARC/") else {
        return false;
    };
    let version = rest
        .iter()
        .take(8)
        .take_while(|byte| byte.is_ascii_digit() || **byte == b'.')
        .count();
    let field = match &rest[version..] {
        [b'\r', b'\n', field @ ..] | [b'\n', field @ ..] => field,
        _ => return false,
    };
    let name = field
        .iter()
        .take(64)
        .take_while(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(byte))
        .count();
    version > 0 && name > 0 && field.get(name) == Some(&b':')
}

fn is_address(word: &[u8]) -> bool {
    word == b"-" || str::from_utf8(word).is_ok_and(|word| word.parse::<std::net::IpAddr>().is_ok())
}

fn is_date(word: &[u8]) -> bool {
    word.len() >= 8 && word.iter().all(u8::is_ascii_digit)
}

/// Bytes that are not UTF-8 are percent-encoded, as they were in the request.
fn text(bytes: &[u8]) -> String {
    str::from_utf8(bytes).map_or_else(|_| percent_encode(bytes, CONTROLS).to_string(), String::from)
}
