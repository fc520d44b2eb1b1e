//! Rendering in a real Chromium, with pages from this test's own server.
#![cfg(all(feature = "browser", target_os = "linux"))]

mod live;

use std::fs;
use std::io::Write;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use linkweave_crawl_core::pages::{Capture, Outcome, visible_text};
use linkweave_crawl_core::{Crawler, Options, Rendering, Url};

/// This limit is only there so that a broken test ends.
const PATIENCE: Duration = Duration::from_secs(120);

fn has_chromium() -> bool {
    let Err(error) = Crawler::new(&options(Rendering::Always), &[]) else {
        return true;
    };
    assert!(std::env::var_os("CI").is_none(), "{error}");
    eprintln!("skipped: {error}");
    false
}

fn options(rendering: Rendering) -> Options {
    live::options().browser(rendering).timeout(PATIENCE)
}

/// Serves a page. A request for `/hang` is never answered, and is reported.
fn serve(html: String) -> (Url, mpsc::Receiver<()>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = Url::parse(&format!("http://{}/", listener.local_addr().unwrap())).unwrap();
    let (report, reports) = mpsc::channel();
    std::thread::spawn(move || {
        let mut hanging = Vec::new();
        for mut stream in listener.incoming().flatten() {
            let head = live::read_head(&stream);
            if head[0].contains("/hang") {
                hanging.push(stream);
                report.send(()).unwrap();
            } else {
                write!(
                    stream,
                    "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close\r\n\r\n{html}"
                )
                .unwrap();
            }
        }
    });
    (url, reports)
}

fn crawl(html: &str, options: Options) -> Capture {
    live::crawl(serve(html.to_owned()).0.as_str(), options).remove(0)
}

#[test]
fn a_page_larger_than_a_pipe_is_rendered() {
    if !has_chromium() {
        return;
    }
    let filler = "é ".repeat(500_000);
    let html = format!("<meta charset=utf-8><script>document.title = 'ran'</script><p hidden>{filler}");
    let capture = crawl(&html, options(Rendering::Always));
    let document = capture.document().unwrap();
    assert_eq!(document.title.as_deref(), Some("ran"));
    assert!(document.html.contains(&filler));
}

#[test]
fn shadow_roots_are_read_in_order() {
    if !has_chromium() {
        return;
    }
    let html = "<html lang=en><p>First</p>
        <div id=host><p slot=late>Fourth</p><p>Second</p><p slot=none>Never shown</p></div>
        <div><template shadowrootmode=open><p>Sixth</p></template></div>
        <script>
          const root = host.attachShadow({mode: 'open'});
          root.innerHTML = '<slot></slot><div></div><slot name=late>Loading</slot><a href=/inner>Fifth</a>';
          root.querySelector('div').attachShadow({mode: 'closed'}).innerHTML = '<p>Third</p>';
        </script>";
    let capture = crawl(html, options(Rendering::Always));
    let document = capture.document().unwrap();
    let texts = visible_text(&document.html);
    assert_eq!(texts, ["First", "Second", "Third", "Fourth", "Fifth", "Sixth"]);
    assert_eq!(document.links[0].url.path(), "/inner");
    assert!(document.html.starts_with("<html lang=\"en\"><head>"));
}

#[test]
fn a_browser_that_does_not_start_says_why() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("chromium");
    // Written by another process: a file that this one has had open for writing may be too busy to run.
    let script = "printf '#!/bin/sh\\necho libnss3.so is missing >&2\\n' > \"$0\"; chmod +x \"$0\"";
    let status = Command::new("sh").args(["-c", script]).arg(&program).status().unwrap();
    assert!(status.success());

    let capture = crawl("<p>Text", options(Rendering::Always).chromium(program));
    assert_eq!(capture.outcome(), Outcome::NotRendered);
    assert!(
        capture
            .error()
            .unwrap()
            .contains("Chromium did not start (libnss3.so is missing)")
    );
}

/// The next test runs this one in child processes, which it can kill.
#[test]
#[ignore = "another test runs it"]
fn crawl_in_a_child() {
    let Ok(url) = std::env::var("CHILD_URL") else { return };
    let rendering = if std::env::var_os("CHILD_RENDERS").is_some() {
        Rendering::Always
    } else {
        Rendering::Never
    };
    assert_eq!(live::crawl(&url, options(rendering))[0].outcome(), Outcome::Page);
}

struct KillOnDrop(Child);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn chromium_has_no_port_and_a_killed_crawl_leaves_nothing() {
    if !has_chromium() {
        return;
    }
    // The longer name leaves no room for the path of Chromium's socket.
    for prefix in ["t".to_owned(), "t".repeat(80)] {
        let temp = tempfile::Builder::new().prefix(&prefix).tempdir().unwrap();
        let (url, hanging) = serve("<script src=/hang></script>".to_owned());
        let child = || {
            let mut command = Command::new(std::env::current_exe().unwrap());
            command
                .args(["--ignored", "--exact", "crawl_in_a_child"])
                .stdout(Stdio::null());
            command.env("CHILD_URL", url.as_str()).env("TMPDIR", temp.path());
            command
        };
        let rendering = KillOnDrop(child().env("CHILD_RENDERS", "1").spawn().unwrap());
        hanging.recv_timeout(PATIENCE).unwrap();

        let processes = processes_using(temp.path());
        assert!(processes.len() > 1);
        assert!(processes.iter().all(|process| !listens_on_tcp(process)));
        assert!(
            listens_on_tcp(Path::new("/proc/self")),
            "the check must see this test's own server"
        );

        let profiles = entries(temp.path());
        assert_eq!(profiles.len(), 1, "{profiles:?}");
        assert_eq!(profiles[0].metadata().unwrap().permissions().mode() & 0o777, 0o700);
        assert!(child().status().unwrap().success());
        assert_eq!(entries(temp.path()), profiles, "a running crawl keeps its profile");

        drop(rendering);
        for _ in 0..PATIENCE.as_secs() * 10 {
            if processes_using(temp.path()).is_empty() {
                break;
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        assert!(processes_using(temp.path()).is_empty(), "Chromium outlives the crawl");
        assert_eq!(entries(temp.path()), profiles);
        assert!(child().status().unwrap().success());
        assert!(entries(temp.path()).is_empty());
    }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect()
}

/// Each of Chromium's processes has the profile in its command line.
fn processes_using(folder: &Path) -> Vec<PathBuf> {
    let mut processes = entries(Path::new("/proc"));
    processes.retain(|process| {
        let command_line = fs::read(process.join("cmdline")).unwrap_or_default();
        String::from_utf8_lossy(&command_line).contains(folder.to_str().unwrap())
    });
    processes
}

fn listens_on_tcp(process: &Path) -> bool {
    const LISTEN: &str = "0A";
    let open_files: Vec<_> = entries(&process.join("fd"))
        .iter()
        .filter_map(|fd| fs::read_link(fd).ok())
        .collect();
    for table in ["net/tcp", "net/tcp6"] {
        for line in fs::read_to_string(process.join(table)).unwrap_or_default().lines() {
            let fields: Vec<_> = line.split_whitespace().collect();
            let state = fields[3];
            let inode = fields[9];
            if state == LISTEN && open_files.contains(&PathBuf::from(format!("socket:[{inode}]"))) {
                return true;
            }
        }
    }
    false
}
