//! The values that each number among the settings may have.

use std::fmt::Display;

use linkweave_lru::words::grouped;

use crate::error::Error;

const DAY_SECONDS: u64 = 86_400;

/// The values that one setting may have.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Range {
    name: &'static str,
    kind: &'static str,
    least: f64,
    most: u64,
}

impl Range {
    /// Of `depth`.
    pub const DEPTH: Self = Self::whole("depth", 0.0, 1 << 31);
    /// Of `delay`, in seconds.
    pub const DELAY: Self = Self::seconds("delay", 0.0);
    /// Of `per_host`.
    pub const PER_HOST: Self = Self::whole("per_host", 1.0, 1000);
    /// Of `concurrency`.
    pub const CONCURRENCY: Self = Self::whole("concurrency", 1.0, 10_000);
    /// Of `max_pages`.
    pub const MAX_PAGES: Self = Self::whole("max_pages", 1.0, 1 << 63);
    /// Of `max_total`.
    pub const MAX_TOTAL: Self = Self::whole("max_total", 1.0, 1 << 63);
    /// Of `retries`.
    pub const RETRIES: Self = Self::whole("retries", 0.0, 100);
    /// Of `timeout`, in seconds.
    pub const TIMEOUT: Self = Self::seconds("timeout", 0.001);
    /// Of `max_bytes`.
    pub const MAX_BYTES: Self = Self::whole("max_bytes", 1.0, 1 << 31);
    /// Of `window`, in days.
    pub const WINDOW: Self = Self {
        name: "window",
        kind: "number of days",
        least: 0.0,
        most: 1_000_000,
    };

    const fn whole(name: &'static str, least: f64, most: u64) -> Self {
        Self {
            name,
            kind: "whole number",
            least,
            most,
        }
    }

    const fn seconds(name: &'static str, least: f64) -> Self {
        Self {
            name,
            kind: "number",
            least,
            most: DAY_SECONDS,
        }
    }

    /// The error for a value outside the range. A program that reads options from text or from another language can
    /// give it for a value that is not even of the right type.
    pub fn refuse(self, value: impl Display) -> Error {
        let Self {
            name,
            kind,
            least,
            most,
        } = self;
        Error::BadOption(format!(
            "{name} must be a {kind} from {least} to {}, not {value}",
            grouped(most)
        ))
    }

    /// Fails for a value outside the range.
    pub fn check(self, value: f64) -> Result<(), Error> {
        if self.least <= value && value <= self.most as f64 {
            Ok(())
        } else {
            Err(self.refuse(value))
        }
    }
}
