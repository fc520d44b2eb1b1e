//! Text as release 0.1.0 extracted it.
//!
//! The scraper compares stored text with this to tell it from a user's corrections, so the results must not change.

use dom_smoothie::{Config, Readability};

use super::page::Page;
use super::{blocks, parse, write};

/// Building and scoring a tree takes time in the square of its depth.
const MAX_DEPTH: usize = 200;

/// A page's whole text and then its main text, as release 0.1.0 extracted them: without anything that the markup hides.
///
/// Use it only to recognise text which that release stored. [`visible_text`](crate::visible_text) and
/// [`main_text`](crate::main_text) give better results.
pub fn texts_as_marked(html: &str) -> [Vec<String>; 2] {
    let page = parse::parse(html);
    [blocks::texts(&page, page.all()), main_blocks(page)]
}

fn main_blocks(mut page: Page) -> Vec<String> {
    let boilerplate = hide_boilerplate(&mut page);
    let first = |name: &[u8]| page.shown(page.all()).find(|&index| page.name(index) == name);

    // Readability is made for news, and drops a section for being called "comments" or "social-engineering". So a
    // `main` element with no article in the page is taken as it is.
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

    let without_boilerplate = blocks::texts(&page, page.all());
    for element in boilerplate {
        page.tokens[element].is_hidden = false;
    }
    if let Some(texts) = readability_blocks(&page)
        && !texts.is_empty()
    {
        return texts;
    }
    if without_boilerplate.is_empty() {
        blocks::texts(&page, page.all())
    } else {
        without_boilerplate
    }
}

/// Hides what the markup calls a menu, a footer or an aside, and gives those elements.
fn hide_boilerplate(page: &mut Page) -> Vec<usize> {
    let is_boilerplate = |&index: &usize| {
        matches!(page.name(index), b"aside" | b"footer" | b"nav")
            || matches!(
                page.attribute(index, "role"),
                Some(b"navigation" | b"banner" | b"contentinfo" | b"complementary")
            )
    };
    let boilerplate: Vec<usize> = page.shown(page.all()).filter(is_boilerplate).collect();
    for &element in &boilerplate {
        page.tokens[element].is_hidden = true;
    }
    boilerplate
}

/// The main text as Readability finds it.
fn readability_blocks(page: &Page) -> Option<Vec<String>> {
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
    hide_boilerplate(&mut page);
    Some(blocks::texts(&page, page.all()))
}
