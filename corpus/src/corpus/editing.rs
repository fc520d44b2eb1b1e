//! Editing entities and their boundaries.

use linkweave_lru::Boundary;

use super::Corpus;
use crate::curate::decisions;
use crate::curate::seed;
use crate::error::Result;
#[cfg(doc)]
use crate::error::{ArgumentFault, Error};
use crate::ids::EntityId;
use crate::record::Status;
use crate::step::{Action, Change};

/// Editing entities and their boundaries.
impl Corpus {
    /// Sets entities IN, UNDECIDED or OUT.
    ///
    /// # Errors
    ///
    /// [`ArgumentFault::SetDiscovered`] if the status is DISCOVERED.
    pub fn set_status(&self, ids: &[EntityId], status: Status) -> Result<Change> {
        self.session
            .edit(Action::SetStatus, |edit| decisions::set_status(edit, ids, status))
    }

    /// Gives an entity another name. Two entities may have the same name.
    ///
    /// # Errors
    ///
    /// [`ArgumentFault::EmptyName`] if the name is blank.
    pub fn rename(&self, id: EntityId, name: &str) -> Result<Change> {
        self.session
            .edit(Action::Rename, |edit| decisions::rename(edit, id, name))
    }

    /// Merges entities into another, with their prefixes, tags, start pages, jobs and imported links.
    ///
    /// If they have different values in a category, the value of `into` stays, with a warning.
    ///
    /// # Errors
    ///
    /// Only the [common errors](Self#common-errors).
    pub fn merge(&self, ids: &[EntityId], into: EntityId) -> Result<Change> {
        self.session
            .edit(Action::Merge, |edit| decisions::merge(edit, ids, into))
    }

    /// Gives an entity a prefix, and the pages under it. Any other entity that has the prefix loses it.
    ///
    /// # Errors
    ///
    /// [`Error::Argument`] if the prefix cannot be read, or if it is the only prefix of an entity that the user has
    /// edited.
    pub fn add_prefix(&self, id: EntityId, prefix: &str) -> Result<Change> {
        self.session
            .edit(Action::AddPrefix, |edit| decisions::add_prefix(edit, id, prefix))
    }

    /// Replaces one prefix by another, to make an entity wider or narrower.
    ///
    /// # Errors
    ///
    /// [`Error::Argument`] if no entity has `old`, or if [`add_prefix`](Self::add_prefix) would refuse `new`.
    pub fn move_prefix(&self, old: &str, new: &str) -> Result<Change> {
        self.session
            .edit(Action::MovePrefix, |edit| decisions::move_prefix(edit, old, new))
    }

    /// Takes a prefix from its entity. The entity is removed if it has no other prefix.
    ///
    /// The pages go to the entity with the next longest prefix, or to an entity that the rules make for them.
    ///
    /// # Errors
    ///
    /// [`Error::Argument`] if the prefix cannot be read, or if no entity has it.
    pub fn remove_prefix(&self, prefix: &str) -> Result<Change> {
        self.session
            .edit(Action::RemovePrefix, |edit| decisions::remove_prefix(edit, prefix))
    }

    /// Adds a page to start an entity's crawls from.
    ///
    /// # Errors
    ///
    /// [`Error::Argument`] if the URL cannot be read, or if the page is not in the entity.
    pub fn add_start_page(&self, id: EntityId, url: &str) -> Result<Change> {
        let change = self
            .session
            .edit(Action::AddStartPage, |edit| decisions::add_start_page(edit, id, url))?;
        self.crawls.remember_logins(seed::login(url));
        Ok(change)
    }

    /// Takes a start page from an entity.
    ///
    /// # Errors
    ///
    /// [`ArgumentFault::NoStartPage`] if the entity does not have this start page.
    pub fn remove_start_page(&self, id: EntityId, url: &str) -> Result<Change> {
        self.session.edit(Action::RemoveStartPage, |edit| {
            decisions::remove_start_page(edit, id, url)
        })
    }

    /// Sets how the pages under a prefix make entities. The prefix `*` stands for the default rule.
    ///
    /// # Errors
    ///
    /// [`Error::Argument`] if the prefix cannot be read, or if the rule would make entities wider than the prefix.
    pub fn add_rule(&self, prefix: &str, boundary: Boundary) -> Result<Change> {
        self.session
            .edit(Action::AddRule, |edit| decisions::add_rule(edit, prefix, boundary))
    }

    /// Removes a rule, and the entities that it made and that the user has not edited.
    ///
    /// # Errors
    ///
    /// [`Error::Argument`] if the prefix cannot be read, or has no rule.
    pub fn remove_rule(&self, prefix: &str) -> Result<Change> {
        self.session
            .edit(Action::RemoveRule, |edit| decisions::remove_rule(edit, prefix))
    }
}
