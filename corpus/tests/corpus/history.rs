//! Undo and redo.

use linkweave_corpus::{Action, Error, JobChoice, JobStatus, Options, Status};

use crate::study::{A, B, C, Reply, Study, leaf, page};

fn small_web() -> Study {
    let study = Study::new();
    study.serve(|url| match url.as_str() {
        A => page("A", ["/1", B]),
        B => page("B", [C]),
        _ => leaf(),
    });
    study.add(A);
    study
}

fn job_statuses(study: &Study) -> Vec<JobStatus> {
    let jobs = study.corpus.jobs(None).unwrap();
    jobs.iter().map(|job| job.status).collect()
}

#[test]
fn an_undone_crawl_is_hidden_and_comes_back_whole_with_no_request() {
    let study = small_web();
    let empty = study.entities();
    study.crawl();
    study.crawl_with(Some(&[study.owner(B).unwrap()]), &study.usual());
    let whole = (study.entities(), study.link_targets(), study.corpus.jobs(None).unwrap());
    study.take_asked();

    for _ in 0..2 {
        assert_eq!(study.corpus.last_step().unwrap().unwrap().action, Action::Crawl);
        study.corpus.undo_last_step().unwrap();
    }
    assert_eq!(study.entities(), empty);
    assert!(study.corpus.captures(A).unwrap().is_empty());
    assert_eq!(study.corpus.last_step().unwrap().unwrap().action, Action::Add);
    let other = study.reopened();
    other.redo().unwrap();
    other.redo().unwrap();
    assert_eq!(
        (study.entities(), study.link_targets(), study.corpus.jobs(None).unwrap()),
        whole
    );
    assert!(matches!(study.corpus.redo(), Err(Error::NothingToRedo)));
    assert!(study.take_asked().is_empty());
}

#[test]
fn the_last_step_is_the_one_that_was_done_or_redone_last() {
    let study = small_web();
    let crawl = study.crawl()[0].step;
    let tag = study.corpus.tag(&[1], &["seen"], None).unwrap().step;
    let last = || study.corpus.last_step().unwrap().unwrap().id;
    assert_eq!(last(), tag);
    study.corpus.undo_step(crawl).unwrap();
    study.corpus.rename(1, "Renamed").unwrap();
    study.corpus.redo().unwrap();
    assert_eq!(last(), crawl);
    assert!(
        study
            .corpus
            .undo_step(tag)
            .unwrap_err()
            .to_string()
            .contains("edits are undone from the last")
    );
    assert!(matches!(study.corpus.undo_step(99), Err(Error::NoStep(99))));
}

#[test]
fn a_redo_never_overwrites_a_later_edit() {
    let study = small_web();
    study.add(B);
    let first = study.corpus.tag(&[1], &["old"], None).unwrap().step;
    study.corpus.undo().unwrap();
    study.corpus.tag(&[1], &["new"], None).unwrap();
    assert!(
        study
            .corpus
            .redo()
            .unwrap_err()
            .to_string()
            .contains("has changed since")
    );
    study.corpus.undo().unwrap();
    study.corpus.rename(2, "Apart").unwrap();
    study.corpus.redo_step(first).unwrap();
    assert_eq!(study.entities()[0].tags, ["old"]);

    let added = study.corpus.add_prefix(1, C).unwrap().step;
    study.corpus.undo().unwrap();
    study.add(C);
    assert!(
        study
            .corpus
            .redo_step(added)
            .unwrap_err()
            .to_string()
            .contains("now belongs to")
    );
}

#[test]
fn undoing_around_crawls() {
    let study = small_web();
    study.crawl_with(None, &study.options(Options::new().depth(0)));
    study.crawl();
    study.corpus.undo().unwrap();
    assert!(study.warnings().contains("left IN for having been crawled"));
    assert_eq!(study.entities()[0].status, Status::In);

    study.corpus.undo_jobs(&[1]).unwrap();
    assert_eq!(job_statuses(&study), [JobStatus::Undone, JobStatus::Interrupted]);
    study.corpus.redo().unwrap();
    assert_eq!(job_statuses(&study), [JobStatus::Finished; 2]);

    study.corpus.undo_jobs(&[1, 2]).unwrap();
    assert!(study.entities().is_empty());
    study.corpus.redo().unwrap();
    study.corpus.tag(&[1], &["kept"], None).unwrap();
    study.corpus.undo_jobs(&[1, 2]).unwrap();
    study.take_asked();
    let again = study.retry(Some(&JobChoice::new().jobs(&[1]))).remove(0);
    assert_eq!((again.id, again.depth, study.take_asked()), (3, 0, vec![A.to_owned()]));
}

#[test]
fn a_merge_is_not_redone_over_what_was_decided_of_the_entity_that_it_removes() {
    let study = small_web();
    let other = study.add(B);
    let merge = study.corpus.merge(&[other], 1).unwrap().step;
    study.corpus.undo().unwrap();
    study.corpus.tag(&[other], &["precious"], None).unwrap();
    assert!(
        study
            .corpus
            .redo_step(merge)
            .unwrap_err()
            .to_string()
            .contains("has changed since")
    );
    study.corpus.undo().unwrap();
    study.corpus.redo_step(merge).unwrap();
    assert_eq!(study.owner(B), Some(1));
}

#[test]
fn an_edit_that_was_undone_before_its_crawl_comes_back_whole() {
    for redoes_the_crawl in [true, false] {
        let study = small_web();
        let other = study.add("http://d.example/only/this");
        let before = study.entities();
        study.crawl();
        study.corpus.undo().unwrap();
        study.corpus.undo_jobs(&[1, 2]).unwrap();
        assert_eq!(study.entities().len(), 1);
        if redoes_the_crawl {
            study.corpus.redo().unwrap();
        }
        study.corpus.redo_step(2).unwrap();
        if redoes_the_crawl {
            study.corpus.undo_jobs(&[1, 2]).unwrap();
        }
        assert_eq!(study.entities(), before);
        study.corpus.add_rule("*", "path-3".parse().unwrap()).unwrap();
        study.save_page(A, ["http://d.example/only/this/page"]);
        assert_eq!(study.owner("http://d.example/only/this/page"), Some(other));
    }
}

#[test]
fn an_entity_stays_in_for_as_long_as_its_edit_or_its_crawl_stands() {
    let study = small_web();
    study.crawl();
    study.corpus.undo().unwrap();
    study.corpus.redo().unwrap();
    study.corpus.undo_jobs(&[1]).unwrap();
    assert_eq!(study.entities()[0].status, Status::In);
    study.corpus.undo().unwrap();
    assert!(study.entities().is_empty());
}

#[test]
fn a_retry_is_a_step_that_takes_back_the_jobs_that_it_ran() {
    let study = small_web();
    study.add(B);
    study.serve(|url| if url.as_str() == B { Reply::Status(503) } else { leaf() });
    study.crawl();
    let tag = study.corpus.tag(&[1], &["kept"], None).unwrap().step;
    study.serve(|_| leaf());
    study.retry(None);
    assert_eq!(study.corpus.last_step().unwrap().unwrap().action, Action::Retry);

    study.corpus.undo_last_step().unwrap();
    assert_eq!(job_statuses(&study), [JobStatus::Finished, JobStatus::Undone]);
    let undone: Vec<_> = study
        .corpus
        .history()
        .unwrap()
        .into_iter()
        .filter(|step| step.is_undone)
        .collect();
    assert_eq!((undone.len(), undone[0].action), (1, Action::Retry));
    assert_eq!(study.corpus.last_step().unwrap().unwrap().id, tag);
    study.corpus.redo_step(undone[0].id).unwrap();
    assert_eq!(job_statuses(&study), [JobStatus::Finished; 2]);
}

#[test]
fn the_last_undone_step_is_the_one_that_redo_brings_back() {
    let study = Study::of_site(|_| leaf());
    let corpus = &study.corpus;
    study.crawl();
    corpus.rename(1, "Other").unwrap();
    let next = || corpus.last_undone().unwrap().map(|step| step.action);
    assert_eq!(next(), None);
    corpus.undo_last_step().unwrap();
    assert_eq!(next(), Some(Action::Rename));
    corpus.undo_last_step().unwrap();
    assert_eq!(next(), Some(Action::Crawl));
    corpus.redo().unwrap();
    assert_eq!(next(), Some(Action::Rename));
    corpus.redo().unwrap();
    assert_eq!(next(), None);
}
