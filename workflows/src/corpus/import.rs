//! Reading Hyphe's exports, and our own.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use hashbrown::{HashMap, HashSet};
use linkweave_corpus::{Change, Corpus, ImportedEntity, ImportedLink, Prefix, exported_prefix};
use linkweave_lru::split_prefixes;
use serde_json::Value;

use super::codes::{Codes, joined};
use super::hyphe::{COLUMNS, TAG_ENDING};
use super::watch::{at_row, watch};
use crate::WarningKind;
use crate::job::{Cases, quoted};
use crate::network::Network;
use crate::table::build::{lists, numbers, texts};
use crate::table::{Input, Loaded, Role, Table, find_column, guard_formulas, read_json};
use crate::{Error, Job, Result};

/// As Hyphe writes it, and as spreadsheets save it again.
const TRUE: [&str; 6] = ["true", "1", "yes", "vrai", "wahr", "verdadero"];

struct Export {
    loaded: Loaded,
    /// As text, since old ones were UUIDs.
    ids: Vec<String>,
    entities: Vec<ImportedEntity>,
}

/// Adds the entities of a CSV or JSON export and, from a GEXF or GraphML file, the links between them.
///
/// An entity keeps its id if that is a number that the corpus has not used. One that shares a prefix with an entity
/// already here is that entity, whose decisions stay. The table gives each `imported_id` its `id` and `name`.
pub fn import_hyphe(corpus: &Corpus, entities: Input, network: Option<&Path>, job: &Job) -> Result<(Table, Change)> {
    let Export { loaded, ids, entities } = read(entities, job)?;
    let links = network
        .map(|path| read_links(path, &ids, job))
        .transpose()?
        .unwrap_or_default();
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
    let mut strangers = Cases::default();
    for node in graph.ids().iter() {
        positions.push(rows.get(node).copied());
        if !rows.contains_key(node) {
            strangers.add(|| quoted(node));
        }
    }
    if !positions.is_empty() && positions.iter().all(Option::is_none) {
        let cause = format!(
            "none of its nodes, such as {}, has the id of one of the entities",
            quoted(graph.ids().get(0))
        );
        return Err(Error::input(path.display(), cause));
    }
    strangers.report(
        job,
        WarningKind::Skipped,
        &path.display().to_string(),
        "node",
        "not among the entities, and left out with their links",
    );
    let mut links = Vec::new();
    for link in graph.links() {
        if let (Some(source), Some(target)) = (positions[link.source as usize], positions[link.target as usize]) {
            links.push(ImportedLink {
                source,
                target,
                weight: link.weight.round() as u32,
            });
        }
    }
    Ok(links)
}

fn read(input: Input, job: &Job) -> Result<Export> {
    let json = input.as_path().filter(|path| {
        path.to_string_lossy()
            .to_lowercase()
            .trim_end_matches(".gz")
            .ends_with(".json")
    });
    let is_guarded = json.is_none();
    let input = match json {
        Some(path) => Input::table(path.display().to_string(), table_of_json(path, job)?),
        None => input,
    };
    let role = Role::new(
        "the prefixes",
        None,
        &[&["prefixesasurl"], &["prefixes"], &["prefixesaslru"]],
    );
    let reader = input.open(&[role], job)?;
    let prefix_column = reader.layout.find(role)?;
    let loaded = reader.load(job)?;
    let layout = &loaded.layout;
    let batch = loaded.table.to_batch()?;
    let cells = |at: Option<usize>| match at.map(|at| batch.column(at)) {
        Some(column) if is_guarded => joined(&guard_formulas(column, false)?),
        Some(column) => joined(column),
        None => Ok(vec![String::new(); batch.num_rows()]),
    };
    let named = |name| cells(find_column(&layout.name, &layout.columns, name).ok());
    let prefixes = cells(Some(prefix_column))?;
    let ids = named("ID")?;
    let names = named("NAME")?;
    let statuses = named("STATUS")?;
    let home_pages = named("HOME PAGE")?;
    let start_pages = named("START PAGES")?;
    let crawled = named("CRAWLED")?;
    let created = named("CREATION TIMESTAMP")?;
    let columns = layout.columns.iter().map(|name| name.trim()).zip(batch.columns());
    let codes = Codes::new(columns.filter(|(name, _)| name.to_uppercase().ends_with(TAG_ENDING)))?;

    let mut entities = Vec::new();
    let mut seen = HashSet::new();
    let mut unreadable = Cases::default();
    for row in 0..batch.num_rows() {
        let number = loaded.row_number(row);
        if !ids[row].is_empty() && !seen.insert(ids[row].clone()) {
            return Err(layout.fault(
                number,
                format!("the id {} is also that of an earlier row", quoted(&ids[row])),
            ));
        }
        let refuse = |text: &str| unreadable.add(|| format!("{} ({})", quoted(text), layout.row_name(number)));
        let mut entity = ImportedEntity::new(read_prefixes(&prefixes[row], refuse));
        entity.id = ids[row].parse().ok();
        if !names[row].is_empty() {
            entity.name.clone_from(&names[row]);
        }
        if !statuses[row].is_empty() {
            entity.status = statuses[row].parse().map_err(|cause| layout.fault(number, cause))?;
        }
        entity.home_page = Some(home_pages[row].clone());
        entity.start_pages = start_pages[row].split_whitespace().map(String::from).collect();
        entity.is_crawled = TRUE.contains(&crawled[row].to_lowercase().as_str());
        let milliseconds = created[row].parse::<f64>().ok().filter(|&time| time >= 1.0);
        entity.created_at =
            milliseconds.and_then(|time| UNIX_EPOCH.checked_add(Duration::from_millis(time as i64 as u64)));
        entity.tags = codes.of_row(row);
        entities.push(entity);
    }
    unreadable.report(job, WarningKind::Skipped, &layout.name, "prefix", "that cannot be read");
    Ok(Export { loaded, ids, entities })
}

/// Each once. `refuse` is given those that cannot be read.
fn read_prefixes(cell: &str, mut refuse: impl FnMut(&str)) -> Vec<Prefix> {
    let mut prefixes = Vec::new();
    let mut seen = HashSet::new();
    for text in split_prefixes(cell, None) {
        match exported_prefix(text) {
            Ok(prefix) if seen.insert(prefix.clone()) => prefixes.push(prefix),
            Ok(_) => {}
            Err(_) => refuse(text),
        }
    }
    prefixes
}

/// The JSON export as the table that the CSV export is.
fn table_of_json(path: &Path, job: &Job) -> Result<Table> {
    let refused = |cause| Error::input(path.display(), format!("this is not an export of entities: {cause}"));
    let document: Value = read_json(path, job)?;
    let rows = document
        .get("webentities")
        .unwrap_or(&document)
        .as_array()
        .ok_or_else(|| refused("it has no list `webentities`"))?;
    let mut columns = Vec::new();
    for name in COLUMNS.into_iter().chain(["PREFIXES"]) {
        if rows.iter().any(|row| field(row, name).is_some()) || (rows.is_empty() && name == "PREFIXES") {
            columns.push(Table::field(
                name,
                lists(rows.iter().map(|row| items(field(row, name)))),
            ));
        }
    }
    let categories: BTreeSet<_> = rows
        .iter()
        .filter_map(|row| field(row, "TAGS")?.as_object())
        .flat_map(|tags| tags.keys())
        .collect();
    for category in categories {
        let values = rows
            .iter()
            .map(|row| items(field(row, "TAGS").and_then(|tags| tags.get(category))));
        columns.push(Table::field(&[category, TAG_ENDING].concat(), lists(values)));
    }
    if columns.is_empty() {
        return Err(refused("they have no `PREFIXES AS URL`"));
    }
    Table::from_fields(columns)
}

fn field<'v>(row: &'v Value, name: &str) -> Option<&'v Value> {
    let in_any_case = || {
        row.as_object()?
            .iter()
            .find(|(key, _)| key.eq_ignore_ascii_case(name))
            .map(|(_, value)| value)
    };
    row.get(name).or_else(in_any_case)
}

fn items(value: Option<&Value>) -> Vec<String> {
    match value {
        None | Some(Value::Null) => Vec::new(),
        Some(Value::Array(values)) => values.iter().flat_map(|value| items(Some(value))).collect(),
        Some(Value::String(text)) => vec![text.clone()],
        Some(other) => vec![other.to_string()],
    }
}
