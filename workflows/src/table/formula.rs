//! Keeping text from the web from running as a formula in a spreadsheet.

/// Whether a spreadsheet would run this cell, once any apostrophes that guard it are off.
#[inline]
pub(super) fn is_formula(text: &str) -> bool {
    let first = text.bytes().find(|&byte| byte != b'\'');
    match first {
        Some(b'=' | b'@' | b'\t' | b'\r') => true,
        Some(b'+' | b'-') => !is_number(text),
        _ => false,
    }
}

fn is_number(text: &str) -> bool {
    text.parse::<f64>().is_ok() || text.replacen(',', ".", 1).parse::<f64>().is_ok()
}

/// A formula as text.
pub(super) fn guarded(formula: &str) -> String {
    ["'", formula].concat()
}

/// The text with an apostrophe before it if it is a formula; or, to undo that, without.
#[cfg(feature = "formats")]
pub(crate) fn guard_formula(text: &str, is_guarded: bool) -> std::borrow::Cow<'_, str> {
    match (is_formula(text), is_guarded) {
        (true, true) => guarded(text).into(),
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
