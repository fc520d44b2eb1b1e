//! Teasers: three or more together, each a link to a page and a few words from it.
//!
//! Beside a story they lead away from it. On a blog's home page they are what there is to read.

use std::ops::Range;

use super::asides::holds;
use super::headline::Headline;
use super::lines::{PARAGRAPH, Totals};
use super::nodes::Node;
use super::signposts::points_elsewhere;
use super::tree::Tree;
use crate::zone::Zone;

/// The most that a teaser has, in letters of running text and in blocks.
const MAX_PROSE: usize = 400;
const MAX_LINES: usize = 10;
/// A link with this many letters is a title, even outside a heading.
const TITLE: usize = 25;
/// A site's motto has up to this many letters.
const MOTTO: usize = 100;

struct Teaser {
    lines: Range<usize>,
    /// Whether its list is under a heading such as "Most read".
    is_signposted: bool,
}

pub(super) fn mark(tree: &Tree, headline: Option<Headline>, zones: &mut [Zone]) {
    let teasers = find(tree, headline, zones);
    if teasers.is_empty() {
        return;
    }
    let mut others = zones.to_vec();
    let mut in_teasers = 0;
    for teaser in &teasers {
        others[teaser.lines.clone()].fill(Zone::Aside);
        in_teasers += tree.letters.of(&teaser.lines);
    }
    let mut prose = 0;
    let mut has_article = false;
    for (line, _) in tree.lines.iter().zip(others).filter(|(_, zone)| *zone == Zone::Main) {
        prose += line.prose();
        has_article |= line.prose() > 0 && tree.nodes[line.node].context.in_article;
    }
    let is_post = headline.is_some_and(|headline| {
        let in_article = tree.nodes[tree.lines[headline.line].node].context.in_article;
        (has_article && in_article) || (headline.is_title && prose > if tree.is_story { 0 } else { MOTTO })
    });
    if !is_post && 2 * prose <= in_teasers && prose <= 10 * PARAGRAPH {
        return;
    }
    for teaser in teasers {
        let is_bare = tree.prose.of(&teaser.lines) == 0;
        let zone = if teaser.is_signposted && is_bare {
            Zone::Navigation
        } else {
            Zone::Aside
        };
        for old in &mut zones[teaser.lines] {
            *old = zone.max(*old);
        }
    }
}

fn find(tree: &Tree, headline: Option<Headline>, zones: &[Zone]) -> Vec<Teaser> {
    let titles = Totals::new(&tree.lines, |at, line| {
        let is_title = line.is_links() && line.leads_away && (line.heading > 0 || line.linked >= TITLE);
        usize::from(is_title && zones[at] == Zone::Main)
    });
    let is_teaser = |node: &&Node| {
        let start = node.lines.start;
        (2..=MAX_LINES).contains(&node.lines.len())
            && titles.of(&(start..node.lines.end.min(start + 3))) > 0
            && (tree.prose.of(&node.lines) <= MAX_PROSE || node.name == b"li")
            && node.name != b"tr"
            && !holds(node, headline)
    };
    let candidates: Vec<&Node> = tree.nodes.iter().skip(1).filter(is_teaser).collect();
    let mut counts = vec![0_usize; tree.nodes.len()];
    for node in &candidates {
        counts[node.parent] += 1;
    }
    let mut teasers: Vec<Teaser> = Vec::new();
    for node in candidates {
        let last = teasers.last();
        if counts[node.parent] < 3 || last.is_some_and(|last| last.lines.end > node.lines.start) {
            continue;
        }
        let is_signposted = match (last, node.lines.start.checked_sub(1)) {
            (Some(last), _) if last.lines.end == node.lines.start => last.is_signposted,
            (_, Some(before)) => tree.lines[before].heading > 1 && points_elsewhere(tree.text(before)),
            _ => false,
        };
        teasers.push(Teaser {
            lines: node.lines.clone(),
            is_signposted,
        });
    }
    teasers
}
