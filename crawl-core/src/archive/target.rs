//! The archive that a crawl reads, and the dates that it accepts.

use std::fmt;
use std::ops::RangeInclusive;
use std::time::SystemTime;

use linkweave_pages::milliseconds;
#[cfg(feature = "http")]
use linkweave_pages::{Failure, Outcome};

use super::service::Archive;
use super::time::{self, DAY, LATEST};

/// The archive that a crawl reads, and the dates that it accepts. Times are milliseconds since 1970, in UTC.
///
/// Stored files use these fields' names.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ArchiveTarget {
    /// The archive.
    pub service: Archive,
    /// For each page, the capture that is nearest to this time is taken.
    pub at: i64,
    /// How many days before or after that time a capture may be, or `None` for no limit.
    pub window: Option<f64>,
    /// Whether the user named the archive on this machine, so that it may be at a private address.
    #[cfg_attr(feature = "serde", serde(default))]
    pub is_vouched: bool,
}

impl ArchiveTarget {
    /// The window, in days, when only a date is given.
    pub const DEFAULT_WINDOW: f64 = 90.0;

    /// A target that takes the latest capture of each page, whatever its age.
    ///
    /// Its time is the end of today, so that all the crawls of one day have the same date.
    pub fn latest(service: Archive) -> Self {
        let end_of_today = (milliseconds(SystemTime::now()) / DAY + 1) * DAY - 1;
        Self {
            service,
            at: end_of_today,
            window: None,
            is_vouched: false,
        }
    }

    /// The times that a capture may have. If `at` is the last moment of a day, it stands for the whole day.
    pub fn span(&self) -> RangeInclusive<i64> {
        let Some(days) = self.window else { return 0..=LATEST };
        let at = self.at.clamp(0, LATEST);
        let is_end_of_day = at % DAY == DAY - 1;
        let start = if is_end_of_day { at + 1 - DAY } else { at };
        let width = (days * DAY as f64) as i64;
        start.saturating_sub(width).max(0)..=at.saturating_add(width).min(LATEST)
    }

    /// Whether both targets have the same archive and date. Within both windows, they then get the same captures.
    pub fn has_date_of(&self, other: &Self) -> bool {
        self.service == other.service && self.at == other.at
    }

    /// Whether this target's window includes all of the other's.
    pub fn covers(&self, other: &Self) -> bool {
        self.span().start() <= other.span().start() && self.span().end() >= other.span().end()
    }

    /// The date of an answer that has none of its own, such as "not archived then".
    pub(crate) fn time_asked(&self) -> SystemTime {
        SystemTime::from(time::date(self.at)).min(SystemTime::now())
    }

    /// The failure for a page that has no capture in the window. `nearest` is the time of a capture outside the window.
    #[cfg(feature = "http")]
    pub(crate) fn not_archived(&self, nearest: Option<i64>) -> Failure {
        let mut message = format!("not archived then: {} has no capture of it", self.service.title());
        if self.window.is_some() {
            let (first, last) = self.span().into_inner();
            message += &format!(" from {} to {}", time::day(first), time::day(last));
        }
        if let Some(nearest) = nearest {
            message += &format!(
                "; the nearest is of {}; widen the window to take it",
                time::day(nearest)
            );
        }
        Failure::new(Outcome::NotArchived, message)
    }
}

/// As in "the Wayback Machine near 2012-06-01".
impl fmt::Display for ArchiveTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} near {}", self.service.title(), time::day(self.at))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_lies_around_a_moment_or_a_whole_day() {
        let span = |at, window| {
            ArchiveTarget {
                at,
                window,
                ..ArchiveTarget::latest("wayback".parse().unwrap())
            }
            .span()
        };
        assert_eq!(span(10 * DAY + 5, Some(2.0)), 8 * DAY + 5..=12 * DAY + 5);
        assert_eq!(span(11 * DAY - 1, Some(0.0)), 10 * DAY..=11 * DAY - 1);
        assert_eq!(span(i64::MAX, Some(f64::MAX)), span(0, None));
    }
}
