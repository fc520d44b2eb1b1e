//! Reading the pages that a crawl starts from.

use linkweave_pages::Url;

use crate::join::for_each_url;
use crate::table::{Input, Items, Role};
use crate::{Job, Result};

/// The start pages in a table's column of URLs.
pub fn start_pages(input: Input, column: Option<&str>, job: &Job) -> Result<Vec<Url>> {
    let role = Role::new(
        "the start pages",
        column,
        &[
            &["url", "urls", "link", "startpage", "seed"],
            &["homepage", "website", "site"],
        ],
    )
    .of_urls();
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
            // The cell is not shown, since it may hold a password.
            let unreadable = |cause| {
                loaded
                    .layout
                    .fault(loaded.row_number(row), format!("cannot read the start page: {cause}"))
            };
            pages.push(
                linkweave_lru::parse(&url)
                    .map(linkweave_lru::unwrapped)
                    .map_err(unreadable)?,
            );
        }
    }
    Ok(pages)
}
