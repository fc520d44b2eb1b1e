//! Boxes laid over a page that the reader opens to read more, as a biography on a page about a team.

use std::cell::OnceCell;

use hashbrown::HashSet;

use super::nodes::Node;
use super::tree::Tree;
use crate::zone::Zone;

#[derive(Default)]
pub(super) struct Dialogs<'t> {
    /// The ids that the content's controls name. Few pages need them.
    targets: OnceCell<HashSet<&'t [u8]>>,
}

impl<'t> Dialogs<'t> {
    /// Whether a control in the content opens it, and it has no field to fill in, as a box for logging in has.
    pub fn is_for_reading(&self, tree: &'t Tree<'t>, node: &Node, zones: &[Zone]) -> bool {
        let page = tree.page;
        let Some(token) = node.token else { return false };
        let mut tokens = token..page.end(token);
        if tokens
            .clone()
            .any(|index| matches!(page.name(index), b"form" | b"input" | b"textarea"))
        {
            return false;
        }
        // A script may tie a button to the box that follows it.
        let follows_button =
            node.lines.start.checked_sub(1).is_some_and(|before| {
                zones[before] == Zone::Main && tree.nodes[tree.lines[before].node].name == b"button"
            });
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
        let is_in_navigation = zones[line] == Zone::Navigation;
        if is_in_navigation {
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
            value.starts_with(b"#")
                || [&b"modal"[..], b"open", b"target", b"trigger"]
                    .iter()
                    .any(|end| rest.ends_with(end))
        }
        _ => false,
    }
}
