//! Rendering in the user's Chromium.
//!
//! The browser has no network of its own. It is handed the page that the crawler already fetched, and each
//! request that the page makes is answered by the crawler's client, under the same address rule.

mod connection;
mod error;
mod pipes;
mod process;
mod profile;
mod program;
mod relay;
mod tab;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use linkweave_pages::Content;
use tokio::sync::{Mutex, Semaphore};
use url::Url;

use crate::error::BrowserError;
use crate::http::client::Client;
use crate::settings::{Rendering, Settings};
use connection::Connection;
use error::RenderError;
use process::Process;
use tab::Rendered;

const MAX_TABS: usize = 4;
/// A browser that keeps crashing is started only this many times.
const MAX_LAUNCHES: usize = 3;

/// One Chromium for a whole crawl, started when it is first needed.
pub(super) struct Browser {
    program: Result<PathBuf, RenderError>,
    user_agent: String,
    client: Arc<Client>,
    state: Mutex<State>,
    tabs: Semaphore,
}

#[derive(Default)]
struct State {
    running: Option<Process>,
    launches: usize,
    last_launch_error: Option<RenderError>,
}

impl Browser {
    /// A missing program is an error at once only if every page is to be rendered.
    pub fn new(settings: &Settings, chromium: Option<&Path>, client: Arc<Client>) -> Result<Self, BrowserError> {
        remove_stale_profiles();
        let program = match settings.browser {
            Rendering::Never => Err(RenderError::Off),
            Rendering::Auto => program::find(chromium).map_err(RenderError::from),
            Rendering::Always => Ok(program::find(chromium)?),
        };
        Ok(Self {
            program,
            user_agent: settings.user_agent().to_owned(),
            client,
            state: Mutex::default(),
            tabs: Semaphore::new(MAX_TABS),
        })
    }

    /// What a page is once its scripts have run.
    pub async fn render(&self, url: &Url, html: &str) -> Result<Content, RenderError> {
        let _permit = self.tabs.acquire().await;
        let connection = self.connection().await?;
        match tab::render(&connection, &self.client, url, html).await? {
            Rendered::Page(snapshot) => Ok(Content::rendered(snapshot.html, &snapshot.url)),
            Rendered::Redirect(target) => Ok(Content::script_redirect(target)),
        }
    }

    pub async fn close(&self) {
        if let Some(process) = self.state.lock().await.running.take() {
            process.end().await;
        }
        // A killed crawl's Chromium may still have been writing its last files when this crawl began.
        remove_stale_profiles();
    }

    /// The connection to Chromium, which is started if it is not running.
    async fn connection(&self) -> Result<Arc<Connection>, RenderError> {
        let program = self.program.clone()?;
        let mut state = self.state.lock().await;
        if let Some(crashed) = state.running.take_if(|process| process.connection.is_closed()) {
            crashed.end().await;
        }

        if state.running.is_none() && state.launches < MAX_LAUNCHES {
            state.launches += 1;
            match Process::launch(&program, &self.user_agent).await {
                Ok(process) => state.running = Some(process),
                Err(error) => state.last_launch_error = Some(RenderError::Launch(Arc::new(error))),
            }
        }

        match &state.running {
            Some(process) => Ok(process.connection.clone()),
            None => Err(state.last_launch_error.clone().unwrap_or(RenderError::KeepsCrashing)),
        }
    }
}

/// Removes the profiles that this user's killed crawls have left. Those of running crawls stay.
fn remove_stale_profiles() {
    profile::remove_stale(&std::env::temp_dir());
    if let Some(folder) = program::snap_folder() {
        profile::remove_stale(&folder);
    }
}
