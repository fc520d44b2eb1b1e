//! JSON files, in whatever encoding their byte order mark says.

use serde::de::DeserializeOwned;

use crate::{Error, Result};

#[cfg(feature = "corpus")]
pub(crate) fn read_json<T: DeserializeOwned>(path: &std::path::Path, job: &crate::Job) -> Result<T> {
    use std::io::Read;

    use super::input::{open_file, read_error};
    let (name, mut bytes) = (path.display().to_string(), Vec::new());
    let mut file = open_file(path, job)?.take(1 << 30);
    file.read_to_end(&mut bytes).map_err(|error| read_error(&name, error, job))?;
    if file.limit() == 0 {
        return Err(Error::input(name, "it is past the limit of 1 GiB for JSON: give the CSV export"));
    }
    parse_json(&bytes, &name)
}

pub(crate) fn parse_json<T: DeserializeOwned>(bytes: &[u8], name: &str) -> Result<T> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        return Err(Error::input(name, "this is not UTF-8, as JSON must be"));
    }
    let unreadable = |cause| Error::input(name, format!("cannot read the JSON: {cause}"));
    serde_json::from_str(&text).or_else(|_| serde_json::from_str(&without_lone_surrogates(&text))).map_err(unreadable)
}

/// Python writes half an emoji, as pages cut short have, as an escape that is no character.
fn without_lone_surrogates(text: &str) -> String {
    let unit = |rest: &str| u16::from_str_radix(rest.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(at) = rest.find('\\') {
        mended.push_str(&rest[..at]);
        rest = &rest[at..];
        let (length, is_whole) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, true),
            (Some(0xd800..0xe000), _) => (6, false),
            _ => (rest.ceil_char_boundary(2), true),
        };
        mended.push_str(if is_whole { &rest[..length] } else { "\\ufffd" });
        rest = &rest[length..];
    }
    mended + rest
}
