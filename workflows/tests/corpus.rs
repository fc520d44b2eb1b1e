//! A corpus beside the rest of the product: its matcher, its exports, and the network. Its own rules are tested in its
//! crate.
#![cfg(feature = "corpus")]

mod common;

use common::{Reply, Site, column, leaf, options, warnings};
use linkweave::corpus::{
    self, AddOptions, Corpus, CrawlJob, EntityFilter, JobChoice, JobStatus, Options, SavedPage, Seed, Status, Urls,
    tables,
};
use linkweave::join::{Entities, EntityOptions};
use linkweave::table::Input;
use linkweave::{Job, WarningKind};
use rusqlite::Connection;
use tempfile::TempDir;

const COPY: &str = "https://web.archive.org/web/2020/https://b.example/news";

fn new_corpus() -> (Corpus, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    (Corpus::open(folder.path().join("a.linkweave")).unwrap(), folder)
}

fn add(corpus: &Corpus, url: &str) {
    corpus.add(&[Seed::new(url).unwrap()]).unwrap();
}

fn crawl(corpus: &Corpus, options: Options) -> CrawlJob {
    let runs = corpus.crawl(None, &options.into()).unwrap();
    corpus.wait(Some(&runs)).unwrap().jobs.remove(0)
}

fn retry(corpus: &Corpus) -> CrawlJob {
    let runs = corpus
        .retry(Some(&JobChoice::new().entities(&[1])), &options().into())
        .unwrap();
    corpus.wait(Some(&runs)).unwrap().jobs.remove(0)
}

/// Checks that a matcher of the corpus's prefixes gives each URL the entity that the corpus does.
fn check_matcher(corpus: &Corpus, urls: &[&str]) {
    let table = tables::entities(&corpus.entities(&EntityFilter::new()).unwrap()).unwrap();
    let ids = column(&table, "id");
    let options = EntityOptions::new()
        .prefix_column("prefixes")
        .given_prefixes(corpus.given_prefixes().unwrap());
    let entities = Entities::read(Input::table("the entities", table), &options, &Job::new()).unwrap();
    for &url in urls {
        let matched = entities.matcher().find(url).map(|row| ids[row].parse().unwrap());
        assert_eq!([matched][..], corpus.entities_of([url]).unwrap(), "{url}");
    }
}

#[test]
fn a_matcher_agrees_with_its_corpus() {
    let (corpus, _folder) = new_corpus();
    let links = [
        COPY,
        "https://archive.org/details/x",
        "https://youtu.be/cut",
        "https://t.me/s",
    ];
    corpus
        .add_pages([SavedPage::html(
            "a.example",
            links.map(|link| format!("<a href='{link}'>link</a>")).concat(),
        )])
        .unwrap();
    for prefix in [
        "github.com/ada",
        "x.com/nasa/status/1",
        "youtube.com/shorts",
        "vk.com/ada",
        "b.example/?old=1",
    ] {
        add(&corpus, prefix);
    }
    // As an older release stored a parameter that is now known as a tracker.
    Connection::open(corpus.path())
        .unwrap()
        .execute("UPDATE prefixes SET prefix = replace(prefix, 'old=', 's_cid=')", [])
        .unwrap();
    let urls = [
        COPY,
        "https://web.archive.org/web/2020/https://unseen.example/",
        "https://youtu.be/abcdefghijk",
        "https://youtube.com/shorts/abcdefghijk",
        "https://ada.github.io/",
        "https://x.com/i/web/status/1",
        "https://vk.com/ada?w=wall-1_2",
        "b.example",
        "b.example/?s_cid=1",
    ];
    check_matcher(&corpus, &urls);
    add(&corpus, "archive.org");
    check_matcher(&corpus, &urls);
}

#[test]
fn neither_an_export_nor_an_altered_file_gives_permission_to_reach_loopback() {
    let site = Site::new(|_| leaf("A page."));
    let job = Job::new();
    let (sender, folder) = new_corpus();
    add(&sender, &site.url);
    let export = folder.path().join("entities.csv");
    corpus::export(&sender, &export, &[Status::In], &job).unwrap();
    let (receiver, _folder) = new_corpus();
    corpus::import_hyphe(&receiver, Input::path(&export), None, &job).unwrap();
    corpus::add(
        &receiver,
        Urls::Table(Input::path(export)),
        &AddOptions::new().column("START PAGES"),
        &job,
    )
    .unwrap();
    assert!(crawl(&receiver, options()).reason.unwrap().contains("private"));

    let alteration = "UPDATE jobs SET settings = json_set(settings, '$.allow_hosts', json('[\"127.0.0.1\"]'));
        UPDATE history SET settings = '{\"hosts\": [\"127.0.0.1\"], \"seal\": \"00\"}' WHERE patch NOTNULL";
    Connection::open(receiver.path())
        .unwrap()
        .execute_batch(alteration)
        .unwrap();
    assert_eq!(retry(&receiver).status, JobStatus::Failed);
    assert!(
        receiver
            .take_warnings()
            .iter()
            .any(|warning| matches!(warning, corpus::Warning::PermissionDropped(_)))
    );
    assert!(site.take_asked().is_empty());

    receiver.add_start_page(1, &site.url).unwrap();
    receiver.undo().unwrap();
    assert_eq!(retry(&receiver).status, JobStatus::Failed);
    receiver.redo().unwrap();
    assert_eq!(retry(&receiver).status, JobStatus::Finished);
}

#[test]
fn the_users_own_permission_holds_for_a_retry_until_the_entity_gains_a_host() {
    let site = Site::new(|path| match path {
        "/robots.txt" => Reply::Html("User-agent: *\nDisallow: /".into()),
        _ => Reply::Status(500),
    });
    let (corpus, _folder) = new_corpus();
    add(&corpus, &site.url);
    crawl(&corpus, options().robots(false));
    retry(&corpus);
    assert_eq!(site.take_asked(), ["/", "/"]);

    corpus.add_prefix(1, "other.example").unwrap();
    assert!(retry(&corpus).reason.unwrap().contains("robots.txt"));
    assert!(site.take_asked().is_empty());
}

#[test]
fn a_table_of_codes_with_its_own_numbers_tags_no_wrong_entity() {
    let folder = tempfile::tempdir().unwrap();
    let corpus = Corpus::open(folder.path().join("a.linkweave")).unwrap();
    let job = Job::new();
    corpus::add(
        &corpus,
        Urls::Text("http://a.example http://b.example".into()),
        &AddOptions::new(),
        &job,
    )
    .unwrap();
    let load = |text: &str, options: corpus::CodeOptions| {
        let path = folder.path().join("codes.csv");
        std::fs::write(&path, text).unwrap();
        corpus::set_tags(&corpus, Input::path(path), &options, &job).map(|change| change.entities)
    };
    let usual = corpus::CodeOptions::new;
    for text in [
        "ID,URL,Side\n1,b.example,x\n",
        "ID,Site,Side\n1,c.example,x\n",
        "id,Name,Side\n1,B.example,x\n",
        "id,name,Side\n1,The B (daily),x\n",
    ] {
        let error = load(text, usual()).unwrap_err().to_string();
        assert!(error.contains(r#"line 2: the id 1 is that of "A.example""#), "{error}");
    }
    assert!(corpus.categories().unwrap().is_empty());
    assert_eq!(
        load("id,name,Side\n1,An older name,x\n2,b.EXAMPLE,\n", usual()).unwrap(),
        1
    );
    load("ID,URL,Side\n1,b.example,x\n", usual().id_column("ID")).unwrap();
    assert!(warnings(&job).contains("the ids were followed"));
    assert_eq!(
        load("ID,URL,Side\n1,b.example,y\n", usual().id_column("URL")).unwrap(),
        1
    );

    corpus.rename(2, "Deux Rives").unwrap();
    let by_name = "Nom,Side\nDeux Rives,z\nPersonne,z\n";
    assert!(load(by_name, usual().id_column("Nom")).is_err());
    assert_eq!(load(by_name, usual().id_column("Nom").skip_unknown(true)).unwrap(), 1);
    assert!(warnings(&job).contains("Personne"));
    let entities = corpus.entities(&corpus::EntityFilter::new()).unwrap().entities;
    assert_eq!(
        [&entities[0].categories["Side"], &entities[1].categories["Side"]],
        ["x", "z"]
    );

    corpus.merge(&[2], 1).unwrap();
    assert_eq!(
        load("id,Side\n2,merged\n9,nobody\n", usual().skip_unknown(true)).unwrap(),
        1
    );
}

#[test]
fn a_corpus_warning_keeps_its_kind_in_a_job() {
    let (corpus, _folder) = new_corpus();
    add(&corpus, "a.example");
    let job = Job::new();
    corpus::watch(&corpus, &job, |corpus| {
        Ok(corpus.graph(&corpus::GraphFilter::new().statuses(&Status::ALL))?)
    })
    .unwrap();
    let warnings = job.take_warnings();
    assert!(
        matches!(warnings[0].kind(), WarningKind::Corpus(corpus::Warning::NotCrawled(_))),
        "{warnings:?}"
    );
}
