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
use super::text::{TextKind, TextPage};
use crate::topics::ids::digest;
use crate::warning::Cases;
use crate::{Case, Job, Result, WarningKind};

/// A digest of each text that we have written for a site. It is in `records/text/`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Digests {
    format: Format,
    digests: BTreeSet<String>,
}

/// A site's file of text, as the user left it.
pub(super) struct TextFile<'a> {
    folder: &'a Folder,
    site: &'a Site,
    pages: Vec<TextPage>,
    /// Positions in `pages`, by the identity of their source.
    by_url: HashMap<String, Vec<usize>>,
    /// It is `None` for a folder in which we have kept no digests yet.
    digests: Option<Digests>,
}

impl<'a> TextFile<'a> {
    pub fn read(folder: &'a Folder, site: &'a Site) -> Result<Self> {
        let pages: Vec<TextPage> = folder.read_pages(TEXTS, &site.area, &site.name)?;
        let mut by_url = HashMap::<_, Vec<_>>::new();
        for (position, page) in pages.iter().enumerate() {
            by_url.entry(identity(&page.source)).or_default().push(position);
        }
        let digests = folder::read_if_there(&record_path(folder, "text", site))?;
        Ok(Self {
            folder,
            site,
            pages,
            by_url,
            digests,
        })
    }

    /// The site's pages, with what is needed to tell corrections in their text.
    pub fn site_pages(&self) -> Result<Vec<Page>> {
        if self.digests.is_none() && !self.pages.is_empty() {
            self.site.pages_and_history()
        } else {
            self.site.pages()
        }
    }

    /// The highest id in the file, which may be that of a page that the user added.
    pub fn highest_id(&self) -> Option<u64> {
        self.pages.iter().filter_map(|page| page.page_id.number()).max()
    }

    /// Writes the text of these pages, and gives it.
    ///
    /// What the user typed or corrected stays, and is noted in `edits`. Pages that the user added come last.
    pub fn rewrite(self, pages: &[Page], kind: TextKind, edits: &mut Edits, job: &Job) -> Result<Vec<TextPage>> {
        let extract = |page: &Page| {
            job.progress().advance(1)?;
            let fresh = TextPage::of(page, kind);
            let is_edited = self
                .entry_of(page)
                .is_some_and(|entry| self.is_edited(entry, page, &fresh));
            Ok((fresh, is_edited))
        };
        let extracted = pages.par_iter().map(extract).collect::<Result<Vec<_>>>()?;

        let mut digests = self
            .digests
            .as_ref()
            .map(|known| known.digests.clone())
            .unwrap_or_default();
        let mut texts = Vec::new();
        for (page, (mut text, is_edited)) in pages.iter().zip(extracted) {
            digests.insert(digest_of(&text));
            if let Some(entry) = self.entry_of(page) {
                if is_edited {
                    text = TextPage::new(page, entry.blocks());
                    if !page.html.is_empty() {
                        edits.kept.add(|| Case::of(&page.note.url));
                    }
                } else if is_from_original_scraper(entry) && !entry.blocks().is_empty() {
                    edits.replaced.add(|| Case::of(&page.note.url));
                }
                text.notes.clone_from(&entry.notes);
            }
            texts.push(text);
        }

        let used: HashSet<_> = pages.iter().filter_map(|page| self.position_of(page)).collect();
        for (position, entry) in self.pages.iter().enumerate() {
            let is_added_by_user = !used.contains(&position) && !digests.contains(&digest_of(entry));
            if is_added_by_user && !entry.blocks().is_empty() {
                texts.push(entry.clone());
            }
        }
        self.save(texts, digests)
    }

    fn save(&self, pages: Vec<TextPage>, digests: BTreeSet<String>) -> Result<Vec<TextPage>> {
        let Self { folder, site, .. } = self;
        let file_of = |pages| SiteFile::new(&site.area, &site.name, pages);

        // A deletion in the original scraper's text looks like a difference between its method and ours, so keep a
        // copy.
        let replaced = record_path(folder, "replaced", site);
        if self.pages.iter().any(is_from_original_scraper) && !replaced.exists() {
            folder::write(&replaced, &file_of(self.pages.clone()))?;
        }
        // The digests are written first, so that a kill between the two files cannot make our text look like the
        // user's.
        if self.digests.as_ref().is_none_or(|known| known.digests != digests) {
            folder::write(
                &record_path(folder, "text", site),
                &Digests {
                    format: Format::default(),
                    digests,
                },
            )?;
        }
        let file = file_of(pages);
        folder::write(&folder.path_of(TEXTS, &site.area, &site.name), &file)?;
        Ok(file.pages)
    }

    /// A page's entry in the file.
    fn entry_of(&self, page: &Page) -> Option<&TextPage> {
        Some(&self.pages[self.position_of(page)?])
    }

    /// Two seeds that differ in their fragment are one URL under two ids, so the id decides among a URL's entries.
    fn position_of(&self, page: &Page) -> Option<usize> {
        let positions = self.by_url.get(&identity(&page.note.url))?;
        let has_its_id = |&&position: &&usize| self.pages[position].page_id.number() == Some(page.id);
        positions.iter().find(has_its_id).or(positions.first()).copied()
    }

    /// Whether the user typed or corrected a page's `entry`. `fresh` is what we would extract now.
    fn is_edited(&self, entry: &TextPage, page: &Page, fresh: &TextPage) -> bool {
        let blocks = entry.blocks();
        if blocks == fresh.blocks() {
            return false;
        }
        if is_from_original_scraper(entry) {
            return has_words_of_its_own(&blocks, &page.html);
        }
        match &self.digests {
            Some(known) => !known.digests.contains(&digest_of(entry)),
            None => !could_be_extracted(&blocks, page),
        }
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
        self.kept.report_under(job, WarningKind::Skipped, step, "page", kept);
        let replaced =
            "extracted afresh; the original scraper's text, with any deletions of yours, is in records/replaced";
        self.replaced
            .report_under(job, WarningKind::Assumed, step, "page", replaced);
    }
}

fn record_path(folder: &Folder, kind: &str, site: &Site) -> PathBuf {
    folder
        .path
        .join(RECORDS)
        .join(kind)
        .join(escaped(&site.area))
        .join(escaped(&site.name) + ".json")
}

fn digest_of(page: &TextPage) -> String {
    let url = identity(&page.source);
    let blocks = page.blocks();
    let texts = std::iter::once(&url).chain(&blocks).map(String::as_str);
    format!("{:016x}", digest(texts))
}

/// Whether some copy of the page gives this text. It is for a folder that has no digests.
fn could_be_extracted(blocks: &[String], page: &Page) -> bool {
    let gives_it = |html: &String| {
        visible_text(html) == blocks
            || texts_as_marked(html).iter().any(|text| text == blocks)
            || main_text(html) == blocks
    };
    gives_it(&page.html) || page.earlier_html.iter().any(gives_it)
}

fn is_from_original_scraper(page: &TextPage) -> bool {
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
