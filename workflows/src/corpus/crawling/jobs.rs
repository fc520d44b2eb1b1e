//! The record of crawl jobs.

use hashbrown::{HashMap, HashSet};
use rusqlite::Connection;

use super::Plan;
use crate::corpus::file::each_row;
use crate::corpus::state::{Slot, State};
use crate::corpus::{Corpus, Id};
use crate::job::{Cases, counted, grouped};
use crate::table::Table;
use crate::table::build::{flags, numbers, texts, times};
use crate::{Error, Job, Result};

#[derive(Debug, Clone)]
pub(in crate::corpus) struct JobRow {
    pub id: i64,
    pub entity: Id,
    pub status: String,
    pub settings: String,
    pub created: i64,
    ended: Option<i64>,
    pages: u32,
    links: i64,
    errors: u32,
    waiting: u32,
    reason: Option<String>,
}

impl JobRow {
    pub fn is_active(&self) -> bool {
        matches!(self.status.as_str(), "pending" | "running")
    }

    fn is_unfinished(&self) -> bool {
        matches!(self.status.as_str(), "incomplete" | "failed" | "cancelled" | "interrupted")
    }

    fn depth(&self) -> Option<u32> {
        serde_json::from_str::<Plan>(&self.settings).ok().map(|plan| plan.settings.depth)
    }

    /// Hyphe's test: a few pages with few links, as when a site shows a crawler a shell or a consent form.
    /// Or more errors than pages.
    fn is_suspicious(&self) -> bool {
        let is_small = self.pages <= 10 && self.links < 10 * i64::from(self.pages);
        matches!(self.status.as_str(), "finished" | "incomplete")
            && (is_small || self.errors > self.pages)
            && self.depth() > Some(0)
    }
}

impl Corpus {
    /// These jobs or all: `job`, the entity's `id` and `name`, `status` (pending, running, finished, incomplete,
    /// failed, cancelled, interrupted or undone), `pages`, `links`, `errors`, `waiting`, `suspicious`, `reason`, `depth`,
    /// `started_at`, `ended_at`. The counts take in the stored pages that a job went through.
    pub fn jobs(&self, numbers_wanted: Option<&[i64]>) -> Result<Table> {
        self.read(|state, db| {
            let rows = numbers_wanted
                .map_or_else(|| self.job_rows(db), |jobs| self.choose_jobs(None, Some(jobs), state, db))?;
            let entities = || rows.iter().map(|row| Some(state.entity(state.lineage(row.entity).last()?)));
            Table::from_columns([
                ("job", numbers(rows.iter().map(|row| Some(row.id)))),
                ("id", numbers(entities().map(|entity| Some(entity?.id)))),
                ("name", texts(entities().map(|entity| Some(&entity?.name)))),
                ("status", texts(rows.iter().map(|row| Some(&row.status)))),
                ("pages", numbers(rows.iter().map(|row| Some(row.pages)))),
                ("links", numbers(rows.iter().map(|row| Some(row.links)))),
                ("errors", numbers(rows.iter().map(|row| Some(row.errors)))),
                ("waiting", numbers(rows.iter().map(|row| Some(row.waiting)))),
                ("suspicious", flags(rows.iter().map(JobRow::is_suspicious))),
                ("reason", texts(rows.iter().map(|row| row.reason.as_ref()))),
                ("depth", numbers(rows.iter().map(JobRow::depth))),
                ("started_at", times(rows.iter().map(|row| Some(row.created)))),
                ("ended_at", times(rows.iter().map(|row| row.ended))),
            ])
        })
    }

    pub(in crate::corpus) fn job_rows(&self, db: &Connection) -> Result<Vec<JobRow>> {
        let mut rows = Vec::new();
        let query = "SELECT id, entity, status, settings, created, ended, pages, links, errors, waiting, reason FROM jobs ORDER BY id";
        each_row(db, query, |row| {
            let (id, entity, status, settings, created, ended, pages, links, errors, waiting, reason) =
                row.try_into()?;
            rows.push(JobRow { id, entity, status, settings, created, ended, pages, links, errors, waiting, reason });
            Ok(())
        })?;
        if rows.iter().any(JobRow::is_active) && !self.is_being_crawled() {
            rows.iter_mut().filter(|row| row.is_active()).for_each(|row| row.status = "interrupted".into());
        }
        Ok(rows)
    }

    /// Each entity's last job that was not undone.
    pub(in crate::corpus) fn last_jobs(&self, state: &State, db: &Connection) -> Result<HashMap<Slot, JobRow>> {
        let rows = self.job_rows(db)?.into_iter().filter(|row| row.status != "undone");
        Ok(rows.filter_map(|row| Some((state.heir(row.entity)?, row))).collect())
    }

    /// The jobs that did not finish, unless their entity has been crawled since. That of a merged entity is made
    /// good only by a crawl that came after the merge.
    pub(in crate::corpus) fn unfinished_jobs(&self, state: &State, db: &Connection) -> Result<Vec<JobRow>> {
        let mut last = HashMap::<Id, JobRow>::new();
        last.extend(self.job_rows(db)?.into_iter().filter(|row| row.status != "undone").map(|row| (row.entity, row)));
        let is_made_good = |row: &JobRow| {
            let entities = || state.lineage(row.entity).map(|slot| state.entity(slot));
            entities()
                .zip(entities().skip(1))
                .any(|(part, whole)| last.get(&whole.id).is_some_and(|later| later.created >= part.modified))
        };
        Ok(last
            .values()
            .filter(|row| row.is_unfinished() && state.heir(row.entity).is_some() && !is_made_good(row))
            .cloned()
            .collect())
    }

    /// These jobs, and the last of each of these entities.
    pub(super) fn choose_jobs(
        &self,
        ids: Option<&[Id]>,
        jobs: Option<&[i64]>,
        state: &State,
        db: &Connection,
    ) -> Result<Vec<JobRow>> {
        let (rows, last) = (self.job_rows(db)?, self.last_jobs(state, db)?);
        let mut wanted: HashSet<_> = jobs.unwrap_or_default().iter().copied().collect();
        wanted.extend(state.slots_of(ids.unwrap_or_default())?.iter().filter_map(|slot| Some(last.get(slot)?.id)));
        let chosen = rows.into_iter().filter(|row| wanted.remove(&row.id)).collect();
        wanted.into_iter().min().map_or(Ok(chosen), |id| Err(Error::Argument(format!("the corpus has no job {id}"))))
    }

    /// Warns of the jobs that failed or fell short, and sums all up in one line.
    pub(super) fn report(&self, jobs: &[i64], job: &Job) -> Result<String> {
        self.read(|state, db| {
            let rows = self.choose_jobs(None, Some(jobs), state, db)?;
            let (mut failed, mut short) = (Cases::default(), Cases::default());
            for (row, reason) in rows.iter().filter_map(|row| Some((row, row.reason.as_ref()?))) {
                let entity =
                    state.lineage(row.entity).last().map(|slot| state.entity(slot).to_string()).unwrap_or_default();
                if row.status == "failed" { &mut failed } else { &mut short }.add(|| format!("{entity}: {reason}"));
            }
            failed.report(job, "the crawl", "job", "failed");
            short.report(job, "the crawl", "job", "fell short");
            let count = |test: &dyn Fn(&JobRow) -> bool| rows.iter().filter(|row| test(row)).count() as u64;
            let statuses = ["finished", "incomplete", "failed", "cancelled", "interrupted"]
                .map(|status| (count(&|row| row.status == status), status));
            let kinds = statuses
                .into_iter()
                .chain([(count(&JobRow::is_suspicious), "suspiciously small")])
                .filter(|(count, _)| *count > 0);
            let kinds: Vec<_> = kinds.map(|(count, kind)| format!("{} {kind}", grouped(count))).collect();
            let (pages, links) =
                rows.iter().fold((0, 0), |sums, row| (sums.0 + u64::from(row.pages), sums.1 + row.links as u64));
            Ok(match rows.len() {
                0 => "no job to run".to_owned(),
                all => format!(
                    "{} ({}): {} and {}",
                    counted(all as u64, "job"),
                    kinds.join(", "),
                    counted(pages, "page"),
                    counted(links, "link")
                ),
            })
        })
    }
}
