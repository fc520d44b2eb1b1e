//! Finding Chromium, Chrome or Edge, and saying how to get one.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use crate::error::BrowserError;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Platform {
    /// Linux, and the other Unix systems.
    Linux,
    MacOs,
    Windows,
}

const PLATFORM: Platform = if cfg!(windows) {
    Platform::Windows
} else if cfg!(target_os = "macos") {
    Platform::MacOs
} else {
    Platform::Linux
};

/// The names to look for on `PATH`, on every platform.
const NAMES: &[&str] = &[
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
];
const LINUX_PLACES: &[&str] = &[
    "/snap/bin/chromium",
    "/opt/google/chrome/chrome",
    "microsoft-edge",
    "microsoft-edge-stable",
    "/opt/microsoft/msedge/msedge",
];
/// A launcher script is smaller than this.
const MAX_SCRIPT_BYTES: u64 = 64 * 1024;

/// Finds the program: the one that the user gave, or else the one in `LINKWEAVE_CHROMIUM`, or else one that is
/// installed.
pub(super) fn find(given: Option<&Path>) -> Result<PathBuf, BrowserError> {
    let from_environment = env::var_os("LINKWEAVE_CHROMIUM")
        .filter(|path| !path.is_empty())
        .map(PathBuf::from);
    if let Some(path) = given.or(from_environment.as_deref()) {
        return locate(path).ok_or_else(|| BrowserError::WrongPath {
            path: path.to_owned(),
            advice: advice_here(),
        });
    }

    let candidates = candidates(PLATFORM, |name| env::var(name).ok());
    let found = candidates.iter().find_map(|candidate| locate(Path::new(candidate)));
    found.ok_or_else(|| BrowserError::NotFound { advice: advice_here() })
}

/// The path is absolute, since the browser may be started in another folder.
fn locate(program: &Path) -> Option<PathBuf> {
    std::path::absolute(which::which(program).ok()?).ok()
}

/// Names to look for on `PATH`, and paths, in order of preference. `variable` reads the environment.
fn candidates(platform: Platform, variable: impl Fn(&str) -> Option<String>) -> Vec<String> {
    let variable = |name: &str| variable(name).filter(|value| !value.is_empty());
    let mut candidates: Vec<String> = NAMES.iter().map(|&name| name.to_owned()).collect();
    match platform {
        Platform::Linux => candidates.extend(LINUX_PLACES.iter().map(|&place| place.to_owned())),
        Platform::MacOs => candidates.extend(macos_places(variable("HOME"))),
        Platform::Windows => candidates.extend(windows_places(variable)),
    }
    candidates
}

fn macos_places(home: Option<String>) -> Vec<String> {
    let mut folders = vec!["/Applications".to_owned()];
    if let Some(home) = home {
        folders.push(format!("{home}/Applications"));
    }

    let mut places = Vec::new();
    for name in ["Google Chrome", "Chromium", "Microsoft Edge"] {
        for folder in &folders {
            places.push(format!("{folder}/{name}.app/Contents/MacOS/{name}"));
        }
    }
    places
}

fn windows_places(variable: impl Fn(&str) -> Option<String>) -> Vec<String> {
    // For a 32-bit process, only `ProgramW6432` names the 64-bit folder.
    let programs = variable("ProgramW6432").or_else(|| variable("ProgramFiles"));
    let mut folders = vec![
        programs.unwrap_or_else(|| r"C:\Program Files".to_owned()),
        variable("ProgramFiles(x86)").unwrap_or_else(|| r"C:\Program Files (x86)".to_owned()),
    ];
    folders.extend(variable("LOCALAPPDATA"));

    let mut places = Vec::new();
    for (product, name) in [
        (r"Google\Chrome", "chrome"),
        ("Chromium", "chrome"),
        (r"Microsoft\Edge", "msedge"),
    ] {
        for folder in &folders {
            places.push(format!(r"{folder}\{product}\Application\{name}.exe"));
        }
    }
    places.push("msedge".to_owned());
    places
}

fn advice_here() -> &'static str {
    advice(PLATFORM, &fs::read_to_string("/etc/os-release").unwrap_or_default())
}

/// How to install a browser. `os_release` is the text of `/etc/os-release`.
fn advice(platform: Platform, os_release: &str) -> &'static str {
    match platform {
        // Homebrew has disabled its cask `chromium`, which macOS refuses to open.
        Platform::MacOs => "install Google Chrome with `brew install --cask google-chrome`",
        Platform::Windows => "install Google Chrome with `winget install Google.Chrome`",
        Platform::Linux => linux_advice(os_release),
    }
}

fn linux_advice(os_release: &str) -> &'static str {
    // The system's own name comes first, then those of the systems that it is like.
    for key in ["ID=", "ID_LIKE="] {
        let names = os_release
            .lines()
            .find_map(|line| line.strip_prefix(key))
            .unwrap_or_default();
        for name in names.trim_matches(['"', '\'']).split(' ') {
            match name {
                // Ubuntu has Chromium only as a snap. Mint is like Ubuntu, but has a package.
                "ubuntu" => return "install it with `sudo snap install chromium`",
                "debian" | "linuxmint" => return "install it with `sudo apt install chromium`",
                "fedora" if key == "ID=" => return "install it with `sudo dnf install chromium`",
                "arch" => return "install it with `sudo pacman -S chromium`",
                _ => {}
            }
        }
    }
    "install your system's package `chromium`"
}

/// The folder in which to make this program's profile.
/// A snap has its own `/tmp`, where we could not remove the profile.
pub(super) fn profile_folder(program: &Path) -> PathBuf {
    if is_snap(program)
        && let Some(folder) = snap_folder()
        && fs::create_dir_all(&folder).is_ok()
    {
        return folder;
    }
    env::temp_dir()
}

/// A folder that both we and Chromium's snap can write to.
pub(super) fn snap_folder() -> Option<PathBuf> {
    if PLATFORM != Platform::Linux {
        return None;
    }
    let home = env::home_dir().filter(|home| home.is_absolute())?;
    Some(home.join("snap/chromium/common"))
}

/// A snap's command is a link to `snap`. Ubuntu's `chromium-browser` is a script that runs that command.
fn is_snap(program: &Path) -> bool {
    let is_link = program.canonicalize().is_ok_and(|target| target.ends_with("snap"));
    let is_small = program
        .metadata()
        .is_ok_and(|metadata| metadata.len() < MAX_SCRIPT_BYTES);
    is_link || (is_small && fs::read_to_string(program).is_ok_and(|script| script.contains("/snap/bin/chromium")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_platform_has_its_own_places() {
        let variable = |name: &str| match name {
            "HOME" => Some("/Users/ada".to_owned()),
            "ProgramFiles" => Some(r"D:\Programs".to_owned()),
            "LOCALAPPDATA" => Some(r"C:\Users\ada\AppData\Local".to_owned()),
            _ => None,
        };
        let cases = [
            (Platform::Linux, "microsoft-edge"),
            (Platform::Linux, "/snap/bin/chromium"),
            (
                Platform::MacOs,
                "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
            ),
            (
                Platform::MacOs,
                "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
            ),
            (
                Platform::MacOs,
                "/Users/ada/Applications/Chromium.app/Contents/MacOS/Chromium",
            ),
            (Platform::Windows, r"D:\Programs\Google\Chrome\Application\chrome.exe"),
            (
                Platform::Windows,
                r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
            ),
            (
                Platform::Windows,
                r"C:\Users\ada\AppData\Local\Chromium\Application\chrome.exe",
            ),
        ];
        for platform in [Platform::Linux, Platform::MacOs, Platform::Windows] {
            let found = candidates(platform, variable);
            assert_eq!(found[0], "chromium");
            for (its_platform, place) in cases {
                assert_eq!(
                    found.iter().any(|candidate| candidate == place),
                    platform == its_platform,
                    "{place}"
                );
            }
        }
    }

    #[test]
    fn an_empty_variable_names_no_folder() {
        for platform in [Platform::MacOs, Platform::Windows] {
            assert_eq!(
                candidates(platform, |_| Some(String::new())),
                candidates(platform, |_| None)
            );
        }
    }

    #[test]
    fn advice_is_for_the_users_system() {
        let cases = [
            (Platform::MacOs, "", "brew install --cask google-chrome"),
            (Platform::Windows, "", "winget install Google.Chrome"),
            (Platform::Linux, "VERSION_ID=\"12\"\nID=debian", "apt install chromium"),
            (Platform::Linux, "ID_LIKE=debian\nID=ubuntu", "snap install chromium"),
            (
                Platform::Linux,
                "ID=linuxmint\nID_LIKE=\"ubuntu debian\"",
                "apt install chromium",
            ),
            (Platform::Linux, "ID=manjaro\nID_LIKE=arch", "pacman -S chromium"),
            (Platform::Linux, "ID=fedora", "dnf install chromium"),
            (Platform::Linux, "", "package `chromium`"),
        ];
        for (platform, os_release, command) in cases {
            assert!(advice(platform, os_release).contains(command), "{os_release}");
        }
    }

    #[cfg(unix)]
    #[test]
    fn a_snap_is_known_by_its_link_or_its_script() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        fs::write(path("snap"), "").unwrap();
        std::os::unix::fs::symlink(path("snap"), path("linked")).unwrap();
        fs::write(path("ubuntu"), "#!/bin/sh\nexec /snap/bin/chromium \"$@\"").unwrap();
        fs::write(path("debian"), "#!/bin/sh\nexec /usr/lib/chromium/chromium \"$@\"").unwrap();
        assert_eq!(
            ["linked", "ubuntu", "debian"].map(|name| is_snap(&path(name))),
            [true, true, false]
        );
    }
}
