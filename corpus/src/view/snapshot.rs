//! A snapshot of what a corpus shows in one period, to compare with that of another period.

use hashbrown::{HashMap, HashSet};
use linkweave_linkgraph::Graph;
use linkweave_pages::{Place, Source};

use super::index::cited_pages;
use super::network::{graph_of, placed_citations};
use super::pages::{NOBODY, UNSEEN};
use super::state::View;
use crate::error::Result;
use crate::ids::{PageId, Slot};
use crate::period::Period;
use crate::store::Db;
use crate::store::captures::CaptureRow;
use crate::warning::Monitor;

pub struct Snapshot {
    pub period: Period,
    /// The captures that count, by page.
    copies: Vec<CaptureRow>,
    /// For each page, its entity's slot.
    owners: Vec<Slot>,
    destinations: Vec<PageId>,
    place: Option<Place>,
    /// The network of the entities that were asked for, in their order.
    pub graph: Graph,
    /// The weights of the imported links in the graph, by source and target.
    pub imported: HashMap<(Slot, Slot), u32>,
}

impl Snapshot {
    /// With a `place`, only the links in that part of their pages count.
    pub fn new(view: &mut View, db: Db<'_>, slots: &[Slot], place: Option<Place>, monitor: &Monitor) -> Result<Self> {
        let placed = placed_citations(view, db, place, monitor)?;
        let (mut ties, _) = view.network(db)?;
        if let Some(citations) = &placed {
            ties = ties.with_only(citations);
        }
        let graph = graph_of(&ties, slots)?;
        let mut imported = HashMap::new();
        for &source in slots {
            for &(target, weight) in ties.imported_by(source) {
                *imported.entry((source, target)).or_default() += weight;
            }
        }
        Ok(Self {
            period: view.pages.period(),
            copies: view.pages.counting_copies(db, view.pages.period())?,
            owners: view.pages.owners().to_vec(),
            destinations: view.pages.destinations().to_vec(),
            place,
            graph,
            imported,
        })
    }

    /// Whether a copy shows all of its page's links that count in this snapshot.
    pub fn has_all_links(&self, copy: &CaptureRow) -> bool {
        copy.summary.is_whole_page() && (self.place.is_none() || copy.summary.source != Source::Wat)
    }

    /// Makes room for the pages that were added to the file before a later snapshot was taken.
    pub fn grow_to(&mut self, later: &Self) {
        self.destinations
            .extend(self.destinations.len() as PageId..later.destinations.len() as PageId);
    }

    /// The entities that gain or lose a link only because a page redirects differently in another snapshot.
    pub fn rerouted_in(&self, other: &Self) -> HashSet<Slot> {
        let mut slots = HashSet::new();
        for (&own, &theirs) in self.destinations.iter().zip(&other.destinations) {
            if own != theirs && self.owner(own) != other.owner(theirs) {
                slots.extend(self.owner(own));
                slots.extend(other.owner(theirs));
            }
        }
        slots
    }

    /// The captures that count, by page.
    pub fn copies(&self) -> &[CaptureRow] {
        &self.copies
    }

    /// The capture that counts for a page. It may be a redirect or a 404.
    pub fn copy(&self, page: PageId) -> Option<&CaptureRow> {
        self.copies
            .binary_search_by_key(&page, |copy| copy.page)
            .ok()
            .map(|position| &self.copies[position])
    }

    /// The capture whose text and links count.
    pub fn read(&self, page: PageId) -> Option<&CaptureRow> {
        self.copy(page).filter(|copy| self.is_read(copy))
    }

    /// Every capture whose text and links count, sorted by page.
    pub fn all_read(&self) -> impl Iterator<Item = &CaptureRow> {
        self.copies.iter().filter(|copy| self.is_read(copy))
    }

    fn is_read(&self, copy: &CaptureRow) -> bool {
        copy.summary.outcome.is_read() && self.destination(copy.page) == copy.page
    }

    pub fn has_seen(&self, page: PageId) -> bool {
        self.owners.get(page as usize).is_some_and(|&owner| owner != UNSEEN)
    }

    pub fn owner(&self, page: PageId) -> Option<Slot> {
        self.owners.get(page as usize).copied().filter(|&owner| owner < NOBODY)
    }

    pub fn destination(&self, page: PageId) -> PageId {
        self.destinations.get(page as usize).copied().unwrap_or(page)
    }

    /// The pages that a copy links to anywhere.
    pub fn linked_by(&self, db: Db<'_>, copy: &CaptureRow) -> Result<impl Iterator<Item = PageId> + use<>> {
        cited_pages(db, copy.page, copy.id, None, &self.destinations)
    }

    /// The entity of each link that a copy adds to the graph.
    pub fn cited_by(&self, db: Db<'_>, copy: &CaptureRow) -> Result<Vec<Slot>> {
        let pages = cited_pages(db, copy.page, copy.id, self.place, &self.destinations)?;
        Ok(pages.filter_map(|page| self.owner(page)).collect())
    }
}
