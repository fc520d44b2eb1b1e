//! Reads prefixes, then URLs to compare with them.

use std::fmt;

use crate::boundary::folder_of_index;
use crate::domain::is_public_suffix;
use crate::error::Error;
use crate::key::{Key, KeyStem, Post};
use crate::plain_host::{PlainHost, SplitUrl};
use crate::prefix::{Prefix, Source};
use crate::rules::Rules;
use crate::sites::{SLOT_COUNT, slot_of};
use crate::syntax::parts::cut;

/// Reads [`Prefix`]es, and then makes [`Key`]s faster than [`Key::new`] does. It is for those who write a matcher.
///
/// Its keys are right only for comparing with the prefixes that it has read. To know whether `www.` may be dropped,
/// one must ask the Public Suffix List, which is a seventh of the cost of a match. The answer matters only under a
/// suffix that some prefix has. So the reader notes those suffixes, and asks the list about no other.
#[derive(Clone)]
pub struct KeyReader {
    rules: Rules,
    /// By their hash, the public suffixes that the prefixes end in.
    suffixes_met: Box<[bool; SLOT_COUNT]>,
    has_met_post: bool,
}

impl fmt::Debug for KeyReader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("KeyReader")
            .field("rules", &self.rules)
            .finish_non_exhaustive()
    }
}

/// A prefix in a user's list, and what else it may stand for.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Listed {
    /// The prefix itself.
    pub prefix: Prefix,
    /// Its folder, if it ends in an index file such as `index.html` and the rules are not strict.
    pub folder: Option<Prefix>,
    /// The post that it is, which may have other addresses.
    pub post: Option<Post>,
}

impl Default for KeyReader {
    fn default() -> Self {
        Self::new(Rules::default())
    }
}

impl KeyReader {
    /// A reader that has met no prefix.
    pub fn new(rules: Rules) -> Self {
        Self {
            rules,
            suffixes_met: Box::new([false; SLOT_COUNT]),
            has_met_post: false,
        }
    }

    /// The rules that it follows.
    #[inline]
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// Reads a prefix.
    ///
    /// # Errors
    ///
    /// Fails if the text is not a prefix, as [`Prefix::new`] does.
    pub fn prefix(&mut self, text: &str) -> Result<Prefix, Error> {
        Ok(self.listed(text)?.prefix)
    }

    /// Reads a prefix of a user's list, with the folder or the post that it also stands for.
    ///
    /// # Errors
    ///
    /// Fails if the text is not a prefix, as [`Prefix::new`] does.
    pub fn listed(&mut self, text: &str) -> Result<Listed, Error> {
        self.read(text, Source::User)
    }

    /// Reads a [stored](Prefix::stored) prefix, which never stands for its folder.
    ///
    /// # Errors
    ///
    /// Fails if the text is not a prefix, as [`Prefix::new`] does.
    pub fn stored(&mut self, text: &str) -> Result<Listed, Error> {
        Ok(Listed {
            folder: None,
            ..self.read(text, Source::Stored)?
        })
    }

    fn read(&mut self, text: &str, source: Source) -> Result<Listed, Error> {
        let rules = self.rules;
        let mut folder = None;
        let mut post = None;
        let prefix = Prefix::read(text, rules, source, |prefix, key| {
            self.note_suffixes(key.host());
            if rules.strict || prefix.is_host() {
                return;
            }
            if may_end_in_index_file(prefix) {
                folder = folder_of_index(key);
            }
            post = key.post().filter(|post| is_whole(post, prefix));
        })?;
        self.has_met_post |= post.is_some();
        Ok(Listed { prefix, folder, post })
    }

    #[inline]
    fn note_suffixes(&mut self, host: &str) {
        let mut rest = Some(host);
        while let Some(ending) = rest {
            let is_met = &mut self.suffixes_met[slot_of(ending.as_bytes())];
            *is_met = *is_met || is_public_suffix(ending);
            rest = cut(ending, b'.').1;
        }
    }

    /// Whether any of its prefixes was a post.
    pub fn has_met_post(&self) -> bool {
        self.has_met_post
    }

    /// The key of a plain URL that counts for no other address. For any other text, use [`Key::new`].
    #[inline(always)]
    pub fn plain_key<'a>(&self, text: &'a str) -> Option<Key<'a>> {
        Key::plain(text, self.rules, self.has_met_post, |name| self.is_suffix(name))
    }

    /// What holds for all the URLs on this URL's host, and a key that has their labels. It gives `None` if the host is
    /// not plain.
    #[inline(always)]
    pub fn plain_host<'a>(&self, url: &SplitUrl<'a>) -> Option<(PlainHost, Key<'a>)> {
        let (key, written) = Key::of_plain_host(url.text, self.rules, |name| self.is_suffix(name))?;
        Some((PlainHost::new(url, written, &key, self.has_met_post), key))
    }

    #[inline(always)]
    fn is_suffix(&self, name: &str) -> bool {
        self.suffixes_met[slot_of(name.as_bytes())] && is_public_suffix(name)
    }
}

/// Whether the last segment begins like `index` or `default`. This spares nearly all prefixes a second reading.
fn may_end_in_index_file(prefix: &Prefix) -> bool {
    matches!(
        prefix.last_stem().and_then(KeyStem::segment),
        Some([b'i' | b'I' | b'd' | b'D', ..])
    )
}

/// Whether a prefix is all of a post, and not one of its photos or comments.
fn is_whole(post: &Post, prefix: &Prefix) -> bool {
    prefix.specificity() == post.specificity
}
