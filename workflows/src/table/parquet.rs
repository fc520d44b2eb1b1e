//! Parquet files.

use std::fs::File;
use std::io::Write;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, FieldRef, Schema, SchemaRef};
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;

use super::Output;
use super::input::Batches;
use crate::{Error, Result};

/// A group of rows stays in memory until it is whole.
const ROW_GROUP_BYTES: usize = 32 << 20;

pub(super) fn batches(file: File) -> Result<Batches, ParquetError> {
    Ok(Box::new(ParquetRecordBatchReaderBuilder::try_new(file)?.with_batch_size(1 << 14).build()?))
}

/// It takes batches [`without_views`].
pub(super) fn writer<W: Write + Send>(out: W, schema: &Schema) -> Result<ArrowWriter<W>> {
    let properties =
        WriterProperties::builder().set_compression(Compression::SNAPPY).set_max_row_group_bytes(Some(ROW_GROUP_BYTES));
    ArrowWriter::try_new(out, plain_schema(schema), Some(properties.build())).map_err(write_error)
}

/// A file records its Arrow types, and pandas cannot read polars' views of text inside a list.
pub(super) fn without_views(batch: &RecordBatch) -> Result<RecordBatch> {
    let schema = plain_schema(&batch.schema());
    let mut arrays = Vec::new();
    for (array, field) in batch.columns().iter().zip(schema.fields()) {
        arrays.push(arrow_cast::cast(array, field.data_type())?);
    }
    Ok(RecordBatch::try_new(schema, arrays)?)
}

fn plain_schema(schema: &Schema) -> SchemaRef {
    Arc::new(Schema::new(schema.fields().iter().map(plain_field).collect::<Vec<_>>()))
}

fn plain_field(field: &FieldRef) -> FieldRef {
    Arc::new(field.as_ref().clone().with_data_type(plain_type(field.data_type())))
}

fn plain_type(data_type: &DataType) -> DataType {
    match data_type {
        DataType::Utf8View => DataType::LargeUtf8,
        DataType::BinaryView => DataType::LargeBinary,
        DataType::List(item) => DataType::List(plain_field(item)),
        DataType::LargeList(item) => DataType::LargeList(plain_field(item)),
        DataType::FixedSizeList(item, length) => DataType::FixedSizeList(plain_field(item), *length),
        DataType::Struct(fields) => DataType::Struct(fields.iter().map(plain_field).collect()),
        DataType::Dictionary(keys, values) => DataType::Dictionary(keys.clone(), Box::new(plain_type(values))),
        other => other.clone(),
    }
}

pub(super) fn write_error(error: ParquetError) -> Error {
    let cause = match error {
        ParquetError::External(cause) => match cause.downcast() {
            Ok(cause) => return Output::failure(*cause),
            Err(cause) => cause.to_string(),
        },
        other => other.to_string(),
    };
    Error::Argument(format!("cannot write Parquet: {cause}"))
}
