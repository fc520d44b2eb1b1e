//! Following a URL's stems down a trie of prefixes.

use linkweave_lru::{Key, Prefix, Rules, Scheme};

use crate::{Cursor, PrefixTrie};

/// The value of the longest prefix that the URL begins with, among the values that `accept` takes.
///
/// Unless `has_rare_prefixes`, no time is spent on two kinds of prefix: one for a host alone that is no blog portal, and
/// a stored one that has a tracker.
#[inline(always)]
pub(super) fn longest<'t, V>(
    trie: &'t PrefixTrie<V>,
    key: &Key<'_>,
    rules: Rules,
    has_rare_prefixes: bool,
    accept: impl Fn(&V) -> bool,
) -> Option<&'t V> {
    let mut walk = Walk { best: None, specificity: 0, best_specificity: 0, accept };
    walk.follow(trie.root(), key, rules, has_rare_prefixes);
    walk.best
}

/// As [`longest`] under the default rules, with the prefix's [specificity](Prefix::specificity).
pub(super) fn longest_and_specificity<'t, V>(
    trie: &'t PrefixTrie<V>,
    key: &Key<'_>,
    has_rare_prefixes: bool,
) -> Option<(&'t V, usize)> {
    let mut walk = Walk { best: None, specificity: 0, best_specificity: 0, accept: |_: &V| true };
    walk.follow(trie.root(), key, Rules::default(), has_rare_prefixes);
    Some((walk.best?, walk.best_specificity))
}

struct Walk<'t, V, F> {
    best: Option<&'t V>,
    /// That of the stems taken so far.
    specificity: usize,
    best_specificity: usize,
    accept: F,
}

impl<'t, V, F: Fn(&V) -> bool> Walk<'t, V, F> {
    /// Goes as far as any prefix does.
    #[inline(always)]
    fn follow(&mut self, mut at: Cursor<'t, V>, key: &Key<'_>, rules: Rules, has_rare_prefixes: bool) -> Option<()> {
        if rules.strict {
            at = at.child(Prefix::origin_stem(key.scheme().unwrap_or(Scheme::Http), key.port()))?;
        }
        for label in key.labels() {
            at = self.step(at, label)?;
        }
        if let Some(port) = key.port().filter(|_| !rules.strict) {
            at = self.step(at, &Prefix::port_stem(port))?;
        }
        if (has_rare_prefixes || key.is_blog_portal())
            && let Some(exact) = at.child(Prefix::HOST_ONLY)
        {
            self.consider(exact, self.specificity + 1);
        }
        let tail = key.tail();
        for segment in tail.segments() {
            at = self.step(at, &segment)?;
        }
        let mut stems = if has_rare_prefixes { tail.all_parameters() } else { tail.parameters() };
        stems.extend(tail.fragment().map(Vec::from));
        let (best, depth) = best_after_path(at, &stems, &self.accept)?;
        self.best = Some(best);
        self.best_specificity = self.specificity + 2 * depth;
        None
    }

    /// Takes one stem. Gives `None` where no longer prefix can match.
    #[inline(always)]
    fn step(&mut self, at: Cursor<'t, V>, stem: &[u8]) -> Option<Cursor<'t, V>> {
        let next = at.child(stem)?;
        self.specificity += 2;
        self.consider(next, self.specificity);
        (!next.is_leaf()).then_some(next)
    }

    #[inline(always)]
    fn consider(&mut self, at: Cursor<'t, V>, specificity: usize) {
        let value = at.value().filter(|value| (self.accept)(value));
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
