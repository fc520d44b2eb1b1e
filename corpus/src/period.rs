//! A span of time in which a corpus is read.

use std::time::SystemTime;

use linkweave_pages::milliseconds;

use crate::time::system_time;

/// The dates between which captures are taken into account. Both ends are included.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[must_use]
pub struct Period {
    pub(crate) first: i64,
    pub(crate) last: i64,
}

impl Period {
    pub(crate) const ALWAYS: Self = Self {
        first: i64::MIN,
        last: i64::MAX,
    };

    /// The period from the earliest capture up to this time.
    pub fn until(time: SystemTime) -> Self {
        Self {
            last: milliseconds(time),
            ..Self::ALWAYS
        }
    }

    /// Makes the period start at this time.
    pub fn since(self, time: SystemTime) -> Self {
        Self {
            first: milliseconds(time),
            ..self
        }
    }

    /// The end of the period.
    pub fn end(&self) -> SystemTime {
        system_time(self.last)
    }

    /// The time that two periods have in common.
    pub(crate) fn within(self, other: Self) -> Self {
        Self {
            first: self.first.max(other.first),
            last: self.last.min(other.last),
        }
    }

    pub(crate) fn contains(&self, time: i64) -> bool {
        (self.first..=self.last).contains(&time)
    }
}

impl Default for Period {
    /// All time.
    fn default() -> Self {
        Self::ALWAYS
    }
}
