//! Starting and ending Chromium.
//!
//! The child process is the standard library's. To wait for one of its own, tokio installs a handler of `SIGCHLD` for
//! the whole program, except on recent versions of Linux.

use std::ffi::OsString;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, ChildStderr, Command, Stdio};
use std::thread;
use std::time::Duration;

use serde_json::json;
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use super::connection::Connection;
use super::profile::Profile;
use super::{pipes, program};

const FLAGS: &[&str] = &[
    "--headless",
    // No name and no address resolves, so what is not intercepted (sockets, workers, prefetches) goes nowhere.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-extensions",
    "--disable-crash-reporter",
    "--disable-background-timer-throttling",
    "--disable-renderer-backgrounding",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--block-new-web-contents",
    "--mute-audio",
    "--no-first-run",
    "--password-store=basic",
    "--use-mock-keychain",
];

const START_TIME: Duration = Duration::from_secs(60);
const END_TIME: Duration = Duration::from_secs(5);
/// How often to look whether Chromium has ended.
const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// Chromium makes a socket some 45 bytes below its temporary folder, and a socket's path has at most 107.
const MAX_TEMP_FOLDER_BYTES: usize = 55;

struct KillOnDrop(Child);

impl KillOnDrop {
    async fn wait(&mut self) {
        while matches!(self.0.try_wait(), Ok(None)) {
            sleep(POLL_INTERVAL).await;
        }
    }
}

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        // Both calls do nothing if the process has ended and been waited for.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub(super) struct Process {
    child: KillOnDrop,
    /// The last line of its standard error. That comes when its last helper has ended, since they all share it.
    last_line: oneshot::Receiver<Option<String>>,
    _profile: Profile,
}

impl Process {
    pub async fn launch(program: &Path, user_agent: &str) -> Result<(Self, Connection), String> {
        let profile = Profile::create(&program::profile_folder(program)).map_err(|error| error.to_string())?;
        let spawned = pipes::spawn(program, |command| configure(command, profile.path(), user_agent))
            .map_err(|error| error.to_string())?;
        let mut child = KillOnDrop(spawned.child);
        let stderr = child.0.stderr.take();
        let (sender, receiver) = oneshot::channel();
        thread::Builder::new()
            .spawn(move || sender.send(last_line(stderr)))
            .map_err(|error| error.to_string())?;
        let process = Self {
            child,
            last_line: receiver,
            _profile: profile,
        };
        let connection = Connection::open(spawned.commands, spawned.answers).map_err(|error| error.to_string())?;

        let first_call = connection.call(None, "Browser.setDownloadBehavior", json!({"behavior": "deny"}));
        let fault = match timeout(START_TIME, first_call).await {
            Ok(Ok(_)) => return Ok((process, connection)),
            Ok(Err(fault)) => fault,
            Err(_) => "it took too long".to_owned(),
        };
        let has_quit = connection.is_closed();
        let last_line = process.end(&connection).await;
        Err(if has_quit {
            last_line.unwrap_or_else(|| "it said nothing".to_owned())
        } else {
            fault
        })
    }

    /// Gives the last line that it printed.
    pub async fn end(mut self, connection: &Connection) -> Option<String> {
        connection.tell(None, "Browser.close", json!({}));
        let _ = timeout(END_TIME, self.child.wait()).await;
        drop(self.child);
        timeout(END_TIME, self.last_line).await.ok()?.ok()?
    }
}

fn configure(command: &mut Command, profile: &Path, user_agent: &str) {
    let mut profile_flag = OsString::from("--user-data-dir=");
    profile_flag.push(profile);
    command
        .args(FLAGS)
        .arg(profile_flag)
        .arg(format!("--user-agent={user_agent}"));
    // Chromium will not start its sandbox as root.
    #[cfg(unix)]
    if rustix::process::geteuid().is_root() {
        command.arg("--no-sandbox");
    }
    // All that it writes goes in the profile, and is removed with it.
    for name in ["XDG_CONFIG_HOME", "XDG_CACHE_HOME", "TMPDIR", "TMP", "TEMP"] {
        command.env(name, profile);
    }
    if cfg!(target_os = "linux") && profile.as_os_str().len() > MAX_TEMP_FOLDER_BYTES {
        command.current_dir(profile).env("TMPDIR", ".");
    }
    command.stderr(Stdio::piped());
}

fn last_line(output: Option<ChildStderr>) -> Option<String> {
    let mut last = None;
    for line in BufReader::new(output?).split(b'\n').map_while(Result::ok) {
        if !line.trim_ascii().is_empty() {
            last = Some(String::from_utf8_lossy(line.trim_ascii()).into_owned());
        }
    }
    last
}
