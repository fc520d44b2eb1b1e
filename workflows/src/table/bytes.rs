//! The streams that tables are read from and written to, and their errors.

use std::io::{self, Read, Write};
use std::path::Path;

use arrow_array::RecordBatchReader;
use linkweave_linkgraph::Progress;

use crate::{Error, Job, Result};

pub(crate) type Bytes = Box<dyn Read + Send>;
pub(super) type Batches = Box<dyn RecordBatchReader + Send>;

/// What errors call an output until its own name is put in.
pub(super) const ANY_OUTPUT: &str = "the output";

pub(super) fn write_failure(error: io::Error) -> Error {
    Error::io(ANY_OUTPUT, error)
}

/// Writes the bytes, and leaves their buffer empty.
pub(crate) fn send(writer: &mut (impl Write + ?Sized), bytes: &mut Vec<u8>) -> Result<()> {
    writer.write_all(bytes).map_err(write_failure)?;
    bytes.clear();
    Ok(())
}

/// A failed read, unless the job was cancelled and the read only says so.
pub(crate) fn read_error(name: &str, error: io::Error, job: &Job) -> Error {
    if let Err(cancelled) = job.progress().check() {
        return cancelled.into();
    }
    // No error of the system's is of this kind: it comes from what decodes the bytes.
    if error.kind() == io::ErrorKind::Other {
        return Error::input(name, format!("cannot read the file: {error}"));
    }
    Error::io(name, error)
}

pub(crate) fn empty_file(name: &str) -> Error {
    Error::input(name, "the file is empty")
}

pub(super) fn changed_file(path: &Path) -> Error {
    Error::input(path.display(), "the file changed while it was being read")
}

/// The bytes, which move the job's progress on as they are read.
pub(super) fn counted<R: Read>(bytes: R, job: &Job) -> Box<Counted<R>> {
    Box::new(Counted {
        bytes,
        progress: job.progress().clone(),
    })
}

pub(super) struct Counted<R> {
    bytes: R,
    progress: Progress,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.bytes.read(buffer)?;
        self.progress.advance(length as u64).map_err(io::Error::other)?;
        Ok(length)
    }
}
