//! Which pages failed, or have no passage.

use std::path::Path;

use hashbrown::HashMap;
use linkweave_pages::{Outcome, Terms, Url, names_a_file};

use super::folder::{self, Folder, HTMLS, PASSAGES, Passage, PassagePage, SiteFile};
use super::note::NoteOutcome;
use super::records::Steps;
use super::refine::with_their_sites;
use super::runs::{Page, Site};
use super::text::TextPage;
use crate::table::Table;
use crate::table::build::{numbers, texts};
use crate::{Job, Result};

const NO_PASSAGE: &str = "it has no passage";

/// Every page: `site`, `area`, `page_id`, `source`, the `reason` why it is empty if it is, and its `passages` as JSON.
/// Linked pages that could not be fetched, for a reason that may pass, are among them.
pub fn survey(datadir: &Path, job: &Job) -> Result<Table> {
    let folder = Folder::open(datadir, &[HTMLS, PASSAGES], "scrape")?;
    let (sites, steps, mut rows) = (folder.sites()?, folder.steps()?, Vec::new());
    for site in &sites {
        job.progress().check()?;
        let (pages, terms) = (site.pages()?, steps.terms_for(&site.area, site.scraped())?);
        for (page, passages) in pages
            .iter()
            .zip(passages_of(&folder, site, &pages, terms.as_ref(), &steps)?)
        {
            let reason = reason(page, passages.as_deref());
            rows.push((
                site.name.clone(),
                site.area.clone(),
                Some(page.id),
                page.note.url.clone(),
                reason,
                passages.unwrap_or_default(),
            ));
        }
    }
    // A folder may have been shared without its HTML.
    for (filed, _) in with_their_sites(folder.filed(PASSAGES)?, &sites, &folder)
        .into_iter()
        .filter(|(_, site)| site.is_none())
    {
        for page in folder::read::<SiteFile<PassagePage>>(&filed.path)?.pages {
            let passages = real(page.passages);
            let reason = passages.is_empty().then(|| NO_PASSAGE.to_owned());
            rows.push((
                filed.site.trim_end_matches(".json").to_owned(),
                filed.area.clone(),
                page.page_id.number(),
                page.source,
                reason,
                passages,
            ));
        }
    }
    Table::from_columns([
        ("site", texts(rows.iter().map(|row| Some(&row.0)))),
        ("area", texts(rows.iter().map(|row| Some(&row.1)))),
        ("page_id", numbers(rows.iter().map(|row| row.2))),
        ("source", texts(rows.iter().map(|row| Some(&row.3)))),
        ("reason", texts(rows.iter().map(|row| row.4.as_ref()))),
        (
            "passages",
            texts(rows.iter().map(|row| serde_json::to_string(&row.5).ok())),
        ),
    ])
}

/// For each page, the passages that are filed for it; else those that the terms give, if they are known.
pub(super) fn passages_of(
    folder: &Folder,
    site: &Site,
    pages: &[Page],
    terms: Option<&Terms>,
    steps: &Steps,
) -> Result<Vec<Option<Vec<Passage>>>> {
    let file = folder
        .find(PASSAGES, &site.area, &site.name)
        .map(|path| folder::read::<SiteFile<PassagePage>>(&path))
        .transpose()?;
    let filed: HashMap<_, _> = file
        .into_iter()
        .flat_map(|file| file.pages)
        .map(|page| (page.source, real(page.passages)))
        .collect();
    let cut = |page| Some(PassagePage::of(&TextPage::of(page, steps.main), terms?, steps.context).passages);
    Ok(pages
        .iter()
        .map(|page| filed.get(&page.note.url).cloned().or_else(|| cut(page)))
        .collect())
}

pub(super) fn reason(page: &Page, passages: Option<&[Passage]>) -> Option<String> {
    match (passages, &page.note.error) {
        (_, Some(error)) if page.note.is_partial => Some(error.clone()),
        (Some([_, ..]), _) => None,
        (_, Some(error)) if page.html.is_empty() || page.note.is(Outcome::NotRendered) => Some(error.clone()),
        _ if is_file(page) => Some("it is a PDF or another file, not a web page".into()),
        _ if page.html.is_empty() => Some("it could not be fetched".into()),
        (Some([]), _) => Some(NO_PASSAGE.into()),
        (None, _) => None,
    }
}

/// Whether no fetch will make a page of it.
pub(super) fn is_file(page: &Page) -> bool {
    let is_named_so =
        || page.note.outcome == NoteOutcome::Failed && Url::parse(&page.note.url).is_ok_and(|url| names_a_file(&url));
    page.note.is(Outcome::File) || is_named_so()
}

/// For a page with no hit, the original scraper writes a passage with no terms that says so.
fn real(mut passages: Vec<Passage>) -> Vec<Passage> {
    passages.retain(|passage| !passage.terms.is_empty());
    passages
}
