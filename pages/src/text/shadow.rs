//! Shadow roots, written as `<template shadowrootmode>`. A root is shown in place of its host's children, and those
//! are shown in its slots.

use std::ops::Range;

use hashbrown::{HashMap, HashSet};

use super::page::{Kind, Page, Replacement};

pub(super) fn fill_slots(page: &mut Page) {
    page.rearrange(replacements(page));
}

fn replacements(page: &Page) -> HashMap<usize, Replacement> {
    let mut replacements = HashMap::new();
    // The roots around the current token, each with the children of its host that have no slot yet.
    let mut roots: Vec<(usize, Children<'_>)> = Vec::new();
    let mut hosts = HashSet::new();
    for index in page.all() {
        while roots.last().is_some_and(|(root, _)| page.end(*root) <= index) {
            roots.pop();
        }
        if is_root(page, index) {
            let mut children = Children::new();
            let mut until = page.end(index);
            // Only the first root of a host gets the host's children.
            if let Some(host) = page.parent(index)
                && hosts.insert(host)
            {
                until = page.content(host).end;
                children = children_by_slot(page, page.end(index)..until);
            }
            replacements.insert(index, Replacement::with_content_of(page, index, until));
            roots.push((index, children));
        } else if page.name(index) == b"slot"
            && let Some((_, children)) = roots.last_mut()
            && let Some(content) = children.remove(page.attribute(index, "name").unwrap_or_default())
        {
            let until = page.end(index);
            replacements.insert(index, Replacement { until, content });
        }
    }
    replacements
}

/// A host's children, by the name of their slot. The default slot has an empty name.
type Children<'p> = HashMap<&'p [u8], Vec<Range<usize>>>;

fn is_root(page: &Page, index: usize) -> bool {
    page.name(index) == b"template" && page.attribute(index, "shadowrootmode").is_some()
}

/// A root is written first in its host. Any child before it is left where it is.
fn children_by_slot(page: &Page, content: Range<usize>) -> Children<'_> {
    let mut children = Children::new();
    let mut child = content.start;
    while child < content.end {
        if page.tokens[child].kind != Kind::Comment {
            let slot = page.attribute(child, "slot").unwrap_or_default();
            children.entry(slot).or_default().push(child..page.end(child));
        }
        child = page.end(child);
    }
    children
}
