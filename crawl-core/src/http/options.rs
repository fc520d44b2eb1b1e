use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::{Cookies, Lookup};
use crate::Limits;

/// When pages are rendered in Chromium. Anything but `Never` needs the feature `browser`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Rendering {
    /// Scripts never run.
    #[default]
    Never,
    /// Only pages that come back with scripts and next to no text.
    Auto,
    /// Every HTML page.
    Always,
}

/// How to crawl. The defaults are ones that a researcher can defend.
#[derive(Debug, Clone)]
pub struct Options {
    /// Depth, pace, budgets and retries.
    pub limits: Limits,
    /// Who is asking. Its first word is the name looked for in robots.txt.
    pub user_agent: String,
    /// Whether robots.txt is obeyed.
    pub robots: bool,
    /// The deadline for a whole response, and again for rendering it.
    pub timeout: Duration,
    /// The largest page, in bytes after decompression.
    pub max_bytes: usize,
    /// The user's cookies. They go only to their own sites, and into no result.
    pub cookies: Cookies,
    /// Hosts, besides the start pages', that may be at loopback, private or link-local addresses.
    pub allowed_hosts: Vec<String>,
    /// What turns names into addresses, in place of the system.
    pub lookup: Option<Arc<dyn Lookup>>,
    /// Whether `HTTP_PROXY`, `HTTPS_PROXY`, `ALL_PROXY` and `NO_PROXY` are followed.
    pub proxy_from_environment: bool,
    /// When to render.
    pub rendering: Rendering,
    /// Chromium's program, if not `LINKWEAVE_CHROMIUM` or one that is installed.
    pub chromium: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            limits: Limits::default(),
            user_agent: concat!("linkweave/", env!("CARGO_PKG_VERSION"), " (research crawler)").to_owned(),
            robots: true,
            timeout: Duration::from_secs(30),
            max_bytes: 10 << 20,
            cookies: Cookies::default(),
            allowed_hosts: Vec::new(),
            lookup: None,
            proxy_from_environment: true,
            rendering: Rendering::Never,
            chromium: None,
        }
    }
}
