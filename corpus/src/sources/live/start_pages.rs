//! Where an entity's crawl begins.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};
use linkweave_lru::{is_short_link, page_url};
use linkweave_pages::{Url, names_a_file};

use crate::error::Result;
use crate::ids::{PageId, Slot};
use crate::prefixes::{as_url, key};
use crate::store::Db;
use crate::view::View;
use crate::view::entities::Entities;

/// How many of an entity's most cited pages are used as start pages, if the user gave none.
const MOST_CITED: usize = 5;
/// How many of an entity's pages are looked at for the spelling of its host.
const SPELLINGS_TRIED: usize = 100;

#[derive(Clone)]
pub(super) struct StartPages {
    pub urls: Vec<Url>,
    /// Whether they are the user's rather than our guesses.
    pub are_given: bool,
}

/// The start pages of each entity. If none that the user gave lies in the entity, they are guessed.
pub(super) fn start_pages(view: &mut View, db: Db<'_>, slots: &[Slot]) -> Result<Vec<StartPages>> {
    let mut all = Vec::new();
    let mut is_lacking = vec![false; view.entities.slot_count()];
    for &slot in slots {
        let given = &view.entities.get(slot).start_pages;
        let urls: Vec<_> = given
            .iter()
            .filter_map(|url| Url::parse(url).ok())
            .filter(|url| live_owner(&view.entities, url) == Some(slot))
            .map(page_url)
            .collect();
        is_lacking[slot as usize] = urls.is_empty();
        all.push(StartPages { urls, are_given: true });
    }
    if !is_lacking.contains(&true) {
        return Ok(all);
    }

    view.catch_up(db)?;
    let indegrees = view.pages.indegrees(db, view.entities.slot_count())?;
    let mut pages = view.pages.owned_by(&is_lacking);
    view.pages.load_urls(db, pages.iter().copied())?;
    pages.sort_unstable_by_key(|&page| (Reverse(indegrees[page as usize]), view.pages.url(page)));
    let mut by_owner = HashMap::<Slot, Vec<PageId>>::new();
    for page in pages {
        by_owner.entry(view.pages.owner(page)).or_default().push(page);
    }
    for (&slot, starts) in slots.iter().zip(&mut all) {
        if starts.urls.is_empty() {
            let urls = guess(view, slot, &by_owner.remove(&slot).unwrap_or_default());
            *starts = StartPages { urls, are_given: false };
        }
    }
    Ok(all)
}

/// Guesses start pages from an entity's prefixes and its most cited pages. `pages` has its pages, the most cited first.
fn guess(view: &View, slot: Slot, pages: &[PageId]) -> Vec<Url> {
    let pages = || pages.iter().filter_map(|&page| Url::parse(view.pages.url(page)).ok());
    let prefixes = view
        .entities
        .get(slot)
        .prefixes
        .iter()
        .filter(|held| !held.text.starts_with('.'));
    let prefixes = prefixes.filter_map(|held| spelt_like(&as_url(&held.text), pages().take(SPELLINGS_TRIED)));
    let cited = pages()
        .filter(|url| !names_a_file(url) && !is_short_link(url))
        .take(MOST_CITED);
    let mut seen = HashSet::new();
    let mut urls = Vec::new();
    for url in prefixes.chain(cited).map(page_url) {
        if live_owner(&view.entities, &url) == Some(slot) && seen.insert(url.clone()) {
            urls.push(url);
        }
    }
    urls
}

/// The entity that a URL would belong to once fetched. It may be an automatic one.
pub(super) fn live_owner(entities: &Entities, url: &Url) -> Option<Slot> {
    let boundaries = entities.boundaries();
    let owner = boundaries.owner(&boundaries.live_key_of(url.as_str())?);
    match owner {
        Some(owner) if entities.get(owner).is_automatic() => Some(owner),
        _ => boundaries.decided_owner(url.as_str()),
    }
}

/// Makes a URL of a prefix. A prefix has no scheme and no `www`, so it takes those of a known page on its host.
fn spelt_like(prefix: &str, mut pages: impl Iterator<Item = Url>) -> Option<Url> {
    let url = Url::parse(prefix).ok()?;
    let own = key(prefix)?;
    // The host of `youtu.be/ID` or of `tumblr.com/ada` would not serve the prefix's path.
    let is_alike = |page: &Url| {
        key(page.as_str())
            .is_some_and(|key| !key.is_rewritten() && (key.host(), key.port()) == (own.host(), own.port()))
    };
    let Some(mut page) = pages.find(is_alike) else {
        return Some(url);
    };
    page.set_path(url.path());
    page.set_query(url.query());
    Some(page)
}
