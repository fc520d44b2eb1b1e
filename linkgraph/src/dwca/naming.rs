//! From records to links: the names that depend on other rows of the archive.

use std::fmt::Write;

use hashbrown::HashSet;

use super::blocks::Scan;
use super::records::{Picker, RecordView, Records, Wanted};
use super::rows::Row;
use super::{Archive, IdLink, LinkOptions, Part, Report, terms};
use crate::{Error, GraphBuilder, Node, Progress};

/// Draws the links of one table after another.
pub(super) struct LinkReader<'a> {
    archive: &'a Archive,
    options: &'a LinkOptions,
    progress: &'a Progress,
    /// Each of these costs a second reading and memory, so it waits for a record or a reference that needs it.
    others: Option<Others>,
    local_ids: Option<HashSet<Box<str>>>,
}

/// What the naming of a record with no identifier needs to know of the others.
#[derive(Default)]
struct Others {
    /// Those before the part being read.
    records_before: u64,
    /// The local identifiers that records have, or that earlier ones have borrowed.
    /// A builder holds them in far less time and memory than a set of strings would.
    taken: GraphBuilder,
    taken_count: Node,
}

impl Others {
    /// Whether an occurrenceID is free to name a record. A download that gathers many datasets has the same local
    /// one for different records.
    fn lend(&mut self, id: &str) -> Result<bool, Error> {
        if id.is_empty() || terms::is_global(id) {
            return Ok(!id.is_empty());
        }
        let is_new = self.taken.add_node(id)? == self.taken_count;
        self.taken_count += Node::from(is_new);
        Ok(is_new)
    }
}

impl<'a> LinkReader<'a> {
    pub fn new(archive: &'a Archive, options: &'a LinkOptions, progress: &'a Progress) -> Self {
        Self {
            archive,
            options,
            progress,
            others: None,
            local_ids: None,
        }
    }

    /// Reads the table at a position, or one part of it. Counts rows in `report`, but not links.
    pub fn read<E: From<Error>>(
        &mut self,
        position: usize,
        part: Option<Part>,
        report: &mut Report,
        mut emit: impl FnMut(IdLink<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let table = &self.archive.tables[position];
        let is_core = position == 0;
        let picker = Picker::new(table, is_core, table.wanted(self.options));
        if !is_core && picker.wanted.is_empty() {
            return Ok(());
        }
        let columns = picker.columns();
        let scan = self.scan(position, part, &columns);
        let mut start_buffer = String::new();
        let mut end_buffer = String::new();
        let link_records = |block: &mut Records| -> Result<(), E> {
            report.orphans += block.orphans;
            report.short_rows += block.short_rows;
            report.first_short_row = report.first_short_row.take().or(block.first_short_row.take());
            report.wide_rows += block.wide_rows;
            report.first_wide_row = report.first_wide_row.take().or(block.first_wide_row.take());
            for record in block.iter() {
                report.records += u64::from(is_core);
                let start = self.name(&record, report.records, part, &mut start_buffer)?;
                for (field, mut end) in record.values() {
                    let wanted = &picker.wanted[field];
                    if self.options.qualify_ids && self.is_local_reference(wanted, end)? {
                        end = self.qualified(end, &mut end_buffer);
                    }
                    emit(IdLink {
                        start,
                        relation: wanted.relation,
                        end,
                    })?;
                }
            }
            block.clear();
            Ok(())
        };
        scan.run(|block, row| picker.pick(block, row), link_records)
    }

    fn scan<'c>(&self, position: usize, part: Option<Part>, columns: &'c [usize]) -> Scan<'c>
    where
        'a: 'c,
    {
        let Archive { container, tables, .. } = self.archive;
        Scan {
            container,
            table: &tables[position],
            part,
            columns,
            progress: self.progress,
        }
    }

    /// The name of the record that has this number in its part.
    #[inline]
    fn name<'t>(
        &mut self,
        record: &RecordView<'t>,
        number: u64,
        part: Option<Part>,
        buffer: &'t mut String,
    ) -> Result<&'t str, Error> {
        let id = record.id;
        // Only such a record's name depends on the others, which most archives thus never read twice.
        if record.is_borrowed && !terms::is_global(id) {
            let others = match &mut self.others {
                Some(others) => others,
                None => self.others.insert(self.find_others(part)?),
            };
            if !others.lend(id)? {
                buffer.clear();
                let _ = write!(buffer, "{}#row={}", self.archive.name, others.records_before + number);
                return Ok(buffer);
            }
        }
        Ok(if self.options.qualify_ids && !terms::is_global(id) {
            self.qualified(id, buffer)
        } else {
            id
        })
    }

    fn qualified<'t>(&self, id: &str, buffer: &'t mut String) -> &'t str {
        buffer.clear();
        buffer.extend([&self.archive.name, "#", id]);
        buffer
    }

    /// Whether a value names a record of this archive by an identifier that means nothing outside it.
    fn is_local_reference(&mut self, wanted: &Wanted<'_>, value: &str) -> Result<bool, Error> {
        if !wanted.may_name_a_record || terms::is_global(value) {
            return Ok(false);
        }
        // An occurrence's own identifier is local too, even where the record goes by another.
        if wanted.is_occurrence_id {
            return Ok(true);
        }
        if self.local_ids.is_none() {
            self.local_ids = Some(self.find_local_ids()?);
        }
        Ok(self.local_ids.as_ref().is_some_and(|ids| ids.contains(value)))
    }

    fn find_others(&self, part: Option<Part>) -> Result<Others, Error> {
        let mut others = Others::default();
        if self.archive.tables[0].id.is_some() {
            self.for_each_record(None, |record| {
                if record.is_borrowed {
                    Ok(())
                } else {
                    others.lend(record.id).map(drop)
                }
            })?;
        }
        let Some(part) = part else { return Ok(others) };
        for file in 0..=part.file {
            let before = Part {
                file,
                start: 0,
                end: if file == part.file { part.start } else { u64::MAX },
                ..part
            };
            self.for_each_record(Some(before), |record| {
                others.records_before += 1;
                if record.is_borrowed {
                    others.lend(record.id).map(drop)
                } else {
                    Ok(())
                }
            })?;
        }
        Ok(others)
    }

    /// Reads only the identifiers of the core, or of one part of it.
    fn for_each_record(
        &self,
        part: Option<Part>,
        mut visit: impl FnMut(RecordView<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let picker = Picker::new(&self.archive.tables[0], true, Vec::new());
        let visit_block = |block: &mut Records| {
            block.iter().try_for_each(&mut visit)?;
            block.clear();
            Ok(())
        };
        self.scan(0, part, &picker.columns())
            .run(|block, row| picker.pick(block, row), visit_block)
    }

    /// The identifiers of core records that mean nothing outside this archive.
    fn find_local_ids(&self) -> Result<HashSet<Box<str>>, Error> {
        let core = &self.archive.tables[0];
        let occurrence_id = core.field("occurrenceID");
        let columns: Vec<_> = core
            .id
            .into_iter()
            .chain(occurrence_id.and_then(|field| field.index))
            .collect();
        let pick = |found: &mut Vec<Box<str>>, row: &Row<'_>| {
            let names = [
                row.cell(core.id)?,
                occurrence_id.map_or(Ok("".into()), |field| row.value(field))?,
            ];
            found.extend(
                names
                    .into_iter()
                    .filter(|id| !id.is_empty() && !terms::is_global(id))
                    .map(Box::from),
            );
            Ok(())
        };
        let mut ids = HashSet::new();
        self.scan(0, None, &columns).run(pick, |found| -> Result<(), Error> {
            ids.extend(found.drain(..));
            Ok(())
        })?;
        Ok(ids)
    }
}
