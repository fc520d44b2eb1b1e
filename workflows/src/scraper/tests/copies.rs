//! Which copy of a page counts, over several scrapes and after `fill`.

use super::study::Study;
use super::web::{Answer, page, redirect};
use crate::scraper::{self, TextKind};

#[test]
fn only_a_whole_page_displaces_the_text_of_an_earlier_scrape() {
    for (later, expected) in [
        (page("New spam.", &[]), "New spam."),
        (page("No term.", &[]), "No term."),
        (page("", &[]), "Old spam."),
        (Answer::Status(404), "Old spam."),
        (Answer::Status(500), "Old spam."),
        (Answer::Partial("<p>Much longer spam, cut sh".into()), "Old spam."),
        (redirect("/login"), "Old spam."),
        (redirect("/dull"), "Old spam."),
        (redirect("/moved"), "Moved spam."),
    ] {
        let pages = [
            ("/rules", page("Old spam.", &[])),
            (
                "/login",
                page("We ask who you are so as to keep spam out of this community.", &[]),
            ),
            ("/dull", page("Nothing.", &[])),
            ("/moved", page("Moved spam.", &[])),
        ];
        let mut study = Study::new(&["/rules"], pages);
        study.scrape();
        study.web.set([("/rules", later.clone())]);
        study.scrape();
        assert_eq!(study.extract(TextKind::Visible), [expected], "{later:?}");
    }
}

#[test]
fn fill_tries_a_page_that_may_be_cut_short_until_it_is_whole() {
    let mut study = Study::new(&["/"], [("/", Answer::Partial("<p>Spam is banned.".into()))]);
    study.scrape();
    assert_eq!(study.extract(TextKind::Visible), ["Spam is banned."]);
    study.fill();
    assert_eq!(study.empties(), ["/"]);

    study
        .web
        .set([("/", page("Spam is banned.", &["/1"])), ("/1", page("More spam.", &[]))]);
    study.fill();
    assert_eq!(study.passages(), ["Spam is banned.", "More spam."]);
    assert!(study.empties().is_empty());
}

#[test]
fn fill_takes_no_page_that_may_be_cut_short_for_a_whole_one() {
    let mut study = Study::new(&["/"], [("/", page("No term.", &[]))]);
    study.scrape();
    study.web.set([("/", Answer::Partial("<p>Spam is ba".into()))]);
    study.fill();
    assert_eq!(study.extract(TextKind::Visible), ["No term."]);
}

#[test]
fn a_wall_loses_no_seed() {
    let pages = [
        ("/1", redirect("/login")),
        ("/2", redirect("/login")),
        ("/login", page("Log in.", &[])),
    ];
    let study = Study::new(&["/1", "/2"], pages);
    assert_eq!(study.scrape(), ["/1", "/2"]);
    assert!(study.warnings().contains("a login"));
    assert_eq!(study.empties(), ["/1", "/2"]);
}

#[test]
fn fill_follows_the_links_of_a_seed_whose_robots_txt_had_failed() {
    let pages = [
        ("/robots.txt", Answer::Status(503)),
        ("/", page("Home spam.", &["/1", "/other"])),
        ("/1", page("First spam.", &["/", "/2"])),
        ("/2", page("Second spam.", &["/3"])),
        ("/other", page("Nothing.", &["/4"])),
    ];
    let mut study = Study::new(&["/"], pages);
    study.scrape();
    study.web.set([("/robots.txt", Answer::Status(404))]);
    study.fill();
    assert_eq!(study.passages(), ["Home spam.", "First spam.", "Second spam."]);
    assert_eq!(study.web.take_asked(), ["/", "/1", "/2", "/other"]);
}

#[test]
fn pages_sent_to_a_portal_stay_on_the_list_until_fill_gets_them() {
    let paths = ["/1", "/2", "/3"];
    let mut study = Study::new(&["/"], [("/", page("Home spam.", &paths))]);
    study
        .web
        .set(paths.map(|path| (path, redirect("http://portal.example/start"))));
    study.scrape();
    assert!(study.warnings().contains("incomplete: 3 linked pages"));
    study.fill();
    study.web.set([("/robots.txt", Answer::Status(503))]);
    study.fill();
    study.web.set([("/robots.txt", Answer::Status(404))]);
    study.web.set(paths.map(|path| (path, page("More spam.", &[]))));
    study.fill();
    assert_eq!(study.passages().len(), 4);
}

#[test]
fn an_older_record_keeps_its_links_when_a_tracker_becomes_known() {
    let pages = [
        ("/moved", Answer::Redirect(301, "/rules?old=1".into())),
        ("/rules?old=1", page("No spam.", &[])),
        ("/more", page("More spam.", &["/rules?s_cid=1"])),
    ];
    let study = Study::new(&["/moved", "/more"], pages);
    study.scrape();
    let record = std::fs::read_dir(study.path("data/records"))
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path();
    study.edit(record.to_str().unwrap(), "old=1", "s_cid=1");
    assert_eq!(
        scraper::graph(&study.path("data"), None, &study.job)
            .unwrap()
            .graph()
            .link_count(),
        1
    );
}
