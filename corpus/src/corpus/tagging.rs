//! Tagging entities.

use super::Corpus;
use crate::curate::tags::{self, Coding};
use crate::error::Result;
#[cfg(doc)]
use crate::error::{ArgumentFault, Error};
use crate::ids::EntityId;
use crate::step::{Action, Change};

/// Tagging entities.
impl Corpus {
    /// Gives entities free tags, or one value in a category.
    ///
    /// Here and elsewhere, a category's name may be written in any letter case, and with or without its accents.
    ///
    /// # Errors
    ///
    /// [`Error::Argument`] if a value or the category's name is blank, or if a category is not given exactly one value.
    pub fn tag(&self, ids: &[EntityId], values: &[&str], category: Option<&str>) -> Result<Change> {
        self.session
            .edit(Action::Tag, |edit| tags::tag(edit, ids, values, category))
    }

    /// Removes these free tags from entities, or these values of a category. If `values` is empty, removes all of them.
    ///
    /// # Errors
    ///
    /// [`ArgumentFault::EmptyCategory`] if the category's name is blank.
    pub fn untag(&self, ids: &[EntityId], values: &[&str], category: Option<&str>) -> Result<Change> {
        self.session
            .edit(Action::Untag, |edit| tags::untag(edit, ids, values, category))
    }

    /// Fills the category `into` from the values of another category, by pairs of an old value and a new one.
    ///
    /// `default` is given for values that `mapping` lacks, and to IN entities that have no value. With no default,
    /// those entities are left as they are.
    ///
    /// # Errors
    ///
    /// [`Error::Argument`] if `category` does not exist, or if either name is blank.
    pub fn recode(
        &self,
        category: &str,
        into: &str,
        mapping: &[(&str, &str)],
        default: Option<&str>,
    ) -> Result<Change> {
        self.session.edit(Action::Recode, |edit| {
            tags::recode(edit, category, into, mapping, default)
        })
    }

    /// Tags entities, by default the IN ones, with the suffix of their home page's host: `edu`, `gov`, `gov.au`.
    /// A value already in the category stays.
    ///
    /// # Errors
    ///
    /// [`ArgumentFault::EmptyCategory`] if the category's name is blank.
    pub fn tag_by_tld(&self, ids: Option<&[EntityId]>, category: &str) -> Result<Change> {
        self.session
            .edit(Action::TagByTld, |edit| tags::tag_by_tld(edit, ids, category))
    }

    /// Gives each of several entities its own tags, in one edit.
    ///
    /// # Errors
    ///
    /// [`Error::Item`] if a coding does not name exactly one entity, has an empty tag, or contradicts an earlier
    /// coding.
    pub fn set_tags(&self, codings: &[Coding]) -> Result<Change> {
        self.session.edit(Action::SetTags, |edit| tags::set_tags(edit, codings))
    }
}
