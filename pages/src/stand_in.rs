//! Answers that only an earlier copy of the page shows to be stand-ins.

use hashbrown::HashSet;

use crate::capture::{Capture, Content};
use crate::document::Document;
use crate::outcome::{Failure, Outcome};

const FULL_PAGE_LINKS: usize = 10;
const NOTICE_LINKS: usize = 5;

impl Capture {
    /// Whether an earlier copy [might show](Self::compare_with_earlier) that it only stands in for the page.
    pub fn may_stand_in(&self) -> bool {
        matches!(self.content, Content::File) || self.document().is_some_and(Document::is_short)
    }

    /// Makes it a failure if it is a notice, a shell or a message in the place of a page that had these links.
    pub fn compare_with_earlier(&mut self, links: &[impl AsRef<str>]) {
        let failure = match &self.content {
            Content::Page(document) => stands_in(document, links),
            Content::File => {
                // Servers send their errors as plain text or JSON, even with status 200.
                let kind = self.media_type.as_deref().unwrap_or("text/plain");
                (kind == "text/plain" || kind.ends_with("json")).then(|| {
                    Failure::new(
                        Outcome::Wall,
                        format!("a message ({kind}) came in the page's place; try later"),
                    )
                })
            }
            Content::Redirect(_) | Content::Failure(_) => None,
        };
        if let Some(failure) = failure {
            self.content = Content::Failure(failure.transient());
        }
    }
}

fn stands_in(document: &Document, earlier: &[impl AsRef<str>]) -> Option<Failure> {
    if !document.is_short() {
        return None;
    }
    let now: HashSet<_> = document.links.iter().map(|link| link.url.as_str()).collect();
    let kept = earlier.iter().filter(|link| now.contains(link.as_ref())).count();
    if 2 * kept > earlier.len() {
        return None;
    }
    if document.is_blank() {
        return Some(Failure::new(
            Outcome::Empty,
            "the page came back with next to no text and no link; try later",
        ));
    }
    // Whatever its words, a notice with nothing left of a full page's menus is not that page.
    let is_notice = earlier.len() >= FULL_PAGE_LINKS && kept == 0 && now.len() <= NOTICE_LINKS;
    (is_notice || document.resembles_a_wall()).then(|| Failure::wall(None))
}
