//! Where each node is drawn, how large and in what colour. Figures and GEXF files both come from here.

use arrow_array::{ArrayRef, BooleanArray, UInt32Array};
use arrow_select::nullif::nullif;
use arrow_select::take::take;
use linkweave_linkgraph::{ForceAtlas2, Graph, Link, Node, node_radii};

use super::attributes::as_numbers;
use super::groups::number_by_size;
use super::palette::{Color, Palette};
use super::scales::{Coloring, Key, Scale, own_colors};
use super::{Column, Network};
use crate::WarningKind;
use crate::job::quoted;
use crate::table::{Table, as_text, text_array};
use crate::{Error, Job, Result};

/// Beyond this, a layout takes minutes and is made only when asked for.
const MAX_NODES_FOR_DEFAULT_LAYOUT: usize = 20_000;
/// The width for which [`node_radii`] are made.
const USUAL_WIDTH: f64 = 1000.0;

/// How nodes look. By default `x`, `y`, `color` and `size` attributes are used where the nodes have them.
#[derive(Debug, Clone, Default)]
pub struct Look {
    /// The attribute that colours follow; else `status` if it varies, or `community`.
    pub color: Option<String>,
    /// The numeric attribute that areas follow; else `indegree`, or `degree` in an undirected graph.
    pub size: Option<String>,
    /// Whether to work out positions for nodes that have none; else yes, up to 20,000 nodes.
    pub layout: Option<bool>,
    /// The colours to use.
    pub palette: Palette,
    /// Colours a number on a diverging scale, with this in its middle.
    pub center: Option<f64>,
    /// Multiplies every radius.
    pub node_scale: Option<f64>,
    /// The same seed gives the same layout.
    pub seed: u64,
    /// Whether heavy links pull harder.
    pub weighted: bool,
}

/// The nodes as they are to be drawn.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Picture {
    /// Their colours.
    pub coloring: Coloring,
    /// The attribute that areas follow, unless `size` gave the radii themselves.
    pub size_by: Option<String>,
    /// Its values, with minus infinity where a node has none.
    pub sizes: Vec<f64>,
    /// In the units of the positions.
    pub radii: Vec<f64>,
    /// Each node's `[x, y]`, unless no layout was wanted. Nodes do not overlap, unless they came with positions.
    pub positions: Option<Vec<[f64; 2]>>,
}

impl Network {
    /// The picture of all the nodes, or of these distinct ones and the links among them.
    ///
    /// Degrees and ranks are those in the whole graph. Communities are those that can be seen.
    pub fn picture(&self, nodes: Option<&[Node]>, look: &Look, job: &Job) -> Result<Picture> {
        self.check_weights(look.weighted)?;
        let scale = look.node_scale.unwrap_or(1.0);
        if !(0.01..=100.0).contains(&scale) {
            return Err(Error::Argument(format!(
                "node_scale must be from 0.01 to 100, not {scale}"
            )));
        }
        let part = nodes.map_or_else(|| Ok(self.clone()), |nodes| self.subgraph(nodes))?;
        let color = look.color.as_deref();
        let coloring = match part.attached("color").and_then(|(_, values)| own_colors(values)) {
            Some(colors) if color.is_none() => Coloring {
                attribute: "color".to_owned(),
                colors,
                key: Key::None,
            },
            _ => match color.map_or_else(|| part.default_color(), Ok)? {
                name @ "community" => part.coloring(name, None, look, job)?,
                name => self.coloring(name, nodes, look, job)?,
            },
        };

        let given = part.given_positions();
        let (size_by, sizes, radii) = match part.numbers_called("size").filter(|_| look.size.is_none()) {
            Some(sizes) => {
                let radii = sizes.iter().map(|size| (size * scale).clamp(0.0, 1e12)).collect();
                (None, sizes, radii)
            }
            None => {
                let usual = if self.graph.is_directed() { "indegree" } else { "degree" };
                let (field, values) = self.attribute(look.size.as_deref().unwrap_or(usual), job)?;
                let sizes = as_numbers(field.name(), &of_nodes(values, nodes)?)?;
                let radii = node_radii(&sizes, scale * given.as_deref().map_or(1.0, relative_width));
                (Some(field.name().clone()), sizes, radii)
            }
        };
        let wants_layout = look
            .layout
            .unwrap_or(part.graph.node_count() <= MAX_NODES_FOR_DEFAULT_LAYOUT);
        let positions = match given {
            None if wants_layout => {
                let layout = ForceAtlas2::new().seed(look.seed).weighted(look.weighted);
                let tamed = look.weighted.then(|| with_weights_tamed(&part.graph)).transpose()?;
                Some(layout.arrange(tamed.as_ref().unwrap_or(&part.graph), &radii, job.progress())?)
            }
            given => given,
        };
        Ok(Picture {
            coloring,
            size_by,
            sizes,
            radii,
            positions,
        })
    }

    /// The colours that an attribute gives all the nodes, or these, with the palette and the center of a look.
    pub fn coloring(&self, name: &str, nodes: Option<&[Node]>, look: &Look, job: &Job) -> Result<Coloring> {
        let (field, values) = self.colored_attribute(name, job)?;
        let name = field.name();
        let origin = self.origin(name).unwrap_or(&values);
        let scale = Scale {
            name,
            origin,
            palette: &look.palette,
            center: look.center,
        };
        let coloring = scale.apply(&of_nodes(values.clone(), nodes)?)?;
        if let Palette::ByValue(given) = &look.palette {
            let texts = as_text(origin)?;
            if !texts
                .iter()
                .any(|text| given.iter().any(|(value, _)| value.trim() == text.trim()))
            {
                job.warn(
                    WarningKind::Unused,
                    format!("the palette has a colour for no value of {}", quoted(name)),
                );
            }
        }
        Ok(coloring)
    }

    /// `value`, `color`: each value of an attribute, the most frequent first, and its colour in a picture.
    pub fn value_colors(&self, name: &str, look: &Look, job: &Job) -> Result<Table> {
        let (group_of, values) = number_by_size(&self.attribute(name, job)?.1)?;
        let mut colors = vec![Color::NO_VALUE; values.len()];
        for (group, color) in group_of.into_iter().zip(self.coloring(name, None, look, job)?.colors) {
            if color != Color::NO_VALUE {
                colors[group as usize] = color;
            }
        }
        Table::from_columns([("value", values), ("color", color_column(&colors))])
    }

    /// An attribute, in which a node by itself is no community.
    fn colored_attribute(&self, name: &str, job: &Job) -> Result<Column> {
        let (field, values) = self.attribute(name, job)?;
        if !matches!(field.name().as_str(), "community" | "component") {
            return Ok((field, values));
        }
        // A node that has only lost its links to a filter keeps the community that it was given.
        let origin = as_text(self.origin(field.name()).unwrap_or(&values))?;
        let mut sizes = hashbrown::HashMap::<&str, u32>::new();
        for text in origin.iter() {
            *sizes.entry(text).or_default() += 1;
        }
        let texts = as_text(&values)?;
        let is_alone: BooleanArray = texts.iter().map(|text| Some(sizes.get(text) == Some(&1))).collect();
        Ok((field, nullif(&values, &is_alone)?))
    }

    fn default_color(&self) -> Result<&'static str> {
        let Some((_, statuses)) = self.attached("status") else {
            return Ok("community");
        };
        Ok(if number_by_size(statuses)?.1.len() > 1 {
            "status"
        } else {
            "community"
        })
    }

    /// The nodes' own `x` and `y`, if they all have them.
    pub(super) fn given_positions(&self) -> Option<Vec<[f64; 2]>> {
        let pairs = self.numbers_called("x")?.into_iter().zip(self.numbers_called("y")?);
        pairs
            .map(|(x, y)| (x.is_finite() && y.is_finite()).then_some([x, y]))
            .collect()
    }

    fn numbers_called(&self, name: &str) -> Option<Vec<f64>> {
        as_numbers(name, &self.attached(name)?.1).ok()
    }
}

pub(super) fn color_column(colors: &[Color]) -> ArrayRef {
    text_array(colors.iter().map(Color::to_string))
}

fn of_nodes(values: ArrayRef, nodes: Option<&[Node]>) -> Result<ArrayRef> {
    let Some(nodes) = nodes else { return Ok(values) };
    Ok(take(&values, &UInt32Array::from(nodes.to_vec()), None)?)
}

/// With weights as multiples of their mean, by their logarithm above it. A few heavy links would else tie knots.
fn with_weights_tamed(graph: &Graph) -> Result<Graph> {
    let mean: f64 = graph.links().map(|link| link.weight / graph.link_count() as f64).sum();
    let tamed = |link: Link| {
        let multiple = if mean > 0.0 { link.weight / mean } else { 0.0 };
        Link {
            weight: if multiple > 1.0 { 1.0 + multiple.ln() } else { multiple },
            ..link
        }
    };
    Ok(graph.with_links(graph.links().map(tamed), graph.is_directed())?)
}

/// How wide some positions are, against a picture of ours.
fn relative_width(positions: &[[f64; 2]]) -> f64 {
    let span = |axis: usize| {
        let along = positions.iter().map(|position| position[axis]);
        along.clone().fold(f64::MIN, f64::max) - along.fold(f64::MAX, f64::min)
    };
    let width = span(0).max(span(1));
    if width > 0.0 { width / USUAL_WIDTH } else { 1.0 }
}
