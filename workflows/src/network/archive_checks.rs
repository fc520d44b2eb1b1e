//! Telling a Darwin Core archive from a table of links, and warning of what is wrong in one.

use std::path::{Path, PathBuf};

use linkweave_linkgraph::dwca::{self, Archive, DEFAULT_TERMS, Report};

use super::LinkOptions;
use super::link_table::LinkTable;
use crate::job::counted;
use crate::table::Input;
use crate::warning::{Cases, Message};
use crate::{Case, Error, Job, Result, WarningKind};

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
    // The table's warnings will come again when it is read.
    job.without_warnings(|| LinkTable::open(Input::path(path), links, job).is_ok())
}

pub(super) fn open_archive(path: &Path, job: &Job) -> Result<Archive> {
    job.progress().begin(format!("opening {}", path.display()), "", None)?;
    let archive = Archive::open(path).map_err(|error| Error::from(error).in_file(path))?;
    let mut skipped = Cases::default();
    for part in archive.skipped() {
        skipped.add(|| Case::of(part));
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
    let warn = |kind, count, fault: &str| {
        let text = format!("{} {fault}", counted(count, "row"));
        job.warn(kind, Message::about(path.display(), text).counting(count));
    };
    if let Some(first) = &report.first_short_row {
        let fault = format!("with fewer fields than described, read as ending in empty ones; the first is {first}");
        warn(WarningKind::Assumed, report.short_rows, &fault);
    }
    if let Some(first) = &report.first_wide_row {
        let fault = format!("skipped, with more fields than the header; the first is {first}");
        warn(WarningKind::Skipped, report.wide_rows, &fault);
    }
    if report.orphans > 0 {
        warn(
            WarningKind::Skipped,
            report.orphans,
            "of extensions skipped for lack of a core id",
        );
    }
}
