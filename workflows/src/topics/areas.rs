//! A table of terms whose areas are not known beforehand.

use super::terms::{has_cell, is_usual_header, of_areas, under_an_earlier_header, used_columns};
use crate::table::{Input, Sheet, loose_name};
use crate::{Error, Job, Result};

/// The usual names of a column that gives each term's area.
const AREA_HEADERS: &[&str] = &["area", "category", "group", "theme", "topic"];

/// One list of terms.
pub(crate) struct Area {
    pub name: Option<String>,
    pub terms: Vec<String>,
}

/// Every area of a table. In a workbook of several sheets, a sheet with one list of terms is an area.
pub(crate) fn read(input: Input, job: &Job) -> Result<Vec<Area>> {
    let file = input.name().to_owned();
    let sheets = input.sheets(&[], job)?;
    let mut all = Vec::new();
    for sheet in &sheets {
        let areas = match areas_by_row(sheet) {
            Some(areas) => areas,
            None => areas_by_column(sheet, &file, job)?,
        };
        for mut area in areas {
            if area.name.is_none() && sheets.len() > 1 {
                area.name = Some(sheet.name.clone());
            }
            all.push(area);
        }
    }
    Ok(all)
}

/// The areas of a sheet that has a column of terms and a column of their areas.
fn areas_by_row(sheet: &Sheet) -> Option<Vec<Area>> {
    let columns = &sheet.layout.columns;
    let term_column = columns.iter().position(|name| is_usual_header(name))?;
    let area_column = columns
        .iter()
        .position(|name| AREA_HEADERS.contains(&loose_name(name).as_str()))?;

    let mut areas = Vec::<Area>::new();
    for (_, cells) in &sheet.body {
        let Some(term) = filled_cell(cells, term_column) else {
            continue;
        };
        let name = filled_cell(cells, area_column);
        match areas.iter_mut().find(|area| area.name == name) {
            Some(area) => area.terms.push(term),
            None => areas.push(Area {
                name,
                terms: vec![term],
            }),
        }
    }
    if areas.is_empty() { None } else { Some(areas) }
}

fn filled_cell(cells: &[String], column: usize) -> Option<String> {
    let cell = cells.get(column)?.trim();
    (!cell.is_empty()).then(|| cell.to_owned())
}

/// If there are several columns, each is an area, unless a header such as `terms` names the column to use.
fn areas_by_column(sheet: &Sheet, file: &str, job: &Job) -> Result<Vec<Area>> {
    let used = used_columns(sheet);
    let filled = used.iter().filter(|&&column| has_cell(sheet, column));
    let names: Vec<_> = filled.map(|&column| sheet.layout.columns[column].as_str()).collect();

    let is_one_list =
        used.len() < 2 || names.iter().any(|name| is_usual_header(name)) || under_an_earlier_header(sheet).is_some();
    if is_one_list {
        let lists = of_areas(sheet, &["terms"], file, job)?.into_values();
        return Ok(lists.map(|terms| Area { name: None, terms }).collect());
    }
    if names.is_empty() {
        return Err(Error::input(file, "there is no term under the header"));
    }

    let mut lists = of_areas(sheet, &names, file, job)?;
    let mut areas = Vec::new();
    for name in names {
        if let Some(terms) = lists.remove(name) {
            areas.push(Area {
                name: Some(name.trim().to_owned()),
                terms,
            });
        }
    }
    Ok(areas)
}
