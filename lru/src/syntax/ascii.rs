//! Comparisons of text that ignore ASCII case.

#[inline]
pub(crate) fn starts_with_any_case(text: &str, start: &str) -> bool {
    text.as_bytes()
        .get(..start.len())
        .is_some_and(|head| head.eq_ignore_ascii_case(start.as_bytes()))
}

#[inline]
pub(crate) fn ends_with_any_case(text: &str, end: &str) -> bool {
    let start = text.len().checked_sub(end.len());
    start.is_some_and(|start| text.as_bytes()[start..].eq_ignore_ascii_case(end.as_bytes()))
}

/// The text after `http://` or `https://`, if it begins with one of them.
pub(crate) fn strip_scheme(text: &str) -> Option<&str> {
    let scheme = ["https://", "http://"]
        .into_iter()
        .find(|scheme| starts_with_any_case(text, scheme))?;
    Some(&text[scheme.len()..])
}

/// Where `http` or `https` begins, if the text ends with one of them.
pub(crate) fn final_scheme_start(text: &str) -> Option<usize> {
    let scheme = ["https", "http"]
        .into_iter()
        .find(|scheme| ends_with_any_case(text, scheme))?;
    Some(text.len() - scheme.len())
}
