//! Keeps the pages' owners and the automatic entities in step with an edit.

use linkweave_lru::Prefix;

use super::Edit;
use crate::curate::settle::{self, Unsettled};
use crate::error::Result;
use crate::ids::PageId;
use crate::prefixes::stored_prefix;
use crate::record::{HeldPrefix, Record};

impl Edit<'_> {
    /// Call this before adding captures or noting pages.
    pub fn prepare_pages(&mut self) -> Result<()> {
        self.has_changed_pages = true;
        self.view.pages.load_all(self.db)
    }

    /// Indexes the captures that were added, and makes the entities that the rules want for their pages.
    pub fn index_new_captures(&mut self) -> Result<()> {
        let pages = self.view.pages.index_new_captures(self.db)?;
        self.place_new_pages(&pages)
    }

    /// Makes the entities that the rules want for these pages, and gives each page its owner.
    pub fn place_new_pages(&mut self, pages: &[PageId]) -> Result<()> {
        for prefix in settle::wanted(self.view, self.db, pages)?.unheld {
            self.discover(&prefix);
        }
        let former_owners: Vec<_> = pages.iter().map(|&page| self.view.pages.owner(page)).collect();
        self.view.pages.place(self.db, pages, self.view.entities.boundaries())?;

        // A page may change owner once it has been read, and leave an automatic entity with no page.
        for (&page, former) in pages.iter().zip(former_owners) {
            if self.view.pages.owner(page) != former
                && let Some(record) = self.view.entities.owner(former)
                && record.is_automatic()
            {
                self.unsettled.add_all(&record.prefixes);
                self.before.entry(former).or_insert_with(|| record.clone());
            }
        }
        Ok(())
    }

    /// Asks for the index to be saved with this transaction, so that no program needs to index its captures again.
    pub fn save_index(&mut self) {
        self.saves_index = true;
    }

    /// Makes the index again from nothing. That is needed after captures are hidden or shown.
    pub fn rebuild_index(&mut self) -> Result<()> {
        self.has_changed_pages = true;
        self.saves_index = true;
        self.db.progress.begin("indexing the corpus", "pages", None)?;
        self.view.pages.clear_index(self.db)?;
        self.view.pages.index_new_captures(self.db)?;
        self.unsettled = Unsettled::All;
        self.settle()?;
        Ok(())
    }

    /// Updates the automatic entities of an older file to the present table of sites.
    pub fn apply_table_of_sites(&mut self) -> Result<()> {
        for (slot, record) in settle::respelt(self.entities()) {
            self.replace(slot, record);
        }
        self.rebuild_index()
    }

    /// After a change of prefixes or rules, makes the automatic entities those that the rules want, and gives each page
    /// its owner. Returns how many pages moved.
    pub fn settle(&mut self) -> Result<usize> {
        let unsettled = std::mem::take(&mut self.unsettled);
        if unsettled.is_empty() {
            return Ok(0);
        }
        self.view.catch_up(self.db)?;
        let plan = settle::plan(self.view, self.db, &unsettled, self.before.keys().copied())?;
        for slot in plan.idle {
            self.update(slot, |record| {
                record.gone = true;
                record.prefixes.clear();
            });
        }
        for prefix in &plan.unheld {
            self.discover(prefix);
        }
        self.unsettled = Unsettled::default();

        // Other programs may have captures that the saved index lacks. A new index tells them that pages have moved.
        self.saves_index |= !plan.pages.is_empty();
        self.view
            .pages
            .place(self.db, &plan.pages, self.view.entities.boundaries())
    }

    /// Makes the automatic entity of a prefix, unless an entity has that prefix. No page is matched again.
    fn discover(&mut self, prefix: &Prefix) {
        let boundaries = self.entities().boundaries();
        let mut text = prefix.to_string();
        if stored_prefix(&text).as_ref() != Some(prefix) {
            // A host with an empty label has no other spelling.
            text = format!("only:{}", prefix.host());
        }
        if boundaries.holder(prefix).is_some()
            || stored_prefix(&text).is_none_or(|own| boundaries.holder(&own).is_some())
        {
            return;
        }

        let slot = match self.entities().retired_with(&text) {
            Some(retired) => retired,
            None => self.create(prefix.name(), None),
        };
        let prefixes = vec![HeldPrefix { text, by_rule: true }];
        let record = Record {
            gone: false,
            retired_prefix: None,
            prefixes,
            ..self.entity(slot).clone()
        };
        let (former, _) = self.view.entities.replace(slot, record);
        self.before.entry(slot).or_insert(former);
    }
}
