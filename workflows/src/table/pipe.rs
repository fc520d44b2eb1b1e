//! Bytes that another thread reads.

use std::io::{self, Cursor, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::Duration;

use linkweave_linkgraph::Progress;

const PIECE_BYTES: usize = 1 << 17;
/// How many pieces the thread may read ahead.
const MAX_WAITING_PIECES: usize = 16;
/// How often a waiting reader checks whether the job is cancelled.
const CHECK_INTERVAL: Duration = Duration::from_millis(50);

type Sender = SyncSender<io::Result<Vec<u8>>>;

/// A pipe or a terminal, read on a thread of its own so that a job can be cancelled while nothing comes.
pub(super) struct Interruptible {
    pieces: Receiver<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
    progress: Progress,
}

impl Interruptible {
    pub fn new(source: impl Read + Send + 'static, progress: Progress) -> Self {
        Self::fed_by(progress, move |sender| send_pieces(source, &sender))
    }

    /// Runs `feed` on a thread, and gives what it sends.
    pub fn fed_by(progress: Progress, feed: impl FnOnce(Sender) + Send + 'static) -> Self {
        let (sender, pieces) = mpsc::sync_channel(MAX_WAITING_PIECES);
        std::thread::spawn(move || feed(sender));
        Self {
            pieces,
            current: Cursor::default(),
            progress,
        }
    }
}

/// Sends all of `source`, unless it fails or the reader is dropped.
pub(super) fn send_pieces(mut source: impl Read, sender: &Sender) {
    loop {
        let mut piece = Vec::with_capacity(PIECE_BYTES);
        let read = source.by_ref().take(PIECE_BYTES as u64).read_to_end(&mut piece);
        let is_last = !matches!(read, Ok(PIECE_BYTES));
        if sender.send(read.map(|_| piece)).is_err() || is_last {
            return;
        }
    }
}

impl Read for Interruptible {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.current.position() == self.current.get_ref().len() as u64 {
            match self.pieces.recv_timeout(CHECK_INTERVAL) {
                Ok(piece) => self.current = Cursor::new(piece?),
                Err(RecvTimeoutError::Timeout) => self.progress.check().map_err(io::Error::other)?,
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
            }
        }
        self.current.read(buffer)
    }
}
