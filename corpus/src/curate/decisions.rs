//! Edits of statuses, names, prefixes, start pages and rules, and merges. Each says what it did.

use hashbrown::HashSet;
use linkweave_lru::words::{counted, quoted};
use linkweave_lru::{Boundary, Prefix};
use linkweave_pages::page_address;

use super::edit::Edit;
use crate::error::{Error, Result};
use crate::ids::{EntityId, Slot};
use crate::prefixes::{ANYWHERE, as_url, key, outdated, stored, written};
use crate::record::{Record, Status};
use crate::warning::{Cases, Warning};

pub fn set_status(edit: &mut Edit<'_>, ids: &[EntityId], status: Status) -> Result<String> {
    if status == Status::Discovered {
        return Err(Error::Argument(
            "only a crawl makes an entity DISCOVERED; set it UNDECIDED, or undo".into(),
        ));
    }
    let changed = edit.decide_each(edit.entities().slots_of(ids)?, |record| record.status = status);
    Ok(format!("set {} {}", edit.entities().named(&changed), status.name()))
}

pub fn rename(edit: &mut Edit<'_>, id: EntityId, name: &str) -> Result<String> {
    let name = name.trim();
    if name.is_empty() {
        return Err(Error::Argument("a name cannot be empty".into()));
    }
    let slot = edit.entities().slot(id)?;
    let former = edit.entity(slot).to_string();
    edit.decide(slot, |record| name.clone_into(&mut record.name));
    Ok(format!("renamed {former} to {}", quoted(name)))
}

pub fn add_prefix(edit: &mut Edit<'_>, id: EntityId, prefix: &str) -> Result<String> {
    let prefix = written(prefix)?;
    let slot = edit.entities().slot(id)?;
    give(edit, slot, &prefix)?;
    Ok(format!("gave the prefix {prefix} to {}", edit.entity(slot)))
}

pub fn move_prefix(edit: &mut Edit<'_>, old: &str, new: &str) -> Result<String> {
    let new = written(new)?;
    let (slot, old) = holder(edit, old)?;
    give(edit, slot, &new)?;
    edit.decide(slot, |record| {
        record.prefixes.retain(|held| old == new || !held.is(&old));
        if record.name == old.name() {
            record.name = new.name();
        }
    });
    Ok(format!(
        "moved the boundary of {} from {old} to {new}",
        edit.entity(slot)
    ))
}

pub fn remove_prefix(edit: &mut Edit<'_>, prefix: &str) -> Result<String> {
    let (slot, prefix) = holder(edit, prefix)?;
    edit.decide(slot, |record| {
        record.prefixes.retain(|held| !held.is(&prefix));
        record.gone = record.prefixes.is_empty();
    });
    let record = edit.entity(slot);
    let removed = if record.gone {
        ", which had no other and is removed"
    } else {
        ""
    };
    Ok(format!("took the prefix {prefix} from {record}{removed}"))
}

fn give(edit: &mut Edit<'_>, slot: Slot, prefix: &Prefix) -> Result<()> {
    let holder = edit
        .entities()
        .boundaries()
        .holder(prefix)
        .filter(|&holder| holder != slot);
    if let Some(holder) = holder
        .map(|holder| edit.entity(holder))
        .filter(|holder| !holder.is_automatic())
    {
        if holder.prefixes.len() == 1 {
            let advice = "merge the two entities instead";
            return Err(Error::Argument(format!(
                "{prefix} is the only prefix of {holder}: {advice}"
            )));
        }
        let mut taken = Cases::default();
        taken.add(|| format!("{prefix} is taken from {holder}"));
        edit.monitor.report(taken, Warning::PrefixesTaken);
    }
    edit.decide(slot, |record| record.hold([prefix]));
    // A holder that spells the prefix in an older way has not lost it yet.
    if let Some(holder) = holder.filter(|&holder| edit.entity(holder).spelling_of(prefix).is_some()) {
        let mut record = edit.entity(holder).clone();
        record.prefixes.retain(|held| !held.is(prefix));
        edit.replace(
            holder,
            Record {
                gone: record.prefixes.is_empty(),
                ..record
            },
        );
    }
    Ok(())
}

/// The entity that has a prefix, in any of the ways in which the text may be meant.
fn holder(edit: &Edit<'_>, text: &str) -> Result<(Slot, Prefix)> {
    let readings = [
        outdated(text),
        Some(written(text)?),
        stored(text),
        stored(&format!("only:{}", text.trim())),
    ];
    for prefix in readings.into_iter().flatten() {
        if let Some(slot) = edit.entities().boundaries().holder(&prefix) {
            return Ok((slot, prefix));
        }
    }
    Err(Error::Argument(format!("no entity has the prefix {}", quoted(text))))
}

pub fn add_start_page(edit: &mut Edit<'_>, id: EntityId, url: &str) -> Result<String> {
    let url = page_address(url).map_err(|cause| Error::Argument(format!("cannot read the start page: {cause}")))?;
    let url = String::from(url);
    let slot = edit.entities().slot(id)?;
    edit.decide(slot, |record| record.add_start_pages([&url]));
    edit.give_leave([url.clone()]);
    let boundaries = edit.entities().boundaries();
    if boundaries.decided_owner(&url) == Some(slot) {
        return Ok(format!("added the start page {url} to {}", edit.entity(slot)));
    }
    let advice = match boundaries.owner_of(&url).filter(|&owner| owner != slot) {
        Some(owner) => format!("it is in {}; merge the two, or use add_prefix", edit.entity(owner)),
        None => "use add_prefix first".to_owned(),
    };
    Err(Error::Argument(format!(
        "the start page {url} is not in {}: {advice}",
        edit.entity(slot)
    )))
}

pub fn remove_start_page(edit: &mut Edit<'_>, id: EntityId, url: &str) -> Result<String> {
    let url = page_address(url).map_or_else(|_| url.to_owned(), String::from);
    let slot = edit.entities().slot(id)?;
    match edit.decide(slot, |record| record.start_pages.retain(|known| *known != url)) {
        true => Ok(format!("took the start page {url} from {}", edit.entity(slot))),
        false => Err(Error::Argument(format!(
            "{} has no start page {url}",
            edit.entity(slot)
        ))),
    }
}

pub fn add_rule(edit: &mut Edit<'_>, prefix: &str, boundary: Boundary) -> Result<String> {
    let trigger = trigger(edit, prefix)?;
    if trigger != ANYWHERE
        && let (Some(key), Some(prefix)) = (key(&as_url(&trigger)), stored(&trigger))
        && boundary.cut(&key).specificity() < prefix.specificity()
    {
        let cause = "would make entities above it, as paths count from the host";
        return Err(Error::Argument(format!("the rule {boundary} for {trigger} {cause}")));
    }
    edit.set_rule(&trigger, Some(boundary));
    Ok(format!("set the rule {boundary} for {trigger}"))
}

pub fn remove_rule(edit: &mut Edit<'_>, prefix: &str) -> Result<String> {
    let trigger = trigger(edit, prefix)?;
    if !edit.entities().rules().contains_key(&trigger) {
        return Err(Error::Argument(format!("the corpus has no rule for {trigger}")));
    }
    edit.set_rule(&trigger, None);
    Ok(format!("removed the rule for {trigger}"))
}

/// A rule's prefix, as the file has it or is to have it.
fn trigger(edit: &Edit<'_>, text: &str) -> Result<String> {
    let text = text.trim();
    let rules = edit.entities().rules();
    if text == ANYWHERE || rules.contains_key(text) {
        return Ok(text.to_owned());
    }
    let own = written(text)?;
    // A rule for a shared host is about those who share it.
    let trigger = stored(text).filter(Prefix::is_host).unwrap_or(own).to_string();
    // An older file may spell the prefix in another way.
    let known = rules
        .keys()
        .find(|known| *known != ANYWHERE && stored(known) == stored(&trigger));
    Ok(known.cloned().unwrap_or(trigger))
}

pub fn merge(edit: &mut Edit<'_>, ids: &[EntityId], into: EntityId) -> Result<String> {
    let heir = edit.entities().slot(into)?;
    let mut parts = edit.entities().slots_of(ids)?;
    parts.retain(|&slot| slot != heir);
    let mut whole = edit.entity(heir).clone();
    let mut clashes = Cases::default();
    for &slot in &parts {
        absorb(&mut whole, edit.entity(slot), &mut clashes);
        edit.decide(slot, |part| {
            part.gone = true;
            part.merged_into = Some(whole.id);
            part.prefixes.clear();
        });
    }
    let mut known = HashSet::new();
    whole.start_pages.retain(|url| known.insert(url.clone()));
    edit.decide(heir, |record| *record = whole);
    let mut done = format!("merged {} into {}", edit.entities().named(&parts), edit.entity(heir));
    if clashes.count > 0 {
        done += &format!("; {} dropped in a clash", counted(clashes.count, "tag"));
    }
    edit.monitor.report(clashes, Warning::TagClashes);
    Ok(done)
}

fn absorb(whole: &mut Record, part: &Record, clashes: &mut Cases) {
    whole.prefixes.extend_from_slice(&part.prefixes);
    whole.start_pages.extend_from_slice(&part.start_pages);
    whole.crawled_elsewhere |= part.crawled_elsewhere;
    if whole.status == Status::Discovered {
        whole.status = part.status;
    }
    for (category, value) in &part.tags {
        whole.tag_unless_coded(category, value, clashes);
    }
}
