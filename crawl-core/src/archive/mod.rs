//! What is known of web archives, with no I/O: their addresses, their pace, and what their answers mean.

mod forecast;
#[cfg(feature = "http")]
pub(crate) mod index;
#[cfg(feature = "http")]
pub(crate) mod key;
#[cfg(feature = "http")]
pub(crate) mod memento;
#[cfg(feature = "http")]
pub(crate) mod pace;
pub(crate) mod service;
mod target;
pub(crate) mod time;

pub use forecast::{Estimate, Forecast};
pub use service::Archive;
pub use target::ArchiveTarget;
