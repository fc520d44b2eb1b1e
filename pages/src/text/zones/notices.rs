//! Cookie notices and other boxes laid over a page, as distinct from a page about cookies.

use super::hints::Hint;
use super::lines::{Line, Totals};
use super::nodes::Node;
use super::tree::Tree;
use crate::zone::Zone;

/// A notice has up to this many blocks and letters, unless it lists every cookie.
const NOTICE_LINES: usize = 16;
const NOTICE_LETTERS: usize = 6000;
/// The words in the title of a page whose sections may be named "gdpr" or "consent".
const POLICY_WORDS: [&str; 7] = ["confidentialit", "datenschutz", "policy", "privac", "protection", "rights", "terms"];

const CONSENT_WORDS: [&str; 10] =
    ["accept", "accett", "aceit", "acept", "agree", "akzept", "consent", "zustimm", "соглас", "同意"];

pub(super) fn mark(tree: &Tree, zones: &mut [Zone]) {
    let survey = Survey::new(tree, zones);
    let mut marked_until = 0;
    for node in &tree.nodes {
        if node.lines.start >= marked_until && survey.is_notice(node) {
            zones[node.lines.clone()].fill(Zone::Navigation);
            marked_until = node.lines.end;
        }
    }
}

fn is_in_notice(tree: &Tree, line: &Line) -> bool {
    tree.blocks_around(line).any(|node| node.hint >= Hint::Notice && node.lines.len() <= NOTICE_LINES / 2)
}

/// What the page has outside its navigation.
struct Survey<'t> {
    tree: &'t Tree<'t>,
    buttons: Totals,
    letters: Totals,
    headlines: Totals,
    /// The lines of running text that mention cookies.
    on_cookies: Totals,
    is_about_cookies: bool,
    is_policy: bool,
}

impl<'t> Survey<'t> {
    fn new(tree: &'t Tree<'t>, zones: &[Zone]) -> Self {
        let count = |measure: &dyn Fn(&Line) -> usize| {
            Totals::new(&tree.lines, |at, line| if zones[at] == Zone::Main { measure(line) } else { 0 })
        };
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
            on_cookies: Totals::new(&tree.lines, |at, line| {
                usize::from(zones[at] == Zone::Main && line.prose() > 0 && mentions_cookies(tree.text(at)))
            }),
            is_about_cookies: mentions_cookies(&topic),
            is_policy: POLICY_WORDS.iter().any(|word| topic.contains(word)),
        }
    }

    fn is_notice(&self, node: &Node) -> bool {
        let letters = self.letters.of(&node.lines);
        let has_button = self.buttons.of(&node.lines) > 0;
        if letters == 0 || (node.hint < Hint::Cookies && self.on_cookies.of(&node.lines) == 0) {
            return false;
        }
        if node.has_main || letters == self.letters.all() || self.tree.is_section(node) {
            return false;
        }
        let is_small = node.lines.len() <= NOTICE_LINES;
        let is_most = 2 * letters > self.letters.all();
        let headlines = self.headlines.of(&node.lines);
        let is_dialog = node.hint >= Hint::Notice && has_button && is_small;
        if is_most && headlines > 0 && headlines == self.headlines.all() && (self.is_about_cookies || !is_dialog) {
            return false;
        }
        let is_in_content = node.in_main || node.context.in_article;
        let may_be_text = is_most && (self.is_about_cookies || node.has_article || node.body_prose > 0);
        let speaks_of_cookies = self.on_cookies.of(&node.lines) > 0;
        match node.hint {
            Hint::Overlay if node.has_article && headlines > 0 => false,
            Hint::Overlay => !is_most || (is_dialog && !may_be_text) || (!self.is_about_cookies && speaks_of_cookies),
            Hint::Notice if self.is_about_cookies && is_in_content => has_button && !may_be_text,
            Hint::Notice => has_button || !may_be_text,
            Hint::Cookies if self.is_about_cookies || self.is_policy => has_button && !is_in_content && is_small,
            Hint::Cookies if has_button => is_small || !may_be_text,
            Hint::Cookies => !is_in_content && !may_be_text,
            _ if self.is_about_cookies || is_in_content || headlines > 0 => false,
            _ => self.asks_about_cookies(node),
        }
    }

    /// Whether an element with no telling name is a few paragraphs on cookies, and asks for consent.
    fn asks_about_cookies(&self, node: &Node) -> bool {
        let tree = self.tree;
        let lines = &node.lines;
        if lines.len() > NOTICE_LINES
            || tree.letters.of(lines) > NOTICE_LETTERS
            || node.has_article
            || node.name == b"p"
        {
            return false;
        }
        let Some(first) = lines.clone().find(|&at| tree.lines[at].prose() > 0) else { return false };
        let is_on_cookies = |at: usize| self.on_cookies.of(&(at..at + 1)) > 0;
        let has_later_heading = (first..lines.end).any(|at| tree.lines[at].heading > 0);
        let last = lines.end - 1;
        // A button above the text opens a panel.
        if !is_on_cookies(first) || has_later_heading || self.buttons.of(&(lines.start..first)) > 0 {
            return false;
        }
        if self.buttons.of(&(last..lines.end)) > 0 {
            return true;
        }
        let follows_heading = lines.start > 0 && tree.lines[lines.start - 1].heading > 0;
        let asks = |at: usize| {
            let text = tree.text(at).to_lowercase();
            CONSENT_WORDS.iter().any(|word| text.contains(word))
        };
        !self.is_policy
            && !follows_heading
            && (is_on_cookies(last) || tree.lines[last].prose() == 0)
            && lines.clone().any(asks)
    }
}

/// Most languages use the English word, even in another script.
fn mentions_cookies(text: &str) -> bool {
    let text = text.as_bytes();
    memchr::memchr2_iter(b'k', b'K', text)
        .any(|at| at >= 3 && text.get(at - 3..at + 3).is_some_and(|word| word.eq_ignore_ascii_case(b"cookie")))
}
