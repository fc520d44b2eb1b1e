//! Cutting a date to its day, its month or its year.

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
        let is_named = |period: &Self| word.trim().eq_ignore_ascii_case(period.name());
        [Self::Day, Self::Month, Self::Year]
            .into_iter()
            .find(is_named)
            .map_or((name, None), |period| (column, Some(period)))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Day => "day",
            Self::Month => "month",
            Self::Year => "year",
        }
    }

    /// Of `2024-03-31`, all of it, `2024-03` or `2024`.
    #[inline]
    fn cut(self, day: &str) -> &str {
        let length = match self {
            Self::Day => 10,
            Self::Month => 7,
            Self::Year => 4,
        };
        day.get(..length).unwrap_or(day)
    }

    /// Calls `push` with a date's period as read with the day first, and again as read with the month first.
    #[inline]
    pub fn read(self, text: &str, mut push: impl FnMut(&str)) -> Result<(), String> {
        if let Some(day) = Date::plain_day(text) {
            push(self.cut(day));
            push(self.cut(day));
            return Ok(());
        }
        for reading in self.parse(text.trim())? {
            push(self.cut(&reading.map(|moment| moment.date().to_string()).unwrap_or_default()));
        }
        Ok(())
    }

    fn parse(self, text: &str) -> Result<[Option<chrono::NaiveDateTime>; 2], String> {
        let date = match (self, text.as_bytes()) {
            (_, []) => return Ok([None; 2]),
            (Self::Year, [_, _, _, _]) => Date::parse(&format!("{text}-01-01")),
            (Self::Year | Self::Month, [_, _, _, _, b'-', _, _]) => Date::parse(&format!("{text}-01")),
            _ => Date::parse(text).or_else(|| Date::parse_number(text)),
        };
        Ok(date
            .ok_or_else(|| format!("{} is not a date, so it has no {}", quoted(text), self.name()))?
            .readings)
    }

    /// Notes what these dates tell of the order of day and month. Rows that are not counted tell as much as the others.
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
                order.note(
                    text,
                    &days.each_ref().map(|day| day.as_deref().map(|day| self.cut(day))),
                );
            }
        }
    }
}
