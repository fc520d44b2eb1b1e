//! The jobs of a corpus, and which are whose.

use std::path::Path;

use hashbrown::{HashMap, HashSet};

use super::entities::Entities;
use crate::error::{Error, Result};
use crate::ids::{EntityId, JobId, Slot};
use crate::job::{CrawlJob, JobStatus};
use crate::period::Period;
use crate::store::crawl_lock::CrawlLock;
use crate::store::jobs::JobRow;
use crate::store::{self, Db};
use crate::time::system_time;

/// Which jobs a call is about.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct JobChoice {
    /// The last job of each of these entities.
    pub entities: Vec<EntityId>,
    /// The jobs with these numbers.
    pub jobs: Vec<JobId>,
}

pub struct Jobs {
    /// Oldest first.
    rows: Vec<JobRow>,
}

impl Jobs {
    /// Those of a period. If no program is crawling, the jobs that the file calls running were interrupted.
    pub(super) fn read(db: Db<'_>, corpus: &Path, period: Period) -> Result<Self> {
        let mut rows = store::jobs::all(db)?;
        rows.retain(|row| row.is_of(period));
        if rows.iter().any(|row| row.status.is_active()) && !CrawlLock::is_held(corpus) {
            for row in rows.iter_mut().filter(|row| row.status.is_active()) {
                row.status = JobStatus::Interrupted;
            }
        }
        Ok(Self { rows })
    }

    pub fn all(&self) -> &[JobRow] {
        &self.rows
    }

    /// Those that are not undone.
    pub fn standing(&self) -> impl Iterator<Item = &JobRow> {
        self.rows.iter().filter(|row| row.status != JobStatus::Undone)
    }

    pub fn get(&self, id: JobId) -> Result<&JobRow> {
        self.rows
            .binary_search_by_key(&id, |row| row.id)
            .map(|at| &self.rows[at])
            .map_err(|_| Error::NoJob(id))
    }

    /// Each entity's last job that stands.
    pub fn last_of_each(&self, entities: &Entities) -> HashMap<Slot, &JobRow> {
        self.standing()
            .filter_map(|row| Some((entities.heir(row.entity)?, row)))
            .collect()
    }

    /// The jobs that did not finish, unless their entity has been crawled since. That of a merged entity is made
    /// good only by a crawl that came after the merge.
    pub fn unfinished(&self, entities: &Entities) -> Vec<&JobRow> {
        let last: HashMap<_, _> = self.standing().map(|row| (row.entity, row)).collect();
        let is_made_good = |row: &JobRow| {
            let lineage = || entities.lineage(row.entity).map(|slot| entities.get(slot));
            lineage()
                .zip(lineage().skip(1))
                .any(|(part, whole)| last.get(&whole.id).is_some_and(|later| later.created >= part.modified))
        };
        let is_open = |row: &&JobRow| {
            row.status.is_unfinished() && last[&row.entity].id == row.id && entities.heir(row.entity).is_some()
        };
        self.standing()
            .filter(is_open)
            .filter(|row| !is_made_good(row))
            .collect()
    }

    /// Oldest first.
    pub fn chosen(&self, choice: &JobChoice, entities: &Entities) -> Result<Vec<&JobRow>> {
        let mut wanted = HashSet::new();
        for &id in &choice.jobs {
            wanted.insert(self.get(id)?.id);
        }
        let last = self.last_of_each(entities);
        for slot in entities.slots_of(&choice.entities)? {
            wanted.extend(last.get(&slot).map(|row| row.id));
        }
        Ok(self.rows.iter().filter(|row| wanted.contains(&row.id)).collect())
    }

    /// The jobs of a choice, or all of them.
    pub fn list(&self, db: Db<'_>, choice: Option<&JobChoice>, entities: &Entities) -> Result<Vec<CrawlJob>> {
        let rows = match choice {
            Some(choice) => self.chosen(choice, entities)?,
            None => self.rows.iter().collect(),
        };
        let mut jobs = Vec::new();
        for row in rows {
            let slot = entities
                .lineage(row.entity)
                .last()
                .ok_or_else(|| Error::damaged("an entity is missing"))?;
            jobs.push(CrawlJob {
                id: row.id,
                step: row.step,
                entity: entities.get(slot).id,
                name: entities.get(slot).name.clone(),
                status: row.status,
                counts: row.counts,
                reason: row.reason.clone(),
                depth: store::jobs::plan(db, row.id)?.plan.settings.depth,
                archive: row.archive.clone(),
                started_at: system_time(row.created),
                ended_at: row.ended.map(system_time),
            });
        }
        Ok(jobs)
    }
}
