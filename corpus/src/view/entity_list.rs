//! Lists entities for a program, and counts them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::SystemTime;

use linkweave_lru::Lru;
use rayon::prelude::*;

use super::entities::Entities;
use super::entity_filter::{EntityFilter, NameSearch};
use super::state::View;
use super::ties::{Counts, Figures, Ties};
use crate::error::Result;
use crate::ids::{EntityId, Slot};
use crate::job::JobStatus;
use crate::prefixes::{as_url, user_prefix};
use crate::record::{FREE, Record, Status};
use crate::store::Db;
use crate::time::system_time;

/// A web entity, with what is counted over its pages.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entity {
    /// Its number.
    pub id: EntityId,
    /// Its name. Two entities may have the same name.
    pub name: String,
    /// What the user has decided about it.
    pub status: Status,
    /// Its prefixes.
    pub prefixes: Vec<String>,
    /// Its imported home page, or else its first start page or prefix.
    pub home_page: Option<String>,
    /// Where its crawls begin.
    pub start_pages: Vec<String>,
    /// Its free tags.
    pub tags: Vec<String>,
    /// Its value in each category in which it has one.
    pub categories: BTreeMap<String, String>,
    /// How many IN and UNDECIDED entities cite it.
    pub indegree: u32,
    /// How many entities of any status it cites.
    pub outdegree: u32,
    /// How many of its pages have been seen.
    pub pages: u32,
    /// How many of its pages have been read.
    pub crawled_pages: u32,
    /// How many links there are between its own pages.
    pub internal_links: u64,
    /// Whether any of its pages was read, here or by the tool that it was imported from.
    pub is_crawled: bool,
    /// Where its last job stands.
    pub crawl_status: Option<JobStatus>,
    /// When it was made.
    pub created_at: SystemTime,
    /// When the user last changed it.
    pub modified_at: SystemTime,
}

impl Entity {
    pub(super) fn new(record: &Record, counts: &Counts, crawl_status: Option<JobStatus>) -> Self {
        let mut tags = Vec::new();
        let mut categories = BTreeMap::new();
        for (category, value) in &record.tags {
            if category == FREE {
                tags.push(value.clone());
            } else {
                categories.insert(category.clone(), value.clone());
            }
        }
        Self {
            id: record.id,
            name: record.name.clone(),
            status: record.status,
            prefixes: record.prefixes.iter().map(|held| held.text.clone()).collect(),
            home_page: record.home(),
            start_pages: record.start_pages.clone(),
            tags,
            categories,
            indegree: counts.indegree,
            outdegree: counts.outdegree,
            pages: counts.pages,
            crawled_pages: counts.crawled_pages,
            internal_links: counts.internal_links,
            is_crawled: is_crawled(record, counts),
            crawl_status,
            created_at: system_time(record.created),
            modified_at: system_time(record.modified),
        }
    }

    /// Its prefixes as URLs, for other tools. A prefix stays as it is if no URL would be read back as that prefix.
    pub fn prefix_urls(&self) -> Vec<String> {
        self.prefixes.iter().map(|prefix| portable_url(prefix)).collect()
    }

    /// Its prefixes as LRUs.
    pub fn prefix_lrus(&self) -> Vec<Lru> {
        self.prefixes
            .iter()
            .filter_map(|prefix| Lru::from_url(&as_url(prefix)).ok())
            .collect()
    }
}

fn portable_url(prefix: &str) -> String {
    let url = as_url(prefix);
    let with_www = url.replacen("://", "://www.", 1);
    for candidate in [url, with_www] {
        if user_prefix(&candidate).is_ok_and(|read| read.to_string() == prefix) {
            return candidate;
        }
    }
    prefix.to_owned()
}

fn is_crawled(record: &Record, counts: &Counts) -> bool {
    counts.crawled_pages > 0 || record.crawled_elsewhere
}

/// The entities that passed a filter.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct EntityList {
    /// The entities, sorted by status and then by id. DISCOVERED ones are sorted by indegree, the highest first, and
    /// then by name.
    pub entities: Vec<Entity>,
    /// How many passed, before any offset or limit.
    pub total: usize,
    /// For each status that was not chosen, how many entities pass the rest of the filter.
    pub hidden: Vec<(Status, usize)>,
    /// All the corpus's categories of tags.
    pub categories: Vec<String>,
}

pub fn list(view: &mut View, db: Db<'_>, filter: &EntityFilter) -> Result<EntityList> {
    let jobs = view.jobs(db)?;
    let (ties, figures) = view.network(db)?;
    let entities = ties.entities;

    let mut slots = Vec::new();
    let mut hidden = BTreeMap::new();
    for slot in passing_with_any_status(&ties, figures, filter)? {
        let status = entities.get(slot).status;
        if filter.admits_status(status) {
            slots.push(slot);
        } else {
            *hidden.entry(status).or_default() += 1;
        }
    }
    let shown = in_order(&slots, entities, figures, filter);

    let last_jobs = jobs.last_of_each(entities);
    let entity = |&slot: &Slot| {
        let crawl_status = last_jobs.get(&slot).map(|job| job.status);
        Entity::new(entities.get(slot), &figures[slot as usize], crawl_status)
    };
    Ok(EntityList {
        entities: shown.par_iter().map(entity).collect(),
        total: slots.len(),
        hidden: hidden.into_iter().collect(),
        categories: entities.category_names(),
    })
}

/// What entities are sorted by, field by field.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SortKey<'a> {
    status: Status,
    indegree: Reverse<u32>,
    /// The first bytes of the name as a number. Most comparisons end here, and so need not fetch the name.
    name_start: u128,
    name: &'a str,
    /// The place in the list before it was sorted.
    position: usize,
}

impl<'a> SortKey<'a> {
    fn new(record: &'a Record, counts: &Counts, position: usize) -> Self {
        let mut key = Self {
            status: record.status,
            indegree: Reverse(0),
            name_start: 0,
            name: "",
            position,
        };
        // The id of a discovered entity depends on which server answered first, so it must not decide the order.
        if record.status == Status::Discovered {
            let mut start = [0; size_of::<u128>()];
            let length = record.name.len().min(start.len());
            start[..length].copy_from_slice(&record.name.as_bytes()[..length]);
            key.indegree = Reverse(counts.indegree);
            key.name_start = u128::from_be_bytes(start);
            key.name = &record.name;
        }
        key
    }
}

/// The part of the sorted list that the filter's offset and limit ask for.
fn in_order(slots: &[Slot], entities: &Entities, figures: &Figures, filter: &EntityFilter) -> Vec<Slot> {
    let mut keys = Vec::with_capacity(slots.len());
    for (position, &slot) in slots.iter().enumerate() {
        keys.push(SortKey::new(entities.get(slot), &figures[slot as usize], position));
    }

    // A screen asks for a few rows of a long list, so only those rows are sorted.
    let end = filter.offset.saturating_add(filter.limit.unwrap_or(usize::MAX));
    if end < keys.len() {
        keys.select_nth_unstable(end);
        keys.truncate(end);
    }
    if filter.offset >= keys.len() {
        return Vec::new();
    }
    if filter.offset > 0 {
        keys.select_nth_unstable(filter.offset);
    }
    let shown = &mut keys[filter.offset..];
    shown.par_sort_unstable();
    shown.iter().map(|key| slots[key.position]).collect()
}

/// The entities that meet all of a filter's conditions, apart from that on their status.
fn passing_with_any_status(ties: &Ties<'_>, figures: &Figures, filter: &EntityFilter) -> Result<Vec<Slot>> {
    let entities = ties.entities;
    let filter = filter.with_known_categories(entities)?;
    let search = filter.search.as_deref().map(|text| NameSearch::new(text, entities));
    let mut slots = match &filter.ids {
        Some(ids) => entities.slots_of(ids)?,
        None => entities.with_statuses(&Status::ALL),
    };
    slots.retain(|&slot| {
        let record = entities.get(slot);
        let is_crawled = is_crawled(record, &figures[slot as usize]);
        ties.is_known(slot, figures)
            && filter.crawled.is_none_or(|wanted| wanted == is_crawled)
            && filter.admits_tags(record)
            && search.as_ref().is_none_or(|search| search.finds(slot, record))
    });
    Ok(slots)
}

/// A corpus in figures.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Overview {
    /// How many entities have each status.
    pub entities: BTreeMap<Status, usize>,
    /// The IN entities of which no page was read.
    pub not_crawled: usize,
    /// The pages that have been seen.
    pub pages: u64,
    /// The pages that have been read.
    pub crawled_pages: u64,
    /// The links between pages.
    pub page_links: u64,
    /// The links between entities.
    pub entity_links: u64,
    /// The jobs that have yet to end.
    pub running: usize,
    /// The jobs that a retry would start again.
    pub to_retry: usize,
}

pub fn overview(view: &mut View, db: Db<'_>) -> Result<Overview> {
    let jobs = view.jobs(db)?;
    let (ties, figures) = view.network(db)?;
    let mut overview = Overview {
        entities: Status::ALL.into_iter().map(|status| (status, 0)).collect(),
        running: jobs.all().iter().filter(|job| job.status.is_active()).count(),
        to_retry: jobs.unfinished(ties.entities).len(),
        ..Overview::default()
    };
    for (slot, record) in ties
        .entities
        .existing()
        .filter(|(slot, _)| ties.is_known(*slot, figures))
    {
        let counts = &figures[slot as usize];
        *overview.entities.entry(record.status).or_default() += 1;
        overview.not_crawled += usize::from(record.status == Status::In && !is_crawled(record, counts));
        overview.pages += u64::from(counts.pages);
        overview.crawled_pages += u64::from(counts.crawled_pages);
        overview.page_links += counts.internal_links + counts.external_links;
        overview.entity_links += u64::from(counts.outdegree);
    }
    Ok(overview)
}
