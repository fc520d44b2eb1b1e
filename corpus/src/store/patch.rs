//! What the history keeps of an edit, to undo it or to redo it. The names of the fields are part of the format.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Deserializer, Serialize};

use crate::ids::{EntityId, JobId};
use crate::record::{HeldPrefix, Record, Status};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Patch {
    pub entities: Vec<(EntityId, Fields)>,
    /// Each rule's prefix, and the name of its boundary or none.
    pub rules: BTreeMap<String, Option<String>>,
    /// For a redo, the values that the undo left. If they have changed since, the redo would overwrite a later edit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<Box<Patch>>,
    /// For a redo, this is set if the undo left entities IN because they had been crawled.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kept: Option<Box<Kept>>,
}

/// What a redo needs after an undo that could not take all of an edit back.
#[derive(Debug, Serialize, Deserialize)]
pub struct Kept {
    /// The patch that undoes the whole edit.
    pub way_back: Patch,
    /// The jobs that now count as having set the entities IN.
    pub jobs: Vec<JobId>,
}

/// Only the fields that an edit changed, so that taking it back leaves what a crawl has done since.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Fields {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Status>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pinned: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gone: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    merged_into: Option<Option<EntityId>>,
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "present")]
    home_page: Option<Option<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    crawled_elsewhere: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    created: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    modified: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prefixes: Option<Vec<HeldPrefix>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    start_pages: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tags: Option<BTreeSet<(String, String)>>,
}

/// Tells a field that is `null` from one that is not there.
fn present<'de, T: Deserialize<'de>, D: Deserializer<'de>>(source: D) -> Result<Option<T>, D::Error> {
    T::deserialize(source).map(Some)
}

impl Fields {
    /// The fields that turn `present` back into `former`.
    pub fn between(present: &Record, former: &Record) -> Self {
        fn if_changed<T: Clone + PartialEq>(present: &T, former: &T) -> Option<T> {
            (present != former).then(|| former.clone())
        }
        Self {
            name: if_changed(&present.name, &former.name),
            status: if_changed(&present.status, &former.status),
            pinned: if_changed(&present.pinned, &former.pinned),
            gone: if_changed(&present.gone, &former.gone),
            merged_into: if_changed(&present.merged_into, &former.merged_into),
            home_page: if_changed(&present.home_page, &former.home_page),
            crawled_elsewhere: if_changed(&present.crawled_elsewhere, &former.crawled_elsewhere),
            created: if_changed(&present.created, &former.created),
            modified: if_changed(&present.modified, &former.modified),
            prefixes: if_changed(&present.prefixes, &former.prefixes),
            start_pages: if_changed(&present.start_pages, &former.start_pages),
            tags: if_changed(&present.tags, &former.tags),
        }
    }

    /// Adds an entity's existence, status and prefixes.
    pub fn with_state_of(self, record: &Record) -> Self {
        Self {
            gone: Some(record.gone),
            status: Some(record.status),
            prefixes: Some(record.prefixes.clone()),
            ..self
        }
    }

    /// Adds every field of an entity that the user can edit.
    pub fn with_all_of(self, record: &Record) -> Self {
        Self {
            name: Some(record.name.clone()),
            home_page: Some(record.home_page.clone()),
            start_pages: Some(record.start_pages.clone()),
            tags: Some(record.tags.clone()),
            ..self.with_state_of(record)
        }
    }

    pub fn applied_to(&self, record: &Record) -> Record {
        fn either<T: Clone>(patched: &Option<T>, present: &T) -> T {
            patched.as_ref().unwrap_or(present).clone()
        }
        Record {
            id: record.id,
            name: either(&self.name, &record.name),
            status: either(&self.status, &record.status),
            pinned: either(&self.pinned, &record.pinned),
            gone: either(&self.gone, &record.gone),
            merged_into: either(&self.merged_into, &record.merged_into),
            retired_prefix: record.retired_prefix.clone(),
            home_page: either(&self.home_page, &record.home_page),
            crawled_elsewhere: either(&self.crawled_elsewhere, &record.crawled_elsewhere),
            created: either(&self.created, &record.created),
            modified: either(&self.modified, &record.modified),
            prefixes: either(&self.prefixes, &record.prefixes),
            start_pages: either(&self.start_pages, &record.start_pages),
            tags: either(&self.tags, &record.tags),
        }
    }

    /// Whether the fields say if the entity exists.
    pub fn sets_existence(&self) -> bool {
        self.gone.is_some()
    }

    /// Whether an entity has these values. It ignores the fields that every edit changes, and the changes that rules
    /// and crawls made.
    pub fn fit(&self, record: &Record) -> bool {
        let mut expected = Record {
            pinned: record.pinned,
            modified: record.modified,
            ..self.applied_to(record)
        };
        if !record.pinned {
            expected.status = record.status;
            expected.prefixes.clone_from(&record.prefixes);
        }
        expected == *record
    }
}
