//! Telling what the user allowed on this machine from what a file only claims.
//!
//! Permission to reach a private address or to ignore robots.txt is stored with a seal. The seal is an HMAC, made with
//! a key that stays in the user's settings folder. A file that comes from elsewhere, or that was altered, has no valid
//! seal, and so grants nothing.

use std::fmt::{self, Write as _};
use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::sync::OnceLock;

use ring::hmac;
use ring::rand::{SecureRandom, SystemRandom};
use serde_json::{Value, json};

use crate::options::Options;
use crate::settings::Settings;

type Secret = [u8; 32];

/// The user's secret key. With it, a file can prove that this user, on this machine, allowed what the file says.
#[derive(Debug, Clone)]
pub struct SealingKey(Option<hmac::Key>);

impl SealingKey {
    /// Reads the key from `linkweave/key` in the user's settings folder, and makes it on first use.
    ///
    /// If the key cannot be stored, as with no home folder, it lasts only as long as the process.
    pub fn of_user() -> Self {
        static TEMPORARY: OnceLock<Option<Secret>> = OnceLock::new();

        let secret = match stored_secret() {
            Some(secret) => Some(secret),
            None => *TEMPORARY.get_or_init(|| new_secret().ok()),
        };
        Self(secret.map(|secret| hmac::Key::new(hmac::HMAC_SHA256, &secret)))
    }

    /// A seal for this content, in hexadecimal. `None` if the system gave no random bytes to make a key from.
    pub fn seal(&self, content: &Value) -> Option<String> {
        let signature = hmac::sign(self.0.as_ref()?, content.to_string().as_bytes());
        let mut seal = String::new();
        for byte in signature.as_ref() {
            let _ = write!(seal, "{byte:02x}");
        }
        Some(seal)
    }

    /// Whether a seal was made with this key, for this content.
    pub fn has_sealed(&self, content: &Value, seal: Option<&str>) -> bool {
        seal.is_some() && self.seal(content).as_deref() == seal
    }
}

fn stored_secret() -> Option<Secret> {
    read_or_create(&dirs::config_dir()?.join("linkweave")).ok()
}

fn read_or_create(folder: &Path) -> io::Result<Secret> {
    let path = folder.join("key");
    if !path.exists() {
        fs::create_dir_all(folder)?;
        // A temporary file can be read only by its owner, which is what the key needs.
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&new_secret()?)?;
        file.as_file().sync_all()?;
        // If another program has made a key in the meantime, that key is used.
        let _ = file.persist_noclobber(&path);
    }
    Secret::try_from(fs::read(path)?).map_err(|_| io::ErrorKind::InvalidData.into())
}

fn new_secret() -> io::Result<Secret> {
    let mut secret = Secret::default();
    SystemRandom::new()
        .fill(&mut secret)
        .map_err(|_| io::Error::other("the system gives no random bytes"))?;
    Ok(secret)
}

/// The permissions that stored settings claimed, and that the user has not given again. It displays as a warning.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct DroppedPermissions {
    /// Whether permission to ignore robots.txt was dropped.
    pub robots: bool,
    /// Whether permission to reach hosts at private addresses was dropped.
    pub allow_hosts: bool,
}

impl fmt::Display for DroppedPermissions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = if self.robots && self.allow_hosts {
            "robots and allow_hosts"
        } else if self.robots {
            "robots"
        } else {
            "allow_hosts"
        };
        write!(
            f,
            "a stored option is not used ({names}). A file cannot prove that you set it for these sites. \
             To use it, set it again when you run the job. In a corpus, also name the entities to crawl"
        )
    }
}

impl Settings {
    /// The content that a seal must cover: every setting that could make a crawl do more than it does by default.
    pub fn to_seal(&self) -> Value {
        // A number that is read back from JSON may differ in its last bit.
        let delay = format!("{:.4}", self.delay);
        let sealed = json!([
            self.robots,
            self.allow_hosts,
            self.user_agent,
            delay,
            self.per_host,
            self.concurrency,
            self.max_bytes
        ]);
        match &self.archive {
            Some(archive) => json!([sealed, archive.service, archive.is_vouched]),
            None => sealed,
        }
    }

    /// Removes the permissions to ignore robots.txt and to reach private hosts.
    ///
    /// Returns those that were removed and that `given` does not set again, if there are any.
    pub fn drop_permissions(&mut self, given: &Options) -> Option<DroppedPermissions> {
        let dropped = DroppedPermissions {
            robots: !self.robots && given.robots.is_none(),
            allow_hosts: !self.allow_hosts.is_empty() && given.allow_hosts.is_none(),
        };
        self.robots = true;
        self.allow_hosts.clear();
        (dropped.robots || dropped.allow_hosts).then_some(dropped)
    }

    /// Makes settings that have no valid seal at least as careful as the defaults.
    ///
    /// Returns the same as [`drop_permissions`](Self::drop_permissions).
    pub fn distrust(&mut self, given: &Options) -> Option<DroppedPermissions> {
        let default = Self::DEFAULT;
        // Another crawler's name would get that crawler's rules in robots.txt.
        self.user_agent = default.user_agent;
        self.delay = self.delay.max(default.delay);
        self.per_host = self.per_host.min(default.per_host);
        self.concurrency = self.concurrency.min(default.concurrency);
        self.max_bytes = self.max_bytes.min(default.max_bytes);
        if let Some(archive) = &mut self.archive {
            archive.is_vouched = false;
        }
        self.drop_permissions(given)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key_in(folder: &Path) -> SealingKey {
        SealingKey(Some(hmac::Key::new(
            hmac::HMAC_SHA256,
            &read_or_create(folder).unwrap(),
        )))
    }

    #[test]
    fn a_seal_fits_one_user_and_one_content() {
        let ours = tempfile::tempdir().unwrap();
        let theirs = tempfile::tempdir().unwrap();
        let allowed = Settings {
            allow_hosts: vec!["intranet".into()],
            ..Settings::default()
        };
        let seal = key_in(ours.path()).seal(&allowed.to_seal());

        assert!(key_in(ours.path()).has_sealed(&allowed.to_seal(), seal.as_deref()));
        assert!(!key_in(ours.path()).has_sealed(&allowed.to_seal(), None));
        assert!(!key_in(theirs.path()).has_sealed(&allowed.to_seal(), seal.as_deref()));
        let altered = Settings {
            robots: false,
            ..allowed
        };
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
        let dropped = settings.distrust(&Options::new());
        assert_eq!(
            settings,
            Settings {
                depth: 3,
                ..Settings::default()
            }
        );
        assert_eq!(
            dropped,
            Some(DroppedPermissions {
                robots: true,
                allow_hosts: true
            })
        );
    }
}
