//! The crates' defaults, for Python's signatures and the command's help. They are not written again there.

use linkweave::corpus::Search;
use linkweave::crawl_core::{ArchiveTarget, Settings};
use linkweave::linkgraph::{ForceAtlas2, Leiden, PageRank, Projection};
use linkweave::pages::ArchiveFiles;
use linkweave::scraper::{RefineOptions, ScrapeOptions};
use pyo3::prelude::*;
use pyo3::types::PyDict;

/// Each option of the crawler but `cookies` and `warc`, with its default.
#[pyfunction]
pub fn default_settings(py: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
    let settings = Settings::default();
    let defaults = PyDict::new(py);
    defaults.set_item("depth", settings.depth)?;
    defaults.set_item("delay", settings.delay)?;
    defaults.set_item("per_host", settings.per_host)?;
    defaults.set_item("concurrency", settings.concurrency)?;
    defaults.set_item("max_pages", settings.max_pages)?;
    defaults.set_item("max_total", settings.max_total)?;
    defaults.set_item("retries", settings.retries)?;
    defaults.set_item("timeout", settings.timeout)?;
    defaults.set_item("max_bytes", settings.max_bytes)?;
    defaults.set_item("robots", settings.robots)?;
    defaults.set_item("user_agent", settings.user_agent)?;
    defaults.set_item("allow_hosts", settings.allow_hosts)?;
    defaults.set_item("browser", settings.browser.name())?;
    for name in ["chromium", "archive", "at", "window"] {
        defaults.set_item(name, py.None())?;
    }
    Ok(defaults)
}

/// The defaults of the options that are not the crawler's.
#[pyfunction]
pub fn other_defaults(py: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
    let defaults = PyDict::new(py);
    defaults.set_item("window", ArchiveTarget::DEFAULT_WINDOW)?;
    defaults.set_item("warc_max_bytes", ArchiveFiles::MAX_BYTES)?;
    defaults.set_item("hops", ScrapeOptions::DEFAULT_HOPS)?;
    defaults.set_item("size_cutoff", ScrapeOptions::DEFAULT_SIZE_CUTOFF)?;
    defaults.set_item("context", RefineOptions::DEFAULT_CONTEXT)?;
    defaults.set_item("snippets", Search::DEFAULT_SNIPPETS)?;
    defaults.set_item("damping", PageRank::DEFAULT_DAMPING)?;
    defaults.set_item("resolution", Leiden::DEFAULT_RESOLUTION)?;
    defaults.set_item("iterations", ForceAtlas2::DEFAULT_ITERATIONS)?;
    defaults.set_item("gravity", ForceAtlas2::DEFAULT_GRAVITY)?;
    defaults.set_item("scaling", ForceAtlas2::DEFAULT_SCALING)?;
    defaults.set_item("max_links", Projection::DEFAULT_MAX_LINKS)?;
    Ok(defaults)
}
