//! The loop that takes a crawl's requests to the web, and the replies back.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use hashbrown::HashMap;
use linkweave_pages::{Failure, Outcome};
use tokio::task::{self, JoinSet};
use url::Url;

use super::TICK;
use super::archive::ArchiveReader;
use super::client::Client;
use super::live::LiveWeb;
use crate::crawl::{Crawl, Policy, Received, Reply, Request};
use crate::error::Error;
use crate::frontier::Next;
use crate::options::Options;
use crate::settings::Settings;

/// Runs a [`Crawl`] on the live web or in a [web archive](Options::archive).
///
/// For a crawl with one scope, [`ScopedCrawl`](crate::ScopedCrawl) is simpler.
pub struct Crawler {
    settings: Settings,
    web: Web,
    reads_text: bool,
}

/// It shows no cookie and no password.
impl fmt::Debug for Crawler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Crawler")
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}

impl Crawler {
    /// Checks the options and reads any cookies, but requests nothing.
    ///
    /// Cookies that were given as names and values are for the hosts of these start pages.
    ///
    /// # Errors
    ///
    /// [`Error::BadOption`] if an option cannot be used, and [`Error::File`] if the file of cookies cannot be read.
    /// [`Error::Browser`] if every page is to be rendered and there is no browser.
    /// [`Error::Io`] if TLS cannot be set up.
    pub fn new(options: &Options, start_pages: &[Url]) -> Result<Self, Error> {
        let settings = options.settings()?;
        let web = match settings.archive.clone() {
            Some(target) => Web::Archived(Arc::new(ArchiveReader::new(options, &settings, target)?)),
            None => {
                let client = Client::new(options, &settings, start_pages)?;
                Web::Live(Arc::new(LiveWeb::new(client, options, &settings)?))
            }
        };
        Ok(Self {
            settings,
            web,
            reads_text: false,
        })
    }

    /// Whether to extract each page's [text](linkweave_pages::Document::text) on the threads that fetch.
    ///
    /// This is faster for a policy that needs the text.
    #[must_use]
    pub fn reading_text(mut self, is_needed: bool) -> Self {
        self.reads_text = is_needed;
        self
    }

    /// Crawls until there is no more to do, and returns the crawl as it ended.
    ///
    /// `steer` is called before the first request, and then many times a second. It adds the tasks and follows their
    /// progress. It can stop the crawl by returning a break. Otherwise the crawl ends when all is done and `steer` adds
    /// no more.
    ///
    /// This blocks, on a runtime of its own. From asynchronous code, call it on a thread that may block.
    ///
    /// # Errors
    ///
    /// Any error that `steer` returns, [`Error::Io`] if the runtime cannot start, and [`Error::TooManyPages`] if the
    /// crawl is full. A page that fails is no error: its capture goes to the policy.
    pub fn run<P: Policy>(
        self,
        policy: &mut P,
        steer: impl FnMut(&mut P, &mut Crawl) -> Result<ControlFlow<()>, Error>,
    ) -> Result<Crawl, Error> {
        let mut crawl = Crawl::new(&self.settings)?;
        let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
        let outcome = runtime.block_on(async {
            let mut fetches = Fetches::default();
            let outcome = self.drive(&mut crawl, &mut fetches, policy, steer).await;
            fetches.tasks.shutdown().await;
            if let Web::Live(web) = &self.web {
                web.close().await;
            }
            outcome
        });
        // A name lookup cannot be cancelled, and is not waited for.
        runtime.shutdown_background();

        crawl.end(policy);
        outcome.map(|()| crawl)
    }

    async fn drive<P: Policy>(
        &self,
        crawl: &mut Crawl,
        fetches: &mut Fetches,
        policy: &mut P,
        mut steer: impl FnMut(&mut P, &mut Crawl) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        let started = Instant::now();
        let mut was_done = false;
        while steer(policy, crawl)?.is_continue() {
            // When the crawl is done, `steer` gets one more call, in which it may add work.
            if was_done && crawl.tally().waiting == 0 {
                break;
            }

            let now = started.elapsed();
            let next = crawl.next(now, policy)?;
            was_done = matches!(next, Next::Done);
            let wait = match next {
                Next::Done => continue,
                Next::Work(request) => {
                    let task = fetches
                        .tasks
                        .spawn(self.web.clone().fetch(request.clone(), self.reads_text));
                    fetches.requests.insert(task.id(), request);
                    continue;
                }
                Next::WakeAt(time) => TICK.min(time.saturating_sub(now)),
                Next::Wait => TICK,
            };

            if let Some(reply) = fetches.next_reply(wait).await {
                crawl.handle_reply(reply, started.elapsed(), policy)?;
            }
        }
        Ok(())
    }
}

/// Where the answers come from.
#[derive(Clone)]
enum Web {
    Live(Arc<LiveWeb>),
    Archived(Arc<ArchiveReader>),
}

impl Web {
    async fn fetch(self, request: Request, reads_text: bool) -> Reply {
        let reply = match self {
            Self::Live(web) => web.fetch(request).await,
            Self::Archived(reader) => reader.fetch(request).await,
        };
        if reads_text
            && let Received::Read(capture, _) = &reply.received
            && let Some(document) = capture.document()
        {
            // The document remembers its text.
            document.text();
        }
        reply
    }
}

/// The requests that are under way.
#[derive(Default)]
struct Fetches {
    tasks: JoinSet<Reply>,
    /// A copy of each task's request, so that there can be a reply even if the task panics.
    requests: HashMap<task::Id, Request>,
}

impl Fetches {
    /// Waits for a reply, but no longer than `wait`.
    async fn next_reply(&mut self, wait: Duration) -> Option<Reply> {
        if self.tasks.is_empty() {
            tokio::time::sleep(wait).await;
            return None;
        }
        match tokio::time::timeout(wait, self.tasks.join_next_with_id())
            .await
            .ok()??
        {
            Ok((id, reply)) => {
                self.requests.remove(&id);
                Some(reply)
            }
            // A bug that one page brings out must not end the crawl.
            Err(panic) => {
                let request = self.requests.remove(&panic.id())?;
                let failure = Failure::new(
                    Outcome::HttpError,
                    "linkweave failed on this response; please report it",
                );
                Some(Reply::new(request, Err(failure)))
            }
        }
    }
}
