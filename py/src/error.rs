//! Errors become exceptions here.

use std::io::ErrorKind;

use linkweave::Error;
use linkweave::table::printable;
use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError};
use pyo3::{PyErr, import_exception};

import_exception!(linkweave.errors, LinkweaveError);
import_exception!(linkweave.errors, InputError);
import_exception!(linkweave.errors, ColumnError);
import_exception!(linkweave.errors, ConflictError);

/// For a panic, whose message is already on standard error.
pub fn own_fault() -> PyErr {
    LinkweaveError::new_err("linkweave met a fault of its own, described above; please report it")
}

pub fn exception(error: Error) -> PyErr {
    let message = printable(&error.to_string()).into_owned();
    match error {
        // Given the system's number, Python picks the subclass, such as FileNotFoundError.
        Error::Io { name, source } => match source.raw_os_error().filter(|_| cfg!(unix)) {
            Some(number) => PyOSError::new_err((
                number,
                source.to_string().replace(&format!(" (os error {number})"), ""),
                name,
            )),
            None if source.kind() == ErrorKind::Other => PyOSError::new_err(message),
            None => std::io::Error::new(source.kind(), message).into(),
        },
        Error::Input { .. } => InputError::new_err(message),
        Error::Column(_) => ColumnError::new_err(message),
        Error::Conflict(_) => ConflictError::new_err(message),
        Error::Interrupted => PyKeyboardInterrupt::new_err(()),
        _ => LinkweaveError::new_err(message),
    }
}
