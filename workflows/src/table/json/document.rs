//! JSON files that are read whole, in whatever encoding their byte order mark says.

use serde::de::DeserializeOwned;

use super::surrogates::without_lone_surrogates;
use crate::{Error, Result};

#[cfg(feature = "corpus")]
pub(crate) fn read_json<T: DeserializeOwned>(path: &std::path::Path, job: &crate::Job) -> Result<T> {
    use std::io::Read;

    use crate::table::bytes::read_error;
    use crate::table::open::open_file;
    let (name, mut bytes) = (path.display().to_string(), Vec::new());
    let mut file = open_file(path, job)?.take(1 << 30);
    file.read_to_end(&mut bytes)
        .map_err(|error| read_error(&name, error, job))?;
    if file.limit() == 0 {
        return Err(Error::input(
            name,
            "it is past the limit of 1 GiB for JSON: give the CSV export",
        ));
    }
    parse_json(&bytes, &name)
}

pub(crate) fn parse_json<T: DeserializeOwned>(bytes: &[u8], name: &str) -> Result<T> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        return Err(Error::input(name, "this is not UTF-8, as JSON must be"));
    }
    let unreadable = |cause| Error::input(name, format!("cannot read the JSON: {cause}"));
    serde_json::from_str(&text)
        .or_else(|_| serde_json::from_str(&without_lone_surrogates(&text)))
        .map_err(unreadable)
}
