//! Ordinal numbers that are written with a full stop, as in `der 17. Versuch`.
//!
//! The same stop can end a sentence, as in `Es waren 17. Dann kam noch einer`. The words on each side tell which it is.

use whatlang::Lang;

use super::{first_word, is_among};

/// The articles and prepositions that come before an ordinal, in each language that writes it with a stop.
const LEADING_WORDS: &[(Lang, &str)] = &[
    (Lang::Ces, "k ke na o od po před při u v ve z ze během do"),
    (
        Lang::Dan,
        "den det de d. sin sit hans hendes deres vores hver under efter før",
    ),
    (
        Lang::Deu,
        "der die das dem den des am im vom zum zur beim ins ans ein eine einem einen einer eines sein seine seinem \
         seinen seiner seines ihr ihre ihrem ihren ihrer ihres mein meine meinem meinen meiner unser unsere unserem \
         unseren unserer jede jedem jeden jeder jedes diese diesem diesen dieser dieses dessen deren",
    ),
    (Lang::Est, ""),
    (Lang::Fin, ""),
    (Lang::Hrv, "u na od do o s sa za nakon prije tijekom"),
    (Lang::Hun, "a az"),
    (Lang::Lav, "no līdz par pēc kopš pirms"),
    (
        Lang::Nob,
        "den det de sin sitt hans hennes deres vår hver under etter før",
    ),
    (Lang::Pol, "w we na od do o po z ze przed podczas"),
    (Lang::Slk, "k ku na o od po pred pri v vo z zo počas do"),
    (Lang::Slv, "v na od do o ob po pred s z za med"),
    (Lang::Srp, "у на од до о с са за после пре током"),
    (Lang::Tur, ""),
];

/// Words with a capital that follow an ordinal, and do not begin a sentence.
const COUNTED_WORDS: &str = "Januar Jänner Februar Feber März Mai Juni Juli Oktober Dezember Jan Feb Mrz Apr Aug Sep \
    Sept Okt Nov Dez Jahrhundert Jahrhunderts Jh Weltkrieg Weltkriegs Weltkrieges Auflage Aufl Bundesliga Liga Klasse \
    Platz Stock Mal Quartal Halbjahr Lebensjahr Lebensjahres Geburtstag Jahrestag Spieltag Minute FC Verdenskrig Dünya";
/// The German months that are written the same in English.
const SHARED_MONTHS: &str = "April August September November";

/// The German words that come before the day of a date.
const BEFORE_A_DAY: &str = "am vom zum dem den der";
/// A word with a stop that is no longer than this, in bytes, may be an abbreviation.
const ABBREVIATION_BYTES: usize = 5;

/// Words that begin a sentence, and that no ordinal counts. They are in the order of the languages above.
const OPENING_WORDS: &str = "A Ale To Ten Ta Je V Na Pak Potom \
    Den Det De Der Han Hun Vi Jeg Men I Derefter \
    Die Das Dem Des Ein Eine Er Sie Es Wir Ich Ihr Du Man Dies Diese Dieser Dieses Dann Danach Da Dort Dabei Damit \
    Daher Deshalb Doch Aber Und Oder Auch Als Wenn Wer Was Wie Warum Im In Am An Auf Aus Bei Mit Nach Von Vor Zu Für \
    Seit Nun Jetzt So Hier Heute Bitte Alle Nur Noch Außerdem \
    U Ali Zatim Az Ez Tas Deretter W Potem У То Али Bu O Şu Ama Ancak Sonra Bir";

/// A number after one of these is a label, even in Turkish.
const TURKISH_LABELS: &str = "madde sayfa bölüm no numara sayı tablo şekil";
/// These join two ordinals, as in `am 1. und 2. Parteitag`.
const JOINING_WORDS: &str = "und oder bis og eller til a až i do ja és in un ve и до - –";
/// Common in German, and rare in other languages.
const GERMAN_WORDS: &str = "der dem das und ist nicht wir für sich eine einen mit wird wurde auf im vom zum zur schon";

/// Recognises the ordinals in one block of text.
pub(super) struct Ordinals {
    language: Lang,
    /// `None` if the language writes no ordinal with a stop.
    leading_words: Option<&'static str>,
}

impl Ordinals {
    /// A short page's language is often unknown or wrong, so German is recognised from the block itself, by two
    /// different common words. German matters most: its nouns have capitals, so each of its ordinals looks like the end
    /// of a sentence.
    pub fn new(block: &str, language: Lang) -> Self {
        let mut words = block.split(' ').filter(|word| is_among(GERMAN_WORDS, word));
        let first = words.next();
        let is_german = words.any(|word| Some(word) != first);
        let language = if is_german { Lang::Deu } else { language };
        let leading_words = LEADING_WORDS
            .iter()
            .find(|(known, _)| *known == language)
            .map(|(_, words)| *words);
        Self {
            language,
            leading_words,
        }
    }

    /// Whether the stop between `before` and `after` is that of an ordinal or a date, inside a sentence.
    pub fn has_stop(&self, before: &str, after: &str) -> bool {
        let mut words = before.rsplit(char::is_whitespace);
        let number = without_leading_punctuation(words.next().unwrap_or_default());
        let previous = words.next().unwrap_or_default();
        let next = first_word(after);
        if !is_number(number) || !after.starts_with(char::is_whitespace) {
            return false;
        }

        // No sentence begins with a word in lower case. That holds in any language, even an unknown one.
        if !next.is_empty() && next.chars().all(char::is_lowercase) {
            return true;
        }
        if is_date(previous, number, after) || self.is_certain(before, after) {
            return true;
        }
        if self.leading_words.is_none() || !could_count(number, next) {
            return false;
        }

        // No sentence is a number alone, and a Turkish one ends in its verb.
        let begins_sentence =
            previous.is_empty() || (previous.ends_with(['.', '!', '?']) && previous.len() > ABBREVIATION_BYTES);
        let is_label = previous.ends_with([':', '.']) || is_among(TURKISH_LABELS, &previous.to_lowercase());
        begins_sentence || (self.language == Lang::Tur && !is_label)
    }

    /// Whether the words around the stop leave no doubt that it is an ordinal's.
    /// The number then begins no item of a list.
    pub fn is_certain(&self, before: &str, after: &str) -> bool {
        let mut words = before.rsplit(char::is_whitespace);
        let number = without_leading_punctuation(words.next().unwrap_or_default());
        let previous = words.next().unwrap_or_default().trim_start_matches('(').to_lowercase();
        let earlier = words.next().unwrap_or_default();
        let next = first_word(after);
        if !is_number(number) || !could_count(number, next) {
            return false;
        }

        if is_among(SHARED_MONTHS, next) {
            return self.language == Lang::Deu || is_among(BEFORE_A_DAY, &previous);
        }
        let Some(leading_words) = self.leading_words else {
            // `Jan` and `Mai` are people too.
            return is_among(COUNTED_WORDS, next) && (next.len() > 3 || is_among(BEFORE_A_DAY, &previous));
        };
        if is_among(COUNTED_WORDS, next) && (self.language == Lang::Deu || next != "Jan") {
            return true;
        }
        if is_among(JOINING_WORDS, &previous) && earlier.strip_suffix('.').is_some_and(is_number) {
            return true;
        }
        // In `z 10 na 17.`, both numbers are amounts.
        is_among(leading_words, &previous) && (self.language == Lang::Deu || !is_digits(earlier, 1..=3))
    }
}

/// Whether a number could be an ordinal before this word. A year cannot, and no ordinal comes before a word that opens
/// a sentence, such as an article or a pronoun.
fn could_count(number: &str, next: &str) -> bool {
    !is_digits(number, 4..=4) && next.starts_with(char::is_alphabetic) && !is_among(OPENING_WORDS, next)
}

/// Whether the stop is inside a date such as `3. 6. 2024` or `2024. 06. 03.`
fn is_date(previous: &str, number: &str, after: &str) -> bool {
    let mut following = after.split_whitespace();
    let next = following.next().unwrap_or_default();
    let is_part = |word: &str| word.strip_suffix('.').is_some_and(|digits| is_digits(digits, 1..=2));
    if is_year(number) {
        let day = following.next().unwrap_or_default();
        return is_part(next) && day.starts_with(|character: char| character.is_ascii_digit());
    }
    is_digits(number, 1..=2) && (is_part(next) || (is_part(previous) && is_year(next)))
}

/// Digits, a Roman numeral, or a range such as `3.–5`.
fn is_number(word: &str) -> bool {
    let last = word.rsplit(['–', '-', '/']).next().unwrap_or_default();
    is_digits(last, 1..=4) || (!word.is_empty() && word.chars().all(|letter| "IVX".contains(letter)))
}

/// Four digits, which punctuation may follow.
fn is_year(word: &str) -> bool {
    let digits = word.trim_end_matches(|character: char| character.is_ascii_punctuation());
    is_digits(digits, 4..=4)
}

fn is_digits(word: &str, lengths: std::ops::RangeInclusive<usize>) -> bool {
    lengths.contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_digit())
}

fn without_leading_punctuation(word: &str) -> &str {
    word.trim_start_matches(|character: char| !character.is_alphanumeric())
}
