//! Footers that are known by their place at the end of the page: a weak name, or a line that claims copyright.

use super::hints::Hint;
use super::lines::{PARAGRAPH, Totals};
use super::nodes::Node;
use super::tree::Tree;
use crate::outline::Role;
use crate::zone::Zone;

/// Up to this many labels, such as "Contact" and "Back to top", may follow a footer.
const MAX_LABELS: usize = 6;
/// More claims than these are a list of credits.
const MAX_CLAIMS: usize = 2;
/// The most letters that a claim of copyright has, and that the small print around it has.
const CLAIM_LETTERS: usize = 2 * PARAGRAPH;
const SMALL_PRINT_LETTERS: usize = 4 * PARAGRAPH;
const SMALL_PRINT_LINES: usize = 50;
const YEAR_DIGITS: usize = 4;

/// How the credit of a picture begins.
const CREDIT_WORDS: [&str; 4] = ["foto", "illustration", "image", "photo"];

#[rustfmt::skip]
const RIGHTS_RESERVED: [&str; 8] = [
    "all rights reserved", "alle rechte vorbehalten", "alle rechten voorbehouden", "derechos reservados",
    "direitos reservados", "diritti riservati", "droits réservés", "все права защищены",
];

pub(super) fn mark(tree: &Tree, zones: &mut [Zone]) {
    mark_named(tree, zones);
    mark_claims(tree, zones);
}

/// Marks `<div class=foot>`, `<div id=bottom>` or `<p class=copyright>`, if the content is before it and not after it.
fn mark_named(tree: &Tree, zones: &mut [Zone]) {
    let content = Totals::new(&tree.lines, |at, line| {
        if zones[at] == Zone::Navigation || line.is_links() {
            0
        } else {
            line.letters
        }
    });
    // Where there are several, each is the foot of a box.
    let has_one_foot = tree.nodes.iter().filter(|node| node.role == Some(Role::Foot)).count() == 1;
    for node in &tree.nodes {
        let is_last = || {
            let after = content.of(&(node.lines.end..zones.len()));
            content.of(&(0..node.lines.start)) > after && after < PARAGRAPH
        };
        let is_footer = match node.role {
            Some(Role::Foot) => has_one_foot && is_last(),
            Some(Role::SmallPrint) => is_last() && is_small_print(tree, node),
            _ => false,
        };
        if is_footer && !node.has_main && !node.has_article && !tree.follows_heading(node.lines.start) {
            zones[node.lines.clone()].fill(Zone::Navigation);
        }
    }
}

/// Whether an element is short, has no heading, and has either no sentence or a claim of copyright.
fn is_small_print(tree: &Tree, node: &Node) -> bool {
    let lines = &node.lines;
    tree.letters.of(lines) - tree.linked.of(lines) <= SMALL_PRINT_LETTERS
        && lines.len() <= SMALL_PRINT_LINES
        && lines.clone().all(|at| tree.lines[at].heading == 0)
        && (tree.prose.of(lines) == 0 || lines.clone().any(|at| is_claim(tree, at)))
}

/// Marks `<p>© 2020 Salmon Trust</p>` after the last paragraph. A claim in an article, a picture or a quotation stays.
fn mark_claims(tree: &Tree, zones: &mut [Zone]) {
    let Some(first) = zones.iter().position(|&zone| zone != Zone::Navigation) else {
        return;
    };
    let mut labels = 0;
    let mut claims = Vec::new();
    for at in (first + 1..zones.len()).rev() {
        let line = &tree.lines[at];
        if zones[at] == Zone::Navigation {
            continue;
        }
        let is_credit = tree.blocks_around(line).any(|node| {
            node.context.in_article
                || node.hint == Hint::Caption
                || matches!(node.name, b"blockquote" | b"figure" | b"pre")
        });
        if !is_credit && line.heading == 0 && !tree.follows_heading(at) && is_claim(tree, at) {
            claims.push(at);
        } else if line.prose() > 0 || labels == MAX_LABELS {
            break;
        } else if !line.is_links() {
            labels += 1;
        }
    }
    if claims.len() <= MAX_CLAIMS {
        for at in claims {
            zones[at] = Zone::Navigation;
        }
    }
}

/// Whether a line claims copyright. A sentence about copyright does not, nor does a picture's credit.
pub(super) fn is_claim(tree: &Tree, at: usize) -> bool {
    let line = &tree.lines[at];
    if line.letters > CLAIM_LETTERS {
        return false;
    }
    let text = tree.text(at).to_lowercase();
    if CREDIT_WORDS.iter().any(|credit| text.starts_with(credit)) {
        return false;
    }

    let is_reserved = RIGHTS_RESERVED
        .iter()
        .any(|words| text.trim_end_matches('.').ends_with(words));
    let after_word = text.strip_prefix("copyright").map(str::trim_start);
    let rest = after_word.unwrap_or(&text);
    let after_symbol = rest.strip_prefix("(c)").map(str::trim_start);
    // "(c) 30 days" is an item of a list.
    let has_year = after_symbol
        .or(after_word)
        .is_some_and(|rest| rest.bytes().take_while(u8::is_ascii_digit).count() == YEAR_DIGITS);
    rest.starts_with('©')
        || has_year
        || (text.contains('©') && (is_reserved || line.prose() == 0))
        || (is_reserved && line.letters < PARAGRAPH)
}
