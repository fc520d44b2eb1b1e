//! Archive files, as tables and as networks.

use std::path::PathBuf;

use linkweave::warc::{self, GraphOptions, Grouping, Rows};
use pyo3::prelude::*;
use pyo3_arrow::PyTable;

use crate::convert::{Destination, table, with};
use crate::corpus::{link_place, system_time};
use crate::error::LinkweaveError;
use crate::join::Entities;
use crate::network::Network;
use crate::options::max_bytes;
use crate::run::run;
use crate::stream::Stream;

#[pyfunction]
pub fn is_archive_name(name: &str) -> bool {
    linkweave::pages::is_archive_name(name)
}

/// The links of one file, whose revisits may have their originals in the others.
#[pyfunction]
pub fn warc_link_batches(path: PathBuf, others: Vec<PathBuf>, limit: usize) -> PyResult<Stream> {
    Stream::of(move |job, emit| {
        let files = warc::WarcFiles::open(&[path], job)?
            .max_bytes(limit)
            .with_originals_in(others);
        files.batches(Rows::Links, job, emit)?;
        Ok(())
    })
}

#[derive(FromPyObject)]
enum GroupBy<'py> {
    Name(String),
    Entities(Bound<'py, Entities>),
}

#[pyclass(frozen, module = "linkweave._native")]
pub struct WarcFiles(pub warc::WarcFiles);

#[pymethods]
impl WarcFiles {
    #[new]
    fn new(paths: Vec<PathBuf>, limit: &Bound<'_, PyAny>) -> PyResult<Self> {
        let bytes = max_bytes(limit)?;
        run(limit.py(), |job| {
            Ok(warc::WarcFiles::open(&paths, job)?.max_bytes(bytes))
        })
        .map(Self)
    }

    fn paths(&self) -> Vec<PathBuf> {
        self.0.archive_files().paths().to_vec()
    }

    fn table(&self, py: Python<'_>, links: bool, text: bool) -> PyResult<PyTable> {
        table(run(py, |job| self.0.table(rows(links, text), job))?)
    }

    /// Returns the counts, in words.
    fn write(&self, py: Python<'_>, links: bool, text: bool, to: Destination) -> PyResult<String> {
        run(py, |job| {
            let output = to.open()?.with_formulas_as_text();
            Ok(self.0.write(rows(links, text), output, job)?.to_string())
        })
    }

    /// Also returns how many links were dropped.
    fn network(
        &self,
        py: Python<'_>,
        group_by: GroupBy<'_>,
        since: Option<u64>,
        until: Option<u64>,
        links: &str,
    ) -> PyResult<(Network, u64)> {
        let grouping = match &group_by {
            GroupBy::Entities(entities) => Grouping::Entities(&entities.get().0),
            GroupBy::Name(name) if name == "actor" => Grouping::Actor,
            GroupBy::Name(name) if name == "domain" => Grouping::Domain,
            GroupBy::Name(name) => {
                let message = format!(r#"group_by must be "actor", "domain" or a Matcher, not {name:?}"#);
                return Err(LinkweaveError::new_err(message));
            }
        };
        let mut options = GraphOptions::new();
        options = with(options, since.map(system_time), GraphOptions::since);
        options = with(options, until.map(system_time), GraphOptions::until);
        options = with(options, link_place(links)?, GraphOptions::place);
        let (network, dropped) = run(py, |job| self.0.network(grouping, options, job))?;
        Ok((Network(network), dropped))
    }
}

fn rows(links: bool, text: bool) -> Rows {
    match (links, text) {
        (true, _) => Rows::Links,
        (false, true) => Rows::PagesWithText,
        (false, false) => Rows::Pages,
    }
}
