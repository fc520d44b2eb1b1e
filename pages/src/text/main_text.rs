//! A page's own text, without its menus and footers.

use super::visible::as_seen;
use super::{blocks, zones};
use crate::zone::Zone;

/// As [`visible_text`](super::visible_text), for the blocks that are in [`Zone::Main`]: the article, the post or the
/// policy, without menus, notices, comments, captions and lists of other stories.
///
/// Where the page's metadata calls it an article, as that of a news story does, a headline that repeats the page's
/// title is left out too. A page with no main text gives its other content, or failing that all its text.
///
/// ```
/// use linkweave_pages::main_text;
///
/// let html = "<nav><a href=/>Home</a></nav><h1>Rules</h1><p>No spam.</p><footer>Made in Lyon.</footer>";
/// assert_eq!(main_text(html), ["Rules", "No spam."]);
/// ```
pub fn main_text(html: &str) -> Vec<String> {
    let page = as_seen(html);
    let blocks = blocks::read(&page, page.all());
    let division = zones::divide(&page, &blocks);
    let mut zones = division.zones;
    if let Some(title) = division.title {
        zones[title] = Zone::Aside;
    }
    let best = zones.iter().min().copied();
    let mut texts = Vec::new();
    for (block, zone) in blocks.into_iter().zip(zones) {
        if Some(zone) == best {
            texts.push(block.text);
        }
    }
    texts
}
