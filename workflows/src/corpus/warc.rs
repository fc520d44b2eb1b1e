//! Archive files into a corpus.

use linkweave_corpus::{AddedWarc, Corpus, WarcOptions};

use super::watch::watch;
use crate::warc::WarcFiles;
use crate::{Job, Result, WarningKind};

/// As [`Corpus::add_warc`]. What is damaged in the files is a warning of the job.
///
/// # Errors
///
/// As [`Corpus::add_warc`].
pub fn add_warc(corpus: &Corpus, files: &WarcFiles, options: &WarcOptions<'_>, job: &Job) -> Result<AddedWarc> {
    let added = watch(corpus, job, |corpus| {
        Ok(corpus.add_warc(files.archive_files(), options)?)
    })?;
    for warning in added.report.warnings() {
        job.warn(WarningKind::Skipped, warning);
    }
    Ok(added)
}
