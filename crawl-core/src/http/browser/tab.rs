//! One page in one tab, until its scripts have settled.

use std::sync::Arc;
use std::time::{Duration, Instant};

use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use hyper::header::{HeaderName, HeaderValue};
use linkweave_pages::web_url;
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio::time::{interval, timeout};
use url::Url;

use super::connection::Connection;
use crate::http::client::{Client, Request};

pub(super) enum Rendered {
    /// The page, and the address that its scripts have left it with.
    Markup(String, Url),
    /// A script went on to another page.
    Left(Url),
}

/// A page has settled when it has had no request, no change and no short timer for this long.
const QUIET: Duration = Duration::from_millis(500);
/// A page that never settles, as with a clock on it, is taken as it is after this long.
const PATIENCE: Duration = Duration::from_secs(10);
const MAX_REQUESTS: usize = 300;
const REQUESTS_AT_ONCE: usize = 4;

/// Runs before the page's own scripts: notes changes to the document, timers that are about to fire, and shadow roots.
/// The markup that it gives has each shadow root as a `<template shadowrootmode>`.
const WATCHER: &str = "(() => {
  let changed = performance.now(), loaded = Infinity;
  addEventListener('load', () => { changed = loaded = performance.now(); });
  const pending = new Set(), set = window.setTimeout, clear = window.clearTimeout;
  const observer = new MutationObserver(() => { changed = performance.now(); });
  const watch = root => observer.observe(root, {subtree: true, childList: true, characterData: true});
  watch(document);
  // A closed root can be had only as it is made.
  const roots = new WeakMap(), attach = Element.prototype.attachShadow;
  Element.prototype.attachShadow = function (options) {
    const root = attach.call(this, options);
    roots.set(this, root);
    watch(root);
    return root;
  };
  window.__linkweaveMarkup = () => {
    const page = document.documentElement, trees = [document];
    for (const tree of trees) {
      for (const element of tree.querySelectorAll('*')) {
        const root = roots.get(element) ?? element.shadowRoot;
        if (root instanceof ShadowRoot) trees.push(root);
      }
    }
    // getHTML came with Chromium 125.
    if (trees.length == 1 || !page.getHTML) return page.outerHTML;
    const start = page.cloneNode(false).outerHTML.slice(0, -'</html>'.length);
    return start + page.getHTML({shadowRoots: trees.slice(1)}) + '</html>';
  };
  window.setTimeout = (action, delay, ...rest) => {
    const id = set(action, delay, ...rest);
    if (delay <= 3000 && performance.now() < loaded + 2000) {
      pending.add(id);
      // What the timer starts, such as a request, needs a moment to show.
      set(() => { if (pending.delete(id)) changed = performance.now(); }, delay);
    }
    return id;
  };
  window.clearTimeout = id => { pending.delete(id); clear(id); };
  window.__linkweaveQuietFor = () => document.readyState == 'complete' && !pending.size ? performance.now() - changed : 0;
})()";

pub(super) async fn render(
    connection: &Arc<Connection>,
    client: &Arc<Client>,
    url: &Url,
    html: &str,
) -> Result<Rendered, String> {
    let target = connection
        .call(None, "Target.createTarget", json!({"url": "about:blank"}))
        .await?;
    let rendering = async {
        let attached = connection
            .call(
                None,
                "Target.attachToTarget",
                json!({"targetId": target["targetId"], "flatten": true}),
            )
            .await?;
        let session = attached["sessionId"].as_str().unwrap_or_default().to_owned();
        let permits = Semaphore::new(REQUESTS_AT_ONCE);
        let tab = Tab {
            connection: connection.clone(),
            client: client.clone(),
            session,
            url: url.clone(),
            permits,
        };
        Arc::new(tab).settle(&target["targetId"], html).await
    };
    let rendered = timeout(client.timeout, rendering).await;
    connection.tell(None, "Target.closeTarget", target);
    rendered.unwrap_or_else(|_| {
        Err(format!(
            "its scripts did not yield in {} s",
            client.timeout.as_secs_f64()
        ))
    })
}

struct Tab {
    connection: Arc<Connection>,
    client: Arc<Client>,
    session: String,
    url: Url,
    permits: Semaphore,
}

impl Tab {
    async fn settle(self: Arc<Self>, main_frame: &Value, html: &str) -> Result<Rendered, String> {
        let mut events = self.connection.listen(&self.session);
        self.call("Page.enable", json!({})).await?;
        self.call("Page.addScriptToEvaluateOnNewDocument", json!({"source": WATCHER}))
            .await?;
        self.call("Fetch.enable", json!({"patterns": [{"urlPattern": "*"}]}))
            .await?;
        self.tell("Page.navigate", json!({"url": self.url.as_str()}));

        let (mut requests, mut probes, mut ticks) = (JoinSet::new(), JoinSet::new(), interval(QUIET / 5));
        let (mut document, mut last_request, mut allowance) = (Some(html), Instant::now(), 0..MAX_REQUESTS);
        let deadline = Instant::now() + PATIENCE.min(self.client.timeout / 2);
        loop {
            tokio::select! {
                event = events.recv() => {
                    let mut event = event.ok_or("Chromium has crashed")?;
                    let about = event["params"].take();
                    match (event["method"].as_str(), about["resourceType"].as_str()) {
                        (Some("Page.javascriptDialogOpening"), _) => self.tell("Page.handleJavaScriptDialog", json!({"accept": false})),
                        (Some("Inspector.targetCrashed"), _) => return Err("it made Chromium crash".to_owned()),
                        (Some("Fetch.requestPaused"), Some("Document")) if about["frameId"] == *main_frame => {
                            // Going on to another page is a redirect, for the frontier to pace and to check.
                            let next = url_of(&about).filter(|next| *next != self.url && about["request"]["method"] == "GET");
                            match (document.take(), next) {
                                (Some(html), _) => self.fulfil(&about, 200, json!([{"name": "content-type", "value": "text/html; charset=utf-8"}]), html.as_bytes()),
                                (None, Some(next)) => return Ok(Rendered::Left(next)),
                                (None, None) => self.refuse(&about),
                            }
                        }
                        (Some("Fetch.requestPaused"), Some("Script" | "XHR" | "Fetch" | "Stylesheet" | "Preflight")) if allowance.next().is_some() => {
                            requests.spawn(self.clone().relay(about));
                        }
                        // Frames are pages of their own, and images, fonts and beacons add no text.
                        (Some("Fetch.requestPaused"), _) => self.refuse(&about),
                        _ => {}
                    }
                }
                Some(_) = requests.join_next() => last_request = Instant::now(),
                _ = ticks.tick(), if document.is_none() && probes.is_empty() => {
                    let (tab, is_idle) = (self.clone(), requests.is_empty() && last_request.elapsed() >= QUIET);
                    // Not awaited here: a script may be waiting for one of the requests.
                    probes.spawn(async move { tab.markup_if_settled(is_idle, Instant::now() >= deadline).await });
                }
                Some(probe) = probes.join_next() => match probe {
                    // A request began while the probe was on its way.
                    _ if Instant::now() < deadline && (!requests.is_empty() || last_request.elapsed() < QUIET) => {}
                    Ok(Some((markup, _))) if markup.len() > self.client.max_bytes => return Err("once rendered it is past the size limit".to_owned()),
                    Ok(Some((markup, url))) => return Ok(Rendered::Markup(markup, url)),
                    _ => {}
                },
            }
        }
    }

    async fn markup_if_settled(&self, is_idle: bool, is_late: bool) -> Option<(String, Url)> {
        let (quiet, most) = (QUIET.as_millis(), self.client.max_bytes.saturating_add(1));
        let markup = format!("__linkweaveMarkup().slice(0, {most}).toWellFormed()");
        let expression =
            format!("{is_late} || ({is_idle} && __linkweaveQuietFor() >= {quiet}) ? [{markup}, location.href] : null");
        let evaluated = self
            .call(
                "Runtime.evaluate",
                json!({"expression": expression, "returnByValue": true}),
            )
            .await
            .ok()?;
        let pair = &evaluated["result"]["value"];
        Some((
            pair[0].as_str()?.to_owned(),
            pair[1]
                .as_str()
                .and_then(|url| Url::parse(url).ok())
                .unwrap_or_else(|| self.url.clone()),
        ))
    }

    /// Makes a page's request for it. A redirect goes back as it is, and so each hop comes here.
    async fn relay(self: Arc<Self>, paused: Value) {
        let _permit = self.permits.acquire().await;
        let response = match self.request_of(&paused) {
            Some(request) => self.client.send(request, |_| self.client.max_bytes).await.ok(),
            None => None,
        };
        let Some(response) = response.filter(|response| response.complete) else {
            return self.refuse(&paused);
        };
        let headers = response
            .headers
            .iter()
            .filter(|(name, _)| !matches!(name.as_str(), "content-length" | "transfer-encoding"));
        let headers = headers
            .map(|(name, value)| json!({"name": name.as_str(), "value": String::from_utf8_lossy(value.as_bytes())}));
        self.fulfil(&paused, response.status, headers.collect(), &response.body);
    }

    fn request_of(&self, paused: &Value) -> Option<Request> {
        let (asked, url) = (&paused["request"], url_of(paused).and_then(web_url)?);
        let header = |(name, value): (&String, &Value)| {
            Some((
                HeaderName::try_from(name).ok()?,
                HeaderValue::try_from(value.as_str()?).ok()?,
            ))
        };
        let headers = asked["headers"]
            .as_object()?
            .iter()
            .filter_map(header)
            .filter(|(name, _)| name != "accept-encoding" && name != "cookie");
        let piece = |entry: &Value| BASE64.decode(entry["bytes"].as_str()?).ok();
        Some(Request {
            is_last: false,
            method: asked["method"].as_str()?.parse().ok()?,
            headers: headers.collect(),
            body: asked["postDataEntries"]
                .as_array()
                .map(|entries| entries.iter().filter_map(piece).flatten().collect()),
            // Or any page could act in the user's name on the sites that the user's cookies are for.
            with_secrets: linkweave_lru::site(&url) == linkweave_lru::site(&self.url),
            url,
        })
    }

    fn fulfil(&self, paused: &Value, status: u16, headers: Value, body: &[u8]) {
        let reply = json!({"requestId": paused["requestId"], "responseCode": status, "responsePhrase": "-", "responseHeaders": headers, "body": BASE64.encode(body)});
        self.tell("Fetch.fulfillRequest", reply);
    }

    /// `Aborted` leaves the page in place, where any other reason would show an error page.
    fn refuse(&self, paused: &Value) {
        self.tell(
            "Fetch.failRequest",
            json!({"requestId": paused["requestId"], "errorReason": "Aborted"}),
        );
    }

    async fn call(&self, method: &str, parameters: Value) -> Result<Value, String> {
        self.connection.call(Some(&self.session), method, parameters).await
    }

    fn tell(&self, method: &str, parameters: Value) {
        self.connection.tell(Some(&self.session), method, parameters);
    }
}

fn url_of(paused: &Value) -> Option<Url> {
    Url::parse(paused["request"]["url"].as_str()?).ok()
}
