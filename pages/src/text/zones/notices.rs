//! Cookie notices and other boxes laid over a page, as distinct from a page about cookies.

use super::demote;
use super::dialogs::Dialogs;
use super::hints::Hint;
use super::lines::{Line, Totals};
use super::nodes::{Node, ROOT};
use super::tree::Tree;
use crate::strings::starts_with_ignoring_case;
use crate::zone::Zone;

/// A notice has up to this many blocks and letters, unless it lists every cookie.
const NOTICE_LINES: usize = 16;
const NOTICE_LETTERS: usize = 6000;
/// The label of a button has fewer letters than this.
const ANSWER_LETTERS: usize = 25;
/// The words in the title of a page whose sections may be named "gdpr" or "consent".
#[rustfmt::skip]
const POLICY_WORDS: [&str; 10] = [
    "conditions", "confidentialit", "datenschutz", "legal", "légal", "policy", "privac", "protection", "rights", "terms",
];

/// The beginnings of the words with which a notice asks for consent.
#[rustfmt::skip]
const CONSENT_WORDS: [&str; 10] = [
    "accept", "accett", "aceit", "acept", "agree", "akzept", "consent", "zustimm", "соглас", "同意",
];
/// The beginnings of the words with which it says that the site uses cookies. A text about baking has none of them.
#[rustfmt::skip]
const USE_WORDS: [&str; 16] = [
    "brows", "gebruik", "nutz", "site", "sitio", "usa", "use", "using", "uso", "utili", "verwend", "web", "использ", "сайт",
    "使用", "利用",
];

pub(super) fn mark(tree: &Tree, zones: &mut [Zone]) {
    let survey = Survey::new(tree, zones);
    let dialogs = Dialogs::default();
    let mut marked_until = 0;
    for node in &tree.nodes {
        if node.lines.start < marked_until {
            continue;
        }
        let Some(mut zone) = survey.zone(node) else { continue };
        if node.hint == Hint::Overlay && !survey.speaks_of_cookies(node) && dialogs.is_for_reading(tree, node, zones) {
            zone = Zone::Aside;
        }
        demote(&mut zones[node.lines.clone()], zone);
        marked_until = node.lines.end;
    }
}

fn is_in_notice(tree: &Tree, line: &Line) -> bool {
    tree.blocks_around(line)
        .any(|node| node.hint >= Hint::Notice && node.lines.len() <= NOTICE_LINES / 2)
}

/// What the page has outside its navigation.
struct Survey<'t> {
    tree: &'t Tree<'t>,
    buttons: Totals,
    letters: Totals,
    headlines: Totals,
    /// The headings and the lines of running text.
    text: Totals,
    /// The lines of running text that mention cookies.
    on_cookies: Totals,
    is_about_cookies: bool,
    is_policy: bool,
}

impl<'t> Survey<'t> {
    fn new(tree: &'t Tree<'t>, zones: &[Zone]) -> Self {
        let count = |measure: &dyn Fn(&Line) -> usize| Totals::in_main(&tree.lines, zones, measure);
        // The page's topic is in its headline and its title.
        let mut topic = tree.title.clone();
        let is_headline = |&at: &usize| tree.lines[at].heading == 1 && !is_in_notice(tree, &tree.lines[at]);
        if let Some(at) = (0..zones.len()).filter(|&at| zones[at] == Zone::Main).find(is_headline) {
            topic.insert_str(0, &tree.text(at).to_lowercase());
        }
        Self {
            tree,
            buttons: count(&|line| usize::from(tree.block_name(line) == b"button")),
            letters: count(&|line| line.letters),
            headlines: count(&|line| usize::from(line.heading == 1)),
            text: count(&|line| usize::from(line.prose() > 0 || (line.heading > 0 && !line.is_links()))),
            on_cookies: Totals::new(&tree.lines, |at, line| {
                usize::from(zones[at] == Zone::Main && line.prose() > 0 && mentions_cookies(tree.text(at)))
            }),
            is_about_cookies: mentions_cookies(&topic),
            is_policy: POLICY_WORDS.iter().any(|word| topic.contains(word)),
        }
    }

    fn speaks_of_cookies(&self, node: &Node) -> bool {
        self.on_cookies.of(&node.lines) > 0
    }

    /// Whether it has text both before and after it.
    /// A notice is written at one end of the markup, wherever it is shown.
    fn is_amid_text(&self, node: &Node) -> bool {
        self.text.of(&(0..node.lines.start)) > 0 && self.text.of(&(node.lines.end..self.tree.lines.len())) > 0
    }

    /// `Navigation` for a notice, `Aside` for what may be one, and `None` for a part of the text.
    fn zone(&self, node: &Node) -> Option<Zone> {
        let letters = self.letters.of(&node.lines);
        let has_button = self.buttons.of(&node.lines) > 0;
        if letters == 0 || (node.hint < Hint::Cookies && self.on_cookies.of(&node.lines) == 0) {
            return None;
        }
        if node.has_main || letters == self.letters.all() || self.tree.is_section(node) {
            return None;
        }

        let is_small = node.lines.len() <= NOTICE_LINES;
        let is_most = 2 * letters > self.letters.all();
        let headlines = self.headlines.of(&node.lines);
        let is_dialog = node.hint >= Hint::Notice && has_button && is_small;
        if is_most && headlines > 0 && headlines == self.headlines.all() && (self.is_about_cookies || !is_dialog) {
            return None;
        }

        let is_in_content = node.in_main || node.context.in_article;
        let may_be_text = is_most && (self.is_about_cookies || node.has_article || node.body_prose > 0);
        let speaks_of_cookies = self.speaks_of_cookies(node);
        let is_notice = match node.hint {
            Hint::Overlay if node.has_article && headlines > 0 => false,
            Hint::Overlay => !is_most || (is_dialog && !may_be_text) || (!self.is_about_cookies && speaks_of_cookies),
            Hint::Notice if self.is_about_cookies && is_in_content => has_button && !may_be_text,
            Hint::Notice => has_button || !may_be_text,
            Hint::Cookies if self.is_about_cookies || self.is_policy => has_button && !is_in_content && is_small,
            Hint::Cookies if has_button => {
                (is_small || !may_be_text) && (speaks_of_cookies || !self.is_amid_text(node))
            }
            Hint::Cookies if is_in_content || may_be_text => false,
            Hint::Cookies => return self.zone_of_named(node),
            _ => {
                let may_be_notice = !self.is_about_cookies && !is_in_content && headlines == 0;
                return if may_be_notice {
                    self.zone_of_unnamed(node)
                } else {
                    None
                };
            }
        };
        is_notice.then_some(Zone::Navigation)
    }

    /// For an element with no button that is named `gdpr`, `consent` or `cookies`, which may be its topic.
    fn zone_of_named(&self, node: &Node) -> Option<Zone> {
        let tree = self.tree;
        let is_outside_main = tree.nodes[ROOT].has_main;
        let has_heading = tree.lines[node.lines.start].heading > 0 || tree.follows_heading(node.lines.start);
        let has_link = tree.links.of(&node.lines) > 0;
        if self.speaks_of_cookies(node) && (is_outside_main || self.ends_with_answer(node)) {
            Some(Zone::Navigation)
        } else if self.is_amid_text(node) {
            None
        } else if self.speaks_of_cookies(node) && (has_link || !has_heading) && self.has_word(node, &USE_WORDS) {
            Some(Zone::Navigation)
        } else {
            Some(Zone::Aside)
        }
    }

    /// For an element with no telling name. A notice is a few paragraphs on cookies, and asks for consent.
    fn zone_of_unnamed(&self, node: &Node) -> Option<Zone> {
        let tree = self.tree;
        let lines = &node.lines;
        if lines.len() > NOTICE_LINES
            || tree.letters.of(lines) > NOTICE_LETTERS
            || node.has_article
            || node.name == b"p"
        {
            return None;
        }
        let first = lines.clone().find(|&at| tree.lines[at].prose() > 0)?;
        let is_on_cookies = |at: usize| self.on_cookies.at(at) > 0;
        let has_later_heading = (first..lines.end).any(|at| tree.lines[at].heading > 0);
        let last = lines.end - 1;
        // A button above the text opens a panel.
        if !is_on_cookies(first) || has_later_heading || self.buttons.of(&(lines.start..first)) > 0 {
            return None;
        }

        let tells_of_use = self.has_word(node, &USE_WORDS);
        let asks = self.has_word(node, &CONSENT_WORDS);
        if self.buttons.at(last) > 0 {
            return (tells_of_use || self.ends_with_answer(node)).then_some(Zone::Navigation);
        }
        let ends_on_other_topic = !is_on_cookies(last) && tree.lines[last].prose() > 0;
        if !(asks && tells_of_use) || self.is_policy || tree.follows_heading(lines.start) || ends_on_other_topic {
            return None;
        }

        let is_first = self.text.of(&(0..lines.start)) == 0;
        if is_first || tree.nodes[ROOT].has_main || self.ends_with_answer(node) {
            Some(Zone::Navigation)
        } else if self.is_amid_text(node) {
            None
        } else if tree.links.of(lines) > 0 {
            Some(Zone::Navigation)
        } else {
            // It may be the last paragraph of the text.
            Some(Zone::Aside)
        }
    }

    /// Whether it ends with a label such as "I agree" or "OK".
    fn ends_with_answer(&self, node: &Node) -> bool {
        let last = node.lines.end - 1;
        let text = self.tree.text(last);
        self.tree.lines[last].letters < ANSWER_LETTERS
            && (has_word(text, &CONSENT_WORDS) || has_word(text, &["allow", "close", "got", "ok"]))
    }

    fn has_word(&self, node: &Node, starts: &[&str]) -> bool {
        node.lines
            .clone()
            .take(NOTICE_LINES)
            .any(|at| has_word(self.tree.text(at), starts))
    }
}

/// Whether a word begins with one of `starts`. Some scripts have no spaces, so beyond ASCII they may be anywhere.
fn has_word(text: &str, starts: &[&str]) -> bool {
    let text = text.to_lowercase();
    starts.iter().any(|start| {
        text.match_indices(start)
            .any(|(at, _)| !start.is_ascii() || !text[..at].ends_with(char::is_alphabetic))
    })
}

/// Whether a text has the word "cookie". Most languages use the English word, even in another script.
pub(super) fn mentions_cookies(text: &str) -> bool {
    let text = text.as_bytes();
    // The search is for `k`, the rarest letter of the word.
    let before_k = "coo".len();
    memchr::memchr2_iter(b'k', b'K', text)
        .any(|at| at >= before_k && starts_with_ignoring_case(&text[at - before_k..], b"cookie"))
}
