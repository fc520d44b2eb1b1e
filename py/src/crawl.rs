//! Single crawls, and short links.

use std::path::PathBuf;

use linkweave::crawl;
use pyo3::prelude::*;
use pyo3_arrow::{PyChunkedArray, PyTable};

use crate::convert::{Destination, Source, column, table};
use crate::join::Entities;
use crate::options::Request;
use crate::run::{run, run_until_interrupted};

#[pyclass(frozen, module = "linkweave._native")]
pub struct Crawl(crawl::Crawl);

#[pymethods]
impl Crawl {
    #[new]
    fn new(
        urls: &Bound<'_, PyAny>,
        url_column: Option<&str>,
        request: Request,
        scope: Option<&Entities>,
        text: bool,
    ) -> PyResult<Self> {
        let options = request.convert()?;
        let scope = scope.map(|scope| &*scope.0);
        let input = urls.extract::<Source>()?.into_input()?;
        let crawl = if text { crawl::crawl_with_text } else { crawl::crawl };
        run_until_interrupted(urls.py(), |job| {
            let start_pages = crawl::start_pages(input, url_column, job)?;
            crawl(&start_pages, scope, options, job).map(Self)
        })
    }

    fn pages(&self, py: Python<'_>) -> PyResult<PyTable> {
        table(run_until_interrupted(py, |_| self.0.pages.to_table())?)
    }

    fn links(&self, py: Python<'_>) -> PyResult<PyTable> {
        table(run_until_interrupted(py, |_| self.0.links.to_table())?)
    }

    /// The summary, the sites cut short, and whether it was interrupted.
    fn report(&self) -> (String, Vec<(String, usize)>, bool) {
        (
            self.0.summary.to_string(),
            self.0.over_budget.clone(),
            self.0.interrupted,
        )
    }

    fn write(&self, py: Python<'_>, links: bool, to: Destination) -> PyResult<()> {
        run(py, |_| {
            let output = to.open()?.with_formulas_as_text();
            if links {
                self.0.links.write(output)
            } else {
                self.0.pages.write(output)
            }
        })
    }
}

/// The column, and the counts in words.
#[pyfunction]
pub fn resolve(
    py: Python<'_>,
    urls: PyChunkedArray,
    shorteners: Vec<String>,
    cache: Option<PathBuf>,
    request: Request,
) -> PyResult<(PyChunkedArray, String)> {
    let options = request.convert()?;
    let resolved = run_until_interrupted(py, |job| {
        crawl::resolve(urls.chunks(), &shorteners, cache.as_deref(), options, job)
    })?;
    Ok((column(vec![resolved.urls])?, resolved.summary.to_string()))
}
