//! The thread that runs a group of jobs.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use hashbrown::{HashMap, HashSet};
use linkweave_crawl_core::{Crawler, Options, Url};
use linkweave_linkgraph::Progress;
use linkweave_lru::{registered_domain, split_prefixes};
use linkweave_prefix_trie::UrlMatcher;

use super::lock::CrawlLock;
use super::policy::{Recorder, Task};
use super::{POLL, Plan};
use crate::corpus::edit::Edit;
use crate::corpus::state::Slot;
use crate::corpus::{Corpus, lock};
use crate::crawl::{CrawlRequest, WarcFile};
use crate::{Error, Result};

/// What other threads see of a run.
#[derive(Default)]
pub(super) struct Handle {
    pub jobs: Vec<i64>,
    /// Cancelling it interrupts the run.
    pub progress: Progress,
    pub fault: Mutex<Option<Error>>,
    /// The registered domains of each job that has not ended.
    pub sites: Mutex<HashMap<i64, HashSet<String>>>,
    /// Jobs that were cancelled, until the run has let go of them.
    pub cancellations: Mutex<Vec<i64>>,
    is_over: AtomicBool,
}

impl Handle {
    pub fn is_over(&self) -> bool {
        self.is_over.load(SeqCst)
    }

    pub fn cancel(&self, jobs: &[i64]) {
        let own: Vec<_> = jobs.iter().filter(|job| lock(&self.sites).contains_key(*job)).collect();
        lock(&self.cancellations).extend(own);
    }

    pub fn has_cancellations(&self) -> bool {
        !lock(&self.cancellations).is_empty()
    }

    fn open_sites(&self) -> HashSet<String> {
        if self.is_over() { HashSet::new() } else { lock(&self.sites).values().flatten().cloned().collect() }
    }
}

pub(super) struct Run {
    recorder: Recorder,
    options: Options,
    start_pages: Vec<Url>,
    file_lock: Arc<CrawlLock>,
}

impl Run {
    /// All that can fail for a bad option is done here, while the user waits.
    pub fn prepare(
        corpus: Corpus,
        edit: &Edit<'_>,
        jobs: &[(i64, Slot)],
        plan: Plan,
        request: &CrawlRequest,
        warc: WarcFile,
        file_lock: Arc<CrawlLock>,
    ) -> Result<Self> {
        let (state, slots) = (&*edit.state, jobs.iter().map(|&(_, slot)| slot).collect::<Vec<_>>());
        let with_text = state.pages.ids().filter(|&page| state.pages.seen(page).has_text);
        // An entity whose pages have their text goes on keeping it, or fetching them again would erase it.
        let with_text: HashSet<_> = with_text.map(|page| state.owners[page as usize]).collect();
        let tasks: Vec<_> = jobs
            .iter()
            .zip(state.start_pages(&slots))
            .map(|(&(id, slot), starts)| {
                Task::new(id, state.entity(slot).id, slot, starts, plan.text || with_text.contains(&slot))
            })
            .collect();
        let start_pages: Vec<_> = tasks.iter().flat_map(|task| task.starts.urls.iter().cloned()).collect();
        let mut options = plan.settings.options()?;
        options.cookies = request.cookies.read(&start_pages)?;
        state.vouch(edit.db, &mut options)?;
        Crawler::new(options.clone()).check()?;
        let scope =
            plan.scope.as_ref().map(|cells| UrlMatcher::new(cells.iter().flat_map(|cell| split_prefixes(cell, None))));
        let scope = scope.transpose().map_err(|error| Error::Argument(error.to_string()))?;
        let domains = |task: &Task| task.starts.urls.iter().map(|url| registered_domain(url).to_owned()).collect();
        let sites = tasks.iter().map(|task| (task.job, domains(task))).collect();
        let handle = Arc::new(Handle {
            jobs: jobs.iter().map(|&(id, _)| id).collect(),
            sites: Mutex::new(sites),
            ..Handle::default()
        });
        let finished =
            corpus.job_rows(edit.db)?.into_iter().filter(|row| row.status == "finished").map(|row| row.id).collect();
        let recorder = Recorder::new(corpus, handle, state.boundaries.clone(), tasks, plan, scope, finished, warc);
        Ok(Self { recorder, options, start_pages, file_lock })
    }

    /// It begins once no `earlier` run is on one of its sites, so that a host never has two crawlers.
    pub fn start(self, earlier: Vec<Arc<Handle>>) -> Result<Arc<Handle>> {
        let handle = self.recorder.handle.clone();
        let own = handle.clone();
        let work = move || {
            let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| self.run(&earlier)));
            let own_fault =
                || Err(Error::Argument("linkweave met a fault of its own in a crawl; please report it".into()));
            *lock(&own.fault) = outcome.unwrap_or_else(|_| own_fault()).err();
            own.is_over.store(true, SeqCst);
        };
        std::thread::Builder::new()
            .name("linkweave-crawl".into())
            .spawn(work)
            .map_err(|error| Error::io("a thread", error))?;
        Ok(handle)
    }

    fn run(self, earlier: &[Arc<Handle>]) -> Result<()> {
        let Self { mut recorder, options, start_pages, file_lock } = self;
        let sites = recorder.handle.open_sites();
        while earlier.iter().any(|other| !other.open_sites().is_disjoint(&sites)) && recorder.goes_on() {
            std::thread::sleep(10 * POLL);
        }
        recorder.begin();
        let outcome = recorder.goes_on().then(|| Crawler::new(options).run(&start_pages, &mut recorder)).transpose();
        let ended = recorder.end(outcome.map_err(Error::from));
        drop(file_lock);
        ended
    }
}
