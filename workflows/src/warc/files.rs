//! The archive files that a user names, read with progress and warnings.

use std::path::PathBuf;

use linkweave_pages::{ArchiveFiles, Record, Report, is_archive_name};

use crate::table::{FileKind, files_of};
use crate::{Error, Job, Result, WarningKind};

const ARCHIVES: FileKind = FileKind {
    is_named: is_archive_name,
    whose: "an archive's",
};

/// WARC, ARC, WAT and WACZ files, plain or compressed.
///
/// What is damaged in them is a warning of the job, and the rest is read.
#[derive(Debug, Clone)]
pub struct WarcFiles {
    files: ArchiveFiles,
}

impl WarcFiles {
    /// Opens files, folders and patterns such as `crawl/*.warc.gz`. A file that is no archive is left out with a
    /// warning.
    ///
    /// # Errors
    ///
    /// Fails if a path cannot be read, if no file is an archive, or if the job is cancelled.
    pub fn open(paths: &[PathBuf], job: &Job) -> Result<Self> {
        let files = ArchiveFiles::open(files_of(paths, ARCHIVES, job)?, || job.progress().check().is_ok())?;
        if let Some(warning) = files.warning() {
            job.warn(WarningKind::Skipped, warning);
        }
        Ok(Self { files })
    }

    /// The largest page to read, which is 10 MiB by default. A larger one is skipped without being held in memory.
    #[must_use]
    pub fn max_bytes(self, max_bytes: usize) -> Self {
        Self {
            files: self.files.max_bytes(max_bytes),
        }
    }

    /// Names more files in which to look for the originals of revisit records. Nothing else is read from them.
    #[must_use]
    pub fn with_originals_in(self, others: Vec<PathBuf>) -> Self {
        Self {
            files: self.files.with_originals_in(others),
        }
    }

    /// The files, as the crate `linkweave-pages` reads them.
    pub fn archive_files(&self) -> &ArchiveFiles {
        &self.files
    }

    /// `work` gets runs of records on all threads, and `finish` gets its results in order.
    pub(super) fn read<T: Send>(
        &self,
        job: &Job,
        work: impl Fn(Vec<Record>) -> Result<T> + Sync,
        mut finish: impl FnMut(T) -> Result<()>,
    ) -> Result<Report> {
        let size = self.files.size();
        job.progress().begin("reading archives", "B", Some(size))?;
        let watch = |done| job.progress().set(done, size).is_ok();
        let report = self.files.read::<_, Error>(watch, work, |done| finish(done?))?;
        for warning in report.warnings() {
            job.warn(WarningKind::Skipped, warning);
        }
        Ok(report)
    }
}
