//! Why a step of the history cannot be undone or redone.

use linkweave_lru::Prefix;

use crate::ids::StepId;
use crate::record::EntityLabel;

/// Why a step cannot be undone.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum UndoFault {
    /// The step is undone already.
    #[error("it is undone already")]
    AlreadyUndone,
    /// The step is itself an undo.
    #[error("it is itself an undo. To take it back, redo it")]
    IsAnUndo,
    /// The step has no edit and no job that is still in force.
    #[error("it has no job or edit to take back")]
    NothingInForce,
    /// The step is an edit, and a later edit must be undone first.
    #[error("edits are undone from the last, which is step {last}")]
    NotTheLastEdit {
        /// The last edit that is in force.
        last: StepId,
    },
}

/// Why a step cannot be redone.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RedoFault {
    /// The step is still in force.
    #[error("it is not undone")]
    NotUndone,
    /// The step was undone under format 1, which deleted what the step had added.
    #[error("it was undone for good, by an older linkweave")]
    UndoneForGood,
    /// The rule for this prefix has changed since the undo.
    #[error("the rule for {0} has changed since")]
    RuleChanged(String),
    /// This entity has been removed since the undo.
    #[error("{0} no longer exists")]
    EntityGone(EntityLabel),
    /// This entity has been edited since the undo.
    #[error("{0} has changed since")]
    EntityChanged(EntityLabel),
    /// The step would take a prefix from an entity that the user has edited.
    #[error("{prefix} now belongs to {owner}")]
    PrefixTaken {
        /// The prefix.
        prefix: Prefix,
        /// The entity that has the prefix now.
        owner: EntityLabel,
    },
    /// This later step has added the same captures.
    #[error("step {0} has added its captures again")]
    CapturesAddedAgain(StepId),
}
