//! A page's own text, without its menus and footers.

use dom_smoothie::{Config, Readability};

use super::blocks::{read, visible_text};

/// Building and scoring a tree takes time in the square of its depth.
const MAX_DEPTH: usize = 200;

/// As [`visible_text`], for the page's `main` element; or if it has none, or has an `article`, for the text that
/// Mozilla's Readability method finds. Where that finds none, as on a page of links or one nested over 200 deep, it
/// is all but what the markup calls a menu, a footer or an aside.
pub fn main_text(html: &str) -> Vec<String> {
    let plain = read(html, true);
    let article = || {
        let config = Config { disable_json_ld: true, ..Config::default() };
        let article = Readability::new(html, None, Some(config)).ok()?.parse().ok()?;
        Some(read(&article.content, true).blocks).filter(|blocks| !blocks.is_empty())
    };
    // That method is made for news, and drops a section for being called "comments" or "social-engineering".
    if let Some(main) = plain.blocks.get(plain.main.clone()).filter(|main| !main.is_empty() && !plain.has_article) {
        return main.to_vec();
    }
    let blocks = (plain.deepest <= MAX_DEPTH).then(article).flatten().unwrap_or(plain.blocks);
    if blocks.is_empty() { visible_text(html) } else { blocks }
}
