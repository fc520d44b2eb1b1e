//! Choosing among the addresses that one URL on a known site may count for.

use linkweave_lru::{Key, KeyReader, KeyStem};

use super::map::PrefixMap;
use super::owner::Owner;
use super::walk::{self, Found, HOST_ONLY_SPECIFICITY, Parameters, STEM_SPECIFICITY};
use crate::PrefixTrie;

/// The parts of a matcher that are needed to try each address of a URL. Its rules must not be strict.
pub(super) struct Readings<'m> {
    pub trie: &'m PrefixTrie<Owner>,
    pub reader: &'m KeyReader,
    pub parameters: Parameters,
}

impl<'m> Readings<'m> {
    /// The best match among the URL's usual spelling, the URL as it is written, and the original of a copy. `key` is
    /// the key of `url`.
    pub fn owner(&self, url: &str, key: &Key<'_>) -> Option<Owner> {
        let mut best = self.best_for_page(key);

        // A prefix such as `youtu.be` or `youtube.com/shorts` has no other spelling, and must go on matching.
        if key.is_rewritten()
            && let Ok(written) = Key::as_written(url, self.reader.rules())
            && let Some(found) = self.longest(&written)
            && found.specificity > specificity_of(best)
            && !is_portal_alone(&written, found)
        {
            best = Some(found);
        }

        if let Some(original) = key.original()
            && !key.is_named_by(specificity_of(best))
        {
            best = self.best_for_page(&original).or(best);
        }
        best.map(|found| *found.value)
    }

    /// The owner that a corpus would choose. `given` has the prefixes that its user gave, with their specificities.
    pub fn owner_in_corpus(&self, url: &str, given: &PrefixMap<usize>) -> Option<Owner> {
        let key = Key::in_corpus(url, |key| given.longest(key).copied().unwrap_or(0)).ok()?;
        self.longest(&key).map(|found| *found.value)
    }

    /// The longest prefix, unless another address of the post or of its author gives a closer one.
    fn best_for_page(&self, key: &Key<'_>) -> Option<Found<'m, Owner>> {
        let best = self.longest(key);
        if self.reader.has_met_post()
            && let Some(post) = key.post()
            && post.specificity >= specificity_of(best)
            && let Some(value) = self.trie.get(post.stems().map(KeyStem::opaque_bytes))
        {
            return Some(Found {
                value,
                specificity: post.specificity,
            });
        }

        for author in key.owners() {
            let Some(found) = self.longest(&author) else { continue };
            let names_author = found.specificity >= author.actor().specificity();
            if names_author && specificity_of(best) < key.actor().specificity() {
                return Some(found);
            }
        }
        best
    }

    fn longest(&self, key: &Key<'_>) -> Option<Found<'m, Owner>> {
        walk::longest(self.trie, key, self.reader.rules(), self.parameters, None)
    }
}

/// Whether the prefix is a blog host's own site, such as `only:tumblr.com`. That must not take `tumblr.com/ada`, which
/// is another address of a blog.
fn is_portal_alone(key: &Key<'_>, found: Found<'_, Owner>) -> bool {
    key.is_blog_portal() && found.specificity == STEM_SPECIFICITY * key.labels().count() + HOST_ONLY_SPECIFICITY
}

fn specificity_of(found: Option<Found<'_, Owner>>) -> usize {
    found.map_or(0, |found| found.specificity)
}
