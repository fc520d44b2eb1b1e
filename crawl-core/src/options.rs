//! What the user asks of a crawl.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use linkweave_pages::milliseconds;
use url::Url;

use crate::archive::{Archive, ArchiveTarget};
use crate::error::{Error, OptionError};
use crate::http::Resolver;
use crate::ranges::OptionRange;
use crate::settings::{Rendering, Settings};

/// The cookies that the user gave.
#[derive(Clone, Default)]
pub(crate) enum UserCookies {
    #[default]
    None,
    File(PathBuf),
    Pairs(Vec<(String, String)>),
}

/// How to crawl. Every job that crawls takes these.
///
/// An option that is not set has its value in [`Settings::DEFAULT`]. A crawl that is resumed can keep its earlier
/// values instead: see [`over`](Self::over).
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
    /// The values of the options that are not set.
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
    pub(crate) resolver: Option<Arc<dyn Resolver>>,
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
    /// Makes options of which none is set.
    pub fn new() -> Self {
        Self::default()
    }

    /// The most clicks from a start page; 0 for the start pages only.
    pub fn depth(mut self, clicks: u32) -> Self {
        self.depth = Some(clicks);
        self
    }

    /// The pause between two requests to a host.
    pub fn delay(mut self, pause: Duration) -> Self {
        self.delay = Some(pause);
        self
    }

    /// The most requests to one host at a time.
    pub fn per_host(mut self, requests: usize) -> Self {
        self.per_host = Some(requests);
        self
    }

    /// The most requests at a time.
    pub fn concurrency(mut self, requests: usize) -> Self {
        self.concurrency = Some(requests);
        self
    }

    /// The most pages to request on one site, or `None` for no limit.
    pub fn max_pages(mut self, pages: Option<u64>) -> Self {
        self.max_pages = Some(pages);
        self
    }

    /// The most pages to request in all, or `None` for no limit.
    pub fn max_total(mut self, pages: Option<u64>) -> Self {
        self.max_total = Some(pages);
        self
    }

    /// How many more times a request is made after a transient failure, such as a timeout.
    pub fn retries(mut self, times: u8) -> Self {
        self.retries = Some(times);
        self
    }

    /// The time allowed for a whole response. Rendering the page may take as long again.
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.timeout = Some(limit);
        self
    }

    /// The largest page, in bytes after decompression.
    pub fn max_bytes(mut self, bytes: usize) -> Self {
        self.max_bytes = Some(bytes);
        self
    }

    /// Whether robots.txt is obeyed.
    pub fn robots(mut self, is_obeyed: bool) -> Self {
        self.robots = Some(is_obeyed);
        self
    }

    /// The User-Agent, or `None` for [the default](Settings::DEFAULT_USER_AGENT). Its first word is the name that is
    /// looked for in robots.txt.
    pub fn user_agent(mut self, name: Option<&str>) -> Self {
        self.user_agent = Some(name.map(String::from));
        self
    }

    /// Hosts that may be at loopback, private or link-local addresses.
    pub fn allow_hosts(mut self, hosts: impl IntoIterator<Item: Into<String>>) -> Self {
        self.allow_hosts = Some(hosts.into_iter().map(Into::into).collect());
        self
    }

    /// When to render pages in Chromium.
    pub fn browser(mut self, rendering: Rendering) -> Self {
        self.browser = Some(rendering);
        self
    }

    /// The path of Chromium.
    /// By default it is taken from the variable `LINKWEAVE_CHROMIUM`, or looked for in the usual places.
    pub fn chromium(mut self, program: impl Into<PathBuf>) -> Self {
        self.chromium = Some(program.into());
        self
    }

    /// Reads a web archive in place of the live web. An archive that is named here may be at a private address.
    ///
    /// [`delay`](Self::delay) and [`per_host`](Self::per_host) then apply to the archive. By default they are the
    /// limits that it publishes. With no [date](Self::at), each page's latest capture is taken.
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
    pub fn archive(mut self, archive: Archive) -> Self {
        self.archive = Some(archive);
        self
    }

    /// In an archive, takes the capture of each page that is nearest to this time.
    pub fn at(mut self, time: SystemTime) -> Self {
        self.at = Some(time);
        self
    }

    /// How many days before or after [that time](Self::at) a capture may be. The default is
    /// [`ArchiveTarget::DEFAULT_WINDOW`].
    pub fn window(mut self, days: f64) -> Self {
        self.window = Some(days);
        self
    }

    /// Reads cookies from a cookies.txt file. They are sent only to their own sites, and appear in no result.
    pub fn cookies_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.cookies = UserCookies::File(path.into());
        self
    }

    /// Names and values of cookies, for the hosts of the start pages. The start pages must all be on one site.
    pub fn cookies(mut self, pairs: impl IntoIterator<Item = (String, String)>) -> Self {
        self.cookies = UserCookies::Pairs(pairs.into_iter().collect());
        self
    }

    /// A WARC file to which every response is added. It is gzipped if its name ends in `.gz`.
    pub fn warc(mut self, path: impl Into<PathBuf>) -> Self {
        self.warc = Some(path.into());
        self
    }

    /// Marks pages as given by the user, so that their hosts may be at private addresses.
    ///
    /// If such a URL has a user and a password, they are sent only to its host, and appear in no result.
    pub fn vouch_for(mut self, pages: impl IntoIterator<Item = Url>) -> Self {
        self.vouched.extend(pages);
        self
    }

    /// Looks host names up with this resolver, in place of the system's.
    pub fn resolver(mut self, resolver: Arc<dyn Resolver>) -> Self {
        self.resolver = Some(resolver);
        self
    }

    /// Whether `HTTP_PROXY`, `HTTPS_PROXY`, `ALL_PROXY` and `NO_PROXY` are followed, as they are by default.
    pub fn proxy_from_environment(mut self, is_followed: bool) -> Self {
        self.ignores_proxies = !is_followed;
        self
    }

    /// Takes the options that are not set from these settings, in place of the defaults.
    pub fn over(mut self, base: Settings) -> Self {
        self.base = base;
        self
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

    /// Checks each number against its [range](OptionRange).
    ///
    /// Only [`settings`](Self::settings) checks whether the options go together, since that may depend on the settings
    /// that they are laid [over](Self::over).
    ///
    /// # Errors
    ///
    /// [`OptionError::OutOfRange`] for the first value that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        if let Some(days) = self.window {
            OptionRange::WINDOW.check(days)?;
        }
        self.merged().check()
    }

    /// The values that a crawl would run with.
    ///
    /// # Errors
    ///
    /// [`Error::BadOption`] if a value is out of range, if a date or a window is set with no archive, or if an archive
    /// is set together with a browser.
    pub fn settings(&self) -> Result<Settings, Error> {
        self.check()?;
        let settings = self.merged();
        if settings.archive.is_none() && self.is_for_an_archive() {
            return Err(OptionError::DateWithoutArchive.into());
        }
        if settings.archive.is_some() && settings.browser != Rendering::Never {
            return Err(OptionError::BrowserWithArchive.into());
        }
        Ok(settings)
    }

    fn archive_target(&self) -> Option<ArchiveTarget> {
        let mut target = match &self.base.archive {
            Some(target) => target.clone(),
            None => ArchiveTarget::latest(self.archive.clone()?),
        };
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

    /// The options that are set, laid over the base. Nothing is checked.
    fn merged(&self) -> Settings {
        let mut base = self.base.clone();
        // The base's pace was meant for the live web or for another archive.
        if let Some(service) = &self.archive
            && base.archive.as_ref().is_none_or(|earlier| earlier.service != *service)
        {
            base.delay = service.rates().capture_gap.as_secs_f64();
            base.per_host = service.rates().concurrency;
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
