//! Finding, starting and ending Chromium.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use serde_json::json;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::connection::Connection;

const NAMES: &[&str] = &[
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
];

const FLAGS: &[&str] = &[
    "--headless",
    "--remote-debugging-port=0",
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

pub(super) fn find(setting: Option<&Path>) -> Result<PathBuf, String> {
    match setting.map(PathBuf::from).or_else(|| std::env::var_os("LINKWEAVE_CHROMIUM").map(PathBuf::from)) {
        Some(program) => {
            which::which(&program).map_err(|_| format!("Chromium is not at {}: {HOW_TO_GET}", program.display()))
        }
        None => NAMES
            .iter()
            .find_map(|name| which::which(name).ok())
            .ok_or_else(|| format!("Chromium was not found: {HOW_TO_GET}")),
    }
}

const HOW_TO_GET: &str = "install it (`apt install chromium`, `brew install chromium`, or Google Chrome), \
                          and put it on PATH or its path in LINKWEAVE_CHROMIUM";

pub(super) struct Process {
    child: Child,
    /// Ends when Chromium's last helper has, since they all share its standard error.
    output: JoinHandle<()>,
    _profile: TempDir,
}

impl Process {
    pub async fn launch(program: &Path, user_agent: &str) -> Result<(Self, Connection), String> {
        let profile =
            tempfile::Builder::new().prefix("linkweave-chromium-").tempdir().map_err(|error| error.to_string())?;
        let mut command = command(program, profile.path());
        command
            .args(FLAGS)
            .arg(format!("--user-agent={user_agent}"))
            .arg(format!("--user-data-dir={}", profile.path().display()));
        command.env("XDG_CONFIG_HOME", profile.path()).env("XDG_CACHE_HOME", profile.path());
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).kill_on_drop(true);
        let mut child = command.spawn().map_err(|error| error.to_string())?;
        let mut lines = BufReader::new(child.stderr.take().ok_or("it has no output")?).lines();
        let endpoint = async {
            let mut last = "it said nothing".to_owned();
            while let Ok(Some(line)) = lines.next_line().await {
                match line.split_once("DevTools listening on ") {
                    Some((_, endpoint)) => return Ok(endpoint.trim().to_owned()),
                    None => last = line,
                }
            }
            Err(last)
        };
        let endpoint = timeout(START_TIME, endpoint).await.map_err(|_| "it took too long")??;
        let output =
            tokio::spawn(async move { drop(tokio::io::copy(&mut lines.into_inner(), &mut tokio::io::sink()).await) });
        let connection = Connection::open(&endpoint).await?;
        connection.call(None, "Browser.setDownloadBehavior", json!({"behavior": "deny"})).await?;
        Ok((Self { child, output, _profile: profile }, connection))
    }

    pub async fn end(mut self, connection: &Connection) {
        connection.tell(None, "Browser.close", json!({}));
        if timeout(END_TIME, self.child.wait()).await.is_err() {
            let _ = self.child.kill().await;
        }
        let _ = timeout(END_TIME, self.output).await;
    }
}

/// Chromium quits when its debugging pipe closes. Giving it one that we never write to, on the descriptors that it
/// expects, ties its life to this process's, even if that is killed.
#[cfg(unix)]
fn command(program: &Path, profile: &Path) -> Command {
    use std::os::unix::fs::MetadataExt;

    let mut command = Command::new("sh");
    command.args(["-c", r#"exec "$0" "$@" 3<&0 4>/dev/null </dev/null"#]).arg(program).arg("--remote-debugging-pipe");
    // Ctrl-C at a terminal is for us to handle.
    command.process_group(0);
    // Chromium will not start its sandbox as root, who would own the folder just made.
    if profile.metadata().is_ok_and(|about| about.uid() == 0) {
        command.arg("--no-sandbox");
    }
    command
}

#[cfg(not(unix))]
fn command(program: &Path, _: &Path) -> Command {
    Command::new(program)
}
