//! Fetching one page from the live web, and rendering it if that is needed.

use std::sync::Arc;

use linkweave_pages::{Capture, Document};

#[cfg(feature = "browser")]
use super::browser::Browser;
use super::client::{Client, HttpRequest};
use crate::crawl::{Reply, Request};
use crate::error::{BrowserError, Error};
use crate::options::Options;
use crate::settings::{Rendering, Settings};

pub(super) struct LiveWeb {
    client: Arc<Client>,
    rendering: Rendering,
    #[cfg(feature = "browser")]
    browser: Browser,
}

impl LiveWeb {
    pub fn new(client: Client, options: &Options, settings: &Settings) -> Result<Self, Error> {
        let wants_browser = settings.browser != Rendering::Never || options.chromium.is_some();
        if wants_browser && !cfg!(feature = "browser") {
            return Err(BrowserError::FeatureMissing.into());
        }
        let client = Arc::new(client);
        Ok(Self {
            #[cfg(feature = "browser")]
            browser: Browser::new(settings, options.chromium.as_deref(), client.clone())?,
            client,
            rendering: settings.browser,
        })
    }

    pub async fn fetch(&self, request: Request) -> Reply {
        let get = HttpRequest {
            is_last: request.is_last,
            ..HttpRequest::get(request.url.clone())
        };
        let result = self
            .client
            .send(get, |head| request.bytes_wanted(head, self.client.max_bytes))
            .await;
        let response = match result {
            Ok(response) if !request.is_for_robots() => response,
            // The crawl itself reads failures and robots.txt.
            unread => return Reply::new(request, unread),
        };

        let mut capture = Capture::before_scripts(&request.url, &response);
        if !request.is_pointer
            && capture
                .document()
                .is_some_and(|document| self.needs_rendering(document))
        {
            self.render(&request, &mut capture).await;
        }
        let mut capture = capture.unless_a_wall();
        // Scripts may have turned the page into a redirect, and only a page can be partial.
        if capture.document().is_none() {
            capture.is_partial = false;
        }
        Reply::captured(request, response, capture)
    }

    fn needs_rendering(&self, document: &Document) -> bool {
        match self.rendering {
            Rendering::Never => false,
            Rendering::Auto => document.waits_for_scripts(),
            Rendering::Always => true,
        }
    }
}

#[cfg(feature = "browser")]
impl LiveWeb {
    async fn render(&self, request: &Request, capture: &mut Capture) {
        let linkweave_pages::Content::Page(document) = &mut capture.content else {
            return;
        };
        match self.browser.render(&request.url, &document.html).await {
            Ok(content) => capture.content = content,
            Err(cause) => document.render_fault = Some(format!("the page needs a browser, but {cause}")),
        }
    }

    /// Ends the browser, if one was started.
    pub async fn close(&self) {
        self.browser.close().await;
    }
}

#[cfg(not(feature = "browser"))]
impl LiveWeb {
    async fn render(&self, _: &Request, _: &mut Capture) {}

    pub async fn close(&self) {}
}
