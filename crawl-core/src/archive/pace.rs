//! When an archive may next be asked. It reads no clock: times count from any fixed moment.

use std::time::Duration;

use linkweave_pages::Response;

use super::service::Rates;

/// After a 429 that does not say for how long.
const DEFAULT_PAUSE: Duration = Duration::from_secs(60);
const LEAST_PAUSE: Duration = Duration::from_secs(1);

/// An archive has one limit for its captures and another for its index.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Lane {
    Captures,
    Index,
}

impl Rates {
    /// With the user's delay between captures. A shorter one hastens the index in proportion.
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
    /// For each lane.
    free_at: [Duration; 2],
    paused_until: Duration,
}

impl Pace {
    /// Takes a turn, or says when to ask again. No turn is promised, so that a pause also stops those who wait.
    pub fn take_turn(&mut self, lane: Lane, gap: Duration, now: Duration) -> Result<(), Duration> {
        let due = self.free_at[lane as usize].max(self.paused_until);
        if now < due {
            return Err(due);
        }
        self.rest(lane, now + gap);
        Ok(())
    }

    /// Makes no request in a lane before this time.
    pub fn rest(&mut self, lane: Lane, until: Duration) {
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

/// The pause that an answer of the archive's own asks for.
pub(crate) fn pause_asked(response: &Response) -> Option<Duration> {
    let pause = match response.status {
        429 => response.retry_after().unwrap_or(DEFAULT_PAUSE),
        503 => response.retry_after()?,
        _ => return None,
    };
    Some(pause.max(LEAST_PAUSE))
}

#[cfg(test)]
mod tests {
    use linkweave_pages::HeaderMap;

    use super::*;
    use crate::Archive;

    fn turns_in_a_minute(rates: Rates, lane: Lane) -> usize {
        let mut pace = Pace::default();
        (0..60_000)
            .filter(|&now| {
                pace.take_turn(lane, rates.gap(lane), Duration::from_millis(now))
                    .is_ok()
            })
            .count()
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
        pace.pause(pause_asked(&refusal).unwrap());
        for lane in [Lane::Captures, Lane::Index] {
            assert_eq!(
                pace.take_turn(lane, Duration::ZERO, Duration::from_secs(59)),
                Err(Duration::from_secs(60))
            );
            assert_eq!(pace.take_turn(lane, Duration::ZERO, Duration::from_secs(60)), Ok(()));
        }
        refusal.headers.insert("retry-after", "7".parse().unwrap());
        assert_eq!(pause_asked(&refusal), Some(Duration::from_secs(7)));
    }
}
