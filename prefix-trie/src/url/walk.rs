//! Following a URL's stems down a trie of prefixes.

use linkweave_lru::{Key, Prefix, Rules, Scheme, Tail};

use crate::{Cursor, PrefixTrie};

// A stem of each kind that follows a host.
const SEGMENT: &[u8] = b"/a";
const PARAMETER: &[u8] = b"&a";
const FRAGMENT: &[u8] = b"#a";

/// Which values count, if not all.
pub(super) type Filter<'f, V> = Option<&'f dyn Fn(&V) -> bool>;

/// The value of the longest prefix that the URL begins with, among the values that `accept` takes, and that prefix's
/// [specificity](Prefix::specificity).
///
/// With `has_rare_prefixes`, a prefix may have a tracker or a session id, as a stored one can.
#[inline(always)]
pub(super) fn longest<'t, V>(
    trie: &'t PrefixTrie<V>,
    key: &Key<'_>,
    rules: Rules,
    has_rare_prefixes: bool,
    accept: Filter<'_, V>,
) -> Option<(&'t V, usize)> {
    let mut walk = Walk::new(trie.root(), accept);
    if walk.follow_host(key, rules) {
        walk.follow_tail(&key.tail(), has_rare_prefixes);
    }
    Some((walk.best?, walk.best_specificity))
}

/// One URL's way down. Each method that takes it further tells whether a longer prefix may still match.
pub(super) struct Walk<'t, 'f, V> {
    pub at: Cursor<'t, V>,
    pub best: Option<&'t V>,
    /// That of the stems taken so far.
    specificity: usize,
    best_specificity: usize,
    accept: Filter<'f, V>,
}

impl<'t, 'f, V> Walk<'t, 'f, V> {
    #[inline(always)]
    pub fn new(at: Cursor<'t, V>, accept: Filter<'f, V>) -> Self {
        Self {
            at,
            best: None,
            specificity: 0,
            best_specificity: 0,
            accept,
        }
    }

    /// Takes all that comes before the path.
    #[inline(always)]
    pub fn follow_host(&mut self, key: &Key<'_>, rules: Rules) -> bool {
        if rules.strict {
            let origin = Prefix::origin_stem(key.scheme().unwrap_or(Scheme::Http), key.port());
            let Some(next) = self.at.child(origin) else {
                return false;
            };
            self.at = next;
        }
        if !self.follow(key.labels()) {
            return false;
        }
        if let Some(port) = key.port().filter(|_| !rules.strict)
            && !self.step(&Prefix::port_stem(port))
        {
            return false;
        }
        if self.at.may_have_child_like(&[Prefix::HOST_ONLY])
            && let Some(exact) = self.at.child(Prefix::HOST_ONLY)
        {
            self.consider(exact, self.specificity + 1);
        }
        self.at.may_have_child_like(&[SEGMENT, PARAMETER, FRAGMENT])
    }

    /// Takes all that follows the host.
    #[inline(always)]
    pub fn follow_tail(&mut self, tail: &Tail<'_>, has_rare_prefixes: bool) {
        if self.follow(tail.segments()) && self.may_take_query() {
            self.follow_query(tail, has_rare_prefixes);
        }
    }

    #[inline(always)]
    pub fn follow(&mut self, stems: impl Iterator<Item: AsRef<[u8]>>) -> bool {
        for stem in stems {
            if !self.step(stem.as_ref()) {
                return false;
            }
        }
        true
    }

    /// Whether some prefix may have a query or a fragment here.
    #[inline(always)]
    pub fn may_take_query(&self) -> bool {
        self.at.may_have_child_like(&[PARAMETER, FRAGMENT])
    }

    #[inline(always)]
    fn step(&mut self, stem: &[u8]) -> bool {
        let Some(child) = self.at.child(stem) else { return false };
        self.at = child;
        self.specificity += 2;
        self.consider(child, self.specificity);
        !child.is_leaf()
    }

    /// Takes the fragment too.
    #[inline(always)]
    fn follow_query(&mut self, tail: &Tail<'_>, has_rare_prefixes: bool) {
        let mut stems = if has_rare_prefixes {
            tail.all_parameters()
        } else {
            tail.parameters()
        };
        stems.extend(tail.fragment().map(Vec::from));
        if let Some((best, depth)) = best_after_path(self.at, &stems, |value| self.accepts(value)) {
            self.best = Some(best);
            self.best_specificity = self.specificity + 2 * depth;
        }
    }

    #[inline(always)]
    fn accepts(&self, value: &V) -> bool {
        self.accept.is_none_or(|accept| accept(value))
    }

    #[inline(always)]
    fn consider(&mut self, at: Cursor<'t, V>, specificity: usize) {
        let value = at.value().filter(|value| self.accepts(value));
        self.best = value.or(self.best);
        if value.is_some() {
            self.best_specificity = specificity;
        }
    }
}

/// Among prefixes with the URL's whole path, the one with the most parameters and fragment that the URL has,
/// and how many those are.
///
/// Prefixes list their parameters sorted, so each is a subsequence of the URL's. Going depth first in
/// that order, and keeping only a strictly longer match, gives ties to the parameters that sort first.
fn best_after_path<'t, V>(
    path_end: Cursor<'t, V>,
    stems: &[Vec<u8>],
    accept: impl Fn(&V) -> bool,
) -> Option<(&'t V, usize)> {
    if stems.is_empty() {
        return None;
    }
    let (mut best, mut best_depth) = (None, 0);
    let mut pending = vec![(path_end, 0, 0)];
    while let Some((at, depth, next_stem)) = pending.pop() {
        if depth > best_depth && at.value().is_some_and(&accept) {
            (best, best_depth) = (at.value(), depth);
        }
        if !at.is_leaf() {
            let further = (next_stem..stems.len()).rev();
            pending.extend(further.filter_map(|index| Some((at.child(&stems[index])?, depth + 1, index + 1))));
        }
    }
    Some((best?, best_depth))
}
