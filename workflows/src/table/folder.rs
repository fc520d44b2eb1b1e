//! The files that a folder or a pattern stands for.

use std::path::{Path, PathBuf};

use glob::MatchOptions;
use hashbrown::HashSet;
use walkdir::WalkDir;

use crate::WarningKind;
use crate::job::{Cases, quoted};
use crate::{Error, Job, Result};

const TABLE_ENDINGS: [&str; 12] = [
    "csv", "tsv", "tab", "json", "jsonl", "ndjson", "parquet", "pq", "xlsx", "gz", "zst", "zip",
];

/// Whether a file's name ends as that of a table does, packed or not.
pub fn is_table_name(name: &str) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, ending)| TABLE_ENDINGS.contains(&ending.to_lowercase().as_str()))
}

/// Which files a folder stands for.
#[derive(Clone, Copy)]
pub(crate) struct FileKind {
    pub is_named: fn(&str) -> bool,
    /// As in "its name is not a table's".
    pub whose: &'static str,
}

pub(crate) const TABLES: FileKind = FileKind {
    is_named: is_table_name,
    whose: "a table's",
};

/// Whether a program left this beside the data: `.DS_Store`, `__MACOSX`, Spark's `_SUCCESS`, Excel's `~$…`.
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

/// The files, in the order given. Those of one folder or pattern come in the order of their names.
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
        let mut seen = HashSet::new();
        let mut repeats = Cases::default();
        files.retain(|file| {
            let is_new = seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone()));
            if !is_new {
                repeats.add(|| quoted(&file.to_string_lossy()));
            }
            is_new
        });
        repeats.report(
            job,
            WarningKind::Skipped,
            "the list of files",
            "file",
            "given again, and read only once",
        );
    }
    Ok(files)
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
        return Err(Error::io(
            pattern,
            std::io::Error::new(std::io::ErrorKind::NotFound, "no file fits the pattern"),
        ));
    }
    Ok(found)
}

fn is_idle_link(path: &Path, kind: FileKind) -> bool {
    path.is_symlink() && !path.exists() && !(kind.is_named)(&path.file_name().unwrap_or_default().to_string_lossy())
}

/// A folder stands for the files of one kind at any depth in it or, if none is named as one, for all its files.
fn add_files(path: &Path, kind: FileKind, files: &mut Vec<PathBuf>, job: &Job) -> Result<()> {
    if !path.is_dir() {
        files.push(path.to_owned());
        return Ok(());
    }
    let name = path.display().to_string();
    let mut named = Vec::new();
    let mut others = Vec::new();
    let walk = WalkDir::new(path)
        .min_depth(1)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    for entry in walk.filter_entry(|entry| !is_hidden(&entry.file_name().to_string_lossy())) {
        job.progress().check()?;
        let entry = match entry {
            // A link to nothing is left out as any file is, unless it is named as one that is wanted.
            Err(error) if error.path().is_some_and(|path| is_idle_link(path, kind)) => {
                others.extend(error.path().map(Path::to_owned));
                continue;
            }
            other => other.map_err(|error| Error::io(&name, error.into()))?,
        };
        if !entry.file_type().is_file() {
            continue;
        }
        if (kind.is_named)(&entry.file_name().to_string_lossy()) {
            named.push(entry.into_path());
        } else {
            others.push(entry.into_path());
        }
    }
    if named.is_empty() {
        named.append(&mut others);
    }
    if named.is_empty() {
        return Err(Error::input(name, "the folder has no file"));
    }
    let mut left_out = Cases::default();
    for other in others {
        left_out.add(|| quoted(&other.strip_prefix(path).unwrap_or(&other).to_string_lossy()));
    }
    left_out.report(
        job,
        WarningKind::Skipped,
        &name,
        "file",
        &format!("left out, as its name is not {}", kind.whose),
    );
    files.append(&mut named);
    Ok(())
}
