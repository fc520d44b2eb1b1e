//! The captures that an index lists, and the choice of those that are worth trying.

use url::Url;

use super::key::spelling_key;

/// How many more captures of a page are tried if the nearest one only redirects to another spelling.
const MAX_FALLBACKS: usize = 3;

/// One capture in an index.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Entry {
    pub url: Url,
    pub time: i64,
    /// A revisit, which only says that the page had not changed, has no status.
    pub status: Option<u16>,
    pub record: Option<RecordLocation>,
    /// The hash of the capture's body.
    pub digest: Option<Box<str>>,
}

/// Where a capture is in an archive's files.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct RecordLocation {
    pub file: String,
    pub offset: u64,
    pub length: u64,
}

impl Entry {
    /// An entry of which only the time is known.
    pub fn at(url: &Url, time: i64) -> Self {
        Self {
            url: url.clone(),
            time,
            status: None,
            record: None,
            digest: None,
        }
    }

    fn is_redirect(&self) -> bool {
        matches!(self.status, Some(300..400))
    }
}

/// Keeps the captures of one page that are worth trying, in the order in which to try them.
///
/// The nearest to `time` comes first. A few more follow, none of which is a redirect.
pub(crate) fn keep_best(entries: &mut Vec<Entry>, time: i64) {
    entries.sort_by_cached_key(|entry| (entry.time.abs_diff(time), entry.is_redirect(), entry.url.clone()));
    entries.dedup();
    if entries.len() > 1 {
        let fallbacks = entries.split_off(1).into_iter().filter(|entry| !entry.is_redirect());
        entries.extend(fallbacks.take(MAX_FALLBACKS));
    }
    entries.shrink_to_fit();
}

/// Like [`keep_best`], but keeps only captures of this spelling of the page, if any of those is not a redirect.
pub(crate) fn keep_best_for(entries: &mut Vec<Entry>, url: &Url, time: i64) {
    let wanted = spelling_key(url);
    let has_wanted_spelling = |entry: &Entry| spelling_key(&entry.url) == wanted;
    if entries
        .iter()
        .any(|entry| !entry.is_redirect() && has_wanted_spelling(entry))
    {
        entries.retain(has_wanted_spelling);
    }
    keep_best(entries, time);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_nearest_is_tried_first_and_then_those_that_are_no_redirects() {
        let entry = |time, status| Entry {
            status,
            ..Entry::at(&"http://a.example/".parse().unwrap(), time)
        };
        let mut entries = vec![
            entry(1, Some(200)),
            entry(9, Some(301)),
            entry(12, Some(301)),
            entry(14, None),
        ];
        keep_best(&mut entries, 10);
        assert_eq!(entries.iter().map(|entry| entry.time).collect::<Vec<_>>(), [9, 14, 1]);
    }
}
