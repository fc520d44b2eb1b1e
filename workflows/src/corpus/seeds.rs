//! Making entities of the URLs in a user's table or text.

use arrow_array::RecordBatch;
use linkweave_corpus::{Boundary, Change, Corpus, EntityId, Pasted, Proposal, Seed};

use super::codes::{Codes, code_columns, joined};
use super::watch::{at_row, watch};
use crate::WarningKind;
use crate::job::{Cases, quoted};
use crate::table::build::{numbers, texts};
use crate::table::{Input, Loaded, Role, Table, as_text, find_column, free_name, text_array};
use crate::{Job, Result};

const PROPOSAL_COLUMNS: [&str; 6] = ["url", "stems", "boundary", "name", "entity", "note"];

/// The URLs to make entities of.
pub enum Urls {
    /// A table. Its columns `name` and `boundary`, as [`propose`] gives them, are heeded.
    Table(Input),
    /// Text that has URLs among other words.
    Text(String),
}

/// Which other columns of a table become categories of tags.
#[derive(Debug, Clone, Default)]
pub enum TagColumns {
    /// None.
    #[default]
    None,
    /// All.
    All,
    /// These.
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

    /// For the rows that have no boundary of their own.
    pub fn boundary(self, boundary: Boundary) -> Self {
        Self { boundary, ..self }
    }

    /// The column of URLs, if it is not to be found by itself.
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
    /// `None` for an empty cell.
    rows: Vec<Option<linkweave_corpus::Result<Seed>>>,
}

impl SeedTable {
    fn read(urls: Urls, options: &AddOptions, job: &Job) -> Result<Self> {
        let usual: &[&[&str]] = &[
            &["url", "urls", "link"],
            &["homepage", "website", "site", "startpage"],
            &["prefix", "prefixes"],
        ];
        let role = Role::new("the URLs", options.column.as_deref(), usual).of_urls();
        let input = match urls {
            Urls::Table(input) => input,
            Urls::Text(text) => Input::table("the URLs", table_of_text(&text, job)?),
        };
        let reader = input.open(&[role], job)?;
        let url_column = reader.layout.find(role)?;
        let loaded = reader.load(job)?;
        let batch = loaded.table.to_batch()?;
        let position = |name: &str| {
            find_column(&loaded.layout.name, &loaded.layout.columns, name)
                .ok()
                .filter(|&at| at != url_column)
        };
        let cells = |name| position(name).map(|at| as_text(batch.column(at))).transpose();
        let names = cells("name")?;
        let boundaries = cells("boundary")?;
        let mut rows = Vec::new();
        for (row, cell) in joined(batch.column(url_column))?.iter().enumerate() {
            let [name, boundary] = [&names, &boundaries].map(|cells| cells.as_ref().map_or("", |cells| cells.get(row)));
            let seed = || Ok(Seed::with_written_boundary(cell, boundary, options.boundary)?.named(name));
            rows.push((!cell.is_empty()).then(seed));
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
        skipped.add(|| quoted(line));
    }
    skipped.report(job, WarningKind::Skipped, "the text", "line", "with no URL");
    Table::from_columns([("url", text_array(pasted.urls))])
}

/// Makes an entity of each URL, with that URL as a start page, and gives the ids in order: `None` for an empty cell.
/// If a row cannot be read, nothing is added.
pub fn add(corpus: &Corpus, urls: Urls, options: &AddOptions, job: &Job) -> Result<(Vec<Option<EntityId>>, Change)> {
    let SeedTable {
        loaded,
        batch,
        used_columns,
        rows,
        ..
    } = SeedTable::read(urls, options, job)?;
    let layout = &loaded.layout;
    let tag_columns = match &options.tags {
        TagColumns::None => Vec::new(),
        TagColumns::All => code_columns(&layout.columns, &used_columns),
        TagColumns::Named(names) => names
            .iter()
            .map(|name| find_column(&layout.name, &layout.columns, name))
            .collect::<Result<_>>()?,
    };
    let codes = Codes::new(
        tag_columns
            .iter()
            .map(|&at| (layout.columns[at].as_str(), batch.column(at))),
    )?;
    // An export is somebody's corpus, by whichever call it comes in.
    let is_export = layout
        .columns
        .iter()
        .any(|name| name.trim().to_uppercase().starts_with("PREFIXES AS "));
    let mut ids = vec![None; rows.len()];
    let mut seeds = Vec::new();
    let mut seed_rows = Vec::new();
    for (row, seed) in rows.into_iter().enumerate() {
        let Some(seed) = seed else { continue };
        let seed = seed
            .map_err(|cause| layout.fault(loaded.row_number(row), cause))?
            .tagged(codes.of_row(row));
        seeds.push(if is_export { seed.foreign() } else { seed });
        seed_rows.push(row);
    }
    let fault = |position: usize, cause| layout.fault(loaded.row_number(seed_rows[position]), cause);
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
pub fn propose(corpus: &Corpus, urls: Urls, options: &AddOptions, job: &Job) -> Result<Table> {
    let SeedTable {
        loaded,
        batch,
        url_column,
        used_columns,
        rows,
    } = SeedTable::read(urls, options, job)?;
    let seeds = || rows.iter().map(|row| row.as_ref()?.as_ref().ok());
    let readable: Vec<_> = seeds().flatten().cloned().collect();
    let mut proposals = watch(corpus, job, |corpus| Ok(corpus.propose(&readable)?))?.into_iter();
    let proposals: Vec<_> = seeds().map(|seed| seed.and_then(|_| proposals.next())).collect();
    let notes = rows.iter().zip(&proposals).map(|(row, proposal)| match row.as_ref()? {
        Ok(_) => note(proposal.as_ref()?),
        Err(cause) => Some(cause.to_string()),
    });
    let boundary = |seed: &Seed| {
        seed.prefixes()
            .iter()
            .map(ToString::to_string)
            .collect::<Vec<_>>()
            .join(" ")
    };
    let stems = |proposal: &Proposal| Some(proposal.stems.join(" | ")).filter(|stems| !stems.is_empty());
    let own = [
        batch.column(url_column).clone(),
        texts(proposals.iter().map(|proposal| stems(proposal.as_ref()?))),
        texts(seeds().map(|seed| seed.map(boundary))),
        texts(seeds().map(|seed| seed.map(Seed::name))),
        numbers(proposals.iter().map(|proposal| proposal.as_ref()?.entity)),
        texts(notes),
    ];
    let mut columns: Vec<_> = PROPOSAL_COLUMNS.map(String::from).into_iter().zip(own).collect();
    for at in (0..batch.num_columns()).filter(|at| !used_columns.contains(at)) {
        let name = free_name(&loaded.layout.columns[at], "_given", |name| {
            columns.iter().any(|(taken, _)| taken == name)
        });
        columns.push((name, batch.column(at).clone()));
    }
    Table::from_fields(columns.into_iter().map(|(name, array)| Table::field(&name, array)))
}

fn note(proposal: &Proposal) -> Option<String> {
    let doubts: Vec<_> = proposal.doubts.iter().map(ToString::to_string).collect();
    (!doubts.is_empty()).then(|| doubts.join("; "))
}
