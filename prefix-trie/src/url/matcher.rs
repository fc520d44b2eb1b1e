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
    /// Tells it from other matchers, but not from its clones.
    pub(super) number: u64,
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

impl Outcome<'_> {
    #[inline]
    pub(super) fn first_entity(self) -> Option<usize> {
        match self {
            Self::Matched(claim) => Some(claim.first()),
            _ => None,
        }
    }
}

/// An [`Outcome`] that fits in a register.
#[derive(Clone, Copy)]
pub(super) enum Answer {
    Matched(Owner),
    Unmatched,
    ShortLink,
    Unreadable,
    Empty,
}

impl Answer {
    #[inline(always)]
    pub fn new(owner: Option<Owner>, is_short_link: impl FnOnce() -> bool) -> Self {
        match owner {
            Some(owner) => Self::Matched(owner),
            None if is_short_link() => Self::ShortLink,
            None => Self::Unmatched,
        }
    }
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
        std::iter::once(self.first)
            .chain(self.others.iter().copied())
            .map(|entity| entity as usize)
    }
}

impl UrlMatcher {
    /// A matcher under the default rules, where each prefix's entity is its position.
    pub fn new(prefixes: impl IntoIterator<Item: AsRef<str>>) -> Result<Self, Error> {
        let mut builder = Self::builder(Rules::default());
        let prefixes = prefixes.into_iter();
        builder.reserve(prefixes.size_hint().0);
        match builder.add_each(prefixes.zip(0..)).into_iter().next() {
            Some((_, _, error)) => Err(error),
            None => Ok(builder.build()),
        }
    }

    /// Starts a matcher with other rules, or with several prefixes to an entity.
    pub fn builder(rules: Rules) -> UrlMatcherBuilder {
        UrlMatcherBuilder::new(rules)
    }

    /// The entity that a URL belongs to; of several that claim the winning prefix, the first.
    #[inline]
    pub fn find(&self, url: &str) -> Option<usize> {
        self.lookup(url).first_entity()
    }

    /// As [`find`](Self::find), for a crawler: the entity whose own page a request for this URL would give. A copy
    /// or a login link does not count for the page that it names.
    pub fn find_live(&self, url: &str) -> Option<usize> {
        let key = Key::live(url, self.rules()).ok()?;
        let as_written = || self.longest(&Key::as_written(url, self.rules()).ok()?);
        let owner = self.longest(&key).or_else(|| key.is_rewritten().then(as_written)?);
        owner.map(|owner| self.claim(owner).first())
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

    /// Apart from the fast path, whose key can then stay in registers.
    #[inline(never)]
    pub(super) fn read_and_answer(&self, url: &str) -> Answer {
        let key = match Key::new(url, self.rules()) {
            Ok(key) => key,
            Err(linkweave_lru::Error::Empty) => return Answer::Empty,
            Err(_) => return Answer::Unreadable,
        };
        let owner = match &self.given {
            _ if self.rules().strict => self.longest(&key),
            Some(given) => self.as_in_corpus(url, given),
            None => self.best_of_readings(url, &key),
        };
        Answer::new(owner, || key.is_short_link())
    }

    #[inline(always)]
    fn longest(&self, key: &Key<'_>) -> Option<Owner> {
        walk::longest(&self.trie, key, self.rules(), self.has_rare_prefixes, None).map(|(&owner, _)| owner)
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
        match owner.get() {
            Ok(first) => Claim { first, others: &[] },
            Err(conflict) => {
                let entities = &self.conflicts[conflict].entities;
                Claim {
                    first: entities[0],
                    others: &entities[1..],
                }
            }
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
