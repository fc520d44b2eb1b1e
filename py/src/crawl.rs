use std::path::PathBuf;

use linkweave::crawl::{self, CrawlOptions, CrawlRequest, Overrides, UserCookies};
use linkweave::crawl_core::Options;
use pyo3::prelude::*;
use pyo3_arrow::{PyChunkedArray, PyTable};

use crate::convert::{Destination, Source, column, table};
use crate::error::exception;
use crate::join::Entities;
use crate::run::{run, run_until_interrupted};

/// `linkweave._settings.Settings`.
#[derive(FromPyObject)]
pub struct Settings {
    values: String,
    chromium: Option<PathBuf>,
}

impl Settings {
    pub fn convert(self) -> PyResult<Overrides> {
        Overrides::from_json(&self.values, self.chromium).map_err(exception)
    }

    fn into_options(self) -> PyResult<Options> {
        self.convert()?.over(&crawl::Settings::default()).and_then(|settings| settings.options()).map_err(exception)
    }
}

/// As JSON.
#[pyfunction]
pub fn default_settings() -> String {
    crawl::Settings::default().to_json()
}

#[derive(FromPyObject)]
pub enum Cookies {
    File(PathBuf),
    Pairs(Vec<(String, String)>),
}

impl Cookies {
    pub fn convert(cookies: Option<Self>) -> UserCookies {
        match cookies {
            None => UserCookies::None,
            Some(Self::File(path)) => UserCookies::File(path),
            Some(Self::Pairs(pairs)) => UserCookies::Pairs(pairs),
        }
    }
}

/// `linkweave._settings.Request`.
#[derive(FromPyObject)]
pub struct Request {
    settings: Settings,
    cookies: Option<Cookies>,
    warc: Option<PathBuf>,
}

impl Request {
    pub fn convert(self) -> PyResult<CrawlRequest> {
        Ok(CrawlRequest {
            overrides: self.settings.convert()?,
            cookies: Cookies::convert(self.cookies),
            warc: self.warc,
        })
    }
}

#[pyclass(frozen, module = "linkweave._native")]
pub struct Crawl(crawl::Crawl);

#[pymethods]
impl Crawl {
    #[new]
    fn new(
        urls: &Bound<'_, PyAny>,
        url_column: Option<&str>,
        settings: Settings,
        scope: Option<&Entities>,
        cookies: Option<Cookies>,
        warc: Option<PathBuf>,
    ) -> PyResult<Self> {
        let options = CrawlOptions {
            crawler: settings.into_options()?,
            scope: scope.map(|scope| scope.0.clone()),
            cookies: Cookies::convert(cookies),
            warc,
        };
        let input = urls.extract::<Source>()?.into_input()?;
        run_until_interrupted(urls.py(), |job| crawl::crawl(&crawl::start_pages(input, url_column, job)?, options, job))
            .map(Self)
    }

    fn pages(&self) -> PyResult<PyTable> {
        table(self.0.pages.clone())
    }

    fn links(&self) -> PyResult<PyTable> {
        table(self.0.links.clone())
    }

    /// The summary, the sites cut short, and whether it was interrupted.
    fn report(&self) -> (&str, Vec<(String, usize)>, bool) {
        (&self.0.summary, self.0.over_budget.clone(), self.0.interrupted)
    }

    fn write(&self, py: Python<'_>, links: bool, to: Destination) -> PyResult<()> {
        let table = if links { &self.0.links } else { &self.0.pages };
        run(py, |_| to.open()?.with_formulas_as_text().write_table(table))
    }
}

/// The column, and the counts in words.
#[pyfunction]
pub fn resolve(
    py: Python<'_>,
    urls: PyChunkedArray,
    shorteners: Vec<String>,
    cache: Option<PathBuf>,
    settings: Settings,
) -> PyResult<(PyChunkedArray, String)> {
    let options = settings.into_options()?;
    let resolved =
        run_until_interrupted(py, |job| crawl::resolve(urls.chunks(), &shorteners, cache.as_deref(), options, job))?;
    Ok((column(vec![resolved.urls])?, resolved.summary))
}
