//! Abbreviations that lead to a number or a reference, as in `Fig. 3` and `Lee et al. [2004]`.

use super::{first_word, is_among};

/// A reference in brackets has at most this many characters.
const MAX_REFERENCE_LENGTH: usize = 100;
const YEAR_DIGITS: usize = 4;

/// A number follows these. They are in lower case.
const LABELS: &str = "abb abs anm approx arts bd br ca cap cf ch chap čl eq eqs figs kap lk n° núm nos nr odst p pág \
    para paras pkt pp pt ref refs rn rys s sect sek sid ss st stk str suppl tbl ust vgl vol vols ziff гл рис ст стр";
/// These are words too, so they are labels only with a capital or after a bracket.
const AMBIGUOUS_LABELS: &str = "app art ex fig no sec tab";
/// A reference in brackets follows these.
const CITING_WORDS: &str = "al cf cit e.g eq eqs i.e ibid ref refs vgl viz";

/// Whether the stop between `before` and `after` is that of such an abbreviation, inside a sentence.
pub(super) fn has_stop(before: &str, after: &str) -> bool {
    let word = before.rsplit(char::is_whitespace).next().unwrap_or_default();
    let after = after.trim_start();
    if after.starts_with(['[', '(']) {
        return leads_to_reference(word, after);
    }

    let next = first_word(after);
    // `S2` and `IV` number things as well, but `I` is more often a word.
    let is_roman = next.len() > 1 && next.chars().all(|letter| "IVX".contains(letter));
    let has_digit = next.chars().take(2).any(|character| character.is_ascii_digit());
    if !(has_digit || is_roman || after.starts_with('§')) {
        return false;
    }
    if word == "al" {
        // After `et al.`, only a year goes on with the sentence.
        return next.len() >= YEAR_DIGITS && next.starts_with(['1', '2']);
    }
    // After a number, `s` and `p` are units.
    let follows_number = before[..before.len() - word.len()]
        .trim_end()
        .ends_with(|character: char| character.is_ascii_digit());
    is_label(word) && !(word.len() == 1 && follows_number)
}

/// Whether a number after this word, which has lost its stop, refers to something.
pub(super) fn is_label(word: &str) -> bool {
    let name = bare(word);
    is_among(LABELS, &name) || (is_among(AMBIGUOUS_LABELS, &name) && word != name)
}

/// Whether the word before a stop leads to the reference in brackets with which `after` begins.
fn leads_to_reference(word: &str, after: &str) -> bool {
    let name = bare(word);
    if name != "al" && name != "ibid" && name != "cit" {
        return is_among(CITING_WORDS, &name) || (word.len() > 2 && is_label(word));
    }
    // These can end a sentence, and then a note or a new sentence in brackets may follow.
    let mut characters = after.char_indices().take(MAX_REFERENCE_LENGTH);
    let Some((end, _)) = characters.find(|(_, character)| matches!(character, ']' | ')')) else {
        return false;
    };
    let is_year = after[1..end].bytes().take_while(u8::is_ascii_digit).count() >= YEAR_DIGITS;
    let opens_sentence = after[end + 1..].trim_start().starts_with(char::is_uppercase);
    is_year || !(opens_sentence || after[..end].ends_with('.'))
}

/// The word in lower case, without any bracket before it.
fn bare(word: &str) -> String {
    word.trim_start_matches(['(', '[']).to_lowercase()
}
