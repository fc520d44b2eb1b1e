//! Making entities of the URLs in a user's table or text.

use std::fmt;

use arrow_array::{ArrayRef, RecordBatch};
use linkweave_corpus::{Boundary, Change, Corpus, EntityId, Pasted, Proposal, Seed};

use super::columns::named;
use super::tag_columns::{RowTags, default_tag_columns, find_columns, joined};
use super::watch::{at_row, watch};
use crate::table::build::{numbers, texts};
use crate::table::{Input, Loaded, Role, Table, as_text, find_column, free_name, text_array};
use crate::warning::Cases;
use crate::{Case, ColumnRole, Job, Result, WarningKind};

const PROPOSAL_COLUMNS: [&str; 6] = ["url", "stems", "boundary", "name", "entity", "note"];

const URL_COLUMNS: &[&[&str]] = &[
    &["url", "urls", "link"],
    &["homepage", "website", "site", "startpage"],
    &["prefix", "prefixes"],
];

/// The URLs to make entities of.
#[non_exhaustive]
pub enum Urls {
    /// A table. Its columns `name` and `boundary`, as [`propose`] gives them, are used.
    Table(Input),
    /// Text that has URLs among other words.
    Text(String),
}

impl fmt::Debug for Urls {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The URLs are not shown, since one may hold a password.
        match self {
            Self::Table(input) => f.debug_tuple("Table").field(&input.name()).finish(),
            Self::Text(_) => f.debug_tuple("Text").finish_non_exhaustive(),
        }
    }
}

/// Which other columns of a table become categories of tags.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub enum TagColumns {
    /// No column.
    #[default]
    None,
    /// All the columns that have no other use.
    All,
    /// The columns of these names.
    Named(Vec<String>),
}

/// How to make entities of URLs.
#[derive(Debug, Clone)]
#[must_use]
pub struct AddOptions {
    boundary: Boundary,
    column: Option<String>,
    tags: TagColumns,
}

impl Default for AddOptions {
    fn default() -> Self {
        Self {
            boundary: Boundary::Auto,
            column: None,
            tags: TagColumns::None,
        }
    }
}

impl AddOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The boundary for the rows that have none of their own.
    pub fn boundary(self, boundary: Boundary) -> Self {
        Self { boundary, ..self }
    }

    /// The column of URLs. By default it is found by its usual names.
    pub fn column(self, name: &str) -> Self {
        Self {
            column: Some(name.to_owned()),
            ..self
        }
    }

    /// The columns of tags.
    pub fn tags(self, tags: TagColumns) -> Self {
        Self { tags, ..self }
    }
}

struct SeedTable {
    loaded: Loaded,
    batch: RecordBatch,
    url_column: usize,
    /// The columns that say what the entities are, and those that a proposal adds.
    used_columns: Vec<usize>,
    /// Each row's seed, or why it cannot be read. It is `None` for an empty cell.
    rows: Vec<Option<linkweave_corpus::Result<Seed>>>,
}

impl SeedTable {
    fn read(urls: Urls, options: &AddOptions, job: &Job) -> Result<Self> {
        let role = Role::new(ColumnRole::Seeds, options.column.as_deref(), URL_COLUMNS).of_urls();
        let input = match urls {
            Urls::Table(input) => input,
            Urls::Text(text) => Input::table("the URLs", table_of_text(&text, job)?),
        };
        let reader = input.open(&[role], job)?;
        let url_column = reader.layout.find(role)?;
        let loaded = reader.load(job)?;
        let batch = loaded.table.to_batch()?;

        let position = |name: &str| {
            let found = find_column(&loaded.layout.name, &loaded.layout.columns, name).ok();
            found.filter(|&column| column != url_column)
        };
        let cells = |name| position(name).map(|column| as_text(batch.column(column))).transpose();
        let names = cells("name")?;
        let boundaries = cells("boundary")?;
        let mut rows = Vec::new();
        for (row, cell) in joined(batch.column(url_column))?.iter().enumerate() {
            if cell.is_empty() {
                rows.push(None);
                continue;
            }
            let name = names.as_ref().map_or("", |names| names.get(row));
            let boundary = boundaries.as_ref().map_or("", |boundaries| boundaries.get(row));
            let seed = Seed::with_written_boundary(cell, boundary, options.boundary);
            rows.push(Some(seed.map(|seed| seed.named(name))));
        }

        let own = if position("stems").is_some() {
            &PROPOSAL_COLUMNS[..]
        } else {
            &["name", "boundary"]
        };
        let used_columns = own
            .iter()
            .filter_map(|name| position(name))
            .chain([url_column])
            .collect();
        Ok(Self {
            loaded,
            batch,
            url_column,
            used_columns,
            rows,
        })
    }
}

fn table_of_text(text: &str, job: &Job) -> Result<Table> {
    let pasted = Pasted::read(text);
    let mut skipped = Cases::default();
    for line in pasted.other_lines {
        skipped.add(|| Case::quoted(line));
    }
    skipped.report_under(job, WarningKind::Skipped, "the text", "line", "with no URL");
    Table::from_columns([("url", text_array(pasted.urls))])
}

/// Makes an entity of each URL, with that URL as a start page, and gives the ids in order: `None` for an empty cell.
/// If a row cannot be read, nothing is added.
///
/// # Errors
///
/// Fails if the table or one of its rows cannot be read, if a column is missing, or if the corpus cannot be
/// written.
pub fn add(corpus: &Corpus, urls: Urls, options: &AddOptions, job: &Job) -> Result<(Vec<Option<EntityId>>, Change)> {
    let table = SeedTable::read(urls, options, job)?;
    let layout = &table.loaded.layout;
    let fault_in_row = |row: usize, cause: String| layout.fault(table.loaded.row_number(row), cause);
    let tag_columns = match &options.tags {
        TagColumns::None => Vec::new(),
        TagColumns::All => default_tag_columns(&layout.columns, &table.used_columns),
        TagColumns::Named(names) => find_columns(layout, names)?,
    };
    let tags = RowTags::read(layout, &table.batch, &tag_columns)?;

    // An export may be another person's corpus, so its seeds grant no permission, just as in an import.
    let is_export = layout
        .columns
        .iter()
        .any(|name| name.trim().to_uppercase().starts_with("PREFIXES AS "));
    let mut ids = vec![None; table.rows.len()];
    let mut seeds = Vec::new();
    let mut seed_rows = Vec::new();
    for (row, seed) in table.rows.into_iter().enumerate() {
        let Some(seed) = seed else { continue };
        let seed = seed.map_err(|cause| fault_in_row(row, cause.to_string()))?;
        let seed = seed.tagged(tags.of_row(row));
        seeds.push(if is_export { seed.foreign() } else { seed });
        seed_rows.push(row);
    }

    let fault = |position: usize, cause| fault_in_row(seed_rows[position], cause);
    let added = watch(corpus, job, |corpus| {
        corpus.add(&seeds).map_err(|error| at_row(error, fault))
    })?;
    for (&row, id) in seed_rows.iter().zip(added.ids) {
        ids[row] = Some(id);
    }
    Ok((ids, added.change))
}

/// For each URL: its `stems`, the `boundary` and the `name` that it would get, the `entity` that has that boundary
/// already, and a `note` if it needs a look; then the table's other columns. Nothing is changed.
///
/// [`add`] takes this table back. A `boundary` may be changed to another prefix, or to a rule's name.
///
/// # Errors
///
/// Fails if the table or the corpus cannot be read, or if there is no column of URLs. A row that cannot be read
/// only gets a note.
pub fn propose(corpus: &Corpus, urls: Urls, options: &AddOptions, job: &Job) -> Result<Table> {
    let table = SeedTable::read(urls, options, job)?;
    let readable: Vec<_> = table.rows.iter().flatten().flatten().cloned().collect();
    let mut proposals = watch(corpus, job, |corpus| Ok(corpus.propose(&readable)?))?.into_iter();

    let mut rows = Vec::new();
    for row in &table.rows {
        rows.push(match row {
            None => ProposalRow::default(),
            Some(Ok(seed)) => ProposalRow::new(seed, proposals.next()),
            Some(Err(cause)) => ProposalRow {
                note: Some(cause.to_string()),
                ..ProposalRow::default()
            },
        });
    }

    let mut columns = named(
        PROPOSAL_COLUMNS,
        ProposalRow::columns(table.batch.column(table.url_column), &rows),
    );
    for (position, name) in table.loaded.layout.columns.iter().enumerate() {
        if !table.used_columns.contains(&position) {
            let name = free_name(name, "_given", |name| {
                columns.iter().any(|(field, _)| field.name() == name)
            });
            columns.push(Table::field(&name, table.batch.column(position).clone()));
        }
    }
    Table::from_fields(columns)
}

/// What is proposed for one URL.
#[derive(Default)]
struct ProposalRow {
    stems: Option<String>,
    boundary: Option<String>,
    name: Option<String>,
    entity: Option<EntityId>,
    note: Option<String>,
}

impl ProposalRow {
    fn new(seed: &Seed, proposal: Option<Proposal>) -> Self {
        let mut row = Self {
            boundary: Some(join(seed.prefixes(), " ")),
            name: Some(seed.name().to_owned()),
            ..Self::default()
        };
        if let Some(proposal) = proposal {
            row.stems = Some(proposal.stems.join(" | ")).filter(|stems| !stems.is_empty());
            row.entity = proposal.entity;
            row.note = (!proposal.doubts.is_empty()).then(|| join(&proposal.doubts, "; "));
        }
        row
    }

    /// The values of the [`PROPOSAL_COLUMNS`].
    fn columns(urls: &ArrayRef, rows: &[Self]) -> [ArrayRef; 6] {
        [
            urls.clone(),
            texts(rows.iter().map(|row| row.stems.as_ref())),
            texts(rows.iter().map(|row| row.boundary.as_ref())),
            texts(rows.iter().map(|row| row.name.as_ref())),
            numbers(rows.iter().map(|row| row.entity)),
            texts(rows.iter().map(|row| row.note.as_ref())),
        ]
    }
}

fn join(items: &[impl ToString], separator: &str) -> String {
    let texts: Vec<_> = items.iter().map(ToString::to_string).collect();
    texts.join(separator)
}
