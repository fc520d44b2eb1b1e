use std::borrow::Cow;

use crate::{Graph, Link, Node};

/// Links with attributes. Two nodes may have several, and a weight may be negative.
#[derive(Debug, Clone, PartialEq)]
pub struct LinkTable {
    /// The links. An undirected one comes once.
    pub links: Vec<Link>,
    /// With a value for each of those.
    pub attributes: Vec<Attribute>,
}

/// A column of attributes, of nodes or of links.
///
/// GEXF shows some of the nodes' in its own way: `name` as the label, `x` and `y` as the position, `size`, and
/// `color` (`#rrggbb`).
#[derive(Debug, Clone, PartialEq)]
pub struct Attribute {
    /// Its name.
    pub name: String,
    /// A value for each node, or for each link.
    pub values: Values,
}

/// The values of an [`Attribute`].
#[derive(Debug, Clone, PartialEq)]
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
    /// The values in their declared type; as text, so that none is lost, if one does not fit it.
    pub(super) fn parse(declared: &str, texts: Vec<Option<String>>) -> Self {
        fn all<T>(texts: &[Option<String>], parse: impl Fn(&str) -> Option<T>) -> Option<Vec<Option<T>>> {
            let filled = texts
                .iter()
                .map(|text| text.as_deref().map(str::trim).filter(|text| !text.is_empty()));
            filled
                .map(|text| text.map_or(Some(None), |text| parse(text).map(Some)))
                .collect()
        }
        let boolean = |text: &str| match text {
            "0" | "1" => Some(text == "1"),
            _ => text.to_ascii_lowercase().parse().ok(),
        };
        let typed = match declared {
            "byte" | "short" | "int" | "integer" | "long" => all(&texts, |text| text.parse().ok()).map(Self::Integer),
            "float" | "double" => all(&texts, |text| text.parse().ok()).map(Self::Float),
            "boolean" => all(&texts, boolean).map(Self::Boolean),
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

    pub(super) fn text(&self, node: usize) -> Option<Cow<'_, str>> {
        Some(match self {
            Self::Text(values) => values.get(node)?.as_deref()?.into(),
            Self::Integer(values) => values.get(node)?.as_ref()?.to_string().into(),
            Self::Float(values) => match *values.get(node)?.as_ref()? {
                // Java, and so Gephi, reads no other spelling of infinity.
                f64::INFINITY => "Infinity".into(),
                f64::NEG_INFINITY => "-Infinity".into(),
                value => format!("{value:?}").into(),
            },
            Self::Boolean(values) => values.get(node)?.as_ref()?.to_string().into(),
        })
    }

    /// The attribute by which people know the nodes.
    pub(super) fn names_among(attributes: &[Attribute]) -> Option<&Self> {
        let called = |name: &str| {
            let exactly = attributes.iter().find(|attribute| attribute.name == name);
            exactly.or_else(|| {
                attributes
                    .iter()
                    .find(|attribute| attribute.name.eq_ignore_ascii_case(name))
            })
        };
        ["name", "label", "title"]
            .into_iter()
            .find_map(called)
            .map(|attribute| &attribute.values)
    }

    /// What Gephi is to call a node: its name, or else its id.
    pub(super) fn label<'a>(names: Option<&'a Self>, graph: &'a Graph, node: Node) -> Cow<'a, str> {
        names
            .and_then(|names| names.text(node as usize))
            .unwrap_or_else(|| graph.ids().get(node).into())
    }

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
