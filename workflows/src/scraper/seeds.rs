//! The workbook of seed links: a sheet for each area, a row for each site, and the lists that scope them.
//!
//! A sheet may also be a plain list of URLs, from which the sites are made.

use hashbrown::HashMap;
use linkweave_lru::{page_url, parse};
use linkweave_pages::Url;

use super::names::run_file_name;
use super::scope::Scope;
use super::scope_lists::{ScopeList, warn_of_unknown_sites};
use super::site_table::{self, ID, NAME};
use super::url_list;
use crate::job::quoted;
use crate::table::{Input, Sheet, loose_name};
use crate::warning::{Cases, Message};
use crate::{Error, Job, Result, WarningKind};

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
    pub is_actor: bool,
    /// Its first row in its sheet.
    pub row: u64,
}

/// The area of a list of URLs that has no file or sheet to be named after.
const UNNAMED_AREA: &str = "seeds";

/// A workbook's sheets, by what they are for.
#[derive(Default)]
struct Workbook {
    areas: Vec<Sheet>,
    allow: ScopeList,
    block: ScopeList,
}

impl Workbook {
    fn read(input: Input, job: &Job) -> Result<Self> {
        let sheets = input.sheets(&[ID, NAME], job)?;
        let is_alone = sheets.len() == 1;
        let mut workbook = Self::default();
        for sheet in sheets {
            let name = loose_name(&sheet.name);
            if name == "allowlist" {
                workbook.allow.read(&sheet)?;
            } else if name == "blocklist" {
                workbook.block.read(&sheet)?;
            } else if has_a_link(&sheet) || (is_alone && url_columns(&sheet).is_some()) {
                // A lone list is read even if it has no link, so that the error names the row at fault.
                workbook.areas.push(sheet);
            } else if sheet.rows().next().is_some() {
                let message = Message::about(&sheet.layout.name, "it has no link, and is not taken for an area");
                job.warn(WarningKind::Skipped, message);
            }
        }
        Ok(workbook)
    }
}

/// Every site that has a seed, in every area.
pub(super) fn read(input: Input, job: &Job) -> Result<Vec<Entry>> {
    let file = input.name().to_owned();
    let is_file = input.as_path().is_some();
    let workbook = Workbook::read(input, job)?;

    let mut merged = MergedEntries::default();
    for sheet in &workbook.areas {
        let entries = match url_columns(sheet) {
            Some(columns) if !is_file && sheet.name == file => read_urls(sheet, &columns, UNNAMED_AREA, job)?,
            Some(columns) => read_urls(sheet, &columns, sheet.name.trim(), job)?,
            None => site_table::read(sheet, job)?,
        };
        for entry in entries {
            merged.add(entry, sheet)?;
        }
    }
    let mut entries = merged.entries;
    warn_of_unknown_sites([&workbook.allow, &workbook.block], &entries, &file, job);

    entries.retain(|entry| !entry.seeds.is_empty());
    if entries.is_empty() {
        let advice = "a row is a URL, or else a site's id, its name, its address, and then its seed links";
        return Err(Error::input(file, format!("there is no seed: {advice}")));
    }
    for entry in &mut entries {
        let allow = workbook.allow.of_site(&entry.id);
        let block = workbook.block.of_site(&entry.id);
        entry.scope = if entry.is_actor {
            Scope::of_actor(&entry.name, &entry.seeds, allow, block)
        } else {
            Scope::new(parse(&entry.url).ok().as_ref(), &entry.seeds, allow, block)
        };
    }
    Ok(entries)
}

/// Entries in which the rows of one site in one area are one.
#[derive(Default)]
struct MergedEntries {
    entries: Vec<Entry>,
    /// The position of each entry, by the name of its file.
    positions: HashMap<String, usize>,
}

impl MergedEntries {
    /// Fails if another site would have the same files.
    fn add(&mut self, entry: Entry, sheet: &Sheet) -> Result<()> {
        // Some file systems ignore case.
        let file_name = run_file_name(&entry.area, &entry.name, 0).to_lowercase();
        let Some(&position) = self.positions.get(&file_name) else {
            self.positions.insert(file_name, self.entries.len());
            self.entries.push(entry);
            return Ok(());
        };

        let first = &mut self.entries[position];
        if first.area != entry.area || first.id != entry.id {
            let other = format!("{} (id {}) in {}", quoted(&first.name), first.id, first.area);
            let cause = format!("{} would share its files with {other}: rename one", quoted(&entry.name));
            return Err(sheet.layout.fault(entry.row, cause));
        }
        first.seeds.extend(entry.seeds);
        Ok(())
    }
}

fn has_a_link(sheet: &Sheet) -> bool {
    sheet
        .rows()
        .any(|(_, cells)| cells.iter().any(|cell| parse(cell).is_ok()))
}

/// The columns of URLs, if the sheet is a plain list of them.
fn url_columns(sheet: &Sheet) -> Option<Vec<usize>> {
    if site_table::names_sites(sheet) {
        None
    } else {
        url_list::columns(sheet)
    }
}

/// An entry for each URL of a plain list.
///
/// A site's id is its name, so that it depends neither on the order of the list nor on the other URLs in it.
fn read_urls(sheet: &Sheet, columns: &[usize], area: &str, job: &Job) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for seed in url_list::read(sheet, columns, job)? {
        entries.push(Entry {
            area: area.to_owned(),
            id: seed.actor.clone(),
            name: seed.actor.clone(),
            url: seed.actor,
            seeds: vec![seed.url],
            scope: Scope::default(),
            is_actor: true,
            row: seed.row,
        });
    }
    warn_of_routes(sheet, &entries, job);
    Ok(entries)
}

/// Warns of seeds such as `/#/rules`, in which only the fragment tells the page.
pub(super) fn warn_of_routes(sheet: &Sheet, entries: &[Entry], job: &Job) {
    let mut routes = Cases::default();
    for entry in entries {
        for _ in entry.seeds.iter().filter(|seed| has_route(seed)) {
            routes.add(|| sheet.layout.case(entry.row));
        }
    }
    let fault = "with a route after #, which is dropped: save those pages by hand";
    routes.report(job, WarningKind::Skipped, &sheet.layout.name, "seed", fault);
}

fn has_route(seed: &Url) -> bool {
    page_url(seed.clone()).path() == seed.path() && seed.fragment().is_some_and(|route| route.starts_with(['/', '!']))
}
