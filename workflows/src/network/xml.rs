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
            &mut Counted {
                output,
                progress: job.progress(),
            },
        );
        job.progress().check()?;
        outcome.map_err(|error| Error::from(error).in_file(path))
    })
}

fn attribute((field, array): &Column) -> Result<Attribute> {
    let as_integers = || {
        cast(array, &DataType::Int64)
            .ok()
            .filter(|cast| cast.null_count() == array.null_count())
    };
    let values = match (
        array.data_type(),
        array.data_type().is_integer().then(as_integers).flatten(),
    ) {
        (_, Some(integers)) => Values::Integer(integers.as_primitive::<Int64Type>().iter().collect()),
        (DataType::Boolean, _) => Values::Boolean(array.as_boolean().iter().collect()),
        (float, _) if float.is_floating() => Values::Float(
            cast(array, &DataType::Float64)?
                .as_primitive::<Float64Type>()
                .iter()
                .collect(),
        ),
        _ => Values::Text(
            as_text(array)?
                .iter()
                .map(|text| (!text.is_empty()).then(|| text.to_owned()))
                .collect(),
        ),
    };
    Ok(Attribute {
        name: field.name().clone(),
        values,
    })
}

struct Counted<'a> {
    output: &'a mut Output,
    progress: &'a Progress,
}

impl Write for Counted<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.progress.advance(bytes.len() as u64).map_err(io::Error::other)?;
        self.output.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}
