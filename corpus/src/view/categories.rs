//! Finds the category of tags that a name means.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};
use linkweave_lru::words::folded;

use super::entities::Entities;
use crate::record::{FREE, Tag};

/// The category that a name means. An exact match comes first, then one that differs only in letter case or accents.
/// Otherwise the name is that of a new category.
pub fn category_named(entities: &Entities, name: &str) -> String {
    spelling_among(&entities.categories(), name.trim())
}

fn spelling_among(known: &BTreeSet<&str>, name: &str) -> String {
    if name == FREE || known.contains(name) {
        return name.to_owned();
    }
    let wanted = folded(name);
    let alike = known.iter().copied().find(|category| folded(category) == wanted);
    alike.unwrap_or(name).to_owned()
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
        // Listing the categories takes a pass over all the entities.
        let known = if names.is_empty() {
            BTreeSet::new()
        } else {
            entities.categories()
        };
        let mut meant = HashMap::new();
        for name in names {
            // A table that has both `Type` and `type` means two categories.
            if spellings[&folded(name)] == 1 {
                meant.insert(name, spelling_among(&known, name));
            }
        }
        Self(meant)
    }

    pub fn of<'a>(&'a self, tag: &'a Tag) -> &'a str {
        let name = tag.category().trim();
        self.0.get(name).map_or(name, String::as_str)
    }
}
