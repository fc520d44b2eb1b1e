//! What the user asks to be taken from archive files.

use linkweave_pages::Url;
use linkweave_prefix_trie::UrlMatcher;

use crate::error::{ArgumentFault, Result};
use crate::ids::EntityId;
use crate::record::Status;
use crate::store::captures::Keep;
use crate::view::boundaries::Boundaries;
use crate::view::entities::Entities;
use crate::view::entity_filter::EntityFilter;

/// What to take from archive files. A page must meet every condition that is given. By default every page is taken,
/// with its text.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct WarcOptions<'a> {
    scope: Option<&'a UrlMatcher>,
    entities: Option<EntityFilter>,
    text: Option<bool>,
    html: bool,
}

impl<'a> WarcOptions<'a> {
    /// The default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes only the pages under these prefixes.
    pub fn scope(self, prefixes: &'a UrlMatcher) -> Self {
        Self {
            scope: Some(prefixes),
            ..self
        }
    }

    /// Takes only the pages of these entities, and not those of the entities nested in them.
    pub fn entities(mut self, ids: &[EntityId]) -> Self {
        self.entities = Some(self.entities.unwrap_or_default().ids(ids));
        self
    }

    /// Takes only the pages of the entities that now have one of these statuses.
    pub fn statuses(mut self, statuses: &[Status]) -> Self {
        self.entities = Some(self.entities.unwrap_or_default().statuses(statuses));
        self
    }

    /// Whether each page's text is kept, as it is by default. With `true`, stored captures that lack it get it.
    pub fn text(self, is_wanted: bool) -> Self {
        Self {
            text: Some(is_wanted),
            ..self
        }
    }

    /// Whether each page's markup is kept. With `true`, stored captures that lack it get it.
    pub fn html(self, is_wanted: bool) -> Self {
        Self {
            html: is_wanted,
            ..self
        }
    }

    pub(super) fn keep(&self) -> Keep {
        Keep {
            text: self.text != Some(false),
            html: self.html,
        }
    }

    /// The parts that the user asked for. A stored capture that lacks one is taken again.
    pub(super) fn required(&self) -> Keep {
        Keep {
            text: self.text == Some(true),
            html: self.html,
        }
    }

    pub(super) fn scope_in(&self, entities: &Entities) -> Result<Scope<'a>> {
        let mut is_chosen = None;
        if let Some(filter) = &self.entities {
            let mask = filter.mask(entities)?;
            if !mask.contains(&true) {
                return Err(ArgumentFault::NoEntityChosen.into());
            }
            is_chosen = Some(mask);
        }
        Ok(Scope {
            prefixes: self.scope,
            is_chosen,
            boundaries: entities.boundaries().clone(),
        })
    }
}

/// The URLs that are to be taken, by the boundaries as they were when the call began.
pub(super) struct Scope<'a> {
    prefixes: Option<&'a UrlMatcher>,
    /// For each slot, whether its entity is chosen. `None` means that any entity will do.
    is_chosen: Option<Vec<bool>>,
    boundaries: Boundaries,
}

impl Scope<'_> {
    pub fn admits(&self, url: &Url) -> bool {
        let is_of_an_entity = |is_chosen: &Vec<bool>| {
            self.boundaries
                .owner_if_fetched(url.as_str())
                .is_some_and(|owner| is_chosen[owner as usize])
        };
        self.prefixes
            .is_none_or(|prefixes| prefixes.find_live(url.as_str()).is_some())
            && self.is_chosen.as_ref().is_none_or(is_of_an_entity)
    }

    /// Whether the user has shown interest in a URL's site, by a scope or by an entity.
    pub fn names(&self, url: &Url) -> bool {
        let is_given = self.prefixes.is_some() || self.is_chosen.is_some();
        if is_given {
            self.admits(url)
        } else {
            self.boundaries.decided_owner(url.as_str()).is_some()
        }
    }
}
