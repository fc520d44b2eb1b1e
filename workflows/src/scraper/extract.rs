//! The second step: from HTML to text.

use std::path::Path;

use hashbrown::HashMap;
use linkweave_crawl_core::{main_text, visible_text};
use rayon::prelude::*;

use super::Step;
use super::folder::{self, Folder, HTMLS, PageId, SiteFile, TEXTS, TextPage};
use super::records::Steps;
use super::runs::{Page, Site};
use crate::job::{counted, grouped};
use crate::table::Table;
use crate::table::build::{numbers, texts, times};
use crate::{Job, Result};

/// Writes each site's visible text, by block; with `main`, less menus and footers. It gives a row for each page:
/// `area`, `site`, `page_id`, `url`, `fetched_at`, `text`.
pub fn extract(datadir: &Path, main: bool, job: &Job) -> Result<Step> {
    let folder = Folder::open(datadir, &[HTMLS], "scrape")?;
    let (sites, steps) = (folder.sites()?, folder.steps()?);
    job.progress().begin("extracting", "pages", None)?;
    let mut rows = Vec::new();
    for site in &sites {
        let pages: Vec<_> = site.pages()?.into_iter().filter(|page| page.is_kept).collect();
        let filed = FiledText::read(&folder, site, &pages)?;
        let read = |page: &Page| Ok(job.progress().advance(1).map(|()| filed.or_extracted(page, main))?);
        let file = SiteFile {
            platform: site.name.clone(),
            area: site.area.clone(),
            pages: pages.par_iter().map(read).collect::<Result<Vec<_>>>()?,
        };
        folder::write(&folder.path_of(TEXTS, &site.area, &site.name), &file)?;
        rows.extend(
            pages.into_iter().zip(file.pages).map(|(page, text)| (site, page.id, page.note, text.text.concat())),
        );
    }
    folder.save_steps(&Steps { main, ..steps })?;
    let table = Table::from_columns([
        ("area", texts(rows.iter().map(|row| Some(&row.0.area)))),
        ("site", texts(rows.iter().map(|row| Some(&row.0.name)))),
        ("page_id", numbers(rows.iter().map(|row| Some(row.1)))),
        ("url", texts(rows.iter().map(|row| Some(&row.2.url)))),
        ("fetched_at", times(rows.iter().map(|row| row.2.fetched_at))),
        ("text", texts(rows.iter().map(|row| Some(row.3.trim_end())))),
    ])?;
    let mut summary =
        format!("the text of {}, in {}", counted(rows.len() as u64, "page"), counted(sites.len() as u64, "file"));
    let empty = rows.iter().filter(|row| row.3.is_empty()).count() as u64;
    summary.extend((empty > 0).then(|| format!("; {} with none", grouped(empty))));
    Ok(Step { table, summary })
}

/// Text that was typed into `all_text/` for pages that have no HTML, as the original scraper's users do.
pub(super) struct FiledText(HashMap<String, Vec<String>>);

impl FiledText {
    pub fn read(folder: &Folder, site: &Site, pages: &[Page]) -> Result<Self> {
        let path = folder.find(TEXTS, &site.area, &site.name).filter(|_| pages.iter().any(|page| page.html.is_empty()));
        let file = path.map(|path| folder::read::<SiteFile<TextPage>>(&path)).transpose()?;
        Ok(Self(
            file.into_iter().flat_map(|file| file.pages).map(|page| (page.source.clone(), page.blocks())).collect(),
        ))
    }

    pub fn or_extracted(&self, page: &Page, main: bool) -> TextPage {
        let typed = self.0.get(&page.note.url).filter(|_| page.html.is_empty());
        typed.map_or_else(|| TextPage::of(page, main), |blocks| TextPage::new(page, blocks.clone()))
    }
}

impl TextPage {
    pub fn of(page: &Page, main: bool) -> Self {
        Self::new(page, if main { main_text(&page.html) } else { visible_text(&page.html) })
    }

    /// Each block ends its line, so that joining them runs none into the next.
    fn new(page: &Page, blocks: Vec<String>) -> Self {
        Self {
            page_id: PageId::Number(page.id),
            source: page.note.url.clone(),
            text: blocks.into_iter().map(|block| block + "\n").collect(),
        }
    }

    pub fn blocks(&self) -> Vec<String> {
        let tidy = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
        let mut blocks = Vec::<String>::new();
        match self.page_id {
            PageId::Number(_) => blocks.extend(self.text.iter().map(|block| block.trim().to_owned())),
            PageId::Text(_) if self.text.concat().trim() == "Failed" => {}
            // The original scraper gives each text node, with a line end added, and does not say where blocks end.
            PageId::Text(_) => {
                for node in self.text.iter().map(|node| node.strip_suffix('\n').unwrap_or(node)) {
                    let first = node.trim_start_matches('\n').chars().next().unwrap_or(' ');
                    match blocks.last_mut() {
                        Some(block) if block.ends_with([' ', '\u{a0}', '(', '“']) || !first.is_alphanumeric() => {
                            block.push_str(node)
                        }
                        Some(block) if first.is_lowercase() => block.extend([" ", node]),
                        _ => blocks.push(node.to_owned()),
                    }
                }
                blocks.iter_mut().for_each(|block| *block = tidy(block));
            }
        }
        blocks.retain(|block| !block.is_empty());
        blocks
    }
}
