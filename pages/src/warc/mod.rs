//! WARC files.

mod file;
mod scan;
mod writer;

pub use file::WarcFile;
pub use writer::Warc;
