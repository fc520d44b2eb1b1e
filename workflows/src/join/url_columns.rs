//! Finding a table's columns of URLs, and saying so when they would not give what the user expects.

use super::JoinOptions;
use crate::WarningKind;
use crate::job::quoted;
use crate::table::{Layout, Role, find_column, is_text, item_type};
use crate::url_cells::refuse_records;
use crate::{Error, Job, Result};

pub(super) fn role(options: &JoinOptions) -> Role<'_> {
    const USUAL: &[&[&str]] = &[&["url", "urls", "link", "links", "href", "uri"], &["foundurl"]];
    let named = options.url_column.as_deref();
    if options.in_text {
        Role::new("the text", named, &[&["text"]])
    } else {
        Role::new("the URLs", named, USUAL).of_urls()
    }
}

/// The positions of the columns to read, of which there is at least one.
pub(super) fn find(layout: &Layout, options: &JoinOptions, job: &Job) -> Result<Vec<usize>> {
    let first = layout
        .find(role(options))
        .map_err(|error| match (error, layout.long_lists.first()) {
            (Error::Column(message), Some(list)) => Error::Column(format!("{message}. {}", page_advice(list))),
            (error, _) => error,
        })?;
    let mut columns = vec![first];
    for name in &options.more_url_columns {
        match find_column(&layout.name, &layout.columns, name) {
            Ok(column) => columns.push(column),
            // A file in which no post quotes another has no field for that.
            Err(_) if layout.record_keys.is_some() => job.warn(
                WarningKind::Skipped,
                format!("{}: no record has {}", layout.name, quoted(name)),
            ),
            Err(error) => return Err(error),
        }
    }
    for column in columns.clone() {
        refuse_records(&layout.name, &layout.columns[column], layout.data_type(column))?;
        let fields = fields_of(layout, column);
        if options.in_text {
            // Telegram's `text` is a list of strings and objects, and the links are in the objects.
            columns.extend(fields.filter(|&field| is_text(item_type(layout.data_type(field)))));
        } else if let Some(field) = fields.min().filter(|_| columns.len() == 1) {
            let (column, field) = (quoted(&layout.columns[column]), quoted(&layout.columns[field]));
            job.warn(WarningKind::Skipped, format!(
                "{}: {column} is at times an object, whose fields, such as {field}, are read only if you name them too",
                layout.name
            ));
        }
    }
    let mut seen = hashbrown::HashSet::new();
    columns.retain(|&column| seen.insert(column));

    let path = layout.nesting[first].parents.join(".") + ".";
    if let Some(list) = layout
        .long_lists
        .iter()
        .find(|list| path.starts_with(&format!("{list}.")))
    {
        job.warn(
            WarningKind::Skipped,
            format!("{}: each record is one row. {}", layout.name, page_advice(list)),
        );
    }
    if !options.in_text && layout.first_cells(first).any(has_comma_before_url) {
        let advice = "only | and white space separate URLs. To split there too, give in_text=True or --in-text";
        job.warn(
            WarningKind::Skipped,
            format!(
                "{}: a comma or a semicolon comes before a URL in some cells, but {advice}",
                layout.name
            ),
        );
    }
    Ok(columns)
}

/// The columns whose paths go on from this one's.
fn fields_of(layout: &Layout, column: usize) -> impl Iterator<Item = usize> {
    let start = layout.columns[column].replace("[]", "") + ".";
    let is_under = move |&other: &usize| {
        let nesting = &layout.nesting[other];
        nesting.outer.is_none() && (nesting.parents.join(".") + ".").starts_with(&start)
    };
    (0..layout.columns.len()).filter(is_under)
}

fn page_advice(list: &str) -> String {
    format!(
        "If the posts are the items of {}, give records={list:?} in a TextFile, or --records",
        quoted(list)
    )
}

fn has_comma_before_url(cell: &str) -> bool {
    [",http://", ",https://", ";http://", ";https://"]
        .iter()
        .any(|start| cell.contains(start))
}
