//! Taking edits and crawls back, and bringing them back again. Nothing that was captured or imported is ever deleted.

use hashbrown::{HashMap, HashSet};
use linkweave_lru::words::counted;

use super::edit::Edit;
use crate::error::{Error, Result};
use crate::ids::{JobId, Slot, StepId};
use crate::job::JobStatus;
use crate::prefixes::stored;
use crate::record::{Held, Record, Status};
use crate::step::{Action, Change, Step};
use crate::store::history::{self, Details, EditRow, FOR_GOOD};
use crate::store::jobs::JobRow;
use crate::store::patch::{Kept, Patch};
use crate::store::{self, Db};
use crate::view::View;
use crate::view::jobs::Jobs;
use crate::warning::{Cases, Warning};

fn last_edit(db: Db<'_>) -> Result<Option<EditRow>> {
    Ok(history::edits(db)?
        .into_iter()
        .filter(|row| row.undone_by.is_none())
        .max_by_key(|row| row.done_by))
}

/// The edit or the crawl that was done last, of those that stand.
pub fn last_step(db: Db<'_>) -> Result<Option<Step>> {
    let edit = last_edit(db)?.map(|row| (row.step, row.done_by));
    let last = edit
        .into_iter()
        .chain(history::last_crawl(db)?)
        .max_by_key(|&(_, done_by)| done_by);
    last.map(|(step, _)| history::step(db, step)).transpose()
}

/// The edit or the crawl that the last undo took back. A later edit may keep it from being redone.
pub fn last_undone(view: &View, db: Db<'_>) -> Result<Option<Step>> {
    let last = last_undo(&history::edits(db)?, &view.jobs(db)?);
    last.map(|(_, step)| history::step(db, step)).transpose()
}

/// The last undo that was not for good, and the step that it took back.
fn last_undo(edits: &[EditRow], jobs: &Jobs) -> Option<(StepId, StepId)> {
    let of_edits = edits.iter().filter_map(|row| Some((row.undone_by?, row.step)));
    let of_jobs = jobs.all().iter().filter_map(|job| Some((job.undone_by?, job.run_by)));
    of_edits.chain(of_jobs).filter(|&(undo, _)| undo != FOR_GOOD).max()
}

pub fn undo_last_edit(edit: &mut Edit<'_>) -> Result<Change> {
    let row = last_edit(edit.db)?.ok_or(Error::NothingToUndo)?;
    let step = history::step(edit.db, row.step)?;
    let way_back = history::patch(edit.db, row.step)?;
    let mut restored = restored(edit, &way_back)?;
    let (kept, jobs) = keep_crawled(edit, &mut restored)?;
    apply(edit, restored)?;
    let mut way_forward = edit.way_forward(&kept);
    if !kept.is_empty() {
        way_forward.kept = Some(Box::new(Kept { way_back, jobs }));
    }
    history::mark_undone(edit.db, step.id, edit.step, &way_forward)?;
    finish(
        edit,
        Action::Undo,
        format!("undid step {}: {}", step.id, step.summary),
        adds_captures(step.action),
    )
}

pub fn undo_step(edit: &mut Edit<'_>, id: StepId) -> Result<Change> {
    let step = history::step(edit.db, id)?;
    let jobs = edit.view.jobs(edit.db)?;
    let own: Vec<_> = jobs
        .standing()
        .filter(|job| job.belongs_to(id))
        .map(|job| job.id)
        .collect();
    if !own.is_empty() {
        return undo_jobs(edit, &own);
    }
    let last = last_edit(edit.db)?.map(|row| row.step);
    let cause = match step.action {
        _ if last == Some(id) => return undo_last_edit(edit),
        _ if step.is_undone => "it is undone already".to_owned(),
        Action::Undo => "it is an undo, which redo() takes back".to_owned(),
        Action::Redo | Action::Cancel | Action::Retry | Action::Crawl => "no job or edit of its own stands".to_owned(),
        _ => format!(
            "edits are undone from the last, which is step {}",
            last.unwrap_or_default()
        ),
    };
    Err(Error::Argument(format!("step {id} cannot be undone: {cause}")))
}

pub fn undo_jobs(edit: &mut Edit<'_>, ids: &[JobId]) -> Result<Change> {
    if ids.is_empty() {
        return Err(Error::Argument("no job was given to undo".into()));
    }
    let jobs = edit.view.jobs(edit.db)?;
    let mut undone = Vec::new();
    let mut seen = HashSet::new();
    for &id in ids {
        let job = jobs.get(id)?;
        match job.status {
            JobStatus::Undone => return Err(Error::Argument(format!("job {id} is undone already"))),
            JobStatus::Pending | JobStatus::Running => {
                return Err(Error::Argument(format!("job {id} is still running: cancel it first")));
            }
            _ if seen.insert(id) => undone.push(job),
            _ => {}
        }
        store::jobs::set_undone(edit.db, id, Some(edit.step))?;
    }
    let left = edit.view.jobs(edit.db)?;
    reopen_later_jobs(edit, &undone, &left)?;
    let still_crawled: HashSet<_> = left.standing().map(|job| job.entity).collect();
    for job in undone
        .iter()
        .filter(|job| job.promoted && !still_crawled.contains(&job.entity))
    {
        demote(edit, job);
    }
    let summary = format!(
        "undid {}; redo() brings {} back",
        named(&undone),
        if undone.len() == 1 { "it" } else { "them" }
    );
    finish(edit, Action::Undo, summary, true)
}

/// `job 3, with 120 pages`.
fn named(jobs: &[&JobRow]) -> String {
    let pages = counted(jobs.iter().map(|job| u64::from(job.counts.pages)).sum::<u64>(), "page");
    match jobs {
        [only] => format!("job {}, with {pages}", only.id),
        _ => format!("{}, with {pages}", counted(jobs.len(), "job")),
    }
}

/// A later job of the same entity may count pages that it did not fetch itself.
fn reopen_later_jobs(edit: &Edit<'_>, undone: &[&JobRow], left: &Jobs) -> Result<()> {
    let mut first_undone = HashMap::new();
    for job in undone {
        let first = first_undone.entry(job.entity).or_insert(job.id);
        *first = job.id.min(*first);
    }
    let is_later = |job: &&JobRow| first_undone.get(&job.entity).is_some_and(|&first| first < job.id);
    let has_ended = |job: &&JobRow| matches!(job.status, JobStatus::Finished | JobStatus::Incomplete);
    let later: Vec<_> = left.standing().filter(is_later).filter(has_ended).collect();
    if later.is_empty() {
        return Ok(());
    }
    let own_pages: HashMap<_, _> = store::jobs::own_pages(edit.db)?.into_iter().collect();
    let mut reopened = Cases::default();
    for job in later {
        if job.counts.pages > own_pages.get(&job.id).copied().unwrap_or(0) {
            store::jobs::reopen(edit.db, job.id, edit.step)?;
            reopened.add(|| format!("job {}", job.id));
        }
    }
    edit.monitor.report(reopened, Warning::JobsReopened);
    Ok(())
}

/// Makes an entity that a job set IN a DISCOVERED one again, unless it has been edited since.
fn demote(edit: &mut Edit<'_>, job: &JobRow) {
    let Some(slot) = edit.entities().own_slot(job.entity) else {
        return;
    };
    let record = edit.entity(slot);
    if !record.gone && record.status == Status::In && record.modified <= job.created {
        edit.replace(
            slot,
            Record {
                status: Status::Discovered,
                ..record.clone()
            },
        );
    }
}

/// Sets IN again an entity that a job had set IN, unless the user has decided otherwise.
fn promote(edit: &mut Edit<'_>, job: &JobRow) {
    let Some(slot) = edit.entities().own_slot(job.entity) else {
        return;
    };
    let record = revived(edit, slot);
    if !record.gone && record.status == Status::Discovered {
        edit.replace(
            slot,
            Record {
                status: Status::In,
                ..record
            },
        );
    }
}

/// An entity as it is; or if the rules have retired it and its prefix is still free, as it was before that.
fn revived(edit: &Edit<'_>, slot: Slot) -> Record {
    let record = edit.entity(slot).clone();
    let is_free =
        |text: &String| stored(text).is_some_and(|prefix| edit.entities().boundaries().holder(&prefix).is_none());
    match record.retired_prefix.clone().filter(is_free) {
        Some(text) => Record {
            gone: false,
            prefixes: vec![Held { text, by_rule: true }],
            ..record
        },
        None => record,
    }
}

/// Brings back a step that was undone, or else whatever the last undo took back.
pub fn redo(edit: &mut Edit<'_>, step: Option<StepId>) -> Result<Change> {
    let edits = history::edits(edit.db)?;
    let jobs = edit.view.jobs(edit.db)?;
    let can_return = |undone_by: Option<StepId>| undone_by.is_some_and(|by| by != FOR_GOOD);
    let last_undo = last_undo(&edits, &jobs).map(|(undo, _)| undo);
    // A step may be named by its own number, or by that of its undo.
    let is_meant = |own: StepId, undone_by: Option<StepId>| match step {
        Some(step) => can_return(undone_by) && (own == step || undone_by == Some(step)),
        None => can_return(undone_by) && undone_by == last_undo,
    };
    if let Some(row) = edits.iter().find(|row| is_meant(row.step, row.undone_by)) {
        return redo_edit(edit, row.step);
    }
    let undone: Vec<_> = jobs
        .all()
        .iter()
        .filter(|job| is_meant(job.step, job.undone_by) || is_meant(job.run_by, job.undone_by))
        .collect();
    match step {
        _ if !undone.is_empty() => redo_jobs(edit, &undone),
        None => Err(Error::NothingToRedo),
        Some(step) => Err(Error::Argument(match history::step(edit.db, step)?.is_undone {
            true => format!("step {step} was undone for good, by an older linkweave"),
            false => format!("step {step} is not undone"),
        })),
    }
}

fn redo_jobs(edit: &mut Edit<'_>, jobs: &[&JobRow]) -> Result<Change> {
    for job in jobs {
        store::jobs::set_undone(edit.db, job.id, None)?;
        if job.promoted {
            promote(edit, job);
        }
    }
    for step in jobs.iter().map(|job| job.run_by).collect::<HashSet<_>>() {
        history::mark_redone(edit.db, step, edit.step, None)?;
    }
    for undo in jobs.iter().filter_map(|job| job.undone_by).collect::<HashSet<_>>() {
        store::jobs::close_reopened(edit.db, undo)?;
    }
    finish(edit, Action::Redo, format!("redid {}", named(jobs)), true)
}

fn redo_edit(edit: &mut Edit<'_>, step: StepId) -> Result<Change> {
    let step = history::step(edit.db, step)?;
    let patch = history::patch(edit.db, step.id)?;
    let restored = restored(edit, &patch)?;
    if let Some(obstacle) = obstacle(edit, &patch, &restored) {
        return Err(Error::Argument(format!(
            "step {} cannot be redone: {obstacle}",
            step.id
        )));
    }
    if step.action == Action::AddWarc {
        edit.view.catch_up(edit.db)?;
        if let Some(later) = edit.view.pages.step_that_repeats(edit.db, step.id)? {
            return Err(Error::Argument(format!(
                "step {} cannot be redone: step {later} has added its captures again",
                step.id
            )));
        }
    }
    apply(edit, restored)?;
    let mut way_back = edit.way_back();
    if let Some(kept) = patch.kept {
        way_back = kept.way_back;
        for job in kept.jobs {
            store::jobs::set_promoted(edit.db, job, false)?;
        }
    }
    history::mark_redone(edit.db, step.id, edit.step, Some(&way_back))?;
    finish(
        edit,
        Action::Redo,
        format!("redid step {}: {}", step.id, step.summary),
        adds_captures(step.action),
    )
}

/// What has happened since an edit was undone that redoing it would overwrite, or that it would lack.
fn obstacle(edit: &Edit<'_>, patch: &Patch, restored: &Restored) -> Option<String> {
    let expected = patch.expected.as_ref()?;
    for (trigger, rule) in &expected.rules {
        if edit.entities().rules().get(trigger).map(ToString::to_string) != *rule {
            return Some(format!("the rule for {trigger} has changed since"));
        }
    }
    let own: HashSet<_> = restored.entities.iter().map(|(slot, _)| *slot).collect();
    for ((slot, record), (_, fields)) in restored.entities.iter().zip(&expected.entities) {
        let present = revived(edit, *slot);
        if present.gone && !fields.sets_existence() {
            return Some(format!("{present} no longer exists"));
        }
        if !fields.fit(&present) {
            return Some(format!("{present} has changed since"));
        }
        let gained = record.prefixes.iter().filter(|held| !present.prefixes.contains(held));
        for prefix in gained.filter_map(|held| stored(&held.text)) {
            let holder = edit
                .entities()
                .boundaries()
                .holder(&prefix)
                .filter(|holder| !own.contains(holder));
            if let Some(holder) = holder
                .map(|holder| edit.entity(holder))
                .filter(|holder| !holder.is_automatic())
            {
                return Some(format!("{prefix} now belongs to {holder}"));
            }
        }
    }
    None
}

/// What a patch would make of its entities and rules.
struct Restored {
    entities: Vec<(Slot, Record)>,
    rules: Vec<(String, Option<linkweave_lru::Boundary>)>,
}

fn restored(edit: &Edit<'_>, patch: &Patch) -> Result<Restored> {
    let mut restored = Restored {
        entities: Vec::new(),
        rules: Vec::new(),
    };
    for (id, fields) in &patch.entities {
        let slot = edit
            .entities()
            .own_slot(*id)
            .ok_or_else(|| Error::damaged("an entity is missing"))?;
        restored.entities.push((slot, fields.applied_to(&revived(edit, slot))));
    }
    for (trigger, rule) in &patch.rules {
        let rule = rule
            .as_deref()
            .map(str::parse)
            .transpose()
            .map_err(|_| Error::damaged("a rule is unknown"))?;
        restored.rules.push((trigger.clone(), rule));
    }
    Ok(restored)
}

/// An undo never removes an entity that has been crawled. It stays IN, as if its crawl had set it so.
///
/// Gives those entities, and the jobs that did not count as having set them IN before.
fn keep_crawled(edit: &Edit<'_>, restored: &mut Restored) -> Result<(HashSet<Slot>, Vec<JobId>)> {
    let jobs = edit.view.jobs(edit.db)?;
    let mut jobs_of = HashMap::<_, Vec<_>>::new();
    for job in jobs.standing() {
        jobs_of.entry(job.entity).or_default().push(job);
    }
    let mut kept = HashSet::new();
    let mut promoted = Vec::new();
    let mut cases = Cases::default();
    for (slot, record) in &mut restored.entities {
        let Some(jobs) = jobs_of.get(&record.id) else { continue };
        if record.merged_into.is_some() || (!record.gone && record.status != Status::Discovered) {
            continue;
        }
        kept.insert(*slot);
        cases.add(|| edit.entity(*slot).to_string());
        for job in jobs.iter().filter(|job| !job.promoted) {
            store::jobs::set_promoted(edit.db, job.id, true)?;
            promoted.push(job.id);
        }
        if record.gone {
            record.name.clone_from(&edit.entity(*slot).name);
            record.prefixes.clone_from(&edit.entity(*slot).prefixes);
            record.start_pages.clone_from(&edit.entity(*slot).start_pages);
        }
        record.gone = false;
        record.status = Status::In;
    }
    edit.monitor.report(cases, Warning::KeptForTheirCrawl);
    Ok((kept, promoted))
}

fn apply(edit: &mut Edit<'_>, restored: Restored) -> Result<()> {
    let moves_prefixes = |(slot, record): &&(Slot, Record)| edit.entity(*slot).prefixes != record.prefixes;
    let moving: Vec<_> = restored
        .entities
        .iter()
        .filter(moves_prefixes)
        .map(|(slot, _)| *slot)
        .collect();
    if !moving.is_empty() || !restored.rules.is_empty() {
        edit.view.catch_up(edit.db)?;
    }
    // All let go of their prefixes first, so that none takes one from another that is about to be restored.
    for slot in moving {
        edit.replace(
            slot,
            Record {
                prefixes: Vec::new(),
                ..edit.entity(slot).clone()
            },
        );
    }
    for (slot, record) in restored.entities {
        edit.replace(slot, record);
    }
    for (trigger, rule) in restored.rules {
        edit.set_rule(&trigger, rule);
    }
    Ok(())
}

fn adds_captures(action: Action) -> bool {
    matches!(action, Action::AddPage | Action::AddCaptures | Action::AddWarc)
}

fn finish(edit: &mut Edit<'_>, action: Action, summary: String, changes_captures: bool) -> Result<Change> {
    if changes_captures {
        edit.rebuild_index()?;
    }
    let pages = edit.settle()?;
    edit.log(action, summary, pages, Details::None)
}
