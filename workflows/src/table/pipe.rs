use std::io::{self, Cursor, Read};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use linkweave_linkgraph::Progress;

/// A pipe or a terminal, read on a thread of its own so that a job can be cancelled while nothing comes.
pub(super) struct Interruptible {
    pieces: Receiver<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
    progress: Progress,
}

impl Interruptible {
    pub fn new(mut source: impl Read + Send + 'static, progress: Progress) -> Self {
        let (sender, pieces) = mpsc::sync_channel(16);
        std::thread::spawn(move || {
            loop {
                let mut piece = Vec::with_capacity(1 << 17);
                let read = source.by_ref().take(1 << 17).read_to_end(&mut piece);
                let is_last = !matches!(read, Ok(length) if length == 1 << 17);
                if sender.send(read.map(|_| piece)).is_err() || is_last {
                    return;
                }
            }
        });
        Self { pieces, current: Cursor::default(), progress }
    }
}

impl Read for Interruptible {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.current.position() == self.current.get_ref().len() as u64 {
            match self.pieces.recv_timeout(Duration::from_millis(50)) {
                Ok(piece) => self.current = Cursor::new(piece?),
                Err(RecvTimeoutError::Timeout) => self.progress.check().map_err(io::Error::other)?,
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
            }
        }
        self.current.read(buffer)
    }
}
