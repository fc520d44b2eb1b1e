//! Compresses the texts that the file keeps.

use std::cell::RefCell;

use zstd::bulk::{Compressor, Decompressor};
use zstd::zstd_safe::get_frame_content_size;

use crate::error::{Error, Result};

/// Higher levels gain little on texts as short as a page's.
const LEVEL: i32 = 1;
/// More than any page that a corpus takes, so that a damaged file cannot ask for all the memory.
const MAX_BYTES: u64 = 1 << 31;

thread_local! {
    // Setting a context up takes longer than using it on one page.
    static COMPRESSOR: RefCell<Option<Compressor<'static>>> = const { RefCell::new(None) };
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

pub(super) fn compress(text: &str) -> Result<Vec<u8>> {
    COMPRESSOR.with_borrow_mut(|slot| {
        let compressor = match slot {
            Some(compressor) => compressor,
            None => slot.insert(Compressor::new(LEVEL)?),
        };
        Ok(compressor.compress(text.as_bytes())?)
    })
}

pub(super) fn decompress(bytes: &[u8]) -> Result<String> {
    let damaged = || Error::damaged("a page's text cannot be read");
    let length = match get_frame_content_size(bytes) {
        Ok(Some(length)) if length <= MAX_BYTES => length,
        _ => return Err(damaged()),
    };
    let text = DECOMPRESSOR.with_borrow_mut(|decompressor| decompressor.decompress(bytes, length as usize));
    String::from_utf8(text.map_err(|_| damaged())?).map_err(|_| damaged())
}
