//! From records to links. This is the work that depends on other rows, so it is done in order.

use std::fmt::Write;

use hashbrown::HashSet;

use super::records::{Picker, RecordView, Records, Wanted};
use super::rows::Row;
use super::scan::Scan;
use super::{Archive, CORE, IdLink, LinkOptions, Part, Report, terms};
use crate::{Error, GraphBuilder, Node, Progress};

/// Draws the links of one table after another.
pub(super) struct LinkReader<'a> {
    archive: &'a Archive,
    options: &'a LinkOptions,
    progress: &'a Progress,
    /// This needs a second reading and memory, so it is only found once a record needs it.
    names: Option<RecordNames>,
    /// The local identifiers of the core's records. They too are only found once a reference needs them.
    local_ids: Option<HashSet<Box<str>>>,
}

/// What must be known of the other records in order to name a record that has no identifier.
#[derive(Default)]
struct RecordNames {
    /// The number of records before the part that is being read.
    records_before: u64,
    /// The local identifiers that records have, or that earlier records have borrowed.
    /// A builder holds them in far less time and memory than a set of strings would.
    taken: GraphBuilder,
    taken_count: Node,
}

impl RecordNames {
    /// Takes an identifier for a record, and returns whether it was free.
    ///
    /// A download that gathers many datasets can have the same local `occurrenceID` for different records.
    fn claim(&mut self, id: &str) -> Result<bool, Error> {
        if id.is_empty() {
            return Ok(false);
        }
        if terms::is_global(id) {
            return Ok(true);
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
            names: None,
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
        let is_core = position == CORE;
        let picker = Picker::new(table, is_core, table.wanted(self.options));
        if !is_core && picker.wanted.is_empty() {
            return Ok(());
        }

        let columns = picker.columns();
        let scan = self.scan(position, part, &columns);
        let mut start_buffer = String::new();
        let mut end_buffer = String::new();
        let link_records = |block: &mut Records| -> Result<(), E> {
            report.add(&block.report);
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
        // Only a borrowed local identifier depends on the other records. So most archives are read only once.
        if record.is_borrowed && !terms::is_global(id) {
            let names = match &mut self.names {
                Some(names) => names,
                None => self.names.insert(self.find_names(part)?),
            };
            if !names.claim(id)? {
                buffer.clear();
                // Writing to a `String` cannot fail.
                let _ = write!(buffer, "{}#row={}", self.archive.name, names.records_before + number);
                return Ok(buffer);
            }
        }
        if self.options.qualify_ids && !terms::is_global(id) {
            return Ok(self.qualified(id, buffer));
        }
        Ok(id)
    }

    /// `archive#id`.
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

    /// The names that are taken before the first record of a part, or of the archive.
    fn find_names(&self, part: Option<Part>) -> Result<RecordNames, Error> {
        let mut names = RecordNames::default();
        // A record's own identifier wins over a borrowed one, wherever in the core it comes.
        if self.archive.tables[CORE].id.is_some() {
            self.for_each_record(None, |record| {
                if !record.is_borrowed {
                    names.claim(record.id)?;
                }
                Ok(())
            })?;
        }

        let Some(part) = part else { return Ok(names) };
        for file in 0..=part.file {
            let end = if file == part.file { part.start } else { u64::MAX };
            let before = Part {
                file,
                start: 0,
                end,
                ..part
            };
            self.for_each_record(Some(before), |record| {
                names.records_before += 1;
                if record.is_borrowed {
                    names.claim(record.id)?;
                }
                Ok(())
            })?;
        }
        Ok(names)
    }

    /// Reads only the identifiers of the core, or of one part of it.
    fn for_each_record(
        &self,
        part: Option<Part>,
        mut visit: impl FnMut(RecordView<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let is_core = true;
        let picker = Picker::new(&self.archive.tables[CORE], is_core, Vec::new());
        let visit_block = |block: &mut Records| {
            for record in block.iter() {
                visit(record)?;
            }
            block.clear();
            Ok(())
        };
        self.scan(CORE, part, &picker.columns())
            .run(|block, row| picker.pick(block, row), visit_block)
    }

    /// The identifiers of core records that mean nothing outside this archive.
    fn find_local_ids(&self) -> Result<HashSet<Box<str>>, Error> {
        let core = &self.archive.tables[CORE];
        let occurrence_id = core.field("occurrenceID");
        let columns = [core.id, occurrence_id.and_then(|field| field.index)];
        let columns: Vec<_> = columns.into_iter().flatten().collect();
        let pick = |found: &mut Vec<Box<str>>, row: &Row<'_>| {
            let own_id = row.cell(core.id)?;
            let occurrence_id = match occurrence_id {
                Some(field) => row.value(field)?,
                None => "".into(),
            };
            for id in [own_id, occurrence_id] {
                if !id.is_empty() && !terms::is_global(&id) {
                    found.push(id.into());
                }
            }
            Ok(())
        };

        let mut ids = HashSet::new();
        self.scan(CORE, None, &columns)
            .run(pick, |found| -> Result<(), Error> {
                ids.extend(found.drain(..));
                Ok(())
            })?;
        Ok(ids)
    }
}
