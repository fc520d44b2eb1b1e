//! Opening wrappers and short forms in a parsed URL.

use url::{Position, Url};

use super::known::Known;
use super::rule::{Action, Next};
use crate::syntax::parse::{bare_host, parse};

/// Real links are wrapped two or three times. Following a deeper nest would only cost time.
pub(crate) const MAX_STEPS: usize = 12;

/// Where rules of these kinds lead from a URL, if any applies. A nest deeper than [`MAX_STEPS`] gives `None`.
pub(crate) fn opened(url: &Url, actions: &[Action]) -> Option<Url> {
    let mut target = opened_once(url, actions)?;
    for _ in 0..MAX_STEPS {
        match opened_once(&target, actions) {
            Some(inner) => target = inner,
            None => return Some(target),
        }
    }
    None
}

fn opened_once(url: &Url, actions: &[Action]) -> Option<Url> {
    let host = bare_host(url);
    let (site, subdomain) = Known::of(host)?;
    let place = site.place(subdomain, &url[Position::BeforePath..]);
    let (_, next) = site.rewrite(&place, host, actions)?;
    match next {
        Next::Parsed(target) => Some(target),
        Next::Whole(target) => parse(&target).ok(),
        Next::Plain(address) => parse(&format!("https://{address}")).ok(),
    }
}
