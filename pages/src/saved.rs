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
    let failed = |source| Error::Io { path: path.to_owned(), source };
    let refused = |cause: &str| Error::BadFile { path: path.to_owned(), cause: cause.to_owned() };
    if fs::metadata(path).map_err(failed)?.len() > MAX_BYTES {
        return Err(refused("the page is past the limit of 200 MiB"));
    }
    let bytes = fs::read(path).map_err(failed)?;
    if OTHER_FORMATS.iter().any(|mark| bytes.starts_with(mark.as_bytes())) {
        return Err(refused("this is not HTML: in the browser, save the page as \"HTML only\""));
    }
    let document = Document::from_bytes(&bytes, &url);
    let mut capture = Capture::new(url, Content::Page(Box::new(document)));
    capture.source = Source::Saved;
    Ok(capture)
}
