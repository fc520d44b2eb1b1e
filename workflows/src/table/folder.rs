//! The files that a folder or a pattern stands for.

use std::io;
use std::path::{Path, PathBuf};

use glob::MatchOptions;
use hashbrown::HashSet;
use walkdir::WalkDir;

use crate::error::Fault;
use crate::warning::Cases;
use crate::{Case, Error, InputFault, Job, Result, WarningKind};

const TABLE_ENDINGS: [&str; 12] = [
    "csv", "tsv", "tab", "json", "jsonl", "ndjson", "parquet", "pq", "xlsx", "gz", "zst", "zip",
];

/// Whether a file's name has the extension of a table, such as `.csv`, or of a compressed file, such as `.gz`.
pub fn is_table_name(name: &str) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, ending)| TABLE_ENDINGS.contains(&ending.to_lowercase().as_str()))
}

/// Which files a folder stands for.
#[derive(Clone, Copy)]
pub(crate) struct FileKind {
    /// Whether a file's name is that of this kind.
    pub is_named: fn(&str) -> bool,
    /// The words that end the message "its name is not a table's".
    pub whose: &'static str,
}

pub(crate) const TABLES: FileKind = FileKind {
    is_named: is_table_name,
    whose: "a table's",
};

/// Whether a name is that of a file that a program leaves beside the data.
///
/// Examples are `.DS_Store`, `__MACOSX`, Spark's `_SUCCESS`, Excel's `~$…`.
pub(super) fn is_hidden(name: &str) -> bool {
    let marks = [
        ".",
        "~$",
        "__MACOSX",
        "_SUCCESS",
        "_temporary",
        "_started_",
        "_committed_",
        "_spark_",
        "_delta_log",
    ];
    marks.iter().any(|mark| name.starts_with(mark)) || matches!(name, "_metadata" | "_common_metadata")
}

/// The files that some paths, folders and patterns stand for, each once.
///
/// They come in the order given. Those of one folder or pattern come in the order of their names.
pub(crate) fn files_of(paths: &[PathBuf], kind: FileKind, job: &Job) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        let pattern = path
            .to_str()
            .filter(|text| !path.exists() && text.contains(['*', '?', '[']));
        let Some(pattern) = pattern else {
            add_files(path, kind, &mut files, job)?;
            continue;
        };
        let found = matches_of(pattern)?;
        // `posts/**/*` gives folders as well as the files in them.
        let parents: HashSet<_> = found.iter().flat_map(|path| path.ancestors().skip(1)).collect();
        for path in &found {
            if !parents.contains(path.as_path()) {
                add_files(path, kind, &mut files, job)?;
            }
        }
    }
    if files.len() > 1 {
        files = without_repeats(files, job);
    }
    Ok(files)
}

fn without_repeats(files: Vec<PathBuf>, job: &Job) -> Vec<PathBuf> {
    let mut seen = HashSet::new();
    let mut distinct = Vec::new();
    let mut repeats = Cases::default();
    for file in files {
        if seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())) {
            distinct.push(file);
        } else {
            repeats.add(|| Case::quoted(&file.to_string_lossy()));
        }
    }
    let fault = "given again, and read only once";
    repeats.report_under(job, WarningKind::FilesLeftOut, "the list of files", "file", fault);
    distinct
}

fn matches_of(pattern: &str) -> Result<Vec<PathBuf>> {
    let options = MatchOptions {
        require_literal_leading_dot: true,
        ..MatchOptions::new()
    };
    let mut found = Vec::new();
    for path in glob::glob_with(pattern, options).map_err(|error| Error::input(pattern, error))? {
        let path = path.map_err(|error| Error::io(pattern, error.into()))?;
        if !is_hidden(&path.file_name().unwrap_or_default().to_string_lossy()) {
            found.push(path);
        }
    }
    if found.is_empty() {
        let error = io::Error::new(io::ErrorKind::NotFound, "no file fits the pattern");
        return Err(Error::io(pattern, error));
    }
    Ok(found)
}

/// Whether a path is a symbolic link to nothing, and is not named as a wanted file.
fn is_unwanted_broken_link(path: &Path, kind: FileKind) -> bool {
    path.is_symlink() && !path.exists() && !(kind.is_named)(&path.file_name().unwrap_or_default().to_string_lossy())
}

/// Adds a file, or the files that a folder stands for.
///
/// A folder stands for the files of one kind at any depth in it. If none is named as that kind, it stands for all
/// its files.
fn add_files(path: &Path, kind: FileKind, files: &mut Vec<PathBuf>, job: &Job) -> Result<()> {
    if !path.is_dir() {
        files.push(path.to_owned());
        return Ok(());
    }
    let name = path.display().to_string();
    let (mut wanted, mut others) = walk(path, kind, job)?;
    if wanted.is_empty() {
        wanted.append(&mut others);
    }
    if wanted.is_empty() {
        return Err(Fault::new(InputFault::Empty, "the folder has no file").in_table(name));
    }
    files.append(&mut wanted);

    let mut left_out = Cases::default();
    for other in others {
        left_out.add(|| Case::quoted(&other.strip_prefix(path).unwrap_or(&other).to_string_lossy()));
    }
    let fault = format!("left out, as its name is not {}", kind.whose);
    left_out.report(job, WarningKind::FilesLeftOut, &name, "file", &fault);
    Ok(())
}

/// The files under a folder that are named as one kind, and the others. Hidden files are in neither list.
fn walk(folder: &Path, kind: FileKind, job: &Job) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let mut wanted = Vec::new();
    let mut others = Vec::new();
    let entries = WalkDir::new(folder)
        .min_depth(1)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    for entry in entries.filter_entry(|entry| !is_hidden(&entry.file_name().to_string_lossy())) {
        job.progress().check()?;
        match entry {
            Ok(entry) if !entry.file_type().is_file() => {}
            Ok(entry) if (kind.is_named)(&entry.file_name().to_string_lossy()) => wanted.push(entry.into_path()),
            Ok(entry) => others.push(entry.into_path()),
            Err(error) => match error.path() {
                Some(path) if is_unwanted_broken_link(path, kind) => others.push(path.to_owned()),
                _ => return Err(Error::io(folder.display(), error.into())),
            },
        }
    }
    Ok((wanted, others))
}
