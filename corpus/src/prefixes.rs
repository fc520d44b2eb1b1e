//! Prefixes as users write them, and as the file keeps them.

use linkweave_lru::words::quoted;
use linkweave_lru::{Boundary, Key, Lru, Prefix, Rules};
use linkweave_prefix_trie::PrefixMap;

use crate::error::{Error, Result};

/// Stands for the prefix of the default rule.
pub(crate) const ANYWHERE: &str = "*";

pub(crate) fn key(url: &str) -> Option<Key<'_>> {
    Key::new(url, Rules::default()).ok()
}

/// Each way in which a URL may be read to decide whose it is.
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

/// A prefix in the spelling that the file keeps.
pub(crate) fn stored(text: &str) -> Option<Prefix> {
    Prefix::stored(text, Rules::default()).ok()
}

/// A stored prefix, if it has a tracker, a wrapper or a login link that we would now take out.
pub(crate) fn outdated(text: &str) -> Option<Prefix> {
    stored(text).filter(|prefix| !prefix.is_host() && Prefix::new(text, Rules::default()).as_ref() != Ok(prefix))
}

/// A prefix as a user writes it. A host that others share, such as `github.io`, stands for itself alone unless
/// it is written `.github.io`. A fragment is dropped, as pages have none.
pub(crate) fn written(text: &str) -> Result<Prefix> {
    let unreadable = |cause| Error::Argument(format!("cannot read the prefix {}: {cause}", quoted(text)));
    let prefix = Prefix::new(text, Rules::default()).map_err(unreadable)?;
    let text = text.trim();
    let address = text.split_once("://").map_or(text, |(_, address)| address);
    let is_whole_suffix =
        address.starts_with(['.', '*']) || (text.parse::<Lru>().is_ok() && !prefix.host().contains('.'));
    if is_whole_suffix || prefix.is_host_only() || (prefix.is_host() && !prefix.to_string().starts_with('.')) {
        return Ok(prefix);
    }
    Ok(Boundary::Page.cut(&Key::new(&as_url(&prefix.to_string()), Rules::default()).map_err(unreadable)?))
}

/// A prefix as an export writes it. One with a parameter that is now known as a tracker keeps it.
pub fn exported_prefix(text: &str) -> Result<Prefix> {
    outdated(text).map_or_else(|| written(text), Ok)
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
    let paths = (0..=key.tail().segments().count().min(20)).map(Boundary::Path);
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
