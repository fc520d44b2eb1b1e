//! What is content in a header: the page's headline, a post's title, or a few sentences that introduce the page.

use super::headline::is_site_name;
use super::hints::Hint;
use super::lines::{PARAGRAPH, Totals};
use super::nodes::Node;
use super::notices::mentions_cookies;
use super::tree::Tree;
use crate::strings::first_bytes;
use crate::zone::Zone;

/// A post's header may link to the post, its author, its date and its topic. One with more links has a menu.
const MAX_LINKS: usize = 4;
/// A post's header has up to this many blocks.
const MAX_LINES: usize = 8;
/// A line with more links than this, and little else, is a menu.
const MAX_LINE_LINKS: usize = 2;
/// A header with more links than this is a large menu, in which a sentence may describe a link.
const LARGE_MENU_LINKS: usize = 3 * MAX_LINKS;
/// No more of a header's classes is searched than this.
const MAX_CLASS_BYTES: usize = 200;
/// Parts of the classes of a header that introduces a page.
const HERO_CLASSES: [&str; 3] = ["hero", "intro", "jumbotron"];

pub(super) fn is_header(node: &Node) -> bool {
    node.name == b"header" || node.has_name(&["header"])
}

/// Whether a header is short, has a heading that is not the site's name, and has text under it in the same element.
pub(super) fn heads_text(tree: &Tree, node: &Node) -> bool {
    let lines = &node.lines;
    let under = lines.end..tree.nodes[node.parent].lines.end;
    if lines.len() > MAX_LINES || tree.links.of(lines) > MAX_LINKS || tree.prose.of(&under) == 0 {
        return false;
    }
    let is_list_of_links = |at: usize| tree.lines[at].links > MAX_LINE_LINKS && tree.lines[at].is_links();
    lines
        .clone()
        .any(|at| tree.lines[at].heading > 0 && !is_site_name(tree, at))
        && !lines.clone().any(is_list_of_links)
        && !tree.nodes[tree.lines[under.start].node].in_menu
}

/// Moves from the navigation to `Aside` the sentences of a header such as
/// `<header><nav>…</nav><h2>Our cause</h2><p>We want the salmon back in our valley.</p></header>`, and their heading.
///
/// Under a heading that is a link, as a site's logo is, a sentence is the site's motto.
pub(super) fn keep_introductions(tree: &Tree, zones: &mut [Zone]) {
    // For each node: the outermost header around it, and whether it is in a menu, a form or a notice.
    let mut headers: Vec<Option<&Node>> = vec![None; tree.nodes.len()];
    let mut is_boxed = vec![false; tree.nodes.len()];
    for (at, node) in tree.nodes.iter().enumerate() {
        let is_header = node.is_navigation() && is_header(node);
        headers[at] = headers[node.parent].or(is_header.then_some(node));
        let is_box = node.is_navigation() || node.name == b"form" || node.hint >= Hint::Elsewhere;
        is_boxed[at] = is_boxed[node.parent] || (is_box && !is_header);
    }
    let links = Totals::new(&tree.lines, |_, line| if is_boxed[line.node] { 0 } else { line.links });

    let mut is_introduced = false;
    for (at, line) in tree.lines.iter().enumerate() {
        let Some(header) = headers[line.node] else {
            is_introduced = false;
            continue;
        };
        let is_candidate = zones[at] == Zone::Navigation
            && !is_boxed[line.node]
            && line.prose() > 0
            && !mentions_cookies(tree.text(at));
        if !is_candidate {
            is_introduced = false;
            continue;
        }

        let has_heading = at > header.lines.start && tree.follows_heading(at) && !tree.lines[at - 1].is_links();
        // Among many links, a short sentence tells what one of them leads to.
        let is_in_menu = links.of(&header.lines) > LARGE_MENU_LINKS && line.letters < 2 * PARAGRAPH;
        is_introduced = !is_in_menu && (is_introduced || has_heading || is_hero(header));
        if is_introduced {
            zones[at] = Zone::Aside;
            if has_heading && !is_site_name(tree, at - 1) {
                zones[at - 1] = zones[at - 1].min(Zone::Aside);
            }
        }
    }
}

fn is_hero(header: &Node) -> bool {
    let class = first_bytes(header.class, MAX_CLASS_BYTES);
    HERO_CLASSES
        .iter()
        .any(|part| memchr::memmem::find(class, part.as_bytes()).is_some())
}
