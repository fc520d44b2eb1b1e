//! A map from prefixes to values.

use linkweave_lru::{Key, KeyStem, Prefix, Rules};

use super::walk::{self, Parameters};
use crate::PrefixTrie;

/// Prefixes with a value each, which can change between lookups. It follows the default [`Rules`].
///
/// ```
/// use linkweave_prefix_trie::{Key, Prefix, PrefixMap, Rules};
///
/// let mut map = PrefixMap::new();
/// map.insert(&Prefix::new("lemonde.fr", Rules::default())?, "news");
/// assert_eq!(map.longest(&Key::new("https://www.lemonde.fr/a", Rules::default())?), Some(&"news"));
/// # Ok::<(), linkweave_prefix_trie::lru::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct PrefixMap<V>(PrefixTrie<V>);

impl<V> Default for PrefixMap<V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<V> PrefixMap<V> {
    /// An empty map.
    pub fn new() -> Self {
        Self(PrefixTrie::new())
    }

    /// Sets a prefix's value, and returns the one that it had.
    pub fn insert(&mut self, prefix: &Prefix, value: V) -> Option<V> {
        self.0.insert(prefix.stems().map(KeyStem::opaque_bytes), value)
    }

    /// Takes a prefix out.
    pub fn remove(&mut self, prefix: &Prefix) -> Option<V> {
        self.0.remove(prefix.stems().map(KeyStem::opaque_bytes))
    }

    /// The value of exactly this prefix.
    pub fn get(&self, prefix: &Prefix) -> Option<&V> {
        self.0.get(prefix.stems().map(KeyStem::opaque_bytes))
    }

    /// The number of prefixes.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there is no prefix.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The value of the longest prefix that a URL begins with.
    #[inline]
    pub fn longest(&self, key: &Key<'_>) -> Option<&V> {
        self.longest_where(key, |_| true)
    }

    /// As [`longest`](Self::longest), but it passes over each prefix for whose value `accept` is false.
    #[inline]
    pub fn longest_where(&self, key: &Key<'_>, accept: impl Fn(&V) -> bool) -> Option<&V> {
        walk::longest(&self.0, key, Rules::default(), Parameters::All, Some(&accept)).map(|found| found.value)
    }
}
