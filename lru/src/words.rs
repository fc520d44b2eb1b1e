//! Numbers and names in the messages of linkweave's crates. This is no part of the public interface.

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
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

/// Someone's text, made short and safe to show.
pub fn quoted(text: &str) -> String {
    let start: String = text.chars().take(80).collect();
    format!("{start:?}{}", if start.len() < text.len() { "…" } else { "" })
}
