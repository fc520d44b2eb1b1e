//! The attributes of nodes and links.

use std::borrow::Cow;

use crate::{Graph, Link, Node};

/// Links with attributes. Two nodes may have several, and a weight may be negative.
#[derive(Debug, Clone, PartialEq)]
#[expect(
    clippy::exhaustive_structs,
    reason = "whatever else a link has is one of its attributes"
)]
pub struct LinkTable {
    /// The links. An undirected one comes once.
    pub links: Vec<Link>,
    /// The attributes, each with a value for each link.
    pub attributes: Vec<Attribute>,
}

/// A column of values, for the nodes or for the links.
///
/// GEXF has its own way to show some attributes of nodes: `name` as the label, `x` and `y` as the position, `size`, and
/// `color` (`#rrggbb`).
#[derive(Debug, Clone, PartialEq)]
#[expect(clippy::exhaustive_structs, reason = "a column is a name and its values")]
pub struct Attribute {
    /// The attribute's name.
    pub name: String,
    /// A value for each node, or for each link.
    pub values: Values,
}

/// The values of an [`Attribute`].
#[derive(Debug, Clone, PartialEq)]
#[expect(
    clippy::exhaustive_enums,
    reason = "these are the types that both formats have; any other is read as text"
)]
pub enum Values {
    /// Text.
    Text(Vec<Option<String>>),
    /// Whole numbers.
    Integer(Vec<Option<i64>>),
    /// Other numbers.
    Float(Vec<Option<f64>>),
    /// True or false.
    Boolean(Vec<Option<bool>>),
}

impl Values {
    /// Parses texts as the type that the file declares. If one does not fit that type, all stay text, so that none is
    /// lost.
    pub(super) fn parse(declared: &str, texts: Vec<Option<String>>) -> Self {
        let typed = match declared {
            "byte" | "short" | "int" | "integer" | "long" => {
                parse_all(&texts, |text| text.parse().ok()).map(Self::Integer)
            }
            "float" | "double" => parse_all(&texts, |text| text.parse().ok()).map(Self::Float),
            "boolean" => parse_all(&texts, parse_boolean).map(Self::Boolean),
            _ => None,
        };
        typed.unwrap_or(Self::Text(texts))
    }

    /// The type's name, which both formats spell alike.
    pub(super) fn type_name(&self) -> &'static str {
        match self {
            Self::Text(_) => "string",
            Self::Integer(_) => "long",
            Self::Float(_) => "double",
            Self::Boolean(_) => "boolean",
        }
    }

    /// A value as it is written in a file, if the row has one.
    pub(super) fn text(&self, row: usize) -> Option<Cow<'_, str>> {
        Some(match self {
            Self::Text(values) => values.get(row)?.as_deref()?.into(),
            Self::Integer(values) => values.get(row)?.as_ref()?.to_string().into(),
            Self::Float(values) => match *values.get(row)?.as_ref()? {
                // Java, and so Gephi, reads no other spelling of infinity.
                f64::INFINITY => "Infinity".into(),
                f64::NEG_INFINITY => "-Infinity".into(),
                value => format!("{value:?}").into(),
            },
            Self::Boolean(values) => values.get(row)?.as_ref()?.to_string().into(),
        })
    }

    /// The attribute by which people know the nodes.
    pub(super) fn names_among(attributes: &[Attribute]) -> Option<&Self> {
        for name in crate::NAME_ATTRIBUTES {
            let exact = attributes.iter().find(|attribute| attribute.name == name);
            let in_any_case = || {
                attributes
                    .iter()
                    .find(|attribute| attribute.name.eq_ignore_ascii_case(name))
            };
            if let Some(attribute) = exact.or_else(in_any_case) {
                return Some(&attribute.values);
            }
        }
        None
    }

    /// What Gephi is to call a node: its name, or else its id.
    pub(super) fn label<'a>(names: Option<&'a Self>, graph: &'a Graph, node: Node) -> Cow<'a, str> {
        names
            .and_then(|names| names.text(node as usize))
            .unwrap_or_else(|| graph.ids().get(node).into())
    }

    /// The values of these rows, in this order.
    pub(super) fn select(&self, rows: &[u32]) -> Self {
        fn of<T: Clone>(values: &[T], rows: &[u32]) -> Vec<T> {
            rows.iter().map(|&row| values[row as usize].clone()).collect()
        }
        match self {
            Self::Text(values) => Self::Text(of(values, rows)),
            Self::Integer(values) => Self::Integer(of(values, rows)),
            Self::Float(values) => Self::Float(of(values, rows)),
            Self::Boolean(values) => Self::Boolean(of(values, rows)),
        }
    }

    pub(super) fn is_numeric(&self) -> bool {
        matches!(self, Self::Integer(_) | Self::Float(_))
    }
}

/// Parses every text, or returns `None` if one cannot be parsed. A blank text is a missing value.
fn parse_all<T>(texts: &[Option<String>], parse: impl Fn(&str) -> Option<T>) -> Option<Vec<Option<T>>> {
    let mut values = Vec::with_capacity(texts.len());
    for text in texts {
        let text = text.as_deref().unwrap_or_default().trim();
        values.push(if text.is_empty() { None } else { Some(parse(text)?) });
    }
    Some(values)
}

fn parse_boolean(text: &str) -> Option<bool> {
    match text {
        "0" => Some(false),
        "1" => Some(true),
        _ => text.to_ascii_lowercase().parse().ok(),
    }
}
