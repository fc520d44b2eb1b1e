//! Files that appear whole or not at all, in the format that their names call for.

use std::fmt;
use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;

use super::bytes::{ANY_OUTPUT, send};
use super::cells::Csv;
use super::draft::{Draft, Purpose, Syncing, remove_abandoned};
use super::gzip::Gzip;
use super::terminal::Terminal;
use super::writer::write_batches;
use super::{Format, Input, Table};
use crate::{ArgumentFault, Error, Result};

/// Where a job's result goes.
///
/// A file is written under a temporary name in the same folder, and takes its own name only in [`Output::finish`].
/// An output that is dropped before that leaves nothing, and an older file of that name is untouched.
///
/// On a terminal, control characters are made [`printable`](super::printable).
pub struct Output {
    name: String,
    sink: Sink,
    /// `None` for standard output, a device or a pipe.
    draft: Option<Draft>,
    path: Option<PathBuf>,
    format: Format,
}

enum Sink {
    Stream(Box<dyn Write + Send>),
    Plain(Syncing),
    Gzip(Box<Gzip<Syncing>>),
    Zstd(Box<zstd::Encoder<'static, File>>),
}

impl Sink {
    fn stream(stream: impl Write + IsTerminal + Send + 'static) -> Self {
        if stream.is_terminal() {
            Self::Stream(Box::new(Terminal::new(stream)))
        } else {
            Self::Stream(Box::new(stream))
        }
    }

    fn file(file: File) -> Self {
        let is_regular = file.metadata().is_ok_and(|about| about.is_file());
        if is_regular {
            Self::Plain(Syncing::new(file))
        } else {
            Self::stream(file)
        }
    }

    fn compressed(file: File, compression: Compression) -> io::Result<Self> {
        match compression {
            Compression::None => Ok(Self::file(file)),
            Compression::Gzip => Ok(Self::Gzip(Box::new(Gzip::new(Syncing::new(file))))),
            Compression::Zstd => {
                let mut encoder = zstd::Encoder::new(file, zstd::DEFAULT_COMPRESSION_LEVEL)?;
                encoder.include_checksum(true)?;
                Ok(Self::Zstd(Box::new(encoder)))
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Compression {
    None,
    Gzip,
    Zstd,
}

/// The format that a file's name calls for, if it can be written, and the compression.
fn format_of(name: &str) -> (Option<Format>, Compression) {
    let name = name.to_lowercase();
    let (name, compression) = if let Some(name) = name.strip_suffix(".gz") {
        (name, Compression::Gzip)
    } else if let Some(name) = name.strip_suffix(".zst") {
        (name, Compression::Zstd)
    } else {
        (&*name, Compression::None)
    };
    let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
    let format = match ending {
        "tsv" | "tab" => Some(Format::plain(b'\t')),
        "jsonl" | "ndjson" => Some(Format::JsonLines),
        "json" => Some(Format::JsonArray),
        #[cfg(feature = "parquet")]
        "parquet" | "pq" => Some(Format::Parquet),
        #[cfg(not(feature = "parquet"))]
        "parquet" | "pq" => None,
        // A program that opens one of these would not expect CSV.
        "xlsx" | "xls" | "ods" | "dta" | "sav" | "sas7bdat" | "rds" | "rdata" | "rda" => None,
        "zip" | "bz2" | "xz" | "feather" | "arrow" | "orc" | "avro" | "pkl" | "pickle" | "sqlite" => None,
        _ => Some(Format::plain(b',')),
    };
    (format, compression)
}

impl Output {
    /// Standard output, as CSV.
    pub fn stdout() -> Self {
        let sink = Sink::stream(io::stdout());
        Self {
            name: "standard output".into(),
            sink,
            draft: None,
            path: None,
            format: Format::plain(b','),
        }
    }

    /// A file whose name tells its format: `.tsv`, `.jsonl`, `.json`, `.parquet`, or else CSV.
    ///
    /// The file is compressed if its name goes on with `.gz` or `.zst`.
    ///
    /// # Errors
    ///
    /// [`Error::OutputFormat`] if the name calls for a format that cannot be written, such as `.xlsx`. [`Error::Io`] if
    /// the file cannot be created, or would replace a corpus.
    pub fn file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let name = path.display().to_string();
        match format_of(&name) {
            (Some(format), compression) => Self::create(path, format, compression),
            (None, _) => Err(Error::OutputFormat { name }),
        }
    }

    /// A file that is never compressed, whatever its name. A table is written to it as CSV.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] if the file cannot be created, or would replace a corpus.
    pub fn plain_file(path: impl AsRef<Path>) -> Result<Self> {
        Self::create(path.as_ref(), Format::plain(b','), Compression::None)
    }

    fn create(path: &Path, format: Format, compression: Compression) -> Result<Self> {
        let failed = |error| Error::io(path.display(), error);
        let (file, draft) = create_file(path).map_err(failed)?;
        Ok(Self {
            name: path.display().to_string(),
            sink: Sink::compressed(file, compression).map_err(failed)?,
            draft,
            path: Some(path.to_owned()),
            format,
        })
    }

    /// In delimited text, puts an apostrophe before each text that a spreadsheet would run as a formula.
    #[must_use]
    pub fn with_formulas_as_text(mut self) -> Self {
        if let Format::Delimited(csv) = &mut self.format {
            csv.guards_formulas = true;
        }
        self
    }

    /// Writes [formulas as text](Self::with_formulas_as_text), and begins the file with a byte order mark.
    ///
    /// Without that mark, Excel does not read the file as UTF-8.
    ///
    /// # Errors
    ///
    /// [`Error::Argument`] if the output is not delimited text.
    pub fn for_excel(mut self) -> Result<Self> {
        let Format::Delimited(csv) = self.format else {
            return Err(ArgumentFault::NotForExcel(self.name).into());
        };
        self.format = Format::Delimited(Csv {
            guards_formulas: true,
            has_byte_order_mark: true,
            ..csv
        });
        Ok(self)
    }

    /// Whether a file of this name would be delimited text, in which every cell is text.
    pub fn is_delimited(path: impl AsRef<Path>) -> bool {
        let (format, _) = format_of(&path.as_ref().to_string_lossy());
        matches!(format, Some(Format::Delimited(_)))
    }

    /// Writes a table, and finishes the file.
    ///
    /// # Errors
    ///
    /// Fails as [`finish`](Self::finish) does, or if a column has a type that the format cannot hold.
    pub fn write_table(self, table: &Table) -> Result<()> {
        self.fill(|out, format| format.write_table(table, out))
    }

    /// Writes batches as they come, and finishes the file.
    ///
    /// # Errors
    ///
    /// Returns the first error in `batches`, or fails as [`write_table`](Self::write_table) does.
    pub fn write_batches(
        self,
        schema: &SchemaRef,
        batches: impl Iterator<Item = Result<RecordBatch>> + Send,
    ) -> Result<()> {
        self.fill(|out, format| write_batches(schema, batches, out, format))
    }

    /// Checks that a file could be created, so that a long job can fail before its work.
    ///
    /// # Errors
    ///
    /// Fails as [`file`](Self::file) does.
    pub fn check(path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        // Opening a pipe and closing it would end what its reader gets.
        let is_special = path.exists() && !path.is_file() && !path.is_dir();
        if !is_special {
            Self::file(path)?;
        }
        Ok(())
    }

    /// A file of a data folder. A symbolic link is replaced and not followed, since the folder may be somebody else's.
    #[cfg(feature = "scraper")]
    pub(crate) fn data_file(path: &Path) -> Result<Self> {
        let permissions = fs::symlink_metadata(path)
            .ok()
            .filter(fs::Metadata::is_file)
            .map(|about| about.permissions());
        let name = path.display().to_string();
        let (file, draft) =
            Draft::create(path, Purpose::DataFile, permissions).map_err(|error| Error::io(&name, error))?;
        Ok(Self {
            name,
            sink: Sink::file(file),
            draft: Some(draft),
            path: Some(path.to_owned()),
            format: Format::plain(b','),
        })
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Fails if this output is one of the files that an input stands for.
    pub(crate) fn check_not_in(&self, input: &Input) -> Result<()> {
        match self.path() {
            Some(path) => input.check_output(path),
            None => Ok(()),
        }
    }

    /// Runs `write` on this output and its format, and finishes the file if that succeeds.
    pub(crate) fn fill<T>(mut self, write: impl FnOnce(&mut Self, Format) -> Result<T>) -> Result<T> {
        let format = self.format;
        match write(&mut self, format) {
            Ok(outcome) => self.finish().map(|()| outcome),
            Err(Error::Io { name, source }) if name == ANY_OUTPUT => Err(Error::io(self.name, source)),
            Err(other) => Err(other),
        }
    }

    /// Writes these bytes, and finishes the file.
    ///
    /// # Errors
    ///
    /// Fails as [`finish`](Self::finish) does.
    pub fn write_whole(self, bytes: &[u8]) -> Result<()> {
        self.fill(|output, _| send(output, &mut bytes.to_vec()))
    }

    /// Waits until the file is on the disk, and then gives it its name.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] if the file cannot be written or cannot take its name. The name may be locked, as when a
    /// spreadsheet has the older file open. The result is then kept under another name, which the error gives.
    pub fn finish(self) -> Result<()> {
        let failed = |error| Error::io(&self.name, error);
        let file = match self.sink {
            Sink::Stream(mut stream) => return stream.flush().map_err(failed),
            Sink::Plain(sink) => sink.into_file().map_err(failed)?,
            Sink::Gzip(sink) => sink.finish().and_then(Syncing::into_file).map_err(failed)?,
            Sink::Zstd(sink) => sink.finish().map_err(failed)?,
        };
        match self.draft {
            Some(draft) => draft.publish(file).map_err(failed),
            None => Ok(()),
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.sink {
            Sink::Stream(sink) => sink,
            Sink::Plain(sink) => sink,
            Sink::Gzip(sink) => sink,
            Sink::Zstd(sink) => sink,
        }
    }
}

impl fmt::Debug for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Output")
            .field("name", &self.name)
            .field("format", &self.format)
            .finish_non_exhaustive()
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

/// Opens a draft of a file, or else a device or a pipe.
fn create_file(path: &Path) -> io::Result<(File, Option<Draft>)> {
    let existing = fs::metadata(path).ok();
    if existing.is_some() && path.extension().is_some_and(|extension| extension == "linkweave") {
        return Err(io::Error::other(
            "this is a corpus, which must not be replaced. Choose another name",
        ));
    }
    // A device or a pipe cannot be replaced.
    if existing.as_ref().is_some_and(|about| !about.is_file()) {
        return Ok((File::create(path)?, None));
    }

    // A symbolic link stays, and the file that it leads to is replaced.
    let path = if existing.is_some() {
        path.canonicalize()?
    } else {
        std::path::absolute(path)?
    };
    remove_abandoned(&path.with_file_name(""));
    let (file, draft) = Draft::create(&path, Purpose::JobResult, existing.map(|about| about.permissions()))?;
    Ok((file, Some(draft)))
}
