//! Between Arrow columns and the attributes of GEXF and GraphML.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int64Type};
use arrow_array::{ArrayRef, BooleanArray, Float64Array, Int64Array, LargeStringArray};
use arrow_cast::cast;
use arrow_schema::DataType;
use linkweave_linkgraph::formats::{Attribute, Document, LinkTable, Values, Writer};
use linkweave_linkgraph::{self as linkgraph, Progress};

use super::{Column, Network};
use crate::table::{Output, Table, as_text, open_file};
use crate::{Error, Job, Result};

pub(super) fn read(path: &Path, job: &Job) -> Result<Network> {
    let outcome = Document::read(open_file(path, job)?);
    job.progress().check()?;
    let document = outcome.map_err(|error| Error::from(error).in_file(path))?;
    let mut network = Network::from(document.graph);
    for (field, values) in document.nodes.into_iter().map(column) {
        network.set_attribute(field.as_ref().clone(), values)?;
    }
    match document.links {
        Some(table) => network.with_link_table(table.links, table.attributes.into_iter().map(column).collect()),
        None => Ok(network),
    }
}

fn column(Attribute { name, values }: Attribute) -> Column {
    let values: ArrayRef = match values {
        Values::Text(values) => Arc::new(LargeStringArray::from_iter(values)),
        Values::Integer(values) => Arc::new(Int64Array::from(values)),
        Values::Float(values) => Arc::new(Float64Array::from(values)),
        Values::Boolean(values) => Arc::new(BooleanArray::from(values)),
    };
    Table::field(&name, values)
}

/// Writes a network with `format`, which chooses GEXF or GraphML. `looks` are drawn, but are not attributes.
pub(super) fn write(
    network: &Network,
    looks: &[Column],
    path: &Path,
    format: impl FnOnce(Writer<'_>, &mut dyn Write) -> Result<(), linkgraph::Error>,
    job: &Job,
) -> Result<()> {
    let attributes = network.attributes.iter().map(attribute).collect::<Result<Vec<_>>>()?;
    let looks = looks.iter().map(attribute).collect::<Result<Vec<_>>>()?;
    let mut writer = Writer::new(&network.graph, &attributes).looks(&looks);
    let links;
    if let Some(own) = &network.link_attributes {
        let attributes = own.columns()?.iter().map(attribute).collect::<Result<_>>()?;
        links = LinkTable {
            links: own.links().collect(),
            attributes,
        };
        writer = writer.links(&links);
    }
    job.progress().begin(format!("writing {}", path.display()), "B", None)?;
    Output::file(path)?.fill(|output, _| {
        let outcome = format(
            writer,
            &mut ProgressWriter {
                output,
                progress: job.progress(),
            },
        );
        job.progress().check()?;
        outcome.map_err(|error| Error::from(error).in_file(path))
    })
}

fn attribute((field, array): &Column) -> Result<Attribute> {
    Ok(Attribute {
        name: field.name().clone(),
        values: values_of(array)?,
    })
}

fn values_of(array: &ArrayRef) -> Result<Values> {
    let data_type = array.data_type();
    // An integer that does not fit becomes a null in the cast. Such a column is written as text.
    if data_type.is_integer()
        && let Ok(integers) = cast(array, &DataType::Int64)
        && integers.null_count() == array.null_count()
    {
        return Ok(Values::Integer(integers.as_primitive::<Int64Type>().iter().collect()));
    }
    if *data_type == DataType::Boolean {
        return Ok(Values::Boolean(array.as_boolean().iter().collect()));
    }
    if data_type.is_floating() {
        let floats = cast(array, &DataType::Float64)?;
        return Ok(Values::Float(floats.as_primitive::<Float64Type>().iter().collect()));
    }
    let texts = as_text(array)?;
    Ok(Values::Text(
        texts
            .iter()
            .map(|text| (!text.is_empty()).then(|| text.to_owned()))
            .collect(),
    ))
}

/// A writer that counts its bytes as a job's progress, and fails once the job is cancelled.
struct ProgressWriter<'a> {
    output: &'a mut Output,
    progress: &'a Progress,
}

impl Write for ProgressWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.progress.advance(bytes.len() as u64).map_err(io::Error::other)?;
        self.output.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}
