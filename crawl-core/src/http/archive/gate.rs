//! The pace that all the jobs of a process share when they read the same archive.

use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use hyper::Uri;
use tokio::sync::Semaphore;
use tokio::time::Instant;

use crate::archive::pace::{Lane, Pace};
use crate::http::lock;

/// A longer pause is not waited for.
const MAX_PAUSE: Duration = Duration::from_secs(300);

/// Keeps all the jobs that read one archive within its limits together.
///
/// A gate lasts as long as the process, because a loop of short jobs would otherwise have no pace at all.
pub(super) struct Gate {
    origin: String,
    /// An archive's limits apply to each address that it sees, so each proxy has its own gate.
    proxy: Option<Uri>,
    /// The times in `pace` count from here.
    created: Instant,
    pace: Mutex<Pace>,
    /// It limits the requests that are made at a time. It exists only while a job is running.
    permits: Mutex<Weak<Semaphore>>,
}

/// The archive has asked for a pause that is too long to wait for.
pub(super) struct LongPause {
    pub time_left: Duration,
}

impl Gate {
    pub fn shared(origin: String, proxy: Option<Uri>) -> Arc<Self> {
        static GATES: Mutex<Vec<Arc<Gate>>> = Mutex::new(Vec::new());

        let mut gates = lock(&GATES);
        if let Some(gate) = gates.iter().find(|gate| gate.origin == origin && gate.proxy == proxy) {
            return gate.clone();
        }
        let gate = Arc::new(Self {
            origin,
            proxy,
            created: Instant::now(),
            pace: Mutex::default(),
            permits: Mutex::default(),
        });
        gates.push(gate.clone());
        gate
    }

    /// The semaphore of the jobs that are running. If there is none, a new one is made with `concurrency` permits.
    pub fn permits(&self, concurrency: usize) -> Arc<Semaphore> {
        let mut shared = lock(&self.permits);
        let permits = shared
            .upgrade()
            .unwrap_or_else(|| Arc::new(Semaphore::new(concurrency)));
        *shared = Arc::downgrade(&permits);
        permits
    }

    pub async fn wait_for_turn(&self, lane: Lane, gap: Duration) -> Result<(), LongPause> {
        loop {
            let now = self.created.elapsed();
            let time_left = lock(&self.pace).pause_left(now);
            if time_left > MAX_PAUSE {
                return Err(LongPause { time_left });
            }
            let turn = lock(&self.pace).take_turn(lane, gap, now);
            match turn {
                Ok(()) => return Ok(()),
                Err(due) => tokio::time::sleep_until(self.created + due).await,
            }
        }
    }

    /// Makes no request in one lane for this long.
    pub fn block(&self, lane: Lane, length: Duration) {
        lock(&self.pace).block_until(lane, self.created.elapsed() + length);
    }

    /// Makes no request at all for this long.
    pub fn pause(&self, length: Duration) {
        lock(&self.pace).pause(self.created.elapsed().saturating_add(length));
    }
}
