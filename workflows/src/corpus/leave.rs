//! The hosts that the user let a corpus's crawls reach at private addresses, by giving start pages on them.

use std::collections::BTreeSet;

use linkweave_crawl_core::{Options, Url};
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::file::{each_row, text};
use super::state::State;
use crate::Result;
use crate::crawl::Key;

/// What the history keeps, as its settings, with an edit in which the user gave start pages. Undoing the edit takes the
/// leave back.
#[derive(Serialize, Deserialize)]
struct Leave {
    hosts: BTreeSet<String>,
    seal: Option<String>,
}

fn to_seal(entry: i64, time: i64, hosts: &BTreeSet<String>) -> Value {
    json!(["start pages", entry, time, hosts])
}

/// The settings for this entry of the history, if there is any start page.
pub(super) fn sealed_leave(entry: i64, time: i64, start_pages: &[String]) -> Option<String> {
    let hosts: BTreeSet<_> = start_pages.iter().filter_map(|url| host_of(url)).collect();
    if hosts.is_empty() {
        return None;
    }
    let seal = Key::of_user().seal(&to_seal(entry, time, &hosts));
    serde_json::to_string(&Leave { hosts, seal }).ok()
}

impl State {
    /// Lets a crawl reach, at private addresses, the hosts of the start pages that the user gave on this machine.
    pub fn vouch(&self, db: &Connection, options: &mut Options) -> Result<()> {
        let key = Key::of_user();
        let mut given = BTreeSet::new();
        each_row(db, "SELECT id, time, settings FROM history WHERE undo NOTNULL AND settings NOTNULL", |row| {
            if let Ok(Leave { hosts, seal }) = serde_json::from_str(text(row, 2)?)
                && key.has_sealed(&to_seal(row.get(0)?, row.get(1)?, &hosts), seal.as_deref())
            {
                given.extend(hosts);
            }
            Ok(())
        })?;
        for url in self.living().flat_map(|(_, entity)| &entity.start_pages) {
            options.allowed_hosts.extend(host_of(url).and_then(|host| given.take(&host)));
        }
        Ok(())
    }
}

fn host_of(url: &str) -> Option<String> {
    Url::parse(url).ok()?.host_str().map(String::from)
}
