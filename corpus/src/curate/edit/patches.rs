//! Logs an edit in the history, with the patches that undo and redo it.

use hashbrown::HashSet;
use linkweave_lru::words::counted;

use super::Edit;
use crate::curate::permission;
use crate::error::Result;
use crate::ids::Slot;
use crate::record::Record;
use crate::step::{Action, Change};
use crate::store;
use crate::store::history::Details;
use crate::store::patch::{Fields, Patch};

impl Edit<'_> {
    /// Lets the pages follow the new boundaries, and logs the edit. The effects on pages are added to its summary.
    pub fn conclude(&mut self, action: Action, mut summary: String) -> Result<Change> {
        let moved = self.settle()?;
        let mut discovered = 0;
        let mut absorbed = 0;
        for (before, after) in self.changed() {
            discovered += usize::from(before.gone && after.is_automatic());
            absorbed += usize::from(before.is_automatic() && after.gone && after.merged_into.is_none());
        }

        if moved > 0 {
            summary += &format!("; {} moved", counted(moved, "page"));
        }
        if discovered > 0 {
            summary += &format!("; {} discovered", counted(discovered, "entity"));
        }
        if absorbed > 0 {
            summary += &format!("; {} absorbed", counted(absorbed, "discovered entity"));
        }

        let permission = permission::sealed(self.step, self.time, &self.given_start_pages);
        self.log(
            action,
            summary,
            moved,
            Details::Edit(&self.undo_patch(), permission.as_ref()),
        )
    }

    /// Adds a step to the history. `moved_pages` is how many pages went to another entity.
    pub fn log(&mut self, action: Action, summary: String, moved_pages: usize, details: Details<'_>) -> Result<Change> {
        let step = self.step;
        store::history::add(self.db, step, self.time, action, &summary, details)?;
        self.step += 1;
        Ok(Change {
            step,
            summary,
            entities: self.changed().count(),
            pages: moved_pages,
        })
    }

    /// Each entity that has changed, as it was and as it is.
    fn changed(&self) -> impl Iterator<Item = (&Record, &Record)> {
        self.before
            .iter()
            .map(|(&slot, before)| (before, self.entity(slot)))
            .filter(|(before, after)| before != after)
    }

    /// The patch that undoes the changes so far. It leaves out what the rules did, as they undo that by themselves.
    pub fn undo_patch(&self) -> Patch {
        let mut patch = self.former_rules();
        for (before, after) in self.changed() {
            if is_decision(before, after) {
                patch.entities.push((before.id, Fields::between(after, before)));
            }
        }
        patch
    }

    /// The patch that reverses this edit, which is an undo. It has the values that it expects to find.
    ///
    /// `kept` has the entities that the undo left IN because they had been crawled.
    pub fn redo_patch(&self, kept: &HashSet<Slot>) -> Patch {
        let mut patch = self.former_rules();
        let mut expected = Patch::default();
        for trigger in self.rules_before.keys() {
            let rule = self.entities().rules().get(trigger);
            expected.rules.insert(trigger.clone(), rule.map(ToString::to_string));
        }

        for (slot, done) in &self.before {
            let undone = self.entity(*slot);
            let mut fields = Fields::between(undone, done);
            let mut expected_fields = Fields::between(done, undone);
            if kept.contains(slot) {
                // Once its jobs are undone too, the rules may remove the entity.
                fields = fields.with_state_of(done);
                expected_fields = expected_fields.with_state_of(undone);
            } else if !is_decision(done, undone) {
                continue;
            }
            if done.gone && !undone.gone {
                // The redo removes the entity, and would lose any later edit of it.
                expected_fields = expected_fields.with_all_of(undone);
            }
            patch.entities.push((done.id, fields));
            expected.entities.push((done.id, expected_fields));
        }
        patch.expected = Some(Box::new(expected));
        patch
    }

    /// A patch that puts the rules back as they were.
    fn former_rules(&self) -> Patch {
        let mut patch = Patch::default();
        for (trigger, rule) in &self.rules_before {
            patch.rules.insert(trigger.clone(), rule.map(|rule| rule.to_string()));
        }
        patch
    }
}

/// Whether an entity has a change that the rules alone did not make.
fn is_decision(before: &Record, after: &Record) -> bool {
    before != after && !(before.is_untouched() && after.is_untouched())
}
