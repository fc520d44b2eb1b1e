//! The corpus's own file, and other programs that use it.

use std::fs;

use linkweave_corpus::{Corpus, EntityFilter, FileFault, Seed, Warning};

use crate::study::{A, B, C, Study, leaf, page};

#[test]
fn a_path_that_is_only_read_gives_a_warning_and_no_file() {
    let study = Study::new();
    study.corpus.propose(&[Seed::new(A).unwrap()]).unwrap();
    assert!(study.corpus.take_warnings().is_empty());
    assert!(study.entities().is_empty());
    assert!(matches!(study.corpus.take_warnings()[..], [Warning::NoFile(_)]));
    let reader = study.reopened();
    reader.history().unwrap();
    assert!(reader.undo().is_err() && reader.tag(&[1], &["seen"], None).is_err());
    assert!(reader.crawl(None, &study.usual()).unwrap().jobs().is_empty());
    reader.close();
    assert_eq!(fs::read_dir(&study.folder).unwrap().count(), 0);

    study.reopened().add(&[Seed::new(A).unwrap()]).unwrap();
    assert_eq!((study.entities().len(), study.warnings()), (1, String::new()));
    Corpus::open(study.path("made.linkweave"))
        .unwrap()
        .create_file()
        .unwrap();
    assert!(study.path("made.linkweave").exists());
    assert!(Corpus::open(study.path("no/folder.linkweave")).is_err());
}

#[test]
fn captures_that_the_saved_index_lacks_are_taken_in() {
    let study = Study::of_site(|path| {
        if path == "/" {
            page("A", ["/1", B])
        } else {
            page("1", [C])
        }
    });
    study.crawl();
    let expected = (study.entities(), study.link_targets());
    // As a crawl leaves it when it is killed.
    study
        .sql()
        .execute_batch("DELETE FROM index_columns; DELETE FROM index_citations; UPDATE state SET indexed_capture = 0")
        .unwrap();
    let bytes = fs::read(study.corpus.path()).unwrap();
    assert_eq!((study.entities(), study.link_targets()), expected);
    assert!(fs::read(study.corpus.path()).unwrap() == bytes);
    assert_eq!(study.reopened().merge(&[2], 3).unwrap().pages, 1);
    assert_eq!(study.entities()[0].outdegree, 1);
}

#[test]
fn damage_gives_an_error_and_no_panic() {
    for damage in [
        "UPDATE links SET targets = x'ffffff00'; UPDATE state SET index_version = ''",
        "UPDATE captures SET page = 99",
        "UPDATE contents SET text = x'00'",
        "UPDATE index_columns SET numbers = x'ffffff00' WHERE id = 1 << 32",
        "UPDATE entities SET slot = 7 WHERE id = 1",
    ] {
        let study = Study::new();
        study.save_page(A, [B]);
        study.sql().execute_batch(damage).unwrap();
        let error = study.reopened().captures(A).unwrap_err();
        assert!(
            matches!(error.file_fault(), Some(FileFault::Damaged(_))),
            "{damage}: {error}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_select_that_is_never_finished_holds_up_no_crawl_and_no_edit() {
    let study = Study::of_site(|_| leaf());
    let reader = study.sql();
    let mut statement = reader.prepare("SELECT name FROM sqlite_master").unwrap();
    let mut rows = statement.query([]).unwrap();
    rows.next().unwrap();

    assert_eq!(study.crawl()[0].counts.pages, 1);
    assert!(study.warnings().contains("a.linkweave.unsaved"));
    let second = study.reopened();
    second.rename(1, "Renamed").unwrap();
    assert_eq!(study.entities()[0].name, "Renamed");
    let captures = || {
        reader
            .query_row("SELECT count(*) FROM captures", [], |row| row.get::<_, u32>(0))
            .unwrap()
    };
    assert_eq!(captures(), 0);

    drop(rows);
    second.rename(1, "Again").unwrap();
    assert_eq!((study.entities()[0].name.as_str(), captures()), ("Again", 1));
    assert_eq!(
        reader
            .query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0))
            .unwrap(),
        "ok"
    );
    assert_eq!(fs::read_dir(study.folder.path()).unwrap().count(), 1);
}

#[test]
fn a_copy_left_by_another_corpus_of_that_name_is_set_aside() {
    let other = Study::new();
    other.add(C);
    let study = Study::new();
    study.add(A);
    study.add(B);
    fs::copy(other.corpus.path(), study.path("a.linkweave.unsaved")).unwrap();

    assert!(
        study
            .corpus
            .history()
            .unwrap_err()
            .to_string()
            .contains("a.recovered.linkweave")
    );
    assert_eq!(study.corpus.history().unwrap().len(), 2);
    let recovered = Corpus::open(study.path("a.recovered.linkweave")).unwrap();
    assert_eq!(recovered.entities(&EntityFilter::new()).unwrap().total, 1);
}

#[test]
fn a_file_that_a_tool_switched_to_a_write_ahead_log_opens() {
    let study = Study::new();
    study.add(A);
    study.corpus.close();
    study.sql().pragma_update(None, "journal_mode", "WAL").unwrap();
    assert_eq!(study.reopened().history().unwrap().len(), 1);
}

#[test]
fn a_backup_that_is_restored_under_an_open_corpus_is_read_afresh() {
    let study = Study::of_site(|_| leaf());
    let backup = fs::read(study.corpus.path()).unwrap();
    study.add(B);
    fs::write(study.corpus.path(), backup).unwrap();
    let other = study.reopened();
    other.tag(&[1], &["first"], None).unwrap();
    other.tag(&[1], &["second"], None).unwrap();
    assert_eq!(study.entities(), other.entities(&EntityFilter::new()).unwrap().entities);
    assert_eq!(study.owner(B), None);
}

#[test]
fn pages_follow_a_prefix_that_another_tool_has_changed() {
    let study = Study::of_site(|path| if path == "/" { page("A", ["/blog/1"]) } else { leaf() });
    let other = study.add(B);
    study.crawl_with(Some(&[1]), &study.usual());
    study
        .sql()
        .execute(
            "UPDATE prefixes SET prefix = 'a.example/blog' WHERE entity = ?",
            [other],
        )
        .unwrap();
    study.reopened().tag(&[1], &["seen"], None).unwrap();
    assert_eq!(study.urls_of(other), ["http://a.example/blog/1"]);
    assert_eq!(study.owner("http://a.example/blog/1"), Some(other));
}

#[test]
fn a_password_in_a_scope_is_not_stored() {
    let study = Study::of_site(|_| page("A", ["/in/1", "/out/1"]));
    study.corpus.add_start_page(1, "http://a.example/in/").unwrap();
    let scope = ["http://me:hunter2@a.example/in", "only:me:hunter2@b.example"];
    study.crawl_with(None, &study.usual().scope(scope, Default::default()));
    let asked = study.take_asked().join(" ");
    assert!(asked.contains("/in/1") && !asked.contains("/out/1"));
    assert!(!String::from_utf8_lossy(&fs::read(study.corpus.path()).unwrap()).contains("hunter2"));
}
