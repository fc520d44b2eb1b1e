//! Pages that the user saved by hand, and which page each is.

use std::path::{Path, PathBuf};

use linkweave_pages::{Url, read_saved_page};

use super::folder::entries;
use super::names::{escaped, identity};
use super::note::Note;
use super::runs::{Page, Site};
use crate::{Error, Result};

/// A browser writes its "saved from" comment within this many bytes of the start.
const COMMENT_SEARCH_BYTES: usize = 2000;

/// Pages saved by hand, as HTML, or as text in a `.txt` file.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Saved {
    /// The file of the page at a URL.
    Page(String, PathBuf),
    /// A folder of files, each named `AREA_SITE_PAGEID`, or with the "saved from" comment that browsers write.
    Folder(PathBuf),
}

pub(super) struct SavedPage {
    pub path: PathBuf,
    pub html: String,
    pub note: Note,
    url: Option<String>,
}

impl SavedPage {
    pub fn read_all(saved: &[Saved]) -> Result<Vec<Self>> {
        let mut pages = Vec::new();
        for item in saved {
            match item {
                Saved::Page(url, path) => pages.push(Self {
                    url: Some(identity(url)),
                    ..Self::read(path)?
                }),
                Saved::Folder(folder) => {
                    // `entries` takes a missing folder for an empty one.
                    std::fs::read_dir(folder).map_err(|error| Error::io(folder.display(), error))?;
                    for path in entries(folder)?.iter().filter(|path| is_page_file(path)) {
                        pages.push(Self::read(path)?);
                    }
                }
            }
        }
        Ok(pages)
    }

    fn read(path: &Path) -> Result<Self> {
        // A capture needs a URL, though the page's own is not known yet. This one is never requested.
        let placeholder = Url::parse("http://localhost/").map_err(|cause| Error::input(path.display(), cause))?;
        let capture = read_saved_page(path, placeholder)?;
        let mut html = capture
            .document()
            .map(|document| document.html.clone())
            .unwrap_or_default();
        if extension(path) == "txt" && !html.trim_start().starts_with('<') {
            html = text_as_html(&html);
        }
        Ok(Self {
            path: path.to_owned(),
            url: saved_from(&html).map(identity),
            html,
            note: Note::from(&capture),
        })
    }

    /// Whether it is a copy of this page, by its file's name or by its URL. `sites` are all those of the folder.
    pub fn is_of(&self, site: &Site, page: &Page, sites: &[Site]) -> bool {
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        let is_named_with = |area: &str| stem == format!("{area}_{}_{}", escaped(&site.name), page.id);
        if is_named_with(&escaped(&site.area)) {
            return true;
        }

        // The original scraper's helper names an area by its first letter, which will do if no other area shares it.
        let letter = &site.area[..site.area.ceil_char_boundary(1)];
        let shares_letter = |other: &Site| other.area != site.area && other.area.starts_with(letter);
        if is_named_with(letter) && !sites.iter().any(shares_letter) {
            return true;
        }

        self.url
            .as_ref()
            .is_some_and(|url| *url == identity(&page.note.url) || page.note.also_at.contains(url))
    }
}

fn text_as_html(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace("\r\n", "\n");
    // Text copied from a PDF has a line end inside each sentence, and an empty line between paragraphs.
    let separator = if text.contains("\n\n") { "\n\n" } else { "\n" };
    text.split(separator).map(|block| format!("<p>{block}</p>\n")).collect()
}

/// The URL in a comment such as `<!-- saved from url=(0018)https://a.example/ -->`.
fn saved_from(html: &str) -> Option<&str> {
    let start = &html[..html.floor_char_boundary(COMMENT_SEARCH_BYTES)];
    let (_, comment) = start.split_once("saved from url=(")?;
    let (_, after_length) = comment.split_once(')')?;
    after_length.split_whitespace().next()
}

fn is_page_file(path: &Path) -> bool {
    path.is_file() && matches!(extension(path).as_str(), "html" | "htm" | "txt")
}

fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
