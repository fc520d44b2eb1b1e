//! The driver that takes a crawl's requests to a web archive. No request goes to the sites themselves.

mod client;
mod common_crawl;
mod gate;
mod listings;
mod queries;
mod replay;
mod spellings;
mod years;

use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, OnceLock};
use std::time::SystemTime;

use linkweave_pages::{Capture, Content, Failure, Outcome, Persistence, Response, Source};
use tokio::sync::OnceCell;
use url::Url;

use super::lock;
use crate::archive::ArchiveTarget;
use crate::archive::dialect::Dialect;
use crate::archive::key::key;
use crate::crawl::{Reply, Request};
use crate::error::Error;
use crate::options::Options;
use crate::settings::Settings;
use client::ArchiveClient;
use common_crawl::Collection;
use listings::Listings;
use replay::Search;
use spellings::Spellings;
pub use years::{ArchivedSite, Years, archived_years};

/// A capture, under the URL that was really captured.
struct Found {
    capture: Capture,
    /// The response as the site gave it. There is none if only the archive leads from one spelling to another.
    response: Option<Response>,
    /// The site's own redirect to this capture, from the spelling that was requested.
    redirect: Option<Box<Found>>,
}

impl Found {
    fn new(url: Url, time: SystemTime, response: Response) -> Self {
        let mut capture = Capture::from_response(&url, &response)
            .at(time)
            .with_source(Source::Archive);
        // An error that was archived will be the same on any day, unlike a download from the archive that broke off.
        let is_broken_download = response.fault.is_some() && response.status < 300;
        if let Content::Failure(failure) = &mut capture.content
            && failure.persistence != Persistence::Lasting
            && !is_broken_download
        {
            let message = format!("{}: the site gave the archive no page on that date", response.status);
            *failure = Failure::new(failure.outcome, message);
        }
        Self {
            capture,
            response: Some(response),
            redirect: None,
        }
    }

    /// Where the capture redirects, if that is the same page to an archive, as from `http` to `https`.
    fn other_spelling(&self) -> Option<Url> {
        let Content::Redirect(target) = &self.capture.content else {
            return None;
        };
        let mut target = target.clone();
        target.set_fragment(None);
        (key(&target) == key(&self.capture.url)).then_some(target)
    }
}

/// Answers a crawl's requests from one archive.
pub(super) struct ArchiveReader {
    client: ArchiveClient,
    /// The dialects that the archive may speak.
    possible_dialects: Vec<Dialect>,
    /// The dialect that it speaks, once that is known.
    dialect: OnceLock<Dialect>,
    /// Whether a Memento server has been found not to know the flag for original bytes.
    lacks_raw_flag: AtomicBool,
    /// Common Crawl's list of crawls, once it has been read.
    collections: OnceCell<Result<Option<Vec<Collection>>, Failure>>,
    listings: Listings,
    spellings: Mutex<Spellings>,
}

impl ArchiveReader {
    pub fn new(options: &Options, settings: &Settings, target: ArchiveTarget) -> Result<Self, Error> {
        let possible_dialects = target.service.dialects();
        let dialect = match &possible_dialects[..] {
            [only] => OnceLock::from(only.clone()),
            _ => OnceLock::new(),
        };
        Ok(Self {
            client: ArchiveClient::new(options, settings, target)?,
            possible_dialects,
            dialect,
            lacks_raw_flag: AtomicBool::new(false),
            collections: OnceCell::new(),
            listings: Listings::default(),
            spellings: Mutex::default(),
        })
    }

    pub async fn fetch(&self, request: Request) -> Reply {
        let cached = lock(&self.spellings).cached_answer(&request.url);
        let found = match cached {
            Some(found) => found,
            None => match self.find(&request).await {
                Ok(found) => lock(&self.spellings).answer(&request.url, found),
                Err(failure) => return Reply::new(request, Err(failure)),
            },
        };
        Reply::archived(request, found.response, found.capture)
    }

    fn dialects_to_try(&self) -> &[Dialect] {
        match self.dialect.get() {
            Some(dialect) => std::slice::from_ref(dialect),
            None => &self.possible_dialects,
        }
    }

    fn is_dialect_known(&self) -> bool {
        self.dialect.get().is_some()
    }

    /// The first dialect to be confirmed stands.
    fn confirm_dialect(&self, dialect: &Dialect) {
        self.dialect.get_or_init(|| dialect.clone());
    }

    /// Tries each dialect, until the server shows which one it speaks.
    async fn find(&self, request: &Request) -> Result<Found, Failure> {
        let dialects = self.dialects_to_try();
        let mut tried_replays = Vec::new();
        let mut clearest_failure = None;
        for dialect in dialects {
            let mut search = match dialect {
                Dialect::Replay { replay, .. } if tried_replays.contains(&replay) => continue,
                Dialect::Replay { replay, index } => {
                    tried_replays.push(replay);
                    Search::new(self, request, replay, Some(index))
                }
                Dialect::Memento { gate } => Search::new(self, request, gate, None),
                Dialect::CommonCrawl { index, data } => match self.collections(index).await {
                    Ok(Some(collections)) => {
                        self.confirm_dialect(dialect);
                        return self.find_record(collections, data, request).await;
                    }
                    Err(failure) if failure.persistence != Persistence::Lasting || dialects.len() == 1 => {
                        return Err(failure);
                    }
                    _ => continue,
                },
            };

            let result = search.run().await;
            if search.is_understood {
                self.confirm_dialect(dialect);
                return result;
            }
            let failure = match result {
                Err(failure) if failure.persistence == Persistence::Lasting => failure,
                other => return other,
            };
            // A dialect that the server does not speak gets a 404, so a refusal says more.
            if clearest_failure.is_none() || failure.outcome == Outcome::Blocked {
                clearest_failure = Some(failure);
            }
        }

        let mut failure = clearest_failure.unwrap_or_else(|| self.no_collections().transient());
        if !self.is_dialect_known() && failure.outcome == Outcome::NotArchived {
            failure.message += "; if it gives no page at all, check its URL";
        }
        Err(failure)
    }
}
