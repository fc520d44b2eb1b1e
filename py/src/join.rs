//! Entities, and joins by longest prefix.

use std::sync::Arc;

use linkweave::join::{self, EntityOptions, How, JoinOptions, OnConflict, Origin};
use linkweave::lru::Rules;
use pyo3::prelude::*;
use pyo3_arrow::{PyChunkedArray, PyTable};

use crate::convert::{Destination, Source, choice, column, table, with};
use crate::run::{run, run_on_column};
use crate::urls::{function, is_one_url};
use crate::wording;

#[pyclass(frozen, module = "linkweave._native")]
pub struct Entities(pub Arc<join::Entities>);

#[pymethods]
impl Entities {
    #[new]
    #[pyo3(signature = (source, *, prefix=None, id=None, sep=None, strict=false, ignore_case=false, merge_equal_rows=false, stored=false, given_prefixes=None))]
    #[expect(clippy::too_many_arguments, reason = "they are the keywords of the Python call")]
    fn new(
        py: Python<'_>,
        source: Source,
        prefix: Option<String>,
        id: Option<String>,
        sep: Option<String>,
        strict: bool,
        ignore_case: bool,
        merge_equal_rows: bool,
        stored: bool,
        given_prefixes: Option<Vec<String>>,
    ) -> PyResult<Self> {
        let mut options = EntityOptions::new()
            .rules(Rules::new().strict(strict).ignore_case(ignore_case))
            .merge_equal_rows(merge_equal_rows)
            .stored(stored);
        options = with(options, prefix, EntityOptions::prefix_column);
        options = with(options, id, EntityOptions::id_column);
        options = with(options, sep, EntityOptions::separator);
        options = with(options, given_prefixes, EntityOptions::given_prefixes);

        let input = source.into_input()?;
        let entities = run(py, |job| join::Entities::read(input, &options, job))?;
        Ok(Self(Arc::new(entities)))
    }

    fn find(&self, py: Python<'_>, url: &str) -> PyResult<Option<usize>> {
        if !is_one_url(py, url)? {
            return Ok(None);
        }
        Ok(self.0.matcher().find(url))
    }

    fn match_column(&self, py: Python<'_>, urls: PyChunkedArray) -> PyResult<PyChunkedArray> {
        column(run_on_column(py, urls.chunks(), |job| {
            self.0.match_column(urls.chunks(), job)
        })?)
    }

    fn rows(&self) -> PyResult<PyTable> {
        table(self.0.rows().clone().into())
    }

    fn conflicts(&self) -> Vec<(String, Vec<u32>)> {
        self.0
            .matcher()
            .conflicts()
            .map(|conflict| (conflict.prefix.clone(), conflict.entities.clone()))
            .collect()
    }

    fn describe_rows_merged(&self) -> Option<String> {
        self.0.merged_rows_warning().as_ref().map(wording::of_warning)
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

#[pyclass(frozen, module = "linkweave._native")]
pub struct Join(join::Join);

#[pymethods]
impl Join {
    /// With no entities, it only adds the functions' columns.
    #[new]
    #[pyo3(signature = (
        entities, *, urls=None, how="inner", on_conflict="all", keep=None, left_prefix="", right_prefix="",
        suffix="_right", in_text=false, reason=false, functions=None,
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are the keywords of the Python call")]
    fn new(
        py: Python<'_>,
        entities: Option<&Entities>,
        urls: Option<Vec<String>>,
        how: &str,
        on_conflict: &str,
        keep: Option<Vec<String>>,
        left_prefix: &str,
        right_prefix: &str,
        suffix: &str,
        in_text: bool,
        reason: bool,
        functions: Option<Vec<String>>,
    ) -> PyResult<Self> {
        let hows = [
            ("inner", How::Inner),
            ("left", How::Left),
            ("semi", How::Semi),
            ("anti", How::Anti),
        ];
        let policies = [
            ("all", OnConflict::All),
            ("first", OnConflict::First),
            ("error", OnConflict::Error),
        ];
        let functions: PyResult<Vec<_>> = functions.iter().flatten().map(|name| function(name)).collect();
        let mut options = JoinOptions::new()
            .in_text(in_text)
            .reason(reason)
            .functions(functions?)
            .how(choice("how", how, &hows)?)
            .on_conflict(choice("on_conflict", on_conflict, &policies)?)
            .left_prefix(left_prefix)
            .right_prefix(right_prefix)
            .suffix(suffix);
        options = with(options, keep, JoinOptions::keep);
        if let Some([first, others @ ..]) = urls.as_deref() {
            options = options.url_column(first).more_url_columns(others);
        }

        let join = run(py, |job| match entities {
            Some(entities) => join::Join::new(entities.0.clone(), options, job),
            None => join::Join::without_entities(options, job),
        });
        join.map(Self)
    }

    fn plan(&self, py: Python<'_>, urls: Source) -> PyResult<Plan> {
        let input = urls.into_input()?;
        run(py, |job| self.0.plan(input, job)).map(Plan)
    }

    fn table(&self, py: Python<'_>, urls: Source) -> PyResult<(PyTable, Counts)> {
        let input = urls.into_input()?;
        let (joined, counts) = run(py, |job| self.0.table(input, job))?;
        Ok((table(joined)?, Counts(counts)))
    }

    fn write(&self, py: Python<'_>, urls: Source, to: Destination) -> PyResult<Counts> {
        let input = urls.into_input()?;
        run(py, |job| self.0.write_to(input, to.open()?, job)).map(Counts)
    }

    fn count_by(&self, py: Python<'_>, urls: Source, names: Vec<String>) -> PyResult<(PyTable, Counts)> {
        let input = urls.into_input()?;
        let (frequencies, counts) = run(py, |job| self.0.count_by(input, &names, job))?;
        Ok((table(frequencies)?, Counts(counts)))
    }

    fn write_count_by(&self, py: Python<'_>, urls: Source, names: Vec<String>, to: Destination) -> PyResult<Counts> {
        let input = urls.into_input()?;
        run(py, |job| self.0.write_count_by(input, &names, to.open()?, job)).map(Counts)
    }

    fn unmatched(&self, py: Python<'_>, urls: Source, top: Option<usize>) -> PyResult<PyTable> {
        let input = urls.into_input()?;
        table(run(py, |job| self.0.unmatched(input, top, job))?)
    }
}

#[pyclass(frozen, module = "linkweave._native")]
pub struct Plan(join::Plan);

#[pymethods]
impl Plan {
    /// Each column's name, its origin, and its position there. The origin is `left`, `right`, or the name of a column of
    /// [`positions`](Self::positions). The origin `cell` is a left column, which the column `url` replaces if there is one.
    fn columns(&self) -> Vec<(&str, &'static str, usize)> {
        let described = |(name, origin)| match origin {
            Origin::Left(column) => (name, "left", column),
            Origin::Cell(column) => (name, "cell", column),
            Origin::Right(column) => (name, "right", column),
            Origin::Function(function) => (name, function.name(), 0),
            Origin::Reason => (name, "reason", 0),
            _ => (name, "url", 0),
        };
        self.0.columns().map(described).collect()
    }

    fn source_columns(&self) -> Vec<usize> {
        self.0.source_columns()
    }

    fn positions(&self, py: Python<'_>, urls: Source) -> PyResult<(PyTable, Counts)> {
        let input = urls.into_input()?;
        let (positions, counts) = run(py, |job| self.0.positions(input, job))?;
        Ok((table(positions)?, Counts(counts)))
    }
}

/// What became of a table's URLs. As a string, it says so in one line.
#[pyclass(frozen, module = "linkweave._native")]
pub struct Counts(join::Counts);

#[pymethods]
impl Counts {
    fn __str__(&self) -> String {
        self.0.to_string()
    }

    /// The same, where nothing was to be matched.
    fn without_matches(&self) -> String {
        self.0.reading_summary().to_string()
    }
}
