//! Whose each prefix is, and which prefix the creation rules want for a page.

use linkweave_lru::{Boundary, Key, Prefix, Rules};
use linkweave_prefix_trie::PrefixMap;

use crate::ids::Slot;
use crate::prefixes::{ANYWHERE, key, stored_prefix};
use crate::record::{HeldPrefix, Record};

/// An entity's hold on one prefix.
#[derive(Debug, Clone, Copy)]
struct Claim {
    slot: Slot,
    specificity: u32,
    by_rule: bool,
    is_automatic: bool,
}

impl Claim {
    fn new(slot: Slot, entity: &Record, held: &HeldPrefix, prefix: &Prefix) -> Self {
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
    /// Whether the rule comes before the built-in rules for accounts. A rule for a whole top-level domain does not.
    overrides: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Boundaries {
    claims: PrefixMap<Claim>,
    /// The user's rules, each under the prefix that it applies to.
    triggers: PrefixMap<Rule>,
    default_rule: Option<Boundary>,
}

impl Boundaries {
    /// The key by which a URL is given to an entity.
    pub fn key_of<'u>(&self, url: &'u str) -> Option<Key<'u>> {
        Key::in_corpus(url, |key| self.given_specificity(key)).ok()
    }

    /// Like [`key_of`](Self::key_of), but `None` if a request for the URL would give some other page, such as an
    /// archived copy or a login form.
    pub fn live_key_of<'u>(&self, url: &'u str) -> Option<Key<'u>> {
        let key = key(url)?;
        let is_copy = key.original().is_some() && !key.is_named_by(self.given_specificity(&key));
        if is_copy {
            return None;
        }
        if !key.is_rewritten() {
            return Some(key);
        }

        let counted = self.key_of(url)?;
        let leads_elsewhere = counted.is_rewritten()
            && Key::live(url, Rules::default()).is_ok_and(|live| Boundary::Page.cut(&live) != Boundary::Page.cut(&key));
        if leads_elsewhere { None } else { Some(counted) }
    }

    /// The specificity of the longest prefix that the user gave and that covers a key, or 0.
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

    /// The entity that has exactly this prefix.
    pub fn holder(&self, prefix: &Prefix) -> Option<Slot> {
        self.claims.get(prefix).map(|claim| claim.slot)
    }

    /// The prefix of the automatic entity that a page should be in, if any.
    ///
    /// The automatic entities that exist play no part in this. That is why boundaries do not depend on the order in
    /// which pages come.
    pub fn wanted(&self, key: &Key<'_>) -> Option<Prefix> {
        let prefix = self.prefix_by_rules(key)?;
        match self.claims.longest_where(key, |claim| !claim.is_automatic) {
            Some(claim) if claim.specificity as usize >= prefix.specificity() => None,
            _ => Some(prefix),
        }
    }

    /// The prefix that the first rule that applies cuts from a URL.
    fn prefix_by_rules(&self, key: &Key<'_>) -> Option<Prefix> {
        let rule = self.triggers.longest(key);
        if let Some(rule) = rule
            && rule.overrides
        {
            return Some(rule.boundary.cut(key));
        }
        if let Some(account) = Boundary::account(key) {
            return Some(account);
        }
        if let Some(rule) = rule {
            return Some(rule.boundary.cut(key));
        }

        // The default rule does not apply under a prefix that the user gave.
        if self.claims.longest_where(key, |claim| !claim.by_rule).is_some() {
            return None;
        }
        Some(self.default_rule.unwrap_or(Boundary::Domain).cut(key))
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
            let Some(prefix) = stored_prefix(&held.text) else {
                continue;
            };
            let former = self.claims.insert(&prefix, Claim::new(slot, entity, held, &prefix));
            if let Some(former) = former
                && former.slot != slot
            {
                taken.push((former.slot, prefix));
            }
        }
        taken
    }

    /// Gives an entity one of its prefixes, even if another entity has it.
    pub(super) fn claim_one(&mut self, slot: Slot, entity: &Record, prefix: &Prefix) {
        if let Some(held) = entity.spelling_of(prefix) {
            self.claims.insert(prefix, Claim::new(slot, entity, held, prefix));
        }
    }

    pub(super) fn release(&mut self, slot: Slot, entity: &Record) {
        for prefix in entity.prefixes.iter().filter_map(|held| stored_prefix(&held.text)) {
            if self.holder(&prefix) == Some(slot) {
                self.claims.remove(&prefix);
            }
        }
    }

    /// Sets or removes the rule for a prefix.
    pub(super) fn set_rule(&mut self, trigger: &str, boundary: Option<Boundary>) {
        if trigger == ANYWHERE {
            self.default_rule = boundary;
            return;
        }
        let Some(prefix) = stored_prefix(trigger) else { return };
        if let Some(boundary) = boundary {
            let overrides = !trigger.starts_with('.');
            self.triggers.insert(&prefix, Rule { boundary, overrides });
        } else {
            self.triggers.remove(&prefix);
        }
    }
}
