//! Lines that tell when a page was made, and change though the page does not.

use super::words::plain_words;

/// A stamp is no longer than this, in bytes.
const LONGEST: usize = 160;

/// How the words begin that make a date that of the page itself.
#[rustfmt::skip]
const STAMP_STEMS: [&str; 24] = [
    "actualiz", "aggiorn", "aktualis", "atualiz", "bijgewerkt", "copyright", "edited", "generat", "genere", "geandert",
    "jour", "modifi", "posted", "publi", "retrieved", "reviewed", "revised", "stand", "today", "updat", "veroffentlicht",
    "обновл", "опублик", "更",
];

/// Months and days in English, French, German, Spanish, Italian, Portuguese, Dutch and Russian, as plain words.
const NAMES: &str = "january february march april may june july august september october november december \
    monday tuesday wednesday thursday friday saturday sunday \
    janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre \
    lundi mardi mercredi jeudi vendredi samedi dimanche \
    januar februar marz juni juli oktober dezember montag dienstag mittwoch donnerstag freitag samstag sonntag \
    enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre \
    lunes martes miercoles jueves viernes sabado domingo \
    gennaio febbraio aprile maggio giugno luglio settembre ottobre dicembre lunedi martedi mercoledi giovedi venerdi \
    janeiro fevereiro marco maio junho julho setembro outubro novembro dezembro \
    januari februari maart mei augustus \
    января февраля марта апреля мая июня июля августа сентября октября ноября декабря";

/// What else a date or a time is written with.
const DATE_WORDS: [&str; 17] =
    ["am", "pm", "utc", "gmt", "cet", "cest", "at", "of", "de", "le", "年", "月", "日", "년", "월", "일", "г"];

/// Whether a block could be a footer's line, which unlike a sentence has no full stop.
pub(super) fn is_a_line(block: &str) -> bool {
    block.len() <= LONGEST && !block.ends_with(['.', '!', '?', '。']) && has_a_date(block, &plain_words(block))
}

/// If a sentence is a stamp, its words other than the date. In a page's margin, so is any line with numbers, such as a
/// count of readers.
pub(super) fn without_date(sentence: &str, is_marginal: bool) -> Option<String> {
    if sentence.len() > LONGEST {
        return None;
    }
    let words = plain_words(sentence);
    let rest: Vec<_> = words.split_whitespace().filter(|word| !is_part_of_a_date(word)).collect();
    let says_so =
        sentence.contains('©') || rest.iter().any(|word| STAMP_STEMS.iter().any(|stem| word.starts_with(stem)));
    let is_stamp = match rest[..] {
        _ if says_so => has_a_date(sentence, &words),
        // A number by itself may be a price in a table.
        [] => has_a_date(sentence, &words) && words.split_whitespace().count() > 2,
        _ => is_marginal && !sentence.ends_with(['.', '!', '?', '。']),
    };
    is_stamp.then(|| rest.join(" "))
}

/// A year, or a time of day.
fn has_a_date(text: &str, words: &str) -> bool {
    let is_year = |word: &str| word.len() == 4 && word.parse().is_ok_and(|year: u32| (1990..2100).contains(&year));
    let is_time = |signs: &[u8]| matches!(signs, [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9']);
    words.split(' ').any(is_year) || text.as_bytes().windows(4).any(is_time)
}

fn is_part_of_a_date(word: &str) -> bool {
    let is_name = |name: &str| name == word || (matches!(word.len(), 3 | 4) && name.starts_with(word));
    word.starts_with(char::is_numeric) || DATE_WORDS.contains(&word) || NAMES.split(' ').any(is_name)
}
