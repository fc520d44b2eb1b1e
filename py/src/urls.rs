use linkweave::lru;
use linkweave::urls::{self, UrlFunction};
use pyo3::prelude::*;
use pyo3_arrow::PyChunkedArray;

use crate::convert::{choice, column};
use crate::error::InputError;
use crate::run::run;

fn function(name: &str) -> PyResult<UrlFunction> {
    use UrlFunction::*;
    choice(
        "the function",
        name,
        &[("to_lru", ToLru), ("from_lru", FromLru), ("normalize", Normalize), ("domain", Domain)],
    )
}

fn unreadable(text: &str, error: lru::Error) -> PyErr {
    InputError::new_err(format!("cannot read {:?}: {error}", text.chars().take(100).collect::<String>()))
}

#[pyfunction]
pub fn map_value(name: &str, text: &str) -> PyResult<Option<String>> {
    function(name)?.of(text).map_err(|error| unreadable(text, error))
}

#[pyfunction]
pub fn map_column(py: Python<'_>, name: &str, values: PyChunkedArray) -> PyResult<PyChunkedArray> {
    let function = function(name)?;
    column(run(py, |job| function.of_column(values.chunks(), job))?)
}

#[pyfunction]
pub fn stems_of_value(text: &str) -> PyResult<Vec<String>> {
    urls::stems(text).map_err(|error| unreadable(text, error))
}

#[pyfunction]
pub fn stems_of_column(py: Python<'_>, values: PyChunkedArray) -> PyResult<PyChunkedArray> {
    column(run(py, |job| urls::stems_of_column(values.chunks(), job))?)
}
