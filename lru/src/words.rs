//! Numbers and names in the messages of linkweave's crates. This is no part of the public interface.

use unicode_normalization::UnicodeNormalization;

/// A count and its noun, in the singular or the plural: `1 page`, `1,200 pages`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or_default();
    let number = grouped(count);
    if count == 1 {
        format!("{number} {noun}")
    } else if let Some(stem) = noun.strip_suffix("ty") {
        format!("{number} {stem}ties")
    } else if noun.ends_with('x') {
        format!("{number} {noun}es")
    } else {
        format!("{number} {noun}s")
    }
}

/// A number with commas between its thousands: `1,200`.
pub fn grouped(number: u64) -> String {
    if number < 1000 {
        number.to_string()
    } else {
        format!("{},{:03}", grouped(number / 1000), number % 1000)
    }
}

/// A name as it is compared with what someone typed: in lower case, and with no accents.
pub fn folded(name: &str) -> String {
    let name = name.trim();
    if name.is_ascii() {
        return name.to_ascii_lowercase();
    }
    let mut plain = String::with_capacity(name.len());
    for letter in name.nfd().flat_map(char::to_lowercase) {
        match letter {
            '\u{300}'..='\u{36f}' => {}
            // Unicode does not take these apart.
            'æ' => plain.push_str("ae"),
            'œ' => plain.push_str("oe"),
            'ß' => plain.push_str("ss"),
            'đ' => plain.push('d'),
            'ı' => plain.push('i'),
            'ł' => plain.push('l'),
            'ø' => plain.push('o'),
            'ς' => plain.push('σ'),
            '’' => plain.push('\''),
            _ => plain.push(letter),
        }
    }
    plain
}

/// A user's text in quotes, with its control characters escaped, and cut short if it is long.
pub fn quoted(text: &str) -> String {
    const SHOWN_CHARS: usize = 80;

    let start: String = text.chars().take(SHOWN_CHARS).collect();
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}
