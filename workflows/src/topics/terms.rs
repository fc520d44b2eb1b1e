//! The table of terms: a column for each area, or one for all.

use std::collections::BTreeMap;

use crate::WarningKind;
use crate::job::quoted;
#[cfg(feature = "scraper")]
use crate::table::Role;
use crate::table::{Input, Sheet, find_column, loosely};
use crate::{Error, Job, Result};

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

/// For each of these areas, its terms.
#[cfg(feature = "scraper")]
pub(crate) fn read(input: Input, areas: &[&str], job: &Job) -> Result<BTreeMap<String, Vec<String>>> {
    let name = input.name().to_owned();
    let roles: Vec<_> = areas
        .iter()
        .take(1)
        .map(|&area| Role::new("an area's terms", Some(area), &[]))
        .collect();
    let sheets = input.sheets(&roles, job)?;
    of_areas(
        sheets.first().ok_or_else(|| Error::input(&name, "the file is empty"))?,
        areas,
        &name,
        job,
    )
}

/// Where the areas are not known. In a workbook of several sheets, a sheet with one list of terms is an area.
#[cfg(feature = "corpus")]
pub(crate) fn read_all(input: Input, job: &Job) -> Result<Vec<Area>> {
    let name = input.name().to_owned();
    let sheets = input.sheets(&[], job)?;
    let mut all = Vec::new();
    for sheet in &sheets {
        for (area, terms) in areas_of(sheet, &name, job)? {
            all.push((area.or_else(|| (sheets.len() > 1).then(|| sheet.name.clone())), terms));
        }
    }
    Ok(all)
}

/// An area's name, if it has one, and its terms.
#[cfg(feature = "corpus")]
type Area = (Option<String>, Vec<String>);

/// From a column of terms and one of their areas.
#[cfg(feature = "corpus")]
fn areas_by_row(sheet: &Sheet) -> Option<Vec<Area>> {
    let column = |names: &[&str]| {
        sheet
            .layout
            .columns
            .iter()
            .position(|name| names.contains(&loosely(name).as_str()))
    };
    let term_column = column(USUAL_HEADERS)?;
    let area_column = column(&["area", "category", "group", "theme", "topic"])?;
    let mut all = Vec::<Area>::new();
    for (_, cells) in &sheet.body {
        let cell = |at: usize| {
            cells
                .get(at)
                .map(|cell| cell.trim().to_owned())
                .filter(|cell| !cell.is_empty())
        };
        let Some(term) = cell(term_column) else { continue };
        let area = cell(area_column);
        match all.iter_mut().find(|(known, _)| *known == area) {
            Some((_, terms)) => terms.push(term),
            None => all.push((area, vec![term])),
        }
    }
    (!all.is_empty()).then_some(all)
}

/// Each column of several is an area, unless a header such as `terms` names the column to use.
#[cfg(feature = "corpus")]
fn areas_of(sheet: &Sheet, name: &str, job: &Job) -> Result<Vec<Area>> {
    if let Some(areas) = areas_by_row(sheet) {
        return Ok(areas);
    }
    let columns = &sheet.layout.columns;
    let used = used_columns(sheet);
    let areas: Vec<_> = used
        .iter()
        .filter(|&&at| has_cell(sheet, at))
        .map(|&at| columns[at].as_str())
        .collect();
    let is_usual = |area: &&str| USUAL_HEADERS.contains(&loosely(area).as_str());
    if used.len() < 2 || areas.iter().any(is_usual) || under_an_earlier_header(sheet).is_some() {
        return Ok(of_areas(sheet, &["terms"], name, job)?
            .into_values()
            .map(|terms| (None, terms))
            .collect());
    }
    if areas.is_empty() {
        return Err(Error::input(name, "there is no term under the header"));
    }
    let mut terms = of_areas(sheet, &areas, name, job)?;
    Ok(areas
        .into_iter()
        .filter_map(|area| Some((Some(area.trim().to_owned()), terms.remove(area)?)))
        .collect())
}

/// The positions of the columns that have a name or a cell.
fn used_columns(sheet: &Sheet) -> Vec<usize> {
    let columns = &sheet.layout.columns;
    (0..columns.len())
        .filter(|&at| !columns[at].is_empty() || has_cell(sheet, at))
        .collect()
}

fn has_cell(sheet: &Sheet, column: usize) -> bool {
    sheet
        .body
        .iter()
        .any(|(_, cells)| cells.get(column).is_some_and(|cell| !cell.trim().is_empty()))
}

fn of_areas(sheet: &Sheet, areas: &[&str], name: &str, job: &Job) -> Result<BTreeMap<String, Vec<String>>> {
    let (layout, is_filled) = (&sheet.layout, |cell: &&String| !cell.trim().is_empty());
    let cells_of = |at: usize| {
        sheet
            .body
            .iter()
            .filter_map(move |(_, cells)| cells.get(at))
            .filter(is_filled)
    };
    let used = used_columns(sheet);

    let for_all = match used[..] {
        [only] => {
            let above = layout
                .titles
                .iter()
                .flatten()
                .filter(is_filled)
                .chain(layout.has_header.then(|| &layout.columns[only]));
            let cells: Vec<_> = above
                .chain(cells_of(only))
                .filter(|cell| !cell.to_lowercase().starts_with("sep="))
                .collect();
            list(&cells, areas, name, job)
        }
        _ if areas
            .iter()
            .filter(|area| find_column(name, &layout.columns, area).is_ok())
            .count()
            > 1 =>
        {
            None
        }
        _ => under_an_earlier_header(sheet),
    };
    let own = |area: &str| match &for_all {
        Some(terms) => Ok::<_, Error>(terms.clone()),
        None => {
            let at = find_column(name, &layout.columns, area)
                .ok()
                .filter(|&at| loosely(&layout.columns[at]) == loosely(area));
            let at = at.or_else(|| {
                layout
                    .columns
                    .iter()
                    .position(|name| USUAL_HEADERS.contains(&loosely(name).as_str()))
            });
            let columns = used
                .iter()
                .map(|&at| quoted(&layout.columns[at]))
                .collect::<Vec<_>>()
                .join(", ");
            let missing = format!(
                "{name}: there is no column for the area {}, only {columns}; one headed search_terms would serve all areas",
                quoted(area)
            );
            Ok(cells_of(at.ok_or(Error::Column(missing))?)
                .map(|term| term.trim().to_owned())
                .collect::<Vec<_>>())
        }
    };
    let checked = |&area: &&str| match own(area) {
        Ok(terms) if terms.is_empty() => Err(Error::input(
            name,
            format!("there is no term for the area {}", quoted(area)),
        )),
        terms => Ok((area.to_owned(), terms?)),
    };
    areas.iter().map(checked).collect()
}

/// The terms for all areas, if one of them is an area's name and its row was thus taken for the header.
fn under_an_earlier_header(sheet: &Sheet) -> Option<Vec<String>> {
    let (titles, is_usual) = (&sheet.layout.titles, |cell: &String| {
        USUAL_HEADERS.contains(&loosely(cell).as_str())
    });
    let (row, column) = titles
        .iter()
        .enumerate()
        .rev()
        .find_map(|(at, row)| Some((at, row.iter().position(is_usual)?)))?;
    let is_a_title = row + 1 == titles.len() && titles[row].iter().filter(|cell| !cell.trim().is_empty()).count() == 1;
    let below = titles[row + 1..]
        .iter()
        .chain([&sheet.layout.columns])
        .chain(sheet.body.iter().map(|(_, cells)| cells));
    let terms = below
        .filter_map(|cells| cells.get(column))
        .map(|term| term.trim().to_owned());
    (!is_a_title).then(|| terms.filter(|term| !term.is_empty()).collect())
}

/// The terms of a single column, unless it is headed by an area and so is for that one alone.
fn list(cells: &[&String], areas: &[&str], name: &str, job: &Job) -> Option<Vec<String>> {
    let first = cells.first()?;
    let start = match cells
        .iter()
        .take(5)
        .rposition(|cell| USUAL_HEADERS.contains(&loosely(cell).as_str()))
    {
        Some(_) if USUAL_HEADERS.contains(&loosely(first).as_str()) => 1,
        _ if areas.iter().any(|area| loosely(area) == loosely(first)) => {
            if !cells[1..].iter().any(|term| loosely(first).starts_with(&loosely(term))) {
                let advice = "if it is a term too, write it again below";
                job.warn(
                    WarningKind::Skipped,
                    format!("{name}: {} is taken for the area's name; {advice}", quoted(first)),
                );
            }
            return None;
        }
        // Under a title, which unlike a term is a phrase.
        Some(header) if cells[..header].iter().all(|cell| cell.trim().contains(' ')) => header + 1,
        _ => {
            job.warn(
                WarningKind::Skipped,
                format!(
                    "{name}: {} is neither an area nor a header such as search_terms, so it is taken for a term",
                    quoted(first)
                ),
            );
            0
        }
    };
    Some(cells[start..].iter().map(|term| term.trim().to_owned()).collect())
}
