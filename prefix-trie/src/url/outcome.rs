//! The results of matching.

use super::owner::Owner;

/// The result of matching one URL.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(
    clippy::exhaustive_enums,
    reason = "callers count every outcome, so a new one must be a breaking change"
)]
pub enum Outcome<'m> {
    /// A prefix matches.
    Matched(Claim<'m>),
    /// No prefix matches.
    Unmatched,
    /// No prefix matches, but the link is on a shortener and might match once resolved.
    ShortLink,
    /// The text is not a web URL.
    Unreadable,
    /// There is no text.
    Empty,
}

impl Outcome<'_> {
    #[inline]
    pub(super) fn first_entity(self) -> Option<usize> {
        match self {
            Self::Matched(claim) => Some(claim.first()),
            _ => None,
        }
    }
}

/// An [`Outcome`] that fits in a register.
#[derive(Clone, Copy)]
pub(super) enum Answer {
    Matched(Owner),
    Unmatched,
    ShortLink,
    Unreadable,
    Empty,
}

impl Answer {
    #[inline(always)]
    pub fn new(owner: Option<Owner>, is_short_link: impl FnOnce() -> bool) -> Self {
        match owner {
            Some(owner) => Self::Matched(owner),
            None if is_short_link() => Self::ShortLink,
            None => Self::Unmatched,
        }
    }
}

/// The entities that claim the winning prefix: nearly always one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Claim<'m> {
    pub(super) first: u32,
    pub(super) others: &'m [u32],
}

impl Claim<'_> {
    /// The entity that claimed the prefix first.
    #[inline]
    pub fn first(self) -> usize {
        self.first as usize
    }

    /// Every claimant, each once.
    #[inline]
    pub fn entities(self) -> impl Iterator<Item = usize> {
        std::iter::once(self.first)
            .chain(self.others.iter().copied())
            .map(|entity| entity as usize)
    }
}

/// A prefix that several entities claim.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conflict {
    /// The prefix, as its second claimant wrote it.
    pub prefix: String,
    /// The claimants, each once, in the order in which they came.
    pub entities: Vec<u32>,
}
