//! Runs of links that the markup does not name: menus, lists of other stories, or the content itself.

use std::ops::Range;

use super::asides::candidate_prose;
use super::headline::Headline;
use super::lines::PARAGRAPH;
use super::signposts::points_elsewhere;
use super::tree::{MAX_LEVELS, Tree};
use crate::zone::Zone;

const MIN_LINKS: usize = 3;
/// The links of a menu have fewer letters than this on average, and titles have more.
const MENU_LINK: usize = 18;
/// A main text with up to this many letters may only introduce a list.
const INTRODUCTION: usize = 3 * PARAGRAPH;

/// Gives each run of links its zone. `candidates` are the zones from before the main text was picked.
pub(super) fn mark(tree: &Tree, headline: Option<Headline>, candidates: &[Zone], zones: &mut [Zone]) {
    let runs = runs(tree, zones);
    let text = MainText::new(tree, headline, zones);
    let has_titles = runs.iter().any(|run| !is_menu(tree, run));
    for run in runs {
        let list = List::new(&text, run, zones);
        let may_be_main = candidates[list.lines.start] == Zone::Main;
        let zone = if may_be_main && list.is_the_content(has_titles) {
            Zone::Main
        } else if list.has_pointing_heading() {
            Zone::Navigation
        } else if list.is_titled_section() || list.goes_with_text() {
            Zone::Aside
        } else {
            Zone::Navigation
        };
        zones[list.lines.clone()].fill(zone);
        if let Some(heading) = list.heading
            && !list.is_under_headline()
            && zone != Zone::Aside
        {
            zones[heading] = zone;
        }
    }
}

/// The main text, before any list is added to it.
struct MainText<'t> {
    tree: &'t Tree<'t>,
    headline: Option<Headline>,
    /// The letters of its running text.
    prose: usize,
    /// Its first and last paragraphs, or lines if it has no paragraph.
    first: Option<usize>,
    last: Option<usize>,
}

impl<'t> MainText<'t> {
    fn new(tree: &'t Tree<'t>, headline: Option<Headline>, zones: &[Zone]) -> Self {
        let prose = candidate_prose(tree, zones).all();
        let is_text = |at: &usize| zones[*at] == Zone::Main && (prose == 0 || tree.lines[*at].prose() > 0);
        Self {
            tree,
            headline,
            prose,
            first: (0..zones.len()).find(is_text),
            last: (0..zones.len()).rfind(is_text),
        }
    }

    /// Whether it is about one thing, which the page's title names.
    fn has_title(&self) -> bool {
        self.prose > 0 && self.headline.is_some_and(|headline| headline.is_title)
    }
}

/// A run of links.
struct List<'t> {
    text: &'t MainText<'t>,
    lines: Range<usize>,
    /// The line before it, if that is a heading.
    heading: Option<usize>,
    /// Whether its links are short. If not, they are titles.
    is_menu: bool,
    /// Whether it is in the main element or in an article.
    is_in_content: bool,
}

impl<'t> List<'t> {
    fn new(text: &'t MainText<'t>, lines: Range<usize>, zones: &[Zone]) -> Self {
        let tree = text.tree;
        let node = &tree.nodes[tree.lines[lines.start].node];
        let before = lines.start.checked_sub(1);
        Self {
            text,
            heading: before.filter(|&at| tree.lines[at].heading > 0 && zones[at] != Zone::Navigation),
            is_menu: is_menu(tree, &lines),
            is_in_content: node.in_main || node.context.in_article,
            lines,
        }
    }

    fn is_under_headline(&self) -> bool {
        self.text
            .headline
            .is_some_and(|headline| headline.line + 1 == self.lines.start)
    }

    fn is_before_text(&self) -> bool {
        let text = self.text;
        // The headline may be the name of the site, with the menu under it.
        let may_be_site_menu = self.is_menu
            && !self.is_in_content
            && text.prose > 0
            && (self.lines.len() == 1 || text.prose > INTRODUCTION);
        let start = match (text.headline, text.first) {
            (Some(headline), first) if !may_be_site_menu => headline.line.min(first.unwrap_or(headline.line)),
            (_, Some(first)) => first,
            (_, None) => return false,
        };
        self.lines.start < start
    }

    fn is_after_text(&self) -> bool {
        self.text.last.is_none_or(|last| self.lines.start > last)
    }

    /// Whether its heading points to other pages of the site: `<h3>Most read</h3><ul>…`
    fn has_pointing_heading(&self) -> bool {
        !self.is_under_headline() && self.heading.is_some_and(|at| points_elsewhere(self.text.tree.text(at)))
    }

    /// Whether the page is there to give this list. `has_titles` says whether it has any list of titles.
    fn is_the_content(&self, has_titles: bool) -> bool {
        let text = self.text;
        if text.prose == 0 {
            // `<h1>Archive</h1><ul>…`, with no sentence. A bare menu counts only if the page has no better list.
            let is_best = !self.is_before_text() && (self.heading.is_some() || !has_titles);
            return !self.is_menu || self.is_in_content || is_best;
        }
        if text.has_title() || text.prose > INTRODUCTION || self.has_pointing_heading() || self.is_before_text() {
            return false;
        }
        if !self.is_menu {
            // `<p>These are our reports.</p><ul>…`, where the titles say more than the sentence.
            return text.tree.letters.of(&self.lines) > text.prose;
        }
        // `<h1>Members</h1><p>We work with these groups.</p><ul>…`
        let is_introduced = text.headline.is_some() && is_next_to(text.tree, text.last, &self.lines);
        self.is_under_headline() || (self.is_after_text() && (self.is_in_content || is_introduced))
    }

    /// Whether it is a section of the content: `<div><h2>Our campaigns</h2><ul>…`
    ///
    /// Beside a news story, or outside the main element, such a list belongs to the site instead.
    fn is_titled_section(&self) -> bool {
        let tree = self.text.tree;
        let is_beside_story = tree.is_story && self.text.has_title();
        let is_in_place = if self.is_menu {
            self.is_in_content && !self.is_before_text()
        } else {
            self.is_in_content || tree.main_start.is_none()
        };
        self.heading.is_some() && is_in_place && !is_beside_story
    }

    /// Whether its place shows that the author of the text put it there.
    fn goes_with_text(&self) -> bool {
        let MainText { tree, last, .. } = *self.text;
        let is_titles_in_content = self.is_in_content && !self.is_menu;
        if self.is_before_text() && !is_titles_in_content {
            // `<ul>…</ul><h1>Dams</h1>`: the site's menu.
            return false;
        }
        let may_be_sources = self.heading.is_some() || !self.is_menu;
        // `<p>…</p><ul>…</ul><p>…</p>`, or after the text, `<p>…</p><h2>Sources</h2><ul>…`
        !self.is_after_text()
            || is_beside(tree, last, &self.lines, may_be_sources)
            || is_further_section(tree, last, self.heading)
            || (is_titles_in_content && self.heading.is_none())
    }
}

/// The runs of three links or more that are neither main text nor navigation yet.
fn runs(tree: &Tree, zones: &[Zone]) -> Vec<Range<usize>> {
    let mut runs = Vec::new();
    let mut run = 0..0;
    let mut links = 0;
    // The position after the last line is no link, and so ends the last run.
    for at in 0..=zones.len() {
        let is_link = zones.get(at) == Some(&Zone::Aside) && tree.lines[at].is_links();
        // A menu and a list of titles may follow each other.
        let is_other_list = is_link && links >= MIN_LINKS && group_of(tree, at) != group_of(tree, at - 1);
        let is_new = is_other_list && is_menu(tree, &(at..at + 1)) != is_menu(tree, &run);
        if !is_link || is_new {
            if links >= MIN_LINKS {
                runs.push(run);
            }
            run = at..at;
            links = 0;
        }
        if is_link {
            if links == 0 {
                run.start = at;
            }
            run.end = at + 1;
            links += tree.lines[at].links;
        }
    }
    runs
}

/// The innermost element that has more than this line in it.
fn group_of(tree: &Tree, line: usize) -> Option<usize> {
    tree.ancestors(tree.lines[line].node)
        .take(MAX_LEVELS)
        .find(|&at| tree.nodes[at].lines.len() > 1)
}

fn is_menu(tree: &Tree, run: &Range<usize>) -> bool {
    tree.linked.of(run) < MENU_LINK * tree.links.of(run)
}

/// Whether a run is in the same element as the last paragraph, as an author's list of sources is.
fn is_beside(tree: &Tree, last: Option<usize>, run: &Range<usize>, may_be_sources: bool) -> bool {
    let Some(list) = last.and_then(|last| group_of(tree, last)) else {
        return may_be_sources;
    };
    let node = &tree.nodes[list];
    node.lines.contains(&run.start) && (may_be_sources || node.context.in_article || node.in_main)
}

/// Whether a heading begins a section like the one that the last paragraph is in.
fn is_further_section(tree: &Tree, last: Option<usize>, heading: Option<usize>) -> bool {
    let (Some(last), Some(heading)) = (last, heading) else {
        return false;
    };
    let Some(own) = group_of(tree, heading).map(|at| &tree.nodes[at]) else {
        return false;
    };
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
    let (Some(last), Some(list)) = (last, group_of(tree, run.start)) else {
        return false;
    };
    let list = &tree.nodes[list];
    last + 1 == run.start
        && matches!(list.name, b"ol" | b"ul")
        && list.parent == tree.nodes[tree.lines[last].node].parent
}
