//! Telling what the user allowed on this machine from what a file merely says.
//!
//! Leave to reach a private address or to ignore robots.txt is written down with a seal, made with a key that stays in
//! the user's settings folder. A file from elsewhere, or one that was altered, has no seal that fits, and grants nothing.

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

/// The user's key, with which a file can show that this user, on this machine, allowed what it says.
#[derive(Debug)]
pub struct Key(Option<hmac::Key>);

impl Key {
    /// It is made on first use. Where it cannot be kept, as with no home folder, it lasts as long as the process.
    pub fn of_user() -> Self {
        static PASSING: OnceLock<Option<Secret>> = OnceLock::new();
        let kept = dirs::config_dir().and_then(|folder| read_or_create(&folder.join("linkweave")).ok());
        let secret = kept.or_else(|| *PASSING.get_or_init(|| new_secret().ok()));
        Self(secret.map(|secret| hmac::Key::new(hmac::HMAC_SHA256, &secret)))
    }

    /// A seal for this content, if there is a key.
    pub fn seal(&self, content: &Value) -> Option<String> {
        let mut seal = String::new();
        for byte in hmac::sign(self.0.as_ref()?, content.to_string().as_bytes()).as_ref() {
            let _ = write!(seal, "{byte:02x}");
        }
        Some(seal)
    }

    /// Whether a seal is this key's, for this content.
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
    SystemRandom::new()
        .fill(&mut secret)
        .map_err(|_| io::Error::other("the system gives no random bytes"))?;
    Ok(secret)
}

/// The leave that stored settings claimed, and that the user has not given again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct DroppedLeave {
    /// To ignore robots.txt.
    pub robots: bool,
    /// To reach hosts at private addresses.
    pub allow_hosts: bool,
}

impl fmt::Display for DroppedLeave {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = match (self.robots, self.allow_hosts) {
            (true, true) => "robots and allow_hosts",
            (true, false) => "robots",
            (false, _) => "allow_hosts",
        };
        write!(
            f,
            "a stored option is not used ({names}), as a file cannot show that you gave it for these sites. If you mean \
             it, run this again with robots=False or allow_hosts (--no-robots, --allow-host), and in a corpus name the \
             entities"
        )
    }
}

impl Settings {
    /// What a seal must cover: the settings that could make a crawl do more than one by default.
    pub fn to_seal(&self) -> Value {
        // Read back from JSON, a number may differ in its last bit.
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

    /// Takes away the leave to ignore robots.txt and to reach private hosts, and tells of any that is not given again.
    pub fn drop_leave(&mut self, given: &Options) -> Option<DroppedLeave> {
        let dropped = DroppedLeave {
            robots: !self.robots && given.robots.is_none(),
            allow_hosts: !self.allow_hosts.is_empty() && given.allow_hosts.is_none(),
        };
        self.robots = true;
        self.allow_hosts.clear();
        (dropped.robots || dropped.allow_hosts).then_some(dropped)
    }

    /// Makes settings that have no seal at least as careful as the defaults.
    pub fn distrust(&mut self, given: &Options) -> Option<DroppedLeave> {
        let default = Self::default();
        // Another crawler's name would get that crawler's rules in robots.txt.
        self.user_agent = default.user_agent;
        self.delay = self.delay.max(default.delay);
        self.per_host = self.per_host.min(default.per_host);
        self.concurrency = self.concurrency.min(default.concurrency);
        self.max_bytes = self.max_bytes.min(default.max_bytes);
        if let Some(archive) = &mut self.archive {
            archive.is_vouched = false;
        }
        self.drop_leave(given)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key_in(folder: &Path) -> Key {
        Key(Some(hmac::Key::new(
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
            Some(DroppedLeave {
                robots: true,
                allow_hosts: true
            })
        );
    }
}
