//! Telling which category of tags a name means.

use hashbrown::{HashMap, HashSet};
use linkweave_lru::words::folded;

use super::entities::Entities;
use crate::record::{FREE, Tag};

/// The category that a name means: one that is spelt so, else one that differs only in letter case or accents, else a
/// new one.
pub fn category_named(entities: &Entities, name: &str) -> String {
    let name = name.trim();
    let known = entities.categories();
    if name == FREE || known.contains(name) {
        return name.to_owned();
    }
    let wanted = folded(name);
    known.into_iter().find(|category| folded(category) == wanted).unwrap_or(name).to_owned()
}

/// The categories that the columns of one table mean.
pub struct TableCategories<'t>(HashMap<&'t str, String>);

impl<'t> TableCategories<'t> {
    pub fn new(entities: &Entities, tags: impl IntoIterator<Item = &'t Tag>) -> Self {
        let names: HashSet<_> = tags.into_iter().map(|tag| tag.category().trim()).collect();
        let mut spellings = HashMap::<String, usize>::new();
        for name in &names {
            *spellings.entry(folded(name)).or_default() += 1;
        }
        let mut meant = HashMap::new();
        for name in names {
            // A table that has both `Type` and `type` means two categories.
            if spellings[&folded(name)] == 1 {
                meant.insert(name, category_named(entities, name));
            }
        }
        Self(meant)
    }

    pub fn of<'a>(&'a self, tag: &'a Tag) -> &'a str {
        let name = tag.category().trim();
        self.0.get(name).map_or(name, String::as_str)
    }
}
