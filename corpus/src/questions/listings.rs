//! Telling by its URL a page that lists posts from a post.

use linkweave_pages::Url;

/// A folder of one of these names holds lists of posts.
#[rustfmt::skip]
const LISTING_FOLDERS: [&str; 18] = [
    "auteur", "author", "autor", "categoria", "categorie", "categories", "category", "etiqueta", "kategorie", "label",
    "labels", "page", "schlagwort", "search", "tag", "tagged", "tags", "topics",
];
/// So does the page of such a folder itself.
#[rustfmt::skip]
const LISTING_ENDS: [&str; 16] = [
    "accueil", "actualites", "aktuelles", "amp", "archive", "archives", "articles", "blog", "default", "feed", "home",
    "index", "news", "noticias", "posts", "print",
];
const LISTING_PARAMETERS: [&str; 9] = ["author", "cat", "category", "m", "page", "paged", "q", "s", "tag"];

/// Whether it is a home page, the page of a tag or a month, or a post's copy for printing.
pub(super) fn is_listing(url: &str) -> bool {
    let Ok(url) = Url::parse(url) else { return false };
    let path = url.path().to_lowercase();
    let segments: Vec<_> = path.split('/').filter(|segment| !segment.is_empty()).collect();
    if segments.iter().any(|segment| LISTING_FOLDERS.contains(segment)) {
        return true;
    }
    if url.query().is_some() {
        // As in `/?p=12`, any other parameter names a post.
        return url.query_pairs().all(|(name, _)| LISTING_PARAMETERS.contains(&name.as_ref()));
    }
    match segments.last().and_then(|last| last.split('.').next()) {
        Some(name) => LISTING_ENDS.contains(&name) || ends_in_a_date(&segments),
        None => true,
    }
}

/// As `/2019` and `/2019/06/30` do.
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
        for path in ["", "index.html", "Tag/dam", "blog/", "blog/page/2", "2019/06/", "?cat=3&paged=2", "dam/print"] {
            assert!(is_listing(&format!("http://a.example/{path}")), "{path}");
        }
        for path in ["dam", "blog/dam", "2019/06/dam", "?p=12", "index.php?id=4", "posts/12", "node/4711"] {
            assert!(!is_listing(&format!("http://a.example/{path}")), "{path}");
        }
    }
}
