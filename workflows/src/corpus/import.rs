//! Reading Hyphe's exports, and our own.

use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use arrow_array::RecordBatch;
use hashbrown::{HashMap, HashSet};
use linkweave_corpus::{Change, Corpus, ImportedEntity, ImportedLink, Prefix, exported_prefix};
use linkweave_lru::split_prefixes;

use super::hyphe::TAG_ENDING;
use super::import_json;
use super::tag_columns::{RowTags, joined, unguarded};
use super::watch::{at_row, watch};
use crate::job::quoted;
use crate::network::Network;
use crate::table::build::{numbers, texts};
use crate::table::{Input, Layout, Loaded, Role, Table, find_column};
use crate::warning::Cases;
use crate::{Case, ColumnRole, Error, Job, Result, WarningKind};

/// The words for "true", as Hyphe writes it and as spreadsheets save it again.
const TRUE: [&str; 6] = ["true", "1", "yes", "vrai", "wahr", "verdadero"];

const PREFIX_COLUMNS: &[&[&str]] = &[&["prefixesasurl"], &["prefixes"], &["prefixesaslru"]];

struct Export {
    loaded: Loaded,
    /// The entities' ids as text, since old ones were UUIDs.
    ids: Vec<String>,
    entities: Vec<ImportedEntity>,
}

/// Adds the entities of a CSV or JSON export and, from a GEXF or GraphML file, the links between them.
///
/// An entity keeps its id if that is a number that the corpus has not used. One that shares a prefix with an entity
/// already here is that entity, whose decisions stay. The table gives each `imported_id` its `id` and `name`.
///
/// # Errors
///
/// Fails if a file cannot be read or is no such export, if an id is repeated or a status is unknown, if no node of
/// the network is one of the entities, or if the corpus cannot be written. Nothing is changed then.
pub fn import_hyphe(corpus: &Corpus, entities: Input, network: Option<&Path>, job: &Job) -> Result<(Table, Change)> {
    let Export { loaded, ids, entities } = read(entities, job)?;
    let links = match network {
        Some(path) => read_links(path, &ids, job)?,
        None => Vec::new(),
    };

    let fault = |row, cause| loaded.layout.fault(loaded.row_number(row), cause);
    // The history goes wherever the corpus is sent, and needs none of this machine's folders.
    let name = Path::new(&loaded.layout.name)
        .file_name()
        .unwrap_or_default()
        .to_string_lossy();
    let import = |corpus: &Corpus| {
        corpus
            .import(&name, &entities, &links)
            .map_err(|error| at_row(error, fault))
    };
    let imported = watch(corpus, job, import)?;
    let table = Table::from_columns([
        ("id", numbers(imported.ids.into_iter().map(Some))),
        ("imported_id", texts(ids.iter().map(Some))),
        ("name", texts(entities.iter().map(|entity| Some(&entity.name)))),
    ])?;
    Ok((table, imported.change))
}

fn read_links(path: &Path, ids: &[String], job: &Job) -> Result<Vec<ImportedLink>> {
    let network = Network::read(path, job)?;
    let graph = network.graph();
    let rows: HashMap<_, _> = ids.iter().map(String::as_str).zip(0..).collect();
    let mut positions = Vec::new();
    let mut unknown = Cases::default();
    for node in graph.ids().iter() {
        positions.push(rows.get(node).copied());
        if !rows.contains_key(node) {
            unknown.add(|| Case::quoted(node));
        }
    }
    if !positions.is_empty() && positions.iter().all(Option::is_none) {
        let cause = format!(
            "none of its nodes, such as {}, has the id of one of the entities",
            quoted(graph.ids().get(0))
        );
        return Err(Error::input(path.display(), cause));
    }
    unknown.report(
        job,
        WarningKind::Skipped,
        &path.display().to_string(),
        "node",
        "not among the entities, and left out with their links",
    );
    let mut links = Vec::new();
    for link in graph.links() {
        if let (Some(source), Some(target)) = (positions[link.source as usize], positions[link.target as usize]) {
            links.push(ImportedLink::new(source, target, link.weight.round() as u32));
        }
    }
    Ok(links)
}

fn read(mut input: Input, job: &Job) -> Result<Export> {
    let mut is_from_spreadsheet = true;
    if let Some(path) = input.as_path()
        && import_json::is_json(path)
    {
        input = Input::table(path.display().to_string(), import_json::read_table(path, job)?);
        is_from_spreadsheet = false;
    }
    let role = Role::new(ColumnRole::ImportedPrefixes, None, PREFIX_COLUMNS);
    let reader = input.open(&[role], job)?;
    let prefix_column = reader.layout.find(role)?;
    let loaded = reader.load(job)?;
    let layout = &loaded.layout;
    let batch = loaded.table.to_batch()?;
    let columns = ExportColumns::read(layout, &batch, prefix_column, is_from_spreadsheet)?;

    let mut entities = Vec::new();
    let mut seen = HashSet::new();
    let mut unreadable = Cases::default();
    for (row, id) in columns.ids.iter().enumerate() {
        let number = loaded.row_number(row);
        if !id.is_empty() && !seen.insert(id.clone()) {
            return Err(layout.fault(number, format!("the id {} is also that of an earlier row", quoted(id))));
        }
        let refuse = |text: &str| unreadable.add(|| layout.case(number).with_cell(text));
        let prefixes = read_prefixes(&columns.prefixes[row], refuse);
        entities.push(
            columns
                .entity(row, prefixes)
                .map_err(|cause| layout.fault(number, cause))?,
        );
    }
    unreadable.report(
        job,
        WarningKind::UnreadablePrefixes,
        &layout.name,
        "prefix",
        "that cannot be read",
    );
    Ok(Export {
        loaded,
        ids: columns.ids,
        entities,
    })
}

/// An export's columns as text. One that the export lacks has empty cells.
struct ExportColumns {
    prefixes: Vec<String>,
    ids: Vec<String>,
    names: Vec<String>,
    statuses: Vec<String>,
    home_pages: Vec<String>,
    start_pages: Vec<String>,
    crawled: Vec<String>,
    created: Vec<String>,
    tags: RowTags,
}

impl ExportColumns {
    fn read(layout: &Layout, batch: &RecordBatch, prefix_column: usize, is_from_spreadsheet: bool) -> Result<Self> {
        let cells = |position: usize| {
            let column = batch.column(position);
            if is_from_spreadsheet {
                joined(&unguarded(column)?)
            } else {
                joined(column)
            }
        };
        let named = |name| match find_column(&layout.name, &layout.columns, name) {
            Ok(position) => cells(position),
            Err(_) => Ok(vec![String::new(); batch.num_rows()]),
        };
        let holds_tags = |&position: &usize| layout.columns[position].trim().to_uppercase().ends_with(TAG_ENDING);
        let tag_columns: Vec<_> = (0..layout.columns.len()).filter(holds_tags).collect();
        Ok(Self {
            prefixes: cells(prefix_column)?,
            ids: named("ID")?,
            names: named("NAME")?,
            statuses: named("STATUS")?,
            home_pages: named("HOME PAGE")?,
            start_pages: named("START PAGES")?,
            crawled: named("CRAWLED")?,
            created: named("CREATION TIMESTAMP")?,
            tags: RowTags::read(layout, batch, &tag_columns)?,
        })
    }

    /// The entity of one row. It fails if the row's status is unknown.
    fn entity(&self, row: usize, prefixes: Vec<Prefix>) -> linkweave_corpus::Result<ImportedEntity> {
        let mut entity = ImportedEntity::new(prefixes);
        entity.id = self.ids[row].parse().ok();
        if !self.names[row].is_empty() {
            entity.name.clone_from(&self.names[row]);
        }
        if !self.statuses[row].is_empty() {
            entity.status = self.statuses[row].parse()?;
        }
        entity.home_page = Some(self.home_pages[row].clone());
        entity.start_pages = self.start_pages[row].split_whitespace().map(String::from).collect();
        entity.is_crawled = TRUE.contains(&self.crawled[row].to_lowercase().as_str());
        entity.created_at = parse_timestamp(&self.created[row]);
        entity.tags = self.tags.of_row(row);
        Ok(entity)
    }
}

/// Reads milliseconds since 1970, which a spreadsheet may have saved as `1.7E+12`.
fn parse_timestamp(cell: &str) -> Option<SystemTime> {
    let milliseconds = cell.parse::<f64>().ok().filter(|&number| number >= 1.0)?;
    UNIX_EPOCH.checked_add(Duration::from_millis(milliseconds as i64 as u64))
}

/// The distinct prefixes in a cell. `refuse` is called with each one that cannot be read.
fn read_prefixes(cell: &str, mut refuse: impl FnMut(&str)) -> Vec<Prefix> {
    let mut prefixes = Vec::new();
    let mut seen = HashSet::new();
    for text in split_prefixes(cell, None) {
        let Ok(prefix) = exported_prefix(text) else {
            refuse(text);
            continue;
        };
        if seen.insert(prefix.clone()) {
            prefixes.push(prefix);
        }
    }
    prefixes
}
