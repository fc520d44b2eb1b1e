//! Undoes and redoes edits, by applying the patches that the history keeps.

use hashbrown::{HashMap, HashSet};
use linkweave_lru::Boundary;

use super::{finish, revived};
use crate::curate::edit::Edit;
use crate::error::{Error, RedoFault, Result};
use crate::ids::{JobId, Slot, StepId};
use crate::prefixes::stored_prefix;
use crate::record::{Record, Status};
use crate::step::{Action, Change};
use crate::store::patch::{Kept, Patch};
use crate::store::{self, history};
use crate::warning::{Cases, Warning};

pub(super) fn undo_edit(edit: &mut Edit<'_>, id: StepId) -> Result<Change> {
    let step = history::step(edit.db, id)?;
    let undo_patch = history::patch(edit.db, id)?;
    let mut patched = Patched::new(edit, &undo_patch)?;
    let (kept, jobs) = keep_crawled(edit, &mut patched)?;
    patched.apply(edit)?;

    let mut redo_patch = edit.redo_patch(&kept);
    if !kept.is_empty() {
        redo_patch.kept = Some(Box::new(Kept {
            way_back: undo_patch,
            jobs,
        }));
    }
    history::mark_undone(edit.db, id, edit.step, &redo_patch)?;

    if adds_captures(step.action) {
        edit.rebuild_index()?;
    }
    finish(edit, Action::Undo, format!("undid step {id}: {}", step.summary))
}

pub(super) fn redo_edit(edit: &mut Edit<'_>, id: StepId) -> Result<Change> {
    let step = history::step(edit.db, id)?;
    let redo_patch = history::patch(edit.db, id)?;
    let patched = Patched::new(edit, &redo_patch)?;
    if let Some(cause) = conflict(edit, &redo_patch, &patched) {
        return Err(Error::CannotRedo { step: id, cause });
    }
    if step.action == Action::AddWarc {
        edit.view.catch_up(edit.db)?;
        if let Some(later) = edit.view.pages.step_that_repeats(edit.db, id)? {
            let cause = RedoFault::CapturesAddedAgain(later);
            return Err(Error::CannotRedo { step: id, cause });
        }
    }
    patched.apply(edit)?;

    let undo_patch = match redo_patch.kept {
        Some(kept) => {
            // The edit keeps the entities IN again, so their jobs no longer need to.
            for job in kept.jobs {
                store::jobs::set_promoted(edit.db, job, false)?;
            }
            kept.way_back
        }
        None => edit.undo_patch(),
    };
    history::mark_redone(edit.db, id, edit.step, Some(&undo_patch))?;

    if adds_captures(step.action) {
        edit.rebuild_index()?;
    }
    finish(edit, Action::Redo, format!("redid step {id}: {}", step.summary))
}

fn adds_captures(action: Action) -> bool {
    matches!(action, Action::AddPage | Action::AddCaptures | Action::AddWarc)
}

/// The entities and the rules as a patch would leave them.
struct Patched {
    entities: Vec<(Slot, Record)>,
    rules: Vec<(String, Option<Boundary>)>,
}

impl Patched {
    fn new(edit: &Edit<'_>, patch: &Patch) -> Result<Self> {
        let mut entities = Vec::new();
        for (id, fields) in &patch.entities {
            let Some(slot) = edit.entities().own_slot(*id) else {
                return Err(Error::damaged("an entity is missing"));
            };
            entities.push((slot, fields.applied_to(&revived(edit, slot))));
        }

        let mut rules = Vec::new();
        for (trigger, name) in &patch.rules {
            let boundary = match name {
                Some(name) => Some(name.parse().map_err(|_| Error::damaged("a rule is unknown"))?),
                None => None,
            };
            rules.push((trigger.clone(), boundary));
        }
        Ok(Self { entities, rules })
    }

    fn apply(self, edit: &mut Edit<'_>) -> Result<()> {
        let moving: Vec<_> = self
            .entities
            .iter()
            .filter(|(slot, record)| edit.entity(*slot).prefixes != record.prefixes)
            .map(|(slot, _)| *slot)
            .collect();
        if !moving.is_empty() || !self.rules.is_empty() {
            edit.view.catch_up(edit.db)?;
        }

        // All release their prefixes first, so that none takes a prefix from another that is about to be restored.
        for slot in moving {
            edit.update(slot, |record| record.prefixes.clear());
        }
        for (slot, record) in self.entities {
            edit.replace(slot, record);
        }
        for (trigger, rule) in self.rules {
            edit.set_rule(&trigger, rule);
        }
        Ok(())
    }
}

/// Finds a change since the undo that a redo would overwrite, or that removed something that the redo needs.
fn conflict(edit: &Edit<'_>, patch: &Patch, patched: &Patched) -> Option<RedoFault> {
    let expected = patch.expected.as_ref()?;
    for (trigger, rule) in &expected.rules {
        if edit.entities().rules().get(trigger).map(ToString::to_string) != *rule {
            return Some(RedoFault::RuleChanged(trigger.clone()));
        }
    }

    let own_slots: HashSet<_> = patched.entities.iter().map(|(slot, _)| *slot).collect();
    for ((slot, record), (_, fields)) in patched.entities.iter().zip(&expected.entities) {
        let present = revived(edit, *slot);
        if present.gone && !fields.sets_existence() {
            return Some(RedoFault::EntityGone(present.label()));
        }
        if !fields.fit(&present) {
            return Some(RedoFault::EntityChanged(present.label()));
        }

        let gained = record.prefixes.iter().filter(|held| !present.prefixes.contains(held));
        for prefix in gained.filter_map(|held| stored_prefix(&held.text)) {
            if let Some(holder) = edit.edited_holder(&prefix)
                && !own_slots.contains(&holder)
            {
                let owner = edit.entity(holder).label();
                return Some(RedoFault::PrefixTaken { prefix, owner });
            }
        }
    }
    None
}

/// Keeps an undo from removing an entity that has been crawled. The entity stays IN, as if its crawl had set it so.
///
/// Returns those entities, and the jobs that only now count as having set them IN.
fn keep_crawled(edit: &Edit<'_>, patched: &mut Patched) -> Result<(HashSet<Slot>, Vec<JobId>)> {
    let jobs = edit.view.jobs(edit.db)?;
    let mut jobs_by_entity = HashMap::<_, Vec<_>>::new();
    for job in jobs.in_force() {
        jobs_by_entity.entry(job.entity).or_default().push(job);
    }

    let mut kept = HashSet::new();
    let mut promoted = Vec::new();
    let mut cases = Cases::default();
    for (slot, record) in &mut patched.entities {
        let Some(jobs) = jobs_by_entity.get(&record.id) else {
            continue;
        };
        if record.merged_into.is_some() || (!record.gone && record.status != Status::Discovered) {
            continue;
        }

        let present = edit.entity(*slot);
        kept.insert(*slot);
        cases.add(present.id, || present.to_string());
        for job in jobs.iter().filter(|job| !job.promoted) {
            store::jobs::set_promoted(edit.db, job.id, true)?;
            promoted.push(job.id);
        }

        if record.gone {
            record.name.clone_from(&present.name);
            record.prefixes.clone_from(&present.prefixes);
            record.start_pages.clone_from(&present.start_pages);
        }
        record.gone = false;
        record.status = Status::In;
    }
    edit.monitor.report(cases, Warning::KeptForTheirCrawl);
    Ok((kept, promoted))
}
