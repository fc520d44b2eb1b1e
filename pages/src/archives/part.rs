//! One run of records: a file, or a member of a WACZ.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::{NamedTempFile, TempPath};
use zip::{CompressionMethod, ZipArchive};

use super::Watch;
use super::damage::DamageCause;
use super::pipe::Pipe;
use crate::archive_name::is_archive_name;
use crate::error::{Error, FileFault};

const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
const COPY_BUFFER_BYTES: usize = 1 << 16;
/// A collection may be a WACZ of other WACZ files. Those are opened, but no deeper ones.
const MAX_ZIP_DEPTH: usize = 1;

#[derive(Debug, Clone)]
pub(super) struct Part {
    /// What messages call it.
    pub name: String,
    pub length: u64,
    /// The length of the parts that are read before it.
    pub bytes_before: u64,
    /// What is wrong with the zip that it is in, if anything.
    pub damage: Option<DamageCause>,
    file: Stored,
    /// Where it begins in that file.
    start: u64,
}

#[derive(Debug, Clone)]
enum Stored {
    InPlace(PathBuf),
    /// A temporary copy of a pipe or of a compressed member, which can be read only once, from the start.
    Copied(Arc<TempPath>),
}

impl Part {
    fn new(name: String, file: Stored, start: u64, length: u64) -> Self {
        Self {
            name,
            length,
            bytes_before: 0,
            damage: None,
            file,
            start,
        }
    }

    /// The parts of a file.
    pub fn all_in(path: &Path, watch: Watch<'_>) -> Result<Vec<Self>, Error> {
        let name = path.display().to_string();
        let metadata = path.metadata().map_err(|error| Error::io(path, error))?;
        let whole = if metadata.is_file() {
            Self::new(name, Stored::InPlace(path.to_owned()), 0, metadata.len())
        } else {
            Self::copy_of(name, Pipe::open(path), watch)?
        };
        if whole.first_bytes(ZIP_MAGIC.len() as u64)? == ZIP_MAGIC {
            whole.zip_members(0, watch)
        } else {
            Ok(vec![whole])
        }
    }

    /// Its bytes from this offset to its end.
    pub fn open(&self, offset: u64) -> Result<io::Take<File>, Error> {
        let path = match &self.file {
            Stored::InPlace(path) => path.as_path(),
            Stored::Copied(path) => path,
        };
        let offset = offset.min(self.length);
        let mut file = File::open(path).map_err(|error| self.io_error(error))?;
        file.seek(SeekFrom::Start(self.start + offset))
            .map_err(|error| self.io_error(error))?;
        Ok(file.take(self.length - offset))
    }

    /// Its first `length` bytes, or all of them if there are fewer.
    pub fn first_bytes(&self, length: u64) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        self.open(0)?
            .take(length)
            .read_to_end(&mut bytes)
            .map_err(|error| self.io_error(error))?;
        Ok(bytes)
    }

    pub fn io_error(&self, source: io::Error) -> Error {
        Error::io(&self.name, source)
    }

    /// The archives in this zip. `depth` is the number of zips that it is in.
    fn zip_members(&self, depth: usize, watch: Watch<'_>) -> Result<Vec<Self>, Error> {
        let mut zip = match ZipArchive::new(self.open(0)?.into_inner()) {
            Ok(zip) => zip,
            // A WACZ does not compress its members again, so their records can be found with no list of them.
            Err(error) => {
                let damage = Some(DamageCause::Zip {
                    detail: error.to_string(),
                });
                return Ok(vec![Self { damage, ..self.clone() }]);
            }
        };

        let mut parts = Vec::new();
        for index in 0..zip.len() {
            let member = zip.by_index(index).map_err(|error| {
                Error::bad_file(
                    &self.name,
                    FileFault::DamagedZip {
                        detail: error.to_string(),
                    },
                )
            })?;
            let inner_name = member.name().map(String::from).unwrap_or_default();
            if !is_archive_name(&inner_name) || inner_name.starts_with("__MACOSX") {
                continue;
            }

            let name = format!("{}, {inner_name}", self.name);
            let is_stored = member.compression() == CompressionMethod::Stored;
            let part = match member.data_start() {
                Some(start) if is_stored => Self::new(name, self.file.clone(), start, member.size()),
                _ => Self::copy_of(name, member, watch)?,
            };
            if inner_name.to_lowercase().ends_with(".wacz") && depth < MAX_ZIP_DEPTH {
                let inner_zip = Self::copy_of(part.name.clone(), part.open(0)?, watch)?;
                parts.extend(inner_zip.zip_members(depth + 1, watch)?);
            } else {
                parts.push(part);
            }
        }
        if parts.is_empty() {
            return Err(Error::bad_file(&self.name, FileFault::NoArchiveInZip));
        }
        Ok(parts)
    }

    /// Copies bytes to a temporary file. If they come from a damaged zip, what came before the damage is kept.
    fn copy_of(name: String, mut bytes: impl Read, watch: Watch<'_>) -> Result<Self, Error> {
        let io_error = |source| Error::io(&name, source);
        let mut copy = NamedTempFile::new().map_err(io_error)?;
        let mut buffer = vec![0; COPY_BUFFER_BYTES];
        let mut length = 0;
        let damage = loop {
            if !watch(0) {
                return Err(Error::Interrupted);
            }
            match bytes.read(&mut buffer) {
                Ok(0) => break None,
                Ok(more) => {
                    copy.write_all(&buffer[..more]).map_err(io_error)?;
                    length += more as u64;
                }
                Err(error) => match error.kind() {
                    ErrorKind::Interrupted => {}
                    ErrorKind::InvalidData | ErrorKind::InvalidInput | ErrorKind::UnexpectedEof => {
                        break Some(DamageCause::ZipMember {
                            detail: error.to_string(),
                        });
                    }
                    _ => return Err(io_error(error)),
                },
            }
        };
        Ok(Self {
            damage,
            ..Self::new(name, Stored::Copied(Arc::new(copy.into_temp_path())), 0, length)
        })
    }
}
