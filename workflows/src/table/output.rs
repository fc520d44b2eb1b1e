//! Files that appear whole or not at all, in the format that their names call for.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use arrow_array::RecordBatch;
use arrow_schema::SchemaRef;

use super::bytes::{ANY_OUTPUT, send};
use super::cells::Csv;
use super::draft::{Draft, Rival, Syncing, remove_abandoned};
use super::gzip::Gzip;
use super::terminal::Terminal;
use super::writer::write_batches;
use super::{Format, Table};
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
        Self::Stream(if stream.is_terminal() {
            Box::new(Terminal::new(stream))
        } else {
            Box::new(stream)
        })
    }

    fn file(file: File) -> Self {
        let is_regular = file.metadata().is_ok_and(|about| about.is_file());
        if is_regular {
            Self::Plain(Syncing::new(file))
        } else {
            Self::stream(file)
        }
    }
}

/// The format that a file's name calls for, and its ending for compression if it has one.
fn format_of(name: &str) -> (Option<Format>, &'static str) {
    let name = name.to_lowercase();
    let packing = [".gz", ".zst"]
        .into_iter()
        .find(|packing| name.ends_with(packing))
        .unwrap_or_default();
    let format = match name[..name.len() - packing.len()]
        .rsplit_once('.')
        .map_or("", |(_, ending)| ending)
    {
        "tsv" | "tab" => Some(Format::plain(b'\t')),
        "jsonl" | "ndjson" => Some(Format::JsonLines),
        "json" => Some(Format::JsonArray),
        #[cfg(feature = "parquet")]
        "parquet" | "pq" => Some(Format::Parquet),
        #[cfg(not(feature = "parquet"))]
        "parquet" | "pq" => None,
        "xlsx" | "xls" | "ods" | "zip" | "bz2" | "xz" | "feather" | "arrow" => None,
        _ => Some(Format::plain(b',')),
    };
    (format, packing)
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

    /// A file. Its name tells the format: `.tsv`, `.jsonl`, `.json`, `.parquet`, or else CSV. It is compressed if the
    /// name goes on with `.gz` or `.zst`.
    pub fn file(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let (format, packing) = format_of(&name);
        let Some(format) = format else {
            let advice = "use .csv, .tsv, .jsonl, .json or .parquet, or for Excel a .csv with excel=True or --excel";
            return Err(Error::Argument(format!(
                "{name}: this format cannot be written; {advice}"
            )));
        };
        let failed = |error| Error::io(&name, error);
        let (file, draft) = create(path).map_err(failed)?;
        let sink = match packing {
            ".gz" => Sink::Gzip(Box::new(Gzip::new(Syncing::new(file)))),
            ".zst" => {
                let mut encoder = zstd::Encoder::new(file, zstd::DEFAULT_COMPRESSION_LEVEL).map_err(failed)?;
                encoder.include_checksum(true).map_err(failed)?;
                Sink::Zstd(Box::new(encoder))
            }
            _ => Sink::file(file),
        };
        Ok(Self {
            name,
            sink,
            draft,
            path: Some(path.to_owned()),
            format,
        })
    }

    /// In delimited text, puts an apostrophe before each text that a spreadsheet would run as a formula.
    pub fn with_formulas_as_text(mut self) -> Self {
        if let Format::Delimited(csv) = &mut self.format {
            csv.guards_formulas = true;
        }
        self
    }

    /// Does the same, and begins with the byte order mark by which Excel knows UTF-8.
    pub fn for_excel(mut self) -> Result<Self> {
        let Format::Delimited(csv) = self.format else {
            return Err(Error::Argument(format!(
                "{}: a file for Excel must be a .csv or a .tsv",
                self.name
            )));
        };
        self.format = Format::Delimited(Csv {
            guards_formulas: true,
            has_mark: true,
            ..csv
        });
        Ok(self)
    }

    /// Whether a file of this name would be delimited text, in which every cell is text.
    pub fn is_delimited(path: &Path) -> bool {
        matches!(format_of(&path.to_string_lossy()), (Some(Format::Delimited(_)), _))
    }

    /// Writes a table, and finishes the file.
    pub fn write_table(self, table: &Table) -> Result<()> {
        self.fill(|out, format| format.write_table(table, out))
    }

    /// Writes batches as they come, and finishes the file.
    pub fn write_batches(
        self,
        schema: &SchemaRef,
        batches: impl Iterator<Item = Result<RecordBatch>> + Send,
    ) -> Result<()> {
        self.fill(|out, format| write_batches(schema, batches, out, format))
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
        Ok(Self {
            name: path.display().to_string(),
            sink: Sink::file(file),
            draft,
            path: Some(path.to_owned()),
            format: Format::plain(b','),
        })
    }

    /// A file of a data folder, where one under another name would be read as data. A symbolic link is replaced and not
    /// followed, since the folder may be somebody else's.
    #[cfg(feature = "scraper")]
    pub(crate) fn data_file(path: &Path) -> Result<Self> {
        let permissions = fs::symlink_metadata(path)
            .ok()
            .filter(fs::Metadata::is_file)
            .map(|about| about.permissions());
        let name = path.display().to_string();
        let (file, draft) = Draft::create(path, permissions).map_err(|error| Error::io(&name, error))?;
        Ok(Self {
            name,
            sink: Sink::file(file),
            draft: Some((draft, Rival::IsReplacedOrFails)),
            path: Some(path.to_owned()),
            format: Format::plain(b','),
        })
    }

    pub(crate) fn path(&self) -> Option<&Path> {
        self.path.as_deref()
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
    pub fn write_whole(self, bytes: &[u8]) -> Result<()> {
        self.fill(|output, _| send(output, &mut bytes.to_vec()))
    }

    /// Gives the file its name, once it is on the disk. If that name is locked, as by a spreadsheet that has the older
    /// file open, the result is kept under another, which the error gives.
    pub fn finish(self) -> Result<()> {
        let failed = |error| Error::io(&self.name, error);
        let file = match self.sink {
            Sink::Stream(mut stream) => return stream.flush().map_err(failed),
            Sink::Plain(sink) => sink.into_file().map_err(failed)?,
            Sink::Gzip(sink) => sink.finish().and_then(Syncing::into_file).map_err(failed)?,
            Sink::Zstd(sink) => sink.finish().map_err(failed)?,
        };
        self.draft
            .map_or(Ok(()), |(draft, rival)| draft.publish(file, rival))
            .map_err(failed)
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
    let path = if existing.is_some() {
        path.canonicalize()?
    } else {
        std::path::absolute(path)?
    };
    remove_abandoned(&path.with_file_name(""));
    let (file, draft) = Draft::create(&path, existing.map(|about| about.permissions()))?;
    Ok((file, Some((draft, Rival::IsReplaced))))
}
