//! The elements that declare attributes.

use crate::Cause;
use crate::xml::{Element, nearest};

/// The declaration of an attribute: `<attribute>` in GEXF, and `<key>` in GraphML.
pub(super) struct Declaration<'a> {
    pub key: &'a str,
    pub name: &'a str,
    pub kind: &'a str,
    /// What has the attribute, such as `node`, `edge` or `all`.
    pub class: &'a str,
    /// Whether its values are yEd's drawings, and no data.
    pub holds_a_drawing: bool,
}

impl<'a> Declaration<'a> {
    pub fn of_gexf(element: &'a Element, ancestors: &'a [Element]) -> Result<Self, Cause> {
        let key = element.require("id")?;
        let class = nearest(ancestors, &["attributes"]).and_then(|list| list.get("class"));
        Ok(Self {
            key,
            name: element.get("title").unwrap_or(key),
            kind: element.get("type").unwrap_or("string"),
            class: class.unwrap_or("node"),
            holds_a_drawing: holds_a_drawing(element),
        })
    }

    pub fn of_graphml(element: &'a Element) -> Result<Self, Cause> {
        let key = element.require("id")?;
        let is_list = element.get("attr.list").is_some();
        let kind = if is_list { None } else { element.get("attr.type") };
        Ok(Self {
            key,
            name: element.get("attr.name").unwrap_or(key),
            kind: kind.unwrap_or("string"),
            class: element.get("for").unwrap_or("all"),
            holds_a_drawing: holds_a_drawing(element),
        })
    }
}

fn holds_a_drawing(declaration: &Element) -> bool {
    declaration.get("yfiles.type").is_some() || declaration.get("attr.uri").is_some()
}
