//! The records of several parts, one after another.

use std::collections::VecDeque;
use std::ops::Range;

use super::entries::{Entries, Entry};
use super::report::Damage;
use super::stream::Location;
use super::{ArchiveFiles, Watch};
use crate::error::Error;
use crate::warc::fields::head_length;
use crate::warc::header::{Header, Kind};

const OTHER_METHODS: [&[u8]; 6] = [b"POST ", b"PUT ", b"PATCH ", b"DELETE ", b"HEAD ", b"OPTIONS "];

pub(super) enum Found {
    Record(Box<Placed>),
    Damage(Damage),
}

/// A record, with what its neighbours tell of it.
pub(super) struct Placed {
    pub part: usize,
    pub entry: Entry,
    pub answers_a_get: bool,
    pub own_crawl: Option<u32>,
}

pub(super) struct Sequence<'a> {
    files: &'a ArchiveFiles,
    watch: Watch<'a>,
    parts: Range<usize>,
    open: Option<(usize, Entries<'a>)>,
    /// The last of these waits for the next, as a request may come before its response or after it.
    found: VecDeque<Found>,
    /// How many `warcinfo` records there have been. Each begins a crawl.
    crawls: u32,
    /// Whether the last one of the open part is that of our own writer.
    is_own_crawl: bool,
}

impl<'a> Sequence<'a> {
    pub fn new(files: &'a ArchiveFiles, parts: Range<usize>, watch: Watch<'a>) -> Self {
        Self {
            files,
            watch,
            parts,
            open: None,
            found: VecDeque::new(),
            crawls: 0,
            is_own_crawl: false,
        }
    }

    /// With its size in bytes.
    pub fn next(&mut self) -> Result<Option<(Found, usize)>, Error> {
        while self.found.len() < 2 && self.read_more()? {}
        let Some(found) = self.found.pop_front() else {
            return Ok(None);
        };
        let bytes = if let Found::Record(placed) = &found {
            weight(&placed.entry, self.files.max_bytes)
        } else {
            0
        };
        Ok(Some((found, bytes)))
    }

    /// It gives false at the end of the last part.
    fn read_more(&mut self) -> Result<bool, Error> {
        let Some((part, entries)) = &mut self.open else {
            let Some(part) = self.parts.next() else {
                return Ok(false);
            };
            self.open = Some((part, self.files.entries(part, self.watch)?));
            if let Some(fault) = self.files.parts[part].fault.clone() {
                self.found
                    .push_back(Found::Damage(self.files.damage((part, Location::default()), fault)));
            }
            return Ok(true);
        };
        let entry = entries.next()?;
        for (location, cause) in entries.damage.drain(..) {
            self.found
                .push_back(Found::Damage(self.files.damage((*part, location), cause)));
        }
        let Some(entry) = entry else {
            self.open = None;
            self.is_own_crawl = false;
            return Ok(true);
        };
        if entry.header.kind == Kind::Info {
            self.crawls = self.crawls.wrapping_add(1);
            self.is_own_crawl = entry.block.starts_with(b"software: linkweave/");
        }
        let own_crawl = self.is_own_crawl.then_some(self.crawls);
        let mut placed = Placed {
            part: *part,
            entry,
            answers_a_get: true,
            own_crawl,
        };
        if let Some(Found::Record(before)) = self.found.back_mut() {
            before.answers_a_get &= !asks_otherwise(&placed.entry, &before.entry.header);
            placed.answers_a_get &= !asks_otherwise(&before.entry, &placed.entry.header);
        }
        self.found.push_back(Found::Record(Box::new(placed)));
        Ok(true)
    }
}

/// About how many bytes a record holds, or will give once its payload is unpacked.
fn weight(entry: &Entry, max_bytes: usize) -> usize {
    let payload = head_length(&entry.block).map_or(&[][..], |length| &entry.block[length..]);
    let unpacked = match (payload, payload.last_chunk()) {
        // gzip ends with the length of what it holds.
        ([0x1f, 0x8b, ..], Some(&length)) => (u32::from_le_bytes(length) as usize).min(max_bytes),
        _ => 0,
    };
    entry.header.bytes + entry.block.len().max(unpacked)
}

/// Whether this is the request that led to a response, and is no GET.
fn asks_otherwise(request: &Entry, response: &Header) -> bool {
    let header = &request.header;
    header.kind == Kind::Request
        && OTHER_METHODS.iter().any(|method| request.block.starts_with(method))
        && (header.concurrent_to.contains(&response.id) || response.concurrent_to.contains(&header.id))
}
