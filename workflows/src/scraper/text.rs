//! A page's entry in `all_text/`.

use linkweave_pages::{main_text, visible_text};
use serde::{Deserialize, Serialize};

use super::folder::PageId;
use super::runs::{FAILED, Page};

/// Which text of a page to extract.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextKind {
    /// All the text that a reader can see.
    #[default]
    Visible,
    /// The main text, without menus and footers.
    Main,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct TextPage {
    pub page_id: PageId,
    pub source: String,
    pub text: Vec<String>,
    /// Whatever else the user has written in its entry.
    #[serde(flatten)]
    pub notes: serde_json::Map<String, serde_json::Value>,
}

impl TextPage {
    pub fn of(page: &Page, kind: TextKind) -> Self {
        let blocks = match kind {
            TextKind::Visible => visible_text(&page.html),
            TextKind::Main => main_text(&page.html),
        };
        Self::new(page, blocks)
    }

    /// Each block gets a line end, so that two blocks do not run together when they are joined.
    pub fn new(page: &Page, blocks: Vec<String>) -> Self {
        Self {
            page_id: PageId::Number(page.id),
            source: page.note.url.clone(),
            text: blocks.into_iter().map(|block| block + "\n").collect(),
            notes: serde_json::Map::new(),
        }
    }

    /// The blocks of its text, of which none is empty.
    pub fn blocks(&self) -> Vec<String> {
        let mut blocks = match self.page_id {
            PageId::Number(_) => self.text.iter().map(|block| block.trim().to_owned()).collect(),
            PageId::Text(_) => blocks_of_original_scraper(&self.text),
        };
        blocks.retain(|block| !block.is_empty());
        blocks
    }
}

/// The original scraper gives each text node with a line end added, and does not say where blocks end. So a node is
/// taken to go on from the one before, unless it looks like the start of a sentence.
fn blocks_of_original_scraper(nodes: &[String]) -> Vec<String> {
    if nodes.concat().trim() == FAILED {
        return Vec::new();
    }
    let mut blocks = Vec::<String>::new();
    for node in nodes {
        let node = node.strip_suffix('\n').unwrap_or(node);
        let Some(block) = blocks.last_mut() else {
            blocks.push(node.to_owned());
            continue;
        };
        let first = node.trim_start_matches('\n').chars().next().unwrap_or(' ');
        if block.ends_with([' ', '\u{a0}', '(', '“']) || !first.is_alphanumeric() {
            block.push_str(node);
        } else if first.is_lowercase() {
            block.push(' ');
            block.push_str(node);
        } else {
            blocks.push(node.to_owned());
        }
    }
    blocks.iter().map(|block| with_single_spaces(block)).collect()
}

fn with_single_spaces(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
