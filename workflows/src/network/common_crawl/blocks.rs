//! Reading shards in blocks of whole lines, on all threads.

use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::thread;

use super::shards::Shards;
use crate::pipeline::in_order_on;
use crate::table::{Bytes, open_unpacked, read_error};
use crate::{Error, Job, Result};

/// Small enough to be still in the cache when it is parsed. It is also the limit on a line.
const BLOCK_BYTES: usize = 1 << 19;
/// One thread unpacks the next block while the other parses. More would only wait for their turn to unpack.
const THREADS_FOR_A_FILE: usize = 2;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// What is wrong with a row, and how many lines of its block come before it.
pub(super) struct BadRow {
    pub line: u32,
    pub cause: String,
}

impl BadRow {
    pub fn new(line: u32, cause: impl Into<String>) -> Self {
        Self {
            line,
            cause: cause.into(),
        }
    }
}

/// What is done with each block. Blocks of different files come in no fixed order.
pub(super) trait Pass: Sync {
    /// What one thread has found in its block.
    type Found: Default;

    /// Reads lines that each end with a line feed, and counts them.
    fn parse(&self, text: &[u8], found: &mut Self::Found) -> Result<u32, BadRow>;

    /// Moves what was found into the result.
    fn keep(&self, found: &mut Self::Found) -> Result<(), BadRow>;
}

#[derive(Default)]
struct Block<Found> {
    buffer: Vec<u8>,
    length: usize,
    found: Found,
    line_count: Option<Result<u32, BadRow>>,
}

/// Runs a pass over all the shards, several at once. The first failure stops them all.
pub(super) fn read_all(shards: &Shards, step: &str, pass: &impl Pass, job: &Job) -> Result<()> {
    job.progress().begin(step, "B", Some(shards.bytes))?;
    let threads = rayon::current_num_threads();
    let next_file = AtomicUsize::new(0);
    let has_failed = AtomicBool::new(false);
    let read_files = || -> Result<()> {
        while let Some(path) = shards.files.get(next_file.fetch_add(1, Relaxed)) {
            if let Err(error) = read_file(path, threads.min(THREADS_FOR_A_FILE), pass, &has_failed, job) {
                has_failed.store(true, Relaxed);
                return Err(error);
            }
        }
        Ok(())
    };
    thread::scope(|scope| {
        let mut readers = Vec::new();
        for _ in 0..threads.min(shards.files.len()) {
            readers.push(scope.spawn(read_files));
        }
        for reader in readers {
            reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        }
        Ok(())
    })
}

fn read_file<P: Pass>(path: &Path, threads: usize, pass: &P, has_failed: &AtomicBool, job: &Job) -> Result<()> {
    let mut lines = Lines::open(path, job)?;
    let mut lines_done = 0;
    in_order_on(
        threads,
        |block: &mut Block<P::Found>| {
            job.progress().check()?;
            block.length = if has_failed.load(Relaxed) {
                0
            } else {
                lines.fill(&mut block.buffer)
            };
            Ok(block.length > 0)
        },
        |block| {
            block.line_count = Some(pass.parse(&block.buffer[..block.length], &mut block.found));
            Ok(())
        },
        |block| {
            // Only here, in order, is it known at which line the block begins.
            let locate = |bad: BadRow| fault(path, lines_done + u64::from(bad.line), bad.cause);
            let count = block.line_count.take().unwrap_or(Ok(0)).map_err(locate)?;
            pass.keep(&mut block.found).map_err(locate)?;
            lines_done += u64::from(count);
            Ok(())
        },
    )?;
    lines.finish(path, lines_done, job)
}

/// What `read` makes of the first row of a file, if it has any near its start.
pub(super) fn first_row<T>(path: &Path, read: impl Fn(&[u8]) -> Result<T, String>, job: &Job) -> Result<Option<T>> {
    let mut buffer = Vec::new();
    let mut lines = Lines::open(path, job)?;
    let length = lines.fill(&mut buffer);
    for (line, number) in super::rows::lines(&buffer[..length]).zip(0..) {
        if !line.is_empty() {
            return read(line).map(Some).map_err(|cause| fault(path, number, cause));
        }
    }
    lines.finish(path, 0, job)?;
    Ok(None)
}

fn fault(path: &Path, lines_before: u64, cause: String) -> Error {
    Error::input(format!("{}, line {}", path.display(), lines_before + 1), cause)
}

/// A file that is read in blocks of whole lines.
struct Lines {
    bytes: Bytes,
    /// The start of the line that the last block stopped in.
    carried: Vec<u8>,
    has_begun: bool,
    /// Why there is no more to read. A failure is reported after the lines before it, when its line number is known.
    end: Option<End>,
}

enum End {
    Whole,
    LongLine,
    Failed(io::Error),
}

impl Lines {
    fn open(path: &Path, job: &Job) -> Result<Self> {
        let bytes = open_unpacked(path, job).map_err(|error| read_error(&path.display().to_string(), error, job))?;
        Ok(Self {
            bytes,
            carried: Vec::new(),
            has_begun: false,
            end: None,
        })
    }

    /// Puts whole lines at the start of the buffer, and gives their length, which is 0 at the end.
    fn fill(&mut self, buffer: &mut Vec<u8>) -> usize {
        if self.end.is_some() {
            return 0;
        }
        buffer.resize(BLOCK_BYTES, 0);
        let mut length = self.carried.len();
        buffer[..length].copy_from_slice(&self.carried);
        while length < BLOCK_BYTES && self.end.is_none() {
            match self.bytes.read(&mut buffer[length..]) {
                Ok(0) => self.end = Some(End::Whole),
                Ok(count) => length += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => self.end = Some(End::Failed(error)),
            }
        }
        if !self.has_begun && buffer[..length].starts_with(BYTE_ORDER_MARK) {
            buffer.copy_within(BYTE_ORDER_MARK.len()..length, 0);
            length -= BYTE_ORDER_MARK.len();
        }
        self.has_begun = true;
        if matches!(self.end, Some(End::Whole)) && buffer[..length].last().is_some_and(|&byte| byte != b'\n') {
            buffer[length] = b'\n';
            length += 1;
        }
        let whole = memchr::memrchr(b'\n', &buffer[..length]).map_or(0, |last| last + 1);
        if whole == 0 {
            self.end.get_or_insert(End::LongLine);
        }
        self.carried.clear();
        self.carried.extend_from_slice(&buffer[whole..length]);
        whole
    }

    /// Fails if the reading ended before the end of the file.
    fn finish(self, path: &Path, lines_done: u64, job: &Job) -> Result<()> {
        match self.end {
            None | Some(End::Whole) => Ok(()),
            Some(End::LongLine) => Err(fault(path, lines_done, "the line is past the limit of 512 KiB".into())),
            Some(End::Failed(error)) => match read_error(&path.display().to_string(), error, job) {
                Error::Input { cause, .. } => Err(fault(path, lines_done, cause)),
                other => Err(other),
            },
        }
    }
}
