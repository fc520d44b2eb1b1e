//! Every sheet of a small table, with rows that may run past the header.

use std::path::Path;

use super::{Input, Layout, Reader, Request, Role};
use crate::{Job, Result};

/// A small table, read whole.
pub(crate) struct Sheet {
    /// The sheet's name. For a table that is not in a workbook, this is the file's name without its extension.
    pub name: String,
    pub layout: Layout,
    /// The rows under the header, each with its number.
    pub body: Vec<(u64, Vec<String>)>,
    /// The row that was taken for the header, if it begins with a number and so is really data.
    #[cfg_attr(not(feature = "scraper"), allow(dead_code, reason = "only the scraper reads it"))]
    first: Option<(u64, Vec<String>)>,
}

impl Sheet {
    /// Each row of data, with its number.
    #[cfg(feature = "scraper")]
    pub fn rows(&self) -> impl Iterator<Item = (u64, &[String])> {
        self.first
            .iter()
            .chain(&self.body)
            .map(|(number, cells)| (*number, cells.as_slice()))
    }

    fn read(name: String, reader: Reader, job: &Job) -> Result<Self> {
        let layout = reader.layout.clone();
        let body = reader.ragged_rows(job)?;
        let is_data = layout.has_header && layout.columns.first().is_some_and(|cell| cell.parse::<f64>().is_ok());
        let header_number = body.first().map_or(1, |(number, _)| number.saturating_sub(1));
        let first = is_data.then(|| (header_number, layout.columns.clone()));
        Ok(Self {
            name,
            layout,
            body,
            first,
        })
    }
}

impl Input {
    /// Reads a workbook's visible sheets that have cells, or any other table as one sheet.
    ///
    /// In a workbook, a cell that is linked to a URL stands for that URL, except in the columns that `roles` want for
    /// words.
    pub(crate) fn sheets(self, roles: &[Role<'_>], job: &Job) -> Result<Vec<Sheet>> {
        let stem = match self.as_path().and_then(Path::file_prefix) {
            Some(stem) => stem.to_string_lossy().into_owned(),
            None => self.name().to_owned(),
        };
        let empty = super::bytes::empty_file(self.name());
        let request = Request {
            all_sheets: true,
            ..Request::of(roles)
        };
        let readers = self.open_sheets(&request, job)?;
        if readers.is_empty() {
            return Err(empty);
        }
        readers
            .into_iter()
            .map(|(name, reader)| Sheet::read(name.unwrap_or_else(|| stem.clone()), reader, job))
            .collect()
    }
}
