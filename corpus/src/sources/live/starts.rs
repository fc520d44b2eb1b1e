//! What becomes of start pages, in a check or in a crawl.

use hashbrown::HashMap;
use linkweave_crawl_core::{Crawl, TaskId};
use linkweave_lru::{domain, is_short_link};
use linkweave_pages::{Capture, Failure, Outcome, Redirect, Source, Url};

use super::driver::Steering;
use crate::ids::EntityId;
use crate::record::Record;
use crate::view::entities::Entities;

const WAY_OUT: &str = "save the page from your own browser and give it to add_page";

/// What became of a start page.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum CheckResult {
    /// It answered.
    Fine,
    /// It leads to another page of its entity.
    RedirectsInside,
    /// It leads out of its entity.
    RedirectsOut,
    /// The site will not serve it to a crawler.
    Refused,
    /// It gave no page.
    Gone,
}

impl CheckResult {
    /// As a table has it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fine => "fine",
            Self::RedirectsInside => "redirects inside",
            Self::RedirectsOut => "redirects to another entity",
            Self::Refused => "refused",
            Self::Gone => "gone",
        }
    }
}

/// The answers of start pages, and of those that they redirect to.
#[derive(Default)]
pub(super) struct Starts {
    answers: HashMap<String, Answer>,
    /// Start pages to try again with `www.`.
    twins: Vec<(TaskId, Url)>,
}

#[derive(Clone)]
struct Answer {
    outcome: Outcome,
    status: Option<u16>,
    error: Option<String>,
}

/// Where a start page ends.
pub(super) struct Ending {
    pub result: CheckResult,
    pub status: Option<u16>,
    /// Unless it is the start page itself.
    pub target: Option<String>,
    /// What is wrong, unless that is a redirect out of the entity.
    fault: Option<String>,
}

impl Starts {
    pub fn add(&mut self, task: TaskId, capture: &Capture) {
        if capture.outcome() == Outcome::Unreachable && capture.source == Source::Live {
            self.twins
                .extend(with_www(capture.url.as_str()).map(|twin| (task, twin)));
        }
        let answer = Answer {
            outcome: capture.outcome(),
            status: capture.status,
            error: capture.error().map(String::from),
        };
        self.answers.insert(capture.url.to_string(), answer);
    }

    pub fn add_stored(&mut self, url: &Url, outcome: Outcome, status: Option<u16>, error: Option<String>) {
        self.answers.insert(url.to_string(), Answer { outcome, status, error });
    }

    /// Has the domains that could not be reached tried with `www.`.
    pub fn start_twins(&mut self, crawl: &mut Crawl) -> Steering {
        for (task, twin) in self.twins.drain(..) {
            crawl.start(task, twin)?;
        }
        Ok(std::ops::ControlFlow::Continue(()))
    }

    /// The start page with `www.` before it, if that answered where the page itself could not be reached.
    pub fn answering_twin(&self, url: &str) -> Option<&str> {
        self.answers
            .get(url)
            .filter(|answer| answer.outcome == Outcome::Unreachable)?;
        let (twin, answer) = self.answers.get_key_value(with_www(url)?.as_str())?;
        answer.status.map(|_| twin.as_str())
    }

    /// `is_own` tells the pages of the start page's entity.
    pub fn ending(&self, start: &str, crawl: &Crawl, is_own: impl Fn(&str) -> bool) -> Ending {
        let route = crawl.route(self.answering_twin(start).unwrap_or(start));
        let status_of = |url: &str| self.answers.get(url).and_then(|answer| answer.status);
        let ending = |result, answered: &str, url: &str, fault| Ending {
            result,
            status: status_of(answered),
            target: (url != start).then(|| url.to_owned()),
            fault,
        };
        for pair in route.pages().windows(2) {
            let (from, to) = (pair[0], pair[1]);
            if let Some(wall) = route.wall().filter(|_| route.destination() == from) {
                return ending(CheckResult::Refused, from, wall, Some(walled(Some(wall))));
            }
            if is_own(to) || Url::parse(to).is_ok_and(|url| is_short_link(&url)) {
                continue;
            }
            if sends_home(from, to, status_of(from)) {
                let fault = format!("is refused: it is sent for now to the site's home page; try later, or {WAY_OUT}");
                return ending(CheckResult::Refused, from, to, Some(fault));
            }
            return ending(CheckResult::RedirectsOut, from, to, None);
        }
        if let Some(failure) = route.failure(|url| url) {
            return ending(
                CheckResult::Gone,
                "",
                start,
                Some(format!("gives no page: {}", failure.message)),
            );
        }
        let (result, fault) = self.judge(route.last(), route.last() != start);
        ending(result, route.last(), route.last(), fault)
    }

    /// What the page at the end of a start page's redirects is worth.
    fn judge(&self, url: &str, is_redirected: bool) -> (CheckResult, Option<String>) {
        let reached = if is_redirected {
            CheckResult::RedirectsInside
        } else {
            CheckResult::Fine
        };
        let no_links = || Some("gives a file, or a page out of scope, and so no links".to_owned());
        let Some(Answer { outcome, error, .. }) = self.answers.get(url) else {
            return match is_redirected {
                true => (reached, no_links()),
                false => (
                    CheckResult::Gone,
                    Some("gives no page: it was not requested".to_owned()),
                ),
            };
        };
        let error = error.as_deref().unwrap_or_default();
        match outcome {
            Outcome::Page | Outcome::NotRendered => (reached, None),
            Outcome::File => (reached, no_links()),
            Outcome::Wall => (CheckResult::Refused, Some(walled(is_redirected.then_some(url)))),
            Outcome::Robots | Outcome::Blocked | Outcome::TooSlow => {
                (CheckResult::Refused, Some(format!("is refused: {error}; {WAY_OUT}")))
            }
            Outcome::PrivateAddress | Outcome::TooLarge => (CheckResult::Refused, Some(format!("is refused: {error}"))),
            _ => (CheckResult::Gone, Some(format!("gives no page: {error}"))),
        }
    }
}

impl Ending {
    /// Where it leaves its entity for.
    pub fn exit(&self) -> Option<&str> {
        self.target
            .as_deref()
            .filter(|_| self.result == CheckResult::RedirectsOut)
    }

    pub fn other_entity<'e>(&self, entities: &'e Entities) -> Option<&'e Record> {
        Some(entities.get(entities.boundaries().owner_of(self.exit()?)?))
    }

    /// What is wrong and what to do, if anything is, as the end of a sentence about the start page.
    pub fn advice(&self, entity: EntityId, entities: &Entities) -> Option<String> {
        let Some(exit) = self.exit() else {
            return self.fault.clone();
        };
        Some(match self.other_entity(entities) {
            Some(other) => {
                format!(
                    "redirects out of the entity, to {exit} in {other}: if they are one, merge({}, into={entity})",
                    other.id
                )
            }
            None => format!("redirects out of the entity, to {exit}"),
        })
    }
}

fn walled(at: Option<&str>) -> String {
    format!("is refused: {}; or {WAY_OUT}", Failure::wall(at).message)
}

fn sends_home(url: &str, target: &str, status: Option<u16>) -> bool {
    let [Ok(from), Ok(to)] = [url, target].map(Url::parse) else {
        return false;
    };
    Redirect {
        from: &from,
        to: &to,
        status,
    }
    .sends_home()
}

/// Some domains answer only with `www.` before them.
fn with_www(url: &str) -> Option<Url> {
    let mut twin = Url::parse(url).ok()?;
    let host = twin.domain().filter(|&host| host != "localhost")?.to_owned();
    if domain(url).ok()?? != host {
        return None;
    }
    twin.set_host(Some(&format!("www.{host}"))).ok()?;
    Some(twin)
}
