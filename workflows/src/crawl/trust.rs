//! Telling what the user allowed on this machine from what a file merely says.
//!
//! Leave to reach a private address or to ignore robots.txt is written down with a seal, made with a key that stays in
//! the user's settings folder. A file from elsewhere, or one that was altered, has no seal that fits, and grants nothing.

use std::fmt::Write as _;
use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::sync::OnceLock;

use ring::hmac;
use ring::rand::{SecureRandom, SystemRandom};
use serde_json::{Value, json};

use super::{Overrides, Settings};
use crate::Job;

type Secret = [u8; 32];

/// The user's key.
pub(crate) struct Key(Option<hmac::Key>);

impl Key {
    /// It is made on first use. Where it cannot be kept, as with no home folder, it lasts as long as the process.
    pub fn of_user() -> Self {
        static PASSING: OnceLock<Option<Secret>> = OnceLock::new();
        let kept = dirs::config_dir().and_then(|folder| read_or_create(&folder.join("linkweave")).ok());
        let secret = kept.or_else(|| *PASSING.get_or_init(|| new_secret().ok()));
        Self(secret.map(|secret| hmac::Key::new(hmac::HMAC_SHA256, &secret)))
    }

    pub fn seal(&self, content: &Value) -> Option<String> {
        let mut seal = String::new();
        for byte in hmac::sign(self.0.as_ref()?, content.to_string().as_bytes()).as_ref() {
            let _ = write!(seal, "{byte:02x}");
        }
        Some(seal)
    }

    pub fn has_sealed(&self, content: &Value, seal: Option<&str>) -> bool {
        seal.is_some() && self.seal(content).as_deref() == seal
    }
}

fn read_or_create(folder: &Path) -> io::Result<Secret> {
    let path = folder.join("key");
    if !path.exists() {
        fs::create_dir_all(folder)?;
        // Only its owner can read a temporary file.
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&new_secret()?)?;
        file.as_file().sync_all()?;
        // If another program was quicker, its key is the one.
        let _ = file.persist_noclobber(&path);
    }
    Secret::try_from(fs::read(path)?).map_err(|_| io::ErrorKind::InvalidData.into())
}

fn new_secret() -> io::Result<Secret> {
    let mut secret = Secret::default();
    SystemRandom::new().fill(&mut secret).map_err(|_| io::Error::other("the system gives no random bytes"))?;
    Ok(secret)
}

impl Settings {
    /// What a seal must cover: the settings that could make a crawl do more than one by default.
    pub(crate) fn to_seal(&self) -> Value {
        // Read back from JSON, a number may differ in its last bit.
        let delay = format!("{:.4}", self.delay);
        json!([self.robots, self.allow_hosts, self.user_agent, delay, self.per_host, self.concurrency, self.max_bytes])
    }

    /// Takes away the leave to ignore robots.txt and to reach private hosts, and warns of any that is not given again.
    pub(crate) fn drop_leave(&mut self, given: &Overrides, name: &str, job: &Job) {
        let mut ignored = Vec::new();
        if !self.robots && !given.values.contains_key("robots") {
            ignored.push("robots");
        }
        if !self.allow_hosts.is_empty() && !given.values.contains_key("allow_hosts") {
            ignored.push("allow_hosts");
        }
        if !ignored.is_empty() {
            job.warn(format!(
                "{name}: a stored option is not used ({}), as a file cannot show that you gave it for these sites. If you \
                 mean it, run this again with robots=False or allow_hosts (--no-robots, --allow-host), and in a corpus \
                 name the entities",
                ignored.join(" and ")
            ));
        }
        self.robots = true;
        self.allow_hosts.clear();
    }

    /// Makes settings that have no seal at least as careful as the defaults.
    pub(crate) fn distrust(&mut self, given: &Overrides, name: &str, job: &Job) {
        self.drop_leave(given, name, job);
        let default = Self::default();
        // Another crawler's name would get that crawler's rules in robots.txt.
        self.user_agent = default.user_agent;
        self.delay = self.delay.max(default.delay);
        self.per_host = self.per_host.min(default.per_host);
        self.concurrency = self.concurrency.min(default.concurrency);
        self.max_bytes = self.max_bytes.min(default.max_bytes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key_in(folder: &Path) -> Key {
        Key(Some(hmac::Key::new(hmac::HMAC_SHA256, &read_or_create(folder).unwrap())))
    }

    #[test]
    fn a_seal_fits_one_user_and_one_content() {
        let ours = tempfile::tempdir().unwrap();
        let theirs = tempfile::tempdir().unwrap();
        let allowed = Settings { allow_hosts: vec!["intranet".into()], ..Settings::default() };
        let seal = key_in(ours.path()).seal(&allowed.to_seal());

        assert!(key_in(ours.path()).has_sealed(&allowed.to_seal(), seal.as_deref()));
        assert!(!key_in(ours.path()).has_sealed(&allowed.to_seal(), None));
        assert!(!key_in(theirs.path()).has_sealed(&allowed.to_seal(), seal.as_deref()));
        let altered = Settings { robots: false, ..allowed };
        assert!(!key_in(ours.path()).has_sealed(&altered.to_seal(), seal.as_deref()));
    }

    #[test]
    fn settings_with_no_seal_keep_only_what_is_careful() {
        let mut settings = Settings {
            depth: 3,
            delay: 0.0,
            per_host: 100,
            robots: false,
            user_agent: Some("Googlebot".into()),
            allow_hosts: vec!["127.0.0.1".into()],
            ..Settings::default()
        };
        let job = Job::new();
        settings.distrust(&Overrides::default(), "a.linkweave", &job);
        assert_eq!(settings, Settings { depth: 3, ..Settings::default() });
        assert!(job.take_warnings()[0].contains("robots and allow_hosts"));
    }
}
