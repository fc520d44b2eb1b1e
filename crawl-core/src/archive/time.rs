//! Times as archives write them. Here they are milliseconds since 1970, in UTC.

use chrono::{DateTime, Utc};

pub(crate) const DAY: i64 = 86_400_000;
/// The last moment of the year 9999, which is the last that a timestamp can hold.
pub(crate) const LATEST: i64 = 253_402_300_799_999;
#[cfg(feature = "http")]
pub(crate) const TIMESTAMP_DIGITS: usize = 14;
#[cfg(feature = "http")]
pub(crate) const YEAR_DIGITS: usize = 4;

pub(crate) fn date(time: i64) -> DateTime<Utc> {
    DateTime::from_timestamp_millis(time.clamp(0, LATEST)).unwrap_or_default()
}

/// As in `2012-06-01`.
pub(crate) fn day(time: i64) -> String {
    date(time).format("%Y-%m-%d").to_string()
}

/// As in `Fri, 01 Jun 2012 14:30:00 GMT`.
#[cfg(feature = "http")]
pub(crate) fn http_date(time: i64) -> String {
    date(time).format("%a, %d %b %Y %H:%M:%S GMT").to_string()
}

/// Reads an HTTP date. The day of the week is not looked at, so a wrong one does no harm.
#[cfg(feature = "http")]
pub(crate) fn from_http_date(text: &str) -> Option<i64> {
    let text = text.split_once(',').map_or(text, |(_, rest)| rest);
    Some(DateTime::parse_from_rfc2822(text.trim()).ok()?.timestamp_millis())
}

#[cfg(all(test, feature = "http"))]
mod tests {
    use super::*;

    #[test]
    fn an_http_date_reads_back() {
        let time = linkweave_pages::parse_timestamp("20120601143005").unwrap();
        assert_eq!(http_date(time), "Fri, 01 Jun 2012 14:30:05 GMT");
        assert_eq!(from_http_date("Mon, 01 Jun 2012 14:30:05 GMT"), Some(time));
    }
}
