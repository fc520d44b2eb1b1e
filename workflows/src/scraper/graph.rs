//! The links between the pages kept.

use std::collections::BTreeSet;
use std::path::Path;

use arrow_schema::DataType;
use hashbrown::HashMap;
use linkweave_linkgraph::GraphBuilder;
use linkweave_lru::parse;
use linkweave_pages::Document;
use rayon::prelude::*;

use super::folder::{Folder, HTMLS};
use super::names::identity;
use super::runs::Page;
use crate::job::quoted;
use crate::network::Network;
use crate::table::Table;
use crate::table::build::texts;
use crate::{Error, Job, Result};

#[derive(Default)]
struct Node {
    site: String,
    areas: BTreeSet<String>,
    title: Option<String>,
    links: Vec<String>,
}

/// The network of the pages kept, in one area or in all. Nodes are known by their URLs, and have a `title`, a `site`,
/// and an `area`, with a comma between two.
pub fn graph(datadir: &Path, area: Option<&str>, job: &Job) -> Result<Network> {
    let mut sites = Folder::open(datadir, &[HTMLS], "scrape")?.sites()?;
    sites.retain(|site| area.is_none_or(|area| site.area == area));
    if let Some(area) = area.filter(|_| sites.is_empty()) {
        return Err(Error::Argument(format!(
            "{}: it has no area {}",
            datadir.display(),
            quoted(area)
        )));
    }
    let (mut builder, mut nodes, mut known) = (GraphBuilder::new(), Vec::<Node>::new(), HashMap::<String, u32>::new());
    for site in &sites {
        job.progress().check()?;
        let read = |page: Page| {
            let url = parse(page.note.also_at.last().unwrap_or(&page.note.url)).ok()?;
            let Document { title, links, .. } = Document::from_html(page.html, &url);
            Some((
                page.note,
                title,
                links.into_iter().map(|link| String::from(link.url)).collect::<Vec<_>>(),
            ))
        };
        for (note, title, links) in site
            .pages()?
            .into_par_iter()
            .filter(|page| page.is_kept)
            .filter_map(read)
            .collect::<Vec<_>>()
        {
            let (url, end) = (identity(&note.url), note.also_at.last());
            let number = end
                .into_iter()
                .chain([&url])
                .find_map(|url| known.get(url).copied())
                .map_or_else(|| builder.add_node(&url), Ok)?;
            known.extend(note.also_at.into_iter().chain([url]).map(|url| (url, number)));
            nodes.resize_with(nodes.len().max(number as usize + 1), || Node {
                site: site.name.clone(),
                ..Node::default()
            });
            let node = &mut nodes[number as usize];
            node.areas.insert(site.area.clone());
            node.links.extend(links);
            node.title = node.title.take().or(title);
        }
    }
    let graph = builder.build_from_rows(|source| {
        let targets: BTreeSet<_> = nodes[source as usize]
            .links
            .iter()
            .filter_map(|link| known.get(link).copied())
            .collect();
        targets
            .into_iter()
            .filter(move |&target| target != source)
            .map(|target| (target, 1))
    });
    let attributes = [
        ("title", texts(nodes.iter().map(|node| node.title.as_ref()))),
        ("site", texts(nodes.iter().map(|node| Some(&node.site)))),
        (
            "area",
            texts(
                nodes
                    .iter()
                    .map(|node| Some(Vec::from_iter(node.areas.iter().cloned()).join(", "))),
            ),
        ),
    ];
    Ok(Network::new(
        graph,
        DataType::LargeUtf8,
        attributes.map(|(name, array)| Table::field(name, array)).into(),
    ))
}
