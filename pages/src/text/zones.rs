//! Telling a page's main text from its other content and from its navigation.

use super::visible::visible_text;
use crate::zone::Zone;

/// A page's visible text with a line for each block, and the zone of each line.
pub(crate) fn zoned_text(html: &str) -> (String, Vec<Zone>) {
    let blocks = visible_text(html);
    (blocks.join("\n"), vec![Zone::Main; blocks.len()])
}
