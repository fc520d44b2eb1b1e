//! Pages that the user saved by hand, and captures that a program brings.

use std::path::PathBuf;
use std::time::SystemTime;

use linkweave_lru::words::counted;
use linkweave_pages::{Capture, is_in_the_future, page_address, read_saved_page};
use rayon::prelude::*;

use crate::curate::edit::Edit;
use crate::error::{Error, Result};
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
        Self {
            url: url.into(),
            markup: Markup::File(path.into()),
            time: None,
            keeps_html: false,
        }
    }

    /// The page at `url`, with this markup.
    pub fn html(url: impl Into<String>, html: impl Into<String>) -> Self {
        Self {
            url: url.into(),
            markup: Markup::Text(html.into()),
            time: None,
            keeps_html: false,
        }
    }

    /// With the date on which it was saved, if that is not now. A date in the future is refused.
    pub fn at(self, time: SystemTime) -> Self {
        Self {
            time: Some(time),
            ..self
        }
    }

    /// Whether the corpus keeps its markup as well as its text.
    pub fn keep_html(self, keeps_html: bool) -> Self {
        Self { keeps_html, ..self }
    }

    fn read(self, origin: Origin, now: SystemTime) -> Result<NewCapture> {
        let url =
            page_address(&self.url).map_err(|cause| Error::Argument(format!("cannot read the page's URL: {cause}")))?;
        let time = self.time.unwrap_or(now);
        if is_in_the_future(time, now) {
            return Err(Error::Argument(format!(
                "{url} cannot have been saved on a date in the future"
            )));
        }
        let capture = match self.markup {
            Markup::File(path) => read_saved_page(&path, url)?,
            Markup::Text(html) => Capture::saved(url, html),
        };
        if capture.document().is_some_and(|document| document.has_oversized_links) {
            let cause = "its links, once resolved, are many times the size of the page".to_owned();
            return Err(linkweave_pages::Error::BadFile {
                path: capture.url.as_str().into(),
                cause,
            }
            .into());
        }
        NewCapture::new(
            &capture.at(time.min(now)),
            origin,
            None,
            Keep {
                text: true,
                html: self.keeps_html,
            },
        )
    }
}

/// Says what it did.
pub fn add_pages(edit: &mut Edit<'_>, pages: impl Iterator<Item = SavedPage>) -> Result<String> {
    let origin = Origin::Step(edit.step as u32);
    let now = system_time(edit.time);
    let last_before = captures::last_id(edit.db)?;
    let (added, links) = add_all(edit, pages, |page| page.read(origin, now))?;
    for &page in &added {
        let owner = edit.view.pages.owner(page);
        if edit
            .entities()
            .owner(owner)
            .is_some_and(|record| record.status == Status::Discovered)
        {
            edit.decide(owner, |record| record.status = Status::In);
        }
    }
    let what = match added[..] {
        [only] => edit.view.pages.url(only).to_owned(),
        _ => counted(added.len(), "page"),
    };
    let mut summary = format!("added {what}, saved by hand, with {}", counted(links, "link"));
    let outdone = added
        .iter()
        .filter(|&&page| edit.view.pages.copy(page).is_some_and(|copy| copy <= last_before));
    match outdone.count() {
        0 => {}
        count => summary += &format!("; for {}, a later copy still counts", counted(count, "page")),
    }
    Ok(summary)
}

/// Says what it did.
pub fn add_captures(edit: &mut Edit<'_>, captures: impl Iterator<Item = Capture>) -> Result<String> {
    let origin = Origin::Step(edit.step as u32);
    let keep = Keep {
        text: true,
        html: false,
    };
    let (added, _) = add_all(edit, captures, |capture| NewCapture::new(&capture, origin, None, keep))?;
    Ok(format!("added {}", counted(added.len(), "capture")))
}

/// Gives each item's page, and the number of their links.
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
        for capture in batch.into_par_iter().map(&read).collect::<Vec<_>>() {
            let capture = capture?;
            pages.push(edit.view.pages.add_capture(edit.db, &capture)?);
            links += capture.targets.len();
            edit.db.progress.advance(1)?;
        }
    }
    edit.take_in_captures()?;
    edit.save_index();
    Ok((pages, links))
}
