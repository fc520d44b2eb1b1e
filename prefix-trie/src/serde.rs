//! A trie is stored as a list of `(stems, value)`, since its hashes differ from one process to the next.

use serde::ser::SerializeSeq;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::PrefixTrie;

impl<V: Serialize> Serialize for PrefixTrie<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut entries = serializer.serialize_seq(Some(self.len()))?;
        for entry in self.iter() {
            entries.serialize_element(&entry)?;
        }
        entries.end()
    }
}

impl<'de, V: Deserialize<'de>> Deserialize<'de> for PrefixTrie<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let entries = Vec::<(Vec<Vec<u8>>, V)>::deserialize(deserializer)?;
        Ok(entries.into_iter().collect())
    }
}
