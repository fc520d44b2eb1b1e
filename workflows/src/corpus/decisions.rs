//! Edits of statuses, names, prefixes, start pages and rules, and merges.

use linkweave_lru::{Boundary, Prefix};

use super::Corpus;
use super::boundaries::{ANYWHERE, as_url, key, outdated, stored, written};
use super::edit::{Change, Edit};
use super::entity::{Entity, Held, Id, Status};
use super::state::Slot;
use crate::crawl::page_address;
use crate::job::{Cases, counted, quoted};
use crate::table::Table;
use crate::table::build::texts;
use crate::{Error, Job, Result};

impl Corpus {
    /// Sets entities IN, UNDECIDED or OUT.
    pub fn set_status(&self, ids: &[Id], status: Status, job: &Job) -> Result<Change> {
        if status == Status::Discovered {
            return Err(Error::Argument("only a crawl makes an entity DISCOVERED; set it UNDECIDED, or undo".into()));
        }
        self.edit("set_status", job, |edit| {
            let changed = edit.decide_each(ids, |entity| entity.status = status)?;
            Ok(format!("set {} {}", edit.state.named(&changed), status.name()))
        })
    }

    /// Gives an entity another name. Names need not differ.
    pub fn rename(&self, id: Id, name: &str, job: &Job) -> Result<Change> {
        if name.trim().is_empty() {
            return Err(Error::Argument("a name cannot be empty".into()));
        }
        self.edit("rename", job, |edit| {
            let slot = edit.state.slot(id)?;
            let former = edit.state.entity(slot).to_string();
            edit.decide(slot, |entity| name.trim().clone_into(&mut entity.name));
            Ok(format!("renamed {former} to {}", quoted(name.trim())))
        })
    }

    /// Gives an entity a prefix, and the pages under it. It is taken from any entity that has it, unless that would
    /// do away with one that the user has edited.
    pub fn add_prefix(&self, id: Id, prefix: &str, job: &Job) -> Result<Change> {
        let prefix = written(prefix)?;
        self.edit("add_prefix", job, |edit| {
            let slot = edit.state.slot(id)?;
            edit.give(slot, &prefix, job)?;
            Ok(format!("gave the prefix {prefix} to {}", edit.state.entity(slot)))
        })
    }

    /// Puts one prefix in the place of another, as when a boundary moves along its stems.
    pub fn move_prefix(&self, old: &str, new: &str, job: &Job) -> Result<Change> {
        let new = written(new)?;
        self.edit("move_prefix", job, |edit| {
            let (slot, old) = edit.holder(old)?;
            edit.give(slot, &new, job)?;
            edit.decide(slot, |entity| {
                entity.prefixes.retain(|held| old == new || !held.is(&old));
                entity.name = if entity.name == old.name() { new.name() } else { entity.name.clone() };
            });
            Ok(format!("moved the boundary of {} from {old} to {new}", edit.state.entity(slot)))
        })
    }

    /// Takes a prefix from its entity, which is removed if it has no other. The pages fall to a shorter prefix, or
    /// to the entity that the rules make for them.
    pub fn remove_prefix(&self, prefix: &str, job: &Job) -> Result<Change> {
        self.edit("remove_prefix", job, |edit| {
            let (slot, prefix) = edit.holder(prefix)?;
            edit.decide(slot, |entity| {
                entity.prefixes.retain(|held| !held.is(&prefix));
                entity.gone = entity.prefixes.is_empty();
            });
            let entity = edit.state.entity(slot);
            Ok(format!(
                "took the prefix {prefix} from {entity}{}",
                if entity.gone { ", which had no other and is removed" } else { "" }
            ))
        })
    }

    /// Adds a page to start an entity's crawls from. It must lie in the entity.
    pub fn add_start_page(&self, id: Id, url: &str, job: &Job) -> Result<Change> {
        let url = page_address(url).map_err(|cause| Error::Argument(format!("cannot read the start page: {cause}")))?;
        self.edit("add_start_page", job, |edit| {
            let slot = edit.state.slot(id)?;
            edit.decide(slot, |entity| entity.add_start_pages([&url]));
            edit.given_start_pages.push(url.clone());
            let (state, entity) = (&*edit.state, edit.state.entity(slot));
            if state.boundaries.decided_owner(&url) == Some(slot) {
                return Ok(format!("added the start page {url} to {entity}"));
            }
            let advice = match state.boundaries.owner_of(&url).filter(|&owner| owner != slot) {
                Some(owner) => format!("it is in {}; merge the two, or use add_prefix", state.entity(owner)),
                None => "use add_prefix first".to_owned(),
            };
            Err(Error::Argument(format!("the start page {url} is not in {entity}: {advice}")))
        })
    }

    /// Takes a start page from an entity.
    pub fn remove_start_page(&self, id: Id, url: &str, job: &Job) -> Result<Change> {
        let url = page_address(url).unwrap_or_else(|_| url.to_owned());
        self.edit("remove_start_page", job, |edit| {
            let slot = edit.state.slot(id)?;
            match edit.decide(slot, |entity| entity.start_pages.retain(|known| *known != url)) {
                true => Ok(format!("took the start page {url} from {}", edit.state.entity(slot))),
                false => Err(Error::Argument(format!("{} has no start page {url}", edit.state.entity(slot)))),
            }
        })
    }

    /// Sets how the pages under a prefix make entities; with no boundary, removes that rule. The prefix `*`
    /// stands for the default rule.
    pub fn set_rule(&self, prefix: &str, boundary: Option<Boundary>, job: &Job) -> Result<Change> {
        let trigger = match prefix.trim() {
            ANYWHERE => ANYWHERE.to_owned(),
            // A rule for a shared host is about those who share it.
            text => match (written(text)?, stored(text)) {
                (_, Some(whole)) if whole.is_host() => whole.to_string(),
                (prefix, _) => prefix.to_string(),
            },
        };
        if let (Some(boundary), Some(key), Some(prefix)) = (boundary, key(&as_url(&trigger)), stored(&trigger))
            && trigger != ANYWHERE
            && boundary.cut(&key).specificity() < prefix.specificity()
        {
            let cause = "would make entities above it, as paths count from the host";
            return Err(Error::Argument(format!("the rule {boundary} for {trigger} {cause}")));
        }
        self.edit(if boundary.is_some() { "add_rule" } else { "remove_rule" }, job, |edit| {
            // An older file may spell the prefix in another way.
            let rules = edit.state.boundaries.rules();
            let is_same =
                |known: &&String| *known != ANYWHERE && trigger != ANYWHERE && stored(known) == stored(&trigger);
            let as_listed = rules.get_key_value(prefix.trim()).map(|(known, _)| known);
            let trigger = as_listed.or_else(|| rules.keys().find(is_same)).unwrap_or(&trigger).clone();
            if boundary.is_none() && !edit.state.boundaries.rules().contains_key(&trigger) {
                return Err(Error::Argument(format!("the corpus has no rule for {trigger}")));
            }
            edit.set_rule(&trigger, boundary);
            Ok(boundary.map_or_else(
                || format!("removed the rule for {trigger}"),
                |rule| format!("set the rule {rule} for {trigger}"),
            ))
        })
    }

    /// `prefix`, `boundary`: the default rule, then the user's. The built-in ones are not listed.
    pub fn rules(&self) -> Result<Table> {
        let mut rules = self.read(|state, _| Ok(state.boundaries.rules().clone()))?;
        rules.entry(ANYWHERE.to_owned()).or_insert(Boundary::Domain);
        let boundaries = rules.values().map(|boundary| Some(boundary.to_string()));
        Table::from_columns([("prefix", texts(rules.keys().map(Some))), ("boundary", texts(boundaries))])
    }

    /// Makes entities part of another, with their prefixes, tags, start pages, jobs and imported links. Where
    /// values of a category clash, that of `into` stays, with a warning.
    pub fn merge(&self, ids: &[Id], into: Id, job: &Job) -> Result<Change> {
        self.edit("merge", job, |edit| {
            let heir = edit.state.slot(into)?;
            let slots: Vec<_> = edit.state.slots_of(ids)?.into_iter().filter(|&slot| slot != heir).collect();
            let (mut whole, mut clashes) = (edit.state.entity(heir).clone(), Cases::default());
            for &slot in &slots {
                absorb(&mut whole, edit.state.entity(slot), &mut clashes);
                edit.decide(slot, |part| {
                    (part.gone, part.merged_into, part.prefixes) = (true, Some(whole.id), Vec::new())
                });
            }
            let mut known = hashbrown::HashSet::new();
            whole.start_pages.retain(|url| known.insert(url.clone()));
            edit.decide(heir, |entity| *entity = whole);
            clashes.report(job, "the merge", "tag", "in a clash");
            let clashed = if clashes.count > 0 {
                format!("; {} dropped in a clash", counted(clashes.count, "tag"))
            } else {
                String::new()
            };
            Ok(format!("merged {} into {}{clashed}", edit.state.named(&slots), edit.state.entity(heir)))
        })
    }
}

fn absorb(whole: &mut Entity, part: &Entity, clashes: &mut Cases) {
    whole.prefixes.extend_from_slice(&part.prefixes);
    whole.start_pages.extend_from_slice(&part.start_pages);
    whole.crawled_elsewhere |= part.crawled_elsewhere;
    if whole.status == Status::Discovered {
        whole.status = part.status;
    }
    part.tags.iter().for_each(|(category, value)| whole.tag_unless_coded(category, value, clashes));
}

impl Edit<'_> {
    /// Returns those that changed.
    pub fn decide_each(&mut self, ids: &[Id], change: impl Fn(&mut Entity)) -> Result<Vec<Slot>> {
        Ok(self.state.slots_of(ids)?.into_iter().filter(|&slot| self.decide(slot, &change)).collect())
    }

    fn give(&mut self, slot: Slot, prefix: &Prefix, job: &Job) -> Result<()> {
        let holder = self.state.boundaries.holder(prefix).filter(|&holder| holder != slot);
        match holder.map(|holder| self.state.entity(holder)).filter(|holder| !holder.is_automatic()) {
            Some(holder) if holder.prefixes.len() == 1 => {
                return Err(Error::Argument(format!(
                    "{prefix} is the only prefix of {holder}: merge the two entities instead"
                )));
            }
            Some(holder) => job.warn(format!("the prefix {prefix} is taken from {holder}")),
            None => {}
        }
        self.decide(slot, |entity| entity.hold([prefix]));
        // A holder that spells the prefix in an older way has not lost it yet.
        if let Some(holder) = holder.filter(|&holder| self.state.entity(holder).spelling_of(prefix).is_some()) {
            let mut entity = self.state.entity(holder).clone();
            entity.prefixes.retain(|held| !held.is(prefix));
            self.replace(holder, Entity { gone: entity.prefixes.is_empty(), ..entity });
        }
        Ok(())
    }

    fn holder(&self, text: &str) -> Result<(Slot, Prefix)> {
        let mut readings =
            [outdated(text), Some(written(text)?), stored(text), stored(&format!("only:{}", text.trim()))]
                .into_iter()
                .flatten();
        let missing = || Error::Argument(format!("no entity has the prefix {}", quoted(text)));
        readings.find_map(|prefix| Some((self.state.boundaries.holder(&prefix)?, prefix))).ok_or_else(missing)
    }
}

impl Entity {
    /// Makes prefixes the user's own.
    pub fn hold<'p>(&mut self, prefixes: impl IntoIterator<Item = &'p Prefix>) {
        let mut positions: hashbrown::HashMap<_, _> =
            self.prefixes.iter().map(|held| held.text.clone()).zip(0..).collect();
        for text in prefixes.into_iter().map(Prefix::to_string) {
            let position = *positions.entry(text.clone()).or_insert(self.prefixes.len());
            match self.prefixes.get_mut(position) {
                Some(held) => held.by_rule = false,
                None => self.prefixes.push(Held { text, by_rule: false }),
            }
        }
    }
}
