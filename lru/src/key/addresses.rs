//! The other addresses that a URL on a known site may count for: its original, its author and its post.

use super::read::SPELLINGS;
use super::stem::KeyStem;
use super::{Key, STEM_SPECIFICITY};
use crate::domain::public_suffix;
use crate::sites::{Action, MAX_STEPS};

/// One post, photo or video. Its platform knows it by an id, whatever else its URL says.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Post {
    /// The platform's domain.
    pub platform: &'static str,
    /// The post's id there.
    pub id: String,
    /// The [specificity](crate::Prefix::specificity) of the prefix that ends where the URL has named the post.
    pub specificity: usize,
}

impl Post {
    /// Stems that are the same for every address of the post. No prefix begins with them, so posts and prefixes can
    /// share one trie.
    #[inline]
    pub fn stems(&self) -> impl Iterator<Item = KeyStem<'_>> {
        [
            KeyStem::POST,
            KeyStem::new(self.platform.as_bytes()),
            KeyStem::new(self.id.as_bytes()),
        ]
        .into_iter()
    }
}

impl Key<'_> {
    /// If this is a copy, such as the Wayback Machine's, the page that it is a copy of.
    pub fn original(&self) -> Option<Key<'static>> {
        if !self.known?.site.has_copies {
            return None;
        }
        let mut original = self.follow_once(&[Action::Copy])?.follow(SPELLINGS);
        for _ in 0..MAX_STEPS {
            match original.follow_once(&[Action::Copy]) {
                Some(inner) => original = inner.follow(SPELLINGS),
                None => return Some(original),
            }
        }
        None
    }

    /// Whether a prefix of this specificity, which the URL begins with, names the URL's site and not only its suffix.
    /// A copy belongs to such a prefix, and not to its original.
    pub fn is_named_by(&self, specificity: usize) -> bool {
        let suffix_labels = public_suffix(self.host()).split('.').count();
        specificity > STEM_SPECIFICITY * suffix_labels
    }

    /// Where the page would be in the accounts that may have made it: `github.com/ada` for `ada.github.io`.
    pub fn owners(&self) -> Vec<Key<'static>> {
        let mut owners = Vec::new();
        let Some(known) = self.known.filter(|known| !known.site.owners.is_empty()) else {
            return owners;
        };
        let tail = self.tail();
        let place = known.site.place(known.subdomain(self.host()), tail.text());
        for rule in known.site.owners {
            if let Some(next) = rule.apply(&place, self.host())
                && let Some(owner) = self.moved_to(next)
            {
                owners.push(owner.follow(SPELLINGS));
            }
        }
        owners
    }

    /// The post that the URL is in, on the platforms where a post has several addresses.
    pub fn post(&self) -> Option<Post> {
        let known = self.known.filter(|known| !known.site.posts.is_empty())?;
        let tail = self.tail();
        let place = known.site.place(known.subdomain(self.host()), tail.text());
        for (pattern, id_placeholder) in known.site.posts {
            let Some(captures) = pattern.captures(&place) else {
                continue;
            };
            let mut id = captures.get(*id_placeholder).to_owned();
            if self.rules.ignore_case {
                id.make_ascii_lowercase();
            }
            let stems = self.labels().count() + pattern.segments.len() + pattern.parameters.len();
            return Some(Post {
                platform: known.site.domain,
                id,
                specificity: STEM_SPECIFICITY * stems,
            });
        }
        None
    }
}
