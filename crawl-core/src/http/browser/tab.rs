//! One page in one tab, until its scripts have settled.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio::time::{interval, timeout};
use url::Url;

use super::connection::{Connection, Session};
use super::error::RenderError;
use super::relay::PausedRequest;
use crate::http::client::Client;

/// A page has settled when it has had no request, no change and no short timer for this long.
const QUIET_TIME: Duration = Duration::from_millis(500);
/// How often to look whether the page has settled.
const PROBE_INTERVAL: Duration = Duration::from_millis(100);
/// A page that never settles, such as one that shows a clock, is taken as it is after this long.
const MAX_SETTLING_TIME: Duration = Duration::from_secs(10);
/// The most requests that one page may make, in all and at a time.
const MAX_REQUESTS: usize = 300;
const MAX_REQUESTS_AT_ONCE: usize = 4;

const WATCHER: &str = include_str!("watcher.js");

pub(super) enum Rendered {
    Page(Snapshot),
    /// A script went on to another page.
    Redirect(Url),
}

/// A page as its scripts have left it. They may have changed its URL too.
pub(super) struct Snapshot {
    pub html: String,
    pub url: Url,
}

/// Runs the scripts of a page that has been fetched, in a new tab.
pub(super) async fn render(
    connection: &Arc<Connection>,
    client: &Arc<Client>,
    url: &Url,
    html: &str,
) -> Result<Rendered, RenderError> {
    let target = connection
        .call("Target.createTarget", json!({"url": "about:blank"}))
        .await?;
    let rendering = async {
        // A tab's main frame has the same id as the tab.
        let id = target["targetId"].clone();
        let tab = Tab {
            session: Session::attach(connection, &id).await?,
            main_frame: id,
            client: client.clone(),
            url: url.clone(),
            permits: Semaphore::new(MAX_REQUESTS_AT_ONCE),
        };
        Arc::new(tab).load(html).await
    };
    let result = timeout(client.timeout, rendering).await;

    connection.notify("Target.closeTarget", target);
    result.unwrap_or(Err(RenderError::Timeout(client.timeout)))
}

/// What the tasks of one tab share.
struct Tab {
    session: Session,
    main_frame: Value,
    client: Arc<Client>,
    url: Url,
    permits: Semaphore,
}

impl Tab {
    async fn load(self: Arc<Self>, html: &str) -> Result<Rendered, RenderError> {
        let session = &self.session;
        let mut events = session.listen();
        session.call("Page.enable", json!({})).await?;
        session
            .call("Page.addScriptToEvaluateOnNewDocument", json!({"source": WATCHER}))
            .await?;
        session
            .call("Fetch.enable", json!({"patterns": [{"urlPattern": "*"}]}))
            .await?;
        session.notify("Page.navigate", json!({"url": self.url.as_str()}));

        let mut loading = Loading::new(self.clone(), html);
        // A probe is a task of its own, because a script may block it while waiting for one of the requests.
        let mut probes = JoinSet::new();
        let mut ticks = interval(PROBE_INTERVAL);
        loop {
            tokio::select! {
                event = events.recv() => {
                    let event = event.ok_or(RenderError::Crashed)?;
                    if let Some(target) = loading.handle_event(event)? {
                        return Ok(Rendered::Redirect(target));
                    }
                }
                Some(_) = loading.requests.join_next() => loading.last_request_end = Instant::now(),
                _ = ticks.tick(), if loading.unsent_html.is_none() && probes.is_empty() => {
                    probes.spawn(self.clone().snapshot_if_settled(loading.is_idle(), loading.deadline));
                }
                Some(probe) = probes.join_next() => {
                    // A request may have begun while the probe was on its way.
                    if let Ok(Some(snapshot)) = probe && (loading.is_idle() || Instant::now() >= loading.deadline) {
                        return self.check_size(snapshot);
                    }
                }
            }
        }
    }

    /// Takes the page if it has settled, or if the deadline has passed.
    /// `is_idle` says whether its requests have settled.
    async fn snapshot_if_settled(self: Arc<Self>, is_idle: bool, deadline: Instant) -> Option<Snapshot> {
        let is_late = Instant::now() >= deadline;
        let is_ready = format!(
            "{is_late} || ({is_idle} && __linkweaveQuietFor() >= {})",
            QUIET_TIME.as_millis()
        );
        // One more character than the limit is enough to show that the page is too large.
        let html = format!(
            "__linkweaveMarkup().slice(0, {}).toWellFormed()",
            self.client.max_bytes.saturating_add(1)
        );
        let expression = format!("{is_ready} ? {{html: {html}, url: location.href}} : null");

        let parameters = json!({"expression": expression, "returnByValue": true});
        let evaluated = self.session.call("Runtime.evaluate", parameters).await.ok()?;
        let value = &evaluated["result"]["value"];
        let url = value["url"].as_str().and_then(|url| Url::parse(url).ok());
        Some(Snapshot {
            html: value["html"].as_str()?.to_owned(),
            url: url.unwrap_or_else(|| self.url.clone()),
        })
    }

    fn check_size(&self, snapshot: Snapshot) -> Result<Rendered, RenderError> {
        if snapshot.html.len() > self.client.max_bytes {
            return Err(RenderError::TooLarge);
        }
        Ok(Rendered::Page(snapshot))
    }

    async fn relay(self: Arc<Self>, request: PausedRequest) {
        let _permit = self.permits.acquire().await;
        request.relay(&self.session, &self.client, &self.url).await;
    }
}

/// How far a page has come in loading.
struct Loading<'a> {
    tab: Arc<Tab>,
    /// The page's HTML, until Chromium asks for it.
    unsent_html: Option<&'a str>,
    /// The page's requests that are being relayed.
    requests: JoinSet<()>,
    request_count: usize,
    last_request_end: Instant,
    /// When the page is taken even if it has not settled.
    deadline: Instant,
}

impl<'a> Loading<'a> {
    fn new(tab: Arc<Tab>, html: &'a str) -> Self {
        let now = Instant::now();
        Self {
            deadline: now + MAX_SETTLING_TIME.min(tab.client.timeout / 2),
            tab,
            unsent_html: Some(html),
            requests: JoinSet::new(),
            request_count: 0,
            last_request_end: now,
        }
    }

    fn is_idle(&self) -> bool {
        self.requests.is_empty() && self.last_request_end.elapsed() >= QUIET_TIME
    }

    /// Returns the URL that the page leaves for, if it does.
    fn handle_event(&mut self, mut event: Value) -> Result<Option<Url>, RenderError> {
        let parameters = event["params"].take();
        match event["method"].as_str() {
            Some("Fetch.requestPaused") => return Ok(self.handle_request(PausedRequest(parameters))),
            Some("Inspector.targetCrashed") => return Err(RenderError::TabCrashed),
            Some("Page.javascriptDialogOpening") => {
                self.tab
                    .session
                    .notify("Page.handleJavaScriptDialog", json!({"accept": false}));
            }
            _ => {}
        }
        Ok(None)
    }

    /// Returns the URL that the page leaves for, if this request is for another page.
    fn handle_request(&mut self, request: PausedRequest) -> Option<Url> {
        let session = &self.tab.session;
        if request.is_navigation_of(&self.tab.main_frame) {
            if let Some(html) = self.unsent_html.take() {
                request.answer_with_html(session, html);
                return None;
            }
            // Going on to another page is a redirect, which the frontier must pace and check.
            if let Some(target) = request.url()
                && target != self.tab.url
                && request.is_get()
            {
                return Some(target);
            }
        } else if request.may_change_text() && self.request_count < MAX_REQUESTS {
            self.request_count += 1;
            self.requests.spawn(self.tab.clone().relay(request));
            return None;
        }
        request.refuse(session);
        None
    }
}
