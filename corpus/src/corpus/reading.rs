//! Reading entities, pages, links and networks.

use std::collections::BTreeMap;

use linkweave_lru::Boundary;
use linkweave_pages::page_address;

use super::Corpus;
#[cfg(doc)]
use crate::error::Error;
use crate::error::{ArgumentFault, Result};
use crate::ids::EntityId;
use crate::prefixes::ANYWHERE;
use crate::rows::Rows;
use crate::store;
use crate::view::entity_filter::EntityFilter;
use crate::view::entity_list::{self, EntityList, Overview};
use crate::view::link_list::{Link, LinkCursor, LinkFilter};
use crate::view::network::GraphFilter;
use crate::view::network::{self, EntityNetwork, PageNetwork};
use crate::view::page_list::{self, Page, PageCursor, PageFilter, StoredCapture};
use crate::view::tie_list::{self, EntityTies};
use crate::warning::Warning;

/// Reading entities, pages, links and networks.
impl Corpus {
    /// A number that grows with each edit and each save of a crawl, by any program. It is quick to read.
    ///
    /// # Errors
    ///
    /// Only the [common errors](Self#common-errors).
    pub fn revision(&self) -> Result<i64> {
        self.session.read(|view, _| Ok(view.revision()))
    }

    /// The names of the categories of tags, sorted.
    ///
    /// # Errors
    ///
    /// Only the [common errors](Self#common-errors).
    pub fn categories(&self) -> Result<Vec<String>> {
        self.session.read(|view, _| Ok(view.entities.category_names()))
    }

    /// Counts the corpus's entities, pages, links and jobs.
    ///
    /// # Errors
    ///
    /// Only the [common errors](Self#common-errors).
    pub fn overview(&self) -> Result<Overview> {
        self.session.read(entity_list::overview)
    }

    /// Lists the entities that pass a filter.
    ///
    /// # Errors
    ///
    /// [`ArgumentFault::NoCategory`] if the filter asks for values in a category that does not exist.
    pub fn entities(&self, filter: &EntityFilter) -> Result<EntityList> {
        self.session.read(|view, db| entity_list::list(view, db, filter))
    }

    /// Finds each URL's entity, which is the one with the longest prefix that covers the URL.
    ///
    /// # Errors
    ///
    /// Only the [common errors](Self#common-errors). A URL that cannot be read gives `None`.
    pub fn entities_of<'u>(&self, urls: impl IntoIterator<Item = &'u str>) -> Result<Vec<Option<EntityId>>> {
        self.session.read(|view, _| {
            let owner = |url| Some(view.entities.get(view.entities.boundaries().owner_of(url)?).id);
            Ok(urls.into_iter().map(owner).collect())
        })
    }

    /// Finds the entity that each id stands for now. After a merge, that is the entity that it was merged into.
    ///
    /// # Errors
    ///
    /// Only the [common errors](Self#common-errors). An unknown id gives `None`.
    pub fn entities_with_ids(&self, ids: &[EntityId]) -> Result<Vec<Option<EntityId>>> {
        self.session.read(|view, _| {
            let present = |&id| Some(view.entities.get(view.entities.current_slot(id)?).id);
            Ok(ids.iter().map(present).collect())
        })
    }

    /// Lists the entities that cite one entity, and those that it cites.
    ///
    /// # Errors
    ///
    /// Only the [common errors](Self#common-errors).
    pub fn ties(&self, id: EntityId) -> Result<EntityTies> {
        self.session.read(|view, db| tie_list::ties_of(view, db, id))
    }

    /// For each of these entities, counts the others that it cites or is cited by. Only IN and UNDECIDED entities count
    /// as citing.
    ///
    /// # Errors
    ///
    /// Only the [common errors](Self#common-errors).
    pub fn neighbours(&self, ids: &[EntityId]) -> Result<Vec<u32>> {
        self.session.read(|view, db| network::neighbours(view, db, ids))
    }

    /// The prefixes that the user gave, without those that a rule made. A matcher of the corpus's prefixes needs this
    /// list to agree with [`entities_of`](Self::entities_of).
    ///
    /// # Errors
    ///
    /// Only the [common errors](Self#common-errors).
    pub fn given_prefixes(&self) -> Result<Vec<String>> {
        self.session.read(|view, _| {
            let all = view.entities.existing().flat_map(|(_, record)| &record.prefixes);
            let given = all.filter(|prefix| !prefix.by_rule);
            Ok(given.map(|prefix| prefix.text.clone()).collect())
        })
    }

    /// The user's rules by their prefixes, and the default rule under `*`. The built-in ones are not listed.
    ///
    /// # Errors
    ///
    /// Only the [common errors](Self#common-errors).
    pub fn rules(&self) -> Result<BTreeMap<String, Boundary>> {
        let mut rules = self.session.read(|view, _| Ok(view.entities.rules().clone()))?;
        rules.entry(ANYWHERE.to_owned()).or_insert(Boundary::Domain);
        Ok(rules)
    }

    /// Lists the pages that pass a filter, the most cited first.
    ///
    /// # Errors
    ///
    /// Only the [common errors](Self#common-errors).
    pub fn pages(&self, filter: &PageFilter) -> Result<Rows<Page>> {
        let cursor = self.session.read(|view, db| PageCursor::new(view, db, filter))?;
        Ok(Rows::of_pages(self.session.clone(), cursor))
    }

    /// Lists the captures of a page, oldest first, with any text and markup. Captures that were undone are left out.
    ///
    /// # Errors
    ///
    /// [`ArgumentFault::UnreadablePageUrl`] if `url` is not a web URL.
    pub fn captures(&self, url: &str) -> Result<Vec<StoredCapture>> {
        let url = page_address(url).map_err(ArgumentFault::UnreadablePageUrl)?;
        self.session
            .read(|view, db| page_list::captures(view, db, url.as_str()))
    }

    /// Lists the links between pages that pass a filter, sorted by their source's URL.
    ///
    /// # Errors
    ///
    /// Only the [common errors](Self#common-errors).
    pub fn links(&self, filter: &LinkFilter) -> Result<Rows<Link>> {
        let cursor = self.session.read(|view, db| {
            let cursor = LinkCursor::new(view, db, filter)?;
            if cursor.has_no_source() && store::imported::any_in_force(db, self.session.period())? {
                self.session.monitor.warn(Warning::OnlyImportedLinks);
            }
            let pages = cursor.unplaced_sources(db)?;
            if pages > 0 {
                self.session.monitor.warn(Warning::PagesWithNoPlaces(pages));
            }
            Ok(cursor)
        })?;
        Ok(Rows::of_links(self.session.clone(), cursor))
    }

    /// Builds the network of the entities that pass a filter.
    ///
    /// # Errors
    ///
    /// [`ArgumentFault::NoCategory`] if the filter names a category that does not exist. [`Error::Graph`] if the
    /// network is too large.
    pub fn graph(&self, filter: &GraphFilter) -> Result<EntityNetwork> {
        self.session
            .read(|view, db| network::of_entities(view, db, filter, &self.session.monitor))
    }

    /// Builds the network of the pages in the entities that pass a filter.
    ///
    /// # Errors
    ///
    /// The errors of [`graph`](Self::graph).
    pub fn page_graph(&self, filter: &GraphFilter) -> Result<PageNetwork> {
        self.session.read(|view, db| network::of_pages(view, db, filter))
    }
}
