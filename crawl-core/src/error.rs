//! The errors that stop a crawl.

#[cfg(feature = "crawl")]
use crate::ranges::OptionRange;

/// Why a crawl cannot start or go on. A problem with one page is no error: it is recorded in that page's capture.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option cannot be used.
    #[cfg(feature = "crawl")]
    #[error(transparent)]
    BadOption(#[from] OptionError),
    /// The frontier is full. Pages are numbered in 32 bits.
    #[error("the frontier is past its limit of {} pages", u32::MAX)]
    TooManyPages,
    /// The crawl is full. Tasks are numbered in 24 bits.
    #[cfg(feature = "crawl")]
    #[error("the crawl has too many tasks; start a new crawl for the others")]
    TooManyTasks,
    /// A saved frontier refers to pages, hosts or sites that it does not have.
    #[error("the saved frontier is damaged")]
    DamagedState,
    /// Pages are to be rendered, but there is no browser to do it.
    #[cfg(feature = "http")]
    #[error(transparent)]
    Browser(#[from] BrowserError),
    /// A file that an option names cannot be used.
    #[cfg(feature = "crawl")]
    #[error(transparent)]
    File(#[from] linkweave_pages::Error),
    /// A line of a cookies.txt cannot be read. Its content is secret, so the error does not hold it.
    #[cfg(feature = "http")]
    #[error("{}: line {line} is not in the cookies.txt format, which has seven fields separated by tabs", path.display())]
    BadCookieFile {
        /// The file.
        path: std::path::PathBuf,
        /// The line, counted from 1.
        line: usize,
    },
    /// The system refused threads, sockets or a file.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// What is wrong with an option. No variant holds a cookie's value, or the password in an archive's URL.
#[cfg(feature = "crawl")]
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum OptionError {
    /// A number is too small or too large.
    #[error("{} must be {range}, not {value}", range.name())]
    OutOfRange {
        /// The option, and the values that it may have.
        range: OptionRange,
        /// The value, as it was given.
        value: String,
    },
    /// The text is not the name of a [`Rendering`](crate::Rendering).
    #[error(r#"browser must be "never", "auto" or "always", not {name:?}"#)]
    UnknownRendering {
        /// The text that was given.
        name: String,
    },
    /// The user agent is empty, or cannot be sent in a header.
    #[error("the user agent must be one line of text")]
    BadUserAgent,
    /// An entry of `allow_hosts` is not a host.
    #[error("cannot read the allowed host {host:?}: {reason}")]
    BadAllowedHost {
        /// The entry.
        host: String,
        /// Why it cannot be read.
        reason: String,
    },
    /// A cookie's name or value has a character that is not allowed there.
    #[error("the cookie {name:?} has a character that is not allowed in a cookie, such as a semicolon or a line break")]
    BadCookie {
        /// The cookie's name.
        name: String,
    },
    /// Cookies were given as names and values, but the start pages are on several sites.
    #[error(
        "the start pages are on several sites, so it is not clear which site the cookies are for; \
         give the cookies as a cookies.txt file"
    )]
    CookiesForSeveralSites,
    /// The job reads a web archive, but none was given.
    #[error("no web archive was given; set the option `archive`")]
    NoArchive,
    /// A date or a window was given, but no web archive.
    #[error(r#"at and window are for a web archive; set the option `archive` too, for example to "wayback""#)]
    DateWithoutArchive,
    /// Pages from a web archive cannot be rendered.
    #[error("browser cannot be used with archive, because a page's scripts would reach the live web")]
    BrowserWithArchive,
    /// The text is neither the name nor the URL of a web archive.
    #[error(
        r#"archive must be "wayback", "arquivo", "commoncrawl" or a server's URL with http:// or https://, not {text:?}"#
    )]
    UnknownArchive {
        /// The text that was given.
        text: String,
    },
    /// The text names an archive file, such as a WARC file, and not a server.
    #[error("archive must be a server, but {name:?} is a file; read it as a WARC file instead of crawling it")]
    ArchiveIsFile {
        /// The file's name.
        name: String,
    },
    /// The URL is that of one capture in an archive.
    #[error("the archive's URL is the address of one capture; give only the part before the date")]
    ArchiveUrlIsCapture,
    /// The archive's URL has a user or a password.
    #[error("an archive's URL cannot have a user or a password")]
    ArchiveUrlHasLogin,
    /// The archive's URL has a query.
    #[error("an archive's URL cannot have a query; remove the part from the question mark on in {url:?}")]
    ArchiveUrlHasQuery {
        /// The URL that was given.
        url: String,
    },
    /// More URLs were given than this kind of archive has.
    #[error("archive takes one URL; only a mirror of Common Crawl takes two, for its index and then its data")]
    TooManyArchiveUrls,
}

/// Why there is no browser to render pages.
#[cfg(feature = "http")]
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BrowserError {
    /// The crate was built without the feature `browser`.
    #[error("rendering needs the feature `browser`")]
    FeatureMissing,
    /// No Chromium, Chrome or Edge is installed in the usual places.
    #[error("Chromium was not found: {advice}, {OR_SET_THE_PATH}")]
    NotFound {
        /// How to install it on this system.
        advice: &'static str,
    },
    /// There is no program at the path that the user gave.
    #[error("Chromium is not at {}: {advice}, {OR_SET_THE_PATH}", path.display())]
    WrongPath {
        /// The path, from the option `chromium` or the variable `LINKWEAVE_CHROMIUM`.
        path: std::path::PathBuf,
        /// How to install it on this system.
        advice: &'static str,
    },
}

#[cfg(feature = "http")]
const OR_SET_THE_PATH: &str = "or put the path of Chromium, Chrome or Edge in LINKWEAVE_CHROMIUM";
