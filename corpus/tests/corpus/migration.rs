//! Files of format 1. The Python tests open one that a release wrote, and kill an upgrade and fill the disk under one.

use std::fs;

use linkweave_corpus::{Action, Error, JobStatus, LinkFilter, Progress, Source};

use crate::study::{A, B, C, Study, page};

/// A was crawled under a URL with a session id. A second crawl was undone, which deleted page 2 and its visits. Then a
/// check was redirected to C, and A was renamed.
const ROWS: &str = r#"
PRAGMA application_id = 1282103158;
PRAGMA user_version = 1;
INSERT INTO entities VALUES (1, 'Renamed', 'IN', 1, 0, NULL, NULL, 0, 10, 50), (2, 'B.example', 'DISCOVERED', 0, 0, NULL, NULL, 0, 20, 20),
    (7, 'C.example', 'DISCOVERED', 0, 0, NULL, NULL, 0, 45, 45);
INSERT INTO prefixes VALUES (1, 0, 'a.example', 0), (2, 0, 'b.example', 1), (7, 0, 'c.example', 1);
INSERT INTO start_pages VALUES (1, 0, 'http://a.example/');
INSERT INTO history VALUES (1, 20, 'crawl', 'crawled', '{"depth":2,"text":true}', 0, NULL),
    (2, 30, 'crawl', 'crawled', '{"text":false}', 1, NULL), (3, 40, 'undo', 'undid job 2', NULL, 0, NULL),
    (4, 50, 'rename', 'renamed', NULL, 0, '{"entities":[[1,{"name":"A.example","modified":10}]],"rules":{}}');
INSERT INTO jobs VALUES (1, 1, 'finished', 0, '{"depth":2,"text":true}', 20, 21, 1, 1, 0, 0, NULL),
    (2, 1, 'undone', 0, '{"text":false}', 30, 31, 1, 1, 0, 0, NULL);
INSERT INTO pages VALUES (0, 'http://a.example/;jsessionid=AB'), (1, 'http://b.example/'), (3, 'http://c.example/');
INSERT INTO visits VALUES (1, 0, 1, 'page', 200, 0, 1, x'01000000', NULL, 21, 0, NULL);
INSERT INTO contents VALUES (1, 'Home', 'a friend', 'Old words.');
"#;
const OLD_URL: &str = "http://a.example/;jsessionid=AB";

fn of_format_1() -> Study {
    let study = Study::new();
    study
        .sql()
        .execute_batch(&[include_str!("format-1.sql"), ROWS].concat())
        .unwrap();
    study
}

#[test]
fn everything_comes_along() {
    let study = of_format_1();
    let capture = study.page(OLD_URL).capture.unwrap();
    assert_eq!(
        (capture.title.unwrap(), capture.text.unwrap()),
        ("Home".into(), "Old words.".into())
    );
    assert_eq!(
        (capture.source, capture.job, capture.depth),
        (Source::Live, Some(1), Some(0))
    );
    let link = study.corpus.links(&LinkFilter::new()).unwrap().next().unwrap().unwrap();
    assert_eq!(
        (link.target.as_str(), link.text.as_str(), link.place),
        (B, "a friend", None)
    );
    assert_eq!(
        study
            .entities()
            .iter()
            .map(|entity| (entity.id, entity.pages))
            .collect::<Vec<_>>(),
        [(1, 1), (2, 1), (7, 1)]
    );
    let jobs: Vec<_> = study
        .corpus
        .jobs(None)
        .unwrap()
        .iter()
        .map(|job| (job.step, job.status, job.depth))
        .collect();
    assert_eq!(jobs, [(1, JobStatus::Finished, 2), (2, JobStatus::Undone, 1)]);
    let undone: Vec<_> = study
        .corpus
        .history()
        .unwrap()
        .iter()
        .map(|step| step.is_undone)
        .collect();
    assert_eq!(undone, [false, true, false, false]);
}

#[test]
fn its_history_can_still_be_undone() {
    let study = of_format_1();
    assert!(matches!(study.corpus.redo(), Err(Error::NothingToRedo)));
    study.corpus.undo().unwrap();
    assert_eq!(study.entities()[0].name, "A.example");
    assert_eq!(study.corpus.last_step().unwrap().unwrap().action, Action::Crawl);
    study.corpus.undo_last_step().unwrap();
    assert_eq!((study.owner(B), study.owner(C)), (None, Some(7)));
    study.corpus.redo().unwrap();
    study.corpus.redo().unwrap();
    assert_eq!(
        (study.link_targets(), study.entities()[0].name.as_str()),
        (vec![B.to_owned()], "Renamed")
    );
}

#[test]
fn a_page_stored_with_a_session_id_gives_way_when_it_is_read_again() {
    let study = of_format_1();
    study.serve_paths(|_| page("New.", [C]));
    study.crawl();
    assert_eq!(study.link_targets(), [C]);
    assert_eq!(study.page(OLD_URL).capture.unwrap().redirect.unwrap(), A);
}

#[test]
fn an_upgrade_that_fails_leaves_the_file_as_it_was() {
    let study = of_format_1();
    let progress = Progress::new();
    progress.cancel();
    let bytes = fs::read(study.corpus.path()).unwrap();
    assert!(matches!(
        study.corpus.watched_by(&progress).prepare(),
        Err(Error::Interrupted)
    ));
    assert!(fs::read(study.corpus.path()).unwrap() == bytes);

    study
        .sql()
        .execute(
            "INSERT INTO visits VALUES (2, 1, 1, 'page', 200, 0, 0, x'09000000', NULL, 22, 1, NULL)",
            [],
        )
        .unwrap();
    let bytes = fs::read(study.corpus.path()).unwrap();
    assert!(study.corpus.history().unwrap_err().to_string().contains("damaged"));
    assert!(fs::read(study.corpus.path()).unwrap() == bytes);
}
