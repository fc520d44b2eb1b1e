//! The block that is the page's headline.

use super::lines::PARAGRAPH;
use super::tree::Tree;
use crate::zone::Zone;

/// A site's name is seldom this many letters long, and a story's headline seldom shorter.
const LONG_HEADLINE: usize = 20;

#[derive(Clone, Copy)]
pub(super) struct Headline {
    pub line: usize,
    /// Whether it is long, and the page's title says the same. Then the page is about one thing.
    pub is_title: bool,
}

pub(super) fn find(tree: &Tree, zones: &[Zone]) -> Option<Headline> {
    let title = letters_of(&tree.title);
    let mut best = None;
    let mut best_rank = 0;
    for (at, line) in tree.lines.iter().enumerate() {
        let is_content = zones[at] != Zone::Navigation;
        let is_long = (LONG_HEADLINE..3 * PARAGRAPH).contains(&line.letters);
        let may_be_title = is_long && (line.heading == 1 || (is_content && (line.heading > 0 || line.links == 0)));
        let is_title = may_be_title && best_rank < 5 && is_most_of(tree.text(at), &title);
        let rank = match line.heading {
            1 if is_title && is_content => 5,
            1.. if is_title => 4,
            1 if is_content && !line.is_links() && is_long => 3,
            0 if is_title => 2,
            1 if is_content && !line.is_links() => 1,
            _ => 0,
        };
        if rank > best_rank {
            best_rank = rank;
            best = Some(Headline { line: at, is_title });
        }
    }
    best
}

/// A title often adds the name of the site, and may have other quotation marks.
fn is_most_of(text: &str, title: &str) -> bool {
    if text.len() > 2 * title.len() || 3 * text.len() < title.len() {
        return false;
    }
    title.contains(&letters_of(text))
}

fn letters_of(text: &str) -> String {
    let mut letters = String::with_capacity(text.len());
    for sign in text.chars() {
        if sign.is_ascii_alphanumeric() {
            letters.push(sign.to_ascii_lowercase());
        } else if !sign.is_ascii() && sign.is_alphanumeric() {
            letters.extend(sign.to_lowercase());
        }
    }
    letters
}
