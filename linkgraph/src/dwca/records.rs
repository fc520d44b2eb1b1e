//! From rows to records and the identifiers that they hold: the work that needs no other row.

use super::descriptor::{Field, Table};
use super::lists::Separators;
use super::rows::Row;
use super::{LinkOptions, terms};
use crate::Error;

/// Defaults and qualifiers are repeated for each value, so a small block of a hostile archive could fill the memory.
const MAX_BLOCK_BYTES: usize = 256 << 20;

/// A field whose values are linked to.
pub(super) struct Wanted<'a> {
    field: &'a Field,
    pub relation: &'a str,
    separators: Separators<'a>,
    pub may_name_a_record: bool,
    pub is_occurrence_id: bool,
    /// The institution, then any other code that goes before the value.
    qualifiers: Vec<&'a Field>,
}

impl Table {
    pub(super) fn field(&self, term: &str) -> Option<&Field> {
        self.fields.iter().find(|field| terms::same(&field.term, term))
    }

    pub(super) fn wanted<'a>(&'a self, options: &'a LinkOptions) -> Vec<Wanted<'a>> {
        let institution = self
            .field("institutionCode")
            .or(self.field("ownerInstitutionCode"))
            .filter(|_| options.qualify_codes);
        let wanted = |field: &'a Field| {
            let term = options.terms.iter().find(|term| terms::same(term, &field.term))?;
            let qualifiers = match institution {
                Some(institution) if terms::same(term, "collectionCode") => vec![institution],
                Some(institution) if terms::same(term, "catalogNumber") => std::iter::once(institution)
                    .chain(self.field("collectionCode"))
                    .collect(),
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
// Other threads read it while its owner writes to the variables beside it.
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
        let fallback = table
            .field("occurrenceID")
            .filter(|_| is_core)
            .and_then(|field| field.index);
        Self {
            id: table.id,
            fallback,
            is_core,
            wanted,
        }
    }

    /// The columns that it reads.
    pub fn columns(&self) -> Vec<usize> {
        let fields = self
            .wanted
            .iter()
            .flat_map(|wanted| wanted.qualifiers.iter().chain([&wanted.field]));
        fields
            .map(|field| field.index)
            .chain([self.id, self.fallback])
            .flatten()
            .collect()
    }

    /// Adds a row's record.
    pub fn pick(&self, records: &mut Records, row: &Row<'_>) -> Result<(), Error> {
        if row.is_too_wide() {
            records.wide_rows += 1;
            records.first_wide_row.get_or_insert_with(|| row.describe());
            return Ok(());
        }
        if row.is_short() {
            records.short_rows += 1;
            records.first_short_row.get_or_insert_with(|| row.describe());
        }
        let own_id = row.cell(self.id)?;
        let is_borrowed = own_id.is_empty();
        let id = if is_borrowed { row.cell(self.fallback)? } else { own_id };
        if id.is_empty() && !self.is_core {
            records.orphans += 1;
            return Ok(());
        }

        let Records { text, references, .. } = records;
        let first_reference = references.len();
        text.push_str(&id);
        for (position, wanted) in (0..).zip(&self.wanted) {
            wanted.separators.split(&row.value(wanted.field)?, |value| {
                let start = text.len();
                if !wanted.qualifiers.is_empty() && !terms::is_global(value) {
                    wanted.push_qualifiers(text, row)?;
                }
                text.push_str(value);
                if text.as_bytes()[start..] == *id.as_bytes() {
                    text.truncate(start);
                } else {
                    references.push(Reference {
                        wanted: position,
                        length: (text.len() - start) as u32,
                    });
                }
                if text.len() + size_of_val(&references[..]) > MAX_BLOCK_BYTES {
                    return Err(
                        row.error("its identifiers and those of the rows just above are past the limit of 256 MiB")
                    );
                }
                Ok(())
            })?;
        }
        let references = (references.len() - first_reference) as u32;
        records.records.push(Record {
            id_length: id.len() as u32,
            is_borrowed,
            references,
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
    /// Rows of an extension that name no core record.
    pub orphans: u64,
    pub short_rows: u64,
    pub first_short_row: Option<String>,
    pub wide_rows: u64,
    pub first_wide_row: Option<String>,
}

struct Record {
    id_length: u32,
    is_borrowed: bool,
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

#[inline(always)]
fn take<'a>(text: &mut &'a str, length: u32) -> &'a str {
    let (start, rest) = text.split_at(length as usize);
    *text = rest;
    start
}

impl Records {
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

    /// Keeps the buffers.
    pub fn clear(&mut self) {
        self.text.clear();
        self.records.clear();
        self.references.clear();
        self.orphans = 0;
        self.short_rows = 0;
        self.first_short_row = None;
        self.wide_rows = 0;
        self.first_wide_row = None;
    }
}
