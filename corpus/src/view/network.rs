//! The network of entities, and that of some entities' pages.

use hashbrown::{HashMap, HashSet};
use linkweave_linkgraph::{Graph, GraphBuilder};
use linkweave_pages::Place;
use rayon::prelude::*;

use super::citations::Citations;
use super::entities::Entities;
use super::entity_filter::EntityFilter;
use super::entity_list::Entity;
use super::index::cited_pages;
use super::jobs::Jobs;
use super::page_list::{Page, PageCursor, PageFilter};
use super::state::View;
use super::ties::{Counter, Figures, Ties};
use crate::error::Result;
use crate::ids::{EntityId, PageId, Slot};
use crate::job::JobStatus;
use crate::record::Status;
use crate::store::{self, Db};
use crate::warning::{Cases, Monitor, Warning};

/// The node of an entity that is not in the graph.
const NO_NODE: u32 = u32::MAX;

/// Which entities and links make a network. By default all of them do.
///
/// ```
/// use linkweave_corpus::{GraphFilter, Place, Status};
///
/// // The IN entities, without the links in their menus and footers.
/// let filter = GraphFilter::new().statuses(&[Status::In]).place(Place::Content);
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[must_use]
pub struct GraphFilter {
    entities: EntityFilter,
    place: Option<Place>,
}

impl GraphFilter {
    /// A filter that every entity and every link passes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Keeps the entities that have one of these statuses.
    pub fn statuses(mut self, statuses: &[Status]) -> Self {
        self.entities = self.entities.statuses(statuses);
        self
    }

    /// Keeps only these entities.
    pub fn ids(mut self, ids: &[EntityId]) -> Self {
        self.entities = self.entities.ids(ids);
        self
    }

    /// Keeps the entities that have one of these values, as [`EntityFilter::tagged`] does.
    pub fn tagged(mut self, category: Option<&str>, values: impl IntoIterator<Item: Into<String>>) -> Self {
        self.entities = self.entities.tagged(category, values);
        self
    }

    /// Keeps the links that are known to be in this part of their page. For a network of entities, that takes a pass
    /// over all the links.
    pub fn place(mut self, place: Place) -> Self {
        self.place = Some(place);
        self
    }

    /// The entities that pass, sorted by id.
    fn slots(&self, entities: &Entities) -> Result<Vec<Slot>> {
        let mask = self.entities.mask(entities)?;
        let mut slots: Vec<_> = (0..mask.len() as Slot).filter(|&slot| mask[slot as usize]).collect();
        slots.sort_by_key(|&slot| entities.get(slot).id);
        Ok(slots)
    }
}

/// The network of some entities. A link's weight is the number of page links behind it.
#[derive(Debug)]
#[non_exhaustive]
pub struct EntityNetwork {
    /// The graph, whose nodes are named by the entities' ids.
    pub graph: Graph,
    /// The entity of each node.
    pub entities: Vec<Entity>,
    /// All the corpus's categories of tags.
    pub categories: Vec<String>,
}

/// The network of some entities' pages. A link to a page that redirects counts for the redirect's destination.
#[derive(Debug)]
#[non_exhaustive]
pub struct PageNetwork {
    /// The graph, whose nodes are named by their URLs.
    pub graph: Graph,
    /// The page of each node, without its text.
    pub pages: Vec<Page>,
}

/// Builds the network of entities, and warns of what may make it misleading.
pub fn of_entities(view: &mut View, db: Db<'_>, filter: &GraphFilter, monitor: &Monitor) -> Result<EntityNetwork> {
    let jobs = view.jobs(db)?;
    let placed = placed_citations(view, db, filter.place, monitor)?;
    let (mut ties, figures) = view.network(db)?;
    let mut slots = filter.slots(ties.entities)?;
    slots.retain(|&slot| ties.is_known(slot, figures));
    let mut entities = describe_nodes(&ties, figures, &jobs, &slots, monitor);

    if let Some(citations) = &placed {
        ties = ties.with_only(citations);
        let figures = ties.figures();
        for (entity, &slot) in entities.iter_mut().zip(&slots) {
            let counts = &figures[slot as usize];
            entity.outdegree = counts.outdegree;
            entity.indegree = counts.indegree;
            entity.internal_links = counts.internal_links;
        }
    }

    let (graph, shared) = rayon::join(|| graph_of(&ties, &slots), || ties.entities.shared_prefixes());
    if !shared.is_empty() {
        monitor.warn(Warning::SharedPrefixes(shared));
    }
    Ok(EntityNetwork {
        graph: graph?,
        entities,
        categories: ties.entities.category_names(),
    })
}

/// The entity in each slot. Warns of those that are not crawled, or are crawled only in part.
fn describe_nodes(ties: &Ties<'_>, figures: &Figures, jobs: &Jobs, slots: &[Slot], monitor: &Monitor) -> Vec<Entity> {
    let last_jobs = jobs.last_of_each(ties.entities);
    let mut entities = Vec::with_capacity(slots.len());
    let mut uncrawled = Cases::default();
    let mut partial = Cases::default();
    for &slot in slots {
        let record = ties.entities.get(slot);
        let crawl_status = last_jobs.get(&slot).map(|job| job.status);
        let entity = Entity::new(record, &figures[slot as usize], crawl_status);

        let has_known_links =
            entity.crawled_pages > 0 || entity.outdegree > 0 || (record.crawled_elsewhere && ties.has_imported_links);
        if entity.status == Status::In && !has_known_links {
            uncrawled.add(record.id, || record.to_string());
        }
        if matches!(
            crawl_status,
            Some(JobStatus::Incomplete | JobStatus::Interrupted | JobStatus::Cancelled)
        ) {
            partial.add(record.id, || record.to_string());
        }
        entities.push(entity);
    }
    monitor.report(uncrawled, Warning::NotCrawled);
    monitor.report(partial, Warning::CrawledInPart);
    entities
}

/// Counts the citations in one part of their pages, if a place is given. Warns if some links have no known place.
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
    if store::imported::any_in_force(db, view.pages.period())? {
        monitor.warn(Warning::ImportsHaveNoPlaces);
    }
    view.pages.citations_in(db, place).map(Some)
}

/// The graph of some entities, with a node for each, in the same order.
pub(super) fn graph_of(ties: &Ties<'_>, slots: &[Slot]) -> Result<Graph> {
    let mut builder = GraphBuilder::new();
    builder.integer_ids(true);
    let mut nodes = vec![NO_NODE; ties.entities.slot_count()];
    for &slot in slots {
        nodes[slot as usize] = builder.add_node(&ties.entities.get(slot).id.to_string())?;
    }

    let rows: Vec<_> = slots
        .par_iter()
        .map_init(
            || ties.counter(),
            |counter, &slot| graph_row(ties, slot, &nodes, counter),
        )
        .collect();
    Ok(builder.build_from_rows(|node| rows[node as usize].iter().copied()))
}

/// The nodes that an entity links to, each with a weight, sorted by node. `nodes` has the node of each slot.
fn graph_row(ties: &Ties<'_>, slot: Slot, nodes: &[u32], counter: &mut Counter) -> Box<[(u32, u32)]> {
    let links = ties.of(slot, counter).iter().filter(|(target, _)| *target != slot);
    let mut row: Vec<_> = links
        .map(|&(target, weight)| (nodes[target as usize], weight))
        .collect();
    row.retain(|&(target, _)| target != NO_NODE);
    row.sort_unstable_by_key(|&(target, _)| target);
    row.into_boxed_slice()
}

/// For each of these entities, how many others it cites or is cited by. Only IN and UNDECIDED entities count as citing.
pub fn neighbours(view: &mut View, db: Db<'_>, ids: &[EntityId]) -> Result<Vec<u32>> {
    let (ties, figures) = view.network(db)?;
    let is_chosen = ties.entities.mask(Some(ids))?;
    let mut counter = ties.counter();
    let mut citers = HashMap::<Slot, Vec<Slot>>::new();
    for (source, _) in ties.entities.existing().filter(|(_, record)| record.status.is_citing()) {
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

pub fn of_pages(view: &mut View, db: Db<'_>, filter: &GraphFilter) -> Result<PageNetwork> {
    let slots = filter.slots(&view.entities)?;
    let ids: Vec<_> = slots.iter().map(|&slot| view.entities.get(slot).id).collect();
    let mut by_url = HashMap::new();
    let mut cursor = PageCursor::new(view, db, &PageFilter::new().entities(&ids).text(false))?;
    while !cursor.is_done() {
        for page in cursor.next_batch(view, db)? {
            by_url.insert(page.url.clone(), page);
        }
    }

    let index = &view.pages;
    let mut chosen = index.owned_by(&view.entities.mask(Some(&ids))?);
    chosen.retain(|&page| index.destinations()[page as usize] == page && by_url.contains_key(index.url(page)));
    chosen.sort_unstable_by_key(|&page| index.url(page));

    let mut builder = GraphBuilder::new();
    let mut nodes = HashMap::<PageId, u32>::new();
    let mut pages = Vec::new();
    for &page in &chosen {
        nodes.insert(page, builder.add_node(index.url(page))?);
        pages.extend(by_url.remove(index.url(page)));
    }

    let mut rows = Vec::new();
    for &page in &chosen {
        let mut row = Vec::new();
        if let Some(copy) = index.copy(page) {
            let cited = cited_pages(db, page, copy, filter.place, index.destinations())?;
            row.extend(cited.filter_map(|target| nodes.get(&target).copied()));
        }
        rows.push(row);
    }
    let graph = builder.build_from_rows(|node| rows[node as usize].iter().map(|&target| (target, 1)));
    Ok(PageNetwork { graph, pages })
}
