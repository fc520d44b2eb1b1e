//! Keeping text from the web from running as a formula in a spreadsheet.

use std::borrow::Cow;

/// Whether a spreadsheet would run this cell, once any apostrophes that guard it are off.
fn is_formula(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r'])
        && text.replacen(',', ".", 1).parse::<f64>().is_err()
}

/// The text with an apostrophe before it if it is a formula; or, to undo that, without.
pub(crate) fn guard_formula(text: &str, guarded: bool) -> Cow<'_, str> {
    match (is_formula(text), guarded) {
        (true, true) => format!("'{text}").into(),
        (true, false) => text.strip_prefix('\'').unwrap_or(text).into(),
        (false, _) => text.into(),
    }
}

/// The same, for each text of a column.
#[cfg(feature = "formats")]
pub(crate) fn guard_formulas(column: &arrow_array::ArrayRef, guarded: bool) -> crate::Result<arrow_array::ArrayRef> {
    use std::sync::Arc;

    use arrow_array::LargeStringArray;

    use super::{as_text, is_text};
    if !is_text(column.data_type()) {
        return Ok(column.clone());
    }
    Ok(Arc::new(
        as_text(column)?
            .iter()
            .map(|text| (!text.is_empty()).then(|| guard_formula(text, guarded)))
            .collect::<LargeStringArray>(),
    ))
}
