//! The driver that takes a crawl's requests to a web archive. The sites themselves are never asked.

mod common_crawl;
mod line;
mod listings;
mod replay;
mod spellings;
mod years;

use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, OnceLock};
use std::time::SystemTime;

use linkweave_pages::{Capture, Content, Failure, Outcome, Persistence, Response, Source};
use tokio::sync::OnceCell;
use url::Url;

use super::client::lock;
use crate::archive::ArchiveTarget;
use crate::archive::key::key;
use crate::archive::service::Dialect;
use crate::crawl::{Reply, Request};
use crate::error::Error;
use crate::options::Options;
use crate::settings::Settings;
use common_crawl::Collection;
use line::Line;
use listings::Listings;
use replay::Search;
use spellings::Spellings;
pub use years::{ArchivedSite, Years, archived_years};

/// A capture, under the URL that was really captured.
struct Found {
    capture: Capture,
    /// As the site gave it. There is none where the archive alone leads from one spelling to another.
    response: Option<Response>,
    /// The site's own redirect to here from the spelling that was asked for.
    redirect: Option<Box<Found>>,
}

impl Found {
    fn new(url: Url, time: SystemTime, response: Response) -> Self {
        let mut capture = Capture::from_response(&url, &response)
            .at(time)
            .with_source(Source::Archive);
        // An error that was archived will be the same on any day.
        if let Content::Failure(failure) = &mut capture.content
            && failure.persistence != Persistence::Lasting
            && (response.fault.is_none() || response.status >= 300)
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

    /// Where it redirects, if that is the same page to an archive, as from `http` to `https`.
    fn other_spelling(&self) -> Option<Url> {
        let Content::Redirect(target) = &self.capture.content else {
            return None;
        };
        let mut target = target.clone();
        target.set_fragment(None);
        (key(&target) == key(&self.capture.url)).then_some(target)
    }
}

pub(super) struct Reader {
    line: Line,
    /// The ways in which the archive may be spoken to, and the one that it has been found to speak.
    dialects: Vec<Dialect>,
    dialect: OnceLock<Dialect>,
    /// Whether a Memento server has been found not to know the flag for original bytes.
    lacks_raw_flag: AtomicBool,
    collections: OnceCell<Result<Option<Vec<Collection>>, Failure>>,
    listings: Listings,
    spellings: Mutex<Spellings>,
}

impl Reader {
    pub fn new(options: &Options, settings: &Settings, target: ArchiveTarget) -> Result<Self, Error> {
        let dialects = target.service.dialects();
        Ok(Self {
            line: Line::new(options, settings, target)?,
            dialect: if let [only] = &dialects[..] {
                OnceLock::from(only.clone())
            } else {
                OnceLock::new()
            },
            dialects,
            lacks_raw_flag: AtomicBool::new(false),
            collections: OnceCell::new(),
            listings: Listings::default(),
            spellings: Mutex::default(),
        })
    }

    pub async fn fetch(&self, request: Request) -> Reply {
        let known = lock(&self.spellings).recall(&request.url);
        let found = match known {
            Some(found) => found,
            None => match self.find(&request).await {
                Ok(found) => lock(&self.spellings).answer(&request.url, found),
                Err(failure) => return Reply::new(request, Err(failure)),
            },
        };
        Reply::archived(request, found.response, found.capture)
    }

    fn dialects_to_try(&self) -> &[Dialect] {
        self.dialect.get().map_or(&self.dialects, std::slice::from_ref)
    }

    /// Tries each dialect, until the server shows which it speaks.
    async fn find(&self, request: &Request) -> Result<Found, Failure> {
        let mut first_failure = None;
        let mut tried = Vec::new();
        let dialects = self.dialects_to_try();
        for dialect in dialects {
            let (start, index) = match dialect {
                Dialect::Replay { replay, .. } if tried.contains(&replay) => continue,
                Dialect::Replay { replay, index } => {
                    tried.push(replay);
                    (replay, Some(index))
                }
                Dialect::Memento { gate } => (gate, None),
                Dialect::CommonCrawl { index, data } => match self.collections(index).await {
                    Ok(Some(collections)) => {
                        self.dialect.get_or_init(|| dialect.clone());
                        return self.find_record(collections, data, request).await;
                    }
                    Err(failure) if failure.persistence != Persistence::Lasting || dialects.len() == 1 => {
                        return Err(failure);
                    }
                    _ => continue,
                },
            };
            let mut search = Search::new(self, request, start, index);
            let found = search.run().await;
            if search.is_understood {
                self.dialect.get_or_init(|| dialect.clone());
            }
            match found {
                Err(failure) if !search.is_understood && failure.persistence == Persistence::Lasting => {
                    // A dialect that the server does not speak gets a 404, so a refusal says more.
                    if first_failure.is_none() || failure.outcome == Outcome::Blocked {
                        first_failure = Some(failure);
                    }
                }
                found => return found,
            }
        }
        let mut failure = first_failure.unwrap_or_else(|| self.no_collections().transient());
        if self.dialect.get().is_none() && failure.outcome == Outcome::NotArchived {
            failure.message += "; if it gives no page at all, check its URL";
        }
        Err(failure)
    }
}
