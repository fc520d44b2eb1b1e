//! Errors become exceptions here.

use std::io::{self, ErrorKind};

use linkweave::Error;
use linkweave::table::printable;
use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError};
use pyo3::{PyErr, import_exception};

use crate::wording;

import_exception!(linkweave.errors, LinkweaveError);
import_exception!(linkweave.errors, InputError);
import_exception!(linkweave.errors, ColumnError);
import_exception!(linkweave.errors, ConflictError);

/// For a panic, whose message is already on standard error.
pub fn own_fault() -> PyErr {
    LinkweaveError::new_err("linkweave met a fault of its own, described above; please report it")
}

/// For an argument that is wrong in a way that only Python allows.
pub fn refusal(message: &str) -> PyErr {
    LinkweaveError::new_err(printable(message).into_owned())
}

pub fn exception(error: Error) -> PyErr {
    let message = wording::of_error(&error);
    match error {
        Error::Io { name, source, .. } => os_error(name, &source, message),
        Error::Input { .. } => InputError::new_err(message),
        Error::ColumnNotFound { .. } => ColumnError::new_err(message),
        Error::Conflict(_) => ConflictError::new_err(message),
        Error::Interrupted => PyKeyboardInterrupt::new_err(()),
        _ => LinkweaveError::new_err(message),
    }
}

fn os_error(file: String, source: &io::Error, message: String) -> PyErr {
    // Given the system's number, Python picks the subclass, such as FileNotFoundError.
    if cfg!(unix)
        && let Some(number) = source.raw_os_error()
    {
        let description = source.to_string().replace(&format!(" (os error {number})"), "");
        return PyOSError::new_err((number, description, file));
    }
    if source.kind() == ErrorKind::Other {
        return PyOSError::new_err(message);
    }
    io::Error::new(source.kind(), message).into()
}
