//! Stand-ins: notices, empty shells and error messages that are served instead of a page.
//!
//! They look like ordinary answers. Only an earlier copy of the page shows what they are.

use hashbrown::HashSet;

use crate::capture::{Capture, Content};
use crate::document::Document;
use crate::failure::{Cause, Failure};

/// A page with at least this many links has menus.
const FULL_PAGE_LINKS: usize = 10;
/// A notice has at most this many links.
const NOTICE_LINKS: usize = 5;

impl Capture {
    /// Whether the answer is small enough to be a stand-in, so that it is worth
    /// [comparing with an earlier copy](Self::compare_with_earlier).
    pub fn may_stand_in(&self) -> bool {
        matches!(self.content, Content::File) || self.document().is_some_and(Document::is_short)
    }

    /// Turns the capture into a transient failure if it is a notice, an empty shell or an error message that came
    /// instead of the page. `links` are the URLs that an earlier copy of the page linked to.
    pub fn compare_with_earlier(&mut self, links: &[impl AsRef<str>]) {
        let cause = match &self.content {
            Content::Page(document) => page_as_stand_in(document, links),
            Content::File => file_as_stand_in(self.media_type.as_deref()),
            Content::Redirect(_) | Content::Failure(_) => None,
        };
        if let Some(cause) = cause {
            self.content = Content::Failure(Failure::from(cause).transient());
        }
    }
}

/// Servers send their errors as plain text or JSON, even with status 200.
fn file_as_stand_in(media_type: Option<&str>) -> Option<Cause> {
    let media_type = media_type.unwrap_or("text/plain");
    if media_type != "text/plain" && !media_type.ends_with("json") {
        return None;
    }
    Some(Cause::MessageInsteadOfPage {
        media_type: media_type.to_owned(),
    })
}

fn page_as_stand_in(document: &Document, earlier_links: &[impl AsRef<str>]) -> Option<Cause> {
    if !document.is_short() {
        return None;
    }
    let links: HashSet<_> = document.links.iter().map(|link| link.url.as_str()).collect();
    let kept = earlier_links
        .iter()
        .filter(|link| links.contains(link.as_ref()))
        .count();
    let has_kept_most = 2 * kept > earlier_links.len();
    if has_kept_most {
        return None;
    }

    // Whatever it says, a short page that has lost all the menus of a full page is not that page.
    let is_notice = earlier_links.len() >= FULL_PAGE_LINKS && kept == 0 && links.len() <= NOTICE_LINKS;
    if document.is_blank() {
        Some(Cause::BlankPage)
    } else if is_notice || document.resembles_a_wall() {
        Some(Cause::Wall { at: None })
    } else {
        None
    }
}
