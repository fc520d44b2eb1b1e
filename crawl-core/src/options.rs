//! What the user asks of a crawl.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use linkweave_pages::milliseconds;
use url::Url;

use crate::archive::{Archive, ArchiveTarget};
use crate::error::Error;
use crate::ranges::Range;
use crate::settings::{Rendering, Settings};

/// Turns a host's name into addresses. It may block.
pub trait Lookup: fmt::Debug + Send + Sync {
    /// The addresses of a name.
    fn addresses(&self, name: &str) -> std::io::Result<Vec<std::net::IpAddr>>;
}

/// Cookies that the user brings.
#[derive(Clone, Default)]
pub(crate) enum UserCookies {
    #[default]
    None,
    File(PathBuf),
    Pairs(Vec<(String, String)>),
}

/// How to crawl. Every job that crawls takes these.
///
/// An option that is not given keeps its default, or the value that it had in a crawl that is taken up again.
///
/// ```
/// use std::time::Duration;
/// use linkweave_crawl_core::Options;
///
/// let settings = Options::new().depth(2).delay(Duration::from_millis(500)).settings()?;
/// assert_eq!((settings.depth, settings.delay, settings.robots), (2, 0.5, true));
/// assert!(Options::new().per_host(0).settings().is_err());
/// # Ok::<(), linkweave_crawl_core::Error>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Options {
    base: Settings,
    depth: Option<u32>,
    delay: Option<Duration>,
    per_host: Option<usize>,
    concurrency: Option<usize>,
    max_pages: Option<Option<u64>>,
    max_total: Option<Option<u64>>,
    retries: Option<u8>,
    timeout: Option<Duration>,
    max_bytes: Option<usize>,
    pub(crate) robots: Option<bool>,
    user_agent: Option<Option<String>>,
    pub(crate) allow_hosts: Option<Vec<String>>,
    browser: Option<Rendering>,
    archive: Option<Archive>,
    at: Option<SystemTime>,
    window: Option<f64>,
    pub(crate) chromium: Option<PathBuf>,
    pub(crate) cookies: UserCookies,
    warc: Option<PathBuf>,
    pub(crate) vouched: Vec<Url>,
    pub(crate) lookup: Option<Arc<dyn Lookup>>,
    pub(crate) ignores_proxies: bool,
}

/// It shows no cookie and no password.
impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("settings", &self.settings())
            .finish_non_exhaustive()
    }
}

impl Options {
    /// No option given.
    pub fn new() -> Self {
        Self::default()
    }

    /// The most clicks from a start page; 0 for the start pages only.
    pub fn depth(self, clicks: u32) -> Self {
        Self {
            depth: Some(clicks),
            ..self
        }
    }

    /// The pause between two requests to a host.
    pub fn delay(self, pause: Duration) -> Self {
        Self {
            delay: Some(pause),
            ..self
        }
    }

    /// The most requests to one host at a time.
    pub fn per_host(self, requests: usize) -> Self {
        Self {
            per_host: Some(requests),
            ..self
        }
    }

    /// The most requests at a time.
    pub fn concurrency(self, requests: usize) -> Self {
        Self {
            concurrency: Some(requests),
            ..self
        }
    }

    /// The most pages to request on one site, or `None` for no limit.
    pub fn max_pages(self, pages: Option<u64>) -> Self {
        Self {
            max_pages: Some(pages),
            ..self
        }
    }

    /// The most pages to request in all, or `None` for no limit.
    pub fn max_total(self, pages: Option<u64>) -> Self {
        Self {
            max_total: Some(pages),
            ..self
        }
    }

    /// How many more times to ask after a failure that may pass.
    pub fn retries(self, times: u8) -> Self {
        Self {
            retries: Some(times),
            ..self
        }
    }

    /// The deadline for a whole response, and again for rendering it.
    pub fn timeout(self, deadline: Duration) -> Self {
        Self {
            timeout: Some(deadline),
            ..self
        }
    }

    /// The largest page, in bytes after decompression.
    pub fn max_bytes(self, bytes: usize) -> Self {
        Self {
            max_bytes: Some(bytes),
            ..self
        }
    }

    /// Whether robots.txt is obeyed.
    pub fn robots(self, is_obeyed: bool) -> Self {
        Self {
            robots: Some(is_obeyed),
            ..self
        }
    }

    /// Who is asking, or `None` for linkweave. The first word is the name looked for in robots.txt.
    pub fn user_agent(self, name: Option<&str>) -> Self {
        Self {
            user_agent: Some(name.map(String::from)),
            ..self
        }
    }

    /// Hosts that may be at loopback, private or link-local addresses.
    pub fn allow_hosts(self, hosts: impl IntoIterator<Item: Into<String>>) -> Self {
        Self {
            allow_hosts: Some(hosts.into_iter().map(Into::into).collect()),
            ..self
        }
    }

    /// When to render pages in Chromium.
    pub fn browser(self, rendering: Rendering) -> Self {
        Self {
            browser: Some(rendering),
            ..self
        }
    }

    /// Chromium's program, if not `LINKWEAVE_CHROMIUM` or one that is installed.
    pub fn chromium(self, program: impl Into<PathBuf>) -> Self {
        Self {
            chromium: Some(program.into()),
            ..self
        }
    }

    /// Reads a web archive in place of the live web. An archive that is named here may be at a private address.
    ///
    /// [`delay`](Self::delay) and [`per_host`](Self::per_host) are then for the archive, and are by default what it
    /// publishes. With no [date](Self::at), each page's latest capture is taken.
    ///
    /// ```
    /// use std::time::{Duration, UNIX_EPOCH};
    /// use linkweave_crawl_core::Options;
    ///
    /// let june_2012 = UNIX_EPOCH + Duration::from_secs(1_338_508_800);
    /// let settings = Options::new().archive("wayback".parse()?).at(june_2012).settings()?;
    /// assert_eq!((settings.delay, settings.archive.unwrap().window), (0.125, Some(90.0)));
    /// # Ok::<(), linkweave_crawl_core::Error>(())
    /// ```
    pub fn archive(self, archive: Archive) -> Self {
        Self {
            archive: Some(archive),
            ..self
        }
    }

    /// In an archive, takes the capture of each page that is nearest to this time.
    pub fn at(self, time: SystemTime) -> Self {
        Self { at: Some(time), ..self }
    }

    /// How many days before or after that time a capture may be; 90 by default.
    pub fn window(self, days: f64) -> Self {
        Self {
            window: Some(days),
            ..self
        }
    }

    /// A cookies.txt. Cookies go only to their own sites, and into no result.
    pub fn cookies_file(self, path: impl Into<PathBuf>) -> Self {
        Self {
            cookies: UserCookies::File(path.into()),
            ..self
        }
    }

    /// Names and values of cookies, for the hosts of the start pages. Those must all be on one site.
    pub fn cookies(self, pairs: impl IntoIterator<Item = (String, String)>) -> Self {
        Self {
            cookies: UserCookies::Pairs(pairs.into_iter().collect()),
            ..self
        }
    }

    /// A WARC file for the job to add every response to. It is gzipped if its name ends in `.gz`.
    pub fn warc(self, path: impl Into<PathBuf>) -> Self {
        Self {
            warc: Some(path.into()),
            ..self
        }
    }

    /// Pages that the user gave. Their hosts may be at private addresses. A user and password in one of them go to
    /// its host alone, and into no result.
    pub fn vouch_for(mut self, pages: impl IntoIterator<Item = Url>) -> Self {
        self.vouched.extend(pages);
        self
    }

    /// What turns names into addresses, in place of the system.
    pub fn lookup(self, lookup: Arc<dyn Lookup>) -> Self {
        Self {
            lookup: Some(lookup),
            ..self
        }
    }

    /// Whether `HTTP_PROXY`, `HTTPS_PROXY`, `ALL_PROXY` and `NO_PROXY` are followed, as they are by default.
    pub fn proxy_from_environment(self, is_followed: bool) -> Self {
        Self {
            ignores_proxies: !is_followed,
            ..self
        }
    }

    /// Takes the options that are not given from these settings, in place of the defaults.
    pub fn over(self, base: Settings) -> Self {
        Self { base, ..self }
    }

    /// The WARC file, if one was given.
    pub fn warc_path(&self) -> Option<&Path> {
        self.warc.as_deref()
    }

    /// Whether cookies were given.
    pub fn has_cookies(&self) -> bool {
        !matches!(self.cookies, UserCookies::None)
    }

    /// Whether a web archive would be read, or an option was given that only an archive takes.
    pub fn is_for_an_archive(&self) -> bool {
        self.archive.is_some() || self.base.archive.is_some() || self.at.is_some() || self.window.is_some()
    }

    /// Fails for a value that is out of range. Whether the options go together may depend on what they are laid
    /// [over](Self::over), and is left to [`settings`](Self::settings).
    pub fn check(&self) -> Result<(), Error> {
        Range::WINDOW.check(self.window.unwrap_or_default())?;
        self.merged().check()
    }

    /// The values that a crawl would run with. It fails if one is out of range, or if two do not go together.
    pub fn settings(&self) -> Result<Settings, Error> {
        self.check()?;
        let settings = self.merged();
        let clash = match settings.archive {
            None if self.is_for_an_archive() => {
                r#"at and window are for a web archive: give one, as archive="wayback""#
            }
            Some(_) if settings.browser != Rendering::Never => {
                "browser cannot be used with archive, as a page's scripts would reach the live web"
            }
            _ => return Ok(settings),
        };
        Err(Error::BadOption(clash.into()))
    }

    fn archive_target(&self) -> Option<ArchiveTarget> {
        let mut target = self
            .base
            .archive
            .clone()
            .or_else(|| self.archive.clone().map(ArchiveTarget::latest))?;
        if let Some(service) = &self.archive {
            target.service = service.clone();
            target.is_vouched = true;
        }
        if let Some(time) = self.at {
            target.at = milliseconds(time);
            target.window = target.window.or(Some(ArchiveTarget::DEFAULT_WINDOW));
        }
        target.window = self.window.or(target.window);
        Some(target)
    }

    fn merged(&self) -> Settings {
        let mut base = self.base.clone();
        if let Some(service) = &self.archive
            && base.archive.as_ref().is_none_or(|own| own.service != *service)
        {
            base.delay = service.rates().capture_gap.as_secs_f64();
            base.per_host = service.rates().at_a_time;
        }
        Settings {
            depth: self.depth.unwrap_or(base.depth),
            delay: self.delay.map_or(base.delay, |delay| delay.as_secs_f64()),
            per_host: self.per_host.unwrap_or(base.per_host),
            concurrency: self.concurrency.unwrap_or(base.concurrency),
            max_pages: self.max_pages.unwrap_or(base.max_pages),
            max_total: self.max_total.unwrap_or(base.max_total),
            retries: self.retries.unwrap_or(base.retries),
            timeout: self.timeout.map_or(base.timeout, |timeout| timeout.as_secs_f64()),
            max_bytes: self.max_bytes.unwrap_or(base.max_bytes),
            robots: self.robots.unwrap_or(base.robots),
            user_agent: self.user_agent.as_ref().unwrap_or(&base.user_agent).clone(),
            allow_hosts: self.allow_hosts.as_ref().unwrap_or(&base.allow_hosts).clone(),
            browser: self.browser.unwrap_or(base.browser),
            archive: self.archive_target(),
        }
    }
}
