//! A page's own text, without its menus and footers.

use dom_smoothie::{Config, Readability};

use super::blocks::{read, visible_text};

/// Building and scoring a tree takes time in the square of its depth.
const MAX_DEPTH: usize = 200;

/// As [`visible_text`], for the article that Mozilla's Readability method finds. Where it finds none, as on a page
/// of links or one nested over 200 deep, it is all but what the markup calls a menu, a footer or an aside.
pub fn main_text(html: &str) -> Vec<String> {
    let plain = read(html, true);
    let article = || {
        let config = Config { disable_json_ld: true, ..Config::default() };
        let article = Readability::new(html, None, Some(config)).ok()?.parse().ok()?;
        Some(read(&article.content, true).blocks).filter(|blocks| !blocks.is_empty())
    };
    let blocks = (plain.deepest <= MAX_DEPTH).then(article).flatten().unwrap_or(plain.blocks);
    if blocks.is_empty() { visible_text(html) } else { blocks }
}
