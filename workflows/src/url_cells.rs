//! Telling the cells that hold one URL from those that do not.

use arrow_schema::{DataType, Fields};
use linkweave_lru::holds_several_urls;

use crate::error::Fault;
use crate::job::quoted;
use crate::table::{is_list, item_type};
use crate::{InputFault, Result};

#[inline(always)]
pub(crate) fn is_one_url(cell: &str) -> bool {
    !holds_several_urls(cell) && !is_written_list(cell)
}

/// Whether a cell is a list written as text. pandas writes `['a', 'b']` to a CSV, and other programs write JSON.
#[inline(always)]
pub(crate) fn is_written_list(cell: &str) -> bool {
    matches!(cell.as_bytes(), [b'[', b']'] | [b'[', b'\'' | b'"', .., b']'])
}

/// Fails if a column that should hold URLs holds records or maps.
pub(crate) fn refuse_records(table: &str, column: &str, data_type: &DataType) -> Result<()> {
    let remedy = match item_type(data_type) {
        DataType::Struct(fields) => {
            let brackets = if is_list(data_type) { "[]" } else { "" };
            let path = format!("{column}{brackets}.{}", likeliest_url_field(fields));
            format!("name one of their fields, as in {}", quoted(&path))
        }
        other if other.is_nested() => "take the URLs out of them first".to_owned(),
        _ => return Ok(()),
    };
    let cause = format!("the cells of {} are records, not URLs: {remedy}", quoted(column));
    Err(Fault::new(InputFault::BadValue, cause).in_table(table))
}

/// The field to show as an example: one with a name like `url` or `uri`, or else the first in alphabetical order.
fn likeliest_url_field(fields: &Fields) -> &str {
    let names = || fields.iter().map(|field| field.name().as_str());
    let like_url = names().find(|name| name.to_lowercase().contains("ur"));
    like_url.or(names().min()).unwrap_or("url")
}
