//! The steps of a corpus's history.

use std::fmt;
use std::time::SystemTime;

use crate::ids::StepId;
use crate::plan::Plan;

/// The call that made a step.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each is named after its call")]
pub enum Action {
    Add,
    AddPage,
    AddCaptures,
    AddWarc,
    ImportHyphe,
    SetStatus,
    Rename,
    Merge,
    AddPrefix,
    MovePrefix,
    RemovePrefix,
    AddStartPage,
    RemoveStartPage,
    AddRule,
    RemoveRule,
    Tag,
    Untag,
    TagByTld,
    Recode,
    SetTags,
    Crawl,
    Retry,
    Cancel,
    Undo,
    Redo,
}

/// Each action's name in the file. The list must be in the order of the variants.
const NAMES: [(Action, &str); 25] = [
    (Action::Add, "add"),
    (Action::AddPage, "add_page"),
    (Action::AddCaptures, "add_captures"),
    (Action::AddWarc, "add_warc"),
    (Action::ImportHyphe, "import_hyphe"),
    (Action::SetStatus, "set_status"),
    (Action::Rename, "rename"),
    (Action::Merge, "merge"),
    (Action::AddPrefix, "add_prefix"),
    (Action::MovePrefix, "move_prefix"),
    (Action::RemovePrefix, "remove_prefix"),
    (Action::AddStartPage, "add_start_page"),
    (Action::RemoveStartPage, "remove_start_page"),
    (Action::AddRule, "add_rule"),
    (Action::RemoveRule, "remove_rule"),
    (Action::Tag, "tag"),
    (Action::Untag, "untag"),
    (Action::TagByTld, "tag_by_tld"),
    (Action::Recode, "recode"),
    (Action::SetTags, "set_tags"),
    (Action::Crawl, "crawl"),
    (Action::Retry, "retry"),
    (Action::Cancel, "cancel"),
    (Action::Undo, "undo"),
    (Action::Redo, "redo"),
];

impl Action {
    /// The name of the call, such as `add_prefix`.
    pub fn name(self) -> &'static str {
        NAMES[self as usize].1
    }

    pub(crate) fn from_name(name: &str) -> Option<Self> {
        NAMES
            .iter()
            .find(|(_, known)| *known == name)
            .map(|(action, _)| *action)
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// One entry in a corpus's history: a decision or a crawl.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// Its number, from 1.
    pub id: StepId,
    /// When it was made.
    pub time: SystemTime,
    /// The call that made it.
    pub action: Action,
    /// What it did, in one line for the user.
    pub summary: String,
    /// A crawl's settings.
    pub plan: Option<Plan>,
    /// Whether it has been taken back.
    pub is_undone: bool,
}

/// What an edit changed. It displays as its summary.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// Its step in the history.
    pub step: StepId,
    /// What it did, in one line for the user.
    pub summary: String,
    /// The entities that were made, changed or removed.
    pub entities: usize,
    /// The pages that went to another entity.
    pub pages: usize,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.summary)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_reads_back() {
        for (action, name) in NAMES {
            assert_eq!((action.name(), Action::from_name(name)), (name, Some(action)));
        }
    }
}
