//! Tidying the head of a response that browsers accept but hyper would refuse.
//!
//! hyper does not pass on all the lenient settings of its parser, httparse. So httparse reads the head here first, and
//! what it found is written out again. A head that it cannot read goes to hyper, which gives the error.

use httparse::{EMPTY_HEADER, Header, ParserConfig, Status};

/// hyper sets aside room for this many headers with each response.
pub(super) const MAX_HEADERS: usize = 1024;
/// Past this many headers, only the essential ones are kept, which decide what the response means.
const MAX_ORDINARY_HEADERS: usize = 1000;
const ESSENTIAL_HEADERS: [&str; 6] = [
    "connection",
    "content-encoding",
    "content-length",
    "content-type",
    "location",
    "refresh",
];
/// This limit and the next are Chromium's.
const MAX_HEAD_BYTES: usize = 256 * 1024;
/// How many stray bytes may come before the status line.
const MAX_JUNK_BYTES: usize = 4;
/// How a status line begins, in any letter case.
const PROTOCOL: &[u8] = b"http";
/// The longest form of a blank line, with the end of the line before it.
const BLANK_LINE: &[u8] = b"\n\r\n";

/// The start of a response, held back until its head is whole.
#[derive(Default)]
pub(super) struct HeadBuffer {
    bytes: Vec<u8>,
}

impl HeadBuffer {
    /// Takes more bytes, or none at the end of the stream. Once the head is whole, returns all that hyper is to read.
    pub fn push(&mut self, more: &[u8]) -> Option<Vec<u8>> {
        let is_at_end = more.is_empty();
        let more = if self.bytes.is_empty() {
            more.trim_ascii_start()
        } else {
            more
        };
        // A blank line may have begun in the bytes that came before.
        let search_start = self.bytes.len().saturating_sub(BLANK_LINE.len());
        self.bytes.extend_from_slice(more);

        let is_last_chance = is_at_end || self.bytes.len() > MAX_HEAD_BYTES;
        // Parsing again for each byte of a slow, long head would take quadratic time.
        if !is_last_chance && !has_blank_line(&self.bytes[search_start..]) && protocol_start(&self.bytes).is_some() {
            return None;
        }

        loop {
            match tidy(&self.bytes, is_at_end) {
                Tidied::Final(bytes) => return Some(bytes),
                Tidied::Interim(rest) => self.bytes = rest,
                Tidied::Unfinished if !is_last_chance => return None,
                Tidied::Unfinished | Tidied::Unreadable => return Some(std::mem::take(&mut self.bytes)),
            }
        }
    }
}

enum Tidied {
    /// The head, and what came after it.
    Final(Vec<u8>),
    /// What came after a 1xx response.
    Interim(Vec<u8>),
    /// More bytes are needed.
    Unfinished,
    /// The bytes go to hyper as they are.
    Unreadable,
}

fn has_blank_line(bytes: &[u8]) -> bool {
    (0..bytes.len()).any(|at| matches!(bytes[at..], [b'\n', b'\n', ..] | [b'\n', b'\r', b'\n', ..]))
}

fn protocol_start(bytes: &[u8]) -> Option<usize> {
    bytes
        .windows(PROTOCOL.len())
        .take(MAX_JUNK_BYTES + 1)
        .position(|word| word.eq_ignore_ascii_case(PROTOCOL))
}

fn tidy(bytes: &[u8], is_at_end: bool) -> Tidied {
    let Some(start) = protocol_start(bytes) else {
        return if bytes.len() < MAX_JUNK_BYTES + PROTOCOL.len() {
            Tidied::Unfinished
        } else {
            Tidied::Unreadable
        };
    };

    // httparse knows the protocol by two exact names, but a browser accepts any word that begins with `http`.
    let Some(length) = bytes[start..].iter().position(u8::is_ascii_whitespace) else {
        return Tidied::Unfinished;
    };
    let (word, rest) = bytes[start..].split_at(length);
    let is_http_1_0 = word.ends_with(b"/1.0");
    let protocol = if is_http_1_0 { "HTTP/1.0" } else { "HTTP/1.1" };
    // Some scripts print a `Location` line and stop.
    let missing_end: &[u8] = if is_at_end && rest.ends_with(b"\n") {
        b"\r\n"
    } else {
        b""
    };
    let bytes = [protocol.as_bytes(), rest, missing_end].concat();

    let line_count = bytes.iter().filter(|&&byte| byte == b'\n').count();
    let mut headers = vec![EMPTY_HEADER; line_count];
    let mut response = httparse::Response::new(&mut headers);
    let after_head = match lenient_parser().parse_response(&mut response, &bytes) {
        Ok(Status::Complete(length)) => &bytes[length..],
        Ok(Status::Partial) => return Tidied::Unfinished,
        Err(_) => return Tidied::Unreadable,
    };

    // A head that the server did not end is of use only if it is a redirect.
    if is_at_end && !is_redirect(&response) {
        return Tidied::Unreadable;
    }
    let status = response.code.unwrap_or_default();
    // 101 is a final answer, since it switches to another protocol.
    if matches!(status, 100 | 102..200) {
        return Tidied::Interim(after_head.trim_ascii_start().to_vec());
    }

    let mut tidied = format!("{protocol} {status:03}\r\n").into_bytes();
    write_headers(response.headers, is_http_1_0, &mut tidied);
    tidied.extend_from_slice(b"\r\n");
    tidied.extend_from_slice(after_head);
    Tidied::Final(tidied)
}

fn lenient_parser() -> ParserConfig {
    let mut parser = ParserConfig::default();
    parser
        .allow_multiple_spaces_in_response_status_delimiters(true)
        .allow_obsolete_multiline_headers_in_responses(true)
        .allow_space_before_first_header_name(true)
        .allow_spaces_after_header_name_in_responses(true)
        .ignore_invalid_headers_in_responses(true);
    parser
}

fn is_redirect(response: &httparse::Response<'_, '_>) -> bool {
    matches!(response.code, Some(300..400)) && response.headers.iter().any(|header| has_name(header, "location"))
}

fn write_headers(headers: &[Header<'_>], is_http_1_0: bool, out: &mut Vec<u8>) {
    let mut is_chunked = false;
    for (position, header) in headers.iter().enumerate() {
        if has_name(header, "transfer-encoding") {
            is_chunked |= list_items(header.value).any(|coding| coding.eq_ignore_ascii_case(b"chunked"));
            continue;
        }
        // Without its length, the body is read until the connection closes.
        let is_bad_length = has_name(header, "content-length") && !list_items(header.value).all(is_length);
        let is_surplus =
            position >= MAX_ORDINARY_HEADERS && !ESSENTIAL_HEADERS.iter().any(|name| has_name(header, name));
        if !is_bad_length && !is_surplus {
            for part in [header.name.as_bytes(), b": ", header.value, b"\r\n"] {
                out.extend_from_slice(part);
            }
        }
    }
    // Browsers ignore every other transfer coding, and all of them in HTTP/1.0.
    if is_chunked && !is_http_1_0 {
        out.extend_from_slice(b"Transfer-Encoding: chunked\r\n");
    }
}

fn has_name(header: &Header<'_>, name: &str) -> bool {
    header.name.eq_ignore_ascii_case(name)
}

fn list_items(list: &[u8]) -> impl Iterator<Item = &[u8]> {
    list.split(|&byte| byte == b',').map(<[u8]>::trim_ascii)
}

fn is_length(text: &[u8]) -> bool {
    text.iter().all(u8::is_ascii_digit) && str::from_utf8(text).is_ok_and(|digits| digits.parse::<i64>().is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_head_is_tidied_however_its_bytes_arrive() {
        let sent = b"\r\nHTTP/1.1 100 Go\r\n\r\n\xef\xbb\xbfhttp/2  404  No\nA : b\r\nContent-Length: -1\n\nbody\n\n";
        for size in 1..=sent.len() {
            let mut buffer = HeadBuffer::default();
            let mut pieces = sent.chunks(size);
            let mut read = pieces.find_map(|piece| buffer.push(piece)).unwrap();
            read.extend(pieces.flatten());
            assert_eq!(
                String::from_utf8_lossy(&read),
                "HTTP/1.1 404\r\nA: b\r\n\r\nbody\n\n",
                "{size}"
            );
        }
    }
}
