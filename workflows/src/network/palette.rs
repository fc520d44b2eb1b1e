//! Colours, and the sets of them that pictures use.

use std::fmt;
use std::str::FromStr;

use crate::{ArgumentFault, Error};

/// Paul Tol's "muted" scheme, which colour-blind readers can tell apart.
pub const PALETTE: [&str; 9] = [
    "#cc6677", "#332288", "#ddcc77", "#117733", "#88ccee", "#882255", "#44aa99", "#999933", "#aa4499",
];
/// Nine steps along viridis.
pub(super) const RISING: [&str; 9] = [
    "#440154", "#472d7b", "#3b528b", "#2c728e", "#21918c", "#28ae80", "#5ec962", "#addc30", "#fde725",
];
/// Paul Tol's "sunset", whose middle can still be seen on white.
pub(super) const DIVERGING: [&str; 11] = [
    "#364b9a", "#4a7bb7", "#6ea6cd", "#98cae1", "#c2e4ef", "#eaeccc", "#feda8b", "#fdb366", "#f67e4b", "#dd3d2d",
    "#a50026",
];
/// For the values that come after the palette's, in a picture that lacks some of the first.
const SPARE: [&str; 9] = [
    "#ee7733", "#0077bb", "#cc3311", "#663300", "#ee3377", "#aadd55", "#222222", "#ffaabb", "#9977ee",
];

/// In radians. Hues that are this far apart stay distinct for longest.
const GOLDEN_ANGLE: f64 = 2.399_963;
/// The mean of the three channels, in each shade of the colours that come after the spare ones.
const SHADES: [f64; 3] = [110.0, 150.0, 185.0];
/// How far a channel of such a colour goes from its shade.
const CHROMA: f64 = 70.0;
/// The colours of a corpus's statuses.
pub const STATUS_COLORS: [(&str, &str); 4] = [
    ("IN", PALETTE[1]),
    ("UNDECIDED", PALETTE[2]),
    ("OUT", PALETTE[0]),
    ("DISCOVERED", PALETTE[4]),
];

/// Red, green and blue. It is read and written as `#rrggbb`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[expect(clippy::exhaustive_structs, reason = "a colour is its three channels")]
pub struct Color(pub [u8; 3]);

/// The colours that a picture is to use.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub enum Palette {
    /// [`PALETTE`] for groups, and viridis for numbers.
    #[default]
    Usual,
    /// For groups, a colour for each of the largest. For numbers, even steps from the lowest to the highest.
    List(Vec<Color>),
    /// For numbers, even steps from the lowest to the highest. Groups get colours spread evenly along those steps.
    Gradient(Vec<Color>),
    /// A colour for each of some values, as text. Other values are grey.
    ByValue(Vec<(String, Color)>),
}

impl Color {
    pub(super) const OTHERS: Self = Self([0x99; 3]);
    pub(super) const NO_VALUE: Self = Self([0xbb; 3]);

    pub(super) fn all(texts: &[&str]) -> Vec<Self> {
        texts.iter().filter_map(|text| text.parse().ok()).collect()
    }

    /// The colour at a place from 0 to 1 along some even steps. There must be at least one step.
    pub(super) fn along(steps: &[Self], place: f64) -> Self {
        let position = place.clamp(0.0, 1.0) * (steps.len() - 1) as f64;
        let [before, after] = [position.floor(), position.ceil()].map(|step| steps[step as usize].0.map(f64::from));
        Self([0, 1, 2].map(|at| (before[at] + (after[at] - before[at]) * position.fract()).round() as u8))
    }

    /// A colour of its own for the value that comes this far after the palette's last.
    pub(super) fn spare(number: usize) -> Self {
        if let Some(color) = SPARE.get(number).and_then(|text| text.parse().ok()) {
            return color;
        }
        let hue = number as f64 * GOLDEN_ANGLE;
        let shade = SHADES[number % SHADES.len()];
        let channel = |third: f64| (shade + CHROMA * (hue + third * std::f64::consts::TAU / 3.0).cos()) as u8;
        Self([0.0, 1.0, 2.0].map(channel))
    }
}

impl FromStr for Color {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if let Some(digits) = text.strip_prefix('#')
            && digits.len() == 6
            && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
            && let Ok(number) = u32::from_str_radix(digits, 16)
        {
            let [_, red, green, blue] = number.to_be_bytes();
            return Ok(Self([red, green, blue]));
        }
        Err(ArgumentFault::UnreadableColor(text.to_owned()).into())
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(f, "#{red:02x}{green:02x}{blue:02x}")
    }
}
