//! Entities as a program gets them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::SystemTime;

use linkweave_lru::Lru;
use linkweave_lru::words::folded;
use rayon::prelude::*;

use super::categories::category_named;
use super::entities::Entities;
use super::state::View;
use super::ties::Counts;
use crate::error::Result;
use crate::ids::{EntityId, Slot};
use crate::job::JobStatus;
use crate::prefixes::{as_url, key, written};
use crate::record::{FREE, Record, Status};
use crate::store::Db;
use crate::time::system_time;

/// A web entity, with what is counted over its pages.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entity {
    /// Its number.
    pub id: EntityId,
    /// Its name, which need not differ from others.
    pub name: String,
    /// What the user has decided of it.
    pub status: Status,
    /// Its prefixes.
    pub prefixes: Vec<String>,
    /// The one that was imported, or else its first start page or prefix.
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
    /// How many have been read.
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

    /// Its prefixes as URLs, for other tools. One that no URL reads back as stays as it is.
    pub fn prefix_urls(&self) -> Vec<String> {
        let portable = |prefix: &String| {
            let url = as_url(prefix);
            let with_www = url.replacen("://", "://www.", 1);
            let reads_back = |url: &String| written(url).is_ok_and(|read| read.to_string() == *prefix);
            [url, with_www]
                .into_iter()
                .find(reads_back)
                .unwrap_or_else(|| prefix.clone())
        };
        self.prefixes.iter().map(portable).collect()
    }

    /// Its prefixes as LRUs.
    pub fn prefix_lrus(&self) -> Vec<Lru> {
        self.prefixes
            .iter()
            .filter_map(|prefix| Lru::from_url(&as_url(prefix)).ok())
            .collect()
    }
}

fn is_crawled(record: &Record, counts: &Counts) -> bool {
    counts.crawled_pages > 0 || record.crawled_elsewhere
}

/// Which entities to list. All that is given must hold, and by default every entity is listed.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct EntityFilter {
    statuses: Option<Vec<Status>>,
    ids: Option<Vec<EntityId>>,
    search: Option<String>,
    tags: Vec<(Option<String>, Vec<String>)>,
    untagged: Vec<Option<String>>,
    crawled: Option<bool>,
    offset: usize,
    limit: Option<usize>,
}

impl EntityFilter {
    /// Every entity.
    pub fn new() -> Self {
        Self::default()
    }

    /// Only those with one of these statuses.
    pub fn statuses(self, statuses: &[Status]) -> Self {
        Self {
            statuses: Some(statuses.to_vec()),
            ..self
        }
    }

    /// Only these.
    pub fn ids(self, ids: &[EntityId]) -> Self {
        Self {
            ids: Some(ids.to_vec()),
            ..self
        }
    }

    /// Only those with this text in their name, a prefix or a start page. Letter case and accents do not matter.
    pub fn search(self, text: &str) -> Self {
        Self {
            search: Some(text.to_owned()),
            ..self
        }
    }

    /// Only those that have one of these values in a category; or with no category, as any tag.
    pub fn tagged(mut self, category: Option<&str>, values: impl IntoIterator<Item: Into<String>>) -> Self {
        self.tags
            .push((category.map(String::from), values.into_iter().map(Into::into).collect()));
        self
    }

    /// Only those that have no value in a category; or with no category, no tag at all.
    pub fn untagged(mut self, category: Option<&str>) -> Self {
        self.untagged.push(category.map(String::from));
        self
    }

    /// Only those of which some page was read, or only the others.
    pub fn crawled(self, is_crawled: bool) -> Self {
        Self {
            crawled: Some(is_crawled),
            ..self
        }
    }

    /// Leaves out the first so many.
    pub fn offset(self, count: usize) -> Self {
        Self { offset: count, ..self }
    }

    /// No more than so many.
    pub fn limit(self, count: usize) -> Self {
        Self {
            limit: Some(count),
            ..self
        }
    }

    /// For each slot, whether it passes by its id and its tags.
    pub(crate) fn mask_of_any_status(&self, entities: &Entities) -> Result<Vec<bool>> {
        let filter = self.with_known_categories(entities)?;
        let mut mask = entities.mask(self.ids.as_deref())?;
        for (slot, passes) in (0..).zip(&mut mask) {
            let record = entities.get(slot);
            *passes = *passes && !record.gone && filter.admits_tags(record);
        }
        Ok(mask)
    }

    pub(crate) fn admits_status(&self, status: Status) -> bool {
        self.statuses.as_ref().is_none_or(|statuses| statuses.contains(&status))
    }

    /// With its categories spelt as the corpus has them.
    fn with_known_categories(&self, entities: &Entities) -> Result<Self> {
        let mut filter = self.clone();
        for category in filter.tags.iter_mut().filter_map(|(category, _)| category.as_mut()) {
            *category = category_named(entities, category);
            entities.check_category(category)?;
        }
        for category in filter.untagged.iter_mut().flatten() {
            *category = category_named(entities, category);
        }
        Ok(filter)
    }

    fn admits_tags(&self, record: &Record) -> bool {
        let values = |category: &Option<String>| {
            let is_in = |known: &String| category.as_ref().is_none_or(|category| category == known);
            record
                .tags
                .iter()
                .filter(|(known, _)| is_in(known))
                .map(|(_, value)| value)
                .collect::<Vec<_>>()
        };
        self.untagged.iter().all(|category| values(category).is_empty())
            && self
                .tags
                .iter()
                .all(|(category, wanted)| values(category).iter().any(|value| wanted.contains(value)))
    }
}

/// The entities that passed a filter.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct EntityList {
    /// By status and then by id, but DISCOVERED ones by falling indegree.
    pub entities: Vec<Entity>,
    /// How many passed, before any offset or limit.
    pub total: usize,
    /// How many of each other status only the choice of statuses kept out.
    pub hidden: Vec<(Status, usize)>,
    /// All the corpus's categories of tags.
    pub categories: Vec<String>,
}

pub fn list(view: &mut View, db: Db<'_>, filter: &EntityFilter) -> Result<EntityList> {
    let jobs = view.jobs(db)?;
    let (ties, figures) = view.network(db)?;
    let entities = ties.entities;
    let filter = filter.with_known_categories(entities)?;
    let search = filter.search.as_deref().map(|text| Search::new(text, entities));
    let candidates = match &filter.ids {
        Some(ids) => entities.slots_of(ids)?,
        None => entities.with_statuses(&Status::ALL),
    };
    let mut slots = Vec::new();
    let mut hidden = BTreeMap::new();
    for slot in candidates {
        let record = entities.get(slot);
        let passes = ties.is_known(slot, figures)
            && filter
                .crawled
                .is_none_or(|wanted| wanted == is_crawled(record, &figures[slot as usize]))
            && filter.admits_tags(record)
            && search.as_ref().is_none_or(|search| search.finds(slot, record));
        if passes && filter.admits_status(record.status) {
            slots.push(slot);
        } else if passes {
            *hidden.entry(record.status).or_default() += 1;
        }
    }
    slots.sort_by_cached_key(|&slot| match entities.get(slot).status {
        Status::Discovered => (Status::Discovered, Reverse(figures[slot as usize].indegree)),
        status => (status, Reverse(0)),
    });

    let last_jobs = jobs.last_of_each(entities);
    let entity = |&slot: &Slot| {
        Entity::new(
            entities.get(slot),
            &figures[slot as usize],
            last_jobs.get(&slot).map(|job| job.status),
        )
    };
    Ok(EntityList {
        entities: slots
            .par_iter()
            .skip(filter.offset)
            .take(filter.limit.unwrap_or(usize::MAX))
            .map(entity)
            .collect(),
        total: slots.len(),
        hidden: hidden.into_iter().collect(),
        categories: entities.categories().into_iter().map(String::from).collect(),
    })
}

struct Search {
    text: String,
    /// Prefixes have no scheme and no `www`, which a pasted address does.
    owner: Option<Slot>,
}

impl Search {
    fn new(text: &str, entities: &Entities) -> Self {
        let address = Some(text).filter(|text| text.contains("://") || text.starts_with("www."));
        let owner = address.and_then(key).and_then(|key| entities.boundaries().owner(&key));
        Self {
            text: folded(text),
            owner,
        }
    }

    fn finds(&self, slot: Slot, record: &Record) -> bool {
        let mut names = record
            .prefixes
            .iter()
            .map(|held| &held.text)
            .chain([&record.name])
            .chain(&record.start_pages);
        self.owner == Some(slot) || names.any(|name| folded(name).contains(&self.text))
    }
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
    /// The jobs that a retry would take up.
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
    for (slot, record) in ties.entities.living().filter(|(slot, _)| ties.is_known(*slot, figures)) {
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
