//! The links or the texts of a crawl's pages, kept out of memory until the crawl ends.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, PoisonError};

use linkweave_pages::{Link, Place};
use tempfile::SpooledTempFile;

/// A crawl with fewer bytes of links, or of text, than this makes no file.
const MEMORY_BYTES: usize = 16 << 20;

/// A temporary file of texts, or of links. Each link is a line: a letter for its place, its URL, a space and its
/// text.
#[derive(Debug)]
pub(super) struct Spool {
    file: Mutex<SpooledTempFile>,
    length: u64,
}

/// Where one page's links are, or its text.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Span {
    start: u64,
    pub bytes: usize,
}

pub(super) struct SpooledLink<'a> {
    pub target: &'a str,
    pub text: &'a str,
    pub place: Place,
}

impl Spool {
    pub fn new() -> Self {
        // Where no temporary file can be made, memory has to do.
        let memory_bytes = if tempfile::tempfile().is_ok() {
            MEMORY_BYTES
        } else {
            usize::MAX
        };
        Self {
            file: Mutex::new(SpooledTempFile::new(memory_bytes)),
            length: 0,
        }
    }

    pub fn add_links(&mut self, links: &[Link]) -> io::Result<Span> {
        let mut lines = String::new();
        for link in links {
            lines.push(if link.place == Place::Content { 'c' } else { 'n' });
            lines.push_str(link.url.as_str());
            lines.push(' ');
            // A document gives each text on one line.
            lines.push_str(link.text.split('\n').next().unwrap_or_default());
            lines.push('\n');
        }
        self.add_text(&lines)
    }

    pub fn add_text(&mut self, lines: &str) -> io::Result<Span> {
        let file = self.file.get_mut().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(self.length))?;
        file.write_all(lines.as_bytes())?;
        let span = Span {
            start: self.length,
            bytes: lines.len(),
        };
        self.length += lines.len() as u64;
        Ok(span)
    }

    /// One page's links, which borrow from `buffer`.
    pub fn read_links<'a>(&self, span: Span, buffer: &'a mut Vec<u8>) -> io::Result<Vec<SpooledLink<'a>>> {
        Ok(self
            .read_text(span, buffer)?
            .split_terminator('\n')
            .filter_map(parse_link)
            .collect())
    }

    pub fn read_text<'a>(&self, span: Span, buffer: &'a mut Vec<u8>) -> io::Result<&'a str> {
        buffer.resize(span.bytes, 0);
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(span.start))?;
        file.read_exact(buffer)?;
        str::from_utf8(buffer).map_err(io::Error::other)
    }
}

fn parse_link(line: &str) -> Option<SpooledLink<'_>> {
    let (letter, rest) = line.split_at_checked(1)?;
    let (target, text) = rest.split_once(' ')?;
    Some(SpooledLink {
        target,
        text,
        place: if letter == "c" {
            Place::Content
        } else {
            Place::Navigation
        },
    })
}
