//! Which entities, and which parts of their pages, a question is about.

use linkweave_pages::Zone;

use crate::ids::EntityId;
use crate::record::Status;
use crate::view::entity_filter::EntityFilter;

/// The text to look at. By default that is the content of every entity's pages, and not their menus and footers.
#[derive(Debug, Clone)]
#[must_use]
pub struct TextFilter {
    pub(super) entities: EntityFilter,
    pub(super) widest: Zone,
    pub(super) counts_repeats: bool,
}

impl Default for TextFilter {
    fn default() -> Self {
        Self {
            entities: EntityFilter::new(),
            widest: Zone::Aside,
            counts_repeats: false,
        }
    }
}

impl TextFilter {
    /// The default filter.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps the entities that have one of these statuses.
    pub fn statuses(self, statuses: &[Status]) -> Self {
        Self {
            entities: self.entities.statuses(statuses),
            ..self
        }
    }

    /// Keeps only these entities.
    pub fn ids(self, ids: &[EntityId]) -> Self {
        Self {
            entities: self.entities.ids(ids),
            ..self
        }
    }

    /// Keeps the entities that have one of these values, as [`EntityFilter::tagged`] does.
    pub fn tagged(self, category: Option<&str>, values: impl IntoIterator<Item: Into<String>>) -> Self {
        Self {
            entities: self.entities.tagged(category, values),
            ..self
        }
    }

    /// The widest zone to look at: [`Zone::Main`] for the main text alone, or [`Zone::Navigation`] for the whole page.
    /// Navigation is not indexed, so every page is then read.
    pub fn up_to(self, widest: Zone) -> Self {
        Self { widest, ..self }
    }

    /// Whether a block of content counts on every page of an entity that has it. By default it counts on one.
    pub fn repeats(self, counts_repeats: bool) -> Self {
        Self { counts_repeats, ..self }
    }
}
