//! A web of captures, whose answers take random times on a simulated clock.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::time::Duration;

use linkweave_crawl_core::{Crawl, Error, Next, Policy, Reply, Request, Settings};
use linkweave_pages::{Capture, Content, Document, HeaderMap, Response, Url, http_failure};

use crate::scraper::driver::Driver;

/// The site of the paths that tests give with no host.
pub const HOME: &str = "http://a.example";

#[derive(Debug, Clone)]
pub enum Answer {
    Html(String),
    /// A page that broke off.
    Partial(String),
    Redirect(u16, String),
    Status(u16),
    /// Sets the cookie, and redirects there.
    Gate(String),
    /// Gives this to a visitor who has the cookie, and sends others to `/gate`.
    Gated(Box<Answer>),
}

pub fn page(text: &str, links: &[&str]) -> Answer {
    let links: String = links.iter().map(|link| format!("<a href='{link}'></a>")).collect();
    Answer::Html(format!("<p>{text}</p>{links}"))
}

pub fn redirect(target: &str) -> Answer {
    Answer::Redirect(302, target.to_owned())
}

pub fn absolute(url: &str) -> Url {
    Url::parse(HOME).unwrap().join(url).unwrap()
}

#[derive(Default)]
pub struct Web {
    /// Any other URL answers 404.
    answers: BTreeMap<Url, Answer>,
    asked: RefCell<Vec<String>>,
    has_cookie: Cell<bool>,
    /// Decides the order of the answers.
    pub seed: u64,
    /// The crawl is stopped once this many pages have answered.
    pub stop_after: Option<usize>,
}

impl Web {
    pub fn set<'a>(&mut self, answers: impl IntoIterator<Item = (&'a str, Answer)>) {
        self.answers
            .extend(answers.into_iter().map(|(url, answer)| (absolute(url), answer)));
    }

    /// The pages that have answered since the last call, sorted.
    pub fn take_asked(&self) -> Vec<String> {
        let mut asked = self.asked.take();
        asked.sort();
        asked
    }

    fn reply(&self, request: Request) -> Reply {
        let url = &request.url;
        let head = |status| Response::from_head(status, HeaderMap::new());
        let read = |html: &String| Content::Page(Box::new(Document::from_html(html.clone(), url)));
        let answer = match self.answers.get(url).unwrap_or(&Answer::Status(404)) {
            Answer::Gated(answer) if self.has_cookie.get() => answer,
            answer => answer,
        };
        let (status, content) = match answer {
            Answer::Html(html) | Answer::Partial(html) => (200, read(html)),
            Answer::Redirect(status, target) => (*status, Content::Redirect(url.join(target).unwrap())),
            Answer::Gate(target) => (302, Content::Redirect(url.join(target).unwrap())),
            Answer::Gated(_) => (302, Content::Redirect(url.join("/gate").unwrap())),
            Answer::Status(status) => (*status, Content::Failure(http_failure(&head(*status)))),
        };
        if request.is_for_robots() {
            return Reply::new(request, Ok(head(status)));
        }
        self.asked.borrow_mut().push(url.as_str().replace(HOME, ""));
        let mut capture = Capture::new(url.clone(), content).with_status(status).unless_a_wall();
        capture.is_partial = matches!(answer, Answer::Partial(_));
        let mut response = head(status);
        response.set_cookie = matches!(answer, Answer::Gate(_));
        self.has_cookie.set(self.has_cookie.get() || response.set_cookie);
        Reply::captured(request, response, capture)
    }
}

pub struct Simulation<'a> {
    pub web: &'a Web,
    pub settings: Settings,
    /// Is called when the crawl is to be stopped.
    pub cancel: &'a dyn Fn(),
}

impl Driver for Simulation<'_> {
    fn drive<P: Policy>(
        self,
        policy: &mut P,
        mut steer: impl FnMut(&mut P, &mut Crawl) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        let mut crawl = Crawl::new(&self.settings)?;
        let mut random = fastrand::Rng::with_seed(self.web.seed);
        let mut now = Duration::ZERO;
        let mut under_way = Vec::new();
        let mut is_idle = false;
        while steer(policy, &mut crawl)?.is_continue() && !(is_idle && crawl.tally().waiting == 0) {
            let next = crawl.next(now, policy)?;
            is_idle = matches!(next, Next::Done);
            match next {
                Next::Work(request) => under_way.push(request),
                Next::WakeAt(time) if under_way.is_empty() || random.bool() => now = time,
                Next::WakeAt(_) | Next::Wait => {
                    let request = under_way.swap_remove(random.usize(..under_way.len()));
                    crawl.handle_reply(self.web.reply(request), now, policy)?;
                }
                Next::Done => {}
            }
            if self.web.stop_after == Some(self.web.asked.borrow().len()) {
                (self.cancel)();
            }
        }
        crawl.end(policy);
        Ok(())
    }
}
