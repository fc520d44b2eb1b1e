//! Text as release 0.1.0 extracted it.
//!
//! The scraper compares stored text with this to tell it from a user's corrections, so the results must not change.

use dom_smoothie::{Config, Readability};

use super::page::Page;
use super::{blocks, parse, write};

/// Building and scoring a tree takes time in the square of its depth.
const MAX_DEPTH: usize = 200;

/// A page's whole text and its main text, with nothing that its markup hides. Release 0.1.0 stored text so.
pub fn texts_as_marked(html: &str) -> [Vec<String>; 2] {
    let page = parse::parse(html);
    [blocks::texts(&page, page.all()), main_of(page)]
}

fn main_of(mut page: Page) -> Vec<String> {
    let furniture = hide_furniture(&mut page);
    let first = |name: &[u8]| page.shown(page.all()).find(|&index| page.name(index) == name);

    // That method is made for news, and drops a section for being called "comments" or "social-engineering".
    if let Some(main) = first(b"main")
        && first(b"article").is_none()
    {
        let last_main = page
            .shown(page.all())
            .filter(|&index| page.name(index) == b"main")
            .last()
            .unwrap_or(main);
        let texts = blocks::texts(&page, main..page.end(main).max(page.end(last_main)));
        if !texts.is_empty() {
            return texts;
        }
    }

    let without_furniture = blocks::texts(&page, page.all());
    for element in furniture {
        page.tokens[element].is_hidden = false;
    }
    match article(&page) {
        Some(texts) if !texts.is_empty() => texts,
        _ if !without_furniture.is_empty() => without_furniture,
        _ => blocks::texts(&page, page.all()),
    }
}

/// Hides what the markup calls a menu, a footer or an aside, and gives those elements.
fn hide_furniture(page: &mut Page) -> Vec<usize> {
    let is_furniture = |&index: &usize| {
        matches!(page.name(index), b"aside" | b"footer" | b"nav")
            || matches!(
                page.attribute(index, "role"),
                Some(b"navigation" | b"banner" | b"contentinfo" | b"complementary")
            )
    };
    let furniture: Vec<usize> = page.shown(page.all()).filter(is_furniture).collect();
    for &element in &furniture {
        page.tokens[element].is_hidden = true;
    }
    furniture
}

fn article(page: &Page) -> Option<Vec<String>> {
    let deepest = page.shown(page.all()).map(|index| page.tokens[index].depth).max()?;
    if deepest as usize > MAX_DEPTH {
        return None;
    }
    let config = Config {
        disable_json_ld: true,
        ..Config::default()
    };
    let article = Readability::new(write::markup(page), None, Some(config))
        .ok()?
        .parse()
        .ok()?;
    let mut page = parse::parse(&article.content);
    hide_furniture(&mut page);
    Some(blocks::texts(&page, page.all()))
}
