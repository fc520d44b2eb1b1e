//! What a crawler asks of a URL that is already parsed.

use std::borrow::Cow;

use url::{Position, Url};

use crate::domain::{domain_of, public_suffix};
use crate::mirrors::without_mirror_labels;
use crate::signed::is_signed;
use crate::sites::{self, Action, Known, hashbang_of, is_tracking, opened, ruling_site};
use crate::syntax::clean_tail::with_tail;
use crate::syntax::parse::{bare_host, is_address, is_address_or_localhost};
use crate::syntax::query::{drop_parameters, parameters, set_query};
use crate::syntax::session::{may_hold_session_id, query_without_session_id, without_session_id};

/// A page's identity: its URL without the fragment, tracking parameters and session ids.
///
/// All else stays as it was written. A signed link loses only its fragment.
pub fn page_url(mut url: Url) -> Url {
    if url.query().is_none() && url.fragment().is_none() && !may_hold_session_id(url.path()) {
        return url;
    }

    let site = ruling_site(bare_host(&url));
    if let Some(route) = hashbang_of(site).route(&url[Position::BeforePath..])
        && let Some(routed) = with_tail(&url, route)
    {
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
        set_query(&mut url, &query);
    }
    let query = url.query().unwrap_or_default();
    if parameters(query).any(|parameter| is_tracking(&parameter.name(), site)) {
        drop_parameters(&mut url, |name| is_tracking(name, site));
    }
    url
}

/// The target of a known wrapper or of a short form such as `youtu.be/ID`, or else the URL itself.
///
/// A login link stays as it is, so that a crawler can tell that it was sent to one. So does a copy.
pub fn unwrapped(url: Url) -> Url {
    opened(&url, &[Action::Wrapper, Action::ShortForm]).unwrap_or(url)
}

/// As [`unwrapped`], but a platform's login link is opened too. The result is the page that the link's sender meant.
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
    if is_address(url) || host == "localhost" {
        return url[Position::BeforeHost..Position::AfterPort].to_owned();
    }
    let name = match Known::of(host) {
        Some((site, subdomain)) if site.hosts_blogs => &host[last_label_start(subdomain)..],
        _ => domain_of(host).unwrap_or(host),
    };
    name.to_owned()
}

/// The name that somebody registered, and whose servers therefore answer for this URL. Unlike [`site`], it is
/// `tumblr.com` for every blog there, and `github.io` for all that is under it.
pub fn registered_domain(url: &Url) -> &str {
    if is_address_or_localhost(url) {
        return &url[Position::BeforeHost..Position::AfterPort];
    }
    let host = bare_host(url);
    let before_suffix = host.strip_suffix(public_suffix(host)).unwrap_or_default();
    match before_suffix.strip_suffix('.') {
        Some(names) => &host[last_label_start(names)..],
        None => host,
    }
}

fn last_label_start(labels: &str) -> usize {
    labels.rfind('.').map_or(0, |dot| dot + 1)
}
