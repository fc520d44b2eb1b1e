//! The names by which people know the nodes.

use linkweave_linkgraph::NAME_ATTRIBUTES;

use super::{Column, Network};

impl Network {
    /// The attribute by which people know the nodes: `name`, or else `label`, or else `title`, in any letter case.
    pub fn label_attribute(&self) -> Option<&str> {
        let (field, _) = self.label_column()?;
        Some(field.name())
    }

    pub(super) fn label_column(&self) -> Option<&Column> {
        NAME_ATTRIBUTES
            .into_iter()
            .find_map(|name| self.attached_in_any_case(name))
    }
}
