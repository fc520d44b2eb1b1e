//! The pages that are new, gone or changed.

use std::time::SystemTime;

use linkweave_pages::{Difference, Zone};

use super::Nodes;
use super::visits::{NewPage, OldPage, PageOutcome, Visits};
use crate::error::Result;
use crate::ids::{CaptureId, EntityId, PageId};
use crate::questions::reader;
use crate::session::Session;
use crate::store;
use crate::store::captures::CaptureRow;
use crate::text::PageText;
use crate::time::system_time;
use crate::warning::Warning;

/// What happened to a page.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum PageChange {
    /// It had not been read by the first date, and had by the second.
    New,
    /// The site says that it is missing, or sends its readers to another page that was there before.
    Gone,
    /// Its content has gained or lost a sentence.
    Changed,
}

impl PageChange {
    /// `new`, `gone` or `changed`.
    pub fn name(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Gone => "gone",
            Self::Changed => "changed",
        }
    }
}

/// A page that is new, gone or changed.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct PageDifference {
    /// Its URL.
    pub url: String,
    /// The entity that it is in.
    pub entity: EntityId,
    /// What happened to it.
    pub change: PageChange,
    /// Its latest title.
    pub title: Option<String>,
    /// For a changed page, the sentences added and removed.
    pub sentences: Difference,
    /// For a new page, whether it may have been there on the first date, and only not looked at.
    pub is_first_look: bool,
    /// Where it now redirects.
    pub moved_to: Option<String>,
    /// When it was read by the first date.
    pub time_before: Option<SystemTime>,
    /// When it gave the answer that shows the change.
    pub time_after: SystemTime,
}

/// A difference, before its URLs and its title are read.
struct Found {
    page: PageId,
    moved_to: Option<PageId>,
    /// The capture whose title is shown.
    titled: CaptureId,
    difference: PageDifference,
}

impl Found {
    fn new_page(new: &NewPage, nodes: &Nodes<'_>) -> Self {
        let difference = PageDifference {
            url: String::new(),
            entity: nodes.entities[new.node].id,
            change: PageChange::New,
            title: None,
            sentences: Difference::default(),
            is_first_look: new.is_first_look,
            moved_to: None,
            time_before: None,
            time_after: system_time(new.copy.summary.time),
        };
        Self {
            page: new.copy.page,
            moved_to: None,
            titled: new.copy.id,
            difference,
        }
    }

    fn gone_page(old: &OldPage, answer: &CaptureRow, nodes: &Nodes<'_>) -> Self {
        let difference = PageDifference {
            url: String::new(),
            entity: nodes.entities[old.node].id,
            change: PageChange::Gone,
            title: None,
            sentences: Difference::default(),
            is_first_look: false,
            moved_to: None,
            time_before: Some(system_time(old.copy.summary.time)),
            time_after: system_time(answer.summary.time),
        };
        Self {
            page: old.copy.page,
            moved_to: old.moved_to,
            titled: old.copy.id,
            difference,
        }
    }

    fn changed_page(old: &OldPage, later: &CaptureRow, sentences: Difference, nodes: &Nodes<'_>) -> Self {
        let mut found = Self::gone_page(old, later, nodes);
        found.titled = later.id;
        found.difference.change = PageChange::Changed;
        found.difference.sentences = sentences;
        found
    }
}

/// The pages that are new, gone or changed, sorted by entity and URL.
pub(super) fn differences(
    session: &Session,
    visits: &Visits,
    nodes: &Nodes<'_>,
    widest: Zone,
) -> Result<Vec<PageDifference>> {
    let mut found: Vec<_> = visits
        .of_new_pages
        .iter()
        .map(|new| Found::new_page(new, nodes))
        .collect();
    let mut read_twice = Vec::new();
    for old in &visits.of_old_pages {
        match &old.outcome {
            PageOutcome::NotLookedAt => {}
            PageOutcome::Read(later) => read_twice.push((old, later)),
            PageOutcome::Gone(answer) => found.push(Found::gone_page(old, answer, nodes)),
        }
    }
    for ((old, later), sentences) in compare(session, read_twice, widest)? {
        found.push(Found::changed_page(old, later, sentences, nodes));
    }

    let mut differences = with_urls_and_titles(session, found)?;
    differences.sort_by(|a, b| (a.entity, &a.url).cmp(&(b.entity, &b.url)));
    Ok(differences)
}

/// A page that was read on both dates, with its later copy.
type Pair<'a> = (&'a OldPage, &'a CaptureRow);

/// The pages whose two copies say different things.
fn compare<'a>(session: &Session, mut pairs: Vec<Pair<'a>>, widest: Zone) -> Result<Vec<(Pair<'a>, Difference)>> {
    let count = pairs.len();
    pairs.retain(|(old, later)| old.copy.has_text && later.has_text);
    if pairs.len() < count {
        session.monitor.warn(Warning::PagesNotCompared(count - pairs.len()));
    }
    if widest < Zone::Navigation {
        pairs = with_other_blocks(session, pairs)?;
    }

    let differences = reader::map(
        session,
        &pairs,
        |(old, later)| [old.copy.id, later.id],
        |&pair, texts| changed_sentences(pair, &texts[0], &texts[1], widest),
    )?;
    let changed = pairs.into_iter().zip(differences);
    Ok(changed.filter(|(_, difference)| !difference.is_empty()).collect())
}

fn changed_sentences((old, later): Pair<'_>, before: &PageText, after: &PageText, widest: Zone) -> Difference {
    let new_blocks: Vec<_> = after.blocks().collect();
    let mut difference = if before.zones.is_empty() && !after.zones.is_empty() {
        Difference::since_plain_text(&before.text, &new_blocks, widest)
    } else {
        Difference::between(&before.blocks().collect::<Vec<_>>(), &new_blocks, widest)
    };

    // A sentence that is missing from a partial copy may still have been on the page.
    if !old.copy.summary.is_whole_page() {
        difference.added.clear();
    }
    if !later.summary.is_whole_page() {
        difference.removed.clear();
    }
    difference
}

/// Leaves out the pairs whose content the index shows to be the same, so that their texts need not be read.
fn with_other_blocks<'a>(session: &Session, mut pairs: Vec<Pair<'a>>) -> Result<Vec<Pair<'a>>> {
    let mut captures: Vec<_> = pairs.iter().flat_map(|(old, later)| [old.copy.id, later.id]).collect();
    captures.sort_unstable();
    captures.dedup();
    let entries = session.read_quietly(|_, db| store::words::entries(db, &captures))?;
    let blocks = |capture| {
        captures
            .binary_search(&capture)
            .ok()
            .map(|position| &entries[position].blocks)
    };
    pairs.retain(|(old, later)| blocks(old.copy.id) != blocks(later.id));
    Ok(pairs)
}

fn with_urls_and_titles(session: &Session, found: Vec<Found>) -> Result<Vec<PageDifference>> {
    session.read_quietly(|view, db| {
        let mut differences = Vec::with_capacity(found.len());
        for Found {
            page,
            moved_to,
            titled,
            difference,
        } in found
        {
            view.pages.load_urls(db, [page].into_iter().chain(moved_to))?;
            differences.push(PageDifference {
                url: view.pages.url(page).to_owned(),
                moved_to: moved_to.map(|page| view.pages.url(page).to_owned()),
                title: store::captures::details(db, titled)?.title,
                ..difference
            });
        }
        Ok(differences)
    })
}
