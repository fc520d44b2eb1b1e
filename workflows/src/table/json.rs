//! JSON files, in whatever encoding their byte order mark says.

use std::io::Read;
use std::path::Path;

use serde::de::DeserializeOwned;

use super::input::{open_file, read_error};
use crate::{Error, Job, Result};

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path, job: &Job) -> Result<T> {
    let (name, mut bytes) = (path.display().to_string(), Vec::new());
    open_file(path, job)?.read_to_end(&mut bytes).map_err(|error| read_error(&name, error, job))?;
    parse_json(&bytes, &name)
}

pub(crate) fn parse_json<T: DeserializeOwned>(bytes: &[u8], name: &str) -> Result<T> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed {
        return Err(Error::input(name, "this is not UTF-8, as JSON must be"));
    }
    serde_json::from_str(&text).map_err(|cause| Error::input(name, format!("cannot read the JSON: {cause}")))
}
