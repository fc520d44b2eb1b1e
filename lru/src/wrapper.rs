//! Links that hold the link they lead to.

use percent_encoding::percent_decode_str;
use url::Url;

use crate::key::{main_host, without_mirror_labels};
use crate::parse::{bare_host, parse_written};
use crate::query::parameters;
use crate::sites::{Known, MAIN, Wrapper};
use crate::{Labels, parse};

/// Real links are wrapped two or three times; a deeper nest would only cost time.
pub(crate) const MAX_NESTING: usize = 8;

/// What the AMP viewer adds to the address of the page that it shows.
const AMP_VIEWER_PARAMETERS: &[&[u8]] = &[b"amp_js_v", b"amp_gsa", b"usqp"];

/// The innermost target of a wrapped link. A nest past the limit is left whole.
pub(crate) fn unwrap(url: &Url) -> Option<Url> {
    let mut target = unwrap_once(url)?;
    for _ in 0..MAX_NESTING {
        match unwrap_once(&target) {
            Some(inner) => target = inner,
            None => return Some(target),
        }
    }
    None
}

fn unwrap_once(url: &Url) -> Option<Url> {
    let host = bare_host(url);
    let known = Known::find(host, Labels::of(host))?;
    known.site.wrappers.iter().filter(|wrapper| wrapper.serves(known, host)).find_map(|wrapper| wrapper.target(url))
}

/// Whether a URL on this host, with this after the host, is worth parsing in full to look for a target.
pub(crate) fn may_wrap(known: Known, host: &str, tail: &str) -> bool {
    known
        .site
        .wrappers
        .iter()
        .any(|wrapper| (matches!(wrapper, Wrapper::Amp { .. }) || tail.contains('?')) && wrapper.serves(known, host))
}

impl Wrapper {
    fn serves(&self, known: Known, host: &str) -> bool {
        let (Self::Parameter { subdomains, .. } | Self::Amp { subdomains, .. }) = self;
        subdomains.iter().any(|&pattern| match pattern.strip_prefix('*') {
            Some(ending) => known.subdomain(host).ends_with(ending),
            None if pattern == MAIN => known.subdomain(main_host(host, Some(known))).is_empty(),
            None => known.subdomain(without_mirror_labels(host)) == pattern,
        })
    }

    fn target(&self, url: &Url) -> Option<Url> {
        let query = url.query().unwrap_or_default();
        match self {
            Self::Parameter { path, names, .. } => {
                let decoded = percent_decode_str(url.path()).decode_utf8_lossy();
                if !segments(&decoded).eq(segments(path)) {
                    return None;
                }
                let holders = names.iter().flat_map(|name| parameters(query).filter(|p| p.name() == name.as_bytes()));
                // A `+` stays: in the target's path it is not a space.
                holders
                    .filter_map(|holder| {
                        parse_written(&percent_decode_str(holder.raw_value()).decode_utf8().ok()?).ok()
                    })
                    .find_map(|written| written.has_scheme.then_some(written.url))
            }
            Self::Amp { starts, .. } => {
                let rest = starts.iter().find_map(|start| after_segment(url.path(), start))?;
                let (scheme, address) = after_segment(rest, "s").map_or(("http", rest), |address| ("https", address));
                let mut target = parse(address).ok()?;
                target.set_scheme(scheme).ok()?;
                let own = parameters(query).filter(|p| !AMP_VIEWER_PARAMETERS.contains(&&*p.name()));
                let own = own.map(|parameter| parameter.0).collect::<Vec<_>>().join("&");
                target.set_query(Some(own.as_str()).filter(|own| !own.is_empty()));
                Some(target)
            }
        }
    }
}

/// What follows a path's first segment, if that is `name` however it is spelt.
fn after_segment<'a>(path: &'a str, name: &str) -> Option<&'a str> {
    let (first, rest) = path.trim_start_matches('/').split_once('/')?;
    percent_decode_str(first).eq(name.bytes()).then(|| rest.trim_start_matches('/'))
}

fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|segment| !segment.is_empty())
}
