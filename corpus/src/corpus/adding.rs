//! Adding entities, and pages that do not come from a crawl.

use linkweave_pages::{ArchiveFiles, Capture};

use super::Corpus;
use crate::curate::add::{self, Added};
use crate::curate::proposal::{self, Proposal};
use crate::curate::seed::Seed;
use crate::error::Result;
#[cfg(doc)]
use crate::error::{ArgumentFault, Error};
use crate::sources::import::{self, Imported, ImportedEntity, ImportedLink};
use crate::sources::saved::{self, SavedPage};
use crate::sources::warc::{self, AddedWarc, WarcOptions};
use crate::step::{Action, Change};

/// Adding entities, and pages that do not come from a crawl.
impl Corpus {
    /// Tells what adding each of these seeds would do, and changes nothing.
    ///
    /// # Errors
    ///
    /// Only the [common errors](Self#common-errors).
    pub fn propose(&self, seeds: &[Seed]) -> Result<Vec<Proposal>> {
        self.session
            .read_quietly(|view, _| Ok(proposal::propose(&view.entities, seeds)))
    }

    /// Makes an entity of each seed. New and DISCOVERED entities are set IN. Other entities keep their status.
    ///
    /// A user name and password in a seed's URL are used by the crawls of this open corpus, and are never stored.
    ///
    /// # Errors
    ///
    /// [`Error::Item`] if a seed has an empty tag or an empty category.
    pub fn add(&self, seeds: &[Seed]) -> Result<Added> {
        let (ids, change) = self.session.edit_returning(Action::Add, |edit| add::add(edit, seeds))?;
        let logins = seeds.iter().flat_map(|seed| seed.logins.iter().cloned());
        self.crawls.remember_logins(logins);
        Ok(Added { ids, change })
    }

    /// Adds the entities of an export, and the links between them. The history calls the export `name`.
    ///
    /// An imported entity that shares a prefix with an existing entity is added to that entity, and the user's
    /// decisions stay. Imported links follow merges. When you crawl an entity, the links that the crawl finds replace
    /// its imported ones.
    ///
    /// # Errors
    ///
    /// [`Error::Item`] if an entity has no prefix or has an empty tag. [`ArgumentFault::LinkToUnknownEntity`] if a
    /// link's end is not a position in `entities`.
    pub fn import(&self, name: &str, entities: &[ImportedEntity], links: &[ImportedLink]) -> Result<Imported> {
        let (ids, change) = self
            .session
            .edit_returning(Action::ImportHyphe, |edit| import::import(edit, name, entities, links))?;
        Ok(Imported { ids, change })
    }

    /// Adds the captures in WARC, ARC, WAT or WACZ files, each with its own date. No entity is set IN.
    ///
    /// A capture that the corpus has already is left out. So are the answers to a POST, and the images, scripts and
    /// other resources that no link leads to. Damage in the files is not an error. It is listed in the result's
    /// `report`.
    ///
    /// # Errors
    ///
    /// [`Error::Page`] if a file cannot be read. [`ArgumentFault::NoEntityChosen`] if the options ask for entities and
    /// match none.
    pub fn add_warc(&self, files: &ArchiveFiles, options: &WarcOptions<'_>) -> Result<AddedWarc> {
        let ((counts, report), change) = self.session.edit_returning(Action::AddWarc, |edit| {
            let (counts, report) = warc::add(edit, files, options)?;
            Ok(((counts, report), warc::summary(files, &counts)))
        })?;
        Ok(AddedWarc { counts, report, change })
    }

    /// Adds pages as if they had been crawled. Their entities, if DISCOVERED, are set IN.
    ///
    /// # Errors
    ///
    /// [`Error::Page`] if a page's file cannot be used. [`Error::Argument`] if a page's URL cannot be read, or its date
    /// is in the future.
    pub fn add_pages(&self, pages: impl IntoIterator<Item = SavedPage>) -> Result<Change> {
        self.session
            .edit(Action::AddPage, |edit| saved::add_pages(edit, pages.into_iter()))
    }

    /// Adds captures from any source, each with its own date. No entity is set IN.
    ///
    /// # Errors
    ///
    /// [`Error::TooManyCaptures`] or [`Error::TooManyUrls`] if the corpus is full.
    pub fn add_captures(&self, captures: impl IntoIterator<Item = Capture>) -> Result<Change> {
        self.session.edit(Action::AddCaptures, |edit| {
            saved::add_captures(edit, captures.into_iter())
        })
    }
}
