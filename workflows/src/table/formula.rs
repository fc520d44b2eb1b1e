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

/// A formula with an apostrophe before it, which makes a spreadsheet show it as text.
pub(super) fn guarded(formula: &str) -> String {
    ["'", formula].concat()
}

/// With `is_guarded`, puts an apostrophe before a formula. Without it, takes that apostrophe off. Other text stays.
#[cfg(feature = "formats")]
pub(crate) fn guard_formula(text: &str, is_guarded: bool) -> std::borrow::Cow<'_, str> {
    if !is_formula(text) {
        text.into()
    } else if is_guarded {
        guarded(text).into()
    } else {
        text.strip_prefix('\'').unwrap_or(text).into()
    }
}

/// [`guard_formula`] for each text of a column. Empty texts become nulls.
#[cfg(feature = "formats")]
pub(crate) fn guard_formulas(column: &arrow_array::ArrayRef, guarded: bool) -> crate::Result<arrow_array::ArrayRef> {
    use std::sync::Arc;

    use arrow_array::LargeStringArray;

    use super::{as_text, is_text};
    if !is_text(column.data_type()) {
        return Ok(column.clone());
    }
    let texts = as_text(column)?;
    let cells = texts
        .iter()
        .map(|text| (!text.is_empty()).then(|| guard_formula(text, guarded)));
    Ok(Arc::new(cells.collect::<LargeStringArray>()))
}
