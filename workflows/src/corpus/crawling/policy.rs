//! A corpus's decisions in a crawl, and the saving of what it finds.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hashbrown::{HashMap, HashSet};
use linkweave_crawl_core::{
    Crawled, Document, Frontier, Outcome, Policy, Recalled, Redirect, Response, State as Stage, Tally, Url, Verdict,
    Visit, visible_text,
};
use linkweave_lru::{is_short_link, page_url};
use linkweave_prefix_trie::UrlMatcher;

use super::Plan;
use super::check::{Ending, Endings};
use super::gaps::{Earlier, Gaps};
use super::run::Handle;
use super::start_pages::StartPages;
use crate::corpus::boundaries::Boundaries;
use crate::corpus::edit::Edit;
use crate::corpus::pages::{Kind, Sighting};
use crate::corpus::state::{Slot, State};
use crate::corpus::{Corpus, Id, lock};
use crate::crawl::WarcFile;
use crate::job::counted;
use crate::table::build::milliseconds;
use crate::{Error, Result};

/// The most work that a kill can lose.
const SAVE_EVERY: Duration = Duration::from_millis(300);
/// How long a crawl that was interrupted still waits for another program that is writing.
const LAST_PATIENCE: Duration = Duration::from_secs(60);
/// The "site" whose budget short links count against.
const SHORT_LINKS: &str = "short links";

/// One job, while it runs.
pub(super) struct Task {
    pub job: i64,
    entity: Id,
    /// In the boundaries that the run began with.
    slot: Slot,
    pub starts: StartPages,
    keeps_text: bool,
    gaps: Gaps,
    counts: Counts,
    saved: Option<Counts>,
    over_budget: usize,
    has_ended: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Counts {
    pages: u32,
    links: i64,
    errors: u32,
    waiting: u32,
}

impl Task {
    pub fn new(job: i64, entity: Id, slot: Slot, starts: StartPages, keeps_text: bool) -> Self {
        Self {
            job,
            entity,
            slot,
            starts,
            keeps_text,
            gaps: Gaps::default(),
            counts: Counts::default(),
            saved: None,
            over_budget: 0,
            has_ended: false,
        }
    }
}

pub(super) struct Recorder {
    pub handle: Arc<Handle>,
    corpus: Corpus,
    /// As they were when the crawl was asked for.
    boundaries: Boundaries,
    tasks: Vec<Task>,
    task_of_slot: HashMap<Slot, usize>,
    /// For each short link, the first task that met it.
    citers: HashMap<String, usize>,
    plan: Plan,
    scope: Option<UrlMatcher>,
    finished_jobs: HashSet<i64>,
    warc: WarcFile,
    /// The page just judged, until its visit comes; or why it is not to replace the stored copy.
    judged: Option<Result<Sighting, (Outcome, String)>>,
    /// For the pages being fetched again.
    earlier: HashMap<String, Earlier>,
    unsaved: Vec<Sighting>,
    endings: Endings,
    short_links_waiting: usize,
    has_begun: bool,
    saved_at: Instant,
    fault: Option<Error>,
}

impl Recorder {
    #[expect(clippy::too_many_arguments, reason = "each is made by a step of the run's preparation")]
    pub fn new(
        corpus: Corpus,
        handle: Arc<Handle>,
        boundaries: Boundaries,
        tasks: Vec<Task>,
        plan: Plan,
        scope: Option<UrlMatcher>,
        finished_jobs: HashSet<i64>,
        warc: WarcFile,
    ) -> Self {
        Self {
            task_of_slot: tasks.iter().map(|task| task.slot).zip(0..).collect(),
            citers: HashMap::new(),
            judged: None,
            earlier: HashMap::new(),
            unsaved: Vec::new(),
            endings: Endings::default(),
            short_links_waiting: 0,
            has_begun: false,
            saved_at: Instant::now(),
            fault: None,
            corpus,
            handle,
            boundaries,
            tasks,
            plan,
            scope,
            finished_jobs,
            warc,
        }
    }

    pub fn begin(&mut self) {
        self.has_begun = true;
    }

    pub fn goes_on(&mut self) -> bool {
        // Before the crawl there is no survey to save, which is how another program's cancelling is noticed.
        if self.handle.has_cancellations() || (!self.has_begun && self.saved_at.elapsed() > SAVE_EVERY) {
            self.save(|_| None);
            if self.tasks.iter().any(|task| !task.has_ended) {
                lock(&self.handle.cancellations).clear();
            }
        }
        let is_wanted = !lock(&self.handle.sites).is_empty();
        is_wanted && self.fault.is_none() && !self.warc.has_failed() && self.handle.progress.check().is_ok()
    }

    /// `outcome` is `None` if the crawl never began.
    pub fn end(mut self, outcome: Result<Option<Crawled>>) -> Result<()> {
        let crawled = outcome.unwrap_or_else(|error| {
            self.fault.get_or_insert(error);
            None
        });
        crawled.iter().for_each(|crawled| self.count_waiting(&crawled.frontier));
        let is_whole = crawled.is_some_and(|crawled| !crawled.stopped);
        let (cause, has_short_links) = (self.fault.take(), self.short_links_waiting > 0);
        let has_tried = |task: &Task| task.counts.pages + task.counts.errors > 0;
        let ends = |task: &Task| match is_whole || (task.counts.waiting == 0 && !has_short_links && has_tried(task)) {
            true => Some(End::Whole),
            false => Some(End::Interrupted(cause.as_ref().map(Error::to_string))),
        };
        // What was fetched is not given up while another program keeps the file locked, unless the user says so.
        let mut wanted_at = Instant::now();
        while let Some(busy) = self.save(ends) {
            if self.handle.progress.check().is_ok() {
                wanted_at = Instant::now();
            } else if wanted_at.elapsed() > LAST_PATIENCE {
                self.fault = Some(busy);
                break;
            }
            std::thread::sleep(SAVE_EVERY);
        }
        cause.or(self.fault).map_or(Ok(()), Err).and(self.warc.finish())
    }

    fn task_of(&self, url: &str) -> Option<usize> {
        self.task_of_slot.get(&self.boundaries.decided_owner(url)?).copied()
    }

    fn responsible(&self, url: &str) -> usize {
        self.task_of(url).or_else(|| self.citers.get(url).copied()).unwrap_or_default()
    }

    fn note_short_links<'u>(&mut self, task: usize, targets: impl Iterator<Item = &'u Url>) {
        targets
            .filter(|url| is_short_link(url))
            .for_each(|url| _ = self.citers.entry(page_url(url.clone()).into()).or_insert(task));
    }

    fn count_waiting(&mut self, frontier: &Frontier) {
        let by_site = |counts: fn(Stage) -> bool| frontier.count_by_site(counts).collect::<HashMap<_, _>>();
        let (waiting, cut) = (
            by_site(|stage| matches!(stage, Stage::Queued | Stage::Active)),
            by_site(|stage| stage == Stage::OverBudget),
        );
        self.short_links_waiting = waiting.get(SHORT_LINKS).copied().unwrap_or(0);
        for (at, task) in self.tasks.iter_mut().enumerate().filter(|(_, task)| !task.has_ended) {
            let count = |counts: &HashMap<&str, usize>| counts.get(at.to_string().as_str()).copied().unwrap_or(0);
            (task.counts.waiting, task.over_budget) = (count(&waiting) as u32, count(&cut));
        }
    }

    /// What a stored page says, if it is as good as asking again.
    fn stored(&mut self, state: &mut State, url: &Url, depth: u32, job: i64) -> Option<(Kind, Vec<Url>)> {
        let page = state.pages.find(url.as_str())?;
        let (pages, seen, Plan { refresh, text, settings, .. }) = (&state.pages, state.pages.seen(page), &self.plan);
        let is_own = i64::from(seen.job) == job;
        let will_do = match seen.kind {
            _ if *refresh && !is_own => false,
            _ if is_own && self.warc.lacks(url.as_str()) => false,
            Kind::Page => (seen.has_text || !text) && (seen.rendered || seen.job == 0 || settings.browser != "always"),
            Kind::File => true,
            Kind::Missing => depth > 0,
            // A job that was cut short may have stopped halfway through a round of redirects that sets a cookie.
            Kind::Redirect => {
                (is_short_link(url) || self.finished_jobs.contains(&i64::from(seen.job)))
                    && pages.destination(page) != page
            }
            Kind::NotTried | Kind::Failed | Kind::Empty | Kind::Wall | Kind::Diverted | Kind::Unrendered => false,
        };
        let targets = pages.links(page).iter().copied().chain(pages.redirect(page));
        let targets = targets.filter_map(|target| Url::parse(pages.url(target)).ok()).collect();
        if will_do {
            return Some((seen.kind, targets));
        }
        if seen.kind.is_read() && (seen.has_targets() || seen.has_text) {
            self.earlier.insert(url.as_str().to_owned(), Earlier::Read(targets));
        } else if seen.kind == Kind::Empty {
            self.earlier.insert(url.as_str().to_owned(), Earlier::Empty);
        }
        None
    }

    /// Writes what was found, with the counts of the jobs and the end of those for which `ends` gives one.
    /// If another program has the file locked, it is put off, and that error is returned.
    fn save(&mut self, ends: impl Fn(&Task) -> Option<End>) -> Option<Error> {
        if !self.unsaved.is_empty() {
            self.warc.sync();
        }
        let saved = self.corpus.write_within(SAVE_EVERY, |edit| {
            let mut still_wanted =
                edit.db.prepare_cached("SELECT id FROM jobs WHERE status IN ('pending', 'running')")?;
            let mut wanted = still_wanted.query_map([], |row| row.get(0))?.collect::<Result<HashSet<i64>, _>>()?;
            wanted.retain(|job| lock(&self.handle.sites).contains_key(job));
            self.unsaved.iter().try_for_each(|sighting| edit.record(sighting).map(drop))?;
            let mut ended = Vec::new();
            let mut has_judged_moves = false;
            for (at, task) in self.tasks.iter().enumerate().filter(|(_, task)| !task.has_ended) {
                let end = if wanted.contains(&task.job) { ends(task) } else { Some(End::Cancelled) };
                ended.extend(end.is_some().then_some(at));
                if matches!(end, Some(End::Whole)) && !has_judged_moves {
                    edit.state.pages.judge_moves();
                    has_judged_moves = true;
                }
                if end.is_some() || (self.has_begun && task.saved != Some(task.counts)) {
                    self.save_job(edit, task, end)?;
                }
            }
            Ok(ended)
        });
        self.saved_at = Instant::now();
        match saved {
            Ok(ended) => {
                self.unsaved.clear();
                self.tasks.iter_mut().filter(|_| self.has_begun).for_each(|task| task.saved = Some(task.counts));
                for at in ended {
                    self.tasks[at].has_ended = true;
                    lock(&self.handle.sites).remove(&self.tasks[at].job);
                }
            }
            Err(busy @ Error::Busy(_)) => return Some(busy),
            Err(error) => _ = self.fault.get_or_insert(error),
        }
        None
    }

    fn save_job(&self, edit: &mut Edit<'_>, task: &Task, end: Option<End>) -> Result<()> {
        let Counts { pages, links, mut errors, waiting } = task.counts;
        let (status, reason) = match &end {
            None => ("running", None),
            Some(End::Whole) => {
                let gaps = task.gaps.sum_up(&mut edit.state.pages, &self.endings);
                errors += gaps.diverted;
                let status = match (pages, gaps.reasons.is_empty()) {
                    (0, _) => "failed",
                    (_, true) => "finished",
                    (_, false) => "incomplete",
                };
                (status, self.shortfall(task, &gaps.reasons, edit.state))
            }
            Some(End::Interrupted(cause)) => ("interrupted", cause.clone()),
            Some(End::Cancelled) => ("cancelled", None),
        };
        let query = "UPDATE jobs SET status = ?, reason = ?, ended = ?, pages = ?, links = ?, errors = ?, waiting = ? WHERE id = ? AND status != 'undone'";
        edit.db.prepare_cached(query)?.execute((
            status,
            reason,
            end.map(|_| edit.time),
            pages,
            links,
            errors,
            waiting,
            task.job,
        ))?;
        edit.state.ties = None;
        Ok(())
    }

    /// Why a job gave no page, or fewer than it might.
    fn shortfall(&self, task: &Task, gaps: &[String], state: &State) -> Option<String> {
        let is_own = |url: &str| self.boundaries.decided_owner(url) == Some(task.slot);
        let to_report = task.starts.urls.iter().filter(|_| task.starts.are_given || task.counts.pages == 0);
        let faults = to_report.filter_map(|url| {
            Some(format!("{url} {}", self.endings.follow(url.as_str(), is_own).fault(task.entity, state)?))
        });
        let mut reasons: Vec<_> = faults.take(3).collect();
        reasons.extend(task.starts.urls.is_empty().then(|| "it has no start page: use add_start_page".to_owned()));
        let Counts { pages, errors, .. } = task.counts;
        if pages > 0 && !gaps.is_empty() {
            reasons.push(format!("{}: see pages(), and retry()", gaps.join(", and ")));
        } else if errors > pages && pages > 0 && task.starts.are_given {
            reasons.push(format!("{} failed: see pages(), and retry({})", counted(errors.into(), "page"), task.entity));
        }
        reasons.extend((task.over_budget > 0).then(|| {
            format!("cut short by the page budget, with {} left", counted(task.over_budget as u64, "known page"))
        }));
        (!reasons.is_empty()).then(|| reasons.join("; "))
    }

    /// Whether the URL is within the scope that the user gave, if any.
    fn scope_admits(&self, url: &Url) -> bool {
        self.scope.as_ref().is_none_or(|scope| scope.find_live(url.as_str()).is_some())
    }
}

enum End {
    Whole,
    Interrupted(Option<String>),
    Cancelled,
}

impl Policy for Recorder {
    fn in_scope(&self, url: &Url) -> bool {
        self.task_of(url.as_str()).is_some() && self.scope_admits(url)
    }

    fn follows(&self, from: &Url, to: &Url) -> bool {
        is_short_link(to) || self.task_of(to.as_str()).is_some_and(|task| Some(task) == self.task_of(from.as_str()))
    }

    fn may_inspect(&self, url: &Url) -> bool {
        self.scope_admits(url)
    }

    fn vouches_for(&self, _: &Url) -> bool {
        false
    }

    fn site(&self, url: &Url) -> String {
        self.task_of(url.as_str()).map_or_else(|| SHORT_LINKS.to_owned(), |task| task.to_string())
    }

    fn recall(&mut self, url: &Url, depth: u32) -> Option<Recalled> {
        let at = self.responsible(url.as_str());
        if self.tasks[at].has_ended && !is_short_link(url) {
            return Some(Recalled::Links(Vec::new()));
        }
        let job = self.tasks[at].job;
        let stored = self.corpus.clone().read(|state, _| Ok(self.stored(state, url, depth, job)));
        let (kind, mut targets) = stored.ok()??;
        self.note_short_links(at, targets.iter());
        let counts = &mut self.tasks[at].counts;
        counts.errors += u32::from(kind == Kind::Missing);
        if kind == Kind::Page {
            (counts.pages, counts.links) = (counts.pages + 1, counts.links + targets.len() as i64);
        }
        let target = if kind == Kind::Redirect { targets.pop() } else { None };
        if depth == 0 {
            let other = if kind == Kind::File { Ending::File } else { Ending::Page };
            self.endings.add(
                url.as_str(),
                None,
                target.as_ref().map_or(other, |target| Ending::Redirect(target.to_string())),
            );
        }
        Some(target.map_or(Recalled::Links(targets), Recalled::Redirect))
    }

    fn received(&mut self, url: &Url, response: &Response) {
        self.warc.add(url, response);
    }

    fn judge(&mut self, url: &Url, document: &Document) -> Verdict {
        let at = self.responsible(url.as_str());
        self.note_short_links(at, document.links.iter().map(|link| &link.url));
        let rejection = self.earlier.get(page_url(url.clone()).as_str()).and_then(|earlier| earlier.rejects(document));
        let follow = rejection.is_none();
        self.judged =
            Some(rejection.map_or_else(|| Ok(Sighting::of_document(document, self.tasks[at].keeps_text)), Err));
        Verdict { keep: false, follow }
    }

    fn visited(&mut self, visit: &Visit, frontier: &Frontier) {
        let url = frontier.url(visit.page);
        let depth = frontier.depth(visit.page);
        let at = self.responsible(url);
        let rejected;
        let file_rejection = self.earlier.get(url).and_then(|earlier| earlier.rejects_file(visit));
        let (visit, judged) = match self.judged.take().or(file_rejection.map(Err)).transpose() {
            Ok(judged) => (visit, judged),
            Err((outcome, error)) => {
                rejected = Visit { outcome, error: Some(error), is_transient: true, ..visit.clone() };
                (&rejected, None)
            }
        };
        // A wall that was only inspected is no page of any job.
        let is_inspection = visit.outcome == Outcome::Wall && frontier.state(visit.page) == Stage::Known;
        if !is_inspection {
            self.tasks[at].gaps.add_failure(url, visit, self.earlier.get(url));
        }
        let outcome =
            if judged.is_some() && visit.outcome == Outcome::Discarded { Outcome::Page } else { visit.outcome };
        let counts = &mut self.tasks[at].counts;
        counts.errors += u32::from(visit.error.is_some() && !is_inspection);
        let mut sighting = judged.inspect(|_| counts.pages += 1).unwrap_or_default();
        counts.links += sighting.targets.iter().filter(|(target, _)| target != url).count() as i64;
        if let Some(target) = visit.redirect.map(|target| frontier.url(target)) {
            if let [Ok(from), Ok(to)] = [url, target].map(Url::parse) {
                self.note_short_links(at, [&to].into_iter());
                if (Redirect { from: &from, to: &to, status: visit.status }).may_end_at_wall() {
                    self.tasks[at].gaps.add_doubtful_redirect(url, self.earlier.get(url));
                }
            }
            sighting.targets.push((target.to_owned(), String::new()));
        }
        // A page that redirects may be asked again, with a cookie.
        if visit.redirect.is_none() {
            self.earlier.remove(url);
        }
        if depth == Some(0) || is_inspection {
            self.endings.add_visit(visit, frontier);
        }
        if !self.tasks[at].has_ended || is_inspection || self.task_of(url).is_none() {
            let (job, time, error) = (Some(self.tasks[at].job), milliseconds(visit.time), visit.error.clone());
            self.unsaved.push(Sighting {
                url: url.to_owned(),
                job,
                time,
                depth,
                outcome: outcome.name(),
                status: visit.status,
                error,
                ..sighting
            });
        }
    }

    fn survey(&mut self, frontier: &Frontier) {
        if self.saved_at.elapsed() > SAVE_EVERY && !self.endings.has_more() {
            self.count_waiting(frontier);
            let has_short_links = self.short_links_waiting > 0;
            self.save(|task| (task.counts.waiting == 0 && !has_short_links).then_some(End::Whole));
        }
    }

    fn more_start_pages(&mut self) -> Vec<Url> {
        self.endings.take_more()
    }

    fn tick(&mut self, tally: Tally) -> ControlFlow<()> {
        let _ = self.handle.progress.set(tally.done as u64, (tally.done + tally.waiting) as u64);
        if self.goes_on() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}

impl Sighting {
    /// What a page holds. The caller says which page, and when.
    pub(super) fn of_document(document: &Document, with_text: bool) -> Self {
        Self {
            title: document.title.clone(),
            rendered: document.rendered,
            targets: document.links.iter().map(|link| (page_url(link.url.clone()).into(), link.text.clone())).collect(),
            text: with_text.then(|| visible_text(&document.html).join("\n")),
            ..Self::default()
        }
    }
}
