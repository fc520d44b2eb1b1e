//! The names of files, and other names made from text.

use std::fmt::Write;

use chrono::{DateTime, NaiveDateTime};

use crate::topics::ids::digest;

/// Two names and a stamp must fit in the 255 bytes of a file's name.
const MAX_BYTES: usize = 100;
const STAMP: &str = "%m_%d_%y_%H_%M";
const STAMP_BYTES: usize = "06_15_23_14_56".len();

/// An area's or a site's name as part of a file's, on any system. What that cannot hold is percent-escaped.
pub(super) fn escaped(name: &str) -> String {
    let stem = name
        .split('.')
        .next()
        .unwrap_or_default()
        .trim_end()
        .to_ascii_uppercase();
    let is_device = matches!(
        stem.as_bytes(),
        b"CON" | b"PRN" | b"AUX" | b"NUL" | [b'C', b'O', b'M', b'0'..=b'9'] | [b'L', b'P', b'T', b'0'..=b'9']
    );
    let mut safe = String::new();
    for (at, letter) in name.char_indices() {
        let is_at_end = at == 0 || at + 1 == name.len();
        if letter.is_ascii_control()
            || "%<>:\"/\\|?*".contains(letter)
            || (is_at_end && ". ".contains(letter))
            || (at == 0 && is_device)
        {
            let _ = write!(safe, "%{:02X}", letter as u32);
        } else {
            safe.push(letter);
        }
    }
    if safe.len() > MAX_BYTES {
        safe.truncate(safe.floor_char_boundary(MAX_BYTES - 17));
        let _ = write!(safe, "~{:016x}", digest([name]));
    }
    safe
}

pub(super) fn unescaped(name: &str) -> String {
    percent_encoding::percent_decode_str(name)
        .decode_utf8_lossy()
        .into_owned()
}

/// `AREA_SITE_MM_DD_YY_HH_MM.json`, in UTC.
pub(super) fn of_run(area: &str, site: &str, time: i64) -> String {
    format!(
        "{}_{}_{}.json",
        escaped(area),
        escaped(site),
        DateTime::from_timestamp_millis(time).unwrap_or_default().format(STAMP)
    )
}

/// What comes before the stamp in a file's name, and the stamp's time.
pub(super) fn split_stamp(stem: &str) -> (&str, Option<i64>) {
    let parts = stem
        .len()
        .checked_sub(STAMP_BYTES)
        .and_then(|at| stem.split_at_checked(at));
    let read = |(before, stamp): (_, &str)| {
        Some((
            str::strip_suffix(before, '_')?,
            NaiveDateTime::parse_from_str(stamp, STAMP).ok()?,
        ))
    };
    parts.and_then(read).map_or((stem, None), |(before, time)| {
        (before, Some(time.and_utc().timestamp_millis()))
    })
}

/// The area in `AREA_SITE`. The original scraper writes a site's dots as underscores.
pub(super) fn area_before(site: &str, both: &str) -> String {
    let before = |site: String| both.strip_suffix(&site)?.strip_suffix('_');
    let area = [escaped(site), site.replace('.', "_")].into_iter().find_map(before);
    unescaped(area.unwrap_or_else(|| both.split('_').next().unwrap_or(both)))
}

/// The area and the site under which the original scraper files a site's text: the first two words of its file.
pub(super) fn as_the_original_cuts(area: &str, site: &str) -> (String, String) {
    let both = format!("{area}_{}", site.replace('.', "_"));
    let mut words = both.split('_').map(String::from);
    (words.next().unwrap_or_default(), words.next().unwrap_or_default())
}

/// The one URL by which a page is known, or the text itself if it is none.
pub(super) fn identity(url: &str) -> String {
    linkweave_pages::page_address(url).map_or_else(|_| url.to_owned(), String::from)
}
