//! Opening one file: its first bytes tell how it is packed, and then which format it is in.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use flate2::read::MultiGzDecoder;

use super::bytes::{Bytes, changed_file, counted, read_error};
use super::json::Survey;
use super::opened::{Opened, Sheets};
use super::pipe::Interruptible;
use super::zipped::{self, Zip};
use super::{Reader, Request, TextOptions, text};
use crate::{Error, Job, Result};

/// As in a zip of a gzipped file.
const MAX_PACKINGS: usize = 2;
/// 2 GiB, which is what `zstd --long=31` needs. Reddit's dumps are packed so.
const MAX_ZSTD_WINDOW_LOG: u32 = if usize::BITS < 64 { 30 } else { 31 };

/// JSON is read twice: from its `file` if it has one, and else through a temporary file.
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
            return Err(Error::input(
                &blocks.name,
                format!("the JSON has no list called {path:?}, or it is empty"),
            ));
        }
        return Ok(Vec::new());
    }
    Ok(vec![(
        None,
        Reader::of_json(blocks, columns, survey.first_block.as_ref())?,
    )])
}

pub(super) fn path(path: &Path, options: &TextOptions, request: &Request<'_>, job: &Job) -> Result<Opened> {
    let name = path.display().to_string();
    let failed = |error| read_error(&name, error, job);
    let file = File::open(path).map_err(failed)?;
    let about = file.metadata().map_err(failed)?;
    if !about.is_file() {
        return stream(
            name,
            Box::new(Interruptible::new(file, job.progress().clone())),
            options,
            request,
            job,
        );
    }
    job.progress()
        .begin(format!("reading {name}"), "B", Some(about.len()))?;
    let bytes = counted(file.try_clone().map_err(failed)?, job);
    Content {
        name,
        bytes,
        file: Some(file),
        packings: 0,
    }
    .open(options, request, job)
}

pub(super) fn stream(
    name: String,
    bytes: Bytes,
    options: &TextOptions,
    request: &Request<'_>,
    job: &Job,
) -> Result<Opened> {
    job.progress().begin(format!("reading {name}"), "B", None)?;
    Content {
        name,
        bytes: counted(bytes, job),
        file: None,
        packings: 0,
    }
    .open(options, request, job)
}

struct Content {
    name: String,
    bytes: Bytes,
    /// The same bytes, if they can be read in any order.
    file: Option<File>,
    /// How many times they have been unpacked.
    packings: usize,
}

impl Content {
    fn open(self, options: &TextOptions, request: &Request<'_>, job: &Job) -> Result<Opened> {
        let Self {
            name,
            mut bytes,
            file,
            packings,
        } = self;
        if packings > MAX_PACKINGS {
            return Err(Error::input(
                name,
                "it is packed past the limit of two times: unpack it",
            ));
        }
        let failed = |error| read_error(&name, error, job);
        let mut magic = Vec::new();
        bytes.by_ref().take(4).read_to_end(&mut magic).map_err(failed)?;
        let bytes: Bytes = Box::new(Cursor::new(magic.clone()).chain(bytes));
        let unpacked: Bytes = match magic[..] {
            _ if is_gzip(&magic) => Box::new(MultiGzDecoder::new(bytes)),
            _ if is_zstd(&magic) => unzstd(bytes).map_err(failed)?,
            [b'P', b'K', 3, 4] => match zipped::open(&name, seekable(file, bytes).map_err(failed)?, job)? {
                Zip::Table(member) => member,
                #[cfg(feature = "xlsx")]
                Zip::Workbook(file) => {
                    return super::xlsx::open(&name, &file, options, request, job).map(Opened::Tables);
                }
            },
            #[cfg(feature = "parquet")]
            [b'P', b'A', b'R', b'1'] => {
                let batches = super::parquet::batches(seekable(file, bytes).map_err(failed)?)
                    .map_err(|error| Error::input(&name, format!("the file is truncated or damaged ({error})")))?;
                return Ok(Opened::of(Some(Reader::of_batches(name, batches, request, job)?)));
            }
            [b'B', b'Z', b'h', b'1'..=b'9'] | [0xfd, b'7', b'z', b'X'] => {
                return Err(Error::input(
                    name,
                    "of compressed files, only gzip, zstd and zip can be read",
                ));
            }
            [b'<', b'?', b'x', b'm'] => {
                return Err(Error::input(
                    name,
                    "this is XML, not a table; GEXF and GraphML are for Graph.read",
                ));
            }
            [0xd0, 0xcf, 0x11, 0xe0] => {
                return Err(Error::input(
                    name,
                    "this is an old or encrypted Excel file: save it as xlsx or CSV",
                ));
            }
            _ => return text::open(name, bytes, options, request.roles, job),
        };
        Self {
            name,
            bytes: unpacked,
            file: None,
            packings: packings + 1,
        }
        .open(options, request, job)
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
    let mut bytes = BufReader::with_capacity(1 << 18, counted(File::open(path)?, job));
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
    let failed = |error| Error::io(path.display(), error);
    let file = File::open(path).map_err(failed)?;
    job.progress().begin(
        format!("reading {}", path.display()),
        "B",
        file.metadata().ok().map(|about| about.len()),
    )?;
    let bytes = counted(file, job);
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("gz") => Ok(Box::new(MultiGzDecoder::new(bytes))),
        Some("zst") => unzstd(bytes).map_err(failed),
        _ => Ok(bytes),
    }
}
