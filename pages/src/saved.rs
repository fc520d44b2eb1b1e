//! Pages that the user saved from a browser.

use std::fs;
use std::path::Path;

use url::Url;

use crate::capture::{Capture, Content, Source};
use crate::document::Document;
use crate::error::Error;

/// Browsers write pictures into the file, so this is far more than a crawl takes.
const MAX_BYTES: u64 = 200 << 20;
/// How the other formats begin in which a browser can save a page.
const OTHER_FORMATS: [&str; 5] = ["%PDF", "bplist", "From:", "MIME-Version:", "PK\x03\x04"];

/// Reads the file of a page that the user saved from `url`. The capture is dated now.
pub fn read_saved_page(path: &Path, url: Url) -> Result<Capture, Error> {
    let failed = |source| Error::Io {
        path: path.to_owned(),
        source,
    };
    let refused = |cause: &str| Error::BadFile {
        path: path.to_owned(),
        cause: cause.to_owned(),
    };
    if fs::metadata(path).map_err(failed)?.len() > MAX_BYTES {
        return Err(refused("the page is past the limit of 200 MiB"));
    }
    let bytes = fs::read(path).map_err(failed)?;
    if OTHER_FORMATS.iter().any(|mark| bytes.starts_with(mark.as_bytes())) {
        return Err(refused(
            "this is not HTML: in the browser, save the page as \"HTML only\"",
        ));
    }
    if is_binary(&bytes) {
        return Err(refused("this is not HTML: if the file is compressed, unpack it first"));
    }
    let document = Document::from_bytes(&bytes, &url);
    let mut capture = Capture::new(url, Content::Page(Box::new(document)));
    capture.source = Source::Saved;
    Ok(capture)
}

/// Text has no zero bytes unless it is UTF-16, though markup may have a stray one.
fn is_binary(bytes: &[u8]) -> bool {
    let is_text = encoding_rs::Encoding::for_bom(bytes).is_some() || bytes.trim_ascii_start().starts_with(b"<");
    !is_text && bytes.iter().take(512).any(|&byte| byte == 0)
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
