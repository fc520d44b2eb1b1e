//! Parquet files.

use std::fs::File;
use std::io::Write;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_array::cast::AsArray;
use arrow_schema::{DataType, FieldRef, Schema, SchemaRef};
use arrow_select::dictionary::garbage_collect_any_dictionary;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::arrow::arrow_writer::{ArrowColumnChunk, ArrowColumnWriter, ArrowRowGroupWriterFactory, compute_leaves};
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;

use super::background::Background;
use super::bytes::{Batches, write_failure};
use crate::{ArgumentFault, Error, Result};

const READ_BATCH_ROWS: usize = 1 << 14;
/// A group of rows stays in memory until it is whole.
const GROUP_BYTES: usize = 32 << 20;
const GROUP_ROWS: usize = 1 << 20;

pub(super) fn batches(file: File) -> Result<Batches, ParquetError> {
    let builder = ParquetRecordBatchReaderBuilder::try_new(file)?;
    Ok(Box::new(builder.with_batch_size(READ_BATCH_ROWS).build()?))
}

/// Encodes each group of rows on a thread of its own. Where a group ends does not depend on the number of threads.
pub(crate) struct Writer<W: Write + Send> {
    file: SerializedFileWriter<W>,
    factory: ArrowRowGroupWriterFactory,
    schema: SchemaRef,
    group: Group,
    groups_begun: usize,
    encoding: Background<Result<Vec<ArrowColumnChunk>, ParquetError>>,
}

#[derive(Default)]
struct Group {
    batches: Vec<RecordBatch>,
    rows: usize,
    bytes: usize,
}

impl<W: Write + Send> Writer<W> {
    pub fn new(out: W, schema: &Schema) -> Result<Self, ParquetError> {
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let schema = plain_schema(schema);
        let writer = ArrowWriter::try_new(out, schema.clone(), Some(properties))?;
        let (file, factory) = writer.into_serialized_writer()?;
        Ok(Self {
            file,
            factory,
            schema,
            group: Group::default(),
            groups_begun: 0,
            encoding: Background::new(),
        })
    }

    /// The batch must have gone through [`without_views`].
    pub fn write(&mut self, batch: RecordBatch) -> Result<(), ParquetError> {
        for column in batch.columns() {
            self.group.bytes += column.to_data().get_slice_memory_size()?;
        }
        self.group.rows += batch.num_rows();
        self.group.batches.push(batch);
        if self.group.bytes >= GROUP_BYTES || self.group.rows >= GROUP_ROWS {
            self.end_group()?;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<(), ParquetError> {
        if self.group.rows > 0 {
            self.end_group()?;
        }
        while let Some(chunks) = self.encoding.next_result() {
            self.append(chunks?)?;
        }
        self.file.close().map(drop)
    }

    fn end_group(&mut self) -> Result<(), ParquetError> {
        let batches = std::mem::take(&mut self.group).batches;
        let writers = self.factory.create_column_writers(self.groups_begun)?;
        self.groups_begun += 1;
        let schema = self.schema.clone();
        match self.encoding.start(move || encode(&schema, batches, writers))? {
            Some(earlier) => self.append(earlier?),
            None => Ok(()),
        }
    }

    fn append(&mut self, chunks: Vec<ArrowColumnChunk>) -> Result<(), ParquetError> {
        let mut group = self.file.next_row_group()?;
        for chunk in chunks {
            chunk.append_to_row_group(&mut group)?;
        }
        group.close().map(drop)
    }
}

/// Encodes one group of rows. There is a writer for each column, or for each field of a column of records.
fn encode(
    schema: &Schema,
    batches: Vec<RecordBatch>,
    mut writers: Vec<ArrowColumnWriter>,
) -> Result<Vec<ArrowColumnChunk>, ParquetError> {
    for batch in batches {
        let mut leaves = Vec::new();
        for (field, column) in schema.fields().iter().zip(batch.columns()) {
            leaves.extend(compute_leaves(field, column)?);
        }
        for (writer, leaf) in writers.iter_mut().zip(&leaves) {
            writer.write(leaf)?;
        }
    }
    writers.into_iter().map(ArrowColumnWriter::close).collect()
}

/// Turns string views into plain strings. A file records its Arrow types, and pandas cannot read views inside a list.
pub(super) fn without_views(batch: &RecordBatch) -> Result<RecordBatch> {
    let schema = plain_schema(&batch.schema());
    let mut arrays = Vec::new();
    for (array, field) in batch.columns().iter().zip(schema.fields()) {
        // Each batch would otherwise hold a copy of all the categories, until its group is written.
        let compact = array
            .as_any_dictionary_opt()
            .map(garbage_collect_any_dictionary)
            .transpose()?;
        arrays.push(arrow_cast::cast(compact.as_ref().unwrap_or(array), field.data_type())?);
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
    let detail = match error {
        ParquetError::External(cause) => match cause.downcast() {
            Ok(cause) => return write_failure(*cause),
            Err(cause) => cause.to_string(),
        },
        other => other.to_string(),
    };
    ArgumentFault::NotForParquet { detail }.into()
}

#[cfg(test)]
mod tests {
    use arrow_array::{ArrayRef, DictionaryArray, StringViewArray, UInt32Array};

    use super::*;

    #[test]
    fn a_batch_keeps_only_its_own_categories() {
        let categories = StringViewArray::from_iter_values((0..1000).map(|number| format!("site{number}.example")));
        let keys = UInt32Array::from(vec![Some(7), None, Some(900), Some(7)]);
        let column: ArrayRef = Arc::new(DictionaryArray::new(keys, Arc::new(categories)));
        let plain = without_views(&RecordBatch::try_from_iter([("site", column.clone())]).unwrap()).unwrap();
        assert_eq!(plain.column(0).as_any_dictionary().values().len(), 2);
        let texts = |column| arrow_cast::cast(column, &DataType::Utf8).unwrap();
        assert_eq!(&texts(plain.column(0)), &texts(&column));
    }
}
