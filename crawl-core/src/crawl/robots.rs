//! robots.txt, by RFC 9309: what each origin allows, and the requests that find out.

use std::time::Duration;

use hashbrown::HashMap;
use linkweave_pages::{Failure, Outcome, Persistence, Response, http_failure, redirect_target};
use url::{Position, Url};

use super::load::HostLoad;
use super::request::host_key;
use super::rules::Rules;
use crate::error::Error;
use crate::frontier::{Frontier, HostId};
use crate::settings::Settings;

/// After more redirects than this, the RFC lets a crawler assume that there is no file.
const MAX_REDIRECTS: usize = 5;
/// A host that asks for a longer delay is not crawled.
const MAX_CRAWL_DELAY: Duration = Duration::from_secs(60);
const ROBOTS_NOTE: &str = " (the request was for robots.txt)";

/// The position of a fetch in `Robots::fetches`. The frontier knows it as the number of a prerequisite.
pub(super) type FetchId = u32;

/// Whether a page may be requested.
pub(super) enum Permission {
    Allowed,
    Refused(Failure),
    /// The robots.txt of the page's origin has not been read yet.
    Unknown,
}

/// What one origin allows.
enum Access {
    AllowAll,
    ByRules(Box<Rules>),
    RefuseAll(Failure),
}

/// What one response means for the fetch of a robots.txt.
enum Reading {
    Settled(Access),
    Redirect(Url),
    Failed(Failure),
}

/// The fetching of one origin's robots.txt, through its redirects and retries.
struct Fetch {
    origin: String,
    /// The origin's host, whose pages are held until the fetch ends.
    host: HostId,
    /// What to request next.
    url: Url,
    redirects: usize,
    failures: u8,
}

pub(super) struct Robots {
    /// The name to look for in robots.txt, or `None` if robots.txt is not obeyed.
    agent: Option<String>,
    by_origin: HashMap<String, Access>,
    fetches: Vec<Fetch>,
}

impl Robots {
    pub fn new(settings: &Settings) -> Self {
        // A site's rules of today say nothing about what an archive holds.
        let is_obeyed = settings.robots && settings.archive.is_none();
        Self {
            agent: is_obeyed.then(|| product_token(settings.user_agent())),
            by_origin: HashMap::new(),
            fetches: Vec::new(),
        }
    }

    pub fn is_obeyed(&self) -> bool {
        self.agent.is_some()
    }

    pub fn permission(&self, url: &Url) -> Permission {
        if !self.is_obeyed() {
            return Permission::Allowed;
        }
        match self.by_origin.get(origin(url)) {
            None => Permission::Unknown,
            Some(Access::AllowAll) => Permission::Allowed,
            Some(Access::ByRules(rules)) if rules.allows(url) => Permission::Allowed,
            Some(Access::ByRules(_)) => {
                Permission::Refused(Failure::new(Outcome::Robots, "not requested: robots.txt forbids it"))
            }
            Some(Access::RefuseAll(failure)) => Permission::Refused(failure.clone()),
        }
    }

    /// Queues the request for the robots.txt of a page's origin. The caller holds the host, and the fetch releases it.
    pub fn queue_fetch(&mut self, page: &Url, host: HostId, frontier: &mut Frontier) {
        let mut url = page.clone();
        url.set_path("/robots.txt");
        url.set_query(None);

        frontier.add_prerequisite(host, self.fetches.len() as FetchId, Duration::ZERO);
        self.fetches.push(Fetch {
            origin: origin(page).to_owned(),
            host,
            url,
            redirects: 0,
            failures: 0,
        });
    }

    pub fn url(&self, id: FetchId) -> &Url {
        &self.fetches[id as usize].url
    }

    /// Settles what the origin allows, or else queues the fetch's next request.
    ///
    /// `answering_host` is not the origin's own host if a redirect has led elsewhere.
    pub fn handle_response(
        &mut self,
        id: FetchId,
        answering_host: HostId,
        response: Result<Response, Failure>,
        load: &mut HostLoad,
        frontier: &mut Frontier,
        now: Duration,
    ) -> Result<(), Error> {
        frontier.finish_prerequisite(answering_host, now);
        let fetch = &mut self.fetches[id as usize];
        let response = response.and_then(reject_if_cut_short);
        let has_answered = response.is_ok() || fetch.redirects > 0;
        let retry_after = response.as_ref().ok().and_then(Response::retry_after);
        let reading = match response {
            Ok(response) => read(&fetch.url, &response, self.agent.as_deref().unwrap_or_default()),
            Err(failure) => Reading::Failed(failure),
        };

        let access = match reading {
            Reading::Settled(access) => access,
            Reading::Redirect(_) if fetch.redirects == MAX_REDIRECTS => Access::AllowAll,
            Reading::Redirect(url) => return fetch.follow_redirect(id, url, frontier, now),
            Reading::Failed(failure) => {
                if let Some(wait) = retry_after {
                    load.obey_retry_after(answering_host, wait, frontier, now);
                }
                fetch.failures = fetch.failures.saturating_add(1);
                if failure.persistence == Persistence::Momentary
                    && !load.is_abandoned(answering_host)
                    && let Some(wait) = frontier.limits().wait_after(fetch.failures)
                {
                    frontier.add_prerequisite(answering_host, id, now.saturating_add(wait));
                    return Ok(());
                }
                Access::RefuseAll(failure_for_pages(failure, has_answered))
            }
        };

        let access = apply_crawl_delay(access, fetch.host, frontier);
        frontier.release(fetch.host);
        self.by_origin.insert(std::mem::take(&mut fetch.origin), access);
        Ok(())
    }
}

impl Fetch {
    fn follow_redirect(&mut self, id: FetchId, url: Url, frontier: &mut Frontier, now: Duration) -> Result<(), Error> {
        let host = frontier.host(host_key(&url))?;
        frontier.set_domain(host, linkweave_lru::registered_domain(&url))?;
        frontier.add_prerequisite(host, id, now);
        self.url = url;
        self.redirects += 1;
        Ok(())
    }
}

fn origin(url: &Url) -> &str {
    &url[..Position::BeforePath]
}

/// A file that broke off counts as a failure, because the missing part might forbid anything.
fn reject_if_cut_short(response: Response) -> Result<Response, Failure> {
    match response.fault {
        Some(mut fault) if (200..300).contains(&response.status) => {
            // A timeout gets its note in `failure_for_pages`.
            if fault.outcome != Outcome::Timeout {
                fault.message.push_str(ROBOTS_NOTE);
            }
            Err(fault)
        }
        _ => Ok(response),
    }
}

/// Slows a host down to its `Crawl-delay`, or refuses all its pages if that delay is too long.
fn apply_crawl_delay(access: Access, host: HostId, frontier: &mut Frontier) -> Access {
    if let Access::ByRules(rules) = &access
        && let Some(seconds) = rules.delay()
    {
        if seconds > MAX_CRAWL_DELAY.as_secs_f32() {
            let message = format!(
                "not requested: robots.txt asks for a Crawl-delay of {seconds} s, and hosts over {} s are skipped",
                MAX_CRAWL_DELAY.as_secs()
            );
            return Access::RefuseAll(Failure::new(Outcome::TooSlow, message));
        }
        frontier.slow_down(host, Duration::from_secs_f32(seconds));
    }
    access
}

/// The failure that pages get when their robots.txt could not be fetched.
///
/// A host that has not answered at all is down rather than refusing, so its pages keep the original outcome.
fn failure_for_pages(mut failure: Failure, has_answered: bool) -> Failure {
    if has_answered {
        failure.outcome = Outcome::Robots;
        failure.message = format!(
            "not requested: robots.txt could not be fetched, so all pages count as forbidden ({})",
            failure.message
        );
    } else if failure.outcome == Outcome::Timeout {
        failure.message.push_str(ROBOTS_NOTE);
    }
    failure
}

/// The crawler's name in a User-Agent: `linkweave` in `linkweave/1.0 (…)`, and `examplebot` in
/// `Mozilla/5.0 (compatible; examplebot/2.1)`.
fn product_token(user_agent: &str) -> String {
    let from_name = user_agent
        .split_once("compatible;")
        .map_or(user_agent, |(_, rest)| rest);
    from_name
        .trim_start()
        .chars()
        .take_while(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.'))
        .collect()
}

fn read(url: &Url, response: &Response, agent: &str) -> Reading {
    match response.status {
        200..300 => Reading::Settled(parse(whole_lines(response), agent)),
        300..400 => match redirect_target(url, response) {
            Ok(target) => Reading::Redirect(target),
            Err(_) => Reading::Settled(Access::AllowAll),
        },
        407 | 429 | 500.. => Reading::Failed(http_failure(response)),
        _ => Reading::Settled(Access::AllowAll),
    }
}

/// A file past the size limit is read up to its last whole line. Half a line could say the opposite of the whole.
fn whole_lines(response: &Response) -> &[u8] {
    if response.complete {
        return &response.body;
    }
    let last_break = response.body.iter().rposition(|byte| matches!(byte, b'\r' | b'\n'));
    &response.body[..last_break.unwrap_or(0)]
}

fn parse(body: &[u8], agent: &str) -> Access {
    match Rules::parse(body, agent) {
        Some(rules) => Access::ByRules(Box::new(rules)),
        None => Access::RefuseAll(Failure::new(
            Outcome::Robots,
            "not requested: robots.txt cannot be read",
        )),
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use base64::Engine;
    use base64::prelude::BASE64_STANDARD;

    use super::*;

    fn passes(case: &serde_json::Value) -> bool {
        let body = match case["robots_base64"].as_str() {
            Some(encoded) => BASE64_STANDARD.decode(encoded).unwrap(),
            None => case["robots"].as_str().unwrap().into(),
        };
        let url = Url::parse(case["url"].as_str().unwrap()).unwrap();
        let agent = product_token(case["agent"].as_str().unwrap());

        let mut robots = Robots::new(&Settings::default());
        robots.by_origin.insert(origin(&url).to_owned(), parse(&body, &agent));
        let is_allowed = match robots.permission(&url) {
            Permission::Allowed => true,
            Permission::Refused(_) => false,
            Permission::Unknown => panic!("the rules of {url} were not found"),
        };
        is_allowed == case["allowed"]
    }

    #[test]
    fn follows_rfc_9309() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/data/robots/cases.jsonl");
        let Ok(cases) = std::fs::read_to_string(path) else {
            assert!(std::env::var_os("CI").is_none(), "{path} is missing");
            // The test runner would hide what `eprintln!` says.
            return writeln!(std::io::stderr(), "skipped: {path} is missing").unwrap();
        };
        let failed: Vec<_> = cases
            .lines()
            .filter(|line| !passes(&serde_json::from_str(line).unwrap()))
            .collect();
        assert!(failed.is_empty(), "{}", failed.join("\n"));
    }
}
