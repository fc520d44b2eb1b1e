//! Whether a measure looks at the links' weights.

/// Whether a measure looks at the links' weights.
///
/// `true` converts to [`Used`](Self::Used), for programs in which the user sets a flag.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[expect(clippy::exhaustive_enums, reason = "weights are either used or not")]
pub enum Weights {
    /// Every link counts the same.
    #[default]
    Ignored,
    /// A link counts by its weight.
    Used,
}

impl Weights {
    /// Whether this is [`Used`](Self::Used).
    pub fn are_used(self) -> bool {
        self == Self::Used
    }
}

impl From<bool> for Weights {
    fn from(are_used: bool) -> Self {
        if are_used { Self::Used } else { Self::Ignored }
    }
}
