//! A corpus and the table of sites: copies, login links, and files made under an older table.
#![cfg(feature = "corpus")]

mod common;

use std::path::PathBuf;

use common::column;
use linkweave::Job;
use linkweave::corpus::{AddOptions, Corpus, Filter, Id, Markup, Status, Urls};
use rusqlite::Connection;
use tempfile::TempDir;

const COPY: &str = "https://web.archive.org/web/2020/https://b.example/news";

struct Study {
    corpus: Corpus,
    job: Job,
    path: PathBuf,
    _folder: TempDir,
}

impl Study {
    /// With one page, which has these links.
    fn new(links: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.linkweave");
        let study = Self { corpus: Corpus::open(&path).unwrap(), job: Job::new(), path, _folder: folder };
        let html: String = links.iter().map(|link| format!("<a href='{link}'>link</a>")).collect();
        study.corpus.add_pages([("https://a.example/".to_owned(), Markup::Text(html))], &study.job).unwrap();
        study
    }

    fn add(&self, url: &str) -> Id {
        self.corpus.add(Urls::Text(url.to_owned()), &AddOptions::default(), &self.job).unwrap().0[0].unwrap()
    }

    fn owner(&self, url: &str) -> Option<Id> {
        self.corpus.entities_of([url]).unwrap()[0]
    }

    /// Makes the file what an older release would have written, by replacing texts in its prefixes and pages.
    fn respell(&mut self, replacements: &[(&str, &str)]) {
        self.corpus.close();
        let db = Connection::open(&self.path).unwrap();
        for replacement in replacements {
            db.execute("UPDATE prefixes SET prefix = replace(prefix, ?, ?)", *replacement).unwrap();
            db.execute("UPDATE pages SET url = replace(url, ?, ?)", *replacement).unwrap();
        }
        self.corpus = Corpus::open(&self.path).unwrap();
    }

    fn listed(&self, name: &str) -> Vec<String> {
        let filter = Filter { statuses: Status::ALL.to_vec(), ..Filter::default() };
        let mut cells = column(&self.corpus.entities(&filter).unwrap().table, name);
        cells.sort();
        cells
    }

    fn advice(&self) -> String {
        let job = Job::new();
        self.corpus.warn_of_shared_prefixes(&job);
        job.take_warnings().concat()
    }
}

#[test]
fn a_corpus_discovers_actors() {
    let links = [
        COPY,
        "https://open.substack.com/pub/ada/p/x",
        "https://www.instagram.com/accounts/login/?next=/nasa/",
        "https://social.example/@Ada@home.example/1",
        "https://www.tumblr.com/about",
        "https://youtu.be/abcdefghijk",
    ];
    let mut actors: Vec<_> = links.iter().map(|link| format!("[{}]", linkweave::lru::actor(link).unwrap())).collect();
    actors.push("[a.example]".into());
    actors.sort();
    assert_eq!(Study::new(&links).listed("prefixes"), actors);
}

#[test]
fn a_copy_counts_for_the_original_until_its_host_is_given() {
    let study = Study::new(&[COPY, "https://archive.org/details/x"]);
    let original = study.add("b.example/news");
    assert_eq!(study.owner(COPY), Some(original));
    assert!(study.corpus.add_start_page(original, COPY, &study.job).is_err());
    let archive = study.add("web.archive.org");
    assert_eq!(study.owner(COPY), Some(archive));
    assert_eq!(column(&study.corpus.pages(Some(&[archive]), &study.job).unwrap(), "url"), [COPY]);
    study.corpus.undo(&study.job).unwrap();
    assert_eq!(column(&study.corpus.pages(Some(&[original]), &study.job).unwrap(), "url"), [COPY]);
}

#[test]
fn two_edited_entities_with_one_prefix_both_stay() {
    let mut study = Study::new(&["https://old.example/nasa/posts/1"]);
    let old = study.add("old.example/nasa");
    let plain = study.add("facebook.com/nasa");
    study.corpus.tag(&[old], &["space".into()], None, &study.job).unwrap();
    study.respell(&[("old.example", "fb.com")]);
    let Study { corpus, job, .. } = &study;
    let merge = format!("merge({old}, into={plain})");
    assert!(study.advice().contains(&merge), "{}", study.advice());

    // An edit of either takes nothing from the other.
    corpus.add_prefix(old, "c.example", job).unwrap();
    corpus.add_prefix(plain, "d.example", job).unwrap();
    assert_eq!(study.listed("prefixes"), ["[a.example]", "[facebook.com/nasa, d.example]", "[fb.com/nasa, c.example]"]);
    assert_eq!(study.owner("fb.com/nasa"), Some(plain));
    corpus.remove_prefix("facebook.com/nasa", job).unwrap();
    assert_eq!(study.owner("facebook.com/nasa"), Some(old));
    corpus.undo(job).unwrap();

    corpus.merge(&[old], plain, job).unwrap();
    assert_eq!(study.advice(), "");
    study.respell(&[]);
    study.corpus.undo(&study.job).unwrap();
    assert!(study.advice().contains(&merge));
    assert_eq!(study.owner("fb.com/nasa"), Some(plain));
    assert_eq!(study.listed("tags"), ["[]", "[]", "[space]"]);
}

#[test]
fn discoveries_follow_the_present_table_and_reading_changes_no_file() {
    let links =
        ["https://one.example/pub/ada", "https://one.example/pub/bob", "https://two.example/", "http://fb.com/"];
    let mut study = Study::new(&links);
    study.respell(&[("one.example", "open.substack.com"), ("two.example", "fb.com")]);
    let bytes = std::fs::read(&study.path).unwrap();
    let expected = ["[a.example]", "[ada.substack.com]", "[bob.substack.com]", "[facebook.com]"];
    assert_eq!(study.listed("prefixes"), expected);
    assert_eq!((study.advice(), std::fs::read(&study.path).unwrap()), (String::new(), bytes));

    let ada = study.owner("ada.substack.com").unwrap();
    assert!(study.corpus.rename(999, "Nobody", &study.job).is_err());
    study.corpus.rename(ada, "Ada", &study.job).unwrap();
    study.corpus.undo(&study.job).unwrap();
    study.respell(&[]);
    assert_eq!(study.listed("prefixes"), expected);
    assert_eq!(study.owner("ada.substack.com"), Some(ada));
}

#[test]
fn a_copy_or_a_login_that_an_older_crawl_read_lends_no_links() {
    let login = "https://www.instagram.com/accounts/login/?next=/nasa/";
    for (url, host) in [(COPY, "[archive.org]"), (login, "[instagram.com]")] {
        let mut study = Study::new(&["https://c.example/"]);
        study.corpus.close();
        Connection::open(&study.path).unwrap().execute("UPDATE visits SET job = 1, entry = NULL", []).unwrap();
        study.respell(&[("https://a.example/", url)]);
        let prefixes = study.listed("prefixes");
        assert!(prefixes.contains(&host.to_owned()), "{prefixes:?}");
        assert!(!prefixes.iter().any(|prefix| prefix.contains("nasa") || prefix.contains("b.example")), "{prefixes:?}");
    }
}
