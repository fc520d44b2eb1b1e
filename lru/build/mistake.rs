//! The build script's error, which is only ever printed.

/// The error says what is wrong, in words for whoever edits the table.
pub type Result<T> = std::result::Result<T, String>;
