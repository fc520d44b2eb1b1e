//! What becomes of start pages, in a check or in a crawl.

use hashbrown::HashMap;
use linkweave_crawl_core::{Crawl, TaskId};
use linkweave_lru::{domain, is_short_link};
use linkweave_pages::{Capture, Failure, Outcome, Redirect, Source, Url};

use super::driver::Steering;
use crate::ids::EntityId;
use crate::record::Record;
use crate::view::entities::Entities;

const SAVE_BY_HAND: &str = "save the page from your own browser and add it to the corpus";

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
    /// The result in words, as in a table.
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
    to_try_with_www: Vec<(TaskId, Url)>,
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
    /// The last page, unless that is the start page itself.
    pub target: Option<String>,
    /// What is wrong, unless that is a redirect out of the entity.
    fault: Option<String>,
}

impl Starts {
    pub fn add(&mut self, task: TaskId, capture: &Capture) {
        if capture.outcome() == Outcome::Unreachable
            && capture.source == Source::Live
            && let Some(variant) = with_www(capture.url.as_str())
        {
            self.to_try_with_www.push((task, variant));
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

    /// Tries the domains that could not be reached again, with `www.` before them.
    pub fn start_with_www(&mut self, crawl: &mut Crawl) -> Steering {
        for (task, variant) in self.to_try_with_www.drain(..) {
            crawl.start(task, variant)?;
        }
        Ok(std::ops::ControlFlow::Continue(()))
    }

    /// The start page with `www.` before it, if that answered where the page itself could not be reached.
    pub fn answering_with_www(&self, url: &str) -> Option<&str> {
        if self.answers.get(url)?.outcome != Outcome::Unreachable {
            return None;
        }
        let (variant, answer) = self.answers.get_key_value(with_www(url)?.as_str())?;
        answer.status.is_some().then_some(variant.as_str())
    }

    /// Follows a start page's redirects to their end. `is_own` tells whether a page is in the start page's entity.
    pub fn ending(&self, start: &str, crawl: &Crawl, is_own: impl Fn(&str) -> bool) -> Ending {
        let route = crawl.route(self.answering_with_www(start).unwrap_or(start));
        let status_of = |url: &str| self.answers.get(url).and_then(|answer| answer.status);
        let ending = |result, answered: &str, url: &str, fault| Ending {
            result,
            status: status_of(answered),
            target: (url != start).then(|| url.to_owned()),
            fault,
        };
        for pair in route.pages().windows(2) {
            let from = pair[0];
            let to = pair[1];
            if let Some(wall) = route.wall()
                && route.destination() == from
            {
                return ending(CheckResult::Refused, from, wall, Some(walled(Some(wall))));
            }
            if is_own(to) || Url::parse(to).is_ok_and(|url| is_short_link(&url)) {
                continue;
            }
            if sends_home(from, to, status_of(from)) {
                let fault = format!("is refused: it redirects to the home page. Try later, or {SAVE_BY_HAND}");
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

    /// The result and the fault of the page at the end of a start page's redirects.
    fn judge(&self, url: &str, is_redirected: bool) -> (CheckResult, Option<String>) {
        let reached = if is_redirected {
            CheckResult::RedirectsInside
        } else {
            CheckResult::Fine
        };
        let no_links = || Some("gives a file, or a page out of scope, and so no links".to_owned());
        let Some(Answer { outcome, error, .. }) = self.answers.get(url) else {
            if is_redirected {
                return (reached, no_links());
            }
            return (
                CheckResult::Gone,
                Some("gives no page: it was not requested".to_owned()),
            );
        };
        let error = error.as_deref().unwrap_or_default();
        match outcome {
            Outcome::Page | Outcome::NotRendered => (reached, None),
            Outcome::File => (reached, no_links()),
            Outcome::Wall => (CheckResult::Refused, Some(walled(is_redirected.then_some(url)))),
            Outcome::Robots | Outcome::Blocked | Outcome::TooSlow => (
                CheckResult::Refused,
                Some(format!("is refused: {error}. If that lasts, {SAVE_BY_HAND}")),
            ),
            Outcome::PrivateAddress | Outcome::TooLarge => (CheckResult::Refused, Some(format!("is refused: {error}"))),
            _ => (CheckResult::Gone, Some(format!("gives no page: {error}"))),
        }
    }
}

impl Ending {
    /// The page outside its entity that the start page redirects to.
    pub fn exit(&self) -> Option<&str> {
        match self.result {
            CheckResult::RedirectsOut => self.target.as_deref(),
            _ => None,
        }
    }

    pub fn other_entity<'e>(&self, entities: &'e Entities) -> Option<&'e Record> {
        Some(entities.get(entities.boundaries().owner_of(self.exit()?)?))
    }

    /// What is wrong and what to do, if anything is, as the end of a sentence about the start page.
    pub fn advice(&self, entity: EntityId, entities: &Entities) -> Option<String> {
        let Some(exit) = self.exit() else {
            return self.fault.clone();
        };
        let mut advice = format!("redirects out of the entity, to {exit}");
        if let Some(other) = self.other_entity(entities) {
            let other_id = other.id;
            advice += &format!(" in {other}. If they are one site, merge entity {other_id} into entity {entity}");
        }
        Some(advice)
    }
}

fn walled(at: Option<&str>) -> String {
    format!("is refused: {}; or {SAVE_BY_HAND}", Failure::wall(at).message)
}

fn sends_home(url: &str, target: &str, status: Option<u16>) -> bool {
    let (Ok(from), Ok(to)) = (Url::parse(url), Url::parse(target)) else {
        return false;
    };
    let redirect = Redirect {
        from: &from,
        to: &to,
        status,
    };
    redirect.sends_home()
}

/// A URL on a bare domain, with `www.` before its host. Some domains answer only to that.
fn with_www(url: &str) -> Option<Url> {
    let mut variant = Url::parse(url).ok()?;
    let host = variant.domain().filter(|&host| host != "localhost")?.to_owned();
    if domain(url).ok()?? != host {
        return None;
    }
    variant.set_host(Some(&format!("www.{host}"))).ok()?;
    Some(variant)
}
