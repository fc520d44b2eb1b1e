//! Writing a corpus's entities as Hyphe does, or its network.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use chrono::{DateTime, SecondsFormat};
use linkweave_corpus::{Corpus, Entity, EntityFilter, GraphFilter, JobStatus, Status};
use linkweave_pages::milliseconds;
use serde_json::{Map, Value, json};

use super::columns::join_free;
use super::hyphe::{COLUMNS, FREE_TAGS, TAG_ENDING};
use super::networks::entity_network;
use super::tables::Hidden;
use super::watch::watch;
use crate::job::counted;
use crate::network::Look;
use crate::table::build::texts;
use crate::table::{Output, Table};
use crate::{ArgumentFault, Error, Job, Result};

/// What an export wrote. It displays as one line.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exported {
    /// The file.
    pub path: PathBuf,
    /// How many entities the file has.
    pub entities: usize,
    /// How many entities of each other status were left out.
    pub hidden: Vec<(Status, usize)>,
}

impl fmt::Display for Exported {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "wrote {} to {}",
            counted(self.entities as u64, "entity"),
            self.path.display()
        )?;
        if !self.hidden.is_empty() {
            write!(f, "; {} left out", Hidden::new(&self.hidden))?;
        }
        Ok(())
    }
}

/// An entity's values for Hyphe's [`COLUMNS`].
type Cells = [Value; COLUMNS.len()];

/// Writes the entities of these statuses, as `.csv`, `.tsv` or `.json` with Hyphe's names, or their network as `.gexf`
/// or `.graphml`.
///
/// # Errors
///
/// [`Error::Argument`] for any other extension, or if `path` is the corpus itself. It also fails if the corpus has
/// no file or cannot be read, or if `path` cannot be written.
pub fn export(corpus: &Corpus, path: &Path, statuses: &[Status], job: &Job) -> Result<Exported> {
    if path.canonicalize().is_ok_and(|path| path == corpus.path()) {
        return Err(ArgumentFault::ExportOverCorpus(path.to_owned()).into());
    }
    // An empty export must not take the place of an older one, only because the corpus's path was mistyped.
    std::fs::metadata(corpus.path()).map_err(|error| Error::io(corpus.path().display(), error))?;
    let name = path.to_string_lossy().to_lowercase();
    watch(corpus, job, |corpus| {
        let list = corpus.entities(&EntityFilter::new().statuses(statuses))?;
        let mut entities = list.entities;
        entities.sort_by_key(|entity| entity.id);
        match name.trim_end_matches(".gz").rsplit('.').next().unwrap_or_default() {
            "gexf" | "graphml" => {
                let network = entity_network(corpus.graph(&GraphFilter::new().statuses(statuses))?);
                network.write(path, &Look::default(), job)?;
            }
            "csv" | "tsv" => {
                let table = hyphe_table(&entities, &rows(corpus, &entities)?)?;
                Output::file(path)?.with_formulas_as_text().write_table(&table)?;
            }
            "json" => {
                let document = hyphe_document(&entities, rows(corpus, &entities)?);
                Output::file(path)?.write_whole(document.to_string().as_bytes())?;
            }
            _ => {
                let endings = &[".csv", ".tsv", ".json", ".gexf", ".graphml"];
                return Err(ArgumentFault::UnknownEnding {
                    path: path.to_owned(),
                    endings,
                }
                .into());
            }
        }
        Ok(Exported {
            path: path.to_owned(),
            entities: entities.len(),
            hidden: list.hidden,
        })
    })
}

fn rows(corpus: &Corpus, entities: &[Entity]) -> Result<Vec<Cells>> {
    let neighbours = corpus.neighbours(&entities.iter().map(|entity| entity.id).collect::<Vec<_>>())?;
    Ok(entities
        .iter()
        .zip(neighbours)
        .map(|(entity, neighbours)| cells(entity, neighbours))
        .collect())
}

fn cells(entity: &Entity, neighbours: u32) -> Cells {
    let date = |time| {
        DateTime::from_timestamp_millis(milliseconds(time))
            .map(|date| date.to_rfc3339_opts(SecondsFormat::Millis, true))
    };
    let crawling = match entity.crawl_status {
        Some(JobStatus::Pending) => "PENDING",
        Some(JobStatus::Running) => "RUNNING",
        Some(JobStatus::Cancelled | JobStatus::Interrupted) => "CANCELED",
        None if !entity.is_crawled => "UNCRAWLED",
        _ => "FINISHED",
    };
    [
        json!(entity.id),
        json!(entity.name),
        json!(entity.status.name()),
        json!(entity.prefix_urls()),
        json!(entity.prefix_lrus().iter().map(ToString::to_string).collect::<Vec<_>>()),
        json!(entity.home_page),
        json!(entity.start_pages),
        json!(entity.is_crawled),
        json!(crawling),
        json!(if entity.is_crawled { "FINISHED" } else { "UNINDEXED" }),
        json!(entity.indegree),
        json!(entity.outdegree),
        json!(neighbours),
        json!(entity.pages),
        json!(entity.crawled_pages),
        json!(milliseconds(entity.created_at)),
        json!(date(entity.created_at)),
        json!(milliseconds(entity.modified_at)),
        json!(date(entity.modified_at)),
    ]
}

fn as_cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(as_cell).collect::<Vec<_>>().join(" "),
        other => other.to_string(),
    }
}

fn hyphe_table(entities: &[Entity], rows: &[Cells]) -> Result<Table> {
    let mut columns = Vec::new();
    for (at, name) in COLUMNS.iter().enumerate() {
        columns.push(Table::field(
            name,
            texts(rows.iter().map(|cells| Some(as_cell(&cells[at])))),
        ));
    }
    if entities.iter().any(|entity| !entity.tags.is_empty()) {
        let tags = texts(entities.iter().map(|entity| Some(join_free(&entity.tags))));
        columns.push(Table::field(&[FREE_TAGS, TAG_ENDING].concat(), tags));
    }
    let categories: BTreeSet<_> = entities.iter().flat_map(|entity| entity.categories.keys()).collect();
    for category in categories {
        let values = texts(entities.iter().map(|entity| entity.categories.get(category)));
        columns.push(Table::field(&[category, TAG_ENDING].concat(), values));
    }
    Table::from_fields(columns)
}

fn hyphe_document(entities: &[Entity], rows: Vec<Cells>) -> Value {
    let mut objects = Vec::new();
    for (entity, cells) in entities.iter().zip(rows) {
        let mut tags = Map::new();
        if !entity.tags.is_empty() {
            tags.insert(FREE_TAGS.to_owned(), json!(entity.tags));
        }
        for (category, value) in &entity.categories {
            tags.insert(category.clone(), json!([value]));
        }
        let mut object: Map<_, _> = COLUMNS.into_iter().map(String::from).zip(cells).collect();
        object.insert("TAGS".to_owned(), tags.into());
        objects.push(object);
    }
    json!({ "exportTimestamp": milliseconds(SystemTime::now()), "webentities": objects })
}
