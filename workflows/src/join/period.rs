//! Cutting a date to its day, its month or its year.

use crate::InputFault;
use crate::error::Fault;
use crate::job::quoted;
use crate::table::{Date, DayOrder, Texts};

#[derive(Debug, Clone, Copy)]
pub(super) enum Period {
    Day,
    Month,
    Year,
}

impl Period {
    /// The column and the period of a name such as `created_at:month`.
    pub fn split(name: &str) -> (&str, Option<Self>) {
        let Some((column, word)) = name.rsplit_once(':') else {
            return (name, None);
        };
        for period in [Self::Day, Self::Month, Self::Year] {
            if word.trim().eq_ignore_ascii_case(period.name()) {
                return (column, Some(period));
            }
        }
        (name, None)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Day => "day",
            Self::Month => "month",
            Self::Year => "year",
        }
    }

    /// Cuts a day such as `2024-03-31` to the period.
    #[inline]
    fn cut(self, day: &str) -> &str {
        let length = match self {
            Self::Day => "YYYY-MM-DD".len(),
            Self::Month => "YYYY-MM".len(),
            Self::Year => "YYYY".len(),
        };
        day.get(..length).unwrap_or(day)
    }

    /// Calls `push` with a date's period as read with the day first, and again as read with the month first.
    #[inline]
    pub fn read(self, text: &str, mut push: impl FnMut(&str)) -> Result<(), Fault> {
        if let Some(day) = Date::plain_day(text) {
            push(self.cut(day));
            push(self.cut(day));
            return Ok(());
        }
        for reading in self.parse(text.trim())? {
            let day = reading.map(|moment| moment.date().to_string());
            push(self.cut(&day.unwrap_or_default()));
        }
        Ok(())
    }

    fn parse(self, text: &str) -> Result<[Option<chrono::NaiveDateTime>; 2], Fault> {
        let date = match (self, text.as_bytes()) {
            (_, []) => return Ok([None; 2]),
            // A year such as `2024`, or a month such as `2024-03`, is enough for a period that is no shorter.
            (Self::Year, [_, _, _, _]) => Date::parse(&format!("{text}-01-01")),
            (Self::Year | Self::Month, [_, _, _, _, b'-', _, _]) => Date::parse(&format!("{text}-01")),
            _ => Date::parse(text).or_else(|| Date::parse_number(text)),
        };
        let Some(date) = date else {
            let cause = format!("{} is not a date, so it has no {}", quoted(text), self.name());
            return Err(Fault::new(InputFault::BadValue, cause));
        };
        Ok(date.readings)
    }

    /// Notes what these dates tell of the order of day and month. This includes rows that are not counted.
    pub fn note_order(self, dates: &Texts, order: &mut DayOrder) {
        for text in dates.iter() {
            let may_be_unclear = matches!(
                text.trim_ascii_start().as_bytes(),
                [_, b'/' | b'-', ..] | [_, _, b'/' | b'-', ..]
            );
            if may_be_unclear && let Some(date) = Date::parse(text) {
                let days = date
                    .readings
                    .map(|moment| moment.map(|moment| moment.date().to_string()));
                let periods = days.each_ref().map(|day| day.as_deref().map(|day| self.cut(day)));
                order.note(text, &periods);
            }
        }
    }
}
