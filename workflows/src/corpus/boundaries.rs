//! Whose each prefix is, and which prefix the creation rules want for a page.

use std::collections::BTreeMap;

use linkweave_lru::{Boundary, Key, Lru, Prefix, Rules};
use linkweave_prefix_trie::PrefixMap;

use super::entity::{Entity, Held};
use super::state::Slot;
use crate::job::quoted;
use crate::{Error, Result};

/// Stands for the prefix of the default rule.
pub(super) const ANYWHERE: &str = "*";

#[derive(Debug, Clone, Copy)]
pub(super) struct Claim {
    pub slot: Slot,
    specificity: u32,
    by_rule: bool,
    is_automatic: bool,
}

impl Claim {
    fn new(slot: Slot, entity: &Entity, held: &Held, prefix: &Prefix) -> Self {
        let specificity = prefix.specificity() as u32;
        Self { slot, specificity, by_rule: held.by_rule, is_automatic: entity.is_automatic() }
    }
}

#[derive(Debug, Clone, Copy)]
struct Rule {
    boundary: Boundary,
    /// A rule for a whole top-level domain leaves the built-in ones in force.
    overrides: bool,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Boundaries {
    claims: PrefixMap<Claim>,
    triggers: PrefixMap<Rule>,
    rules: BTreeMap<String, Boundary>,
}

impl Boundaries {
    /// The key by which a URL is given to an entity.
    pub fn key_of<'u>(&self, url: &'u str) -> Option<Key<'u>> {
        Key::in_corpus(url, |key| self.given_specificity(key)).ok()
    }

    /// As [`key_of`](Self::key_of), unless a request for the URL would give some other page: a copy, or a login.
    pub fn live_key_of<'u>(&self, url: &'u str) -> Option<Key<'u>> {
        let key = key(url)?;
        let is_copy = key.original().is_some() && !key.is_named_by(self.given_specificity(&key));
        let is_indirect =
            || Key::live(url, Rules::default()).is_ok_and(|live| Boundary::Page.cut(&live) != Boundary::Page.cut(&key));
        match (is_copy, key.is_rewritten()) {
            (true, _) => None,
            (false, false) => Some(key),
            (false, true) => self.key_of(url).filter(|counted| !counted.is_rewritten() || !is_indirect()),
        }
    }

    /// That of the longest prefix that the user gave, or 0.
    fn given_specificity(&self, key: &Key<'_>) -> usize {
        self.claims.longest_where(key, |claim| !claim.by_rule).map_or(0, |claim| claim.specificity as usize)
    }

    pub fn owner(&self, key: &Key<'_>) -> Option<Slot> {
        self.claims.longest(key).map(|claim| claim.slot)
    }

    pub fn owner_of(&self, url: &str) -> Option<Slot> {
        self.owner(&self.key_of(url)?)
    }

    pub fn holder(&self, prefix: &Prefix) -> Option<Slot> {
        self.claims.get(prefix).map(|claim| claim.slot)
    }

    /// The prefix of the automatic entity that a page should have, if it should. The automatic entities that exist
    /// play no part in this, which is why boundaries do not depend on the order in which pages come.
    pub fn wanted(&self, key: &Key<'_>) -> Option<Prefix> {
        let by_default = || {
            let boundary = self.rules.get(ANYWHERE).copied().unwrap_or(Boundary::Domain);
            self.claims.longest_where(key, |claim| !claim.by_rule).is_none().then(|| boundary.cut(key))
        };
        let offered = match self.triggers.longest(key) {
            Some(rule) if rule.overrides => Some(rule.boundary.cut(key)),
            rule => Boundary::account(key).or_else(|| Some(rule?.boundary.cut(key))),
        };
        let held = || self.claims.longest_where(key, |claim| !claim.is_automatic);
        offered
            .or_else(by_default)
            .filter(|prefix| held().is_none_or(|claim| prefix.specificity() > claim.specificity as usize))
    }

    /// The entity that a URL would belong to once fetched, unless that is an automatic one.
    pub fn decided_owner(&self, url: &str) -> Option<Slot> {
        let key = self.live_key_of(url)?;
        let claim = self.claims.longest_where(&key, |claim| !claim.is_automatic)?;
        self.wanted(&key).is_none().then_some(claim.slot)
    }

    /// Gives an entity its prefixes. Returns those that others held, each with its former holder.
    pub fn claim(&mut self, slot: Slot, entity: &Entity) -> Vec<(Slot, Prefix)> {
        let mut taken = Vec::new();
        for (held, prefix) in entity.prefixes.iter().filter_map(|held| Some((held, stored(&held.text)?))) {
            let former = self.claims.insert(&prefix, Claim::new(slot, entity, held, &prefix));
            taken.extend(former.filter(|former| former.slot != slot).map(|former| (former.slot, prefix)));
        }
        taken
    }

    /// Gives an entity one of its prefixes, whoever has it.
    pub fn claim_one(&mut self, slot: Slot, entity: &Entity, prefix: &Prefix) {
        if let Some(held) = entity.spelling_of(prefix) {
            self.claims.insert(prefix, Claim::new(slot, entity, held, prefix));
        }
    }

    pub fn release(&mut self, slot: Slot, entity: &Entity) {
        for prefix in entity.prefixes.iter().filter_map(|held| stored(&held.text)) {
            if self.holder(&prefix) == Some(slot) {
                self.claims.remove(&prefix);
            }
        }
    }

    pub fn rules(&self) -> &BTreeMap<String, Boundary> {
        &self.rules
    }

    /// Sets or removes the rule for a prefix, and returns the former one.
    pub fn set_rule(&mut self, trigger: &str, boundary: Option<Boundary>) -> Option<Boundary> {
        if let Some(prefix) = stored(trigger).filter(|_| trigger != ANYWHERE) {
            match boundary {
                Some(boundary) => {
                    self.triggers.insert(&prefix, Rule { boundary, overrides: !trigger.starts_with('.') })
                }
                None => self.triggers.remove(&prefix),
            };
        }
        match boundary {
            Some(boundary) => self.rules.insert(trigger.to_owned(), boundary),
            None => self.rules.remove(trigger),
        }
    }
}

pub(super) fn key(url: &str) -> Option<Key<'_>> {
    Key::new(url, Rules::default()).ok()
}

/// Whether a prefix in the map could decide whose a URL is, by any of the ways in which it may be read.
pub(super) fn is_under(url: &str, prefixes: &PrefixMap<()>) -> bool {
    let Some(key) = key(url) else { return false };
    let is_under = |key: &Key<'_>| prefixes.longest(key).is_some();
    is_under(&key)
        || key.original().is_some_and(|original| is_under(&original))
        || (key.is_rewritten() && Key::as_written(url, Rules::default()).is_ok_and(|written| is_under(&written)))
}

/// A prefix in the spelling that the file keeps.
pub(super) fn stored(text: &str) -> Option<Prefix> {
    Prefix::stored(text, Rules::default()).ok()
}

/// A stored prefix, if it has a tracker, a wrapper or a login link that we would now take out.
pub(super) fn outdated(text: &str) -> Option<Prefix> {
    stored(text).filter(|prefix| !prefix.is_host() && Prefix::new(text, Rules::default()).as_ref() != Ok(prefix))
}

/// A prefix as a user writes it. A host that others share, such as `github.io`, stands for itself alone unless
/// it is written `.github.io`. A fragment is dropped, as pages have none.
pub(super) fn written(text: &str) -> Result<Prefix> {
    let unreadable = |cause| Error::Argument(format!("cannot read the prefix {}: {cause}", quoted(text)));
    let prefix = Prefix::new(text, Rules::default()).map_err(unreadable)?;
    let text = text.trim();
    let address = text.split_once("://").map_or(text, |(_, address)| address);
    let is_whole_suffix =
        address.starts_with(['.', '*']) || (text.parse::<Lru>().is_ok() && !prefix.host().contains('.'));
    if is_whole_suffix || prefix.is_host_only() || (prefix.is_host() && !prefix.to_string().starts_with('.')) {
        return Ok(prefix);
    }
    Ok(Boundary::Page.cut(&Key::new(&as_url(&prefix.to_string()), Rules::default()).map_err(unreadable)?))
}

/// The address at which a stored prefix begins.
pub(super) fn as_url(prefix: &str) -> String {
    let address = prefix.strip_prefix("only:").or_else(|| prefix.strip_prefix('.')).unwrap_or(prefix);
    if address.contains("://") { address.to_owned() } else { format!("http://{address}") }
}

pub(super) fn covers(prefix: &Prefix, key: &Key<'_>) -> bool {
    let mut map = PrefixMap::default();
    map.insert(prefix, ());
    map.longest(key).is_some()
}
