//! The calls that a program makes. Each opens a transaction, and hands it to the module that has the rules.

mod adding;
mod crawling;
mod editing;
mod history;
mod questions;
mod reading;
mod tagging;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use linkweave_linkgraph::Progress;

use crate::error::Result;
use crate::session::Session;
use crate::sources::live::Crawls;
use crate::warning::{Monitor, Warning};

/// An open corpus. Clones share it, and any thread may use it. A forked process must open its own.
///
/// Each edit is one transaction, so an edit that fails changes nothing. Wherever a method takes an entity's id, the id
/// of an entity that was merged into it works too.
///
/// | To | Use |
/// |---|---|
/// | add entities | [`propose`](Self::propose), [`add`](Self::add), [`import`](Self::import) |
/// | add pages | [`crawl`](Self::crawl), [`add_warc`](Self::add_warc), [`add_pages`](Self::add_pages) |
/// | curate | [`set_status`](Self::set_status), [`merge`](Self::merge), [`add_prefix`](Self::add_prefix) |
/// | tag | [`tag`](Self::tag), [`set_tags`](Self::set_tags), [`recode`](Self::recode) |
/// | go back | [`history`](Self::history), [`undo`](Self::undo), [`redo`](Self::redo) |
/// | read | [`entities`](Self::entities), [`pages`](Self::pages), [`links`](Self::links), [`graph`](Self::graph) |
/// | study words | [`search`](Self::search), [`passages`](Self::passages), [`mentions`](Self::mentions) |
/// | study time | [`at`](Self::at), [`changes_since`](Self::changes_since) |
///
/// # Common errors
///
/// Each method lists its own errors. These can come from any method that they apply to:
///
/// - [`Error::File`](crate::Error::File) if the file is locked, damaged or closed, or cannot be read or written.
/// - [`Error::Interrupted`](crate::Error::Interrupted) if the call is [cancelled](Self::watched_by).
/// - [`Error::NoEntity`](crate::Error::NoEntity) or [`Error::EntityGone`](crate::Error::EntityGone) if an id stands
///   for no entity.
/// - [`Error::InThePast`](crate::Error::InThePast) for an edit or a crawl of a corpus [at a date](Self::at).
#[derive(Clone)]
pub struct Corpus {
    session: Session,
    crawls: Arc<Crawls>,
}

impl fmt::Debug for Corpus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Corpus")
            .field("path", &self.path())
            .finish_non_exhaustive()
    }
}

impl Corpus {
    /// Opens a corpus.
    ///
    /// If there is no such file, the first call that adds something creates it. Until then, other calls see an empty
    /// corpus and give [`Warning::NoFile`]. A corpus of an older format is upgraded when it is first used.
    ///
    /// # Errors
    ///
    /// [`Error::File`](crate::Error::File) if the folder does not exist, or if the file is not a corpus or is of a
    /// later format. Such a file is left untouched.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self {
            session: Session::open(path.as_ref(), Monitor::default())?,
            crawls: Arc::default(),
        })
    }

    /// The same corpus, with its own list of warnings. Its calls report to `progress`, which can also cancel them.
    #[must_use]
    pub fn watched_by(&self, progress: &Progress) -> Self {
        Self {
            session: self.session.with_monitor(Monitor::new(progress.clone())),
            crawls: self.crawls.clone(),
        }
    }

    /// Returns the warnings that calls have given, and empties the list.
    pub fn take_warnings(&self) -> Vec<Warning> {
        self.session.monitor.take_warnings()
    }

    /// The absolute path of the file.
    pub fn path(&self) -> &Path {
        self.session.path()
    }

    /// Creates the file now, if there is none.
    ///
    /// # Errors
    ///
    /// [`Error::File`](crate::Error::File) if the folder cannot be written.
    pub fn create_file(&self) -> Result<()> {
        self.session.create_file()
    }

    /// Upgrades the file now if an older release wrote it. Warns if two entities then have the same prefix.
    ///
    /// # Errors
    ///
    /// [`Error::File`](crate::Error::File) if the file is damaged, or if another program is using it. A failed upgrade
    /// leaves the file as it was.
    pub fn prepare(&self) -> Result<()> {
        if self.path().exists() {
            let shared = self
                .session
                .read_quietly(|view, _| Ok(view.entities.shared_prefixes()))?;
            if !shared.is_empty() {
                self.session.monitor.warn(Warning::SharedPrefixes(shared));
            }
        }
        Ok(())
    }

    /// Interrupts the crawls that this corpus started, and closes the file. In a forked process it does nothing.
    pub fn close(&self) {
        if !self.session.is_forked() {
            self.crawls.close();
            self.session.close();
            self.session.warn_if_unsaved();
        }
    }
}
