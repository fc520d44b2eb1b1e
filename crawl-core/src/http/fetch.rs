//! Fetching one page, and rendering it if need be.

use std::sync::Arc;

use linkweave_pages::{Capture, Document};

#[cfg(feature = "browser")]
use super::browser::Browser;
use super::client::{self, Client};
use crate::crawl::{Reply, Request};
use crate::error::Error;
use crate::options::Options;
use crate::settings::{Rendering, Settings};

pub(super) struct Fetcher {
    client: Arc<Client>,
    rendering: Rendering,
    #[cfg(feature = "browser")]
    pub browser: Browser,
}

impl Fetcher {
    pub fn new(client: Client, options: &Options, settings: &Settings) -> Result<Self, Error> {
        if !cfg!(feature = "browser") && (settings.browser != Rendering::Never || options.chromium.is_some()) {
            return Err(Error::Browser("rendering needs the feature `browser`".into()));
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
        let get = client::Request {
            is_last: request.is_last,
            ..client::Request::get(request.url.clone())
        };
        let response = match self
            .client
            .send(get, |head| request.bytes_wanted(head, self.client.max_bytes))
            .await
        {
            Ok(response) if !request.is_for_robots() => response,
            other => return Reply::new(request, other),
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
        // Its scripts may have made a page into a redirect.
        capture.is_partial &= capture.document().is_some();
        Reply::captured(request, response, capture)
    }

    fn needs_rendering(&self, document: &Document) -> bool {
        self.rendering == Rendering::Always || (self.rendering == Rendering::Auto && document.waits_for_scripts())
    }

    #[cfg(feature = "browser")]
    async fn render(&self, request: &Request, capture: &mut Capture) {
        let linkweave_pages::Content::Page(document) = &mut capture.content else {
            return;
        };
        match self.browser.render(&request.url, &document.html).await {
            Ok(content) => capture.content = content,
            Err(cause) => document.render_fault = Some(format!("the page needs a browser, but {cause}")),
        }
    }

    #[cfg(not(feature = "browser"))]
    async fn render(&self, _: &Request, _: &mut Capture) {}
}
