//! Why a page was not rendered.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use crate::error::BrowserError;

/// Each message completes the sentence "the page needs a browser, but …".
#[derive(Debug, Clone, thiserror::Error)]
pub(in crate::http) enum RenderError {
    #[error("rendering is off")]
    Off,
    #[error(transparent)]
    NoProgram(#[from] BrowserError),
    #[error("Chromium did not start ({0})")]
    Launch(Arc<LaunchError>),
    #[error("Chromium has crashed")]
    Crashed,
    #[error("Chromium keeps crashing")]
    KeepsCrashing,
    #[error("it made Chromium crash")]
    TabCrashed,
    /// Chromium answered a call with this error.
    #[error("Chromium failed ({0})")]
    Call(String),
    #[error("its scripts did not finish in {} s", .0.as_secs_f64())]
    Timeout(Duration),
    #[error("after rendering it is over the size limit")]
    TooLarge,
}

/// Why Chromium did not start.
#[derive(Debug, thiserror::Error)]
pub(in crate::http) enum LaunchError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it took too long")]
    Timeout,
    #[error("{}", last_line.as_deref().unwrap_or("it gave no reason"))]
    Quit { last_line: Option<String> },
    #[error(transparent)]
    FirstCall(RenderError),
}
