//! The small words that Arabic, Hebrew and Amharic write as part of the next word.

/// A stem with fewer letters than this takes only the article. Most other prefixes would turn it into another word.
const SHORT_STEM: usize = 3;

const ARABIC_ARTICLE: &str = "ال";
const HEBREW_ARTICLE: &str = "ה";
const AMHARIC_PREFIXES: [&str; 8] = ["", "የ", "በ", "ለ", "ከ", "ስለ", "እንደ", "ወደ"];

/// The ways in which a folded word or phrase may stand in a text. The first is as it is given.
pub(super) fn spellings(phrase: &str) -> Vec<String> {
    let (first, rest) = phrase.split_at(phrase.find(' ').unwrap_or(phrase.len()));
    let (beginnings, article) = match first.chars().next() {
        Some('\u{621}'..='\u{6d3}') => (arabic(first), ARABIC_ARTICLE),
        Some('\u{5d0}'..='\u{5ea}') => (hebrew(first), HEBREW_ARTICLE),
        Some('\u{1200}'..='\u{135a}') => (combinations(&AMHARIC_PREFIXES, &[first]), ""),
        _ => return vec![phrase.to_owned()],
    };
    // A noun with an adjective has the article on both, and a compound on its last word.
    let mut endings = vec![rest.to_owned(), rest.replace(' ', &format!(" {article}"))];
    if let Some((middle, last)) = rest.rsplit_once(' ') {
        endings.push(format!("{middle} {article}{last}"));
    }
    endings.dedup();
    combinations(&beginnings, &endings)
}

/// An Arabic word with each series of prefixes: "and" or "so", then "in", "like" or "for", then "the".
fn arabic(word: &str) -> Vec<String> {
    let bare = word.strip_prefix(ARABIC_ARTICLE).filter(|bare| !bare.is_empty());
    // "For" swallows the article's first letter.
    let with_article = combinations(&["ال", "بال", "كال", "لل"], &[bare.unwrap_or(word)]);
    let conjunctions = ["", "و", "ف"];
    let mut forms = match bare {
        Some(_) => Vec::new(),
        None if word.chars().count() < SHORT_STEM => vec![word.to_owned()],
        None => combinations(&conjunctions, &combinations(&["", "ب", "ك", "ل"], &[word])),
    };
    forms.extend(combinations(&conjunctions, &with_article));
    if bare.is_some() {
        // It may only look like the article, as at the start of التزام.
        forms.extend(combinations(
            &conjunctions,
            &combinations(&["ل", "ال", "بال", "لل"], &[word]),
        ));
    }
    forms
}

/// A Hebrew word with each series of prefixes: "and", then "that" or "when", then "the", "in", "like", "to" or "from".
fn hebrew(word: &str) -> Vec<String> {
    if word.chars().count() < SHORT_STEM {
        return combinations(&["", "ה", "וה"], &[word]);
    }
    let mut forms = combinations(&["", "ה", "ב", "כ", "ל", "מ", "מה"], &[word]);
    forms = combinations(&["", "ש", "כש"], &forms);
    combinations(&["", "ו"], &forms)
}

/// Each beginning with each ending.
fn combinations(beginnings: &[impl AsRef<str>], endings: &[impl AsRef<str>]) -> Vec<String> {
    let mut all = Vec::new();
    for beginning in beginnings {
        for ending in endings {
            all.push([beginning.as_ref(), ending.as_ref()].concat());
        }
    }
    all
}
