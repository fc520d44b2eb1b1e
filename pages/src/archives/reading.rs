//! One reading of the files: first their records, and then the revisits among them.

use std::io;

use super::damage::{Damage, DamageCause};
use super::entries::Entries;
use super::report::Report;
use super::revisits::{Original, Revisit, Revisits};
use super::sequence::{Found, Placed, Sequence};
use super::stream::Address;
use super::waves::in_waves;
use super::{ArchiveFiles, Watch, wat};
use crate::error::Error;
use crate::warc::record::{Extent, Record};

/// What a run of records holds, other than the answers that are ready.
#[derive(Default)]
struct Notes {
    records: u64,
    answers: u64,
    originals: Vec<Original>,
    /// The revisits that wait for their originals.
    revisits: Vec<Revisit>,
    damage: Vec<Damage>,
    too_large: Vec<Damage>,
}

pub(super) fn read<T: Send, E: From<Error>>(
    files: &ArchiveFiles,
    watch: Watch<'_>,
    work: impl Fn(Vec<Record>) -> T + Sync,
    mut finish: impl FnMut(T) -> Result<(), E>,
) -> Result<Report, E> {
    let mut report = Report::default();
    let mut revisits = Revisits::new();
    let mut sequence = Sequence::new(files, 0..files.parts.len(), watch);
    let work_on_run = |run| {
        let (records, notes) = read_run(files, run);
        (work(records), notes)
    };
    let finish_run = |(result, notes): (T, Notes)| {
        notes.add_to(&mut report, &mut revisits)?;
        finish(result)
    };
    in_waves(|| sequence.next(), work_on_run, finish_run)?;

    if !revisits.waiting.is_empty() {
        // All the bytes have been counted, so the progress stays at its end.
        let size = files.size();
        read_revisits(files.clone(), revisits, &mut report, &|_| watch(size), work, finish)?;
    }
    Ok(report)
}

/// Gives each waiting revisit to `work`, with its original's body if that can be found.
fn read_revisits<T: Send, E: From<Error>>(
    mut files: ArchiveFiles,
    mut revisits: Revisits,
    report: &mut Report,
    watch: Watch<'_>,
    work: impl Fn(Vec<Record>) -> T + Sync,
    finish: impl FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    let resolved = find_originals(&mut files, &mut revisits, watch)?;
    for revisit in &revisits.waiting {
        let url = revisit.url.to_string();
        report
            .unresolved
            .add(files.damage(revisit.address, DamageCause::MissingOriginal { url }));
    }

    let resolved = resolved.into_iter().map(|(address, revisit)| (Some(address), revisit));
    let unresolved = revisits.waiting.into_iter().map(|revisit| (None, revisit));
    let mut all = resolved.chain(unresolved);
    let mut originals = OriginalReader {
        files: &files,
        watch,
        open: None,
        last: None,
    };
    let next = || {
        let Some((address, revisit)) = all.next() else {
            return Ok(None);
        };
        let original = match address {
            Some(address) => originals.get(address)?,
            None => None,
        };
        let record = revisit.record(original, files.max_bytes);
        let bytes = record.as_ref().map_or(0, |record| record.payload.len());
        Ok(Some((record, bytes)))
    };
    in_waves(next, |run| work(run.into_iter().flatten().collect()), finish)
}

/// The answers of a run that are ready, and notes on all the rest.
fn read_run(files: &ArchiveFiles, run: Vec<Found>) -> (Vec<Record>, Notes) {
    let mut records = Vec::new();
    let mut notes = Notes::default();
    for found in run {
        match found {
            Found::Record(placed) => records.extend(notes.read_record(files, *placed)),
            Found::Damage(damage) => notes.damage.push(damage),
        }
    }
    (records, notes)
}

impl Notes {
    /// Notes what a record is, and gives its answer if that is ready.
    fn read_record(&mut self, files: &ArchiveFiles, placed: Placed) -> Option<Record> {
        let entry = placed.entry;
        let max_bytes = files.max_bytes;
        let address = Address {
            part: placed.part,
            location: entry.location,
        };
        let too_large = || files.damage(address, DamageCause::TooLarge { max_bytes });
        self.records += 1;

        let is_wat = wat::is_description(&entry.header, &entry.block);
        if is_wat && entry.extent == Extent::TooLarge {
            self.too_large.push(too_large());
            return None;
        }
        let record = if is_wat {
            wat::record(&entry.header, &entry.block, max_bytes)
        } else {
            Record::new(&entry.header, entry.block, entry.extent, max_bytes)
        };
        let mut record = match record {
            Ok(record) => record?,
            Err(error) => {
                // A record that is cut or doubtful has been reported already.
                if matches!(entry.extent, Extent::Whole | Extent::TooLarge) {
                    self.damage.push(files.damage(address, DamageCause::Record(error)));
                }
                return None;
            }
        };
        record.answers_a_get = placed.answers_a_get;
        record.own_crawl = placed.own_crawl;

        self.answers += 1;
        if record.may_be_a_page() && (record.extent == Extent::TooLarge || record.payload.len() > max_bytes) {
            self.too_large.push(too_large());
        }
        if record.is_revisit() && record.needs_original() {
            self.revisits.push(Revisit::new(&entry.header, &record, address));
            return None;
        }
        if !record.is_revisit() && !is_wat {
            self.originals.push(Original::new(&entry.header, &record, address));
        }
        Some(record)
    }

    fn add_to(self, report: &mut Report, revisits: &mut Revisits) -> Result<(), Error> {
        report.records += self.records;
        report.answers += self.answers;
        for damage in self.damage {
            report.damaged.add(damage);
        }
        for damage in self.too_large {
            report.too_large.add(damage);
        }
        revisits.waiting.extend(self.revisits);
        revisits.add_originals(&self.originals).map_err(temporary_file_error)
    }
}

/// Takes the revisits whose originals can be found, each with its original's address, in the order of those addresses.
///
/// The other files that have to be searched are added to the parts of `files`.
fn find_originals(
    files: &mut ArchiveFiles,
    revisits: &mut Revisits,
    watch: Watch<'_>,
) -> Result<Vec<(Address, Revisit)>, Error> {
    let mut resolved = revisits.take_resolved().map_err(temporary_file_error)?;
    for path in std::mem::take(&mut files.others) {
        if revisits.waiting.is_empty() {
            break;
        }
        let first_part = files.parts.len();
        files.add(&path, watch)?;
        let mut sequence = Sequence::new(files, first_part..files.parts.len(), watch);
        let keep_originals = |notes: Notes| revisits.add_originals(&notes.originals).map_err(temporary_file_error);
        in_waves(|| sequence.next(), |run| read_run(files, run).1, keep_originals)?;
        resolved.extend(revisits.take_resolved().map_err(temporary_file_error)?);
    }
    resolved.sort_by_key(|(address, _)| *address);
    Ok(resolved)
}

/// Reads records again by their addresses. That costs least if the addresses come in order.
struct OriginalReader<'a> {
    files: &'a ArchiveFiles,
    watch: Watch<'a>,
    /// The number and the records of the part that is open.
    open: Option<(usize, Entries<'a>)>,
    /// The last record read, since many revisits may share one original.
    last: Option<(Address, Option<Record>)>,
}

impl OriginalReader<'_> {
    fn get(&mut self, address: Address) -> Result<Option<&Record>, Error> {
        if self.last.as_ref().is_none_or(|(last, _)| *last != address) {
            self.last = Some((address, self.read(address)?));
        }
        Ok(self.last.as_ref().and_then(|(_, record)| record.as_ref()))
    }

    fn read(&mut self, address: Address) -> Result<Option<Record>, Error> {
        let entries = match self.open.take() {
            Some((part, entries)) if part == address.part => entries,
            _ => self.files.entries(address.part, self.watch)?,
        };
        let (_, entries) = self.open.insert((address.part, entries));
        let Some(entry) = entries.at(address.location)? else {
            return Ok(None);
        };
        let record = Record::new(&entry.header, entry.block, entry.extent, self.files.max_bytes);
        Ok(record.unwrap_or(None))
    }
}

fn temporary_file_error(cause: io::Error) -> Error {
    Error::io(std::env::temp_dir(), cause)
}
