//! From an attribute's values to colours.
//!
//! A scale is made from the attribute as it was before any node was cut away, so a value keeps its colour.

use arrow_array::{Array, ArrayRef};
use hashbrown::{HashMap, HashSet};

use super::columns::{ValueGroups, as_numbers};

use super::palette::{Color, DIVERGING, PALETTE, Palette, RISING, STATUS_COLORS};
use crate::table::as_text;
use crate::{ArgumentFault, Result};

/// The legend's name for the values that get no colour of their own.
const OTHERS: &str = "(others)";
const NO_VALUE: &str = "(none)";
/// In the name of an attribute, these show that its numbers stand for groups.
const GROUP_WORDS: [&str; 10] = [
    "category",
    "class",
    "cluster",
    "community",
    "component",
    "entity",
    "group",
    "id",
    "partition",
    "type",
];

/// The colours of some nodes, and what they mean.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Coloring {
    /// The attribute that the colours follow.
    pub attribute: String,
    /// A colour for each node.
    pub colors: Vec<Color>,
    /// What a legend is to show.
    pub key: Key,
}

/// What the colours of a picture mean.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Key {
    /// Each colour is a group.
    Groups {
        /// The groups' names and colours, in order. The last may be `(others)` and `(none)`.
        legend: Vec<(String, Color)>,
        /// Each node's place in the legend.
        group_of: Vec<u32>,
    },
    /// The colours go with a number.
    Gradient {
        /// The number at the first step.
        low: f64,
        /// The number at the last.
        high: f64,
        /// Even steps.
        steps: Vec<Color>,
        /// Each node's number, or minus infinity if it has none.
        amounts: Vec<f64>,
    },
    /// The attribute holds the colours themselves.
    None,
}

/// What an attribute's values are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Groups,
    /// A few whole numbers.
    Counts,
    Amounts,
}

impl Kind {
    pub fn of(name: &str, values: &ArrayRef) -> Result<Self> {
        if values.data_type().is_floating() {
            return Ok(Self::Amounts);
        }
        let name = name.to_lowercase();
        let mut words = name.split(|letter: char| !letter.is_alphanumeric());
        let is_group_word = |word: &str| GROUP_WORDS.contains(&word);

        if has_more_values_than_colors(values)? {
            // `group_size` is an amount, and `my_group` is not. A CSV's numbers are text.
            let is_code = words.next_back().is_some_and(is_group_word);
            if !is_code && as_numbers(&name, values).is_ok() {
                return Ok(Self::Amounts);
            }
        } else if values.data_type().is_numeric() && !words.any(is_group_word) {
            return Ok(Self::Counts);
        }
        Ok(Self::Groups)
    }
}

fn has_more_values_than_colors(values: &ArrayRef) -> Result<bool> {
    let texts = as_text(values)?;
    let mut distinct = HashSet::new();
    for text in texts.iter().map(str::trim).filter(|text| !text.is_empty()) {
        distinct.insert(text);
        if distinct.len() > PALETTE.len() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// An attribute to colour by.
pub(super) struct Scale<'a> {
    pub name: &'a str,
    /// All its values, before any node was cut away.
    pub origin: &'a ArrayRef,
    pub palette: &'a Palette,
    /// The middle of a diverging scale.
    pub center: Option<f64>,
}

impl Scale<'_> {
    /// The colours of these values.
    pub fn apply(&self, values: &ArrayRef) -> Result<Coloring> {
        if matches!(self.palette, Palette::List(colors) | Palette::Gradient(colors) if colors.is_empty()) {
            return Err(ArgumentFault::EmptyPalette.into());
        }
        let (colors, key) = match (self.palette, self.center) {
            (Palette::ByValue(_), Some(_)) => {
                return Err(ArgumentFault::CenterWithColorsByValue.into());
            }
            (Palette::ByValue(given), None) => in_groups(values, given.clone())?,
            (_, Some(_)) => self.in_gradient(values)?,
            (_, None) => match Kind::of(self.name, self.origin)? {
                Kind::Amounts => self.in_gradient(values)?,
                Kind::Counts => in_groups(values, self.legend_of_counts()?)?,
                Kind::Groups => in_groups(values, self.legend_of_groups(values)?)?,
            },
        };
        Ok(Coloring {
            attribute: self.name.to_owned(),
            colors,
            key,
        })
    }

    fn steps(&self) -> Vec<Color> {
        match self.palette {
            Palette::List(colors) | Palette::Gradient(colors) => colors.clone(),
            _ if self.center.is_some() => Color::all(&DIVERGING),
            _ => Color::all(&RISING),
        }
    }

    fn in_gradient(&self, values: &ArrayRef) -> Result<(Vec<Color>, Key)> {
        let numbers = as_numbers(self.name, values)?;
        let of_origin = as_numbers(self.name, self.origin)?;
        let known = of_origin
            .iter()
            .chain(&numbers)
            .copied()
            .filter(|number| number.is_finite());
        let mut low = known.clone().reduce(f64::min).unwrap_or(0.0);
        let mut high = known.reduce(f64::max).unwrap_or(0.0);
        if let Some(center) = self.center {
            if !center.is_finite() {
                return Err(ArgumentFault::CenterNotFinite(center).into());
            }
            let reach = (high - center).max(center - low);
            low = center - reach;
            high = center + reach;
        }
        let steps = self.steps();
        let color = |&number: &f64| {
            if !number.is_finite() {
                return Color::NO_VALUE;
            }
            let place = if high > low { (number - low) / (high - low) } else { 0.5 };
            Color::along(&steps, place)
        };
        let colors = numbers.iter().map(color).collect();
        Ok((
            colors,
            Key::Gradient {
                low,
                high,
                steps,
                amounts: numbers,
            },
        ))
    }

    /// A legend for a few whole numbers, whose colours rise as the numbers do.
    fn legend_of_counts(&self) -> Result<Vec<(String, Color)>> {
        let distinct = ValueGroups::of(self.origin)?.values;
        let texts = as_text(&distinct)?;
        let mut counts: Vec<_> = as_numbers(self.name, &distinct)?
            .into_iter()
            .zip(texts.iter())
            .collect();
        counts.retain(|(number, _)| number.is_finite());
        counts.sort_by(|a, b| a.0.total_cmp(&b.0));
        let steps = self.steps();
        let color = |place: usize| Color::along(&steps, place as f64 / (counts.len().max(2) - 1) as f64);
        Ok(counts
            .iter()
            .enumerate()
            .map(|(place, (_, text))| ((*text).to_owned(), color(place)))
            .collect())
    }

    /// A legend for the groups among `values`.
    ///
    /// A value's colour follows from its place by size in the origin. Only as many values get a colour as the palette
    /// has.
    fn legend_of_groups(&self, values: &ArrayRef) -> Result<Vec<(String, Color)>> {
        let of_origin = as_text(&ValueGroups::of(self.origin)?.values)?;
        let present = as_text(&ValueGroups::of(values)?.values)?;
        let mut seen = HashSet::new();
        let mut order = Vec::new();
        for text in of_origin.iter().chain(present.iter()).map(str::trim) {
            if !text.is_empty() && seen.insert(text) {
                order.push(text);
            }
        }

        let is_status = |text: &&str| STATUS_COLORS.iter().any(|(status, _)| status == text);
        let colors = match self.palette {
            Palette::List(colors) => colors.clone(),
            Palette::Gradient(steps) => {
                let count = order.len().clamp(2, PALETTE.len());
                (0..count)
                    .map(|place| Color::along(steps, place as f64 / (count - 1) as f64))
                    .collect()
            }
            Palette::Usual | Palette::ByValue(_) => {
                if order.iter().all(is_status) {
                    return status_legend();
                }
                Color::all(&PALETTE)
            }
        };

        let present: HashSet<_> = present.iter().map(str::trim).collect();
        let shown = order.into_iter().enumerate().filter(|(_, text)| present.contains(text));
        let mut legend = Vec::new();
        for (place, text) in shown.take(colors.len()) {
            let color = match colors.get(place) {
                Some(&color) => color,
                None => Color::spare(place - colors.len()),
            };
            legend.push((text.to_owned(), color));
        }
        Ok(legend)
    }
}

fn status_legend() -> Result<Vec<(String, Color)>> {
    STATUS_COLORS
        .iter()
        .map(|&(status, color)| Ok((status.to_owned(), color.parse()?)))
        .collect()
}

/// Gives values the colours of a legend, and leaves out of it those that no node has.
fn in_groups(values: &ArrayRef, mut legend: Vec<(String, Color)>) -> Result<(Vec<Color>, Key)> {
    let texts = as_text(values)?;
    let named: HashMap<_, _> = legend.iter().map(|(text, _)| text.trim().to_owned()).zip(0..).collect();
    let others = legend.len() as u32;
    let no_value = others + 1;
    legend.extend([
        (OTHERS.to_owned(), Color::OTHERS),
        (NO_VALUE.to_owned(), Color::NO_VALUE),
    ]);
    let place = |text: &str| {
        if text.is_empty() {
            no_value
        } else {
            named.get(text).copied().unwrap_or(others)
        }
    };
    let mut group_of: Vec<u32> = texts.iter().map(|text| place(text.trim())).collect();
    let colors = group_of.iter().map(|&group| legend[group as usize].1).collect();

    let used: HashSet<_> = group_of.iter().copied().collect();
    let mut new_places = Vec::new();
    let mut shown = Vec::new();
    for (place, entry) in (0..).zip(legend) {
        new_places.push(shown.len() as u32);
        if used.contains(&place) {
            shown.push(entry);
        }
    }
    for group in &mut group_of {
        *group = new_places[*group as usize];
    }
    Ok((
        colors,
        Key::Groups {
            legend: shown,
            group_of,
        },
    ))
}

/// The colours that a column holds as text, unless one of its values is no colour.
pub(super) fn own_colors(values: &ArrayRef) -> Option<Vec<Color>> {
    if values.null_count() == values.len() {
        return None;
    }
    let texts = as_text(values).ok()?;
    texts
        .iter()
        .map(|text| {
            if text.is_empty() {
                Some(Color::NO_VALUE)
            } else {
                text.parse().ok()
            }
        })
        .collect()
}
