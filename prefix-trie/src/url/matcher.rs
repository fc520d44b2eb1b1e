use hashbrown::HashSet;
use linkweave_lru::{Key, KeyReader, Rules};

use super::{Conflict, Error, Owner, PrefixMap, UrlMatcherBuilder, walk};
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
    pub(super) has_rare_prefixes: bool,
    /// If the prefixes are a corpus's, those that its user gave.
    pub(super) given: Option<PrefixMap<usize>>,
}

/// What became of a URL.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome<'m> {
    /// A prefix matches.
    Matched(Claim<'m>),
    /// No prefix matches.
    Unmatched,
    /// No prefix matches, but the link is on a shortener and might match once resolved.
    ShortLink,
    /// The text is not a web URL.
    Unreadable,
    /// There is no text.
    Empty,
}

/// The entities that claim the winning prefix: nearly always one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Claim<'m> {
    first: u32,
    others: &'m [u32],
}

impl Claim<'_> {
    /// The entity that claimed the prefix first.
    #[inline]
    pub fn first(self) -> usize {
        self.first as usize
    }

    /// Every claimant, each once.
    #[inline]
    pub fn entities(self) -> impl Iterator<Item = usize> {
        std::iter::once(self.first).chain(self.others.iter().copied()).map(|entity| entity as usize)
    }
}

impl UrlMatcher {
    /// A matcher under the default rules, where each prefix's entity is its position.
    pub fn new(prefixes: impl IntoIterator<Item: AsRef<str>>) -> Result<Self, Error> {
        let mut builder = Self::builder(Rules::default());
        prefixes.into_iter().enumerate().try_for_each(|(position, prefix)| builder.add(prefix.as_ref(), position))?;
        Ok(builder.build())
    }

    /// Starts a matcher with other rules, or with several prefixes to an entity.
    pub fn builder(rules: Rules) -> UrlMatcherBuilder {
        UrlMatcherBuilder::new(rules)
    }

    /// The entity that a URL belongs to; of several that claim the winning prefix, the first.
    #[inline]
    pub fn find(&self, url: &str) -> Option<usize> {
        match self.lookup(url) {
            Outcome::Matched(claim) => Some(claim.first()),
            _ => None,
        }
    }

    /// As [`find`](Self::find), for a crawler: the entity whose own page a request for this URL would give. A copy
    /// or a login link does not count for the page that it names.
    pub fn find_live(&self, url: &str) -> Option<usize> {
        let key = Key::live(url, self.rules()).ok()?;
        let as_written = || self.longest(&Key::as_written(url, self.rules()).ok()?);
        let owner = self.longest(&key).or_else(|| key.is_rewritten().then(as_written)?);
        match self.outcome(owner, &key) {
            Outcome::Matched(claim) => Some(claim.first()),
            _ => None,
        }
    }

    /// Every entity that claims a URL's winning prefix, or why there is none.
    pub fn lookup(&self, url: &str) -> Outcome<'_> {
        match self.reader.plain_key(url) {
            Some(key) => self.outcome(self.longest(&key), &key),
            None => self.read_and_lookup(url),
        }
    }

    /// Apart from the fast path, whose key can then stay in registers.
    #[cold]
    fn read_and_lookup(&self, url: &str) -> Outcome<'_> {
        match Key::new(url, self.rules()) {
            Ok(key) if self.rules().strict => self.outcome(self.longest(&key), &key),
            Ok(key) => match &self.given {
                Some(given) => self.outcome(self.as_in_corpus(url, given), &key),
                None => self.outcome(self.best_of_readings(url, &key), &key),
            },
            Err(linkweave_lru::Error::Empty) => Outcome::Empty,
            Err(_) => Outcome::Unreadable,
        }
    }

    #[inline(always)]
    fn longest(&self, key: &Key<'_>) -> Option<Owner> {
        walk::longest(&self.trie, key, self.rules(), self.has_rare_prefixes, |_| true).copied()
    }

    #[inline(always)]
    fn outcome(&self, owner: Option<Owner>, key: &Key<'_>) -> Outcome<'_> {
        match owner.map(Owner::get) {
            Some(Ok(first)) => Outcome::Matched(Claim { first, others: &[] }),
            Some(Err(conflict)) => {
                let entities = &self.conflicts[conflict].entities;
                Outcome::Matched(Claim { first: entities[0], others: &entities[1..] })
            }
            None if key.is_short_link() => Outcome::ShortLink,
            None => Outcome::Unmatched,
        }
    }

    /// The prefixes that more than one entity claims.
    pub fn conflicts(&self) -> impl Iterator<Item = &Conflict> {
        // Under strict rules a prefix with no scheme is contested once for each scheme.
        let mut seen = HashSet::new();
        self.conflicts
            .iter()
            .filter(move |conflict| conflict.entities.len() > 1 && seen.insert((&conflict.prefix, &conflict.entities)))
    }

    /// The rules that it follows.
    pub fn rules(&self) -> Rules {
        self.reader.rules()
    }
}
