//! Reading the answers in WARC, ARC, WAT and WACZ files.
//!
//! Each layer reads from the one before: `input` reads a file, `pieces` unpacks it, `stream` joins the pieces,
//! `entries` cuts records out of them, `sequence` goes from file to file, and `reading` makes answers of the records.

mod boundaries;
mod damage;
mod entries;
mod input;
mod packing;
mod part;
mod pieces;
mod pipe;
mod reading;
mod report;
mod revisits;
mod sequence;
mod stream;
mod wat;
mod waves;

use std::path::{Path, PathBuf};

use crate::archive_name::is_archive_name;
use crate::error::{Error, FileFault};
use crate::warc::record::Record;
pub use damage::{Damage, DamageCause};
use entries::Entries;
use part::Part;
pub use report::{ArchiveWarning, Faults, LeftOut, Report};
use stream::{Address, Stream};

/// A callback that is told how many of the files' bytes have been read. It returns false to stop the reading.
type Watch<'a> = &'a (dyn Fn(u64) -> bool + Sync);

/// A reader of WARC 1.0 and 1.1, ARC, WAT and WACZ files, which may be plain, gzipped or compressed with Zstandard.
///
/// A file's format is known from its bytes, not from its name.
///
/// ```
/// use linkweave_pages::{ArchiveFiles, Error, Record};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("river.arc");
/// # let answer = "HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n<title>Dams</title><a href=/fish>Fish</a>";
/// # std::fs::write(&path, format!("http://river.example/ - 19990101000000 text/html {}\n{answer}\n", answer.len()))?;
/// let mut captures = Vec::new();
/// let report = ArchiveFiles::open([&path], || true)?.read(
///     |_bytes_read| true,
///     |records| records.iter().map(Record::capture).collect::<Vec<_>>(),
///     |more| {
///         captures.extend(more);
///         Ok::<_, Error>(())
///     },
/// )?;
/// assert_eq!(captures[0].document().unwrap().links[0].url.as_str(), "http://river.example/fish");
/// assert!(report.warnings().is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct ArchiveFiles {
    /// The files that have at least one of the parts.
    paths: Vec<PathBuf>,
    parts: Vec<Part>,
    /// The files in which only the originals of revisits are looked for.
    others: Vec<PathBuf>,
    left_out: Vec<LeftOut>,
    max_bytes: usize,
}

impl ArchiveFiles {
    /// The largest page that is read by default, as in a crawl.
    pub const MAX_BYTES: usize = 10 << 20;

    /// Checks how each file begins. A file that is not an archive is [left out](Self::left_out).
    ///
    /// A pipe, and a member that a WACZ has compressed, are first copied to a temporary file. `should_continue` is
    /// called now and then, and returns false to stop.
    ///
    /// # Errors
    ///
    /// - [`Error::NoFiles`] if there is no path.
    /// - [`Error::BadFile`], for the first file, if none of them is an archive.
    /// - [`Error::Io`] if a file cannot be read.
    /// - [`Error::Interrupted`] if `should_continue` returns false.
    pub fn open(
        paths: impl IntoIterator<Item: AsRef<Path>>,
        should_continue: impl Fn() -> bool + Sync,
    ) -> Result<Self, Error> {
        let mut files = Self {
            paths: Vec::new(),
            parts: Vec::new(),
            others: Vec::new(),
            left_out: Vec::new(),
            max_bytes: Self::MAX_BYTES,
        };
        for path in paths {
            files.add(path.as_ref(), &|_| should_continue())?;
        }
        if !files.parts.is_empty() {
            return Ok(files);
        }
        match files.left_out.into_iter().next() {
            Some(LeftOut { file, cause }) => Err(Error::bad_file(file, cause)),
            None => Err(Error::NoFiles),
        }
    }

    /// Sets the size limit for a page, in bytes after decompression.
    /// A larger page is skipped, and never held in memory.
    #[must_use]
    pub fn max_bytes(self, max_bytes: usize) -> Self {
        Self { max_bytes, ..self }
    }

    /// Sets other files in which to look for the originals of revisits. They give no answers of their own.
    ///
    /// They are read in turn, for as long as some revisit lacks its original.
    #[must_use]
    pub fn with_originals_in(self, others: Vec<PathBuf>) -> Self {
        Self { others, ..self }
    }

    /// The files that are read.
    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// The files that are not read, because they are not archives.
    pub fn left_out(&self) -> &[LeftOut] {
        &self.left_out
    }

    /// A warning about the files that are [left out](Self::left_out), if there are any.
    pub fn warning(&self) -> Option<ArchiveWarning> {
        if self.left_out.is_empty() {
            return None;
        }
        Some(ArchiveWarning::LeftOut(self.left_out.clone()))
    }

    /// How many bytes there are to read.
    pub fn size(&self) -> u64 {
        self.parts.last().map_or(0, |part| part.bytes_before + part.length)
    }

    /// Reads every answer for a URL of the web.
    ///
    /// - `watch` is told how many bytes have been read, and returns false to stop.
    /// - `work` gets the records in short runs, on all the threads of rayon's pool.
    /// - `finish` gets the results of `work` on this thread, in the order of the files. Revisits that need their
    ///   originals come last.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] if a file cannot be read or a temporary file cannot be written, [`Error::Interrupted`] if `watch`
    /// returns false, and any error of `finish`. Damage is not an error: it is in the report, and the rest is read.
    pub fn read<T: Send, E: From<Error>>(
        &self,
        watch: impl Fn(u64) -> bool + Sync,
        work: impl Fn(Vec<Record>) -> T + Sync,
        finish: impl FnMut(T) -> Result<(), E>,
    ) -> Result<Report, E> {
        reading::read(self, &watch, work, finish)
    }

    fn add(&mut self, path: &Path, watch: Watch<'_>) -> Result<(), Error> {
        let parts = match Part::all_in(path, watch) {
            Err(Error::BadFile { path, cause }) => {
                let file = path.display().to_string();
                self.left_out.push(LeftOut { file, cause });
                return Ok(());
            }
            other => other?,
        };

        let parts_before = self.parts.len();
        for mut part in parts {
            part.bytes_before = self.size();
            match check_is_archive(&part, watch) {
                Ok(()) => self.parts.push(part),
                Err(Error::BadFile { cause, .. }) => self.left_out.push(LeftOut { file: part.name, cause }),
                Err(other) => return Err(other),
            }
        }
        if self.parts.len() > parts_before {
            self.paths.push(path.to_owned());
        }
        Ok(())
    }

    fn entries<'a>(&'a self, part: usize, watch: Watch<'a>) -> Result<Entries<'a>, Error> {
        Ok(Entries::new(Stream::open(&self.parts[part], watch)?, self.max_bytes))
    }

    fn damage(&self, address: Address, cause: DamageCause) -> Damage {
        Damage::new(&self.parts[address.part].name, address.location, cause)
    }
}

/// Fails unless a part has a record. The search goes past the start only if the part is named as an archive.
fn check_is_archive(part: &Part, watch: Watch<'_>) -> Result<(), Error> {
    let mut entries = Entries::new(Stream::open(part, watch)?, 0);
    if entries.is_at_a_record()? || (is_archive_name(&part.name) && entries.next()?.is_some()) {
        return Ok(());
    }
    let cause = if let Some(DamageCause::Zip { detail } | DamageCause::ZipMember { detail }) = part.damage.clone() {
        FileFault::DamagedZip { detail }
    } else if part.length == 0 {
        FileFault::Empty
    } else {
        FileFault::NotAnArchive
    };
    Err(Error::bad_file(&part.name, cause))
}
