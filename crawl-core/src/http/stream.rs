//! A connection on which each response's head is [tidied](super::head) before hyper reads it.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use hyper::body::Bytes;
use hyper::rt::{Read, ReadBuf, ReadBufCursor, Write};
use hyper_util::client::legacy::connect::{Connected, Connection};

use super::head::HeadBuffer;

const READ_BYTES: usize = 8 * 1024;

pub(super) trait Transport: Read + Write + Send + Unpin {}

impl<T: Read + Write + Send + Unpin> Transport for T {}

pub(super) struct Stream {
    transport: Box<dyn Transport>,
    /// Whether a proxy reads the requests, which must then name their whole URL.
    is_to_proxy: bool,
    /// The response's head so far. It is `Some` from the writing of a request until that head has come.
    head: Option<HeadBuffer>,
    /// The bytes that hyper must read before any more from the transport.
    ready: Bytes,
}

impl Stream {
    /// A connection to a site, directly or through a tunnel.
    pub fn to_site(transport: impl Transport + 'static) -> Self {
        Self {
            transport: Box::new(transport),
            is_to_proxy: false,
            head: None,
            ready: Bytes::new(),
        }
    }

    /// A connection to a proxy that reads the requests.
    pub fn to_proxy(transport: impl Transport + 'static) -> Self {
        Self {
            is_to_proxy: true,
            ..Self::to_site(transport)
        }
    }
}

impl Read for Stream {
    fn poll_read(self: Pin<&mut Self>, context: &mut Context<'_>, mut out: ReadBufCursor<'_>) -> Poll<io::Result<()>> {
        let stream = self.get_mut();
        while stream.ready.is_empty()
            && let Some(head) = &mut stream.head
        {
            let mut space = [0; READ_BYTES];
            let mut incoming = ReadBuf::new(&mut space);
            ready!(Pin::new(&mut *stream.transport).poll_read(context, incoming.unfilled()))?;
            if let Some(bytes) = head.push(incoming.filled()) {
                stream.ready = bytes.into();
                stream.head = None;
            }
        }

        if stream.ready.is_empty() {
            return Pin::new(&mut *stream.transport).poll_read(context, out);
        }
        let length = stream.ready.len().min(out.remaining());
        out.put_slice(&stream.ready.split_to(length));
        Poll::Ready(Ok(()))
    }
}

impl Write for Stream {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.head.get_or_insert_default();
        Pin::new(&mut *self.transport).poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.transport).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut *self.transport).poll_shutdown(context)
    }
}

impl Connection for Stream {
    fn connected(&self) -> Connected {
        Connected::new().proxy(self.is_to_proxy)
    }
}
