//! Pages that were captured under another spelling than the one requested, such as with `www`.
//!
//! A page is kept under the URL that was really captured. The other spellings redirect to that URL, so that links to
//! them count for the page, and the page is fetched once.

use std::collections::VecDeque;
use std::time::SystemTime;

use hashbrown::HashMap;
use linkweave_lru::page_url;
use linkweave_pages::{Capture, Content, Source};
use url::Url;

use super::Found;
use crate::archive::key::spelling_key;

/// The crawl may never ask for a capture that is held for it. Past this size, the oldest ones are dropped.
const MAX_HELD_BYTES: usize = 32 * 1024 * 1024;
/// About how much memory a capture takes apart from its body.
const CAPTURE_OVERHEAD_BYTES: usize = 4 * 1024;

#[derive(Default)]
pub(super) struct Spellings {
    /// For each spelling key, the spelling that stands for the page.
    by_key: HashMap<String, Spelling>,
    /// The captures that the crawl has been redirected to but has not asked for yet. The oldest comes first.
    held: VecDeque<Found>,
    held_bytes: usize,
}

/// The URL under which a page was captured, and when.
#[derive(Clone)]
struct Spelling {
    url: Url,
    time: SystemTime,
}

impl Spellings {
    /// The answer for a URL, if it needs no request.
    pub fn cached_answer(&mut self, url: &Url) -> Option<Found> {
        let page = page_url(url.clone());
        let spelling = self.by_key.get(&spelling_key(url))?;
        if spelling.url != page {
            return Some(redirect(page, spelling.clone()));
        }

        let position = self.held.iter().position(|found| found.capture.url == page)?;
        let found = self.held.remove(position)?;
        self.held_bytes -= size(&found);
        Some(found)
    }

    /// The answer for a URL for which the archive gave this capture.
    pub fn answer(&mut self, url: &Url, mut found: Found) -> Found {
        let page = page_url(url.clone());
        let spelling = self.choose_spelling(url, &found.capture);
        if spelling.url == page {
            found.capture.url = page;
            return found;
        }
        if spelling.url != found.capture.url {
            return redirect(page, spelling);
        }

        let answer = match found.redirect.take() {
            Some(sites_own) => *sites_own,
            None => redirect(page, spelling),
        };
        self.hold(found);
        answer
    }

    /// The first spelling that was seen stands, so that two spellings never redirect to each other.
    fn choose_spelling(&mut self, requested: &Url, capture: &Capture) -> Spelling {
        if let Some(known) = self.by_key.get(&spelling_key(requested)) {
            return known.clone();
        }
        let captured = Spelling {
            url: capture.url.clone(),
            time: capture.time,
        };
        self.by_key
            .entry(spelling_key(&capture.url))
            .or_insert(captured)
            .clone()
    }

    fn hold(&mut self, found: Found) {
        self.held_bytes += size(&found);
        self.held.push_back(found);
        while self.held_bytes > MAX_HELD_BYTES
            && let Some(oldest) = self.held.pop_front()
        {
            self.held_bytes -= size(&oldest);
        }
    }
}

/// A redirect with no status, since no site gave it.
fn redirect(from: Url, to: Spelling) -> Found {
    let capture = Capture::new(from, Content::Redirect(to.url))
        .at(to.time)
        .with_source(Source::Archive);
    Found {
        capture,
        response: None,
        redirect: None,
    }
}

fn size(found: &Found) -> usize {
    CAPTURE_OVERHEAD_BYTES + found.response.as_ref().map_or(0, |response| response.body.len())
}
