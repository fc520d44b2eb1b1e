//! Telling the text that we extracted into `all_text/` from text that the user typed or corrected there.

use std::collections::BTreeSet;
use std::path::PathBuf;

use hashbrown::{HashMap, HashSet};
use linkweave_pages::{main_text, texts_as_marked, visible_text};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::folder::{self, Folder, PageId, RECORDS, SiteFile, TEXTS};
use super::names::{escaped, identity};
use super::records::Format;
use super::runs::{Page, Site};
use super::text::TextPage;
use crate::WarningKind;
use crate::job::Cases;
use crate::topics::ids::digest;
use crate::{Job, Result};

/// A digest of each text that we have written for a site. It is in `records/text/`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Extracted {
    format: Format,
    digests: BTreeSet<String>,
}

/// A site's file of text, as the user left it.
pub(super) struct FiledText<'a> {
    folder: &'a Folder,
    site: &'a Site,
    pages: Vec<TextPage>,
    /// Positions in `pages`, by the identity of their source.
    by_url: HashMap<String, Vec<usize>>,
    /// `None` for a folder in which we have kept no digests yet.
    extracted: Option<Extracted>,
}

impl<'a> FiledText<'a> {
    pub fn read(folder: &'a Folder, site: &'a Site) -> Result<Self> {
        let file = folder
            .find(TEXTS, &site.area, &site.name)
            .map(|path| folder::read::<SiteFile<TextPage>>(&path));
        let pages = file.transpose()?.map(|file| file.pages).unwrap_or_default();
        let mut by_url = HashMap::<_, Vec<_>>::new();
        for (at, page) in pages.iter().enumerate() {
            by_url.entry(identity(&page.source)).or_default().push(at);
        }
        let extracted = folder::read_if_there(&record_path(folder, "text", site))?;
        Ok(Self {
            folder,
            site,
            pages,
            by_url,
            extracted,
        })
    }

    /// The site's pages, with what is needed to tell corrections in their text.
    pub fn site_pages(&self) -> Result<Vec<Page>> {
        if self.extracted.is_none() && !self.pages.is_empty() {
            self.site.pages_and_history()
        } else {
            self.site.pages()
        }
    }

    /// The highest id in the file, which may be that of a page that the user added.
    pub fn highest_id(&self) -> Option<u64> {
        self.pages.iter().filter_map(|page| page.page_id.number()).max()
    }

    /// Writes the text of these pages, and gives it. What the user typed or corrected stays, and is noted in `edits`. Pages
    /// that the user added come last.
    pub fn rewrite(self, pages: &[Page], main: bool, edits: &mut Edits, job: &Job) -> Result<Vec<TextPage>> {
        let extract = |page: &Page| {
            job.progress().advance(1)?;
            let fresh = TextPage::of(page, main);
            let is_by_hand = self
                .position_of(page)
                .is_some_and(|at| self.is_by_hand(&self.pages[at], page, &fresh));
            Ok((fresh, is_by_hand))
        };
        let extracted = pages.par_iter().map(extract).collect::<Result<Vec<_>>>()?;

        let mut digests = self
            .extracted
            .as_ref()
            .map(|known| known.digests.clone())
            .unwrap_or_default();
        let mut texts = Vec::new();
        for (page, (fresh, is_by_hand)) in pages.iter().zip(extracted) {
            digests.insert(digest_of(&fresh));
            let filed = self.position_of(page).map(|at| &self.pages[at]);
            let mut text = fresh;
            match filed {
                Some(filed) if is_by_hand => {
                    if !page.html.is_empty() {
                        edits.kept.add(|| page.note.url.clone());
                    }
                    text = TextPage::new(page, filed.blocks());
                }
                Some(filed) if is_the_originals(filed) && !filed.blocks().is_empty() => {
                    edits.replaced.add(|| page.note.url.clone());
                }
                _ => {}
            }
            text.notes = filed.map(|filed| filed.notes.clone()).unwrap_or_default();
            texts.push(text);
        }
        let used: HashSet<_> = pages.iter().filter_map(|page| self.position_of(page)).collect();
        for (at, added) in self.pages.iter().enumerate() {
            if !used.contains(&at) && !digests.contains(&digest_of(added)) && !added.blocks().is_empty() {
                texts.push(added.clone());
            }
        }
        self.save(texts, digests)
    }

    fn save(&self, pages: Vec<TextPage>, digests: BTreeSet<String>) -> Result<Vec<TextPage>> {
        let Self { folder, site, .. } = self;
        let file_of = |pages| SiteFile {
            platform: site.name.clone(),
            area: site.area.clone(),
            pages,
        };
        // A deletion in the original scraper's text cannot be told from a difference between its method and ours.
        let replaced = record_path(folder, "replaced", site);
        if self.pages.iter().any(is_the_originals) && !replaced.exists() {
            folder::write(&replaced, &file_of(self.pages.clone()))?;
        }
        // The digests first: a kill between the two must not make our own text look like the user's.
        if self.extracted.as_ref().is_none_or(|known| known.digests != digests) {
            folder::write(
                &record_path(folder, "text", site),
                &Extracted {
                    format: Format::default(),
                    digests,
                },
            )?;
        }
        let file = file_of(pages);
        folder::write(&folder.path_of(TEXTS, &site.area, &site.name), &file)?;
        Ok(file.pages)
    }

    /// Two seeds that differ in their fragment are one URL under two ids.
    fn position_of(&self, page: &Page) -> Option<usize> {
        let positions = self.by_url.get(&identity(&page.note.url))?;
        let with_its_id = positions
            .iter()
            .find(|&&at| self.pages[at].page_id.number() == Some(page.id));
        with_its_id.or(positions.first()).copied()
    }

    fn is_by_hand(&self, filed: &TextPage, page: &Page, fresh: &TextPage) -> bool {
        let blocks = filed.blocks();
        if blocks == fresh.blocks() {
            return false;
        }
        match &self.extracted {
            _ if is_the_originals(filed) => has_words_of_its_own(&blocks, &page.html),
            Some(extracted) => !extracted.digests.contains(&digest_of(filed)),
            None => !self.could_be_extracted(&blocks, page),
        }
    }

    /// With no digests to go by: whether some copy of the page gives this text.
    fn could_be_extracted(&self, blocks: &[String], page: &Page) -> bool {
        let gives = |html: &String| {
            visible_text(html) == blocks
                || texts_as_marked(html).iter().any(|text| text == blocks)
                || main_text(html) == blocks
        };
        gives(&page.html) || page.earlier_html.iter().any(gives)
    }
}

/// What became of text that was not ours.
#[derive(Default)]
pub(super) struct Edits {
    kept: Cases,
    replaced: Cases,
}

impl Edits {
    pub fn report(&self, step: &str, job: &Job) {
        let kept = "left as edited by hand in all_text; to extract one afresh, delete its entry there";
        self.kept.report(job, WarningKind::Skipped, step, "page", kept);
        let replaced =
            "extracted afresh; the original scraper's text, with any deletions of yours, is in records/replaced";
        self.replaced.report(job, WarningKind::Skipped, step, "page", replaced);
    }
}

fn record_path(folder: &Folder, kind: &str, site: &Site) -> PathBuf {
    folder
        .0
        .join(RECORDS)
        .join(kind)
        .join(escaped(&site.area))
        .join(escaped(&site.name) + ".json")
}

fn digest_of(page: &TextPage) -> String {
    let url = identity(&page.source);
    format!(
        "{:016x}",
        digest(
            [url.as_str()]
                .into_iter()
                .chain(page.blocks().iter().map(String::as_str))
        )
    )
}

fn is_the_originals(page: &TextPage) -> bool {
    matches!(page.page_id, PageId::Text(_))
}

/// Whether a text has a word that is neither in its page's markup nor, with its escapes undone, in the page's text.
fn has_words_of_its_own(blocks: &[String], html: &str) -> bool {
    let is_break = |sign: char| !sign.is_alphanumeric();
    let source = format!("{html} {}", visible_text(html).join(" "));
    let known: HashSet<_> = source.split(is_break).collect();
    let mut words = blocks.iter().flat_map(|block| block.split(is_break));
    (html.is_empty() && !blocks.is_empty()) || words.any(|word| !known.contains(word) && !source.contains(word))
}
