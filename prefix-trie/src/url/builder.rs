//! Building a matcher.

use hashbrown::HashSet;
use linkweave_lru::{KeyReader, KeyStem, Listed, Prefix, Rules};

use super::error::{Error, Refused};
use super::hosts::new_matcher_number;
use super::map::PrefixMap;
use super::matcher::UrlMatcher;
use super::outcome::Conflict;
use super::owner::{Claimants, Owner};
use super::walk::Parameters;
use crate::PrefixTrie;

/// So many prefixes ask for their memory together.
const BATCH: usize = 16;
/// How many characters of an unreadable prefix an error shows.
const SHOWN_CHARS: usize = 100;

impl UrlMatcher {
    /// A matcher under the default rules, where each prefix's entity is its position.
    ///
    /// # Errors
    ///
    /// Fails with [`Error::Unreadable`] for the first text that is not a prefix. To skip such texts, use
    /// [`UrlMatcherBuilder::add_each`].
    pub fn new(prefixes: impl IntoIterator<Item: AsRef<str>>) -> Result<Self, Error> {
        let mut builder = Self::builder(Rules::default());
        let prefixes = prefixes.into_iter();
        builder.reserve(prefixes.size_hint().0);
        match builder.add_each(prefixes.zip(0..)).into_iter().next() {
            Some(refused) => Err(refused.error),
            None => Ok(builder.build()),
        }
    }

    /// Starts a matcher with other rules, or with several prefixes to an entity.
    pub fn builder(rules: Rules) -> UrlMatcherBuilder {
        UrlMatcherBuilder::new(rules)
    }
}

/// Collects the prefixes of a [`UrlMatcher`].
///
/// ```
/// use linkweave_prefix_trie::{Rules, UrlMatcher};
///
/// let mut builder = UrlMatcher::builder(Rules::new().ignore_case(true));
/// builder.add("nasa.gov", 7)?;
/// builder.add("twitter.com/nasa", 7)?;
/// assert_eq!(builder.build().find("https://x.com/NASA/status/1"), Some(7));
/// # Ok::<(), linkweave_prefix_trie::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct UrlMatcherBuilder {
    trie: PrefixTrie<Owner>,
    conflicts: Vec<Conflict>,
    /// Each conflict's position with each of its entities, so that no entity is listed twice.
    claims_in_conflict: HashSet<(usize, u32)>,
    reader: KeyReader,
    parameters: Parameters,
    is_stored: bool,
    given: Option<PrefixMap<usize>>,
    folders: Vec<Folder>,
}

/// A prefix that has been read, and waits to be put in the trie.
struct Pending<P> {
    listed: Listed,
    text: P,
    entity: u32,
}

/// The folder of a prefix that ends in an index file.
#[derive(Debug, Clone)]
struct Folder {
    prefix: Prefix,
    /// The prefix with the index file, as it was written.
    text: String,
    entity: u32,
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
        self.parameters = Parameters::All;
    }

    /// Reads the prefixes that follow as those of a corpus, and gives URLs to them
    /// [as it does](linkweave_lru::Key::in_corpus).
    ///
    /// `given` are the prefixes that the corpus's user gave, as opposed to those that it discovered.
    pub fn read_as_corpus(&mut self, given: impl IntoIterator<Item: AsRef<str>>) {
        self.read_as_stored();
        let mut specificities = PrefixMap::default();
        for text in given {
            if let Ok(prefix) = Prefix::stored(text.as_ref(), Rules::default()) {
                specificities.insert(&prefix, prefix.specificity());
            }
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
    /// Unless the rules are strict, a prefix that ends in an index file, such as `a.example/lab/index.html`, also
    /// stands for its folder, if no prefix is that folder.
    ///
    /// # Errors
    ///
    /// Fails with [`Error::Unreadable`] if the text is not a prefix, and with [`Error::TooManyEntities`] if the
    /// entity's number is too large. Nothing is added then, and the builder can still be used.
    pub fn add(&mut self, prefix: &str, entity: usize) -> Result<(), Error> {
        let (listed, entity) = self.read(prefix, entity)?;
        self.claim_listed(&listed, prefix, entity);
        Ok(())
    }

    /// Does what [`add`](Self::add) does for each prefix and its entity, and is faster than a loop. It returns the
    /// prefixes that were not added.
    pub fn add_each<P: AsRef<str>>(&mut self, prefixes: impl IntoIterator<Item = (P, usize)>) -> Vec<Refused<P>> {
        let mut refused = Vec::new();
        let mut batch = Vec::with_capacity(BATCH);
        for (prefix, entity) in prefixes {
            match self.read(prefix.as_ref(), entity) {
                Ok((listed, entity)) => batch.push(Pending {
                    listed,
                    text: prefix,
                    entity,
                }),
                Err(error) => refused.push(Refused { prefix, entity, error }),
            }
            if batch.len() == BATCH {
                self.claim_batch(&batch);
                batch.clear();
            }
        }
        self.claim_batch(&batch);
        refused
    }

    #[inline(always)]
    fn read(&mut self, prefix: &str, entity: usize) -> Result<(Listed, u32), Error> {
        if entity > Owner::MAX_ENTITY as usize {
            return Err(Error::TooManyEntities(entity));
        }
        let listed = if self.is_stored {
            self.reader.stored(prefix)
        } else {
            self.reader.listed(prefix)
        };
        let listed = listed.map_err(|cause| Error::Unreadable {
            prefix: prefix.chars().take(SHOWN_CHARS).collect(),
            cause,
        })?;
        Ok((listed, entity as u32))
    }

    /// Asks for the memory of all the prefixes first, so that the waits overlap.
    fn claim_batch(&mut self, batch: &[Pending<impl AsRef<str>>]) {
        let mut prefetcher = self.trie.prefetcher();
        for pending in batch {
            for stems in pending.listed.prefix.stem_lists() {
                prefetcher.begin(self.trie.root());
                for stem in stems {
                    prefetcher.step(stem.opaque_bytes());
                }
            }
        }
        prefetcher.finish();

        for pending in batch {
            self.claim_listed(&pending.listed, pending.text.as_ref(), pending.entity);
        }
    }

    /// Gives an entity a prefix, and the post or the folder that the prefix also stands for.
    fn claim_listed(&mut self, listed: &Listed, text: &str, entity: u32) {
        for stems in listed.prefix.stem_lists() {
            self.claim(stems, text, entity);
        }
        if let Some(post) = &listed.post
            && self.given.is_none()
        {
            self.claim(post.stems(), text, entity);
        }
        if let Some(folder) = &listed.folder {
            self.folders.push(Folder {
                prefix: folder.clone(),
                text: text.to_owned(),
                entity,
            });
        }
    }

    /// Gives an entity one list of stems. If another entity has it already, that is a conflict.
    fn claim<'s>(&mut self, stems: impl Iterator<Item = KeyStem<'s>>, text: &str, entity: u32) {
        let owner = self
            .trie
            .get_or_insert_with(stems.map(KeyStem::opaque_bytes), || Owner::entity(entity));
        let position = match owner.claimants() {
            Claimants::Entity(first) if first == entity => return,
            Claimants::Entity(first) => {
                let position = self.conflicts.len();
                *owner = Owner::conflict(position);
                self.conflicts.push(Conflict {
                    prefix: text.trim().to_owned(),
                    entities: vec![first],
                });
                self.claims_in_conflict.insert((position, first));
                position
            }
            Claimants::Conflict(position) => position,
        };
        if self.claims_in_conflict.insert((position, entity)) {
            self.conflicts[position].entities.push(entity);
        }
    }

    /// Folders are claimed last, because a folder that the list itself names belongs to that prefix's entity.
    fn claim_folders(&mut self) {
        let mut folders = std::mem::take(&mut self.folders);
        folders.retain(|folder| {
            self.trie
                .get(folder.prefix.stems().map(KeyStem::opaque_bytes))
                .is_none()
        });
        for folder in folders {
            self.claim(folder.prefix.stems(), &folder.text, folder.entity);
        }
    }

    /// The prefixes that have been given to several entities so far.
    pub fn conflicts(&self) -> &[Conflict] {
        &self.conflicts
    }

    /// The finished matcher, for when the numbers given to [`add`](Self::add) are parts of entities, such as the rows
    /// of a table.
    ///
    /// `owner_of` gives the entity of a part. Parts of one entity are not in conflict: if several claim a prefix, only
    /// the first is kept.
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
            parameters: self.parameters,
            given: self.given,
            number: new_matcher_number(),
        }
    }
}
