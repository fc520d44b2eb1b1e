//! One reading of the files: their records, and then the revisits among them.

use std::io;

use super::entries::Entries;
use super::report::{Damage, Report};
use super::revisits::{Address, Original, Revisit, Revisits};
use super::sequence::{Found, Placed, Sequence};
use super::waves::in_waves;
use super::{ArchiveFiles, Watch, wat};
use crate::error::Error;
use crate::warc::record::{Extent, Record};

/// What a run of records holds, beside the answers that are ready.
#[derive(Default)]
struct Notes {
    records: u64,
    answers: u64,
    originals: Vec<Original>,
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
    let sort_and_work = |run| {
        let (records, notes) = sort(files, run);
        (work(records), notes)
    };
    in_waves(
        || sequence.next(),
        sort_and_work,
        |(done, notes)| {
            report.records += notes.records;
            report.answers += notes.answers;
            notes.damage.into_iter().for_each(|damage| report.damaged.add(damage));
            notes
                .too_large
                .into_iter()
                .for_each(|damage| report.too_large.add(damage));
            revisits.add_originals(&notes.originals).map_err(temporary_file)?;
            revisits.waiting.extend(notes.revisits);
            finish(done)
        },
    )?;
    if revisits.waiting.is_empty() {
        return Ok(report);
    }

    let size = files.size();
    let at_the_end = |_| watch(size);
    let mut files = files.clone();
    let mut resolved = find_originals(&mut files, &mut revisits, &at_the_end)?;
    for revisit in revisits.waiting {
        report
            .unresolved
            .add(files.damage(revisit.address, format!("the original of {} is missing", revisit.url)));
        resolved.push((None, revisit));
    }
    let mut originals = Originals {
        files: &files,
        watch: &at_the_end,
        open: None,
        last: None,
    };
    let mut resolved = resolved.into_iter();
    let next = || {
        let Some((address, revisit)) = resolved.next() else {
            return Ok(None);
        };
        let record = revisit.record(originals.at(address)?, files.max_bytes);
        let bytes = record.as_ref().map_or(0, |record| record.payload.len());
        Ok(Some((record, bytes)))
    };
    in_waves(next, |run| work(run.into_iter().flatten().collect()), finish)?;
    Ok(report)
}

/// Gives the answers that are ready.
fn sort(files: &ArchiveFiles, run: Vec<Found>) -> (Vec<Record>, Notes) {
    let mut records = Vec::new();
    let mut notes = Notes::default();
    for found in run {
        match found {
            Found::Record(placed) => records.extend(notes.take(files, *placed)),
            Found::Damage(damage) => notes.damage.push(damage),
        }
    }
    (records, notes)
}

impl Notes {
    fn take(
        &mut self,
        files: &ArchiveFiles,
        Placed {
            part,
            entry,
            answers_a_get,
            own_crawl,
        }: Placed,
    ) -> Option<Record> {
        let address = (part, entry.location);
        let too_large = || files.damage(address, format!("it is over {} bytes", files.max_bytes));
        self.records += 1;
        let is_wat = wat::is_description(&entry.header, &entry.block);
        let record = match (is_wat, entry.extent) {
            (true, Extent::TooLarge) => {
                self.too_large.push(too_large());
                return None;
            }
            (true, _) => wat::record(&entry.header, &entry.block, files.max_bytes),
            (false, extent) => Record::new(&entry.header, entry.block, extent, files.max_bytes),
        };
        let mut record = match record {
            Ok(record) => record?,
            Err(cause) => {
                // A record that is not whole has been reported as that.
                if matches!(entry.extent, Extent::Whole | Extent::TooLarge) {
                    self.damage.push(files.damage(address, cause));
                }
                return None;
            }
        };
        record.answers_a_get = answers_a_get;
        record.own_crawl = own_crawl;
        self.answers += 1;
        if record.may_be_a_page() && (record.extent == Extent::TooLarge || record.payload.len() > files.max_bytes) {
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
}

/// Takes the revisits whose originals are found, in the order of those. The other files that it has to look in are added
/// to `files`.
fn find_originals(
    files: &mut ArchiveFiles,
    revisits: &mut Revisits,
    watch: Watch<'_>,
) -> Result<Vec<(Option<Address>, Revisit)>, Error> {
    let mut resolved = revisits.take_resolved().map_err(temporary_file)?;
    for path in std::mem::take(&mut files.others) {
        if revisits.waiting.is_empty() {
            break;
        }
        let first = files.parts.len();
        files.add(&path, watch)?;
        let mut sequence = Sequence::new(files, first..files.parts.len(), watch);
        let keep = |notes: Notes| revisits.add_originals(&notes.originals).map_err(temporary_file);
        in_waves(|| sequence.next(), |run| sort(files, run).1, keep)?;
        resolved.extend(revisits.take_resolved().map_err(temporary_file)?);
    }
    resolved.sort_by_key(|(address, _)| *address);
    Ok(resolved
        .into_iter()
        .map(|(address, revisit)| (Some(address), revisit))
        .collect())
}

/// Reads records again by their addresses, which costs least if those rise.
struct Originals<'a> {
    files: &'a ArchiveFiles,
    watch: Watch<'a>,
    open: Option<(usize, Entries<'a>)>,
    last: Option<(Address, Option<Record>)>,
}

impl Originals<'_> {
    fn at(&mut self, address: Option<Address>) -> Result<Option<&Record>, Error> {
        let Some(address) = address else { return Ok(None) };
        if self.last.as_ref().is_none_or(|(last, _)| *last != address) {
            self.last = Some((address, self.read(address)?));
        }
        Ok(self.last.as_ref().and_then(|(_, record)| record.as_ref()))
    }

    fn read(&mut self, (part, location): Address) -> Result<Option<Record>, Error> {
        let entries = match self.open.take() {
            Some((open, entries)) if open == part => entries,
            _ => self.files.entries(part, self.watch)?,
        };
        let (_, entries) = self.open.insert((part, entries));
        let Some(entry) = entries.at(location)? else {
            return Ok(None);
        };
        Ok(
            Record::new(&entry.header, entry.block, entry.extent, self.files.max_bytes)
                .ok()
                .flatten(),
        )
    }
}

fn temporary_file(source: io::Error) -> Error {
    Error::Io {
        path: std::env::temp_dir(),
        source,
    }
}
