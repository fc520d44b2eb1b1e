//! Writing batches as delimited text, JSON or Parquet.

use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use arrow_array::{LargeStringArray, RecordBatch};
use arrow_json::writer::{LineDelimited, WriterBuilder};
use arrow_schema::SchemaRef;

use super::cells::Csv;
use super::json::span_of_field;
use super::{Table, send};
use crate::{Result, pipeline};

/// How a table is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Delimited(Csv),
    JsonLines,
    JsonArray,
    #[cfg(feature = "parquet")]
    Parquet,
}

/// A batch, as far towards the file as any thread can bring it.
pub(crate) enum Encoded {
    Lines(Vec<u8>),
    #[cfg(feature = "parquet")]
    Batch(RecordBatch),
}

impl Format {
    pub const fn plain(delimiter: u8) -> Self {
        Self::Delimited(Csv {
            delimiter,
            guards_formulas: false,
            has_mark: false,
        })
    }

    /// The delimiter, if cells are written as they are.
    pub fn plain_delimiter(self) -> Option<u8> {
        match self {
            Self::Delimited(csv) if self == Self::plain(csv.delimiter) => Some(csv.delimiter),
            _ => None,
        }
    }

    pub fn is_json(self) -> bool {
        matches!(self, Self::JsonLines | Self::JsonArray)
    }

    pub fn write_table(self, table: &Table, out: &mut (dyn Write + Send)) -> Result<()> {
        write_batches(&table.schema, table.batches.iter().cloned().map(Ok), out, self)
    }

    pub fn encode(self, batch: &RecordBatch) -> Result<Encoded> {
        self.encode_in(Vec::new(), batch)
    }

    /// Lines go in `lines`, an empty buffer that has been used before.
    fn encode_in(self, mut lines: Vec<u8>, batch: &RecordBatch) -> Result<Encoded> {
        match self {
            Self::Delimited(csv) => csv.push_lines(&mut lines, batch)?,
            Self::JsonLines | Self::JsonArray => push_json_lines(&mut lines, batch)?,
            #[cfg(feature = "parquet")]
            Self::Parquet => return super::parquet::without_views(batch).map(Encoded::Batch),
        }
        Ok(Encoded::Lines(lines))
    }
}

fn push_json_lines(out: &mut Vec<u8>, batch: &RecordBatch) -> Result<()> {
    let mut writer = WriterBuilder::new()
        .with_explicit_nulls(true)
        .build::<_, LineDelimited>(out);
    writer.write(batch)?;
    Ok(writer.finish()?)
}

fn json_lines(batch: &RecordBatch) -> Result<Vec<u8>> {
    let mut lines = Vec::new();
    push_json_lines(&mut lines, batch)?;
    Ok(lines)
}

/// JSON objects as they came, each with the fields of its row of `added`, if there are any. The field that is
/// `replaced`, which is the first of those, loses its old value.
pub(crate) fn extend_records(
    records: &LargeStringArray,
    added: Option<&RecordBatch>,
    replaced: Option<&str>,
) -> Result<Encoded> {
    let mut added = added.cloned();
    let mut new_values = Vec::new();
    if let (Some(added), Some(_)) = (&mut added, replaced) {
        new_values = json_lines(&RecordBatch::try_from_iter([("", added.remove_column(0))])?)?;
    }
    let new_fields = added
        .filter(|added| added.num_columns() > 0)
        .as_ref()
        .map(json_lines)
        .transpose()?
        .unwrap_or_default();
    let mut new_values = new_values.split(|&byte| byte == b'\n');
    let mut new_fields = new_fields.split(|&byte| byte == b'\n');

    let mut out = Vec::new();
    for record in records {
        let record = record.filter(|record| record.starts_with('{')).unwrap_or("{}");
        let inside = record[..record.len() - 1].trim_end();
        let value = new_values
            .next()
            .and_then(|object| object.strip_prefix(b"{\"\":")?.strip_suffix(b"}"));
        // Only a list or a text of URLs is replaced, and not a number or an object that some record has there.
        let is_opened = |(new, old): &(&[u8], std::ops::Range<usize>)| match record[old.clone()].trim_start().as_bytes()
        {
            [b'[', ..] => true,
            [b'"', ..] => *new != b"null",
            _ => false,
        };
        match value
            .zip(replaced.and_then(|name| span_of_field(record, name)))
            .filter(is_opened)
        {
            Some((value, span)) => {
                out.extend_from_slice(&inside.as_bytes()[..span.start]);
                out.extend_from_slice(value);
                out.extend_from_slice(&inside.as_bytes()[span.end..]);
            }
            None => out.extend_from_slice(inside.as_bytes()),
        }
        match new_fields.next().and_then(|object| object.strip_prefix(b"{")) {
            Some(fields) => {
                out.extend((inside != "{").then_some(b','));
                out.extend_from_slice(fields);
            }
            None => out.push(b'}'),
        }
        out.push(b'\n');
    }
    Ok(Encoded::Lines(out))
}

/// Writes a table's batches in turn.
pub(crate) enum TableWriter<'a> {
    Lines(&'a mut (dyn Write + Send)),
    JsonArray {
        out: &'a mut (dyn Write + Send),
        is_empty: bool,
    },
    #[cfg(feature = "parquet")]
    Parquet(Box<super::parquet::Writer<&'a mut (dyn Write + Send)>>),
}

impl<'a> TableWriter<'a> {
    pub fn new(out: &'a mut (dyn Write + Send), format: Format, schema: &SchemaRef) -> Result<Self> {
        match format {
            Format::Delimited(csv) => {
                send(out, &mut csv.header(schema))?;
                Ok(Self::Lines(out))
            }
            Format::JsonLines => Ok(Self::Lines(out)),
            Format::JsonArray => Ok(Self::JsonArray { out, is_empty: true }),
            #[cfg(feature = "parquet")]
            Format::Parquet => {
                let writer = super::parquet::Writer::new(out, schema).map_err(super::parquet::write_error)?;
                Ok(Self::Parquet(Box::new(writer)))
            }
        }
    }

    pub fn write(&mut self, encoded: Encoded) -> Result<()> {
        match (self, encoded) {
            (writer, Encoded::Lines(mut lines)) => writer.write_lines(&mut lines),
            #[cfg(feature = "parquet")]
            (Self::Parquet(writer), Encoded::Batch(batch)) => writer.write(batch).map_err(super::parquet::write_error),
            #[cfg(feature = "parquet")]
            _ => Err(other_format()),
        }
    }

    /// Empties `lines`, which can then be filled again.
    pub fn write_lines(&mut self, lines: &mut Vec<u8>) -> Result<()> {
        match self {
            Self::Lines(out) => send(*out, lines),
            Self::JsonArray { out, is_empty } => {
                let mut items = Vec::new();
                for line in lines.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()) {
                    items.extend_from_slice(if std::mem::take(is_empty) { b"[\n" } else { b",\n" });
                    items.extend_from_slice(line);
                }
                lines.clear();
                send(*out, &mut items)
            }
            #[cfg(feature = "parquet")]
            Self::Parquet(_) => Err(other_format()),
        }
    }

    pub fn finish(self) -> Result<()> {
        match self {
            Self::Lines(_) => Ok(()),
            Self::JsonArray { out, is_empty } => send(out, &mut if is_empty { b"[]\n" } else { b"\n]\n" }.to_vec()),
            #[cfg(feature = "parquet")]
            Self::Parquet(writer) => writer.finish().map_err(super::parquet::write_error),
        }
    }
}

#[cfg(feature = "parquet")]
fn other_format() -> crate::Error {
    crate::Error::Argument("the rows were encoded for another format".to_owned())
}

/// Some rows on their way to the file.
#[derive(Default)]
struct Piece {
    rows: Option<RecordBatch>,
    encoded: Option<Encoded>,
    /// The buffer of the piece before.
    spare: Vec<u8>,
}

/// Writes batches as they come, and encodes them on all threads.
pub(super) fn write_batches(
    schema: &SchemaRef,
    mut batches: impl Iterator<Item = Result<RecordBatch>> + Send,
    out: &mut (dyn Write + Send),
    format: Format,
) -> Result<()> {
    /// Lines of this size are still in the processor's cache when they are written.
    const PIECE_BYTES: usize = 1 << 20;
    let mut writer = TableWriter::new(out, format, schema)?;
    let piece_rows = AtomicUsize::new(4096);
    let mut rest = RecordBatch::new_empty(schema.clone());
    pipeline::in_order(
        |piece: &mut Piece| {
            while rest.num_rows() == 0 {
                let Some(batch) = batches.next() else { return Ok(false) };
                rest = batch?;
            }
            let count = piece_rows.load(Relaxed).min(rest.num_rows());
            piece.rows = Some(rest.slice(0, count));
            rest = rest.slice(count, rest.num_rows() - count);
            Ok(true)
        },
        |piece| {
            let Some(rows) = piece.rows.take() else { return Ok(()) };
            piece.encoded = Some(format.encode_in(std::mem::take(&mut piece.spare), &rows)?);
            if let Some(Encoded::Lines(lines)) = &piece.encoded {
                let row_bytes = (lines.len() / rows.num_rows()).max(1);
                piece_rows.store((PIECE_BYTES / row_bytes).clamp(256, 1 << 15), Relaxed);
            }
            Ok(())
        },
        |piece| match piece.encoded.take() {
            Some(Encoded::Lines(lines)) => {
                piece.spare = lines;
                writer.write_lines(&mut piece.spare)
            }
            other => other.map_or(Ok(()), |encoded| writer.write(encoded)),
        },
    )?;
    writer.finish()
}

impl Table {
    /// Writes the table as delimited text.
    pub fn write(&self, writer: &mut (impl Write + Send), delimiter: u8) -> Result<()> {
        Format::plain(delimiter).write_table(self, writer)
    }
}
