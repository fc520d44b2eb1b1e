//! Calls and events of the Chrome DevTools Protocol. Each message is JSON, with a NUL after it.

use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Read, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread;

use hashbrown::HashMap;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use super::error::RenderError;
use crate::http::lock;

/// The limit is high, because a rendered page comes as one message.
const MAX_MESSAGE_BYTES: u64 = 256 * 1024 * 1024;

/// Who waits for what. Dropping a sender tells its receiver that Chromium is gone.
#[derive(Default)]
struct Routes {
    /// By the id of the call.
    replies: HashMap<u64, oneshot::Sender<Value>>,
    /// By the id of the session.
    listeners: HashMap<String, mpsc::UnboundedSender<Value>>,
    is_closed: bool,
}

impl Routes {
    /// A message is dropped if its receiver has given up waiting.
    fn deliver(&mut self, message: Value) {
        if let Some(id) = message["id"].as_u64() {
            if let Some(reply) = self.replies.remove(&id) {
                let _ = reply.send(message);
            }
        } else if let Some(session) = message["sessionId"].as_str()
            && let Some(listener) = self.listeners.get(session)
        {
            let _ = listener.send(message);
        }
    }
}

/// The connection to one Chromium. Dropping it closes the pipe, which makes Chromium quit.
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

    /// Calls a method of the browser, and returns its result.
    pub async fn call(&self, method: &str, parameters: Value) -> Result<Value, RenderError> {
        self.call_in(None, method, parameters).await
    }

    /// Calls a method of the browser, and does not wait for its result.
    pub fn notify(&self, method: &str, parameters: Value) {
        self.send(None, method, parameters, None);
    }

    async fn call_in(&self, session: Option<&str>, method: &str, parameters: Value) -> Result<Value, RenderError> {
        let (sender, receiver) = oneshot::channel();
        self.send(session, method, parameters, Some(sender));
        let mut reply = receiver.await.map_err(|_| RenderError::Crashed)?;
        match reply["error"]["message"].as_str() {
            Some(error) => Err(RenderError::Call(error.to_owned())),
            None => Ok(reply["result"].take()),
        }
    }

    fn send(&self, session: Option<&str>, method: &str, parameters: Value, reply: Option<oneshot::Sender<Value>>) {
        let id = self.next_id.fetch_add(1, Relaxed);
        let mut message = json!({"id": id, "method": method, "params": parameters});
        if let Some(session) = session {
            message["sessionId"] = session.into();
        }
        let message = format!("{message}\0");

        // The lock is held while sending, so that the reply cannot come before its route is there.
        let mut routes = lock(&self.routes);
        if routes.is_closed || self.outgoing.send(message).is_err() {
            return;
        }
        if let Some(reply) = reply {
            routes.replies.insert(id, reply);
        }
    }
}

/// The calls and events of one tab.
pub(super) struct Session {
    connection: Arc<Connection>,
    id: String,
}

impl Session {
    pub async fn attach(connection: &Arc<Connection>, target_id: &Value) -> Result<Self, RenderError> {
        let attached = connection
            .call("Target.attachToTarget", json!({"targetId": target_id, "flatten": true}))
            .await?;
        let id = attached["sessionId"].as_str().unwrap_or_default().to_owned();
        Ok(Self {
            connection: connection.clone(),
            id,
        })
    }

    /// Calls a method of the tab, and returns its result.
    pub async fn call(&self, method: &str, parameters: Value) -> Result<Value, RenderError> {
        self.connection.call_in(Some(&self.id), method, parameters).await
    }

    /// Calls a method of the tab, and does not wait for its result.
    pub fn notify(&self, method: &str, parameters: Value) {
        self.connection.send(Some(&self.id), method, parameters, None);
    }

    /// The tab's events from now on.
    pub fn listen(&self) -> mpsc::UnboundedReceiver<Value> {
        let (sender, receiver) = mpsc::unbounded_channel();
        let mut routes = lock(&self.connection.routes);
        // Earlier tabs may have left routes behind.
        routes.listeners.retain(|_, listener| !listener.is_closed());
        routes.replies.retain(|_, reply| !reply.is_closed());
        if !routes.is_closed {
            routes.listeners.insert(self.id.clone(), sender);
        }
        receiver
    }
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
        if let Ok(message) = serde_json::from_slice(&bytes) {
            lock(routes).deliver(message);
        }
    }
    *lock(routes) = Routes {
        is_closed: true,
        ..Routes::default()
    };
}

/// Returns `None` once the pipe has closed, or if a message is too long.
fn next_message(pipe: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.take(MAX_MESSAGE_BYTES).read_until(0, &mut bytes).ok()?;
    let terminator = bytes.pop()?;
    (terminator == 0).then_some(bytes)
}
