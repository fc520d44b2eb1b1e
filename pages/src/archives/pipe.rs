//! Reading a pipe that may stay idle for long, without missing a Ctrl-C.

use std::fs::File;
use std::io::{self, Cursor, ErrorKind, Read};
use std::path::Path;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::Duration;

/// A read waits no longer than this.
const MAX_WAIT: Duration = Duration::from_millis(100);
const CHUNK_BYTES: usize = 1 << 16;
/// How many chunks the other thread may read ahead.
const CHUNKS_AHEAD: usize = 4;

/// A pipe that another thread waits on. A read that would wait long fails as `Interrupted`, and can be tried again.
pub(super) struct Pipe {
    chunks: Receiver<io::Result<Vec<u8>>>,
    chunk: Cursor<Vec<u8>>,
}

impl Pipe {
    pub fn open(path: &Path) -> Self {
        let path = path.to_owned();
        let (sender, chunks) = sync_channel(CHUNKS_AHEAD);
        std::thread::spawn(move || {
            if let Err(error) = forward(&path, &sender) {
                // This fails only if the reader is gone.
                let _ = sender.send(Err(error));
            }
        });
        Self {
            chunks,
            chunk: Cursor::default(),
        }
    }
}

/// Sends the pipe's bytes on, until the pipe ends or the reader is gone.
fn forward(path: &Path, sender: &SyncSender<io::Result<Vec<u8>>>) -> io::Result<()> {
    let mut file = File::open(path)?;
    let mut buffer = vec![0; CHUNK_BYTES];
    loop {
        let length = match file.read(&mut buffer) {
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            other => other?,
        };
        if length == 0 || sender.send(Ok(buffer[..length].to_vec())).is_err() {
            return Ok(());
        }
    }
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.position() == self.chunk.get_ref().len() as u64 {
            match self.chunks.recv_timeout(MAX_WAIT) {
                Ok(chunk) => self.chunk = Cursor::new(chunk?),
                Err(RecvTimeoutError::Timeout) => return Err(ErrorKind::Interrupted.into()),
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
            }
        }
        self.chunk.read(buffer)
    }
}
