//! The crawls that one open corpus has started: starting them, waiting for them and stopping them.

use std::path::Path;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use hashbrown::HashMap;
use linkweave_lru::words::{counted, quoted};
use linkweave_pages::{Url, WarcFile};

use super::driver::Driver;
use super::launch::{self, Group};
use super::options::CrawlOptions;
use super::recorder::{Recorder, RunConfig};
use super::run::{self, Handle};
use super::start_pages::start_pages;
use super::task::JobTask;
use crate::curate::edit::Edit;
use crate::curate::permission;
use crate::error::{Error, Result};
use crate::ids::{EntityId, JobId};
use crate::job::{CrawlReport, JobStatus};
use crate::plan::Plan;
use crate::session::{Session, lock};
use crate::step::Action;
use crate::store::crawl_lock::CrawlLock;
use crate::store::history::Details;
use crate::store::{self, Db};
use crate::view::entities::Entities;
use crate::view::jobs::JobChoice;
use crate::warning::{Cases, Monitor, Warning};

const POLL: Duration = Duration::from_millis(5);

/// Jobs that were started together.
#[derive(Debug, Clone, Default)]
pub struct Runs(Vec<Arc<Handle>>);

impl Runs {
    /// The jobs' numbers.
    pub fn jobs(&self) -> Vec<JobId> {
        self.0.iter().flat_map(|run| run.jobs.iter().copied()).collect()
    }
}

#[derive(Default)]
pub struct Crawls {
    runs: Mutex<Vec<Arc<Handle>>>,
    file_lock: Mutex<Weak<CrawlLock>>,
    /// The runs share a view of their own, so that they and the user's reads do not wait for each other.
    session: Mutex<Option<Session>>,
    /// The start pages that came with a user or a password, which the file never has.
    logins: Mutex<Vec<Url>>,
}

/// A run that has been recorded, and is to start once that is committed.
struct Prepared {
    config: RunConfig,
    tasks: Vec<JobTask>,
    warc: WarcFile,
    driver: Driver,
}

impl Crawls {
    pub fn remember_logins(&self, urls: impl IntoIterator<Item = Url>) {
        let mut logins = lock(&self.logins);
        for url in urls {
            // A password that is given again replaces a mistyped one.
            logins.retain(|known| known.origin() != url.origin());
            logins.push(url);
        }
    }

    /// The start pages that the user gave on this machine, with any password that came with them.
    pub(super) fn vouched_pages(&self, db: Db<'_>, entities: &Entities) -> Result<Vec<Url>> {
        let mut pages = permission::vouched_pages(db, entities)?;
        let is_vouched = |login: &&Url| pages.iter().any(|page| page.host() == login.host());
        let logins: Vec<_> = lock(&self.logins).iter().filter(is_vouched).cloned().collect();
        pages.extend(logins);
        Ok(pages)
    }

    pub fn crawl(&self, session: &Session, ids: Option<&[EntityId]>, options: &CrawlOptions) -> Result<Runs> {
        self.start(session, options, |edit| launch::crawl(edit, ids, options))
    }

    pub fn retry(&self, session: &Session, choice: Option<&JobChoice>, options: &CrawlOptions) -> Result<Runs> {
        self.start(session, options, |edit| launch::retry(edit, choice, options))
    }

    /// Records the jobs that `choose` gives as pending, and starts a thread for each group of them.
    fn start(
        &self,
        session: &Session,
        options: &CrawlOptions,
        choose: impl FnOnce(&Edit<'_>) -> Result<Vec<Group>>,
    ) -> Result<Runs> {
        session.check_is_present()?;
        // A forked process must not wait for a lock of its parent's.
        session.peek(|_| ())?;
        let open_warc = |path: &Path| WarcFile::open(path, &|| session.monitor.progress.check().is_err());
        // Before the corpus is locked, as a long file takes a while to check.
        let mut opened = options.crawler.warc_path().map(open_warc).transpose()?;
        let own_session = self.own_session(session.path())?;
        let (prepared, file_lock) = session.write(|edit| {
            let file_lock = self.take_file_lock(edit)?;
            let mut prepared = Vec::new();
            for group in choose(edit)?.iter().filter(|group| !group.members.is_empty()) {
                let warc = match opened.take() {
                    Some(warc) => warc,
                    None => group.warc.as_deref().map(open_warc).transpose()?.unwrap_or_default(),
                };
                prepared.push(self.prepare(edit, group, options, warc)?);
            }
            Ok((prepared, file_lock))
        })?;

        let mut known = lock(&self.runs);
        let mut started = Runs::default();
        for run in prepared {
            let recorder = Recorder::new(own_session.clone(), run.config, run.tasks, run.warc);
            let earlier = known.iter().filter(|earlier| !earlier.is_over()).cloned().collect();
            let handle = run::start(recorder, run.driver, earlier, file_lock.clone())
                .map_err(|error| error.in_file(session.path()))?;
            known.push(handle.clone());
            started.0.push(handle);
        }
        Ok(started)
    }

    fn own_session(&self, path: &Path) -> Result<Session> {
        let mut cached = lock(&self.session);
        if let Some(session) = &*cached {
            return Ok(session.clone());
        }
        let session = Session::open(path, Monitor::default())?;
        *cached = Some(session.clone());
        Ok(session)
    }

    /// Records a group's jobs, and does all that can fail for a bad option while the user is still waiting.
    fn prepare(&self, edit: &mut Edit<'_>, group: &Group, options: &CrawlOptions, warc: WarcFile) -> Result<Prepared> {
        let jobs = launch::record(edit, group)?;
        let slots = group.slots();
        let mut tasks = Vec::new();
        let mut urls = Vec::new();
        for (position, pages) in start_pages(edit.view, edit.db, &slots)?.into_iter().enumerate() {
            let slot = slots[position];
            urls.extend_from_slice(&pages.urls);
            tasks.push(JobTask::new(jobs[position], edit.entity(slot).id, slot, pages));
        }

        let vouched = self.vouched_pages(edit.db, edit.entities())?;
        let driver = Driver::new(options, &group.plan, &urls, vouched)?;
        let config = run_config(edit, &group.plan)?;
        Ok(Prepared {
            config,
            tasks,
            warc,
            driver,
        })
    }

    fn take_file_lock(&self, edit: &Edit<'_>) -> Result<Arc<CrawlLock>> {
        let mut held = lock(&self.file_lock);
        if let Some(file_lock) = held.upgrade() {
            return Ok(file_lock);
        }
        let file_lock = Arc::new(CrawlLock::take(edit.view.path())?);
        store::jobs::interrupt_active(edit.db)?;
        *held = Arc::downgrade(&file_lock);
        Ok(file_lock)
    }

    pub fn wait(&self, session: &Session, runs: Option<&Runs>) -> Result<CrawlReport> {
        let waited = runs.cloned().unwrap_or_else(|| Runs(lock(&self.runs).clone()));
        let interrupts_on_cancel = runs.is_some();
        follow(&waited, &session.monitor, interrupts_on_cancel)?;
        lock(&self.runs).retain(|run| !waited.0.iter().any(|done| Arc::ptr_eq(run, done)));
        if let Some(fault) = waited.0.iter().find_map(|run| lock(&run.fault).take()) {
            return Err(fault);
        }
        // An interrupted crawl is reported like any other.
        let choice = JobChoice::new().jobs(&waited.jobs());
        let jobs = session
            .with_monitor(Monitor::default())
            .read_quietly(|view, db| view.jobs(db)?.list(db, Some(&choice), &view.entities))?;
        let stored_pages = waited.0.iter().map(|run| run.stored_pages.load(Ordering::SeqCst)).sum();
        let report = CrawlReport { jobs, stored_pages };
        warn_of_shortfalls(&report, &session.monitor);
        session.warn_if_unsaved();
        Ok(report)
    }

    /// Cancels jobs, and waits until their runs have let go of them. Returns the jobs that were running.
    pub fn cancel(&self, session: &Session, choice: Option<&JobChoice>) -> Result<Vec<JobId>> {
        let cancelled = session.write(|edit| mark_cancelled(edit, choice))?;
        let runs = lock(&self.runs).clone();
        for run in &runs {
            run.request_save();
        }
        while runs.iter().any(|run| run.holds(&cancelled)) {
            session.monitor.progress.check()?;
            std::thread::sleep(POLL);
        }
        Ok(cancelled)
    }

    /// Interrupts the runs, and lets go of the file.
    pub fn close(&self) {
        let runs = lock(&self.runs).clone();
        for run in &runs {
            run.progress.cancel();
        }
        while !runs.iter().all(|run| run.is_over()) {
            std::thread::sleep(POLL);
        }
        if let Some(session) = lock(&self.session).take() {
            session.close();
        }
    }
}

fn run_config(edit: &Edit<'_>, plan: &Plan) -> Result<RunConfig> {
    let mut finished_jobs = hashbrown::HashSet::new();
    let mut same_date_jobs = HashMap::new();
    for job in edit.view.jobs(edit.db)?.all() {
        if job.status == JobStatus::Finished {
            finished_jobs.insert(job.id);
        }
        if let (Some(theirs), Some(ours)) = (&job.archive, &plan.settings.archive)
            && theirs.has_date_of(ours)
        {
            same_date_jobs.insert(job.id, theirs.covers(ours));
        }
    }
    Ok(RunConfig {
        plan: plan.clone(),
        scope: plan.scope_matcher()?,
        boundaries: edit.entities().boundaries().clone(),
        finished_jobs,
        same_date_jobs,
    })
}

/// Reports the progress of some runs until they are over.
///
/// If the call is cancelled and `interrupts_on_cancel` is set, this interrupts the runs and waits for them to stop.
/// Otherwise it fails, and leaves them running.
fn follow(runs: &Runs, monitor: &Monitor, interrupts_on_cancel: bool) -> Result<()> {
    // If the call is cancelled already, the loop finds that out.
    let _ = monitor.progress.begin("crawling", "URLs", None);
    let mut forecasts: Vec<_> = runs.0.iter().map(|run| run.forecast.clone()).collect();

    while !runs.0.iter().all(|run| run.is_over()) {
        let mut done = 0;
        let mut total = 0;
        for (run, forecast) in runs.0.iter().zip(&mut forecasts) {
            let status = run.progress.status();
            let run_total = status.total.unwrap_or_default();
            done += status.done;
            total += run_total;

            let waiting = run_total.saturating_sub(status.done);
            if let Some(forecast) = forecast
                && let Some(estimate) = forecast.update(status.done, waiting, run.started.elapsed())
            {
                monitor.warn(Warning::LongCrawl(estimate));
            }
        }

        let is_cancelled = monitor.progress.set(done, total).is_err();
        if is_cancelled {
            if !interrupts_on_cancel {
                return Err(Error::Interrupted);
            }
            for run in &runs.0 {
                run.progress.cancel();
            }
        }
        std::thread::sleep(POLL);
    }
    Ok(())
}

/// Marks the chosen jobs as cancelled in the file, where their run will see it. Returns those that were active.
fn mark_cancelled(edit: &mut Edit<'_>, choice: Option<&JobChoice>) -> Result<Vec<JobId>> {
    let mut cancelled = Vec::new();
    for job in edit.view.jobs(edit.db)?.chosen(choice, edit.entities())? {
        if job.status.is_active() {
            store::jobs::set_status(edit.db, job.id, JobStatus::Cancelled, None, Some(edit.time))?;
            cancelled.push(job.id);
        }
    }
    if !cancelled.is_empty() {
        let summary = format!("cancelled {}", counted(cancelled.len(), "job"));
        edit.log(Action::Cancel, summary, 0, Details::None)?;
    }
    Ok(cancelled)
}

fn warn_of_shortfalls(report: &CrawlReport, monitor: &Monitor) {
    let mut failed = Cases::default();
    let mut short = Cases::default();
    for job in &report.jobs {
        let Some(reason) = &job.reason else { continue };
        let cases = if job.status == JobStatus::Failed {
            &mut failed
        } else {
            &mut short
        };
        cases.add(job.entity, || {
            format!("{} ({}): {reason}", quoted(&job.name), job.entity)
        });
    }
    monitor.report(failed, Warning::JobsFailed);
    monitor.report(short, Warning::JobsFellShort);
}
