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
    let open_with = |takes_targets: &dyn Fn(usize) -> bool| {
        let sheet = first_sheet(&file, takes_targets, job);
        job.progress().check()?;
        let cause = |error| {
            format!(
                "this zip is not a whole xlsx workbook ({error}); if it is a Darwin Core archive, give its path to rank or dwca_links"
            )
        };
        let (text, took_targets) = sheet.map_err(|error| Error::input(&name, cause(error)))?;
        let mut blocks =
            Blocks::new(name.clone(), Box::new(Cursor::new(text)), Dialect { delimiter: Some(b','), newline: b'\r' });
        blocks.unit = "row";
        Ok::<_, Error>((Reader::of_text(blocks, options, roles, job)?, took_targets))
    };
    // "Le Monde", linked to its site, stands for the site, but only in a column that is wanted for its URLs.
    let (reader, took_targets) = open_with(&|_| true)?;
    let of_urls: Vec<_> =
        roles.iter().filter(|role| role.holds_urls).filter_map(|&role| reader.layout.find(role).ok()).collect();
    Ok(if took_targets { open_with(&|column| of_urls.contains(&column))?.0 } else { reader })
}

/// Rows end in a carriage return and cells hold none, so that counting those gives the sheet's row numbers.
/// Also says whether any hyperlink's target took the place of a cell's text.
fn first_sheet(file: &[u8], takes_targets: &dyn Fn(usize) -> bool, job: &Job) -> Result<(Vec<u8>, bool), XlsxError> {
    let mut workbook = Xlsx::new(Cursor::new(file))?;
    let visible = workbook.sheets_metadata().iter().filter(|sheet| sheet.visible == SheetVisible::Visible);
    let (mut text, mut took_targets) = (Vec::new(), false);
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
            let target = targets
                .get(&position)
                .filter(|target| takes_targets(column as usize) && looks_like_url(target) && !looks_like_url(&shown));
            took_targets |= target.is_some();
            push_cell(&mut text, &target.unwrap_or(&shown).replace("\r\n", "\n").replace('\r', "\n"), b',');
        }
        if !text.is_empty() {
            text.push(b'\r');
            break;
        }
    }
    Ok((text, took_targets))
}

fn shown(value: Data) -> String {
    let Data::DateTime(serial) = &value else { return value.to_string() };
    match serial.as_datetime().filter(|_| serial.is_datetime()) {
        Some(moment) if serial.as_f64() < 1.0 => moment.time().to_string(),
        Some(moment) => moment.to_string().replace(" 00:00:00", ""),
        None => value.to_string(),
    }
}
