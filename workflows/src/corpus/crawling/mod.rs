//! Crawling into a corpus: one job for each entity, on a thread of their own.

mod check;
mod gaps;
mod jobs;
mod lock;
mod plan;
mod policy;
mod run;
mod saved;
mod start_pages;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::edit::Edit;
use super::entity::{Entity, Id, Status};
use super::state::Slot;
use super::{Corpus, lock};
use crate::crawl::{CrawlRequest, Key, UserCookies, WarcFile};
use crate::job::{Cases, counted};
use crate::{Error, Job, Result};
use jobs::JobRow;
use lock::CrawlLock;
pub(super) use lock::remove_abandoned_lock;
use plan::{JobIdentity, Plan, StoredPlan, Trust, to_json};
use run::{Handle, Run};
pub use saved::Markup;

const POLL: Duration = Duration::from_millis(5);

/// Jobs to be run together.
struct Group {
    /// As the history calls it.
    action: &'static str,
    plan: Plan,
    warc: Option<PathBuf>,
    jobs: Vec<(JobIdentity, Slot)>,
}

/// Jobs that were started together.
#[derive(Clone, Default)]
pub struct Runs(Vec<Arc<Handle>>);

impl Runs {
    /// The jobs' numbers.
    pub fn jobs(&self) -> Vec<i64> {
        self.0.iter().flat_map(|run| run.jobs.iter().copied()).collect()
    }
}

/// The crawls that this handle of a corpus has started.
#[derive(Default)]
pub(super) struct Crawls {
    runs: Mutex<Vec<Arc<Handle>>>,
    file_lock: Mutex<std::sync::Weak<CrawlLock>>,
}

impl Corpus {
    /// Starts a job for each of these entities, or each IN one, and returns at once. DISCOVERED ones are set IN;
    /// OUT ones, and those being crawled, are skipped with a warning.
    ///
    /// In the request, `max_pages` counts for each entity. It may also have `refresh` to fetch stored pages again,
    /// `text` to keep each page's text, and `scope`, prefixes that narrow the crawl further.
    pub fn crawl(&self, ids: Option<&[Id]>, request: &CrawlRequest, job: &Job) -> Result<Runs> {
        let plan = request.overrides.over(&Plan::default())?;
        self.launch(request, job, |edit| {
            let slots = self.crawlable(edit, edit.state.slots_of(&edit.state.ids_or_in(ids))?, job)?;
            let mut jobs = Vec::new();
            for slot in slots {
                let entity = edit.state.entity(slot).clone();
                let promoted = entity.status == Status::Discovered;
                let query =
                    "INSERT INTO jobs (entity, status, promoted, settings, created) VALUES (?, 'pending', ?, '', ?)";
                let id = edit.db.prepare_cached(query)?.insert((entity.id, promoted, edit.time))?;
                jobs.push(((id, edit.time), slot));
                if promoted {
                    edit.replace(slot, Entity { status: Status::In, modified: edit.time, ..entity });
                }
            }
            Ok(vec![Group { action: "crawl", plan, warc: request.warc.clone(), jobs }])
        })
    }

    /// Starts jobs again with their own settings, keeping what they fetched: these jobs, or the last of these
    /// entities, or else every entity's last that failed or was incomplete, cancelled or interrupted.
    ///
    /// Settings that this user did not give on this machine are made as careful as the defaults.
    pub fn retry(&self, ids: Option<&[Id]>, jobs: Option<&[i64]>, request: &CrawlRequest, job: &Job) -> Result<Runs> {
        self.launch(request, job, |edit| {
            let chosen = match (ids, jobs) {
                (None, None) => self.unfinished_jobs(edit.state, edit.db)?,
                _ => self.choose_jobs(ids, jobs, edit.state, edit.db)?,
            };
            let mut by_slot: BTreeMap<_, _> =
                chosen.into_iter().filter_map(|row| Some((edit.state.heir(row.entity)?, row))).collect();
            let key = Key::of_user();
            let mut groups = BTreeMap::new();
            let mut has_foreign_warc = false;
            for slot in self.crawlable(edit, by_slot.keys().copied().collect(), job)? {
                let Some(row) = by_slot.remove(&slot) else { continue };
                let stored = StoredPlan::read(&row.settings)?;
                let trust = stored.trust((row.id, row.created), edit.state.entity(slot), &key);
                let mut warc = request.warc.clone().or(stored.warc(self.path()));
                if trust == Trust::Nothing && request.warc.is_none() {
                    has_foreign_warc |= warc.take().is_some();
                }
                let group = groups.entry((to_json(&stored.plan)?, trust, warc.clone()));
                let group = group.or_insert(Group { action: "retry", plan: stored.plan, warc, jobs: Vec::new() });
                group.jobs.push(((row.id, row.created), slot));
            }
            let name = self.path().display().to_string();
            if has_foreign_warc {
                job.warn(format!(
                    "{name}: a WARC file that you did not name on this machine is not added to; give warc again"
                ));
            }
            for ((_, trust, _), Group { plan, .. }) in &mut groups {
                match trust {
                    Trust::All => {}
                    Trust::AllButLeave => plan.settings.drop_leave(&request.overrides, &name, job),
                    Trust::Nothing => plan.settings.distrust(&request.overrides, &name, job),
                }
                if plan.with_cookies && matches!(request.cookies, UserCookies::None) {
                    job.warn(
                        "the crawl had cookies, which a corpus never keeps: give them again if the sites need them"
                            .into(),
                    );
                }
                *plan = request.overrides.over(plan)?;
            }
            Ok(groups.into_values().collect())
        })
    }

    /// Waits for these runs, or all those started here, and says how their jobs went. If `job` is cancelled, runs
    /// that were named are interrupted, and keep what they have.
    pub fn wait(&self, runs: Option<&Runs>, job: &Job) -> Result<String> {
        let waited = runs.cloned().unwrap_or_else(|| Runs(lock(&self.0.crawls.runs).clone()));
        let _ = job.progress().begin("crawling", "URLs", None);
        while !waited.0.iter().all(|run| run.is_over()) {
            let statuses = || waited.0.iter().map(|run| run.progress.status());
            let total = statuses().filter_map(|status| status.total).sum();
            if job.progress().set(statuses().map(|status| status.done).sum(), total).is_err() {
                runs.ok_or(Error::Interrupted)?.0.iter().for_each(|run| run.progress.cancel());
            }
            std::thread::sleep(POLL);
        }
        lock(&self.0.crawls.runs).retain(|run| !waited.0.iter().any(|done| Arc::ptr_eq(run, done)));
        waited.0.iter().try_for_each(|run| lock(&run.fault).take().map_or(Ok(()), Err))?;
        let summary = self.report(&waited.jobs(), job)?;
        self.warn_if_unsaved(job);
        Ok(summary)
    }

    /// Stops these jobs, or those of these entities, or all. What they fetched stays.
    pub fn cancel(&self, ids: Option<&[Id]>, jobs: Option<&[i64]>) -> Result<usize> {
        let cancelled = self.write(|edit| {
            let rows = match (ids, jobs) {
                (None, None) => self.job_rows(edit.db)?,
                _ => self.choose_jobs(ids, jobs, edit.state, edit.db)?,
            };
            let active: Vec<_> = rows.into_iter().filter(JobRow::is_active).map(|row| row.id).collect();
            let mut update =
                edit.db.prepare("UPDATE jobs SET status = 'cancelled', ended = ?, waiting = 0 WHERE id = ?")?;
            active.iter().try_for_each(|id| update.execute((edit.time, id)).map(drop))?;
            if !active.is_empty() {
                edit.log("cancel", &format!("cancelled {}", counted(active.len() as u64, "job")), None, None)?;
            }
            Ok(active)
        })?;
        let runs = lock(&self.0.crawls.runs).clone();
        runs.iter().for_each(|run| run.cancel(&cancelled));
        while runs.iter().any(|run| run.has_cancellations() && !run.is_over()) {
            std::thread::sleep(POLL);
        }
        Ok(cancelled.len())
    }

    pub(super) fn interrupt_all(&self) {
        let runs = lock(&self.0.crawls.runs).clone();
        runs.iter().for_each(|run| run.progress.cancel());
        while !runs.iter().all(|run| run.is_over()) {
            std::thread::sleep(POLL);
        }
    }

    /// Whether any program is crawling into the file. If none is, a job that it calls running was interrupted.
    pub(super) fn is_being_crawled(&self) -> bool {
        lock(&self.0.crawls.file_lock).strong_count() > 0 || CrawlLock::is_held(self.path())
    }

    fn crawlable(&self, edit: &Edit<'_>, mut slots: Vec<Slot>, job: &Job) -> Result<Vec<Slot>> {
        let rows = self.job_rows(edit.db)?;
        let busy: hashbrown::HashSet<_> =
            rows.iter().filter(|row| row.is_active()).filter_map(|row| edit.state.heir(row.entity)).collect();
        let (mut out, mut running) = (Cases::default(), Cases::default());
        slots.retain(|slot| {
            let entity = edit.state.entity(*slot);
            let skipped =
                if entity.status == Status::Out { Some(&mut out) } else { busy.contains(slot).then_some(&mut running) };
            skipped.map(|cases| cases.add(|| entity.to_string())).is_none()
        });
        out.report(job, "the crawl", "entity", "skipped for being OUT");
        running.report(job, "the crawl", "entity", "skipped for being crawled already");
        Ok(slots)
    }

    /// Records the jobs that `choose` gives as pending, and starts a thread for each group of them.
    fn launch(
        &self,
        request: &CrawlRequest,
        job: &Job,
        choose: impl FnOnce(&mut Edit<'_>) -> Result<Vec<Group>>,
    ) -> Result<Runs> {
        // Before the corpus is locked, as a long file takes a while to check.
        let mut opened = request.warc.as_deref().map(|path| WarcFile::open(Some(path), job)).transpose()?;
        let key = Key::of_user();
        let runs = self.write(|edit| {
            let file_lock = self.take_file_lock(edit)?;
            let mut runs = Vec::new();
            for Group { action, mut plan, warc, jobs } in choose(edit)? {
                if jobs.is_empty() {
                    continue;
                }
                plan.with_cookies = !matches!(request.cookies, UserCookies::None);
                plan.settings.user_agent = Some(plan.settings.options()?.user_agent);
                let mut stored = StoredPlan::new(plan.clone(), warc.as_deref(), self.path());
                let mut reset = edit.db.prepare_cached(
                    "UPDATE jobs SET status = 'pending', settings = ?, ended = NULL, reason = NULL WHERE id = ?",
                )?;
                for &(identity, slot) in &jobs {
                    reset.execute((stored.sealed_for(identity, edit.state.entity(slot), &key)?, identity.0))?;
                }
                let slots: Vec<_> = jobs.iter().map(|&(_, slot)| slot).collect();
                let summary = format!("crawled {} to depth {}", edit.state.named(&slots), plan.settings.depth);
                edit.log(action, &summary, Some(&to_json(&plan)?), None)?;
                let jobs: Vec<_> = jobs.iter().map(|&((id, _), slot)| (id, slot)).collect();
                let warc = opened.take().map_or_else(|| WarcFile::open(warc.as_deref(), job), Ok)?;
                runs.push(Run::prepare(self.clone(), edit, &jobs, plan, request, warc, file_lock.clone())?);
            }
            Ok(runs)
        })?;
        let mut known = lock(&self.0.crawls.runs);
        let mut started = Runs::default();
        for run in runs {
            let handle = run.start(known.iter().filter(|earlier| !earlier.is_over()).cloned().collect())?;
            known.push(handle.clone());
            started.0.push(handle);
        }
        Ok(started)
    }

    fn take_file_lock(&self, edit: &Edit<'_>) -> Result<Arc<CrawlLock>> {
        let mut held = lock(&self.0.crawls.file_lock);
        if let Some(file_lock) = held.upgrade() {
            return Ok(file_lock);
        }
        let file_lock = Arc::new(CrawlLock::take(self.path())?);
        edit.db.execute("UPDATE jobs SET status = 'interrupted' WHERE status IN ('pending', 'running')", [])?;
        *held = Arc::downgrade(&file_lock);
        Ok(file_lock)
    }
}
