//! One run of records: a file, or a member of a WACZ.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::{NamedTempFile, TempPath};
use zip::{CompressionMethod, ZipArchive};

use super::Watch;
use super::pipe::Pipe;
use crate::archive_name::is_archive_name;
use crate::error::Error;

#[derive(Debug, Clone)]
pub(super) struct Part {
    /// What messages call it.
    pub name: String,
    pub length: u64,
    /// The length of the parts that are read before it.
    pub bytes_before: u64,
    /// What is wrong with the zip that it is in, if anything.
    pub fault: Option<String>,
    file: Stored,
    start: u64,
}

#[derive(Debug, Clone)]
enum Stored {
    InPlace(PathBuf),
    /// A copy of what could only be read once, from its start.
    Copied(Arc<TempPath>),
}

impl Part {
    fn new(name: String, file: Stored, start: u64, length: u64) -> Self {
        Self {
            name,
            length,
            bytes_before: 0,
            fault: None,
            file,
            start,
        }
    }

    /// The parts of a file.
    pub fn all_in(path: &Path, watch: Watch<'_>) -> Result<Vec<Self>, Error> {
        let name = path.display().to_string();
        let failed = |source| Error::Io {
            path: path.to_owned(),
            source,
        };
        let about = path.metadata().map_err(failed)?;
        let whole = if about.is_file() {
            Self::new(name, Stored::InPlace(path.to_owned()), 0, about.len())
        } else {
            Self::copy_of(name, Pipe::open(path), watch)?
        };
        let mut magic = Vec::new();
        whole.open(0)?.take(4).read_to_end(&mut magic).map_err(failed)?;
        if magic == b"PK\x03\x04" {
            whole.members(false, watch)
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
        let mut file = File::open(path).map_err(|error| self.failure(error))?;
        file.seek(SeekFrom::Start(self.start + offset))
            .map_err(|error| self.failure(error))?;
        Ok(file.take(self.length - offset))
    }

    pub fn failure(&self, source: io::Error) -> Error {
        Error::Io {
            path: self.name.clone().into(),
            source,
        }
    }

    fn members(&self, is_inside_a_zip: bool, watch: Watch<'_>) -> Result<Vec<Self>, Error> {
        let bad_zip = |cause| Error::BadFile {
            path: self.name.clone().into(),
            cause,
        };
        let damaged = |error| bad_zip(zip_fault(error));
        let mut zip = match ZipArchive::new(self.open(0)?.into_inner()) {
            Ok(zip) => zip,
            // A WACZ does not compress its members again, so their records can be found with no list of them.
            Err(error) => {
                return Ok(vec![Self {
                    fault: Some(zip_fault(error)),
                    ..self.clone()
                }]);
            }
        };
        let mut parts = Vec::new();
        for index in 0..zip.len() {
            let member = zip.by_index(index).map_err(damaged)?;
            let inner_name = member.name().map(String::from).unwrap_or_default();
            if !is_archive_name(&inner_name) || inner_name.starts_with("__MACOSX") {
                continue;
            }
            let name = format!("{}, {inner_name}", self.name);
            let part = match member
                .data_start()
                .filter(|_| member.compression() == CompressionMethod::Stored)
            {
                Some(start) => Self::new(name, self.file.clone(), start, member.size()),
                None => Self::copy_of(name, member, watch)?,
            };
            // A collection may be a WACZ of others.
            if inner_name.to_lowercase().ends_with(".wacz") && !is_inside_a_zip {
                parts.extend(Self::copy_of(part.name.clone(), part.open(0)?, watch)?.members(true, watch)?);
            } else {
                parts.push(part);
            }
        }
        if parts.is_empty() {
            return Err(bad_zip("the zip has no WARC or ARC file in it".into()));
        }
        Ok(parts)
    }

    /// What cannot be read from a zip is the part's fault, and what came before it is kept.
    fn copy_of(name: String, mut bytes: impl Read, watch: Watch<'_>) -> Result<Self, Error> {
        let failed = |source| Error::Io {
            path: name.clone().into(),
            source,
        };
        let mut copy = NamedTempFile::new().map_err(failed)?;
        let mut buffer = vec![0; 1 << 16];
        let mut length = 0;
        let fault = loop {
            if !watch(0) {
                return Err(Error::Interrupted);
            }
            match bytes.read(&mut buffer) {
                Ok(0) => break None,
                Ok(more) => {
                    copy.write_all(&buffer[..more]).map_err(failed)?;
                    length += more as u64;
                }
                Err(error) => match error.kind() {
                    ErrorKind::Interrupted => {}
                    ErrorKind::InvalidData | ErrorKind::InvalidInput | ErrorKind::UnexpectedEof => {
                        break Some(format!("{}, so any record in it may be wrong", zip_fault(error)));
                    }
                    _ => return Err(failed(error)),
                },
            }
        };
        Ok(Self {
            fault,
            ..Self::new(name, Stored::Copied(Arc::new(copy.into_temp_path())), 0, length)
        })
    }
}

fn zip_fault(error: impl Display) -> String {
    format!("the zip is truncated or damaged ({error})")
}
