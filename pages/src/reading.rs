//! From a response to what it means.

use http::StatusCode;
use url::Url;

use crate::capture::{Capture, Content};
use crate::content_type::{self, begins_like_html};
use crate::decode::decode;
use crate::document::Document;
use crate::outcome::{Failure, Outcome};
use crate::response::Response;
use crate::urls::web_url;
use crate::wall::names_a_wall;

const CHALLENGE_LETTERS: usize = 1000;

/// How the titles of challenge pages begin. They are sometimes served with status 200.
const CHALLENGE_TITLES: &[&str] = &[
    "access denied",
    "are you a robot",
    "attention required",
    "checking your browser",
    "just a moment",
    "pardon our interruption",
    "verify you are human",
];

impl Capture {
    /// What a response to a request for `url` means.
    pub fn from_response(url: &Url, response: &Response) -> Self {
        Self::before_scripts(url, response).unless_a_wall()
    }

    /// As [`from_response`](Self::from_response), for a page that may yet be rendered. Its scripts may take a banner
    /// away, so [`unless_a_wall`](Self::unless_a_wall) is left for afterwards.
    pub fn before_scripts(url: &Url, response: &Response) -> Self {
        let mut capture = Self::new(url.clone(), content(url, response).unwrap_or_else(Content::Failure));
        capture.status = Some(response.status);
        capture.media_type = response.media_type();
        capture.is_partial = response.fault.is_some() && capture.document().is_some();
        capture
    }

    /// Makes it a failure if its page is a wall. A login page under its own URL stands in for no other.
    pub fn unless_a_wall(mut self) -> Self {
        if self.document().is_some_and(Document::shows_a_wall) && !names_a_wall(&self.url) {
            self.content = Content::Failure(Failure::wall(None));
        }
        self
    }
}

impl Content {
    /// What a page is once a browser has run its scripts, which left it with this markup at this address.
    pub fn rendered(html: String, url: &Url) -> Self {
        let mut document = Document::from_html(html, url);
        document.rendered = true;
        page(document).unwrap_or_else(Self::Failure)
    }

    /// A script's redirect.
    pub fn left_for(target: Url) -> Self {
        web_url(target).map_or_else(|| Self::Failure(not_on_the_web()), Self::Redirect)
    }
}

fn content(url: &Url, response: &Response) -> Result<Content, Failure> {
    match response.status {
        _ if is_challenge(response) => Err(challenged()),
        300..400 => match redirect_target(url, response) {
            Ok(target) => Ok(Content::Redirect(target)),
            // With no `Location`, a browser shows the body, which may have a refresh.
            Err(failure) => document(url, response).refresh.map(Content::Redirect).ok_or(failure),
        },
        200..300 => success(url, response),
        _ => Err(http_failure(response)),
    }
}

fn success(url: &Url, response: &Response) -> Result<Content, Failure> {
    if is_empty(response) {
        return Err(Failure::new(Outcome::Empty, "the server sent an empty answer; try later").transient());
    }
    let is_html = response.may_be_html() && (response.media_type().is_some() || begins_like_html(&response.body));
    if !is_html {
        return not_a_page(url, response);
    }
    if let Some(fault) = &response.fault {
        let document = document(url, response);
        // The start of a page may look like a wall, for lack of the rest.
        if document.refresh.is_none() && (document.has_next_to_nothing() || document.shows_a_wall()) {
            return Err(fault.clone());
        }
        return page(document);
    }
    if !response.complete {
        let message = format!(
            "the page is over {} bytes; raise the size limit to read it",
            response.body.len()
        );
        return Err(Failure::new(Outcome::TooLarge, message));
    }
    page(document(url, response))
}

fn not_a_page(url: &Url, response: &Response) -> Result<Content, Failure> {
    // A browser obeys the header on what it shows, and not on what it downloads.
    if response.media_type().is_none_or(|kind| kind == "text/plain")
        && let Some(header) = response.header("refresh")
        && let Some(target) = Document::read(String::new(), url, encoding_rs::UTF_8, Some(&header)).refresh
    {
        return Ok(Content::Redirect(target));
    }
    // With no type, what came before a fault is too little to say that it is no page.
    response
        .fault
        .clone()
        .filter(|_| response.may_be_html())
        .map_or(Ok(Content::File), Err)
}

fn document(url: &Url, response: &Response) -> Document {
    let (html, encoding) = decode(&response.body, content_type::charset(&response.headers));
    Document::read(html, url, encoding, response.header("refresh").as_deref())
}

fn page(mut document: Document) -> Result<Content, Failure> {
    let title = document.title.as_deref().unwrap_or_default().to_lowercase();
    // An article may have such a title too, but it has more to say.
    if CHALLENGE_TITLES.iter().any(|start| title.starts_with(start))
        && document.links.len() < 5
        && document.letters < CHALLENGE_LETTERS
    {
        return Err(challenged());
    }
    if document.has_oversized_links {
        return Err(Failure::new(
            Outcome::TooLarge,
            "its links, once resolved, are many times the size of the page",
        ));
    }
    Ok(document
        .refresh
        .take()
        .map_or_else(|| Content::Page(Box::new(document)), Content::Redirect))
}

/// Where a response with a status of 3xx leads.
pub fn redirect_target(url: &Url, response: &Response) -> Result<Url, Failure> {
    let location = response.header("location").filter(|location| !location.is_empty());
    let Some(target) = location.and_then(|location| url.join(&location).ok()) else {
        return Err(Failure::new(
            Outcome::HttpError,
            "it redirects, but does not say where in a way that can be read",
        ));
    };
    web_url(target).ok_or_else(not_on_the_web)
}

fn not_on_the_web() -> Failure {
    Failure::new(
        Outcome::HttpError,
        "it redirects to something that is not a web address",
    )
}

fn is_challenge(response: &Response) -> bool {
    ["cf-mitigated", "x-amzn-waf-action"]
        .iter()
        .any(|name| response.header(name).is_some())
}

fn challenged() -> Failure {
    Failure::new(
        Outcome::Blocked,
        "blocked by a CAPTCHA or a bot check; open it in your own browser, or pass that browser's cookies",
    )
    .transient()
}

fn is_empty(response: &Response) -> bool {
    let has_no_body = match response.may_be_html() {
        true => response.complete && response.body.trim_ascii().is_empty(),
        // The body of a file is not read.
        false => response
            .header("content-length")
            .is_some_and(|length| length.trim() == "0"),
    };
    has_no_body && response.header("refresh").is_none()
}

/// What a response with a status of error means.
pub fn http_failure(response: &Response) -> Failure {
    let status = response.status;
    let reason = StatusCode::from_u16(status)
        .ok()
        .and_then(|status| status.canonical_reason())
        .unwrap_or_default();
    let said = |outcome, meaning: &str| {
        Failure::new(
            outcome,
            format!("{}: {meaning}", format!("{status} {reason}").trim_end()),
        )
    };
    let mentions_captcha = || {
        String::from_utf8_lossy(&response.body)
            .to_lowercase()
            .contains("captcha")
    };
    match status {
        403 if mentions_captcha() => challenged(),
        401 => said(Outcome::Blocked, "it needs a login; pass your cookies"),
        403 | 451 | 999 => said(Outcome::Blocked, "the site blocks this crawler, or this page"),
        404 | 410 => said(Outcome::HttpError, "the page does not exist"),
        407 => said(Outcome::HttpError, "the proxy needs a user and a password").transient(),
        429 => said(
            Outcome::Blocked,
            "the site finds the crawl too fast; try later, with a longer delay",
        )
        .momentary(),
        408 | 500..600 => said(Outcome::HttpError, "the server failed; try later").momentary(),
        _ => said(Outcome::HttpError, "the server refused the request"),
    }
}
