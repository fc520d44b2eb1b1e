//! Calls and events of the Chrome DevTools Protocol. Each message is JSON, with a NUL after it.

use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Read, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use hashbrown::HashMap;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

const GONE: &str = "Chromium has crashed";
/// A rendered page comes as one message.
const MAX_MESSAGE_BYTES: u64 = 1 << 28;

/// Who waits for what. Dropping a sender tells its receiver that Chromium is gone.
#[derive(Default)]
struct Routes {
    replies: HashMap<u64, oneshot::Sender<Value>>,
    listeners: HashMap<String, mpsc::UnboundedSender<Value>>,
    is_closed: bool,
}

/// Dropping it closes the pipe, on which Chromium quits.
pub(super) struct Connection {
    outgoing: mpsc::UnboundedSender<String>,
    routes: Arc<Mutex<Routes>>,
    next_id: AtomicU64,
}

impl Connection {
    /// Each pipe has a thread, since on Windows such pipes can only block.
    pub fn open(commands: PipeWriter, answers: PipeReader) -> io::Result<Self> {
        let (outgoing, messages) = mpsc::unbounded_channel();
        let routes = Arc::new(Mutex::new(Routes::default()));
        let shared_routes = routes.clone();
        thread::Builder::new().spawn(move || write_messages(commands, messages))?;
        thread::Builder::new().spawn(move || read_messages(answers, &shared_routes))?;
        Ok(Self {
            outgoing,
            routes,
            next_id: AtomicU64::new(1),
        })
    }

    pub fn is_closed(&self) -> bool {
        lock(&self.routes).is_closed
    }

    /// Calls a method of the browser or of a tab's session, and gives its result.
    pub async fn call(&self, session: Option<&str>, method: &str, parameters: Value) -> Result<Value, String> {
        let (reply, replied) = oneshot::channel();
        self.send(session, method, parameters, Some(reply));
        let mut message = replied.await.map_err(|_| GONE)?;
        match message["error"]["message"].as_str() {
            Some(error) => Err(format!("Chromium failed ({error})")),
            None => Ok(message["result"].take()),
        }
    }

    /// Calls a method whose result does not matter.
    pub fn tell(&self, session: Option<&str>, method: &str, parameters: Value) {
        self.send(session, method, parameters, None);
    }

    /// A session's events from now on.
    pub fn listen(&self, session: &str) -> mpsc::UnboundedReceiver<Value> {
        let (events, receiver) = mpsc::unbounded_channel();
        let mut routes = lock(&self.routes);
        routes.listeners.retain(|_, listener| !listener.is_closed());
        routes.replies.retain(|_, reply| !reply.is_closed());
        if !routes.is_closed {
            routes.listeners.insert(session.to_owned(), events);
        }
        receiver
    }

    fn send(&self, session: Option<&str>, method: &str, parameters: Value, reply: Option<oneshot::Sender<Value>>) {
        let id = self.next_id.fetch_add(1, Relaxed);
        let mut message = json!({"id": id, "method": method, "params": parameters});
        if let Some(session) = session {
            message["sessionId"] = session.into();
        }
        let message = format!("{message}\0");
        let mut routes = lock(&self.routes);
        if !routes.is_closed
            && self.outgoing.send(message).is_ok()
            && let Some(reply) = reply
        {
            routes.replies.insert(id, reply);
        }
    }
}

fn lock(routes: &Mutex<Routes>) -> MutexGuard<'_, Routes> {
    routes.lock().unwrap_or_else(PoisonError::into_inner)
}

fn write_messages(mut pipe: PipeWriter, mut messages: mpsc::UnboundedReceiver<String>) {
    while let Some(message) = messages.blocking_recv() {
        if pipe.write_all(message.as_bytes()).is_err() {
            return;
        }
    }
}

fn read_messages(pipe: PipeReader, routes: &Mutex<Routes>) {
    let mut pipe = BufReader::new(pipe);
    while let Some(bytes) = next_message(&mut pipe) {
        let Ok(message) = serde_json::from_slice::<Value>(&bytes) else {
            continue;
        };
        let mut routes = lock(routes);
        // Whoever waited may have given up.
        if let Some(id) = message["id"].as_u64() {
            if let Some(reply) = routes.replies.remove(&id) {
                let _ = reply.send(message);
            }
        } else if let Some(listener) = message["sessionId"]
            .as_str()
            .and_then(|session| routes.listeners.get(session))
        {
            let _ = listener.send(message);
        }
    }
    *lock(routes) = Routes {
        is_closed: true,
        ..Routes::default()
    };
}

/// None once the pipe has closed, or if a message is too long.
fn next_message(pipe: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.take(MAX_MESSAGE_BYTES).read_until(0, &mut bytes).ok()?;
    (bytes.pop() == Some(0)).then_some(bytes)
}
