//! Links a page that an archive gives under one spelling to its spelling at a later date.
//!
//! A crawl at the later date would have asked for the old spelling, and been redirected. If that crawl ran first, the
//! redirect is added now. Without it, the page would count twice at the later date, and its changes would not be seen.

use linkweave_pages::{Capture, Content, Source, Url, milliseconds};

use crate::error::Result;
use crate::session::Session;
use crate::time::system_time;

/// The redirects from a page that was just read to the spellings under which an archive had it later.
pub(super) fn later_redirects(session: &Session, capture: &Capture) -> Result<Vec<Capture>> {
    let mut redirects = Vec::new();
    for other in other_spellings(&capture.url) {
        let known = session.peek(|view| view.pages.find_captured(other.as_str()))?;
        let Some(page) = known else { continue };
        let first_later = session.read_quietly(|view, db| {
            view.catch_up(db)?;
            let judge = view.pages.judge(db, &[page])?;
            let mut history = judge.history(page).into_iter().map(|row| row.summary);
            Ok(history.find(|own| {
                own.source == Source::Archive && own.time > milliseconds(capture.time) && own.outcome.is_read()
            }))
        })?;
        if let Some(later) = first_later {
            let redirect = Capture::new(capture.url.clone(), Content::Redirect(other));
            redirects.push(redirect.at(system_time(later.time)).with_source(Source::Archive));
        }
    }
    Ok(redirects)
}

/// The URL with either scheme, with or without `www`, and with or without a last slash.
fn other_spellings(url: &Url) -> Vec<Url> {
    let host = url.authority().trim_start_matches("www.");
    let path = url.path().trim_end_matches('/');
    let query = url.query().map(|query| format!("?{query}")).unwrap_or_default();
    let mut spellings = Vec::new();
    for start in ["http://", "http://www.", "https://", "https://www."] {
        for slash in ["", "/"] {
            spellings.extend(Url::parse(&format!("{start}{host}{path}{slash}{query}")));
        }
    }
    spellings.dedup();
    spellings.retain(|other| other != url);
    spellings
}
