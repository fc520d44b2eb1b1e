//! How long a job in an archive will take.

use std::fmt;
use std::time::Duration;

use linkweave_lru::words::{counted, grouped};

use crate::settings::Settings;

/// A shorter job is not worth a word.
const LEAST_TOLD: Duration = Duration::from_secs(60);
/// The user is told again when the job turns out to be this many times longer.
const GROWTH_TOLD: u32 = 4;
/// After so many URLs, the time that they took is worth going by.
const SAMPLE: u64 = 20;

/// Follows a job in an archive, and says when the user should hear how long it will take.
#[derive(Debug, Clone)]
pub struct Forecast {
    archive: String,
    per_url: Duration,
    next_told: Duration,
}

/// How long some URLs will take. It displays as a sentence.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Estimate {
    /// The archive's name.
    pub archive: String,
    /// The URLs that are known to be still to try.
    pub urls: u64,
    /// The time for those.
    pub time: Duration,
}

impl Forecast {
    /// `None` for the live web.
    pub fn new(settings: &Settings) -> Option<Self> {
        let service = &settings.archive.as_ref()?.service;
        let per_url = service.time_per_page(Duration::try_from_secs_f64(settings.delay).ok()?);
        Some(Self {
            archive: service.title(),
            per_url,
            next_told: LEAST_TOLD,
        })
    }

    /// What can be said before any page is known, unless there is no delay.
    pub fn opening(&self) -> Option<String> {
        let time = in_words(self.per_url * 1000);
        (!self.per_url.is_zero()).then(|| format!("at the pace of {}, 1,000 pages take about {time}", self.archive))
    }

    /// Takes the counts of URLs and the time so far. It gives an estimate for a long job, and again if that grows.
    pub fn update(&mut self, done: u64, waiting: u64, elapsed: Duration) -> Option<Estimate> {
        let measured = if done >= SAMPLE {
            elapsed.div_f64(done as f64)
        } else {
            Duration::ZERO
        };
        let time = self
            .per_url
            .max(measured)
            .saturating_mul(u32::try_from(waiting).unwrap_or(u32::MAX));
        if time < self.next_told {
            return None;
        }
        self.next_told = time.saturating_mul(GROWTH_TOLD);
        Some(Estimate {
            archive: self.archive.clone(),
            urls: waiting,
            time,
        })
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (time, urls) = (in_words(self.time), grouped(self.urls));
        write!(
            f,
            "the crawl: at the pace of {}, the URLs known so far ({urls}) will take about {time}",
            self.archive
        )
    }
}

fn in_words(time: Duration) -> String {
    let seconds = time.as_secs_f64();
    let (length, unit) = match time.as_secs() {
        ..100 => (1.0, "second"),
        100..6000 => (60.0, "minute"),
        6000..172_800 => (3600.0, "hour"),
        _ => (86_400.0, "day"),
    };
    counted((seconds / length).round().max(1.0) as u64, unit)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::archive::ArchiveTarget;

    #[test]
    fn a_long_job_is_told_once_and_again_when_it_grows_or_slows() {
        let archive = Some(ArchiveTarget::latest("wayback".parse().unwrap()));
        let mut forecast = Forecast::new(&Settings {
            archive,
            delay: 0.125,
            ..Settings::default()
        })
        .unwrap();
        assert!(
            forecast
                .opening()
                .unwrap()
                .ends_with("1,000 pages take about 4 minutes")
        );
        let mut told = |done, waiting, seconds| {
            forecast
                .update(done, waiting, Duration::from_secs(seconds))
                .map(|estimate| in_words(estimate.time))
        };
        assert_eq!(told(1, 100, 1), None);
        assert_eq!(told(2, 1200, 1).unwrap(), "5 minutes");
        assert_eq!(told(3, 2400, 1), None);
        assert_eq!(told(100, 3600, 200).unwrap(), "2 hours");
    }
}
