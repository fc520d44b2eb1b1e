//! The streams that tables are read from and written to, and their errors.

use std::fmt;
use std::io::{self, Read, Write};
use std::path::Path;

use arrow_array::RecordBatchReader;
use linkweave_linkgraph::Progress;

use crate::error::Fault;
use crate::{Error, InputFault, Job, Result};

pub(crate) type Bytes = Box<dyn Read + Send>;
pub(super) type Batches = Box<dyn RecordBatchReader + Send>;

/// What errors call an output whose name is not known. `Output::fill` puts the file's name in its place.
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

/// The error for a failed read. Cancelling a job makes its reads fail too, and gives [`Error::Interrupted`].
pub(crate) fn read_error(name: &str, error: io::Error, job: &Job) -> Error {
    if let Err(cancelled) = job.progress().check() {
        return cancelled.into();
    }
    // Only a decoder gives this kind of error. The system never does.
    if error.kind() == io::ErrorKind::Other {
        return Fault::new(InputFault::Damaged, format!("cannot read the file: {error}")).in_table(name);
    }
    Error::io(name, error)
}

pub(crate) fn empty_file(name: &str) -> Error {
    Fault::new(InputFault::Empty, "the file is empty").in_table(name)
}

pub(super) fn changed_file(path: &Path) -> Error {
    Fault::new(InputFault::Changed, "the file changed while it was being read").in_table(path.display())
}

/// A file that is not one table in a format that can be read.
pub(super) fn unsupported(cause: impl fmt::Display) -> Fault {
    Fault::new(InputFault::UnsupportedFormat, cause)
}

/// Wraps a stream, so that reading it advances the job's progress.
pub(super) fn with_progress<R: Read>(bytes: R, job: &Job) -> Box<WithProgress<R>> {
    Box::new(WithProgress {
        bytes,
        progress: job.progress().clone(),
    })
}

pub(super) struct WithProgress<R> {
    bytes: R,
    progress: Progress,
}

impl<R: Read> Read for WithProgress<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.bytes.read(buffer)?;
        self.progress.advance(length as u64).map_err(io::Error::other)?;
        Ok(length)
    }
}
