//! Reads prefixes, then URLs to compare with them.

use crate::domain::is_public_suffix;
use crate::sites::{SLOT_COUNT, slot_of};
use crate::{Error, Key, Prefix, Rules};

/// Makes [`Prefix`]es, and then [`Key`]s that are right for comparing with those prefixes, and faster to make.
///
/// Whether `www.` may be dropped is a question for the Public Suffix List, and a seventh of the cost of a
/// match. The answer matters only under a suffix that some prefix has, so the reader notes those, and
/// asks about no other.
#[derive(Debug, Clone)]
pub struct KeyReader {
    rules: Rules,
    suffixes_met: Box<[bool; SLOT_COUNT]>,
}

impl Default for KeyReader {
    fn default() -> Self {
        Self::new(Rules::default())
    }
}

impl KeyReader {
    /// A reader that has met no prefix.
    pub fn new(rules: Rules) -> Self {
        Self { rules, suffixes_met: Box::new([false; SLOT_COUNT]) }
    }

    /// The rules that it follows.
    #[inline]
    pub fn rules(&self) -> Rules {
        self.rules
    }

    /// Reads a prefix.
    pub fn prefix(&mut self, text: &str) -> Result<Prefix, Error> {
        Prefix::read(text, self.rules, |host| {
            for ending in std::iter::successors(Some(host), |name| Some(name.split_once('.')?.1)) {
                let met = &mut self.suffixes_met[slot_of(ending.as_bytes())];
                *met = *met || is_public_suffix(ending);
            }
        })
    }

    /// The key of a plain URL. For any other text, use [`Key::parsed`].
    #[inline(always)]
    pub fn plain_key<'a>(&self, text: &'a str) -> Option<Key<'a>> {
        Key::plain(text, self.rules, |name| self.suffixes_met[slot_of(name.as_bytes())] && is_public_suffix(name))
    }
}
