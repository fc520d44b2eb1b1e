//! What became of each page that a task took, and which of them an area keeps.

use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};
use linkweave_lru::page_url;
use linkweave_pages::{Failure, MANY_WALLS, Redirect, Url, without_credentials};

use super::journal::{Answer, Journal};
use super::note::Note;
use super::seeds::Entry;
use crate::Result;

/// A page, with what is at the end of its redirects.
pub(super) struct Found<'a> {
    pub note: Note,
    pub answer: Option<&'a Answer>,
}

impl<'a> Found<'a> {
    /// The page at a URL. It gives `None` if its redirects lead to a page that `admits` does not take.
    pub fn at(url: &str, depth: u32, journal: &'a Journal, admits: impl Fn(&str) -> bool) -> Option<Self> {
        let route = journal.route(url, &admits);
        let failure = route
            .wall()
            .map(|wall| Failure::wall(Some(wall)))
            .or_else(|| route.failure(|url| url));
        if let Some(failure) = failure {
            return Some(Self {
                note: Note {
                    url: url.to_owned(),
                    depth,
                    ..failure.into()
                },
                answer: None,
            });
        }
        let mut also_at = Vec::new();
        if route.last() != url {
            if !admits(route.last()) {
                return None;
            }
            also_at.extend(route.pages().iter().map(|&hop| hop.to_owned()));
        }
        let answer = journal.get(route.last());
        let note = answer.map_or_else(Note::over_budget, |answer| answer.note.clone());
        Some(Self {
            note: Note {
                url: url.to_owned(),
                also_at,
                depth,
                ..note
            },
            answer,
        })
    }

    /// Its HTML, which is empty unless it is a page.
    pub fn html(&self, journal: &Journal) -> Result<String> {
        match self.answer {
            Some(answer) => journal.html(answer),
            None => Ok(String::new()),
        }
    }

    /// Whether a seed has no text, or was sent to a page with no term.
    fn is_doubtful(&self, area: usize) -> bool {
        let has_moved = !self.note.also_at.is_empty();
        self.answer
            .is_some_and(|answer| !answer.verdict.has_text || (has_moved && !answer.verdict.has_term(area)))
    }
}

#[derive(Default)]
pub(super) struct Selection<'a> {
    /// Seeds first, then by depth and in the order of the links.
    pub kept: Vec<Found<'a>>,
    /// The pages in scope that failed, and are worth retrying.
    pub missed: Vec<Note>,
}

/// Sorts the `pages` that an entry's task took, which come in order and with their depths. `area` is the position of
/// its terms.
pub(super) fn select<'a, 'u>(
    pages: impl Iterator<Item = (&'u str, u32)>,
    entry: &Entry,
    area: usize,
    journal: &'a Journal,
) -> Selection<'a> {
    let as_written = seeds_as_written(entry);
    // A wall that a seed met is known to be one, though it is out of scope.
    let ends = as_written.keys().map(|seed| journal.route(seed, |_| true).last());
    let walls: HashSet<_> = ends.filter(|end| journal.is_wall(end)).collect();

    let mut selection = Selection::default();
    let mut kept_ends = HashSet::new();
    let mut sent_away = BTreeMap::<String, Vec<Note>>::new();
    for (url, depth) in pages {
        let admits = |url: &str| depth == 0 || entry.scope.admits(url) || walls.contains(url);
        let Some(mut found) = Found::at(url, depth, journal, admits) else {
            if let Some(place) = doubtful_place(url, journal) {
                let note = Note::sent_away(url.to_owned(), depth, &place);
                sent_away.entry(place).or_default().push(note);
            }
            continue;
        };
        if let Some(written) = as_written.get(url) {
            found.note.url.clone_from(written);
            found.note.is_doubtful = found.is_doubtful(area);
            if let Some(end) = found.answer {
                kept_ends.insert(&end.note.url);
            }
            selection.kept.push(found);
        } else if let Some(end) = found.answer.filter(|end| end.verdict.keeps(area)) {
            if kept_ends.insert(&end.note.url) {
                found.note.url.clone_from(&end.note.url);
                selection.kept.push(found);
            }
        } else if found.note.is_worth_retrying() {
            selection.missed.push(found.note);
        }
    }
    // A place out of scope is never read, so many pages sent there are taken to have met a captive portal.
    for notes in sent_away.into_values() {
        if notes.len() >= MANY_WALLS {
            selection.missed.extend(notes);
        }
    }
    selection
}

/// For each page that is a seed, the first URL that the user wrote for it.
fn seeds_as_written(entry: &Entry) -> HashMap<String, String> {
    let mut seeds = HashMap::new();
    for seed in &entry.seeds {
        let written = without_credentials(seed.clone());
        seeds.entry(page_url(written.clone()).into()).or_insert(written.into());
    }
    seeds
}

/// Where a URL is sent by a temporary redirect, without any query, if that place could be a wall.
fn doubtful_place(url: &str, journal: &Journal) -> Option<String> {
    let answer = journal.get(url)?;
    let from = Url::parse(url).ok()?;
    let mut to = Url::parse(answer.redirect.as_deref()?).ok()?;
    let redirect = Redirect {
        from: &from,
        to: &to,
        status: answer.note.status,
    };
    if redirect.is_permanent() || !redirect.may_end_at_wall() {
        return None;
    }
    to.set_query(None);
    Some(to.into())
}
