//! Writing a corpus's entities as Hyphe does, or its network.

use std::path::Path;

use chrono::{DateTime, SecondsFormat};
use linkweave_lru::Lru;
use serde_json::{Map, Value, json};

use super::boundaries::as_url;
use super::entity::{Entity, FREE, Status};
use super::entity_views::{Filter, select};
use super::tags::{FREE_IN_HYPHE, HYPHE_ENDING, join_free};
use super::{Corpus, now};
use crate::job::counted;
use crate::network::Look;
use crate::table::build::texts;
use crate::table::{Output, Table};
use crate::{Error, Job, Result};

/// Hyphe's, spelling included.
#[rustfmt::skip]
pub(super) const COLUMNS: [&str; 19] = [
    "ID", "NAME", "STATUS", "PREFIXES AS URL", "PREFIXES AS LRU", "HOME PAGE", "START PAGES", "CRAWLED",
    "CRAWLING STATUS", "INDEXING STATUS", "INDEGREE", "OUTDEGREE", "NEIGHBOORS COUNT", "TOTAL KNOWN PAGES",
    "CRAWLED PAGES", "CREATION TIMESTAMP", "CREATION DATE", "LAST MODIFICATION TIMESTAMP", "LAST MODIFICATION DATE",
];

struct Exported {
    entities: Vec<(Entity, [Value; COLUMNS.len()])>,
    hidden: String,
}

impl Corpus {
    /// Writes the entities of these statuses, as `.csv`, `.tsv` or `.json` with Hyphe's names, or their network as
    /// `.gexf` or `.graphml`. Returns what it did, in one line.
    pub fn export(&self, path: &Path, statuses: &[Status], job: &Job) -> Result<String> {
        let name = path.to_string_lossy().to_lowercase();
        let format = name.trim_end_matches(".gz").rsplit('.').next().unwrap_or_default();
        if path.canonicalize().is_ok_and(|path| path == self.path()) {
            return Err(Error::Argument(format!("{}: this is the corpus itself", path.display())));
        }
        let Exported { entities, hidden } = self.exported(statuses)?;
        match format {
            "gexf" | "graphml" => self.graph(statuses, job)?.write(path, &Look::default(), job)?,
            "csv" | "tsv" => Output::file(path)?.with_formulas_as_text().write_table(&table(&entities)?)?,
            "json" => Output::file(path)?.write_whole(document(&entities).to_string().as_bytes())?,
            _ => {
                return Err(Error::Argument(format!(
                    "{}: the name must end in .csv, .tsv, .json, .gexf or .graphml",
                    path.display()
                )));
            }
        }
        let hidden = if hidden.is_empty() { hidden } else { format!("; {hidden} left out") };
        Ok(format!("wrote {} to {}{hidden}", counted(entities.len() as u64, "entity"), path.display()))
    }

    fn exported(&self, statuses: &[Status]) -> Result<Exported> {
        self.read(|state, db| {
            let (state, ties) = state.with_ties(db)?;
            let (slots, hidden) = select(state, ties, &Filter { statuses: statuses.to_vec(), ..Filter::default() })?;
            let (indegrees, jobs) = (ties.indegrees(state), self.last_jobs(state, db)?);
            let date = |time| {
                DateTime::from_timestamp_millis(time).map(|date| date.to_rfc3339_opts(SecondsFormat::Millis, true))
            };
            let cells = |slot: u32| {
                let (entity, row, is_crawled) =
                    (state.entity(slot), &ties.rows[slot as usize], ties.is_crawled(slot, state));
                let cites_back = |&&(other, _): &&(u32, u32)| {
                    state.entity(other).status <= Status::Undecided
                        && ties.rows[other as usize].targets.binary_search_by_key(&slot, |link| link.0).is_ok()
                };
                let (indegree, outdegree) = (indegrees[slot as usize] as usize, row.targets.len());
                let crawling = match jobs.get(&slot).map(|job| job.status.as_str()) {
                    Some("pending") => "PENDING",
                    Some("running") => "RUNNING",
                    Some("cancelled" | "interrupted") => "CANCELED",
                    None if !is_crawled => "UNCRAWLED",
                    _ => "FINISHED",
                };
                let prefixes = || entity.prefixes.iter().map(|held| held.text.as_str());
                [
                    json!(entity.id),
                    json!(entity.name),
                    json!(entity.status.name()),
                    json!(prefixes().map(portable).collect::<Vec<_>>()),
                    json!(
                        prefixes()
                            .filter_map(|text| Some(Lru::from_url(&as_url(text)).ok()?.to_string()))
                            .collect::<Vec<_>>()
                    ),
                    json!(entity.home()),
                    json!(entity.start_pages),
                    json!(is_crawled),
                    json!(crawling),
                    json!(if is_crawled { "FINISHED" } else { "UNINDEXED" }),
                    json!(indegree),
                    json!(outdegree),
                    json!(indegree + outdegree - row.targets.iter().filter(cites_back).count()),
                    json!(row.pages),
                    json!(row.crawled_pages),
                    json!(entity.created),
                    json!(date(entity.created)),
                    json!(entity.modified),
                    json!(date(entity.modified)),
                ]
            };
            Ok(Exported {
                entities: slots.into_iter().map(|slot| (state.entity(slot).clone(), cells(slot))).collect(),
                hidden,
            })
        })
    }
}

/// A prefix as a URL, if one reads back as it.
fn portable(prefix: &str) -> String {
    let url = as_url(prefix);
    let reads_back = |url: &String| super::boundaries::written(url).is_ok_and(|read| read.to_string() == prefix);
    [url.clone(), url.replacen("://", "://www.", 1)].into_iter().find(reads_back).unwrap_or_else(|| prefix.to_owned())
}

fn table(entities: &[(Entity, [Value; COLUMNS.len()])]) -> Result<Table> {
    fn cell(value: &Value) -> String {
        match value {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join(" "),
            other => other.to_string(),
        }
    }
    let own = COLUMNS
        .iter()
        .enumerate()
        .map(|(at, name)| Table::field(name, texts(entities.iter().map(|row| Some(cell(&row.1[at]))))));
    let categories: std::collections::BTreeSet<_> =
        entities.iter().flat_map(|row| &row.0.tags).map(|tag| tag.0.as_str()).collect();
    let tags = categories.into_iter().map(|category| match category {
        FREE => Table::field(
            &[FREE_IN_HYPHE, HYPHE_ENDING].concat(),
            texts(entities.iter().map(|row| Some(join_free(&row.0)))),
        ),
        _ => Table::field(&[category, HYPHE_ENDING].concat(), texts(entities.iter().map(|row| row.0.value(category)))),
    });
    Table::from_fields(own.chain(tags))
}

fn document(entities: &[(Entity, [Value; COLUMNS.len()])]) -> Value {
    let object = |(entity, cells): &(Entity, [Value; COLUMNS.len()])| {
        let mut tags = Map::new();
        for (category, _) in &entity.tags {
            let name = if category == FREE { FREE_IN_HYPHE } else { category };
            tags.insert(name.to_owned(), json!(entity.values(category).collect::<Vec<_>>()));
        }
        let fields = COLUMNS.into_iter().map(String::from).zip(cells.iter().cloned());
        fields.chain([("TAGS".to_owned(), tags.into())]).collect::<Map<_, _>>()
    };
    json!({ "exportTimestamp": now(), "webentities": entities.iter().map(object).collect::<Vec<_>>() })
}
