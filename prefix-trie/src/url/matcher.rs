//! The matcher, and how it answers for one URL.

use hashbrown::HashSet;
use linkweave_lru::{Key, KeyReader, Rules};

use super::map::PrefixMap;
use super::outcome::{Answer, Claim, Conflict, Outcome};
use super::owner::{Claimants, Owner};
use super::readings::Readings;
use super::walk::{self, Parameters};
use crate::PrefixTrie;

/// Finds the entity whose prefix is the longest that a URL begins with.
///
/// Only whole stems match, a bare host covers its subdomains, and spelling never matters. By default
/// neither do the scheme, the port and `www.`; see [`Rules`]. A plain URL is matched with no allocation.
///
/// ```
/// use linkweave_prefix_trie::UrlMatcher;
///
/// let matcher = UrlMatcher::new(["lemonde.fr", "lemonde.fr/economie"])?;
/// assert_eq!(matcher.find("https://www.lemonde.fr/economie/article.html"), Some(1));
/// assert_eq!(matcher.find("https://www.lemonde.fr/economie-francaise"), Some(0));
/// assert_eq!(matcher.find("https://lemonde.fr.example.org"), None);
/// # Ok::<(), linkweave_prefix_trie::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct UrlMatcher {
    pub(super) trie: PrefixTrie<Owner>,
    pub(super) conflicts: Vec<Conflict>,
    pub(super) reader: KeyReader,
    pub(super) parameters: Parameters,
    /// If the prefixes are a corpus's: those that its user gave, each with its specificity.
    pub(super) given: Option<PrefixMap<usize>>,
    /// Identifies the matcher to the threads that remember hosts for it. Its clones have the same number.
    pub(super) number: u64,
}

impl UrlMatcher {
    /// The entity that a URL belongs to. If several claim the winning prefix, it is the first of them.
    #[inline]
    pub fn find(&self, url: &str) -> Option<usize> {
        self.lookup(url).first_entity()
    }

    /// As [`find`](Self::find), for a crawler: the entity whose own page a request for this URL would give. A copy
    /// or a login link does not count for the page that it names.
    pub fn find_live(&self, url: &str) -> Option<usize> {
        let key = Key::live(url, self.rules()).ok()?;
        let mut owner = self.longest(&key);
        if owner.is_none() && key.is_rewritten() {
            owner = self.longest(&Key::as_written(url, self.rules()).ok()?);
        }
        Some(self.claim(owner?).first())
    }

    /// Every entity that claims a URL's winning prefix, or why there is none.
    #[inline]
    pub fn lookup(&self, url: &str) -> Outcome<'_> {
        self.outcome(self.answer(url))
    }

    #[inline(never)]
    pub(super) fn answer(&self, url: &str) -> Answer {
        match self.reader.plain_key(url) {
            Some(key) => Answer::new(self.longest(&key), || key.is_short_link()),
            None => self.read_and_answer(url),
        }
    }

    /// The slow path. It is a function of its own so that the fast path's key can stay in registers.
    #[inline(never)]
    pub(super) fn read_and_answer(&self, url: &str) -> Answer {
        let key = match Key::new(url, self.rules()) {
            Ok(key) => key,
            Err(linkweave_lru::Error::Empty) => return Answer::Empty,
            Err(_) => return Answer::Unreadable,
        };
        let readings = Readings {
            trie: &self.trie,
            reader: &self.reader,
            parameters: self.parameters,
        };
        let owner = if self.rules().strict {
            self.longest(&key)
        } else if let Some(given) = &self.given {
            readings.owner_in_corpus(url, given)
        } else {
            readings.owner(url, &key)
        };
        Answer::new(owner, || key.is_short_link())
    }

    #[inline(always)]
    fn longest(&self, key: &Key<'_>) -> Option<Owner> {
        walk::longest(&self.trie, key, self.rules(), self.parameters, None).map(|found| *found.value)
    }

    #[inline(always)]
    pub(super) fn outcome(&self, answer: Answer) -> Outcome<'_> {
        match answer {
            Answer::Matched(owner) => Outcome::Matched(self.claim(owner)),
            Answer::Unmatched => Outcome::Unmatched,
            Answer::ShortLink => Outcome::ShortLink,
            Answer::Unreadable => Outcome::Unreadable,
            Answer::Empty => Outcome::Empty,
        }
    }

    #[inline(always)]
    fn claim(&self, owner: Owner) -> Claim<'_> {
        match owner.claimants() {
            Claimants::Entity(first) => Claim { first, others: &[] },
            Claimants::Conflict(position) => {
                let entities = &self.conflicts[position].entities;
                Claim {
                    first: entities[0],
                    others: &entities[1..],
                }
            }
        }
    }

    /// The prefixes that more than one entity claims.
    pub fn conflicts(&self) -> impl Iterator<Item = &Conflict> {
        // Under strict rules, a prefix with no scheme is contested once for each scheme, but is reported once.
        let mut seen = HashSet::new();
        let mut distinct = Vec::new();
        for conflict in &self.conflicts {
            if conflict.entities.len() > 1 && seen.insert((&conflict.prefix, &conflict.entities)) {
                distinct.push(conflict);
            }
        }
        distinct.into_iter()
    }

    /// The rules that it follows.
    pub fn rules(&self) -> Rules {
        self.reader.rules()
    }
}
