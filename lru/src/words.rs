//! Numbers and names in the messages of linkweave's crates. This is no part of the public interface.

use unicode_normalization::UnicodeNormalization;

/// `1 page`, `1,200 pages`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or_default();
    let (stem, ending) = match noun.strip_suffix("ty") {
        _ if count == 1 => (noun, ""),
        Some(stem) => (stem, "ties"),
        None if noun.ends_with('x') => (noun, "es"),
        None => (noun, "s"),
    };
    format!("{} {stem}{ending}", grouped(count))
}

/// `1,200`.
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

/// Someone's text, made short and safe to show.
pub fn quoted(text: &str) -> String {
    let start: String = text.chars().take(80).collect();
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}
