//! Calls and events of the Chrome DevTools Protocol, over its WebSocket.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use futures_util::{SinkExt, StreamExt};
use hashbrown::HashMap;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

const GONE: &str = "Chromium has crashed";
/// A rendered page comes as one message.
const MAX_MESSAGE_BYTES: usize = 1 << 28;

enum Order {
    Send { id: u64, message: String, reply: Option<oneshot::Sender<Value>> },
    Listen { session: String, events: mpsc::UnboundedSender<Value> },
}

pub(super) struct Connection {
    orders: mpsc::UnboundedSender<Order>,
    next_id: AtomicU64,
}

impl Connection {
    pub async fn open(endpoint: &str) -> Result<Self, String> {
        let config = WebSocketConfig::default()
            .max_message_size(Some(MAX_MESSAGE_BYTES))
            .max_frame_size(Some(MAX_MESSAGE_BYTES));
        let (mut socket, _) = tokio_tungstenite::connect_async_with_config(endpoint, Some(config), true)
            .await
            .map_err(|e| e.to_string())?;
        let (orders, mut incoming) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            let mut replies = HashMap::<u64, oneshot::Sender<Value>>::new();
            let mut listeners = HashMap::<String, mpsc::UnboundedSender<Value>>::new();
            loop {
                tokio::select! {
                    order = incoming.recv() => match order {
                        Some(Order::Send { id, message, reply }) => {
                            replies.extend(reply.map(|reply| (id, reply)));
                            let Ok(()) = socket.send(Message::text(message)).await else { return };
                        }
                        Some(Order::Listen { session, events }) => {
                            listeners.retain(|_, listener| !listener.is_closed());
                            replies.retain(|_, reply| !reply.is_closed());
                            listeners.insert(session, events);
                        }
                        None => return,
                    },
                    message = socket.next() => {
                        let Some(Ok(message)) = message else { return };
                        let Ok(message) = serde_json::from_slice::<Value>(&message.into_data()) else { continue };
                        match (message["id"].as_u64(), message["sessionId"].as_str().and_then(|session| listeners.get(session))) {
                            (Some(id), _) => drop(replies.remove(&id).map(|reply| reply.send(message))),
                            (None, Some(listener)) => drop(listener.send(message)),
                            (None, None) => {}
                        }
                    }
                }
            }
        });
        Ok(Self { orders, next_id: AtomicU64::new(1) })
    }

    pub fn is_closed(&self) -> bool {
        self.orders.is_closed()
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
        let _ = self.orders.send(Order::Listen { session: session.to_owned(), events });
        receiver
    }

    fn send(&self, session: Option<&str>, method: &str, parameters: Value, reply: Option<oneshot::Sender<Value>>) {
        let id = self.next_id.fetch_add(1, Relaxed);
        let mut message = json!({"id": id, "method": method, "params": parameters});
        session.into_iter().for_each(|session| message["sessionId"] = session.into());
        // If the connection is gone, so is `reply`, which tells the caller.
        let _ = self.orders.send(Order::Send { id, message: message.to_string(), reply });
    }
}
