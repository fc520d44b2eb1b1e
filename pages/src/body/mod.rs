//! Decompressing a response's body, and telling whether it is whole.

mod codec;
mod layer;

use std::borrow::Cow;
use std::fmt;

use http::header::CONTENT_ENCODING;

use crate::content_type::begins_like_html;
use crate::failure::{Cause, Failure};
use crate::response::Response;
use layer::{Claim, Input, Layer, Verdict};
#[cfg(feature = "archives")]
pub(crate) use layer::{GZIP_MAGIC, ZSTD_MAGIC};

/// No more than this many of the codings in `Content-Encoding` are undone.
const MAX_CODINGS: usize = 4;

/// How the bytes of a body stopped coming.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum BodyEnd {
    /// The body ended where the protocol said that it would.
    Clean,
    /// Nothing shows whether more was due, as when TLS is closed without notice.
    ///
    /// A page is then whole if it ends in `</html>`, and other text is whole if it ends a line. Otherwise the body has
    /// this failure.
    Unconfirmed(Failure),
    /// The body ended too soon, as with a missing last chunk, a reset or a timeout.
    Broken(Failure),
}

/// Decompresses a body as it comes, up to a size limit.
///
/// It reads gzip, deflate with or without a zlib header, Brotli and Zstandard. It goes by the bytes where they
/// contradict `Content-Encoding`, and keeps what a stream gave before it failed. A compressed stream that reaches its
/// last block is whole, whatever comes after that, and however the connection ends.
///
/// ```
/// use linkweave_pages::{BodyDecoder, BodyEnd, HeaderMap, Response};
///
/// let mut headers = HeaderMap::new();
/// headers.insert("content-encoding", "deflate".parse()?);
/// let mut response = Response::from_head(200, headers);
///
/// let mut decoder = BodyDecoder::new(&response, 1 << 20);
/// decoder.push(b"\xb3\x29\xb0\xf3");
/// decoder.push(b"\xc8\x04\x00");
/// decoder.finish(BodyEnd::Clean, &mut response);
/// assert_eq!(response.body, b"<p>Hi");
/// assert!(response.complete);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct BodyDecoder {
    /// One for each coding, from the outermost.
    layers: Vec<Layer>,
    body: Vec<u8>,
    limit: usize,
}

impl fmt::Debug for BodyDecoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BodyDecoder")
            .field("bytes", &self.body.len())
            .finish_non_exhaustive()
    }
}

impl BodyDecoder {
    /// A decoder for the body of this response, which keeps at most `limit` bytes.
    pub fn new(head: &Response, limit: usize) -> Self {
        let mut claims = Vec::new();
        for value in head.headers.get_all(CONTENT_ENCODING) {
            let names = value.as_bytes().split(|&byte| byte == b',');
            claims.extend(names.filter_map(Claim::from_name));
        }
        // The header lists the codings in the order in which they were applied.
        claims.reverse();
        claims.truncate(MAX_CODINGS);

        // Text is often compressed once more than its headers say. Another file may be meant to stay compressed.
        if head.may_be_html() || head.media_type().is_some_and(|kind| kind.starts_with("text/")) {
            claims.push(Claim::None);
        }
        Self {
            layers: claims.into_iter().map(|claim| Layer::new(claim, limit)).collect(),
            body: Vec::new(),
            limit,
        }
    }

    /// Takes the next bytes of the body. Any chunked transfer coding must have been removed.
    pub fn push(&mut self, bytes: &[u8]) {
        if self.wants_more() {
            self.decode(bytes, Input::More);
        }
    }

    /// Whether more bytes could add to the body: it is neither past the limit nor damaged.
    pub fn wants_more(&self) -> bool {
        !self.is_too_large() && self.layers.iter().all(|layer| layer.verdict() != Verdict::Damaged)
    }

    /// Whether a compressed stream has just reached its last block, so that more bytes are unlikely to matter.
    pub fn has_ended(&self) -> bool {
        self.layers
            .first()
            .is_some_and(|layer| layer.verdict() == Verdict::Whole)
    }

    /// Sets the response's `body`, `complete` and `fault`, and removes its `Content-Encoding`.
    pub fn finish(mut self, end: BodyEnd, response: &mut Response) {
        if !self.is_too_large() {
            self.decode(&[], Input::Last);
        }
        let is_too_large = self.is_too_large();
        response.fault = if is_too_large { None } else { self.fault(end) };
        response.complete = !is_too_large && response.fault.is_none();
        response.headers.remove(CONTENT_ENCODING);
        self.body.truncate(self.limit);
        response.body = self.body;
    }

    fn decode(&mut self, bytes: &[u8], input: Input) {
        let mut bytes = Cow::Borrowed(bytes);
        for layer in &mut self.layers {
            bytes = layer.push(bytes, input);
        }
        // One byte past the limit is kept, to show that the body is too large.
        let room = self.limit.saturating_add(1) - self.body.len();
        self.body.extend_from_slice(&bytes[..bytes.len().min(room)]);
    }

    fn is_too_large(&self) -> bool {
        self.body.len() > self.limit || self.layers.iter().any(|layer| layer.verdict() == Verdict::TooLarge)
    }

    fn fault(&self, end: BodyEnd) -> Option<Failure> {
        // The innermost compression knows best where the content ends.
        let verdict = self
            .layers
            .iter()
            .rev()
            .map(Layer::verdict)
            .find(|verdict| *verdict != Verdict::Plain);
        match (verdict, end) {
            (Some(Verdict::Whole), _) | (None, BodyEnd::Clean) => None,
            (None, BodyEnd::Unconfirmed(_)) if looks_finished(&self.body) => None,
            (_, BodyEnd::Unconfirmed(failure) | BodyEnd::Broken(failure)) => Some(failure),
            (Some(Verdict::Damaged), BodyEnd::Clean) => Some(Cause::DamagedCompression.into()),
            (Some(_), BodyEnd::Clean) => Some(Cause::UnfinishedCompression.into()),
        }
    }
}

impl Response {
    /// Decompresses in place a body that is already in the response, keeping at most `limit` bytes.
    /// See [`BodyDecoder`].
    ///
    /// # Errors
    ///
    /// Gives the body's fault if the body was cut or damaged before its first byte. After a later fault, the call
    /// succeeds and the response has that `fault`.
    pub fn finish_decoding(&mut self, limit: usize) -> Result<(), Failure> {
        let was_left_unread = !self.complete && self.fault.is_none();
        let end = self.fault.take().map_or(BodyEnd::Clean, BodyEnd::Broken);
        let mut decoder = BodyDecoder::new(self, limit);
        decoder.push(&self.body);
        decoder.finish(end, self);
        if was_left_unread {
            self.complete = false;
            self.fault = None;
        }
        match &self.fault {
            Some(fault) if self.body.is_empty() => Err(fault.clone()),
            _ => Ok(()),
        }
    }
}

/// Whether a page ends in `</html>`, or another text ends a line.
fn looks_finished(body: &[u8]) -> bool {
    if !begins_like_html(body) {
        return body.ends_with(b"\n");
    }
    body.trim_ascii_end()
        .last_chunk::<7>()
        .is_some_and(|tag| tag.eq_ignore_ascii_case(b"</html>"))
}
