//! The scraper's part in a crawl: each task's scope, the rule for what to follow, and the journal as its memory.

use std::ops::ControlFlow;

use linkweave_crawl_core::{Budget, Cached, Crawl, Options, Outlink, Policy, Reach, Task, TaskId, Visit};
use linkweave_pages::{Capture, Redirect, Response, Url, WarcFile, names_a_file};

use super::driver::Driver;
use super::journal::{Answer, Journal};
use super::scope::Scope;
use crate::crawl::CrawlProgress;
use crate::{Error, Job, Result};

const MOVED_PERMANENTLY: u16 = 301;

/// What one task of the crawl looks for.
#[derive(Clone, Copy)]
pub(super) struct Goal<'a> {
    pub scope: &'a Scope,
    /// The position of its terms in the journal's criteria.
    pub area: usize,
    /// Whether the redirects of its start pages may lead anywhere, as those of seeds may.
    pub starts_anywhere: bool,
    /// The start pages whose links are followed whatever their text.
    pub seeds: &'a [Url],
}

impl Goal<'_> {
    /// Whether the links of a page are followed: it is kept, or it is where a seed led.
    fn follows(&self, url: &Url, depth: u32, answer: &Answer) -> bool {
        // A login that a seed was sent to is not that seed.
        let stands_for = |seed| {
            let redirect = Redirect {
                from: seed,
                to: url,
                status: Some(MOVED_PERMANENTLY),
            };
            !redirect.names_a_wall()
        };
        answer.verdict.keeps(self.area) || (depth == 0 && self.seeds.iter().any(stands_for))
    }
}

/// The policy of a scrape or a fill, which puts every answer in the journal.
pub(super) struct Collector<'a> {
    pub journal: Journal,
    /// The goal of each task.
    goals: Vec<Goal<'a>>,
    warc: WarcFile,
    /// The first error, which stops the crawl.
    error: Option<Error>,
}

impl<'a> Collector<'a> {
    pub fn new(journal: Journal, warc: WarcFile) -> Self {
        Self {
            journal,
            goals: Vec::new(),
            warc,
            error: None,
        }
    }

    /// Adds a task with no start page yet.
    pub fn add_task(&mut self, goal: Goal<'a>, crawl: &mut Crawl) -> Result<TaskId> {
        let task = crawl.add_task(Task::new(Vec::new(), Budget::InOrder))?;
        self.goals.push(goal);
        Ok(task)
    }

    /// Crawls until `steer` adds no more tasks and all have ended. It fails if the job is cancelled.
    pub fn run(
        &mut self,
        driver: impl Driver,
        job: &Job,
        mut steer: impl FnMut(&mut Self, &mut Crawl) -> Result<()>,
    ) -> Result<()> {
        let progress = CrawlProgress::new("scraping", job);
        let mut flow = ControlFlow::Continue(());
        driver.drive(self, |collector, crawl| {
            if collector.error.is_none() {
                collector.error = steer(collector, crawl).err();
            }
            let has_failed = collector.error.is_some() || collector.warc.has_failed();
            flow = if has_failed {
                ControlFlow::Break(())
            } else {
                progress.update(crawl.tally())
            };
            Ok(flow)
        })?;
        if let Some(error) = self.error.take() {
            return Err(error);
        }
        std::mem::take(&mut self.warc).finish()?;
        if flow.is_break() {
            Err(Error::Interrupted)
        } else {
            Ok(())
        }
    }
}

impl Policy for Collector<'_> {
    fn reach(&self, lead: Outlink<'_>) -> Reach {
        let goal = &self.goals[lead.task];
        let is_followed = if lead.is_redirect {
            (lead.depth == 0 && goal.starts_anywhere) || goal.scope.admits(lead.to.as_str())
        } else {
            !names_a_file(lead.to) && goal.scope.admits(lead.to.as_str())
        };
        if is_followed { Reach::InScope } else { Reach::Outside }
    }

    fn keep(&mut self, visit: Visit, capture: &mut Capture) -> bool {
        match self.journal.add(capture) {
            Ok(answer) => self.goals[visit.task].follows(&capture.url, visit.depth, answer),
            Err(error) => {
                self.error.get_or_insert(error);
                false
            }
        }
    }

    fn may_inspect(&self, _: TaskId, _: &Url) -> bool {
        false
    }

    fn cached(&mut self, visit: Visit, url: &Url) -> Option<Cached> {
        let answer = self.journal.get(url.as_str())?;
        if let Some(target) = &answer.redirect {
            return Some(Cached::Redirect(Url::parse(target).ok()?, answer.note.status));
        }
        let is_followed = self.goals[visit.task].follows(url, visit.depth, answer);
        let links = if is_followed { &answer.links[..] } else { &[] };
        Some(Cached::Links(links.iter().map(|link| Url::clone(link)).collect()))
    }

    fn received(&mut self, url: &Url, capture: &Capture, response: &Response) {
        self.warc.add(url, capture, response);
    }
}

/// The WARC file that the options name, if any.
pub(super) fn open_warc(options: &Options, job: &Job) -> Result<WarcFile> {
    let Some(path) = options.warc_path() else {
        return Ok(WarcFile::default());
    };
    Ok(WarcFile::open(path, &|| job.progress().check().is_err())?)
}
