//! Lines that change though their page does not: the date on which it was made, and the count of its readers.

use super::is_among;
use super::sentences::ends_as_a_sentence;
use super::words::plain_words;

/// A stamp is no longer than this, in bytes.
const MAX_STAMP_BYTES: usize = 160;
/// "Published on" may have this many words besides its date, and "This page was last edited on" may have twice as many.
const FEW_WORDS: usize = 4;

// Each list is of plain words, in the languages that are most often met.

/// Words that make a date the page's own, as in "Updated on".
const STAMP_WORDS: &str = "updated update modified edited changed revised reviewed published posted generated built retrieved \
    accessed today jour modifie modifiee modification publie publiee genere aktualisiert aktualisierung anderung geandert \
    bearbeitet veroffentlicht stand actualizado actualizada actualizacion modificado modificacion publicado aggiornato \
    aggiornamento modifica pubblicato atualizado atualizacao bijgewerkt gewijzigd uppdaterad opdateret oppdatert paivitetty \
    aktualizacja aktualizace guncelleme guncellendi ενημερωση обновлено обновление опубликовано оновлено تحديث التحديث \
    עודכנ עדכונ 更 업";
/// Words of the longer stamps, such as "This page was last edited on".
const LAST_WORDS: &str = "last page derniere dernier zuletzt letzte seite ultima ultimo pagina laatst 最";
const MONTHS_AND_DAYS: &str = "january february march april may june july august september october november december \
    monday tuesday wednesday thursday friday saturday sunday \
    janvier fevrier mars avril mai juin juillet aout septembre octobre novembre decembre \
    lundi mardi mercredi jeudi vendredi samedi dimanche \
    januar februar marz juni juli oktober dezember montag dienstag mittwoch donnerstag freitag samstag sonntag \
    enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre \
    lunes martes miercoles jueves viernes sabado domingo \
    gennaio febbraio aprile maggio giugno luglio settembre ottobre dicembre \
    janeiro fevereiro marco maio junho julho setembro outubro novembro dezembro januari februari maart mei augustus";
/// Words that stand between the parts of a date, or after them.
const LINKING_WORDS: &str = "am pm utc gmt cet cest at of de 年 月 日 년 월 일 г";
/// Words that make a span of time a date, as in "3 days ago".
const AGO_WORDS: &str = "ago y vor hace fa ha geleden назад 前";
const UNITS: &str = "second seconds minute minutes hour hours day days week weeks month months year years \
    heure heures jour jours semaine semaines mois an ans minuten stunde stunden tag tagen woche wochen monat monaten jahr \
    jahren minuto minutos hora horas dia dias semana semanas mes meses ano anos";
const COUNTER_WORDS: &str = "view views viewed seen visit visits visitors read reads like likes comment comments replies \
    share shares followers vue vues vu lu commentaire commentaires aufrufe kommentar kommentare vistas visitas comentarios";

/// Where a line stands on its page.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    InMainText,
    /// In the main text, but as its page's first or last line, where a header or a footer would.
    AtAnEnd,
    Aside,
}

/// If a line is a stamp or a counter, its words without the date or the count. Any other number in it stays.
pub(super) fn lasting_words(line: &str, standing: Standing) -> Option<String> {
    if line.len() > MAX_STAMP_BYTES {
        return None;
    }
    let plain = plain_words(line);
    let words: Vec<_> = plain.split_whitespace().collect();
    let has = |list: &str| words.iter().any(|word| is_among(list, word));
    let hints = DateHints {
        has_pairs: has_time_of_day(line) || line.contains('©'),
        says_ago: has(AGO_WORDS),
    };
    let mut rest = without_dates(&words, hints);
    let date_length = words.len() - rest.len();

    let is_counter = (has(COUNTER_WORDS) || words.len() == 1) && words.len() <= 2 * FEW_WORDS;
    if standing == Standing::Aside && is_counter && !ends_as_a_sentence(line) {
        rest.retain(|word| !is_number(word));
        // One comment becomes two comments.
        let singulars: Vec<_> = rest.iter().map(|word| word.trim_end_matches('s')).collect();
        return Some(singulars.join(" "));
    }

    let has_date_after_copyright = words.first() == Some(&"copyright") && rest.get(1) != words.get(1);
    let is_notice = line.contains('©') || has_date_after_copyright;
    let max_other_words = if has(LAST_WORDS) { 2 * FEW_WORDS } else { FEW_WORDS };
    let is_stamp = has(STAMP_WORDS) && rest.len() <= max_other_words;
    // In the main text, a date with little else may be a deadline.
    let is_bare_date =
        standing != Standing::InMainText && date_length > 1 && rest.len() <= FEW_WORDS && !ends_as_a_sentence(line);
    if date_length > 0 && (is_notice || is_stamp || is_bare_date) {
        Some(rest.join(" "))
    } else {
        None
    }
}

/// What a whole line shows about the dates in it.
#[derive(Clone, Copy)]
struct DateHints {
    /// Any two numbers in a row are a date or a time, as in `9:15` and `© 2019-24`.
    has_pairs: bool,
    /// A span such as "3 days" is a date.
    says_ago: bool,
}

/// The words without each run of numbers and names that is a date or a time.
fn without_dates<'a>(words: &[&'a str], hints: DateHints) -> Vec<&'a str> {
    let mut rest = Vec::new();
    let mut start = 0;
    while start < words.len() {
        let length = (start..words.len())
            .take_while(|&at| may_be_in_date(words, at, hints))
            .count();
        let run = &words[start..start + length.max(1)];
        if length == 0 || !is_date(run, hints) {
            rest.extend(run);
        }
        start += run.len();
    }
    rest
}

fn may_be_in_date(words: &[&str], at: usize, hints: DateHints) -> bool {
    let word = words[at];
    // In any language, the word between a day and a year is a month.
    let is_month = at > 0 && is_day(words[at - 1]) && words.get(at + 1).is_some_and(|next| is_year(next));
    is_number(word)
        || is_month_or_weekday(word)
        || is_month
        || (hints.says_ago && is_among(UNITS, word))
        || (at > 0 && is_among(LINKING_WORDS, word))
}

/// Whether a run of words, each of which may be in a date, is one.
fn is_date(run: &[&str], hints: DateHints) -> bool {
    let numbers = run.iter().filter(|word| is_number(word)).count();
    let years = run.iter().filter(|word| is_year(word)).count();
    let has_name = run
        .iter()
        .any(|word| !is_number(word) && !is_among(LINKING_WORDS, word));
    numbers > 0 && (has_name || years == numbers || numbers > 2 || (hints.has_pairs && numbers > 1))
}

fn is_number(word: &str) -> bool {
    word.starts_with(char::is_numeric)
}

fn is_day(word: &str) -> bool {
    is_number(word) && word.chars().filter(|character| character.is_numeric()).count() <= 2
}

/// A year from 1990 to 2099. In digits other than the Western ones, any four digits are a year.
fn is_year(word: &str) -> bool {
    let has_four_digits = word.chars().count() == 4 && word.chars().all(char::is_numeric);
    has_four_digits && word.parse().ok().is_none_or(|year: u32| (1990..2100).contains(&year))
}

/// The name may be cut to three or four letters.
fn is_month_or_weekday(word: &str) -> bool {
    MONTHS_AND_DAYS
        .split(' ')
        .any(|name| name == word || (matches!(word.len(), 3 | 4) && name.starts_with(word)))
}

fn has_time_of_day(line: &str) -> bool {
    line.as_bytes()
        .windows(4)
        .any(|signs| matches!(signs, [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9']))
}
