//! Dates as platforms and spreadsheets write them.

use arrow_cast::parse::string_to_datetime;
use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Utc};

use crate::InputFault;
use crate::error::Fault;
use crate::job::quoted;

/// The length of `2024-03-31`.
const DAY_LENGTH: usize = 10;
/// A year of two digits is in the 1900s from this one on, and otherwise in the 2000s.
const FIRST_SHORT_YEAR: u32 = 70;
const HOUR: i32 = 3600;

/// A moment in UTC, as read from a text.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Date {
    /// The moment if the day comes first, and if the month does. The two differ only in a date like `3/4/2024`.
    pub readings: [Option<NaiveDateTime>; 2],
    pub has_time: bool,
}

impl Date {
    /// Reads ISO 8601, Twitter's and e-mail's forms, English months' names, and numbers with `/`, `.` or `-` between.
    /// With no zone, the time is UTC.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        if let Ok(moment) = string_to_datetime(&Utc, text) {
            return Some(Self::sure(moment.naive_utc(), text.len() > DAY_LENGTH));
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
        // The number of digits tells the unit, for any date from 1973 to 2286.
        let moment = match whole.len() {
            8 => NaiveDate::parse_from_str(whole, "%Y%m%d").ok()?.into(),
            14 => NaiveDateTime::parse_from_str(whole, "%Y%m%d%H%M%S").ok()?,
            9 | 10 => DateTime::from_timestamp(number, 0)?.naive_utc(),
            12 | 13 => DateTime::from_timestamp_millis(number)?.naive_utc(),
            15 | 16 => DateTime::from_timestamp_micros(number)?.naive_utc(),
            _ => return None,
        };
        let has_time = whole.len() > "YYYYMMDD".len();
        Some(Self::sure(moment, has_time))
    }

    /// The day, as `2024-03-31`, if a text is in the form that most platforms use: `2024-03-31T08:30:00Z`.
    #[inline]
    pub fn plain_day(text: &str) -> Option<&str> {
        let (day, time) = text.as_bytes().split_first_chunk::<DAY_LENGTH>()?;
        if day[4] != b'-' || day[7] != b'-' || !matches!(time, [b'T', _, _, b':', _, _, .., b'Z']) {
            return None;
        }
        let number = |digits: &[u8]| {
            digits
                .iter()
                .try_fold(0, |sum, &digit| Some(10 * sum + char::from(digit).to_digit(10)?))
        };
        NaiveDate::from_ymd_opt(number(&day[..4])? as i32, number(&day[5..7])?, number(&day[8..])?)?;
        text.get(..DAY_LENGTH)
    }

    /// A date that has only one reading.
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
        && let (Ok(first_number), Ok(second_number), Ok(third_number)) =
            (first.parse::<u32>(), second.parse(), third.parse())
    {
        if first.len() == 4 && third.len() <= 2 {
            let day = NaiveDate::from_ymd_opt(first_number as i32, second_number, third_number);
            return Some(([day; 2], rest));
        }
        // `1.2.24` is more often a version than a date, and `24-03-31` may begin with its year.
        let has_dots = numbers.contains('.');
        let may_have_short_year = numbers.contains('/') || (has_dots && numbers.len() == "DD.MM.YY".len());
        let year = match (first.len(), third.len()) {
            (1 | 2, 4) => third_number,
            (1 | 2, 2) if may_have_short_year => full_year(third_number),
            _ => return None,
        };

        let day_first = NaiveDate::from_ymd_opt(year as i32, second_number, first_number);
        let month_first = NaiveDate::from_ymd_opt(year as i32, first_number, second_number);
        // Nobody writes the month first with dots.
        return Some(([day_first, if has_dots { day_first } else { month_first }], rest));
    }
    let (day, rest) = parse_day_with_month_name(text)?;
    Some(([Some(day); 2], rest))
}

fn full_year(short_year: u32) -> u32 {
    if short_year < FIRST_SHORT_YEAR {
        2000 + short_year
    } else {
        1900 + short_year
    }
}

fn parse_day_with_month_name(text: &str) -> Option<(NaiveDate, &str)> {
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
        // `%Y` also takes a year of two digits, as a year of the first century.
        if let Ok((day, rest)) = NaiveDate::parse_and_remainder(text, format)
            && chrono::Datelike::year(&day) >= 1000
        {
            return Some((day, rest));
        }
    }
    None
}

/// Reads a time of day, with or without its zone. Returns how long after that day's midnight in UTC it is.
fn parse_time(text: &str) -> Option<TimeDelta> {
    let formats = ["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];
    let (time, zone) = formats
        .iter()
        .find_map(|format| NaiveTime::parse_and_remainder(text, format).ok())?;
    let seconds_ahead = match zone.trim().trim_start_matches("UTC").trim_start_matches("GMT") {
        "" | "Z" => 0,
        // CrowdTangle and other tools name these. `CST` is left out, as it is also China's.
        "CET" => HOUR,
        "CEST" => 2 * HOUR,
        "EDT" => -4 * HOUR,
        "EST" => -5 * HOUR,
        "PDT" => -7 * HOUR,
        "PST" => -8 * HOUR,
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
    /// The first date that can only have its month first.
    month_first: Option<String>,
    /// The first date that can only have its day first.
    day_first: Option<String>,
    /// The first date that can be read in both ways, with different results.
    unclear: Option<String>,
}

impl DayOrder {
    pub fn note<T: PartialEq>(&mut self, text: &str, readings: &[Option<T>; 2]) {
        let example = match readings {
            [None, _] => &mut self.month_first,
            [_, None] => &mut self.day_first,
            [first, second] if first != second => &mut self.unclear,
            _ => return,
        };
        example.get_or_insert_with(|| quoted(text));
    }

    pub fn absorb(&mut self, later: Self) {
        self.month_first = self.month_first.take().or(later.month_first);
        self.day_first = self.day_first.take().or(later.day_first);
        self.unclear = self.unclear.take().or(later.unclear);
    }

    /// The position of the right one in [`Date::readings`]. Fails if the dates disagree, or if none of them tells.
    pub fn reading(&self) -> Result<usize, Fault> {
        let cause = match (&self.day_first, &self.month_first, &self.unclear) {
            (Some(day_first), Some(month_first), _) => {
                format!("{day_first} has the day first and {month_first} has the month first")
            }
            (None, None, Some(date)) => format!("nothing tells whether the day or the month comes first in {date}"),
            _ => return Ok(usize::from(self.month_first.is_some())),
        };
        let cause = format!("{cause}: write the dates as 2024-03-31");
        Err(Fault::new(InputFault::Ambiguous, cause))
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
