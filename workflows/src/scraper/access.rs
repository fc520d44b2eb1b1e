//! How `fill` may fetch. A folder's records grant nothing unless this user made them, on this machine.

use hashbrown::HashSet;
use linkweave_crawl_core::{Key, Options};
use linkweave_pages::Url;

use super::folder::Folder;
use super::runs::Site;
use super::wanted::Wanted;
use crate::Job;
use crate::WarningKind;

pub(super) struct Access {
    /// The user's options, over those of the last scrape as far as they can be trusted.
    pub options: Options,
    pub seeds: Vec<Url>,
}

impl Access {
    pub fn new(folder: &Folder, sites: &[Site], wanted: &[Wanted], given: Options, job: &Job) -> Self {
        let key = Key::of_user();
        let last = sites.iter().filter_map(Site::scraped).next_back();
        let mut stored = last.map(|record| record.options.clone()).unwrap_or_default().settings;
        stored.max_total = None;
        let fetched = || wanted.iter().filter(|page| page.by_hand.is_none());
        let runs: HashSet<_> = fetched().map(|page| (page.site, page.run)).collect();
        let mut used = runs
            .iter()
            .map(|&(site, run)| &sites[site].runs[run].record)
            .chain(last);
        if !runs.is_empty()
            && !used.all(|record| record.is_sealed_by(&key))
            && let Some(dropped) = stored.distrust(&given)
        {
            job.warn(WarningKind::Unused, format!("{}: {dropped}", folder.0.display()));
        }

        let records = || sites.iter().flat_map(|site| &site.runs).map(|run| &run.record);
        let notes = records()
            .flat_map(|record| record.pages.values())
            .filter(|note| note.depth == 0);
        let urls = notes
            .map(|note| &note.url)
            .chain(fetched().filter(|page| page.depth == 0).map(|page| &page.url));
        let seeds: Vec<_> = urls.filter_map(|url| Url::parse(url).ok()).collect();
        let sealed = records().filter(|record| record.is_sealed_by(&key));
        let own_hosts: HashSet<_> = sealed
            .flat_map(|record| &record.seed_hosts)
            .map(String::as_str)
            .collect();
        let own_seeds = seeds
            .iter()
            .filter(|seed| seed.host_str().is_some_and(|host| own_hosts.contains(host)));
        // Links are followed later, and only from the copies that are taken.
        Self {
            options: given.over(stored).depth(0).vouch_for(own_seeds.cloned()),
            seeds,
        }
    }
}
