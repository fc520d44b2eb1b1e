//! Cookie notices and other boxes laid over a page, as distinct from a page about cookies.

use super::hints::Hint;
use super::lines::Totals;
use super::tree::{Node, Tree};
use crate::zone::Zone;

/// A notice with no telling name is looked for in elements of up to this many blocks.
const MAX_UNNAMED_LINES: usize = 8;

pub(super) fn mark(tree: &Tree, zones: &mut [Zone]) {
    let is_button = |node: usize| tree.ancestors(node).take(3).any(|at| tree.nodes[at].name == b"button");
    let buttons = Totals::new(&tree.lines, |at, line| usize::from(zones[at] == Zone::Main && is_button(line.node)));
    let content = Totals::new(&tree.lines, |at, line| if zones[at] == Zone::Main { line.letters } else { 0 });
    let headlines = Totals::new(&tree.lines, |at, line| usize::from(zones[at] == Zone::Main && line.heading == 1));
    let is_the_topic = mentions_cookies(&tree.title)
        || (0..zones.len()).any(|at| tree.lines[at].heading == 1 && mentions_cookies(tree.text(at)));

    let mut marked_until = 0;
    for node in &tree.nodes {
        let letters = content.of(&node.lines);
        let has_button = buttons.of(&node.lines) > 0;
        if node.lines.start < marked_until || letters == 0 || (node.hint < Hint::Cookies && !has_button) {
            continue;
        }
        let has_all_headlines = headlines.all() > 0 && headlines.of(&node.lines) == headlines.all();
        let is_dialog = node.hint == Hint::Overlay && has_button && node.lines.len() <= 2 * MAX_UNNAMED_LINES;
        let is_the_page = node.has_main
            || letters == content.all()
            || (has_all_headlines && (is_the_topic || !is_dialog) && 2 * letters > content.all());
        if is_the_page || tree.is_section(node) {
            continue;
        }
        let is_in_content = node.in_main || node.context.in_article;
        let may_be_policy = (is_the_topic || node.has_article) && 2 * letters > content.all();
        let is_notice = match node.hint {
            Hint::Overlay if is_the_topic && is_in_content => has_button && !may_be_policy,
            Hint::Overlay => has_button || !may_be_policy,
            Hint::Cookies if is_the_topic => has_button && !is_in_content && node.lines.len() <= MAX_UNNAMED_LINES,
            Hint::Cookies => has_button || !(is_in_content || may_be_policy),
            _ => {
                !is_the_topic
                    && !is_in_content
                    && headlines.of(&node.lines) == 0
                    && asks_about_cookies(tree, node, &buttons)
            }
        };
        if is_notice {
            zones[node.lines.clone()].fill(Zone::Navigation);
            marked_until = node.lines.end;
        }
    }
}

/// Whether it is a few lines on cookies with a button under them. A button above them opens a panel.
fn asks_about_cookies(tree: &Tree, node: &Node, buttons: &Totals) -> bool {
    if node.lines.len() > MAX_UNNAMED_LINES || node.has_article {
        return false;
    }
    let Some(first) = node.lines.clone().find(|&at| tree.lines[at].prose() > 0) else { return false };
    buttons.of(&(node.lines.start..first)) == 0 && mentions_cookies(tree.text(first))
}

/// Most languages use the English word, even in another script.
fn mentions_cookies(text: &str) -> bool {
    let start = &text.as_bytes()[..text.len().min(600)];
    start.windows(6).any(|part| part.eq_ignore_ascii_case(b"cookie"))
}
