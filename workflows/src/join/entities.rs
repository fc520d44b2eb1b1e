//! A table of entities, and the matcher of their prefixes.

use arrow_array::{Array, ArrayRef, RecordBatch};
use hashbrown::HashSet;
use linkweave_lru::{Prefix, Rules, prefixes_in};
use linkweave_prefix_trie::{Error as PrefixError, UrlMatcher, UrlMatcherBuilder};

use super::identity::{Likeness, names_entities};
use crate::WarningKind;
use crate::job::{Cases, counted, quoted};
use crate::table::{
    Input, Items, Layout, Loaded, Request, Role, RowNumbers, Table, as_text, find_column, is_text, text_array,
};
use crate::{Error, Job, Result};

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

/// How to read a table of entities.
#[derive(Debug, Clone, Default)]
pub struct EntityOptions {
    /// The column of prefixes, if it is not to be found by itself.
    pub prefix_column: Option<String>,
    /// The column by which rows are one entity.
    ///
    /// With none, each row is an entity, with two exceptions. Rows that differ only in their prefixes are one if they
    /// have a value in a column called `id`, `*_id`, `name`, `media`, `outlet`, `label` or `title`, in any case.
    /// Rows that repeat a prefix with equal cells are one too.
    pub id_column: Option<String>,
    /// With no `id_column`, makes one entity of all rows that differ only in their prefixes, even if no column names
    /// them. This was the rule of version 0.1.0, and is for tables that were saved under it.
    pub merge_equal_rows: bool,
    /// The prefixes were [stored](Prefix::stored), and never widen. One that ends in an index file covers that file
    /// alone.
    pub stored: bool,
    /// If the table is a corpus's, the prefixes that its user gave. URLs are then matched as that corpus matches them.
    pub given_prefixes: Option<Vec<String>>,
    /// What splits a cell into prefixes, in place of white space, `|`, `,` and `;`.
    pub separator: Option<String>,
    /// Which differences between URLs count.
    pub rules: Rules,
}

/// Entities, each with its rows and their prefixes. The matcher gives the row of the winning prefix.
#[derive(Debug)]
pub struct Entities {
    pub(super) layout: Layout,
    rows: RecordBatch,
    row_numbers: RowNumbers,
    matcher: UrlMatcher,
    /// Each row's entity, and each entity's first row.
    entity_of: Vec<u32>,
    first_rows: Vec<u32>,
    /// How many different rows there are, leaving their prefixes aside.
    distinct_rows: usize,
    prefix_column: usize,
    id_column: Option<usize>,
    /// How the cells of prefixes were read.
    separator: Option<String>,
    are_stored: bool,
}

impl Entities {
    /// Reads a table of entities. Prefixes that cannot be read give one warning, with their rows.
    pub fn read(input: Input, options: &EntityOptions, job: &Job) -> Result<Self> {
        let role = Role::new("the prefixes", options.prefix_column.as_deref(), USUAL_PREFIX_COLUMNS).of_urls();
        let others: Vec<_> = options.id_column.as_deref().into_iter().collect();
        let reader = input.open_for(
            Request {
                others: &others,
                wants_one_batch: true,
                ..Request::of(&[role])
            },
            job,
        )?;
        let prefix_column = reader.layout.find(role)?;
        let find_id = |name| find_column(&reader.layout.name, &reader.layout.columns, name);
        let id_column = options.id_column.as_deref().map(find_id).transpose()?;
        let Loaded {
            layout,
            table,
            mut row_numbers,
        } = reader.load(job)?;
        let mut rows = table.to_batch()?;
        drop(table);

        let mut separator = options.separator.as_deref();
        let is_bare_list = layout.columns.len() == 1 && id_column.is_none();
        if is_bare_list && let Some((origins, prefixes)) = one_to_a_row(rows.column(0), options)? {
            row_numbers = origins.into_iter().map(|row| row_numbers.get(row)).collect();
            rows = Table::from_columns([(&*layout.columns[0], prefixes)])?.to_batch()?;
            separator = Some("");
        }

        let mut compared = Vec::new();
        for (column, name) in layout.columns.iter().enumerate() {
            let is_compared = match id_column {
                Some(id_column) => column == id_column,
                None => column != prefix_column || (is_bare_list && options.merge_equal_rows),
            };
            if is_compared {
                compared.push((column, id_column.is_some() || names_entities(name)));
            }
        }
        let cells = Items::of(rows.column(prefix_column))?;
        let row_name = |row| layout.row_name(row_numbers.get(row));
        let (indexed, likeness) = rayon::join(
            || {
                index(
                    &cells,
                    rows.num_rows(),
                    separator,
                    options,
                    &layout.name,
                    &row_name,
                    job,
                )
            },
            || Likeness::of(&rows, &compared, options.merge_equal_rows),
        );
        let Likeness {
            first_equal,
            mut sets,
            distinct_rows,
            first_unnamed,
        } = likeness?;
        if let Some(row) = first_unnamed.filter(|_| id_column.is_some()) {
            return Err(layout.fault(row_numbers.get(row), "the entity has no id"));
        }
        let (builder, unreadable) = indexed?;
        unreadable.report(job, WarningKind::Skipped, &layout.name, "unreadable prefix", "ignored");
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

    pub(super) fn none(job: &Job) -> Result<Self> {
        let table = Table::from_columns([("prefix", text_array([""; 0]))])?;
        Self::read(Input::table("the entities", table), &EntityOptions::default(), job)
    }

    pub(super) fn fault(&self, row: usize, cause: String) -> Error {
        self.layout.fault(self.row_numbers.get(row), cause)
    }

    /// The matcher, whose entities are this table's rows.
    pub fn matcher(&self) -> &UrlMatcher {
        &self.matcher
    }

    /// The table. If it had only prefixes, and several in a cell, it now has one distinct prefix to a row.
    pub fn rows(&self) -> &RecordBatch {
        &self.rows
    }

    /// Gives `visit` each prefix that could be read, and its entity.
    pub(crate) fn for_each_prefix(&self, mut visit: impl FnMut(Prefix, u32)) -> Result<()> {
        let read = if self.are_stored { Prefix::stored } else { Prefix::new };
        let cells = Items::of(self.rows.column(self.prefix_column))?;
        for (row, &entity) in self.entity_of.iter().enumerate() {
            for text in cells
                .of_row(row)
                .flat_map(|cell| prefixes_in(cell, self.separator.as_deref()))
            {
                if let Ok(prefix) = read(text, self.matcher.rules()) {
                    visit(prefix, entity);
                }
            }
        }
        Ok(())
    }

    /// The options with which to read its prefixes again.
    pub(crate) fn prefix_options(&self) -> EntityOptions {
        let separator = self.separator.clone();
        EntityOptions {
            stored: self.are_stored,
            separator,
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

    /// Says so if rows with equal cells are different entities because nothing names them.
    pub fn describe_rows_kept_apart(&self) -> Option<String> {
        if self.layout.columns.len() == 1 || self.first_rows.len() == self.distinct_rows {
            return None;
        }
        Some(format!(
            "{}: some rows differ only in their prefix, and no column names their entity, so each is a node of its own \
             ({} in all). To say which rows are one entity, give the Matcher id=",
            self.layout.name,
            counted(self.first_rows.len() as u64, "node"),
        ))
    }

    /// Says so if several rows are one entity though no column of ids was given.
    pub fn describe_rows_merged(&self) -> Option<String> {
        if self.id_column.is_some() || self.layout.columns.len() == 1 || self.first_rows.len() == self.rows.num_rows() {
            return None;
        }
        Some(format!(
            "{}: {} make {}, as some differ only in their prefix. To say which rows are one entity, give the Matcher id=",
            self.layout.name,
            counted(self.rows.num_rows() as u64, "row"),
            counted(self.first_rows.len() as u64, "node"),
        ))
    }

    /// The contested prefixes and their claimants in words, if there are any.
    pub fn describe_conflicts(&self) -> Option<String> {
        let label = |column: usize, row: u32| {
            let cell = as_text(&self.rows.column(column).slice(row as usize, 1));
            cell.map(|cell| quoted(cell.get(0))).unwrap_or_default()
        };
        // The columns that may tell claimants apart, with those that name them first.
        let mut columns: Vec<_> = (0..self.layout.columns.len())
            .filter(|&column| column != self.prefix_column)
            .collect();
        columns.sort_by_key(|&column| {
            let name = self.layout.columns[column].trim().to_lowercase();
            (
                Some(column) != self.id_column,
                !names_entities(&name),
                name == "id" || name.ends_with("_id"),
            )
        });
        let mut cases = Cases::default();
        for conflict in self.matcher.conflicts() {
            cases.add(|| {
                let shown = &conflict.entities[..conflict.entities.len().min(5)];
                let differs =
                    |&&column: &&usize| shown.iter().any(|&row| label(column, row) != label(column, shown[0]));
                let column = *columns
                    .iter()
                    .find(differs)
                    .or(columns.first())
                    .unwrap_or(&self.prefix_column);
                let claimant = |&row: &u32| {
                    format!(
                        "{} ({})",
                        label(column, row),
                        self.layout.row_name(self.row_numbers.get(row as usize))
                    )
                };
                let claimants: Vec<_> = shown.iter().map(claimant).collect();
                let more = if conflict.entities.len() > claimants.len() {
                    " and others"
                } else {
                    ""
                };
                format!("{} by {}{more}", quoted(&conflict.prefix), claimants.join(" and "))
            });
        }
        (cases.count > 0).then(|| cases.describe(&self.layout.name, "prefix", "claimed by several entities"))
    }
}

/// In a bare list each prefix is an entity, and needs a row. This gives the distinct prefixes and the row that each
/// comes from, unless each has a row already: positions must then not move.
fn one_to_a_row(column: &ArrayRef, options: &EntityOptions) -> Result<Option<(Vec<usize>, ArrayRef)>> {
    let cells = Items::of(column)?;
    let of_row = |row| {
        cells
            .of_row(row)
            .flat_map(|cell| prefixes_in(cell, options.separator.as_deref()))
    };
    if is_text(column.data_type()) && (0..column.len()).all(|row| of_row(row).nth(1).is_none()) {
        return Ok(None);
    }
    let mut seen = HashSet::new();
    let mut origins = Vec::new();
    let mut prefixes = Vec::new();
    for row in 0..column.len() {
        for text in of_row(row) {
            if Prefix::new(text, options.rules).map_or(true, |prefix| seen.insert(prefix)) {
                origins.push(row);
                prefixes.push(text);
            }
        }
    }
    Ok(Some((origins, text_array(prefixes))))
}

/// Gives each prefix to its row, and gathers those that cannot be read.
fn index(
    cells: &Items,
    row_count: usize,
    separator: Option<&str>,
    options: &EntityOptions,
    table_name: &str,
    row_name: &dyn Fn(usize) -> String,
    job: &Job,
) -> Result<(UrlMatcherBuilder, Cases)> {
    const RUN_ROWS: usize = 4096;
    job.progress()
        .begin("indexing prefixes", "rows", Some(row_count as u64))?;
    let mut builder = UrlMatcher::builder(options.rules);
    builder.reserve(row_count);
    if let Some(given) = &options.given_prefixes {
        builder.read_as_corpus(given);
    } else if options.stored {
        builder.read_as_stored();
    }
    let mut unreadable = Cases::default();
    for start in (0..row_count).step_by(RUN_ROWS) {
        let rows = start..row_count.min(start + RUN_ROWS);
        let of_row = |row| {
            cells
                .of_row(row)
                .flat_map(|cell| prefixes_in(cell, separator))
                .map(move |prefix| (prefix, row))
        };
        for (prefix, row, error) in builder.add_each(rows.clone().flat_map(of_row)) {
            match error {
                PrefixError::Unreadable { cause, .. } => {
                    unreadable.add(|| format!("{}, {}: {cause}", row_name(row), quoted(prefix)));
                }
                other => return Err(Error::input(table_name, other)),
            }
        }
        job.progress().advance(rows.len() as u64)?;
    }
    Ok((builder, unreadable))
}
