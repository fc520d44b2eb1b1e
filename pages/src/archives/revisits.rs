//! Finding the record whose body a revisit shares. It may be in any file, before the revisit or after it.

use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::time::SystemTime;

use hashbrown::HashMap;
use http::{HeaderMap, HeaderValue};
use tempfile::SpooledTempFile;
use twox_hash::XxHash3_64;
use url::Url;

use super::stream::{Address, Location};
use crate::capture::milliseconds;
use crate::response::Response;
use crate::warc::dates::read_date;
use crate::warc::header::Header;
use crate::warc::record::{Extent, Record};

/// The list of originals goes to a temporary file past this size.
const MEMORY_BYTES: usize = 4 << 20;

/// The hash that stands for a missing key.
const NO_KEY: u64 = 0;

/// These headers say how a body is to be read, so the revisit's own replace those of its original.
const OWN_HEADERS: [&str; 2] = ["content-type", "refresh"];

/// Hashes of the ways in which a revisit may refer to its original, from the surest to the loosest.
struct Keys {
    id: u64,
    url_and_digest: u64,
    url_and_date: u64,
    digest: u64,
}

/// A URL may redirect and give a page in the same second, so the loose keys of a success differ from those of others.
#[derive(Clone, Copy)]
enum Class {
    Success,
    Other,
}

/// A record that has a body.
pub(super) struct Original {
    keys: [u64; 4],
    /// The hash of its URL if it is a success, which a later "not modified" may confirm.
    page: u64,
    time: i64,
    address: Address,
}

/// A revisit that waits for the end of the files. It is kept small, since there may be millions.
pub(super) struct Revisit {
    pub address: Address,
    /// The four keys that its original would have as a success, and then one that it would have as another answer.
    keys: [u64; 5],
    pub url: Box<str>,
    time: SystemTime,
    status: Option<u16>,
    own_headers: [Option<HeaderValue>; 2],
    is_not_modified: bool,
    answers_a_get: bool,
}

/// The revisits that wait, and the records that may be their originals.
pub(super) struct Revisits {
    originals: BufWriter<SpooledTempFile>,
    pub waiting: Vec<Revisit>,
}

impl Keys {
    fn new(id: &str, target: &Url, date: Option<SystemTime>, digest: &str, class: Class) -> Self {
        let class = match class {
            Class::Success => "success",
            Class::Other => "other",
        };
        // Writers differ on the case of a digest, and on whether it names its algorithm.
        let digest = digest.rsplit(':').next().unwrap_or_default().to_ascii_lowercase();
        let second = date
            .map(|date| (milliseconds(date) / 1000).to_string())
            .unwrap_or_default();
        Self {
            id: hash(&["id", id]),
            url_and_digest: hash(&["url", target.as_str(), &digest]),
            url_and_date: hash(&["date", class, target.as_str(), &second]),
            digest: hash(&["digest", class, &digest]),
        }
    }
}

impl Original {
    pub fn new(header: &Header, record: &Record, address: Address) -> Self {
        let class = if record.is_success() {
            Class::Success
        } else {
            Class::Other
        };
        // A copy that was cut may have the digest of the whole.
        let digest = if record.extent == Extent::Cut {
            ""
        } else {
            &header.payload_digest
        };
        let mut keys = Keys::new(&header.id, &record.url, Some(record.time), digest, class);
        // Many answers have an empty body, and nothing else in common.
        if record.payload.is_empty() {
            keys.digest = NO_KEY;
        }
        Self {
            keys: [keys.id, keys.url_and_digest, keys.url_and_date, keys.digest],
            page: if record.is_success() {
                hash(&[record.url.as_str()])
            } else {
                NO_KEY
            },
            time: milliseconds(record.time),
            address,
        }
    }

    /// Writes it as nine numbers of eight bytes each.
    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let Address { part, location } = self.address;
        let others = [
            self.page,
            self.time as u64,
            part as u64,
            location.offset,
            location.within,
        ];
        for number in self.keys.iter().chain(&others) {
            out.write_all(&number.to_le_bytes())?;
        }
        Ok(())
    }

    /// Reads what `write` wrote. The result is `None` at the end of the input.
    fn read(input: &mut impl Read) -> io::Result<Option<Self>> {
        let mut numbers = [[0; 8]; 9];
        match input.read_exact(numbers.as_flattened_mut()) {
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => return Ok(None),
            other => other?,
        }
        let [keys @ .., page, time, part, offset, within] = numbers.map(u64::from_le_bytes);
        Ok(Some(Self {
            keys,
            page,
            time: time as i64,
            address: Address {
                part: part as usize,
                location: Location { offset, within },
            },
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
        let keys = Keys::new(&header.refers_to_id, target, date, digest, Class::Success);
        let other_keys = Keys::new("", target, date, digest, Class::Other);

        // A revisit with a status may borrow the body of any answer. One with none would borrow the status too, so its
        // original must have the same URL and date.
        let other_key = if is_not_modified {
            NO_KEY
        } else if record.has_status {
            other_keys.digest
        } else {
            other_keys.url_and_date
        };
        Self {
            address,
            keys: [keys.id, keys.url_and_digest, keys.url_and_date, keys.digest, other_key],
            own_headers: OWN_HEADERS.map(|name| record.head.headers.get(name).cloned()),
            url: record.url.as_str().into(),
            time: record.time,
            status: record.has_status.then_some(record.head.status),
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
            None => Record::without_payload(url, self.time, Response::from_head(200, HeaderMap::new()), max_bytes),
        };
        record.answers_a_get = self.answers_a_get;

        // "Not modified" leaves the original's status and headers as they are.
        if let Some(status) = self.status
            && (status != 304 || original.is_none())
        {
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
        for original in originals {
            original.write(&mut self.originals)?;
        }
        Ok(())
    }

    /// Takes the revisits whose originals have been added, each with its original's address. Then it forgets all the
    /// originals so far.
    pub fn take_resolved(&mut self) -> io::Result<Vec<(Address, Revisit)>> {
        if self.waiting.is_empty() {
            return Ok(Vec::new());
        }
        self.originals.rewind()?;
        let index = Index::new(&self.waiting, BufReader::new(self.originals.get_mut()))?;
        self.originals = BufWriter::new(SpooledTempFile::new(MEMORY_BYTES));

        let mut resolved = Vec::new();
        for revisit in std::mem::take(&mut self.waiting) {
            match index.original_of(&revisit) {
                Some(address) => resolved.push((address, revisit)),
                None => self.waiting.push(revisit),
            }
        }
        Ok(resolved)
    }
}

/// Those of the originals that some waiting revisit may refer to.
#[derive(Default)]
struct Index {
    /// For each key that a revisit has, the first original with that key.
    by_key: HashMap<u64, Option<Address>>,
    /// For each page that was "not modified", the times and addresses of its successes, in order.
    successes: HashMap<u64, Vec<(i64, Address)>>,
}

impl Index {
    fn new(revisits: &[Revisit], mut originals: impl Read) -> io::Result<Self> {
        let mut index = Self::default();
        for revisit in revisits {
            for key in revisit.keys {
                if key != NO_KEY {
                    index.by_key.insert(key, None);
                }
            }
            if revisit.is_not_modified {
                index.successes.insert(hash(&[&revisit.url]), Vec::new());
            }
        }

        while let Some(original) = Original::read(&mut originals)? {
            for key in original.keys {
                if let Some(address) = index.by_key.get_mut(&key) {
                    address.get_or_insert(original.address);
                }
            }
            if let Some(successes) = index.successes.get_mut(&original.page) {
                successes.push((original.time, original.address));
            }
        }
        for successes in index.successes.values_mut() {
            successes.sort_unstable();
        }
        Ok(index)
    }

    fn original_of(&self, revisit: &Revisit) -> Option<Address> {
        // If a revisit refers to its original, no other copy of the page will do: it may have another text.
        let has_reference = revisit.keys.iter().any(|&key| key != NO_KEY);
        if has_reference || !revisit.is_not_modified {
            return revisit.keys.iter().find_map(|key| *self.by_key.get(key)?);
        }
        // A bare "not modified" confirms the latest success before it.
        let successes = self.successes.get(&hash(&[&revisit.url]))?;
        let earlier = successes.partition_point(|&(time, _)| time <= milliseconds(revisit.time));
        successes[..earlier].last().map(|&(_, address)| address)
    }
}

/// The hash of some words, or [`NO_KEY`] if one of them is empty.
fn hash(words: &[&str]) -> u64 {
    if words.contains(&"") {
        NO_KEY
    } else {
        XxHash3_64::oneshot(words.join(" ").as_bytes())
    }
}
