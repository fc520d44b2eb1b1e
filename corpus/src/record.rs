//! What was decided of one entity.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use hashbrown::{HashMap, HashSet};
use linkweave_lru::Prefix;
use linkweave_lru::words::quoted;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::ids::EntityId;
use crate::prefixes::{as_url, stored};
use crate::warning::Cases;

/// The category of free tags.
pub(crate) const FREE: &str = "";

/// What the user has decided of an entity.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Status {
    /// It belongs in the corpus.
    In,
    /// It may.
    Undecided,
    /// It does not, though its citations are still counted.
    Out,
    /// Nothing yet: a link led to it.
    #[default]
    Discovered,
}

impl Status {
    /// All four.
    pub const ALL: [Self; 4] = [Self::In, Self::Undecided, Self::Out, Self::Discovered];

    /// In capitals, as Hyphe has it.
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
        let unknown = || {
            Error::Argument(format!(
                "{} is not a status: they are IN, UNDECIDED, OUT and DISCOVERED",
                quoted(text)
            ))
        };
        Self::ALL
            .into_iter()
            .find(|status| status.name().eq_ignore_ascii_case(text.trim()))
            .ok_or_else(unknown)
    }
}

/// A free tag, or a value in a category.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Tag {
    /// `None` for a free tag.
    pub category: Option<String>,
    /// The tag itself.
    pub value: String,
}

impl Tag {
    pub(crate) fn category(&self) -> &str {
        self.category.as_deref().unwrap_or(FREE)
    }
}

/// A prefix in its one spelling, and whether a rule made it rather than the user.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Held {
    pub text: String,
    pub by_rule: bool,
}

impl Held {
    pub fn is(&self, prefix: &Prefix) -> bool {
        stored(&self.text).as_ref() == Some(prefix)
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Record {
    pub id: EntityId,
    pub name: String,
    pub status: Status,
    /// The user has edited it, so it stays even if no rule would make it.
    pub pinned: bool,
    pub gone: bool,
    pub merged_into: Option<EntityId>,
    /// If a rule made it and it is gone, the prefix that it had. It comes back when a rule wants that prefix again.
    pub retired_prefix: Option<String>,
    pub home_page: Option<String>,
    pub crawled_elsewhere: bool,
    pub created: i64,
    pub modified: i64,
    pub prefixes: Vec<Held>,
    pub start_pages: Vec<String>,
    /// Categories and values.
    pub tags: BTreeSet<(String, String)>,
}

impl Record {
    /// Whether it exists only because a rule gives it to some page.
    pub fn is_automatic(&self) -> bool {
        self.is_untouched() && !self.gone
    }

    /// Whether the rules alone have made it what it is, be it there or gone.
    pub fn is_untouched(&self) -> bool {
        !self.pinned && self.status == Status::Discovered
    }

    /// How it holds a prefix, which an older file may spell in another way than we now do.
    pub fn spelling_of(&self, prefix: &Prefix) -> Option<&Held> {
        self.prefixes.iter().find(|held| held.is(prefix))
    }

    /// Makes prefixes the user's own.
    pub fn hold<'p>(&mut self, prefixes: impl IntoIterator<Item = &'p Prefix>) {
        let mut positions: HashMap<_, _> = self.prefixes.iter().map(|held| held.text.clone()).zip(0..).collect();
        for text in prefixes.into_iter().map(Prefix::to_string) {
            let position = *positions.entry(text.clone()).or_insert(self.prefixes.len());
            match self.prefixes.get_mut(position) {
                Some(held) => held.by_rule = false,
                None => self.prefixes.push(Held { text, by_rule: false }),
            }
        }
    }

    pub fn value(&self, category: &str) -> Option<&str> {
        self.tags
            .iter()
            .find(|(known, _)| known == category)
            .map(|(_, value)| value.as_str())
    }

    /// In a category, it takes the place of any other value.
    pub fn tag(&mut self, category: &str, value: &str) {
        self.tags.retain(|(known, _)| category == FREE || known != category);
        self.tags.insert((category.to_owned(), value.to_owned()));
    }

    /// As [`tag`](Self::tag), but a value already there stays, and the clash is noted.
    pub fn tag_unless_coded(&mut self, category: &str, value: &str, clashes: &mut Cases) {
        match self.value(category).filter(|&kept| category != FREE && kept != value) {
            Some(kept) => clashes.add(|| format!("{category} of {self} stays {}, not {}", quoted(kept), quoted(value))),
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

    pub fn home(&self) -> Option<String> {
        let of_prefix = || Some(as_url(&self.prefixes.first()?.text));
        self.home_page
            .clone()
            .or_else(|| self.start_pages.first().cloned())
            .or_else(of_prefix)
    }
}

/// `"Nasa.gov" (12)`.
impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", quoted(&self.name), self.id)
    }
}
