//! The files that hold the vertices or the edges.

use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use hashbrown::{HashMap, HashSet};

use crate::job::quoted;
use crate::table::{Bytes, FileKind, empty_file, files_of, open_unpacked, read_error};
use crate::warning::Cases;
use crate::{ArgumentFault, Case, Error, Job, Result, WarningKind};

/// A real listing has some hundreds of lines.
const MAX_LISTING_BYTES: u64 = 1 << 24;
const SHARDS: FileKind = FileKind {
    is_named: is_shard_name,
    whose: "a shard's",
};

pub(super) struct Shards {
    /// What messages call them all.
    pub name: String,
    pub files: Vec<PathBuf>,
    /// Their size on the disk.
    pub bytes: u64,
    pub origin: Origin,
}

/// What Common Crawl's own names for files and folders tell, if they were kept.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Origin {
    release: Option<String>,
    /// `host` or `domain`.
    pub level: Option<&'static str>,
}

impl Shards {
    /// Finds and checks the files that some paths stand for. `if_none` is the error for an empty list.
    pub fn find(paths: &[PathBuf], if_none: ArgumentFault, job: &Job) -> Result<Self> {
        let name = match paths {
            [] => return Err(if_none.into()),
            [only] => only.display().to_string(),
            [first, ..] => format!("{} and the files after it", first.display()),
        };
        let given = files_of(paths, SHARDS, job)?;
        let mut files = Vec::new();
        for file in &given {
            if is_listing(file) {
                files.extend(listed_in(file, job)?);
            } else {
                files.push(file.clone());
            }
        }
        // A folder may hold both a listing and its shards.
        let files = distinct_files(files);

        let mut bytes = 0;
        for file in &files {
            bytes += size_of_shard(file)?;
        }
        let origin = Origin::shared_by(given.iter().chain(&files))?;
        check_no_repeat(&files)?;
        Ok(Self {
            name,
            files,
            bytes,
            origin,
        })
    }

    /// Shards are numbered from `part-00000`. Nothing in the edges themselves shows that one is missing.
    pub fn warn_of_gaps(&self, job: &Job) {
        let numbers: HashSet<_> = self.files.iter().filter_map(|file| part_number(file)).collect();
        let mut missing = Cases::default();
        for number in 0..numbers.iter().copied().max().unwrap_or(0) {
            if !numbers.contains(&number) {
                missing.add(|| Case::of(format!("part-{number:05}")));
            }
        }
        missing.report(
            job,
            WarningKind::Skipped,
            &self.name,
            "shard",
            "missing, so some links may be too",
        );
    }
}

fn distinct_files(files: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut seen = HashSet::new();
    let mut distinct = Vec::new();
    for file in files {
        if seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())) {
            distinct.push(file);
        }
    }
    distinct
}

/// A second download, or an unpacked copy, would count its links twice.
fn check_no_repeat(files: &[PathBuf]) -> Result<()> {
    let mut first_of = HashMap::new();
    for file in files {
        let name = file_name(file);
        let shard = match part_number(file) {
            Some(number) => format!("part-{number}"),
            None => file
                .with_file_name(name.trim_end_matches(".gz").trim_end_matches(".zst"))
                .display()
                .to_string(),
        };
        if let Some(first) = first_of.insert(shard, file) {
            return Err(Error::input(
                file.display(),
                format!("it is the same shard as {}: give only one", first.display()),
            ));
        }
    }
    Ok(())
}

fn is_shard_name(name: &str) -> bool {
    name.starts_with("part-")
        || [".gz", ".zst", ".txt", ".tsv", ".paths"]
            .iter()
            .any(|ending| name.ends_with(ending))
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// The 7 of `part-00007-….txt.gz`.
fn part_number(path: &Path) -> Option<u32> {
    file_name(path).strip_prefix("part-")?.get(..5)?.parse().ok()
}

fn is_listing(path: &Path) -> bool {
    [".paths", ".paths.gz", ".paths.zst", ".paths.txt"]
        .iter()
        .any(|ending| file_name(path).ends_with(ending))
}

fn size_of_shard(path: &Path) -> Result<u64> {
    let metadata = path.metadata().map_err(|error| Error::io(path.display(), error))?;
    if !metadata.is_file() {
        return Err(Error::input(
            path.display(),
            "a graph is read from files, and not from a pipe",
        ));
    }
    // Packing even nothing gives some bytes, so this is a download that failed.
    if metadata.len() == 0 && path.extension().is_some_and(|ending| ending == "gz" || ending == "zst") {
        return Err(empty_file(&path.display().to_string()));
    }
    Ok(metadata.len())
}

fn listed_in(listing: &Path, job: &Job) -> Result<Vec<PathBuf>> {
    let name = listing.display().to_string();
    size_of_shard(listing)?;
    let read = |bytes: Bytes| io::read_to_string(bytes.take(MAX_LISTING_BYTES + 1));
    let text = open_unpacked(listing, job)
        .and_then(read)
        .map_err(|error| read_error(&name, error, job))?;
    if text.len() as u64 > MAX_LISTING_BYTES {
        return Err(Error::input(name, "the listing is past the limit of 16 MiB"));
    }
    let folder = listing.parent().unwrap_or(Path::new(""));
    let mut files = Vec::new();
    for (line, number) in text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..) {
        if line.is_empty() {
            continue;
        }
        let Some(file) = find_beside(folder, Path::new(line)) else {
            let shard = quoted(file_name(Path::new(line)));
            let cause = format!("the shard {shard} is not beside the listing: download it into the same folder");
            return Err(Error::input(format!("{name}, line {number}"), cause));
        };
        files.push(file);
    }
    if files.is_empty() {
        return Err(empty_file(&name));
    }
    Ok(files)
}

/// A listing has paths from the root of Common Crawl's server. A download may keep all of their folders, or the last
/// ones, or none.
fn find_beside(folder: &Path, listed: &Path) -> Option<PathBuf> {
    let parts: Vec<_> = listed
        .components()
        .filter(|part| matches!(part, Component::Normal(_)))
        .collect();
    (0..parts.len())
        .map(|start| folder.join(parts[start..].iter().collect::<PathBuf>()))
        .find(|path| path.is_file())
}

impl Origin {
    /// From a path such as `cc-main-2026-apr-may-jun-domain-edges.txt.gz` or `cc-main-2026-apr-may-jun/host/edges/…`.
    fn of(path: &Path) -> Self {
        let mut origin = Self::default();
        for level in ["host", "domain"] {
            for content in ["vertices", "edges"] {
                let is_in_its_folder = path
                    .parent()
                    .is_some_and(|folder| folder.ends_with(Path::new(level).join(content)));
                if is_in_its_folder || file_name(path).contains(&format!("{level}-{content}")) {
                    origin.level = Some(level);
                }
            }
        }
        let named = path
            .iter()
            .rev()
            .filter_map(|part| part.to_str())
            .find(|part| part.starts_with("cc-main-"));
        if let Some(name) = named {
            let words = name.split(['-', '.']);
            let words = words.take_while(|word| !["host", "domain", "vertices", "edges"].contains(word));
            origin.release = Some(words.collect::<Vec<_>>().join("-"));
        }
        origin
    }

    /// What the names of all these files tell together. It fails if two of them disagree.
    fn shared_by<'a>(files: impl Iterator<Item = &'a PathBuf>) -> Result<Self> {
        let mut origin = Self::default();
        for file in files {
            let own = Self::of(file);
            if let Some(cause) = origin.clash_with(&own, "the others", "this file") {
                return Err(Error::input(file.display(), cause));
            }
            origin.release = origin.release.or(own.release);
            origin.level = origin.level.or(own.level);
        }
        Ok(origin)
    }

    /// Why another's files are not of the same graph, if their names show that.
    fn clash_with(&self, other: &Self, these: &str, those: &str) -> Option<String> {
        if let (Some(own), Some(theirs)) = (&self.release, &other.release)
            // A user may have shortened a folder's name.
            && !theirs.starts_with(own)
            && !own.starts_with(theirs)
        {
            return Some(format!(
                "the release of {those} is {theirs}, and that of {these} is {own}"
            ));
        }
        let (own, theirs) = self.level.zip(other.level).filter(|(own, theirs)| own != theirs)?;
        Some(format!(
            "the graph of {those} is one of {theirs}s, and that of {these} is one of {own}s"
        ))
    }
}

/// Each graph numbers its vertices anew, so its edges mean nothing with another's.
pub(super) fn check_same_graph(vertices: &Shards, edges: &Shards) -> Result<()> {
    if let Some(cause) = vertices.origin.clash_with(&edges.origin, "the vertices", "these edges") {
        return Err(Error::input(&edges.name, cause));
    }
    Ok(())
}
