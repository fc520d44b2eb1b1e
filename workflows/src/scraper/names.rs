//! The names of files, and other names made from text.

use std::fmt::Write;

use chrono::{DateTime, NaiveDateTime};

use crate::topics::ids::digest;

/// Two names and a stamp must fit in the 255 bytes of a file's name.
const MAX_BYTES: usize = 100;
const STAMP: &str = "%m_%d_%y_%H_%M";
const STAMP_BYTES: usize = "06_15_23_14_56".len();

/// What ends a name that had to be cut: a tilde, and a digest of the whole name in hexadecimal.
const DIGEST_BYTES: usize = 1 + 16;

/// An area's or a site's name as a part of a file's name. What some system does not allow there is
/// percent-escaped.
pub(super) fn escaped(name: &str) -> String {
    let is_device = is_windows_device(name);
    let mut safe = String::new();
    for (position, letter) in name.char_indices() {
        let is_at_end = position == 0 || position + 1 == name.len();
        if letter.is_ascii_control()
            || "%<>:\"/\\|?*".contains(letter)
            || (is_at_end && ". ".contains(letter))
            || (position == 0 && is_device)
        {
            let _ = write!(safe, "%{:02X}", letter as u32);
        } else {
            safe.push(letter);
        }
    }
    if safe.len() > MAX_BYTES {
        safe.truncate(safe.floor_char_boundary(MAX_BYTES - DIGEST_BYTES));
        let _ = write!(safe, "~{:016x}", digest([name]));
    }
    safe
}

/// Windows keeps names such as `con` and `com1` for its devices, whatever their extension.
fn is_windows_device(name: &str) -> bool {
    let stem = name
        .split('.')
        .next()
        .unwrap_or_default()
        .trim_end()
        .to_ascii_uppercase();
    matches!(
        stem.as_bytes(),
        b"CON" | b"PRN" | b"AUX" | b"NUL" | [b'C', b'O', b'M', b'0'..=b'9'] | [b'L', b'P', b'T', b'0'..=b'9']
    )
}

pub(super) fn unescaped(name: &str) -> String {
    percent_encoding::percent_decode_str(name)
        .decode_utf8_lossy()
        .into_owned()
}

/// `AREA_SITE_MM_DD_YY_HH_MM.json`, in UTC.
pub(super) fn run_file_name(area: &str, site: &str, time: i64) -> String {
    format!(
        "{}_{}_{}.json",
        escaped(area),
        escaped(site),
        DateTime::from_timestamp_millis(time).unwrap_or_default().format(STAMP)
    )
}

/// What comes before the stamp in a file's name, and the stamp's time.
pub(super) fn split_stamp(stem: &str) -> (&str, Option<i64>) {
    if let Some(start) = stem.len().checked_sub(STAMP_BYTES)
        && let Some((before, stamp)) = stem.split_at_checked(start)
        && let Some(before) = before.strip_suffix('_')
        && let Ok(time) = NaiveDateTime::parse_from_str(stamp, STAMP)
    {
        return (before, Some(time.and_utc().timestamp_millis()));
    }
    (stem, None)
}

/// The area in `AREA_SITE`. The original scraper writes a site's dots as underscores.
pub(super) fn area_before(site: &str, area_and_site: &str) -> String {
    let before = |site: String| area_and_site.strip_suffix(&site)?.strip_suffix('_');
    let area = [escaped(site), site.replace('.', "_")].into_iter().find_map(before);
    unescaped(area.unwrap_or_else(|| area_and_site.split('_').next().unwrap_or(area_and_site)))
}

/// The area and the site under which the original scraper stores a site's text: the first two words of
/// `AREA_SITE`.
pub(super) fn original_scraper_names(area: &str, site: &str) -> (String, String) {
    let area_and_site = format!("{area}_{}", site.replace('.', "_"));
    let mut words = area_and_site.split('_').map(String::from);
    (words.next().unwrap_or_default(), words.next().unwrap_or_default())
}

/// The one URL by which a page is known. A text that is no URL stays as it is.
pub(super) fn identity(url: &str) -> String {
    linkweave_pages::page_address(url).map_or_else(|_| url.to_owned(), String::from)
}
