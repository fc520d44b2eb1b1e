//! What the trie keeps for each prefix.

use std::num::NonZeroU32;

/// Who claims a prefix.
pub(super) enum Claimants {
    /// One entity, by its number.
    Entity(u32),
    /// Several entities, by the position of their [`Conflict`](super::Conflict) in the matcher's list.
    Conflict(usize),
}

/// [`Claimants`] in four bytes. It is never zero, so `Option<Owner>` takes four bytes too.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Owner(NonZeroU32);

impl Owner {
    /// This bit marks a conflict.
    const CONTESTED: u32 = 1 << 31;
    pub const MAX_ENTITY: u32 = Self::CONTESTED - 2;

    pub fn entity(entity: u32) -> Self {
        Self(NonZeroU32::MIN.saturating_add(entity))
    }

    pub fn conflict(position: usize) -> Self {
        Self::entity(position as u32 | Self::CONTESTED)
    }

    #[inline(always)]
    pub fn claimants(self) -> Claimants {
        let number = self.0.get() - 1;
        if number < Self::CONTESTED {
            Claimants::Entity(number)
        } else {
            Claimants::Conflict((number - Self::CONTESTED) as usize)
        }
    }
}
