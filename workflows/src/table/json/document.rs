//! JSON files that are read whole, in whatever encoding their byte order mark says.

use serde::de::DeserializeOwned;

use super::surrogates::without_lone_surrogates;
use crate::error::Fault;
use crate::{InputFault, Result};

/// Reads a JSON file, which may be compressed.
#[cfg(feature = "corpus")]
pub(crate) fn read_json<T: DeserializeOwned>(path: &std::path::Path, job: &crate::Job) -> Result<T> {
    use std::io::Read;

    use crate::table::bytes::read_error;
    use crate::table::open::open_file;

    const MAX_BYTES: u64 = 1 << 30;

    let name = path.display().to_string();
    let mut bytes = Vec::new();
    let mut file = open_file(path, job)?.take(MAX_BYTES);
    file.read_to_end(&mut bytes)
        .map_err(|error| read_error(&name, error, job))?;
    if file.limit() == 0 {
        let cause = "the file is past the limit of 1 GiB for JSON: give the CSV export";
        return Err(Fault::new(InputFault::LimitExceeded, cause).in_table(name));
    }
    parse_json(&bytes, &name)
}

pub(crate) fn parse_json<T: DeserializeOwned>(bytes: &[u8], name: &str) -> Result<T> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        return Err(Fault::new(InputFault::BadEncoding, "this is not UTF-8, as JSON must be").in_table(name));
    }
    let unreadable = |cause| Fault::new(InputFault::BadJson, format!("cannot read the JSON: {cause}")).in_table(name);
    serde_json::from_str(&text)
        .or_else(|_| serde_json::from_str(&without_lone_surrogates(&text)))
        .map_err(unreadable)
}
