//! Opening one file: its first bytes tell how it is packed, and then which format it is in.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use flate2::read::MultiGzDecoder;

use super::bytes::{Bytes, changed_file, read_error, unsupported, with_progress};
use super::json::Survey;
use super::opened::{Opened, Sheets};
use super::pipe::Interruptible;
use super::zipped::{self, Zip};
use super::{Reader, Request, TextOptions, text};
use crate::error::Fault;
use crate::{Advice, InputFault, Job, Result};

/// How many times a file may be packed. A zip of a gzipped file is packed twice.
const MAX_PACKINGS: usize = 2;
/// This many bytes tell a file's format.
const MAGIC_BYTES: u64 = 64;
const BUFFER_BYTES: usize = 1 << 18;
/// 2 GiB, which is what `zstd --long=31` needs. Reddit's dumps are packed so.
const MAX_ZSTD_WINDOW_LOG: u32 = if usize::BITS < 64 { 30 } else { 31 };

/// The tables of an opened file.
///
/// JSON is read twice, first for its columns. It is opened again if it has a `file`, and is otherwise kept in a
/// temporary one.
pub(super) fn sheets_of(
    opened: Opened,
    file: Option<&Path>,
    options: &TextOptions,
    request: &Request<'_>,
    job: &Job,
) -> Result<Sheets> {
    let blocks = match opened {
        Opened::Tables(sheets) => return Ok(sheets),
        Opened::Json(blocks) => *blocks,
    };
    let mut survey = Survey::new(request);
    let blocks = match file {
        Some(file) => {
            survey.read(blocks, job)?;
            match path(file, options, request, job)? {
                Opened::Json(blocks) => *blocks,
                Opened::Tables(_) => return Err(changed_file(file)),
            }
        }
        None => survey.read_stream(blocks, job)?,
    };
    let columns = Arc::new(survey.columns(&blocks.name)?);
    if columns.schema.fields().is_empty() {
        if let Some(path) = &options.records {
            let cause = format!("the JSON has no list called {path:?}, or the list is empty");
            return Err(Fault::new(InputFault::Empty, cause).in_table(&blocks.name));
        }
        return Ok(Vec::new());
    }
    let reader = Reader::of_json(blocks, columns, survey.first_block.as_ref())?;
    Ok(vec![(None, reader)])
}

/// Opens a file, a pipe or a device.
pub(super) fn path(path: &Path, options: &TextOptions, request: &Request<'_>, job: &Job) -> Result<Opened> {
    let name = path.display().to_string();
    let failed = |error| read_error(&name, error, job);
    let file = File::open(path).map_err(failed)?;
    let about = file.metadata().map_err(failed)?;
    if !about.is_file() {
        let bytes = Box::new(Interruptible::new(file, job.progress().clone()));
        return stream(name, bytes, options, request, job);
    }
    job.progress()
        .begin(format!("reading {name}"), "B", Some(about.len()))?;
    let bytes = with_progress(file.try_clone().map_err(failed)?, job);
    Content::new(name, bytes, Some(file)).open(options, request, job)
}

/// Opens bytes that can be read only once.
pub(super) fn stream(
    name: String,
    bytes: Bytes,
    options: &TextOptions,
    request: &Request<'_>,
    job: &Job,
) -> Result<Opened> {
    job.progress().begin(format!("reading {name}"), "B", None)?;
    Content::new(name, with_progress(bytes, job), None).open(options, request, job)
}

/// The bytes of a file whose format is not known yet.
struct Content {
    name: String,
    bytes: Bytes,
    /// The same bytes, if they can be read in any order.
    file: Option<File>,
    /// How many times they have been unpacked.
    packings: usize,
}

impl Content {
    fn new(name: String, bytes: Bytes, file: Option<File>) -> Self {
        Self {
            name,
            bytes,
            file,
            packings: 0,
        }
    }

    fn open(self, options: &TextOptions, request: &Request<'_>, job: &Job) -> Result<Opened> {
        let Self {
            name,
            mut bytes,
            file,
            packings,
        } = self;
        if packings > MAX_PACKINGS {
            let cause = "the file is packed more than twice, which is past the limit: unpack it";
            return Err(Fault::new(InputFault::LimitExceeded, cause).in_table(name));
        }
        let failed = |error| read_error(&name, error, job);
        let mut magic = Vec::new();
        bytes
            .by_ref()
            .take(MAGIC_BYTES)
            .read_to_end(&mut magic)
            .map_err(failed)?;
        let format = Container::of(&magic).map_err(|fault| fault.in_table(&name))?;
        let bytes: Bytes = Box::new(Cursor::new(magic).chain(bytes));

        let unpacked: Bytes = match format {
            Container::Gzip => Box::new(MultiGzDecoder::new(bytes)),
            Container::Zstd => unzstd(bytes).map_err(failed)?,
            Container::Zip => match zipped::open(&name, seekable(file, bytes).map_err(failed)?, job)? {
                Zip::Table(member) => member,
                #[cfg(feature = "xlsx")]
                Zip::Workbook(file) => {
                    return super::xlsx::open(&name, &file, options, request, job).map(Opened::Tables);
                }
            },
            #[cfg(feature = "parquet")]
            Container::Parquet => {
                let file = seekable(file, bytes).map_err(failed)?;
                let batches = super::parquet::batches(file).map_err(|error| Fault::damaged(error).in_table(&name))?;
                return Ok(Opened::of(Some(Reader::of_batches(name, batches, request, job)?)));
            }
            Container::Text => return text::open(name, bytes, options, request.roles, job),
        };
        let inner = Self {
            name,
            bytes: unpacked,
            file: None,
            packings: packings + 1,
        };
        inner.open(options, request, job)
    }
}

/// What a file's first bytes say that it is.
enum Container {
    Gzip,
    Zstd,
    Zip,
    #[cfg(feature = "parquet")]
    Parquet,
    Text,
}

impl Container {
    /// Fails for the common formats that cannot be read.
    fn of(magic: &[u8]) -> Result<Self, Fault> {
        const XZ: &[u8] = b"\xfd7zX";
        const OLD_OFFICE: &[u8] = b"\xd0\xcf\x11\xe0";

        if is_gzip(magic) {
            return Ok(Self::Gzip);
        }
        if is_zstd(magic) {
            return Ok(Self::Zstd);
        }
        if magic.starts_with(b"PK\x03\x04") {
            return Ok(Self::Zip);
        }
        if magic.starts_with(b"PAR1") {
            #[cfg(feature = "parquet")]
            return Ok(Self::Parquet);
            #[cfg(not(feature = "parquet"))]
            return Err(unsupported("this is Parquet, which needs the feature `parquet`"));
        }
        if magic.starts_with(b"<?xml") {
            return Err(unsupported("this is XML, not a table").with_advice(Advice::ReadAsNetwork));
        }

        let is_bzip2 = matches!(magic, [b'B', b'Z', b'h', b'1'..=b'9', ..]);
        let cause = if is_bzip2 || magic.starts_with(XZ) {
            "of compressed files, only gzip, zstd and zip can be read"
        } else if magic.starts_with(OLD_OFFICE) {
            "this is an old or encrypted Excel file: save it as xlsx or CSV"
        } else if magic.starts_with(b"SQLite format 3\0") {
            "this is a corpus or another SQLite database, and not a table. Export a table from it first"
        } else if magic.starts_with(b"WARC/1.") {
            "this is a WARC file, and not a table. First list its pages or its links"
        } else if is_web_page(magic) {
            "this is a web page, and not a table. If you downloaded it, the site may have sent a page in place of the file"
        } else {
            return Ok(Self::Text);
        };
        Err(unsupported(cause))
    }
}

/// Zip and Parquet files are read from their end, so a stream of one goes to a temporary file first.
fn seekable(file: Option<File>, mut bytes: Bytes) -> io::Result<File> {
    if let Some(file) = file {
        return Ok(file);
    }
    let mut file = tempfile::tempfile()?;
    io::copy(&mut bytes, &mut file)?;
    Ok(file)
}

fn is_web_page(start: &[u8]) -> bool {
    let start = String::from_utf8_lossy(start).to_lowercase();
    let start = start.trim_start_matches('\u{feff}').trim_start();
    let beginnings = ["<!doctype html", "<html>", "<html ", "<!-- saved from url="];
    beginnings.iter().any(|beginning| start.starts_with(beginning))
}

fn is_gzip(start: &[u8]) -> bool {
    start.starts_with(&[0x1f, 0x8b])
}

fn is_zstd(start: &[u8]) -> bool {
    // The second is a frame to skip, with which pzstd begins.
    matches!(
        start,
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..]
    )
}

/// A file's bytes, unpacked if they begin as gzip or zstd does. Reading them moves on the job's current step.
pub(crate) fn open_unpacked(path: &Path, job: &Job) -> io::Result<Bytes> {
    let mut bytes = BufReader::with_capacity(BUFFER_BYTES, with_progress(File::open(path)?, job));
    let start = bytes.fill_buf()?;
    if is_gzip(start) {
        Ok(Box::new(flate2::bufread::MultiGzDecoder::new(bytes)))
    } else if is_zstd(start) {
        unzstd(Box::new(bytes))
    } else {
        Ok(Box::new(bytes))
    }
}

fn unzstd(bytes: Bytes) -> io::Result<Bytes> {
    let mut decoder = zstd::Decoder::new(bytes)?;
    decoder.window_log_max(MAX_ZSTD_WINDOW_LOG)?;
    Ok(Box::new(decoder))
}

/// The bytes of a file that is not a table, unpacked if its name ends in `.gz` or `.zst`.
#[cfg(feature = "formats")]
pub(crate) fn open_file(path: &Path, job: &Job) -> Result<Bytes> {
    let failed = |error| crate::Error::io(path.display(), error);
    let file = File::open(path).map_err(failed)?;
    let size = file.metadata().ok().map(|about| about.len());
    job.progress().begin(format!("reading {}", path.display()), "B", size)?;
    let bytes = with_progress(file, job);
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("gz") => Ok(Box::new(MultiGzDecoder::new(bytes))),
        Some("zst") => unzstd(bytes).map_err(failed),
        _ => Ok(bytes),
    }
}
