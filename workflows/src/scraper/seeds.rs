//! The workbook of seed links: a sheet for each area, a row for each site, and the lists that scope them.
//!
//! A sheet may also be a plain list of URLs, from which the sites are made.

use hashbrown::HashMap;
use linkweave_lru::{has_known_suffix, page_url, parse, split_prefixes, unwrapped};
use linkweave_pages::Url;

use super::names::of_run;
use super::scope::Scope;
use super::url_list;
use crate::WarningKind;
use crate::job::{Cases, quoted};
use crate::table::{Input, Role, Sheet, loosely};
use crate::{Error, Job, Result};

/// One site in one area.
#[derive(Debug, Clone)]
pub(super) struct Entry {
    pub area: String,
    pub id: String,
    pub name: String,
    /// As it was written. It is not fetched.
    pub url: String,
    pub seeds: Vec<Url>,
    pub scope: Scope,
    /// Whether it was made from a list of URLs. Its id, its name and its address are then the actor's name.
    is_actor: bool,
}

const ID: Role<'_> = Role::new("the sites' ids", None, &[&["siteid"], &["id"]]);
const NAME: Role<'_> = Role::new(
    "the sites' names",
    None,
    &[&["sitename"], &["name", "site", "platform"]],
);
const HOME: Role<'_> = Role::new("the sites' addresses", None, &[&["siteurl"], &["homepage", "website"]]);

/// The area of a list of URLs that has no file or sheet to be named after.
const UNNAMED_AREA: &str = "seeds";
const ROUTE_ADVICE: &str = "with a route after #, which is dropped: save those pages by hand";

const NOT_ENTRIES: &[&str] = &[
    "siteurl", "homepage", "note", "notes", "comment", "comments", "reason", "why",
];

pub(super) fn read(input: Input, job: &Job) -> Result<Vec<Entry>> {
    let file = input.name().to_owned();
    let (mut areas, mut allow, mut block) = (Vec::new(), HashMap::new(), HashMap::new());
    let is_file = input.as_path().is_some();
    let sheets = input.sheets(&[ID, NAME], job)?;
    let is_alone = sheets.len() == 1;
    for sheet in sheets {
        match loosely(&sheet.name).as_str() {
            "allowlist" => read_list(&sheet, &mut allow)?,
            "blocklist" => read_list(&sheet, &mut block)?,
            _ if sheet
                .rows()
                .any(|(_, cells)| cells.iter().any(|cell| parse(cell).is_ok())) =>
            {
                areas.push(sheet)
            }
            // Reading it will tell which row is at fault.
            _ if is_alone && url_columns(&sheet).is_some() => areas.push(sheet),
            _ if sheet.rows().next().is_some() => job.warn(
                WarningKind::Skipped,
                format!("{}: it has no link, and is not taken for an area", sheet.layout.name),
            ),
            _ => {}
        }
    }
    let (mut entries, mut files) = (Vec::<Entry>::new(), HashMap::<String, usize>::new());
    for sheet in &areas {
        let rows = match url_columns(sheet) {
            Some(columns) if !is_file && sheet.name == file => read_urls(sheet, &columns, UNNAMED_AREA, job)?,
            Some(columns) => read_urls(sheet, &columns, sheet.name.trim(), job)?,
            None => read_area(sheet, job)?,
        };
        for (row, entry) in rows {
            // Some file systems ignore case.
            let position = *files
                .entry(of_run(&entry.area, &entry.name, 0).to_lowercase())
                .or_insert(entries.len());
            match entries.get_mut(position) {
                None => entries.push(entry),
                Some(first) if (&first.area, &first.id) == (&entry.area, &entry.id) => first.seeds.extend(entry.seeds),
                Some(first) => {
                    let other = format!("{} (id {}) in {}", quoted(&first.name), first.id, first.area);
                    return Err(sheet.layout.fault(
                        row,
                        format!("{} would share its files with {other}: rename one", quoted(&entry.name)),
                    ));
                }
            }
        }
    }
    let mut strangers = Cases::default();
    let listed: std::collections::BTreeSet<_> = allow
        .iter()
        .chain(&block)
        .filter(|(_, list)| !list.is_empty())
        .map(|(id, _)| id)
        .collect();
    listed
        .into_iter()
        .filter(|&id| entries.iter().all(|entry| entry.id != *id))
        .for_each(|id| strangers.add(|| quoted(id)));
    strangers.report(job, WarningKind::Skipped, &file, "site_id", "in a list but in no area");
    entries.retain(|entry| !entry.seeds.is_empty());
    for entry in &mut entries {
        let [allow, block] = [&allow, &block].map(|list| list.get(&entry.id).cloned().unwrap_or_default());
        entry.scope = if entry.is_actor {
            Scope::of_actor(&entry.name, &entry.seeds, allow, block)
        } else {
            Scope::new(parse(&entry.url).ok().as_ref(), &entry.seeds, allow, block)
        };
    }
    if entries.is_empty() {
        return Err(Error::input(
            file,
            "there is no seed: a row is a URL, or else a site's id, its name, its address, and then its seed links",
        ));
    }
    Ok(entries)
}

/// The columns of URLs, if the sheet is a plain list of them.
fn url_columns(sheet: &Sheet) -> Option<Vec<usize>> {
    let layout = &sheet.layout;
    let has = |role: Role<'_>| !matches!(role.find_optional(&layout.name, &layout.columns), Ok(None));
    let names_sites = (has(ID) && has(NAME)) || layout.columns.iter().any(|name| loosely(name) == "siteid");
    if names_sites { None } else { url_list::columns(sheet) }
}

/// A site's id is its name, so that it depends neither on the order of the list nor on the other URLs in it.
fn read_urls(sheet: &Sheet, columns: &[usize], area: &str, job: &Job) -> Result<Vec<(u64, Entry)>> {
    let mut entries = Vec::new();
    let mut routes = Cases::default();
    for seed in url_list::read(sheet, columns, job)? {
        if has_route(&seed.url) {
            routes.add(|| sheet.layout.row_name(seed.row));
        }
        let entry = Entry {
            area: area.to_owned(),
            id: seed.actor.clone(),
            name: seed.actor.clone(),
            url: seed.actor,
            seeds: vec![seed.url],
            scope: Scope::default(),
            is_actor: true,
        };
        entries.push((seed.row, entry));
    }
    routes.report(job, WarningKind::Skipped, &sheet.layout.name, "seed", ROUTE_ADVICE);
    Ok(entries)
}

fn has_route(seed: &Url) -> bool {
    page_url(seed.clone()).path() == seed.path() && seed.fragment().is_some_and(|route| route.starts_with(['/', '!']))
}

/// By its name, or else where the original scraper has it.
fn column(sheet: &Sheet, role: Role<'_>, usual_position: usize) -> Result<usize> {
    Ok(role
        .find_optional(&sheet.layout.name, &sheet.layout.columns)?
        .unwrap_or(usual_position))
}

fn read_area(sheet: &Sheet, job: &Job) -> Result<Vec<(u64, Entry)>> {
    let header = |at: usize| {
        sheet
            .layout
            .columns
            .get(at)
            .filter(|_| sheet.layout.has_header)
            .map_or_else(String::new, |name| loosely(name))
    };
    let is_for_seeds = |at: usize| {
        let name = header(at);
        name.starts_with("link")
            || name.starts_with("seed")
            || (name.starts_with("url") && name.ends_with(char::is_numeric))
    };
    let (id, name) = (column(sheet, ID, 0)?, column(sheet, NAME, 1)?);
    let home = Some(column(sheet, HOME, 2)?).filter(|&at| !is_for_seeds(at));
    if id == name || is_for_seeds(name) || home.is_some_and(|home| home == id || home == name) {
        return Err(Error::Column(format!(
            "{}: it needs the columns site_id, site_name and site_url, and then the links",
            sheet.layout.name
        )));
    }
    let (mut entries, mut skipped, mut routes) = (Vec::new(), Cases::default(), Cases::default());
    for (row, cells) in sheet.rows() {
        let cell = |at: usize| cells.get(at).map_or("", |cell| cell.trim());
        if cell(id).is_empty() {
            cells
                .iter()
                .filter(|cell| parse(cell).is_ok())
                .take(1)
                .for_each(|_| skipped.add(|| sheet.layout.row_name(row)));
            continue;
        }
        let mut seeds = Vec::new();
        for at in (0..cells.len()).filter(|&at| at != id && at != name && Some(at) != home && !cell(at).is_empty()) {
            let is_for_notes = !is_for_seeds(at) && !header(at).is_empty();
            let fault = |cause: &dyn std::fmt::Display| {
                sheet
                    .layout
                    .fault(row, format!("cannot read the seed in column {}: {cause}", at + 1))
            };
            for text in split_prefixes(cell(at), None) {
                match parse(text) {
                    Ok(url) if !is_for_notes || text.starts_with("http") || has_known_suffix(text) => {
                        seeds.push(unwrapped(url))
                    }
                    _ if is_for_notes => {}
                    _ if text != cell(at) => return Err(fault(&"it has more than URLs; write a space in one as %20")),
                    unreadable => _ = unreadable.map_err(|cause| fault(&cause))?,
                }
            }
        }
        seeds
            .iter()
            .filter(|seed| has_route(seed))
            .for_each(|_| routes.add(|| sheet.layout.row_name(row)));
        let site = [cell(name), cell(id)]
            .into_iter()
            .find(|text| !text.is_empty())
            .unwrap_or_default();
        let (id, url) = (whole(cell(id)), home.map_or("", cell).to_owned());
        entries.push((
            row,
            Entry {
                area: sheet.name.trim().to_owned(),
                id,
                name: site.to_owned(),
                url,
                seeds,
                scope: Scope::default(),
                is_actor: false,
            },
        ));
    }
    routes.report(job, WarningKind::Skipped, &sheet.layout.name, "seed", ROUTE_ADVICE);
    skipped.report(
        job,
        WarningKind::Skipped,
        &sheet.layout.name,
        "row",
        "skipped, with links but no site_id",
    );
    Ok(entries)
}

fn read_list(sheet: &Sheet, lists: &mut HashMap<String, Vec<String>>) -> Result<()> {
    let (id, name) = (column(sheet, ID, 0)?, column(sheet, NAME, 1)?);
    let name = Some(name).filter(|&at| {
        sheet
            .layout
            .columns
            .get(at)
            .is_none_or(|name| !loosely(name).starts_with("must"))
    });
    let is_for_notes = |at: usize| {
        sheet
            .layout
            .columns
            .get(at)
            .is_some_and(|name| NOT_ENTRIES.contains(&loosely(name).as_str()))
    };
    for (row, cells) in sheet.rows() {
        let entries = cells
            .iter()
            .enumerate()
            .filter(|&(at, _)| at != id && Some(at) != name && !is_for_notes(at))
            .flat_map(|(_, cell)| cell.lines().map(str::trim));
        let entries: Vec<_> = entries.filter(|entry| !entry.is_empty()).map(String::from).collect();
        match cells.get(id).map_or("", |cell| cell.trim()) {
            "" if !entries.is_empty() => {
                return Err(sheet
                    .layout
                    .fault(row, "these entries have no site_id to tie them to a site"));
            }
            id => lists.entry(whole(id)).or_default().extend(entries),
        }
    }
    Ok(())
}

/// `7` for `7.0` or `07`, which spreadsheets make of one number.
fn whole(id: &str) -> String {
    let digits = id.strip_suffix(".0").or_else(|| id.strip_suffix(",0")).unwrap_or(id);
    digits
        .parse::<i64>()
        .map_or_else(|_| id.to_owned(), |number| number.to_string())
}
