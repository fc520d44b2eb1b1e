//! A sheet with a row for each site: its id, its name, its address, and then its seed links.

use std::fmt::Display;

use linkweave_lru::{has_known_suffix, parse, split_prefixes, unwrapped};
use linkweave_pages::Url;

use super::scope::Scope;
use super::seeds::{Entry, warn_of_routes};
use crate::table::{Role, Sheet, loose_name};
use crate::warning::Cases;
use crate::{ColumnFault, ColumnRole, Job, Result, WarningKind};

pub(super) const ID: Role<'_> = Role::new(ColumnRole::SiteIds, None, &[&["siteid"], &["id"]]);
pub(super) const NAME: Role<'_> = Role::new(
    ColumnRole::SiteNames,
    None,
    &[&["sitename"], &["name", "site", "platform"]],
);
const HOME: Role<'_> = Role::new(
    ColumnRole::SiteAddresses,
    None,
    &[&["siteurl"], &["homepage", "website"]],
);

/// Whether a sheet's header shows that it is a table of sites.
pub(super) fn names_sites(sheet: &Sheet) -> bool {
    let layout = &sheet.layout;
    // Several columns that fit a role are an error later, and count as a column here.
    let has = |role: Role<'_>| !matches!(role.find_optional(&layout.name, &layout.columns), Ok(None));
    (has(ID) && has(NAME)) || layout.columns.iter().any(|name| loose_name(name) == "siteid")
}

/// The sites of one area.
pub(super) fn read(sheet: &Sheet, job: &Job) -> Result<Vec<Entry>> {
    let columns = SiteColumns::find(sheet)?;
    let mut entries = Vec::new();
    let mut without_id = Cases::default();
    for (row, cells) in sheet.rows() {
        let cell = |column: usize| cells.get(column).map_or("", |cell| cell.trim());
        let id = cell(columns.id);
        if id.is_empty() {
            if cells.iter().any(|cell| parse(cell).is_ok()) {
                without_id.add(|| sheet.layout.case(row));
            }
            continue;
        }

        let mut seeds = Vec::new();
        for column in 0..cells.len() {
            if !columns.contains(column) && !cell(column).is_empty() {
                seeds.extend(seeds_in(sheet, row, column, cell(column))?);
            }
        }
        let name = if cell(columns.name).is_empty() {
            id
        } else {
            cell(columns.name)
        };
        entries.push(Entry {
            area: sheet.name.trim().to_owned(),
            id: normal_id(id),
            name: name.to_owned(),
            url: columns.home.map_or("", cell).to_owned(),
            seeds,
            scope: Scope::default(),
            is_actor: false,
            row,
        });
    }

    warn_of_routes(sheet, &entries, job);
    let fault = "skipped, with links but no site_id";
    without_id.report(job, WarningKind::Skipped, &sheet.layout.name, "row", fault);
    Ok(entries)
}

/// The positions of the columns that are not seeds.
struct SiteColumns {
    id: usize,
    name: usize,
    home: Option<usize>,
}

impl SiteColumns {
    fn find(sheet: &Sheet) -> Result<Self> {
        let id = id_column(sheet)?;
        let name = name_column(sheet)?;
        let home = Some(column(sheet, HOME, 2)?).filter(|&home| !is_headed_as_seeds(sheet, home));
        if id == name || is_headed_as_seeds(sheet, name) || home == Some(id) || home == Some(name) {
            return Err(ColumnFault::NoSites.in_table(&sheet.layout.name, &sheet.layout.columns));
        }
        Ok(Self { id, name, home })
    }

    fn contains(&self, column: usize) -> bool {
        column == self.id || column == self.name || Some(column) == self.home
    }
}

/// The seeds in one cell. A column with some other header is for notes, of which only the clear URLs are taken.
fn seeds_in(sheet: &Sheet, row: u64, column: usize, cell: &str) -> Result<Vec<Url>> {
    let texts = split_prefixes(cell, None);
    let mut seeds = Vec::new();
    if !is_headed_as_seeds(sheet, column) && !header(sheet, column).is_empty() {
        for text in texts {
            if (text.starts_with("http") || has_known_suffix(text))
                && let Ok(url) = parse(text)
            {
                seeds.push(unwrapped(url));
            }
        }
        return Ok(seeds);
    }

    let fault = |cause: &dyn Display| {
        sheet.layout.cell_fault(
            row,
            column,
            format!("cannot read the seed in column {}: {cause}", column + 1),
        )
    };
    for text in texts {
        match parse(text) {
            Ok(url) => seeds.push(unwrapped(url)),
            Err(cause) if text == cell => return Err(fault(&cause)),
            Err(_) => return Err(fault(&"it has more than URLs; write a space in one as %20")),
        }
    }
    Ok(seeds)
}

pub(super) fn id_column(sheet: &Sheet) -> Result<usize> {
    column(sheet, ID, 0)
}

pub(super) fn name_column(sheet: &Sheet) -> Result<usize> {
    column(sheet, NAME, 1)
}

/// Finds a column by its name, or else takes the position where the original scraper has it.
fn column(sheet: &Sheet, role: Role<'_>, usual_position: usize) -> Result<usize> {
    let found = role.find_optional(&sheet.layout.name, &sheet.layout.columns)?;
    Ok(found.unwrap_or(usual_position))
}

/// A column's header in its loose spelling. It is empty if there is none.
fn header(sheet: &Sheet, column: usize) -> String {
    match sheet.layout.columns.get(column) {
        Some(name) if sheet.layout.has_header => loose_name(name),
        _ => String::new(),
    }
}

fn is_headed_as_seeds(sheet: &Sheet, column: usize) -> bool {
    let name = header(sheet, column);
    name.starts_with("link")
        || name.starts_with("seed")
        || (name.starts_with("url") && name.ends_with(char::is_numeric))
}

/// `7` for `7.0` or `07`, which spreadsheets make of one number.
pub(super) fn normal_id(id: &str) -> String {
    let digits = id.strip_suffix(".0").or_else(|| id.strip_suffix(",0")).unwrap_or(id);
    match digits.parse::<i64>() {
        Ok(number) => number.to_string(),
        Err(_) => id.to_owned(),
    }
}
