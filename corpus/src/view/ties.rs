//! The links between entities, and what else is counted over their pages.

use hashbrown::HashMap;
use rayon::prelude::*;

use super::citations::Citations;
use super::entities::Entities;
use super::pages::Pages;
use crate::error::Result;
use crate::ids::{EntityId, PageId, Slot};
use crate::job::JobStatus;
use crate::period::Period;
use crate::store::imported::ImportedRow;
use crate::store::{self, Db};

/// The links between entities. They are counted from the citations when they are asked for.
pub(super) struct Ties<'a> {
    pub entities: &'a Entities,
    pages: &'a Pages,
    citations: &'a Citations,
    /// The imported links that still count, by source.
    imported: HashMap<Slot, Vec<(Slot, u32)>>,
    pub has_imported_links: bool,
}

/// What is counted for one entity.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Counts {
    /// The IN and UNDECIDED entities that cite it.
    pub indegree: u32,
    /// The entities that it cites.
    pub outdegree: u32,
    pub pages: u32,
    pub crawled_pages: u32,
    pub internal_links: u64,
    pub external_links: u64,
}

/// The counts for each slot.
pub(super) type Figures = Vec<Counts>;

/// What one thread has counted.
struct PartialFigures {
    /// For each of the thread's own entities, the links that it has.
    counts: Vec<Counts>,
    /// For every slot, how many of the thread's entities cite it.
    indegrees: Vec<u32>,
}

/// Buffers for adding up one entity's links by their target. They are reused for the next entity.
pub(super) struct Counter {
    /// The weight for each slot. All are zero between uses.
    weights: Vec<u32>,
    /// Room for every slot, and one more.
    ties: Vec<(Slot, u32)>,
}

impl<'a> Ties<'a> {
    /// The pages' citations must be loaded.
    pub fn new(db: Db<'_>, entities: &'a Entities, pages: &'a Pages) -> Result<Self> {
        let links = store::imported::in_force(db, pages.period())?;
        let has_imported_links = !links.is_empty();
        let imported = if has_imported_links {
            still_counting(db, &links, entities, pages.period())?
        } else {
            HashMap::new()
        };
        Ok(Self {
            entities,
            pages,
            citations: pages.citations(),
            imported,
            has_imported_links,
        })
    }

    /// The same entities, with only these citations, and no imported link.
    pub fn with_only(&self, citations: &'a Citations) -> Self {
        Self {
            citations,
            imported: HashMap::new(),
            ..*self
        }
    }

    /// Whether an entity exists in the period. One that only a later link led to does not.
    pub fn is_known(&self, slot: Slot, figures: &Figures) -> bool {
        let counts = &figures[slot as usize];
        self.pages.period() == Period::ALWAYS
            || !self.entities.get(slot).is_automatic()
            || counts.pages + counts.indegree + counts.outdegree > 0
    }

    /// The imported links of an entity that still count.
    pub fn imported_by(&self, slot: Slot) -> &[(Slot, u32)] {
        self.imported.get(&slot).map_or(&[], Vec::as_slice)
    }

    pub fn counter(&self) -> Counter {
        let slot_count = self.entities.slot_count();
        Counter {
            weights: vec![0; slot_count],
            ties: vec![(0, 0); slot_count + 1],
        }
    }

    /// The entities that one cites, itself included, each with the number of page links. They are in no order.
    pub fn of<'c>(&self, slot: Slot, counter: &'c mut Counter) -> &'c [(Slot, u32)] {
        let Counter { weights, ties } = counter;
        let mut found = 0;
        let mut add = |target: Slot, weight: u32| {
            if let Some(total) = weights.get_mut(target as usize) {
                // Whether a target is new cannot be predicted, so this avoids a branch on it.
                ties[found].0 = target;
                found += usize::from(*total == 0 && weight > 0);
                *total = total.saturating_add(weight);
            }
        };
        let owners = self.pages.owners();
        for (page, count) in self.citations.of(slot) {
            if let Some(&owner) = owners.get(page as usize) {
                add(owner, count);
            }
        }
        for &(target, weight) in self.imported_by(slot) {
            add(target, weight);
        }
        let ties = &mut ties[..found];
        for (target, weight) in ties.iter_mut() {
            *weight = std::mem::take(&mut weights[*target as usize]);
        }
        ties
    }

    pub fn figures(&self) -> Figures {
        let slot_count = self.entities.slot_count();
        let mut figures = vec![Counts::default(); slot_count];
        // Crawled entities tend to have neighbouring slots, so each thread takes every nth slot to even out the work.
        let threads = rayon::current_num_threads();
        let parts: Vec<_> = (0..threads)
            .into_par_iter()
            .map(|first| self.count_links(first, threads))
            .collect();
        for (first, part) in parts.iter().enumerate() {
            for (total, own) in figures.iter_mut().skip(first).step_by(threads).zip(&part.counts) {
                *total = *own;
            }
        }
        for part in &parts {
            for (total, indegree) in figures.iter_mut().zip(&part.indegrees) {
                total.indegree += indegree;
            }
        }
        for page in 0..self.pages.count() as PageId {
            if let Some(counts) = figures.get_mut(self.pages.owner(page) as usize) {
                counts.pages += 1;
                counts.crawled_pages += u32::from(self.pages.copy(page).is_some());
            }
        }
        figures
    }

    /// Counts the links of the slots `first`, `first + step`, and so on.
    fn count_links(&self, first: usize, step: usize) -> PartialFigures {
        let slot_count = self.entities.slot_count();
        let mut all = Vec::new();
        let mut indegrees = vec![0; slot_count];
        let mut counter = self.counter();
        for slot in (first as Slot..slot_count as Slot).step_by(step) {
            let is_citing = self.entities.get(slot).status.is_citing();
            let mut counts = Counts::default();
            for &(target, weight) in self.of(slot, &mut counter) {
                if target == slot {
                    counts.internal_links = weight.into();
                } else {
                    counts.outdegree += 1;
                    counts.external_links += u64::from(weight);
                    indegrees[target as usize] += u32::from(is_citing);
                }
            }
            all.push(counts);
        }
        PartialFigures { counts: all, indegrees }
    }
}

/// Each source's links from the last import that had any, unless the source has been crawled.
fn still_counting(
    db: Db<'_>,
    links: &[ImportedRow],
    entities: &Entities,
    period: Period,
) -> Result<HashMap<Slot, Vec<(Slot, u32)>>> {
    let last_imports: HashMap<_, _> = links.iter().map(|link| (link.source, link.step)).collect();
    let mut crawled_at = HashMap::new();
    for job in store::jobs::all(db)? {
        if job.counts.pages > 0 && job.status != JobStatus::Undone && job.created <= period.last {
            crawled_at.insert(job.entity, job.created);
        }
    }
    let mut by_source = HashMap::<Slot, Vec<_>>::new();
    for link in links {
        if last_imports[&link.source] == link.step
            && !is_crawled(link.source, &crawled_at, entities)
            && let (Some(source), Some(target)) =
                (entities.current_slot(link.source), entities.current_slot(link.target))
        {
            by_source.entry(source).or_default().push((target, link.weight));
        }
    }
    Ok(by_source)
}

/// Whether an entity has been crawled. A crawl of the entity that it was merged into counts only if it came after the
/// merge.
fn is_crawled(id: EntityId, crawled_at: &HashMap<EntityId, i64>, entities: &Entities) -> bool {
    let mut merged_at = i64::MIN;
    for entity in entities.merge_chain(id).map(|slot| entities.get(slot)) {
        if crawled_at.get(&entity.id).is_some_and(|&time| time >= merged_at) {
            return true;
        }
        merged_at = entity.modified;
    }
    false
}
