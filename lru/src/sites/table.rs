//! The compiled table of sites, and its index by name.

use super::lead::Lead;
use super::pattern::{Kind, Pattern, Piece};
use super::rule::{Action, Outcome, Rule};
use super::site::Site;
use super::slot::{SLOT_COUNT, slot_of};
use super::target::Encoding;
use crate::syntax::names::{Names, fits};

// This defines `SITES`, `ANY_HOST`, `TRACKING`, `DIGEST`, and `SLOTS`, an open-addressed index of the sites by name.
include!(concat!(env!("OUT_DIR"), "/sites.rs"));

/// A number that changes with the table of known sites. Store it beside the results of matching, and match
/// again when it differs.
pub const SITES_DIGEST: u64 = DIGEST;

/// Whether the table of known sites has a domain with this name before its suffix, as `blogspot.fr` has `blogspot`.
///
/// A host that has no such label is never read as a host of another domain.
#[inline]
pub fn is_known_site_name(label: &[u8]) -> bool {
    site_named(label, |_| true).is_some()
}

/// The first site that has this name before its suffix, and passes the test.
#[inline(always)]
pub(super) fn site_named(name: &[u8], is_wanted: impl Fn(&Site) -> bool) -> Option<&'static Site> {
    let mut slot = slot_of(name);
    while let Some(site) = SITES.get(usize::from(SLOTS[slot])) {
        if site.name.as_bytes() == name && is_wanted(site) {
            return Some(site);
        }
        slot = (slot + 1) % SLOT_COUNT;
    }
    None
}

/// The site at a position in the table.
#[inline]
pub(super) fn site_at(position: usize) -> Option<&'static Site> {
    SITES.get(position)
}

/// The entry for the hosts that have none of their own.
pub(crate) fn any_host() -> &'static Site {
    &ANY_HOST
}

/// Whether a tail may begin with `/@` or `/users/`, which name an account on any host. Every URL is tested, so this
/// looks only at the first bytes.
#[inline(always)]
pub(crate) fn may_name_a_user(tail: &str) -> bool {
    match tail.as_bytes().get(1) {
        Some(b'@' | b'/' | b'.') => true,
        Some(b'u') => tail.starts_with("/users/"),
        Some(b'%') => tail.starts_with("/%40"),
        _ => false,
    }
}

/// Whether a parameter only tracks visitors: on any site, or on the one that is given.
pub(crate) fn is_tracking(name: &[u8], site: Option<&Site>) -> bool {
    TRACKING.has(name) || site.is_some_and(|site| site.tracking.iter().any(|pattern| fits(name, pattern)))
}
