//! What the user has decided about one entity.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use hashbrown::{HashMap, HashSet};
use linkweave_lru::Prefix;
use linkweave_lru::words::quoted;
use serde::{Deserialize, Serialize};

use crate::error::{ArgumentFault, Error, Result};
use crate::ids::EntityId;
use crate::prefixes::{as_url, stored_prefix};
use crate::warning::Cases;

/// The category of free tags.
pub(crate) const FREE: &str = "";

/// What the user has decided about an entity.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
#[expect(clippy::exhaustive_enums, reason = "Hyphe's files and ours have exactly these four")]
pub enum Status {
    /// The entity belongs in the corpus.
    In,
    /// The entity may belong in the corpus.
    Undecided,
    /// The entity does not belong in the corpus. The links to it are still counted.
    Out,
    /// A link led to the entity, and the user has decided nothing yet.
    #[default]
    Discovered,
}

impl Status {
    /// Every status.
    pub const ALL: [Self; 4] = [Self::In, Self::Undecided, Self::Out, Self::Discovered];

    /// The status in capitals, as Hyphe writes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::In => "IN",
            Self::Undecided => "UNDECIDED",
            Self::Out => "OUT",
            Self::Discovered => "DISCOVERED",
        }
    }

    /// Whether the links of such an entity count towards the indegrees of others.
    pub(crate) fn is_citing(self) -> bool {
        matches!(self, Self::In | Self::Undecided)
    }
}

impl FromStr for Status {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::ALL
            .into_iter()
            .find(|status| status.name().eq_ignore_ascii_case(text.trim()))
            .ok_or_else(|| ArgumentFault::UnknownStatus(text.to_owned()).into())
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// An entity as errors and warnings name it. It displays as `"Nasa.gov" (12)`.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct EntityLabel {
    /// The entity's id.
    pub id: EntityId,
    /// The entity's name.
    pub name: String,
}

impl fmt::Display for EntityLabel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", quoted(&self.name), self.id)
    }
}

/// A free tag, or a value in a category.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[expect(
    clippy::exhaustive_structs,
    reason = "a tag is its category and its value, and nothing else"
)]
pub struct Tag {
    /// `None` for a free tag.
    pub category: Option<String>,
    /// The tag itself.
    pub value: String,
}

impl Tag {
    /// A tag in no category. An entity can have any number of these.
    pub fn free(value: impl Into<String>) -> Self {
        Self {
            category: None,
            value: value.into(),
        }
    }

    /// A value in a category. An entity has at most one value in each category.
    pub fn in_category(category: impl Into<String>, value: impl Into<String>) -> Self {
        Self {
            category: Some(category.into()),
            value: value.into(),
        }
    }

    /// The category's name as the file has it.
    pub(crate) fn category(&self) -> &str {
        self.category.as_deref().unwrap_or(FREE)
    }
}

/// A prefix of an entity, as the file spells it. `by_rule` is true if a rule made it, and false if the user gave it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct HeldPrefix {
    pub text: String,
    pub by_rule: bool,
}

impl HeldPrefix {
    pub fn is(&self, prefix: &Prefix) -> bool {
        stored_prefix(&self.text).as_ref() == Some(prefix)
    }
}

/// An entity as the file has it.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Record {
    pub id: EntityId,
    pub name: String,
    pub status: Status,
    /// The user has edited it, so it stays even if no rule would make it.
    pub pinned: bool,
    /// It was merged into another entity, or lost its last prefix or page.
    pub gone: bool,
    pub merged_into: Option<EntityId>,
    /// If a rule made it and it is gone, the prefix that it had. It comes back when a rule wants that prefix again.
    pub retired_prefix: Option<String>,
    pub home_page: Option<String>,
    /// The tool that it was imported from had crawled it.
    pub crawled_elsewhere: bool,
    pub created: i64,
    pub modified: i64,
    pub prefixes: Vec<HeldPrefix>,
    pub start_pages: Vec<String>,
    /// Categories and values.
    pub tags: BTreeSet<(String, String)>,
}

impl Record {
    pub fn label(&self) -> EntityLabel {
        EntityLabel {
            id: self.id,
            name: self.name.clone(),
        }
    }
    /// Whether it exists only because a rule gives it to some page.
    pub fn is_automatic(&self) -> bool {
        self.is_untouched() && !self.gone
    }

    /// Whether only the rules have changed this entity. It may be gone.
    pub fn is_untouched(&self) -> bool {
        !self.pinned && self.status == Status::Discovered
    }

    /// The entity's own spelling of a prefix. An older file may spell it differently from this release.
    pub fn spelling_of(&self, prefix: &Prefix) -> Option<&HeldPrefix> {
        self.prefixes.iter().find(|held| held.is(prefix))
    }

    /// Adds prefixes as given by the user. A prefix that a rule had made now counts as given.
    pub fn add_prefixes<'p>(&mut self, prefixes: impl IntoIterator<Item = &'p Prefix>) {
        let mut positions: HashMap<_, _> = self.prefixes.iter().map(|held| held.text.clone()).zip(0..).collect();
        for text in prefixes.into_iter().map(Prefix::to_string) {
            let position = *positions.entry(text.clone()).or_insert(self.prefixes.len());
            match self.prefixes.get_mut(position) {
                Some(held) => held.by_rule = false,
                None => self.prefixes.push(HeldPrefix { text, by_rule: false }),
            }
        }
    }

    /// Removes a prefix in any spelling. The entity is gone if that was its last.
    pub fn remove_prefix(&mut self, prefix: &Prefix) {
        self.prefixes.retain(|held| !held.is(prefix));
        self.gone = self.prefixes.is_empty();
    }

    /// The entity's value in a category.
    pub fn value(&self, category: &str) -> Option<&str> {
        self.tags
            .iter()
            .find(|(known, _)| known == category)
            .map(|(_, value)| value.as_str())
    }

    /// Adds a tag. In a category, the value replaces any other.
    pub fn tag(&mut self, category: &str, value: &str) {
        self.tags.retain(|(known, _)| category == FREE || known != category);
        self.tags.insert((category.to_owned(), value.to_owned()));
    }

    /// Adds a tag, unless its category has another value. That value then stays, and the clash is noted.
    pub fn tag_unless_coded(&mut self, category: &str, value: &str, clashes: &mut Cases) {
        match self.value(category).filter(|&kept| category != FREE && kept != value) {
            Some(kept) => clashes.add(self.id, || {
                format!("{category} of {self} stays {}, not {}", quoted(kept), quoted(value))
            }),
            None => self.tag(category, value),
        }
    }

    pub fn add_start_pages<'u>(&mut self, urls: impl IntoIterator<Item = &'u String>) {
        let mut known: HashSet<_> = self.start_pages.iter().cloned().collect();
        for url in urls {
            if known.insert(url.clone()) {
                self.start_pages.push(url.clone());
            }
        }
    }

    /// The imported home page, or else the first start page, or else the first prefix as a URL.
    pub fn home(&self) -> Option<String> {
        match self.home_page.as_ref().or(self.start_pages.first()) {
            Some(url) => Some(url.clone()),
            None => self.prefixes.first().map(|prefix| as_url(&prefix.text)),
        }
    }
}

/// The same as its [label](Record::label).
impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.label().fmt(f)
    }
}
