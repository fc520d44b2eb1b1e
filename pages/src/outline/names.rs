//! What the words of a class or an id say that an element is for.

use hashbrown::HashMap;

use super::fragments::FragmentSearch;

/// A word that begins or ends with one of these names navigation, as `topnav` and `menuitem` do.
const NAVIGATION_STEMS: [&str; 7] = [
    "blogroll",
    "breadcrumb",
    "menu",
    "navbar",
    "navigation",
    "pagination",
    "sidebar",
];
/// These whole words name navigation too.
const NAVIGATION_WORDS: [&str; 8] = [
    "aside", "crumbs", "navi", "navbox", "navlinks", "pager", "rail", "topbar",
];
/// With one of these, a name tells of the layout around the navigation, as in `has-sidebar` or `menu-open`.
#[rustfmt::skip]
const LAYOUT_WORDS: [&str; 15] = [
    "above", "after", "and", "before", "below", "closed", "enabled", "has", "is", "layout", "no", "offset", "open", "with",
    "without",
];
/// With one of these, a header or a footer is that of something in the page.
#[rustfmt::skip]
const PART_WORDS: [&str; 16] = [
    "accordion", "article", "blog", "card", "comment", "content", "date", "entry", "item", "modal", "panel", "post", "quote",
    "section", "story", "table",
];
/// With one of these, it is the page's own, wherever it stands.
const SITE_WORDS: [&str; 2] = ["global", "site"];
/// Whole names of a footer, most in other languages, written without hyphens and underscores.
#[rustfmt::skip]
const FOOTER_NAMES: [&str; 17] = [
    "fussbereich", "fusszeile", "pagefoot", "paticka", "pied", "pieddepage", "piedepagina", "piedipagina", "piedpage",
    "piepagina", "podval", "rodape", "sidfot", "sitefoot", "stopka", "voetregel", "voettekst",
];
/// Whole names of the foot of the page, or of anything in it.
const FOOT_NAMES: [&str; 3] = ["foot", "fuss", "voet"];
/// With one of these, a name that speaks of cookies is that of a notice.
const NOTICE_WORDS: [&str; 10] = [
    "alert", "banner", "bar", "box", "consent", "law", "message", "notice", "popup", "warning",
];
/// The makers of cookie notices.
const NOTICE_MAKERS: [&str; 3] = ["cookiebot", "didomi", "onetrust"];

/// Every name that has a meaning contains one of these, or else begins with one of [`STARTS`].
#[rustfmt::skip]
const FRAGMENTS: [&[u8]; 14] = [
    b"asid", b"cook", b"crum", b"deba", b"foot", b"grol", b"head", b"menu", b"nav", b"ager", b"agin", b"pyri", b"rail",
    b"topb",
];
static FRAGMENT_SEARCH: FragmentSearch = FragmentSearch::new(&FRAGMENTS);
#[rustfmt::skip]
const STARTS: [[u8; 4]; 12] = [
    *b"cons", *b"dido", *b"fuss", *b"gdpr", *b"onet", *b"pati", *b"pied", *b"podv", *b"roda", *b"sidf", *b"stop", *b"voet",
];

/// Room for this many distinct `class` attributes spares most pages any growing.
pub(crate) const USUAL_CLASSES: usize = 200;

/// What a name says of its element, from the weakest meaning to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Meaning {
    Nothing,
    SmallPrint,
    Foot,
    Notice,
    /// A header or a footer belongs to the article that it is in. Outside any article, it belongs to the page.
    Header,
    Footer,
    Navigation,
    /// The strongest, because a blog gives a post a class for each of its tags, and a tag may be any word.
    Article,
}

/// A page repeats its classes many times, so each value is read once.
pub(crate) struct KnownNames(HashMap<Vec<u8>, Meaning>);

impl Default for KnownNames {
    fn default() -> Self {
        Self(HashMap::with_capacity(USUAL_CLASSES))
    }
}

impl KnownNames {
    pub(super) fn meaning_of_classes(&mut self, classes: &[u8]) -> Meaning {
        if classes.is_empty() {
            return Meaning::Nothing;
        }
        let read = || {
            classes
                .split(u8::is_ascii_whitespace)
                .map(meaning)
                .max()
                .unwrap_or(Meaning::Nothing)
        };
        *self.0.entry_ref(classes).or_insert_with(read)
    }
}

/// The meaning of one class, or of an id.
pub(super) fn meaning(name: &[u8]) -> Meaning {
    if matches!(name, b"article" | b"entry" | b"hentry" | b"post") {
        return Meaning::Article;
    }
    if !may_have_a_meaning(name) {
        return Meaning::Nothing;
    }

    let name = spaced(name);
    let words: Vec<_> = name.split_ascii_whitespace().collect();
    let has = |known: &[&str]| words.iter().any(|word| known.contains(word));
    let letters: usize = words.iter().map(|word| word.len()).sum();
    let is_whole_name =
        |known: &&str| known.len() == letters && known.bytes().eq(words.iter().flat_map(|word| word.bytes()));
    let is_footer = words.iter().any(|word| has_stem(word, "footer"));

    if has(&LAYOUT_WORDS) {
        Meaning::Nothing
    } else if words.iter().any(|word| names_navigation(word)) || (has(&SITE_WORDS) && (is_footer || has(&["header"]))) {
        Meaning::Navigation
    } else if !is_footer && names_notice(&words) {
        Meaning::Notice
    } else if has(&PART_WORDS) {
        Meaning::Nothing
    } else if is_footer || FOOTER_NAMES.iter().any(is_whole_name) {
        Meaning::Footer
    } else if has(&["masthead"]) || matches!(words[..], ["header"] | ["main" | "top", "header"]) {
        // Nearly anything may have a "header", so that word counts only by itself.
        Meaning::Header
    } else if FOOT_NAMES.iter().any(is_whole_name) {
        Meaning::Foot
    } else if has(&["copyright", "copyrights"]) {
        Meaning::SmallPrint
    } else {
        Meaning::Nothing
    }
}

fn names_navigation(word: &str) -> bool {
    word.ends_with("nav")
        || NAVIGATION_WORDS.contains(&word)
        || NAVIGATION_STEMS.iter().any(|stem| has_stem(word, stem))
}

/// Whether the words name a cookie notice, as `cookie-banner`, `cookiebar` and `gdpr-banner` do. `cookies` and
/// `consent-form` do not, since they may name a topic.
fn names_notice(words: &[&str]) -> bool {
    let has = |known: &[&str]| words.iter().any(|word| known.contains(word));
    let is_compound = |word: &&str| {
        word.strip_prefix("cookie")
            .is_some_and(|rest| NOTICE_WORDS.contains(&rest))
    };
    has(&NOTICE_MAKERS)
        || words.iter().any(is_compound)
        || (has(&["cookie", "cookies"]) && has(&NOTICE_WORDS))
        || (has(&["consent", "gdpr"]) && has(&["banner", "bar"]))
}

fn has_stem(word: &str, stem: &str) -> bool {
    word.starts_with(stem) || word.ends_with(stem)
}

/// A quick test that most names fail, which spares them the full reading. Every name that has a meaning passes.
pub(super) fn may_have_a_meaning(name: &[u8]) -> bool {
    name.first_chunk::<4>()
        .is_some_and(|start| STARTS.contains(&start.map(|byte| byte | 0x20)))
        || FRAGMENT_SEARCH.is_in(name)
}

/// A name's words in lower case, with spaces between: `mainMenu__item-2` gives `main menu item`.
fn spaced(name: &[u8]) -> String {
    let mut words = String::with_capacity(name.len() + 4);
    let mut previous = b' ';
    for &byte in name {
        if byte.is_ascii_alphabetic() {
            let begins_word =
                !previous.is_ascii_alphabetic() || (previous.is_ascii_lowercase() && byte.is_ascii_uppercase());
            if begins_word && !words.is_empty() {
                words.push(' ');
            }
            words.push(char::from(byte.to_ascii_lowercase()));
        }
        previous = byte;
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_look_misses_no_word() {
        let others = [
            "nav",
            "footer",
            "header",
            "masthead",
            "copyright",
            "cookie-bar",
            "consent-bar",
            "gdpr-bar",
        ];
        let lists = [
            &NAVIGATION_STEMS[..],
            &NAVIGATION_WORDS,
            &FOOTER_NAMES,
            &FOOT_NAMES,
            &NOTICE_MAKERS,
            &others,
        ];
        for word in lists.concat() {
            assert!(meaning(word.to_uppercase().as_bytes()) > Meaning::Nothing, "{word}");
        }
    }
}
