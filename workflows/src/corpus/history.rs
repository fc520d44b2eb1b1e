//! The log of decisions and crawls, and taking them back.

use std::collections::BTreeMap;

use hashbrown::HashSet;
use rusqlite::OptionalExtension;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Corpus;
use super::edit::{Change, Edit, Unsettled};
use super::entity::{Entity, Id, Status};
use super::file::{damaged, each_row};
use super::pages::Pages;
use super::state::State;
use crate::job::{Cases, counted};
use crate::table::Table;
use crate::table::build::{flags, numbers, texts, times};
use crate::{Error, Job, Result};

const MARK_CRAWLS_UNDONE: &str = "UPDATE history SET undone = 1 WHERE action = 'crawl'
    AND time IN (SELECT created FROM jobs GROUP BY created HAVING min(status = 'undone'))";
/// Jobs that count more pages than they fetched themselves.
const REOPEN_LATER_JOBS: &str =
    "UPDATE jobs SET status = 'interrupted', reason = 'it used pages of job ' || ?1 || ', which was undone'
    WHERE id > ?1 AND status IN ('finished', 'incomplete') AND entity = (SELECT entity FROM jobs WHERE id = ?1)
    AND pages > (SELECT count(*) FROM visits WHERE job = jobs.id AND outcome IN ('page', 'not-rendered'))";

/// The former values of what an edit changed. Only the fields that changed are kept, so that taking it back
/// leaves what a crawl has done since.
#[derive(Serialize, Deserialize)]
struct WayBack {
    entities: Vec<(Id, Map<String, Value>)>,
    rules: BTreeMap<String, Option<String>>,
}

impl Corpus {
    /// `step`, `time`, `action`, `summary`, a crawl's `settings` as JSON, and whether it was `undone`; oldest first.
    pub fn history(&self) -> Result<Table> {
        let mut rows = Vec::<(i64, i64, String, String, Option<String>, bool)>::new();
        let query = "SELECT id, time, action, summary, iif(action IN ('crawl', 'retry'), settings, NULL), undone
            FROM history ORDER BY id";
        self.read(|_, db| each_row(db, query, |row| Ok(row.try_into().map(|row| rows.push(row))?)))?;
        Table::from_columns([
            ("step", numbers(rows.iter().map(|row| Some(row.0)))),
            ("time", times(rows.iter().map(|row| Some(row.1)))),
            ("action", texts(rows.iter().map(|row| Some(&row.2)))),
            ("summary", texts(rows.iter().map(|row| Some(&row.3)))),
            ("settings", texts(rows.iter().map(|row| row.4.as_ref()))),
            ("undone", flags(rows.iter().map(|row| row.5))),
        ])
    }

    /// Takes back the last edit that still stands. What was crawled since stays.
    pub fn undo(&self, job: &Job) -> Result<Change> {
        self.write(|edit| {
            let query =
                "SELECT id, summary, undo FROM history WHERE undo NOTNULL AND NOT undone ORDER BY id DESC LIMIT 1";
            let last = edit.db.query_row(query, [], |row| <(i64, String, String)>::try_from(row)).optional()?;
            let (entry, summary, way_back) =
                last.ok_or_else(|| Error::Argument("there is no edit left to undo".into()))?;
            edit.db.execute("UPDATE history SET undone = 1, undo = NULL WHERE id = ?", [entry])?;
            edit.db.execute("DELETE FROM imported_links WHERE entry = ?", [entry])?;
            edit.state.ties = None;
            edit.forget_visits("entry", &[entry])?;
            edit.go_back(&serde_json::from_str(&way_back).map_err(unreadable)?, job)?;
            let change = edit.conclude(String::new())?;
            let summary = format!("undid step {entry}: {summary}");
            edit.log("undo", &summary, None, None)?;
            job.progress().check()?;
            Ok(Change { summary, ..change })
        })
        .inspect(|_| self.warn_if_unsaved(job))
    }

    /// Takes back crawl jobs: their pages and links, and the entities that only they discovered. Where a job
    /// refreshed a page, the earlier copy counts again.
    pub fn undo_jobs(&self, jobs: &[i64], job: &Job) -> Result<Change> {
        if jobs.is_empty() {
            return Err(Error::Argument("no job was given to undo".into()));
        }
        self.write(|edit| {
            let mut promoted = Vec::new();
            for &id in jobs {
                let query = "SELECT status, entity, promoted, created FROM jobs WHERE id = ?";
                let found =
                    edit.db.query_row(query, [id], |row| <(String, Id, bool, i64)>::try_from(row)).optional()?;
                let (status, entity, has_promoted, created) =
                    found.ok_or_else(|| Error::Argument(format!("the corpus has no job {id}")))?;
                match status.as_str() {
                    "undone" => return Err(Error::Argument(format!("job {id} is undone already"))),
                    "pending" | "running" if self.is_being_crawled() => {
                        return Err(Error::Argument(format!("job {id} is still running: cancel it first")));
                    }
                    _ => edit.db.execute("UPDATE jobs SET status = 'undone' WHERE id = ?", [id])?,
                };
                promoted.extend(has_promoted.then_some((entity, created)));
            }
            edit.state.ties = None;
            let visits = edit.forget_visits("job", jobs)?;
            edit.db.execute(MARK_CRAWLS_UNDONE, [])?;
            let reopened = jobs.iter().map(|id| edit.db.execute(REOPEN_LATER_JOBS, [id])).sum::<Result<usize, _>>()?;
            if reopened > 0 {
                job.warn(format!(
                    "{} went through pages now forgotten: retry() fetches them again",
                    counted(reopened as u64, "later job")
                ));
            }
            promoted.into_iter().try_for_each(|(entity, created)| edit.demote(entity, created))?;
            let numbers = jobs.iter().map(i64::to_string).collect::<Vec<_>>().join(", ");
            let change = edit.conclude(String::new())?;
            let summary = format!("undid job {numbers}: {} forgotten", counted(visits as u64, "fetched page"));
            edit.log("undo", &summary, None, None)?;
            job.progress().check()?;
            Ok(Change { summary, ..change })
        })
        .inspect(|_| self.warn_if_unsaved(job))
    }
}

impl Edit<'_> {
    pub fn log(&self, action: &str, summary: &str, settings: Option<&str>, way_back: Option<String>) -> Result<()> {
        let mut insert = self.db.prepare_cached("INSERT INTO history VALUES (NULL, ?, ?, ?, ?, 0, ?)")?;
        Ok(insert.execute((self.time, action, summary, settings, way_back)).map(drop)?)
    }

    pub fn way_back(&self) -> Result<String> {
        let mut entities = Vec::new();
        // The rules take back what they made, unless the user has taken it up since.
        for (&slot, before) in
            self.before.iter().filter(|&(&slot, before)| !(before.gone && self.state.entity(slot).is_automatic()))
        {
            let (mut former, present) = (fields(before)?, fields(self.state.entity(slot))?);
            former.retain(|name, value| present.get(name) != Some(value));
            entities.push((before.id, former));
        }
        let rules =
            self.rules_before.iter().map(|(trigger, rule)| (trigger.clone(), rule.map(|rule| rule.to_string())));
        serde_json::to_string(&WayBack { entities, rules: rules.collect() }).map_err(unreadable)
    }

    fn go_back(&mut self, way_back: &WayBack, job: &Job) -> Result<()> {
        let (mut restored, mut crawled) = (Vec::new(), Cases::default());
        let mut with_jobs = self.db.prepare("SELECT DISTINCT entity FROM jobs WHERE status != 'undone'")?;
        let with_jobs = with_jobs.query_map([], |row| row.get(0))?.collect::<Result<HashSet<Id>, _>>()?;
        for (id, former) in &way_back.entities {
            let slot = *self.state.slots.get(id).ok_or_else(|| damaged("an entity is missing"))?;
            let mut present = fields(self.state.entity(slot))?;
            present.extend(former.clone());
            let mut entity = serde_json::from_value::<Entity>(present.into()).map_err(unreadable)?;
            if with_jobs.contains(id)
                && entity.merged_into.is_none()
                && (entity.gone || entity.status == Status::Discovered)
            {
                crawled.add(|| entity.to_string());
                self.db.execute("UPDATE jobs SET promoted = 1 WHERE entity = ?", [id])?;
                let Entity { prefixes, start_pages, .. } =
                    if entity.gone { self.state.entity(slot) } else { &entity }.clone();
                entity = Entity { gone: false, status: Status::In, prefixes, start_pages, ..entity };
            }
            restored.push((slot, entity));
        }
        crawled.report(job, "the undo", "entity", "left IN for having been crawled, until undo(job=…) takes that back");
        // All let go of their prefixes first, so that none takes one from another that is about to be restored.
        for (slot, _) in restored
            .iter()
            .filter(|(slot, entity)| self.state.entity(*slot).prefixes != entity.prefixes)
            .cloned()
            .collect::<Vec<_>>()
        {
            self.replace(slot, Entity { prefixes: Vec::new(), ..self.state.entity(slot).clone() });
        }
        restored.into_iter().for_each(|(slot, entity)| self.replace(slot, entity));
        for (trigger, rule) in &way_back.rules {
            self.set_rule(
                trigger,
                rule.as_deref().map(str::parse).transpose().map_err(|_| damaged("a rule is unknown"))?,
            );
        }
        Ok(())
    }

    /// Deletes the visits that have one of these values in a column, and the pages that only they knew of.
    /// It must come before any other change to memory.
    fn forget_visits(&mut self, column: &str, values: &[i64]) -> Result<usize> {
        let chosen = format!(
            "FROM visits WHERE {column} IN ({})",
            values.iter().map(i64::to_string).collect::<Vec<_>>().join(",")
        );
        if !self.db.prepare(&format!("SELECT 1 {chosen}"))?.exists([])? {
            return Ok(0);
        }
        // Such as where a check was redirected.
        let known_otherwise = Pages::unseen(self.db)?;
        self.db.execute(&format!("DELETE FROM contents WHERE visit IN (SELECT id {chosen})"), [])?;
        let count = self.db.execute(&format!("DELETE {chosen}"), [])?;
        let mut delete = self.db.prepare("DELETE FROM pages WHERE id = ?")?;
        Pages::unseen(self.db)?.difference(&known_otherwise).try_for_each(|page| delete.execute([page]).map(drop))?;
        (self.must_reload, self.unsettled) = (true, Unsettled::All);
        *self.state = State::load(self.db)?;
        Ok(count)
    }

    /// Makes an entity that a job set IN a DISCOVERED one again, unless it has been edited or crawled otherwise.
    fn demote(&mut self, id: Id, crawled_at: i64) -> Result<()> {
        let is_crawled = self.db.prepare("SELECT 1 FROM jobs WHERE entity = ? AND status != 'undone'")?.exists([id])?;
        let Some(slot) = self.state.heir(id).filter(|_| !is_crawled) else { return Ok(()) };
        let entity = self.state.entity(slot);
        if entity.id == id && entity.status == Status::In && entity.modified <= crawled_at {
            self.replace(slot, Entity { status: Status::Discovered, ..entity.clone() });
            self.unsettled = Unsettled::All;
        }
        Ok(())
    }
}

fn fields(entity: &Entity) -> Result<Map<String, Value>> {
    match serde_json::to_value(entity).map_err(unreadable)? {
        Value::Object(fields) => Ok(fields),
        _ => Ok(Map::new()),
    }
}

fn unreadable(_: serde_json::Error) -> Error {
    damaged("an entry of the history cannot be read")
}
