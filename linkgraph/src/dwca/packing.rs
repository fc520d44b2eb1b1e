//! Listing and reading the files in a folder, a zip, a tar or a gzipped file.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use zip::ZipArchive;

use super::container::has_data_ending;
use crate::{Cause, Error};

/// An archive may unpack to this many times its size. Real ones expand some ten or twenty times.
const MAX_EXPANSION: u64 = 250;
/// However small an archive is, it may unpack to this many bytes.
const EXPANSION_ALWAYS_ALLOWED: u64 = 256 << 20;
const EXPANDS_TOO_MUCH: Cause = Cause::ExpandsTooMuch { limit: MAX_EXPANSION };
/// A tar has this mark at this offset.
const TAR_MARK: &[u8] = b"ustar";
const TAR_MARK_OFFSET: usize = 257;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Packing {
    Folder,
    Zip,
    Tar,
    TarGz,
    /// One gzipped data file.
    Gzip,
}

impl Packing {
    /// How a file is packed, going by its first bytes. It is `None` for a plain file.
    pub fn of_file(path: &Path) -> io::Result<Option<Self>> {
        let mut start = Vec::new();
        let length = TAR_MARK_OFFSET + TAR_MARK.len();
        File::open(path)?.take(length as u64).read_to_end(&mut start)?;
        Ok(match start[..] {
            [b'P', b'K', ..b' ', ..] => Some(Self::Zip),
            [0x1f, 0x8b, ..] if is_gzipped_table(path) => Some(Self::Gzip),
            [0x1f, 0x8b, ..] => Some(Self::TarGz),
            _ if start.get(TAR_MARK_OFFSET..) == Some(TAR_MARK) => Some(Self::Tar),
            _ => None,
        })
    }

    /// The paths of the files inside. Only two levels of a folder are listed.
    pub fn list(self, path: &Path) -> Result<Vec<String>, Error> {
        match self {
            Self::Folder => Ok(list_folder(path)?),
            Self::Zip => list_zip(path),
            Self::Tar | Self::TarGz => list_tar(self.open_tar(path)?),
            Self::Gzip => Ok(vec![
                path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            ]),
        }
    }

    pub fn open_tar(self, path: &Path) -> Result<tar::Archive<Box<dyn Read>>, Error> {
        let bytes: Box<dyn Read> = if self == Self::TarGz {
            Box::new(open_gzip(path)?)
        } else {
            Box::new(BufReader::new(File::open(path)?))
        };
        Ok(tar::Archive::new(bytes))
    }
}

pub(super) fn open_zip(path: &Path) -> Result<ZipArchive<BufReader<File>>, Error> {
    ZipArchive::new(BufReader::new(File::open(path)?)).map_err(damaged)
}

pub(super) fn open_gzip(path: &Path) -> Result<Capped<MultiGzDecoder<File>>, Error> {
    Ok(Capped {
        inner: MultiGzDecoder::new(File::open(path)?),
        left: expansion_limit(path)?,
    })
}

/// The path of a tar's entry, if the entry is a regular file.
pub(super) fn file_path(entry: &tar::Entry<'_, impl Read>) -> Option<String> {
    let is_file = entry.header().entry_type().is_file();
    is_file.then(|| String::from_utf8_lossy(&entry.path_bytes()).into_owned())
}

pub(super) fn damaged(error: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::in_archive(Cause::Damaged(io::Error::other(error)))
}

fn list_folder(path: &Path) -> io::Result<Vec<String>> {
    let mut members = Vec::new();
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if !entry.file_type()?.is_dir() {
            members.push(name);
            continue;
        }
        // An inner folder that cannot be read is passed over.
        let Ok(inner_entries) = fs::read_dir(entry.path()) else {
            continue;
        };
        for inner in inner_entries.flatten() {
            if inner.path().is_file() {
                members.push(format!("{name}/{}", inner.file_name().to_string_lossy()));
            }
        }
    }
    Ok(members)
}

/// Also checks the sizes that the zip states against the limit of expansion.
fn list_zip(path: &Path) -> Result<Vec<String>, Error> {
    let mut zip = open_zip(path)?;
    let mut left = expansion_limit(path)?;
    for index in 0..zip.len() {
        let size = zip.by_index_raw(index).map_err(damaged)?.size();
        if size > left {
            return Err(Error::in_archive(EXPANDS_TOO_MUCH));
        }
        left -= size;
    }
    let files = zip.file_names().flatten().filter(|name| !name.ends_with('/'));
    Ok(files.map(String::from).collect())
}

fn list_tar(mut tar: tar::Archive<Box<dyn Read>>) -> Result<Vec<String>, Error> {
    let mut members = Vec::new();
    for entry in tar.entries().map_err(damaged)? {
        members.extend(file_path(&entry.map_err(damaged)?));
    }
    // Read on to the end, where gzip has its checksum.
    io::copy(&mut tar.into_inner(), &mut io::sink()).map_err(damaged)?;
    Ok(members)
}

/// How many bytes a packed file may unpack to.
fn expansion_limit(path: &Path) -> io::Result<u64> {
    let size = fs::metadata(path)?.len();
    Ok(size.saturating_mul(MAX_EXPANSION).max(EXPANSION_ALWAYS_ALLOWED))
}

/// Whether a file has a name such as `occurrence.csv.gz`.
fn is_gzipped_table(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    name.strip_suffix(".gz")
        .is_some_and(|inner| has_data_ending(inner) && !inner.ends_with(".dwca"))
}

/// A reader that fails once it has given more than `left` bytes.
pub(super) struct Capped<R> {
    pub inner: R,
    pub left: u64,
}

impl<R: Read> Read for Capped<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        if length as u64 > self.left {
            return Err(io::Error::other(EXPANDS_TOO_MUCH));
        }
        self.left -= length as u64;
        Ok(length)
    }
}
