//! Pages that the user saved by hand.

use std::path::PathBuf;

use linkweave_crawl_core::{Document, Url};

use crate::corpus::entity::{Entity, Status};
use crate::corpus::pages::Sighting;
use crate::corpus::{Change, Corpus};
use crate::crawl::page_address;
use crate::crawl::read_saved_page;
use crate::job::counted;
use crate::{Error, Job, Result};

/// A page's HTML.
#[derive(Debug, Clone)]
pub enum Markup {
    /// In a file, as a browser saves it.
    File(PathBuf),
    /// The markup itself.
    Text(String),
}

impl Corpus {
    /// Takes pages, each under its URL, as if they had been crawled: their links replace any that were known, and
    /// their entities, if DISCOVERED, are set IN.
    pub fn add_pages(&self, pages: impl IntoIterator<Item = (String, Markup)>, job: &Job) -> Result<Change> {
        self.edit("add_page", job, |edit| {
            let (mut count, mut links, mut last) = (0, 0, String::new());
            job.progress().begin("adding pages", "pages", None)?;
            for (url, markup) in pages {
                let url = page_address(&url).and_then(|url| Ok(Url::parse(&url)?));
                let url = url.map_err(|cause| Error::Argument(format!("cannot read the page's URL: {cause}")))?;
                let document = match markup {
                    Markup::File(path) => read_saved_page(&path, &url)?,
                    Markup::Text(html) => Document::from_html(html, &url),
                };
                if document.has_oversized_links {
                    return Err(Error::input(url, "its links, once resolved, are many times the size of the page"));
                }
                let sighting = Sighting {
                    url: url.into(),
                    time: edit.time,
                    outcome: "page",
                    ..Sighting::of_document(&document, true)
                };
                let page = edit.record(&sighting)?;
                if edit.state.owner(page).is_some_and(|owner| owner.status == Status::Discovered) {
                    edit.decide(edit.state.owners[page as usize], |entity: &mut Entity| entity.status = Status::In);
                }
                (count, links, last) = (count + 1, links + edit.state.pages.links(page).len() as u64, sighting.url);
                job.progress().advance(1)?;
            }
            let what = if count == 1 { last } else { counted(count, "page") };
            Ok(format!("added {what}, saved by hand, with {}", counted(links, "link")))
        })
    }
}
