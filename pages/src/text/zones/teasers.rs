//! Teasers: three or more together, each a link to a page and a few words from it.
//!
//! Beside a story they lead away from it. On a blog's home page they are what there is to read.

use std::ops::Range;

use super::asides::holds_main_or_headline;
use super::demote;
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
/// A home page has up to this many letters of running text beside its teasers.
const HOME_PAGE_PROSE: usize = 10 * PARAGRAPH;
/// A teaser's title is among this many of its first lines.
const TITLE_LINES: usize = 3;
/// Teasers count only where one element has at least this many.
const MIN_TEASERS: usize = 3;

struct Teaser {
    lines: Range<usize>,
    /// Whether its list is under a heading such as "Most read".
    has_pointing_heading: bool,
}

pub(super) fn mark(tree: &Tree, headline: Option<Headline>, zones: &mut [Zone]) {
    let teasers = find(tree, headline, zones);
    if teasers.is_empty() || are_the_content(tree, &teasers, headline, zones) {
        return;
    }
    for teaser in teasers {
        let is_bare = tree.prose.of(&teaser.lines) == 0;
        let zone = if teaser.has_pointing_heading && is_bare {
            Zone::Navigation
        } else {
            Zone::Aside
        };
        demote(&mut zones[teaser.lines], zone);
    }
}

/// Whether the page has little else than its teasers, as a blog's home page has.
fn are_the_content(tree: &Tree, teasers: &[Teaser], headline: Option<Headline>, zones: &[Zone]) -> bool {
    let mut zones_without_teasers = zones.to_vec();
    let mut teaser_letters = 0;
    for teaser in teasers {
        zones_without_teasers[teaser.lines.clone()].fill(Zone::Aside);
        teaser_letters += tree.letters.of(&teaser.lines);
    }

    let mut other_prose = 0;
    let mut has_article = false;
    for (line, zone) in tree.lines.iter().zip(zones_without_teasers) {
        if zone == Zone::Main {
            other_prose += line.prose();
            has_article |= line.prose() > 0 && tree.nodes[line.node].context.in_article;
        }
    }

    let motto = if tree.is_story { 0 } else { MOTTO };
    let is_post = headline.is_some_and(|headline| {
        let in_article = tree.nodes[tree.lines[headline.line].node].context.in_article;
        (has_article && in_article) || (headline.is_title && other_prose > motto)
    });
    !is_post && 2 * other_prose <= teaser_letters && other_prose <= HOME_PAGE_PROSE
}

fn find(tree: &Tree, headline: Option<Headline>, zones: &[Zone]) -> Vec<Teaser> {
    let titles = Totals::new(&tree.lines, |at, line| {
        let is_title = line.is_links() && line.leads_away && (line.heading > 0 || line.linked >= TITLE);
        usize::from(is_title && zones[at] == Zone::Main)
    });
    let is_teaser = |node: &&Node| {
        let start = node.lines.start;
        (2..=MAX_LINES).contains(&node.lines.len())
            && titles.of(&(start..node.lines.end.min(start + TITLE_LINES))) > 0
            && (tree.prose.of(&node.lines) <= MAX_PROSE || node.name == b"li")
            && node.name != b"tr"
            && !holds_main_or_headline(node, headline)
    };
    let candidates: Vec<&Node> = tree.nodes.iter().skip(1).filter(is_teaser).collect();
    let mut counts = vec![0_usize; tree.nodes.len()];
    for node in &candidates {
        counts[node.parent] += 1;
    }

    let mut teasers: Vec<Teaser> = Vec::new();
    for node in candidates {
        let last = teasers.last();
        if counts[node.parent] < MIN_TEASERS || last.is_some_and(|last| last.lines.end > node.lines.start) {
            continue;
        }
        let has_pointing_heading = match (last, node.lines.start.checked_sub(1)) {
            (Some(last), _) if last.lines.end == node.lines.start => last.has_pointing_heading,
            (_, Some(before)) => tree.lines[before].heading > 1 && points_elsewhere(tree.text(before)),
            _ => false,
        };
        teasers.push(Teaser {
            lines: node.lines.clone(),
            has_pointing_heading,
        });
    }
    teasers
}
