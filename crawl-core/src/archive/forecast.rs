//! How long a job in an archive will take.

use std::fmt;
use std::time::Duration;

use linkweave_lru::words::{counted, grouped};

use crate::settings::Settings;

/// A shorter job gets no estimate.
const MIN_REPORTED_TIME: Duration = Duration::from_secs(60);
/// A new estimate is given when the job turns out to be this many times longer than the last one said.
const MIN_REPORTED_GROWTH: u32 = 4;
/// After this many URLs, the time that they took is a useful guide.
const MIN_SAMPLE: u64 = 20;

/// Follows a job in an archive, and says when the user should be told how long it will take.
#[derive(Debug, Clone)]
pub struct Forecast {
    archive: String,
    per_url: Duration,
    /// The shortest time that is worth another estimate.
    threshold: Duration,
}

/// How long a page takes in an archive. It displays as a sentence about 1,000 pages.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ArchivePace {
    /// The archive's name.
    pub archive: String,
    /// The time for one page.
    pub per_page: Duration,
}

/// How long the rest of a job will take. It displays as a sentence.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Estimate {
    /// The archive's name.
    pub archive: String,
    /// The URLs that are known and still to be tried.
    pub urls: u64,
    /// The time for those URLs.
    pub time: Duration,
}

impl Forecast {
    /// Makes a forecast for a crawl of an archive. Returns `None` for a crawl of the live web.
    pub fn new(settings: &Settings) -> Option<Self> {
        let service = &settings.archive.as_ref()?.service;
        let delay = Duration::try_from_secs_f64(settings.delay).ok()?;
        Some(Self {
            archive: service.title(),
            per_url: service.time_per_page(delay),
            threshold: MIN_REPORTED_TIME,
        })
    }

    /// The archive's pace, which is known before any page is. Returns `None` if the crawl has no delay.
    pub fn pace(&self) -> Option<ArchivePace> {
        if self.per_url.is_zero() {
            return None;
        }
        Some(ArchivePace {
            archive: self.archive.clone(),
            per_page: self.per_url,
        })
    }

    /// Takes the counts of URLs and the time so far. Gives an estimate once for a long job, and again if the job grows.
    pub fn update(&mut self, done: u64, waiting: u64, elapsed: Duration) -> Option<Estimate> {
        let mut per_url = self.per_url;
        if done >= MIN_SAMPLE {
            per_url = per_url.max(elapsed.div_f64(done as f64));
        }
        let time = per_url.saturating_mul(u32::try_from(waiting).unwrap_or(u32::MAX));
        if time < self.threshold {
            return None;
        }

        self.threshold = time.saturating_mul(MIN_REPORTED_GROWTH);
        Some(Estimate {
            archive: self.archive.clone(),
            urls: waiting,
            time,
        })
    }
}

impl fmt::Display for ArchivePace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = in_words(self.per_page.saturating_mul(1000));
        write!(f, "at the pace of {}, 1,000 pages take about {time}", self.archive)
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let urls = grouped(self.urls);
        let time = in_words(self.time);
        write!(
            f,
            "the crawl: at the pace of {}, the URLs known so far ({urls}) will take about {time}",
            self.archive
        )
    }
}

/// A rounded time, as in "4 minutes".
fn in_words(time: Duration) -> String {
    const MINUTE: u64 = 60;
    const HOUR: u64 = 60 * MINUTE;
    const DAY: u64 = 24 * HOUR;

    let seconds = time.as_secs();
    let (unit_seconds, unit) = if seconds < 100 {
        (1, "second")
    } else if seconds < 100 * MINUTE {
        (MINUTE, "minute")
    } else if seconds < 2 * DAY {
        (HOUR, "hour")
    } else {
        (DAY, "day")
    };
    let count = (time.as_secs_f64() / unit_seconds as f64).round().max(1.0);
    counted(count as u64, unit)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::archive::ArchiveTarget;

    #[test]
    fn a_long_job_is_estimated_once_and_again_when_it_grows_or_slows() {
        let archive = Some(ArchiveTarget::latest("wayback".parse().unwrap()));
        let mut forecast = Forecast::new(&Settings {
            archive,
            delay: 0.125,
            ..Settings::default()
        })
        .unwrap();
        let pace = forecast.pace().unwrap().to_string();
        assert!(pace.ends_with("1,000 pages take about 4 minutes"));

        let mut estimate = |done, waiting, seconds| {
            forecast
                .update(done, waiting, Duration::from_secs(seconds))
                .map(|estimate| in_words(estimate.time))
        };
        assert_eq!(estimate(1, 100, 1), None);
        assert_eq!(estimate(2, 1200, 1).unwrap(), "5 minutes");
        assert_eq!(estimate(3, 2400, 1), None);
        assert_eq!(estimate(100, 3600, 200).unwrap(), "2 hours");
    }
}
