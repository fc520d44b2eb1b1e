//! Lines that change though their page does not: the date on which it was made, and the count of its readers.

use super::sentences::ends_as_a_sentence;
use super::words::plain_words;

/// A stamp is no longer than this, in bytes.
const LONGEST: usize = 160;
/// "Published on" may have this many words besides its date, and "This page was last edited on" may have twice as many.
const FEW_WORDS: usize = 4;

// Each list is of plain words, in the languages that are most often met.

/// They make a date that of the page itself.
const STAMP_WORDS: &str = "updated update modified edited changed revised reviewed published posted generated built retrieved \
    accessed today jour modifie modifiee modification publie publiee genere aktualisiert aktualisierung anderung geandert \
    bearbeitet veroffentlicht stand actualizado actualizada actualizacion modificado modificacion publicado aggiornato \
    aggiornamento modifica pubblicato atualizado atualizacao bijgewerkt gewijzigd uppdaterad opdateret oppdatert paivitetty \
    aktualizacja aktualizace guncelleme guncellendi ενημερωση обновлено обновление опубликовано оновлено تحديث التحديث \
    עודכנ עדכונ 更 업";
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
/// They stand between the parts of a date, or after them.
const JOINTS: &str = "am pm utc gmt cet cest at of de 年 月 日 년 월 일 г";
/// They make a span of time a date, as in "3 days ago".
const AGO_WORDS: &str = "ago y vor hace fa ha geleden назад 前";
const UNITS: &str = "second seconds minute minutes hour hours day days week weeks month months year years \
    heure heures jour jours semaine semaines mois an ans minuten stunde stunden tag tagen woche wochen monat monaten jahr \
    jahren minuto minutos hora horas dia dias semana semanas mes meses ano anos";
const COUNTER_WORDS: &str = "view views viewed seen visit visits visitors read reads like likes comment comments replies \
    share shares followers vue vues vu lu commentaire commentaires aufrufe kommentar kommentare vistas visitas comentarios";

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// Where a line stands on its page.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    InMainText,
    /// In the main text, but as its page's first or last line, where a header or a footer would.
    AtAnEnd,
    Aside,
}

/// If a line is a stamp or a counter, its words less what is bound to change. Any other number in it stays.
pub(super) fn lasting_words(line: &str, standing: Standing) -> Option<String> {
    if line.len() > LONGEST {
        return None;
    }
    let plain = plain_words(line);
    let words: Vec<_> = plain.split_whitespace().collect();
    let has = |list: &str| words.iter().any(|word| is_among(list, word));
    let mut rest = without_dates(&words, has_time_of_day(line) || line.contains('©'), has(AGO_WORDS));
    let date_length = words.len() - rest.len();

    let is_counter = (has(COUNTER_WORDS) || words.len() == 1) && words.len() <= 2 * FEW_WORDS;
    if standing == Standing::Aside && is_counter && !ends_as_a_sentence(line) {
        rest.retain(|word| !is_number(word));
        // One comment becomes two comments.
        return Some(
            rest.iter()
                .map(|word| word.trim_end_matches('s'))
                .collect::<Vec<_>>()
                .join(" "),
        );
    }
    let is_notice = line.contains('©') || (words.first() == Some(&"copyright") && rest.get(1) != words.get(1));
    let is_stamp = has(STAMP_WORDS) && rest.len() <= if has(LAST_WORDS) { 2 * FEW_WORDS } else { FEW_WORDS };
    // In the main text, a date with little else may be a deadline.
    let is_bare_date =
        standing != Standing::InMainText && date_length > 1 && rest.len() <= FEW_WORDS && !ends_as_a_sentence(line);
    (date_length > 0 && (is_notice || is_stamp || is_bare_date)).then(|| rest.join(" "))
}

/// Leaves out each run of numbers and names that is a date or a time. With `takes_pairs`, any two numbers are one, as in
/// `9:15` and `2019-24`.
fn without_dates<'a>(words: &[&'a str], takes_pairs: bool, says_ago: bool) -> Vec<&'a str> {
    let is_unit = |word: &str| says_ago && is_among(UNITS, word);
    let may_be_in_date = |&at: &usize| {
        let word = words[at];
        // Between a day and a year stands a month, in any language.
        let is_month = at > 0 && is_day(words[at - 1]) && words.get(at + 1).is_some_and(|next| is_year(next));
        is_number(word) || is_name(word) || is_month || is_unit(word) || (at > 0 && is_among(JOINTS, word))
    };
    let positions: Vec<_> = (0..words.len()).collect();
    let mut rest = Vec::new();
    for run in positions.chunk_by(|a, b| may_be_in_date(a) == may_be_in_date(b)) {
        let is_candidate = may_be_in_date(&run[0]);
        let run = &words[run[0]..run[0] + run.len()];
        let numbers = run.iter().filter(|word| is_number(word)).count();
        let years = run.iter().filter(|word| is_year(word)).count();
        let has_name = run.iter().any(|word| !is_number(word) && !is_among(JOINTS, word));
        let is_date = is_candidate
            && numbers > 0
            && (has_name || years == numbers || numbers > 2 || (takes_pairs && numbers > 1));
        if !is_date {
            rest.extend(run);
        }
    }
    rest
}

fn is_number(word: &str) -> bool {
    word.starts_with(char::is_numeric)
}

fn is_day(word: &str) -> bool {
    is_number(word) && word.chars().filter(|sign| sign.is_numeric()).count() <= 2
}

/// In digits other than the Western ones, any four will do.
fn is_year(word: &str) -> bool {
    let has_four_digits = word.chars().count() == 4 && word.chars().all(char::is_numeric);
    has_four_digits && word.parse().ok().is_none_or(|year: u32| (1990..2100).contains(&year))
}

/// That of a month or a day, which may be cut short.
fn is_name(word: &str) -> bool {
    MONTHS_AND_DAYS
        .split(' ')
        .any(|name| name == word || (matches!(word.len(), 3 | 4) && name.starts_with(word)))
}

fn has_time_of_day(line: &str) -> bool {
    line.as_bytes()
        .windows(4)
        .any(|signs| matches!(signs, [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9']))
}
