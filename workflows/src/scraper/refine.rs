//! The third step: from text to passages.

use std::path::Path;

use hashbrown::HashMap;
use linkweave_pages::{Excerpt, Terms};
use rayon::prelude::*;

use super::folder::{self, Filed, Folder, PASSAGES, PageId, Passage, PassagePage, SiteFile, TEXTS};
use super::names::{as_the_original_cuts, escaped, identity};
use super::records::Steps;
use super::runs::{Page, Site};
use super::step::Step;
use super::text::TextPage;
use crate::job::{counted, grouped, quoted};
use crate::table::build::{numbers, texts, times};
use crate::table::{Input, Table};
use crate::topics::ids::PassageIds;
use crate::topics::terms;
use crate::{Error, Job, Result};

/// Where the terms come from.
pub enum TermSource {
    /// A table, with a column for each area or one for all.
    Table(Input),
    /// The last `refine` of the folder, or else its scrapes.
    LastUsed,
    /// Each area's last scrape, where that left a record.
    Scraped,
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
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The sentences on each side of a hit; by default 5.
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
/// `terms`, `text`. The id stays the same for as long as the area, the site, the page and the text do.
pub fn refine(datadir: &Path, terms: TermSource, options: &RefineOptions, job: &Job) -> Result<Step> {
    let folder = Folder::open(datadir, &[TEXTS], "extract")?;
    folder.remove_abandoned();
    let sites = folder.sites()?;
    let files = with_their_sites(folder.filed(TEXTS)?, &sites, &folder);
    let mut steps = Steps {
        context: options.context,
        exceptions: options.exceptions.clone(),
        ..folder.steps()?
    };
    let mut areas: Vec<_> = files.iter().map(|(filed, _)| filed.area.as_str()).collect();
    areas.dedup();
    match terms {
        TermSource::Table(input) => steps.terms = terms::read(input, &areas, job)?,
        TermSource::LastUsed => {}
        TermSource::Scraped => {
            let mut runs: Vec<_> = sites
                .iter()
                .flat_map(|site| &site.runs)
                .filter(|run| !run.record.terms.is_empty())
                .collect();
            runs.sort_by_key(|run| run.time);
            steps.terms.extend(
                runs.into_iter()
                    .map(|run| (run.record.area.clone(), run.record.terms.clone())),
            );
        }
    }
    let finder = |(filed, site): &(Filed, Option<&Site>)| steps.required_terms(&folder, &filed.area, *site);
    let finders = files.iter().map(finder).collect::<Result<Vec<_>>>()?;

    job.progress().begin("refining", "pages", None)?;
    let (mut rows, mut pages, mut without) = (Vec::new(), 0, 0);
    for ((filed, site), terms) in files.iter().zip(&finders) {
        let text: SiteFile<TextPage> = folder::read(&filed.path)?;
        let cut = |page| {
            Ok(job
                .progress()
                .advance(1)
                .map(|()| PassagePage::of(page, terms, steps.context))?)
        };
        let (cut, copies) = rayon::join(
            || text.pages.par_iter().map(cut).collect::<Result<Vec<_>>>(),
            || site.map(Site::pages).transpose(),
        );
        let file = SiteFile {
            platform: filed.site.clone(),
            area: filed.area.clone(),
            pages: cut?,
        };
        folder::write(&folder.path_of(PASSAGES, &filed.area, &filed.site), &file)?;
        pages += file.pages.len() as u64;
        without += file.pages.iter().filter(|page| page.passages.is_empty()).count() as u64;
        rows.extend(Row::all_of(&file, &copies?.unwrap_or_default()));
    }
    folder.save_steps(&steps)?;
    let mut summary = format!(
        "{} from {}",
        counted(rows.len() as u64, "passage"),
        counted(pages, "page")
    );
    summary.extend((without > 0).then(|| format!("; {} with none", grouped(without))));
    Ok(Step {
        table: Table::from_columns(Row::columns(&rows))?,
        summary,
    })
}

/// Each file under its site's whole name. One that the original scraper wrote is dropped if we have written its like.
pub(super) fn with_their_sites<'s>(
    files: Vec<Filed>,
    sites: &'s [Site],
    folder: &Folder,
) -> Vec<(Filed, Option<&'s Site>)> {
    let pair = |filed: Filed| {
        let is_own = |site: &&Site| {
            [(&site.area, &filed.area), (&site.name, &filed.site)]
                .iter()
                .all(|(whole, filed)| whole == filed || super::names::unescaped(&escaped(whole)) == **filed)
        };
        let is_cut = |site: &&Site| {
            as_the_original_cuts(&site.area, &site.name)
                == (filed.area.clone(), filed.site.trim_end_matches(".json").to_owned())
        };
        let Some(site) = sites.iter().find(is_own).or_else(|| sites.iter().find(is_cut)) else {
            return Some((filed, None));
        };
        let step = filed.path.strip_prefix(&folder.0).ok()?.iter().next()?.to_str()?;
        let counts = folder
            .find(step, &site.area, &site.name)
            .is_none_or(|path| path == filed.path);
        counts.then(|| {
            (
                Filed {
                    area: site.area.clone(),
                    site: site.name.clone(),
                    path: filed.path.clone(),
                },
                Some(site),
            )
        })
    };
    files.into_iter().filter_map(pair).collect()
}

impl Steps {
    pub fn required_terms(&self, folder: &Folder, area: &str, site: Option<&Site>) -> Result<Terms> {
        let missing = || {
            Error::input(
                folder.0.display(),
                format!(
                    "it has no record of the terms for {}: give the file of terms",
                    quoted(area)
                ),
            )
        };
        self.terms_for(area, site.and_then(Site::scraped))?.ok_or_else(missing)
    }
}

impl PassagePage {
    pub fn of(page: &TextPage, terms: &Terms, context: usize) -> Self {
        let page_id = page
            .page_id
            .number()
            .map_or_else(|| page.page_id.clone(), PageId::Number);
        Self {
            page_id,
            source: page.source.clone(),
            passages: passages(&page.blocks(), terms, context),
        }
    }
}

fn passages(blocks: &[String], terms: &Terms, context: usize) -> Vec<Passage> {
    let passage = |found: Excerpt<'_>| Passage {
        terms: found.terms.into_iter().map(String::from).collect(),
        text: found.sentences.iter().map(|sentence| format!("{sentence}\n")).collect(),
    };
    terms
        .excerpts(blocks, |_| true, context)
        .into_iter()
        .map(passage)
        .collect()
}

/// A passage, for coding.
#[derive(Debug, Clone)]
pub(super) struct Row {
    pub id: String,
    area: String,
    site: String,
    page_id: Option<u64>,
    url: String,
    fetched_at: Option<i64>,
    terms: String,
    text: String,
}

impl Row {
    pub fn all_of(file: &SiteFile<PassagePage>, copies: &[Page]) -> Vec<Self> {
        let times: HashMap<_, _> = copies
            .iter()
            .map(|page| (identity(&page.note.url), page.note.fetched_at))
            .collect();
        let mut rows = Vec::new();
        let mut ids = PassageIds::default();
        for (page, passage) in file
            .pages
            .iter()
            .flat_map(|page| page.passages.iter().map(move |passage| (page, passage)))
        {
            let text = passage
                .text
                .iter()
                .map(|sentence| sentence.trim())
                .collect::<Vec<_>>()
                .join("\n");
            let url = identity(&page.source);
            let id = ids.next([&file.area, &file.platform, &url, &text]);
            let (area, site, fetched_at) = (
                file.area.clone(),
                file.platform.clone(),
                times.get(&url).copied().flatten(),
            );
            let (page_id, url, terms) = (page.page_id.number(), page.source.clone(), passage.terms.join(", "));
            rows.extend((!terms.is_empty()).then_some(Self {
                id,
                area,
                site,
                page_id,
                url,
                fetched_at,
                terms,
                text,
            }));
        }
        rows
    }

    pub fn columns(rows: &[Self]) -> [(&'static str, arrow_array::ArrayRef); 8] {
        [
            ("id", texts(rows.iter().map(|row| Some(&row.id)))),
            ("area", texts(rows.iter().map(|row| Some(&row.area)))),
            ("site", texts(rows.iter().map(|row| Some(&row.site)))),
            ("page_id", numbers(rows.iter().map(|row| row.page_id))),
            ("url", texts(rows.iter().map(|row| Some(&row.url)))),
            ("fetched_at", times(rows.iter().map(|row| row.fetched_at))),
            ("terms", texts(rows.iter().map(|row| Some(&row.terms)))),
            ("text", texts(rows.iter().map(|row| Some(&row.text)))),
        ]
    }
}
