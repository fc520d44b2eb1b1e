//! The text that a reader gets to see.

use super::page::Page;
use super::{blocks, noscript, panels, parse, shadow, streams};

/// A page's visible text: one string for each heading, paragraph, list item, cell or other block.
///
/// Scripts, styles, the title and elements hidden by an attribute or an inline style are left out. Hidden text counts
/// where a reader does get to see it: in a panel or tab that a control opens, in a streamed slot, and in an article in
/// `noscript`. White space is collapsed, and inline markup adds none.
///
/// ```
/// use linkweave_pages::visible_text;
///
/// let html = "<h1>Rules</h1><p>No <b>sp</b>am.<script>track()</script>";
/// assert_eq!(visible_text(html), ["Rules", "No spam."]);
///
/// let html = "<button aria-controls=why>Why?</button><p id=why hidden>It is dull.<p hidden>Sent!";
/// assert_eq!(visible_text(html), ["Why?", "It is dull."]);
/// ```
pub fn visible_text(html: &str) -> Vec<String> {
    let page = as_seen(html);
    blocks::texts(&page, page.all())
}

/// The page with everything in its place, and only what no reader sees still hidden.
pub(super) fn as_seen(html: &str) -> Page {
    let mut page = parse::parse(html);
    streams::fill_slots(&mut page, html);
    shadow::fill_slots(&mut page);
    panels::open(&mut page);
    noscript::show_articles(&mut page);
    page
}
