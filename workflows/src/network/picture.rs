//! Where each node is drawn, how large and in what colour. Figures and GEXF files both come from here.

use arrow_array::{ArrayRef, BooleanArray};
use arrow_select::nullif::nullif;
use hashbrown::{HashMap, HashSet};
use linkweave_linkgraph::{ForceAtlas2, Graph, Link, Node, node_radii};

use super::columns::{ValueGroups, as_numbers, select};
use super::palette::{Color, Palette};
use super::scales::{Coloring, Key, Scale, own_colors};
use super::{Column, Look, Network};
use crate::job::quoted;
use crate::table::{Table, Texts, as_text, text_array};
use crate::warning::Cases;
use crate::{ArgumentFault, Case, Job, Result, WarningKind};

/// Beyond this, a layout takes minutes and is made only when asked for.
const MAX_NODES_FOR_DEFAULT_LAYOUT: usize = 20_000;
/// The width for which [`node_radii`] are made.
const USUAL_WIDTH: f64 = 1000.0;

/// A radius that the nodes came with is cut to this, so that a layout stays finite.
const MAX_RADIUS: f64 = 1e12;

/// The nodes as they are to be drawn.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Picture {
    /// The nodes' colours.
    pub coloring: Coloring,
    /// The attribute that areas follow, unless `size` gave the radii themselves.
    pub size_by: Option<String>,
    /// That attribute's values, with minus infinity where a node has none.
    pub sizes: Vec<f64>,
    /// Each node's radius, in the units of the positions.
    pub radii: Vec<f64>,
    /// Each node's `[x, y]`, unless no layout was wanted. Nodes do not overlap, unless they came with positions.
    pub positions: Option<Vec<[f64; 2]>>,
}

impl Network {
    /// The picture of all the nodes, or of these distinct ones and the links among them.
    ///
    /// Degrees and ranks are those in the whole graph. Communities are those that can be seen.
    ///
    /// # Errors
    ///
    /// Fails if an attribute of the look is missing or cannot be used, if one of its options is out of range, if the
    /// weights are used and one is negative, or if the job is cancelled.
    pub fn picture(&self, nodes: Option<&[Node]>, look: &Look, job: &Job) -> Result<Picture> {
        self.check_weights_if(look.weighted)?;
        let scale = look.node_scale.unwrap_or(1.0);
        if !(0.01..=100.0).contains(&scale) {
            return Err(ArgumentFault::NodeScaleOutOfRange(scale).into());
        }
        let part = match nodes {
            Some(nodes) => self.subgraph(nodes)?,
            None => self.clone(),
        };
        let mut picture = Picture {
            coloring: self.coloring_of_part(&part, nodes, look, job)?,
            size_by: None,
            sizes: Vec::new(),
            radii: Vec::new(),
            positions: part.given_positions(),
        };

        if look.size.is_none()
            && let Some(sizes) = part.attached_numbers("size")
        {
            picture.radii = sizes.iter().map(|size| (size * scale).clamp(0.0, MAX_RADIUS)).collect();
            picture.sizes = sizes;
        } else {
            let usual = if self.graph.is_directed() { "indegree" } else { "degree" };
            let (field, values) = self.attribute(look.size.as_deref().unwrap_or(usual), job)?;
            let width = picture.positions.as_deref().map_or(1.0, relative_width);
            picture.size_by = Some(field.name().clone());
            picture.sizes = as_numbers(field.name(), &select(values, nodes)?)?;
            picture.radii = node_radii(&picture.sizes, scale * width);
        }

        let wants_layout = look
            .layout
            .unwrap_or(part.graph.node_count() <= MAX_NODES_FOR_DEFAULT_LAYOUT);
        if picture.positions.is_none() && wants_layout {
            picture.positions = Some(arrange(&part.graph, &picture.radii, look, job)?);
        }
        Ok(picture)
    }

    /// The colours of the subgraph `part`, which has these `nodes`.
    fn coloring_of_part(&self, part: &Self, nodes: Option<&[Node]>, look: &Look, job: &Job) -> Result<Coloring> {
        if look.color.is_none()
            && let Some((_, values)) = part.attached("color")
            && let Some(colors) = own_colors(values)
        {
            return Ok(Coloring {
                attribute: "color".to_owned(),
                colors,
                key: Key::None,
            });
        }
        let name = match &look.color {
            Some(name) => name,
            None => part.default_color()?,
        };
        if name == "community" {
            part.coloring(name, None, look, job)
        } else {
            self.coloring(name, nodes, look, job)
        }
    }

    /// The colours that an attribute gives all the nodes, or these, with the palette and the center of a look.
    ///
    /// # Errors
    ///
    /// As [`attribute`](Self::attribute), or if the palette or the center does not suit the attribute's values.
    pub fn coloring(&self, name: &str, nodes: Option<&[Node]>, look: &Look, job: &Job) -> Result<Coloring> {
        self.check_nodes(nodes.unwrap_or_default())?;
        let (field, values) = self.colored_attribute(name, look, job)?;
        let name = field.name();
        let origin = self.origin(name).unwrap_or(&values);
        let scale = Scale {
            name,
            origin,
            palette: &look.palette,
            center: look.center,
        };
        let coloring = scale.apply(&select(values.clone(), nodes)?)?;
        if let Palette::ByValue(given) = &look.palette {
            warn_of_unused_colors(given, name, &as_text(origin)?, job);
        }
        Ok(coloring)
    }

    /// Each value of an attribute and its colour in a picture, as `value` and `color`. The most frequent comes first.
    ///
    /// # Errors
    ///
    /// As [`coloring`](Self::coloring).
    pub fn value_colors(&self, name: &str, look: &Look, job: &Job) -> Result<Table> {
        let (_, column) = self.attribute_in_picture(name, look, job)?;
        let ValueGroups { group_of, values } = ValueGroups::of(&column)?;
        let mut colors = vec![Color::NO_VALUE; values.len()];
        for (group, color) in group_of.into_iter().zip(self.coloring(name, None, look, job)?.colors) {
            if color != Color::NO_VALUE {
                colors[group as usize] = color;
            }
        }
        Table::from_columns([("value", values), ("color", color_column(&colors))])
    }

    /// An [`attribute`](Self::attribute). In a weighted picture, computed communities follow the weights as the layout
    /// does. Otherwise the colours would not fit the clusters.
    pub(super) fn attribute_in_picture(&self, name: &str, look: &Look, job: &Job) -> Result<Column> {
        if look.weighted && name == "community" && self.attached(name).is_none() {
            return Ok(Table::field(name, self.weighted_communities(job)?));
        }
        self.attribute(name, job)
    }

    /// An attribute to colour by. A node that is alone in its community or component gets no value.
    fn colored_attribute(&self, name: &str, look: &Look, job: &Job) -> Result<Column> {
        let (field, values) = self.attribute_in_picture(name, look, job)?;
        if !matches!(field.name().as_str(), "community" | "component") {
            return Ok((field, values));
        }
        // A node that has only lost its links to a filter keeps the community that it was given.
        let origin = as_text(self.origin(field.name()).unwrap_or(&values))?;
        let mut sizes = HashMap::<&str, u32>::new();
        for text in origin.iter() {
            *sizes.entry(text).or_default() += 1;
        }
        let texts = as_text(&values)?;
        let is_alone: BooleanArray = texts.iter().map(|text| Some(sizes.get(text) == Some(&1))).collect();
        Ok((field, nullif(&values, &is_alone)?))
    }

    fn default_color(&self) -> Result<&'static str> {
        if let Some((_, statuses)) = self.attached("status")
            && ValueGroups::of(statuses)?.values.len() > 1
        {
            return Ok("status");
        }
        Ok("community")
    }

    /// The nodes' own `x` and `y`, if they all have them.
    pub(super) fn given_positions(&self) -> Option<Vec<[f64; 2]>> {
        let pairs = self.attached_numbers("x")?.into_iter().zip(self.attached_numbers("y")?);
        pairs
            .map(|(x, y)| (x.is_finite() && y.is_finite()).then_some([x, y]))
            .collect()
    }

    fn attached_numbers(&self, name: &str) -> Option<Vec<f64>> {
        as_numbers(name, &self.attached(name)?.1).ok()
    }
}

/// A palette may leave out some values, or have more than the attribute has. If it does both, a value may be mistyped.
fn warn_of_unused_colors(palette: &[(String, Color)], attribute: &str, values: &Texts, job: &Job) {
    let values: HashSet<_> = values.iter().map(str::trim).filter(|value| !value.is_empty()).collect();
    let mut unused = Cases::default();
    let mut colored = HashSet::new();
    for (value, _) in palette {
        if values.contains(value.trim()) {
            colored.insert(value.trim());
        } else if !value.trim().is_empty() {
            unused.add(|| Case::quoted(value));
        }
    }

    let attribute = quoted(attribute);
    if colored.is_empty() {
        let message = format!("none of the palette's values is a value of {attribute}, so its colours are not used");
        job.warn(WarningKind::Unused, message);
    } else if colored.len() < values.len() {
        let fault = format!("that no node has in {attribute}");
        unused.report_under(job, WarningKind::Unused, "the palette", "value", &fault);
    }
}

pub(super) fn color_column(colors: &[Color]) -> ArrayRef {
    text_array(colors.iter().map(Color::to_string))
}

/// Positions at which nodes of these radii do not overlap.
fn arrange(graph: &Graph, radii: &[f64], look: &Look, job: &Job) -> Result<Vec<[f64; 2]>> {
    let layout = ForceAtlas2::new().seed(look.seed).weighted(look.weighted);
    let graph = if look.weighted {
        &with_damped_weights(graph)?
    } else {
        graph
    };
    Ok(layout.arrange(graph, radii, job.progress())?)
}

/// The graph with each weight as a multiple of the mean. Above the mean, a weight grows only by its logarithm.
///
/// Otherwise a few heavy links would pull their nodes into knots.
fn with_damped_weights(graph: &Graph) -> Result<Graph> {
    let mean: f64 = graph.links().map(|link| link.weight / graph.link_count() as f64).sum();
    let damped = |link: Link| {
        let multiple = if mean > 0.0 { link.weight / mean } else { 0.0 };
        let weight = if multiple > 1.0 { 1.0 + multiple.ln() } else { multiple };
        Link { weight, ..link }
    };
    Ok(graph.with_links(graph.links().map(damped), graph.is_directed())?)
}

/// The width of some positions, as a multiple of the width of our own layouts.
fn relative_width(positions: &[[f64; 2]]) -> f64 {
    let span = |axis: usize| {
        let along = positions.iter().map(|position| position[axis]);
        along.clone().fold(f64::MIN, f64::max) - along.fold(f64::MAX, f64::min)
    };
    let width = span(0).max(span(1));
    if width > 0.0 { width / USUAL_WIDTH } else { 1.0 }
}
