/// Why a crawl cannot start or go on. What goes wrong with one page is in that page's row instead.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An option is out of range.
    #[error("{0}")]
    BadOption(String),
    /// Pages are numbered in 32 bits.
    #[error("the frontier is past its limit of {} pages", u32::MAX)]
    TooManyPages,
    /// A saved frontier refers to pages, hosts or sites that it does not have.
    #[error("the saved frontier is damaged")]
    DamagedState,
    /// Chromium is missing or did not start.
    #[error("{0}")]
    Browser(String),
    /// A file that an option names cannot be used.
    #[cfg(feature = "crawl")]
    #[error(transparent)]
    File(#[from] linkweave_pages::Error),
    /// The system refused threads, sockets or a file.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}
