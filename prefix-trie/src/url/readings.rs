//! Choosing among the addresses that one URL on a known site may count for.

use linkweave_lru::{Key, Post};

use super::{Owner, PrefixMap, UrlMatcher, walk};

/// A prefix that matches: its owner and its specificity.
type Found = Option<(Owner, usize)>;

/// Posts are kept among the prefixes, under a first stem that no host has.
pub(super) fn stems_of(post: &Post) -> [&[u8]; 3] {
    [b"#", post.platform.as_bytes(), post.id.as_bytes()]
}

impl UrlMatcher {
    /// Under the default rules. `key` is that of `url`.
    pub(super) fn best_of_readings(&self, url: &str, key: &Key<'_>) -> Option<Owner> {
        let mut best = self.best_for_page(key);
        if key.is_rewritten()
            && let Ok(written) = Key::as_written(url, self.rules())
            && let Some((owner, specificity)) = self.walk(&written)
        {
            // A prefix such as `youtu.be` or `youtube.com/shorts` has no other spelling, and must go on matching.
            // But a blog host's own site is not its blogs.
            let is_portal = written.is_blog_portal() && specificity == 2 * written.labels().count() + 1;
            if specificity > specificity_of(best) && !is_portal {
                best = Some((owner, specificity));
            }
        }
        if let Some(original) = key.original()
            && !key.is_named_by(specificity_of(best))
        {
            best = self.best_for_page(&original).or(best);
        }
        best.map(|(owner, _)| owner)
    }

    /// As the corpus would, in which the user gave these prefixes. Each has its specificity.
    pub(super) fn as_in_corpus(&self, url: &str, given: &PrefixMap<usize>) -> Option<Owner> {
        let key = Key::in_corpus(url, |key| given.longest(key).copied().unwrap_or(0)).ok()?;
        self.walk(&key).map(|(owner, _)| owner)
    }

    /// The longest prefix, unless another address of the post or of its author gives a closer one.
    fn best_for_page(&self, key: &Key<'_>) -> Found {
        let best = self.walk(key);
        if self.reader.has_met_post()
            && let Some(post) = key.post().filter(|post| post.specificity >= specificity_of(best))
            && let Some(&owner) = self.trie.get(stems_of(&post))
        {
            return Some((owner, post.specificity));
        }
        for author in key.owners() {
            let found = self.walk(&author);
            let names_author = found.is_some() && specificity_of(found) >= author.actor().specificity();
            if names_author && specificity_of(best) < key.actor().specificity() {
                return found;
            }
        }
        best
    }

    fn walk(&self, key: &Key<'_>) -> Found {
        walk::longest(&self.trie, key, self.rules(), self.has_rare_prefixes, None)
            .map(|(&owner, specificity)| (owner, specificity))
    }
}

fn specificity_of(found: Found) -> usize {
    found.map_or(0, |(_, specificity)| specificity)
}
