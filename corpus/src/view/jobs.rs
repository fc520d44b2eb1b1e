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
///
/// ```
/// use linkweave_corpus::JobChoice;
///
/// // Job 4, and the last job of entity 12.
/// let choice = JobChoice::new().jobs(&[4]).entities(&[12]);
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[must_use]
pub struct JobChoice {
    entities: Vec<EntityId>,
    jobs: Vec<JobId>,
}

impl JobChoice {
    /// A choice of no job.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the last job of each of these entities.
    pub fn entities(mut self, ids: &[EntityId]) -> Self {
        self.entities.extend_from_slice(ids);
        self
    }

    /// Adds the jobs with these numbers.
    pub fn jobs(mut self, ids: &[JobId]) -> Self {
        self.jobs.extend_from_slice(ids);
        self
    }
}

pub struct Jobs {
    /// Oldest first.
    rows: Vec<JobRow>,
}

impl Jobs {
    /// Reads the jobs of a period. If no program is crawling, the jobs that the file shows as running were interrupted.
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

    /// The jobs that are not undone.
    pub fn in_force(&self) -> impl Iterator<Item = &JobRow> {
        self.rows.iter().filter(|row| row.status != JobStatus::Undone)
    }

    pub fn get(&self, id: JobId) -> Result<&JobRow> {
        self.rows
            .binary_search_by_key(&id, |row| row.id)
            .map(|at| &self.rows[at])
            .map_err(|_| Error::NoJob(id))
    }

    /// Each entity's last job that is not undone.
    pub fn last_of_each(&self, entities: &Entities) -> HashMap<Slot, &JobRow> {
        self.in_force()
            .filter_map(|row| Some((entities.current_slot(row.entity)?, row)))
            .collect()
    }

    /// The jobs that did not finish, unless their entity has been crawled again since.
    pub fn unfinished(&self, entities: &Entities) -> Vec<&JobRow> {
        let last_jobs: HashMap<_, _> = self.in_force().map(|row| (row.entity, row)).collect();
        self.in_force()
            .filter(|row| row.status.is_unfinished() && last_jobs[&row.entity].id == row.id)
            .filter(|row| entities.current_slot(row.entity).is_some())
            .filter(|row| !is_crawled_after_merge(row.entity, &last_jobs, entities))
            .collect()
    }

    /// The chosen jobs, or all of them, oldest first.
    pub fn chosen(&self, choice: Option<&JobChoice>, entities: &Entities) -> Result<Vec<&JobRow>> {
        let Some(choice) = choice else {
            return Ok(self.rows.iter().collect());
        };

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
        let mut jobs = Vec::new();
        for row in self.chosen(choice, entities)? {
            let slot = entities
                .merge_chain(row.entity)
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

/// Whether an entity was merged into another, and that other was crawled after the merge.
fn is_crawled_after_merge(id: EntityId, last_jobs: &HashMap<EntityId, &JobRow>, entities: &Entities) -> bool {
    let chain = || entities.merge_chain(id).map(|slot| entities.get(slot));
    // The last change to a merged entity was its merge.
    chain()
        .zip(chain().skip(1))
        .any(|(part, whole)| last_jobs.get(&whole.id).is_some_and(|job| job.created >= part.modified))
}
