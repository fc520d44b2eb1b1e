//! The sheets that allow and block parts of sites.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use super::seeds::Entry;
use super::site_table::{id_column, name_column, normal_id};
use crate::table::{Sheet, loose_name};
use crate::warning::Cases;
use crate::{Case, Job, Result, WarningKind};

/// The headers of columns that hold no entry of a list.
const NOTE_HEADERS: &[&str] = &[
    "siteurl", "homepage", "note", "notes", "comment", "comments", "reason", "why",
];

/// An allow list or a block list: some parts of URLs for each site's id.
#[derive(Default)]
pub(super) struct ScopeList(HashMap<String, Vec<String>>);

impl ScopeList {
    /// Adds a sheet's entries. A cell may have one on each line.
    pub fn read(&mut self, sheet: &Sheet) -> Result<()> {
        let id_column = id_column(sheet)?;
        let name_column = name_column(sheet)?;
        let holds_entries = |column: usize| {
            let header = sheet
                .layout
                .columns
                .get(column)
                .map(|name| loose_name(name))
                .unwrap_or_default();
            // With no column of names, a header such as `must_contain` may stand in its usual place.
            let is_name = column == name_column && !header.starts_with("must");
            column != id_column && !is_name && !NOTE_HEADERS.contains(&header.as_str())
        };

        for (row, cells) in sheet.rows() {
            let mut entries = Vec::new();
            for (_, cell) in cells.iter().enumerate().filter(|&(column, _)| holds_entries(column)) {
                let lines = cell.lines().map(str::trim).filter(|line| !line.is_empty());
                entries.extend(lines.map(String::from));
            }
            if entries.is_empty() {
                continue;
            }
            let id = cells.get(id_column).map_or("", |cell| cell.trim());
            if id.is_empty() {
                return Err(sheet
                    .layout
                    .fault(row, "these entries have no site_id to tie them to a site"));
            }
            self.0.entry(normal_id(id)).or_default().extend(entries);
        }
        Ok(())
    }

    pub fn of_site(&self, id: &str) -> Vec<String> {
        self.0.get(id).cloned().unwrap_or_default()
    }
}

/// Warns of the ids in the lists that no site has.
pub(super) fn warn_of_unknown_sites(lists: [&ScopeList; 2], entries: &[Entry], file: &str, job: &Job) {
    let ids: BTreeSet<_> = lists.into_iter().flat_map(|list| list.0.keys()).collect();
    let mut unknown = Cases::default();
    for id in ids {
        if entries.iter().all(|entry| entry.id != *id) {
            unknown.add(|| Case::quoted(id));
        }
    }
    unknown.report(job, WarningKind::Unused, file, "site_id", "in a list but in no area");
}
