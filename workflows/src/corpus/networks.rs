//! A corpus's networks, with their nodes' attributes.

use arrow_array::ArrayRef;
use arrow_schema::{DataType, FieldRef};
use linkweave_corpus::{Entity, EntityNetwork, PageNetwork};
use linkweave_linkgraph::Graph;

use super::columns::{free_tags, of_categories};
use crate::join::EntityOptions;
use crate::network::{Addresses, Network};
use crate::table::Table;
use crate::table::build::{flags, numbers, texts};

/// A corpus's graph of entities as a network. The nodes have `name`, `status`, `home_page`, `tags`, `pages`,
/// `crawled_pages`, `internal_links`, `crawled`, `crawl_status`, and an attribute for each category.
pub fn entity_network(network: EntityNetwork) -> Network {
    network_of(network.graph, &network.entities, &network.categories)
}

/// The network of a graph whose nodes are these entities, in order.
pub(super) fn network_of(graph: Graph, entities: &[Entity], categories: &[String]) -> Network {
    let prefixes = || {
        entities
            .iter()
            .flat_map(|entity| entity.prefixes.iter().map(|prefix| (entity.id, prefix)))
    };
    let addresses = Addresses::new(
        numbers(prefixes().map(|(id, _)| Some(id))),
        texts(prefixes().map(|(_, prefix)| Some(prefix))),
        EntityOptions {
            stored: true,
            separator: Some(String::new()),
            ..EntityOptions::default()
        },
    );
    Network::new(graph, DataType::Int64, entity_attributes(entities, categories)).with_addresses(addresses)
}

fn entity_attributes(entities: &[Entity], categories: &[String]) -> Vec<(FieldRef, ArrayRef)> {
    let entities = || entities.iter();
    let own = [
        ("name", texts(entities().map(|entity| Some(&entity.name)))),
        ("status", texts(entities().map(|entity| Some(entity.status.name())))),
        ("home_page", texts(entities().map(|entity| entity.home_page.as_ref()))),
        ("tags", texts(entities().map(free_tags))),
        ("pages", numbers(entities().map(|entity| Some(entity.pages)))),
        (
            "crawled_pages",
            numbers(entities().map(|entity| Some(entity.crawled_pages))),
        ),
        (
            "internal_links",
            numbers(entities().map(|entity| Some(entity.internal_links))),
        ),
        ("crawled", flags(entities().map(|entity| entity.is_crawled))),
        (
            "crawl_status",
            texts(entities().map(|entity| Some(entity.crawl_status?.name()))),
        ),
    ];
    let mut attributes = Vec::from(own.map(|(name, array)| Table::field(name, array)));
    attributes.extend(of_categories(categories, entities().map(Some), &[]));
    attributes
}

/// A corpus's graph of pages as a network. The nodes have `title`, `entity`, `crawled` and `depth`.
pub fn page_network(network: PageNetwork) -> Network {
    let pages = || network.pages.iter();
    let attributes = [
        (
            "title",
            texts(pages().map(|page| page.capture.as_ref()?.title.as_ref())),
        ),
        ("entity", numbers(pages().map(|page| Some(page.entity)))),
        ("crawled", flags(pages().map(|page| page.is_crawled))),
        ("depth", numbers(pages().map(|page| page.capture.as_ref()?.depth))),
    ];
    Network::new(
        network.graph,
        DataType::LargeUtf8,
        attributes.map(|(name, array)| Table::field(name, array)).into(),
    )
}
