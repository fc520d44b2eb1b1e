//! A workbook's sheets, each read as the CSV that it would be saved as.

use std::io::{self, Cursor, Read};

use calamine::{Data, Reader as _, SheetVisible, Xlsx, XlsxError};
use hashbrown::HashMap;

use super::blocks::Blocks;
use super::header::looks_like_url;
use super::opened::Sheets;
use super::row::Dialect;
use super::{Quoting, Reader, Request, TextOptions, push_cell};
use crate::WarningKind;
use crate::job::{Cases, quoted};
use crate::{Error, Job, Result};

const MAX_EXPANSION: u64 = 100;
const EXPANSION_ALWAYS_ALLOWED: u64 = 128 << 20;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

/// The first visible sheet with cells, or if that is asked for each of them, under its name.
pub(super) fn open(name: &str, file: &[u8], options: &TextOptions, request: &Request<'_>, job: &Job) -> Result<Sheets> {
    let (roles, all) = (request.roles, request.all_sheets);
    let unreadable = |error| Error::input(name, format!("this zip is not a whole xlsx workbook ({error})"));
    if expands_too_far(file) {
        return Err(Error::input(
            name,
            "it expands past the limit of 100 times its size, as no real workbook does",
        ));
    }
    let mut workbook = Xlsx::new(Cursor::new(file)).map_err(unreadable)?;
    let visible = workbook
        .sheets_metadata()
        .iter()
        .filter(|sheet| sheet.visible == SheetVisible::Visible);
    let mut readers: Sheets = Vec::new();
    let mut left_out = Cases::default();
    for sheet in visible.map(|sheet| sheet.name.clone()).collect::<Vec<_>>() {
        let place = if all {
            format!("{name}, sheet {}", quoted(&sheet))
        } else {
            name.to_owned()
        };
        let mut open_with = |takes_targets: &dyn Fn(usize) -> bool| {
            let read = text_of(&mut workbook, &sheet, expansion_limit(file), takes_targets, job);
            job.progress().check()?;
            let (text, took_targets) = read.map_err(unreadable)?;
            if text.iter().all(|byte| b", \r\n\"".contains(byte)) {
                return Ok(None);
            }
            let mut blocks = Blocks::new(
                place.clone(),
                Box::new(Cursor::new(text)),
                Dialect {
                    delimiter: Some(b','),
                    newline: b'\r',
                    quoting: Quoting::Double,
                    may_be_unquoted: false,
                },
            );
            blocks.unit = "row";
            Ok::<_, Error>(Reader::of_text(blocks, options, roles, job)?.map(|reader| (reader, took_targets)))
        };
        if !all && let Some((_, first)) = readers.first() {
            // Notes, or a sheet that is no table, are no loss. A sheet with the same columns has more of the rows.
            if let Ok(Some((other, _))) = open_with(&|_| false)
                && other.layout.columns == first.layout.columns
            {
                left_out.add(|| quoted(&sheet));
            }
            job.progress().check()?;
            continue;
        }
        // "Le Monde", linked to its site, stands for the site, but only in a column that is wanted for its URLs.
        let Some((reader, took_targets)) = open_with(&|_| true)? else {
            continue;
        };
        let found = |of_urls| {
            roles
                .iter()
                .filter(|role| role.holds_urls == of_urls)
                .filter_map(|&role| reader.layout.find(role).ok())
                .collect::<Vec<_>>()
        };
        let (of_urls, of_words) = (found(true), found(false));
        let is_of_urls = |column| {
            if all {
                !of_words.contains(&column)
            } else {
                of_urls.contains(&column)
            }
        };
        let again = took_targets.then(|| open_with(&is_of_urls)).transpose()?.flatten();
        readers.push((Some(sheet), again.map_or(reader, |(reader, _)| reader)));
    }
    left_out.report(
        job,
        WarningKind::Skipped,
        name,
        "sheet",
        "with the same columns as the first, but not read (put all rows on one sheet)",
    );
    Ok(readers)
}

/// It holds for the text too, since one long string can stand in every cell of a small file.
fn expansion_limit(file: &[u8]) -> u64 {
    (file.len() as u64)
        .saturating_mul(MAX_EXPANSION)
        .max(EXPANSION_ALWAYS_ALLOWED)
}

/// The library reads some members whole, and a zip's own sizes may lie. A damaged zip is the library's to report.
fn expands_too_far(file: &[u8]) -> bool {
    let Ok(mut zip) = zip::ZipArchive::new(Cursor::new(file)) else {
        return false;
    };
    let mut left = expansion_limit(file);
    (0..zip.len()).any(|index| {
        let Ok(member) = zip.by_index(index) else { return false };
        left -= if member.size() >= left {
            left
        } else {
            io::copy(&mut member.take(left), &mut io::sink()).unwrap_or(0)
        };
        left == 0
    })
}

/// Rows end in a carriage return and cells hold none, so that counting those gives the sheet's row numbers.
/// Also says whether any hyperlink's target took the place of a cell's text.
fn text_of(
    workbook: &mut Workbook<'_>,
    sheet: &str,
    limit: u64,
    takes_targets: &dyn Fn(usize) -> bool,
    job: &Job,
) -> Result<(Vec<u8>, bool), XlsxError> {
    let mut targets = targets_in(workbook, sheet);
    let mut cells = match workbook.worksheet_cells_reader(sheet) {
        Err(XlsxError::NotAWorksheet(_)) => return Ok(Default::default()),
        other => other?,
    };
    let (mut text, mut took_targets, mut row, mut column) = (Vec::new(), false, 0, 0);
    while let Some(cell) = cells
        .next_cell_with_formula()?
        .filter(|_| job.progress().check().is_ok())
    {
        let (position, shown) = (cell.pos, shown(Data::from(cell.value)));
        let target = cell
            .formula
            .as_deref()
            .and_then(target_of_formula)
            .or_else(|| targets.remove(&position));
        let target = target
            .filter(|target| takes_targets(position.1 as usize) && looks_like_url(target) && is_label(&shown, target));
        if shown.is_empty() && (target.is_none() || cell.formula.is_none()) {
            continue;
        }
        if position.0 >= 1 << 20 || position.1 >= 1 << 14 {
            return Err(XlsxError::Unexpected("a cell lies outside the sheet"));
        }
        if text.len() as u64 > limit {
            return Err(XlsxError::Unexpected(
                "its text is past the limit of 100 times its size",
            ));
        }
        if position.0 > row {
            text.resize(text.len() + (position.0 - row) as usize, b'\r');
            (row, column) = (position.0, 0);
        }
        text.resize(text.len() + position.1.saturating_sub(column) as usize, b',');
        column = position.1;
        took_targets |= target.is_some();
        push_cell(
            &mut text,
            &target.unwrap_or(shown).replace("\r\n", "\n").replace('\r', "\n"),
            b',',
        );
    }
    text.push(b'\r');
    Ok((text, took_targets))
}

fn targets_in(workbook: &mut Workbook<'_>, sheet: &str) -> HashMap<(u32, u32), String> {
    let hyperlinks = workbook.hyperlinks_by_sheet_name(sheet).unwrap_or_default().into_iter();
    hyperlinks
        .filter_map(|link| Some((link.range.start, link.target?)))
        .collect()
}

/// The URL in `HYPERLINK("https://…", "label")`. Files hold formulas in English, whatever the user saw.
fn target_of_formula(formula: &str) -> Option<String> {
    let (name, arguments) = formula.trim_start_matches('=').split_once('(')?;
    let (target, rest) = arguments.trim_start().strip_prefix('"')?.split_once('"')?;
    (name.trim().eq_ignore_ascii_case("hyperlink") && rest.trim_start().starts_with([',', ';', ')']))
        .then(|| target.to_owned())
}

/// Whether a linked cell shows something else than the address that is meant: a name, or one cut short with dots.
fn is_label(shown: &str, target: &str) -> bool {
    let start = shown
        .trim()
        .strip_suffix('…')
        .or_else(|| shown.trim().strip_suffix("..."));
    !looks_like_url(shown) || start.is_some_and(|start| target.contains(start))
}

fn shown(value: Data) -> String {
    let Data::DateTime(serial) = &value else {
        return value.to_string();
    };
    match serial.as_datetime().filter(|_| serial.is_datetime()) {
        Some(moment) if serial.as_f64() < 1.0 => moment.time().to_string(),
        Some(moment) => moment.to_string().replace(" 00:00:00", ""),
        None => value.to_string(),
    }
}
