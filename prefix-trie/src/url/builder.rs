use hashbrown::HashSet;
use linkweave_lru::{KeyReader, Rules};

use super::{Owner, UrlMatcher};
use crate::PrefixTrie;

/// Why a prefix was not added.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is not a prefix.
    #[error("cannot read the prefix {prefix:?}: {cause}")]
    Unreadable {
        /// The start of the text.
        prefix: String,
        /// What is wrong with it.
        cause: linkweave_lru::Error,
    },
    /// The entity's number is 2³¹ − 1 or more.
    #[error("entity number {0} is past the limit of {max}", max = Owner::MAX_ENTITY)]
    TooManyEntities(usize),
}

/// A prefix that several entities claim.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Conflict {
    /// The prefix, as its second claimant wrote it.
    pub prefix: String,
    /// The claimants, each once, in the order in which they came.
    pub entities: Vec<u32>,
}

/// Collects the prefixes of a [`UrlMatcher`].
#[derive(Debug, Clone, Default)]
pub struct UrlMatcherBuilder {
    trie: PrefixTrie<Owner>,
    conflicts: Vec<Conflict>,
    claims_in_conflict: HashSet<(usize, u32)>,
    reader: KeyReader,
    has_exact_hosts: bool,
}

impl UrlMatcherBuilder {
    /// Starts a matcher that will follow these rules.
    pub fn new(rules: Rules) -> Self {
        Self { reader: KeyReader::new(rules), ..Self::default() }
    }

    /// Gives a prefix to an entity. An entity may have many prefixes, and repeat them in any spelling.
    pub fn add(&mut self, prefix: &str, entity: usize) -> Result<(), Error> {
        let entity =
            u32::try_from(entity).ok().filter(|&e| e <= Owner::MAX_ENTITY).ok_or(Error::TooManyEntities(entity))?;
        let parsed = self
            .reader
            .prefix(prefix)
            .map_err(|cause| Error::Unreadable { prefix: prefix.chars().take(100).collect(), cause })?;
        self.has_exact_hosts |= parsed.is_host_only();
        for stems in parsed.stem_lists() {
            let owner = self.trie.get_or_insert_with(stems, || Owner::entity(entity));
            let index = match owner.get() {
                Ok(first) if first == entity => continue,
                Ok(first) => {
                    let index = self.conflicts.len();
                    *owner = Owner::conflict(index);
                    self.conflicts.push(Conflict { prefix: prefix.trim().to_owned(), entities: vec![first] });
                    self.claims_in_conflict.insert((index, first));
                    index
                }
                Err(index) => index,
            };
            if self.claims_in_conflict.insert((index, entity)) {
                self.conflicts[index].entities.push(entity);
            }
        }
        Ok(())
    }

    /// The prefixes that have been given to several entities so far.
    pub fn conflicts(&self) -> &[Conflict] {
        &self.conflicts
    }

    /// The finished matcher, for when the numbers given to [`add`](Self::add) are not entities but parts of
    /// them, such as the rows of a table. Of one entity's parts that claim a prefix, the first speaks for all.
    pub fn build_with_owners(mut self, owner_of: impl Fn(usize) -> usize) -> UrlMatcher {
        for conflict in &mut self.conflicts {
            let mut owners = HashSet::new();
            conflict.entities.retain(|&part| owners.insert(owner_of(part as usize)));
        }
        self.build()
    }

    /// The finished matcher.
    pub fn build(self) -> UrlMatcher {
        UrlMatcher {
            trie: self.trie,
            conflicts: self.conflicts,
            reader: self.reader,
            has_exact_hosts: self.has_exact_hosts,
        }
    }
}
