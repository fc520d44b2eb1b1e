//! The scraper's steps.

use std::fmt::Display;
use std::path::PathBuf;

use linkweave::scraper::{self, FillOptions, PageKey, RefineOptions, Saved, ScrapeOptions, Step, TermSource, TextKind};
use pyo3::prelude::*;
use pyo3_arrow::PyTable;

use crate::convert::{Source, table, with};
use crate::network::Network;
use crate::options::Request;
use crate::run::{run, run_until_interrupted};

/// The table, and the counts in words.
type Done = PyResult<(PyTable, String)>;

fn done(step: Step<impl Display>) -> Done {
    Ok((table(step.table)?, step.summary.to_string()))
}

/// `linkweave.scraper._Rules`.
#[derive(FromPyObject)]
pub struct Rules {
    size_cutoff: usize,
    parallel: Option<usize>,
    language: Option<String>,
    exceptions: Vec<String>,
}

impl Rules {
    fn convert(self) -> ScrapeOptions {
        let mut options = ScrapeOptions::new()
            .size_cutoff(self.size_cutoff)
            .exceptions(self.exceptions);
        options = with(options, self.parallel, ScrapeOptions::parallel);
        with(options, self.language, ScrapeOptions::language)
    }
}

/// With no `datadir`, it is a dry run.
#[pyfunction]
pub fn scrape(
    py: Python<'_>,
    links: Source,
    terms: Source,
    datadir: Option<PathBuf>,
    rules: Rules,
    request: Request,
) -> Done {
    let options = rules.convert().crawler(request.convert()?);
    let links = links.into_input()?;
    let terms = terms.into_input()?;
    match datadir {
        Some(datadir) => done(run(py, |job| scraper::scrape(links, terms, &datadir, &options, job))?),
        None => done(run(py, |job| scraper::dry_run(links, terms, &options, job))?),
    }
}

#[pyfunction]
pub fn extract(py: Python<'_>, datadir: PathBuf, main: bool) -> Done {
    let kind = if main { TextKind::Main } else { TextKind::Visible };
    done(run(py, |job| scraper::extract(&datadir, kind, job))?)
}

#[pyfunction]
pub fn refine(
    py: Python<'_>,
    datadir: PathBuf,
    terms: Option<Source>,
    context: usize,
    exceptions: Option<Vec<String>>,
) -> Done {
    let terms = match terms {
        Some(terms) => TermSource::Table(terms.into_input()?),
        None => TermSource::LastUsed,
    };
    let options = with(
        RefineOptions::new().context(context),
        exceptions,
        RefineOptions::exceptions,
    );
    done(run(py, |job| scraper::refine(&datadir, terms, &options, job))?)
}

#[pyfunction]
pub fn refine_as_scraped(py: Python<'_>, datadir: PathBuf, context: usize) -> Done {
    let options = RefineOptions::new().context(context);
    done(run(py, |job| {
        scraper::refine(&datadir, TermSource::Scraped, &options, job)
    })?)
}

#[pyfunction]
pub fn survey(py: Python<'_>, datadir: PathBuf) -> PyResult<PyTable> {
    table(run(py, |job| scraper::survey(&datadir, job))?)
}

/// Each of `pages` is a site, an area and a page's id. Each of `saved` is a file with its URL, or a folder.
#[pyfunction]
pub fn fill(
    py: Python<'_>,
    datadir: PathBuf,
    terms: Option<Source>,
    pages: Option<Vec<(String, String, u64)>>,
    saved: Vec<(Option<String>, PathBuf)>,
    request: Request,
) -> Done {
    let item = |(url, path): (Option<String>, PathBuf)| match url {
        Some(url) => Saved::Page(url, path),
        None => Saved::Folder(path),
    };
    let mut options = FillOptions::new()
        .crawler(request.convert()?)
        .saved(saved.into_iter().map(item));
    if let Some(terms) = terms {
        options = options.terms(terms.into_input()?);
    }
    if let Some(pages) = pages {
        options = options.pages(pages.into_iter().map(|(site, area, id)| PageKey::new(site, area, id)));
    }
    done(run_until_interrupted(py, |job| scraper::fill(&datadir, options, job))?)
}

#[pyfunction]
pub fn scraped_graph(py: Python<'_>, datadir: PathBuf, area: Option<&str>) -> PyResult<Network> {
    run(py, |job| scraper::graph(&datadir, area, job)).map(Network)
}
