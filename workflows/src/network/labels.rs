//! The names by which people know the nodes.

use super::{Column, Network};
use crate::table::as_text;
use crate::{Job, Result};

/// The attributes that can name a node, in order of preference.
const LABEL_ATTRIBUTES: [&str; 3] = ["name", "label", "title"];

impl Network {
    /// The attribute by which people know the nodes: `name`, or else `label`, or else `title`, in any letter case.
    pub fn label_attribute(&self) -> Option<&str> {
        let (field, _) = self.label_column()?;
        Some(field.name())
    }

    /// A label for each node: its value in `attribute`, or by default in the [label attribute](Self::label_attribute).
    ///
    /// A node with no value is labelled by its id, without a leading `https://www.` or the like. The attribute `id`
    /// labels all the nodes in that way.
    ///
    /// # Errors
    ///
    /// As [`attribute`](Self::attribute).
    pub fn labels(&self, attribute: Option<&str>, job: &Job) -> Result<Vec<String>> {
        let texts = match attribute.or(self.label_attribute()) {
            None | Some("id") => None,
            Some(name) => Some(as_text(&self.attribute(name, job)?.1)?),
        };
        let mut labels = Vec::with_capacity(self.graph.node_count());
        for node in self.graph.nodes() {
            let mut label = texts.as_ref().map_or("", |texts| texts.get(node as usize).trim());
            if label.is_empty() {
                label = without_scheme(self.graph.ids().get(node));
            }
            labels.push(label.to_owned());
        }
        Ok(labels)
    }

    pub(super) fn label_column(&self) -> Option<&Column> {
        LABEL_ATTRIBUTES
            .into_iter()
            .find_map(|name| self.attached_in_any_case(name))
    }
}

fn without_scheme(id: &str) -> &str {
    match id.strip_prefix("https://").or(id.strip_prefix("http://")) {
        Some(rest) => rest.strip_prefix("www.").unwrap_or(rest),
        None => id,
    }
}
