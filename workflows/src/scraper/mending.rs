//! Taking new copies of a site's pages into its files, where they are better.

use std::collections::BTreeMap;

use hashbrown::HashSet;
use linkweave_pages::{Document, Outcome, Terms, Url, counting_copy, names_a_file, visible_text};
use serde_json::{Value, json};

use super::corrections::{Edits, FiledText};
use super::criteria::Criteria;
use super::folder::{self, Folder, PASSAGES, PassagePage, SiteFile};
use super::names::identity;
use super::note::{Note, NoteOutcome};
use super::records::{Record, Steps};
use super::refine::Row;
use super::runs::{Page, Site};
use crate::{Job, Result};

/// One site's new copies, on their way into its files.
pub(super) struct Mending<'a> {
    folder: &'a Folder,
    site: &'a Site,
    terms: &'a Terms,
    steps: &'a Steps,
    filed: FiledText<'a>,
    pages: Vec<Page>,
    /// By run, the positions of the pages whose note has changed, and whether their HTML has too.
    changed: BTreeMap<usize, Vec<(usize, bool)>>,
}

/// What became of a passage.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Change {
    Added,
    Removed,
}

impl Change {
    pub fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Removed => "removed",
        }
    }
}

/// What mending a site did.
pub(super) struct Mended {
    pub changes: Vec<(Change, Row)>,
    /// The pages that the new copies link to, and that the scrape never came to ask for.
    pub linked: Vec<String>,
}

impl<'a> Mending<'a> {
    pub fn new(folder: &'a Folder, site: &'a Site, terms: &'a Terms, steps: &'a Steps) -> Result<Self> {
        let filed = FiledText::read(folder, site)?;
        Ok(Self {
            folder,
            site,
            terms,
            steps,
            pages: filed.site_pages()?,
            filed,
            changed: BTreeMap::new(),
        })
    }

    fn has_term(&self, blocks: &[String]) -> bool {
        blocks.iter().any(|block| !self.terms.found_in(block).is_empty())
    }

    /// Whether the scrape would have kept this copy of a linked page that it could not fetch.
    fn would_be_kept(&self, page: &Page, blocks: &[String], note: &Note) -> Result<bool> {
        let plan = &self.site.runs[page.place.0].record.options;
        let criteria = Criteria {
            terms: vec![self.terms.clone()],
            size_cutoff: plan.size_cutoff,
            language: plan.language()?,
        };
        let is_twin = |other: &Page| other.is_kept && note.also_at.contains(&identity(&other.note.url));
        Ok(criteria.judge(blocks).keeps(0) && !self.pages.iter().any(is_twin))
    }

    fn is_better(&self, page: &Page, blocks: &[String], note: &Note) -> Result<bool> {
        let length = |blocks: &[String]| blocks.iter().map(|block| block.trim().len()).sum::<usize>();
        let old_blocks = visible_text(&page.html);
        let has_term = self.has_term(blocks);
        let had_term = self.has_term(&old_blocks);
        let loses_nothing = length(blocks) > 0 && (has_term || !had_term);
        if note.outcome == NoteOutcome::Saved {
            return Ok(loses_nothing);
        }
        if !page.is_kept && !self.would_be_kept(page, blocks, note)? {
            return Ok(false);
        }
        if !old_blocks.is_empty() && !would_count(note, &page.note) {
            return Ok(false);
        }
        Ok(match (has_term, had_term) {
            _ if page.note.is_partial && !note.is_partial => loses_nothing,
            (true, true) => length(blocks) > length(&old_blocks),
            // A longer page with no term may well be a login or a consent form.
            (false, false) => length(blocks) > 0 && length(&old_blocks) == 0,
            _ => has_term,
        })
    }

    /// Returns whether the copy was taken.
    pub fn offer(&mut self, id: u64, html: String, note: Note) -> Result<bool> {
        let Ok(at) = self.pages.binary_search_by_key(&id, |page| page.id) else {
            return Ok(false);
        };
        let page = &self.pages[at];
        let is_better = self.is_better(page, &visible_text(&html), &note)?;
        // A page that this call could not ask for, or that was sent elsewhere, must stay on the list of those to fetch.
        let is_unanswered = note.is(Outcome::Robots) || note.is(Outcome::PrivateAddress) || note.is(Outcome::Redirect);
        if is_better || (page.html.is_empty() && (page.is_kept || !is_unanswered)) {
            let page = &mut self.pages[at];
            // As in a scrape, a page that is no seed goes by where its redirects end.
            let url = note
                .also_at
                .last()
                .filter(|_| is_better && !page.is_kept)
                .unwrap_or(&page.note.url)
                .clone();
            page.note = Note {
                url,
                depth: page.note.depth,
                ..note
            };
            if is_better {
                page.earlier_html.push(std::mem::replace(&mut page.html, html));
                page.is_kept = true;
            }
            self.changed.entry(page.place.0).or_default().push((at, is_better));
        }
        Ok(is_better)
    }

    /// Pages whose text was edited by hand keep it, and are noted in `by_hand`.
    pub fn save(self, by_hand: &mut Edits) -> Result<Mended> {
        let mut linked = Vec::new();
        for (&run, changed) in &self.changed {
            let (path, mut record) = (&self.site.runs[run].path, self.site.runs[run].record.clone());
            let pages = || {
                changed
                    .iter()
                    .map(|&(at, has_new_html)| (&self.pages[at], has_new_html))
            };
            if pages().any(|(_, has_new_html)| has_new_html) {
                // All else in the file stays as it was written.
                let mut file: Value = folder::read(path)?;
                for (page, _) in pages().filter(|&(_, has_new_html)| has_new_html) {
                    if let Some(all) = file.get_mut("pages").and_then(Value::as_object_mut) {
                        all.insert(
                            page.place.1.to_string(),
                            json!({ "url": page.note.url, "html": page.html }),
                        );
                    }
                }
                folder::write(path, &file)?;
            }
            record
                .pages
                .extend(pages().map(|(page, _)| (page.place.1, page.note.clone())));
            let improved: Vec<_> = pages()
                .filter(|&(_, has_new_html)| has_new_html)
                .map(|(page, _)| page)
                .collect();
            linked.extend(self.note_links(&improved, &mut record));
            folder::write(&self.folder.record_of(path), &record)?;
        }
        Ok(Mended {
            changes: self.refresh(by_hand)?,
            linked,
        })
    }

    /// Adds to a record, as pages still to fetch, the links that its scrape would have followed had it got these copies.
    fn note_links(&self, improved: &[&Page], record: &mut Record) -> Vec<String> {
        // A run with no record of its own does not say what its scope was.
        if record.terms.is_empty() {
            return Vec::new();
        }
        let notes = self.pages.iter().map(|page| &page.note).chain(record.pages.values());
        let mut known: HashSet<_> = notes
            .flat_map(|note| note.also_at.iter().chain([&note.url]))
            .map(|url| identity(url))
            .collect();
        let ids = self
            .pages
            .iter()
            .map(|page| page.id)
            .chain(record.pages.keys().copied());
        let mut next_id = ids.chain(self.filed.highest_id()).max().unwrap_or(0);
        let budget = record.options.settings.max_pages.unwrap_or(u64::MAX);
        let mut linked = Vec::new();
        for page in improved {
            let Ok(base) = Url::parse(page.note.also_at.last().unwrap_or(&page.note.url)) else {
                continue;
            };
            if page.note.depth >= record.options.settings.depth || page.note.outcome == NoteOutcome::Saved {
                continue;
            }
            for link in Document::from_html(page.html.clone(), &base).links {
                let url = link.url;
                let is_wanted = !names_a_file(&url) && record.scope.admits(url.as_str());
                if is_wanted && (record.pages.len() as u64) < budget && known.insert(url.to_string()) {
                    next_id = next_id.saturating_add(1);
                    record
                        .pages
                        .insert(next_id, Note::not_tried(url.to_string(), page.note.depth + 1));
                    linked.push(url.into());
                }
            }
        }
        linked
    }

    fn refresh(self, by_hand: &mut Edits) -> Result<Vec<(Change, Row)>> {
        let Self {
            folder,
            site: Site { area, name, .. },
            filed,
            mut pages,
            ..
        } = self;
        pages.retain(|page| page.is_kept);
        // An interrupted fill still uses what it has, so this is no part of the job that can be cancelled.
        let texts = filed.rewrite(&pages, self.steps.main, by_hand, &Job::new())?;
        let cut = texts
            .iter()
            .map(|page| PassagePage::of(page, self.terms, self.steps.context))
            .collect();
        let (platform, area) = (name.clone(), area.clone());
        let new = SiteFile {
            platform: platform.clone(),
            area: area.clone(),
            pages: cut,
        };
        let old = folder
            .find(PASSAGES, &area, name)
            .map(|path| folder::read::<SiteFile<PassagePage>>(&path))
            .transpose()?;
        let old = SiteFile {
            platform: platform.clone(),
            area: area.clone(),
            pages: old.map(|file| file.pages).unwrap_or_default(),
        };
        folder::write(&folder.path_of(PASSAGES, &area, name), &new)?;

        let [old, new] = [Row::all_of(&old, &[]), Row::all_of(&new, &pages)];
        let only_in = |kind, rows: &[Row], others: &[Row]| {
            let others: HashSet<_> = others.iter().map(|row| &row.id).collect();
            rows.iter()
                .filter(|row| !others.contains(&row.id))
                .map(|row| (kind, row.clone()))
                .collect::<Vec<_>>()
        };
        Ok([only_in(Change::Added, &new, &old), only_in(Change::Removed, &old, &new)].concat())
    }
}

/// Whether a copy that has just come would count in the place of the one on file.
fn would_count(new: &Note, filed: &Note) -> bool {
    let new = new.candidate();
    let mut filed = filed.candidate();
    // The original scraper dates its files in local time, which may be ahead of ours.
    filed.summary.time = filed.summary.time.min(new.summary.time);
    counting_copy(&[filed, new]) == Some(1)
}
