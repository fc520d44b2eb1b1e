//! Controls that do not name their panel, but stand next to it.

use super::page::{Kind, Page};
use crate::elements::{is_heading, is_unseen};

/// How many tokens of wrappers, icons and white space may come between a control and its panel.
const MAX_GAP: usize = 24;
/// A control may be inside this many elements, such as a heading in a header. A deeper one belongs to something else.
const MAX_WRAPPERS: u32 = 2;

/// Parts of the classes of controls.
#[rustfmt::skip]
const TOGGLE_CLASSES: &[&str] = &[
    "accordion", "collaps", "expand", "faq", "read-more", "readmore", "show-more", "showmore", "spoiler", "toggle",
];
/// Parts of the classes that make a plain element the title of an accordion.
const TITLE_CLASSES: &[&str] = &["head", "question", "title", "trigger"];

#[rustfmt::skip]
const READ_MORE: &[&str] = &[
    "continue reading", "expand", "more", "read more", "see more", "show all", "show more", "view more",
    "afficher plus", "lire la suite", "voir plus", "mehr anzeigen", "mehr lesen", "weiterlesen", "leer más", "ver más",
    "leia mais", "ver mais", "leggi di più", "leggi tutto", "lees meer", "читать далее", "続きを読む", "展开", "더보기",
];

pub(super) fn has_toggle_beside(page: &Page, panel: usize) -> bool {
    has_toggle_before(page, panel) || has_toggle_after(page, panel)
}

/// Whether the last thing before the panel is a control, or is in one.
fn has_toggle_before(page: &Page, panel: usize) -> bool {
    let first = page.parent(panel).map_or(0, |parent| parent + 1);
    let mut before = (first..panel).rev().take(MAX_GAP);
    let mut next = before.find(|&index| has_words(page, index) || is_clickable(page, index));

    // From that token, go up through the elements around it.
    let mut found = false;
    for _ in 0..MAX_GAP {
        let Some(index) = next.filter(|&index| index >= first) else {
            break;
        };
        let token = &page.tokens[index];
        if token.is_hidden {
            // What is in a hidden element is no control, though a control may have a hidden label or icon in it.
            found = false;
        } else if token.depth <= page.tokens[panel].depth + MAX_WRAPPERS && is_toggle(page, index) {
            found = true;
        }
        next = page.parent(index);
    }
    found
}

/// Whether the next thing is "Read more", or a closed control that has no panel after it.
fn has_toggle_after(page: &Page, panel: usize) -> bool {
    let Some(control) = next_item(page, page.end(panel)) else {
        return false;
    };
    if page.tokens[control].is_hidden || !is_clickable(page, control) || !is_toggle(page, control) {
        return false;
    }
    if next_item(page, page.end(control)).is_some_and(|next| is_hidden_text(page, next)) {
        return false;
    }
    let is_closed_sibling = page.parent(control) == page.parent(panel)
        && matches!(page.attribute(control, "aria-expanded"), Some(b"false"))
        && page.attribute(control, "aria-haspopup").is_none();
    is_closed_sibling || says_read_more(page, control)
}

/// The first words, control or hidden element from here on.
fn next_item(page: &Page, from: usize) -> Option<usize> {
    let mut after = (from..page.tokens.len()).take(MAX_GAP);
    after.find(|&index| page.tokens[index].is_hidden || has_words(page, index) || is_clickable(page, index))
}

fn is_hidden_text(page: &Page, index: usize) -> bool {
    page.tokens[index].is_hidden && !is_unseen(page.name(index))
}

fn has_words(page: &Page, index: usize) -> bool {
    page.tokens[index].kind == Kind::Text && String::from_utf8_lossy(page.text(index)).contains(char::is_alphanumeric)
}

/// Whether a click on an element may do something in this page. A link to another page does not count.
fn is_clickable(page: &Page, index: usize) -> bool {
    match page.name(index) {
        b"button" => true,
        b"a" => page
            .attribute(index, "href")
            .is_none_or(|to| matches!(to, b"" | b"#") || to.starts_with(b"javascript:")),
        _ => page
            .attributes(index)
            .any(|pair| matches!(pair, (b"onclick" | b"aria-expanded", _) | (b"role", b"button"))),
    }
}

/// Whether an element is a control that opens a panel without naming it.
fn is_toggle(page: &Page, index: usize) -> bool {
    let mut has_expanded_state = false;
    for (name, value) in page.attributes(index) {
        match name {
            // Its panel is the one that it names.
            b"aria-controls" | b"commandfor" | b"data-bs-target" | b"data-target" | b"popovertarget" => return false,
            b"href" if value.len() > 1 && value.starts_with(b"#") => return false,
            b"aria-expanded" => has_expanded_state = true,
            _ => {}
        }
    }
    let class = page.attribute(index, "class").unwrap_or_default();
    if is_clickable(page, index) {
        return has_expanded_state || contains_any(class, TOGGLE_CLASSES) || says_read_more(page, index);
    }
    let is_title = is_heading(page.name(index)) || page.name(index) == b"dt" || contains_any(class, TITLE_CLASSES);
    has_expanded_state || (is_title && contains_any(class, TOGGLE_CLASSES))
}

fn says_read_more(page: &Page, control: usize) -> bool {
    let mut content = page.content(control).take(MAX_GAP);
    let Some(label) = content.find(|&index| has_words(page, index)) else {
        return false;
    };
    let label = String::from_utf8_lossy(page.text(label)).to_lowercase();
    READ_MORE.contains(&label.trim_matches(|c: char| !c.is_alphanumeric()))
}

/// Whether a text contains one of these parts, in any ASCII case.
pub(super) fn contains_any(text: &[u8], parts: &[&str]) -> bool {
    let text = String::from_utf8_lossy(text).to_ascii_lowercase();
    parts.iter().any(|part| text.contains(part))
}
