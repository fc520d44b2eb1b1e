//! The seeds, the terms and the options of one scrape.

use std::collections::BTreeMap;

use hashbrown::HashMap;
use linkweave_pages::{Terms, Url, without_credentials};
use serde_json::json;

use super::criteria::Criteria;
use super::options::ScrapeOptions;
use super::records::Plan;
use super::seeds::{self, Entry};
use super::unfinished::Fingerprint;
use crate::table::Input;
use crate::topics::ids::digest;
use crate::topics::terms;
use crate::{Job, Result};

pub(super) struct Study {
    pub entries: Vec<Entry>,
    /// The terms of each area.
    pub terms: BTreeMap<String, Vec<String>>,
    pub plan: Plan,
}

impl Study {
    pub fn read(links: Input, terms: Input, options: &ScrapeOptions, job: &Job) -> Result<Self> {
        let plan = options.plan()?;
        let entries = seeds::read(links, job)?;
        let mut areas: Vec<_> = entries.iter().map(|entry| entry.area.as_str()).collect();
        areas.dedup();
        let terms = terms::read(terms, &areas, job)?;
        Ok(Self { entries, terms, plan })
    }

    /// The rule for which pages are kept. It fails for a term, a pattern or a language that cannot be used.
    pub fn criteria(&self) -> Result<Criteria> {
        let terms = self
            .terms
            .values()
            .map(|terms| Terms::new(terms, &self.plan.exceptions));
        let terms = terms.collect::<Result<_, _>>()?;
        Ok(Criteria {
            terms,
            size_cutoff: self.plan.size_cutoff,
            language: self.plan.language()?,
        })
    }

    /// The position of an entry's terms in the [criteria](Self::criteria).
    pub fn area_of(&self, entry: &Entry) -> usize {
        self.terms
            .keys()
            .position(|area| *area == entry.area)
            .unwrap_or_default()
    }

    /// The seeds of all the entries.
    pub fn seeds(&self) -> Vec<Url> {
        self.entries.iter().flat_map(|entry| entry.seeds.clone()).collect()
    }

    /// The positions of each site's entries.
    pub fn sites(&self) -> Vec<Vec<usize>> {
        let mut sites = Vec::<Vec<usize>>::new();
        let mut positions = HashMap::new();
        for (entry_position, entry) in self.entries.iter().enumerate() {
            let position = *positions.entry(&entry.id).or_insert(sites.len());
            match sites.get_mut(position) {
                Some(entries) => entries.push(entry_position),
                None => sites.push(vec![entry_position]),
            }
        }
        sites
    }

    /// What tells one study from another. Options such as the delay make no difference to it.
    pub fn fingerprint(&self) -> Fingerprint {
        let mut entries = Vec::new();
        for entry in &self.entries {
            let seeds = entry.seeds.iter().map(|seed| without_credentials(seed.clone()));
            let seeds: Vec<_> = seeds.map(String::from).collect();
            entries.push(json!([entry.area, entry.name, seeds, entry.scope]));
        }
        let Plan {
            settings,
            size_cutoff,
            language,
            exceptions,
        } = &self.plan;
        // These digests are stored, so what goes into them must not change.
        let keeping = json!([entries, self.terms, settings.depth, size_cutoff, language, exceptions]);
        let fetching = json!([settings.robots, settings.browser]);
        Fingerprint {
            keeping: digest([keeping.to_string().as_str()]),
            fetching: digest([fetching.to_string().as_str()]),
        }
    }
}
