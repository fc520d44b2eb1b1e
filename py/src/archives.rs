use std::path::PathBuf;

use linkweave::linkgraph::dwca::{LinkOptions, Part};
use linkweave::network::{self, ArchiveShare};
use pyo3::prelude::*;
use pyo3_arrow::PyTable;

use crate::convert::LinkColumns;
use crate::convert::{Destination, table};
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
    fn from(
        Terms {
            terms,
            term_as_rel,
            qualify_codes,
        }: Terms,
    ) -> Self {
        terms
            .into_iter()
            .fold(Self::new(), Self::terms)
            .term_as_relation(term_as_rel)
            .qualify_codes(qualify_codes)
    }
}

/// An `ArchiveShare`, as something that can be pickled.
type Share = (PathBuf, String, bool, Option<(usize, usize, u64, u64)>, bool);

#[pyfunction]
pub fn archive_batches(share: Share, terms: Terms) -> PyResult<Stream> {
    let (path, name, has_others, part, may_repeat) = share;
    let share = ArchiveShare {
        path,
        name,
        has_others,
        part: part.map(|(table, file, start, end)| Part {
            table,
            file,
            start,
            end,
        }),
        may_repeat,
    };
    Stream::of(move |job, emit| {
        network::Archives::of_share(share, terms.into())?
            .batches(job, emit)
            .map(drop)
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
        let plain = |ArchiveShare {
                         path,
                         name,
                         has_others,
                         part,
                         may_repeat,
                     }| {
            (
                path,
                name,
                has_others,
                part.map(
                    |Part {
                         table,
                         file,
                         start,
                         end,
                     }| (table, file, start, end),
                ),
                may_repeat,
            )
        };
        Ok(run(py, |_| self.0.shares(bytes))?.into_iter().map(plain).collect())
    }

    fn table(&self, py: Python<'_>) -> PyResult<PyTable> {
        table(run(py, |job| self.0.table(job))?.0)
    }

    /// Returns the counts, in words.
    fn write(&self, py: Python<'_>, to: Destination) -> PyResult<String> {
        run(py, |job| Ok(self.0.write(to.open()?, job)?.to_string()))
    }
}
