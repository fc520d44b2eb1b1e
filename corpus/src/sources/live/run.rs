//! The thread that runs a group of jobs, and saves what they find.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use hashbrown::{HashMap, HashSet};
use linkweave_crawl_core::{Budget, Crawl, Forecast, Task, TaskId};
use linkweave_linkgraph::Progress;
use linkweave_lru::registered_domain;

use super::driver::{Driver, Steering};
use super::recorder::Recorder;
use super::revisits;
use super::task::{Evidence, JobState, JobTask};
use crate::curate::edit::Edit;
use crate::error::{Error, FileFault, Result};
use crate::ids::JobId;
use crate::job::JobStatus;
use crate::session::lock;
use crate::store::crawl_lock::CrawlLock;
use crate::store::{self, Db};

/// The most work that a kill can lose.
const SAVE_EVERY: Duration = Duration::from_millis(300);
/// The index is saved no more often than this, and never for more than a small share of the time.
const INDEX_EVERY: Duration = Duration::from_secs(15);
const INDEX_SHARE: u32 = 25;
/// How long a crawl that was interrupted still waits for another program that is writing.
const LAST_PATIENCE: Duration = Duration::from_secs(60);

/// What other threads see of a run.
#[derive(Debug)]
pub(super) struct Handle {
    pub jobs: Vec<JobId>,
    /// Cancelling it interrupts the run.
    pub progress: Progress,
    pub fault: Mutex<Option<Error>>,
    pub started: Instant,
    /// For a run in a web archive.
    pub forecast: Option<Forecast>,
    /// The registered domains of each job that has not ended.
    sites: Mutex<HashMap<JobId, HashSet<String>>>,
    /// Has the run look at once for jobs that were cancelled.
    is_called: AtomicBool,
    is_over: AtomicBool,
}

impl Handle {
    fn new(recorder: &Recorder) -> Self {
        let tasks = &recorder.tasks;
        let domains = |task: &JobTask| {
            task.start_pages
                .urls
                .iter()
                .map(|url| registered_domain(url).to_owned())
                .collect()
        };
        Self {
            jobs: tasks.iter().map(|task| task.job).collect(),
            progress: Progress::new(),
            fault: Mutex::default(),
            started: Instant::now(),
            forecast: Forecast::new(&recorder.brief.plan.settings),
            sites: Mutex::new(tasks.iter().map(|task| (task.job, domains(task))).collect()),
            is_called: AtomicBool::new(false),
            is_over: AtomicBool::new(false),
        }
    }

    pub fn is_over(&self) -> bool {
        self.is_over.load(SeqCst)
    }

    pub fn call(&self) {
        self.is_called.store(true, SeqCst);
    }

    /// Whether it has yet to let go of one of these jobs. A run with no job left holds the corpus until it is over.
    pub fn holds(&self, jobs: &[JobId]) -> bool {
        let sites = lock(&self.sites);
        !self.is_over() && (sites.is_empty() || jobs.iter().any(|job| sites.contains_key(job)))
    }

    fn open_sites(&self) -> HashSet<String> {
        if self.is_over() {
            HashSet::new()
        } else {
            lock(&self.sites).values().flatten().cloned().collect()
        }
    }
}

/// Starts a run. It begins once no `earlier` run is on one of its sites, so that a host never has two crawlers.
pub(super) fn start(
    recorder: Recorder,
    driver: Driver,
    earlier: Vec<Arc<Handle>>,
    file_lock: Arc<CrawlLock>,
) -> Result<Arc<Handle>> {
    let handle = Arc::new(Handle::new(&recorder));
    let mut saver = Saver {
        handle: handle.clone(),
        saved_at: Instant::now(),
        index_due: Instant::now() + INDEX_EVERY,
    };
    // A pool of its own, as the global one has no threads in a forked process.
    let pool = rayon::ThreadPoolBuilder::new().build().map_err(std::io::Error::other)?;
    let work = move || {
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            pool.install(|| saver.run(recorder, driver, &earlier))
        }));
        let own_fault = || {
            Err(Error::Argument(
                "linkweave met a fault of its own in a crawl; please report it".into(),
            ))
        };
        drop(file_lock);
        *lock(&saver.handle.fault) = outcome.unwrap_or_else(|_| own_fault()).err();
        saver.handle.is_over.store(true, SeqCst);
    };
    std::thread::Builder::new().name("linkweave-crawl".into()).spawn(work)?;
    Ok(handle)
}

/// How far the crawl has come when it is saved.
#[derive(Clone, Copy)]
enum Stage<'a> {
    /// It is waiting for its turn.
    Waiting,
    Running(&'a Crawl),
    /// With no crawl, it never began or it broke down. The text says why it was stopped.
    Ended(Option<&'a Crawl>, Option<&'a str>),
}

struct Saver {
    handle: Arc<Handle>,
    saved_at: Instant,
    index_due: Instant,
}

impl Saver {
    fn run(&mut self, mut recorder: Recorder, driver: Driver, earlier: &[Arc<Handle>]) -> Result<()> {
        let sites = self.handle.open_sites();
        while earlier.iter().any(|other| !other.open_sites().is_disjoint(&sites))
            && self.goes_on(&mut recorder, Stage::Waiting)
        {
            std::thread::sleep(SAVE_EVERY / 6);
        }
        let crawl = match self.crawl(&mut recorder, driver) {
            Ok(crawl) => Some(crawl),
            Err(error) => {
                recorder.fault.get_or_insert(error);
                None
            }
        };
        let cause = recorder.fault.take();
        let saved = self.save_last(
            &mut recorder,
            Stage::Ended(crawl.as_ref(), cause.as_ref().map(Error::to_string).as_deref()),
        );
        drop(crawl);
        self.save_index(&recorder);
        cause.map_or(saved, Err).and(Ok(recorder.warc.finish()?))
    }

    fn crawl(&mut self, recorder: &mut Recorder, driver: Driver) -> Result<Crawl> {
        recorder.session.consult(|view, db| view.pages.load_all(db))?;
        let archive = recorder.brief.plan.settings.archive.as_ref();
        if recorder.brief.plan.refresh || archive.is_some() {
            recorder
                .session
                .consult(|view, db| revisits::list(view, db, &mut recorder.tasks, archive))?;
        }
        let mut has_begun = false;
        driver.run(recorder, |recorder, crawl| {
            if !has_begun {
                has_begun = true;
                for task in &recorder.tasks {
                    let id = crawl.add_task(Task {
                        start_pages: task.start_pages.urls.clone(),
                        budget: Budget::Whole,
                    })?;
                    if task.has_ended {
                        crawl.cancel(id);
                    }
                }
            }
            self.steer(recorder, crawl)
        })
    }

    fn steer(&mut self, recorder: &mut Recorder, crawl: &mut Crawl) -> Steering {
        let _ = recorder.starts.start_twins(crawl)?;
        let tally = crawl.tally();
        let _ = self
            .handle
            .progress
            .set(tally.done as u64, (tally.done + tally.waiting) as u64);
        let saved_at = self.saved_at;
        let goes_on = self.goes_on(recorder, Stage::Running(crawl));
        if saved_at != self.saved_at {
            for (id, _) in recorder.tasks.iter().enumerate().filter(|(_, task)| task.has_ended) {
                crawl.cancel(id);
            }
        }
        if goes_on && (saved_at != self.saved_at || tally.waiting == 0) {
            match revisits::start(recorder, crawl) {
                // The crawl must not end without them, so it waits for the other program.
                Err(error) if is_busy(&error) => return self.steer(recorder, crawl),
                Err(error) => recorder.fault = Some(error),
                Ok(()) => {}
            }
        }
        Ok(if goes_on {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        })
    }

    /// Saves if that is due, and tells whether the crawl is still wanted.
    fn goes_on(&mut self, recorder: &mut Recorder, stage: Stage<'_>) -> bool {
        if self.handle.is_called.swap(false, SeqCst) || self.saved_at.elapsed() > SAVE_EVERY {
            match self.save(recorder, stage) {
                Ok(()) if Instant::now() > self.index_due => self.save_index(recorder),
                // While another program has the file locked, the captures wait in memory.
                Err(error) if !is_busy(&error) => recorder.fault = Some(error),
                _ => {}
            }
            self.saved_at = Instant::now();
        }
        let has_jobs = !lock(&self.handle.sites).is_empty();
        has_jobs && recorder.fault.is_none() && !recorder.warc.has_failed() && self.handle.progress.check().is_ok()
    }

    /// What was fetched is not given up while another program keeps the file locked, unless the user says so.
    fn save_last(&mut self, recorder: &mut Recorder, stage: Stage<'_>) -> Result<()> {
        let mut wanted_at = Instant::now();
        loop {
            match self.save(recorder, stage) {
                Err(error) if is_busy(&error) && wanted_at.elapsed() < LAST_PATIENCE => std::thread::sleep(SAVE_EVERY),
                outcome => return outcome,
            }
            if self.handle.progress.check().is_ok() {
                wanted_at = Instant::now();
            }
        }
    }

    /// A failure loses nothing, as the index follows from the captures.
    fn save_index(&mut self, recorder: &Recorder) {
        let started = Instant::now();
        let _ = recorder.session.write_within(SAVE_EVERY, |edit| {
            edit.save_index();
            Ok(())
        });
        self.index_due = Instant::now() + INDEX_EVERY.max(started.elapsed() * INDEX_SHARE);
    }

    /// Writes what was found, with the counts of the jobs and the end of those that are over.
    fn save(&mut self, recorder: &mut Recorder, stage: Stage<'_>) -> Result<()> {
        if let Stage::Running(crawl) | Stage::Ended(Some(crawl), _) = stage {
            for (id, task) in recorder.tasks.iter_mut().enumerate() {
                task.counts.waiting = crawl.tally_of(id).waiting as u32;
            }
        }
        let has_news = |task: &JobTask| match stage {
            Stage::Waiting => false,
            Stage::Running(_) => task.saved != Some(task.counts),
            Stage::Ended(..) => true,
        };
        let ended =
            if !recorder.unsaved.is_empty() || recorder.tasks.iter().any(|task| !task.has_ended && has_news(task)) {
                recorder.warc.sync();
                recorder
                    .session
                    .write_within(SAVE_EVERY, |edit| write(edit, recorder, stage))?
            } else {
                recorder.session.consult(|_, db| cancelled(db, &recorder.tasks))?
            };
        recorder.unsaved.clear();
        if !matches!(stage, Stage::Waiting) {
            for task in &mut recorder.tasks {
                task.saved = Some(task.counts);
            }
        }
        for id in ended {
            recorder.tasks[id].has_ended = true;
            lock(&self.handle.sites).remove(&recorder.tasks[id].job);
        }
        Ok(())
    }
}

fn is_busy(error: &Error) -> bool {
    matches!(error.file_fault(), Some(FileFault::Busy))
}

/// The tasks whose jobs the user has cancelled, in this program or another.
fn cancelled(db: Db<'_>, tasks: &[JobTask]) -> Result<Vec<TaskId>> {
    let active: HashSet<_> = store::jobs::active(db)?.into_iter().collect();
    Ok((0..tasks.len())
        .filter(|&id| !tasks[id].has_ended && !active.contains(&tasks[id].job))
        .collect())
}

/// Gives the tasks that have now ended.
fn write(edit: &mut Edit<'_>, recorder: &Recorder, stage: Stage<'_>) -> Result<Vec<TaskId>> {
    edit.prepare_pages()?;
    for capture in &recorder.unsaved {
        edit.view.pages.add_capture(edit.db, capture)?;
    }
    edit.take_in_captures()?;
    let cancelled = cancelled(edit.db, &recorder.tasks)?;
    let mut ended = Vec::new();
    for (id, task) in recorder.tasks.iter().enumerate().filter(|(_, task)| !task.has_ended) {
        if cancelled.binary_search(&id).is_ok() {
            store::jobs::set_counts(edit.db, task.job, task.counts)?;
            ended.push(id);
            continue;
        }
        let Some(state) = job_state(edit, recorder, id, stage) else {
            continue;
        };
        let has_ended = !state.status.is_active();
        store::jobs::set_counts(edit.db, task.job, state.counts)?;
        if has_ended || task.saved.is_none() {
            store::jobs::set_status(
                edit.db,
                task.job,
                state.status,
                state.reason.as_deref(),
                has_ended.then_some(edit.time),
            )?;
        }
        if has_ended {
            ended.push(id);
        }
    }
    Ok(ended)
}

/// What the file is to say of a job, unless it says that already.
fn job_state(edit: &Edit<'_>, recorder: &Recorder, id: TaskId, stage: Stage<'_>) -> Option<JobState> {
    let task = &recorder.tasks[id];
    let outcome = |crawl| {
        let evidence = Evidence {
            crawl,
            starts: &recorder.starts,
            boundaries: &recorder.brief.boundaries,
            entities: edit.entities(),
        };
        task.outcome(id, &evidence)
    };
    let is_done = task.counts.waiting == 0 && task.to_revisit.is_empty();
    // Another job's redirects may yet show that the place where this one's start page was sent is a wall.
    let awaits_others = task.counts.pages == 0 && task.gaps.has_doubts();
    match stage {
        Stage::Waiting => None,
        Stage::Running(crawl) if is_done && !awaits_others => Some(outcome(crawl)),
        Stage::Running(_) => (task.saved != Some(task.counts)).then(|| task.with_status(JobStatus::Running, None)),
        Stage::Ended(Some(crawl), _) if is_done => Some(outcome(crawl)),
        Stage::Ended(_, cause) => Some(task.with_status(JobStatus::Interrupted, cause.map(String::from))),
    }
}
