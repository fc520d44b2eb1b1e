//! The values that a crawl runs with.

use std::str::FromStr;
use std::time::Duration;

use crate::archive::ArchiveTarget;
use crate::error::Error;
use crate::frontier::Limits;
use crate::ranges::Range;

/// When pages are rendered in Chromium. Anything but `Never` needs the feature `browser`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "lowercase")
)]
pub enum Rendering {
    /// Scripts never run.
    #[default]
    Never,
    /// Only pages that come back with scripts and next to no text.
    Auto,
    /// Every HTML page.
    Always,
}

impl FromStr for Rendering {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name {
            "never" => Ok(Self::Never),
            "auto" => Ok(Self::Auto),
            "always" => Ok(Self::Always),
            _ => Err(Error::BadOption(format!(
                r#"browser must be "never", "auto" or "always", not {name:?}"#
            ))),
        }
    }
}

/// The values that a crawl runs with. The defaults are ones that a researcher can defend.
///
/// They hold no secret and choose no program, so they can be written down. Stored files use these fields' names.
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
    /// The most pages to request on one site.
    pub max_pages: Option<u64>,
    /// The most pages to request in all.
    pub max_total: Option<u64>,
    /// How many more times to ask after a failure that may pass.
    pub retries: u8,
    /// Seconds for a whole response, and again for rendering it.
    pub timeout: f64,
    /// The largest page, in bytes after decompression.
    pub max_bytes: usize,
    /// Whether robots.txt is obeyed.
    pub robots: bool,
    /// Who is asking, if not linkweave.
    pub user_agent: Option<String>,
    /// Hosts that may be at loopback, private or link-local addresses.
    pub allow_hosts: Vec<String>,
    /// When to render.
    pub browser: Rendering,
    /// The web archive to read in place of the live web. `delay` and `per_host` are then for the archive.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub archive: Option<ArchiveTarget>,
}

impl Default for Settings {
    fn default() -> Self {
        let limits = Limits::default();
        Self {
            depth: limits.depth,
            delay: limits.delay.as_secs_f64(),
            per_host: limits.per_host,
            concurrency: limits.concurrency,
            max_pages: Some(limits.pages_per_site),
            max_total: None,
            retries: limits.retries,
            timeout: 30.0,
            max_bytes: 10 << 20,
            robots: true,
            user_agent: None,
            allow_hosts: Vec::new(),
            browser: Rendering::Never,
            archive: None,
        }
    }
}

impl Settings {
    /// Fails for the first value that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        Range::DEPTH.check(self.depth.into())?;
        Range::DELAY.check(self.delay)?;
        Range::PER_HOST.check(self.per_host as f64)?;
        Range::CONCURRENCY.check(self.concurrency as f64)?;
        Range::MAX_PAGES.check(self.max_pages.unwrap_or(1) as f64)?;
        Range::MAX_TOTAL.check(self.max_total.unwrap_or(1) as f64)?;
        Range::RETRIES.check(self.retries.into())?;
        Range::TIMEOUT.check(self.timeout)?;
        Range::WINDOW.check(
            self.archive
                .as_ref()
                .and_then(|archive| archive.window)
                .unwrap_or_default(),
        )?;
        Range::MAX_BYTES.check(self.max_bytes as f64)
    }

    /// The User-Agent that requests carry. Its first word is the name looked for in robots.txt.
    pub fn user_agent(&self) -> &str {
        self.user_agent
            .as_deref()
            .unwrap_or(concat!("linkweave/", env!("CARGO_PKG_VERSION"), " (research crawler)"))
    }

    /// For settings that have passed their check.
    pub(crate) fn limits(&self) -> Limits {
        let limits = Limits {
            depth: self.depth,
            delay: Duration::from_secs_f64(self.delay),
            per_host: self.per_host,
            concurrency: self.concurrency,
            pages_per_site: self.max_pages.unwrap_or(u64::MAX),
            pages: self.max_total.unwrap_or(u64::MAX),
            retries: self.retries,
            redirects: linkweave_pages::MAX_REDIRECTS,
            ..Limits::default()
        };
        match self.archive {
            // The sites are not asked, so they have no pace. The archive's is kept by its driver.
            Some(_) => Limits {
                delay: Duration::ZERO,
                concurrency: self.concurrency.min(self.per_host),
                ..limits
            },
            None => limits,
        }
    }
}
