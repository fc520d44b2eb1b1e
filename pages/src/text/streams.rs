//! Pages that are streamed out of order. The server first sends a slot with a fallback such as "Loading", and later
//! the content, hidden, for a script to move there.
//!
//! | Framework | Slot | Content |
//! |---|---|---|
//! | React, Next.js | `<!--$?--><template id=B:0>` to `<!--/$-->`, or `<template id=P:0>` | `<div hidden id=S:0>` |
//! | Hono | `<template id=H:0>` to `<!--/$-->` | `<template data-hono-target=H:0>` |
//! | Solid | `<template id=pl-0>` to `<!--pl-0-->` | `<template id=0>` |
//! | Preact | `<!--$s:0-->` to `<!--/$s:0-->` | `<preact-island hidden data-target=0>` |
//! | Blazor | `<!--bl:0-->` to `<!--/bl:0-->` | `<template blazor-component-id=0>` |
//! | Leptos | `<!--s-0-o-->` to `<!--s-0-c-->` | `<template id=0-f>` |
//! | Marko 5 | `<span id=afph0>` | `<div id=af0>` |
//! | Marko 6 | `<!--M_!^0-->` to `<!--M_!0-->`, or `<!--M_#0-->` | `<t M_=0>` |
//! | HTML | `<?start name=a>` to `<?end>`, or `<?marker name=a>` | `<template for=a>` |
//! | Dioxus | not marked, so the content is read where it is | `<div hidden id=ds-0-r>` |

use std::ops::Range;

use hashbrown::{HashMap, HashSet};

use super::page::{Kind, Page, Replacement};

/// What pairs a slot with its content.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Key<'a> {
    /// The id of React's or Hono's slot.
    Id(String),
    Solid(&'a str),
    Preact(&'a str),
    Blazor(&'a str),
    Leptos(&'a str),
    Marko5(String),
    Marko6(&'a str),
    Html(&'a str),
}

#[derive(Default)]
struct Found<'a> {
    /// The tokens of each slot, with its fallback. Blazor sends a slot again when it sends its parent again.
    slots: HashMap<Key<'a>, Vec<Range<usize>>>,
    /// The elements that hold content for a slot.
    contents: Vec<(Key<'a>, usize)>,
    /// React's contents, whose slots are named in its scripts.
    segments: Vec<(&'a str, usize)>,
    /// The slots that `<!--/$-->` will close, with the innermost last. `None` is a boundary that is no slot.
    open_boundaries: Vec<Option<Key<'a>>>,
    /// The slots that `<?end>` will close.
    open_ranges: Vec<Key<'a>>,
    /// The elements whose content is shown where it is.
    in_place: Vec<usize>,
}

pub(super) fn fill_slots(page: &mut Page, html: &str) {
    page.rearrange(replacements(page, html));
}

fn replacements(page: &Page, html: &str) -> HashMap<usize, Replacement> {
    let mut found = Found::default();
    for index in page.all() {
        match page.tokens[index].kind {
            Kind::Start => found.read_element(page, index),
            Kind::Comment => found.read_comment(str::from_utf8(page.text(index)).unwrap_or_default(), index),
            _ => {}
        }
    }
    found.pair_segments(html);

    let mut replacements = HashMap::new();
    for (key, element) in found.contents {
        // Content goes to the last slot sent before it. If more comes for that slot, it replaces the first.
        let Some(slots) = found.slots.get(&key) else { continue };
        let earlier = slots.partition_point(|slot| slot.start < element);
        let slot = &slots[earlier.saturating_sub(1)];
        replacements.insert(slot.start, Replacement::with_content_of(page, element, slot.end));
        let removal = Replacement {
            until: page.end(element),
            content: Vec::new(),
        };
        replacements.insert(element, removal);
    }
    for element in found.in_place {
        replacements.insert(element, Replacement::with_content_of(page, element, page.end(element)));
    }
    replacements
}

impl<'a> Found<'a> {
    fn add_slot(&mut self, key: Key<'a>, tokens: Range<usize>) {
        self.slots.entry(key).or_default().push(tokens);
    }

    fn end_slot(&mut self, key: &Key<'a>, comment: usize) {
        if let Some(slot) = self.slots.get_mut(key).and_then(|slots| slots.last_mut()) {
            slot.end = comment + 1;
        }
    }

    fn read_element(&mut self, page: &'a Page, index: usize) {
        let element = page.name(index);
        for (name, value) in page.attributes(index) {
            let text = || str::from_utf8(value).unwrap_or_default();
            let key = match (element, name) {
                (b"template", b"id") => return self.read_template(page, index, text()),
                (_, b"id") => return self.read_id(page, index, text()),
                (b"template", b"data-hono-target") => Key::Id(text().to_owned()),
                (b"template", b"blazor-component-id") => Key::Blazor(text()),
                (b"template", b"for") => Key::Html(text()),
                (b"preact-island", b"data-target") => Key::Preact(text()),
                (b"t", [b'm', ..]) => Key::Marko6(text()),
                _ => continue,
            };
            self.contents.push((key, index));
            return;
        }
    }

    fn read_template(&mut self, page: &Page, index: usize, id: &'a str) {
        let tokens = index..page.end(index);
        if let Some(number) = id.strip_prefix("pl-") {
            self.add_slot(Key::Solid(number), tokens);
        } else if let Some(ReactId { letter, .. }) = ReactId::parse(id) {
            let key = Key::Id(id.to_owned());
            let follows_comment = index > 0 && matches!(page.text(index - 1), b"$?" | b"$~");
            // The comment opened a boundary with no key, and this template gives it one.
            if follows_comment {
                self.open_boundaries.pop();
            }
            if follows_comment || matches!(letter, 'B' | 'H') {
                self.open_boundaries.push(Some(key.clone()));
            }
            self.add_slot(key, tokens);
        } else if let Some(path) = id.strip_suffix("-f") {
            // An empty one means that the fallback stays.
            if !page.content(index).is_empty() {
                self.contents.push((Key::Leptos(path), index));
            }
        } else {
            self.contents.push((Key::Solid(id), index));
        }
    }

    fn read_id(&mut self, page: &Page, index: usize, id: &'a str) {
        if ReactId::parse(id).is_some_and(|id| id.letter == 'S') {
            self.segments.push((id, index));
        } else if id.starts_with("af") {
            match page.name(index) {
                b"span" | b"noscript" if id.contains("ph") => {
                    self.add_slot(Key::Marko5(id.replacen("ph", "", 1)), index..page.end(index));
                }
                b"div" => self.contents.push((Key::Marko5(id.to_owned()), index)),
                _ => {}
            }
        } else if let Some(path) = id.strip_prefix("ds-").and_then(|rest| rest.strip_suffix("-r"))
            && path.split(',').all(|number| number.parse::<u32>().is_ok())
        {
            self.in_place.push(index);
        }
    }

    fn read_comment(&mut self, comment: &'a str, index: usize) {
        if matches!(comment, "$" | "$?" | "$!" | "$~") {
            self.open_boundaries.push(None);
        } else if comment == "/$" {
            if let Some(Some(key)) = self.open_boundaries.pop() {
                self.end_slot(&key, index);
            }
        } else if comment.trim_end() == "?end" {
            if let Some(key) = self.open_ranges.pop() {
                self.end_slot(&key, index);
            }
        } else if let Some(name) = comment.strip_prefix("?start name=") {
            let key = Key::Html(name.trim().trim_matches(['"', '\'']));
            self.open_ranges.push(key.clone());
            self.add_slot(key, index..index + 1);
        } else if let Some(key) = slot_ended_by(comment) {
            self.end_slot(&key, index);
        } else if let Some(key) = slot_started_by(comment) {
            self.add_slot(key, index..index + 1);
        }
    }

    /// React 18 numbers slots and contents apart, and pairs them in calls like `$RC("B:0","S:1")`. Where there is no
    /// such call, the numbers are the same.
    fn pair_segments(&mut self, html: &str) {
        if self.segments.is_empty() {
            return;
        }
        let mut slot_of = HashMap::new();
        for call in html.split("$R").skip(1) {
            let mut parts = call.split(['"', '\'']);
            if let (Some("C(" | "R("), Some(slot), Some(segment)) = (parts.next(), parts.next(), parts.nth(1)) {
                slot_of.insert(segment, slot);
            }
        }

        let called: HashSet<&str> = slot_of.values().copied().collect();
        for &(id, element) in &self.segments {
            let Some(ReactId { prefix, number, .. }) = ReactId::parse(id) else {
                continue;
            };
            let placeholder = Key::Id(format!("{prefix}P:{number}"));
            let boundary = format!("{prefix}B:{number}");
            if let Some(&slot) = slot_of.get(id) {
                self.contents.push((Key::Id(slot.to_owned()), element));
            } else if self.slots.contains_key(&placeholder) {
                self.contents.push((placeholder, element));
            } else if !called.contains(boundary.as_str()) {
                self.contents.push((Key::Id(boundary), element));
            }
        }
    }
}

/// The parts of an id such as `appB:1f`, as React and Hono write them.
struct ReactId<'a> {
    prefix: &'a str,
    /// The kind of element: `B` for a boundary, `P` for a placeholder, `S` for content, `H` for Hono's slot.
    letter: char,
    number: &'a str,
}

impl<'a> ReactId<'a> {
    fn parse(id: &'a str) -> Option<Self> {
        let (start, number) = id.rsplit_once(':')?;
        let letter = start.chars().next_back().filter(char::is_ascii_uppercase)?;
        if number.is_empty() || !number.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return None;
        }
        Some(Self {
            prefix: &start[..start.len() - 1],
            letter,
            number,
        })
    }
}

fn slot_started_by(comment: &str) -> Option<Key<'_>> {
    if let Some(id) = comment
        .strip_prefix("$s")
        .or_else(|| comment.strip_prefix("preact-island:"))
    {
        Some(Key::Preact(id.trim_start_matches(['?', ':'])))
    } else if let Some(id) = comment.strip_prefix("bl:") {
        Some(Key::Blazor(id))
    } else if let Some(path) = comment.strip_prefix("s-") {
        path.strip_suffix("-o").map(Key::Leptos)
    } else if let Some(name) = comment.strip_prefix("?marker name=") {
        Some(Key::Html(name.trim().trim_matches(['"', '\''])))
    } else {
        let marko = comment.strip_prefix('M')?;
        let (_, id) = marko.split_once("!^").or_else(|| marko.split_once('#'))?;
        Some(Key::Marko6(id))
    }
}

fn slot_ended_by(comment: &str) -> Option<Key<'_>> {
    if let Some(start) = comment.strip_prefix('/') {
        slot_started_by(start)
    } else if let Some(number) = comment.strip_prefix("pl-") {
        Some(Key::Solid(number))
    } else if let Some(path) = comment.strip_prefix("s-") {
        path.strip_suffix("-c").map(Key::Leptos)
    } else if comment.starts_with("E:") {
        Some(Key::Id(comment.to_owned()))
    } else {
        let (_, id) = comment.strip_prefix('M')?.split_once('!')?;
        (!id.starts_with('^')).then_some(Key::Marko6(id))
    }
}
