//! From a response to what it means.

use url::Url;

use crate::capture::{Capture, Content};
use crate::content_type::{self, begins_like_html};
use crate::decode::decode;
use crate::document::Document;
use crate::failure::{Cause, Failure};
use crate::response::Response;
use crate::urls::web_url;
use crate::wall::names_a_wall;

/// A bot check has fewer letters and fewer links than these. An article with the same title has more.
const BOT_CHECK_LETTERS: usize = 1000;
const BOT_CHECK_LINKS: usize = 5;

/// The headers with which Cloudflare and Amazon mark their bot checks.
const BOT_CHECK_HEADERS: [&str; 2] = ["cf-mitigated", "x-amzn-waf-action"];

/// How the titles of bot checks begin. Such pages are sometimes served with status 200.
const BOT_CHECK_TITLES: &[&str] = &[
    "access denied",
    "are you a robot",
    "attention required",
    "checking your browser",
    "just a moment",
    "pardon our interruption",
    "verify you are human",
];

impl Capture {
    /// Reads the response to a request for `url`, as a browser would. The capture is dated now.
    pub fn from_response(url: &Url, response: &Response) -> Self {
        Self::before_scripts(url, response).unless_a_wall()
    }

    /// As [`from_response`](Self::from_response), but does not look for a wall.
    ///
    /// Use it for a page that may yet be rendered, since its scripts may take a banner away. Call
    /// [`unless_a_wall`](Self::unless_a_wall) afterwards.
    pub fn before_scripts(url: &Url, response: &Response) -> Self {
        let content = read_content(url, response).unwrap_or_else(Content::Failure);
        let mut capture = Self::new(url.clone(), content).with_status(response.status);
        capture.media_type = response.media_type();
        capture.is_partial = response.fault.is_some() && capture.document().is_some();
        capture
    }

    /// Turns the capture into a failure if its page is a wall. A login page at a login's own URL is not a wall.
    #[must_use]
    pub fn unless_a_wall(mut self) -> Self {
        if self.document().is_some_and(Document::shows_a_wall) && !names_a_wall(&self.url) {
            self.content = Content::Failure(Failure::wall(None));
        }
        self
    }
}

impl Content {
    /// The content of a page whose scripts have run. `html` and `url` are the markup and the address that they left.
    pub fn rendered(html: String, url: &Url) -> Self {
        let mut document = Document::from_html(html, url);
        document.rendered = true;
        page_content(document).unwrap_or_else(Self::Failure)
    }

    /// The content of a page whose script sent the browser to `target`.
    pub fn script_redirect(target: Url) -> Self {
        match web_url(target) {
            Some(target) => Self::Redirect(target),
            None => Self::Failure(Cause::RedirectOffTheWeb.into()),
        }
    }
}

fn read_content(url: &Url, response: &Response) -> Result<Content, Failure> {
    if BOT_CHECK_HEADERS.iter().any(|name| response.header(name).is_some()) {
        return Err(Cause::BotCheck.into());
    }
    match response.status {
        200..300 => read_success(url, response),
        300..400 => match redirect_target(url, response) {
            Ok(target) => Ok(Content::Redirect(target)),
            // With no `Location`, a browser shows the body, which may have a refresh.
            Err(failure) => read_document(url, response)
                .refresh
                .map(Content::Redirect)
                .ok_or(failure),
        },
        _ => Err(http_failure(response)),
    }
}

fn read_success(url: &Url, response: &Response) -> Result<Content, Failure> {
    if is_empty(response) {
        return Err(Cause::EmptyBody.into());
    }
    let is_html = response.may_be_html() && (response.media_type().is_some() || begins_like_html(&response.body));
    if !is_html {
        return read_other_than_html(url, response);
    }
    if !response.complete && response.fault.is_none() {
        let max_bytes = response.body.len();
        return Err(Cause::TooLarge { max_bytes }.into());
    }

    let document = read_document(url, response);
    // The start of a page may look like a wall, only because the rest is missing.
    if let Some(fault) = &response.fault
        && document.refresh.is_none()
        && (document.has_next_to_nothing() || document.shows_a_wall())
    {
        return Err(fault.clone());
    }
    page_content(document)
}

fn read_other_than_html(url: &Url, response: &Response) -> Result<Content, Failure> {
    // A browser obeys a `Refresh` header on what it shows, but not on what it downloads.
    if response.media_type().is_none_or(|kind| kind == "text/plain")
        && let Some(header) = response.header("refresh")
        && let Some(target) = Document::read(String::new(), url, encoding_rs::UTF_8, Some(&header)).refresh
    {
        return Ok(Content::Redirect(target));
    }
    match &response.fault {
        // With no media type, the bytes that came before the fault are too few to show that it is no page.
        Some(fault) if response.may_be_html() => Err(fault.clone()),
        _ => Ok(Content::File),
    }
}

fn read_document(url: &Url, response: &Response) -> Document {
    let (html, encoding) = decode(&response.body, content_type::charset(&response.headers));
    Document::read(html, url, encoding, response.header("refresh").as_deref())
}

/// A document is a page, unless it is a bot check, is too large or redirects.
fn page_content(mut document: Document) -> Result<Content, Failure> {
    if is_bot_check(&document) {
        return Err(Cause::BotCheck.into());
    }
    if document.has_oversized_links {
        return Err(Cause::OversizedLinks.into());
    }
    match document.refresh.take() {
        Some(target) => Ok(Content::Redirect(target)),
        None => Ok(Content::Page(Box::new(document))),
    }
}

fn is_bot_check(document: &Document) -> bool {
    let title = document.title.as_deref().unwrap_or_default().to_lowercase();
    BOT_CHECK_TITLES.iter().any(|start| title.starts_with(start))
        && document.links.len() < BOT_CHECK_LINKS
        && document.letters < BOT_CHECK_LETTERS
}

fn is_empty(response: &Response) -> bool {
    let has_no_body = if response.may_be_html() {
        response.complete && response.body.trim_ascii().is_empty()
    } else {
        // The body of a file is not downloaded, so only the header can tell.
        response
            .header("content-length")
            .is_some_and(|length| length.trim() == "0")
    };
    has_no_body && response.header("refresh").is_none()
}

/// Where a response with a 3xx status leads. `url` is the URL that was requested.
///
/// # Errors
///
/// The cause is [`Cause::UnreadableRedirect`] if `Location` is missing or is no URL, and [`Cause::RedirectOffTheWeb`]
/// if it is not a usable HTTP or HTTPS address.
pub fn redirect_target(url: &Url, response: &Response) -> Result<Url, Failure> {
    let location = response.header("location").filter(|location| !location.is_empty());
    let Some(target) = location.and_then(|location| url.join(&location).ok()) else {
        return Err(Cause::UnreadableRedirect.into());
    };
    web_url(target).ok_or_else(|| Cause::RedirectOffTheWeb.into())
}

/// The failure that a response with an error status means.
pub fn http_failure(response: &Response) -> Failure {
    if response.status == 403
        && String::from_utf8_lossy(&response.body)
            .to_lowercase()
            .contains("captcha")
    {
        Cause::BotCheck.into()
    } else {
        Cause::Status(response.status).into()
    }
}
