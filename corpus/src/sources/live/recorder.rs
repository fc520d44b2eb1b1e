//! A corpus's part in a crawl: each job's scope, what it has already, and the captures on their way to the file.

use hashbrown::{HashMap, HashSet};
use linkweave_crawl_core::{Cached, Outlink, Policy, Reach, TaskId, Visit, usual_reach};
use linkweave_pages::{Capture, Content, Failure, Outcome, Response, Source, Url, WarcFile};
use linkweave_prefix_trie::UrlMatcher;

use super::respellings::later_redirects;
use super::starts::Starts;
use super::stored::{self, Earlier, PageRequest, Reusable, Stored};
use super::task::JobTask;
use crate::error::{Error, Result};
use crate::ids::JobId;
use crate::plan::Plan;
use crate::session::Session;
use crate::store::captures::{Keep, NewCapture, Origin};
use crate::view::boundaries::Boundaries;

/// The settings of a run, and what the corpus had when the run was started.
pub(super) struct RunConfig {
    pub plan: Plan,
    pub scope: Option<UrlMatcher>,
    /// The boundaries as they were when the run was started.
    pub boundaries: Boundaries,
    pub finished_jobs: HashSet<JobId>,
    /// The jobs that asked the same archive for the same date, each with whether its window covers this run's.
    pub same_date_jobs: HashMap<JobId, bool>,
}

pub(super) struct Recorder {
    /// The crawls' own session, so that the user's calls do not wait for the same mutex.
    pub session: Session,
    pub config: RunConfig,
    /// The jobs, by their numbers in the crawl.
    pub tasks: Vec<JobTask>,
    pub warc: WarcFile,
    pub starts: Starts,
    pub unsaved: Vec<NewCapture>,
    pub fault: Option<Error>,
    /// What the corpus had for the pages that are being fetched again.
    earlier: HashMap<String, Earlier>,
}

impl Recorder {
    pub fn new(session: Session, config: RunConfig, tasks: Vec<JobTask>, warc: WarcFile) -> Self {
        Self {
            session,
            config,
            tasks,
            warc,
            starts: Starts::default(),
            unsaved: Vec::new(),
            fault: None,
            earlier: HashMap::new(),
        }
    }

    fn is_own(&self, task: TaskId, url: &Url) -> bool {
        self.config.boundaries.decided_owner(url.as_str()) == Some(self.tasks[task].slot)
    }

    pub fn may_fetch(&self, task: TaskId, url: &Url) -> bool {
        self.is_own(task, url) && self.scope_admits(url)
    }

    /// Whether a page that had been read has moved into another entity of this crawl.
    ///
    /// Such a redirect is followed, because otherwise the page might drop out of the corpus. A start page that moves is
    /// left for the user to judge.
    fn is_a_move(&self, lead: &Outlink<'_>) -> bool {
        let is_in_crawl = |slot| self.tasks.iter().any(|task| task.slot == slot);
        lead.is_redirect
            && lead.depth > 0
            && matches!(self.earlier.get(lead.from.as_str()), Some(Earlier::Read(_)))
            && self
                .config
                .boundaries
                .decided_owner(lead.to.as_str())
                .is_some_and(is_in_crawl)
            && self.scope_admits(lead.to)
    }

    /// Whether the URL is within the scope that the user gave, if any.
    fn scope_admits(&self, url: &Url) -> bool {
        self.config
            .scope
            .as_ref()
            .is_none_or(|scope| scope.find_live(url.as_str()).is_some())
    }

    fn look_up(&self, visit: Visit, url: &Url) -> Result<Stored> {
        // Most pages are new, and memory is enough to tell that.
        let known = self.session.peek(|view| view.pages.find_captured(url.as_str()))?;
        let Some(page) = known else { return Ok(Stored::Nothing) };
        let request = PageRequest {
            url,
            depth: visit.depth,
            job: self.tasks[visit.task].job,
            plan: &self.config.plan,
            is_missing_from_warc: self.warc.lacks(url.as_str()),
            finished_jobs: &self.config.finished_jobs,
            same_date_jobs: &self.config.same_date_jobs,
        };
        self.session
            .read_quietly(|view, db| stored::look_up(view, db, page, &request))
    }

    /// Queues a capture for the next save.
    fn add(&mut self, visit: Visit, capture: &Capture) -> Result<()> {
        let origin = Origin::Job(self.tasks[visit.task].job as u32);
        let keep = Keep {
            text: self.config.plan.keeps_text(),
            html: self.config.plan.html,
        };
        let depth = visit.page.is_some().then_some(visit.depth);

        if capture.source == Source::Archive && capture.document().is_some() {
            // If the file cannot be read now, a crawl at the later date still finds these redirects.
            for redirect in later_redirects(&self.session, capture).unwrap_or_default() {
                self.unsaved.push(NewCapture::new(&redirect, origin, depth, keep)?);
            }
        }
        self.unsaved.push(NewCapture::new(capture, origin, depth, keep)?);
        Ok(())
    }

    /// Counts a capture for its job. One that only stands in for the page is turned into a failure.
    fn count(&mut self, visit: Visit, capture: &mut Capture) {
        if visit.is_pointer && capture.document().is_some() && !self.is_own(visit.task, &capture.url) {
            // A shortener's own page, such as "no such link", is no part of the job.
            capture.content = Content::Failure(Failure::not_a_redirect());
            return;
        }
        let earlier = self.earlier.get(capture.url.as_str());
        if let Some(Earlier::Read(links)) = earlier {
            capture.compare_with_earlier(links);
        }
        let task = &mut self.tasks[visit.task];
        task.gaps.add(capture, earlier);
        task.has_met_removal |= capture.status == Some(410);
        task.counts.errors += u32::from(capture.error().is_some() && capture.outcome() != Outcome::NotArchived);
        if let Some(document) = capture.document() {
            task.counts.pages += 1;
            task.counts.links += document.links.len() as i64;
        }
        // A page that redirects may be asked again, with a cookie.
        if capture.outcome() != Outcome::Redirect {
            self.earlier.remove(capture.url.as_str());
        }
    }
}

impl Policy for Recorder {
    fn reach(&self, lead: Outlink<'_>) -> Reach {
        // A short link is resolved, but the page that it leads to is not fetched for it.
        let comes_from_inside = || !lead.is_redirect || self.is_own(lead.task, lead.from);
        usual_reach(lead.to, || {
            (self.may_fetch(lead.task, lead.to) && comes_from_inside()) || self.is_a_move(&lead)
        })
    }

    fn keep(&mut self, visit: Visit, capture: &mut Capture) -> bool {
        // A wall that was only inspected is no page of any job, but every job's redirects are judged by it.
        let is_inspected = visit.page.is_none();
        if !is_inspected {
            if self.tasks[visit.task].has_ended {
                return false;
            }
            self.count(visit, capture);
        }
        if visit.depth == 0 {
            self.starts.add(visit.task, capture);
        }
        if let Err(error) = self.add(visit, capture) {
            self.fault = Some(error);
        }
        true
    }

    fn may_inspect(&self, _: TaskId, url: &Url) -> bool {
        self.scope_admits(url)
    }

    fn cached(&mut self, visit: Visit, url: &Url) -> Option<Cached> {
        // If the file cannot be read now, asking the site again does no harm.
        let Reusable {
            summary,
            mut targets,
            error,
        } = match self.look_up(visit, url).ok()? {
            Stored::Reusable(reusable) => reusable,
            Stored::Outdated(earlier) => {
                self.earlier.insert(url.to_string(), earlier);
                return None;
            }
            Stored::Nothing => return None,
        };
        if visit.depth == 0 {
            self.starts.add_stored(url, summary.outcome, summary.status, error);
        }
        if summary.outcome == Outcome::Redirect {
            return Some(Cached::Redirect(targets.pop()?, summary.status));
        }
        let task = &mut self.tasks[visit.task];
        task.stored_pages += usize::from(summary.outcome.is_read());
        let counts = &mut task.counts;
        counts.errors += u32::from(!matches!(
            summary.outcome,
            Outcome::Page | Outcome::File | Outcome::NotArchived
        ));
        counts.pages += u32::from(summary.outcome.is_read());
        counts.links += targets.len() as i64;
        Some(Cached::Links(targets))
    }

    fn received(&mut self, url: &Url, capture: &Capture, response: &Response) {
        self.warc.add(url, capture, response);
    }
}
