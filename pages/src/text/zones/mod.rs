//! Telling a page's main text from its other content and from its navigation.
//!
//! Each block is measured (`lines`) and placed in a tree of the elements that hold text (`tree`). Then, in turn,
//! `navigation`, `headers`, `notices` and `footers` take out what surrounds the content, `asides` and `teasers` set
//! apart comments and the like, `body` finds the element that holds the main text, `edges` picks its blocks, and
//! `links` settles the lists of links. Each step takes time in proportion to the page.
//!
//! The thresholds count letters, mostly in multiples of `lines::PARAGRAPH`. `tests/main_text.rs` measures their effect.
//!
//! A search leaves out `Navigation`, so running text that may be either navigation or content is `Aside`.

mod asides;
mod body;
mod dialogs;
mod edges;
mod footers;
mod headers;
mod headline;
mod hints;
mod lines;
mod links;
mod navigation;
mod nodes;
mod notices;
mod signposts;
mod teasers;
mod tree;

use super::blocks::{self, Block};
use super::page::Page;
use super::visible::as_seen;
use crate::zone::Zone;
use tree::Tree;

/// A page's visible text, with a line for each block.
#[derive(Debug, Clone)]
pub(crate) struct ZonedText {
    pub text: String,
    /// One for each line.
    pub zones: Vec<Zone>,
}

pub(crate) fn zoned_text(html: &str) -> ZonedText {
    let page = as_seen(html);
    let blocks = blocks::read(&page, page.all());
    let mut text = String::with_capacity(blocks.iter().map(|block| block.text.len() + 1).sum());
    for block in &blocks {
        if !text.is_empty() {
            text.push('\n');
        }
        text.push_str(&block.text);
    }
    ZonedText {
        text,
        zones: divide(&page, &blocks).zones,
    }
}

pub(super) struct Division {
    /// One for each block.
    pub zones: Vec<Zone>,
    /// The headline, if the page calls itself an article and its title says the same.
    pub title: Option<usize>,
}

pub(super) fn divide(page: &Page, blocks: &[Block]) -> Division {
    let tree = Tree::new(page, blocks);
    // Until the last steps, `Main` is any block that may yet be main text.
    let mut zones = vec![Zone::Main; blocks.len()];

    navigation::mark(&tree, &mut zones);
    headers::keep_introductions(&tree, &mut zones);
    notices::mark(&tree, &mut zones);
    footers::mark(&tree, &mut zones);

    let headline = headline::find(&tree, &zones);
    asides::mark(&tree, headline, &mut zones);
    teasers::mark(&tree, headline, &mut zones);

    let body = body::find(&tree, headline, &zones);
    let candidates = zones.clone();
    edges::keep_main(&tree, &body, headline, &mut zones);
    links::mark(&tree, headline, &candidates, &mut zones);
    if let Some(headline) = headline {
        zones[headline.line] = Zone::Main;
    }

    let title = headline.filter(|headline| headline.is_title && tree.is_story);
    Division {
        zones,
        title: title.map(|headline| headline.line),
    }
}

/// Moves each of these zones outwards to `to`, unless it is further out already.
fn demote(zones: &mut [Zone], to: Zone) {
    for zone in zones {
        *zone = to.max(*zone);
    }
}
