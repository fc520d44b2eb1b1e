//! The hosts that the user let a corpus's crawls reach at private addresses, by giving start pages on them.
//!
//! The history keeps them with the edit that gave them, under the user's seal. Undoing the edit takes the leave back.

use std::collections::BTreeSet;

use linkweave_crawl_core::Key;
use linkweave_pages::Url;
use serde_json::{Value, json};

use crate::error::Result;
use crate::ids::StepId;
use crate::store::history::Leave;
use crate::store::{self, Db};
use crate::view::entities::Entities;

fn to_seal(step: StepId, time: i64, hosts: &BTreeSet<String>) -> Value {
    json!(["start pages", step, time, hosts])
}

/// The leave of one step, if it has any start page.
pub(super) fn sealed(step: StepId, time: i64, start_pages: &[String]) -> Option<Leave> {
    let urls = start_pages.iter().filter_map(|url| Url::parse(url).ok());
    let hosts: BTreeSet<_> = urls.filter_map(|url| url.host_str().map(String::from)).collect();
    if hosts.is_empty() {
        return None;
    }
    let seal = Key::of_user().seal(&to_seal(step, time, &hosts));
    Some(Leave { hosts, seal })
}

/// A start page on each host that the user gave one on, on this machine.
pub fn vouched_pages(db: Db<'_>, entities: &Entities) -> Result<Vec<Url>> {
    let key = Key::of_user();
    let mut given = BTreeSet::new();
    for (step, time, Leave { hosts, seal }) in store::history::leaves(db)? {
        if key.has_sealed(&to_seal(step, time, &hosts), seal.as_deref()) {
            given.extend(hosts);
        }
    }
    let mut pages = Vec::new();
    for url in entities
        .living()
        .flat_map(|(_, record)| &record.start_pages)
        .filter_map(|url| Url::parse(url).ok())
    {
        if given.remove(url.host_str().unwrap_or_default()) {
            pages.push(linkweave_pages::without_credentials(url));
        }
    }
    Ok(pages)
}
