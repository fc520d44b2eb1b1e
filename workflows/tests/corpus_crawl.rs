//! What a corpus keeps of a crawl that goes wrong, and what it lets a crawl do.
#![cfg(feature = "corpus")]

mod common;

use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use common::{Reply, Site, column, leaf, page, request};
use linkweave::Job;
use linkweave::corpus::{AddOptions, Corpus, Id, Status, Urls};
use linkweave::crawl::CrawlRequest;
use linkweave::table::{Input, Table};
use rusqlite::Connection;
use tempfile::TempDir;

struct Study {
    corpus: Corpus,
    job: Job,
    folder: TempDir,
}

impl Study {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { corpus: Corpus::open(&folder.path().join("a.linkweave")).unwrap(), job: Job::new(), folder }
    }

    fn add(&self, url: &str) -> Id {
        self.corpus.add(Urls::Text(url.to_owned()), &AddOptions::default(), &self.job).unwrap().0[0].unwrap()
    }

    fn crawl(&self, request: &CrawlRequest) -> Table {
        let runs = self.corpus.crawl(None, request, &self.job).unwrap();
        self.corpus.wait(Some(&runs), &self.job).unwrap();
        self.corpus.jobs(Some(&runs.jobs())).unwrap()
    }

    fn retry(&self, ids: Option<&[Id]>, request: &CrawlRequest) -> Table {
        let runs = self.corpus.retry(ids, None, request, &self.job).unwrap();
        self.corpus.wait(Some(&runs), &self.job).unwrap();
        self.corpus.jobs(Some(&runs.jobs())).unwrap()
    }

    /// The same whether the corpus has stayed open or is read afresh.
    fn link_targets(&self) -> Vec<String> {
        let targets = |corpus: &Corpus| column(&corpus.links(None, None, &self.job).unwrap(), "target");
        assert_eq!(targets(&self.corpus), targets(&Corpus::open(self.corpus.path()).unwrap()));
        targets(&self.corpus)
    }

    fn sql(&self) -> Connection {
        Connection::open(self.corpus.path()).unwrap()
    }
}

fn listing(path: &str) -> Reply {
    if path == "/" { page("Home", (0..9).map(|number| format!("/{number}"))) } else { leaf("A page.") }
}

const LOGIN: &str = "<form><input type=password></form><a href=/help>Help</a>";

#[test]
fn a_failure_that_may_pass_leaves_a_job_incomplete_until_it_is_retried() {
    let failures: [fn() -> Reply; 5] = [
        || Reply::HangUp,
        || Reply::Status(500),
        || Reply::Html(" ".into()),
        || Reply::Html(LOGIN.into()),
        || Reply::Redirect(302, "/login".into()),
    ];
    for failure in failures {
        let site = Site::new(move |path| if ["/6", "/7", "/8"].contains(&path) { failure() } else { listing(path) });
        let study = Study::new();
        study.add(&site.url);
        let jobs = study.crawl(&request(""));
        assert_eq!(column(&jobs, "status"), ["incomplete"]);
        assert!(column(&jobs, "reason")[0].starts_with("3 pages"));

        site.change(listing);
        site.take_asked();
        let jobs = study.retry(None, &CrawlRequest::default());
        assert_eq!([column(&jobs, "status"), column(&jobs, "pages")], [["finished"], ["10"]]);
        assert_eq!(site.take_asked(), ["/6", "/7", "/8"]);
    }
}

#[test]
fn lasting_failures_leave_a_job_finished() {
    let site = Site::new(|path| match path {
        "/1" => Reply::Status(404),
        "/2" => Reply::Status(403),
        "/3" => Reply::Redirect(302, "/login".into()),
        _ => listing(path),
    });
    let study = Study::new();
    study.add(&site.url);
    assert_eq!(column(&study.crawl(&request("")), "status"), ["finished"]);
}

#[test]
fn a_refresh_keeps_text_and_nothing_uninformative_replaces_links() {
    let answers: [fn() -> Reply; 8] = [
        || Reply::Html(String::new()),
        || Reply::Status(204),
        || {
            Reply::Html(format!(
                "{LOGIN}{}",
                (0..20).map(|n| format!("<a href=//d.example/{n}>Menu</a>")).collect::<String>()
            ))
        },
        || {
            Reply::Html(
                "<script src=app.js></script><noscript><a href=//d.example>Turn on scripts</a></noscript>".into(),
            )
        },
        || Reply::Html("<div id=app>Loading</div><script src=app.js></script>".into()),
        || Reply::Html(LOGIN.into()),
        || Reply::Redirect(301, "/unsupported-browser".into()),
        || Reply::Redirect(302, "/gate".into()),
    ];
    for answer in answers {
        let site = Site::new(|_| page("The dam stays.", ["http://b.example/"]));
        let study = Study::new();
        study.add(&site.url);
        study.crawl(&request(r#""text": true"#));
        site.change(|_| page("The dam goes.", ["http://c.example/"]));
        study.crawl(&request(r#""refresh": true"#));

        site.change(move |path| match path {
            "/" => answer(),
            "/gate" => Reply::Html(LOGIN.into()),
            _ => leaf("Sorry."),
        });
        assert_ne!(column(&study.crawl(&request(r#""refresh": true"#)), "status"), ["finished"]);
        assert_eq!(study.link_targets(), ["http://c.example/"]);
        let texts = column(&study.corpus.pages(None, &study.job).unwrap(), "text");
        assert!(texts.contains(&"The dam goes.\nlink".to_owned()), "{texts:?}");
    }
}

#[test]
fn accounts_sent_to_one_wall_stay_apart_and_those_that_moved_do_not() {
    for (target, content, is_wall) in
        [("/i/flow/login", "", true), ("/gate", LOGIN, true), ("/together", "<p>Ada and Bob write here.</p>", false)]
    {
        let platform = Site::new(move |path| match path {
            "/ada" | "/bob" => Reply::Redirect(302, target.into()),
            _ => Reply::Html(content.into()),
        });
        let accounts = ["/ada", "/bob"].map(|path| format!("{}{path}", platform.url));
        let cited = accounts.clone();
        let blog = Site::new(move |_| page("My friends.", &cited));
        let study = Study::new();
        for url in [&blog.url, &accounts[0], &accounts[1]] {
            study.add(url);
        }
        let reasons = column(&study.crawl(&request("")), "reason");
        let expected = if is_wall { accounts.to_vec() } else { vec![format!("{}{target}", platform.url)] };
        assert_eq!(study.link_targets(), expected);
        assert_eq!(reasons[1].contains("merge("), !is_wall, "{reasons:?}");
    }
}

#[test]
fn session_ids_make_no_new_pages_even_where_the_server_insists_on_them() {
    static SESSIONS: AtomicUsize = AtomicUsize::new(0);
    let site = Site::new(|path| {
        let session = format!(";jsessionid={}", SESSIONS.fetch_add(1, Relaxed));
        match path.contains(';') || path == "/robots.txt" {
            true => page("Text.", ["/", "/news", "/about"].map(|path| format!("{path}{session}"))),
            false => Reply::Redirect(302, format!("{path}{session}")),
        }
    });
    let study = Study::new();
    study.add(&site.url);
    let jobs = study.crawl(&request(r#""depth": 4"#));
    assert_eq!([column(&jobs, "status"), column(&jobs, "pages")], [["finished"], ["3"]]);
    assert_eq!(study.link_targets().len(), 6);
}

#[cfg(target_os = "linux")]
#[test]
fn a_select_that_is_never_finished_holds_up_no_crawl_and_no_edit() {
    let site = Site::new(listing);
    let study = Study::new();
    let id = study.add(&site.url);
    let reader = study.sql();
    let mut statement = reader.prepare("SELECT name FROM sqlite_master").unwrap();
    let mut rows = statement.query([]).unwrap();
    rows.next().unwrap();

    assert_eq!(column(&study.crawl(&request("")), "pages"), ["10"]);
    assert!(study.job.take_warnings().concat().contains("a.linkweave.unsaved"));
    let second = Corpus::open(study.corpus.path()).unwrap();
    second.rename(id, "Renamed", &study.job).unwrap();
    assert_eq!(column(&study.corpus.jobs(None).unwrap(), "name"), ["Renamed"]);
    let visits = |db: &Connection| db.query_row("SELECT count(*) FROM visits", [], |row| row.get::<_, u32>(0)).unwrap();
    assert_eq!(visits(&reader), 0);

    drop(rows);
    second.rename(id, "Again", &study.job).unwrap();
    assert_eq!(column(&study.corpus.jobs(None).unwrap(), "name"), ["Again"]);
    assert_eq!(visits(&reader), 10);
    assert_eq!(reader.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(), "ok");
    assert_eq!(fs::read_dir(study.folder.path()).unwrap().count(), 1);
}

#[test]
fn a_copy_left_by_another_corpus_of_that_name_is_set_aside() {
    let other = Study::new();
    other.add("http://other.example/");
    let study = Study::new();
    study.add("http://own.example/");
    study.add("http://more.example/");
    fs::copy(other.corpus.path(), study.folder.path().join("a.linkweave.unsaved")).unwrap();

    assert!(study.corpus.history().unwrap_err().to_string().contains("a.recovered.linkweave"));
    assert_eq!(study.corpus.history().unwrap().len(), 2);
    let recovered = Corpus::open(&study.folder.path().join("a.recovered.linkweave")).unwrap();
    assert_eq!(recovered.history().unwrap().len(), 1);
}

#[test]
fn a_retry_goes_on_in_its_warc_and_fetches_what_that_lacks() {
    let site = Site::new(|path| if path == "/8" { Reply::HangUp } else { listing(path) });
    let study = Study::new();
    study.add(&site.url);
    let path = study.folder.path().join("a.warc");
    study.crawl(&CrawlRequest { warc: Some(path.clone()), ..request("") });
    let written = fs::read(&path).unwrap();
    fs::write(&path, &written[..written.len() - 10]).unwrap();

    site.change(listing);
    site.take_asked();
    study.retry(None, &CrawlRequest::default());
    assert_eq!(site.take_asked(), ["/7", "/8"]);
    assert_eq!(fs::read_to_string(&path).unwrap().matches("WARC-Type: response").count(), 10);
}

#[test]
fn two_crawls_share_a_warc() {
    let site = Site::new(listing);
    let studies = [Study::new(), Study::new()];
    let path = studies[0].folder.path().join("both.warc");
    std::thread::scope(|scope| {
        for study in &studies {
            study.add(&site.url);
            scope.spawn(|| study.crawl(&CrawlRequest { warc: Some(path.clone()), ..request("") }));
        }
    });
    assert_eq!(fs::read_to_string(&path).unwrap().matches("WARC-Type: response").count(), 20);
}

#[test]
fn neither_an_export_nor_an_altered_file_gives_leave_to_reach_loopback() {
    let site = Site::new(listing);
    let sender = Study::new();
    sender.add(&site.url);
    let export = sender.folder.path().join("entities.csv");
    sender.corpus.export(&export, &[Status::In], &sender.job).unwrap();
    let receiver = Study::new();
    receiver.corpus.import_hyphe(Input::path(&export), None, &receiver.job).unwrap();
    let options = AddOptions { column: Some("START PAGES".into()), ..AddOptions::default() };
    receiver.corpus.add(Urls::Table(Input::path(export)), &options, &receiver.job).unwrap();
    assert!(column(&receiver.crawl(&request("")), "reason")[0].contains("private"));

    let alteration = "UPDATE jobs SET settings = json_set(settings, '$.allow_hosts', json('[\"127.0.0.1\"]'));
        UPDATE history SET settings = '{\"hosts\": [\"127.0.0.1\"], \"seal\": \"00\"}' WHERE undo NOTNULL";
    receiver.sql().execute_batch(alteration).unwrap();
    assert_eq!(column(&receiver.retry(None, &request("")), "status"), ["failed"]);
    assert!(receiver.job.take_warnings().concat().contains("is not used (allow_hosts)"));
    assert!(site.take_asked().is_empty());

    receiver.corpus.add_start_page(1, &site.url, &receiver.job).unwrap();
    assert_eq!(column(&receiver.retry(None, &request("")), "status"), ["finished"]);
}

#[test]
fn the_users_own_leave_holds_for_a_retry() {
    let site = Site::new(|path| match path {
        "/robots.txt" => Reply::Html("User-agent: *\nDisallow: /".into()),
        _ => leaf("Closed to crawlers."),
    });
    let study = Study::new();
    let id = study.add(&site.url);
    study.crawl(&request(r#""robots": false"#));
    study.corpus.undo_jobs(&[1], &study.job).unwrap();
    let runs = study.corpus.retry(None, Some(&[1]), &CrawlRequest::default(), &study.job).unwrap();
    study.corpus.wait(Some(&runs), &study.job).unwrap();
    assert_eq!(column(&study.retry(Some(&[id]), &request("")), "pages"), ["1"]);
    assert_eq!(site.take_asked(), ["/", "/"]);

    study.sql().execute_batch("INSERT INTO prefixes VALUES (1, 1, 'other.example', 0); DELETE FROM visits").unwrap();
    assert_eq!(column(&study.retry(Some(&[id]), &request("")), "status"), ["failed"]);
    assert!(site.take_asked().is_empty());
}

#[test]
fn login_links_and_a_frame_that_stays_empty_leave_a_job_finished_in_the_end() {
    let site = Site::new(|path| match path {
        "/" => page("A wiki.", ["/blank", "/?title=UserLogin&a", "/?title=UserLogin&b", "/?action=edit"]),
        "/blank" => Reply::Html(String::new()),
        _ => Reply::Html(LOGIN.into()),
    });
    let study = Study::new();
    study.add(&site.url);
    assert_eq!(column(&study.crawl(&request("")), "status"), ["incomplete"]);
    assert_eq!(column(&study.retry(None, &request("")), "status"), ["finished"]);
}

#[test]
fn a_page_that_is_sent_home_for_now_keeps_its_links() {
    let site =
        Site::new(|path| if path == "/" { page("Home.", ["/ada"]) } else { page("Ada.", ["http://b.example/"]) });
    let study = Study::new();
    study.add(&site.url);
    study.crawl(&request(""));
    let before = study.link_targets();
    site.change(|path| if path == "/" { page("Home.", ["/ada"]) } else { Reply::Redirect(302, "/".into()) });
    study.crawl(&request(r#""refresh": true"#));
    assert_eq!(study.link_targets(), before);
}

#[test]
fn a_page_stored_with_a_session_id_gives_way_when_it_is_read_again() {
    let site = Site::new(|_| page("Old.", ["http://b.example/"]));
    let study = Study::new();
    study.add(&site.url);
    study.crawl(&request(""));
    study.sql().execute_batch("UPDATE pages SET url = url || ';jsessionid=AB' WHERE id = 0").unwrap();
    assert_eq!(study.link_targets(), ["http://b.example/"]);
    site.change(|_| page("New.", ["http://c.example/"]));
    study.crawl(&request(""));
    assert_eq!(study.link_targets(), ["http://c.example/"]);
}

#[test]
fn a_file_that_a_tool_switched_to_a_write_ahead_log_opens() {
    let study = Study::new();
    study.add("http://a.example/");
    study.corpus.close();
    study.sql().pragma_update(None, "journal_mode", "WAL").unwrap();
    assert_eq!(Corpus::open(study.corpus.path()).unwrap().history().unwrap().len(), 1);
}

#[test]
fn a_notice_in_any_language_does_not_replace_a_full_page() {
    let site = Site::new(|_| page("Home.", (0..12).map(|number| format!("http://b.example/{number}"))));
    let study = Study::new();
    study.add(&site.url);
    study.crawl(&request(""));
    site.change(|_| page("Palvelussa on huoltokatko. Yritä myöhemmin uudelleen.", ["http://status.example/"]));
    assert_eq!(column(&study.crawl(&request(r#""refresh": true"#)), "status"), ["failed"]);
    assert_eq!(study.link_targets().len(), 12);
}
