//! From rows to records and the identifiers that they hold: the work that needs no other row.

use std::borrow::Cow;
use std::ops::Range;

use super::descriptor::{Field, Table};
use super::lists::Separators;
use super::rows::Row;
use super::{LinkOptions, terms};
use crate::Error;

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
        let fallback = table.field("occurrenceID").filter(|_| is_core).and_then(|field| field.index);
        Self { id: table.id, fallback, is_core, wanted }
    }

    /// The columns that it reads.
    pub fn columns(&self) -> Vec<usize> {
        let fields = self.wanted.iter().flat_map(|wanted| wanted.qualifiers.iter().chain([&wanted.field]));
        fields.map(|field| field.index).chain([self.id, self.fallback]).flatten().collect()
    }

    /// Adds a row's record.
    pub fn pick(&self, records: &mut Records, row: &Row<'_>) -> Result<(), Error> {
        if row.is_short() {
            records.short_rows += 1;
            records.first_short_row.get_or_insert_with(|| row.describe());
        }
        let own_id = row.cell(self.id)?;
        let is_borrowed = own_id.is_empty();
        let id: Cow<'_, str> = if is_borrowed { row.cell(self.fallback)? } else { own_id };
        if id.is_empty() && !self.is_core {
            records.orphans += 1;
            return Ok(());
        }

        let Records { text, references, .. } = records;
        let id_start = text.len();
        let first_reference = references.len();
        text.push_str(&id);
        for (position, wanted) in self.wanted.iter().enumerate() {
            wanted.separators.split(&row.value(wanted.field)?, |value| {
                let start = text.len();
                if !wanted.qualifiers.is_empty() && !terms::is_global(value) {
                    wanted.push_qualifiers(text, row)?;
                }
                text.push_str(value);
                if text[start..] == *id {
                    text.truncate(start);
                } else {
                    references.push(Reference { wanted: position, value: start..text.len() });
                }
                Ok(())
            })?;
        }
        let references = first_reference..references.len();
        records.records.push(Record { id: id_start..id_start + id.len(), is_borrowed, references });
        Ok(())
    }
}

/// The records of a block of rows. Their texts are end to end in one allocation.
#[derive(Default)]
pub(super) struct Records {
    pub text: String,
    pub records: Vec<Record>,
    pub references: Vec<Reference>,
    /// Rows of an extension that name no core record.
    pub orphans: u64,
    pub short_rows: u64,
    pub first_short_row: Option<String>,
}

pub(super) struct Record {
    pub id: Range<usize>,
    /// Whether the row has no identifier of its own.
    pub is_borrowed: bool,
    pub references: Range<usize>,
}

/// A value of a wanted field, other than the record's own identifier.
pub(super) struct Reference {
    /// The field's position among those wanted.
    pub wanted: usize,
    pub value: Range<usize>,
}

impl Records {
    /// Keeps the buffers.
    pub fn clear(&mut self) {
        self.text.clear();
        self.records.clear();
        self.references.clear();
        self.orphans = 0;
        self.short_rows = 0;
        self.first_short_row = None;
    }
}
