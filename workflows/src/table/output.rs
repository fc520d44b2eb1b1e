//! Files that appear whole or not at all, and the CSV that goes in them.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::Path;

use arrow_array::RecordBatch;
use arrow_schema::Schema;
use flate2::Compression;
use flate2::write::GzEncoder;

use super::draft::{Draft, Rival, Syncing, remove_abandoned};
use super::terminal::Terminal;
use crate::{Error, Result};

/// Where a job's result goes.
///
/// A file is written under a temporary name beside its own, which it takes only in [`Output::finish`].
/// Dropped before that, it leaves nothing, and an older file of that name is untouched. On a terminal, control
/// characters are spelt out.
pub struct Output {
    name: String,
    sink: Sink,
    /// None for standard output, a device or a pipe.
    draft: Option<(Draft, Rival)>,
    delimiter: u8,
}

enum Sink {
    Stream(Box<dyn Write + Send>),
    Plain(Syncing),
    Gzip(Box<GzEncoder<File>>),
}

impl Sink {
    fn stream(stream: impl Write + IsTerminal + Send + 'static) -> Self {
        Self::Stream(if stream.is_terminal() { Box::new(Terminal::new(stream)) } else { Box::new(stream) })
    }

    fn file(file: File) -> Self {
        let is_regular = file.metadata().is_ok_and(|about| about.is_file());
        if is_regular { Self::Plain(Syncing::new(file)) } else { Self::stream(file) }
    }
}

impl Output {
    /// Standard output.
    pub fn stdout() -> Self {
        Self { name: "standard output".into(), sink: Sink::stream(io::stdout()), draft: None, delimiter: b',' }
    }

    /// A file, gzipped if its name ends in `.gz`.
    pub fn file(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let lower = name.to_lowercase();
        let (format, gzip) = lower.strip_suffix(".gz").map_or((&*lower, false), |format| (format, true));
        if [".parquet", ".xlsx", ".xls", ".zip"].iter().any(|ending| format.ends_with(ending)) {
            return Err(Error::Argument(format!("{name}: this format cannot be written; use .csv, .tsv or .csv.gz")));
        }
        let (file, draft) = create(path).map_err(|error| Error::io(&name, error))?;
        let sink =
            if gzip { Sink::Gzip(Box::new(GzEncoder::new(file, Compression::new(3)))) } else { Sink::file(file) };
        Ok(Self {
            name,
            sink,
            draft,
            delimiter: if format.ends_with(".tsv") || format.ends_with(".tab") { b'\t' } else { b',' },
        })
    }

    /// Fails now if [`file`](Self::file) would after the work.
    pub fn check(path: &Path) -> Result<()> {
        // Opening a pipe and closing it would end what its reader gets.
        let is_special = path.exists() && !path.is_file() && !path.is_dir();
        if is_special { Ok(()) } else { Self::file(path).map(drop) }
    }

    /// A file that takes its bytes as they come, whatever its name.
    pub fn plain_file(path: &Path) -> Result<Self> {
        let (file, draft) = create(path).map_err(|error| Error::io(path.display(), error))?;
        Ok(Self { name: path.display().to_string(), sink: Sink::file(file), draft, delimiter: b',' })
    }

    /// A file of a data folder, where one under another name would be read as data. A symbolic link is replaced and not
    /// followed, since the folder may be somebody else's.
    #[cfg(feature = "scraper")]
    pub(crate) fn data_file(path: &Path) -> Result<Self> {
        let older = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file);
        Self::drafted(path, older.map(|about| about.permissions()), Rival::IsReplacedOrFails)
    }

    /// A file that replaces none: [`finish`](Self::finish) fails if there is one.
    #[cfg(feature = "corpus")]
    pub(crate) fn new_file(path: &Path, permissions: fs::Permissions) -> Result<Self> {
        remove_abandoned(&path.with_file_name(""));
        Self::drafted(path, Some(permissions), Rival::Stays)
    }

    #[cfg(any(feature = "corpus", feature = "scraper"))]
    fn drafted(path: &Path, permissions: Option<fs::Permissions>, rival: Rival) -> Result<Self> {
        let name = path.display().to_string();
        let (file, draft) = Draft::create(path, permissions).map_err(|error| Error::io(&name, error))?;
        Ok(Self { name, sink: Sink::file(file), draft: Some((draft, rival)), delimiter: b',' })
    }

    /// The delimiter that the file's name calls for.
    pub fn delimiter(&self) -> u8 {
        self.delimiter
    }

    /// Runs `write` on this output and its delimiter, and finishes the file if that succeeds.
    pub fn fill<T>(mut self, write: impl FnOnce(&mut Self, u8) -> Result<T>) -> Result<T> {
        let delimiter = self.delimiter;
        match write(&mut self, delimiter) {
            Ok(outcome) => self.finish().map(|()| outcome),
            Err(Error::Io { name, source }) if name == Self::ANY => Err(Error::io(self.name, source)),
            Err(other) => Err(other),
        }
    }

    /// Writes these bytes, and finishes the file.
    pub fn write_whole(self, bytes: &[u8]) -> Result<()> {
        self.fill(|output, _| Self::send(output, &mut bytes.to_vec()))
    }

    /// Gives the file its name, once it is on the disk. If that name is locked, as by a spreadsheet that has the older
    /// file open, the result is kept under another, which the error gives.
    pub fn finish(self) -> Result<()> {
        let failed = |error| Error::io(&self.name, error);
        let file = match self.sink {
            Sink::Stream(mut stream) => return stream.flush().map_err(failed),
            Sink::Plain(sink) => sink.into_file().map_err(failed)?,
            Sink::Gzip(sink) => sink.finish().map_err(failed)?,
        };
        self.draft.map_or(Ok(()), |(draft, rival)| draft.publish(file, rival)).map_err(failed)
    }

    /// What jobs call the writer that they are given, until [`Self::fill`] names it.
    const ANY: &str = "the output";

    pub(crate) fn send(writer: &mut (impl Write + ?Sized), bytes: &mut Vec<u8>) -> Result<()> {
        writer.write_all(bytes).map_err(|error| Error::io(Self::ANY, error))?;
        bytes.clear();
        Ok(())
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.sink {
            Sink::Stream(sink) => sink,
            Sink::Plain(sink) => sink,
            Sink::Gzip(sink) => sink,
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

fn create(path: &Path) -> io::Result<(File, Option<(Draft, Rival)>)> {
    let existing = fs::metadata(path).ok();
    if existing.is_some() && path.extension().is_some_and(|extension| extension == "linkweave") {
        return Err(io::Error::other("this is a corpus, which is not to be written over"));
    }
    // A device or a pipe cannot be replaced.
    if existing.as_ref().is_some_and(|about| !about.is_file()) {
        return Ok((File::create(path)?, None));
    }
    // Through a symbolic link, it is the file linked to that is replaced.
    let path = if existing.is_some() { path.canonicalize()? } else { std::path::absolute(path)? };
    remove_abandoned(&path.with_file_name(""));
    let (file, draft) = Draft::create(&path, existing.map(|about| about.permissions()))?;
    Ok((file, Some((draft, Rival::IsReplaced))))
}

/// Appends a cell, in quotes if it needs them.
#[inline]
pub(crate) fn push_cell(out: &mut Vec<u8>, cell: &str, delimiter: u8) {
    // No early exit, so that the compiler tests many bytes at once.
    let is_special = |byte: u8| (byte == delimiter) | (byte == b'"') | (byte == b'\n') | (byte == b'\r');
    if cell.bytes().fold(false, |found, byte| found | is_special(byte)) {
        out.push(b'"');
        out.extend_from_slice(cell.replace('"', "\"\"").as_bytes());
        out.push(b'"');
    } else {
        out.extend_from_slice(cell.as_bytes());
    }
}

/// Appends cells, with no line end.
pub(crate) fn push_row(out: &mut Vec<u8>, cells: impl IntoIterator<Item: AsRef<str>>, delimiter: u8) {
    for (index, cell) in cells.into_iter().enumerate() {
        out.extend((index > 0).then_some(delimiter));
        push_cell(out, cell.as_ref(), delimiter);
    }
}

impl super::Table {
    /// Writes the table as delimited text.
    pub fn write(&self, writer: &mut impl Write, delimiter: u8) -> Result<()> {
        Self::write_batches(&self.schema, self.batches.iter().cloned().map(Ok), writer, delimiter)
    }

    /// Writes batches as delimited text, as they come.
    pub fn write_batches(
        schema: &Schema,
        batches: impl Iterator<Item = Result<RecordBatch>>,
        writer: &mut impl Write,
        delimiter: u8,
    ) -> Result<()> {
        let mut out = Vec::new();
        push_row(&mut out, schema.fields().iter().map(|field| field.name()), delimiter);
        out.push(b'\n');
        for batch in batches {
            let batch = batch?;
            let columns = batch.columns().iter().map(|array| super::as_text(array)).collect::<Result<Vec<_>>>()?;
            for row in 0..batch.num_rows() {
                push_row(&mut out, columns.iter().map(|column| column.get(row)), delimiter);
                out.push(b'\n');
                if out.len() > 1 << 16 {
                    Output::send(writer, &mut out)?;
                }
            }
        }
        Output::send(writer, &mut out)
    }
}
