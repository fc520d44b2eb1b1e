//! The values that a crawl runs with.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use crate::archive::ArchiveTarget;
use crate::error::{Error, OptionError};
use crate::frontier::Limits;
use crate::ranges::OptionRange;

/// When pages are rendered in Chromium. Anything but `Never` needs the feature `browser`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "lowercase")
)]
#[non_exhaustive]
pub enum Rendering {
    /// No page is rendered, so scripts never run.
    #[default]
    Never,
    /// A page is rendered if it has scripts and almost no text.
    Auto,
    /// Every HTML page is rendered.
    Always,
}

impl Rendering {
    /// Every value.
    pub const ALL: &[Self] = &[Self::Never, Self::Auto, Self::Always];

    /// The name that it is displayed as and parsed from: `never`, `auto` or `always`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Never => "never",
            Self::Auto => "auto",
            Self::Always => "always",
        }
    }
}

impl fmt::Display for Rendering {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Rendering {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match Self::ALL.iter().find(|rendering| rendering.name() == name) {
            Some(&rendering) => Ok(rendering),
            None => Err(OptionError::UnknownRendering { name: name.to_owned() }.into()),
        }
    }
}

/// The values that a crawl runs with.
/// The [defaults](Self::DEFAULT) are polite enough for research on other people's sites.
///
/// Settings hold no secret and name no program, so they are safe to store. Stored files use the names of these fields.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[non_exhaustive]
pub struct Settings {
    /// The most clicks from a start page.
    pub depth: u32,
    /// Seconds between two requests to a host.
    pub delay: f64,
    /// The most requests to one host at a time.
    pub per_host: usize,
    /// The most requests at a time.
    pub concurrency: usize,
    /// The most pages to request on one site, or `None` for no limit.
    pub max_pages: Option<u64>,
    /// The most pages to request in all, or `None` for no limit.
    pub max_total: Option<u64>,
    /// How many more times a request is made after a transient failure.
    pub retries: u8,
    /// Seconds allowed for a whole response. Rendering the page may take as long again.
    pub timeout: f64,
    /// The largest page, in bytes after decompression.
    pub max_bytes: usize,
    /// Whether robots.txt is obeyed.
    pub robots: bool,
    /// The User-Agent, or `None` for [the default](Self::DEFAULT_USER_AGENT).
    pub user_agent: Option<String>,
    /// Hosts that may be at loopback, private or link-local addresses.
    pub allow_hosts: Vec<String>,
    /// When pages are rendered.
    pub browser: Rendering,
    /// The web archive to read in place of the live web. `delay` and `per_host` then apply to the archive.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub archive: Option<ArchiveTarget>,
}

impl Default for Settings {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Settings {
    /// The default of every option. That of an archive's window is [`ArchiveTarget::DEFAULT_WINDOW`].
    pub const DEFAULT: Self = Self {
        depth: Limits::DEFAULT.depth,
        delay: Limits::DEFAULT.delay.as_secs_f64(),
        per_host: Limits::DEFAULT.per_host,
        concurrency: Limits::DEFAULT.concurrency,
        max_pages: Some(Limits::DEFAULT.pages_per_site),
        max_total: None,
        retries: Limits::DEFAULT.retries,
        timeout: 30.0,
        max_bytes: 10 * 1024 * 1024,
        robots: true,
        user_agent: None,
        allow_hosts: Vec::new(),
        browser: Rendering::Never,
        archive: None,
    };

    /// The User-Agent of a crawl that sets none.
    pub const DEFAULT_USER_AGENT: &str = concat!("linkweave/", env!("CARGO_PKG_VERSION"), " (research crawler)");

    /// Checks each number against its [range](OptionRange).
    ///
    /// # Errors
    ///
    /// [`OptionError::OutOfRange`] for the first value that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        OptionRange::DEPTH.check(self.depth.into())?;
        OptionRange::DELAY.check(self.delay)?;
        OptionRange::PER_HOST.check(self.per_host as f64)?;
        OptionRange::CONCURRENCY.check(self.concurrency as f64)?;
        if let Some(pages) = self.max_pages {
            OptionRange::MAX_PAGES.check(pages as f64)?;
        }
        if let Some(pages) = self.max_total {
            OptionRange::MAX_TOTAL.check(pages as f64)?;
        }
        OptionRange::RETRIES.check(self.retries.into())?;
        OptionRange::TIMEOUT.check(self.timeout)?;
        if let Some(days) = self.archive.as_ref().and_then(|archive| archive.window) {
            OptionRange::WINDOW.check(days)?;
        }
        OptionRange::MAX_BYTES.check(self.max_bytes as f64)
    }

    /// The User-Agent that requests carry. Its first word is the name that is looked for in robots.txt.
    pub fn user_agent(&self) -> &str {
        self.user_agent.as_deref().unwrap_or(Self::DEFAULT_USER_AGENT)
    }

    /// The frontier's limits. The settings must have passed their [check](Self::check).
    pub(crate) fn limits(&self) -> Limits {
        let mut limits = Limits {
            depth: self.depth,
            delay: Duration::from_secs_f64(self.delay),
            per_host: self.per_host,
            concurrency: self.concurrency,
            pages_per_site: self.max_pages.unwrap_or(u64::MAX),
            pages: self.max_total.unwrap_or(u64::MAX),
            retries: self.retries,
            redirects: linkweave_pages::MAX_REDIRECTS,
            ..Limits::DEFAULT
        };
        if self.archive.is_some() {
            // No request goes to the sites, so they need no delay. The archive's driver keeps the archive's pace.
            limits.delay = Duration::ZERO;
            limits.concurrency = self.concurrency.min(self.per_host);
        }
        limits
    }
}
