//! Edits of statuses, names, prefixes, start pages and rules, and merges. Each edit returns its summary.

use hashbrown::HashSet;
use linkweave_lru::words::{counted, quoted};
use linkweave_lru::{Boundary, Prefix};
use linkweave_pages::page_address;

use super::edit::Edit;
use crate::error::{ArgumentFault, Result};
use crate::ids::{EntityId, Slot};
use crate::prefixes::{ANYWHERE, as_url, key, outdated_prefix, stored_prefix, user_prefix};
use crate::record::{Record, Status};
use crate::warning::{Cases, Warning};

pub fn set_status(edit: &mut Edit<'_>, ids: &[EntityId], status: Status) -> Result<String> {
    if status == Status::Discovered {
        return Err(ArgumentFault::SetDiscovered.into());
    }
    let changed = edit.decide_each(edit.entities().slots_of(ids)?, |record| record.status = status);
    Ok(format!("set {} {}", edit.entities().named(&changed), status.name()))
}

pub fn rename(edit: &mut Edit<'_>, id: EntityId, name: &str) -> Result<String> {
    let name = name.trim();
    if name.is_empty() {
        return Err(ArgumentFault::EmptyName.into());
    }
    let slot = edit.entities().slot(id)?;
    let former = edit.entity(slot).to_string();
    edit.decide(slot, |record| name.clone_into(&mut record.name));
    Ok(format!("renamed {former} to {}", quoted(name)))
}

pub fn add_prefix(edit: &mut Edit<'_>, id: EntityId, prefix: &str) -> Result<String> {
    let prefix = user_prefix(prefix)?;
    let slot = edit.entities().slot(id)?;
    give_prefix(edit, slot, &prefix)?;
    Ok(format!("gave the prefix {prefix} to {}", edit.entity(slot)))
}

pub fn move_prefix(edit: &mut Edit<'_>, old: &str, new: &str) -> Result<String> {
    let new = user_prefix(new)?;
    let (slot, old) = find_holder(edit, old)?;
    give_prefix(edit, slot, &new)?;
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
    let (slot, prefix) = find_holder(edit, prefix)?;
    edit.decide(slot, |record| record.remove_prefix(&prefix));
    let record = edit.entity(slot);
    let removed = if record.gone {
        ", which had no other and is removed"
    } else {
        ""
    };
    Ok(format!("took the prefix {prefix} from {record}{removed}"))
}

/// Gives an entity a prefix, and takes that prefix from any other entity.
fn give_prefix(edit: &mut Edit<'_>, slot: Slot, prefix: &Prefix) -> Result<()> {
    let holder = edit.entities().boundaries().holder(prefix);
    let loser = holder.filter(|&holder| holder != slot);
    if let Some(loser) = loser.map(|loser| edit.entity(loser))
        && !loser.is_automatic()
    {
        if loser.prefixes.len() == 1 {
            let fault = ArgumentFault::OnlyPrefix {
                prefix: prefix.clone(),
                owner: loser.label(),
            };
            return Err(fault.into());
        }
        let mut taken = Cases::default();
        taken.add(loser.id, || format!("{prefix} is taken from {loser}"));
        edit.monitor.warn(Warning::PrefixesTaken(taken));
    }

    edit.decide(slot, |record| record.add_prefixes([prefix]));

    // An entity that spells the prefix in an older way has not lost it yet.
    if let Some(loser) = loser
        && edit.entity(loser).spelling_of(prefix).is_some()
    {
        edit.update(loser, |record| record.remove_prefix(prefix));
    }
    Ok(())
}

/// Finds the entity that has a prefix, by trying each way in which the text may be meant.
fn find_holder(edit: &Edit<'_>, text: &str) -> Result<(Slot, Prefix)> {
    let readings = [
        outdated_prefix(text),
        Some(user_prefix(text)?),
        stored_prefix(text),
        stored_prefix(&format!("only:{}", text.trim())),
    ];
    for prefix in readings.into_iter().flatten() {
        if let Some(slot) = edit.entities().boundaries().holder(&prefix) {
            return Ok((slot, prefix));
        }
    }
    Err(ArgumentFault::UnownedPrefix(text.to_owned()).into())
}

pub fn add_start_page(edit: &mut Edit<'_>, id: EntityId, url: &str) -> Result<String> {
    let url = page_address(url).map_err(ArgumentFault::UnreadableStartPage)?;
    let url = String::from(url);
    let slot = edit.entities().slot(id)?;
    edit.decide(slot, |record| record.add_start_pages([&url]));
    edit.permit_hosts_of([url.clone()]);

    let boundaries = edit.entities().boundaries();
    if boundaries.decided_owner(&url) != Some(slot) {
        let owner = boundaries.owner_of(&url).filter(|&owner| owner != slot);
        let fault = ArgumentFault::StartPageOutside {
            url,
            entity: edit.entity(slot).label(),
            owner: owner.map(|owner| edit.entity(owner).label()),
        };
        return Err(fault.into());
    }
    Ok(format!("added the start page {url} to {}", edit.entity(slot)))
}

pub fn remove_start_page(edit: &mut Edit<'_>, id: EntityId, url: &str) -> Result<String> {
    let url = page_address(url).map_or_else(|_| url.to_owned(), String::from);
    let slot = edit.entities().slot(id)?;
    let was_there = edit.decide(slot, |record| record.start_pages.retain(|known| *known != url));
    let entity = edit.entity(slot).label();
    if !was_there {
        return Err(ArgumentFault::NoStartPage { url, entity }.into());
    }
    Ok(format!("took the start page {url} from {entity}"))
}

pub fn add_rule(edit: &mut Edit<'_>, prefix: &str, boundary: Boundary) -> Result<String> {
    let trigger = rule_prefix(edit, prefix)?;
    if trigger != ANYWHERE
        && let (Some(key), Some(prefix)) = (key(&as_url(&trigger)), stored_prefix(&trigger))
        && boundary.cut(&key).specificity() < prefix.specificity()
    {
        let fault = ArgumentFault::RuleTooWide {
            prefix: trigger.clone(),
            boundary,
        };
        return Err(fault.into());
    }
    edit.set_rule(&trigger, Some(boundary));
    Ok(format!("set the rule {boundary} for {trigger}"))
}

pub fn remove_rule(edit: &mut Edit<'_>, prefix: &str) -> Result<String> {
    let trigger = rule_prefix(edit, prefix)?;
    if !edit.entities().rules().contains_key(&trigger) {
        return Err(ArgumentFault::NoRule(trigger).into());
    }
    edit.set_rule(&trigger, None);
    Ok(format!("removed the rule for {trigger}"))
}

/// A rule's prefix, as the file has it or is to have it.
fn rule_prefix(edit: &Edit<'_>, text: &str) -> Result<String> {
    let text = text.trim();
    let rules = edit.entities().rules();
    if text == ANYWHERE || rules.contains_key(text) {
        return Ok(text.to_owned());
    }
    let own = user_prefix(text)?;
    // A rule for a shared host, such as `github.io`, covers the sites under it.
    let trigger = stored_prefix(text).filter(Prefix::is_host).unwrap_or(own).to_string();
    // An older file may spell the prefix in another way.
    let known = rules
        .keys()
        .find(|known| *known != ANYWHERE && stored_prefix(known) == stored_prefix(&trigger));
    Ok(known.cloned().unwrap_or(trigger))
}

pub fn merge(edit: &mut Edit<'_>, ids: &[EntityId], into: EntityId) -> Result<String> {
    let target = edit.entities().slot(into)?;
    let mut parts = edit.entities().slots_of(ids)?;
    parts.retain(|&slot| slot != target);

    let mut whole = edit.entity(target).clone();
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
    edit.decide(target, |record| *record = whole);

    let mut summary = format!("merged {} into {}", edit.entities().named(&parts), edit.entity(target));
    if clashes.count > 0 {
        summary += &format!("; {} dropped in a clash", counted(clashes.count, "tag"));
    }
    edit.monitor.report(clashes, Warning::TagClashes);
    Ok(summary)
}

/// Adds the prefixes, the start pages and the tags of `part` to `whole`.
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
