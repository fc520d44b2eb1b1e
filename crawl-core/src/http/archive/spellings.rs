//! Pages that were captured under another spelling than the one asked for, such as with `www`.
//!
//! A page is kept under the URL that was really captured. The other spellings redirect to that, so that the links to
//! them count for it, and it is fetched once.

use std::collections::VecDeque;
use std::time::SystemTime;

use hashbrown::HashMap;
use linkweave_lru::page_url;
use linkweave_pages::{Capture, Content, Source};
use url::Url;

use super::Found;
use crate::archive::key::spelling_key;

/// The crawl may never ask for a capture that is held for it, so the oldest are dropped past this.
const MAX_HELD_BYTES: usize = 32 << 20;
/// What a capture takes apart from its body, roughly.
const CAPTURE_BYTES: usize = 4 << 10;

#[derive(Default)]
pub(super) struct Spellings {
    /// For each spelling key, the URL and the time of its capture.
    captured: HashMap<String, (Url, SystemTime)>,
    /// The captures that the crawl has been redirected to and has yet to ask for, the oldest first.
    held: VecDeque<Found>,
    held_bytes: usize,
}

impl Spellings {
    /// The answer for a URL, if it takes no request.
    pub fn recall(&mut self, url: &Url) -> Option<Found> {
        let page = page_url(url.clone());
        let (captured, time) = self.captured.get(&spelling_key(url))?;
        if *captured != page {
            return Some(redirect(page, captured.clone(), *time));
        }
        let found = self
            .held
            .remove(self.held.iter().position(|found| found.capture.url == page)?)?;
        self.held_bytes -= size(&found);
        Some(found)
    }

    /// The answer for a URL for which the archive gave this capture.
    pub fn answer(&mut self, url: &Url, mut found: Found) -> Found {
        let page = page_url(url.clone());
        let own = (found.capture.url.clone(), found.capture.time);
        // The first spelling stands, so that two of them never redirect to each other.
        let known = self.captured.get(&spelling_key(url)).cloned();
        let (captured, time) =
            known.unwrap_or_else(|| self.captured.entry(spelling_key(&own.0)).or_insert(own).clone());
        if captured == page {
            found.capture.url = page;
            return found;
        }
        if found.capture.url != captured {
            return redirect(page, captured, time);
        }
        let answer = found
            .redirect
            .take()
            .map_or_else(|| redirect(page, captured, time), |own| *own);
        self.held_bytes += size(&found);
        self.held.push_back(found);
        while self.held_bytes > MAX_HELD_BYTES
            && let Some(oldest) = self.held.pop_front()
        {
            self.held_bytes -= size(&oldest);
        }
        answer
    }
}

/// It has no status, as no site gave it.
fn redirect(from: Url, to: Url, time: SystemTime) -> Found {
    let capture = Capture::new(from, Content::Redirect(to))
        .at(time)
        .with_source(Source::Archive);
    Found {
        capture,
        response: None,
        redirect: None,
    }
}

fn size(found: &Found) -> usize {
    CAPTURE_BYTES + found.response.as_ref().map_or(0, |response| response.body.len())
}
