//! Requests to an archive: at its pace, with retries, and never to another server.

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use hyper::header::{HeaderName, HeaderValue};
use linkweave_pages::{Failure, Outcome, Persistence, Response, redirect_target};
use tokio::sync::Semaphore;
use url::Url;

use super::gate::Gate;
use crate::archive::ArchiveTarget;
use crate::archive::memento::is_capture;
use crate::archive::pace::{Lane, Rates, requested_pause};
use crate::error::Error;
use crate::frontier::Limits;
use crate::http::client::{Client, HttpRequest};
use crate::options::{Options, UserCookies};
use crate::settings::Settings;

/// An archive that asks for more pauses than this, for one request, is abandoned.
const MAX_PAUSES: u8 = 5;
/// An archive is also abandoned when this many requests fail in a row, each with all its retries.
const MAX_FAILURES_IN_A_ROW: u8 = 6;
/// The most redirects that are followed inside an archive.
pub(super) const MAX_HOPS: usize = 10;
/// How much is read of a page that is the archive's own.
/// It is enough to reach the end, so the connection can stay open.
pub(super) const NOTICE_BYTES: usize = 256 * 1024;
const MAX_INDEX_BYTES: usize = 64 * 1024 * 1024;

pub(super) struct ArchiveClient {
    pub target: ArchiveTarget,
    pub max_bytes: usize,
    rates: Rates,
    client: Client,
    gate: Arc<Gate>,
    permits: Arc<Semaphore>,
    limits: Limits,
    failures_in_a_row: AtomicU8,
    /// Once this is set, the archive gets no more requests, and every page gets this failure.
    abandoned: OnceLock<Failure>,
}

impl ArchiveClient {
    pub fn new(options: &Options, settings: &Settings, target: ArchiveTarget) -> Result<Self, Error> {
        // The cookies, passwords and permissions that the user gave for the sites are not for the archive.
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
        let gate = Gate::shared(origin, proxy);
        let mut rates = target
            .service
            .rates()
            .with_delay(Duration::from_secs_f64(settings.delay));
        rates.concurrency = settings.per_host;

        Ok(Self {
            target,
            max_bytes: settings.max_bytes,
            rates,
            client,
            permits: gate.permits(rates.concurrency),
            gate,
            limits: settings.limits(),
            failures_in_a_row: AtomicU8::new(0),
            abandoned: OnceLock::new(),
        })
    }

    /// Makes one request, with its pauses and retries. `bytes_wanted` says how much of the body to read.
    pub async fn get(
        &self,
        url: &Url,
        lane: Lane,
        header: Option<(HeaderName, String)>,
        bytes_wanted: impl Fn(&Response) -> usize,
    ) -> Result<Response, Failure> {
        // The permit is held through the pauses, so that no other request slips out before a pause begins.
        let _permit = self.permits.acquire().await;
        let mut pauses = 0;
        let mut failures = 0;
        loop {
            self.wait_for_turn(lane).await?;
            let answer = self.client.send(request(url, header.as_ref()), &bytes_wanted).await;
            // With one request at a time, the gap also counts from the end of a request.
            if self.rates.concurrency == 1 {
                self.gate.block(lane, self.rates.gap(lane));
            }

            if let Ok(response) = &answer
                && !is_capture(response)
                && let Some(pause) = requested_pause(response)
            {
                pauses += 1;
                if pauses > MAX_PAUSES {
                    self.abandon(&format!("keeps asking to be left alone, now for {} s", pause.as_secs()));
                }
                self.gate.pause(pause);
                continue;
            }

            match self.check_answer(answer) {
                Ok(response) => {
                    self.failures_in_a_row.store(0, Relaxed);
                    return Ok(response);
                }
                Err(failure) => {
                    failures += 1;
                    self.gate.pause(self.wait_before_retry(failure, failures, lane)?);
                }
            }
        }
    }

    /// Reads an index, a TimeMap or a list, through any redirects inside the archive. `None` if there is no such thing.
    pub async fn get_text(&self, mut url: Url) -> Result<Option<String>, Failure> {
        for _ in 0..MAX_HOPS {
            let response = self.get(&url, Lane::Index, None, |_| MAX_INDEX_BYTES).await?;
            match response.status {
                200..300 if response.complete => return Ok(Some(String::from_utf8_lossy(&response.body).into_owned())),
                200..300 => return Err(self.failure(Outcome::TooLarge, "gave too long an answer from its index")),
                300..400 => url = self.stay_on_server(&url, redirect_target(&url, &response)?)?,
                // This is how Common Crawl and older releases of pywb give an empty index.
                404 if body_contains(&response, "no captures found") => return Ok(Some(String::new())),
                404 => return Ok(None),
                status => return Err(self.refusal(status)),
            }
        }
        Err(self.redirect_loop())
    }

    /// Accepts the target of an archive's own redirect or link, if it is on the same server.
    /// It may change http to https.
    pub fn stay_on_server(&self, from: &Url, to: Url) -> Result<Url, Failure> {
        let has_default_ports = from.port().is_none() && to.port().is_none();
        let adds_tls = to.scheme() == "https" && to.host() == from.host() && has_default_ports;
        if to.origin() == from.origin() || adds_tls {
            return Ok(to);
        }
        let origin = to.origin().ascii_serialization();
        let message = format!("redirects to another server, {origin}; such a redirect is not followed");
        Err(self.failure(Outcome::HttpError, &message))
    }

    /// Fails if the archive has been abandoned, or must be now.
    async fn wait_for_turn(&self, lane: Lane) -> Result<(), Failure> {
        if let Some(failure) = self.abandoned.get() {
            return Err(failure.clone());
        }
        if let Err(pause) = self.gate.wait_for_turn(lane, self.rates.gap(lane)).await {
            let seconds = pause.time_left.as_secs_f64();
            return Err(self
                .abandon(&format!("asks to be left alone for another {seconds:.0} s"))
                .clone());
        }
        Ok(())
    }

    /// How long to wait before a request that has failed this many times is made again. It fails if there is no retry.
    fn wait_before_retry(&self, failure: Failure, failures: u8, lane: Lane) -> Result<Duration, Failure> {
        if failure.persistence != Persistence::Momentary {
            return Err(failure);
        }
        // The retries are made here, so the crawl must not add its own.
        let failure = failure.transient();
        // A query that is too wide would time out again. Its caller asks for less.
        if lane == Lane::Index && failure.outcome == Outcome::Timeout {
            return Err(failure);
        }
        if let Some(wait) = self.limits.wait_after(failures) {
            return Ok(wait);
        }

        let earlier_failures = self.failures_in_a_row.fetch_add(1, Relaxed);
        if earlier_failures >= MAX_FAILURES_IN_A_ROW - 1 {
            self.abandon(&format!("keeps failing ({})", failure.message));
        }
        Err(failure)
    }

    /// Turns the archive's own errors into failures. A capture is never one, whatever its status.
    fn check_answer(&self, answer: Result<Response, Failure>) -> Result<Response, Failure> {
        let response = answer.map_err(|failure| self.no_answer(failure))?;
        if is_capture(&response) {
            return Ok(response);
        }

        let status = response.status;
        if matches!(status, 408 | 500..600) {
            let outcome = if status == 504 {
                Outcome::Timeout
            } else {
                Outcome::HttpError
            };
            return Err(self
                .failure(outcome, &format!("failed with the status {status}; try later"))
                .momentary());
        }
        match response.fault {
            Some(fault) if (200..300).contains(&status) => Err(fault),
            _ => Ok(response),
        }
    }

    /// Makes no more requests. Returns the failure that all pages now get, which is the first one given here.
    fn abandon(&self, reason: &str) -> &Failure {
        self.abandoned.get_or_init(|| {
            self.failure(Outcome::TooSlow, &format!("{reason}; try later"))
                .transient()
        })
    }
}

/// The failures of the archive itself, which say nothing about the page.
impl ArchiveClient {
    /// The message is the archive's name, followed by `predicate`.
    pub fn failure(&self, outcome: Outcome, predicate: &str) -> Failure {
        Failure::new(outcome, format!("{} {predicate}", self.target.service.title()))
    }

    /// What the archive's own answer means, when it is neither a redirect nor "no such capture".
    pub fn refusal(&self, status: u16) -> Failure {
        match status {
            200..300 => self.failure(
                Outcome::Blocked,
                "gave a notice instead of a capture; it may have excluded this site",
            ),
            403 | 451 => self.failure(
                Outcome::Blocked,
                &format!("has excluded this site, or refuses us ({status})"),
            ),
            _ => self.failure(
                Outcome::HttpError,
                &format!("refused the request with the status {status}"),
            ),
        }
    }

    /// Fails if this is pywb's answer for a collection that it does not have.
    pub fn check_collection(&self, response: &Response) -> Result<(), Failure> {
        if response.status == 404 && body_contains(response, "collection not found") {
            return Err(self
                .failure(Outcome::Unreachable, "has no such collection: check its URL")
                .transient());
        }
        Ok(())
    }

    pub fn redirect_loop(&self) -> Failure {
        self.failure(Outcome::Loop, "redirects to its own pages in a loop")
    }

    pub fn unusable_address(&self) -> Failure {
        self.failure(Outcome::HttpError, "cannot be asked for this address")
    }

    /// It is never lasting, since the page may well be in the archive.
    fn no_answer(&self, mut failure: Failure) -> Failure {
        if failure.outcome == Outcome::PrivateAddress {
            let predicate = "is at a private address, and a stored job cannot allow that; \
                             if you trust this archive, set the option `archive` again";
            return self.failure(Outcome::PrivateAddress, predicate).transient();
        }
        failure.message = format!("{} gave no answer: {}", self.target.service.title(), failure.message);
        if failure.persistence == Persistence::Lasting {
            failure.transient()
        } else {
            failure
        }
    }
}

fn request(url: &Url, header: Option<&(HeaderName, String)>) -> HttpRequest {
    let mut request = HttpRequest {
        with_secrets: false,
        ..HttpRequest::get(url.clone())
    };
    if let Some((name, value)) = header
        && let Ok(value) = HeaderValue::try_from(value)
    {
        request.headers.insert(name.clone(), value);
    }
    request
}

/// Whether a body has these words, in any letter case. The words must be given in lower case.
pub(super) fn body_contains(response: &Response, words: &str) -> bool {
    String::from_utf8_lossy(&response.body).to_lowercase().contains(words)
}
