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

/// As in `20120601143000`.
#[cfg(feature = "http")]
pub(crate) fn timestamp(time: i64) -> String {
    date(time).format("%Y%m%d%H%M%S").to_string()
}

/// Reads a whole timestamp. Some old captures have the month or the day `00`, which is taken for the first.
#[cfg(feature = "http")]
pub(crate) fn from_timestamp(digits: &str) -> Option<i64> {
    if digits.len() != TIMESTAMP_DIGITS || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let (year, rest) = digits.split_at(YEAR_DIGITS);
    let pair_at = |start: usize| rest[start..start + 2].parse::<u32>().unwrap_or_default();
    let [month, day, hour, minute, second] = [0, 2, 4, 6, 8].map(pair_at);

    let date = chrono::NaiveDate::from_ymd_opt(year.parse().ok()?, month.max(1), day.max(1))?;
    let midnight = date.and_hms_opt(0, 0, 0)?.and_utc().timestamp_millis();
    // The time of day is added as a length of time, because some captures have an hour such as 24.
    let seconds = hour * 3600 + minute * 60 + second;
    Some(midnight + i64::from(seconds) * 1000)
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
    fn both_spellings_read_back() {
        let time = from_timestamp("20120601143005").unwrap();
        assert_eq!(timestamp(time), "20120601143005");
        assert_eq!(http_date(time), "Fri, 01 Jun 2012 14:30:05 GMT");
        assert_eq!(from_http_date("Mon, 01 Jun 2012 14:30:05 GMT"), Some(time));
    }

    #[test]
    fn odd_timestamps_keep_their_year() {
        assert_eq!(from_timestamp("20000012170449").map(day).unwrap(), "2000-01-12");
        assert_eq!(from_timestamp("20000800241623").map(day).unwrap(), "2000-08-02");
        for unreadable in ["2012", "20121301000000", "2012060114300é"] {
            assert_eq!(from_timestamp(unreadable), None);
        }
    }
}
