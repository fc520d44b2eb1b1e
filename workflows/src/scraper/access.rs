//! How `fill` may fetch. A folder's records grant nothing unless this user made them, on this machine.

use hashbrown::HashSet;
use linkweave_crawl_core::{Options, SealingKey};
use linkweave_pages::Url;

use super::folder::Folder;
use super::records::Record;
use super::runs::Site;
use super::wanted::Wanted;
use crate::warning::Message;
use crate::{Job, WarningKind};

pub(super) struct Access {
    /// The user's options, over those of the last scrape as far as they can be trusted.
    pub options: Options,
    pub seeds: Vec<Url>,
}

impl Access {
    pub fn new(folder: &Folder, sites: &[Site], wanted: &[Wanted], given: Options, job: &Job) -> Self {
        let key = SealingKey::of_user();
        let last = sites.iter().filter_map(Site::scraped).next_back();
        let mut stored = last.map(|record| record.options.clone()).unwrap_or_default().settings;
        stored.max_total = None;

        let to_fetch: Vec<_> = wanted.iter().filter(|page| page.saved.is_none()).collect();
        let runs: HashSet<_> = to_fetch.iter().map(|page| (page.site, page.run)).collect();
        let mut used_records = runs
            .iter()
            .map(|&(site, run)| &sites[site].runs[run].record)
            .chain(last);
        let is_trusted = runs.is_empty() || used_records.all(|record| record.is_sealed_by(&key));
        if !is_trusted && let Some(dropped) = stored.distrust(&given) {
            job.warn(WarningKind::Unused, Message::about(folder.path.display(), dropped));
        }

        let seeds = seeds_of(sites, &to_fetch);
        let own_hosts = sealed_hosts(sites, &key);
        let own_seeds = seeds
            .iter()
            .filter(|seed| seed.host_str().is_some_and(|host| own_hosts.contains(host)));
        // Links are followed later, and only from the copies that are taken.
        let options = given.over(stored).depth(0).vouch_for(own_seeds.cloned());
        Self { options, seeds }
    }
}

fn records(sites: &[Site]) -> impl Iterator<Item = &Record> {
    sites.iter().flat_map(|site| &site.runs).map(|run| &run.record)
}

/// The seeds in the folder's records, and those among the pages to fetch.
fn seeds_of(sites: &[Site], to_fetch: &[&Wanted]) -> Vec<Url> {
    let notes = records(sites).flat_map(|record| record.pages.values());
    let recorded = notes.filter(|note| note.depth == 0).map(|note| &note.url);
    let wanted = to_fetch.iter().filter(|page| page.depth == 0).map(|page| &page.url);
    recorded.chain(wanted).filter_map(|url| Url::parse(url).ok()).collect()
}

/// The hosts of the seeds that this user gave on this machine.
fn sealed_hosts<'a>(sites: &'a [Site], key: &SealingKey) -> HashSet<&'a str> {
    let sealed = records(sites).filter(|record| record.is_sealed_by(key));
    sealed
        .flat_map(|record| &record.seed_hosts)
        .map(String::as_str)
        .collect()
}
