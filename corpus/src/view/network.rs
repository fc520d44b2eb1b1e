//! The network of entities, and that of some entities' pages.

use hashbrown::{HashMap, HashSet};
use linkweave_linkgraph::{Graph, GraphBuilder};
use linkweave_pages::Place;
use rayon::prelude::*;

use super::citations::Citations;
use super::entity_list::Entity;
use super::index::cited_pages;
use super::page_list::{Page, PageCursor, PageFilter};
use super::state::View;
use super::ties::{Counter, Ties};
use crate::error::Result;
use crate::ids::{EntityId, PageId, Slot};
use crate::job::JobStatus;
use crate::record::Status;
use crate::store::{self, Db};
use crate::warning::{Cases, Monitor, Warning};

/// Stands for the node of what is not in a graph.
const NO_NODE: u32 = u32::MAX;

/// The network of some entities. A link's weight is the number of page links behind it.
#[derive(Debug)]
#[non_exhaustive]
pub struct EntityNetwork {
    /// Its nodes are named by the entities' ids.
    pub graph: Graph,
    /// For each node.
    pub entities: Vec<Entity>,
    /// All the corpus's categories of tags.
    pub categories: Vec<String>,
}

/// The network of some entities' pages. A page that redirects is its destination.
#[derive(Debug)]
#[non_exhaustive]
pub struct PageNetwork {
    /// Its nodes are named by their URLs.
    pub graph: Graph,
    /// For each node, with no text.
    pub pages: Vec<Page>,
}

/// With a `place`, only the links in that part of their pages count.
pub fn of_entities(
    view: &mut View,
    db: Db<'_>,
    statuses: &[Status],
    place: Option<Place>,
    monitor: &Monitor,
) -> Result<EntityNetwork> {
    let jobs = view.jobs(db)?;
    let placed = placed_citations(view, db, place, monitor)?;
    let (mut ties, figures) = view.network(db)?;
    let last_jobs = jobs.last_of_each(ties.entities);
    let mut slots = ties.entities.with_statuses(statuses);
    slots.retain(|&slot| ties.is_known(slot, figures));
    let mut entities = Vec::with_capacity(slots.len());
    let mut uncrawled = Cases::default();
    let mut partial = Cases::default();
    for &slot in &slots {
        let record = ties.entities.get(slot);
        let entity = Entity::new(
            record,
            &figures[slot as usize],
            last_jobs.get(&slot).map(|job| job.status),
        );
        let has_known_links =
            entity.crawled_pages > 0 || entity.outdegree > 0 || (record.crawled_elsewhere && ties.has_imported_links);
        if entity.status == Status::In && !has_known_links {
            uncrawled.add(|| record.to_string());
        }
        if matches!(
            entity.crawl_status,
            Some(JobStatus::Incomplete | JobStatus::Interrupted | JobStatus::Cancelled)
        ) {
            partial.add(|| record.to_string());
        }
        entities.push(entity);
    }
    monitor.report(uncrawled, Warning::NotCrawled);
    monitor.report(partial, Warning::CrawledInPart);
    if let Some(citations) = &placed {
        ties = ties.with_only(citations);
        let figures = ties.figures();
        for (entity, &slot) in entities.iter_mut().zip(&slots) {
            entity.outdegree = figures[slot as usize].outdegree;
            entity.indegree = figures[slot as usize].indegree;
            entity.internal_links = figures[slot as usize].internal_links;
        }
    }
    let (graph, merges) = rayon::join(|| graph_of(&ties, &slots), || ties.entities.merges_to_make());
    monitor.report(merges, Warning::SharedPrefixes);
    let categories = ties.entities.categories().into_iter().map(String::from).collect();
    Ok(EntityNetwork {
        graph: graph?,
        entities,
        categories,
    })
}

/// The citations in one part of their pages, with a warning if some links have no known place.
pub(super) fn placed_citations(
    view: &mut View,
    db: Db<'_>,
    place: Option<Place>,
    monitor: &Monitor,
) -> Result<Option<Citations>> {
    let Some(place) = place else { return Ok(None) };
    view.catch_up(db)?;
    db.progress.begin("reading the links", "", None)?;
    let unplaced = store::captures::with_unplaced_links(db)?;
    let pages = view
        .pages
        .copies()
        .filter(|(_, copy)| unplaced.binary_search(copy).is_ok())
        .count();
    if pages > 0 {
        monitor.warn(Warning::PagesWithNoPlaces(pages));
    }
    if store::imported::any_stands(db, view.pages.period())? {
        monitor.warn(Warning::ImportsHaveNoPlaces);
    }
    view.pages.citations_in(db, place).map(Some)
}

pub(super) fn graph_of(ties: &Ties<'_>, slots: &[Slot]) -> Result<Graph> {
    let mut builder = GraphBuilder::new();
    builder.integer_ids(true);
    let mut nodes = vec![NO_NODE; ties.entities.slot_count()];
    for &slot in slots {
        nodes[slot as usize] = builder.add_node(&ties.entities.get(slot).id.to_string())?;
    }
    let row = |counter: &mut Counter, &slot: &Slot| {
        let links = ties.of(slot, counter).iter().filter(|(target, _)| *target != slot);
        let mut row: Vec<_> = links
            .map(|&(target, weight)| (nodes[target as usize], weight))
            .collect();
        row.retain(|&(target, _)| target != NO_NODE);
        row.sort_unstable_by_key(|&(target, _)| target);
        row.into_boxed_slice()
    };
    let rows: Vec<_> = slots.par_iter().map_init(|| ties.counter(), row).collect();
    Ok(builder.build_from_rows(|node| rows[node as usize].iter().copied()))
}

/// For each of these entities, how many others it cites or is cited by. Only IN and UNDECIDED entities count as citing.
pub fn neighbours(view: &mut View, db: Db<'_>, ids: &[EntityId]) -> Result<Vec<u32>> {
    let (ties, figures) = view.network(db)?;
    let is_chosen = ties.entities.mask(Some(ids))?;
    let mut counter = ties.counter();
    let mut citers = HashMap::<Slot, Vec<Slot>>::new();
    for (source, _) in ties.entities.living().filter(|(_, record)| record.status.is_citing()) {
        for &(target, _) in ties.of(source, &mut counter) {
            if target != source && is_chosen[target as usize] {
                citers.entry(target).or_default().push(source);
            }
        }
    }
    let mut counts = Vec::new();
    for &id in ids {
        let slot = ties.entities.slot(id)?;
        let citers: HashSet<_> = citers.get(&slot).into_iter().flatten().collect();
        let mutual = ties
            .of(slot, &mut counter)
            .iter()
            .filter(|(target, _)| citers.contains(target))
            .count();
        counts.push(figures[slot as usize].indegree + figures[slot as usize].outdegree - mutual as u32);
    }
    Ok(counts)
}

pub fn of_pages(view: &mut View, db: Db<'_>, ids: &[EntityId], place: Option<Place>) -> Result<PageNetwork> {
    let mut cursor = PageCursor::new(view, db, &PageFilter::new().entities(ids).text(false))?;
    let mut by_url = HashMap::new();
    while !cursor.is_done() {
        by_url.extend(
            cursor
                .next_batch(view, db)?
                .into_iter()
                .map(|page| (page.url.clone(), page)),
        );
    }
    let index = &view.pages;
    let mut chosen = index.owned_by(&view.entities.mask(Some(ids))?);
    chosen.retain(|&page| index.destinations()[page as usize] == page);
    chosen.sort_unstable_by_key(|&page| index.url(page));

    let mut builder = GraphBuilder::new();
    let mut nodes = HashMap::<PageId, u32>::new();
    let mut pages = Vec::new();
    chosen.retain(|&page| by_url.contains_key(index.url(page)));
    for &page in &chosen {
        nodes.insert(page, builder.add_node(index.url(page))?);
        pages.extend(by_url.remove(index.url(page)));
    }
    let mut rows = Vec::new();
    for &page in &chosen {
        let cited = index
            .copy(page)
            .map(|copy| cited_pages(db, (page, copy), place, index.destinations()))
            .transpose()?;
        rows.push(
            cited
                .into_iter()
                .flatten()
                .filter_map(|target| nodes.get(&target).copied())
                .collect::<Vec<_>>(),
        );
    }
    let graph = builder.build_from_rows(|node| rows[node as usize].iter().map(|&target| (target, 1)));
    Ok(PageNetwork { graph, pages })
}
