//! A workbook's first sheet with cells, read as the CSV that it would be saved as.

use std::io::Cursor;

use calamine::{Data, Reader as _, SheetVisible, Xlsx, XlsxError};
use hashbrown::HashMap;

use super::blocks::Blocks;
use super::header::looks_like_url;
use super::rows::Dialect;
use super::{Reader, Role, TextOptions, push_cell};
use crate::{Error, Job, Result};

pub(super) fn open(
    name: String,
    file: Vec<u8>,
    options: &TextOptions,
    roles: &[Role<'_>],
    job: &Job,
) -> Result<Reader> {
    let text = first_sheet(file, job);
    job.progress().check()?;
    let text = text.map_err(|error| Error::input(&name, format!("this zip is not a whole xlsx workbook ({error})")))?;
    let mut blocks = Blocks::new(name, Box::new(Cursor::new(text)), Dialect { delimiter: Some(b','), newline: b'\r' });
    blocks.unit = "row";
    Reader::of_text(blocks, options, roles, job)
}

/// Rows end in a carriage return and cells hold none, so that counting those gives the sheet's row numbers.
fn first_sheet(file: Vec<u8>, job: &Job) -> Result<Vec<u8>, XlsxError> {
    let mut workbook = Xlsx::new(Cursor::new(file))?;
    let visible = workbook.sheets_metadata().iter().filter(|sheet| sheet.visible == SheetVisible::Visible);
    let mut text = Vec::new();
    for sheet in visible.map(|sheet| sheet.name.clone()).collect::<Vec<_>>() {
        let hyperlinks = workbook.hyperlinks_by_sheet_name(&sheet).unwrap_or_default().into_iter();
        let targets: HashMap<_, _> = hyperlinks.filter_map(|link| Some((link.range.start, link.target?))).collect();
        let mut cells = match workbook.worksheet_cells_reader(&sheet) {
            Err(XlsxError::NotAWorksheet(_)) => continue,
            other => other?,
        };
        let (mut row, mut column) = (0, 0);
        while let Some(cell) = cells.next_cell()?.filter(|_| job.progress().check().is_ok()) {
            let (position, shown) = (cell.get_position(), shown(Data::from(cell.get_value().clone())));
            if shown.is_empty() {
                continue;
            }
            if position.0 >= 1 << 20 || position.1 >= 1 << 14 {
                return Err(XlsxError::Unexpected("a cell lies outside the sheet"));
            }
            if position.0 > row {
                text.resize(text.len() + (position.0 - row) as usize, b'\r');
                (row, column) = (position.0, 0);
            }
            text.resize(text.len() + position.1.saturating_sub(column) as usize, b',');
            column = position.1;
            // "Le Monde", linked to its site, stands for the site.
            let target = targets.get(&position).filter(|target| looks_like_url(target) && !looks_like_url(&shown));
            push_cell(&mut text, &target.unwrap_or(&shown).replace("\r\n", "\n").replace('\r', "\n"), b',');
        }
        if !text.is_empty() {
            text.push(b'\r');
            break;
        }
    }
    Ok(text)
}

fn shown(value: Data) -> String {
    match value {
        Data::DateTime(moment) if moment.is_datetime() => moment
            .as_datetime()
            .map_or_else(|| moment.to_string(), |moment| moment.to_string().replace(" 00:00:00", "")),
        other => other.to_string(),
    }
}
