//! The headings that sites put over changing lists of links to their other pages.

/// Such a heading has at most this many characters.
const MAX_LENGTH: usize = 32;

/// A heading with one of these in it points elsewhere.
#[rustfmt::skip]
const PHRASES: [&str; 29] = [
    "also like", "more from", "more stories", "most popular", "most read", "most viewed", "read more", "read next",
    "related", "share this", "trending", "meistgelesen", "mehr zum thema", "neueste beiträge", "articles récents",
    "derniers articles", "plus lus", "lire aussi", "entradas recientes", "más leíd", "relacionad", "mais lid",
    "posts recentes", "articoli recenti", "più lett", "recente berichten", "читайте", "相关", "関連",
];
/// These do so only by themselves, or with filler words: "Recent posts" does, and "Recent reports" does not.
const RANKS: [&str; 6] = ["latest", "most", "popular", "recent", "recently", "recommended"];
#[rustfmt::skip]
const FILLERS: [&str; 32] = [
    "articles", "blog", "comments", "commented", "discussed", "emailed", "entries", "for", "from", "headlines", "in", "news",
    "now", "on", "our", "photos", "posts", "published", "right", "shared", "stories", "tags", "the", "this", "today",
    "topics", "tweets", "video", "videos", "watched", "week", "you",
];

/// Whether a heading is one like "Most read" or "Related stories".
pub(super) fn points_elsewhere(heading: &str) -> bool {
    if heading.chars().count() > MAX_LENGTH {
        return false;
    }
    let heading = heading.to_lowercase();
    let words = || {
        heading
            .split(|character: char| !character.is_alphabetic())
            .filter(|word| !word.is_empty())
    };
    let is_ranking = words().any(|word| RANKS.contains(&word))
        && words().all(|word| RANKS.contains(&word) || FILLERS.contains(&word));
    is_ranking || PHRASES.iter().any(|phrase| heading.contains(phrase))
}
