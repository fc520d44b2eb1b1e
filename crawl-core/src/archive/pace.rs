//! When an archive may get its next request. No clock is read here: times are durations since any fixed moment.

use std::time::Duration;

use linkweave_pages::Response;

use super::service::{Archive, Kind};

/// The pause after a 429 that has no `Retry-After`.
const DEFAULT_PAUSE: Duration = Duration::from_secs(60);
const MIN_PAUSE: Duration = Duration::from_secs(1);

/// An archive has one limit for its captures and another for its index.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lane {
    Captures,
    Index,
}

/// How fast an archive may be sent requests.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Rates {
    /// The time between two requests for captures.
    pub capture_gap: Duration,
    /// The time between two requests to the index.
    pub index_gap: Duration,
    /// The most requests at a time.
    pub concurrency: usize,
}

impl Archive {
    /// The rates that the archive publishes, or careful ones if it is not a public service.
    pub(crate) fn rates(&self) -> Rates {
        let ms = Duration::from_millis;
        match self.kind {
            // The Wayback Machine's staff ask for 80% of its limits, and Arquivo.pt is given the same margin.
            Some(Kind::Wayback) => Rates {
                capture_gap: ms(125),
                index_gap: ms(2500),
                concurrency: 4,
            },
            Some(Kind::Arquivo) => Rates {
                capture_gap: ms(17),
                index_gap: ms(300),
                concurrency: 4,
            },
            // These are the rates of Common Crawl's own client.
            Some(Kind::CommonCrawl) => Rates {
                capture_gap: ms(550),
                index_gap: ms(1000),
                concurrency: 1,
            },
            _ => Rates {
                capture_gap: ms(1000),
                index_gap: ms(1000),
                concurrency: 1,
            },
        }
    }
}

impl Rates {
    /// Applies the user's delay between captures. A shorter delay also speeds up the index, in proportion.
    pub fn with_delay(self, delay: Duration) -> Self {
        let index_gap = if delay < self.capture_gap {
            self.index_gap.mul_f64(delay.div_duration_f64(self.capture_gap))
        } else {
            self.index_gap.max(delay)
        };
        Self {
            capture_gap: delay,
            index_gap,
            ..self
        }
    }

    pub fn gap(&self, lane: Lane) -> Duration {
        match lane {
            Lane::Captures => self.capture_gap,
            Lane::Index => self.index_gap,
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Pace {
    /// When each lane may get its next request.
    free_at: [Duration; 2],
    paused_until: Duration,
}

impl Pace {
    /// Takes a turn, or fails with the time at which to try again.
    ///
    /// No turn is reserved, so that a pause also stops the requests that are already waiting.
    pub fn take_turn(&mut self, lane: Lane, gap: Duration, now: Duration) -> Result<(), Duration> {
        let due = self.free_at[lane as usize].max(self.paused_until);
        if now < due {
            return Err(due);
        }
        self.block_until(lane, now + gap);
        Ok(())
    }

    /// Makes no request in a lane before this time.
    pub fn block_until(&mut self, lane: Lane, until: Duration) {
        self.free_at[lane as usize] = self.free_at[lane as usize].max(until);
    }

    pub fn pause_left(&self, now: Duration) -> Duration {
        self.paused_until.saturating_sub(now)
    }

    /// Makes no request at all before this time.
    pub fn pause(&mut self, until: Duration) {
        self.paused_until = self.paused_until.max(until);
    }
}

/// The pause that the archive asks for, in an answer that is not a capture.
pub(crate) fn requested_pause(response: &Response) -> Option<Duration> {
    let pause = match response.status {
        429 => response.retry_after().unwrap_or(DEFAULT_PAUSE),
        503 => response.retry_after()?,
        _ => return None,
    };
    Some(pause.max(MIN_PAUSE))
}

#[cfg(test)]
mod tests {
    use linkweave_pages::HeaderMap;

    use super::*;

    fn turns_in_a_minute(rates: Rates, lane: Lane) -> usize {
        let mut pace = Pace::default();
        let mut turns = 0;
        for millisecond in 0..60_000 {
            if pace
                .take_turn(lane, rates.gap(lane), Duration::from_millis(millisecond))
                .is_ok()
            {
                turns += 1;
            }
        }
        turns
    }

    #[test]
    fn each_service_keeps_to_its_published_rate_unless_told_otherwise() {
        let rates = |name: &str| name.parse::<Archive>().unwrap().rates();
        let turns = |rates| [Lane::Captures, Lane::Index].map(|lane| turns_in_a_minute(rates, lane));
        assert_eq!(turns(rates("wayback")), [480, 24]);
        assert_eq!(turns(rates("arquivo")), [3530, 200]);
        assert_eq!(turns(rates("commoncrawl")), [110, 60]);
        assert_eq!(turns(rates("http://a.example/news")), [60, 60]);
        assert_eq!(turns(rates("wayback").with_delay(Duration::from_secs(1))), [60, 24]);
        assert_eq!(turns(rates("wayback").with_delay(Duration::ZERO)), [60_000, 60_000]);
    }

    #[test]
    fn a_429_stops_both_lanes_for_a_minute_or_as_long_as_it_says() {
        let mut refusal = Response::from_head(429, HeaderMap::new());
        let mut pace = Pace::default();
        pace.pause(requested_pause(&refusal).unwrap());
        for lane in [Lane::Captures, Lane::Index] {
            assert_eq!(
                pace.take_turn(lane, Duration::ZERO, Duration::from_secs(59)),
                Err(Duration::from_secs(60))
            );
            assert_eq!(pace.take_turn(lane, Duration::ZERO, Duration::from_secs(60)), Ok(()));
        }
        refusal.headers.insert("retry-after", "7".parse().unwrap());
        assert_eq!(requested_pause(&refusal), Some(Duration::from_secs(7)));
    }
}
