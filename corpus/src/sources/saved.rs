//! Pages that the user saved by hand, and captures that a program brings.

use std::path::PathBuf;
use std::time::SystemTime;

use linkweave_lru::words::counted;
use linkweave_pages::{Capture, is_in_the_future, page_address, read_saved_page};
use rayon::prelude::*;

use crate::curate::edit::Edit;
use crate::error::{ArgumentFault, Result};
use crate::ids::PageId;
use crate::record::Status;
use crate::store::captures::{self, Keep, NewCapture, Origin};
use crate::time::system_time;

/// How many pages are read at once, on all threads.
const BATCH: usize = 256;

/// A page that the user saved from a browser.
#[derive(Debug, Clone)]
#[must_use]
pub struct SavedPage {
    url: String,
    markup: Markup,
    time: Option<SystemTime>,
    keeps_html: bool,
}

#[derive(Debug, Clone)]
enum Markup {
    File(PathBuf),
    Text(String),
}

impl SavedPage {
    /// The page at `url`, in a file as a browser saves it.
    pub fn file(url: impl Into<String>, path: impl Into<PathBuf>) -> Self {
        Self::new(url.into(), Markup::File(path.into()))
    }

    /// The page at `url`, with this markup.
    pub fn html(url: impl Into<String>, html: impl Into<String>) -> Self {
        Self::new(url.into(), Markup::Text(html.into()))
    }

    fn new(url: String, markup: Markup) -> Self {
        Self {
            url,
            markup,
            time: None,
            keeps_html: false,
        }
    }

    /// Sets the date on which the page was saved. The default is now. A date in the future is refused.
    pub fn at(self, time: SystemTime) -> Self {
        Self {
            time: Some(time),
            ..self
        }
    }

    /// Whether the corpus keeps the page's markup as well as its text. By default it does not.
    pub fn keep_html(self, keeps_html: bool) -> Self {
        Self { keeps_html, ..self }
    }

    fn read(self, origin: Origin, now: SystemTime) -> Result<NewCapture> {
        let url = page_address(&self.url).map_err(ArgumentFault::UnreadablePageUrl)?;
        let time = self.time.unwrap_or(now);
        if is_in_the_future(time, now) {
            return Err(ArgumentFault::SavedInTheFuture(url.into()).into());
        }
        let capture = match self.markup {
            Markup::File(path) => read_saved_page(&path, url)?,
            Markup::Text(html) => Capture::saved(url, html),
        };
        if capture.document().is_some_and(|document| document.has_oversized_links) {
            return Err(linkweave_pages::Error::BadFile {
                path: capture.url.as_str().into(),
                cause: linkweave_pages::FileFault::OversizedLinks,
            }
            .into());
        }

        let keep = Keep {
            text: true,
            html: self.keeps_html,
        };
        NewCapture::new(&capture.at(time.min(now)), origin, None, keep)
    }
}

/// Adds pages, sets their DISCOVERED entities IN, and returns a summary.
pub fn add_pages(edit: &mut Edit<'_>, pages: impl Iterator<Item = SavedPage>) -> Result<String> {
    let origin = Origin::Step(edit.step as u32);
    let now = system_time(edit.time);
    let last_before = captures::last_id(edit.db)?;
    let (added, links) = add_all(edit, pages, |page| page.read(origin, now))?;
    for &page in &added {
        let owner = edit.view.pages.owner(page);
        let record = edit.entities().owner(owner);
        if record.is_some_and(|record| record.status == Status::Discovered) {
            edit.decide(owner, |record| record.status = Status::In);
        }
    }

    let what = match added[..] {
        [only] => edit.view.pages.url(only).to_owned(),
        _ => counted(added.len(), "page"),
    };
    let mut summary = format!("added {what}, saved by hand, with {}", counted(links, "link"));
    let keeps_its_copy = |page: PageId| edit.view.pages.copy(page).is_some_and(|copy| copy <= last_before);
    let superseded = added.iter().filter(|&&page| keeps_its_copy(page)).count();
    if superseded > 0 {
        summary += &format!("; for {}, a later copy still counts", counted(superseded, "page"));
    }
    Ok(summary)
}

/// Adds captures, and returns a summary.
pub fn add_captures(edit: &mut Edit<'_>, captures: impl Iterator<Item = Capture>) -> Result<String> {
    let origin = Origin::Step(edit.step as u32);
    let keep = Keep {
        text: true,
        html: false,
    };
    let (added, _) = add_all(edit, captures, |capture| NewCapture::new(&capture, origin, None, keep))?;
    Ok(format!("added {}", counted(added.len(), "capture")))
}

/// Reads items on all threads and adds them. Returns each item's page, and the number of their links.
fn add_all<T: Send>(
    edit: &mut Edit<'_>,
    mut items: impl Iterator<Item = T>,
    read: impl Fn(T) -> Result<NewCapture> + Sync,
) -> Result<(Vec<PageId>, usize)> {
    edit.prepare_pages()?;
    edit.db.progress.begin("adding pages", "pages", None)?;
    let mut pages = Vec::new();
    let mut links = 0;
    loop {
        let batch: Vec<_> = items.by_ref().take(BATCH).collect();
        if batch.is_empty() {
            break;
        }
        let captures: Vec<_> = batch.into_par_iter().map(&read).collect();
        for capture in captures {
            let capture = capture?;
            pages.push(edit.view.pages.add_capture(edit.db, &capture)?);
            links += capture.targets.len();
            edit.db.progress.advance(1)?;
        }
    }
    edit.index_new_captures()?;
    edit.save_index();
    Ok((pages, links))
}
