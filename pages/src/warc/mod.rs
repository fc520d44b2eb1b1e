//! The records of WARC and ARC files, and writing WARC.

pub(crate) mod dates;
mod error;
pub(crate) mod fields;
mod file;
#[cfg_attr(
    not(feature = "archives"),
    expect(dead_code, reason = "only whole files need to find their records")
)]
pub(crate) mod header;
pub(crate) mod message;
pub(crate) mod record;
mod scan;
mod writer;

pub use dates::{format_timestamp, parse_timestamp};
pub use error::RecordError;
pub use file::WarcFile;
pub use record::Record;
pub use writer::Warc;
