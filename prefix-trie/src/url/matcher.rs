use hashbrown::HashSet;
use linkweave_lru::{Key, Prefix, Rules, Scheme, Tail};

use super::{Conflict, Error, Owner, UrlMatcherBuilder};
use crate::{Cursor, PrefixTrie};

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
    pub(super) rules: Rules,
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
    /// The entity matched; of several, the first.
    #[inline]
    pub fn entity(self) -> Option<usize> {
        match self {
            Self::Matched(claim) => Some(claim.first()),
            _ => None,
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
        self.lookup(url).entity()
    }

    /// Every entity that claims a URL's winning prefix, or why there is none.
    pub fn lookup(&self, url: &str) -> Outcome<'_> {
        let key = match Key::new(url, self.rules) {
            Ok(key) => key,
            Err(error) => return failure(&error),
        };
        let mut best = None;
        if let Some(at) = self.walk_host(&key, &mut best) {
            walk_tail(at, &key.tail(), &mut best);
        }
        self.outcome(&key, best)
    }

    /// Appends what [`lookup`](Self::lookup) gives for each URL. With more prefixes than the processor's cache
    /// holds this is faster, since the URLs of a run wait for memory together.
    pub fn lookup_many<'m, 'u>(&'m self, urls: impl IntoIterator<Item = &'u str>, outcomes: &mut Vec<Outcome<'m>>) {
        const RUN: usize = 64;
        let (mut urls, edges) = (urls.into_iter(), &self.trie.edges);
        let (mut keys, mut hashes) = (Vec::with_capacity(RUN), Vec::with_capacity(4 * RUN));
        loop {
            keys.clear();
            hashes.clear();
            for url in urls.by_ref().take(RUN) {
                keys.push(Key::new(url, self.rules));
                if let Some(Ok(key)) = keys.last() {
                    let mut hash = self.origin(key).map_or(0, |origin| edges.hash(0, &origin));
                    for label in key.labels().take(3) {
                        hash = edges.hash(hash, label);
                        hashes.push(hash);
                    }
                }
            }
            if keys.is_empty() {
                return;
            }
            edges.prefetch(&hashes);

            hashes.clear();
            let (mut bests, mut tails) = ([None; RUN], Vec::with_capacity(RUN));
            for (key, best) in keys.iter().zip(&mut bests) {
                let Ok(key) = key else { continue };
                let Some(at) = self.walk_host(key, best) else { continue };
                let (tail, mut hash) = (key.tail(), at.hash);
                for segment in tail.segments().take(2) {
                    hash = edges.hash(hash, &segment);
                    hashes.push(hash);
                }
                tails.push((at, tail, best));
            }
            edges.prefetch(&hashes);

            for (at, tail, best) in tails {
                walk_tail(at, &tail, best);
            }
            let outcome =
                |(key, best): (&Result<_, _>, _)| key.as_ref().map_or_else(failure, |key| self.outcome(key, best));
            outcomes.extend(keys.iter().zip(bests).map(outcome));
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
        self.rules
    }

    #[inline(always)]
    fn origin(&self, key: &Key<'_>) -> Option<[u8; 3]> {
        self.rules.strict.then(|| Prefix::origin_stem(key.scheme().unwrap_or(Scheme::Http), key.port()))
    }

    /// Follows the host, leaving the last owner met in `best`. Gives the position after it if prefixes go on from there.
    #[inline(always)]
    fn walk_host(&self, key: &Key<'_>, best: &mut Option<Owner>) -> Option<Cursor<'_, Owner>> {
        let mut at = self.trie.root();
        if let Some(origin) = self.origin(key) {
            at = at.child(origin)?;
        }
        for label in key.labels() {
            at = step(at, label, best)?;
        }
        if let Some(port) = key.port().filter(|_| !self.rules.strict) {
            at = step(at, &Prefix::port_stem(port), best)?;
        }
        if key.is_blog_portal() {
            step(at, Prefix::HOST_ONLY, best);
        }
        Some(at)
    }

    #[inline(always)]
    fn outcome(&self, key: &Key<'_>, best: Option<Owner>) -> Outcome<'_> {
        match best.map(Owner::get) {
            Some(Ok(first)) => Outcome::Matched(Claim { first, others: &[] }),
            Some(Err(conflict)) => {
                let entities = &self.conflicts[conflict].entities;
                Outcome::Matched(Claim { first: entities[0], others: &entities[1..] })
            }
            None if key.is_short_link() => Outcome::ShortLink,
            None => Outcome::Unmatched,
        }
    }
}

fn failure<'m>(error: &linkweave_lru::Error) -> Outcome<'m> {
    if matches!(error, linkweave_lru::Error::Empty) { Outcome::Empty } else { Outcome::Unreadable }
}

#[inline(always)]
fn walk_tail(mut at: Cursor<'_, Owner>, tail: &Tail<'_>, best: &mut Option<Owner>) {
    for segment in tail.segments() {
        let Some(next) = step(at, &segment, best) else { return };
        at = next;
    }
    *best = best_after_path(at, tail).or(*best);
}

/// Takes one stem. Gives `None` where no longer prefix can match.
#[inline(always)]
fn step<'t>(at: Cursor<'t, Owner>, stem: &[u8], best: &mut Option<Owner>) -> Option<Cursor<'t, Owner>> {
    let next = at.child(stem)?;
    *best = next.value().copied().or(*best);
    (!next.is_leaf()).then_some(next)
}

/// Among prefixes with the URL's whole path, the one with the most parameters and fragment that the URL has.
///
/// Prefixes list their parameters sorted, so each is a subsequence of the URL's. Going depth first in
/// that order, and keeping only a strictly longer match, gives ties to the parameters that sort first.
fn best_after_path(path_end: Cursor<'_, Owner>, tail: &Tail<'_>) -> Option<Owner> {
    let mut stems = tail.parameters();
    stems.extend(tail.fragment().map(Vec::from));
    if stems.is_empty() {
        return None;
    }
    let (mut best, mut best_depth) = (None, 0);
    let mut pending = vec![(path_end, 0, 0)];
    while let Some((at, depth, next_stem)) = pending.pop() {
        if depth > best_depth && at.value().is_some() {
            (best, best_depth) = (at.value().copied(), depth);
        }
        if !at.is_leaf() {
            let further = (next_stem..stems.len()).rev();
            pending.extend(further.filter_map(|index| Some((at.child(&stems[index])?, depth + 1, index + 1))));
        }
    }
    best
}
