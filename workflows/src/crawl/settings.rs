//! A crawl's options as users name them, and as records of a crawl keep them.

use std::path::PathBuf;
use std::time::Duration;

use linkweave_crawl_core::{Limits, Options, Rendering};
use serde::{Deserialize, Serialize};

use super::UserCookies;
use crate::{Error, Result};

/// The crawler's [`Options`], in plain values that can be written down.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The most clicks from a start page.
    pub depth: u32,
    /// Seconds between two requests to a host.
    pub delay: f64,
    /// The most requests to one host at a time.
    pub per_host: usize,
    /// The most requests at a time.
    pub concurrency: usize,
    /// The most pages to request on one site.
    pub max_pages: Option<u64>,
    /// The most pages to request in all.
    pub max_total: Option<u64>,
    /// How many more times to ask after a failure that may pass.
    pub retries: u8,
    /// Seconds for a whole response.
    pub timeout: f64,
    /// The largest page, after decompression.
    pub max_bytes: usize,
    /// Whether robots.txt is obeyed.
    pub robots: bool,
    /// Who is asking, if not linkweave.
    pub user_agent: Option<String>,
    /// Hosts that may be at private addresses.
    pub allow_hosts: Vec<String>,
    /// `never`, `auto` or `always`.
    pub browser: String,
    /// Chromium's program. It is never written down nor read back: opening a file must not choose what runs.
    #[serde(skip)]
    pub chromium: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        let Options { limits, timeout, max_bytes, robots, .. } = Options::default();
        Self {
            depth: limits.depth,
            delay: limits.delay.as_secs_f64(),
            per_host: limits.per_host,
            concurrency: limits.concurrency,
            max_pages: Some(limits.pages_per_site),
            max_total: None,
            retries: limits.retries,
            timeout: timeout.as_secs_f64(),
            max_bytes,
            robots,
            user_agent: None,
            allow_hosts: Vec::new(),
            browser: "never".into(),
            chromium: None,
        }
    }
}

/// Some settings, to be laid over others: the defaults, or those of a crawl that is taken up again.
#[derive(Debug, Clone, Default)]
pub struct Overrides {
    /// Values, by the names of the fields of [`Settings`] or of a job's own options.
    pub values: serde_json::Map<String, serde_json::Value>,
    /// Chromium's program.
    pub chromium: Option<PathBuf>,
}

/// How a job that runs the crawler is to do so.
#[derive(Clone, Default)]
pub struct CrawlRequest {
    /// The settings that are not to be the job's own.
    pub overrides: Overrides,
    /// The user's cookies.
    pub cookies: UserCookies,
    /// A file for every response.
    pub warc: Option<PathBuf>,
}

impl Overrides {
    /// From a JSON object.
    pub fn from_json(values: &str, chromium: Option<PathBuf>) -> Result<Self> {
        Ok(Self { values: serde_json::from_str(values).map_err(unusable)?, chromium })
    }

    /// These values, and for the rest those of `base`.
    pub fn over<T: Serialize + for<'de> Deserialize<'de> + AsMut<Settings>>(&self, base: &T) -> Result<T> {
        let mut values = serde_json::to_value(base).map_err(unusable)?;
        values.as_object_mut().into_iter().for_each(|values| values.extend(self.values.clone()));
        let mut merged: T = serde_json::from_value(values).map_err(unusable)?;
        merged.as_mut().chromium.clone_from(&self.chromium);
        Ok(merged)
    }
}

impl AsMut<Settings> for Settings {
    fn as_mut(&mut self) -> &mut Settings {
        self
    }
}

impl Settings {
    /// As a JSON object.
    pub fn to_json(&self) -> String {
        serde_json::json!(self).to_string()
    }

    /// What the crawler takes.
    pub fn options(&self) -> Result<Options> {
        let seconds = |value| Duration::try_from_secs_f64(value).map_err(unusable);
        let rendering = match self.browser.as_str() {
            "never" => Rendering::Never,
            "auto" => Rendering::Auto,
            "always" => Rendering::Always,
            other => {
                return Err(Error::Argument(format!(
                    r#"browser must be one of "never", "auto", "always", not {other:?}"#
                )));
            }
        };
        let (default, &Self { depth, per_host, concurrency, retries, robots, max_bytes, .. }) =
            (Options::default(), self);
        Ok(Options {
            limits: Limits {
                depth,
                delay: seconds(self.delay)?,
                per_host,
                concurrency,
                pages_per_site: self.max_pages.unwrap_or(u64::MAX),
                pages: self.max_total.unwrap_or(u64::MAX),
                retries,
                ..default.limits
            },
            user_agent: self.user_agent.clone().unwrap_or(default.user_agent),
            timeout: seconds(self.timeout)?,
            allowed_hosts: self.allow_hosts.clone(),
            chromium: self.chromium.clone(),
            rendering,
            robots,
            max_bytes,
            ..default
        })
    }
}

fn unusable(cause: impl std::fmt::Display) -> Error {
    Error::Argument(format!("cannot use these settings: {cause}"))
}
