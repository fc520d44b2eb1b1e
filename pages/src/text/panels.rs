//! Hidden panels, tabs and "read more" blocks that a control opens.

use hashbrown::{HashMap, HashSet};

use super::page::{Kind, Page};
use super::toggles::{contains_any, has_toggle_beside};
use crate::elements::is_unseen;

/// Parts of the names of `data-` attributes that point to a panel, as in `data-bs-target`.
const POINTERS: &[&str] = &[
    "collapse", "controls", "expand", "href", "modal", "open", "panel", "tab", "target", "toggle",
];

/// Parts of the classes that say what `role="tabpanel"` says.
#[rustfmt::skip]
const PANEL_CLASSES: &[&str] = &[
    "accordion-body", "accordion-content", "accordion-panel", "accordion__body", "accordion__content",
    "accordion__panel", "tab-content", "tab-pane", "tabcontent", "tabpanel", "tabs-panel", "tabs__panel",
];

/// A control in a heading is among this many first tokens of the heading.
const CONTROL_TOKENS: usize = 3;

/// How a control and a panel name each other.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'p> {
    PanelId(&'p [u8]),
    PanelClass(&'p [u8]),
    ControlId(&'p [u8]),
    /// In Alpine.js, a click sets a variable and `x-show` reads it.
    Variable(&'p [u8]),
}

/// Unhides the panels that a reader can open.
pub(super) fn open(page: &mut Page) {
    // Many pages hide nothing, and their controls need not be read.
    let hides_something = page
        .all()
        .any(|index| page.tokens[index].kind == Kind::Start && may_be_panel(page, index));
    if !hides_something {
        return;
    }
    for panel in find(page) {
        page.tokens[panel].is_hidden = false;
        page.tokens[panel].is_panel = true;
    }
}

/// The panels that a reader can open.
///
/// Only a control that can be seen counts.
/// A control may be in another panel, so each panel is searched once it is open.
fn find(page: &Page) -> HashSet<usize> {
    let mut search = Search::default();
    let mut panels = HashSet::new();
    let mut ranges = vec![page.all()];
    while let Some(mut range) = ranges.pop() {
        while let Some(index) = range.next() {
            if page.tokens[index].kind != Kind::Start {
                continue;
            }
            let is_hidden = page.tokens[index].is_hidden && page.name(index) != b"noscript" && !panels.contains(&index);
            if is_hidden {
                range.start = page.end(index);
            } else {
                search.read_control(page, index);
            }
            if may_be_panel(page, index) && !panels.contains(&index) {
                search.read_panel(page, index);
            }

            for panel in search.opened.drain(..) {
                let is_new = panels.insert(panel);
                if is_new && page.tokens[panel].is_hidden {
                    ranges.push(panel..page.end(panel));
                }
            }
        }
    }
    panels
}

/// Pairs controls with panels, whichever of the two comes first.
#[derive(Default)]
struct Search<'p> {
    /// The keys of the controls so far.
    named_by_controls: HashSet<Key<'p>>,
    /// The panels so far, by their keys.
    waiting: HashMap<Key<'p>, Vec<usize>>,
    /// The panels that the last element opened.
    opened: Vec<usize>,
    /// A buffer for the keys of one element.
    keys: Vec<Key<'p>>,
}

impl<'p> Search<'p> {
    fn read_control(&mut self, page: &'p Page, index: usize) {
        keys_of_control(page, index, &mut self.keys);
        for key in self.keys.drain(..) {
            self.named_by_controls.insert(key);
            self.opened.extend(self.waiting.remove(&key).unwrap_or_default());
        }
    }

    fn read_panel(&mut self, page: &'p Page, index: usize) {
        keys_of_panel(page, index, &mut self.keys);
        let has_control = self.keys.iter().any(|key| self.named_by_controls.contains(key));
        if has_control || is_marked_as_panel(page, index) || has_toggle_beside(page, index) {
            self.opened.push(index);
        }
        for key in self.keys.drain(..) {
            self.waiting.entry(key).or_default().push(index);
        }
    }
}

/// Whether an element has content and is closed.
///
/// One that only a style sheet hides is read anyway, but `main_text` needs to know that it is a panel.
fn may_be_panel(page: &Page, index: usize) -> bool {
    let is_closed = page.tokens[index].is_hidden || matches!(page.attribute(index, "aria-hidden"), Some(b"true"));
    is_closed && !is_unseen(page.name(index)) && !page.content(index).is_empty()
}

fn is_marked_as_panel(page: &Page, index: usize) -> bool {
    let attribute = |name| page.attribute(index, name);
    attribute("role").is_some_and(|role| role.eq_ignore_ascii_case(b"tabpanel"))
        || attribute("class").is_some_and(|class| contains_any(class, PANEL_CLASSES))
}

fn keys_of_panel<'p>(page: &'p Page, index: usize, keys: &mut Vec<Key<'p>>) {
    for (name, value) in page.attributes(index) {
        match name {
            b"id" => keys.push(Key::PanelId(value)),
            b"class" => keys.extend(list(value).map(Key::PanelClass)),
            b"aria-labelledby" => keys.extend(list(value).map(Key::ControlId)),
            b"x-show" => keys.extend(first_variable(value).map(Key::Variable)),
            _ => {}
        }
    }
}

fn keys_of_control<'p>(page: &'p Page, index: usize, keys: &mut Vec<Key<'p>>) {
    let mut id = None;
    for (name, value) in page.attributes(index) {
        match name {
            b"id" => id = id.or(Some(value)),
            b"aria-controls" | b"commandfor" | b"popovertarget" => keys.extend(list(value).map(Key::PanelId)),
            b"href" => {
                if let Some(fragment) = value.strip_prefix(b"#").filter(|fragment| !fragment.is_empty()) {
                    keys.push(Key::PanelId(fragment));
                } else if value.starts_with(b"javascript:") {
                    keys_in_script(value, keys);
                }
            }
            b"onclick" => keys_in_script(value, keys),
            b"@click" | b"@click.prevent" | b"x-on:click" | b"x-on:click.prevent" => {
                keys.extend(first_variable(value).map(Key::Variable));
            }
            [b'd', b'a', b't', b'a', b'-', rest @ ..] if is_pointer(rest) => keys_in_selectors(value, keys),
            _ => {}
        }
    }
    if let Some(id) = id
        && labels_a_control(page, index)
    {
        keys.push(Key::ControlId(id));
    }
}

fn is_pointer(name: &[u8]) -> bool {
    name.split(|&byte| byte == b'-')
        .any(|word| POINTERS.iter().any(|pointer| pointer.as_bytes() == word))
}

/// Whether an element is a control, or a heading around one.
fn labels_a_control(page: &Page, index: usize) -> bool {
    let is_control = page.name(index) == b"button" || matches!(page.attribute(index, "role"), Some(b"button" | b"tab"));
    is_control
        || (index..page.end(index))
            .take(CONTROL_TOKENS)
            .any(|inner| page.attribute(inner, "aria-expanded").is_some())
}

/// Adds the keys in `#id`, `.class` or a bare id, or in several of those with commas between.
fn keys_in_selectors<'p>(selectors: &'p [u8], keys: &mut Vec<Key<'p>>) {
    for selector in selectors.split(|&byte| byte == b',') {
        match selector.trim_ascii() {
            [] | [b'#'] => {}
            [b'.', class @ ..] => keys.push(Key::PanelClass(class)),
            [b'#', id @ ..] | id => keys.push(Key::PanelId(id)),
        }
    }
}

/// Adds the keys in the strings of a handler such as `toggle('answer')`.
fn keys_in_script<'p>(script: &'p [u8], keys: &mut Vec<Key<'p>>) {
    // These use a hidden element without showing it.
    if contains_any(script, &[".submit(", "clipboard", "copy"]) {
        return;
    }
    // Every second piece is between quotes.
    for string in script.split(|byte| matches!(byte, b'\'' | b'"')).skip(1).step_by(2) {
        keys_in_selectors(string, keys);
    }
}

fn first_variable(script: &[u8]) -> Option<&[u8]> {
    script
        .split(|byte| !byte.is_ascii_alphanumeric())
        .find(|word| !word.is_empty())
}

fn list(value: &[u8]) -> impl Iterator<Item = &[u8]> {
    value.split(u8::is_ascii_whitespace).filter(|item| !item.is_empty())
}
