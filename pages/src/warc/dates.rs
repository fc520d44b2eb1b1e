//! Dates as archives write them.

use std::time::SystemTime;

use chrono::{DateTime, NaiveDate};

/// Reads the ISO 8601 of WARC, or the 14 digits of ARC. Either may stop after any part, and ARC's may go on.
pub(crate) fn read_date(text: &str) -> Option<SystemTime> {
    let with_a_zone = |format| DateTime::parse_from_str(text, format);
    if let Ok(date) = DateTime::parse_from_rfc3339(text)
        .or_else(|_| with_a_zone("%FT%T%z"))
        .or_else(|_| with_a_zone("%FT%R%z"))
    {
        return Some(date.into());
    }
    if !text
        .bytes()
        .all(|byte| byte.is_ascii_digit() || b"-:. TZ".contains(&byte))
    {
        return None;
    }
    let digits: String = text.chars().filter(char::is_ascii_digit).collect();
    let part = |start: usize| {
        digits
            .get(start..start + 2)
            .and_then(|part| part.parse::<u32>().ok())
            .unwrap_or(0)
    };
    let year = digits.get(..4)?.parse().ok().filter(|&year| year >= 1970)?;
    // A month or a day of 00 was not known.
    let day = NaiveDate::from_ymd_opt(year, part(4).max(1), part(6).max(1))?;
    Some(day.and_hms_opt(part(8), part(10), part(12))?.and_utc().into())
}

#[cfg(test)]
mod tests {
    use super::*;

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
