use std::path::PathBuf;
use std::sync::Arc;

use linkweave::join::{self, EntityOptions, How, JoinOptions, OnConflict};
use linkweave::lru::Rules;
use pyo3::prelude::*;
use pyo3_arrow::{PyChunkedArray, PyTable};

use crate::convert::{Source, choice, column, output, table};
use crate::run::run;

#[pyclass(frozen, module = "linkweave._native")]
pub struct Entities(pub Arc<join::Entities>);

#[pymethods]
impl Entities {
    #[new]
    #[pyo3(signature = (source, *, prefix=None, id=None, sep=None, strict=false, ignore_case=false, merge_equal_rows=false, keep_index_files=false))]
    #[expect(clippy::too_many_arguments)]
    fn new(
        py: Python<'_>,
        source: Source,
        prefix: Option<String>,
        id: Option<String>,
        sep: Option<String>,
        strict: bool,
        ignore_case: bool,
        merge_equal_rows: bool,
        keep_index_files: bool,
    ) -> PyResult<Self> {
        let options = EntityOptions {
            prefix_column: prefix,
            id_column: id,
            merge_equal_rows,
            keep_index_files,
            separator: sep,
            rules: Rules { strict, ignore_case },
        };
        let input = source.into_input()?;
        Ok(Self(Arc::new(run(py, |job| join::Entities::read(input, &options, job))?)))
    }

    fn find(&self, url: &str) -> Option<usize> {
        self.0.matcher().find(url)
    }

    fn match_column(&self, py: Python<'_>, urls: PyChunkedArray) -> PyResult<PyChunkedArray> {
        column(run(py, |job| self.0.match_column(urls.chunks(), job))?)
    }

    fn rows(&self) -> PyResult<PyTable> {
        table(self.0.rows().clone().into())
    }

    fn conflicts(&self) -> Vec<(String, Vec<u32>)> {
        self.0.matcher().conflicts().map(|conflict| (conflict.prefix.clone(), conflict.entities.clone())).collect()
    }

    fn describe_rows_merged(&self) -> Option<String> {
        self.0.describe_rows_merged()
    }

    fn entity_of_rows(&self) -> &[u32] {
        self.0.entity_of_rows()
    }

    fn first_rows(&self) -> &[u32] {
        self.0.first_rows()
    }

    /// The positions of the prefix column and of the id column.
    fn key_columns(&self) -> (usize, Option<usize>) {
        (self.0.prefix_column(), self.0.id_column())
    }

    fn __len__(&self) -> usize {
        self.0.first_rows().len()
    }
}

/// Methods that read URLs also return the join's counts, in words.
#[pyclass(frozen, module = "linkweave._native")]
pub struct Join(join::Join);

#[pymethods]
impl Join {
    #[new]
    #[pyo3(signature = (entities, *, url=None, how="inner", on_conflict="all", keep=None, left_prefix="", right_prefix="", suffix="_right"))]
    #[expect(clippy::too_many_arguments)]
    fn new(
        py: Python<'_>,
        entities: &Entities,
        url: Option<String>,
        how: &str,
        on_conflict: &str,
        keep: Option<Vec<String>>,
        left_prefix: &str,
        right_prefix: &str,
        suffix: &str,
    ) -> PyResult<Self> {
        let hows = [("inner", How::Inner), ("left", How::Left), ("semi", How::Semi), ("anti", How::Anti)];
        let policies = [("all", OnConflict::All), ("first", OnConflict::First), ("error", OnConflict::Error)];
        let options = JoinOptions {
            url_column: url,
            how: choice("how", how, &hows)?,
            on_conflict: choice("on_conflict", on_conflict, &policies)?,
            keep,
            left_prefix: left_prefix.into(),
            right_prefix: right_prefix.into(),
            suffix: suffix.into(),
        };
        run(py, |job| join::Join::new(entities.0.clone(), options, job)).map(Self)
    }

    fn right_columns(&self) -> &[usize] {
        self.0.right_columns()
    }

    fn column_names(&self, left: Vec<String>) -> Vec<String> {
        self.0.column_names(&left)
    }

    fn url_column(&self, py: Python<'_>, urls: Source) -> PyResult<usize> {
        let input = urls.into_input()?;
        run(py, |job| self.0.url_column(input, job))
    }

    fn table(&self, py: Python<'_>, urls: Source) -> PyResult<(PyTable, String)> {
        let input = urls.into_input()?;
        let (joined, counts) = run(py, |job| self.0.table(input, job))?;
        Ok((table(joined)?, counts.to_string()))
    }

    fn positions(&self, py: Python<'_>, urls: Source) -> PyResult<(PyTable, String)> {
        let input = urls.into_input()?;
        let (positions, counts) = run(py, |job| self.0.positions(input, job))?;
        Ok((table(positions)?, counts.to_string()))
    }

    fn write(&self, py: Python<'_>, urls: Source, path: Option<PathBuf>) -> PyResult<String> {
        let input = urls.into_input()?;
        run(py, |job| Ok(output(path)?.fill(|out, delimiter| self.0.write(input, out, delimiter, job))?.to_string()))
    }

    fn count_by(&self, py: Python<'_>, urls: Source, name: &str) -> PyResult<(PyTable, String)> {
        let input = urls.into_input()?;
        let (frequencies, counts) = run(py, |job| self.0.count_by(input, name, job))?;
        Ok((table(frequencies)?, counts.to_string()))
    }

    fn write_count_by(&self, py: Python<'_>, urls: Source, name: &str, path: Option<PathBuf>) -> PyResult<String> {
        let input = urls.into_input()?;
        run(py, |job| {
            output(path)?.fill(|out, delimiter| {
                let (frequencies, counts) = self.0.count_by(input, name, job)?;
                frequencies.write(out, delimiter).map(|()| counts.to_string())
            })
        })
    }
}
