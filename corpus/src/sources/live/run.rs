//! The thread that runs a group of jobs, and saves what they find.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use hashbrown::{HashMap, HashSet};
use linkweave_crawl_core::{Budget, Crawl, Forecast, Task};
use linkweave_linkgraph::Progress;
use linkweave_lru::registered_domain;

use super::driver::{Driver, Steering};
use super::recorder::Recorder;
use super::revisits;
use super::saving::{Stage, cancelled, write};
use super::task::JobTask;
use crate::error::{Error, FileFault, Result};
use crate::ids::JobId;
use crate::session::lock;
use crate::store::crawl_lock::CrawlLock;

/// The most work that a kill can lose.
const SAVE_EVERY: Duration = Duration::from_millis(300);
/// How often a waiting run checks whether it can begin.
const TURN_POLL: Duration = Duration::from_millis(50);
/// The shortest time between two saves of the index.
const INDEX_EVERY: Duration = Duration::from_secs(15);
/// The time between two saves of the index is also at least this many times as long as the last save took.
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
    /// An estimate of the time left, if the run is in a web archive.
    pub forecast: Option<Forecast>,
    /// How many pages the jobs have taken from the corpus, and not fetched.
    pub stored_pages: AtomicUsize,
    /// The registered domains of each job that has not ended.
    sites: Mutex<HashMap<JobId, HashSet<String>>>,
    /// Makes the run save at once, which is also when it finds out that jobs were cancelled.
    is_save_requested: AtomicBool,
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
            stored_pages: AtomicUsize::new(0),
            started: Instant::now(),
            forecast: Forecast::new(&recorder.config.plan.settings),
            sites: Mutex::new(tasks.iter().map(|task| (task.job, domains(task))).collect()),
            is_save_requested: AtomicBool::new(false),
            is_over: AtomicBool::new(false),
        }
    }

    pub fn is_over(&self) -> bool {
        self.is_over.load(SeqCst)
    }

    pub fn request_save(&self) {
        self.is_save_requested.store(true, SeqCst);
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

        drop(file_lock);
        *lock(&saver.handle.fault) = outcome.unwrap_or(Err(Error::CrawlPanicked)).err();
        saver.handle.is_over.store(true, SeqCst);
    };
    std::thread::Builder::new().name("linkweave-crawl".into()).spawn(work)?;
    Ok(handle)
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
            && self.save_if_due(&mut recorder, Stage::Waiting)
        {
            std::thread::sleep(TURN_POLL);
        }
        let crawl = match self.crawl(&mut recorder, driver) {
            Ok(crawl) => Some(crawl),
            Err(error) => {
                recorder.fault.get_or_insert(error);
                None
            }
        };

        let fault = recorder.fault.take();
        let reason = fault.as_ref().map(Error::to_string);
        let saved = self.save_last(&mut recorder, Stage::Ended(crawl.as_ref(), reason.as_deref()));
        drop(crawl);
        self.save_index(&recorder);

        // The WARC file is finished even after a fault, but the first fault is the one to report.
        let finished = recorder.warc.finish();
        if let Some(fault) = fault {
            return Err(fault);
        }
        saved?;
        Ok(finished?)
    }

    fn crawl(&mut self, recorder: &mut Recorder, driver: Driver) -> Result<Crawl> {
        recorder.session.read_quietly(|view, db| view.pages.load_all(db))?;
        let archive = recorder.config.plan.settings.archive.as_ref();
        if recorder.config.plan.refresh || archive.is_some() {
            recorder
                .session
                .read_quietly(|view, db| revisits::list(view, db, &mut recorder.tasks, archive))?;
        }
        let mut has_begun = false;
        driver.run(recorder, |recorder, crawl| {
            if !has_begun {
                has_begun = true;
                for task in &recorder.tasks {
                    let id = crawl.add_task(Task::new(task.start_pages.urls.clone(), Budget::Whole))?;
                    if task.has_ended {
                        crawl.cancel(id);
                    }
                }
            }
            self.steer(recorder, crawl)
        })
    }

    fn steer(&mut self, recorder: &mut Recorder, crawl: &mut Crawl) -> Steering {
        let _ = recorder.starts.start_with_www(crawl)?;
        let tally = crawl.tally();
        let _ = self
            .handle
            .progress
            .set(tally.done as u64, (tally.done + tally.waiting) as u64);
        let saved_at = self.saved_at;
        let should_go_on = self.save_if_due(recorder, Stage::Running(crawl));
        let has_saved = saved_at != self.saved_at;
        if has_saved {
            for (id, _) in recorder.tasks.iter().enumerate().filter(|(_, task)| task.has_ended) {
                crawl.cancel(id);
            }
        }
        if should_go_on && (has_saved || tally.waiting == 0) {
            match revisits::start(recorder, crawl) {
                // The crawl must not end without them, so it waits for the other program.
                Err(error) if is_busy(&error) => return self.steer(recorder, crawl),
                Err(error) => recorder.fault = Some(error),
                Ok(()) => {}
            }
        }
        Ok(if should_go_on {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        })
    }

    /// Saves if that is due. Returns whether the crawl should go on.
    fn save_if_due(&mut self, recorder: &mut Recorder, stage: Stage<'_>) -> bool {
        if self.handle.is_save_requested.swap(false, SeqCst) || self.saved_at.elapsed() > SAVE_EVERY {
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

    /// Saves for the last time. While another program keeps the file locked, this keeps trying, unless the user has
    /// interrupted the run.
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

    /// Saves the index. A failure loses nothing, as the index can be made again from the captures.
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
        let must_write =
            !recorder.unsaved.is_empty() || recorder.tasks.iter().any(|task| !task.has_ended && has_news(task));
        let ended = if must_write {
            recorder.warc.sync();
            recorder
                .session
                .write_within(SAVE_EVERY, |edit| write(edit, recorder, stage))?
        } else {
            recorder.session.read_quietly(|_, db| cancelled(db, &recorder.tasks))?
        };
        recorder.unsaved.clear();
        let stored_pages = recorder.tasks.iter().map(|task| task.stored_pages).sum();
        self.handle.stored_pages.store(stored_pages, SeqCst);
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
