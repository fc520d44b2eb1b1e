//! Answering the requests that Chromium has paused. Chromium itself has no network.

use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use hyper::header::{self, HeaderMap, HeaderName, HeaderValue};
use linkweave_pages::{Response, web_url};
use serde_json::{Map, Value, json};
use url::Url;

use super::connection::Session;
use crate::http::client::{Client, HttpRequest};

/// A request that waits for our answer. It wraps the parameters of the event `Fetch.requestPaused`.
pub(super) struct PausedRequest(pub Value);

impl PausedRequest {
    pub fn url(&self) -> Option<Url> {
        Url::parse(self.0["request"]["url"].as_str()?).ok()
    }

    pub fn is_get(&self) -> bool {
        self.0["request"]["method"] == "GET"
    }

    /// Whether it loads a document into this frame.
    pub fn is_navigation_of(&self, frame: &Value) -> bool {
        self.0["resourceType"] == "Document" && self.0["frameId"] == *frame
    }

    /// Whether its answer may change the page's text. Frames are pages of their own, and images, fonts and beacons add
    /// no text.
    pub fn may_change_text(&self) -> bool {
        matches!(
            self.0["resourceType"].as_str(),
            Some("Script" | "XHR" | "Fetch" | "Stylesheet" | "Preflight")
        )
    }

    /// Makes the request with the crawler's client, for the page at `page_url`.
    ///
    /// A redirect goes back to Chromium as it is, so each hop is paused and checked in its turn.
    pub async fn relay(&self, session: &Session, client: &Client, page_url: &Url) {
        if let Some(request) = self.to_http(page_url)
            && let Ok(response) = client.send(request, |_| client.max_bytes).await
            && response.complete
        {
            self.answer(
                session,
                response.status,
                headers_for_chromium(&response),
                &response.body,
            );
        } else {
            self.refuse(session);
        }
    }

    pub fn answer_with_html(&self, session: &Session, html: &str) {
        let headers = json!([{"name": "content-type", "value": "text/html; charset=utf-8"}]);
        self.answer(session, 200, headers, html.as_bytes());
    }

    pub fn refuse(&self, session: &Session) {
        // `Aborted` leaves the page in place. Any other reason would show an error page.
        session.notify(
            "Fetch.failRequest",
            json!({"requestId": self.0["requestId"], "errorReason": "Aborted"}),
        );
    }

    fn answer(&self, session: &Session, status: u16, headers: Value, body: &[u8]) {
        let parameters = json!({
            "requestId": self.0["requestId"],
            "responseCode": status,
            "responsePhrase": "-",
            "responseHeaders": headers,
            "body": BASE64.encode(body),
        });
        session.notify("Fetch.fulfillRequest", parameters);
    }

    fn to_http(&self, page_url: &Url) -> Option<HttpRequest> {
        let request = &self.0["request"];
        let url = web_url(self.url()?)?;
        Some(HttpRequest {
            method: request["method"].as_str()?.parse().ok()?,
            headers: headers_from_chromium(request["headers"].as_object()?),
            body: request["postDataEntries"].as_array().map(|pieces| decode_body(pieces)),
            // Otherwise any page could act in the user's name on the sites that the user's cookies are for.
            with_secrets: linkweave_lru::site(&url) == linkweave_lru::site(page_url),
            is_last: false,
            url,
        })
    }
}

/// The client chooses the encodings and the cookies itself.
fn headers_from_chromium(given: &Map<String, Value>) -> HeaderMap {
    let mut headers = HeaderMap::new();
    for (name, value) in given {
        if let Ok(name) = HeaderName::try_from(name)
            && name != header::ACCEPT_ENCODING
            && name != header::COOKIE
            && let Some(value) = value.as_str()
            && let Ok(value) = HeaderValue::try_from(value)
        {
            headers.append(name, value);
        }
    }
    headers
}

/// The body has been decoded, so the headers that told how it was framed no longer hold.
fn headers_for_chromium(response: &Response) -> Value {
    let mut headers = Vec::new();
    for (name, value) in &response.headers {
        if name != header::CONTENT_LENGTH && name != header::TRANSFER_ENCODING {
            headers.push(json!({"name": name.as_str(), "value": String::from_utf8_lossy(value.as_bytes())}));
        }
    }
    Value::Array(headers)
}

fn decode_body(pieces: &[Value]) -> Vec<u8> {
    let mut body = Vec::new();
    for piece in pieces {
        if let Some(encoded) = piece["bytes"].as_str()
            && let Ok(bytes) = BASE64.decode(encoded)
        {
            body.extend(bytes);
        }
    }
    body
}
