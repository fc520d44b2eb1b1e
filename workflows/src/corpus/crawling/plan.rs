//! What a job does, and how the file keeps that.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::corpus::boundaries::stored;
use crate::corpus::entity::Entity;
use crate::corpus::file::damaged;
use crate::crawl::{Key, Settings};
use crate::{Error, Result};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Plan {
    #[serde(flatten)]
    pub settings: Settings,
    pub refresh: bool,
    pub text: bool,
    pub scope: Option<Vec<String>>,
    /// The cookies themselves are never kept.
    pub with_cookies: bool,
}

impl AsMut<Settings> for Plan {
    fn as_mut(&mut self) -> &mut Settings {
        &mut self.settings
    }
}

/// A job's `settings` in the file.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredPlan {
    #[serde(flatten)]
    pub plan: Plan,
    /// From the corpus's folder, if it is in there, so that the two can be moved together.
    warc: Option<PathBuf>,
    /// The hosts that the entity had, which are those that the leave was given for.
    #[serde(default)]
    hosts: BTreeSet<String>,
    seal: Option<String>,
}

/// A job's number and the time at which it was created. A seal fits no other job.
pub(super) type JobIdentity = (i64, i64);

/// Which of a job's stored settings this user gave.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Trust {
    All,
    /// The entity has gained a host since, for which no leave was given.
    AllButLeave,
    Nothing,
}

impl StoredPlan {
    pub fn new(plan: Plan, warc: Option<&Path>, corpus: &Path) -> Self {
        let warc =
            warc.and_then(|path| path.canonicalize().ok()).filter(|path| path.is_file() && path.to_str().is_some());
        let warc = warc.map(|path| path.strip_prefix(corpus.with_file_name("")).unwrap_or(&path).to_owned());
        Self { plan, warc, hosts: BTreeSet::new(), seal: None }
    }

    pub fn read(settings: &str) -> Result<Self> {
        serde_json::from_str(settings).map_err(|_| damaged("a job's settings cannot be read"))
    }

    pub fn sealed_for(&mut self, job: JobIdentity, entity: &Entity, key: &Key) -> Result<String> {
        self.hosts = hosts_of(entity).collect();
        self.seal = key.seal(&self.to_seal(job));
        to_json(self)
    }

    pub fn trust(&self, job: JobIdentity, entity: &Entity, key: &Key) -> Trust {
        if !key.has_sealed(&self.to_seal(job), self.seal.as_deref()) {
            Trust::Nothing
        } else if hosts_of(entity).all(|host| self.hosts.contains(&host)) {
            Trust::All
        } else {
            Trust::AllButLeave
        }
    }

    pub fn warc(&self, corpus: &Path) -> Option<PathBuf> {
        self.warc.as_ref().map(|path| corpus.with_file_name("").join(path))
    }

    fn to_seal(&self, job: JobIdentity) -> Value {
        json!(["job", job, self.plan.settings.to_seal(), self.warc, self.hosts])
    }
}

fn hosts_of(entity: &Entity) -> impl Iterator<Item = String> {
    entity.prefixes.iter().filter_map(|held| Some(stored(&held.text)?.host().to_string()))
}

pub(super) fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|cause| Error::Argument(cause.to_string()))
}
