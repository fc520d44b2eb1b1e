//! One entity, and its rows in the file.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;

use linkweave_lru::Prefix;
use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};

use super::boundaries::{as_url, stored};
use super::file::{damaged, each_row, text};
use crate::job::{Cases, quoted};
use crate::{Error, Result};

/// An entity's number. None is given twice in a corpus.
pub type Id = i64;

/// The category of free tags.
pub(super) const FREE: &str = "";

/// What the user has decided of an entity.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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
        ["IN", "UNDECIDED", "OUT", "DISCOVERED"][self as usize]
    }
}

impl FromStr for Status {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let unknown =
            || Error::Argument(format!("{} is not a status: they are IN, UNDECIDED, OUT and DISCOVERED", quoted(text)));
        Self::ALL.into_iter().find(|status| status.name().eq_ignore_ascii_case(text.trim())).ok_or_else(unknown)
    }
}

/// A prefix in its one spelling, and whether a rule made it rather than the user.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Held {
    pub text: String,
    pub by_rule: bool,
}

impl Held {
    pub fn is(&self, prefix: &Prefix) -> bool {
        stored(&self.text).as_ref() == Some(prefix)
    }
}

/// The history keeps former values under the names of these fields, which are thus part of the format.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Entity {
    pub id: Id,
    pub name: String,
    pub status: Status,
    pub pinned: bool,
    pub gone: bool,
    pub merged_into: Option<Id>,
    pub home_page: Option<String>,
    pub crawled_elsewhere: bool,
    pub created: i64,
    pub modified: i64,
    pub prefixes: Vec<Held>,
    pub start_pages: Vec<String>,
    /// Categories and values.
    pub tags: BTreeSet<(String, String)>,
}

impl Entity {
    /// Whether it exists only because a rule gives it to some page.
    pub fn is_automatic(&self) -> bool {
        !self.pinned && !self.gone && self.status == Status::Discovered
    }

    /// How it holds a prefix, which an older file may spell in another way than we now do.
    pub fn spelling_of(&self, prefix: &Prefix) -> Option<&Held> {
        self.prefixes.iter().find(|held| held.is(prefix))
    }

    pub fn values<'a>(&'a self, category: &str) -> impl Iterator<Item = &'a str> {
        self.tags.iter().filter(move |(known, _)| known == category).map(|(_, value)| value.as_str())
    }

    pub fn value(&self, category: &str) -> Option<&str> {
        self.values(category).next()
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
        let mut known: hashbrown::HashSet<_> = self.start_pages.iter().cloned().collect();
        self.start_pages.extend(urls.into_iter().filter(|&url| known.insert(url.clone())).cloned());
    }

    pub fn home(&self) -> Option<String> {
        let of_prefix = || Some(as_url(&self.prefixes.first()?.text));
        self.home_page.clone().or_else(|| self.start_pages.first().cloned()).or_else(of_prefix)
    }

    /// Writes what differs from `before`.
    pub fn save(&self, before: &Self, db: &Connection) -> Result<()> {
        let Self {
            id, name, status, pinned, gone, merged_into, home_page, crawled_elsewhere, created, modified, ..
        } = self;
        db.prepare_cached("REPLACE INTO entities VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?.execute(params![
            id,
            name,
            status.name(),
            pinned,
            gone,
            merged_into,
            home_page,
            crawled_elsewhere,
            created,
            modified
        ])?;
        if self.prefixes != before.prefixes {
            db.prepare_cached("DELETE FROM prefixes WHERE entity = ?")?.execute([id])?;
            let mut insert = db.prepare_cached("INSERT INTO prefixes VALUES (?, ?, ?, ?)")?;
            (0..)
                .zip(&self.prefixes)
                .try_for_each(|(at, held): (i64, _)| insert.execute((id, at, &held.text, held.by_rule)).map(drop))?;
        }
        if self.start_pages != before.start_pages {
            db.prepare_cached("DELETE FROM start_pages WHERE entity = ?")?.execute([id])?;
            let mut insert = db.prepare_cached("INSERT INTO start_pages VALUES (?, ?, ?)")?;
            (0..).zip(&self.start_pages).try_for_each(|(at, url): (i64, _)| insert.execute((id, at, url)).map(drop))?;
        }
        for (category, value) in before.tags.difference(&self.tags) {
            db.prepare_cached("DELETE FROM tags WHERE entity = ? AND category = ? AND value = ?")?
                .execute((id, category, value))?;
        }
        for (category, value) in self.tags.difference(&before.tags) {
            db.prepare_cached("INSERT INTO tags VALUES (?, ?, ?)")?.execute((id, category, value))?;
        }
        Ok(())
    }

    /// Every entity, by id.
    pub fn load_all(db: &Connection) -> Result<Vec<Self>> {
        let mut entities = Vec::new();
        each_row(db, "SELECT * FROM entities ORDER BY id", |row| {
            entities.push(Self {
                id: row.get(0)?,
                name: row.get(1)?,
                status: text(row, 2)?.parse().map_err(|_| damaged("a status is unknown"))?,
                pinned: row.get(3)?,
                gone: row.get(4)?,
                merged_into: row.get(5)?,
                home_page: row.get(6)?,
                crawled_elsewhere: row.get(7)?,
                created: row.get(8)?,
                modified: row.get(9)?,
                ..Self::default()
            });
            Ok(())
        })?;
        let ids: Vec<_> = entities.iter().map(|entity| entity.id).collect();
        let owner =
            |row: &rusqlite::Row<'_>| ids.binary_search(&row.get(0)?).map_err(|_| damaged("an entity is missing"));
        each_row(db, "SELECT entity, prefix, by_rule FROM prefixes ORDER BY entity, position", |row| {
            entities[owner(row)?].prefixes.push(Held { text: row.get(1)?, by_rule: row.get(2)? });
            Ok(())
        })?;
        each_row(db, "SELECT entity, url FROM start_pages ORDER BY entity, position", |row| {
            entities[owner(row)?].start_pages.push(row.get(1)?);
            Ok(())
        })?;
        each_row(db, "SELECT entity, category, value FROM tags", |row| {
            entities[owner(row)?].tags.insert((row.get(1)?, row.get(2)?));
            Ok(())
        })?;
        Ok(entities)
    }
}

/// `"Nasa.gov" (12)`.
impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", quoted(&self.name), self.id)
    }
}
