//! Every sheet of a small table, with rows that may run past the header.

use std::path::Path;

use super::{Input, Layout, Reader, Request, Role};
use crate::{Job, Result};

pub(crate) struct Sheet {
    /// For a table that is no workbook, its file's name less the extension.
    pub name: String,
    pub layout: Layout,
    /// The rows under the header, each with its number.
    pub body: Vec<(u64, Vec<String>)>,
    /// A first row that begins with a number is data, though it was taken for the header.
    #[cfg_attr(not(feature = "scraper"), allow(dead_code))]
    first: Option<(u64, Vec<String>)>,
}

impl Sheet {
    #[cfg(feature = "scraper")]
    pub fn rows(&self) -> impl Iterator<Item = (u64, &[String])> {
        self.first
            .iter()
            .chain(&self.body)
            .map(|(number, cells)| (*number, cells.as_slice()))
    }

    fn read(name: String, reader: Reader, job: &Job) -> Result<Self> {
        let (layout, body) = (reader.layout.clone(), reader.ragged_rows(job)?);
        let is_data = layout.has_header && layout.columns.first().is_some_and(|cell| cell.parse::<f64>().is_ok());
        let first = is_data.then(|| {
            (
                body.first().map_or(1, |row| row.0.saturating_sub(1)),
                layout.columns.clone(),
            )
        });
        Ok(Self {
            name,
            layout,
            body,
            first,
        })
    }
}

impl Input {
    /// A workbook's visible sheets that have cells, or any other table as one sheet. In a workbook, a cell that is
    /// linked to a URL stands for that URL, but in the columns that `roles` name.
    pub(crate) fn sheets(self, roles: &[Role<'_>], job: &Job) -> Result<Vec<Sheet>> {
        let stem = self
            .as_path()
            .and_then(Path::file_prefix)
            .map_or_else(|| self.name().to_owned(), |stem| stem.to_string_lossy().into_owned());
        let empty = super::bytes::empty_file(self.name());
        let readers = self.open_sheets(
            &Request {
                all_sheets: true,
                ..Request::of(roles)
            },
            job,
        )?;
        if readers.is_empty() {
            return Err(empty);
        }
        readers
            .into_iter()
            .map(|(name, reader)| Sheet::read(name.unwrap_or_else(|| stem.clone()), reader, job))
            .collect()
    }
}
