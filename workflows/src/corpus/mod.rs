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
mod decisions;
mod edit;
mod entity;
mod entity_views;
mod export;
mod file;
mod history;
mod import;
mod page_views;
mod pages;
mod proposal;
mod settle;
mod state;
mod tags;
mod ties;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rusqlite::{Connection, TransactionBehavior};

use crate::{Error, Result};
pub use add::{AddOptions, TagColumns, Urls};
pub use crawling::{Markup, Runs};
pub use edit::Change;
use edit::Edit;
pub use entity::{Id, Status};
pub use entity_views::{Filter, Listed};
use state::State;

/// An open corpus. Clones share it, and any thread may use it.
///
/// Each edit is one transaction. Where an entity's id is asked for, that of one merged into it will do.
#[derive(Clone)]
pub struct Corpus(Arc<Shared>);

struct Shared {
    path: PathBuf,
    store: Mutex<Option<Store>>,
    crawls: crawling::Crawls,
}

struct Store {
    db: Connection,
    /// What the file held at this `data_version`, which another connection's commit changes.
    state: Option<(State, i64)>,
}

impl Corpus {
    /// Opens a corpus, or creates one. Any other file, and a corpus of a later format, is refused untouched.
    pub fn open(path: &Path) -> Result<Self> {
        let db = file::open(path).map_err(|error| file::explain(error, path))?;
        let path = path.canonicalize().map_err(|error| Error::io(path.display(), error))?;
        let store = Mutex::new(Some(Store { db, state: None }));
        Ok(Self(Arc::new(Shared { path, store, crawls: crawling::Crawls::default() })))
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// Interrupts the crawls started here, and lets go of the file.
    pub fn close(&self) {
        self.interrupt_all();
        *lock(&self.0.store) = None;
    }

    fn with_store<T>(&self, work: impl FnOnce(&mut Store) -> Result<T>) -> Result<T> {
        let mut store = lock(&self.0.store);
        let closed = || Error::Argument(format!("{}: the corpus is closed", self.path().display()));
        work(store.as_mut().ok_or_else(closed)?).map_err(|error| file::explain(error, self.path()))
    }

    /// Runs `work` on the corpus as the file now has it.
    fn read<T>(&self, work: impl FnOnce(&mut State, &Connection) -> Result<T>) -> Result<T> {
        self.with_store(|Store { db, state }| {
            db.busy_timeout(file::PATIENCE)?;
            let transaction = db.transaction()?;
            let current = up_to_date(state.take(), &transaction)?;
            work(&mut state.insert(current).0, &transaction)
        })
    }

    /// Runs `work` in one transaction. If it fails, the file and the memory are as before.
    fn write<T>(&self, work: impl FnOnce(&mut Edit<'_>) -> Result<T>) -> Result<T> {
        self.write_within(file::PATIENCE, work)
    }

    /// As [`write`](Self::write), waiting no longer than this for another program.
    fn write_within<T>(&self, patience: Duration, work: impl FnOnce(&mut Edit<'_>) -> Result<T>) -> Result<T> {
        self.with_store(|Store { db, state }| {
            db.busy_timeout(patience)?;
            let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let (mut current, version) = up_to_date(state.take(), &transaction)?;
            let mut edit = Edit::new(&mut current, &transaction)?;
            let outcome = work(&mut edit).and_then(|outcome| edit.save().map(|()| outcome));
            let (is_touched, must_reload) = (edit.is_touched(), edit.must_reload);
            let outcome = outcome.and_then(|outcome| Ok(transaction.commit().map(|()| outcome)?));
            *state = (!must_reload && (outcome.is_ok() || !is_touched)).then_some((current, version));
            outcome
        })
    }
}

fn up_to_date(state: Option<(State, i64)>, db: &Connection) -> Result<(State, i64)> {
    let version = db.prepare_cached("PRAGMA data_version")?.query_row([], |row| row.get(0))?;
    state.filter(|(_, known)| *known == version).map_or_else(|| Ok((State::load(db)?, version)), Ok)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn now() -> i64 {
    crate::table::build::milliseconds(std::time::SystemTime::now())
}
