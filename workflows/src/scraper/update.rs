//! Putting new copies of a site's pages into its files, where they are better than the old ones.

use std::collections::BTreeMap;
use std::path::Path;

use hashbrown::HashSet;
use linkweave_pages::{Document, Outcome, Terms, Url, counting_copy, names_a_file, visible_text};
use serde_json::{Value, json};

use super::corrections::{Edits, TextFile};
use super::criteria::Criteria;
use super::folder::{self, Folder, PASSAGES, PassagePage, SiteFile};
use super::names::identity;
use super::note::{Note, NoteOutcome};
use super::passages::PassageRow;
use super::records::{Record, Steps};
use super::runs::{Page, Site};
use crate::{Job, Result};

/// One site's new copies, on their way into its files.
pub(super) struct SiteUpdate<'a> {
    folder: &'a Folder,
    site: &'a Site,
    terms: &'a Terms,
    steps: &'a Steps,
    text_file: TextFile<'a>,
    pages: Vec<Page>,
    /// The pages whose note has changed, by the position of their run.
    changed: BTreeMap<usize, Vec<ChangedPage>>,
}

struct ChangedPage {
    /// Its position among the site's pages.
    position: usize,
    has_new_html: bool,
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

/// What an update did to a site's files.
pub(super) struct SavedUpdate {
    pub changes: Vec<(Change, PassageRow)>,
    /// The pages that the new copies link to, and that the scrape never requested.
    pub linked: Vec<String>,
}

impl<'a> SiteUpdate<'a> {
    pub fn new(folder: &'a Folder, site: &'a Site, terms: &'a Terms, steps: &'a Steps) -> Result<Self> {
        let text_file = TextFile::read(folder, site)?;
        Ok(Self {
            folder,
            site,
            terms,
            steps,
            pages: text_file.site_pages()?,
            text_file,
            changed: BTreeMap::new(),
        })
    }

    fn has_term(&self, blocks: &[String]) -> bool {
        blocks.iter().any(|block| !self.terms.found_in(block).is_empty())
    }

    /// Whether the scrape would have kept this copy of a linked page that it could not fetch.
    fn would_be_kept(&self, page: &Page, blocks: &[String], note: &Note) -> Result<bool> {
        let plan = &self.site.runs[page.run].record.options;
        let criteria = Criteria {
            terms: vec![self.terms.clone()],
            size_cutoff: plan.size_cutoff,
            language: plan.language()?,
        };
        let is_twin = |other: &Page| other.is_kept && note.also_at.contains(&identity(&other.note.url));
        Ok(criteria.judge(blocks).keeps(0) && !self.pages.iter().any(is_twin))
    }

    /// Whether a new copy, whose text is `blocks`, is to replace the page's own.
    fn is_better(&self, page: &Page, blocks: &[String], note: &Note) -> Result<bool> {
        let old_blocks = visible_text(&page.html);
        let length = text_length(blocks);
        let old_length = text_length(&old_blocks);
        let has_term = self.has_term(blocks);
        let had_term = self.has_term(&old_blocks);
        let loses_nothing = length > 0 && (has_term || !had_term);

        if note.outcome == NoteOutcome::Saved {
            return Ok(loses_nothing);
        }
        if !page.is_kept && !self.would_be_kept(page, blocks, note)? {
            return Ok(false);
        }
        if !old_blocks.is_empty() && !would_count(note, &page.note) {
            return Ok(false);
        }
        if page.note.is_partial && !note.is_partial {
            return Ok(loses_nothing);
        }
        Ok(match (has_term, had_term) {
            (true, true) => length > old_length,
            (true, false) => true,
            (false, true) => false,
            // A longer page with no term may well be a login or a consent form.
            (false, false) => length > 0 && old_length == 0,
        })
    }

    /// Offers the page with this id a new copy, and tells whether it was taken.
    ///
    /// A page that has no HTML takes the note even of a failure, so that its reason is up to date.
    pub fn offer(&mut self, id: u64, html: String, note: Note) -> Result<bool> {
        let Ok(position) = self.pages.binary_search_by_key(&id, |page| page.id) else {
            return Ok(false);
        };
        let is_better = self.is_better(&self.pages[position], &visible_text(&html), &note)?;
        let page = &mut self.pages[position];
        // A page that this call could not ask for, or that was sent elsewhere, must stay on the list of those to fetch.
        let is_unanswered = note.is(Outcome::Robots) || note.is(Outcome::PrivateAddress) || note.is(Outcome::Redirect);
        let takes_note = is_better || (page.html.is_empty() && (page.is_kept || !is_unanswered));
        if !takes_note {
            return Ok(false);
        }

        let mut url = page.note.url.clone();
        // As in a scrape, a page that is no seed is known by the end of its redirects.
        if is_better
            && !page.is_kept
            && let Some(end) = note.also_at.last()
        {
            url.clone_from(end);
        }
        page.note = Note {
            url,
            depth: page.note.depth,
            ..note
        };
        if is_better {
            page.replace_html(html);
            page.is_kept = true;
        }
        let changed = ChangedPage {
            position,
            has_new_html: is_better,
        };
        self.changed.entry(page.run).or_default().push(changed);
        Ok(is_better)
    }

    /// Writes the site's HTML, records, text and passages. Text that was edited by hand stays, and is noted in `edits`.
    pub fn save(self, edits: &mut Edits) -> Result<SavedUpdate> {
        let mut linked = Vec::new();
        for (&run, changed_pages) in &self.changed {
            let run = &self.site.runs[run];
            let mut record = run.record.clone();
            let mut improved = Vec::new();
            for changed in changed_pages {
                let page = &self.pages[changed.position];
                record.pages.insert(page.id_in_run, page.note.clone());
                if changed.has_new_html {
                    improved.push(page);
                }
            }

            if !improved.is_empty() {
                write_html(&run.path, &improved)?;
            }
            linked.extend(self.record_links(&improved, &mut record));
            folder::write(&self.folder.record_of(&run.path), &record)?;
        }
        let changes = self.write_text_and_passages(edits)?;
        Ok(SavedUpdate { changes, linked })
    }

    /// Adds to a record the links that its scrape would have followed if it had got these copies, and gives them.
    /// They are pages still to be fetched.
    fn record_links(&self, improved: &[&Page], record: &mut Record) -> Vec<String> {
        // A run with no record of its own does not say what its scope was.
        if record.terms.is_empty() {
            return Vec::new();
        }
        let notes = self.pages.iter().map(|page| &page.note).chain(record.pages.values());
        let urls = notes.flat_map(|note| note.also_at.iter().chain([&note.url]));
        let mut known: HashSet<_> = urls.map(|url| identity(url)).collect();
        let ids = self
            .pages
            .iter()
            .map(|page| page.id)
            .chain(record.pages.keys().copied());
        let mut last_id = ids.chain(self.text_file.highest_id()).max().unwrap_or(0);
        let budget = record.options.settings.max_pages.unwrap_or(u64::MAX);

        let mut linked = Vec::new();
        for page in improved {
            if page.note.depth >= record.options.settings.depth || page.note.outcome == NoteOutcome::Saved {
                continue;
            }
            let Ok(base) = Url::parse(page.note.final_url()) else {
                continue;
            };
            for link in Document::from_html(page.html.clone(), &base).links {
                let is_wanted = !names_a_file(&link.url) && record.scope.admits(link.url.as_str());
                let url = String::from(link.url);
                if is_wanted && (record.pages.len() as u64) < budget && known.insert(url.clone()) {
                    last_id = last_id.saturating_add(1);
                    record
                        .pages
                        .insert(last_id, Note::not_tried(url.clone(), page.note.depth + 1));
                    linked.push(url);
                }
            }
        }
        linked
    }

    /// Gives the passages that were added, and then those that were removed.
    fn write_text_and_passages(mut self, edits: &mut Edits) -> Result<Vec<(Change, PassageRow)>> {
        let Site { area, name, .. } = self.site;
        self.pages.retain(|page| page.is_kept);
        // An interrupted fill still uses what it has, so this part has a job of its own, which is never cancelled.
        let texts = self
            .text_file
            .rewrite(&self.pages, self.steps.text_kind(), edits, &Job::new())?;

        let passages = texts
            .iter()
            .map(|page| PassagePage::of(page, self.terms, self.steps.context));
        let new = SiteFile::new(area, name, passages.collect());
        let old = SiteFile::new(area, name, self.folder.read_pages(PASSAGES, area, name)?);
        folder::write(&self.folder.path_of(PASSAGES, area, name), &new)?;

        let old = PassageRow::all_of(&old, &[]);
        let new = PassageRow::all_of(&new, &self.pages);
        let mut changes = Vec::new();
        changes.extend(only_in(&new, &old).map(|row| (Change::Added, row.clone())));
        changes.extend(only_in(&old, &new).map(|row| (Change::Removed, row.clone())));
        Ok(changes)
    }
}

/// Puts these pages into a run's file of HTML. All else in the file stays as it was written.
fn write_html(path: &Path, pages: &[&Page]) -> Result<()> {
    let mut file: Value = folder::read(path)?;
    if let Some(entries) = file.get_mut("pages").and_then(Value::as_object_mut) {
        for page in pages {
            let entry = json!({ "url": page.note.url, "html": page.html });
            entries.insert(page.id_in_run.to_string(), entry);
        }
    }
    folder::write(path, &file)
}

/// The `rows` that are not among the `others`.
fn only_in<'a>(rows: &'a [PassageRow], others: &'a [PassageRow]) -> impl Iterator<Item = &'a PassageRow> {
    let other_ids: HashSet<_> = others.iter().map(|row| &row.id).collect();
    rows.iter().filter(move |row| !other_ids.contains(&row.id))
}

fn text_length(blocks: &[String]) -> usize {
    blocks.iter().map(|block| block.trim().len()).sum()
}

/// Whether a copy that has just come would count in the place of the stored one.
fn would_count(new: &Note, stored: &Note) -> bool {
    let new = new.candidate();
    let mut stored = stored.candidate();
    // The original scraper dates its files in local time, which may be ahead of ours.
    stored.summary.time = stored.summary.time.min(new.summary.time);
    counting_copy(&[stored, new]) == Some(1)
}
