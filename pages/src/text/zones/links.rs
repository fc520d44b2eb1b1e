//! Runs of links that the markup does not name: menus, lists of other stories, or the content itself.

use std::ops::Range;

use super::asides::open_prose;
use super::headline::Headline;
use super::lines::PARAGRAPH;
use super::tree::Tree;
use crate::zone::Zone;

const MIN_LINKS: usize = 3;
/// The links of a menu have fewer letters than this on average, and titles have more.
const MENU_LINK: usize = 18;

/// `candidates` are the zones from before the main text was picked.
pub(super) fn settle(tree: &Tree, headline: Option<Headline>, candidates: &[Zone], zones: &mut [Zone]) {
    let prose = open_prose(tree, zones).all();
    let is_text = |at: &usize| zones[*at] == Zone::Main && (prose == 0 || tree.lines[*at].prose() > 0);
    let first = (0..zones.len()).find(is_text);
    let last = (0..zones.len()).rfind(is_text);
    let start = headline.map(|headline| headline.line).into_iter().chain(first).min();
    let runs = runs(tree, zones);
    let has_titles = runs.iter().any(|run| !is_menu(tree, run));

    for run in runs {
        let before = run.start.checked_sub(1);
        let heading = before.filter(|&at| tree.lines[at].heading > 0 && zones[at] != Zone::Navigation);
        let is_under_headline = headline.is_some_and(|headline| before == Some(headline.line));
        let node = &tree.nodes[tree.lines[run.start].node];
        let is_in_content = node.in_main || node.context.in_article;

        let is_after = last.is_none_or(|last| run.start > last);
        let is_menu = is_menu(tree, &run);
        // The headline may be the name of the site, with the menu under it.
        let is_top_menu = is_menu && !is_in_content && prose > 0 && (run.len() == 1 || prose > 3 * PARAGRAPH);
        let text_start = if is_top_menu { first } else { start };
        let is_before = text_start.is_some_and(|start| run.start < start);
        let has_title = prose > 0 && headline.is_some_and(|headline| headline.is_title);
        let is_signposted = !is_under_headline && heading.is_some_and(|at| points_elsewhere(tree.text(at)));

        let is_the_content = match prose {
            _ if candidates[run.start] != Zone::Main => false,
            0 => !is_menu || is_in_content || (!is_before && (heading.is_some() || !has_titles)),
            _ if has_title || is_signposted || is_before || prose > 3 * PARAGRAPH => false,
            _ if is_menu => {
                is_under_headline
                    || (is_after && (is_in_content || (headline.is_some() && is_next_to(tree, last, &run))))
            }
            _ => tree.letters.of(&run) > prose,
        };
        let zone = if is_the_content {
            Zone::Main
        } else if is_signposted || (is_before && (is_menu || !is_in_content)) {
            Zone::Navigation
        } else if !is_after
            || is_beside(tree, last, &run, heading.is_some() || !is_menu)
            || is_further_section(tree, last, heading)
            || (is_in_content && heading.is_none() && !is_menu)
        {
            Zone::Aside
        } else {
            Zone::Navigation
        };
        zones[run].fill(zone);
        if let Some(heading) = heading.filter(|_| !is_under_headline && zone != Zone::Aside) {
            zones[heading] = zone;
        }
    }
}

/// The runs of three links or more that are neither main text nor navigation yet.
fn runs(tree: &Tree, zones: &[Zone]) -> Vec<Range<usize>> {
    let mut runs = Vec::new();
    let mut run = 0..0;
    let mut links = 0;
    for at in 0..=zones.len() {
        let is_link = zones.get(at) == Some(&Zone::Aside) && tree.lines[at].is_links();
        // A menu and a list of titles may follow each other.
        let is_other_list = is_link && links >= MIN_LINKS && list_of(tree, at) != list_of(tree, at - 1);
        let is_new = is_other_list && is_menu(tree, &(at..at + 1)) != is_menu(tree, &run);
        if !is_link || is_new {
            if links >= MIN_LINKS {
                runs.push(run);
            }
            run = at..at;
            links = 0;
        }
        if is_link {
            run = if links == 0 { at..at + 1 } else { run.start..at + 1 };
            links += tree.lines[at].links;
        }
    }
    runs
}

/// The innermost element that has more than this line in it.
fn list_of(tree: &Tree, line: usize) -> Option<usize> {
    tree.ancestors(tree.lines[line].node).take(8).find(|&at| tree.nodes[at].lines.len() > 1)
}

fn is_menu(tree: &Tree, run: &Range<usize>) -> bool {
    tree.linked.of(run) < MENU_LINK * tree.links.of(run)
}

/// Whether a run is in the same element as the last paragraph, as an author's list of sources is.
fn is_beside(tree: &Tree, last: Option<usize>, run: &Range<usize>, may_be_sources: bool) -> bool {
    let Some(list) = last.and_then(|last| list_of(tree, last)) else { return may_be_sources };
    let node = &tree.nodes[list];
    node.lines.contains(&run.start) && (may_be_sources || node.context.in_article || node.in_main)
}

/// Whether a heading begins a section like the one that the last paragraph is in.
fn is_further_section(tree: &Tree, last: Option<usize>, heading: Option<usize>) -> bool {
    let (Some(last), Some(heading)) = (last, heading) else { return false };
    let Some(own) = list_of(tree, heading).map(|at| &tree.nodes[at]) else { return false };
    tree.blocks_around(&tree.lines[last]).any(|other| {
        let has_same_heading = tree.lines[other.lines.start].heading == tree.lines[heading].heading;
        other.parent == own.parent
            && other.name == own.name
            && other.first_class() == own.first_class()
            && has_same_heading
    })
}

/// Whether a run is a list that comes straight after the last paragraph, with no box around it.
fn is_next_to(tree: &Tree, last: Option<usize>, run: &Range<usize>) -> bool {
    let (Some(last), Some(list)) = (last, list_of(tree, run.start)) else { return false };
    let list = &tree.nodes[list];
    last + 1 == run.start
        && matches!(list.name, b"ol" | b"ul")
        && list.parent == tree.nodes[tree.lines[last].node].parent
}

/// Whether a heading is one that sites put over links to their other pages.
pub(super) fn points_elsewhere(heading: &str) -> bool {
    #[rustfmt::skip]
    const SIGNS: [&str; 24] = [
        "also like", "latest", "more from", "more stories", "most ", "popular", "read more", "read next", "recent",
        "recommended", "related", "share this", "trending", "meistgelesen", "mehr zum thema", "plus lus", "lire aussi",
        "más leíd", "relacionad", "mais lid", "più lett", "читайте", "相关", "関連",
    ];
    let heading = heading.to_lowercase();
    heading.chars().count() <= 32 && SIGNS.iter().any(|sign| heading.contains(sign))
}
