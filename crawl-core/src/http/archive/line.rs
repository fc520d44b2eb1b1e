//! Requests to an archive: at its pace, again after a failure, and never to another server.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::Duration;

use hyper::Uri;
use hyper::header::{HeaderName, HeaderValue};
use linkweave_pages::{Failure, Outcome, Persistence, Response, redirect_target};
use tokio::sync::Semaphore;
use tokio::time::Instant;
use url::Url;

use crate::archive::ArchiveTarget;
use crate::archive::memento::is_capture;
use crate::archive::pace::{Lane, Pace, pause_asked};
use crate::archive::service::Rates;
use crate::error::Error;
use crate::frontier::Limits;
use crate::http::client::{Client, Request, lock};
use crate::options::{Options, UserCookies};
use crate::settings::Settings;

/// An archive that asks for a longer pause, or for more pauses in a row, is left for another day.
const MAX_PAUSE: Duration = Duration::from_secs(300);
const MAX_PAUSES: u8 = 5;
/// So is one that fails this many requests in a row, each with its retries.
const MAX_FAILURES: u8 = 6;
pub(super) const MAX_HOPS: usize = 10;
/// Enough for an archive's own pages, so that the connection can stay open.
pub(super) const NOTICE_BYTES: usize = 256 << 10;
const INDEX_BYTES: usize = 64 << 20;

/// What all the jobs of this process that read one archive share, so that together they keep to its limits. It outlives
/// them, or a loop of short calls would have no pace.
struct Gate {
    /// The archive, and the proxy by which it is reached. Its limits are for each address that asks.
    route: (String, Option<Uri>),
    opened: Instant,
    pace: Mutex<Pace>,
    /// The places of the requests that may be made at a time, while any job is running.
    places: Mutex<Weak<Semaphore>>,
}

impl Gate {
    fn shared(route: (String, Option<Uri>)) -> Arc<Self> {
        static GATES: Mutex<Vec<Arc<Gate>>> = Mutex::new(Vec::new());
        let mut gates = lock(&GATES);
        if let Some(gate) = gates.iter().find(|gate| gate.route == route) {
            return gate.clone();
        }
        let gate = Arc::new(Self {
            route,
            opened: Instant::now(),
            pace: Mutex::default(),
            places: Mutex::default(),
        });
        gates.push(gate.clone());
        gate
    }

    fn places(&self, at_a_time: usize) -> Arc<Semaphore> {
        let mut shared = lock(&self.places);
        let places = shared.upgrade().unwrap_or_else(|| Arc::new(Semaphore::new(at_a_time)));
        *shared = Arc::downgrade(&places);
        places
    }

    /// It fails, with the time left, in a pause that is too long to wait for.
    async fn wait_for_turn(&self, lane: Lane, gap: Duration) -> Result<(), Duration> {
        loop {
            let now = self.opened.elapsed();
            let pause = lock(&self.pace).pause_left(now);
            if pause > MAX_PAUSE {
                return Err(pause);
            }
            let turn = lock(&self.pace).take_turn(lane, gap, now);
            let Err(due) = turn else { return Ok(()) };
            tokio::time::sleep_until(self.opened + due).await;
        }
    }

    fn pause(&self, length: Duration) {
        lock(&self.pace).pause(self.opened.elapsed().saturating_add(length));
    }
}

pub(super) struct Line {
    pub target: ArchiveTarget,
    pub max_bytes: usize,
    pub rates: Rates,
    client: Client,
    gate: Arc<Gate>,
    places: Arc<Semaphore>,
    limits: Limits,
    failures_in_a_row: AtomicU8,
    /// Why the archive is asked for nothing more.
    abandoned: OnceLock<Failure>,
}

impl Line {
    pub fn new(options: &Options, settings: &Settings, target: ArchiveTarget) -> Result<Self, Error> {
        // What the user gave for the sites is not for the archive: no cookie, no password and no leave.
        let mut options = options.clone();
        options.cookies = UserCookies::None;
        options.vouched = if target.is_vouched {
            target.service.urls().to_vec()
        } else {
            Vec::new()
        };
        let client = Client::new(&options, settings, &[])?;
        let origin = target.service.origin();
        let proxy = origin.parse().ok().and_then(|origin| client.proxy_for(&origin));
        let gate = Gate::shared((origin, proxy));
        let rates = target
            .service
            .rates()
            .with_delay(Duration::from_secs_f64(settings.delay));
        Ok(Self {
            client,
            places: gate.places(settings.per_host),
            gate,
            rates: Rates {
                at_a_time: settings.per_host,
                ..rates
            },
            max_bytes: settings.max_bytes,
            limits: settings.limits(),
            failures_in_a_row: AtomicU8::new(0),
            abandoned: OnceLock::new(),
            target,
        })
    }

    /// A failure of the archive's, which says nothing of the page. `what` follows the archive's name.
    pub fn fault(&self, outcome: Outcome, what: &str) -> Failure {
        Failure::new(outcome, format!("{} {what}", self.target.service.title()))
    }

    /// Makes one request, with its retries. `wanted` says how many bytes of the body to read.
    pub async fn get(
        &self,
        url: &Url,
        lane: Lane,
        header: Option<(HeaderName, String)>,
        wanted: impl Fn(&Response) -> usize,
    ) -> Result<Response, Failure> {
        let header = header.and_then(|(name, value)| Some((name, HeaderValue::try_from(value).ok()?)));
        // It is held through the pauses, so that no other request slips out before one begins.
        let _place = self.places.acquire().await;
        let mut pauses = 0;
        let mut failures = 0;
        loop {
            if let Some(failure) = self.abandoned.get() {
                return Err(failure.clone());
            }
            if let Err(pause) = self.gate.wait_for_turn(lane, self.rates.gap(lane)).await {
                self.abandon(&format!(
                    "asks to be left alone for another {:.0} s",
                    pause.as_secs_f64()
                ));
                continue;
            }
            let mut request = Request {
                with_secrets: false,
                ..Request::get(url.clone())
            };
            request.headers.extend(header.clone());
            let answer = self.client.send(request, &wanted).await;
            if self.rates.at_a_time == 1 {
                lock(&self.gate.pace).rest(lane, self.gate.opened.elapsed() + self.rates.gap(lane));
            }
            let own = answer.as_ref().ok().filter(|response| !is_capture(response));
            if let Some(pause) = own.and_then(pause_asked) {
                pauses += 1;
                if pauses > MAX_PAUSES {
                    self.abandon(&format!("asks to be left alone, now for {} s", pause.as_secs()));
                }
                self.gate.pause(pause);
                continue;
            }
            let failure = match self.unless_failed(answer) {
                Ok(response) => {
                    self.failures_in_a_row.store(0, Relaxed);
                    return Ok(response);
                }
                Err(failure) if failure.persistence != Persistence::Momentary => return Err(failure),
                Err(failure) => failure.transient(),
            };
            // A query that is too wide would time out again. Its caller asks for less.
            if lane == Lane::Index && failure.outcome == Outcome::Timeout {
                return Err(failure);
            }
            failures += 1;
            let Some(wait) = self.limits.wait_after(failures) else {
                if self.failures_in_a_row.fetch_add(1, Relaxed) >= MAX_FAILURES - 1 {
                    self.abandon(&format!("keeps failing ({})", failure.message));
                }
                return Err(failure);
            };
            self.gate.pause(wait);
        }
    }

    fn unless_failed(&self, answer: Result<Response, Failure>) -> Result<Response, Failure> {
        match answer {
            Ok(response) if is_capture(&response) => Ok(response),
            Ok(Response {
                status: status @ (408 | 500..600),
                ..
            }) => {
                let outcome = if status == 504 {
                    Outcome::Timeout
                } else {
                    Outcome::HttpError
                };
                Err(self
                    .fault(outcome, &format!("failed with the status {status}; try later"))
                    .momentary())
            }
            Ok(Response {
                status: 200..300,
                fault: Some(fault),
                ..
            }) => Err(fault),
            Ok(response) => Ok(response),
            Err(failure) if failure.outcome == Outcome::PrivateAddress => {
                let what = "is at a private address, which a file cannot allow; if you mean it, give archive= again";
                Err(self.fault(Outcome::PrivateAddress, what).transient())
            }
            Err(mut failure) => {
                failure.message = format!("{} gave no answer: {}", self.target.service.title(), failure.message);
                Err(if failure.persistence == Persistence::Lasting {
                    failure.transient()
                } else {
                    failure
                })
            }
        }
    }

    fn abandon(&self, why: &str) {
        let _ = self
            .abandoned
            .set(self.fault(Outcome::TooSlow, &format!("{why}; try later")).transient());
    }

    /// Reads an index, a TimeMap or a list, through any redirects inside the archive. `None` if there is no such thing.
    pub async fn text(&self, mut url: Url) -> Result<Option<String>, Failure> {
        for _ in 0..MAX_HOPS {
            let response = self.get(&url, Lane::Index, None, |_| INDEX_BYTES).await?;
            match response.status {
                200..300 if response.complete => return Ok(Some(String::from_utf8_lossy(&response.body).into_owned())),
                200..300 => return Err(self.fault(Outcome::TooLarge, "gave too long an answer from its index")),
                300..400 => url = self.inside(&url, redirect_target(&url, &response)?)?,
                // Older releases of pywb say this, as Common Crawl does.
                404 if says(&response, "no captures found") => {
                    return Ok(Some(String::new()));
                }
                404 => return Ok(None),
                status => return Err(self.refusal(status)),
            }
        }
        Err(self.in_a_loop())
    }

    /// Where an archive's own redirect or link leads, if that is on the same server. It may add TLS.
    pub fn inside(&self, from: &Url, to: Url) -> Result<Url, Failure> {
        let adds_tls = to.scheme() == "https" && to.host() == from.host() && to.port().or(from.port()).is_none();
        if to.origin() == from.origin() || adds_tls {
            return Ok(to);
        }
        let origin = to.origin().ascii_serialization();
        Err(self.fault(
            Outcome::HttpError,
            &format!("redirects to another server, {origin}, which is not asked"),
        ))
    }

    /// What an answer of the archive's own means, when it is neither a redirect nor "no such capture".
    pub fn refusal(&self, status: u16) -> Failure {
        match status {
            200..300 => self.fault(
                Outcome::Blocked,
                "gave a page of its own and no capture, as for an excluded site",
            ),
            403 | 451 => self.fault(
                Outcome::Blocked,
                &format!("has excluded this site, or refuses us ({status})"),
            ),
            _ => self.fault(
                Outcome::HttpError,
                &format!("refused the request with the status {status}"),
            ),
        }
    }

    /// Fails if this is pywb's answer for a collection that it does not have.
    pub fn check_collection(&self, response: &Response) -> Result<(), Failure> {
        if response.status == 404 && says(response, "collection not found") {
            return Err(self
                .fault(Outcome::Unreachable, "has no such collection: check its URL")
                .transient());
        }
        Ok(())
    }

    pub fn in_a_loop(&self) -> Failure {
        self.fault(Outcome::Loop, "redirects in a loop of its own")
    }

    pub fn unusable_address(&self) -> Failure {
        self.fault(Outcome::HttpError, "cannot be asked for this address")
    }
}

/// Whether a page of the archive's own has these words, which are in lower case.
pub(super) fn says(response: &Response, words: &str) -> bool {
    String::from_utf8_lossy(&response.body).to_lowercase().contains(words)
}
