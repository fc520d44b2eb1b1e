//! The values that each numeric option may have.

use std::fmt::{self, Display};

use linkweave_lru::words::grouped;

use crate::error::{Error, OptionError};

const SECONDS_IN_A_DAY: u64 = 86_400;

/// The values that one numeric option may have. It displays as, for example, "a whole number from 0 to 100".
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct OptionRange {
    name: &'static str,
    kind: &'static str,
    min: f64,
    max: u64,
}

impl OptionRange {
    /// The range of `depth`.
    pub const DEPTH: Self = Self::whole("depth", 0.0, 1 << 31);
    /// The range of `delay`, in seconds.
    pub const DELAY: Self = Self::seconds("delay", 0.0);
    /// The range of `per_host`.
    pub const PER_HOST: Self = Self::whole("per_host", 1.0, 1000);
    /// The range of `concurrency`.
    pub const CONCURRENCY: Self = Self::whole("concurrency", 1.0, 10_000);
    /// The range of `max_pages`.
    pub const MAX_PAGES: Self = Self::whole("max_pages", 1.0, 1 << 63);
    /// The range of `max_total`.
    pub const MAX_TOTAL: Self = Self::whole("max_total", 1.0, 1 << 63);
    /// The range of `retries`.
    pub const RETRIES: Self = Self::whole("retries", 0.0, 100);
    /// The range of `timeout`, in seconds.
    pub const TIMEOUT: Self = Self::seconds("timeout", 0.001);
    /// The range of `max_bytes`.
    pub const MAX_BYTES: Self = Self::whole("max_bytes", 1.0, 1 << 31);
    /// The range of `window`, in days.
    pub const WINDOW: Self = Self {
        name: "window",
        kind: "number of days",
        min: 0.0,
        max: 1_000_000,
    };

    const fn whole(name: &'static str, min: f64, max: u64) -> Self {
        Self {
            name,
            kind: "whole number",
            min,
            max,
        }
    }

    const fn seconds(name: &'static str, min: f64) -> Self {
        Self {
            name,
            kind: "number",
            min,
            max: SECONDS_IN_A_DAY,
        }
    }

    /// The option's name, such as `depth`.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// The error for a value outside the range.
    ///
    /// A program that reads options from text, or from another language, can also use it for a value of the wrong type.
    pub fn error_for(self, value: impl Display) -> Error {
        Error::BadOption(OptionError::OutOfRange {
            range: self,
            value: value.to_string(),
        })
    }

    /// Checks a value.
    ///
    /// # Errors
    ///
    /// [`OptionError::OutOfRange`] if the value is outside the range, or is not a number.
    pub fn check(self, value: f64) -> Result<(), Error> {
        if (self.min..=self.max as f64).contains(&value) {
            Ok(())
        } else {
            Err(self.error_for(value))
        }
    }
}

impl Display for OptionRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a {} from {} to {}", self.kind, self.min, grouped(self.max))
    }
}
