//! A web corpus in one SQLite file: entities, the pages crawled in them, and the network between them.
//!
//! The file holds what was seen and what was decided. Which entity a page belongs to, and so the network, is worked
//! out in memory, which is why a new boundary or a merge holds at once.
//!
//! ```
//! use linkweave::Job;
//! use linkweave::corpus::{Corpus, Markup, Status};
//!
//! let (folder, job) = (tempfile::tempdir()?, Job::new());
//! let corpus = Corpus::open(&folder.path().join("a.linkweave"))?;
//! let page = Markup::Text("<a href='https://b.example/x'>B</a>".into());
//! corpus.add_pages([("https://a.example/".to_owned(), page)], &job)?;
//! assert_eq!(corpus.graph(&[Status::In, Status::Discovered], &job)?.graph().link_count(), 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod add;
mod boundaries;
mod crawling;
mod database;
mod decisions;
mod edit;
mod entity;
mod entity_views;
mod export;
mod file;
mod file_lock;
mod history;
mod import;
mod leave;
mod moves;
mod page_views;
mod pages;
mod proposal;
mod refresh;
mod settle;
mod shared;
mod state;
mod tags;
mod ties;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rusqlite::{Connection, TransactionBehavior};

use crate::{Error, Job, Result};
pub use add::{AddOptions, TagColumns, Urls};
pub use crawling::{Markup, Runs};
use database::Database;
pub use edit::Change;
use edit::Edit;
pub use entity::{Id, Status};
pub use entity_views::{Filter, Listed};
use file_lock::Level;
use state::State;

/// An open corpus. Clones share it, and any thread may use it. A forked process must open its own.
///
/// Each edit is one transaction. Where an entity's id is asked for, that of one merged into it will do.
#[derive(Clone)]
pub struct Corpus(Arc<Shared>);

struct Shared {
    path: PathBuf,
    /// The process that opened it. A forked one has its mutexes and its locks, but not the threads that hold them.
    process: u32,
    store: Mutex<Option<Store>>,
    crawls: crawling::Crawls,
}

struct Store {
    database: Database,
    /// What the corpus held at this version.
    state: Option<(State, Version)>,
}

/// The database's generation, and SQLite's `data_version`.
type Version = (u64, i64);

impl Corpus {
    /// Opens a corpus, or creates one. Any other file, and a corpus of a later format, is refused untouched.
    pub fn open(path: &Path) -> Result<Self> {
        let database = Database::open(path).map_err(|error| file::explain(error, path))?;
        let path = database.path().to_owned();
        crawling::remove_abandoned_lock(&path);
        let store = Mutex::new(Some(Store { database, state: None }));
        Ok(Self(Arc::new(Shared { path, process: std::process::id(), store, crawls: crawling::Crawls::default() })))
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// Interrupts the crawls started here, and lets go of the file. In a forked process it does nothing.
    pub fn close(&self) {
        if self.0.process != std::process::id() {
            return;
        }
        self.interrupt_all();
        if let Some(store) = lock(&self.0.store).take() {
            store.database.close();
        }
    }

    fn with_store<T>(&self, work: impl FnOnce(&mut Store) -> Result<T>) -> Result<T> {
        let unusable = |cause| Error::Argument(format!("{}: {cause}", self.path().display()));
        if self.0.process != std::process::id() {
            return Err(unusable("the corpus was opened before this process was forked; open it again"));
        }
        let mut store = lock(&self.0.store);
        let store = store.as_mut().ok_or_else(|| unusable("the corpus is closed"))?;
        work(store).map_err(|error| file::explain(error, self.path()))
    }

    /// Runs `work` on the corpus as the file now has it.
    fn read<T>(&self, work: impl FnOnce(&mut State, &Connection) -> Result<T>) -> Result<T> {
        self.with_store(|Store { database, state }| {
            database.with_connection(Level::Read, file::PATIENCE, |db, generation| {
                let transaction = db.transaction()?;
                let current = up_to_date(state.take(), generation, &transaction)?;
                work(&mut state.insert(current).0, &transaction)
            })
        })
    }

    /// Runs `work` in one transaction. If it fails, the file and the memory are as before.
    fn write<T>(&self, work: impl FnOnce(&mut Edit<'_>) -> Result<T>) -> Result<T> {
        self.write_within(file::PATIENCE, work)
    }

    /// As [`write`](Self::write), waiting no longer than this for another program.
    fn write_within<T>(&self, patience: Duration, work: impl FnOnce(&mut Edit<'_>) -> Result<T>) -> Result<T> {
        self.with_store(|Store { database, state }| {
            database.with_connection(Level::Write, patience, |db, generation| {
                // Exclusive from the start, so that a reader is met before the memory is changed.
                let transaction = db.transaction_with_behavior(TransactionBehavior::Exclusive)?;
                let (mut current, version) = up_to_date(state.take(), generation, &transaction)?;
                current.save_refreshed(&transaction)?;
                let mut edit = Edit::new(&mut current, &transaction)?;
                let outcome = work(&mut edit).and_then(|outcome| edit.save().map(|()| outcome));
                let (is_touched, must_reload) = (edit.is_touched(), edit.must_reload);
                let outcome = outcome.and_then(|outcome| Ok(transaction.commit().map(|()| outcome)?));
                if outcome.is_ok() {
                    current.outdated.clear();
                }
                *state = (!must_reload && (outcome.is_ok() || !is_touched)).then_some((current, version));
                outcome
            })
        })
    }

    /// Warns if the file alone lacks the latest changes, because another program is reading it.
    pub fn warn_if_unsaved(&self, job: &Job) {
        let copy = database::unsaved_path(self.path());
        if copy.is_file() {
            job.warn(format!(
                "{}: another program is still reading it, so the changes are saved in {}. Keep the two together: \
                 linkweave moves the changes in at its first use of the corpus after that program is done",
                self.path().display(),
                copy.display()
            ));
        }
    }
}

fn up_to_date(state: Option<(State, Version)>, generation: u64, db: &Connection) -> Result<(State, Version)> {
    let version = (generation, file::data_version(db)?);
    if let Some(current) = state.filter(|(_, known)| *known == version) {
        return Ok(current);
    }
    let mut state = State::load(db)?;
    state.refresh(db)?;
    Ok((state, version))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn now() -> i64 {
    crate::table::build::milliseconds(std::time::SystemTime::now())
}
