//! The records of several parts, one after another.

use std::collections::VecDeque;
use std::ops::Range;

use super::damage::Damage;
use super::entries::{Entries, Entry};
use super::packing::stated_gzip_length;
use super::stream::{Address, Location};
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
    /// What has been read but not yet given out. The last item waits for the next one, because a request may come
    /// before its response or after it.
    found: VecDeque<Found>,
    /// How many `warcinfo` records there have been. Each begins a crawl.
    crawls: u32,
    /// Whether linkweave wrote the last `warcinfo` record of the open part.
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

    /// The next record or damage, with about how many bytes it will take.
    pub fn next(&mut self) -> Result<Option<(Found, usize)>, Error> {
        while self.found.len() < 2 && self.read_more()? {}
        let Some(found) = self.found.pop_front() else {
            return Ok(None);
        };
        let bytes = match &found {
            Found::Record(placed) => expected_bytes(&placed.entry, self.files.max_bytes),
            Found::Damage(_) => 0,
        };
        Ok(Some((found, bytes)))
    }

    /// Takes one step through the parts. The result is false at the end of the last one.
    fn read_more(&mut self) -> Result<bool, Error> {
        let Some((part, entries)) = &mut self.open else {
            return self.open_next_part();
        };
        let part = *part;
        let entry = entries.next()?;
        for (location, cause) in entries.damage.drain(..) {
            let damage = self.files.damage(Address { part, location }, cause);
            self.found.push_back(Found::Damage(damage));
        }
        match entry {
            Some(entry) => self.add_entry(part, entry),
            None => self.open = None,
        }
        Ok(true)
    }

    /// The result is false if there is no next part.
    fn open_next_part(&mut self) -> Result<bool, Error> {
        let Some(part) = self.parts.next() else {
            return Ok(false);
        };
        self.open = Some((part, self.files.entries(part, self.watch)?));
        self.is_own_crawl = false;
        if let Some(cause) = self.files.parts[part].damage.clone() {
            let location = Location::default();
            self.found
                .push_back(Found::Damage(self.files.damage(Address { part, location }, cause)));
        }
        Ok(true)
    }

    fn add_entry(&mut self, part: usize, entry: Entry) {
        if entry.header.kind == Kind::Info {
            self.crawls = self.crawls.wrapping_add(1);
            self.is_own_crawl = entry.block.starts_with(b"software: linkweave/");
        }
        let mut answers_a_get = true;
        if let Some(Found::Record(previous)) = self.found.back_mut() {
            previous.answers_a_get &= !is_request_other_than_get(&entry, &previous.entry.header);
            answers_a_get = !is_request_other_than_get(&previous.entry, &entry.header);
        }
        let own_crawl = self.is_own_crawl.then_some(self.crawls);
        self.found.push_back(Found::Record(Box::new(Placed {
            part,
            entry,
            answers_a_get,
            own_crawl,
        })));
    }
}

/// About how many bytes a record holds, or will give once its payload is unpacked.
fn expected_bytes(entry: &Entry, max_bytes: usize) -> usize {
    let payload = head_length(&entry.block).map_or(&[][..], |length| &entry.block[length..]);
    let is_gzipped = payload.starts_with(b"\x1f\x8b");
    let unpacked = if is_gzipped {
        stated_gzip_length(payload).unwrap_or(0).min(max_bytes)
    } else {
        0
    };
    entry.header.bytes + entry.block.len().max(unpacked)
}

/// Whether an entry is the request that led to this response, and has a method other than GET.
fn is_request_other_than_get(request: &Entry, response: &Header) -> bool {
    let header = &request.header;
    header.kind == Kind::Request
        && OTHER_METHODS.iter().any(|method| request.block.starts_with(method))
        && (header.concurrent_to.contains(&response.id) || response.concurrent_to.contains(&header.id))
}
