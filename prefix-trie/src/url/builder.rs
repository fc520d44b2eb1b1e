use hashbrown::HashSet;
use linkweave_lru::{KeyReader, Listed, Prefix, Rules};

use super::hosts::new_matcher_number;
use super::{Owner, PrefixMap, UrlMatcher, readings};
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
    has_rare_prefixes: bool,
    is_stored: bool,
    given: Option<PrefixMap<usize>>,
    /// The folders of the prefixes that end in an index file, each with that prefix and its entity.
    folders: Vec<(Prefix, String, u32)>,
}

impl UrlMatcherBuilder {
    /// Starts a matcher that will follow these rules.
    pub fn new(rules: Rules) -> Self {
        Self {
            reader: KeyReader::new(rules),
            ..Self::default()
        }
    }

    /// Reads the prefixes that follow as [stored](Prefix::stored) ones, which never widen. One that ends in an index
    /// file covers that file alone.
    pub fn read_as_stored(&mut self) {
        self.is_stored = true;
        self.has_rare_prefixes = true;
    }

    /// Reads the prefixes that follow as those of a corpus, and gives URLs to them
    /// [as it does](linkweave_lru::Key::in_corpus).
    /// `given` are those that its user gave, as opposed to those that it discovered.
    pub fn read_as_corpus(&mut self, given: impl IntoIterator<Item: AsRef<str>>) {
        self.read_as_stored();
        let mut specificities = PrefixMap::default();
        for prefix in given
            .into_iter()
            .filter_map(|text| Prefix::stored(text.as_ref(), Rules::default()).ok())
        {
            specificities.insert(&prefix, prefix.specificity());
        }
        self.given = Some(specificities);
    }

    /// Makes room for about so many more prefixes.
    pub fn reserve(&mut self, prefixes: usize) {
        // Some have a path or a subdomain that no other shares.
        self.trie.reserve(prefixes + prefixes / 4);
    }

    /// Gives a prefix to an entity. An entity may have many prefixes, and repeat them in any spelling.
    ///
    /// Unless the rules are strict, a prefix that ends in an index file, such as `a.example/lab/index.html`, also stands
    /// for its folder, if no prefix is that folder.
    pub fn add(&mut self, prefix: &str, entity: usize) -> Result<(), Error> {
        let (listed, entity) = self.read(prefix, entity)?;
        self.claim_listed(&listed, prefix, entity);
        Ok(())
    }

    /// What [`add`](Self::add) does for each prefix and its entity, and faster than a loop. Gives those that were not
    /// added, each with the reason.
    pub fn add_each<P: AsRef<str>>(
        &mut self,
        prefixes: impl IntoIterator<Item = (P, usize)>,
    ) -> Vec<(P, usize, Error)> {
        const BATCH: usize = 16;
        let mut refused = Vec::new();
        let mut batch = Vec::with_capacity(BATCH);
        for (prefix, entity) in prefixes {
            match self.read(prefix.as_ref(), entity) {
                Ok((listed, entity)) => batch.push((listed, prefix, entity)),
                Err(error) => refused.push((prefix, entity, error)),
            }
            if batch.len() == BATCH {
                self.claim_batch(&mut batch);
            }
        }
        self.claim_batch(&mut batch);
        refused
    }

    #[inline(always)]
    fn read(&mut self, prefix: &str, entity: usize) -> Result<(Listed, u32), Error> {
        let entity = u32::try_from(entity)
            .ok()
            .filter(|&e| e <= Owner::MAX_ENTITY)
            .ok_or(Error::TooManyEntities(entity))?;
        let listed = if self.is_stored {
            self.reader.stored(prefix)
        } else {
            self.reader.listed(prefix)
        };
        let listed = listed.map_err(|cause| Error::Unreadable {
            prefix: prefix.chars().take(100).collect(),
            cause,
        })?;
        Ok((listed, entity))
    }

    /// Empties the batch.
    fn claim_batch(&mut self, batch: &mut Vec<(Listed, impl AsRef<str>, u32)>) {
        let mut prefetcher = self.trie.prefetcher();
        for stems in batch.iter().flat_map(|(listed, ..)| listed.prefix.stem_lists()) {
            prefetcher.begin(self.trie.root());
            for stem in stems {
                prefetcher.step(stem);
            }
        }
        prefetcher.finish();
        for (listed, prefix, entity) in batch.iter() {
            self.claim_listed(listed, prefix.as_ref(), *entity);
        }
        batch.clear();
    }

    fn claim_listed(&mut self, listed: &Listed, prefix: &str, entity: u32) {
        self.has_rare_prefixes |= listed.prefix.is_host_only();
        for stems in listed.prefix.stem_lists() {
            self.claim(stems, prefix, entity);
        }
        if let Some(post) = &listed.post
            && self.given.is_none()
        {
            self.claim(readings::stems_of(post).into_iter(), prefix, entity);
        }
        if let Some(folder) = &listed.folder {
            self.folders.push((folder.clone(), prefix.to_owned(), entity));
        }
    }

    fn claim<'s>(&mut self, stems: impl Iterator<Item = &'s [u8]>, prefix: &str, entity: u32) {
        let owner = self.trie.get_or_insert_with(stems, || Owner::entity(entity));
        let index = match owner.get() {
            Ok(first) if first == entity => return,
            Ok(first) => {
                let index = self.conflicts.len();
                *owner = Owner::conflict(index);
                self.conflicts.push(Conflict {
                    prefix: prefix.trim().to_owned(),
                    entities: vec![first],
                });
                self.claims_in_conflict.insert((index, first));
                index
            }
            Err(index) => index,
        };
        if self.claims_in_conflict.insert((index, entity)) {
            self.conflicts[index].entities.push(entity);
        }
    }

    /// This waits for the end of the list, which may yet have a folder itself.
    fn claim_folders(&mut self) {
        let mut folders = std::mem::take(&mut self.folders);
        folders.retain(|(folder, ..)| self.trie.get(folder.stems()).is_none());
        for (folder, prefix, entity) in folders {
            self.has_rare_prefixes |= folder.is_host_only();
            self.claim(folder.stems(), &prefix, entity);
        }
    }

    /// The prefixes that have been given to several entities so far.
    pub fn conflicts(&self) -> &[Conflict] {
        &self.conflicts
    }

    /// The finished matcher, for when the numbers given to [`add`](Self::add) are not entities but parts of
    /// them, such as the rows of a table. Of one entity's parts that claim a prefix, the first speaks for all.
    pub fn build_with_owners(mut self, owner_of: impl Fn(usize) -> usize) -> UrlMatcher {
        self.claim_folders();
        for conflict in &mut self.conflicts {
            let mut owners = HashSet::new();
            conflict.entities.retain(|&part| owners.insert(owner_of(part as usize)));
        }
        self.build()
    }

    /// The finished matcher.
    pub fn build(mut self) -> UrlMatcher {
        self.claim_folders();
        UrlMatcher {
            trie: self.trie,
            conflicts: self.conflicts,
            reader: self.reader,
            has_rare_prefixes: self.has_rare_prefixes,
            given: self.given,
            number: new_matcher_number(),
        }
    }
}
