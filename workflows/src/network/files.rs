//! Networks in files: GEXF, GraphML, or two CSV tables.

use std::path::{Path, PathBuf};

use super::analysis::floats;
use super::picture::color_column;
use super::{Column, LinkOptions, Look, Network, NetworkBuilder, xml};
use crate::table::{Input, Output, Table, free_name, guard_formulas, text_array};
use crate::{Error, Job, Result};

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
    ///
    /// The graph is undirected if all the file's edges are. Links keep their attributes, unless they come from a table
    /// that has no nodes beside it. A negative weight is an error only where the weights are used.
    pub fn read(path: &Path, job: &Job) -> Result<Self> {
        if matches!(Format::of(path), Some(Format::Gexf | Format::GraphMl)) {
            return xml::read(path, job);
        }
        let nodes = nodes_path(path);
        let options = LinkOptions { keep_all: nodes.is_file(), allow_negative: true, ..LinkOptions::default() };
        let mut builder = match nodes.is_file() {
            true => NetworkBuilder::with_nodes(Input::path(nodes), None, job)?,
            false => NetworkBuilder::new(),
        };
        builder.add_links(Input::path(path), &options, job)?;
        builder.build(job)?.with_formulas_guarded(false)
    }

    /// Writes `.gexf`, `.graphml`, or `.csv` or `.tsv`, gzipped if the name goes on with `.gz`.
    ///
    /// `net.csv` gets the links and `net.nodes.csv` the nodes. There, an attribute that a spreadsheet would
    /// run as a formula gets an apostrophe before it, which [`read`](Self::read) takes off. Undirected links get
    /// Gephi's column `Type`. The look is for GEXF.
    pub fn write(&self, path: &Path, look: &Look, job: &Job) -> Result<()> {
        match Format::of(path) {
            Some(Format::Gexf) => xml::write(&self.with_look(look, job)?, path, |writer, out| writer.gexf(out), job),
            Some(Format::GraphMl) => xml::write(self, path, |writer, out| writer.graphml(out), job),
            Some(Format::Table) => Output::file(path)?.fill(|out, format| {
                let guarded = self.with_formulas_guarded(true)?;
                format.write_table(&guarded.links_with_types()?, out)?;
                Output::file(&nodes_path(path))?.write_table(&guarded.nodes()?)
            }),
            None => {
                Err(Error::Argument(format!("{}: the name must end in .gexf, .graphml, .csv or .tsv", path.display())))
            }
        }
    }

    fn links_with_types(&self) -> Result<Table> {
        let links = self.links()?;
        if self.graph.is_directed() {
            return Ok(links);
        }
        let links = links.to_batch()?;
        let mut columns: Vec<_> = links.schema().fields().iter().cloned().zip(links.columns().to_vec()).collect();
        // Any letter case will do, and the links may have an attribute of this name.
        let name = ["Type", "TYPE", "type"].into_iter().find(|name| links.column_by_name(name).is_none());
        let types = text_array(std::iter::repeat_n("Undirected", links.num_rows()));
        columns.insert(3, Table::field(name.unwrap_or("TYpe"), types));
        Table::from_fields(columns)
    }

    fn with_formulas_guarded(&self, guarded: bool) -> Result<Self> {
        let guard = |(field, values): &Column| Ok(Table::field(field.name(), guard_formulas(values, guarded)?));
        let attributes = self.attributes.iter().map(guard).collect::<Result<_>>()?;
        let network = Self { attributes, ..self.clone() };
        let Some(own) = &self.link_attributes else { return Ok(network) };
        network.with_link_table(own.links().collect(), own.columns()?.iter().map(guard).collect::<Result<_>>()?)
    }

    /// The network with the `x`, `y`, `color` and `size` of its picture, where it lacks them or others are asked for.
    fn with_look(&self, look: &Look, job: &Job) -> Result<Self> {
        let lacks = |name: &str| self.attached(name).is_none();
        let needs_positions = lacks("x") && lacks("y");
        let layout = if needs_positions { look.layout } else { Some(false) };
        let picture = self.picture(None, &Look { layout, ..look.clone() }, job)?;
        let mut added = Vec::new();
        if let Some(positions) = picture.positions.filter(|_| needs_positions) {
            added.push(Table::field("x", floats(positions.iter().map(|position| position[0]))));
            added.push(Table::field("y", floats(positions.iter().map(|position| position[1]))));
        }
        if look.color.is_some() || lacks("color") {
            let attribute = self.attribute(&picture.coloring.attribute, job)?;
            added.extend(Some(attribute).filter(|(field, _)| lacks(field.name())));
            added.push(Table::field("color", color_column(&picture.coloring.colors)));
        }
        if look.size.is_some() || look.node_scale.is_some() || lacks("size") {
            added.push(Table::field("size", floats(picture.radii)));
        }

        let was_drawn = self.given_positions().is_some();
        let mut network = self.clone();
        for (field, values) in added {
            // A `size` or a `color` that comes with no positions is the user's data, and must not be lost.
            if let Some((_, given)) = self.attached(field.name()).filter(|_| !was_drawn) {
                let name = free_name(field.name(), "_given", |name| network.attached(name).is_some());
                network.attributes.push(Table::field(&name, given.clone()));
            }
            network.set_attribute(field.as_ref().clone(), values)?;
        }
        Ok(network)
    }
}

/// `net.nodes.csv.gz` for `net.csv.gz`.
fn nodes_path(path: &Path) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let dot = name[..name.to_ascii_lowercase().trim_end_matches(".gz").len()].rfind('.').unwrap_or(name.len());
    path.with_file_name(format!("{}.nodes{}", &name[..dot], &name[dot..]))
}
