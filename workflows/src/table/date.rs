//! Dates as platforms and spreadsheets write them.

use arrow_cast::parse::string_to_datetime;
use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Utc};

use crate::job::quoted;

/// A moment in UTC, read with the day first and with the month first. The two differ only in a date like `3/4/2024`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Date {
    pub readings: [Option<NaiveDateTime>; 2],
    pub has_time: bool,
}

impl Date {
    /// Reads ISO 8601, Twitter's and e-mail's forms, English months' names, and numbers with `/`, `.` or `-` between.
    /// With no zone, the time is UTC.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        if let Ok(moment) = string_to_datetime(&Utc, text) {
            return Some(Self::sure(moment.naive_utc(), text.len() > 10));
        }
        let twitter = || DateTime::parse_from_str(text, "%a %b %d %H:%M:%S %z %Y");
        if let Ok(moment) = twitter().or_else(|_| DateTime::parse_from_rfc2822(text)) {
            return Some(Self::sure(moment.naive_utc(), true));
        }
        let (days, rest) = parse_day(text)?;
        let rest = rest.trim_start_matches([' ', ',', 'T']).trim_start_matches("at ");
        let since_midnight = if rest.is_empty() {
            TimeDelta::zero()
        } else {
            parse_time(rest)?
        };
        let moment = |day: Option<NaiveDate>| day?.and_time(NaiveTime::MIN).checked_add_signed(since_midnight);
        let readings = days.map(moment);
        readings.iter().any(Option::is_some).then_some(Self {
            readings,
            has_time: !rest.is_empty(),
        })
    }

    /// Reads a number: `20240304`, `20240304083000`, or the seconds, milliseconds or microseconds since 1970.
    /// A longer one is more likely a post's id.
    pub fn parse_number(text: &str) -> Option<Self> {
        let text = text.trim();
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        if !whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let number = whole.parse().ok()?;
        let moment = match whole.len() {
            8 => {
                return Some(Self::sure(
                    NaiveDate::parse_from_str(whole, "%Y%m%d").ok()?.into(),
                    false,
                ));
            }
            14 => {
                return Some(Self::sure(
                    NaiveDateTime::parse_from_str(whole, "%Y%m%d%H%M%S").ok()?,
                    true,
                ));
            }
            9 | 10 => DateTime::from_timestamp(number, 0)?,
            12 | 13 => DateTime::from_timestamp_millis(number)?,
            15 | 16 => DateTime::from_timestamp_micros(number)?,
            _ => return None,
        };
        Some(Self::sure(moment.naive_utc(), true))
    }

    /// The day, as `2024-03-31`, if a text is in the form that most platforms use: `2024-03-31T08:30:00Z`.
    #[inline]
    pub fn plain_day(text: &str) -> Option<&str> {
        let [
            y1,
            y2,
            y3,
            y4,
            b'-',
            m1,
            m2,
            b'-',
            d1,
            d2,
            b'T',
            _,
            _,
            b':',
            _,
            _,
            ..,
            b'Z',
        ] = *text.as_bytes()
        else {
            return None;
        };
        let number = |digits: &[u8]| {
            digits
                .iter()
                .try_fold(0, |sum, &digit| Some(10 * sum + char::from(digit).to_digit(10)?))
        };
        NaiveDate::from_ymd_opt(
            number(&[y1, y2, y3, y4])? as i32,
            number(&[m1, m2])?,
            number(&[d1, d2])?,
        )?;
        text.get(..10)
    }

    fn sure(moment: NaiveDateTime, has_time: bool) -> Self {
        Self {
            readings: [Some(moment); 2],
            has_time,
        }
    }
}

/// The day that a text begins with, in both readings, and the rest of the text.
fn parse_day(text: &str) -> Option<([Option<NaiveDate>; 2], &str)> {
    let (numbers, rest) = text.split_at(text.find([' ', ',', 'T']).unwrap_or(text.len()));
    let parts: Vec<_> = numbers.split(['/', '.', '-']).collect();
    if let [first, second, third] = parts[..]
        && let (Ok(a), Ok(b), Ok(c)) = (first.parse::<u32>(), second.parse(), third.parse::<u32>())
    {
        let year = match (first.len(), third.len()) {
            (4, 1 | 2) => return Some(([NaiveDate::from_ymd_opt(a as i32, b, c); 2], rest)),
            (1 | 2, 4) => c,
            // `1.2.24` is more often a version than a date, and `24-03-31` may begin with its year.
            (1 | 2, 2) if numbers.contains('/') || (numbers.contains('.') && numbers.len() == 8) => {
                c + if c < 70 { 2000 } else { 1900 }
            }
            _ => return None,
        };
        let day_first = NaiveDate::from_ymd_opt(year as i32, b, a);
        // Nobody writes the month first with dots.
        let month_first = if numbers.contains('.') {
            day_first
        } else {
            NaiveDate::from_ymd_opt(year as i32, a, b)
        };
        return Some(([day_first, month_first], rest));
    }
    for format in [
        "%d %B %Y",
        "%B %d, %Y",
        "%B %d %Y",
        "%d-%B-%Y",
        "%A, %B %d, %Y",
        "%A %d %B %Y",
        "%A, %d %B %Y",
        "%d-%B-%y",
    ] {
        if let Ok((day, rest)) = NaiveDate::parse_and_remainder(text, format)
            && chrono::Datelike::year(&day) >= 1000
        {
            return Some(([Some(day); 2], rest));
        }
    }
    None
}

/// How long after the day's midnight in UTC a time is, given with its zone or with none.
fn parse_time(text: &str) -> Option<TimeDelta> {
    let formats = ["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];
    let (time, zone) = formats
        .iter()
        .find_map(|format| NaiveTime::parse_and_remainder(text, format).ok())?;
    let seconds_ahead = match zone.trim().trim_start_matches("UTC").trim_start_matches("GMT") {
        "" | "Z" => 0,
        // CrowdTangle and other tools name these. `CST` is left out, as it is also China's.
        "CET" => 3600,
        "CEST" => 2 * 3600,
        "EDT" => -4 * 3600,
        "EST" => -5 * 3600,
        "PDT" => -7 * 3600,
        "PST" => -8 * 3600,
        offset => DateTime::parse_from_str(&format!("2000-01-01 0:0 {offset}"), "%F %R %#z")
            .ok()?
            .offset()
            .local_minus_utc(),
    };
    Some(time - NaiveTime::MIN - TimeDelta::seconds(seconds_ahead.into()))
}

/// What a column's dates tell of whether the day or the month comes first.
#[derive(Debug, Default, Clone)]
pub(crate) struct DayOrder {
    /// For each reading, the first date that cannot be read so.
    ruled_out_by: [Option<String>; 2],
    /// The first date that can be read in both ways, with different results.
    unclear: Option<String>,
}

impl DayOrder {
    pub fn note<T: PartialEq>(&mut self, text: &str, readings: &[Option<T>; 2]) {
        let example = match readings {
            [None, _] => &mut self.ruled_out_by[0],
            [_, None] => &mut self.ruled_out_by[1],
            [first, second] if first != second => &mut self.unclear,
            _ => return,
        };
        example.get_or_insert_with(|| quoted(text));
    }

    pub fn absorb(&mut self, later: Self) {
        for (example, later) in self.ruled_out_by.iter_mut().zip(later.ruled_out_by) {
            *example = example.take().or(later);
        }
        self.unclear = self.unclear.take().or(later.unclear);
    }

    /// Which of each date's readings is right, or why that cannot be told.
    pub fn reading(&self) -> Result<usize, String> {
        let cause = match (&self.ruled_out_by, &self.unclear) {
            ([Some(month_first), Some(day_first)], _) => {
                format!("{day_first} has the day first and {month_first} the month")
            }
            ([None, None], Some(date)) => format!("nothing tells whether the day or the month comes first in {date}"),
            ([month_first, _], _) => return Ok(usize::from(month_first.is_some())),
        };
        Err(format!("{cause}: write the dates as 2024-03-31"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_the_moment_in_utc() {
        let spellings = [
            "2024-03-31T23:30:00Z",
            "2024-03-31T23:30:00.000Z",
            "2024-04-01T01:30:00+02:00",
            " 2024-03-31 23:30 ",
            "2024-03-31 23:30:00 UTC",
            "2024-03-31 19:30:00 EDT",
            "2024/3/31 23:30",
            "Sun Mar 31 23:30:00 +0000 2024",
            "Mon, 1 Apr 2024 01:30:00 +0200",
            "Mon, 1 Apr 2024 01:30:00 CEST",
            "31/03/2024 23:30",
            "3/31/24 11:30 PM",
            "01.04.2024 02:30:00 UTC+03:00",
            "March 31, 2024 at 11:30 PM",
            "31-Mar-24 23:30",
            "1711927800",
            "1711927800.0",
            "1711927800000",
            "20240331233000",
        ];
        for text in spellings {
            let date = Date::parse(text).or_else(|| Date::parse_number(text)).expect(text);
            assert!(
                date.readings
                    .iter()
                    .flatten()
                    .all(|moment| moment.to_string() == "2024-03-31 23:30:00"),
                "{text}"
            );
        }
        for text in [
            "",
            "soon",
            "2024-13-01",
            "31/31/2024",
            "1.2.3",
            "1.2.24",
            "24-03-31",
            "12",
            "1700000000000000001",
            "2024-03-31 23:30 CST",
        ] {
            assert_eq!(Date::parse(text).or_else(|| Date::parse_number(text)), None, "{text}");
        }
    }

    #[test]
    fn one_date_settles_the_order_for_its_column() {
        let reading = |dates: &[&str]| {
            let mut order = DayOrder::default();
            for date in dates {
                order.note(date, &Date::parse(date).unwrap().readings);
            }
            order.reading().ok()
        };
        assert_eq!(reading(&["3/4/2024", "13/4/2024"]), Some(0));
        assert_eq!(reading(&["3/4/2024", "4/13/2024"]), Some(1));
        assert_eq!(reading(&["3/3/2024", "2024-03-04"]), Some(0));
        assert_eq!(reading(&["3/4/2024"]), None);
        assert_eq!(reading(&["13/4/2024", "4/13/2024"]), None);
    }
}
