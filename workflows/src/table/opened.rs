//! What opening a file gives.

use super::Reader;
use super::blocks::Blocks;

/// A workbook's tables, each under its sheet's name, or another file's one table.
pub(super) type Sheets = Vec<(Option<String>, Reader)>;

pub(super) enum Opened {
    Tables(Sheets),
    /// Records whose columns are not known yet.
    Json(Box<Blocks>),
}

impl Opened {
    pub fn of(reader: Option<Reader>) -> Self {
        Self::Tables(reader.into_iter().map(|reader| (None, reader)).collect())
    }
}
