//! From rows to records and the identifiers that they hold: the work that needs no other row.

use super::lists::Separators;
use super::rows::Row;
use super::table::{Field, Table};
use super::{LinkOptions, Report, terms};
use crate::{Cause, Error};

/// Defaults and qualifiers are repeated for each value, so a small block of a hostile archive could fill the memory.
const MAX_BLOCK_BYTES: usize = 256 << 20;

/// A field whose values are linked to.
pub(super) struct Wanted<'a> {
    field: &'a Field,
    pub relation: &'a str,
    separators: Separators<'a>,
    /// Whether a value may be the identifier of another record.
    pub may_name_a_record: bool,
    pub is_occurrence_id: bool,
    /// The institution, then any other code that goes before the value.
    qualifiers: Vec<&'a Field>,
}

impl Table {
    /// The fields whose values are linked to.
    pub(super) fn wanted<'a>(&'a self, options: &'a LinkOptions) -> Vec<Wanted<'a>> {
        let mut wanted = Vec::new();
        for field in &self.fields {
            let Some(term) = options.terms.iter().find(|term| terms::same(term, &field.term)) else {
                continue;
            };
            // A header may spell a term in any way, so the caller's spelling names the relation then.
            let spelling = if self.described { &field.term } else { term };
            wanted.push(Wanted {
                field,
                relation: if options.term_as_relation {
                    terms::short_name(spelling)
                } else {
                    "refers"
                },
                separators: Separators::of(field),
                may_name_a_record: terms::may_name_a_record(term),
                is_occurrence_id: terms::same(term, "occurrenceID"),
                qualifiers: if options.qualify_codes {
                    self.qualifiers(term)
                } else {
                    Vec::new()
                },
            });
        }
        wanted
    }

    /// The fields whose codes go before a value of this term.
    fn qualifiers(&self, term: &str) -> Vec<&Field> {
        let Some(institution) = self.field("institutionCode").or(self.field("ownerInstitutionCode")) else {
            return Vec::new();
        };
        if terms::same(term, "collectionCode") {
            vec![institution]
        } else if terms::same(term, "catalogNumber") {
            std::iter::once(institution)
                .chain(self.field("collectionCode"))
                .collect()
        } else {
            Vec::new()
        }
    }
}

impl Wanted<'_> {
    /// Appends the codes that go before a value, each with a colon. With no institution there are none.
    fn push_qualifiers(&self, text: &mut String, row: &Row<'_>) -> Result<(), Error> {
        for (position, field) in self.qualifiers.iter().enumerate() {
            let code = row.value(field)?;
            if !code.is_empty() {
                text.push_str(&code);
                text.push(':');
            } else if position == 0 {
                break;
            }
        }
        Ok(())
    }
}

/// What is taken from each row of a table.
///
/// It has cache lines of its own, because other threads read it while its owner writes to the variables beside it.
#[repr(align(128))]
pub(super) struct Picker<'a> {
    id: Option<usize>,
    /// The column of the `occurrenceID` that a core record with no identifier borrows. The field's default is not
    /// used, since it would give many records one identifier.
    fallback: Option<usize>,
    is_core: bool,
    pub wanted: Vec<Wanted<'a>>,
}

impl<'a> Picker<'a> {
    pub fn new(table: &Table, is_core: bool, wanted: Vec<Wanted<'a>>) -> Self {
        let occurrence_id = table.field("occurrenceID").and_then(|field| field.index);
        let fallback = if is_core { occurrence_id } else { None };
        Self {
            id: table.id,
            fallback,
            is_core,
            wanted,
        }
    }

    /// The columns that it reads.
    pub fn columns(&self) -> Vec<usize> {
        let mut columns = Vec::new();
        for wanted in &self.wanted {
            columns.extend(wanted.qualifiers.iter().filter_map(|field| field.index));
            columns.extend(wanted.field.index);
        }
        columns.extend(self.id);
        columns.extend(self.fallback);
        columns
    }

    /// Adds a row's record.
    pub fn pick(&self, records: &mut Records, row: &Row<'_>) -> Result<(), Error> {
        if row.is_too_wide() {
            records.report.wide_rows += 1;
            records.report.first_wide_row.get_or_insert_with(|| row.as_uneven());
            return Ok(());
        }
        if row.is_short() {
            records.report.short_rows += 1;
            records.report.first_short_row.get_or_insert_with(|| row.as_uneven());
        }

        let own_id = row.cell(self.id)?;
        let is_borrowed = own_id.is_empty();
        let id = if is_borrowed { row.cell(self.fallback)? } else { own_id };
        if id.is_empty() && !self.is_core {
            records.report.orphans += 1;
            return Ok(());
        }

        let first_reference = records.references.len();
        records.text.push_str(&id);
        for (position, wanted) in (0..).zip(&self.wanted) {
            let cell = row.value(wanted.field)?;
            wanted
                .separators
                .split(&cell, |value| records.push_reference(&id, position, wanted, value, row))?;
        }
        records.records.push(Record {
            id_length: id.len() as u32,
            is_borrowed,
            references: (records.references.len() - first_reference) as u32,
        });
        Ok(())
    }
}

/// The records of a block of rows. They are kept small, since they pass from one processor to another.
#[derive(Default)]
pub(super) struct Records {
    /// Each record's identifier, then its values, end to end.
    text: String,
    records: Vec<Record>,
    references: Vec<Reference>,
    /// The counts of the block's orphans and uneven rows.
    pub report: Report,
}

struct Record {
    id_length: u32,
    is_borrowed: bool,
    /// How many references the record has.
    references: u32,
}

/// A value of a wanted field, other than the record's own identifier.
struct Reference {
    /// The field's position among those wanted.
    wanted: u32,
    length: u32,
}

/// One of some [`Records`].
pub(super) struct RecordView<'a> {
    pub id: &'a str,
    /// Whether the row has no identifier of its own.
    pub is_borrowed: bool,
    values: &'a str,
    references: &'a [Reference],
}

impl<'a> RecordView<'a> {
    /// Each value, after its field's position among those wanted.
    #[inline]
    pub fn values(&self) -> impl Iterator<Item = (usize, &'a str)> {
        let mut rest = self.values;
        self.references
            .iter()
            .map(move |reference| (reference.wanted as usize, take(&mut rest, reference.length)))
    }
}

/// Splits off the first `length` bytes of a text.
#[inline(always)]
fn take<'a>(text: &mut &'a str, length: u32) -> &'a str {
    let (start, rest) = text.split_at(length as usize);
    *text = rest;
    start
}

impl Records {
    /// Adds a value of the wanted field at `position`, with its qualifiers, unless that is the record's own `id`.
    #[inline(always)]
    fn push_reference(
        &mut self,
        id: &str,
        position: u32,
        wanted: &Wanted<'_>,
        value: &str,
        row: &Row<'_>,
    ) -> Result<(), Error> {
        let start = self.text.len();
        if !wanted.qualifiers.is_empty() && !terms::is_global(value) {
            wanted.push_qualifiers(&mut self.text, row)?;
        }
        self.text.push_str(value);
        if self.text.as_bytes()[start..] == *id.as_bytes() {
            self.text.truncate(start);
        } else {
            self.references.push(Reference {
                wanted: position,
                length: (self.text.len() - start) as u32,
            });
        }

        if self.text.len() + size_of_val(&self.references[..]) > MAX_BLOCK_BYTES {
            return Err(row.error(Cause::IdsTooLong { limit: MAX_BLOCK_BYTES }));
        }
        Ok(())
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = RecordView<'_>> {
        let mut text = self.text.as_str();
        let mut first_reference = 0;
        self.records.iter().map(move |record| {
            let references = &self.references[first_reference..][..record.references as usize];
            first_reference += references.len();
            let id = take(&mut text, record.id_length);
            let values = take(&mut text, references.iter().map(|reference| reference.length).sum());
            RecordView {
                id,
                is_borrowed: record.is_borrowed,
                values,
                references,
            }
        })
    }

    /// Removes all records, and keeps the buffers.
    pub fn clear(&mut self) {
        self.text.clear();
        self.records.clear();
        self.references.clear();
        self.report = Report::default();
    }
}
