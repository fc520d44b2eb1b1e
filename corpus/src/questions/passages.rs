//! The passages that have some terms, and how many pages of each entity do.

use std::collections::BTreeSet;
use std::time::SystemTime;

use hashbrown::HashMap;
use linkweave_pages::{Phrase, Terms, Zone};

use super::candidates::{Candidate, Scope};
use super::filter::TextFilter;
use super::{reader, repeats};
use crate::error::Result;
use crate::ids::{CaptureId, EntityId};
use crate::session::Session;
use crate::store::{self, Db};
use crate::text::PageText;
use crate::time::system_time;

/// Some sentences of a page, of which one at least has a term.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Passage {
    /// The page's entity.
    pub entity: EntityId,
    /// The page's number in the corpus, which never changes.
    pub page: u32,
    /// The page's URL.
    pub url: String,
    /// When the page was captured.
    pub time: SystemTime,
    /// The terms in it, as they were written.
    pub terms: Vec<String>,
    /// A line for each sentence.
    pub text: String,
}

/// How many of one entity's pages have some terms.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mentions {
    /// The entity.
    pub entity: EntityId,
    /// Whether the text of any of its pages is known. If not, its zeros say nothing.
    pub has_text: bool,
    /// For each of the [terms](Terms::list), how many pages have it.
    pub pages: Vec<u32>,
    /// The pages that have any of them.
    pub pages_with_any: u32,
}

/// Finds the passages, sorted by entity, then by URL, then in the order of the page.
pub fn passages(session: &Session, terms: &Terms, context: usize, filter: &TextFilter) -> Result<Vec<Passage>> {
    let (_, pages) = candidates(session, terms, filter)?;
    let found = reader::map(
        session,
        &pages,
        |page| [page.capture],
        |page, texts| {
            let blocks: Vec<_> = texts[0].within(filter.widest).map(|(block, _)| block).collect();
            let excerpts = terms.excerpts(&blocks, |block| page.is_own(block), context);
            let passage = |excerpt: linkweave_pages::Excerpt<'_>| Passage {
                entity: page.entity,
                page: page.page,
                url: page.url.clone(),
                time: system_time(texts[0].time),
                terms: excerpt.terms.into_iter().map(String::from).collect(),
                text: excerpt.sentences.join("\n"),
            };
            excerpts.into_iter().map(passage).collect::<Vec<_>>()
        },
    )?;
    let mut passages: Vec<_> = found.into_iter().flatten().collect();
    passages.sort_by(|a, b| (a.entity, &a.url).cmp(&(b.entity, &b.url)));
    Ok(passages)
}

/// Counts the mentions in each entity that passes the filter, sorted by id.
pub fn mentions(session: &Session, terms: &Terms, filter: &TextFilter) -> Result<Vec<Mentions>> {
    let (scope, pages) = candidates(session, terms, filter)?;
    let found = reader::map(
        session,
        &pages,
        |page| [page.capture],
        |page, texts| terms_in(page, &texts[0], terms, filter.widest),
    )?;

    let none = |entity| Mentions {
        entity,
        has_text: false,
        pages: vec![0; terms.list().len()],
        pages_with_any: 0,
    };
    let slots = session.read_quietly(|view, db| view.known_slots(db))?;
    let ids = slots.into_iter().filter_map(|slot| scope.chosen_entity(slot));
    let mut by_entity: HashMap<_, _> = ids.map(|id| (id, none(id))).collect();
    for (_, entity) in scope.all.captures().filter_map(|capture| scope.chosen(capture)) {
        if let Some(mentions) = by_entity.get_mut(&entity) {
            mentions.has_text = true;
        }
    }
    for (page, found) in pages.iter().zip(found) {
        if let Some(mentions) = by_entity.get_mut(&page.entity) {
            mentions.pages_with_any += u32::from(!found.is_empty());
            for term in found {
                mentions.pages[term] += 1;
            }
        }
    }
    let mut all: Vec<_> = by_entity.into_values().collect();
    all.sort_unstable_by_key(|mentions| mentions.entity);
    Ok(all)
}

/// The positions of the terms that are in a page's own text.
fn terms_in(page: &Candidate, text: &PageText, terms: &Terms, widest: Zone) -> BTreeSet<usize> {
    let mut found = BTreeSet::new();
    for (block, _) in text.within(widest).filter(|(block, _)| page.is_own(block)) {
        found.extend(terms.found_in(block));
        if found.len() == terms.list().len() {
            break;
        }
    }
    found
}

/// The chosen pages that the index does not rule out.
fn candidates(session: &Session, terms: &Terms, filter: &TextFilter) -> Result<(Scope, Vec<Candidate>)> {
    let (scope, captures) = session.read(|view, db| {
        let scope = Scope::new(view, db, filter, &session.monitor)?;
        let captures = match terms.phrases() {
            Some(phrases) if filter.widest < Zone::Navigation => with_any(db, &phrases)?,
            _ => scope.all.captures().collect(),
        };
        Ok((scope, captures))
    })?;
    let mut pages = scope.candidates(session, captures)?;
    repeats::mark(session, &mut pages, filter)?;
    Ok((scope, pages))
}

/// The captures that may have one of these phrases, sorted by id.
fn with_any(db: Db<'_>, phrases: &[Phrase]) -> Result<Vec<CaptureId>> {
    let mut has_one = vec![false; store::captures::last_id(db)? as usize + 1];
    let mut add = |capture: CaptureId| {
        if let Some(has_one) = has_one.get_mut(capture as usize) {
            *has_one = true;
        }
    };
    for phrase in phrases {
        store::words::each_with(db, phrase, |capture, found| {
            if found.main + found.aside + found.endings > 0 {
                add(capture);
            }
        })?;
        if let Some((first, _)) = phrase.words().split_once(' ') {
            for capture in store::words::with_ending(db, first)? {
                add(capture);
            }
        }
    }
    Ok((0..)
        .zip(has_one)
        .filter(|(_, has_one)| *has_one)
        .map(|(capture, _)| capture)
        .collect())
}
