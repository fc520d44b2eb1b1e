//! Networks in files: GEXF, GraphML, or two CSV tables.

use std::path::{Path, PathBuf};

use arrow_array::ArrayRef;

use super::columns::{columns_of, floats};
use super::link_attributes::OWN_COLUMNS;
use super::picture::color_column;
use super::{Column, Key, LinkOptions, Look, Network, NetworkBuilder, xml};
use crate::table::{Input, Output, Table, free_name, guard_formulas, text_array};
use crate::{ArgumentFault, Job, Result};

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
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be read or is not what its extension says, or if the job is cancelled.
    pub fn read(path: &Path, job: &Job) -> Result<Self> {
        if matches!(Format::of(path), Some(Format::Gexf | Format::GraphMl)) {
            return xml::read(path, job);
        }
        let nodes = nodes_path(path);
        let has_nodes = nodes.is_file();
        let options = LinkOptions::new().keep_all(has_nodes).allow_negative(true);
        let mut builder = if has_nodes {
            NetworkBuilder::with_nodes(Input::path(nodes), None, job)?
        } else {
            NetworkBuilder::new()
        };
        builder.add_links(Input::path(path), &options, job)?;
        builder.build(job)?.map_attributes(without_formula_guards)
    }

    /// Writes `.gexf`, `.graphml`, or `.csv` or `.tsv`, gzipped if the name goes on with `.gz`.
    ///
    /// `net.csv` gets the links and `net.nodes.csv` the nodes. There, an attribute that a spreadsheet would
    /// run as a formula gets an apostrophe before it, which [`read`](Self::read) takes off. Undirected links get
    /// Gephi's column `Type`. The look is for GEXF.
    ///
    /// # Errors
    ///
    /// Fails for any other extension, or if the file cannot be written. For GEXF, it also fails as
    /// [`picture`](Self::picture) does.
    pub fn write(&self, path: &Path, look: &Look, job: &Job) -> Result<()> {
        match Format::of(path) {
            Some(Format::Gexf) => {
                let (network, looks) = self.with_look(look, job)?;
                xml::write(&network, &looks, path, |writer, out| writer.gexf(out), job)
            }
            Some(Format::GraphMl) => xml::write(self, &[], path, |writer, out| writer.graphml(out), job),
            Some(Format::Table) => Output::file(path)?.fill(|out, format| {
                let guarded = self.map_attributes(with_formula_guards)?;
                format.write_table(&guarded.links_with_types()?, out)?;
                Output::file(nodes_path(path))?.write_table(&guarded.nodes()?)
            }),
            None => {
                let endings = &[".gexf", ".graphml", ".csv", ".tsv"];
                Err(ArgumentFault::UnknownEnding {
                    path: path.to_owned(),
                    endings,
                }
                .into())
            }
        }
    }

    /// The links, with Gephi's column `Type` if they are undirected, or if an attribute could be taken for it.
    fn links_with_types(&self) -> Result<Table> {
        let links = self.links()?;
        let attributes = self.link_attribute_names();
        if self.graph.is_directed() && !attributes.iter().any(|name| name.trim().eq_ignore_ascii_case("type")) {
            return Ok(links);
        }
        // A reader accepts any letter case, so the column takes a spelling that no attribute has.
        let name = ["Type", "TYPE", "type"]
            .into_iter()
            .find(|name| !attributes.iter().any(|own| own == name));
        let name = name.ok_or(ArgumentFault::TypeColumnTaken)?;

        let direction = if self.graph.is_directed() {
            "Directed"
        } else {
            "Undirected"
        };
        let types = text_array(std::iter::repeat_n(direction, links.len()));
        let mut columns = columns_of(&links.to_batch()?);
        columns.insert(OWN_COLUMNS.len(), Table::field(name, types));
        Table::from_fields(columns)
    }

    /// The network with each attribute of its nodes and of its links converted.
    fn map_attributes(&self, convert: impl Fn(&ArrayRef) -> Result<ArrayRef>) -> Result<Self> {
        let convert_all = |columns: &[Column]| -> Result<Vec<Column>> {
            columns
                .iter()
                .map(|(field, values)| Ok(Table::field(field.name(), convert(values)?)))
                .collect()
        };
        let network = Self {
            attributes: convert_all(&self.attributes)?,
            ..self.clone()
        };
        match &self.link_attributes {
            Some(own) => network.with_link_table(own.links().collect(), convert_all(&own.columns()?)?),
            None => Ok(network),
        }
    }

    /// The network with the `x`, `y`, `color` and `size` of its picture, where it lacks them or others are asked for.
    ///
    /// An attribute of such a name that cannot be drawn, as a `color` of "left" or "right", stays as it is. The
    /// picture's column is then given apart.
    fn with_look(&self, look: &Look, job: &Job) -> Result<(Self, Vec<Column>)> {
        let has_positions = self.given_positions().is_some();
        let picture = self.picture(None, look, job)?;
        let mut network = self.clone();
        let mut apart = Vec::new();

        if !has_positions && let Some(positions) = picture.positions {
            let x = Table::field("x", floats(positions.iter().map(|position| position[0])));
            let y = Table::field("y", floats(positions.iter().map(|position| position[1])));
            if self.attached("x").is_some() || self.attached("y").is_some() {
                apart.extend([x, y]);
            } else {
                network.attributes.extend([x, y]);
            }
        }

        if picture.coloring.key != Key::None {
            let colors = Table::field("color", color_column(&picture.coloring.colors));
            if self.attached(&picture.coloring.attribute).is_none() {
                network
                    .attributes
                    .push(self.attribute_in_picture(&picture.coloring.attribute, look, job)?);
            }
            if self.attached("color").is_some() && look.color.is_none() {
                apart.push(colors);
            } else {
                network.replace_attribute(colors);
            }
        }

        let radii = Table::field("size", floats(picture.radii));
        if look.size.is_some() || look.node_scale.is_some() || self.attached("size").is_none() {
            network.replace_attribute(radii);
        } else {
            apart.push(radii);
        }
        Ok((network, apart))
    }

    /// Adds an attribute. The user's own attribute of the same name gets the suffix `_given`.
    fn replace_attribute(&mut self, column: Column) {
        let name = column.0.name();
        let free = free_name(name, "_given", |name| self.attached(name).is_some());
        for (field, values) in &mut self.attributes {
            if field.name() == name {
                *field = Table::field(&free, values.clone()).0;
            }
        }
        self.attributes.push(column);
    }
}

/// Puts an apostrophe before each cell that a spreadsheet would run as a formula.
fn with_formula_guards(values: &ArrayRef) -> Result<ArrayRef> {
    guard_formulas(values, true)
}

fn without_formula_guards(values: &ArrayRef) -> Result<ArrayRef> {
    guard_formulas(values, false)
}

/// `net.nodes.csv.gz` for `net.csv.gz`.
fn nodes_path(path: &Path) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let unpacked_length = name.to_ascii_lowercase().trim_end_matches(".gz").len();
    let dot = name[..unpacked_length].rfind('.').unwrap_or(name.len());
    let (stem, extensions) = name.split_at(dot);
    path.with_file_name(format!("{stem}.nodes{extensions}"))
}
