//! The files of an archive, however it is packed.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use zip::ZipArchive;

use crate::Error;

/// Real archives expand some ten or twenty times.
const MAX_EXPANSION: u64 = 250;
const EXPANSION_ALWAYS_ALLOWED: u64 = 256 << 20;
/// The endings by which GBIF's reader knows a data file.
const DATA_ENDINGS: [&str; 7] = [".csv", ".txt", ".tsv", ".tab", ".text", ".data", ".dwca"];
const TOO_EXPANDED: &str =
    "it expands past the limit of 250 times the archive's size; if you trust it, unpack it and give the folder";

#[derive(Debug)]
pub(super) struct Container {
    path: PathBuf,
    packing: Packing,
    /// The folder of the archive that locations are relative to, as a list of names.
    base: Vec<String>,
    /// The name of the descriptor there, if there is one.
    pub descriptor: Option<String>,
    /// With no descriptor, the files that could hold the data.
    pub data_files: Vec<String>,
    /// The files of a packed archive, each as a list of names.
    members: Vec<Vec<String>>,
    /// If the archive is one data file, its name. The path is then its folder's.
    lone_file: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Packing {
    Folder,
    Zip,
    Tar,
    TarGz,
    /// One data file.
    Gzip,
}

impl Container {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let mut container = Self {
            path: path.to_owned(),
            packing: Packing::Folder,
            base: Vec::new(),
            descriptor: None,
            data_files: Vec::new(),
            members: Vec::new(),
            lone_file: None,
        };
        if path.is_dir() {
            container.path = path.canonicalize()?;
        } else if let Some(packing) = packing_of(path)? {
            container.packing = packing;
        } else {
            return container.of_one_file();
        }

        let mut members: Vec<_> = container
            .members()?
            .iter()
            .filter_map(|member| names_in(member))
            .collect();
        members
            .retain(|names| !names.is_empty() && !names.iter().any(|name| name.starts_with('.') || name == "__MACOSX"));
        let mut descriptors: Vec<_> = members
            .iter()
            .filter(|names| names[names.len() - 1].eq_ignore_ascii_case("meta.xml"))
            .collect();
        descriptors.sort_by_key(|names| (names.len(), *names));
        match descriptors[..] {
            [first, second, ..] if first.len() == second.len() => {
                let cause = format!("there is also {}: give one archive at a time", second.join("/"));
                return Err(Error::malformed(first.join("/"), cause));
            }
            [first, ..] => {
                container.base = first.clone();
                container.descriptor = container.base.pop();
            }
            [] => {
                container.data_files = members
                    .iter()
                    .map(|names| names.join("/"))
                    .filter(|name| may_hold_data(name))
                    .collect();
                if container.data_files.iter().any(|name| has_data_ending(name)) {
                    container.data_files.retain(|name| has_data_ending(name));
                }
            }
        }
        Ok(Self { members, ..container })
    }

    /// For a path that is a descriptor, or a data file.
    fn of_one_file(self) -> Result<Self, Error> {
        let name = self.name();
        let path = std::path::absolute(&self.path)?.with_file_name("").canonicalize()?;
        if name.to_lowercase().ends_with(".xml") {
            Ok(Self {
                path,
                descriptor: Some(name),
                ..self
            })
        } else if has_data_ending(&name) {
            Ok(Self {
                path,
                data_files: vec![name.clone()],
                lone_file: Some(name),
                ..self
            })
        } else {
            Err(Error::malformed(
                "not an archive",
                "expected a zip, a tar.gz, a folder, a meta.xml or a data file",
            ))
        }
    }

    pub fn name(&self) -> String {
        let own = || {
            self.path
                .file_name()
                .unwrap_or(self.path.as_os_str())
                .to_string_lossy()
                .into_owned()
        };
        self.lone_file.clone().unwrap_or_else(own)
    }

    /// Whether a location is inside the archive, and nothing is there.
    pub fn lacks(&self, location: &str) -> bool {
        self.names_of(location).is_ok_and(|names| match self.packing {
            Packing::Folder => self
                .path
                .join(names.iter().collect::<PathBuf>())
                .symlink_metadata()
                .is_err(),
            _ => !self.members.contains(&names),
        })
    }

    /// Streams the file at a location to `read`.
    pub fn read<T, E: From<Error>>(
        &self,
        location: &str,
        read: impl FnOnce(&mut dyn Read) -> Result<T, E>,
    ) -> Result<T, E> {
        let (wanted, missing) = (self.names_of(location)?, || missing(location));
        let is_wanted = |member: &str| names_in(member).as_ref() == Some(&wanted);
        match self.packing {
            Packing::Folder => read(&mut self.unpacked(location)?.ok_or_else(missing)?),
            Packing::Zip => {
                let mut zip = self.zip()?;
                let index = zip
                    .file_names()
                    .position(|name| name.is_ok_and(|name| is_wanted(&name)))
                    .ok_or_else(missing)?;
                let member = zip.by_index(index).map_err(|error| Error::malformed(location, error))?;
                // The stated sizes were checked on opening.
                read(&mut Capped {
                    left: member.size(),
                    inner: member,
                })
            }
            Packing::Tar | Packing::TarGz => {
                let mut tar = self.tar()?;
                for entry in tar.entries().map_err(damaged)? {
                    let mut entry = entry.map_err(damaged)?;
                    if entry.header().entry_type().is_file() && is_wanted(&String::from_utf8_lossy(&entry.path_bytes()))
                    {
                        return read(&mut entry);
                    }
                }
                Err(missing().into())
            }
            Packing::Gzip => read(&mut self.gunzipped().map_err(Error::from)?),
        }
    }

    /// The file at a location, if the archive is a folder.
    pub fn unpacked(&self, location: &str) -> Result<Option<File>, Error> {
        if self.packing != Packing::Folder {
            return Ok(None);
        }
        let path = self.path.join(self.names_of(location)?.iter().collect::<PathBuf>());
        let path = path.canonicalize().map_err(|_| missing(location))?;
        // A symbolic link may lead anywhere.
        if !path.starts_with(&self.path) || !path.is_file() {
            return Err(outside(location));
        }
        File::open(path)
            .map(Some)
            .map_err(|error| Error::malformed(location, error))
    }

    fn names_of(&self, location: &str) -> Result<Vec<String>, Error> {
        let is_rooted =
            location.starts_with(['/', '\\']) || location.contains("://") || location.get(1..2) == Some(":");
        Ok([
            self.base.clone(),
            names_in(location)
                .filter(|_| !is_rooted)
                .ok_or_else(|| outside(location))?,
        ]
        .concat())
    }

    fn expansion_limit(&self) -> io::Result<u64> {
        Ok(fs::metadata(&self.path)?
            .len()
            .saturating_mul(MAX_EXPANSION)
            .max(EXPANSION_ALWAYS_ALLOWED))
    }

    fn members(&self) -> Result<Vec<String>, Error> {
        match self.packing {
            Packing::Folder => {
                let mut members = Vec::new();
                for entry in fs::read_dir(&self.path)? {
                    let entry = entry?;
                    let name = entry.file_name().to_string_lossy().into_owned();
                    if !entry.file_type()?.is_dir() {
                        members.push(name);
                        continue;
                    }
                    let inner = fs::read_dir(entry.path())
                        .into_iter()
                        .flatten()
                        .flatten()
                        .filter(|inner| inner.path().is_file());
                    members.extend(inner.map(|inner| format!("{name}/{}", inner.file_name().to_string_lossy())));
                }
                Ok(members)
            }
            Packing::Zip => {
                let (mut zip, mut left) = (self.zip()?, self.expansion_limit()?);
                for index in 0..zip.len() {
                    let size = zip.by_index_raw(index).map_err(damaged)?.size();
                    left = left
                        .checked_sub(size)
                        .ok_or_else(|| Error::malformed("too large", TOO_EXPANDED))?;
                }
                Ok(zip
                    .file_names()
                    .flatten()
                    .filter(|name| !name.ends_with('/'))
                    .map(String::from)
                    .collect())
            }
            Packing::Tar | Packing::TarGz => {
                let (mut tar, mut members) = (self.tar()?, Vec::new());
                for entry in tar.entries().map_err(damaged)? {
                    let entry = entry.map_err(damaged)?;
                    if entry.header().entry_type().is_file() {
                        members.push(String::from_utf8_lossy(&entry.path_bytes()).into_owned());
                    }
                }
                // The checksum comes at the very end.
                io::copy(&mut tar.into_inner(), &mut io::sink()).map_err(damaged)?;
                Ok(members)
            }
            Packing::Gzip => Ok(vec![
                self.path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            ]),
        }
    }

    fn zip(&self) -> Result<ZipArchive<impl Read + Seek>, Error> {
        ZipArchive::new(BufReader::new(File::open(&self.path)?)).map_err(damaged)
    }

    fn tar(&self) -> Result<tar::Archive<Box<dyn Read>>, Error> {
        Ok(tar::Archive::new(match self.packing {
            Packing::TarGz => Box::new(self.gunzipped()?),
            _ => Box::new(BufReader::new(File::open(&self.path)?)),
        }))
    }

    fn gunzipped(&self) -> io::Result<Capped<MultiGzDecoder<File>>> {
        Ok(Capped {
            inner: MultiGzDecoder::new(File::open(&self.path)?),
            left: self.expansion_limit()?,
        })
    }
}

struct Capped<R> {
    inner: R,
    left: u64,
}

impl<R: Read> Read for Capped<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.inner.read(buffer)?;
        self.left = self
            .left
            .checked_sub(length as u64)
            .ok_or_else(|| io::Error::other(TOO_EXPANDED))?;
        Ok(length)
    }
}

fn outside(location: &str) -> Error {
    Error::malformed(location, "this file is outside the archive, and is not opened")
}

fn missing(location: &str) -> Error {
    Error::malformed(location, "the archive has no such file")
}

fn packing_of(path: &Path) -> Result<Option<Packing>, Error> {
    let mut start = Vec::new();
    File::open(path)?.take(262).read_to_end(&mut start)?;
    Ok(match start[..] {
        [b'P', b'K', ..b' ', ..] => Some(Packing::Zip),
        [0x1f, 0x8b, ..] if is_gzipped_table(path) => Some(Packing::Gzip),
        [0x1f, 0x8b, ..] => Some(Packing::TarGz),
        _ if start.get(257..) == Some(b"ustar") => Some(Packing::Tar),
        _ => None,
    })
}

/// Going by its name, such as `occurrence.csv.gz`.
fn is_gzipped_table(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    name.strip_suffix(".gz")
        .is_some_and(|inner| has_data_ending(inner) && !inner.ends_with(".dwca"))
}

fn has_data_ending(name: &str) -> bool {
    let name = name.to_lowercase();
    DATA_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

fn damaged(error: impl ToString) -> Error {
    Error::malformed("the archive is damaged or truncated", error)
}

/// The folder and file names in a path, or `None` if it climbs out of where it starts.
fn names_in(path: &str) -> Option<Vec<String>> {
    let mut names = Vec::new();
    for name in path.split(['/', '\\']) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()?),
            _ => names.push(name.to_owned()),
        }
    }
    Some(names)
}

fn may_hold_data(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    let is_note = ["readme", "license", "licence", "rights", "citation"]
        .iter()
        .any(|start| name.starts_with(start));
    !is_note
        && ![".xml", ".pdf", ".html", ".json"]
            .iter()
            .any(|ending| name.ends_with(ending))
}
