//! Pages that the user saved from a browser.

use std::fs;
use std::path::Path;

use url::Url;

use crate::capture::{Capture, Content, Source};
use crate::document::Document;
use crate::error::{Error, FileFault};

/// Browsers write pictures into the file, so this is far more than a crawl takes.
const MAX_BYTES: u64 = 200 << 20;
/// How the other formats begin in which a browser can save a page: PDF, Safari's web archive, MHTML and zip.
const OTHER_FORMATS: [&str; 5] = ["%PDF", "bplist", "From:", "MIME-Version:", "PK\x03\x04"];

/// A binary file has a zero among this many first bytes.
const SAMPLE_BYTES: usize = 512;

/// Reads the file of a page that the user saved from `url`. The capture is dated now.
///
/// # Errors
///
/// [`Error::Io`] if the file cannot be read, and [`Error::BadFile`] if it is not HTML or is over 200 MiB.
pub fn read_saved_page(path: impl AsRef<Path>, url: Url) -> Result<Capture, Error> {
    let path = path.as_ref();
    let io_error = |source| Error::io(path, source);
    if fs::metadata(path).map_err(io_error)?.len() > MAX_BYTES {
        return Err(Error::bad_file(path, FileFault::PageTooLarge { max_bytes: MAX_BYTES }));
    }

    let bytes = fs::read(path).map_err(io_error)?;
    if OTHER_FORMATS.iter().any(|mark| bytes.starts_with(mark.as_bytes())) {
        return Err(Error::bad_file(path, FileFault::NotHtml));
    }
    if is_binary(&bytes) {
        return Err(Error::bad_file(path, FileFault::NotText));
    }

    let document = Document::from_bytes(&bytes, &url);
    Ok(Capture::new(url, Content::Page(Box::new(document))).with_source(Source::Saved))
}

/// Text has no zero bytes unless it is UTF-16, though markup may have a stray one.
fn is_binary(bytes: &[u8]) -> bool {
    let is_text = encoding_rs::Encoding::for_bom(bytes).is_some() || bytes.trim_ascii_start().starts_with(b"<");
    !is_text && bytes.iter().take(SAMPLE_BYTES).any(|&byte| byte == 0)
}

#[cfg(test)]
mod tests {
    use super::is_binary;

    #[test]
    fn archives_and_pictures_are_told_from_markup() {
        assert!(is_binary(b"\x1f\x8b\x08\0") && is_binary(b"\x89PNG\r\n\x1a\n\0\0"));
        assert!(!is_binary(b"\xff\xfe<\0p\0") && !is_binary(b" <p>a\0b") && !is_binary(b"Plain words"));
    }
}
