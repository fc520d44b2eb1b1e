//! Reading the answers in WARC, ARC, WAT and WACZ files.
//!
//! Each layer reads from the one before: `pieces` unpacks a file, `stream` joins the pieces, `entries` cuts records out
//! of them, `sequence` goes from file to file, and `reading` makes answers of the records.

mod entries;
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

use linkweave_lru::words::counted;

use crate::archive_name::is_archive_name;
use crate::error::Error;
use crate::warc::record::Record;
use entries::Entries;
use part::Part;
use report::SHOWN;
pub use report::{Damage, Faults, Report};
use revisits::Address;
use stream::Stream;

/// It is told how many of the files' bytes have been read, and gives false to stop the reading.
type Watch<'a> = &'a (dyn Fn(u64) -> bool + Sync);

/// WARC 1.0 and 1.1, ARC, WAT and WACZ files, which may be plain, gzipped or compressed with Zstandard. The bytes tell
/// the format, and not the name.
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
///     |more| Ok::<_, Error>(captures.extend(more)),
/// )?;
/// assert_eq!(captures[0].document().unwrap().links[0].url.as_str(), "http://river.example/fish");
/// assert!(report.warnings().is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct ArchiveFiles {
    /// The files that have any of the parts.
    paths: Vec<PathBuf>,
    parts: Vec<Part>,
    /// The files in which only the originals of revisits are looked for.
    others: Vec<PathBuf>,
    left_out: Vec<(String, String)>,
    max_bytes: usize,
}

impl ArchiveFiles {
    /// The largest page that is read by default, as in a crawl.
    pub const MAX_BYTES: usize = 10 << 20;

    /// Looks at how each file begins. One that is no archive is [left out](Self::describe_left_out), but it fails if none is one.
    ///
    /// A pipe, and a member that a WACZ has compressed, are first copied to a temporary file. `goes_on` is asked now
    /// and then, and gives false to stop.
    pub fn open(paths: impl IntoIterator<Item: AsRef<Path>>, goes_on: impl Fn() -> bool + Sync) -> Result<Self, Error> {
        let mut files = Self {
            paths: Vec::new(),
            parts: Vec::new(),
            others: Vec::new(),
            left_out: Vec::new(),
            max_bytes: Self::MAX_BYTES,
        };
        for path in paths {
            files.add(path.as_ref(), &|_| goes_on())?;
        }
        match files.left_out.first() {
            _ if !files.parts.is_empty() => Ok(files),
            Some((path, cause)) => Err(Error::BadFile {
                path: path.into(),
                cause: cause.clone(),
            }),
            None => Err(Error::BadOption("no archive file was given".into())),
        }
    }

    /// With another limit for a page, in bytes after decompression. A larger one is skipped without being held.
    #[must_use]
    pub fn max_bytes(self, max_bytes: usize) -> Self {
        Self { max_bytes, ..self }
    }

    /// With more files, which give no answers of their own. They are read in turn, for as long as some revisit lacks
    /// its original.
    #[must_use]
    pub fn with_originals_in(self, others: Vec<PathBuf>) -> Self {
        Self { others, ..self }
    }

    /// The files that are read.
    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// A sentence on the files that are no archives, if there are any.
    pub fn describe_left_out(&self) -> Option<String> {
        let first: Vec<_> = self
            .left_out
            .iter()
            .take(SHOWN)
            .map(|(file, cause)| format!("{file}: {cause}"))
            .collect();
        (!first.is_empty()).then(|| {
            format!(
                "{} left out: {}",
                counted(self.left_out.len(), "file"),
                first.join("; ")
            )
        })
    }

    /// How many bytes there are to read.
    pub fn size(&self) -> u64 {
        self.parts.last().map_or(0, |part| part.bytes_before + part.length)
    }

    /// Reads every answer for a URL of the web.
    ///
    /// `work` gets them in short runs, on all the threads of rayon's pool, and `finish` gets its results in order, on
    /// this thread. That is the order of the files, except that revisits which need their originals come last.
    /// `watch` is told how many bytes have been read, and gives false to stop.
    ///
    /// Damage is no error: it is in the report, and the rest is read.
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
                self.left_out.push((path.display().to_string(), cause));
                return Ok(());
            }
            other => other?,
        };
        let known = self.parts.len();
        for mut part in parts {
            part.bytes_before = self.size();
            match check(&part, watch) {
                Ok(()) => self.parts.push(part),
                Err(Error::BadFile { cause, .. }) => self.left_out.push((part.name, cause)),
                Err(other) => return Err(other),
            }
        }
        if self.parts.len() > known {
            self.paths.push(path.to_owned());
        }
        Ok(())
    }

    fn entries<'a>(&'a self, part: usize, watch: Watch<'a>) -> Result<Entries<'a>, Error> {
        Ok(Entries::new(Stream::open(&self.parts[part], watch)?, self.max_bytes))
    }

    fn damage(&self, (part, location): Address, cause: String) -> Damage {
        Damage::new(&self.parts[part].name, location, cause)
    }
}

/// Fails unless a part has a record. Only one that is named as an archive is searched for one past its start.
fn check(part: &Part, watch: Watch<'_>) -> Result<(), Error> {
    let mut entries = Entries::new(Stream::open(part, watch)?, 0);
    if entries.is_at_a_record()? || (is_archive_name(&part.name) && entries.next()?.is_some()) {
        return Ok(());
    }
    let cause = if part.length == 0 {
        "the file is empty"
    } else {
        "this is no WARC, ARC, WAT or WACZ file"
    };
    Err(Error::BadFile {
        path: part.name.clone().into(),
        cause: part.fault.as_deref().unwrap_or(cause).into(),
    })
}
