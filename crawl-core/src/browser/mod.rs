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

use std::path::PathBuf;
use std::sync::Arc;

use tokio::sync::{Mutex, Semaphore};
use url::Url;

use crate::http::{Client, Failure};
use crate::{Error, Options, Outcome, Rendering};
use connection::Connection;
use process::Process;

const MAX_TABS: usize = 4;
/// A browser that keeps dying is not started for ever.
const MAX_LAUNCHES: usize = 3;

pub(crate) enum Rendered {
    /// The page, and the address that its scripts have left it with.
    Markup(String, Url),
    /// A script went on to another page.
    Left(Url),
}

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
    /// The program, or why there is none. That fails at once if every page is to be rendered.
    pub fn check(options: &Options) -> Result<Result<PathBuf, String>, Error> {
        Ok(match options.rendering {
            Rendering::Never => Err("rendering is off".to_owned()),
            Rendering::Auto => program::find(options.chromium.as_deref()),
            Rendering::Always => Ok(program::find(options.chromium.as_deref()).map_err(Error::Browser)?),
        })
    }

    pub fn new(options: &Options, client: Arc<Client>) -> Result<Self, Error> {
        remove_stale_profiles();
        Ok(Self {
            program: Self::check(options)?,
            user_agent: options.user_agent.clone(),
            client,
            state: Mutex::default(),
            tabs: Semaphore::new(MAX_TABS),
        })
    }

    pub async fn render(&self, url: &Url, html: &str) -> Result<Rendered, Failure> {
        let _tab = self.tabs.acquire().await;
        let rendered = async { tab::render(&self.connection().await?, &self.client, url, html).await };
        rendered
            .await
            .map_err(|cause| Failure::new(Outcome::NotRendered, format!("the page needs a browser, but {cause}")))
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
        let fault = || state.last_fault.clone().unwrap_or_else(|| "Chromium keeps crashing".to_owned());
        state.running.as_ref().map(|(_, connection)| connection.clone()).ok_or_else(fault)
    }
}
