//! Rendering in the user's Chromium.
//!
//! The browser has no network of its own. It is handed the page that the crawler already fetched, and each
//! request that the page makes is answered by the crawler's client, under the same address rule.

mod connection;
mod pipes;
mod process;
mod profile;
mod program;
mod tab;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use linkweave_pages::Content;
use tokio::sync::{Mutex, Semaphore};
use url::Url;

use crate::error::Error;
use crate::http::client::Client;
use crate::settings::{Rendering, Settings};
use connection::Connection;
use process::Process;
use tab::Rendered;

const MAX_TABS: usize = 4;
/// A browser that keeps dying is not started for ever.
const MAX_LAUNCHES: usize = 3;

/// Removes the profiles that this user's killed crawls have left. Those of running crawls stay.
pub(crate) fn remove_stale_profiles() {
    profile::remove_stale(&std::env::temp_dir());
    if let Some(folder) = program::snap_folder() {
        profile::remove_stale(&folder);
    }
}

/// One Chromium for a whole crawl, started when it is first needed.
pub(crate) struct Browser {
    program: Result<PathBuf, String>,
    user_agent: String,
    client: Arc<Client>,
    state: Mutex<State>,
    tabs: Semaphore,
}

#[derive(Default)]
struct State {
    running: Option<(Process, Arc<Connection>)>,
    launches: usize,
    last_fault: Option<String>,
}

impl Browser {
    /// A missing program is an error at once only if every page is to be rendered.
    pub fn new(settings: &Settings, chromium: Option<&Path>, client: Arc<Client>) -> Result<Self, Error> {
        remove_stale_profiles();
        let program = match settings.browser {
            Rendering::Never => Err("rendering is off".to_owned()),
            Rendering::Auto => program::find(chromium),
            Rendering::Always => Ok(program::find(chromium).map_err(Error::Browser)?),
        };
        Ok(Self {
            program,
            user_agent: settings.user_agent().to_owned(),
            client,
            state: Mutex::default(),
            tabs: Semaphore::new(MAX_TABS),
        })
    }

    /// What the page is once its scripts have run, or why the browser could not tell.
    pub async fn render(&self, url: &Url, html: &str) -> Result<Content, String> {
        let _tab = self.tabs.acquire().await;
        Ok(
            match tab::render(&self.connection().await?, &self.client, url, html).await? {
                Rendered::Markup(html, now_at) => Content::rendered(html, &now_at),
                Rendered::Left(target) => Content::left_for(target),
            },
        )
    }

    pub async fn close(&self) {
        if let Some((process, connection)) = self.state.lock().await.running.take() {
            process.end(&connection).await;
        }
        // A killed crawl's Chromium may have been writing its last files when this crawl began.
        remove_stale_profiles();
    }

    async fn connection(&self) -> Result<Arc<Connection>, String> {
        let (program, mut state) = (self.program.clone()?, self.state.lock().await);
        if let Some((process, connection)) = state.running.take_if(|(_, connection)| connection.is_closed()) {
            process.end(&connection).await;
        }
        if state.running.is_none() && state.launches < MAX_LAUNCHES {
            state.launches += 1;
            match Process::launch(&program, &self.user_agent).await {
                Ok((process, connection)) => state.running = Some((process, Arc::new(connection))),
                Err(cause) => state.last_fault = Some(format!("Chromium did not start ({cause})")),
            }
        }
        let fault = || {
            state
                .last_fault
                .clone()
                .unwrap_or_else(|| "Chromium keeps crashing".to_owned())
        };
        state
            .running
            .as_ref()
            .map(|(_, connection)| connection.clone())
            .ok_or_else(fault)
    }
}
