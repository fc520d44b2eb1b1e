//! Whether a link is in a page's navigation or in its content.

use std::fmt;

/// The part of a page that a link is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[expect(clippy::exhaustive_enums, reason = "every link that is not navigation is content")]
pub enum Place {
    /// What the page itself says.
    Content,
    /// A menu, a header, a footer or a sidebar.
    Navigation,
}

impl Place {
    /// `content` or `navigation`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Content => "content",
            Self::Navigation => "navigation",
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
