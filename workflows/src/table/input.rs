//! Where a table comes from, and which format it is in.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::PathBuf;

use arrow_array::{RecordBatchIterator, RecordBatchReader};
use flate2::read::MultiGzDecoder;
use linkweave_linkgraph::Progress;

use super::pipe::Interruptible;
use super::{Reader, Role, Table, text};
use crate::{Error, Job, Result};

pub(super) type Bytes = Box<dyn Read + Send>;
pub(super) type Batches = Box<dyn RecordBatchReader + Send>;

/// A table that has yet to be opened.
pub struct Input {
    name: String,
    origin: Origin,
    options: TextOptions,
}

enum Origin {
    Path(PathBuf),
    Stdin,
    Bytes(Bytes),
    Batches(Batches),
}

/// What the caller knows of a text file. The rest is found from its first block.
#[derive(Debug, Clone, Default)]
pub struct TextOptions {
    /// The byte between cells.
    pub delimiter: Option<u8>,
    /// A WHATWG encoding label, such as `windows-1252`.
    pub encoding: Option<String>,
    /// The first row is data.
    pub no_header: bool,
}

impl Input {
    /// A file, whose content tells its format.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self::new(path.display().to_string(), Origin::Path(path))
    }

    /// Standard input.
    pub fn stdin() -> Self {
        Self::new("standard input", Origin::Stdin)
    }

    /// A file's bytes, and what to call it in messages.
    pub fn reader(name: impl Into<String>, bytes: impl Read + Send + 'static) -> Self {
        Self::new(name, Origin::Bytes(Box::new(bytes)))
    }

    /// A stream of Arrow batches, and what to call it in messages.
    pub fn batches(name: impl Into<String>, batches: Box<dyn RecordBatchReader + Send>) -> Self {
        Self::new(name, Origin::Batches(batches))
    }

    /// A table in memory, and what to call it in messages.
    pub fn table(name: impl Into<String>, table: Table) -> Self {
        Self::batches(name, Box::new(RecordBatchIterator::new(table.batches.into_iter().map(Ok), table.schema)))
    }

    /// Overrides what would be detected.
    pub fn with_options(self, options: TextOptions) -> Self {
        Self { options, ..self }
    }

    /// The file's path, if it is one.
    pub fn as_path(&self) -> Option<&std::path::Path> {
        match &self.origin {
            Origin::Path(path) => Some(path),
            _ => None,
        }
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Reads the whole table.
    pub fn load(self, job: &Job) -> Result<Table> {
        Ok(self.open(&[], job)?.load(job)?.table)
    }

    fn new(name: impl Into<String>, origin: Origin) -> Self {
        Self { name: name.into(), origin, options: TextOptions::default() }
    }

    /// Reads as far as the header, which the columns wanted help to find.
    pub(crate) fn open(self, roles: &[Role<'_>], job: &Job) -> Result<Reader> {
        let empty = Error::input(&self.name, "the file is empty");
        Ok(self.open_all(roles, false, job)?.pop().ok_or(empty)?.1)
    }

    /// With `all_sheets`, a workbook gives each of its sheets, under its name.
    #[cfg_attr(not(feature = "xlsx"), allow(unused_variables))]
    pub(super) fn open_all(
        self,
        roles: &[Role<'_>],
        all_sheets: bool,
        job: &Job,
    ) -> Result<Vec<(Option<String>, Reader)>> {
        let Self { name, origin, options } = self;
        let progress = job.progress().clone();
        let failed = |error| read_error(&name, error, job);
        let (mut bytes, file): (Bytes, _) = match origin {
            Origin::Batches(batches) => return Ok(vec![(None, Reader::of_batches(name, batches, job)?)]),
            Origin::Bytes(bytes) => (bytes, None),
            Origin::Stdin => (Box::new(Interruptible::new(io::stdin(), progress.clone())), None),
            Origin::Path(path) => {
                match File::open(path).and_then(|file| Ok((file.metadata()?, file))).map_err(failed)? {
                    (about, file) if about.is_file() => {
                        (Box::new(file.try_clone().map_err(failed)?), Some((file, about.len())))
                    }
                    (_, pipe) => (Box::new(Interruptible::new(pipe, progress.clone())), None),
                }
            }
        };
        progress.begin(format!("reading {name}"), "B", file.as_ref().map(|(_, size)| *size))?;
        let mut magic = Vec::new();
        bytes.by_ref().take(4).read_to_end(&mut magic).map_err(failed)?;
        let bytes = Cursor::new(magic.clone()).chain(Counted { bytes, progress });
        let reader = match magic[..] {
            [0x1f, 0x8b, ..] => text::open(name, Box::new(MultiGzDecoder::new(bytes)), &options, roles, job),
            #[cfg(feature = "parquet")]
            [b'P', b'A', b'R', b'1'] => {
                let batches = match file {
                    Some((file, _)) => parquet_batches(file),
                    None => parquet_batches(bytes::Bytes::from(read_all(bytes).map_err(failed)?)),
                };
                let batches = batches
                    .map_err(|error| Error::input(&name, format!("the file is truncated or damaged ({error})")))?;
                Reader::of_batches(name, batches, job)
            }
            #[cfg(feature = "xlsx")]
            [b'P', b'K', 3, 4] => {
                return super::xlsx::open(&name, &read_all(bytes).map_err(failed)?, &options, roles, all_sheets, job);
            }
            [b'B', b'Z', b'h', b'1'..=b'9'] | [0xfd, b'7', b'z', b'X'] | [0x28, 0xb5, 0x2f, 0xfd] => {
                Err(Error::input(name, "of compressed files, only gzipped ones can be read"))
            }
            [b'<', b'?', b'x', b'm'] => {
                Err(Error::input(name, "this is XML, not a table; GEXF and GraphML are for Graph.read"))
            }
            [0xd0, 0xcf, 0x11, 0xe0] => {
                Err(Error::input(name, "this is an old or encrypted Excel file: save it as xlsx or CSV"))
            }
            _ => text::open(name, Box::new(bytes), &options, roles, job),
        };
        Ok(vec![(None, reader?)])
    }
}

/// The bytes of a file that is not a table, gunzipped if its name ends in `.gz`.
#[cfg(feature = "formats")]
pub(crate) fn open_file(path: &std::path::Path, job: &Job) -> Result<Bytes> {
    let file = File::open(path).map_err(|error| Error::io(path.display(), error))?;
    job.progress().begin(format!("reading {}", path.display()), "B", file.metadata().ok().map(|about| about.len()))?;
    let bytes = Counted { bytes: Box::new(file), progress: job.progress().clone() };
    let is_gzipped = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
    Ok(if is_gzipped { Box::new(MultiGzDecoder::new(bytes)) } else { Box::new(bytes) })
}

/// A failed read, unless the job was cancelled and the read only says so.
pub(super) fn read_error(name: &str, error: io::Error, job: &Job) -> Error {
    job.progress().check().map_or_else(Error::from, |()| Error::io(name, error))
}

#[cfg(any(feature = "parquet", feature = "xlsx"))]
fn read_all(mut bytes: impl Read) -> io::Result<Vec<u8>> {
    let mut all = Vec::new();
    bytes.read_to_end(&mut all).map(|_| all)
}

#[cfg(feature = "parquet")]
fn parquet_batches(file: impl parquet::file::reader::ChunkReader + 'static) -> parquet::errors::Result<Batches> {
    let builder = parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder::try_new(file)?;
    Ok(Box::new(builder.with_batch_size(1 << 14).build()?))
}

struct Counted {
    bytes: Bytes,
    progress: Progress,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.bytes.read(buffer)?;
        self.progress.advance(length as u64).map_err(io::Error::other)?;
        Ok(length)
    }
}
