//! Seeds that come as a plain list of URLs, with no table of sites around them.

use hashbrown::HashSet;
use linkweave_lru::{actor, has_known_suffix, is_short_link, parse, unwrapped};
use linkweave_pages::Url;

use crate::job::quoted;
use crate::join::for_each_url;
use crate::table::{Sheet, loose_name};
use crate::warning::{Cases, Message};
use crate::{Job, Result, WarningKind};

/// What a column of addresses is called in a table that has other columns too.
const ADDRESS_HEADERS: &[&str] = &["url", "urls", "website", "homepage", "domain", "domains", "startpage"];
/// A list by itself may also be under one of these.
const LIST_HEADERS: &[&str] = &["link", "links", "seed", "seeds", "site", "sites"];

pub(super) struct Seed {
    pub row: u64,
    pub url: Url,
    /// Its site: an account, a blog or a registered domain.
    pub actor: String,
}

/// The columns of URLs, unless the sheet has the shape of a table of sites: an id, a name, and then addresses.
pub(super) fn columns(sheet: &Sheet) -> Option<Vec<usize>> {
    let width = rows(sheet).map(|(_, cells)| cells.len()).max().unwrap_or(0);
    let mut filled = vec![0; width];
    let mut urls = vec![0; width];
    for (_, cells) in rows(sheet) {
        for (column, cell) in cells.iter().enumerate().filter(|(_, cell)| !cell.trim().is_empty()) {
            filled[column] += 1;
            urls[column] += usize::from(parse(cell).is_ok());
        }
    }
    let used: Vec<_> = (0..width).filter(|&column| filled[column] > 0).collect();
    // A column is one of URLs if most of its cells are.
    let of_urls: Vec<_> = (0..width).filter(|&column| 2 * urls[column] > filled[column]).collect();
    // With no header to name a column of notes, a second cell may be the rest of a URL that was cut at its comma.
    if used.len() == 1 || (!sheet.layout.has_header && of_urls.first() == Some(&0)) {
        return Some(used);
    }
    let last = *of_urls.last()?;
    let header = sheet
        .layout
        .columns
        .get(last)
        .map(|name| loose_name(name))
        .unwrap_or_default();
    // A table of sites has an id and a name before its first address.
    let is_list = ADDRESS_HEADERS.contains(&header.as_str()) || (of_urls.len() == 1 && last < 2);
    is_list.then(|| vec![last])
}

/// Each URL in these columns, once.
pub(super) fn read(sheet: &Sheet, columns: &[usize], job: &Job) -> Result<Vec<Seed>> {
    warn_of_header(sheet, columns[0], job);
    let mut seeds = Vec::new();
    let mut seen = HashSet::new();
    let mut short_links = Cases::default();
    for (row, cells) in rows(sheet).skip(rows_of_headings(sheet, columns[0])) {
        if has_stray_cell(cells, &columns[1..]) {
            let advice = "begin the file with a header: url if each line is one seed, or else a name for each column";
            return Err(sheet
                .layout
                .fault(row, format!("something other than a URL follows the seed; {advice}")));
        }
        let mut texts = Vec::new();
        for cell in columns.iter().filter_map(|&column| cells.get(column)) {
            for_each_url(cell, false, |text| texts.push(text));
        }
        for text in texts {
            // The cell is not shown, since it may hold a password.
            let unreadable = |cause| sheet.layout.fault(row, format!("cannot read the seed: {cause}"));
            let url = unwrapped(parse(&text).map_err(unreadable)?);
            if text.trim().contains(char::is_whitespace) {
                return Err(sheet
                    .layout
                    .fault(row, "the seed has more than a URL; write a space in one as %20"));
            }
            if is_short_link(&url) {
                short_links.add(|| sheet.layout.case(row));
            }
            if seen.insert(url.clone()) {
                seeds.push(Seed {
                    row,
                    actor: actor(url.as_str()).map_err(unreadable)?,
                    url,
                });
            }
        }
    }
    short_links.report(
        job,
        WarningKind::Assumed,
        &sheet.layout.name,
        "short link",
        "filed under the shortener: resolve short links first",
    );
    Ok(seeds)
}

/// Whether one of these cells is not clearly a URL. The `2.html` of `/1,2.html` would otherwise pass for a host.
fn has_stray_cell(cells: &[String], columns: &[usize]) -> bool {
    let mut others = columns
        .iter()
        .filter_map(|&column| cells.get(column))
        .map(|cell| cell.trim());
    others.any(|cell| !(cell.is_empty() || cell.contains("://") || has_known_suffix(cell)))
}

/// The rows that are no comment.
fn rows(sheet: &Sheet) -> impl Iterator<Item = (u64, &[String])> {
    let rows = sheet.body.iter().map(|(row, cells)| (*row, cells.as_slice()));
    rows.filter(|(_, cells)| !cells.first().is_some_and(|cell| is_comment(cell)))
}

/// `#N/A` and `#REF!` are a spreadsheet's errors, and no comments.
fn is_comment(cell: &str) -> bool {
    let cell = cell.trim();
    cell.starts_with('#') && !(cell == "#N/A" || (cell.ends_with(['!', '?']) && !cell.contains(' ')))
}

/// How many of the first rows are headings. In a single column, a title is taken for the header, and the real
/// header is then among the rows.
fn rows_of_headings(sheet: &Sheet, column: usize) -> usize {
    let mut count = 0;
    for (position, (_, cells)) in rows(sheet).enumerate() {
        let cell = cells.get(column).map_or("", String::as_str);
        if parse(cell).is_ok() {
            break;
        }
        let name = loose_name(cell);
        if ADDRESS_HEADERS.contains(&name.as_str()) || LIST_HEADERS.contains(&name.as_str()) {
            count = position + 1;
        }
    }
    count
}

/// A first URL that is mistyped looks like a header, and would be dropped without a word.
fn warn_of_header(sheet: &Sheet, column: usize, job: &Job) {
    let layout = &sheet.layout;
    if !layout.has_header || !layout.is_delimited {
        return;
    }
    let Some(header) = layout.columns.get(column) else {
        return;
    };
    if header.contains(['.', '/']) && !is_comment(header) && rows_of_headings(sheet, column) == 0 {
        // An `@` may follow a password.
        let shown = if header.contains('@') {
            "its first row".to_owned()
        } else {
            quoted(header)
        };
        job.warn(
            WarningKind::Assumed,
            Message::about(
                &layout.name,
                format!("{shown} is taken for the header, and not for a seed"),
            ),
        );
    }
}
