//! A driver whose clock jumps from one event to the next.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use linkweave_crawl_core::pages::{Capture, Outcome};
use linkweave_crawl_core::{
    Budget, Cached, Crawl, Next, Outlink, Policy, Reach, Reply, Request, Settings, Task, TaskId, Url, Visit,
    usual_reach,
};

use crate::web::{RequestState, Web, short, url};

/// Keeps every capture. All is in scope but the hosts under `.test`.
#[derive(Default)]
pub struct Recorder {
    pub kept: Vec<(Visit, Capture)>,
    /// Whether it answers for pages that it has kept, as a corpus does.
    pub uses_cache: bool,
    pub follows_no_links: bool,
    pub forbids_inspections: bool,
}

impl Policy for Recorder {
    fn reach(&self, outlink: Outlink<'_>) -> Reach {
        usual_reach(outlink.to, || {
            outlink.to.domain().is_some_and(|host| !host.ends_with(".test"))
        })
    }

    fn keep(&mut self, visit: Visit, capture: &mut Capture) -> bool {
        self.kept.push((visit, capture.clone()));
        !self.follows_no_links
    }

    fn may_inspect(&self, _: TaskId, _: &Url) -> bool {
        !self.forbids_inspections
    }

    fn cached(&mut self, _: Visit, url: &Url) -> Option<Cached> {
        if !self.uses_cache {
            return None;
        }
        let (_, capture) = self.kept.iter().rfind(|(_, capture)| capture.url == *url)?;
        if let Some(target) = capture.redirect() {
            return Some(Cached::Redirect(target, capture.status));
        }
        let links = capture.document().into_iter().flat_map(|document| &document.links);
        Some(Cached::Links(links.map(|link| link.url.clone()).collect()))
    }
}

pub struct Simulation {
    pub crawl: Crawl,
    pub policy: Recorder,
    /// The source of each answer's delay. Without it, answers take no time.
    pub random: Option<fastrand::Rng>,
    web: Web,
    now: Duration,
    requests: Vec<(Duration, Url)>,
    /// The replies that are on their way, each with the time at which it arrives.
    replies: Vec<(Duration, Reply)>,
    hosts_with_cookie: HashSet<String>,
}

/// The default settings, with a change.
pub fn settings(change: impl FnOnce(&mut Settings)) -> Settings {
    let mut settings = Settings::default();
    change(&mut settings);
    settings
}

/// Crawls from one start page to the end.
pub fn crawl(web: Web, start: &str, settings: Settings) -> Simulation {
    let mut simulation = Simulation::new(web, settings);
    simulation.add_task(&[start], Budget::PerSite);
    simulation.run();
    simulation
}

impl Simulation {
    pub fn new(web: Web, settings: Settings) -> Self {
        Self {
            crawl: Crawl::new(&settings).unwrap(),
            policy: Recorder::default(),
            random: None,
            web,
            now: Duration::ZERO,
            requests: Vec::new(),
            replies: Vec::new(),
            hosts_with_cookie: HashSet::new(),
        }
    }

    pub fn add_task(&mut self, starts: &[&str], budget: Budget) -> TaskId {
        let start_pages = starts.iter().map(|start| url(start)).collect();
        self.crawl.add_task(Task::new(start_pages, budget)).unwrap()
    }

    pub fn run(&mut self) {
        self.run_until(|_| false);
        assert_eq!(self.crawl.tally().waiting, 0, "the crawl ended with pages waiting");
        self.crawl.end(&mut self.policy);
    }

    pub fn run_until(&mut self, is_far_enough: impl Fn(&Self) -> bool) {
        for _ in 0..100_000 {
            if is_far_enough(self) || !self.step() {
                return;
            }
        }
        panic!("the crawl does not end");
    }

    /// Makes a request, delivers a reply or moves the clock on. Returns `false` when the crawl is done.
    fn step(&mut self) -> bool {
        let wake_at = match self.crawl.next(self.now, &mut self.policy).unwrap() {
            Next::Done => {
                assert!(self.replies.is_empty(), "the crawl ended with a request under way");
                return false;
            }
            Next::Work(request) => {
                self.send(request);
                return true;
            }
            Next::WakeAt(time) => Some(time),
            Next::Wait => None,
        };

        self.replies.sort_by_key(|(time, _)| *time);
        if let Some(&(arrival, _)) = self.replies.first()
            && wake_at.is_none_or(|wake_at| arrival <= wake_at)
        {
            let (time, reply) = self.replies.remove(0);
            self.now = time;
            self.crawl.handle_reply(reply, time, &mut self.policy).unwrap();
        } else {
            self.now = wake_at.expect("the crawl waits for nothing");
        }
        true
    }

    fn send(&mut self, request: Request) {
        let host = request.url.host_str().unwrap().to_owned();
        let state = RequestState {
            turn: self.times(request.url.as_str()).len(),
            has_cookie: self.hosts_with_cookie.contains(&host),
        };
        let answer = self.web.answer(&request.url, &state);
        if answer.as_ref().is_ok_and(|response| response.set_cookie) {
            self.hosts_with_cookie.insert(host);
        }

        let delay = match &mut self.random {
            Some(random) => Duration::from_millis(random.u64(..5000)),
            None => Duration::ZERO,
        };
        self.requests.push((self.now, request.url.clone()));
        self.replies.push((self.now + delay, Reply::new(request, answer)));
    }

    pub fn requests(&self) -> Vec<&str> {
        self.requests.iter().map(|(_, url)| short(url.as_str())).collect()
    }

    /// The seconds at which a URL was requested.
    pub fn times(&self, address: &str) -> Vec<u64> {
        let requests = self
            .requests
            .iter()
            .filter(|(_, url)| short(url.as_str()) == short(address));
        requests.map(|(time, _)| time.as_secs()).collect()
    }

    /// The least time between two requests to one host.
    pub fn shortest_pause(&self) -> Duration {
        let mut shortest = Duration::MAX;
        for (position, (time, url)) in self.requests.iter().enumerate() {
            if let Some((earlier, _)) = self.requests[..position]
                .iter()
                .rfind(|(_, other)| other.host() == url.host())
            {
                shortest = shortest.min(*time - *earlier);
            }
        }
        shortest
    }

    /// The last capture of a page.
    #[track_caller]
    pub fn capture(&self, address: &str) -> &Capture {
        match self
            .policy
            .kept
            .iter()
            .rfind(|(_, capture)| capture.url == url(address))
        {
            Some((_, capture)) => capture,
            None => panic!("{address} was not kept, after {:?}", self.requests()),
        }
    }

    #[track_caller]
    pub fn outcome(&self, address: &str) -> Outcome {
        self.capture(address).outcome()
    }

    /// The page that a link to this address counts for.
    pub fn destination(&self, address: &str) -> String {
        short(self.crawl.route(url(address).as_str()).destination()).to_owned()
    }

    /// Each page's last outcome and its depth.
    pub fn results(&self) -> BTreeMap<String, (Outcome, Option<u32>)> {
        let mut results = BTreeMap::new();
        for (visit, capture) in &self.policy.kept {
            let depth = visit.page.and_then(|page| self.crawl.depth(page));
            results.insert(capture.url.to_string(), (capture.outcome(), depth));
        }
        results
    }

    pub fn asks_nothing_twice(&self) -> bool {
        HashSet::<&str>::from_iter(self.requests()).len() == self.requests.len()
    }
}
