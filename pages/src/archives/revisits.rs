//! Finding the record whose body a revisit shares. It may be in any file, before the revisit or after it.

use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::time::SystemTime;

use hashbrown::HashMap;
use http::HeaderValue;
use tempfile::SpooledTempFile;
use twox_hash::XxHash3_64;
use url::Url;

use super::stream::Location;
use crate::capture::milliseconds;
use crate::response::Response;
use crate::warc::dates::read_date;
use crate::warc::header::Header;
use crate::warc::record::{Extent, Record};

/// The list of originals goes to a temporary file past this size.
const MEMORY_BYTES: usize = 4 << 20;

/// A part's number, and a place in that part.
pub(super) type Address = (usize, Location);

/// Hashes of the ways to name an original, the surest first: its id, its URL and digest, its URL and date, its digest.
/// Zero is none.
type Names = [u64; 4];

/// These say how a body is to be read, so a revisit's own count.
const OWN_HEADERS: [&str; 2] = ["content-type", "refresh"];

/// A record that has a body.
pub(super) struct Original {
    names: Names,
    /// The hash of its URL if it is a success, which a later "not modified" may confirm.
    page: u64,
    time: i64,
    address: Address,
}

/// A revisit that waits for the end of the files, in as few bytes as will do.
pub(super) struct Revisit {
    pub address: Address,
    /// Those that it gives, as a success has them; and then one that another answer may have.
    names: [u64; 5],
    pub url: Box<str>,
    time: SystemTime,
    status: Option<u16>,
    own_headers: [Option<HeaderValue>; 2],
    is_not_modified: bool,
    answers_a_get: bool,
}

pub(super) struct Revisits {
    originals: BufWriter<SpooledTempFile>,
    pub waiting: Vec<Revisit>,
}

impl Original {
    pub fn new(header: &Header, record: &Record, address: Address) -> Self {
        let is_success = (200..300).contains(&record.head.status);
        // A copy that was cut may have the digest of the whole.
        let digest = if record.extent == Extent::Cut {
            ""
        } else {
            &header.payload_digest
        };
        let mut names = names(&header.id, &record.url, Some(record.time), digest, is_success);
        // Many answers have an empty body, and nothing else in common.
        if record.payload.is_empty() {
            names[3] = 0;
        }
        let page = if is_success { hash(&[record.url.as_str()]) } else { 0 };
        Self {
            names,
            page,
            time: milliseconds(record.time),
            address,
        }
    }

    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let (part, location) = self.address;
        let others = [
            self.page,
            self.time as u64,
            part as u64,
            location.offset,
            location.within,
        ];
        self.names
            .iter()
            .chain(&others)
            .try_for_each(|number| out.write_all(&number.to_le_bytes()))
    }

    fn read(input: &mut impl Read) -> io::Result<Option<Self>> {
        let mut numbers = [[0; 8]; 9];
        match input.read_exact(numbers.as_flattened_mut()) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(None),
            other => other?,
        }
        let [names @ .., page, time, part, offset, within] = numbers.map(u64::from_le_bytes);
        Ok(Some(Self {
            names,
            page,
            time: time as i64,
            address: (part as usize, Location { offset, within }),
        }))
    }
}

impl Revisit {
    pub fn new(header: &Header, record: &Record, address: Address) -> Self {
        let target = Url::parse(&header.refers_to_target).ok();
        let date = read_date(&header.refers_to_date);
        let target = target.as_ref().unwrap_or(&record.url);
        let is_not_modified = header.is_not_modified || record.head.status == 304;
        // Its digest may be that of its own empty body, which many other records have.
        let digest = if is_not_modified { "" } else { &header.payload_digest };
        let [id, with_digest, with_date, by_digest] = names(&header.refers_to_id, target, date, digest, true);
        let [_, _, other_with_date, other_by_digest] = names("", target, date, digest, false);
        // A page may borrow any answer's body. With no status, a revisit would borrow that too, so it must be its own.
        let other = match (is_not_modified, record.has_status) {
            (true, _) => 0,
            (false, true) => other_by_digest,
            (false, false) => other_with_date,
        };
        Self {
            address,
            names: [id, with_digest, with_date, by_digest, other],
            own_headers: OWN_HEADERS.map(|name| record.head.headers.get(name).cloned()),
            url: record.url.as_str().into(),
            time: record.time,
            status: Some(record.head.status).filter(|_| record.has_status),
            is_not_modified,
            answers_a_get: record.answers_a_get,
        }
    }

    /// The revisit as a record of its own, with the original's body if there is one.
    pub fn record(&self, original: Option<&Record>, max_bytes: usize) -> Option<Record> {
        let url = Url::parse(&self.url).ok()?;
        let mut record = match original {
            Some(original) => Record {
                url,
                time: self.time,
                own_crawl: None,
                ..original.clone()
            },
            None => Record {
                url,
                time: self.time,
                source: crate::Source::Warc,
                head: Response::from_head(200, crate::HeaderMap::new()),
                has_status: false,
                payload: bytes::Bytes::new(),
                extent: Extent::Elsewhere,
                max_bytes,
                answers_a_get: true,
                own_crawl: None,
                is_wall: false,
            },
        };
        record.answers_a_get = self.answers_a_get;
        if let Some(status) = self.status.filter(|&status| status != 304 || original.is_none()) {
            record.head.status = status;
            record.has_status = true;
            record.head.headers.remove("refresh");
            for (name, value) in OWN_HEADERS.into_iter().zip(self.own_headers.clone()) {
                if let Some(value) = value {
                    // It fails only among tens of thousands of headers.
                    let _ = record.head.headers.try_insert(name, value);
                }
            }
        }
        Some(record)
    }
}

impl Revisits {
    pub fn new() -> Self {
        Self {
            originals: BufWriter::new(SpooledTempFile::new(MEMORY_BYTES)),
            waiting: Vec::new(),
        }
    }

    pub fn add_originals(&mut self, originals: &[Original]) -> io::Result<()> {
        originals
            .iter()
            .try_for_each(|original| original.write(&mut self.originals))
    }

    /// Takes the revisits whose originals have been seen, and forgets those originals.
    pub fn take_resolved(&mut self) -> io::Result<Vec<(Address, Revisit)>> {
        if self.waiting.is_empty() {
            return Ok(Vec::new());
        }
        let mut named = HashMap::<u64, Option<Address>>::new();
        let mut successes = HashMap::<u64, Vec<(i64, Address)>>::new();
        for revisit in &self.waiting {
            named.extend(
                revisit
                    .names
                    .iter()
                    .filter(|&&name| name != 0)
                    .map(|&name| (name, None)),
            );
            if revisit.is_not_modified {
                successes.insert(hash(&[&revisit.url]), Vec::new());
            }
        }
        let mut seen = std::mem::replace(&mut self.originals, Self::new().originals);
        seen.rewind()?;
        let mut originals = BufReader::new(seen.get_mut());
        while let Some(original) = Original::read(&mut originals)? {
            for name in original.names {
                if let Some(address) = named.get_mut(&name) {
                    address.get_or_insert(original.address);
                }
            }
            if let Some(earlier) = successes.get_mut(&original.page) {
                earlier.push((original.time, original.address));
            }
        }
        successes.values_mut().for_each(|earlier| earlier.sort_unstable());

        let mut resolved = Vec::new();
        for revisit in std::mem::take(&mut self.waiting) {
            let by_name = revisit.names.iter().find_map(|name| *named.get(name)?);
            // If it names its original, another copy of the page may have another text.
            let is_nameless = revisit.is_not_modified && revisit.names == [0; 5];
            let latest_before = || {
                let earlier = successes.get(&hash(&[&revisit.url])).filter(|_| is_nameless)?;
                let count = earlier.partition_point(|&(time, _)| time <= milliseconds(revisit.time));
                earlier[..count].last().map(|&(_, address)| address)
            };
            match by_name.or_else(latest_before) {
                Some(address) => resolved.push((address, revisit)),
                None => self.waiting.push(revisit),
            }
        }
        Ok(resolved)
    }
}

/// A URL may redirect and give a page in one second, so the looser names of a success differ from those of other answers.
fn names(id: &str, target: &Url, date: Option<SystemTime>, digest: &str, is_success: bool) -> Names {
    let class = if is_success { "success" } else { "other" };
    // Writers differ on the case of a digest, and on whether it names its algorithm.
    let digest = digest.rsplit(':').next().unwrap_or_default().to_ascii_lowercase();
    let second = date
        .map(|date| (milliseconds(date) / 1000).to_string())
        .unwrap_or_default();
    [
        hash(&["id", id]),
        hash(&["url", target.as_str(), &digest]),
        hash(&["date", class, target.as_str(), &second]),
        hash(&["digest", class, &digest]),
    ]
}

/// Zero if a word is missing.
fn hash(words: &[&str]) -> u64 {
    if words.contains(&"") {
        0
    } else {
        XxHash3_64::oneshot(words.join(" ").as_bytes())
    }
}
