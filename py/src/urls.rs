//! The functions of one URL, on one value and on a column.

use linkweave::lru;
use linkweave::urls::{self, UrlFunction};
use pyo3::prelude::*;
use pyo3_arrow::PyChunkedArray;

use crate::convert::{choice, column};
use crate::error::InputError;
use crate::run::{run_on_column, warn};

const MAX_QUOTED_CHARACTERS: usize = 100;

pub fn function(name: &str) -> PyResult<UrlFunction> {
    let functions = UrlFunction::ALL.map(|function| (function.name(), function));
    choice("the function", name, &functions)
}

/// Whether a text is one URL. If it holds several, this warns.
pub fn is_one_url(py: Python<'_>, text: &str) -> PyResult<bool> {
    if !urls::holds_several(text) {
        return Ok(true);
    }
    let warning = format!(
        "the text holds several URLs, and gives None: {}",
        urls::SEVERAL_URLS_ADVICE
    );
    warn(py, vec![warning])?;
    Ok(false)
}

fn unreadable(text: &str, error: lru::Error) -> PyErr {
    let start: String = text.chars().take(MAX_QUOTED_CHARACTERS).collect();
    InputError::new_err(format!("cannot read {start:?}: {error}"))
}

#[pyfunction]
pub fn map_value(py: Python<'_>, name: &str, text: &str) -> PyResult<Option<String>> {
    if !is_one_url(py, text)? {
        return Ok(None);
    }
    function(name)?.of(text).map_err(|error| unreadable(text, error))
}

#[pyfunction]
pub fn map_column(py: Python<'_>, name: &str, values: PyChunkedArray) -> PyResult<PyChunkedArray> {
    let function = function(name)?;
    column(run_on_column(py, values.chunks(), |job| {
        function.of_column(values.chunks(), job)
    })?)
}

#[pyfunction]
pub fn stems_of_value(py: Python<'_>, text: &str) -> PyResult<Option<Vec<String>>> {
    if !is_one_url(py, text)? {
        return Ok(None);
    }
    urls::stems(text).map(Some).map_err(|error| unreadable(text, error))
}

#[pyfunction]
pub fn has_known_suffix(text: &str) -> bool {
    lru::has_known_suffix(text)
}

#[pyfunction]
pub fn find_urls_in_value(text: &str) -> Vec<std::borrow::Cow<'_, str>> {
    lru::find_urls(text).collect()
}

#[pyfunction]
pub fn find_urls_in_column(py: Python<'_>, values: PyChunkedArray) -> PyResult<PyChunkedArray> {
    column(run_on_column(py, values.chunks(), |job| {
        urls::find_urls_in_column(values.chunks(), job)
    })?)
}

#[pyfunction]
pub fn stems_of_column(py: Python<'_>, values: PyChunkedArray) -> PyResult<PyChunkedArray> {
    column(run_on_column(py, values.chunks(), |job| {
        urls::stems_of_column(values.chunks(), job)
    })?)
}
