//! From records to links.

use std::borrow::Cow;

use hashbrown::HashSet;

use super::descriptor::{Field, Table};
use super::lists::Separators;
use super::repeats::Repeats;
use super::rows::{Row, for_each_row, for_each_row_of};
use super::{Archive, DEFAULT_TERMS, Part, terms};
use crate::{Error, Progress};

/// Which links to draw from an archive, and how to name their ends.
#[derive(Debug, Clone)]
pub struct LinkOptions {
    terms: Vec<String>,
    term_as_relation: bool,
    qualify_codes: bool,
    qualify_ids: bool,
    keep_repeats: bool,
}

impl Default for LinkOptions {
    fn default() -> Self {
        let terms = DEFAULT_TERMS.map(String::from).into();
        Self { terms, term_as_relation: false, qualify_codes: false, qualify_ids: false, keep_repeats: false }
    }
}

impl LinkOptions {
    /// The [`DEFAULT_TERMS`], with nothing qualified.
    pub fn new() -> Self {
        Self::default()
    }

    /// The terms whose values are linked to, as URIs or short names.
    pub fn terms(self, terms: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { terms: terms.into_iter().map(Into::into).collect(), ..self }
    }

    /// Whether the terms are the [`DEFAULT_TERMS`].
    pub fn has_default_terms(&self) -> bool {
        self.terms == DEFAULT_TERMS
    }

    /// Whether a link's relation is its term's short name, rather than `refers`.
    pub fn term_as_relation(self, term_as_relation: bool) -> Self {
        Self { term_as_relation, ..self }
    }

    /// Whether a collection code becomes `institution:collection`, and a catalogue number
    /// `institution:collection:number`, so that two museums' `Herps` stay apart.
    pub fn qualify_codes(self, qualify_codes: bool) -> Self {
        Self { qualify_codes, ..self }
    }

    /// Whether a record's identifier becomes `archive#id` unless it is a URI or a UUID, and references to
    /// it likewise. Set it when links of several archives go into one graph.
    pub fn qualify_ids(self, qualify_ids: bool) -> Self {
        Self { qualify_ids, ..self }
    }

    /// Whether an extension also gives the links that an earlier table gave. Set it to read [`Part`]s apart and drop
    /// those links yourself: otherwise each part of an extension has to read the earlier tables too.
    pub fn keep_repeats(self, keep_repeats: bool) -> Self {
        Self { keep_repeats, ..self }
    }
}

/// A record's reference to an identifier.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct IdLink<'a> {
    /// The record's identifier.
    pub start: &'a str,
    /// `refers`, or the term.
    pub relation: &'a str,
    /// The identifier that it holds.
    pub end: &'a str,
}

/// What an archive gave.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Report {
    /// Rows of the core.
    pub records: u64,
    /// Links drawn.
    pub links: u64,
    /// Rows of extensions that name no core record, and so gave no link.
    pub orphans: u64,
    /// Rows that leave out their last fields, which were read as empty.
    pub short_rows: u64,
    /// Where the first of those is, in words.
    pub first_short_row: Option<String>,
}

/// A field whose values are linked to.
struct Wanted<'a> {
    field: &'a Field,
    relation: &'a str,
    separators: Separators<'a>,
    may_name_a_record: bool,
    is_occurrence_id: bool,
    /// The institution, then any other code that goes before the value.
    qualifiers: Vec<&'a Field>,
}

/// What the naming of a record with no identifier needs to know of the others.
#[derive(Default)]
struct Others {
    /// Those before the part being read.
    records_before: u64,
    /// The local identifiers that records have, or that earlier ones have borrowed.
    taken: HashSet<Box<str>>,
}

impl Others {
    /// Whether an occurrenceID is free to name a record. A download that gathers many datasets has the same local
    /// one for different records.
    fn lend(&mut self, id: &str) -> bool {
        terms::is_global(id) || self.taken.insert(id.into())
    }
}

impl Archive {
    /// The wanted terms that no table has.
    pub fn absent_terms<'a>(&self, options: &'a LinkOptions) -> Vec<&'a str> {
        let is_absent = |term: &&str| self.tables.iter().all(|table| table.field(term).is_none());
        options.terms.iter().map(String::as_str).filter(is_absent).collect()
    }

    /// Whether several tables have a wanted term, so that one could repeat another's links.
    pub fn may_repeat_links(&self, options: &LinkOptions) -> bool {
        self.tables.iter().filter(|table| !table.wanted(options).is_empty()).count() > 1
    }

    /// Calls `emit` with a link for each value of a wanted term, in the core and then in each extension.
    ///
    /// A record with no identifier takes its `occurrenceID`, unless that is local and taken, or else `archive#row=N`. A link from a
    /// record to its own identifier is dropped.
    ///
    /// So is a link that an earlier table gave, as most of those in GBIF's `verbatim.txt` are. To find them in little
    /// memory, the links of a large archive that [may repeat some](Self::may_repeat_links) go through temporary files.
    pub fn links<E: From<Error>>(
        &self,
        options: &LinkOptions,
        progress: &Progress,
        emit: impl FnMut(IdLink<'_>) -> Result<(), E>,
    ) -> Result<Report, E> {
        self.links_of(None, options, progress, emit)
    }

    /// As [`links`](Self::links), for one of the archive's [`parts`](Self::parts), or with none for all of it.
    pub fn links_of<E: From<Error>>(
        &self,
        part: Option<Part>,
        options: &LinkOptions,
        progress: &Progress,
        mut emit: impl FnMut(IdLink<'_>) -> Result<(), E>,
    ) -> Result<Report, E> {
        progress.begin(format!("reading {}", self.name), "B", None)?;
        let drops_repeats = !options.keep_repeats && self.may_repeat_links(options);
        let mut repeats = drops_repeats.then(Repeats::new);
        let mut report = Report::default();
        let mut links = 0;
        let mut reader = LinkReader { archive: self, options, progress, local_ids: None };
        for table in 0..self.tables.len() {
            if let Some(part) = part
                && part.table != table
            {
                if let Some(repeats) = repeats.as_mut().filter(|_| table < part.table) {
                    reader.read(table, None, &mut Report::default(), |link| repeats.note(table, link))?;
                }
                continue;
            }
            reader.read(table, part, &mut report, |link| -> Result<(), E> {
                match &mut repeats {
                    Some(repeats) if table > 0 => return Ok(repeats.hold(table, link)?),
                    Some(repeats) if part.is_none() => repeats.note(table, link)?,
                    _ => {}
                }
                links += 1;
                emit(link)
            })?;
        }
        if let Some(repeats) = repeats {
            repeats.release(progress, |link| {
                links += 1;
                emit(link)
            })?;
        }
        Ok(Report { links, ..report })
    }

    fn others(&self, part: Option<Part>, progress: &Progress) -> Result<Others, Error> {
        let (core, mut others) = (&self.tables[0], Others::default());
        if core.id.is_some() {
            for_each_row(&self.container, core, progress, |row| row.cell(core.id).map(|id| _ = others.lend(id)))?;
        }
        let (Some(part), fallback) = (part, core.field("occurrenceID")) else { return Ok(others) };
        for file in 0..=part.file {
            let before = Part { file, start: 0, end: if file == part.file { part.start } else { u64::MAX }, ..part };
            for_each_row_of(before, &self.container, core, progress, |row| -> Result<(), Error> {
                others.records_before += 1;
                if let (id, true) = record_id(row, core, fallback)? {
                    others.lend(id);
                }
                Ok(())
            })?;
        }
        Ok(others)
    }

    fn qualified(&self, id: &str) -> Cow<'static, str> {
        [&self.name, "#", id].concat().into()
    }

    /// The identifiers of core records that mean nothing outside this archive.
    fn local_ids(&self, progress: &Progress) -> Result<HashSet<Box<str>>, Error> {
        let (core, mut ids) = (&self.tables[0], HashSet::new());
        let occurrence_id = core.field("occurrenceID");
        for_each_row(&self.container, core, progress, |row| -> Result<(), Error> {
            let names = [row.cell(core.id)?, occurrence_id.map_or(Ok(""), |field| row.value(field))?];
            ids.extend(names.into_iter().filter(|id| !id.is_empty() && !terms::is_global(id)).map(Box::from));
            Ok(())
        })?;
        Ok(ids)
    }
}

/// Draws the links of one table after another.
struct LinkReader<'a> {
    archive: &'a Archive,
    options: &'a LinkOptions,
    progress: &'a Progress,
    /// Costs a second reading and memory, so it waits for a reference that needs it.
    local_ids: Option<HashSet<Box<str>>>,
}

impl LinkReader<'_> {
    /// Reads the table at a position, or one part of it. Counts rows in `report`, but not links.
    fn read<E: From<Error>>(
        &mut self,
        position: usize,
        part: Option<Part>,
        report: &mut Report,
        mut emit: impl FnMut(IdLink<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let Self { archive, options, progress, .. } = *self;
        let table = &archive.tables[position];
        let is_core = position == 0;
        let wanted = table.wanted(options);
        if !is_core && wanted.is_empty() {
            return Ok(());
        }
        let fallback = table.field("occurrenceID").filter(|_| is_core);
        let mut others = Others::default();
        let mut knows_others = false;
        let visit = |row: &Row<'_>| -> Result<(), E> {
            report.records += u64::from(is_core);
            if row.is_short() {
                report.short_rows += 1;
                report.first_short_row.get_or_insert_with(|| row.describe());
            }
            let (id, is_borrowed) = record_id(row, table, fallback)?;
            // Only such a record's name depends on the others, which most archives thus never read twice.
            if is_core && is_borrowed && !knows_others && !terms::is_global(id) {
                others = archive.others(part, progress)?;
                knows_others = true;
            }
            let is_taken = is_borrowed && !others.lend(id);
            let start = match if is_taken { "" } else { id } {
                "" if is_core => format!("{}#row={}", archive.name, others.records_before + report.records).into(),
                "" => {
                    report.orphans += 1;
                    return Ok(());
                }
                _ if options.qualify_ids && !terms::is_global(id) => archive.qualified(id),
                _ => id.into(),
            };
            let mut values = Vec::new();
            for wanted in &wanted {
                wanted.separators.split(row.value(wanted.field)?, &mut values);
                for &value in &values {
                    let mut end = wanted.with_qualifiers(value, row)?;
                    if end == id {
                        continue;
                    }
                    if self.is_local_reference(wanted, value)? {
                        end = archive.qualified(value);
                    }
                    emit(IdLink { start: &start, relation: wanted.relation, end: &end })?;
                }
            }
            Ok(())
        };
        match part {
            Some(part) => for_each_row_of(part, &archive.container, table, progress, visit),
            None => for_each_row(&archive.container, table, progress, visit),
        }
    }

    /// Whether a value names a record of this archive by an identifier that is to be qualified.
    fn is_local_reference(&mut self, wanted: &Wanted<'_>, value: &str) -> Result<bool, Error> {
        if !self.options.qualify_ids || !wanted.may_name_a_record || terms::is_global(value) {
            return Ok(false);
        }
        // An occurrence's own identifier is local too, even where the record goes by another.
        if wanted.is_occurrence_id {
            return Ok(true);
        }
        if self.local_ids.is_none() {
            self.local_ids = Some(self.archive.local_ids(self.progress)?);
        }
        Ok(self.local_ids.as_ref().is_some_and(|ids| ids.contains(value)))
    }
}

/// The record's identifier, and whether that is borrowed from the fallback.
fn record_id<'a>(row: &'a Row<'_>, table: &Table, fallback: Option<&Field>) -> Result<(&'a str, bool), Error> {
    match row.cell(table.id)? {
        // Not the field's default, which would give many records one identifier.
        "" => Ok((row.cell(fallback.and_then(|field| field.index))?, true)),
        id => Ok((id, false)),
    }
}

impl Table {
    fn field(&self, term: &str) -> Option<&Field> {
        self.fields.iter().find(|field| terms::same(&field.term, term))
    }

    fn wanted<'a>(&'a self, options: &'a LinkOptions) -> Vec<Wanted<'a>> {
        let institution =
            self.field("institutionCode").or(self.field("ownerInstitutionCode")).filter(|_| options.qualify_codes);
        let wanted = |field: &'a Field| {
            let term = options.terms.iter().find(|term| terms::same(term, &field.term))?;
            let qualifiers = match institution {
                Some(institution) if terms::same(term, "collectionCode") => vec![institution],
                Some(institution) if terms::same(term, "catalogNumber") => {
                    std::iter::once(institution).chain(self.field("collectionCode")).collect()
                }
                _ => Vec::new(),
            };
            Some(Wanted {
                field,
                relation: if options.term_as_relation {
                    terms::short_name(if self.described { &field.term } else { term })
                } else {
                    "refers"
                },
                separators: Separators::of(field),
                may_name_a_record: terms::may_name_a_record(term),
                is_occurrence_id: terms::same(term, "occurrenceID"),
                qualifiers,
            })
        };
        self.fields.iter().filter_map(wanted).collect()
    }
}

impl Wanted<'_> {
    fn with_qualifiers<'a>(&self, value: &'a str, row: &Row<'_>) -> Result<Cow<'a, str>, Error> {
        let mut parts = self.qualifiers.iter().map(|field| row.value(field)).collect::<Result<Vec<_>, _>>()?;
        if parts.first().is_none_or(|institution| institution.is_empty()) || terms::is_global(value) {
            return Ok(value.into());
        }
        parts.retain(|part| !part.is_empty());
        parts.push(value);
        Ok(parts.join(":").into())
    }
}
