//! Counting once what an entity says on several pages, as a blog does with a post on its home and tag pages.
//!
//! Each block of content goes to one of the candidates that have it, so none can vanish.

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use hashbrown::{HashMap, HashSet};
use linkweave_pages::Zone;
use rayon::prelude::*;

use super::candidates::Candidate;
use super::filter::TextFilter;
use super::listings::is_listing;
use super::texts;
use crate::error::{Error, Result};
use crate::ids::EntityId;
use crate::session::Session;
use crate::text::{BlockMark, Digest, PageText, digest, excerpt_in};

/// Tells each page which of its blocks count for another. Only those for which `is_hit` holds need be told.
pub(super) fn mark(
    session: &Session,
    pages: &mut [Candidate],
    filter: &TextFilter,
    is_hit: impl Fn(&str) -> bool + Sync,
) -> Result<()> {
    if filter.counts_repeats {
        return Ok(());
    }
    let widest = filter.widest.min(Zone::Aside);
    let mut by_entity = HashMap::<EntityId, Vec<&mut Candidate>>::new();
    for page in pages.iter_mut() {
        by_entity.entry(page.entity).or_default().push(page);
    }
    let mut groups: Vec<_> = by_entity.into_values().filter(|group| group.len() > 1).collect();
    groups.par_iter_mut().with_min_len(16).for_each(|group| share_out(group, widest));
    groups.retain(|group| group.iter().any(|page| has_excerpt(page)));
    mark_excerpts(session, &mut groups, widest, is_hit)
}

fn marks(page: &Candidate, widest: Zone) -> impl Iterator<Item = BlockMark> {
    page.entry.blocks.iter().copied().filter(move |mark| mark.zone() <= widest)
}

fn has_excerpt(page: &Candidate) -> bool {
    page.entry.blocks.iter().any(|mark| mark.is_excerpt())
}

/// The pages of one entity that have a block.
#[derive(Default)]
struct Holders {
    count: usize,
    /// Those that it is the headline of.
    headed: usize,
}

/// Gives each block that several pages have to the one that is most likely its own.
fn share_out(pages: &mut [&mut Candidate], widest: Zone) {
    let mut shared = HashMap::<Digest, Holders>::with_capacity(pages.iter().map(|page| page.entry.blocks.len()).sum());
    for mark in pages.iter().flat_map(|page| marks(page, widest)) {
        let holders = shared.entry(mark.digest()).or_default();
        holders.count += 1;
        holders.headed += usize::from(mark.is_headline());
    }
    shared.retain(|_, holders| holders.count > 1);
    if shared.is_empty() {
        return;
    }

    // A post's headline is in its title, and not in the titles of the pages that list it. They are longer too.
    let is_listed = |mark: BlockMark| {
        mark.is_headline() && shared.get(&mark.digest()).is_some_and(|holders| holders.headed < holders.count)
    };
    pages.sort_by_cached_key(|page| {
        (
            is_listing(&page.url),
            !marks(page, widest).any(is_listed),
            page.entry.length,
            page.url.len(),
            page.url.clone(),
        )
    });
    let mut owners = HashMap::<Digest, (bool, usize)>::new();
    for (position, page) in pages.iter().enumerate() {
        for mark in marks(page, widest).filter(|mark| shared.contains_key(&mark.digest())) {
            let claim = (!mark.is_headline(), position);
            let best = owners.entry(mark.digest()).or_insert(claim);
            *best = claim.min(*best);
        }
    }
    let mut titles = HashSet::new();
    for (position, page) in pages.iter_mut().enumerate() {
        let is_others = |digest: &Digest| owners.get(digest).is_some_and(|(_, owner)| *owner != position);
        page.repeated = marks(page, widest).map(BlockMark::digest).filter(is_others).collect();
        page.repeated.sort_unstable();
        page.repeated.dedup();
        page.has_repeated_title = !titles.insert(page.entry.title.clone());
    }
}

/// A block that breaks off with dots.
struct Excerpt {
    /// The position of its page in its group.
    page: usize,
    digest: Digest,
    text: String,
}

/// An excerpt counts for the page that has the text in full, if there is one.
fn mark_excerpts(
    session: &Session,
    groups: &mut [Vec<&mut Candidate>],
    widest: Zone,
    is_hit: impl Fn(&str) -> bool + Sync,
) -> Result<()> {
    let mut places = Vec::new();
    for (group, pages) in groups.iter().enumerate() {
        places.extend((0..pages.len()).map(|page| (group, page)));
    }
    let capture = |&(group, page): &(usize, usize)| [groups[group][page].capture];

    let with_excerpts: Vec<_> =
        places.iter().copied().filter(|&(group, page)| has_excerpt(groups[group][page])).collect();
    let found = texts::map(session, &with_excerpts, capture, |&(group, page), texts| {
        let mut excerpts = Vec::new();
        for (block, _) in texts[0].within(widest) {
            if let Some(text) = excerpt_in(block).filter(|_| groups[group][page].is_own(block) && is_hit(block)) {
                excerpts.push(Excerpt { page, digest: digest(block), text: text.to_owned() });
            }
        }
        excerpts
    })?;
    let mut excerpts = HashMap::<usize, Vec<Excerpt>>::new();
    for (&(group, _), own) in with_excerpts.iter().zip(found).filter(|(_, own)| !own.is_empty()) {
        excerpts.entry(group).or_default().extend(own);
    }
    let mut finders = HashMap::new();
    for (&group, own) in &excerpts {
        let finder =
            AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(own.iter().map(|own| &own.text));
        finders.insert(group, finder.map_err(|cause| Error::Argument(format!("too many excerpts: {cause}")))?);
    }

    places.retain(|(group, _)| finders.contains_key(group));
    let in_full = texts::map(session, &places, capture, |(group, _), texts| {
        let text = unbroken_text(&texts[0], widest);
        finders[group].find_overlapping_iter(&text).map(|found| found.pattern().as_usize()).collect::<HashSet<_>>()
    })?;
    for ((group, page), found) in places.into_iter().zip(in_full) {
        for excerpt in found.into_iter().map(|found| &excerpts[&group][found]).filter(|excerpt| excerpt.page != page) {
            let repeated = &mut groups[group][excerpt.page].repeated;
            if let Err(position) = repeated.binary_search(&excerpt.digest) {
                repeated.insert(position, excerpt.digest);
            }
        }
    }
    Ok(())
}

/// The blocks that are no excerpts, run together as an excerpt runs them.
fn unbroken_text(page: &PageText, widest: Zone) -> String {
    let blocks = page.within(widest).map(|(block, _)| block).filter(|block| excerpt_in(block).is_none());
    blocks.collect::<Vec<_>>().join(" ")
}
