//! Pages that the user saved by hand, and which page each is.

use std::path::{Path, PathBuf};

use linkweave_pages::{Url, read_saved_page};

use super::folder::entries;
use super::names::{escaped, identity};
use super::note::Note;
use super::runs::{Page, Site};
use crate::{Error, Result};

/// Pages saved by hand, as HTML, or as text in a `.txt` file.
#[derive(Debug, Clone)]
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
                    std::fs::read_dir(folder).map_err(|error| Error::io(folder.display(), error))?;
                    let files = entries(folder)?
                        .into_iter()
                        .filter(|path| path.is_file() && matches!(ending(path).as_str(), "html" | "htm" | "txt"));
                    pages.extend(files.map(|path| Self::read(&path)).collect::<Result<Vec<_>>>()?);
                }
            }
        }
        Ok(pages)
    }

    fn read(path: &Path) -> Result<Self> {
        let anywhere = Url::parse("http://localhost/").map_err(|cause| Error::Argument(cause.to_string()))?;
        let capture = read_saved_page(path, anywhere)?;
        let mut html = capture
            .document()
            .map(|document| document.html.clone())
            .unwrap_or_default();
        if ending(path) == "txt" && !html.trim_start().starts_with('<') {
            let text = html.replace('&', "&amp;").replace('<', "&lt;").replace("\r\n", "\n");
            // Text copied from a PDF has a line end inside each sentence, and an empty line between paragraphs.
            html = text
                .split(if text.contains("\n\n") { "\n\n" } else { "\n" })
                .map(|block| format!("<p>{block}</p>\n"))
                .collect();
        }
        let comment = html[..html.floor_char_boundary(2000)]
            .split_once("saved from url=(")
            .and_then(|(_, rest)| rest.split_once(')'));
        let url = comment
            .and_then(|(_, rest)| rest.split_whitespace().next())
            .map(identity);
        Ok(Self {
            path: path.to_owned(),
            html,
            note: Note::from(&capture),
            url,
        })
    }

    pub fn is_of(&self, site: &Site, page: &Page, sites: &[Site]) -> bool {
        let stem = self.path.file_stem().unwrap_or_default().to_string_lossy();
        let is_under = |area: &str| stem == format!("{area}_{}_{}", escaped(&site.name), page.id);
        // The original scraper's helper names an area by its first letter.
        let letter = &site.area[..site.area.ceil_char_boundary(1)];
        let is_its_own = || {
            sites
                .iter()
                .all(|other| other.area == site.area || !other.area.starts_with(letter))
        };
        is_under(&escaped(&site.area))
            || (is_under(letter) && is_its_own())
            || self
                .url
                .as_ref()
                .is_some_and(|url| *url == identity(&page.note.url) || page.note.also_at.contains(url))
    }
}

fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
