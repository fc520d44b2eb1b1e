//! Chooses entities by their statuses, ids, tags and names. Every call that filters entities does it here.

use linkweave_lru::words::folded;

use super::categories::category_named;
use super::entities::Entities;
use crate::error::Result;
use crate::ids::{EntityId, Slot};
use crate::prefixes::key;
use crate::record::{Record, Status};

/// Which entities to list. An entity must meet every condition that is given. By default every entity is listed.
///
/// ```
/// use linkweave_corpus::{EntityFilter, Status};
///
/// // The IN entities that are on the left or in the centre, and that have no country yet.
/// let filter = EntityFilter::new()
///     .statuses(&[Status::In])
///     .tagged(Some("Side"), ["left", "centre"])
///     .untagged(Some("Country"));
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[must_use]
pub struct EntityFilter {
    statuses: Option<Vec<Status>>,
    pub(super) ids: Option<Vec<EntityId>>,
    pub(super) search: Option<String>,
    tagged: Vec<TagCondition>,
    untagged: Vec<Option<String>>,
    pub(super) crawled: Option<bool>,
    pub(super) offset: usize,
    pub(super) limit: Option<usize>,
}

/// An entity must have one of these values. With no category, the value may be a free tag or in any category.
#[derive(Debug, Clone, PartialEq, Eq)]
struct TagCondition {
    category: Option<String>,
    values: Vec<String>,
}

impl EntityFilter {
    /// A filter that every entity passes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps the entities that have one of these statuses.
    pub fn statuses(mut self, statuses: &[Status]) -> Self {
        self.statuses = Some(statuses.to_vec());
        self
    }

    /// Keeps only these entities.
    pub fn ids(mut self, ids: &[EntityId]) -> Self {
        self.ids = Some(ids.to_vec());
        self
    }

    /// Keeps the entities with this text in their name, a prefix or a start page. Letter case and accents are ignored.
    pub fn search(mut self, text: &str) -> Self {
        self.search = Some(text.to_owned());
        self
    }

    /// Keeps the entities that have one of these values in a category. With no category, the value may be a free tag
    /// or in any category. Each call adds a condition.
    pub fn tagged(mut self, category: Option<&str>, values: impl IntoIterator<Item: Into<String>>) -> Self {
        self.tagged.push(TagCondition {
            category: category.map(String::from),
            values: values.into_iter().map(Into::into).collect(),
        });
        self
    }

    /// Keeps the entities that have no value in a category. With no category, keeps those that have no tag at all.
    /// Each call adds a condition.
    pub fn untagged(mut self, category: Option<&str>) -> Self {
        self.untagged.push(category.map(String::from));
        self
    }

    /// With `true`, keeps the entities of which some page was read. With `false`, keeps the others.
    pub fn crawled(mut self, is_crawled: bool) -> Self {
        self.crawled = Some(is_crawled);
        self
    }

    /// Skips this many entities at the start of the list.
    pub fn offset(mut self, count: usize) -> Self {
        self.offset = count;
        self
    }

    /// Lists at most this many entities.
    pub fn limit(mut self, count: usize) -> Self {
        self.limit = Some(count);
        self
    }

    /// For each slot, whether its entity passes by its id, its tags and its status.
    pub(crate) fn mask(&self, entities: &Entities) -> Result<Vec<bool>> {
        let mut mask = self.mask_of_any_status(entities)?;
        for (slot, passes) in (0..).zip(&mut mask) {
            *passes = *passes && self.admits_status(entities.get(slot).status);
        }
        Ok(mask)
    }

    /// For each slot, whether its entity passes by its id and its tags.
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

    /// The same filter, with its categories spelt as the corpus has them.
    pub(super) fn with_known_categories(&self, entities: &Entities) -> Result<Self> {
        let mut filter = self.clone();
        for condition in &mut filter.tagged {
            if let Some(category) = &mut condition.category {
                *category = category_named(entities, category);
                entities.check_category(category)?;
            }
        }
        for category in filter.untagged.iter_mut().flatten() {
            *category = category_named(entities, category);
        }
        Ok(filter)
    }

    /// The filter must have [known categories](Self::with_known_categories).
    pub(super) fn admits_tags(&self, record: &Record) -> bool {
        let lacks = |category: &Option<String>| values_in(record, category.as_deref()).next().is_none();
        let meets = |condition: &TagCondition| {
            values_in(record, condition.category.as_deref()).any(|value| condition.values.contains(value))
        };
        self.untagged.iter().all(lacks) && self.tagged.iter().all(meets)
    }
}

/// An entity's values in a category. With no category, all its tags.
fn values_in<'r>(record: &'r Record, category: Option<&'r str>) -> impl Iterator<Item = &'r String> {
    record
        .tags
        .iter()
        .filter(move |(own, _)| category.is_none_or(|category| category == own))
        .map(|(_, value)| value)
}

/// A search for entities by a part of their name or address.
pub(super) struct NameSearch {
    folded_text: String,
    /// The entity of the text, if that is a pasted address. Prefixes have no scheme and no `www`, so they would not
    /// contain it.
    owner: Option<Slot>,
}

impl NameSearch {
    pub fn new(text: &str, entities: &Entities) -> Self {
        let is_address = text.contains("://") || text.starts_with("www.");
        let owner = if is_address {
            key(text).and_then(|key| entities.boundaries().owner(&key))
        } else {
            None
        };
        Self {
            folded_text: folded(text),
            owner,
        }
    }

    pub fn finds(&self, slot: Slot, record: &Record) -> bool {
        let prefixes = record.prefixes.iter().map(|prefix| &prefix.text);
        let mut texts = prefixes.chain([&record.name]).chain(&record.start_pages);
        self.owner == Some(slot) || texts.any(|text| folded(text).contains(&self.folded_text))
    }
}
