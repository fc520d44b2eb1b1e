//! Tables, columns and choices, between Python's forms and Rust's.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use arrow_array::builder::LargeStringBuilder;
use arrow_array::{ArrayRef, LargeStringArray};
use linkweave::network::LinkOptions;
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
        use ColumnType::*;
        let names = [
            ("text", Text),
            ("int", Integer),
            ("float", Float),
            ("bool", Boolean),
            ("date", Date),
            ("datetime", DateTime),
        ];
        match self {
            Self::Word(word) => choice("types, unless it is a dict,", &word, &[("infer", ())]).map(|()| Types::Infer),
            Self::Columns(columns) => {
                let typed = |(column, name): (String, String)| Ok((column, choice("a column's type", &name, &names)?));
                Ok(Types::Given(columns.into_iter().map(typed).collect::<PyResult<_>>()?))
            }
        }
    }
}

impl Source {
    pub fn into_input(self) -> PyResult<Input> {
        let input = match (self.paths, self.frame, self.texts) {
            (Some(paths), ..) => Input::paths(paths),
            (_, Some(frame), _) => Input::batches(self.name, frame.into_reader()?),
            (.., Some(texts)) => {
                let column: ArrayRef = Arc::new(LargeStringArray::from(texts));
                Input::table(self.name, Table::from_columns([("url", column)]).map_err(exception)?)
            }
            _ => Input::stdin(),
        };
        let quotings = [
            ("double", Quoting::Double),
            ("backslash", Quoting::Backslash),
            ("none", Quoting::None),
        ];
        Ok(input.with_options(TextOptions {
            delimiter: self.delimiter,
            encoding: self.encoding,
            no_header: !self.header,
            quoting: self
                .quoting
                .map(|name| choice("quoting", &name, &quotings))
                .transpose()?,
            records: self.records,
            types: self.types.map(GivenTypes::convert).transpose()?,
        }))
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
        let output = self
            .path
            .map_or_else(|| Ok(Output::stdout()), |path| Output::file(&path))?;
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
        let (schema, checked) = (
            batches.schema(),
            batches.map(|batch| Ok(job.progress().check().map(|()| batch)??)),
        );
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
    choices
        .iter()
        .find(|(name, _)| *name == given)
        .map(|&(_, value)| value)
        .ok_or_else(|| {
            let names: Vec<_> = choices.iter().map(|(name, _)| format!("{name:?}")).collect();
            LinkweaveError::new_err(format!("{argument} must be one of {}, not {given:?}", names.join(", ")))
        })
}

/// `linkweave.graph.LinkColumns`.
#[derive(FromPyObject)]
pub struct LinkColumns {
    source: Option<String>,
    target: Option<String>,
    weight: Option<String>,
    ignore_weights: bool,
    relations: Option<Vec<String>>,
    ignore_types: bool,
    keep: Vec<String>,
    allow_negative: bool,
}

impl From<LinkColumns> for LinkOptions {
    fn from(columns: LinkColumns) -> Self {
        let LinkColumns {
            source,
            target,
            weight,
            ignore_weights,
            relations,
            ignore_types,
            keep,
            allow_negative,
        } = columns;
        Self {
            source,
            target,
            weight,
            ignore_weights,
            relations,
            ignore_types,
            keep,
            keep_all: false,
            allow_negative,
        }
    }
}
