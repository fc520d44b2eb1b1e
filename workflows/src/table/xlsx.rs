//! A workbook's sheets, each read as the CSV that it would be saved as.

use std::io::{self, Cursor, Read};

use calamine::{Data, Reader as _, SheetVisible, Xlsx, XlsxError};
use hashbrown::HashMap;

use super::blocks::Blocks;
use super::header::looks_like_url;
use super::layout::Unit;
use super::opened::Sheets;
use super::row::Dialect;
use super::{Layout, Quoting, Reader, Request, TextOptions, push_cell};
use crate::error::Fault;
use crate::job::quoted;
use crate::warning::{Cases, Message};
use crate::{Case, Error, InputFault, Job, Result, WarningKind};

/// A workbook may expand to this many times its size, or else to `EXPANSION_ALWAYS_ALLOWED` bytes.
const MAX_EXPANSION: u64 = 100;
const EXPANSION_ALWAYS_ALLOWED: u64 = 128 << 20;
/// The size of an Excel sheet.
const MAX_ROWS: u32 = 1 << 20;
const MAX_COLUMNS: u32 = 1 << 14;

/// Rows end in a carriage return, and cells hold none. Counting those then gives the sheet's row numbers.
const SHEET_DIALECT: Dialect = Dialect {
    delimiter: Some(b','),
    newline: b'\r',
    quoting: Quoting::Double,
    may_be_unquoted: false,
};

/// Opens the first visible sheet that has cells or, if the request asks for it, each such sheet.
///
/// A cover sheet is passed over, if a later sheet has the columns that the request wants.
pub(super) fn open(name: &str, file: &[u8], options: &TextOptions, request: &Request<'_>, job: &Job) -> Result<Sheets> {
    if expands_too_far(file) {
        let cause =
            format!("the file expands past the limit of {MAX_EXPANSION} times its size, as no real workbook does");
        return Err(Fault::new(InputFault::LimitExceeded, cause).in_table(name));
    }
    let mut workbook = Workbook {
        name,
        xlsx: Xlsx::new(Cursor::new(file)).map_err(|error| unreadable(name, &error))?,
        max_text_bytes: expansion_limit(file),
        options,
        request,
        job,
    };

    let mut readers: Sheets = Vec::new();
    let mut left_out = Cases::default();
    for sheet in workbook.visible_sheets() {
        if !request.all_sheets
            && let Some((_, first)) = readers.first()
        {
            // A sheet that cannot be read is not the one that is wanted.
            if is_cover(first, request)
                && let Ok(Some(reader)) = workbook.open_sheet(&sheet)
                && has_wanted_columns(&reader, request)
            {
                let text = format!(
                    "the first sheet is taken for a cover, so the sheet {} is read",
                    quoted(&sheet)
                );
                job.warn(WarningKind::FilesLeftOut, Message::about(name, text));
                readers = vec![(Some(sheet), reader)];
                left_out = Cases::default();
                continue;
            }
            // Notes, or a sheet that is no table, are no loss. A sheet with the same columns has more of the rows.
            if workbook.has_columns(&sheet, &first.layout.columns) {
                left_out.add(|| Case::quoted(&sheet));
            }
            job.progress().check()?;
        } else if let Some(reader) = workbook.open_sheet(&sheet)? {
            readers.push((Some(sheet), reader));
        }
    }
    let fault = "with the same columns as the first, but not read (put all rows on one sheet)";
    left_out.report(job, WarningKind::FilesLeftOut, name, "sheet", fault);
    Ok(readers)
}

/// Whether a sheet seems to have only a title or some notes: one column, with no URL and none of the wanted names.
fn is_cover(sheet: &Reader, request: &Request<'_>) -> bool {
    let layout = &sheet.layout;
    layout.columns.len() == 1 && !layout.first_cells(0).any(looks_like_url) && !has_wanted_columns(sheet, request)
}

fn has_wanted_columns(sheet: &Reader, request: &Request<'_>) -> bool {
    request.roles.iter().all(|role| role.is_plainly_in(&sheet.layout))
}

struct Workbook<'a> {
    name: &'a str,
    xlsx: Xlsx<Cursor<&'a [u8]>>,
    /// One long string can stand in every cell of a small file, so the text has a limit too.
    max_text_bytes: u64,
    options: &'a TextOptions,
    request: &'a Request<'a>,
    job: &'a Job,
}

/// Says whether, in a column, a linked cell is read as the URL that it is linked to.
type TakesTargets<'a> = &'a dyn Fn(usize) -> bool;

/// A sheet as CSV.
#[derive(Default)]
struct SheetText {
    csv: Vec<u8>,
    /// Whether the target of any link took the place of a cell's text.
    took_targets: bool,
    /// The position of the last cell that was written.
    row: u32,
    column: u32,
}

impl Workbook<'_> {
    fn visible_sheets(&self) -> Vec<String> {
        let sheets = self.xlsx.sheets_metadata().iter();
        let visible = sheets.filter(|sheet| sheet.visible == SheetVisible::Visible);
        visible.map(|sheet| sheet.name.clone()).collect()
    }

    /// Opens a sheet, unless it has no cells.
    ///
    /// "Le Monde", linked to its site, stands for the site, but only in a column that is wanted for its URLs. To find
    /// those columns, the sheet is first read with all its links' targets.
    fn open_sheet(&mut self, sheet: &str) -> Result<Option<Reader>> {
        let text = self.text_of(sheet, &|_| true)?;
        let took_targets = text.took_targets;
        let Some(reader) = self.reader_of(sheet, text)? else {
            return Ok(None);
        };
        if !took_targets {
            return Ok(Some(reader));
        }

        let takes_targets = link_columns(&reader.layout, self.request);
        let text = self.text_of(sheet, &takes_targets)?;
        Ok(self.reader_of(sheet, text)?.or(Some(reader)))
    }

    /// A sheet that cannot be read has no columns.
    fn has_columns(&mut self, sheet: &str, columns: &[String]) -> bool {
        let Ok(text) = self.text_of(sheet, &|_| false) else {
            return false;
        };
        matches!(self.reader_of(sheet, text), Ok(Some(reader)) if reader.layout.columns == columns)
    }

    fn reader_of(&self, sheet: &str, text: SheetText) -> Result<Option<Reader>> {
        if text.csv.iter().all(|byte| b", \r\n\"".contains(byte)) {
            return Ok(None);
        }
        let name = if self.request.all_sheets {
            format!("{}, sheet {}", self.name, quoted(sheet))
        } else {
            self.name.to_owned()
        };
        let mut blocks = Blocks::new(name, Box::new(Cursor::new(text.csv)), SHEET_DIALECT);
        blocks.unit = Unit::Row;
        Reader::of_text(blocks, self.options, self.request.roles, self.job)
    }

    fn text_of(&mut self, sheet: &str, takes_targets: TakesTargets<'_>) -> Result<SheetText> {
        let text = self.read_cells(sheet, takes_targets);
        self.job.progress().check()?;
        text.map_err(|error| unreadable(self.name, &error))
    }

    /// Stops early if the job is cancelled.
    fn read_cells(&mut self, sheet: &str, takes_targets: TakesTargets<'_>) -> Result<SheetText, XlsxError> {
        let mut targets = self.link_targets(sheet);
        let mut text = SheetText::default();
        let mut cells = match self.xlsx.worksheet_cells_reader(sheet) {
            Err(XlsxError::NotAWorksheet(_)) => return Ok(text),
            other => other?,
        };
        while let Some(cell) = cells.next_cell_with_formula()?
            && self.job.progress().check().is_ok()
        {
            let (row, column) = cell.pos;
            let shown = shown(Data::from(cell.value));
            let target = match cell.formula.as_deref().and_then(target_of_formula) {
                Some(target) => Some(target),
                None => targets.remove(&cell.pos),
            };
            let target = target
                .filter(|target| takes_targets(column as usize) && looks_like_url(target) && is_label(&shown, target));
            // A formula may have no saved value, and still give a link.
            if shown.is_empty() && (target.is_none() || cell.formula.is_none()) {
                continue;
            }

            if row >= MAX_ROWS || column >= MAX_COLUMNS {
                return Err(XlsxError::Unexpected("a cell lies outside the sheet"));
            }
            if text.csv.len() as u64 > self.max_text_bytes {
                return Err(XlsxError::Unexpected(
                    "its text is past the limit of 100 times its size",
                ));
            }
            text.took_targets |= target.is_some();
            text.push(row, column, &target.unwrap_or(shown));
        }
        text.csv.push(b'\r');
        Ok(text)
    }

    /// The target of each linked cell, by its row and column.
    fn link_targets(&mut self, sheet: &str) -> HashMap<(u32, u32), String> {
        let links = self.xlsx.hyperlinks_by_sheet_name(sheet).unwrap_or_default();
        links
            .into_iter()
            .filter_map(|link| Some((link.range.start, link.target?)))
            .collect()
    }
}

impl SheetText {
    /// Appends a cell, with empty rows and cells for those that the sheet leaves out before it.
    fn push(&mut self, row: u32, column: u32, text: &str) {
        if row > self.row {
            self.csv.resize(self.csv.len() + (row - self.row) as usize, b'\r');
            self.row = row;
            self.column = 0;
        }
        self.csv
            .resize(self.csv.len() + column.saturating_sub(self.column) as usize, b',');
        self.column = column;
        push_cell(&mut self.csv, &text.replace("\r\n", "\n").replace('\r', "\n"), b',');
    }
}

/// Says whether a column's links stand for their targets.
///
/// They do in the columns that are wanted for URLs. If all sheets are read, they do in any column that has no other
/// role.
fn link_columns(layout: &Layout, request: &Request<'_>) -> impl Fn(usize) -> bool + use<> {
    let mut of_urls = Vec::new();
    let mut of_words = Vec::new();
    for &role in request.roles {
        match layout.find(role) {
            Ok(column) if role.holds_urls => of_urls.push(column),
            Ok(column) => of_words.push(column),
            Err(_) => {}
        }
    }
    let all_sheets = request.all_sheets;
    move |column| {
        if all_sheets {
            !of_words.contains(&column)
        } else {
            of_urls.contains(&column)
        }
    }
}

fn unreadable(name: &str, error: &XlsxError) -> Error {
    let cause = format!("this zip is not a whole xlsx workbook ({error})");
    Fault::new(InputFault::Damaged, cause).in_table(name)
}

fn expansion_limit(file: &[u8]) -> u64 {
    (file.len() as u64)
        .saturating_mul(MAX_EXPANSION)
        .max(EXPANSION_ALWAYS_ALLOWED)
}

/// Unpacks the members to measure them, because a zip's own sizes may lie and calamine reads some members whole.
///
/// A damaged zip is left for calamine to report.
fn expands_too_far(file: &[u8]) -> bool {
    let Ok(mut zip) = zip::ZipArchive::new(Cursor::new(file)) else {
        return false;
    };
    let mut bytes_left = expansion_limit(file);
    for index in 0..zip.len() {
        let Ok(member) = zip.by_index(index) else { continue };
        if member.size() >= bytes_left {
            return true;
        }
        bytes_left -= io::copy(&mut member.take(bytes_left), &mut io::sink()).unwrap_or(0);
        if bytes_left == 0 {
            return true;
        }
    }
    false
}

/// The URL in `HYPERLINK("https://…", "label")`. Files hold formulas in English, whatever the user saw.
fn target_of_formula(formula: &str) -> Option<String> {
    let (name, arguments) = formula.trim_start_matches('=').split_once('(')?;
    let (target, rest) = arguments.trim_start().strip_prefix('"')?.split_once('"')?;
    let is_whole_argument = rest.trim_start().starts_with([',', ';', ')']);
    (name.trim().eq_ignore_ascii_case("hyperlink") && is_whole_argument).then(|| target.to_owned())
}

/// Whether a linked cell shows a label for its target: a name, or the address cut short with dots.
fn is_label(shown: &str, target: &str) -> bool {
    let trimmed = shown.trim();
    let start = trimmed.strip_suffix('…').or_else(|| trimmed.strip_suffix("..."));
    !looks_like_url(shown) || start.is_some_and(|start| target.contains(start))
}

/// A cell's value as text. A date has no time if that is midnight, and a time of day has no date.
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
