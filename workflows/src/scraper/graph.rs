//! The links between the pages kept.

use std::collections::BTreeSet;
use std::path::Path;

use arrow_schema::DataType;
use hashbrown::HashMap;
use linkweave_linkgraph::{GraphBuilder, Node};
use linkweave_lru::parse;
use linkweave_pages::Document;
use rayon::prelude::*;

use super::folder::{Folder, HTMLS};
use super::names::identity;
use super::note::Note;
use super::runs::{Page, Site};
use crate::network::Network;
use crate::table::Table;
use crate::table::build::texts;
use crate::{ArgumentFault, Job, Result};

/// What a node needs of one kept copy of a page.
struct ReadPage {
    note: Note,
    title: Option<String>,
    links: Vec<String>,
}

/// A page, over all the areas that kept it.
#[derive(Default)]
struct PageNode {
    site: String,
    areas: BTreeSet<String>,
    title: Option<String>,
    links: Vec<String>,
}

#[derive(Default)]
struct PageGraph {
    builder: GraphBuilder,
    nodes: Vec<PageNode>,
    /// The node of each page's URL, and of each URL that its redirects went through.
    node_of: HashMap<String, Node>,
}

/// The network of the pages kept, in one area or in all.
///
/// A node's id is its URL. Its attributes are `title`, `site` and `area`, which has a comma between two areas.
///
/// # Errors
///
/// Fails if `datadir` has no scrape or no such area, if one of its files cannot be read, or if the job is cancelled.
pub fn graph(datadir: &Path, area: Option<&str>, job: &Job) -> Result<Network> {
    let mut sites = Folder::open(datadir, &[HTMLS], "scrape")?.sites()?;
    if let Some(area) = area {
        sites.retain(|site| site.area == area);
        if sites.is_empty() {
            let fault = ArgumentFault::UnknownArea {
                folder: datadir.to_owned(),
                area: area.to_owned(),
            };
            return Err(fault.into());
        }
    }

    let mut graph = PageGraph::default();
    for site in &sites {
        job.progress().check()?;
        let kept = site.pages()?.into_par_iter().filter(|page| page.is_kept);
        let pages: Vec<_> = kept.filter_map(ReadPage::new).collect();
        for page in pages {
            graph.add(site, page)?;
        }
    }
    Ok(graph.into_network())
}

impl ReadPage {
    fn new(page: Page) -> Option<Self> {
        let url = parse(page.note.final_url()).ok()?;
        let Document { title, links, .. } = Document::from_html(page.html, &url);
        Some(Self {
            note: page.note,
            title,
            links: links.into_iter().map(|link| link.url.into()).collect(),
        })
    }
}

impl PageGraph {
    fn add(&mut self, site: &Site, page: ReadPage) -> Result<()> {
        let url = identity(&page.note.url);
        let at_its_end = page.note.also_at.last().and_then(|end| self.node_of.get(end));
        let number = match at_its_end.or(self.node_of.get(&url)) {
            Some(&known) => known,
            None => self.builder.add_node(&url)?,
        };
        for url in page.note.also_at.into_iter().chain([url]) {
            self.node_of.insert(url, number);
        }

        if number as usize == self.nodes.len() {
            self.nodes.push(PageNode {
                site: site.name.clone(),
                ..PageNode::default()
            });
        }
        let node = &mut self.nodes[number as usize];
        node.areas.insert(site.area.clone());
        node.links.extend(page.links);
        if node.title.is_none() {
            node.title = page.title;
        }
        Ok(())
    }

    fn into_network(self) -> Network {
        let Self {
            builder,
            nodes,
            node_of,
        } = self;
        let graph = builder.build_from_rows(|source| {
            let links = &nodes[source as usize].links;
            let mut targets: BTreeSet<_> = links.iter().filter_map(|link| node_of.get(link).copied()).collect();
            targets.remove(&source);
            targets.into_iter().map(|target| (target, 1))
        });

        let areas = |node: &PageNode| Vec::from_iter(node.areas.iter().cloned()).join(", ");
        let attributes = vec![
            Table::field("title", texts(nodes.iter().map(|node| node.title.as_ref()))),
            Table::field("site", texts(nodes.iter().map(|node| Some(&node.site)))),
            Table::field("area", texts(nodes.iter().map(|node| Some(areas(node))))),
        ];
        Network::new(graph, DataType::LargeUtf8, attributes)
    }
}
