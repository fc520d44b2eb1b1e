//! Following a URL's stems down a trie of prefixes.

use linkweave_lru::{Key, KeyStem, OriginStem, Rules, Scheme, Tail, TailStem};

use crate::{Cursor, PrefixTrie};

// What a stem adds to a prefix's specificity, as `Prefix::specificity` defines it.
pub(super) const STEM_SPECIFICITY: usize = 2;
pub(super) const HOST_ONLY_SPECIFICITY: usize = 1;

const HOST_ONLY: &[u8] = KeyStem::HOST_ONLY.opaque_bytes();

// A stem of each kind that follows a host.
const SEGMENT: &[u8] = KeyStem::SAMPLE_SEGMENT.opaque_bytes();
const PARAMETER: &[u8] = KeyStem::SAMPLE_PARAMETER.opaque_bytes();
const FRAGMENT: &[u8] = KeyStem::SAMPLE_FRAGMENT.opaque_bytes();

/// Which values count. With `None`, all do.
pub(super) type Filter<'f, V> = Option<&'f dyn Fn(&V) -> bool>;

/// Which of a URL's parameters are compared with the prefixes.
#[derive(Debug, Clone, Copy, Default)]
pub(super) enum Parameters {
    /// Trackers and session ids are left out, because no prefix has any.
    #[default]
    Meaningful,
    /// Trackers and session ids too, because a stored prefix may have them.
    All,
}

/// A prefix that a URL begins with.
#[derive(Clone, Copy)]
pub(super) struct Found<'t, V> {
    pub value: &'t V,
    pub specificity: usize,
}

/// The longest prefix that the URL begins with, among those whose values `accept` takes.
#[inline(always)]
pub(super) fn longest<'t, V>(
    trie: &'t PrefixTrie<V>,
    key: &Key<'_>,
    rules: Rules,
    parameters: Parameters,
    accept: Filter<'_, V>,
) -> Option<Found<'t, V>> {
    let mut walk = Walk::new(trie.root(), accept);
    if walk.follow_host(key, rules) {
        walk.follow_tail(&key.tail(), parameters);
    }
    Some(Found {
        value: walk.best?,
        specificity: walk.best_specificity,
    })
}

/// One URL's way down the trie. A method that returns a `bool` tells whether a longer prefix may still match.
pub(super) struct Walk<'t, 'f, V> {
    pub at: Cursor<'t, V>,
    /// The value of the longest prefix so far.
    pub best: Option<&'t V>,
    /// The specificity of the stems taken so far.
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
            let origin = OriginStem::scheme_and_port(key.scheme().unwrap_or(Scheme::Http), key.port());
            let Some(next) = self.at.child(origin.as_stem().opaque_bytes()) else {
                return false;
            };
            self.at = next;
        }
        if !self.follow(key.labels()) {
            return false;
        }
        if let Some(port) = key.port()
            && !rules.strict
            && !self.step(OriginStem::port(port).as_stem())
        {
            return false;
        }

        if self.at.may_have_child_like(&[HOST_ONLY])
            && let Some(exact) = self.at.child(HOST_ONLY)
        {
            self.consider(exact, self.specificity + HOST_ONLY_SPECIFICITY);
        }
        self.at.may_have_child_like(&[SEGMENT, PARAMETER, FRAGMENT])
    }

    /// Takes all that follows the host.
    #[inline(always)]
    pub fn follow_tail(&mut self, tail: &Tail<'_>, parameters: Parameters) {
        for segment in tail.segments() {
            if !self.step(segment.as_stem()) {
                return;
            }
        }
        if self.may_take_query() {
            self.follow_query_and_fragment(tail, parameters);
        }
    }

    /// Takes these stems, in order.
    #[inline(always)]
    pub fn follow<'s>(&mut self, stems: impl Iterator<Item = KeyStem<'s>>) -> bool {
        for stem in stems {
            if !self.step(stem) {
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
    fn step(&mut self, stem: KeyStem<'_>) -> bool {
        let Some(child) = self.at.child(stem.opaque_bytes()) else {
            return false;
        };
        self.at = child;
        self.specificity += STEM_SPECIFICITY;
        self.consider(child, self.specificity);
        !child.is_leaf()
    }

    #[inline(always)]
    fn follow_query_and_fragment(&mut self, tail: &Tail<'_>, parameters: Parameters) {
        let mut stems = match parameters {
            Parameters::Meaningful => tail.parameters(),
            Parameters::All => tail.all_parameters(),
        };
        stems.extend(tail.fragment());
        if let Some((best, depth)) = best_after_path(self.at, &stems, |value| self.accepts(value)) {
            self.best = Some(best);
            self.best_specificity = self.specificity + STEM_SPECIFICITY * depth;
        }
    }

    #[inline(always)]
    fn accepts(&self, value: &V) -> bool {
        self.accept.is_none_or(|accept| accept(value))
    }

    /// Makes the prefix that ends here the best one, if there is one and it counts.
    #[inline(always)]
    fn consider(&mut self, at: Cursor<'t, V>, specificity: usize) {
        let value = at.value().filter(|value| self.accepts(value));
        // This stays outside the `if`, so that a caller which ignores the specificity takes no branch.
        self.best = value.or(self.best);
        if value.is_some() {
            self.best_specificity = specificity;
        }
    }
}

/// A node that the search of a query has still to visit.
struct Branch<'t, V> {
    at: Cursor<'t, V>,
    /// How many stems it lies below the end of the path.
    depth: usize,
    /// The position of the first of the URL's stems that may come next.
    next_stem: usize,
}

/// Among the prefixes that have the URL's whole path, the one that has the most of its parameters and fragment. It
/// gives that prefix's value, and how many of those stems it has.
///
/// Prefixes list their parameters sorted, so each is a subsequence of the URL's. The search goes depth first in that
/// order and keeps only a strictly longer match. So a tie goes to the parameters that sort first.
fn best_after_path<'t, V>(
    path_end: Cursor<'t, V>,
    stems: &[TailStem<'_>],
    accept: impl Fn(&V) -> bool,
) -> Option<(&'t V, usize)> {
    if stems.is_empty() {
        return None;
    }
    let mut best = None;
    let mut best_depth = 0;
    let mut pending = vec![Branch {
        at: path_end,
        depth: 0,
        next_stem: 0,
    }];
    while let Some(Branch { at, depth, next_stem }) = pending.pop() {
        if depth > best_depth && at.value().is_some_and(&accept) {
            best = at.value();
            best_depth = depth;
        }
        if at.is_leaf() {
            continue;
        }
        for position in (next_stem..stems.len()).rev() {
            if let Some(child) = at.child(stems[position].as_stem().opaque_bytes()) {
                pending.push(Branch {
                    at: child,
                    depth: depth + 1,
                    next_stem: position + 1,
                });
            }
        }
    }
    Some((best?, best_depth))
}
