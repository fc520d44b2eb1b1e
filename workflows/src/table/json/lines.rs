//! Puts the records of a JSON array, or of objects that span lines, one to a line.
//!
//! Only brackets, commas and quotes are followed here. Whether a record is good JSON is for the parser to say.

use std::io::{self, Cursor, Read};

use memchr::memchr2;

use crate::table::bytes::Bytes;

const READ_BYTES: u64 = 1 << 16;
const MAX_KEY_BYTES: usize = 1024;

/// A JSON text, rewritten as it is read so that each record is one line.
pub(super) struct AsLines {
    text: Bytes,
    input: Vec<u8>,
    output: Cursor<Vec<u8>>,
    scanner: Scanner,
}

impl AsLines {
    /// With a `path` such as `data.children`, the records are the items of the list that each object has there.
    pub fn new(text: Bytes, path: Option<&str>) -> Self {
        let path = path.map(|path| path.replace("[]", ""));
        Self {
            text,
            input: Vec::new(),
            output: Cursor::default(),
            scanner: Scanner {
                path,
                ..Scanner::default()
            },
        }
    }
}

impl Read for AsLines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.output.position() == self.output.get_ref().len() as u64 {
            self.input.clear();
            if self.text.by_ref().take(READ_BYTES).read_to_end(&mut self.input)? == 0 {
                return self.scanner.check_end().map(|()| 0);
            }
            self.output.set_position(0);
            self.output.get_mut().clear();
            self.scanner.scan(&self.input, self.output.get_mut());
        }
        self.output.read(buffer)
    }
}

/// Follows the brackets and quotes of a text that comes in pieces.
#[derive(Default)]
struct Scanner {
    /// The path of the list of records, without `[]`.
    path: Option<String>,
    /// How many brackets are open.
    depth: usize,
    /// The depth inside the list of records, while one is open.
    list_depth: Option<usize>,
    /// The path has led to one object, and not to a list.
    is_lone_record: bool,
    /// Outside any bracket, there is something that is not JSON.
    has_stray_text: bool,
    in_string: bool,
    after_backslash: bool,
    /// Whether the current line has anything.
    in_record: bool,
    /// While the list at `path` is sought: the last string, and the keys of the brackets that are open.
    last_string: Vec<u8>,
    keys: Vec<Vec<u8>>,
}

impl Scanner {
    fn scan(&mut self, mut input: &[u8], output: &mut Vec<u8>) {
        while let Some((&byte, rest)) = input.split_first() {
            let is_copied = self.path.is_none() || self.list_depth.is_some();
            if self.in_string {
                let (part, rest) = input.split_at(self.pass_string(input));
                if is_copied {
                    output.extend_from_slice(part);
                } else if self.last_string.len() < MAX_KEY_BYTES {
                    let without_quote = if self.in_string { part } else { &part[..part.len() - 1] };
                    self.last_string.extend_from_slice(without_quote);
                }
                input = rest;
                continue;
            }
            self.in_string = byte == b'"';
            if is_copied {
                self.copy(byte, output);
            } else {
                self.seek(byte, output);
            }
            input = rest;
        }
    }

    /// Goes on through the open string, up to and including a quote or a backslash. Returns the number of bytes passed.
    fn pass_string(&mut self, input: &[u8]) -> usize {
        if self.after_backslash {
            self.after_backslash = false;
            return 1;
        }
        let Some(at) = memchr2(b'"', b'\\', input) else {
            return input.len();
        };
        self.after_backslash = input[at] == b'\\';
        self.in_string = self.after_backslash;
        at + 1
    }

    /// Takes a byte that is among the records, and not inside a string.
    fn copy(&mut self, byte: u8, output: &mut Vec<u8>) {
        let is_between_records = self.list_depth == Some(self.depth);
        match byte {
            b' ' | b'\t' | b'\r' | b'\n' => {
                if self.in_record && output.last() != Some(&b' ') {
                    output.push(b' ');
                }
            }
            b'[' if self.depth == 0 => {
                self.depth = 1;
                self.list_depth = Some(1);
            }
            b']' if is_between_records => {
                self.depth -= 1;
                self.list_depth = None;
                self.end_record(output);
            }
            b',' if is_between_records || self.depth == 0 => self.end_record(output),
            _ => {
                output.push(byte);
                self.in_record = true;
                if matches!(byte, b'{' | b'[') {
                    self.depth += 1;
                } else if matches!(byte, b'}' | b']') && !is_between_records {
                    self.close_bracket(output);
                }
            }
        }
    }

    fn close_bracket(&mut self, output: &mut Vec<u8>) {
        self.depth = self.depth.saturating_sub(1);
        if self.is_lone_record && self.list_depth == Some(self.depth) {
            self.is_lone_record = false;
            self.list_depth = None;
            self.end_record(output);
        } else if self.depth == 0 {
            self.end_record(output);
        }
    }

    fn end_record(&mut self, output: &mut Vec<u8>) {
        if self.in_record {
            output.push(b'\n');
            self.in_record = false;
        }
    }

    /// Takes a byte that is outside the list of records, and not inside a string. It may begin that list.
    fn seek(&mut self, byte: u8, output: &mut Vec<u8>) {
        self.has_stray_text |= self.depth == 0 && !b"{[, \t\r\n".contains(&byte);
        match byte {
            b'"' | b',' => self.last_string.clear(),
            b'{' | b'[' => {
                let key = std::mem::take(&mut self.last_string);
                if self.depth < super::visit::MAX_DEPTH {
                    self.keys.truncate(self.depth);
                    self.keys.push(key);
                    if self.is_at_path() && byte == b'[' {
                        self.list_depth = Some(self.depth + 1);
                    } else if self.is_at_path() {
                        self.list_depth = Some(self.depth);
                        self.is_lone_record = true;
                        return self.copy(byte, output);
                    }
                }
                self.depth += 1;
            }
            b'}' | b']' => {
                self.last_string.clear();
                self.depth = self.depth.saturating_sub(1);
            }
            _ => {}
        }
    }

    fn is_at_path(&self) -> bool {
        let named: Vec<_> = self
            .keys
            .iter()
            .filter(|key| !key.is_empty())
            .map(Vec::as_slice)
            .collect();
        self.path
            .as_ref()
            .is_some_and(|path| named.join(&b'.') == path.as_bytes())
    }

    fn check_end(&self) -> io::Result<()> {
        if self.depth > 0 || self.in_string {
            return Err(io::Error::new(
                io::ErrorKind::UnexpectedEof,
                "the JSON stops before its brackets close",
            ));
        }
        if self.has_stray_text {
            return Err(io::Error::other("between its objects, there is text that is not JSON"));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_come_one_to_a_line_wherever_the_reads_end() {
        let cases = [
            (
                r#"[{"a":"],\"{\\"},{"a":[1,{}]}]"#,
                None,
                "{\"a\":\"],\\\"{\\\\\"}\n{\"a\":[1,{}]}\n",
            ),
            ("[\n\"x\",\n\"y\",]\n[]\n[\"z\"]", None, "\"x\"\n\"y\"\n\"z\"\n"),
            ("{\n  \"a\": 1\n}\n{}{}", None, "{ \"a\": 1 }\n{}\n{}\n"),
            (
                r#"{"x":{"data":[0]},"data":[{"a":1}],"y":"data"} {"data":[2]}"#,
                Some("data"),
                "{\"a\":1}\n2\n",
            ),
            (r#"[{"a":[{"b":[1]},{"c":[2],"b":[3]}]}]"#, Some("a[].b"), "1\n3\n"),
            (
                r#"{"data":[1]} {"meta":{}} {"data":{"a":[2]},"b":3}"#,
                Some("data"),
                "1\n{\"a\":[2]}\n",
            ),
        ];
        for (text, path, lines) in cases {
            for length in 1..=text.len() {
                let mut scanner = AsLines::new(Box::new(io::empty()), path).scanner;
                let mut output = Vec::new();
                for part in text.as_bytes().chunks(length) {
                    scanner.scan(part, &mut output);
                }
                assert_eq!(String::from_utf8(output).unwrap(), lines, "{text} by {length}");
                assert!(scanner.check_end().is_ok());
            }
        }
    }
}
