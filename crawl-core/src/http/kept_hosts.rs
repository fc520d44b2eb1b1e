//! Which hosts' connections stay open. Keeping them all would run the process out of file descriptors.

use std::time::{Duration, Instant};

use hashbrown::HashMap;

const MAX_HOSTS: usize = 128;
/// The pool closes a connection that has been idle for this long. It looks as often, so it may take twice the time.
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

    /// Whether the connection of a request to this origin is to stay open afterwards.
    pub fn keeps(&mut self, origin: &str, is_last: bool, now: Instant) -> bool {
        if is_last && self.has_one_connection_each {
            self.origins.remove(origin);
            return false;
        }
        if let Some(used) = self.origins.get_mut(origin) {
            *used = now;
            return true;
        }
        if self.origins.len() >= MAX_HOSTS {
            self.origins.retain(|_, used| now.duration_since(*used) < 2 * IDLE_TIME);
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
        assert!((0..MAX_HOSTS).all(|host| kept.keeps(&host.to_string(), false, start)));
        assert!(!kept.keeps("late", false, start));
        assert!(!kept.keeps("0", true, start));
        assert!(kept.keeps("late", false, start));
        assert!(!kept.keeps("later", false, start + IDLE_TIME));
        assert!(kept.keeps("later", false, start + 2 * IDLE_TIME));
    }
}
