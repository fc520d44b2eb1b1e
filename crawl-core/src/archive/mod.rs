//! What is known of web archives, with no I/O: their addresses, their pace, and what their answers mean.

#[cfg(feature = "http")]
pub(crate) mod dialect;
#[cfg(feature = "http")]
pub(crate) mod entry;
mod forecast;
#[cfg(feature = "http")]
pub(crate) mod index;
#[cfg(feature = "http")]
pub(crate) mod key;
#[cfg(feature = "http")]
pub(crate) mod memento;
#[cfg(feature = "http")]
pub(crate) mod pace;
#[cfg(feature = "http")]
pub(crate) mod rows;
mod service;
mod target;
pub(crate) mod time;

pub use forecast::{ArchivePace, Estimate, Forecast};
pub use service::Archive;
pub use target::ArchiveTarget;
