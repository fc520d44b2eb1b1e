//! Finding a table's columns of URLs, and warning if they may not give what the user expects.

use super::JoinOptions;
use crate::job::quoted;
use crate::table::{Layout, Role, find_column, is_text, item_type};
use crate::url_cells::refuse_records;
use crate::warning::Message;
use crate::{Advice, ColumnRole, Error, Job, Result, WarningKind};

pub(super) fn role(options: &JoinOptions) -> Role<'_> {
    const USUAL: &[&[&str]] = &[&["url", "urls", "link", "links", "href", "uri"], &["foundurl"]];
    let named = options.url_column.as_deref();
    if options.in_text {
        Role::new(ColumnRole::TextToJoin, named, &[&["text"]])
    } else {
        Role::new(ColumnRole::UrlsToJoin, named, USUAL).of_urls()
    }
}

/// The positions of the columns to read. There is at least one.
pub(super) fn find(layout: &Layout, options: &JoinOptions, job: &Job) -> Result<Vec<usize>> {
    let mut columns = named_columns(layout, options, job)?;
    for column in columns.clone() {
        refuse_records(&layout.name, &layout.columns[column], layout.data_type(column))?;
        if options.in_text {
            // Telegram's `text` is a list of strings and objects, and the links are in the objects.
            columns.extend(fields_of(layout, column).filter(|&field| is_text(item_type(layout.data_type(field)))));
        } else if columns.len() == 1 {
            warn_of_unread_fields(layout, column, job);
        }
    }
    let mut seen = hashbrown::HashSet::new();
    let mut distinct = Vec::new();
    for column in columns {
        if seen.insert(column) {
            distinct.push(column);
        }
    }

    warn_of_pages_of_posts(layout, distinct[0], job);
    if !options.in_text {
        warn_of_commas(layout, distinct[0], job);
    }
    Ok(distinct)
}

/// The main column of URLs, and then the others that the options name.
fn named_columns(layout: &Layout, options: &JoinOptions, job: &Job) -> Result<Vec<usize>> {
    let first = layout
        .find(role(options))
        .map_err(|error| suggest_records(error, layout))?;
    let mut columns = vec![first];
    for name in &options.more_url_columns {
        match find_column(&layout.name, &layout.columns, name) {
            Ok(column) => columns.push(column),
            // JSON has no header. A file in which no post quotes another simply has no field for quotes.
            Err(_) if layout.record_keys.is_some() => {
                let message = Message::about(&layout.name, format!("no record has {}", quoted(name)));
                job.warn(WarningKind::Unused, message);
            }
            Err(error) => return Err(error),
        }
    }
    Ok(columns)
}

/// A column may be missing because each record is a page of posts. If so, this adds advice to the error.
fn suggest_records(mut error: Error, layout: &Layout) -> Error {
    if let Error::ColumnNotFound { advice, .. } = &mut error
        && let Some(list) = layout.long_lists.first()
    {
        *advice = Some(Advice::UseRecords { list: list.clone() });
    }
    error
}

fn warn_of_unread_fields(layout: &Layout, column: usize, job: &Job) {
    let Some(field) = fields_of(layout, column).next() else {
        return;
    };
    let text = format!(
        "{} is at times an object. Its fields, such as {}, are read only if you name them too",
        quoted(&layout.columns[column]),
        quoted(&layout.columns[field])
    );
    job.warn(WarningKind::Skipped, Message::about(&layout.name, text));
}

/// Warns if the URLs are inside a long list, whose items are probably what the user wants as rows.
fn warn_of_pages_of_posts(layout: &Layout, column: usize, job: &Job) {
    let path = layout.nesting[column].parents.join(".") + ".";
    if let Some(list) = layout
        .long_lists
        .iter()
        .find(|list| path.starts_with(&format!("{list}.")))
    {
        let message = Message::about(&layout.name, "each record is one row");
        let advice = Advice::UseRecords { list: list.clone() };
        job.warn(WarningKind::Assumed, message.with_advice(advice));
    }
}

fn warn_of_commas(layout: &Layout, column: usize, job: &Job) {
    if layout.first_cells(column).any(has_comma_before_url) {
        let text = "a comma or a semicolon comes before a URL in some cells, but only | and white space separate URLs";
        job.warn(
            WarningKind::CommasBetweenUrls,
            Message::about(&layout.name, text).with_advice(Advice::SplitAtCommas),
        );
    }
}

/// The columns that are fields inside a column, in JSON where that column is sometimes an object.
fn fields_of(layout: &Layout, column: usize) -> impl Iterator<Item = usize> {
    let start = layout.columns[column].replace("[]", "") + ".";
    let is_under = move |&other: &usize| {
        let nesting = &layout.nesting[other];
        nesting.outer.is_none() && (nesting.parents.join(".") + ".").starts_with(&start)
    };
    (0..layout.columns.len()).filter(is_under)
}

fn has_comma_before_url(cell: &str) -> bool {
    [",http://", ",https://", ";http://", ";https://"]
        .iter()
        .any(|start| cell.contains(start))
}
