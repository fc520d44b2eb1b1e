//! The one place that opens users' tables and writes files whole.
//!
//! A table is delimited text (gzipped or not, in any common encoding and dialect), Parquet, xlsx, or
//! Arrow batches. Cells of text and xlsx files stay text.

mod blocks;
#[cfg(feature = "crawl")]
pub(crate) mod build;
mod column;
mod draft;
mod formula;
mod frame;
mod header;
mod input;
#[cfg(any(feature = "corpus", feature = "scraper"))]
mod json;
mod number;
mod output;
mod pipe;
mod reader;
mod rows;
#[cfg(feature = "scraper")]
mod sheet;
mod terminal;
mod text;
#[cfg(feature = "xlsx")]
mod xlsx;

pub(crate) use column::{Texts, amounts, as_text, is_text, slices, text_array};
#[cfg(feature = "scraper")]
pub(crate) use draft::remove_abandoned;
#[cfg(feature = "crawl")]
pub(crate) use draft::sync;
pub use draft::unused_name;
#[cfg(feature = "corpus")]
pub(crate) use formula::guard_formula;
#[cfg(feature = "formats")]
pub(crate) use formula::guard_formulas;
pub use frame::Table;
pub(crate) use header::{Role, find_column, free_name};
#[cfg(feature = "formats")]
pub(crate) use input::open_file;
pub use input::{Input, TextOptions};
#[cfg(feature = "scraper")]
pub(crate) use json::parse_json;
#[cfg(feature = "corpus")]
pub(crate) use json::read_json;
pub(crate) use number::{Decimals, Doubt, Signs, parse_number};
pub use output::Output;
pub(crate) use output::{push_cell, push_row};
pub(crate) use reader::{Layout, Loaded, Reader};
pub(crate) use rows::Row;
pub use terminal::printable;
#[cfg(feature = "scraper")]
pub(crate) use {header::loosely, sheet::Sheet};
