//! The third step: from text to passages.

use std::fmt;
use std::path::Path;

use linkweave_pages::Terms;
use rayon::prelude::*;

use super::folder::{self, Folder, FoundFile, PASSAGES, PassagePage, SiteFile, TEXTS};
use super::passages::PassageRow;
use super::records::Steps;
use super::runs::{Page, Site};
use super::summary::{RefineSummary, Step};
use super::text::TextPage;
use crate::table::{Input, Table};
use crate::topics::terms;
use crate::{Job, Result};

/// Where the terms come from.
#[non_exhaustive]
pub enum TermSource {
    /// A table, with a column for each area or one for all.
    Table(Input),
    /// The last `refine` of the folder, or else its scrapes.
    LastUsed,
    /// Each area's last scrape, where that left a record.
    Scraped,
}

impl fmt::Debug for TermSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Table(input) => f.debug_tuple("Table").field(&input.name()).finish(),
            Self::LastUsed => f.write_str("LastUsed"),
            Self::Scraped => f.write_str("Scraped"),
        }
    }
}

/// How to cut passages.
#[derive(Debug, Clone)]
#[must_use]
pub struct RefineOptions {
    context: usize,
    exceptions: Option<Vec<String>>,
}

impl Default for RefineOptions {
    fn default() -> Self {
        Self {
            context: Steps::default().context,
            exceptions: None,
        }
    }
}

impl RefineOptions {
    /// The default of [`context`](Self::context).
    pub const DEFAULT_CONTEXT: usize = 5;

    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The sentences on each side of a hit. The default is 5.
    pub fn context(self, sentences: usize) -> Self {
        Self {
            context: sentences,
            ..self
        }
    }

    /// Regular expressions inside which a term is no hit, in place of those of the scrape.
    pub fn exceptions(self, patterns: impl IntoIterator<Item: Into<String>>) -> Self {
        Self {
            exceptions: Some(patterns.into_iter().map(Into::into).collect()),
            ..self
        }
    }
}

/// Writes each site's passages, and gives a row for each: `id`, `area`, `site`, `page_id`, `url`, `fetched_at`,
/// `terms` and `text`. The id stays the same for as long as the area, the site, the page and the text do.
///
/// # Errors
///
/// Fails if `datadir` has no extracted text, if an area has no terms, if a term or an exception cannot be used, if a
/// file cannot be read or written, or if the job is cancelled.
pub fn refine(datadir: &Path, terms: TermSource, options: &RefineOptions, job: &Job) -> Result<Step<RefineSummary>> {
    let folder = Folder::open(datadir, &[TEXTS], "extract")?;
    folder.remove_abandoned();
    let sites = folder.sites()?;
    let files = folder.files_with_sites(TEXTS, &sites)?;

    let mut steps = folder.steps()?;
    steps.context = options.context;
    steps.exceptions.clone_from(&options.exceptions);
    match terms {
        TermSource::Table(input) => {
            let mut areas: Vec<_> = files.iter().map(|file| file.area.as_str()).collect();
            areas.dedup();
            steps.terms = terms::read(input, &areas, job)?;
        }
        TermSource::LastUsed => {}
        TermSource::Scraped => use_scraped_terms(&sites, &mut steps),
    }
    // All the terms are checked before any file is written.
    let mut terms_of_files = Vec::new();
    for file in &files {
        terms_of_files.push(steps.required_terms(&folder, &file.area, file.site)?);
    }

    job.progress().begin("refining", "pages", None)?;
    let mut rows = Vec::new();
    let mut summary = RefineSummary::default();
    for (file, terms) in files.iter().zip(&terms_of_files) {
        let (passages, copies) = cut_passages(file, terms, steps.context, job)?;
        folder::write(&folder.path_of(PASSAGES, &file.area, &file.site_name), &passages)?;
        summary.pages += passages.pages.len() as u64;
        summary.without_passage += passages.pages.iter().filter(|page| page.passages.is_empty()).count() as u64;
        rows.extend(PassageRow::all_of(&passages, &copies));
    }
    folder.save_steps(&steps)?;

    summary.passages = rows.len() as u64;
    Ok(Step {
        table: Table::from_columns(PassageRow::columns(&rows))?,
        summary,
    })
}

/// Gives each area the terms of its last scrape that left a record.
fn use_scraped_terms(sites: &[Site], steps: &mut Steps) {
    let mut runs: Vec<_> = sites.iter().flat_map(|site| &site.runs).collect();
    runs.retain(|run| !run.record.terms.is_empty());
    runs.sort_by_key(|run| run.time);
    for run in runs {
        steps.terms.insert(run.record.area.clone(), run.record.terms.clone());
    }
}

/// The passages of a file of text. It also gives the pages of the file's site, which are read at the same time.
fn cut_passages(
    file: &FoundFile<'_>,
    terms: &Terms,
    context: usize,
    job: &Job,
) -> Result<(SiteFile<PassagePage>, Vec<Page>)> {
    let text: SiteFile<TextPage> = folder::read(&file.path)?;
    let cut = |page| {
        job.progress().advance(1)?;
        Ok(PassagePage::of(page, terms, context))
    };
    let (pages, copies) = rayon::join(
        || text.pages.par_iter().map(cut).collect::<Result<Vec<_>>>(),
        || file.site.map_or(Ok(Vec::new()), Site::pages),
    );
    Ok((SiteFile::new(&file.area, &file.site_name, pages?), copies?))
}
