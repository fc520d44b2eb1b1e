//! The table of terms: a column for each area, or one for all.

use std::collections::BTreeMap;

use crate::job::quoted;
#[cfg(feature = "scraper")]
use crate::table::{Input, Role};
use crate::table::{Sheet, find_column, loose_name};
use crate::warning::Message;
use crate::{ColumnFault, Error, Job, Result, WarningKind};

const USUAL_HEADERS: &[&str] = &[
    "searchterms",
    "searchterm",
    "terms",
    "term",
    "termes",
    "keywords",
    "keyword",
    "stems",
    "motsclés",
];

/// How many cells of a single column are searched for its header, which may stand under a title.
const HEADER_SEARCH_ROWS: usize = 5;

/// The terms of each of these areas, from the first sheet of a table.
#[cfg(feature = "scraper")]
pub(crate) fn read(input: Input, areas: &[&str], job: &Job) -> Result<BTreeMap<String, Vec<String>>> {
    let file = input.name().to_owned();
    // The first area's name helps to find the header row.
    let role = areas
        .first()
        .map(|&area| Role::new(crate::ColumnRole::Terms, Some(area), &[]));
    let sheets = input.sheets(role.as_slice(), job)?;
    let Some(sheet) = sheets.first() else {
        return Err(Error::input(file, "the file is empty"));
    };
    of_areas(sheet, areas, &file, job)
}

/// The terms of each of these areas. An area with no term is an error.
pub(super) fn of_areas(sheet: &Sheet, areas: &[&str], file: &str, job: &Job) -> Result<BTreeMap<String, Vec<String>>> {
    let shared = shared_terms(sheet, areas, file, job);
    let mut by_area = BTreeMap::new();
    for &area in areas {
        let terms = match &shared {
            Some(terms) => terms.clone(),
            None => trimmed(filled_cells(sheet, column_of_area(sheet, area, file)?)),
        };
        if terms.is_empty() {
            return Err(Error::input(
                file,
                format!("there is no term for the area {}", quoted(area)),
            ));
        }
        by_area.insert(area.to_owned(), terms);
    }
    Ok(by_area)
}

/// The one list of terms that serves all the areas, if the sheet is such a list.
fn shared_terms(sheet: &Sheet, areas: &[&str], file: &str, job: &Job) -> Option<Vec<String>> {
    if let [only] = used_columns(sheet)[..] {
        return single_column_terms(&whole_column(sheet, only), areas, file, job);
    }
    let with_column = areas
        .iter()
        .filter(|area| find_column(file, &sheet.layout.columns, area).is_ok());
    if with_column.count() > 1 {
        None
    } else {
        under_an_earlier_header(sheet)
    }
}

/// The column that is named after an area, or else one with a usual header for terms.
fn column_of_area(sheet: &Sheet, area: &str, file: &str) -> Result<usize> {
    let columns = &sheet.layout.columns;
    if let Ok(column) = find_column(file, columns, area)
        && loose_name(&columns[column]) == loose_name(area)
    {
        return Ok(column);
    }
    if let Some(column) = columns.iter().position(|name| is_usual_header(name)) {
        return Ok(column);
    }
    let names: Vec<_> = used_columns(sheet)
        .into_iter()
        .map(|column| columns[column].clone())
        .collect();
    Err(ColumnFault::NoTerms { area: area.to_owned() }.in_table(file, &names))
}

/// The terms under a header such as `terms` that stands above the row which was taken for the header.
///
/// That happens when one of the terms is also an area's name.
pub(super) fn under_an_earlier_header(sheet: &Sheet) -> Option<Vec<String>> {
    let titles = &sheet.layout.titles;
    let row = titles
        .iter()
        .rposition(|cells| cells.iter().any(|cell| is_usual_header(cell)))?;
    let column = titles[row].iter().position(|cell| is_usual_header(cell))?;
    // One cell by itself, just above the header, is the table's title.
    if row + 1 == titles.len() && titles[row].iter().filter(|cell| is_filled(cell)).count() == 1 {
        return None;
    }

    let body = sheet.body.iter().map(|(_, cells)| cells);
    let below = titles[row + 1..].iter().chain([&sheet.layout.columns]).chain(body);
    let cells = below.filter_map(|cells| cells.get(column)).map(String::as_str);
    Some(trimmed(cells.filter(|cell| is_filled(cell))))
}

/// The cells of a sheet's only column, with those that were taken for titles or for the header.
fn whole_column(sheet: &Sheet, column: usize) -> Vec<&str> {
    let layout = &sheet.layout;
    let mut cells: Vec<_> = layout
        .titles
        .iter()
        .flatten()
        .map(String::as_str)
        .filter(|cell| is_filled(cell))
        .collect();
    if layout.has_header {
        cells.push(&layout.columns[column]);
    }
    cells.extend(filled_cells(sheet, column));
    // Excel's first line, which names the separator.
    cells.retain(|cell| !cell.to_lowercase().starts_with("sep="));
    cells
}

/// The terms of a single column. It gives `None` if the column is headed by an area, and so is for that area alone.
fn single_column_terms(cells: &[&str], areas: &[&str], file: &str, job: &Job) -> Option<Vec<String>> {
    let (&first, rest) = cells.split_first()?;
    let terms_from = |start: usize| Some(trimmed(cells[start..].iter().copied()));
    if is_usual_header(first) {
        return terms_from(1);
    }

    if areas.iter().any(|area| loose_name(area) == loose_name(first)) {
        let is_also_a_term = rest.iter().any(|term| loose_name(first).starts_with(&loose_name(term)));
        if !is_also_a_term {
            let advice = "if it is a term too, write it again below";
            job.warn(
                WarningKind::Assumed,
                Message::about(
                    file,
                    format!("{} is taken for the area's name; {advice}", quoted(first)),
                ),
            );
        }
        return None;
    }

    // The header may stand under a title. Unlike a term, a title has several words.
    if let Some(header) = cells
        .iter()
        .take(HEADER_SEARCH_ROWS)
        .rposition(|cell| is_usual_header(cell))
        && cells[..header].iter().all(|cell| cell.trim().contains(' '))
    {
        return terms_from(header + 1);
    }

    let cause = "is neither an area nor a header such as search_terms, so it is taken for a term";
    job.warn(
        WarningKind::Assumed,
        Message::about(file, format!("{} {cause}", quoted(first))),
    );
    terms_from(0)
}

/// The positions of the columns that have a name or a cell.
pub(super) fn used_columns(sheet: &Sheet) -> Vec<usize> {
    let names = &sheet.layout.columns;
    (0..names.len())
        .filter(|&column| !names[column].is_empty() || has_cell(sheet, column))
        .collect()
}

pub(super) fn has_cell(sheet: &Sheet, column: usize) -> bool {
    filled_cells(sheet, column).next().is_some()
}

pub(super) fn is_usual_header(cell: &str) -> bool {
    USUAL_HEADERS.contains(&loose_name(cell).as_str())
}

fn filled_cells(sheet: &Sheet, column: usize) -> impl Iterator<Item = &str> {
    let cells = sheet.body.iter().filter_map(move |(_, cells)| cells.get(column));
    cells.map(String::as_str).filter(|cell| is_filled(cell))
}

fn is_filled(cell: &str) -> bool {
    !cell.trim().is_empty()
}

fn trimmed<'a>(cells: impl Iterator<Item = &'a str>) -> Vec<String> {
    cells.map(|cell| cell.trim().to_owned()).collect()
}
