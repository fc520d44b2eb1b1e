//! One crawl that serves several tasks, each of which says what it needs next whenever it has all its answers.

use std::ops::ControlFlow;

use hashbrown::HashMap;
use linkweave_crawl_core::{
    Crawler, Document, Frontier, Options, Outcome, Policy, Reach, Recalled, Response, State, Tally, Url, Verdict, Visit,
};

use super::answers::Answers;
use super::records::Note;
use crate::crawl::{Pace, WarcFile};
use crate::table::build::milliseconds;
use crate::{Error, Job, Result};

pub(super) trait Tasks {
    fn count(&self) -> usize;

    /// The URLs that a task has no answer for, each with whether its redirects may lead anywhere.
    fn unknown(&self, task: usize, answers: &Answers) -> Vec<(String, bool)>;

    /// Whether a task would follow a redirect there.
    fn admits(&self, task: usize, url: &str) -> bool;

    /// The task has all that it will get.
    fn finish(&mut self, task: usize, answers: &Answers) -> Result<()>;
}

pub(super) struct Gatherer<'a, T> {
    tasks: &'a mut T,
    answers: &'a mut Answers,
    at_once: usize,
    started: usize,
    /// Each task under way, and the URLs that it waits for.
    active: Vec<(usize, Vec<String>)>,
    /// For each URL asked, the tasks that want it, and whether freely.
    askers: HashMap<String, Vec<(usize, bool)>>,
    to_ask: Vec<Url>,
    judged: Option<Document>,
    warc: WarcFile,
    pace: Pace<'a>,
    journal_name: String,
    fault: Option<Error>,
}

/// `seeds` may be at private addresses, and their passwords are used.
pub(super) fn gather(
    tasks: &mut impl Tasks,
    (answers, journal_name): (&mut Answers, String),
    (mut options, warc): (Options, WarcFile),
    seeds: &[Url],
    at_once: usize,
    job: &Job,
) -> Result<()> {
    options.allowed_hosts.extend(seeds.iter().filter_map(|seed| seed.host_str().map(String::from)));
    (options.limits.depth, options.limits.pages_per_site) = (0, u64::MAX);
    let with_passwords: Vec<_> = seeds.iter().filter(|seed| !seed.username().is_empty()).cloned().collect();
    let (active, askers, to_ask, pace) = (Vec::new(), HashMap::new(), Vec::new(), Pace::new("scraping", job));
    let mut gatherer = Gatherer {
        tasks,
        answers,
        at_once,
        started: 0,
        active,
        askers,
        to_ask,
        judged: None,
        warc,
        pace,
        journal_name,
        fault: None,
    };
    let stopped = Crawler::new(options).run(&with_passwords, &mut gatherer)?.stopped;
    gatherer.fault.map_or(Ok(()), Err).and(gatherer.warc.finish())?;
    if stopped { Err(Error::Interrupted) } else { Ok(()) }
}

impl<T: Tasks> Gatherer<'_, T> {
    /// Asks for what a task needs next, and gives those URLs: none if it is done.
    fn advance(&mut self, task: usize) -> Vec<String> {
        let mut awaited = Vec::new();
        for (url, is_free) in self.tasks.unknown(task, self.answers) {
            let askers = self.askers.entry_ref(&url).or_default();
            // What it asked for before and never got was over the budget.
            if let (false, Ok(parsed)) = (askers.contains(&(task, is_free)), Url::parse(&url)) {
                askers.push((task, is_free));
                self.to_ask.push(parsed);
                awaited.push(url);
            }
        }
        if awaited.is_empty() {
            self.fault = self.fault.take().or_else(|| self.tasks.finish(task, self.answers).err());
        }
        awaited
    }

    fn followers(&self, from: &Url, to: &Url) -> Vec<(usize, bool)> {
        let askers = self.askers.get(linkweave_lru::page_url(from.clone()).as_str()).into_iter().flatten();
        askers.filter(|&&(task, is_free)| is_free || self.tasks.admits(task, to.as_str())).copied().collect()
    }
}

impl<T: Tasks> Policy for Gatherer<'_, T> {
    fn in_scope(&self, _: &Url) -> bool {
        true
    }

    fn reach(&self, _: &Url) -> Reach {
        Reach::InScope
    }

    fn may_inspect(&self, _: &Url) -> bool {
        false
    }

    fn redirected(&mut self, from: &Url, to: &Url) {
        let followers = self.followers(from, to);
        let askers = self.askers.entry_ref(to.as_str()).or_default();
        let new: Vec<_> = followers.into_iter().filter(|follower| !askers.contains(follower)).collect();
        askers.extend(new);
    }

    fn follows(&self, from: &Url, to: &Url) -> bool {
        !self.followers(from, to).is_empty()
    }

    fn recall(&mut self, url: &Url, _: u32) -> Option<Recalled> {
        self.answers.get(url.as_str()).map(|_| Recalled::Links(Vec::new()))
    }

    fn received(&mut self, url: &Url, response: &Response) {
        self.warc.add(url, response);
    }

    fn judge(&mut self, _: &Url, document: &Document) -> Verdict {
        self.judged = Some(document.clone());
        Verdict { keep: false, follow: false }
    }

    fn visited(&mut self, visit: &Visit, frontier: &Frontier) {
        let outcome = if visit.outcome == Outcome::Discarded { Outcome::Page } else { visit.outcome };
        let as_file = || match visit.media_type.as_deref() {
            Some("application/pdf") => "it is a PDF, not a web page; its text can be given to fill by hand".to_owned(),
            kind => format!("it is a file ({}), not a web page", kind.unwrap_or("of no stated type")),
        };
        let note = Note {
            url: frontier.url(visit.page).to_owned(),
            fetched_at: Some(milliseconds(visit.time)),
            outcome: outcome.name().into(),
            status: visit.status,
            is_transient: visit.is_transient,
            error: visit.error.clone().or_else(|| (outcome == Outcome::File).then(as_file)),
            ..Note::default()
        };
        let added = self.answers.add(note, visit.redirect.map(|target| frontier.url(target)), self.judged.take());
        self.fault = self.fault.take().or_else(|| added.map_err(|error| Error::io(&self.journal_name, error)).err());
    }

    fn survey(&mut self, frontier: &Frontier) {
        let is_settled = |url: &mut String| {
            let is_under_way = |hop| matches!(frontier.state(hop), State::Queued | State::Active);
            frontier.find(url).is_none_or(|page| !frontier.redirect_chain(page).any(is_under_way))
        };
        let mut active = std::mem::take(&mut self.active);
        active.retain_mut(|(task, awaited)| {
            while awaited.pop_if(is_settled).is_some() {}
            if awaited.is_empty() && self.fault.is_none() {
                *awaited = self.advance(*task);
            }
            !awaited.is_empty()
        });
        while active.len() < self.at_once && self.started < self.tasks.count() && self.fault.is_none() {
            let (task, awaited) = (self.started, self.advance(self.started));
            active.extend((!awaited.is_empty()).then_some((task, awaited)));
            self.started += 1;
        }
        self.active = active;
    }

    fn more_start_pages(&mut self) -> Vec<Url> {
        std::mem::take(&mut self.to_ask)
    }

    fn has_more(&self) -> bool {
        !self.active.is_empty()
    }

    fn tick(&mut self, tally: Tally) -> ControlFlow<()> {
        if self.fault.is_some() || self.warc.has_failed() { ControlFlow::Break(()) } else { self.pace.tick(tally) }
    }
}
