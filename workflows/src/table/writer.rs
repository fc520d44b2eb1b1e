//! Writing batches as delimited text, JSON or Parquet.

use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use arrow_array::RecordBatch;
use arrow_json::writer::{LineDelimited, WriterBuilder};
use arrow_schema::SchemaRef;

use super::cells::Csv;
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

/// A batch that is ready to be written. Any thread can encode one, but only one thread at a time can write.
pub(crate) enum Encoded {
    Lines(Vec<u8>),
    #[cfg(feature = "parquet")]
    Batch(RecordBatch),
}

impl Format {
    /// Delimited text in which cells are written as they are.
    pub const fn plain(delimiter: u8) -> Self {
        Self::Delimited(Csv {
            delimiter,
            guards_formulas: false,
            has_byte_order_mark: false,
        })
    }

    /// The delimiter, if the format is [plain](Self::plain).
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

    /// Encodes a batch into `lines`, an empty buffer that is used again to save an allocation.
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

pub(super) fn push_json_lines(out: &mut Vec<u8>, batch: &RecordBatch) -> Result<()> {
    let mut writer = WriterBuilder::new()
        .with_explicit_nulls(true)
        .build::<_, LineDelimited>(out);
    writer.write(batch)?;
    Ok(writer.finish()?)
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

    /// Writes encoded lines, and leaves their buffer empty.
    pub fn write_lines(&mut self, lines: &mut Vec<u8>) -> Result<()> {
        match self {
            Self::Lines(out) => send(*out, lines),
            Self::JsonArray { out, is_empty } => {
                let mut items = Vec::new();
                for line in lines.split(|&byte| byte == b'\n').filter(|line| !line.is_empty()) {
                    items.extend_from_slice(if *is_empty { b"[\n" } else { b",\n" });
                    *is_empty = false;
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
            Self::JsonArray { out, is_empty } => {
                let ending = if is_empty { b"[]\n" } else { b"\n]\n" };
                send(out, &mut ending.to_vec())
            }
            #[cfg(feature = "parquet")]
            Self::Parquet(writer) => writer.finish().map_err(super::parquet::write_error),
        }
    }
}

#[cfg(feature = "parquet")]
fn other_format() -> crate::Error {
    let detail = "the rows were encoded for another format".to_owned();
    crate::ArgumentFault::NotForParquet { detail }.into()
}

/// Some rows on their way to the file.
#[derive(Default)]
struct Piece {
    rows: Option<RecordBatch>,
    encoded: Option<Encoded>,
    /// The buffer of the thread's previous piece.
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
    /// The first piece has this many rows. The size of its lines then tells how many the next ones should have.
    const FIRST_PIECE_ROWS: usize = 4096;
    const MIN_PIECE_ROWS: usize = 256;
    const MAX_PIECE_ROWS: usize = 1 << 15;

    let mut writer = TableWriter::new(out, format, schema)?;
    let piece_rows = AtomicUsize::new(FIRST_PIECE_ROWS);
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
                piece_rows.store((PIECE_BYTES / row_bytes).clamp(MIN_PIECE_ROWS, MAX_PIECE_ROWS), Relaxed);
            }
            Ok(())
        },
        |piece| match piece.encoded.take() {
            Some(Encoded::Lines(lines)) => {
                piece.spare = lines;
                writer.write_lines(&mut piece.spare)
            }
            #[cfg(feature = "parquet")]
            Some(batch) => writer.write(batch),
            None => Ok(()),
        },
    )?;
    writer.finish()
}

impl Table {
    /// Writes the table as delimited text.
    ///
    /// # Errors
    ///
    /// [`Error::Io`](crate::Error::Io) if the writer fails, and [`Error::Arrow`](crate::Error::Arrow) if a column
    /// cannot be turned into text.
    pub fn write(&self, writer: &mut (impl Write + Send), delimiter: u8) -> Result<()> {
        Format::plain(delimiter).write_table(self, writer)
    }
}
