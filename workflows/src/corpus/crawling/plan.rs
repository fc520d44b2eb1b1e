//! What a job does, and how the file keeps that.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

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
    seal: Option<String>,
}

/// A job's number and the time at which it was created. A seal fits no other job.
pub(super) type JobIdentity = (i64, i64);

impl StoredPlan {
    pub fn new(plan: Plan, warc: Option<&Path>, corpus: &Path) -> Self {
        let warc =
            warc.and_then(|path| path.canonicalize().ok()).filter(|path| path.is_file() && path.to_str().is_some());
        let warc = warc.map(|path| path.strip_prefix(corpus.with_file_name("")).unwrap_or(&path).to_owned());
        Self { plan, warc, seal: None }
    }

    pub fn read(settings: &str) -> Result<Self> {
        serde_json::from_str(settings).map_err(|_| damaged("a job's settings cannot be read"))
    }

    pub fn sealed_for(&mut self, job: JobIdentity, key: &Key) -> Result<String> {
        self.seal = key.seal(&self.to_seal(job));
        to_json(self)
    }

    /// Whether this user gave these settings to this job.
    pub fn is_sealed_for(&self, job: JobIdentity, key: &Key) -> bool {
        key.has_sealed(&self.to_seal(job), self.seal.as_deref())
    }

    pub fn warc(&self, corpus: &Path) -> Option<PathBuf> {
        self.warc.as_ref().map(|path| corpus.with_file_name("").join(path))
    }

    fn to_seal(&self, job: JobIdentity) -> Value {
        json!(["job", job, self.plan.settings.to_seal(), self.warc])
    }
}

pub(super) fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|cause| Error::Argument(cause.to_string()))
}
