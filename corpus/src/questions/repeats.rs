//! Counts once the text that an entity has on several pages, as a blog has a post on its home and tag pages.
//!
//! A page loses a block only to an earlier candidate that has it, so every block still counts somewhere.

use hashbrown::{HashMap, HashSet};
use linkweave_pages::Zone;
use rayon::prelude::*;

use super::candidates::Candidate;
use super::excerpts::{self, MIN_ENTITIES_PER_THREAD};
use super::filter::TextFilter;
use crate::error::Result;
use crate::ids::EntityId;
use crate::session::Session;
use crate::text::{BlockMark, Digest};

/// A block on this many pages, and on half of its entity's, is part of the site's template.
const TEMPLATE_PAGES: usize = 10;
/// A block on more pages than this does not show that any of them repeats another. It also bounds the work.
const MAX_HOLDERS: usize = 16;

/// Records, in each page, the blocks that count for another page.
pub(super) fn mark(session: &Session, pages: &mut [Candidate], filter: &TextFilter) -> Result<()> {
    if filter.counts_repeats {
        return Ok(());
    }
    let widest = filter.widest.min(Zone::Aside);
    let mut by_entity = HashMap::<EntityId, Vec<&mut Candidate>>::new();
    for page in pages.iter_mut() {
        by_entity.entry(page.entity).or_default().push(page);
    }
    let mut groups: Vec<_> = by_entity.into_values().filter(|group| group.len() > 1).collect();
    groups
        .par_iter_mut()
        .with_min_len(MIN_ENTITIES_PER_THREAD)
        .for_each(|group| mark_in_entity(group, widest));
    excerpts::mark(session, &mut groups, widest)
}

/// The pages that have a block. Those whose headline it is come first.
type Holders = Vec<Holder>;

#[derive(Clone, Copy)]
struct Holder {
    /// The page's position among those of its entity.
    page: usize,
    is_headline: bool,
}

/// Marks the repeated blocks among the pages of one entity.
fn mark_in_entity(pages: &mut [&mut Candidate], widest: Zone) {
    let mut met = HashSet::with_capacity(pages.iter().map(|page| page.entry.blocks.len()).sum());
    let mut shared = HashSet::new();
    for mark in pages.iter().flat_map(|page| page.marks(widest)) {
        if !met.insert(mark.digest()) {
            shared.insert(mark.digest());
        }
    }
    if shared.is_empty() {
        return;
    }
    put_posts_first(pages, &holders(pages, &shared, widest), widest);
    let holders = holders(pages, &shared, widest);
    let originals = originals(pages, &holders, widest);
    for (digest, holders) in &holders {
        let is_template = holders.len() >= TEMPLATE_PAGES.max(pages[0].pages_of_entity as usize / 2);
        let mut earlier = HashSet::<usize>::from([holders[0].page]);
        for &Holder { page, .. } in &holders[1..] {
            if is_template
                || pages[page].entry.is_listing
                || originals[page].iter().any(|original| earlier.contains(original))
            {
                pages[page].repeated.push(*digest);
            }
            earlier.insert(page);
        }
    }
    let mut titles = HashSet::new();
    for page in pages {
        page.repeated.sort_unstable();
        page.has_repeated_title = !titles.insert(page.entry.title.clone());
    }
}

fn holders(pages: &[&mut Candidate], shared: &HashSet<Digest>, widest: Zone) -> HashMap<Digest, Holders> {
    let mut all = HashMap::<Digest, Holders>::new();
    for (position, page) in pages.iter().enumerate() {
        for mark in page.marks(widest).filter(|mark| shared.contains(&mark.digest())) {
            let holders = all.entry(mark.digest()).or_default();
            if holders.last().is_none_or(|last| last.page != position) {
                holders.push(Holder {
                    page: position,
                    is_headline: mark.is_headline(),
                });
            }
        }
    }
    for holders in all.values_mut() {
        holders.sort_by_key(|holder| !holder.is_headline);
    }
    all
}

/// Sorts posts before the pages that list them. A post's headline is in its own title, but not in the titles of those
/// pages, which are also longer.
fn put_posts_first(pages: &mut [&mut Candidate], holders: &HashMap<Digest, Holders>, widest: Zone) {
    let is_listed_headline = |mark: BlockMark| {
        let last = holders.get(&mark.digest()).and_then(|holders| holders.last());
        mark.is_headline() && last.is_some_and(|holder| !holder.is_headline)
    };
    pages.sort_by_cached_key(|page| {
        let is_post = page.marks(widest).any(is_listed_headline);
        (
            page.entry.is_listing,
            !is_post,
            page.entry.length,
            page.url.len(),
            page.url.clone(),
        )
    });
}

/// For each page, the others that it repeats: it has their headline, or most of their main text.
///
/// Two policies that have one paragraph in common do not repeat each other.
fn originals(pages: &[&mut Candidate], holders: &HashMap<Digest, Holders>, widest: Zone) -> Vec<Vec<usize>> {
    let mut originals = vec![Vec::new(); pages.len()];
    let count_long = |page: &&mut Candidate| page.marks(widest).filter_map(BlockMark::opening).count();
    let long_blocks: Vec<_> = pages.iter().map(count_long).collect();
    let mut first_with_the_same = HashMap::new();
    for (original, page) in pages.iter().enumerate() {
        let all_blocks: Vec<_> = page.marks(widest).map(BlockMark::digest).collect();
        originals[original].push(*first_with_the_same.entry(all_blocks).or_insert(original));

        let holders_of = |mark: &BlockMark| holders.get(&mark.digest()).map_or(&[][..], Vec::as_slice);
        let telling = page
            .marks(Zone::Main)
            .filter(|mark| holders_of(mark).len() <= MAX_HOLDERS);
        let (headlines, mut paragraphs): (Vec<_>, Vec<_>) = telling.partition(|mark| mark.is_headline());
        for holder in headlines.iter().flat_map(holders_of) {
            if !holder.is_headline {
                originals[holder.page].push(original);
            }
        }
        for other in with_most_of(&paragraphs, holders) {
            originals[other].push(original);
        }
        // With no headline to go by, a page of several posts may still have left out this one's heading and date.
        paragraphs.retain(|mark| mark.opening().is_some() && headlines.is_empty());
        for other in with_most_of(&paragraphs, holders) {
            if long_blocks[other] > long_blocks[original] {
                originals[other].push(original);
            }
        }
    }
    for own in &mut originals {
        own.sort_unstable();
        own.dedup();
    }
    originals
}

/// The pages that have two thirds of some blocks.
fn with_most_of(blocks: &[BlockMark], holders: &HashMap<Digest, Holders>) -> Vec<usize> {
    let mut counts = HashMap::<usize, usize>::new();
    for &Holder { page, .. } in blocks.iter().filter_map(|mark| holders.get(&mark.digest())).flatten() {
        *counts.entry(page).or_default() += 1;
    }
    counts
        .into_iter()
        .filter(|(_, count)| 3 * count >= 2 * blocks.len())
        .map(|(page, _)| page)
        .collect()
}
