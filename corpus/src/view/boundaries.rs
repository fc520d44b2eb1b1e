//! Whose each prefix is, and which prefix the creation rules want for a page.

use linkweave_lru::{Boundary, Key, Prefix, Rules};
use linkweave_prefix_trie::PrefixMap;

use crate::ids::Slot;
use crate::prefixes::{ANYWHERE, key, stored};
use crate::record::{Held, Record};

#[derive(Debug, Clone, Copy)]
struct Claim {
    slot: Slot,
    specificity: u32,
    by_rule: bool,
    is_automatic: bool,
}

impl Claim {
    fn new(slot: Slot, entity: &Record, held: &Held, prefix: &Prefix) -> Self {
        let specificity = prefix.specificity() as u32;
        Self {
            slot,
            specificity,
            by_rule: held.by_rule,
            is_automatic: entity.is_automatic(),
        }
    }
}

#[derive(Debug, Clone, Copy)]
struct Rule {
    boundary: Boundary,
    /// A rule for a whole top-level domain leaves the built-in ones in force.
    overrides: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Boundaries {
    claims: PrefixMap<Claim>,
    triggers: PrefixMap<Rule>,
    default_rule: Option<Boundary>,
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
            (false, true) => self
                .key_of(url)
                .filter(|counted| !counted.is_rewritten() || !is_indirect()),
        }
    }

    /// That of the longest prefix that the user gave, or 0.
    fn given_specificity(&self, key: &Key<'_>) -> usize {
        self.claims
            .longest_where(key, |claim| !claim.by_rule)
            .map_or(0, |claim| claim.specificity as usize)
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
            let boundary = self.default_rule.unwrap_or(Boundary::Domain);
            self.claims
                .longest_where(key, |claim| !claim.by_rule)
                .is_none()
                .then(|| boundary.cut(key))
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

    /// The entity that a URL would be in once fetched, unless a rule would make a new one for it.
    pub fn owner_if_fetched(&self, url: &str) -> Option<Slot> {
        match self.wanted(&self.live_key_of(url)?) {
            Some(prefix) => self.holder(&prefix),
            None => self.decided_owner(url),
        }
    }

    /// Gives an entity its prefixes. Returns those that others held, each with its former holder.
    pub(super) fn claim(&mut self, slot: Slot, entity: &Record) -> Vec<(Slot, Prefix)> {
        let mut taken = Vec::new();
        for held in &entity.prefixes {
            let Some(prefix) = stored(&held.text) else { continue };
            let former = self.claims.insert(&prefix, Claim::new(slot, entity, held, &prefix));
            if let Some(former) = former.filter(|former| former.slot != slot) {
                taken.push((former.slot, prefix));
            }
        }
        taken
    }

    /// Gives an entity one of its prefixes, whoever has it.
    pub(super) fn claim_one(&mut self, slot: Slot, entity: &Record, prefix: &Prefix) {
        if let Some(held) = entity.spelling_of(prefix) {
            self.claims.insert(prefix, Claim::new(slot, entity, held, prefix));
        }
    }

    pub(super) fn release(&mut self, slot: Slot, entity: &Record) {
        for prefix in entity.prefixes.iter().filter_map(|held| stored(&held.text)) {
            if self.holder(&prefix) == Some(slot) {
                self.claims.remove(&prefix);
            }
        }
    }

    /// Sets or removes the rule for a prefix.
    pub(super) fn set_rule(&mut self, trigger: &str, boundary: Option<Boundary>) {
        if trigger == ANYWHERE {
            self.default_rule = boundary;
        } else if let Some(prefix) = stored(trigger) {
            match boundary {
                Some(boundary) => self.triggers.insert(
                    &prefix,
                    Rule {
                        boundary,
                        overrides: !trigger.starts_with('.'),
                    },
                ),
                None => self.triggers.remove(&prefix),
            };
        }
    }
}
