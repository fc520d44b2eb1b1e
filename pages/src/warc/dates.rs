//! Dates as archives write them.

use std::time::SystemTime;

use chrono::{DateTime, Datelike, NaiveDate, NaiveTime};

/// The length of a whole timestamp, such as `20120601143005`.
pub(super) const TIMESTAMP_DIGITS: usize = 14;
/// The last millisecond of the year 9999. Later times have more digits.
const LATEST: i64 = 253_402_300_799_999;

/// Reads the 14-digit timestamp of a web archive, such as `20120601143005`, as milliseconds since 1970 in UTC.
///
/// Some old captures have odd timestamps. A month or a day of `00` is read as the first, and a time past `235959` runs
/// on into the following days. The result is `None` if the text is not 14 digits, or if there is no such day.
///
/// ```
/// use linkweave_pages::{format_timestamp, parse_timestamp};
///
/// assert_eq!(parse_timestamp("19700102000000"), Some(86_400_000));
/// assert_eq!(format_timestamp(86_400_000), "19700102000000");
/// assert_eq!(parse_timestamp("2012"), None);
/// ```
pub fn parse_timestamp(digits: &str) -> Option<i64> {
    if digits.len() != TIMESTAMP_DIGITS || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let parts = Parts::from_digits(digits)?;
    let midnight = parts.day.and_time(NaiveTime::MIN).and_utc().timestamp_millis();
    let seconds = (parts.hour * 60 + parts.minute) * 60 + parts.second;
    Some(midnight + i64::from(seconds) * 1000)
}

/// Writes milliseconds since 1970 in UTC as the 14-digit timestamp of a web archive, such as `20120601143005`.
///
/// A time before 1970 or after 9999 is written as the nearest time between them.
pub fn format_timestamp(milliseconds: i64) -> String {
    let time = DateTime::from_timestamp_millis(milliseconds.clamp(0, LATEST)).unwrap_or_default();
    time.format("%Y%m%d%H%M%S").to_string()
}

/// Reads a record's date: ISO 8601 in WARC, or digits in ARC. Either may stop after any part, and ARC's may have more
/// than 14 digits.
///
/// Unlike [`parse_timestamp`], it refuses an impossible time, because the response's own date is then a better guide.
pub(crate) fn read_date(text: &str) -> Option<SystemTime> {
    let with_a_zone = DateTime::parse_from_rfc3339(text)
        .or_else(|_| DateTime::parse_from_str(text, "%FT%T%z"))
        .or_else(|_| DateTime::parse_from_str(text, "%FT%R%z"));
    if let Ok(date) = with_a_zone {
        return Some(date.into());
    }

    let is_date_byte = |byte: u8| byte.is_ascii_digit() || b"-:. TZ".contains(&byte);
    if !text.bytes().all(is_date_byte) {
        return None;
    }
    let digits: String = text.chars().filter(char::is_ascii_digit).collect();
    let parts = Parts::from_digits(&digits)?;
    if parts.day.year() < 1970 {
        return None;
    }
    Some(
        parts
            .day
            .and_hms_opt(parts.hour, parts.minute, parts.second)?
            .and_utc()
            .into(),
    )
}

/// The parts of `YYYYMMDDhhmmss`. The time of day is not checked.
struct Parts {
    day: NaiveDate,
    hour: u32,
    minute: u32,
    second: u32,
}

impl Parts {
    /// Any part after the year may be missing. A month or a day of `00` was unknown, and is read as the first.
    fn from_digits(digits: &str) -> Option<Self> {
        let pair_at = |start: usize| digits.get(start..start + 2).and_then(|pair| pair.parse::<u32>().ok());
        let year = digits.get(..4)?.parse().ok()?;
        let [month, day, hour, minute, second] = [4, 6, 8, 10, 12].map(|start| pair_at(start).unwrap_or(0));
        let day = NaiveDate::from_ymd_opt(year, month.max(1), day.max(1))?;
        Some(Self {
            day,
            hour,
            minute,
            second,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timestamps_are_read_and_written() {
        for (digits, expected) in [
            ("20120601143005", Some("20120601143005")),
            ("20000012170449", Some("20000112170449")),
            ("20000800241623", Some("20000802001623")),
            ("20121301000000", None),
            ("2012", None),
            ("201206011430é", None),
        ] {
            assert_eq!(
                parse_timestamp(digits).map(format_timestamp).as_deref(),
                expected,
                "{digits}"
            );
        }
        assert_eq!(format_timestamp(i64::MIN), "19700101000000");
        assert_eq!(format_timestamp(i64::MAX), "99991231235959");
    }

    #[test]
    fn dates_of_any_precision() {
        for (text, expected) in [
            ("2014-02-16T05:02:21Z", Some("2014-02-16T05:02:21.000Z")),
            ("2014-02-16T05:02:21.123456Z", Some("2014-02-16T05:02:21.123Z")),
            ("2014-02-16T05:02:21-0800", Some("2014-02-16T13:02:21.000Z")),
            ("2014-02-16T05:02Z", Some("2014-02-16T05:02:00.000Z")),
            ("2014-02-16T05:02-05:00", Some("2014-02-16T10:02:00.000Z")),
            ("2014-02", Some("2014-02-01T00:00:00.000Z")),
            ("20140216050221", Some("2014-02-16T05:02:21.000Z")),
            ("201402160502", Some("2014-02-16T05:02:00.000Z")),
            ("201404010000000000", Some("2014-04-01T00:00:00.000Z")),
            ("20000000241731", None),
            ("20000000041731", Some("2000-01-01T04:17:31.000Z")),
            ("2009-03-65T08:43:19-0800", None),
            ("16 Feb 2014", None),
            ("", None),
        ] {
            let read = read_date(text).map(|time| humantime::format_rfc3339_millis(time).to_string());
            assert_eq!(read.as_deref(), expected, "{text}");
        }
    }
}
