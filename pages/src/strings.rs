//! Small operations on text that several modules need.

/// Whether a text is printable ASCII, with single spaces between its words and none around them. Most text is.
pub(crate) fn is_tidy_ascii(text: &[u8]) -> bool {
    let Some(&last) = text.last() else { return true };
    let mut is_tidy = text[0] != b' ' && last.is_ascii_graphic();
    // With no early exit, the compiler checks many bytes at once.
    for (&byte, &next) in text.iter().zip(&text[1..]) {
        is_tidy &= byte.is_ascii_graphic() | ((byte == b' ') & (next != b' '));
    }
    is_tidy
}

/// The words of a text, with one space between each two.
pub(crate) fn single_spaced(text: &str, is_space: impl Fn(char) -> bool) -> String {
    let mut spaced = String::with_capacity(text.len());
    for word in text.split(is_space).filter(|word| !word.is_empty()) {
        if !spaced.is_empty() {
            spaced.push(' ');
        }
        spaced.push_str(word);
    }
    spaced
}

/// Whether a text begins with `start`, in any ASCII case.
#[inline]
pub(crate) fn starts_with_ignoring_case(text: &[u8], start: &[u8]) -> bool {
    text.get(..start.len())
        .is_some_and(|own| own.eq_ignore_ascii_case(start))
}

/// The first `length` bytes, or all of them if there are fewer.
#[inline]
pub(crate) fn first_bytes(bytes: &[u8], length: usize) -> &[u8] {
    &bytes[..bytes.len().min(length)]
}
