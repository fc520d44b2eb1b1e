//! What changed between two dates.

use std::time::{Duration, SystemTime};

use linkweave_corpus::{Changes, Corpus, Options, Period, SavedPage, TextFilter};

use crate::study::{A, B, C, LOGIN, Reply, Study, day, leaf, page};

const NONE: [&str; 0] = [];

fn between(earlier: &Corpus, later: &Corpus) -> Changes {
    later.changes_since(earlier, &TextFilter::new(), None).unwrap()
}

fn pages(changes: &Changes) -> Vec<String> {
    let mut lines = Vec::new();
    for page in &changes.pages {
        let change = if page.is_first_look {
            "first look"
        } else {
            page.change.name()
        };
        let sentences = page.sentences.removed.iter().map(|own| format!(" -{own}"));
        let sentences = sentences.chain(page.sentences.added.iter().map(|own| format!(" +{own}")));
        lines.push(format!(
            "{} {change}{}",
            page.url.replace(A, "/"),
            sentences.collect::<String>()
        ));
    }
    lines
}

fn links(changes: &Changes) -> Vec<String> {
    let name = |id| &changes.entities.iter().find(|entity| entity.id == id).unwrap().name[..1];
    let mut lines = Vec::new();
    for link in &changes.links {
        lines.push(format!(
            "{}{} {} {} {}",
            name(link.source),
            name(link.target),
            link.before,
            link.after,
            link.change.name()
        ));
    }
    lines.sort();
    lines
}

/// A page that says one thing and cites B, and what it answers on the second day.
#[test]
fn only_an_answer_that_shows_it_makes_a_page_gone_or_a_link_lost() {
    let page_html = |text: &str, target: &str| format!("<p>{text}</p><footer><a href={target}>link</a></footer>");
    let long = "The dam must go, and the river must run free again, as it did for ten thousand years.";
    for (answer, page_change, link_change) in [
        (Reply::Html(page_html(long, B)), None, "AB 1 1 kept"),
        (
            Reply::Html(page_html("It stays.", B)),
            Some(format!("/x changed -{long} +It stays.")),
            "AB 1 1 kept",
        ),
        (page(long, NONE), None, "AB 1 0 lost"),
        (Reply::Status(404), Some("/x gone".to_owned()), "AB 1 0 lost"),
        (Reply::Status(410), Some("/x gone".to_owned()), "AB 1 0 lost"),
        (Reply::Status(503), None, "unknown"),
        (Reply::Status(403), None, "unknown"),
        (Reply::HangUp, None, "unknown"),
        (Reply::Html(LOGIN.to_owned()), None, "unknown"),
        (Reply::Cut(format!("<p>{}", &long[..70])), None, "unknown"),
        (Reply::Redirect(302, A.to_owned()), None, "unknown"),
        (Reply::Redirect(301, format!("{A}not-read")), None, "unknown"),
    ] {
        let study = Study::new();
        study.saw(1, [(format!("{A}x"), Reply::Html(page_html(long, B)))]);
        study.saw(2, [(format!("{A}x"), answer)]);
        for later in [
            study.on(2),
            study.corpus.at(Period::until(day(2)).since(day(2))).unwrap(),
        ] {
            let changes = between(&study.on(1), &later);
            assert_eq!(pages(&changes), Vec::from_iter(page_change.clone()));
            assert!(
                matches!(&links(&changes)[..], [only] if only.ends_with(link_change)),
                "{:?}",
                links(&changes)
            );
            assert_eq!(changes.not_looked_at[0], u32::from(link_change == "unknown"));
        }
    }
}

#[test]
fn a_link_is_lost_only_once_every_page_that_had_it_was_looked_at() {
    let study = Study::new();
    study.saw(1, [(A, page("One.", [B])), (&format!("{A}2"), page("Two.", [B]))]);
    study.saw(2, [(A, page("One.", [C])), (B, page("Bee.", [A]))]);
    assert_eq!(
        links(&between(&study.on(1), &study.on(2))),
        ["AB 2 1 unknown", "AC 0 1 new", "BA 0 1 unknown"]
    );
    let only_then = study.corpus.at(Period::until(day(2)).since(day(2))).unwrap();
    assert_eq!(
        links(&between(&study.on(1), &only_then)),
        ["AB 2 0 unknown", "AC 0 1 new", "BA 0 1 unknown"]
    );
    study.saw(3, [(format!("{A}2"), Reply::Status(404))]);
    assert_eq!(links(&between(&study.on(1), &study.on(3)))[0], "AB 2 0 lost");
    assert!(
        study
            .on(1)
            .changes_since(&study.on(2), &TextFilter::new(), None)
            .is_err()
    );
}

#[test]
fn a_page_that_moved_is_compared_with_itself() {
    let study = Study::new();
    let at = |path: &str| format!("{A}{path}");
    let texts = [
        ("", "Home."),
        ("same", "Same."),
        ("edited", "Old."),
        ("dropped", "Dropped."),
    ];
    study.saw(1, texts.map(|(path, text)| (at(path), page(text, [B]))));
    study.saw(
        2,
        [
            (at("same"), Reply::Redirect(301, at("new/same"))),
            (at("new/same"), page("Same.", [B])),
            (at("edited"), Reply::Redirect(301, at("new/edited"))),
            (at("new/edited"), page("New.", [B])),
            (at("dropped"), Reply::Redirect(301, at(""))),
        ],
    );
    let changes = between(&study.on(1), &study.on(2));
    assert_eq!(pages(&changes), ["/dropped gone", "/edited changed -Old. +New."]);
    assert_eq!(changes.pages[1].moved_to, Some(at("new/edited")));
    assert_eq!(links(&changes), ["AB 4 3 kept"]);
}

#[test]
fn a_404_does_not_make_a_saved_page_gone() {
    let study = Study::new();
    study
        .corpus
        .add_pages([SavedPage::html(A, "<p>Saved.").at(day(1))])
        .unwrap();
    study.saw(2, [(A, Reply::Status(404))]);
    assert!(
        between(
            &study.on(1),
            &study.corpus.at(Period::until(day(2)).since(day(2))).unwrap()
        )
        .pages
        .is_empty()
    );
}

/// The corpus as it is, once the clock has moved on.
fn so_far(study: &Study) -> Corpus {
    let then = study.corpus.at(Period::until(SystemTime::now())).unwrap();
    std::thread::sleep(Duration::from_millis(2));
    then
}

#[test]
fn a_deeper_crawl_finds_first_looks_and_no_new_links() {
    let site = |posts: &'static [&str]| {
        move |path: &str| match path {
            "/" => page("Home.", posts),
            "/old" => page("Old.", ["/deep"]),
            "/deep" => page("Deep.", ["/deeper"]),
            "/deeper" => page("Deeper.", [B]),
            "/post" => page("Post.", ["/annex"]),
            _ => page("Annex.", [C]),
        }
    };
    let study = Study::of_site(site(&["/old"]));
    study.crawl();
    let before = so_far(&study);
    study.serve_paths(site(&["/old", "/post"]));
    study.crawl_with(None, &study.options(Options::new().depth(3)).refresh(true));
    let changes = between(&before, &study.corpus);
    let new: Vec<_> = pages(&changes)
        .into_iter()
        .filter(|line| !line.contains("changed"))
        .collect();
    assert_eq!(
        new,
        ["/annex new", "/deep first look", "/deeper first look", "/post new"]
    );
    assert_eq!(links(&changes), ["AB 0 1 unknown", "AC 0 1 new"]);
}

#[test]
fn a_refresh_asks_for_stored_pages_that_no_link_leads_to_any_more() {
    let study = Study::of_site(|path| {
        if path == "/" {
            page("Home.", ["/gone", "/quiet"])
        } else {
            page("Post.", [B])
        }
    });
    study.crawl();
    study.save_page(&format!("{A}saved"), NONE);
    let before = so_far(&study);
    study.serve_paths(|path| match path {
        "/gone" => Reply::Status(404),
        "/quiet" => page("Post.", ["/further"]),
        _ => leaf(),
    });
    study.take_asked();
    study.crawl_with(None, &study.options(Options::new().depth(0)).refresh(true));
    assert_eq!(study.take_asked(), [A]);
    study.refresh();
    assert_eq!(
        study.take_asked(),
        [A.to_owned(), format!("{A}gone"), format!("{A}quiet")]
    );
    let changes = between(&before, &study.corpus);
    assert!(pages(&changes).contains(&"/gone gone".to_owned()));
    assert_eq!(links(&changes), ["AB 2 0 lost"]);

    // A site that is down is not asked for each of its pages.
    study.serve_paths(|_| Reply::Status(500));
    study.refresh();
    assert_eq!(study.take_asked(), [A]);
}

#[test]
fn a_link_is_neither_lost_nor_new_because_its_target_redirects() {
    let study = Study::new();
    study.saw(1, [(A, page("One.", [B]))]);
    study.saw(2, [(A, page("One.", [B])), (B, Reply::Redirect(301, C.to_owned()))]);
    assert_eq!(
        links(&between(&study.on(1), &study.on(2))),
        ["AB 1 0 unknown", "AC 0 1 unknown"]
    );
    study.saw(3, [(A, page("One.", NONE))]);
    assert_eq!(links(&between(&study.on(1), &study.on(3))), ["AB 1 0 lost"]);
}

#[test]
fn a_page_that_nothing_announces_is_a_first_look_and_an_older_one_is_no_news() {
    let study = Study::new();
    study.saw(1, [(format!("{A}older"), page("Older.", [C]))]);
    study.saw(2, [(A, page("Home.", NONE))]);
    study.saw(
        3,
        [(A, page("Home.", NONE)), (&format!("{A}2010"), page("Archive.", [B]))],
    );
    let changes = between(
        &study.corpus.at(Period::until(day(2)).since(day(2))).unwrap(),
        &study.on(3),
    );
    assert_eq!(pages(&changes), ["/2010 first look"]);
    assert_eq!(links(&changes), ["AB 0 1 unknown", "AC 0 1 unknown"]);
}

#[test]
fn a_refresh_follows_a_page_into_another_entity_and_finds_all_of_a_removed_site_gone() {
    let study = Study::of_site(|path| {
        if path == "/" {
            page("Home.", ["/old"])
        } else {
            page("Post.", NONE)
        }
    });
    study.add(B);
    study.crawl();
    let before = so_far(&study);
    study.serve(|url| match url.as_str() {
        "http://a.example/old" => Reply::Redirect(301, format!("{B}new")),
        _ if url.path() == "/" => page("Home.", ["/old"]),
        _ => page("Post.", NONE),
    });
    study.refresh();
    assert!(study.page(&format!("{B}new")).is_crawled);
    assert!(between(&before, &study.corpus).pages.is_empty());

    let before = so_far(&study);
    study.serve(|_| Reply::Status(410));
    study.refresh();
    assert_eq!(
        pages(&between(&before, &study.corpus)),
        [
            "/ gone",
            "http://b.example/ gone",
            "http://b.example/new gone",
            "http://b.example/old gone"
        ]
    );
}
