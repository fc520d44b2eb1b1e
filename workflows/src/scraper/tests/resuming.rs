//! Scrapes and fills that are interrupted.

use std::fs;

use linkweave_crawl_core::Options;

use super::keeping::random_study;
use super::study::{Study, column, options};
use super::web::{Answer, page};
use crate::{Error, Job};

#[test]
fn a_scrape_that_is_taken_up_again_keeps_the_same_pages() {
    let options = options(Options::new().depth(3).max_pages(Some(12)));
    for seed in 0..20 {
        let whole = column(&random_study(seed).scrape_with(&options).unwrap(), "url");
        let mut study = random_study(seed);
        study.web.stop_after = Some(1 + seed as usize % 3);
        assert!(matches!(study.scrape_with(&options), Err(Error::Interrupted)));
        study.web.stop_after = None;
        study.job = Job::new();
        assert_eq!(column(&study.scrape_with(&options).unwrap(), "url"), whole, "{seed}");
    }
}

#[test]
fn an_earlier_release_s_journal_is_read_and_only_its_failures_are_asked_again() {
    let study = Study::new(
        &["/seed"],
        [("/busy", page("Later spam.", &[])), ("/new", page("New spam.", &[]))],
    );
    fs::create_dir_all(study.path("data/records")).unwrap();
    let journal = include_str!("unfinished.jsonl").replace("\r\n", "\n");
    fs::write(study.path("data/records/unfinished.jsonl"), journal).unwrap();
    assert_eq!(study.scrape(), ["/seed", "/1", "/busy", "/new"]);
    assert_eq!(study.web.take_asked(), ["/busy", "/new"]);
    assert_eq!(study.warnings(), "");
}

#[test]
fn an_interrupted_fill_uses_what_it_has() {
    let mut study = Study::new(
        &["/1", "/2"],
        [("/1", Answer::Status(500)), ("/2", Answer::Status(500))],
    );
    study.scrape();
    study.web.take_asked();
    study.web.set([("/1", page("Spam.", &[])), ("/2", page("Spam.", &[]))]);
    study.web.stop_after = Some(1);
    assert_eq!(
        study.fill(),
        "1 of 2 pages improved; 1 passage added and 0 removed; interrupted"
    );
}
