//! The files of an archive, however it is packed. Nothing outside the archive is ever opened.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::packing::{Capped, Packing, damaged, file_path, open_gzip, open_zip};
use crate::{Cause, Error};

/// The endings by which GBIF's reader knows a data file.
const DATA_ENDINGS: [&str; 7] = [".csv", ".txt", ".tsv", ".tab", ".text", ".data", ".dwca"];
/// Files whose names start or end so hold no data.
const NOTE_STARTS: [&str; 5] = ["readme", "license", "licence", "rights", "citation"];
const NOTE_ENDINGS: [&str; 4] = [".xml", ".pdf", ".html", ".json"];

/// A path inside an archive, as the names of its folders and then of its file.
type Names = Vec<String>;

#[derive(Debug)]
pub(super) struct Container {
    path: PathBuf,
    packing: Packing,
    /// The folder inside the archive that locations are relative to.
    base: Names,
    /// The name of the descriptor in that folder, if there is one.
    pub descriptor: Option<String>,
    /// If there is no descriptor, the files that could hold the data.
    pub data_files: Vec<String>,
    /// The archive's files, without the hidden ones.
    members: Vec<Names>,
    /// If the archive is one plain data file, its name. `path` is then the file's folder.
    lone_file: Option<String>,
}

impl Container {
    pub fn open(path: &Path) -> Result<Self, Error> {
        if path.is_dir() {
            return Self::of_many_files(path.canonicalize()?, Packing::Folder);
        }
        match Packing::of_file(path)? {
            Some(packing) => Self::of_many_files(path.to_owned(), packing),
            None => Self::of_plain_file(path),
        }
    }

    fn new(path: PathBuf, packing: Packing) -> Self {
        Self {
            path,
            packing,
            base: Names::new(),
            descriptor: None,
            data_files: Vec::new(),
            members: Vec::new(),
            lone_file: None,
        }
    }

    /// For a folder or a packed file.
    fn of_many_files(path: PathBuf, packing: Packing) -> Result<Self, Error> {
        let listed = packing.list(&path)?;
        let members = listed.iter().filter_map(|member| names_in(member));
        let mut container = Self::new(path, packing);
        container.members = members.filter(|names| is_visible(names)).collect();
        if let Some(descriptor) = find_descriptor(&container.members)? {
            container.base = descriptor.clone();
            container.descriptor = container.base.pop();
        } else {
            container.data_files = find_data_files(&container.members);
        }
        Ok(container)
    }

    /// For a descriptor or a data file.
    fn of_plain_file(path: &Path) -> Result<Self, Error> {
        let name = file_name(path);
        let folder = std::path::absolute(path)?.with_file_name("").canonicalize()?;
        let mut container = Self::new(folder, Packing::Folder);
        if name.to_lowercase().ends_with(".xml") {
            container.descriptor = Some(name);
        } else if has_data_ending(&name) {
            container.data_files = vec![name.clone()];
            container.lone_file = Some(name);
        } else {
            return Err(Error::in_archive(Cause::NotAnArchive));
        }
        Ok(container)
    }

    /// The name of the archive's file or folder.
    pub fn name(&self) -> String {
        self.lone_file.clone().unwrap_or_else(|| file_name(&self.path))
    }

    /// Whether a location is inside the archive, and nothing is there.
    pub fn lacks(&self, location: &str) -> bool {
        let Ok(names) = self.names_of(location) else {
            return false;
        };
        if self.packing == Packing::Folder {
            self.path_of(&names).symlink_metadata().is_err()
        } else {
            !self.members.contains(&names)
        }
    }

    /// Streams the file at a location to `read`.
    pub fn read<T, E: From<Error>>(
        &self,
        location: &str,
        read: impl FnOnce(&mut dyn Read) -> Result<T, E>,
    ) -> Result<T, E> {
        let wanted = self.names_of(location)?;
        let is_wanted = |member: &str| names_in(member).as_ref() == Some(&wanted);
        match self.packing {
            Packing::Folder => read(&mut self.open_in_folder(location)?),
            Packing::Zip => {
                let mut zip = open_zip(&self.path)?;
                let index = zip
                    .file_names()
                    .position(|name| name.is_ok_and(|name| is_wanted(&name)));
                let index = index.ok_or_else(|| missing(location))?;
                let member = zip
                    .by_index(index)
                    .map_err(|error| unreadable(location, io::Error::other(error)))?;
                // The stated sizes were checked on opening, so it is enough to hold the file to its stated size.
                read(&mut Capped {
                    left: member.size(),
                    inner: member,
                })
            }
            Packing::Tar | Packing::TarGz => {
                let mut tar = self.packing.open_tar(&self.path)?;
                for entry in tar.entries().map_err(damaged)? {
                    let mut entry = entry.map_err(damaged)?;
                    if file_path(&entry).is_some_and(|path| is_wanted(&path)) {
                        return read(&mut entry);
                    }
                }
                Err(missing(location).into())
            }
            Packing::Gzip => read(&mut open_gzip(&self.path)?),
        }
    }

    /// The file at a location, or `None` if the archive is packed.
    pub fn unpacked(&self, location: &str) -> Result<Option<File>, Error> {
        if self.packing != Packing::Folder {
            return Ok(None);
        }
        self.open_in_folder(location).map(Some)
    }

    fn open_in_folder(&self, location: &str) -> Result<File, Error> {
        let path = self.path_of(&self.names_of(location)?);
        let path = path.canonicalize().map_err(|_| missing(location))?;
        // A symbolic link may lead anywhere.
        if !path.starts_with(&self.path) || !path.is_file() {
            return Err(Error::in_file(location, Cause::OutsideArchive));
        }
        File::open(path).map_err(|error| unreadable(location, error))
    }

    /// Where a file is on the disk, if the archive is a folder.
    fn path_of(&self, names: &[String]) -> PathBuf {
        self.path.join(names.iter().collect::<PathBuf>())
    }

    /// A location's path from the top of the archive. It fails for a location outside the descriptor's folder.
    fn names_of(&self, location: &str) -> Result<Names, Error> {
        let has_drive_letter = location.get(1..2) == Some(":");
        let is_absolute = location.starts_with(['/', '\\']) || location.contains("://") || has_drive_letter;
        match names_in(location) {
            Some(names) if !is_absolute => Ok([self.base.clone(), names].concat()),
            _ => Err(Error::in_file(location, Cause::OutsideArchive)),
        }
    }
}

/// The `meta.xml` that is nearest to the top. It is an error if two are equally near.
fn find_descriptor(members: &[Names]) -> Result<Option<&Names>, Error> {
    let is_descriptor = |names: &&Names| names.last().is_some_and(|name| name.eq_ignore_ascii_case("meta.xml"));
    let mut descriptors: Vec<_> = members.iter().filter(is_descriptor).collect();
    descriptors.sort_by_key(|names| (names.len(), *names));
    if let [first, second, ..] = descriptors[..]
        && first.len() == second.len()
    {
        let other = second.join("/");
        return Err(Error::in_file(&first.join("/"), Cause::SeveralArchives { other }));
    }
    Ok(descriptors.first().copied())
}

/// The files that could hold data. If some have the ending of a data file, only those count.
fn find_data_files(members: &[Names]) -> Vec<String> {
    let paths = members.iter().map(|names| names.join("/"));
    let mut files: Vec<_> = paths.filter(|path| !is_note(path)).collect();
    if files.iter().any(|file| has_data_ending(file)) {
        files.retain(|file| has_data_ending(file));
    }
    files
}

/// The names in a path, or `None` if the path climbs out of the folder where it starts.
fn names_in(path: &str) -> Option<Names> {
    let mut names = Names::new();
    for name in path.split(['/', '\\']) {
        match name {
            "" | "." => {}
            ".." => {
                names.pop()?;
            }
            _ => names.push(name.to_owned()),
        }
    }
    Some(names)
}

fn is_visible(names: &[String]) -> bool {
    !names.is_empty() && !names.iter().any(|name| name.starts_with('.') || name == "__MACOSX")
}

fn is_note(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    NOTE_STARTS.iter().any(|start| name.starts_with(start)) || NOTE_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

pub(super) fn has_data_ending(name: &str) -> bool {
    let name = name.to_lowercase();
    DATA_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

fn file_name(path: &Path) -> String {
    let name = path.file_name().unwrap_or(path.as_os_str());
    name.to_string_lossy().into_owned()
}

fn missing(location: &str) -> Error {
    Error::in_file(location, Cause::MissingFile)
}

fn unreadable(location: &str, error: io::Error) -> Error {
    Error::in_file(location, Cause::Unreadable(error))
}
