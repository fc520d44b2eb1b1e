//! Tables, columns and choices, between Python's forms and Rust's.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::builder::LargeStringBuilder;
use arrow_array::{ArrayRef, LargeStringArray};
use linkweave::table::{ColumnType, Input, Output, Quoting, Table, TextOptions, Types};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};
use pyo3_arrow::input::AnyRecordBatch;
use pyo3_arrow::{PyChunkedArray, PyTable};

use crate::error::{LinkweaveError, exception};
use crate::run::run;

/// `linkweave._tables.Source`. With no paths, frame or texts, it is standard input.
#[derive(FromPyObject)]
pub struct Source {
    name: String,
    paths: Option<Vec<PathBuf>>,
    frame: Option<AnyRecordBatch>,
    texts: Option<Vec<String>>,
    delimiter: Option<u8>,
    encoding: Option<String>,
    header: bool,
    quoting: Option<String>,
    records: Option<String>,
    types: Option<GivenTypes>,
}

#[derive(FromPyObject)]
enum GivenTypes {
    Word(String),
    Columns(Vec<(String, String)>),
}

impl GivenTypes {
    fn convert(self) -> PyResult<Types> {
        const NAMES: [(&str, ColumnType); 6] = [
            ("text", ColumnType::Text),
            ("int", ColumnType::Integer),
            ("float", ColumnType::Float),
            ("bool", ColumnType::Boolean),
            ("date", ColumnType::Date),
            ("datetime", ColumnType::DateTime),
        ];
        match self {
            Self::Word(word) => {
                choice("types, unless it is a dict,", &word, &[("infer", ())])?;
                Ok(Types::Infer)
            }
            Self::Columns(columns) => {
                let mut types = Vec::new();
                for (column, name) in columns {
                    types.push((column, choice("a column's type", &name, &NAMES)?));
                }
                Ok(Types::Given(types))
            }
        }
    }
}

impl Source {
    pub fn into_input(self) -> PyResult<Input> {
        const QUOTINGS: [(&str, Quoting); 3] = [
            ("double", Quoting::Double),
            ("backslash", Quoting::Backslash),
            ("none", Quoting::None),
        ];
        let input = if let Some(paths) = self.paths {
            Input::paths(paths)
        } else if let Some(frame) = self.frame {
            Input::batches(self.name, frame.into_reader()?)
        } else if let Some(texts) = self.texts {
            let column: ArrayRef = Arc::new(LargeStringArray::from(texts));
            Input::table(self.name, Table::from_columns([("url", column)]).map_err(exception)?)
        } else {
            Input::stdin()
        };

        let mut options = TextOptions::new().no_header(!self.header);
        options = with(options, self.delimiter, TextOptions::delimiter);
        options = with(options, self.encoding, TextOptions::encoding);
        options = with(options, self.records, TextOptions::records);
        if let Some(name) = self.quoting {
            options = options.quoting(choice("quoting", &name, &QUOTINGS)?);
        }
        if let Some(types) = self.types {
            options = options.types(types.convert()?);
        }
        Ok(input.with_options(options))
    }
}

/// `linkweave._tables.Destination`. With no path, it is standard output.
#[derive(FromPyObject)]
pub struct Destination {
    path: Option<PathBuf>,
    excel: bool,
}

impl Destination {
    pub fn open(self) -> linkweave::Result<Output> {
        let output = match self.path {
            Some(path) => Output::file(path)?,
            None => Output::stdout(),
        };
        if self.excel { output.for_excel() } else { Ok(output) }
    }
}

#[pyfunction]
pub fn is_delimited(path: PathBuf) -> bool {
    Output::is_delimited(&path)
}

#[pyfunction]
pub fn is_table_name(name: &str) -> bool {
    linkweave::table::is_table_name(name)
}

#[pyfunction]
pub fn read_table(py: Python<'_>, source: Source) -> PyResult<PyTable> {
    let input = source.into_input()?;
    table(run(py, |job| input.load(job))?)
}

#[pyfunction]
pub fn check_output(path: PathBuf) -> PyResult<()> {
    Output::check(&path).map_err(exception)
}

#[pyfunction]
pub fn check_not_among(path: PathBuf, source: Source) -> PyResult<()> {
    source.into_input()?.check_output(&path).map_err(exception)
}

/// A name beside a file's that no file has, with a label before its ending.
#[pyfunction]
pub fn unused_name(path: PathBuf, label: &str) -> OsString {
    linkweave::table::unused_name(&path, label).into()
}

/// The text with its control characters spelt out.
#[pyfunction]
pub fn printable(text: &Bound<'_, PyString>) -> String {
    linkweave::table::printable(&text.to_string_lossy()).into_owned()
}

/// Writes a result for a command, with no cell that a spreadsheet would run.
#[pyfunction]
pub fn write_table(py: Python<'_>, source: Source, to: Destination) -> PyResult<()> {
    let input = source.into_input()?;
    run(py, |job| {
        to.open()?.with_formulas_as_text().write_table(&input.load(job)?)
    })
}

/// Writes a stream of batches as it is, in constant memory.
#[pyfunction]
pub fn write_batches(py: Python<'_>, batches: AnyRecordBatch, to: Destination) -> PyResult<()> {
    let batches = batches.into_reader()?;
    run(py, |job| {
        let schema = batches.schema();
        let checked = batches.map(|batch| {
            job.progress().check()?;
            Ok(batch?)
        });
        to.open()?.write_batches(&schema, checked)
    })
}

/// Writes a file whole or not at all.
#[pyfunction]
pub fn write_text(py: Python<'_>, text: &str, path: PathBuf) -> PyResult<()> {
    run(py, |_| Output::plain_file(&path)?.write_whole(text.as_bytes()))
}

/// A list as a column, if it has nothing but texts and `None`.
#[pyfunction]
pub fn text_column(cells: &Bound<'_, PyList>) -> PyResult<Option<PyChunkedArray>> {
    let mut texts = LargeStringBuilder::with_capacity(cells.len(), 64 * cells.len());
    for cell in cells {
        match cell.cast_exact::<PyString>().map(|text| text.to_str()) {
            Ok(Ok(text)) => texts.append_value(text),
            _ if cell.is_none() => texts.append_null(),
            _ => return Ok(None),
        }
    }
    column(vec![Arc::new(texts.finish())]).map(Some)
}

pub fn table(table: Table) -> PyResult<PyTable> {
    PyTable::try_new(table.batches, table.schema)
}

pub fn column(chunks: Vec<ArrayRef>) -> PyResult<PyChunkedArray> {
    Ok(PyChunkedArray::from_array_refs(chunks)?)
}

/// The value that a keyword argument names.
pub fn choice<T: Copy>(argument: &str, given: &str, choices: &[(&str, T)]) -> PyResult<T> {
    for &(name, value) in choices {
        if name == given {
            return Ok(value);
        }
    }
    let names: Vec<_> = choices.iter().map(|(name, _)| format!("{name:?}")).collect();
    let message = format!("{argument} must be one of {}, not {given:?}", names.join(", "));
    Err(LinkweaveError::new_err(message))
}

/// Calls a builder's method if there is a value for it.
pub fn with<B, T>(builder: B, value: Option<T>, set: impl FnOnce(B, T) -> B) -> B {
    match value {
        Some(value) => set(builder, value),
        None => builder,
    }
}
