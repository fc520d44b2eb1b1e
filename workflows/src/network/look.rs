//! The options of a picture.

use super::Palette;

/// How nodes look. By default, the attributes `x`, `y`, `color` and `size` are used where the nodes have them.
#[derive(Debug, Clone, Default, PartialEq)]
#[must_use]
pub struct Look {
    pub(super) color: Option<String>,
    pub(super) size: Option<String>,
    pub(super) layout: Option<bool>,
    pub(super) palette: Palette,
    pub(super) center: Option<f64>,
    pub(super) node_scale: Option<f64>,
    pub(super) seed: u64,
    pub(super) weighted: bool,
}

impl Look {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The attribute that colours follow. By default it is `status` if that varies, and otherwise `community`.
    pub fn color(mut self, attribute: impl Into<String>) -> Self {
        self.color = Some(attribute.into());
        self
    }

    /// The numeric attribute that areas follow. By default it is `indegree`, or `degree` in an undirected graph.
    pub fn size(mut self, attribute: impl Into<String>) -> Self {
        self.size = Some(attribute.into());
        self
    }

    /// Whether to work out positions for nodes that have none. By default this is done for up to 20,000 nodes.
    pub fn layout(mut self, layout: bool) -> Self {
        self.layout = Some(layout);
        self
    }

    /// The colours to use.
    pub fn palette(mut self, palette: Palette) -> Self {
        self.palette = palette;
        self
    }

    /// Colours a number on a diverging scale, with this value in its middle.
    pub fn center(mut self, center: f64) -> Self {
        self.center = Some(center);
        self
    }

    /// Multiplies every radius by a factor from 0.01 to 100.
    pub fn node_scale(mut self, factor: f64) -> Self {
        self.node_scale = Some(factor);
        self
    }

    /// The seed of the layout. The same seed gives the same layout.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Whether heavy links pull harder in the layout, and count for more in the computed `community`. By default they
    /// do not.
    pub fn weighted(mut self, weighted: bool) -> Self {
        self.weighted = weighted;
        self
    }
}
