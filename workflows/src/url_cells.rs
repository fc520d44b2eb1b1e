//! Telling the cells that hold one URL from those that do not.

use arrow_schema::DataType;
use linkweave_lru::holds_several_urls;

use crate::job::quoted;
use crate::table::{is_list, item_type};
use crate::{Error, Result};

#[inline(always)]
pub(crate) fn is_one_url(cell: &str) -> bool {
    !holds_several_urls(cell) && !is_written_list(cell)
}

/// pandas writes a list to a CSV as `['a', 'b']`, and other programs as JSON.
#[inline(always)]
pub(crate) fn is_written_list(cell: &str) -> bool {
    matches!(cell.as_bytes(), [b'[', b']'] | [b'[', b'\'' | b'"', .., b']'])
}

pub(crate) fn refuse_records(table: &str, column: &str, data_type: &DataType) -> Result<()> {
    let advice = match item_type(data_type) {
        DataType::Struct(fields) => {
            let list = if is_list(data_type) { "[]" } else { "" };
            let names = fields.iter().map(|field| field.name());
            let field = names
                .clone()
                .find(|name| name.to_lowercase().contains("ur"))
                .or(names.min());
            format!(
                "name one of their fields, as in {}",
                quoted(&format!("{column}{list}.{}", field.map_or("url", |name| name)))
            )
        }
        other if other.is_nested() => "take the URLs out of them first".to_owned(),
        _ => return Ok(()),
    };
    Err(Error::input(
        table,
        format!("the cells of {} are records, not URLs: {advice}", quoted(column)),
    ))
}
