//! The small words that Arabic, Hebrew and Amharic write as part of the next word.

/// A stem shorter than this would turn into another word with most single letters before it.
const SHORT_STEM: usize = 3;

const ARABIC_ARTICLE: &str = "ال";
const HEBREW_ARTICLE: &str = "ה";

/// The ways in which a folded word or phrase may stand in a text. The first is as it is given.
pub(super) fn spellings(phrase: &str) -> Vec<String> {
    let (first, rest) = phrase.split_at(phrase.find(' ').unwrap_or(phrase.len()));
    let (beginnings, article) = match first.chars().next() {
        Some('\u{621}'..='\u{6d3}') => (arabic(first), ARABIC_ARTICLE),
        Some('\u{5d0}'..='\u{5ea}') => (hebrew(first), HEBREW_ARTICLE),
        Some('\u{1200}'..='\u{135a}') => (joined(&["", "የ", "በ", "ለ", "ከ", "ስለ", "እንደ", "ወደ"], &[first]), ""),
        _ => return vec![phrase.to_owned()],
    };
    // A noun with an adjective has the article on both, and a compound on its last word.
    let mut endings = vec![rest.to_owned(), rest.replace(' ', &format!(" {article}"))];
    if let Some((middle, last)) = rest.rsplit_once(' ') {
        endings.push(format!("{middle} {article}{last}"));
    }
    endings.dedup();
    joined(&beginnings, &endings)
}

/// "And" or "so", then "in", "like" or "for", then "the".
fn arabic(word: &str) -> Vec<String> {
    let bare = word.strip_prefix(ARABIC_ARTICLE).filter(|bare| !bare.is_empty());
    // "For" swallows the article's first letter.
    let with_article = joined(&["ال", "بال", "كال", "لل"], &[bare.unwrap_or(word)]);
    let conjunctions = ["", "و", "ف"];
    let mut forms = match bare {
        Some(_) => Vec::new(),
        None if word.chars().count() < SHORT_STEM => vec![word.to_owned()],
        None => joined(&conjunctions, &joined(&["", "ب", "ك", "ل"], &[word])),
    };
    forms.extend(joined(&conjunctions, &with_article));
    if bare.is_some() {
        // It may only look like the article, as at the start of التزام.
        forms.extend(joined(&conjunctions, &joined(&["ل", "ال", "بال", "لل"], &[word])));
    }
    forms
}

/// "And", then "that" or "when", then "the", "in", "like", "to" or "from".
fn hebrew(word: &str) -> Vec<String> {
    if word.chars().count() < SHORT_STEM {
        return joined(&["", "ה", "וה"], &[word]);
    }
    let mut forms = joined(&["", "ה", "ב", "כ", "ל", "מ", "מה"], &[word]);
    forms = joined(&["", "ש", "כש"], &forms);
    joined(&["", "ו"], &forms)
}

/// Each beginning with each ending.
fn joined(beginnings: &[impl AsRef<str>], endings: &[impl AsRef<str>]) -> Vec<String> {
    let mut all = Vec::new();
    for beginning in beginnings {
        for ending in endings {
            all.push([beginning.as_ref(), ending.as_ref()].concat());
        }
    }
    all
}
