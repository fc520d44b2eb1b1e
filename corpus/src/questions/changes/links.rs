//! The links between entities on two dates, and whether a difference was really seen.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};

use super::Nodes;
use super::visits::{PageOutcome, Visits};
use crate::error::Result;
use crate::ids::{EntityId, Slot};
use crate::period::Period;
use crate::store::Db;
use crate::store::captures::CaptureRow;
use crate::view::snapshot::Snapshot;

/// What happened to a link between two entities.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum LinkChange {
    /// It is on a new page, or on one that did not have it before.
    New,
    /// Every page that had it was looked at again, and no page has it now.
    Lost,
    /// It was seen on both dates.
    Kept,
    /// The pages that would tell were not looked at on one of the dates. Or the link is written as it was, but is known
    /// to redirect to another entity on one date alone.
    Unknown,
}

impl LinkChange {
    /// `new`, `lost`, `kept` or `unknown`.
    pub fn name(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Lost => "lost",
            Self::Kept => "kept",
            Self::Unknown => "unknown",
        }
    }
}

/// A link between two entities that exists on either date.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinkDifference {
    /// The entity that cites.
    pub source: EntityId,
    /// The entity that is cited.
    pub target: EntityId,
    /// Its weight on the first date, or 0.
    pub before: u64,
    /// Its weight on the second date, or 0. A page that was not looked at again still counts in it.
    pub after: u64,
    /// What happened to it.
    pub change: LinkChange,
}

/// For each source and target, a number of page links.
type Weights = HashMap<(Slot, Slot), u64>;

/// The page links that prove nothing.
#[derive(Default)]
struct Doubts {
    /// The first date's links on pages that were not read again in full.
    unchecked: Weights,
    /// The second date's links that were not seen after the first date.
    carried_over: Weights,
    /// The second date's links on pages that had not been read in full before.
    first_seen: Weights,
}

pub(super) fn differences(
    db: Db<'_>,
    before: &Snapshot,
    after: &Snapshot,
    visits: &Visits,
    nodes: &Nodes<'_>,
) -> Result<Vec<LinkDifference>> {
    let mut weights = BTreeMap::<(usize, usize), [u64; 2]>::new();
    for (date, graph) in [&before.graph, &after.graph].into_iter().enumerate() {
        for link in graph.links() {
            weights.entry((link.source as usize, link.target as usize)).or_default()[date] = link.weight as u64;
        }
    }
    let looked_at = looked_at(visits);
    let doubts = Doubts::find(db, before, after, visits, &looked_at, nodes)?;
    let mut differences = Vec::with_capacity(weights.len());
    let mut rerouted = Rerouted {
        targets: before.rerouted_in(after),
        cited: HashMap::new(),
    };
    for ((source, target), [old, new]) in weights {
        let link = (nodes.slots[source], nodes.slots[target]);
        let in_doubt = |weights: &Weights| weights.get(&link).copied().unwrap_or_default();
        let seen_again = new.saturating_sub(in_doubt(&doubts.carried_over));
        let change = if !looked_at.contains(&source) {
            LinkChange::Unknown
        } else if old == 0 && seen_again > in_doubt(&doubts.first_seen) && !rerouted.has(db, link, before, after)? {
            LinkChange::New
        } else if new == 0 && in_doubt(&doubts.unchecked) == 0 && !rerouted.has(db, link, after, before)? {
            LinkChange::Lost
        } else if old > 0 && seen_again > 0 {
            LinkChange::Kept
        } else {
            LinkChange::Unknown
        };
        differences.push(LinkDifference {
            source: nodes.entities[source].id,
            target: nodes.entities[target].id,
            before: old,
            after: new,
            change,
        });
    }
    Ok(differences)
}

/// The links that only seem to come or go, as what they lead to has moved, or was first found to redirect.
struct Rerouted {
    targets: HashSet<Slot>,
    /// For each period of pages that has been asked about, its links under the redirects of the other.
    cited: HashMap<Period, HashSet<(Slot, Slot)>>,
}

impl Rerouted {
    /// Whether the pages of one snapshot have a link, if they are read with the redirects of the other.
    fn has(&mut self, db: Db<'_>, link: (Slot, Slot), pages: &Snapshot, redirects: &Snapshot) -> Result<bool> {
        if !self.targets.contains(&link.1) {
            return Ok(false);
        }
        if !self.cited.contains_key(&pages.period) {
            let mut links = HashSet::new();
            for copy in pages.all_read() {
                let Some(source) = pages.owner(copy.page) else { continue };
                let targets = redirects
                    .cited_by(db, copy)?
                    .into_iter()
                    .filter(|target| self.targets.contains(target));
                links.extend(targets.map(|target| (source, target)));
            }
            self.cited.insert(pages.period, links);
        }
        Ok(self.cited[&pages.period].contains(&link))
    }
}

/// The entities of which any page gave an answer after the first date.
fn looked_at(visits: &Visits) -> HashSet<usize> {
    let old = visits
        .of_old_pages
        .iter()
        .filter(|page| page.outcome != PageOutcome::NotLookedAt)
        .map(|page| page.node);
    old.chain(visits.of_new_pages.iter().map(|page| page.node)).collect()
}

impl Doubts {
    /// Finds the doubts for the entities that were `looked_at`. All the links of the others are unknown anyway.
    fn find(
        db: Db<'_>,
        before: &Snapshot,
        after: &Snapshot,
        visits: &Visits,
        looked_at: &HashSet<usize>,
        nodes: &Nodes<'_>,
    ) -> Result<Self> {
        let mut doubts = Self {
            unchecked: imported_weights(before),
            carried_over: imported_weights(after),
            ..Self::default()
        };
        for page in visits.of_old_pages.iter().filter(|page| looked_at.contains(&page.node)) {
            match &page.outcome {
                PageOutcome::Gone(_) => {}
                PageOutcome::NotLookedAt => {
                    add_links(db, &mut doubts.unchecked, before, &page.copy)?;
                    if let Some(copy) = after.read(page.copy.page) {
                        add_links(db, &mut doubts.carried_over, after, copy)?;
                    }
                }
                PageOutcome::Read(later) => {
                    // A page that has moved to another entity still has its links, but they are no longer this one's.
                    let has_left = after.owner(later.page) != Some(nodes.slots[page.node]);
                    if has_left || !after.has_all_links(later) {
                        add_links(db, &mut doubts.unchecked, before, &page.copy)?;
                    }
                    if has_left || !before.has_all_links(&page.copy) {
                        add_links(db, &mut doubts.first_seen, after, later)?;
                    }
                }
            }
        }
        for page in visits.of_new_pages.iter().filter(|page| page.is_first_look) {
            add_links(db, &mut doubts.first_seen, after, &page.copy)?;
        }
        for copy in &visits.early_copies {
            add_links(db, &mut doubts.carried_over, after, copy)?;
        }
        Ok(doubts)
    }
}

/// Counts the links that one copy of a page adds to a snapshot's graph.
fn add_links(db: Db<'_>, weights: &mut Weights, snapshot: &Snapshot, copy: &CaptureRow) -> Result<()> {
    if let Some(source) = snapshot.owner(copy.page) {
        for target in snapshot.cited_by(db, copy)? {
            *weights.entry((source, target)).or_default() += 1;
        }
    }
    Ok(())
}

fn imported_weights(snapshot: &Snapshot) -> Weights {
    snapshot
        .imported
        .iter()
        .map(|(&link, &weight)| (link, weight.into()))
        .collect()
}
