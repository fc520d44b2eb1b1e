//! Reading the pages that a crawl starts from.

use linkweave_lru::{parse, unwrapped};
use linkweave_pages::Url;

use crate::join::for_each_url;
use crate::table::{Input, Items, Role};
use crate::{ColumnRole, Job, Result};

const USUAL_COLUMNS: &[&[&str]] = &[
    &["url", "urls", "link", "startpage", "seed"],
    &["homepage", "website", "site"],
];

/// The start pages in a table's column of URLs. If `column` is `None`, it is found by its usual names.
///
/// # Errors
///
/// Fails if the table cannot be read, if it has no such column, or if a cell is no URL.
pub fn start_pages(input: Input, column: Option<&str>, job: &Job) -> Result<Vec<Url>> {
    let role = Role::new(ColumnRole::StartPages, column, USUAL_COLUMNS).of_urls();
    let reader = input.open(&[role], job)?;
    let column = reader.layout.find(role)?;
    let loaded = reader.load(job)?;
    let batch = loaded.table.to_batch()?;
    let cells = Items::of(batch.column(column))?;

    let mut pages = Vec::new();
    for row in 0..batch.num_rows() {
        let mut urls = Vec::new();
        for cell in cells.of_row(row) {
            for_each_url(cell, false, |url| urls.push(url));
        }
        for url in urls {
            match parse(&url) {
                Ok(url) => pages.push(unwrapped(url)),
                Err(cause) => {
                    // The cell is not shown, since it may hold a password.
                    let cause = format!("cannot read the start page: {cause}");
                    return Err(loaded.layout.cell_fault(loaded.row_number(row), column, cause));
                }
            }
        }
    }
    Ok(pages)
}
