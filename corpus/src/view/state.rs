//! A corpus in memory, and keeping it in step with the file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::entities::Entities;
use super::jobs::Jobs;
use super::pages::Pages;
use super::texts::CountingTexts;
use super::ties::{Figures, Ties};
use crate::error::Result;
use crate::ids::Slot;
use crate::period::Period;
use crate::store::state::State;
use crate::store::{self, Db};

pub struct View {
    path: PathBuf,
    /// The file's state when it was last read.
    state: Option<State>,
    pub entities: Entities,
    pub pages: Pages,
    derived: Derived,
}

/// Results that are computed on first use, and are valid until the next revision.
#[derive(Default)]
pub(super) struct Derived {
    revision: i64,
    figures: Option<Figures>,
    texts: Option<Arc<CountingTexts>>,
}

impl Derived {
    /// Drops the results if they are of another revision.
    fn at(&mut self, state: Option<State>) -> &mut Self {
        let revision = state.unwrap_or_default().revision;
        if self.revision != revision {
            *self = Self {
                revision,
                ..Self::default()
            };
        }
        self
    }
}

impl View {
    pub fn new(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            state: None,
            entities: Entities::default(),
            pages: Pages::default(),
            derived: Derived::default(),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn revision(&self) -> i64 {
        self.state.unwrap_or_default().revision
    }

    /// Reads what has changed in the file since the last call. Each transaction begins with this.
    pub fn follow(&mut self, db: Db<'_>) -> Result<State> {
        let now = store::state::read(db)?;
        if self.state == Some(now) {
            return Ok(now);
        }
        // A change with no new revision was made by some other tool, and could be anywhere.
        let known = match self.state {
            Some(known) if known.revision < now.revision && store::state::descends_from(db, &known)? => Some(known),
            _ => None,
        };
        if known.is_none() {
            *self = Self::new(&self.path);
        }
        self.entities.follow(db, known.map(|known| known.revision))?;
        if known.is_none_or(|known| known.index_revision != now.index_revision) {
            self.pages.expect_index(now.indexed_capture);
        }
        self.state = Some(now);
        Ok(now)
    }

    /// Records the state that this program's own transaction has written.
    pub fn set_state(&mut self, state: State) {
        self.state = Some(state);
    }

    /// Indexes the captures that the saved index lacks.
    pub fn catch_up(&mut self, db: Db<'_>) -> Result<()> {
        let unplaced = self.pages.index_new_captures(db)?;
        if !unplaced.is_empty() {
            self.pages.place(db, &unplaced, self.entities.boundaries())?;
        }
        Ok(())
    }

    pub fn jobs(&self, db: Db<'_>) -> Result<Jobs> {
        Jobs::read(db, &self.path, self.pages.period())
    }

    /// Swaps in the pages and results of a past period. A second call swaps them back.
    pub(super) fn exchange(&mut self, pages: &mut Pages, derived: &mut Derived) {
        self.pages.exchange(pages);
        std::mem::swap(&mut self.derived, derived);
    }

    /// The entities that exist in the view's period, in no order.
    pub fn known_slots(&mut self, db: Db<'_>) -> Result<Vec<Slot>> {
        let mut slots: Vec<_> = self.entities.existing().map(|(slot, _)| slot).collect();
        if self.pages.period() != Period::ALWAYS {
            let (ties, figures) = self.network(db)?;
            slots.retain(|&slot| ties.is_known(slot, figures));
        }
        Ok(slots)
    }

    /// The entities with the links between them, and what is counted for each.
    pub(super) fn network(&mut self, db: Db<'_>) -> Result<(Ties<'_>, &Figures)> {
        self.catch_up(db)?;
        self.pages.load_citations(db)?;
        let ties = Ties::new(db, &self.entities, &self.pages)?;
        let figures = self
            .derived
            .at(self.state)
            .figures
            .get_or_insert_with(|| ties.figures());
        Ok((ties, figures))
    }

    pub fn texts(&mut self, db: Db<'_>) -> Result<Arc<CountingTexts>> {
        self.catch_up(db)?;
        let derived = self.derived.at(self.state);
        if let Some(texts) = &derived.texts {
            return Ok(texts.clone());
        }
        let texts = Arc::new(CountingTexts::new(db, &self.pages)?);
        derived.texts = Some(texts.clone());
        Ok(texts)
    }
}
