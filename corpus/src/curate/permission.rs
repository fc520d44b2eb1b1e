//! The hosts that a corpus's crawls may reach at private addresses, because the user gave start pages on them.
//!
//! The history keeps the hosts with the edit that gave them, under the user's seal. Undoing that edit takes the
//! permission back.

use std::collections::BTreeSet;

use linkweave_crawl_core::SealingKey;
use linkweave_pages::Url;
use serde_json::{Value, json};

use crate::error::Result;
use crate::ids::StepId;
use crate::store::history::Permission;
use crate::store::{self, Db};
use crate::view::entities::Entities;

/// What a seal covers. It has the step and its time, so that it fits no other step.
fn to_seal(step: StepId, time: i64, hosts: &BTreeSet<String>) -> Value {
    json!(["start pages", step, time, hosts])
}

/// The permission that one step gives, if it has any start page.
pub(super) fn sealed(step: StepId, time: i64, start_pages: &[String]) -> Option<Permission> {
    let urls = start_pages.iter().filter_map(|url| Url::parse(url).ok());
    let hosts: BTreeSet<_> = urls.filter_map(|url| url.host_str().map(String::from)).collect();
    if hosts.is_empty() {
        return None;
    }
    let seal = SealingKey::of_user().seal(&to_seal(step, time, &hosts));
    Some(Permission { hosts, seal })
}

/// One start page for each host that this user has permitted on this machine.
pub fn vouched_pages(db: Db<'_>, entities: &Entities) -> Result<Vec<Url>> {
    let key = SealingKey::of_user();
    let mut permitted = BTreeSet::new();
    for row in store::history::permissions(db)? {
        let Permission { hosts, seal } = row.permission;
        if key.has_sealed(&to_seal(row.step, row.time, &hosts), seal.as_deref()) {
            permitted.extend(hosts);
        }
    }

    let mut pages = Vec::new();
    for start_page in entities.existing().flat_map(|(_, record)| &record.start_pages) {
        let Ok(url) = Url::parse(start_page) else { continue };
        if permitted.remove(url.host_str().unwrap_or_default()) {
            pages.push(linkweave_pages::without_credentials(url));
        }
    }
    Ok(pages)
}
