//! The first lines of a post, as a blog's home page shows them. They count for the page that has the post in full.

use hashbrown::HashMap;
use linkweave_pages::Zone;
use rayon::prelude::*;

use super::candidates::Candidate;
use super::reader;
use crate::error::Result;
use crate::session::Session;
use crate::text::{BlockMark, Digest, PageText, digest, excerpt_in};

/// The most pages that are read for one excerpt, if many begin as it does.
const MOST_PAGES: usize = 8;
/// Fewer entities than this are not worth handing to another thread.
pub(super) const MIN_ENTITIES_PER_THREAD: usize = 16;

/// Some blocks of a page, each of which begins as a block of another page does.
struct Pair {
    group: usize,
    /// Positions in the group.
    page: usize,
    post: usize,
    blocks: Vec<Digest>,
}

/// Marks as repeated the excerpts whose post has them in full. Each group has the pages of one entity.
pub(super) fn mark(session: &Session, groups: &mut [Vec<&mut Candidate>], widest: Zone) -> Result<()> {
    let numbered = groups.par_iter().enumerate().with_min_len(MIN_ENTITIES_PER_THREAD);
    let pairs: Vec<_> = numbered
        .flat_map_iter(|(group, pages)| pairs(group, pages, widest))
        .collect();
    let captures = |pair: &Pair| [pair.page, pair.post].map(|page| groups[pair.group][page].capture);
    let found = reader::map(session, &pairs, captures, |pair, texts| {
        in_full(&pair.blocks, &texts[0], &texts[1], widest)
    })?;
    for (pair, blocks) in pairs.iter().zip(found) {
        let repeated = &mut groups[pair.group][pair.page].repeated;
        repeated.extend(blocks);
        repeated.sort_unstable();
        repeated.dedup();
    }
    Ok(())
}

/// Finds the pages that may have an excerpt of another, by how their blocks begin.
fn pairs(group: usize, pages: &[&mut Candidate], widest: Zone) -> Vec<Pair> {
    let mut excerpts = HashMap::<u32, Vec<(usize, Digest)>>::new();
    for (position, page) in pages.iter().enumerate() {
        let may_be_excerpt =
            |mark: &BlockMark| (page.entry.is_listing || mark.is_excerpt()) && page.keeps(mark.digest());
        for mark in page.marks(widest).filter(may_be_excerpt) {
            if let Some(opening) = mark.opening() {
                excerpts.entry(opening).or_default().push((position, mark.digest()));
            }
        }
    }
    if excerpts.is_empty() {
        return Vec::new();
    }

    let mut posts = HashMap::<u32, Vec<usize>>::new();
    for (position, page) in pages.iter().enumerate() {
        let full_blocks = page.marks(widest).filter(|mark| !mark.is_excerpt());
        for opening in full_blocks.filter_map(BlockMark::opening) {
            if excerpts.contains_key(&opening) {
                posts.entry(opening).or_default().push(position);
            }
        }
    }
    let mut pairs = HashMap::<(usize, usize), Vec<Digest>>::new();
    for (opening, posts) in posts {
        for &(page, digest) in &excerpts[&opening] {
            // Two lists must not each give a block to the other.
            let may_take =
                |&&post: &&usize| post != page && (!pages[post].entry.is_listing || pages[post].url < pages[page].url);
            for &post in posts.iter().take(MOST_PAGES).filter(may_take) {
                pairs.entry((page, post)).or_default().push(digest);
            }
        }
    }
    pairs
        .into_iter()
        .map(|((page, post), blocks)| Pair {
            group,
            page,
            post,
            blocks,
        })
        .collect()
}

/// Those of a page's `blocks` whose text is in the post.
fn in_full(blocks: &[Digest], page: &PageText, post: &PageText, widest: Zone) -> Vec<Digest> {
    // An excerpt runs the post's paragraphs together.
    let whole = post
        .within(widest)
        .map(|(block, _)| block)
        .filter(|block| excerpt_in(block).is_none());
    let whole = whole.collect::<Vec<_>>().join(" ");
    let mut found = Vec::new();
    for (block, _) in page.within(widest) {
        let digest = digest(block);
        if blocks.contains(&digest) && whole.contains(excerpt_in(block).unwrap_or(block)) {
            found.push(digest);
        }
    }
    found
}
