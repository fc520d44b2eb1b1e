//! Which hosts' connections stay open. Keeping them all would run the process out of file descriptors.

use std::time::{Duration, Instant};

use hashbrown::HashMap;

const MAX_HOSTS: usize = 128;
/// The pool closes a connection that has been idle for this long. It checks at the same interval, so closing may take
/// twice as long.
pub(super) const IDLE_TIME: Duration = Duration::from_secs(15);

pub(super) struct KeptHosts {
    /// Each origin, with the time of its last request.
    origins: HashMap<String, Instant>,
    /// If a host may have several connections, closing one does not free its place.
    has_one_connection_each: bool,
}

impl KeptHosts {
    pub fn new(per_host: usize) -> Self {
        Self {
            origins: HashMap::new(),
            has_one_connection_each: per_host == 1,
        }
    }

    /// Records a request to an origin. Returns whether its connection is to stay open afterwards.
    pub fn try_keep(&mut self, origin: &str, is_last: bool, now: Instant) -> bool {
        if is_last && self.has_one_connection_each {
            self.origins.remove(origin);
            return false;
        }
        if let Some(last_used) = self.origins.get_mut(origin) {
            *last_used = now;
            return true;
        }

        if self.origins.len() >= MAX_HOSTS {
            self.origins
                .retain(|_, last_used| now.duration_since(*last_used) < 2 * IDLE_TIME);
        }
        let has_room = self.origins.len() < MAX_HOSTS;
        if has_room {
            self.origins.insert(origin.to_owned(), now);
        }
        has_room
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_that_is_done_or_idle_gives_its_place_to_another() {
        let mut kept = KeptHosts::new(1);
        let start = Instant::now();
        for host in 0..MAX_HOSTS {
            assert!(kept.try_keep(&host.to_string(), false, start));
        }
        assert!(!kept.try_keep("late", false, start));
        assert!(!kept.try_keep("0", true, start));
        assert!(kept.try_keep("late", false, start));
        assert!(!kept.try_keep("later", false, start + IDLE_TIME));
        assert!(kept.try_keep("later", false, start + 2 * IDLE_TIME));
    }
}
