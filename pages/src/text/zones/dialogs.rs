//! Boxes laid over a page that the reader opens to read more, as a biography on a page about a team.

use std::cell::OnceCell;

use hashbrown::HashSet;

use super::nodes::Node;
use super::tree::Tree;
use crate::zone::Zone;

/// How the names end of the `data-` attributes that point to a box.
const POINTER_ENDINGS: [&[u8]; 4] = [b"modal", b"open", b"target", b"trigger"];

#[derive(Default)]
pub(super) struct Dialogs<'t> {
    /// The ids that the content's controls name. Few pages need them.
    targets: OnceCell<HashSet<&'t [u8]>>,
}

impl<'t> Dialogs<'t> {
    /// Whether a control in the content opens this box, and it has no field to fill in. A box for logging in has one.
    pub fn is_for_reading(&self, tree: &'t Tree<'t>, node: &Node, zones: &[Zone]) -> bool {
        let page = tree.page;
        let Some(token) = node.token else { return false };
        let mut tokens = token..page.end(token);
        let is_field = |index| matches!(page.name(index), b"form" | b"input" | b"textarea");
        if tokens.clone().any(is_field) {
            return false;
        }
        // A script may tie a button to the box that follows it.
        let start = node.lines.start;
        let follows_button =
            start > 0 && zones[start - 1] == Zone::Main && tree.nodes[tree.lines[start - 1].node].name == b"button";
        let targets = self.targets.get_or_init(|| targets(tree, zones));
        follows_button || tokens.any(|index| page.attribute(index, "id").is_some_and(|id| targets.contains(id)))
    }
}

fn targets<'t>(tree: &'t Tree<'t>, zones: &[Zone]) -> HashSet<&'t [u8]> {
    let page = tree.page;
    let mut targets = HashSet::new();
    let mut line = 0;
    for index in page.shown(page.all()) {
        // A control belongs with the first text after its start, which is its label if it has one.
        while line + 1 < zones.len() && tree.blocks[line].tokens.end <= index {
            line += 1;
        }
        if zones[line] == Zone::Navigation {
            continue;
        }
        for (name, value) in page.attributes(index) {
            if may_name_target(name, value) {
                let words = value.split(|byte| matches!(byte, b'#' | b'\'' | b'"' | b',' | b' '));
                targets.extend(words.filter(|word| !word.is_empty()));
            }
        }
    }
    targets
}

fn may_name_target(attribute: &[u8], value: &[u8]) -> bool {
    match attribute {
        b"aria-controls" | b"commandfor" | b"onclick" | b"popovertarget" => true,
        b"href" => value.starts_with(b"#") || value.starts_with(b"javascript:"),
        [b'd', b'a', b't', b'a', b'-', rest @ ..] => {
            value.starts_with(b"#") || POINTER_ENDINGS.iter().any(|end| rest.ends_with(end))
        }
        _ => false,
    }
}
