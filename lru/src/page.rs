//! What a crawler asks of a URL that is already parsed.

use std::borrow::Cow;

use url::{Position, Url};

use crate::domain::domain_of;
use crate::host::without_mirror_labels;
use crate::parse::{bare_host, is_address};
use crate::public_suffix;
use crate::query::{Parameter, parameters};
use crate::session::{may_hold_session_id, query_without_session_id, without_session_id};
use crate::signed::is_signed;
use crate::sites::{self, Action, Known, is_tracking, opened, ruling_site};
use crate::tail::hashbang_route;

/// A page's identity: its URL less fragment, tracking parameters and session ids. All else stays as it was written.
/// A signed link loses only its fragment.
pub fn page_url(mut url: Url) -> Url {
    if url.query().is_none() && url.fragment().is_none() && !may_hold_session_id(url.path()) {
        return url;
    }
    let site = ruling_site(bare_host(&url));
    let route = hashbang_route(&url[Position::BeforePath..]).filter(|_| site.is_some_and(|site| site.hashbang_paths));
    if let Some(routed) = route.and_then(|route| Url::parse(&[&url[..Position::BeforePath], route].concat()).ok()) {
        url = routed;
    }
    url.set_fragment(None);
    if is_signed(url.path(), url.query()) {
        return url;
    }
    if let Cow::Owned(path) = without_session_id(url.path()) {
        url.set_path(&path);
    }
    if let Some(Cow::Owned(query)) = url.query().map(query_without_session_id) {
        url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
    }
    let query = url.query().unwrap_or_default();
    let tracks = |parameter: &Parameter<'_>| is_tracking(&parameter.name(), site);
    if parameters(query).any(|parameter| tracks(&parameter)) {
        let kept: Vec<_> = parameters(query)
            .filter(|parameter| !tracks(parameter))
            .map(|kept| kept.0)
            .collect();
        let kept = kept.join("&");
        url.set_query(Some(kept.as_str()).filter(|kept| !kept.is_empty()));
    }
    url
}

/// The target of a known wrapper or of a short form such as `youtu.be/ID`, or else the URL itself.
///
/// A login link stays as it is, so that a crawler can tell that it was sent to one. So does a copy.
pub fn unwrapped(url: Url) -> Url {
    opened(&url, &[Action::Wrapper, Action::ShortForm]).unwrap_or(url)
}

/// As [`unwrapped`], and past a platform's login too: the page that somebody who gives this link means.
pub fn past_login(url: Url) -> Url {
    opened(&url, &[Action::Wrapper, Action::ShortForm, Action::Login]).unwrap_or(url)
}

/// Whether this is a link on a known shortener.
pub fn is_short_link(url: &Url) -> bool {
    sites::is_short_link(bare_host(url), &url[Position::BeforePath..])
}

/// The site that a page is on: its registered domain, its blog on a blog host, or an address with its port.
pub fn site(url: &Url) -> String {
    let host = without_mirror_labels(bare_host(url));
    match Known::of(host) {
        _ if is_address(url) || host == "localhost" => &url[Position::BeforeHost..Position::AfterPort],
        Some((site, subdomain)) if site.hosts_blogs => &host[subdomain.rfind('.').map_or(0, |dot| dot + 1)..],
        _ => domain_of(host).unwrap_or(host),
    }
    .to_owned()
}

/// The name that somebody registered, and whose servers therefore answer for this URL. Unlike [`site`], it is
/// `tumblr.com` for every blog there, and `github.io` for all that is under it.
pub fn registered_domain(url: &Url) -> &str {
    let host = bare_host(url);
    if is_address(url) || host == "localhost" {
        return &url[Position::BeforeHost..Position::AfterPort];
    }
    let Some(before) = host
        .strip_suffix(public_suffix(host))
        .and_then(|before| before.strip_suffix('.'))
    else {
        return host;
    };
    &host[before.rfind('.').map_or(0, |dot| dot + 1)..]
}
