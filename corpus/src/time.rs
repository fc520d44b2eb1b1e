//! Times as the file keeps them: in milliseconds since 1970.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

pub(crate) const MILLISECONDS_PER_SECOND: i64 = 1000;

/// The second in which a time falls.
pub(crate) fn whole_seconds(milliseconds: i64) -> i64 {
    milliseconds.div_euclid(MILLISECONDS_PER_SECOND)
}

pub(crate) fn now() -> i64 {
    linkweave_pages::milliseconds(SystemTime::now())
}

pub(crate) fn system_time(milliseconds: i64) -> SystemTime {
    let distance = Duration::from_millis(milliseconds.unsigned_abs());
    let time = if milliseconds < 0 {
        UNIX_EPOCH.checked_sub(distance)
    } else {
        UNIX_EPOCH.checked_add(distance)
    };
    time.unwrap_or(UNIX_EPOCH)
}
