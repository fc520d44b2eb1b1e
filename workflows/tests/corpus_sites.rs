//! A corpus and the table of sites: copies, login links, and files made under an older table.
#![cfg(feature = "corpus")]

mod common;

use std::path::PathBuf;

use common::column;
use linkweave::Job;
use linkweave::corpus::{AddOptions, Corpus, Filter, Id, Markup, Status, Urls};
use linkweave::join::{Entities, EntityOptions};
use linkweave::table::Input;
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

    /// Checks that a matcher of the corpus's prefixes gives each URL the entity that the corpus does.
    fn check_matcher(&self, urls: &[&str]) {
        let filter = Filter { statuses: Status::ALL.to_vec(), ..Filter::default() };
        let table = self.corpus.entities(&filter).unwrap().table;
        let ids = column(&table, "id");
        let options = EntityOptions {
            prefix_column: Some("prefixes".into()),
            given_prefixes: Some(self.corpus.given_prefixes().unwrap()),
            ..EntityOptions::default()
        };
        let entities = Entities::read(Input::table("the entities", table), &options, &self.job).unwrap();
        for url in urls {
            let matched = entities.matcher().find(url).map(|row| ids[row].parse().unwrap());
            assert_eq!(matched, self.owner(url), "{url}");
        }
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
    let mut prefixes = Study::new(&links).listed("prefixes");
    // An actor's name does not say that a blog host's own site leaves out its blogs.
    for prefix in &mut prefixes {
        *prefix = prefix.replace("only:", "");
    }
    assert_eq!(prefixes, actors);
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
fn a_matcher_agrees_with_its_corpus() {
    let study = Study::new(&[COPY, "https://archive.org/details/x", "https://youtu.be/cut", "https://t.me/s"]);
    for prefix in ["github.com/ada", "x.com/nasa/status/1", "youtube.com/shorts", "vk.com/ada"] {
        study.add(prefix);
    }
    let urls = [
        COPY,
        "https://web.archive.org/web/2020/https://unseen.example/",
        "https://youtu.be/abcdefghijk",
        "https://youtube.com/shorts/abcdefghijk",
        "https://ada.github.io/",
        "https://x.com/i/web/status/1",
        "https://vk.com/ada?w=wall-1_2",
    ];
    assert_eq!(study.owner(COPY), study.owner("b.example"));
    study.check_matcher(&urls);
    let archive = study.add("archive.org");
    assert_eq!(study.owner(COPY), Some(archive));
    study.check_matcher(&urls);
}

#[test]
fn a_stored_prefix_never_widens() {
    let mut study =
        Study::new(&["https://b.example/?old=1", "https://b.example/news", "https://c.example/?next=/nasa"]);
    let site = study.add("b.example");
    let page = study.add("b.example/?old=1");
    let login = study.add("c.example/?next=/nasa");
    let wrapper = study.add("d.example/?url=https://e.example/");
    study.respell(&[("old=", "s_cid="), ("c.example/", "instagram.com/accounts/login"), ("d.example", "exit.sc")]);
    let Study { corpus, job, .. } = &study;
    let pages = |id| column(&corpus.pages(Some(&[id]), job).unwrap(), "url");
    assert_eq!(pages(site), ["https://b.example/news"]);
    assert_eq!(pages(page), ["https://b.example/?s_cid=1"]);
    assert_eq!(pages(login), ["https://instagram.com/accounts/login?next=/nasa"]);
    assert_ne!(study.owner("instagram.com/nasa"), Some(login));
    assert_ne!(study.owner("e.example/a"), Some(wrapper));
    assert_eq!(study.advice(), "");
    study.check_matcher(&["b.example", "b.example/?s_cid=1", "instagram.com/nasa", "e.example/a"]);

    corpus.remove_prefix("b.example/?s_cid=1", job).unwrap();
    assert_eq!(pages(site).len(), 2);
}

#[test]
fn a_discovered_page_loses_a_tracker_that_is_now_known() {
    let mut study = Study::new(&["https://b.example/news?old=1", "https://b.example/news"]);
    study.corpus.set_rule("b.example", Some(linkweave::lru::Boundary::Page), &study.job).unwrap();
    study.respell(&[("old=", "s_cid=")]);
    assert_eq!(study.listed("prefixes"), ["[a.example]", "[b.example/news]"]);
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
