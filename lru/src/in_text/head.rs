//! The part of a URL that comes before its path.

use std::ops::Range;

/// A URL's scheme, host and port, as positions in the text.
pub(super) struct Head {
    pub start: usize,
    pub host: Range<usize>,
    /// After the port, if there is one.
    pub end: usize,
}

impl Head {
    pub fn has_scheme(&self) -> bool {
        self.start < self.host.start
    }
}
