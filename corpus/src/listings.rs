//! Tells from its URL whether a page is a list of posts.

/// A folder of one of these names holds lists of posts.
#[rustfmt::skip]
const LISTING_FOLDERS: [&str; 18] = [
    "auteur", "author", "autor", "categoria", "categorie", "categories", "category", "etiqueta", "kategorie", "label",
    "labels", "page", "schlagwort", "search", "tag", "tagged", "tags", "topics",
];
/// A path that ends in one of these names is a list of posts.
#[rustfmt::skip]
const LISTING_ENDS: [&str; 16] = [
    "accueil", "actualites", "aktuelles", "amp", "archive", "archives", "articles", "blog", "default", "feed", "home",
    "index", "news", "noticias", "posts", "print",
];
const LISTING_PARAMETERS: [&str; 9] = ["author", "cat", "category", "m", "page", "paged", "q", "s", "tag"];

/// Whether a URL is a home page, the page of a tag or a month, or a post's copy for printing.
pub(crate) fn is_listing(url: &str) -> bool {
    // A stored URL has no fragment, and its path begins at its third slash.
    let (address, query) = url
        .split_once('?')
        .map_or((url, None), |(address, query)| (address, Some(query)));
    let segments: Vec<_> = address
        .split('/')
        .skip(3)
        .filter(|segment| !segment.is_empty())
        .collect();
    if segments.iter().any(|segment| is_listing_folder(segment)) {
        return true;
    }
    if let Some(query) = query {
        // Any other parameter names a post, as in `/?p=12`.
        return query
            .split('&')
            .all(|pair| is_among(&LISTING_PARAMETERS, pair.split('=').next().unwrap_or_default()));
    }
    match segments.last().and_then(|last| last.split('.').next()) {
        Some(name) => is_among(&LISTING_ENDS, name) || ends_in_a_date(&segments),
        None => true,
    }
}

/// Whether a segment is such as `tag`, or begins with such a word, as `tag-dam.html` does.
fn is_listing_folder(segment: &str) -> bool {
    let first_word = segment
        .split(|sign: char| !sign.is_ascii_alphabetic())
        .next()
        .unwrap_or_default();
    is_among(&LISTING_FOLDERS, segment) || is_among(&["archives", "category", "tag", "tags"], first_word)
}

fn is_among(names: &[&str], name: &str) -> bool {
    names.iter().any(|known| known.eq_ignore_ascii_case(name))
}

/// Whether a path ends as `/2019` and `/2019/06/30` do.
fn ends_in_a_date(segments: &[&str]) -> bool {
    let is_number =
        |segment: &str, length| segment.len() == length && segment.bytes().all(|byte| byte.is_ascii_digit());
    let year = segments.iter().rev().find(|segment| !is_number(segment, 2));
    year.is_some_and(|year| is_number(year, 4) && (year.starts_with("19") || year.starts_with("20")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_are_told_from_posts() {
        for path in [
            "",
            "index.html",
            "Tag/dam",
            "tag-dam.html",
            "blog/",
            "blog/page/2",
            "2019/06/",
            "?cat=3&paged=2",
            "dam/print",
        ] {
            assert!(is_listing(&format!("http://a.example/{path}")), "{path}");
        }
        for path in [
            "dam",
            "blog/dam",
            "2019/06/dam",
            "?p=12",
            "index.php?id=4",
            "posts/12",
            "node/4711",
        ] {
            assert!(!is_listing(&format!("http://a.example/{path}")), "{path}");
        }
    }
}
