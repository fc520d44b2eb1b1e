//! Tells the settings that this user gave a job from those that are only written in its file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use linkweave_crawl_core::SealingKey;
use serde_json::{Value, json};

use crate::ids::JobId;
use crate::plan::Plan;
use crate::prefixes::stored_prefix;
use crate::record::Record;
use crate::store::jobs::StoredPlan;

/// What a seal says of its job, so that it fits no other job.
#[derive(Clone, Copy)]
pub(super) struct JobIdentity {
    pub id: JobId,
    pub created: i64,
}

/// Which of a job's stored settings this user gave.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Trust {
    All,
    /// The entity has gained a host since, for which no permission was given.
    AllButPermissions,
    Nothing,
}

pub(super) fn seal(
    plan: &Plan,
    warc: Option<PathBuf>,
    job: JobIdentity,
    entity: &Record,
    key: &SealingKey,
) -> StoredPlan {
    let mut stored = StoredPlan {
        plan: plan.clone(),
        warc,
        hosts: hosts_of(entity),
        seal: None,
    };
    stored.seal = key.seal(&to_seal(&stored, job));
    stored
}

pub(super) fn trust(stored: &StoredPlan, job: JobIdentity, entity: &Record, key: &SealingKey) -> Trust {
    if !key.has_sealed(&to_seal(stored, job), stored.seal.as_deref()) {
        Trust::Nothing
    } else if hosts_of(entity).is_subset(&stored.hosts) {
        Trust::All
    } else {
        Trust::AllButPermissions
    }
}

/// A WARC file as a job keeps it: from the corpus's folder if it is in there. A pipe is not kept.
pub(super) fn stored_warc(warc: &Path, corpus: &Path) -> Option<PathBuf> {
    let path = warc
        .canonicalize()
        .ok()
        .filter(|path| path.is_file() && path.to_str().is_some())?;
    Some(path.strip_prefix(corpus.with_file_name("")).unwrap_or(&path).to_owned())
}

fn to_seal(stored: &StoredPlan, job: JobIdentity) -> Value {
    json!([
        "job",
        [job.id, job.created],
        stored.plan.settings.to_seal(),
        stored.warc,
        stored.hosts
    ])
}

fn hosts_of(entity: &Record) -> BTreeSet<String> {
    entity
        .prefixes
        .iter()
        .filter_map(|held| Some(stored_prefix(&held.text)?.host()))
        .collect()
}
