//! Darwin Core archives.

use std::path::PathBuf;

use linkweave::linkgraph::dwca::{LinkOptions, Part};
use linkweave::network::{self, ArchiveShare};
use pyo3::prelude::*;
use pyo3_arrow::PyTable;

use crate::convert::{Destination, table};
use crate::links::LinkColumns;
use crate::run::run;
use crate::stream::Stream;

#[pyfunction]
pub fn is_archive(py: Python<'_>, path: PathBuf, columns: LinkColumns) -> PyResult<bool> {
    run(py, |job| Ok(network::is_archive(&path, &columns.into(), job)))
}

/// `linkweave.dwca.Terms`.
#[derive(FromPyObject)]
pub struct Terms {
    terms: Option<Vec<String>>,
    term_as_rel: bool,
    qualify_codes: bool,
}

impl From<Terms> for LinkOptions {
    fn from(given: Terms) -> Self {
        let options = Self::new()
            .term_as_relation(given.term_as_rel)
            .qualify_codes(given.qualify_codes);
        match given.terms {
            Some(terms) => options.terms(terms),
            None => options,
        }
    }
}

/// The fields of `linkweave.spark.reading.Share`: an `ArchiveShare` that can be pickled.
#[derive(FromPyObject, IntoPyObject)]
pub struct Share {
    path: PathBuf,
    name: String,
    has_others: bool,
    /// The table, the file, the first byte and the end.
    part: Option<(usize, usize, u64, u64)>,
    may_repeat: bool,
}

impl From<ArchiveShare> for Share {
    fn from(share: ArchiveShare) -> Self {
        Self {
            path: share.path,
            name: share.name,
            has_others: share.has_others,
            part: share.part.map(|part| (part.table, part.file, part.start, part.end)),
            may_repeat: share.may_repeat,
        }
    }
}

impl From<Share> for ArchiveShare {
    fn from(share: Share) -> Self {
        let part = share.part.map(|(table, file, start, end)| Part {
            table,
            file,
            start,
            end,
        });
        Self {
            path: share.path,
            name: share.name,
            has_others: share.has_others,
            part,
            may_repeat: share.may_repeat,
        }
    }
}

#[pyfunction]
pub fn archive_batches(share: Share, terms: Terms) -> PyResult<Stream> {
    Stream::of(move |job, emit| {
        let archives = network::Archives::of_share(share.into(), terms.into())?;
        archives.batches(job, emit)?;
        Ok(())
    })
}

#[pyclass(frozen, module = "linkweave._native")]
pub struct Archives(pub network::Archives);

#[pymethods]
impl Archives {
    #[new]
    fn new(py: Python<'_>, paths: Vec<PathBuf>, terms: Terms) -> PyResult<Self> {
        run(py, |job| network::Archives::open(&paths, terms.into(), job)).map(Self)
    }

    fn shares(&self, py: Python<'_>, bytes: u64) -> PyResult<Vec<Share>> {
        let shares = run(py, |_| self.0.shares(bytes))?;
        Ok(shares.into_iter().map(Share::from).collect())
    }

    fn table(&self, py: Python<'_>) -> PyResult<PyTable> {
        let (links, _counts) = run(py, |job| self.0.table(job))?;
        table(links)
    }

    /// Returns the counts, in words.
    fn write(&self, py: Python<'_>, to: Destination) -> PyResult<String> {
        run(py, |job| Ok(self.0.write(to.open()?, job)?.to_string()))
    }
}
