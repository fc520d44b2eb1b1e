//! Telling a Darwin Core archive from a table of links, and warning of what is wrong in one.

use std::path::{Path, PathBuf};

use linkweave_linkgraph::dwca::{self, Archive, DEFAULT_TERMS, Report};

use super::LinkOptions;
use super::link_table::LinkTable;
use crate::job::{Cases, counted};
use crate::table::Input;
use crate::{Error, Job, Result, WarningKind};

/// How many levels of a folder are searched for `meta.xml`.
const MAX_META_DEPTH: usize = 3;

/// Whether a path is a Darwin Core archive, and not a table of links. A folder, a zip or one file can be either.
pub fn is_archive(path: &Path, links: &LinkOptions, job: &Job) -> bool {
    let is_zip = path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("zip"));
    if !path.is_dir() && !is_zip {
        // One data file is an archive only if its header names Darwin Core's terms. A pipe can be read only once.
        let may_be_data_file = links.source.is_none() && links.target.is_none() && path.is_file();
        return Archive::is_archive(path)
            || (may_be_data_file && !is_table(path, links, job) && Archive::open(path).is_ok());
    }
    let mut entries = walkdir::WalkDir::new(path)
        .max_depth(MAX_META_DEPTH)
        .into_iter()
        .flatten();
    entries.any(|entry| entry.file_name().eq_ignore_ascii_case("meta.xml")) || !is_table(path, links, job)
}

fn is_table(path: &Path, links: &LinkOptions, job: &Job) -> bool {
    let earlier = job.take_warnings();
    let opens = LinkTable::open(Input::path(path), links, job).is_ok();
    // The table's own warnings are dropped, because they will come again when it is read.
    job.take_warnings();
    for warning in earlier {
        job.warn(warning.kind().clone(), warning);
    }
    opens
}

pub(super) fn open_archive(path: &Path, job: &Job) -> Result<Archive> {
    job.progress().begin(format!("opening {}", path.display()), "", None)?;
    let archive = Archive::open(path).map_err(|error| Error::from(error).in_file(path))?;
    let mut skipped = Cases::default();
    for part in archive.skipped() {
        skipped.add(|| part.to_string());
    }
    let name = path.display().to_string();
    skipped.report(job, WarningKind::Skipped, &name, "part", "of meta.xml skipped");
    Ok(archive)
}

/// Few archives have all the default terms, but a term that the user asked for may be misspelt.
pub(super) fn warn_of_absent_terms(archives: &[(PathBuf, Archive)], options: &dwca::LinkOptions, job: &Job) {
    let Some(((_, first), others)) = archives.split_first() else {
        return;
    };
    let mut absent = first.absent_terms(options);
    absent.retain(|term| !DEFAULT_TERMS.contains(term));
    for (_, archive) in others {
        let also_absent = archive.absent_terms(options);
        absent.retain(|term| also_absent.contains(term));
    }
    if !absent.is_empty() {
        job.warn(
            WarningKind::Unused,
            format!("no archive has the term {}", absent.join(" or ")),
        );
    }
}

pub(super) fn warn_of_bad_rows(path: &Path, report: &Report, job: &Job) {
    let path = path.display();
    if let Some(first) = &report.first_short_row {
        let rows = counted(report.short_rows, "row");
        let fault = "with fewer fields than described, read as ending in empty ones";
        job.warn(
            WarningKind::Assumed,
            format!("{path}: {rows} {fault}; the first is {first}"),
        );
    }
    if let Some(first) = &report.first_wide_row {
        let rows = counted(report.wide_rows, "row");
        let fault = "skipped, with more fields than the header";
        job.warn(
            WarningKind::Skipped,
            format!("{path}: {rows} {fault}; the first is {first}"),
        );
    }
    if report.orphans > 0 {
        let rows = counted(report.orphans, "row");
        let fault = "of extensions skipped for lack of a core id";
        job.warn(WarningKind::Skipped, format!("{path}: {rows} {fault}"));
    }
}
