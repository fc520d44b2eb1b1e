//! Starting and ending Chromium.
//!
//! The child process is the standard library's. To wait for one of its own, tokio installs a handler of `SIGCHLD` for
//! the whole program, except on recent versions of Linux.

use std::ffi::OsString;
use std::io::{self, BufRead, BufReader};
use std::path::Path;
use std::process::{Child, ChildStderr, Command, Stdio};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use serde_json::json;
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use super::connection::Connection;
use super::error::LaunchError;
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

/// How long Chromium may take to start, and to end.
const START_TIME: Duration = Duration::from_secs(60);
const END_TIME: Duration = Duration::from_secs(5);
/// How often to look whether Chromium has ended.
const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// Chromium makes a socket whose path is some 45 bytes longer than that of its temporary folder. The path of a socket
/// has at most 107 bytes.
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
        // Both calls do nothing if the process has ended and been waited for. If the signal is refused, as it is for a
        // process of another user, a wait could last for ever.
        if self.0.kill().is_ok() {
            let _ = self.0.wait();
        }
    }
}

/// A running Chromium.
pub(super) struct Process {
    pub connection: Arc<Connection>,
    child: KillOnDrop,
    /// The last line of Chromium's standard error.
    /// It comes when the last helper process has ended, as they all share it.
    last_line: oneshot::Receiver<Option<String>>,
    _profile: Profile,
}

impl Process {
    pub async fn launch(program: &Path, user_agent: &str) -> Result<Self, LaunchError> {
        let process = Self::spawn(program, user_agent)?;
        let first_call = process
            .connection
            .call("Browser.setDownloadBehavior", json!({"behavior": "deny"}));
        let error = match timeout(START_TIME, first_call).await {
            Ok(Ok(_)) => return Ok(process),
            Ok(Err(error)) => LaunchError::FirstCall(error),
            Err(_) => LaunchError::Timeout,
        };

        let has_quit = process.connection.is_closed();
        let last_line = process.end().await;
        Err(if has_quit {
            LaunchError::Quit { last_line }
        } else {
            error
        })
    }

    /// Asks Chromium to quit, and kills it if it does not. Returns the last line that it printed.
    pub async fn end(mut self) -> Option<String> {
        self.connection.notify("Browser.close", json!({}));
        let _ = timeout(END_TIME, self.child.wait()).await;
        // This waits for the killed process without blocking the thread, as the drop would.
        if self.child.0.kill().is_ok() {
            let _ = timeout(END_TIME, self.child.wait()).await;
        }
        drop(self.child);
        timeout(END_TIME, self.last_line).await.ok()?.ok()?
    }

    fn spawn(program: &Path, user_agent: &str) -> io::Result<Self> {
        let profile = Profile::create(&program::profile_folder(program))?;
        let spawned = pipes::spawn(program, |command| configure(command, profile.path(), user_agent))?;
        let mut child = KillOnDrop(spawned.child);

        let stderr = child.0.stderr.take();
        let (sender, last_line) = oneshot::channel();
        // The thread ends when the last of Chromium's helper processes does.
        thread::Builder::new().spawn(move || sender.send(read_last_line(stderr)))?;

        let connection = Arc::new(Connection::open(spawned.commands, spawned.answers)?);
        Ok(Self {
            connection,
            child,
            last_line,
            _profile: profile,
        })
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

fn read_last_line(output: Option<ChildStderr>) -> Option<String> {
    let mut last = None;
    for line in BufReader::new(output?).split(b'\n').map_while(Result::ok) {
        if !line.trim_ascii().is_empty() {
            last = Some(String::from_utf8_lossy(line.trim_ascii()).into_owned());
        }
    }
    last
}
