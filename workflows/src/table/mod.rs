//! Reading tables as people save them, and writing files that appear whole or not at all.
//!
//! An [`Input`] is a table to read, a [`Table`] is one in memory, and an [`Output`] is a file to write.
//!
//! A table is delimited text in any common encoding and dialect, JSON Lines, a JSON array, Parquet, xlsx, or Arrow
//! batches. A file may be packed with gzip, zstd or zip, and several files may be one table. Cells of delimited text
//! and xlsx files stay text, unless they are given [`Types`].

mod arrow_source;
mod background;
mod batch;
mod blocks;
#[cfg(feature = "crawl")]
pub(crate) mod build;
mod bytes;
mod cells;
mod choices;
mod column;
mod date;
mod delimited;
mod draft;
mod edge_list;
mod file_mapping;
mod files;
mod folder;
mod formula;
mod frame;
mod gzip;
mod header;
mod input;
mod json;
mod layout;
mod lists;
mod names;
mod number;
mod open;
mod opened;
mod options;
mod output;
#[cfg(feature = "parquet")]
mod parquet;
mod pipe;
mod quotes;
mod reader;
mod request;
mod role;
mod row;
mod rows;
#[cfg(any(feature = "corpus", feature = "scraper"))]
mod sheet;
mod terminal;
mod text;
mod types;
mod union;
mod value_text;
mod writer;
#[cfg(feature = "xlsx")]
mod xlsx;
mod zipped;

pub(crate) use batch::Batch;
pub(crate) use bytes::{Bytes, empty_file, read_error, send};
pub(crate) use cells::{push_cell, push_row};
pub(crate) use choices::Choices;
pub(crate) use column::{Items, SLICE_ROWS, TextBuilder, Texts, amounts, as_text, is_text, slices, text_array};
pub(crate) use date::{Date, DayOrder};
#[cfg(feature = "scraper")]
pub(crate) use draft::remove_abandoned;
pub use draft::unused_name;
pub use folder::is_table_name;
pub(crate) use folder::{FileKind, files_of};
#[cfg(feature = "corpus")]
pub(crate) use formula::guard_formula;
#[cfg(feature = "formats")]
pub(crate) use formula::guard_formulas;
pub use frame::Table;
pub use input::Input;
pub(crate) use json::extend_records;
#[cfg(feature = "scraper")]
pub(crate) use json::parse_json;
#[cfg(feature = "corpus")]
pub(crate) use json::read_json;
pub(crate) use layout::Layout;
pub(crate) use lists::{Ancestors, follow, is_list, item_type, list_array, list_of};
pub(crate) use names::{find_column, free_name, loose_name};
pub(crate) use number::{Decimals, Doubt, Signs, parse_number};
#[cfg(feature = "formats")]
pub(crate) use open::open_file;
pub(crate) use open::open_unpacked;
pub use options::{ColumnType, Quoting, TextOptions, Types};
pub use output::Output;
pub(crate) use reader::{Loaded, Reader, RowNumbers};
pub(crate) use request::{Request, Selection};
pub(crate) use role::Role;
pub(crate) use row::Row;
#[cfg(any(feature = "corpus", feature = "scraper"))]
pub(crate) use sheet::Sheet;
pub use terminal::printable;
pub(crate) use writer::{Encoded, Format, TableWriter};
