//! The loop that takes a crawl's requests to the web, and the replies back.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hashbrown::HashMap;
use linkweave_pages::{Failure, Outcome};
use tokio::task::JoinSet;
use url::Url;

use super::archive::Reader;
use super::client::Client;
use super::fetch::Fetcher;
use crate::crawl::{Crawl, Policy, Received, Reply, Request};
use crate::error::Error;
use crate::frontier::Next;
use crate::options::Options;
use crate::settings::Settings;

const TICK: Duration = Duration::from_millis(50);

/// Crawls the live web or a [web archive](Options::archive), politely.
pub struct Crawler {
    settings: Settings,
    web: Web,
    reads_text: bool,
}

/// Where the answers come from.
#[derive(Clone)]
enum Web {
    Live(Arc<Fetcher>),
    Archived(Arc<Reader>),
}

impl Web {
    async fn fetch(self, request: Request, reads_text: bool) -> Reply {
        let reply = match self {
            Self::Live(fetcher) => fetcher.fetch(request).await,
            Self::Archived(reader) => reader.fetch(request).await,
        };
        if let Received::Read(capture, _) = &reply.received
            && let Some(document) = capture.document().filter(|_| reads_text)
        {
            document.text();
        }
        reply
    }
}

impl Crawler {
    /// Checks the options and reads any cookies, but requests nothing. Cookies that were given as names and values are
    /// for the hosts of these start pages.
    pub fn new(options: &Options, start_pages: &[Url]) -> Result<Self, Error> {
        let settings = options.settings()?;
        let web = match settings.archive.clone() {
            Some(target) => Web::Archived(Arc::new(Reader::new(options, &settings, target)?)),
            None => {
                let client = Client::new(options, &settings, start_pages)?;
                Web::Live(Arc::new(Fetcher::new(client, options, &settings)?))
            }
        };
        Ok(Self {
            settings,
            web,
            reads_text: false,
        })
    }

    /// Has each page's [text](linkweave_pages::Document::text) worked out on the threads that fetch, for a policy that
    /// needs it.
    #[must_use]
    pub fn reading_text(mut self, is_needed: bool) -> Self {
        self.reads_text = is_needed;
        self
    }

    /// Crawls until there is no more to do, and gives the crawl as it ended.
    ///
    /// `steer` is called before the first request, and then many times a second. It adds the tasks, follows their
    /// progress, and may stop the crawl with a break. The crawl ends when it leaves nothing to do.
    ///
    /// This blocks, on a runtime of its own: from asynchronous code, call it on a thread that may block.
    pub fn run<P: Policy>(
        self,
        policy: &mut P,
        steer: impl FnMut(&mut P, &mut Crawl) -> Result<ControlFlow<()>, Error>,
    ) -> Result<Crawl, Error> {
        let mut crawl = Crawl::new(&self.settings)?;
        let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
        let outcome = runtime.block_on(async {
            let mut fetches = JoinSet::new();
            let outcome = drive(&mut crawl, &self, &mut fetches, policy, steer).await;
            fetches.shutdown().await;
            #[cfg(feature = "browser")]
            if let Web::Live(fetcher) = &self.web {
                fetcher.browser.close().await;
            }
            outcome
        });
        // A name lookup cannot be cancelled, and is not waited for.
        runtime.shutdown_background();
        crawl.end(policy);
        outcome.map(|()| crawl)
    }
}

async fn drive<P: Policy>(
    crawl: &mut Crawl,
    crawler: &Crawler,
    fetches: &mut JoinSet<Reply>,
    policy: &mut P,
    mut steer: impl FnMut(&mut P, &mut Crawl) -> Result<ControlFlow<()>, Error>,
) -> Result<(), Error> {
    let started = Instant::now();
    let mut running = HashMap::new();
    let mut is_idle = false;
    while steer(policy, crawl)?.is_continue() {
        if is_idle && crawl.tally().waiting == 0 {
            break;
        }
        let now = started.elapsed();
        let next = crawl.next(now, policy)?;
        is_idle = matches!(next, Next::Done);
        let wait = match next {
            Next::Done => continue,
            Next::Work(request) => {
                let fetch = fetches.spawn(crawler.web.clone().fetch(request.clone(), crawler.reads_text));
                running.insert(fetch.id(), request);
                continue;
            }
            Next::WakeAt(time) => TICK.min(time.saturating_sub(now)),
            Next::Wait => TICK,
        };
        if fetches.is_empty() {
            tokio::time::sleep(wait).await;
            continue;
        }
        let reply = match tokio::time::timeout(wait, fetches.join_next_with_id()).await {
            Ok(Some(Ok((id, reply)))) => {
                running.remove(&id);
                reply
            }
            // One page's fault must not end the crawl.
            Ok(Some(Err(panic))) => {
                let Some(request) = running.remove(&panic.id()) else {
                    continue;
                };
                let failure = Failure::new(
                    Outcome::HttpError,
                    "linkweave failed on this response; please report it",
                );
                Reply::new(request, Err(failure))
            }
            Ok(None) | Err(_) => continue,
        };
        crawl.take(reply, started.elapsed(), policy)?;
    }
    Ok(())
}
