//! Adding a crawl's responses to a WARC file, which other crawls may share.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use hashbrown::HashSet;
use linkweave_lru::page_url;
use url::Url;

use super::scan;
use super::writer::Warc;
use crate::capture::Capture;
use crate::error::{Error, FileFault};
use crate::response::Response;

const READ_BUFFER_BYTES: usize = 1 << 16;

/// A WARC file to add responses to. The records that are already in it stay.
///
/// The default value has no file, and drops what it is given.
#[derive(Debug, Default)]
pub struct WarcFile {
    open: Option<OpenFile>,
    fault: Option<io::Error>,
}

/// Several crawls may share a file: each holds its lock only to add one record.
#[derive(Debug)]
struct OpenFile {
    path: PathBuf,
    file: File,
    is_gzipped: bool,
    /// A pipe or a device can only be written to.
    is_regular: bool,
    /// Up to here, the file is known to hold whole records.
    checked: u64,
    /// The pages that other crawls, earlier or still running, have put in it.
    pages: HashSet<String>,
    /// Records on their way to the file.
    records: Warc<Vec<u8>>,
}

impl WarcFile {
    /// Opens a file to add to, or creates it. It is gzipped if its name ends in `.gz`.
    ///
    /// The records in it are checked, and half a record that a killed crawl left at its end is cut off. That takes a
    /// while in a long file, so `is_cancelled` is called now and then.
    ///
    /// # Errors
    ///
    /// [`Error::BadFile`] if the file holds anything but WARC records; it is then left as it is. [`Error::Io`] if it
    /// cannot be opened or written, and [`Error::Interrupted`] if `is_cancelled` returns true.
    pub fn open(path: &Path, is_cancelled: &dyn Fn() -> bool) -> Result<Self, Error> {
        let opened = OpenFile::open(path, is_cancelled);
        if is_cancelled() {
            return Err(Error::Interrupted);
        }
        Ok(Self {
            open: Some(opened.map_err(|error| file_error(path, error))?),
            fault: None,
        })
    }

    /// Adds the response to `url`, from which `capture` was made.
    ///
    /// If writing fails, no more responses are added, and [`finish`](Self::finish) gives the error.
    pub fn add(&mut self, url: &Url, capture: &Capture, response: &Response) {
        if let Some(open) = &mut self.open
            && self.fault.is_none()
        {
            self.fault = open.add(url, capture, response).err();
        }
    }

    /// Whether there is a file, and no other crawl has put this page in it.
    /// It is false for a pipe, which cannot be read.
    pub fn lacks(&self, page: &str) -> bool {
        self.open
            .as_ref()
            .is_some_and(|open| open.is_regular && !open.pages.contains(page))
    }

    /// Makes sure that the records are on the disk. Call it before noting elsewhere that their pages were fetched.
    pub fn sync(&mut self) {
        if let Some(open) = &self.open
            && open.is_regular
            && self.fault.is_none()
        {
            // Some file systems cannot do this.
            let is_unsupported =
                |error: &io::Error| matches!(error.kind(), io::ErrorKind::Unsupported | io::ErrorKind::InvalidInput);
            self.fault = open.file.sync_all().err().filter(|error| !is_unsupported(error));
        }
    }

    /// Whether a record could not be written.
    pub fn has_failed(&self) -> bool {
        self.fault.is_some()
    }

    /// Makes sure that the records are on the disk, and closes the file.
    ///
    /// # Errors
    ///
    /// Gives the first error since the file was opened: [`Error::Io`] if a record could not be written, or
    /// [`Error::BadFile`] if another program wrote something else into the file.
    pub fn finish(mut self) -> Result<(), Error> {
        self.sync();
        match (self.open, self.fault) {
            (Some(open), Some(error)) => Err(file_error(&open.path, error)),
            _ => Ok(()),
        }
    }
}

impl OpenFile {
    fn open(path: &Path, is_cancelled: &dyn Fn() -> bool) -> io::Result<Self> {
        let is_regular = path.is_file() || !path.exists();
        // Not in append mode, in which Windows would not let the file be cut.
        let file = File::options()
            .create(true)
            .truncate(false)
            .write(true)
            .read(is_regular)
            .open(path)?;
        let is_gzipped = path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("gz"));
        let records = if is_gzipped {
            Warc::gzipped(Vec::new())?
        } else {
            Warc::new(Vec::new())?
        };

        let mut open = Self {
            path: path.to_owned(),
            file,
            is_gzipped,
            is_regular,
            checked: 0,
            pages: HashSet::new(),
            records,
        };
        open.append(is_cancelled)?;
        Ok(open)
    }

    fn add(&mut self, url: &Url, capture: &Capture, response: &Response) -> io::Result<()> {
        self.records.add_capture(url, capture, response)?;
        self.append(&|| false)
    }

    /// Writes the waiting records at the end of the file.
    fn append(&mut self, is_cancelled: &dyn Fn() -> bool) -> io::Result<()> {
        let bytes = std::mem::take(self.records.get_mut());
        if !self.is_regular {
            return self.file.write_all(&bytes);
        }
        // A file system with no locks still serves one crawl at a time.
        let _ = self.file.lock();
        let written = self
            .check_new_records(is_cancelled)
            .and_then(|()| self.write_at_end(&bytes));
        let _ = self.file.unlock();
        written
    }

    /// Reads the records that other crawls have added, and cuts off half a record that a killed crawl left.
    fn check_new_records(&mut self, is_cancelled: &dyn Fn() -> bool) -> io::Result<()> {
        let check_cancelled = || {
            if is_cancelled() {
                Err(io::Error::other("interrupted"))
            } else {
                Ok(())
            }
        };

        let length = self.file.metadata()?.len();
        // It may have been emptied meanwhile.
        self.checked = self.checked.min(length);
        if length == self.checked {
            return Ok(());
        }

        self.file.seek(SeekFrom::Start(self.checked))?;
        let unchecked = BufReader::with_capacity(READ_BUFFER_BYTES, (&self.file).take(length - self.checked));
        self.checked += scan::whole_length(unchecked, self.is_gzipped, |url| {
            if let Ok(url) = Url::parse(url) {
                self.pages.insert(page_url(url).into());
            }
            check_cancelled()
        })?;
        check_cancelled()?;

        if self.checked < length {
            self.file.seek(SeekFrom::Start(self.checked))?;
            scan::check_leftover(&self.file, self.is_gzipped)?;
            self.file.set_len(self.checked)?;
        }
        Ok(())
    }

    fn write_at_end(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(self.checked))?;
        if let Err(error) = self.file.write_all(bytes) {
            // If this fails too, the next crawl cuts the half record off.
            let _ = self.file.set_len(self.checked);
            return Err(error);
        }
        self.checked += bytes.len() as u64;
        Ok(())
    }
}

/// The errors that `scan` makes are about the file's content. Unlike the system's, they have no error code.
fn file_error(path: &Path, error: io::Error) -> Error {
    let is_invalid = matches!(error.kind(), io::ErrorKind::InvalidData | io::ErrorKind::InvalidInput);
    if is_invalid && error.raw_os_error().is_none() {
        Error::bad_file(
            path,
            FileFault::NotAppendable {
                detail: error.to_string(),
            },
        )
    } else {
        Error::io(path, error)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use flate2::Compression;
    use flate2::write::GzEncoder;

    use super::*;

    fn record(url: &str) -> Vec<u8> {
        let body = "WARC/1.1\r\n\r\n a page about the format";
        let head = format!(
            "WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: <{url}>\r\ncontent-length: {}",
            body.len()
        );
        format!("{head}\r\n\r\n{body}\r\n\r\n").into_bytes()
    }

    fn gzipped(bytes: Vec<u8>) -> Vec<u8> {
        let mut member = GzEncoder::new(Vec::new(), Compression::none());
        member.write_all(&bytes).unwrap();
        member.finish().unwrap()
    }

    #[test]
    fn a_record_cut_anywhere_is_dropped_and_those_before_it_stay() {
        let folder = tempfile::tempdir().unwrap();
        for (name, pack) in [("a.warc", std::convert::identity as fn(_) -> _), ("a.warc.gz", gzipped)] {
            let path = folder.path().join(name);
            let first = pack(record("http://a.example/1"));
            let second = pack(record("http://a.example/2"));
            for cut in 0..=second.len() {
                fs::write(&path, [&first[..], &second[..cut]].concat()).unwrap();
                let warc = WarcFile::open(&path, &|| false).unwrap();
                assert!(!warc.lacks("http://a.example/1"));
                assert_eq!(
                    warc.lacks("http://a.example/2"),
                    cut < second.len(),
                    "{name}, cut at {cut}"
                );

                let bytes = fs::read(&path).unwrap();
                assert!(bytes.starts_with(&first));
                assert_eq!(
                    scan::whole_length(&bytes[..], name.ends_with("gz"), |_| Ok(())).unwrap(),
                    bytes.len() as u64
                );
            }
        }
    }

    #[test]
    fn zeros_that_a_power_cut_left_are_dropped() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.warc");
        let whole = record("http://a.example/1");
        fs::write(&path, [&whole[..], &whole[..40], &[0; 4096]].concat()).unwrap();
        WarcFile::open(&path, &|| false).unwrap();
        assert!(
            fs::read(&path)
                .unwrap()
                .starts_with(&[&whole[..], b"WARC/1.1"].concat())
        );
    }

    #[test]
    fn other_files_are_refused_untouched() {
        let folder = tempfile::tempdir().unwrap();
        let one_member = gzipped([record("http://a.example/1"), record("http://a.example/2")].concat());
        for (name, content) in [
            ("a.warc", &b"url,title\n"[..]),
            ("b.warc", b"notes"),
            ("c.warc.gz", b"notes"),
            (
                "f.warc",
                &[
                    &b"WARC/1.1\r\nWARC-Type: response\r\nContent-Length: 999\r\n\r\n"[..],
                    &record("http://a.example/"),
                ]
                .concat(),
            ),
            ("d.warc.gz", &gzipped(b"url,title\n".to_vec())),
            ("e.warc.gz", &one_member[..one_member.len() - 20]),
        ] {
            let path = folder.path().join(name);
            fs::write(&path, content).unwrap();
            let error = WarcFile::open(&path, &|| false).err().unwrap();
            assert!(error.to_string().contains("left as it is"), "{error}");
            assert_eq!(fs::read(&path).unwrap(), content);
        }
    }
}
