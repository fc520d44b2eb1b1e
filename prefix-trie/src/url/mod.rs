//! Matching URLs to entities by their longest prefix.

mod batch;
mod builder;
mod hosts;
mod map;
mod matcher;
mod readings;
mod walk;

use std::num::NonZeroU32;

pub use builder::{Conflict, Error, UrlMatcherBuilder};
pub use map::PrefixMap;
pub use matcher::{Claim, Outcome, UrlMatcher};

/// The owner of a prefix in four bytes: an entity, or with the top bit set the index of a conflict.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Owner(NonZeroU32);

impl Owner {
    const CONTESTED: u32 = 1 << 31;
    const MAX_ENTITY: u32 = Self::CONTESTED - 2;

    fn entity(entity: u32) -> Self {
        Self(NonZeroU32::MIN.saturating_add(entity))
    }

    fn conflict(index: usize) -> Self {
        Self::entity(index as u32 | Self::CONTESTED)
    }

    /// The entity, or else the index of the conflict.
    #[inline(always)]
    fn get(self) -> Result<u32, usize> {
        let number = self.0.get() - 1;
        if number < Self::CONTESTED {
            Ok(number)
        } else {
            Err((number - Self::CONTESTED) as usize)
        }
    }
}
