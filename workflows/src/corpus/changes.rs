//! What changed in a corpus, as tables and as a network.

use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array};
use hashbrown::HashMap;
use linkweave_corpus::{Changes, PageChange};
use linkweave_linkgraph::{Graph, GraphBuilder, PageRank};

use super::columns::{free_tags, named, of_categories, of_times};
use super::networks::network_of;
use crate::network::Network;
use crate::table::Table;
use crate::table::build::{flags, lists, numbers, texts};
use crate::{Job, Result};

#[rustfmt::skip]
const OF_ENTITIES: [&str; 14] = [
    "id", "name", "status", "indegree_before", "indegree_after", "outdegree_before", "outdegree_after", "rank_before",
    "rank_after", "new_pages", "gone_pages", "changed_pages", "not_looked_at", "tags",
];

/// A row for each page that changed: `url`, `entity`, `change`, `title`, the sentences `added` and `removed`,
/// `first_look`, `moved_to`, `fetched_before` and `fetched_after`.
///
/// # Errors
///
/// Fails only if Arrow cannot build the table.
pub fn pages(changes: &Changes) -> Result<Table> {
    let pages = || changes.pages.iter();
    Table::from_columns([
        ("url", texts(pages().map(|page| Some(&page.url)))),
        ("entity", numbers(pages().map(|page| Some(page.entity)))),
        ("change", texts(pages().map(|page| Some(page.change.name())))),
        ("title", texts(pages().map(|page| page.title.as_ref()))),
        ("added", lists(pages().map(|page| &page.sentences.added))),
        ("removed", lists(pages().map(|page| &page.sentences.removed))),
        ("first_look", flags(pages().map(|page| page.is_first_look))),
        ("moved_to", texts(pages().map(|page| page.moved_to.as_ref()))),
        ("fetched_before", of_times(pages().map(|page| page.time_before))),
        ("fetched_after", of_times(pages().map(|page| Some(page.time_after)))),
    ])
}

/// A row for each link between entities: `source`, `target`, the weights `before` and `after`, `change`,
/// `source_name` and `target_name`.
///
/// # Errors
///
/// Fails only if Arrow cannot build the table.
pub fn links(changes: &Changes) -> Result<Table> {
    let links = || changes.links.iter();
    let names: HashMap<_, _> = changes
        .entities
        .iter()
        .map(|entity| (entity.id, &entity.name))
        .collect();
    Table::from_columns([
        ("source", numbers(links().map(|link| Some(link.source)))),
        ("target", numbers(links().map(|link| Some(link.target)))),
        ("before", numbers(links().map(|link| Some(link.before)))),
        ("after", numbers(links().map(|link| Some(link.after)))),
        ("change", texts(links().map(|link| Some(link.change.name())))),
        ("source_name", texts(links().map(|link| names.get(&link.source)))),
        ("target_name", texts(links().map(|link| names.get(&link.target)))),
    ])
}

/// A row for each entity: `id`, `name`, `status`; `indegree`, `outdegree` and `rank`, each with `_before` and
/// `_after`; `new_pages`, `gone_pages`, `changed_pages` and `not_looked_at`; `tags`, and a column for each
/// category.
///
/// Degrees and PageRank are those of the network of these entities. `new_pages` leaves out the first looks.
///
/// # Errors
///
/// Fails if the job is cancelled.
pub fn entities(changes: &Changes, job: &Job) -> Result<Table> {
    let entities = || changes.entities.iter();
    let counts = |values: Vec<u32>| numbers(values.into_iter().map(Some));
    let ranks = |graph: &Graph| -> Result<ArrayRef> {
        Ok(Arc::new(Float64Array::from(
            PageRank::new().run(graph, job.progress())?,
        )))
    };

    let own = [
        numbers(entities().map(|entity| Some(entity.id))),
        texts(entities().map(|entity| Some(&entity.name))),
        texts(entities().map(|entity| Some(entity.status.name()))),
        counts(changes.before.indegrees()),
        counts(changes.after.indegrees()),
        counts(changes.before.outdegrees()),
        counts(changes.after.outdegrees()),
        ranks(&changes.before)?,
        ranks(&changes.after)?,
        count_pages(changes, PageChange::New),
        count_pages(changes, PageChange::Gone),
        count_pages(changes, PageChange::Changed),
        counts(changes.not_looked_at.clone()),
        texts(entities().map(free_tags)),
    ];
    let mut columns = named(OF_ENTITIES, own);
    columns.extend(of_categories(&changes.categories, entities().map(Some), &OF_ENTITIES));
    Table::from_fields(columns)
}

/// For each entity, how many of its pages had this change. A first look at a page is no change.
fn count_pages(changes: &Changes, change: PageChange) -> ArrayRef {
    let mut counts = HashMap::<_, u32>::new();
    for page in &changes.pages {
        if page.change == change && !page.is_first_look {
            *counts.entry(page.entity).or_default() += 1;
        }
    }
    numbers(
        changes
            .entities
            .iter()
            .map(|entity| Some(counts.get(&entity.id).copied().unwrap_or(0))),
    )
}

/// Every link that exists on either date, with the larger of its weights. The nodes have today's attributes.
///
/// # Errors
///
/// Fails if there are too many entities for a graph.
pub fn union(changes: &Changes) -> Result<Network> {
    let mut builder = GraphBuilder::new();
    builder.integer_ids(true);
    let mut nodes = HashMap::new();
    for entity in &changes.entities {
        nodes.insert(entity.id, builder.add_node(itoa::Buffer::new().format(entity.id))?);
    }
    let mut rows = vec![Vec::new(); nodes.len()];
    for link in &changes.links {
        let weight = u32::try_from(link.before.max(link.after)).unwrap_or(u32::MAX);
        rows[nodes[&link.source] as usize].push((nodes[&link.target], weight));
    }
    let graph = builder.build_from_rows(|node| rows[node as usize].iter().copied());
    Ok(network_of(graph, &changes.entities, &changes.categories))
}
