//! robots.txt, by RFC 9309: what each origin allows, and the errands that find out.

use std::time::Duration;

use hashbrown::HashMap;
use linkweave_pages::{Failure, Outcome, Persistence, Response, http_failure, redirect_target};
use url::{Position, Url};

use super::request::host_key;
use super::rules::Rules;
use crate::error::Error;
use crate::frontier::{Frontier, HostId, Limits};
use crate::settings::Settings;

const MAX_REDIRECTS: usize = 5;
const MAX_CRAWL_DELAY: Duration = Duration::from_secs(60);
/// A longer `Retry-After` ends the crawl of a host.
const MAX_RETRY_AFTER: Duration = Duration::from_secs(300);
const FOR_ROBOTS: &str = " (the request was for robots.txt)";

enum Access {
    AllowAll,
    Listed(Box<Rules>),
    Refuse(Failure),
}

enum Reply {
    Rules(Access),
    Redirect(Url),
    Failed(Failure),
}

/// The search for one origin's robots.txt.
struct Errand {
    origin: String,
    host: HostId,
    url: Url,
    redirects: usize,
    failures: u8,
}

pub(super) struct Robots {
    /// The name looked for in robots.txt, if that is to be obeyed.
    agent: Option<String>,
    limits: Limits,
    rules: HashMap<String, Access>,
    errands: Vec<Errand>,
    /// Hosts that are overloaded, or asked to be left alone for too long.
    abandoned: HashMap<HostId, Failure>,
}

impl Robots {
    pub fn new(settings: &Settings) -> Self {
        Self {
            // A site's rules of today say nothing of what an archive holds.
            agent: (settings.robots && settings.archive.is_none()).then(|| product_token(settings.user_agent())),
            limits: settings.limits(),
            rules: HashMap::new(),
            errands: Vec::new(),
            abandoned: HashMap::new(),
        }
    }

    pub fn is_obeyed(&self) -> bool {
        self.agent.is_some()
    }

    /// Whether a page may be requested, or `None` if its origin's rules are not known yet.
    pub fn permit(&self, url: &Url, host: HostId) -> Option<Result<(), Failure>> {
        if let Some(failure) = self.abandoned.get(&host) {
            return Some(Err(failure.clone()));
        }
        let rules = if self.agent.is_some() {
            self.rules.get(&url[..Position::BeforePath])?
        } else {
            &Access::AllowAll
        };
        Some(match rules {
            Access::Listed(rules) if !rules.allows(url) => {
                Err(Failure::new(Outcome::Robots, "not requested: robots.txt forbids it"))
            }
            Access::Refuse(failure) => Err(failure.clone()),
            _ => Ok(()),
        })
    }

    /// Honours a `Retry-After`. Returns whether the host is still to be crawled.
    pub fn rest(&mut self, host: HostId, wait: Option<Duration>, frontier: &mut Frontier, now: Duration) -> bool {
        match wait {
            Some(wait) if wait > MAX_RETRY_AFTER => {
                let message = format!(
                    "not requested: the host asked to be left alone for {} s (Retry-After); try later",
                    wait.as_secs()
                );
                self.abandoned
                    .insert(host, Failure::new(Outcome::TooSlow, message).transient());
            }
            Some(wait) => frontier.pause_until(host, now + wait),
            None => {}
        }
        !self.abandoned.contains_key(&host)
    }

    /// Asks an overloaded host for nothing more.
    pub fn give_up(&mut self, host: HostId) {
        let message =
            "not requested: the host kept answering 429 or 503, or timing out; try later, with a longer delay";
        self.abandoned
            .entry(host)
            .or_insert_with(|| Failure::new(Outcome::TooSlow, message).transient());
    }

    /// Queues the errand for the origin of a page, whose host is held until it is done.
    pub fn seek(&mut self, page: &Url, host: HostId, frontier: &mut Frontier) {
        let mut url = page.clone();
        url.set_path("/robots.txt");
        url.set_query(None);
        frontier.add_errand(host, self.errands.len() as u32, Duration::ZERO);
        self.errands.push(Errand {
            origin: page[..Position::BeforePath].to_owned(),
            host,
            url,
            redirects: 0,
            failures: 0,
        });
    }

    pub fn url(&self, errand: u32) -> &Url {
        &self.errands[errand as usize].url
    }

    /// Takes an errand's reply, from the host `asked`: settles its origin's rules, or queues its next request.
    pub fn take(
        &mut self,
        number: u32,
        asked: HostId,
        response: Result<Response, Failure>,
        frontier: &mut Frontier,
        now: Duration,
    ) -> Result<(), Error> {
        frontier.finish_errand(asked, now);
        // The part that is missing might forbid anything.
        let response = response.and_then(|response| match response.fault {
            Some(mut fault) if (200..300).contains(&response.status) => {
                if fault.outcome != Outcome::Timeout {
                    fault.message.push_str(FOR_ROBOTS);
                }
                Err(fault)
            }
            _ => Ok(response),
        });
        let has_answered = response.is_ok();
        let wait = response.as_ref().ok().and_then(Response::retry_after);
        let reply = match response {
            Ok(response) => read(self.url(number), &response, self.agent.as_deref().unwrap_or_default()),
            Err(failure) => Reply::Failed(failure),
        };
        let wait = wait.filter(|_| matches!(reply, Reply::Failed(_)));
        let may_ask_again = self.rest(asked, wait, frontier, now);
        let errand = &mut self.errands[number as usize];
        let rules = match reply {
            Reply::Rules(rules) => rules,
            Reply::Redirect(_) if errand.redirects == MAX_REDIRECTS => Access::AllowAll,
            Reply::Redirect(url) => {
                let host = frontier.host(host_key(&url))?;
                frontier.set_domain(host, linkweave_lru::registered_domain(&url))?;
                frontier.add_errand(host, number, now);
                (errand.url, errand.redirects) = (url, errand.redirects + 1);
                return Ok(());
            }
            Reply::Failed(failure) => {
                errand.failures = errand.failures.saturating_add(1);
                let is_worth_waiting = failure.persistence == Persistence::Momentary && may_ask_again;
                if let Some(wait) = self
                    .limits
                    .wait_after(errand.failures)
                    .filter(|_| is_worth_waiting && errand.failures < u8::MAX)
                {
                    frontier.add_errand(asked, number, now.saturating_add(wait));
                    return Ok(());
                }
                Access::Refuse(refusal(failure, has_answered || errand.redirects > 0))
            }
        };
        let asked_delay = match &rules {
            Access::Listed(rules) => rules.delay(),
            _ => None,
        };
        let rules = match asked_delay {
            Some(seconds) if seconds > MAX_CRAWL_DELAY.as_secs_f32() => Access::Refuse(Failure::new(
                Outcome::TooSlow,
                format!(
                    "not requested: robots.txt asks for a Crawl-delay of {seconds} s, and hosts over {} s are skipped",
                    MAX_CRAWL_DELAY.as_secs()
                ),
            )),
            Some(seconds) => {
                frontier.slow_down(errand.host, Duration::from_secs_f32(seconds));
                rules
            }
            None => rules,
        };
        frontier.release(errand.host);
        self.rules.insert(std::mem::take(&mut errand.origin), rules);
        Ok(())
    }
}

/// What pages are told when their robots.txt could not be had. A host that does not answer is dead, not refusing.
fn refusal(mut failure: Failure, has_answered: bool) -> Failure {
    if has_answered {
        failure.outcome = Outcome::Robots;
        failure.message = format!(
            "not requested: robots.txt could not be had, which forbids all ({})",
            failure.message
        );
    } else if failure.outcome == Outcome::Timeout {
        failure.message.push_str(FOR_ROBOTS);
    }
    failure
}

/// `linkweave` in `linkweave/1.0 (…)`, and `examplebot` in `Mozilla/5.0 (compatible; examplebot/2.1)`.
fn product_token(user_agent: &str) -> String {
    let name = user_agent
        .split_once("compatible;")
        .map_or(user_agent, |(_, name)| name)
        .trim_start();
    name.chars()
        .take_while(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.'))
        .collect()
}

fn read(url: &Url, response: &Response, agent: &str) -> Reply {
    match response.status {
        200..300 => {
            // A file past the size limit is read up to there. Half a line could say the opposite of the whole.
            let whole_lines = || {
                response
                    .body
                    .iter()
                    .rposition(|byte| b"\r\n".contains(byte))
                    .unwrap_or(0)
            };
            let length = if response.complete {
                response.body.len()
            } else {
                whole_lines()
            };
            Reply::Rules(parse(&response.body[..length], agent))
        }
        300..400 => redirect_target(url, response).map_or(Reply::Rules(Access::AllowAll), Reply::Redirect),
        407 | 429 | 500.. => Reply::Failed(http_failure(response)),
        _ => Reply::Rules(Access::AllowAll),
    }
}

fn parse(body: &[u8], agent: &str) -> Access {
    match Rules::parse(body, agent) {
        Some(rules) => Access::Listed(Box::new(rules)),
        None => Access::Refuse(Failure::new(
            Outcome::Robots,
            "not requested: robots.txt cannot be read",
        )),
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use base64::Engine;

    use super::*;

    #[test]
    fn follows_rfc_9309() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/data/robots/cases.jsonl");
        let Ok(cases) = std::fs::read_to_string(path) else {
            assert!(std::env::var_os("CI").is_none(), "{path} is missing");
            // The test runner would hide what `eprintln!` says.
            return writeln!(std::io::stderr(), "skipped: {path} is missing").unwrap();
        };
        let fails = |line: &&str| {
            let case: serde_json::Value = serde_json::from_str(line).unwrap();
            let exact = case["robots_base64"]
                .as_str()
                .map(|text| base64::prelude::BASE64_STANDARD.decode(text).unwrap());
            let body = exact.unwrap_or_else(|| case["robots"].as_str().unwrap().into());
            let (url, agent) = (
                Url::parse(case["url"].as_str().unwrap()).unwrap(),
                case["agent"].as_str().unwrap(),
            );
            let mut robots = Robots::new(&Settings::default());
            robots.rules.insert(
                url[..Position::BeforePath].to_owned(),
                parse(&body, &product_token(agent)),
            );
            robots.permit(&url, 0).unwrap().is_ok() != case["allowed"]
        };
        let failed: Vec<_> = cases.lines().filter(fails).collect();
        assert!(failed.is_empty(), "{}", failed.join("\n"));
    }
}
