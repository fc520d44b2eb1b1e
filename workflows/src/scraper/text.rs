//! A page's entry in `all_text/`.

use linkweave_pages::{main_text, visible_text};
use serde::{Deserialize, Serialize};

use super::folder::PageId;
use super::runs::Page;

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
    pub fn of(page: &Page, main: bool) -> Self {
        Self::new(
            page,
            if main {
                main_text(&page.html)
            } else {
                visible_text(&page.html)
            },
        )
    }

    /// Each block ends its line, so that joining them runs none into the next.
    pub fn new(page: &Page, blocks: Vec<String>) -> Self {
        Self {
            page_id: PageId::Number(page.id),
            source: page.note.url.clone(),
            text: blocks.into_iter().map(|block| block + "\n").collect(),
            notes: serde_json::Map::new(),
        }
    }

    pub fn blocks(&self) -> Vec<String> {
        let tidy = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let mut blocks = Vec::<String>::new();
        match self.page_id {
            PageId::Number(_) => blocks.extend(self.text.iter().map(|block| block.trim().to_owned())),
            PageId::Text(_) if self.text.concat().trim() == "Failed" => {}
            // The original scraper gives each text node, with a line end added, and does not say where blocks end.
            PageId::Text(_) => {
                for node in self.text.iter().map(|node| node.strip_suffix('\n').unwrap_or(node)) {
                    let first = node.trim_start_matches('\n').chars().next().unwrap_or(' ');
                    match blocks.last_mut() {
                        Some(block) if block.ends_with([' ', '\u{a0}', '(', '“']) || !first.is_alphanumeric() => {
                            block.push_str(node)
                        }
                        Some(block) if first.is_lowercase() => block.extend([" ", node]),
                        _ => blocks.push(node.to_owned()),
                    }
                }
                blocks.iter_mut().for_each(|block| *block = tidy(block));
            }
        }
        blocks.retain(|block| !block.is_empty());
        blocks
    }
}
