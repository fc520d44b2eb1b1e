//! The colours, sizes and positions of a network's picture.

use linkweave::network::{self, Color, Key, Palette};
use pyo3::prelude::*;
use pyo3_arrow::{PyChunkedArray, PyTable};

use crate::convert::{table, with};
use crate::network::Network;
use crate::run::run;

/// `linkweave._looks.Look`.
#[derive(FromPyObject)]
pub struct Look {
    color: Option<String>,
    size: Option<String>,
    layout: Option<bool>,
    colors: Option<Vec<String>>,
    values: Option<Vec<String>>,
    is_gradient: bool,
    center: Option<f64>,
    node_scale: Option<f64>,
    seed: u64,
    weighted: bool,
}

impl TryFrom<Look> for network::Look {
    type Error = linkweave::Error;

    fn try_from(look: Look) -> linkweave::Result<Self> {
        let mut options = Self::new()
            .palette(look.palette()?)
            .seed(look.seed)
            .weighted(look.weighted);
        options = with(options, look.color, Self::color);
        options = with(options, look.size, Self::size);
        options = with(options, look.layout, Self::layout);
        options = with(options, look.center, Self::center);
        Ok(with(options, look.node_scale, Self::node_scale))
    }
}

impl Look {
    fn palette(&self) -> linkweave::Result<Palette> {
        let Some(names) = &self.colors else {
            return Ok(Palette::Usual);
        };
        let colors: Vec<Color> = names.iter().map(|name| name.parse()).collect::<Result<_, _>>()?;
        Ok(match &self.values {
            Some(values) => Palette::ByValue(values.iter().cloned().zip(colors).collect()),
            None if self.is_gradient => Palette::Gradient(colors),
            None => Palette::List(colors),
        })
    }
}

/// The fields of `linkweave.pictures.scene.Coloring`.
#[derive(IntoPyObject)]
pub struct Coloring {
    attribute: String,
    colors: Vec<String>,
    legend: Vec<(String, String)>,
    group_of: Vec<u32>,
    gradient: Option<(f64, f64, Vec<String>)>,
    amounts: Vec<f64>,
}

impl From<network::Coloring> for Coloring {
    fn from(coloring: network::Coloring) -> Self {
        let texts = |colors: &[Color]| colors.iter().map(Color::to_string).collect();
        let colors = texts(&coloring.colors);
        let mut own = Self {
            attribute: coloring.attribute,
            colors,
            legend: Vec::new(),
            group_of: Vec::new(),
            gradient: None,
            amounts: Vec::new(),
        };
        match coloring.key {
            Key::Groups { legend, group_of } => {
                own.legend = legend
                    .into_iter()
                    .map(|(name, color)| (name, color.to_string()))
                    .collect();
                own.group_of = group_of;
            }
            Key::Gradient {
                low,
                high,
                steps,
                amounts,
            } => {
                own.gradient = Some((low, high, texts(&steps)));
                own.amounts = amounts;
            }
            _ => {}
        }
        own
    }
}

/// The coloring, the attribute that sizes follow, its values, the radii and the positions.
type Picture = (Coloring, Option<String>, Vec<f64>, Vec<f64>, Vec<[f64; 2]>);

#[pyfunction]
pub fn picture(py: Python<'_>, network: &Network, ids: Option<PyChunkedArray>, look: Look) -> PyResult<Picture> {
    let picture = run(py, |job| {
        let nodes = ids.map(|ids| network.0.nodes_named(ids.chunks())).transpose()?;
        network.0.picture(nodes.as_deref(), &look.try_into()?, job)
    })?;
    Ok((
        picture.coloring.into(),
        picture.size_by,
        picture.sizes,
        picture.radii,
        picture.positions.unwrap_or_default(),
    ))
}

#[pyfunction]
pub fn coloring(py: Python<'_>, network: &Network, name: &str, ids: PyChunkedArray, look: Look) -> PyResult<Coloring> {
    run(py, |job| {
        let nodes = network.0.nodes_named(ids.chunks())?;
        network.0.coloring(name, Some(&nodes), &look.try_into()?, job)
    })
    .map(Coloring::from)
}

#[pyfunction]
pub fn value_colors(py: Python<'_>, network: &Network, name: &str, look: Look) -> PyResult<PyTable> {
    table(run(py, |job| network.0.value_colors(name, &look.try_into()?, job))?)
}
