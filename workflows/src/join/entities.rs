//! A table of entities, and the matcher of their prefixes.

use arrow_array::RecordBatch;
use linkweave_lru::Prefix;
use linkweave_prefix_trie::UrlMatcher;

use super::EntityOptions;
use super::identity::{EqualRows, compared_columns};
use super::prefixes::{PrefixCells, split_into_rows};
use crate::error::Fault;
use crate::job::counted;
use crate::table::{Input, Layout, Loaded, Reader, Request, Role, RowNumbers, Table, find_column, text_array};
use crate::warning::Message;
use crate::{Advice, ColumnRole, Error, Job, Result, Warning, WarningKind};

/// The usual names of a column of prefixes. The second list is tried only if no column is in the first.
pub(crate) const USUAL_PREFIX_COLUMNS: &[&[&str]] = &[
    &["prefix", "prefixes", "prefixesasurl"],
    &[
        "url",
        "urls",
        "link",
        "homepage",
        "website",
        "site",
        "domain",
        "lru",
        "prefixesaslru",
    ],
];

/// A table of entities, with the matcher of their prefixes.
///
/// An entity has one or more rows, and each row has any number of prefixes.
#[derive(Debug)]
pub struct Entities {
    pub(super) layout: Layout,
    rows: RecordBatch,
    row_numbers: RowNumbers,
    matcher: UrlMatcher,
    /// Each row's entity.
    entity_of: Vec<u32>,
    /// Each entity's first row.
    first_rows: Vec<u32>,
    /// How many different rows there are, leaving their prefixes aside.
    distinct_rows: usize,
    prefix_column: usize,
    id_column: Option<usize>,
    /// The separator with which the cells of prefixes were split.
    separator: Option<String>,
    are_stored: bool,
}

impl Entities {
    /// Reads a table of entities. Prefixes that cannot be read give one warning, with their rows.
    ///
    /// # Errors
    ///
    /// Fails as [`Input::load`] does. Also gives [`Error::ColumnNotFound`] if the column of prefixes or of ids is not
    /// found, and [`Error::Input`] if there is a column of ids and a row has no id.
    pub fn read(input: Input, options: &EntityOptions, job: &Job) -> Result<Self> {
        let (reader, prefix_column) = open(input, options, job)?;
        let id_column = match &options.id_column {
            Some(name) => Some(find_column(&reader.layout.name, &reader.layout.columns, name)?),
            None => None,
        };
        let Loaded {
            layout,
            table,
            mut row_numbers,
        } = reader.load(job)?;
        let mut rows = table.to_batch()?;
        drop(table);

        // In a bare list, each prefix is an entity and so needs a row.
        let mut separator = options.separator.as_deref();
        let is_bare_list = layout.columns.len() == 1 && id_column.is_none();
        if is_bare_list && let Some(split) = split_into_rows(rows.column(0), options)? {
            row_numbers = split.source_rows.iter().map(|&row| row_numbers.get(row)).collect();
            rows = Table::from_columns([(&*layout.columns[0], split.prefixes)])?.to_batch()?;
            separator = Some("");
        }

        let compared = compared_columns(&layout.columns, prefix_column, id_column, options);
        let cells = PrefixCells::new(rows.column(prefix_column), separator)?;
        let (indexed, equal_rows) = rayon::join(
            || cells.index(options, &layout, &row_numbers, job),
            || EqualRows::find(&rows, &compared, options.merge_equal_rows),
        );
        let EqualRows {
            first_equal,
            mut sets,
            distinct_rows,
            first_unnamed,
        } = equal_rows?;
        if let Some(column) = id_column
            && let Some(row) = first_unnamed
        {
            return Err(layout.cell_fault(row_numbers.get(row), column, "the entity has no id"));
        }
        let (builder, unreadable) = indexed?;
        unreadable.report(
            job,
            WarningKind::UnreadablePrefixes,
            &layout.name,
            "unreadable prefix",
            "ignored",
        );

        sets.merge_repeats(builder.conflicts(), &first_equal);
        let (entity_of, first_rows) = sets.into_numbers();
        let matcher = builder.build_with_owners(|row| entity_of[row] as usize);
        Ok(Self {
            layout,
            rows,
            row_numbers,
            matcher,
            entity_of,
            first_rows,
            distinct_rows,
            prefix_column,
            id_column,
            separator: separator.map(String::from),
            are_stored: options.stored || options.given_prefixes.is_some(),
        })
    }

    pub(super) fn empty(job: &Job) -> Result<Self> {
        let table = Table::from_columns([("prefix", text_array([""; 0]))])?;
        Self::read(Input::table("the entities", table), &EntityOptions::default(), job)
    }

    /// The error for a fault in one of [`rows`](Self::rows).
    pub(super) fn error_at(&self, row: usize, fault: Fault) -> Error {
        self.layout.error_at(self.row_numbers.get(row), fault)
    }

    /// Where one of [`rows`](Self::rows) is in its file, in words.
    pub(super) fn row_name(&self, row: usize) -> String {
        self.layout.row_name(self.row_numbers.get(row))
    }

    /// The matcher. For a URL, it gives the position in [`rows`](Self::rows) of the longest prefix that matches.
    pub fn matcher(&self) -> &UrlMatcher {
        &self.matcher
    }

    /// The table of entities.
    ///
    /// If the input had one column, with several prefixes in some cell, each distinct prefix now has its own row.
    pub fn rows(&self) -> &RecordBatch {
        &self.rows
    }

    /// Calls `visit` with each prefix that could be read, and its entity.
    pub(crate) fn for_each_prefix(&self, mut visit: impl FnMut(Prefix, u32)) -> Result<()> {
        let read = if self.are_stored { Prefix::stored } else { Prefix::new };
        let cells = PrefixCells::new(self.rows.column(self.prefix_column), self.separator.as_deref())?;
        for (row, &entity) in self.entity_of.iter().enumerate() {
            for text in cells.of_row(row) {
                if let Ok(prefix) = read(text, self.matcher.rules()) {
                    visit(prefix, entity);
                }
            }
        }
        Ok(())
    }

    /// The options with which to read the same prefixes again.
    pub(crate) fn prefix_options(&self) -> EntityOptions {
        EntityOptions {
            stored: self.are_stored,
            separator: self.separator.clone(),
            rules: self.matcher.rules(),
            ..EntityOptions::default()
        }
    }

    /// Each row's entity, as a number from 0.
    pub fn entity_of_rows(&self) -> &[u32] {
        &self.entity_of
    }

    /// Each entity's first row.
    pub fn first_rows(&self) -> &[u32] {
        &self.first_rows
    }

    /// The position of the column of prefixes.
    pub fn prefix_column(&self) -> usize {
        self.prefix_column
    }

    /// The position of the column of ids, if there is one.
    pub fn id_column(&self) -> Option<usize> {
        self.id_column
    }

    /// The warning for a network, if rows with equal cells are different entities because no column names them.
    pub(crate) fn describe_rows_kept_apart(&self) -> Option<Message> {
        if self.layout.columns.len() == 1 || self.first_rows.len() == self.distinct_rows {
            return None;
        }
        let text = format!(
            "some rows differ only in their prefix, and no column names their entity, so each is a node of its own \
             ({} in all)",
            counted(self.first_rows.len(), "node"),
        );
        Some(Message::about(&self.layout.name, text).with_advice(Advice::NameIdColumn))
    }

    /// The warning for a network, if several rows are one entity though no column of ids was given.
    pub fn merged_rows_warning(&self) -> Option<Warning> {
        if self.id_column.is_some() || self.layout.columns.len() == 1 || self.first_rows.len() == self.rows.num_rows() {
            return None;
        }
        let text = format!(
            "{} make {}, as some differ only in their prefix",
            counted(self.rows.num_rows(), "row"),
            counted(self.first_rows.len(), "node"),
        );
        let message = Message::about(&self.layout.name, text).with_advice(Advice::NameIdColumn);
        Some(Warning::new(WarningKind::UnclearEntities, message))
    }
}

/// Opens a table of entities, and finds its column of prefixes.
fn open(input: Input, options: &EntityOptions, job: &Job) -> Result<(Reader, usize)> {
    let role = Role::new(
        ColumnRole::Prefixes,
        options.prefix_column.as_deref(),
        USUAL_PREFIX_COLUMNS,
    )
    .of_urls();
    let id_column = options.id_column.as_deref();
    let request = Request {
        roles: &[role],
        others: id_column.as_slice(),
        wants_one_batch: true,
        ..Request::default()
    };
    let reader = input.open_for(request, job)?;
    let prefix_column = reader.layout.find(role)?;
    Ok((reader, prefix_column))
}
