//! Networks in files: GEXF, GraphML, or two CSV tables.

use std::path::{Path, PathBuf};

use arrow_array::Array;
use linkweave_linkgraph::ForceAtlas2;
use linkweave_linkgraph::formats::{write_gexf, write_graphml};

use super::analysis::floats;
use super::groups::number_by_size;
use super::{Column, LinkOptions, Network, NetworkBuilder, xml};
use crate::table::{Input, Output, Table, guard_formulas, text_array};
use crate::{Error, Job, Result};

/// Paul Tol's "muted" scheme, which colour-blind readers can tell apart. Further groups are grey.
pub const PALETTE: [&str; 9] =
    ["#cc6677", "#332288", "#ddcc77", "#117733", "#88ccee", "#882255", "#44aa99", "#999933", "#aa4499"];
const GREY: &str = "#bbbbbb";
/// Beyond this, a layout takes minutes and is made only when asked for.
const MAX_NODES_FOR_DEFAULT_LAYOUT: usize = 20_000;

/// How nodes look in a GEXF file. By default `x`, `y`, `color` and `size` attributes are used where the nodes have them.
#[derive(Debug, Clone, Default)]
pub struct Look {
    /// The attribute whose values get a colour each; else `community`.
    pub color: Option<String>,
    /// The numeric attribute that sizes follow; else `indegree`.
    pub size: Option<String>,
    /// Whether to work out positions for nodes that have none; else yes, up to 20,000 nodes.
    pub layout: Option<bool>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Format {
    Gexf,
    GraphMl,
    Table,
}

impl Format {
    fn of(path: &Path) -> Option<Self> {
        let name = path.to_string_lossy().to_lowercase();
        match name.trim_end_matches(".gz").rsplit('.').next()? {
            "gexf" => Some(Self::Gexf),
            "graphml" | "xml" => Some(Self::GraphMl),
            "csv" | "tsv" => Some(Self::Table),
            _ => None,
        }
    }
}

impl Network {
    /// Reads GEXF or GraphML by the file's extension, or else a table of links, with the table of nodes that
    /// [`write`](Self::write) puts beside it if that is there.
    pub fn read(path: &Path, job: &Job) -> Result<Self> {
        if matches!(Format::of(path), Some(Format::Gexf | Format::GraphMl)) {
            return xml::read(path, job);
        }
        let mut builder = match nodes_path(path) {
            nodes if nodes.is_file() => NetworkBuilder::with_nodes(Input::path(nodes), None, job)?,
            _ => NetworkBuilder::new(),
        };
        builder.add_links(Input::path(path), &LinkOptions::default(), job)?;
        builder.build(job)?.with_formulas_guarded(false)
    }

    /// Writes `.gexf`, `.graphml`, or `.csv` or `.tsv`, gzipped if the name goes on with `.gz`.
    ///
    /// `net.csv` gets the links and `net.nodes.csv` the nodes. There, an attribute that a spreadsheet would
    /// run as a formula gets an apostrophe before it, which [`read`](Self::read) takes off.
    pub fn write(&self, path: &Path, look: &Look, job: &Job) -> Result<()> {
        match Format::of(path) {
            Some(Format::Gexf) => xml::write(
                &self.with_look(look, job)?,
                path,
                |graph, attributes, out| write_gexf(graph, attributes, out),
                job,
            ),
            Some(Format::GraphMl) => {
                xml::write(self, path, |graph, attributes, out| write_graphml(graph, attributes, out), job)
            }
            Some(Format::Table) => Output::file(path)?.fill(|out, format| {
                format.write_table(&self.links()?, out)?;
                let guarded = self.with_formulas_guarded(true)?;
                Output::file(&nodes_path(path))?.write_table(&guarded.nodes()?)
            }),
            None => {
                Err(Error::Argument(format!("{}: the name must end in .gexf, .graphml, .csv or .tsv", path.display())))
            }
        }
    }

    fn with_formulas_guarded(&self, guarded: bool) -> Result<Self> {
        let guard = |(field, values): &Column| Ok(Table::field(field.name(), guard_formulas(values, guarded)?));
        Ok(Self { attributes: self.attributes.iter().map(guard).collect::<Result<_>>()?, ..self.clone() })
    }

    /// The network with `x`, `y`, `color` and `size` attributes.
    fn with_look(&self, look: &Look, job: &Job) -> Result<Self> {
        let mut added = Vec::new();
        let lacks = |name| self.attached(name).is_none();
        if lacks("x") && lacks("y") && look.layout.unwrap_or(self.graph.node_count() <= MAX_NODES_FOR_DEFAULT_LAYOUT) {
            let positions = ForceAtlas2::new().run(&self.graph, job.progress())?;
            added.extend(
                [("x", 0), ("y", 1)]
                    .map(|(name, axis)| Table::field(name, floats(positions.iter().map(|at| at[axis])))),
            );
        }
        if let Some(name) = look.color.as_deref().or(lacks("color").then_some("community")) {
            let attribute = self.attribute(name, job)?;
            let (groups, labels) = number_by_size(&attribute.1)?;
            let mut palette = PALETTE.into_iter();
            let colors: Vec<_> = (0..labels.len())
                .map(|group| labels.is_valid(group).then(|| palette.next()).flatten().unwrap_or(GREY))
                .collect();
            added.extend([
                attribute,
                Table::field("color", text_array(groups.iter().map(|&group| colors[group as usize]))),
            ]);
        }
        if let Some(name) = look.size.as_deref().or(lacks("size").then_some("indegree")) {
            let scores = self.scores(name, job)?;
            let most = scores.iter().fold(f64::MIN_POSITIVE, |most, &score| most.max(score));
            // A node's area follows its score.
            added.push(Table::field(
                "size",
                floats(scores.iter().map(|score| 3.0 + 27.0 * (score.max(0.0) / most).sqrt())),
            ));
        }
        let mut network = self.clone();
        added.into_iter().try_for_each(|(field, values)| network.set_attribute(field.as_ref().clone(), values))?;
        Ok(network)
    }
}

/// `net.nodes.csv.gz` for `net.csv.gz`.
fn nodes_path(path: &Path) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let dot = name[..name.to_ascii_lowercase().trim_end_matches(".gz").len()].rfind('.').unwrap_or(name.len());
    path.with_file_name(format!("{}.nodes{}", &name[..dot], &name[dot..]))
}
