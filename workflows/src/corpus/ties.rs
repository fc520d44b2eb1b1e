//! The links between entities, and what else is counted over their pages.

use hashbrown::HashMap;
use rayon::prelude::*;
use rusqlite::Connection;

use super::entity::{Id, Status};
use super::file::each_row;
use super::pages::Page;
use super::state::{NOBODY, Slot, State};
use crate::Result;

/// Marks the owner of a page's destination, where that is another page.
const REDIRECTED: Slot = !NOBODY;

/// What is counted for one entity.
#[derive(Default)]
pub(super) struct Row {
    /// The other entities that it cites, in order, each with the number of page links.
    pub targets: Vec<(Slot, u32)>,
    pub internal_links: u32,
    pub pages: u32,
    pub crawled_pages: u32,
}

pub(super) struct Ties {
    /// For each slot.
    pub rows: Vec<Row>,
    pub has_imported_links: bool,
}

impl State {
    /// Works the ties out if need be.
    pub fn with_ties(&mut self, db: &Connection) -> Result<(&Self, &Ties)> {
        if self.ties.is_none() {
            let mut rows = self.crawled_rows();
            let has_imported_links = self.add_imported(&mut rows, db)?;
            self.ties = Some(Ties { rows, has_imported_links });
        }
        static NONE: Ties = Ties { rows: Vec::new(), has_imported_links: false };
        Ok((self, self.ties.as_ref().unwrap_or(&NONE)))
    }

    fn crawled_rows(&self) -> Vec<Row> {
        let (pages, owners) = (&self.pages, &self.owners);
        let landing = |page: Page| match pages.destination(page) {
            end if end == page => owners[page as usize],
            end => owners[end as usize] | REDIRECTED,
        };
        let landings: Vec<_> = (0..pages.len() as Page).into_par_iter().map(landing).collect();
        let (starts, by_owner) = self.pages_by_owner();
        let row = |cited: &mut Vec<Slot>, (slot, range): (usize, &[u32])| {
            let (own, mut row) = (&by_owner[range[0] as usize..range[1] as usize], Row::default());
            cited.clear();
            for &page in own.iter().filter(|&&page| pages.seen(page).kind.is_read()) {
                let start = cited.len();
                cited.extend(pages.links(page).iter().map(|&target| landings[target as usize]));
                // Two links may then lead to one page, which is cited once.
                if cited[start..].iter().fold(0, |all, owner| all | owner) & REDIRECTED != 0 {
                    cited.truncate(start);
                    cited.extend(pages.destinations(page).into_iter().map(|(end, _)| owners[end as usize]));
                }
                row.crawled_pages += 1;
            }
            let links = cited.len();
            cited.retain(|&owner| owner as usize != slot);
            (row.pages, row.internal_links) = (own.len() as u32, (links - cited.len()) as u32);
            cited.sort_unstable();
            let runs = cited.chunk_by(|a, b| a == b).filter(|run| run[0] != NOBODY);
            row.targets.reserve_exact(runs.clone().count());
            row.targets.extend(runs.map(|run| (run[0], run.len() as u32)));
            row
        };
        starts.par_windows(2).enumerate().map_init(Vec::new, row).collect()
    }

    /// Where each entity's pages start, and the pages.
    fn pages_by_owner(&self) -> (Vec<u32>, Vec<Page>) {
        let owned = || (0..).zip(&self.owners).filter(|&(_, &owner)| owner != NOBODY);
        let mut starts = vec![0; self.entities.len() + 1];
        owned().for_each(|(_, &owner)| starts[owner as usize + 1] += 1);
        let mut total = 0;
        starts[1..].iter_mut().for_each(|count| total += std::mem::replace(count, total));
        let mut pages = vec![0; total as usize];
        for (page, &owner) in owned() {
            pages[starts[owner as usize + 1] as usize] = page;
            starts[owner as usize + 1] += 1;
        }
        (starts, pages)
    }

    /// Adds each source's links from the last import that had any, unless the source has been crawled.
    /// Returns whether the corpus has imported links at all.
    fn add_imported(&self, rows: &mut [Row], db: &Connection) -> Result<bool> {
        let mut imported = HashMap::<Id, (i64, Vec<(Id, u32)>)>::new();
        each_row(db, "SELECT entry, source, target, weight FROM imported_links ORDER BY rowid", |row| {
            let (entry, links) = imported.entry(row.get(1)?).or_default();
            links.truncate(if std::mem::replace(entry, row.get(0)?) == *entry { usize::MAX } else { 0 });
            links.push((row.get(2)?, row.get(3)?));
            Ok(())
        })?;
        let mut crawled_at = HashMap::<Id, i64>::new();
        let query = "SELECT entity, max(created) FROM jobs WHERE pages > 0 AND status != 'undone' GROUP BY entity";
        if !imported.is_empty() {
            each_row(db, query, |row| {
                Ok(row.try_into().map(|(id, time)| crawled_at.extend([(id, time)] as [(Id, i64); 1]))?)
            })?;
        }
        // A crawl of the entity that it was merged into counts only if it came after the merge.
        let is_crawled = |source: Id| {
            let mut part_since = i64::MIN;
            self.lineage(source).map(|slot| self.entity(slot)).any(|entity| {
                let since = std::mem::replace(&mut part_since, entity.modified);
                crawled_at.get(&entity.id).is_some_and(|&time| time >= since)
            })
        };
        let mut grown = hashbrown::HashSet::new();
        for (&source, (_, links)) in imported.iter().filter(|&(&source, _)| !is_crawled(source)) {
            let Some(source) = self.heir(source) else { continue };
            let row = &mut rows[source as usize];
            for (target, weight) in links.iter().filter_map(|&(target, weight)| Some((self.heir(target)?, weight))) {
                match target == source {
                    true => row.internal_links = row.internal_links.saturating_add(weight),
                    false => row.targets.push((target, weight)),
                }
            }
            grown.insert(source);
        }
        for slot in grown {
            let targets = &mut rows[slot as usize].targets;
            targets.sort_unstable();
            let sum = |run: &[(Slot, u32)]| (run[0].0, run.iter().fold(0u32, |sum, link| sum.saturating_add(link.1)));
            *targets = targets.chunk_by(|a, b| a.0 == b.0).map(sum).collect();
        }
        Ok(!imported.is_empty())
    }
}

impl Ties {
    /// For each slot, how many IN or UNDECIDED entities cite it.
    pub fn indegrees(&self, state: &State) -> Vec<u32> {
        let mut degrees = vec![0; self.rows.len()];
        for (slot, _) in state.living().filter(|(_, entity)| matches!(entity.status, Status::In | Status::Undecided)) {
            self.rows[slot as usize].targets.iter().for_each(|&(target, _)| degrees[target as usize] += 1);
        }
        degrees
    }

    /// Whether any of its pages was read, here or by the tool that it was imported from.
    pub fn is_crawled(&self, slot: Slot, state: &State) -> bool {
        self.rows[slot as usize].crawled_pages > 0 || state.entity(slot).crawled_elsewhere
    }
}
