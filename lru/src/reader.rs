//! Reads prefixes, then URLs to compare with them.

use crate::boundary::folder_of_index;
use crate::domain::is_public_suffix;
use crate::parts::cut;
use crate::prefix::Source;
use crate::sites::{SLOT_COUNT, slot_of};
use crate::{Error, Key, PlainHost, Post, Prefix, Rules, SplitUrl};

/// Makes [`Prefix`]es, and then [`Key`]s that are right for comparing with those prefixes, and faster to make.
///
/// Whether `www.` may be dropped is a question for the Public Suffix List, and a seventh of the cost of a
/// match. The answer matters only under a suffix that some prefix has, so the reader notes those, and
/// asks about no other.
#[derive(Debug, Clone)]
pub struct KeyReader {
    rules: Rules,
    suffixes_met: Box<[bool; SLOT_COUNT]>,
    has_met_post: bool,
}

/// A prefix in a user's list, and what else it may stand for.
#[derive(Debug, Clone)]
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
    pub fn prefix(&mut self, text: &str) -> Result<Prefix, Error> {
        Ok(self.listed(text)?.prefix)
    }

    /// Reads a prefix of a user's list.
    pub fn listed(&mut self, text: &str) -> Result<Listed, Error> {
        self.read(text, Source::User)
    }

    /// Reads a [stored](Prefix::stored) prefix, which never stands for its folder.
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
            for ending in std::iter::successors(Some(key.host()), |name| cut(name, b'.').1) {
                let met = &mut self.suffixes_met[slot_of(ending.as_bytes())];
                *met = *met || is_public_suffix(ending);
            }
            if !rules.strict && !prefix.is_host() {
                // The last stem spares nearly all prefixes a second reading of their path.
                if let Some([b'/', b'i' | b'I' | b'd' | b'D', ..]) = prefix.last_stem() {
                    folder = folder_of_index(key);
                }
                post = key.post().filter(|post| is_whole(post, prefix));
            }
        })?;
        self.has_met_post |= post.is_some();
        Ok(Listed { prefix, folder, post })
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

    /// If a URL's host is plain, what holds for all the URLs on it, and a key whose labels are theirs.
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

/// Whether a prefix is all of a post, and not one of its photos or comments.
fn is_whole(post: &Post, prefix: &Prefix) -> bool {
    prefix.specificity() == post.specificity
}
