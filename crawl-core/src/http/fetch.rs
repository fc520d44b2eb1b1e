//! Fetching one page, and saying what its response means.

use url::Url;

use super::client::{Client, Request};
use super::decode::decode;
use super::document::web_url;
use super::result::Failure;
use super::wall::names_a_wall;
use super::{Document, Options, Outcome, Rendering, Response};
#[cfg(feature = "browser")]
use crate::browser::{Browser, Rendered};

/// Enough of an error page to tell a challenge from a plain error.
const ERROR_PAGE_BYTES: usize = 1 << 16;

/// A page with scripts and fewer letters than this is probably waiting for them.
const NEARLY_EMPTY_LETTERS: usize = 200;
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

pub(super) enum Content {
    Page(Document),
    Redirect(Url),
    File,
}

pub(super) struct Fetched {
    pub response: Option<Response>,
    pub content: Result<Content, Failure>,
}

pub(super) struct Fetcher {
    pub client: std::sync::Arc<Client>,
    rendering: Rendering,
    #[cfg(feature = "browser")]
    pub browser: Browser,
}

impl Fetcher {
    pub fn new(options: &Options, start_pages: &[Url]) -> Result<Self, crate::Error> {
        #[cfg(not(feature = "browser"))]
        if options.rendering != Rendering::Never {
            return Err(crate::Error::Browser("rendering needs the feature `browser`".into()));
        }
        let client = std::sync::Arc::new(Client::new(options, start_pages)?);
        Ok(Self {
            #[cfg(feature = "browser")]
            browser: Browser::new(options, client.clone())?,
            client,
            rendering: options.rendering,
        })
    }

    /// A page that only points somewhere is never rendered.
    pub async fn fetch(&self, url: &Url, is_pointer: bool) -> Fetched {
        let wanted = |head: &Response| match head.status {
            200..300 if may_be_html(head) => self.client.max_bytes,
            200..300 => 0,
            _ => ERROR_PAGE_BYTES,
        };
        let response = match self.client.send(Request::get(url.clone()), wanted).await {
            Ok(response) => response,
            Err(failure) => return Fetched { response: None, content: Err(failure) },
        };
        let content = match self.content(url, &response) {
            Ok(Content::Page(document)) if !is_pointer && self.needs_rendering(&document) => {
                self.render(url, &document).await.or_else(|failure| match failure.outcome {
                    Outcome::NotRendered => {
                        Ok(Content::Page(Document { render_fault: Some(failure.message), ..document }))
                    }
                    _ => Err(failure),
                })
            }
            other => other,
        };
        // Only now, since the page's scripts may take a banner away. A login page under its own URL stands in for none.
        let content = match content {
            Ok(Content::Page(document)) if document.shows_a_wall() && !names_a_wall(url) => Err(Failure::wall(None)),
            other => other,
        };
        let content = content.map_err(|failure| Failure { status: Some(response.status), ..failure });
        Fetched { response: Some(response), content }
    }

    fn content(&self, url: &Url, response: &Response) -> Result<Content, Failure> {
        match response.status {
            _ if is_challenge(response) => Err(challenged()),
            300..400 => redirect_target(url, response).map(Content::Redirect),
            200..300 if is_empty(response) => {
                Err(Failure::new(Outcome::Empty, "the server sent an empty answer; try later").transient())
            }
            200..300
                if !may_be_html(response) || (response.media_type().is_none() && !begins_like_html(&response.body)) =>
            {
                Ok(Content::File)
            }
            200..300 if !response.complete => Err(Failure::new(
                Outcome::TooLarge,
                format!("the page is over {} bytes; raise the size limit to read it", self.client.max_bytes),
            )),
            200..300 => {
                let (html, encoding) = decode(&response.body, response.header("content-type").as_deref());
                page(Document::read(html, url, encoding, response.header("refresh").as_deref()))
            }
            _ => Err(http_failure(response)),
        }
    }

    fn needs_rendering(&self, document: &Document) -> bool {
        self.rendering == Rendering::Always
            || (self.rendering == Rendering::Auto && document.has_script && document.letters < NEARLY_EMPTY_LETTERS)
    }

    #[cfg(feature = "browser")]
    async fn render(&self, url: &Url, document: &Document) -> Result<Content, Failure> {
        match self.browser.render(url, &document.html).await? {
            Rendered::Markup(html, now_at) => {
                page(Document { rendered: true, ..Document::read(html, &now_at, encoding_rs::UTF_8, None) })
            }
            Rendered::Left(target) => web_url(target).map(Content::Redirect).ok_or_else(not_on_the_web),
        }
    }

    #[cfg(not(feature = "browser"))]
    async fn render(&self, _: &Url, _: &Document) -> Result<Content, Failure> {
        Err(Failure::new(Outcome::NotRendered, "rendering needs the feature `browser`"))
    }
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
        return Err(Failure::new(Outcome::TooLarge, "its links, once resolved, are many times the size of the page"));
    }
    Ok(document.refresh.take().map_or_else(|| Content::Page(document), Content::Redirect))
}

pub(super) fn redirect_target(url: &Url, response: &Response) -> Result<Url, Failure> {
    let location = response.header("location");
    let target = location.and_then(|location| url.join(&location).ok());
    web_url(target.ok_or_else(|| {
        Failure::new(Outcome::HttpError, "it redirects, but does not say where in a way that can be read")
    })?)
    .ok_or_else(not_on_the_web)
}

fn not_on_the_web() -> Failure {
    Failure::new(Outcome::HttpError, "it redirects to something that is not a web address")
}

fn is_challenge(response: &Response) -> bool {
    ["cf-mitigated", "x-amzn-waf-action"].iter().any(|name| response.header(name).is_some())
}

fn challenged() -> Failure {
    Failure::new(
        Outcome::Blocked,
        "blocked by a CAPTCHA or a bot check; open it in your own browser, or pass that browser's cookies",
    )
    .transient()
}

fn is_empty(response: &Response) -> bool {
    let has_no_body = match may_be_html(response) {
        true => response.complete && response.body.trim_ascii().is_empty(),
        // The body of a file is not read.
        false => response.header("content-length").is_some_and(|length| length.trim() == "0"),
    };
    has_no_body && response.header("refresh").is_none()
}

pub(super) fn http_failure(response: &Response) -> Failure {
    let status = response.status;
    let reason =
        reqwest::StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason()).unwrap_or_default();
    let said = |outcome, meaning: &str| {
        Failure::new(outcome, format!("{}: {meaning}", format!("{status} {reason}").trim_end()))
    };
    let mentions_captcha = || String::from_utf8_lossy(&response.body).to_lowercase().contains("captcha");
    let failure = match status {
        403 if mentions_captcha() => challenged(),
        401 => said(Outcome::Blocked, "it needs a login; pass your cookies"),
        403 | 451 | 999 => said(Outcome::Blocked, "the site blocks this crawler, or this page"),
        404 | 410 => said(Outcome::HttpError, "the page does not exist"),
        407 => said(Outcome::HttpError, "the proxy needs a user and a password").transient(),
        429 => said(Outcome::Blocked, "the site finds the crawl too fast; try later, with a longer delay").passing(),
        408 | 500..600 => said(Outcome::HttpError, "the server failed; try later").passing(),
        _ => said(Outcome::HttpError, "the server refused the request"),
    };
    Failure { status: Some(status), ..failure }
}

fn may_be_html(head: &Response) -> bool {
    head.media_type().is_none_or(|kind| matches!(kind.as_str(), "text/html" | "application/xhtml+xml"))
}

fn begins_like_html(body: &[u8]) -> bool {
    body.strip_prefix(b"\xef\xbb\xbf").unwrap_or(body).trim_ascii_start().starts_with(b"<")
}
