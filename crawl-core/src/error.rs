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
    /// A line of a cookies.txt cannot be read. Its content is secret, and not shown.
    #[error("line {0} is not in the cookies.txt format, which has seven fields with tabs between")]
    BadCookie(usize),
    /// Chromium is missing or did not start.
    #[error("{0}")]
    Browser(String),
    /// The system refused threads, sockets or a file.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}
