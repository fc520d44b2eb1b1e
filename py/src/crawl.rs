use std::path::PathBuf;
use std::time::Duration;

use linkweave::crawl::{self, CrawlOptions, UserCookies};
use linkweave::crawl_core::{Limits, Options, Rendering};
use pyo3::prelude::*;
use pyo3_arrow::{PyChunkedArray, PyTable};

use crate::convert::{Source, choice, column, output, table};
use crate::error::LinkweaveError;
use crate::join::Entities;
use crate::run::{run, run_until_interrupted};

/// `linkweave.crawling.Settings`.
#[derive(FromPyObject)]
pub struct Settings {
    depth: u32,
    delay: f64,
    per_host: usize,
    concurrency: usize,
    max_pages: Option<u64>,
    max_total: Option<u64>,
    retries: u8,
    timeout: f64,
    max_bytes: usize,
    robots: bool,
    user_agent: Option<String>,
    allow_hosts: Vec<String>,
    browser: String,
    chromium: Option<PathBuf>,
}

impl Settings {
    fn into_options(self) -> PyResult<Options> {
        let seconds =
            |value| Duration::try_from_secs_f64(value).map_err(|error| LinkweaveError::new_err(error.to_string()));
        let Self { depth, per_host, concurrency, retries, robots, max_bytes, chromium, .. } = self;
        let (pages_per_site, pages) = (self.max_pages.unwrap_or(u64::MAX), self.max_total.unwrap_or(u64::MAX));
        let default = Options::default();
        Ok(Options {
            limits: Limits {
                depth,
                delay: seconds(self.delay)?,
                per_host,
                concurrency,
                pages_per_site,
                pages,
                retries,
                ..default.limits
            },
            user_agent: self.user_agent.unwrap_or(default.user_agent),
            timeout: seconds(self.timeout)?,
            allowed_hosts: self.allow_hosts,
            rendering: choice(
                "browser",
                &self.browser,
                &[("never", Rendering::Never), ("auto", Rendering::Auto), ("always", Rendering::Always)],
            )?,
            robots,
            max_bytes,
            chromium,
            ..default
        })
    }
}

#[derive(FromPyObject)]
enum Cookies {
    File(PathBuf),
    Pairs(Vec<(String, String)>),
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
        let cookies = match cookies {
            None => UserCookies::None,
            Some(Cookies::File(path)) => UserCookies::File(path),
            Some(Cookies::Pairs(pairs)) => UserCookies::Pairs(pairs),
        };
        let options = CrawlOptions {
            crawler: settings.into_options()?,
            scope: scope.map(|scope| scope.0.clone()),
            cookies,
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

    fn write(&self, py: Python<'_>, links: bool, path: Option<PathBuf>) -> PyResult<()> {
        let table = if links { &self.0.links } else { &self.0.pages };
        run(py, |_| output(path)?.fill(|out, delimiter| table.with_formulas_as_text()?.write(out, delimiter)))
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
