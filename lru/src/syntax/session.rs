//! Session ids, which servers write into URLs for visitors that they do not yet know by a cookie.

use std::borrow::Cow;
use std::cell::LazyCell;

use super::names::Names;
use super::parts::pieces;
use super::query::{Parameter, parameters};

/// The length of an MD5 hash in hexadecimal, which many servers use as an id.
const HASH_LENGTH: usize = 32;
const ASP_NET_ID_LENGTH: usize = 24;

/// Names that always mean a session id.
#[rustfmt::skip]
static SESSION_NAMES: Names = Names::new(&[
    "jsessionid*", "phpsessid", "phpsessionid", "aspsessionid*", "asp.net_sessionid", "cftoken", "cgisessid", "oscsid",
    "zenid", "xtcsid", "modsid", "force_sid", "fe_typo_user", "moodlesession", "cakephp", "ci_session", "bv_sessionid",
]);

/// Names that may as well be a story's id, a search or a session of parliament.
static DOUBTFUL_NAMES: Names = Names::new(&[
    "sid",
    "_sid",
    "sess",
    "sessid",
    "session",
    "sessionid",
    "session_id",
    "session-id",
    "sessionkey",
    "sesskey",
]);

/// A query without its session ids, which may stand between `&` or, as in some forums, between `;`.
pub(crate) fn query_without_session_id(query: &str) -> Cow<'_, str> {
    // The search is made once at most, because a query may have thousands of `cfid` parameters.
    let has_cftoken = LazyCell::new(|| {
        query
            .split(['&', ';'])
            .any(|piece| Parameter(piece).name().eq_ignore_ascii_case(b"cftoken"))
    });
    let is_session = |piece: &str| is_session_id(Parameter(piece), || *has_cftoken) && piece.contains('=');
    if !parameters(query).any(|parameter| pieces(parameter.unescaped(), b';').any(is_session)) {
        return Cow::Borrowed(query);
    }

    let mut kept = Vec::new();
    for parameter in parameters(query) {
        let pieces: Vec<_> = parameter
            .unescaped()
            .split(';')
            .filter(|piece| !is_session(piece))
            .collect();
        if pieces.iter().any(|piece| !piece.is_empty()) {
            kept.push(pieces.join(";"));
        }
    }
    Cow::Owned(kept.join("&"))
}

fn is_session_id(parameter: Parameter<'_>, has_cftoken: impl FnOnce() -> bool) -> bool {
    let name = parameter.name();
    if name.eq_ignore_ascii_case(b"cfid") {
        // ColdFusion's id is a plain number, and always comes with its token.
        return has_cftoken();
    }
    if *name == *b"s" {
        // vBulletin calls its id `s`. Elsewhere that is a search, so only the id's exact form counts.
        let value = parameter.value();
        return value.len() == HASH_LENGTH && is_hexadecimal(&value);
    }
    SESSION_NAMES.has(&name) || (DOUBTFUL_NAMES.has(&name) && is_random_token(&parameter.value()))
}

/// A path without Java's `;jsessionid=…` and ASP.NET's `/(S(…))`.
pub(crate) fn without_session_id(path: &str) -> Cow<'_, str> {
    if !may_hold_session_id(path) {
        return Cow::Borrowed(path);
    }

    let mut kept = String::new();
    for segment in path.split('/').skip(1) {
        if is_cookieless_segment(segment) {
            continue;
        }
        let mut pieces = segment.split(';');
        kept.extend(["/", pieces.next().unwrap_or_default()]);
        for piece in pieces {
            if !(piece.contains('=') && is_session_id(Parameter(piece), || false)) {
                kept.extend([";", piece]);
            }
        }
    }
    if kept.is_empty() {
        kept.push('/');
    }

    if kept == path {
        Cow::Borrowed(path)
    } else {
        Cow::Owned(kept)
    }
}

#[inline]
pub(crate) fn may_hold_session_id(path: &str) -> bool {
    memchr::memchr2(b';', b'(', path.as_bytes()).is_some()
}

/// Whether a segment is ASP.NET's `(S(lit3py55t21z5v55vlm25s55))`. It may have other marks too, such as `X(1)`.
fn is_cookieless_segment(segment: &str) -> bool {
    let Some(marks) = segment.strip_prefix('(').and_then(|inner| inner.strip_suffix("))")) else {
        return false;
    };
    marks
        .split(')')
        .any(|mark| mark.strip_prefix("S(").is_some_and(|id| id.len() == ASP_NET_ID_LENGTH))
}

fn is_hexadecimal(value: &[u8]) -> bool {
    value.iter().all(u8::is_ascii_hexdigit)
}

/// Whether a value is long, and is neither a number, a date nor words.
fn is_random_token(value: &[u8]) -> bool {
    const SHORTEST_HEXADECIMAL: usize = 16;
    // The shortest that PHP makes. Survey sites have shorter random ids, under the name `sid`, that choose the page.
    const SHORTEST: usize = 22;
    const FEWEST_CHANGES: usize = 4;

    if is_hexadecimal(value) {
        let has_letter = value.iter().any(u8::is_ascii_alphabetic);
        return value.len() >= HASH_LENGTH || (value.len() >= SHORTEST_HEXADECIMAL && has_letter);
    }
    if value.len() < SHORTEST || is_mostly_capitalised_words(value) {
        return false;
    }

    // Words and numbers seldom change between letters and digits, or from lower to upper case, with no sign between.
    let mut changes = 0;
    for pair in value.windows(2) {
        let is_one_word = pair[0].is_ascii_alphanumeric() && pair[1].is_ascii_alphanumeric();
        let changes_kind = pair[0].is_ascii_digit() != pair[1].is_ascii_digit();
        let changes_case = pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
        if is_one_word && (changes_kind || changes_case) {
            changes += 1;
        }
    }
    changes >= FEWEST_CHANGES && value.iter().all(u8::is_ascii_graphic)
}

/// Whether over two thirds of a value is capitalised words, as in `AnnualReport2023Part1Final`.
fn is_mostly_capitalised_words(value: &[u8]) -> bool {
    const SHORTEST_WORD: usize = 4;

    let mut bytes_in_words = 0;
    for (at, byte) in value.iter().enumerate() {
        if !byte.is_ascii_uppercase() {
            continue;
        }
        let length = 1 + value[at + 1..]
            .iter()
            .take_while(|byte| byte.is_ascii_lowercase())
            .count();
        if length >= SHORTEST_WORD {
            bytes_in_words += length;
        }
    }
    3 * bytes_in_words > 2 * value.len()
}
