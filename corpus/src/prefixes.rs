//! Prefixes as users write them, and as the file keeps them.

use linkweave_lru::{Boundary, Key, Lru, Prefix, Rules};
use linkweave_prefix_trie::PrefixMap;

use crate::error::{ArgumentFault, Result};

/// Stands for the prefix of the default rule.
pub(crate) const ANYWHERE: &str = "*";
/// The most path segments in a boundary that is offered to the user.
const MAX_OFFERED_SEGMENTS: usize = 20;

/// A URL's key under the default rules.
pub(crate) fn key(url: &str) -> Option<Key<'_>> {
    Key::new(url, Rules::default()).ok()
}

/// The keys that may decide a URL's entity: the usual one, that of a copy's original, and the URL as it is written.
pub(crate) fn readings(url: &str) -> impl Iterator<Item = Key<'_>> {
    let usual = key(url);
    let original = usual.as_ref().and_then(Key::original);
    let is_rewritten = usual.as_ref().is_some_and(Key::is_rewritten);
    let as_written = if is_rewritten {
        Key::as_written(url, Rules::default()).ok()
    } else {
        None
    };
    [usual, original, as_written].into_iter().flatten()
}

/// Reads a prefix as the file spells it.
pub(crate) fn stored_prefix(text: &str) -> Option<Prefix> {
    Prefix::stored(text, Rules::default()).ok()
}

/// Reads a stored prefix, but only if it has a tracker, a wrapper or a login link that this release would remove.
pub(crate) fn outdated_prefix(text: &str) -> Option<Prefix> {
    stored_prefix(text).filter(|prefix| !prefix.is_host() && Prefix::new(text, Rules::default()).as_ref() != Ok(prefix))
}

/// Reads a prefix as a user writes it. A host that others share, such as `github.io`, stands for itself alone unless it
/// is written `.github.io`. A fragment is dropped, as pages have none.
pub(crate) fn user_prefix(text: &str) -> Result<Prefix> {
    let unreadable = |cause| ArgumentFault::UnreadablePrefix {
        text: text.to_owned(),
        cause,
    };
    let prefix = Prefix::new(text, Rules::default()).map_err(unreadable)?;

    let text = text.trim();
    let address = text.split_once("://").map_or(text, |(_, address)| address);
    let is_whole_suffix =
        address.starts_with(['.', '*']) || (text.parse::<Lru>().is_ok() && !prefix.host().contains('.'));
    let is_ordinary_host = prefix.is_host() && !prefix.to_string().starts_with('.');
    if is_whole_suffix || prefix.is_host_only() || is_ordinary_host {
        return Ok(prefix);
    }

    let url = as_url(&prefix.to_string());
    let key = Key::new(&url, Rules::default()).map_err(unreadable)?;
    Ok(Boundary::Page.cut(&key))
}

/// Reads a prefix from another tool's export. The prefix keeps its parameters, even those now known to be trackers.
///
/// # Errors
///
/// [`ArgumentFault::UnreadablePrefix`] if the text is not a prefix.
pub fn exported_prefix(text: &str) -> Result<Prefix> {
    outdated_prefix(text).map_or_else(|| user_prefix(text), Ok)
}

/// The address at which a stored prefix begins.
pub(crate) fn as_url(prefix: &str) -> String {
    let address = prefix
        .strip_prefix("only:")
        .or_else(|| prefix.strip_prefix('.'))
        .unwrap_or(prefix);
    if address.contains("://") {
        address.to_owned()
    } else {
        format!("http://{address}")
    }
}

pub(crate) fn covers(prefix: &Prefix, key: &Key<'_>) -> bool {
    let mut map = PrefixMap::default();
    map.insert(prefix, ());
    map.longest(key).is_some()
}

/// The boundaries that a URL could have, from the widest to the narrowest.
pub(crate) fn cuts(key: &Key<'_>) -> Vec<Prefix> {
    let paths = (0..=key.tail().segments().count().min(MAX_OFFERED_SEGMENTS)).map(Boundary::Path);
    let mut cuts: Vec<_> = [Boundary::Domain]
        .into_iter()
        .chain(paths)
        .chain([Boundary::Page])
        .map(|rule| rule.cut(key))
        .collect();
    cuts.dedup();
    cuts
}

/// The boundaries that a URL or a prefix could have, from the widest to the narrowest.
pub fn boundaries_along(text: &str) -> Vec<Prefix> {
    let url = if key(text).is_some() {
        text.to_owned()
    } else {
        as_url(text)
    };
    key(&url).map(|key| cuts(&key)).unwrap_or_default()
}
