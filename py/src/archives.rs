use std::path::PathBuf;

use linkweave::linkgraph::dwca::{Archive, LinkOptions};
use linkweave::network;
use pyo3::prelude::*;
use pyo3_arrow::PyTable;

use crate::convert::{output, table};
use crate::run::run;

#[pyfunction]
pub fn is_archive(path: PathBuf) -> bool {
    Archive::is_archive(&path)
}

#[pyclass(frozen, module = "linkweave._native")]
pub struct Archives(pub network::Archives);

#[pymethods]
impl Archives {
    #[new]
    #[pyo3(signature = (paths, *, terms=None, term_as_rel=false, qualify_codes=false))]
    fn new(
        py: Python<'_>,
        paths: Vec<PathBuf>,
        terms: Option<Vec<String>>,
        term_as_rel: bool,
        qualify_codes: bool,
    ) -> PyResult<Self> {
        let options = terms.into_iter().fold(LinkOptions::new(), LinkOptions::terms);
        let options = options.term_as_relation(term_as_rel).qualify_codes(qualify_codes);
        run(py, |job| network::Archives::open(&paths, options, job)).map(Self)
    }

    fn table(&self, py: Python<'_>) -> PyResult<PyTable> {
        table(run(py, |job| self.0.table(job))?.0)
    }

    /// Returns the counts, in words.
    fn write(&self, py: Python<'_>, path: Option<PathBuf>) -> PyResult<String> {
        run(py, |job| Ok(output(path)?.fill(|out, delimiter| self.0.write(out, delimiter, job))?.to_string()))
    }
}
