//! Search, passages and mentions.

use linkweave_corpus::{Corpus, Search, Status, Terms, TextFilter, Warning, Zone};

use crate::study::{A, B, Reply, Study, page};

fn study_of(pages: &[(&str, &str)]) -> Study {
    let study = Study::new();
    study.saw(
        1,
        pages
            .iter()
            .map(|(path, html)| (url(path), Reply::Html(html.to_string()))),
    );
    study
}

fn url(path: &str) -> String {
    if path.starts_with("http") {
        path.to_owned()
    } else {
        format!("{A}{path}")
    }
}

fn found_with(corpus: &Corpus, query: &str, filter: &TextFilter) -> Vec<String> {
    corpus
        .search(&Search::new(query), filter)
        .unwrap()
        .hits
        .into_iter()
        .map(|hit| hit.url.replace(A, ""))
        .collect()
}

fn found(study: &Study, query: &str) -> Vec<String> {
    found_with(&study.corpus, query, &TextFilter::new())
}

fn terms(term: &str) -> Terms {
    Terms::new([term], &[]).unwrap()
}

/// The pages with a passage, which `mentions` must count alike.
fn quoted_with(study: &Study, term: &str, filter: &TextFilter) -> Vec<String> {
    let passages = study.corpus.passages(&terms(term), 0, filter).unwrap();
    let mut pages: Vec<_> = passages.into_iter().map(|passage| passage.url.replace(A, "")).collect();
    pages.dedup();
    let mentions = study.corpus.mentions(&terms(term), filter).unwrap();
    assert_eq!(
        mentions.iter().map(|own| own.pages[0] as usize).sum::<usize>(),
        pages.len()
    );
    pages
}

#[test]
fn a_search_ranks_and_understands_its_query() {
    let filler = "<p>The valley is long, and its people have farmed it for many years.".repeat(5);
    let study = study_of(&[
        ("once", &format!("<p>The dam is old.{filler}")),
        ("often", &format!("<p>Dam removal! The dam, the DAM.{filler}")),
        ("titled", &format!("<title>Dam, dam</title><p>Removal of it.{filler}")),
        (
            "split",
            "<h1>The weir</h1><p>Works begin. Démolition du barrage à l’été, 拆除大坝, بالكراهية.",
        ),
    ]);
    assert_eq!(found(&study, "dam"), ["titled", "often", "once"]);
    for (query, expected) in [
        ("removal dam", &["titled", "often"][..]),
        ("\"dam removal\"", &["often"]),
        ("dam -removal", &["once"]),
        ("old OR barrage", &["split", "once"]),
        ("\"weir works\"", &[]),
        ("DEMOLITION ete", &["split"]),
        ("demol*", &["split"]),
        ("demol", &[]),
        ("大坝", &["split"]),
        ("坝大", &[]),
        ("كراهية", &["split"]),
        ("main:dam NEAR/2 (\"", &[]),
        ("-dam", &[]),
        ("", &[]),
    ] {
        assert_eq!(found(&study, query), expected, "{query}");
        // Without the index, every page is read.
        assert_eq!(
            found_with(&study.corpus, query, &TextFilter::new().up_to(Zone::Navigation)),
            expected,
            "{query}"
        );
    }
    let long: String = (0..3000).map(|number| format!("w{number} ")).collect();
    assert!(found(&study, &long).is_empty() && found(&study, &format!("\"{long}\"")).is_empty());

    let second = study
        .corpus
        .search(&Search::new("dam").offset(1).limit(1), &TextFilter::new())
        .unwrap();
    assert_eq!(
        (second.total, second.hits[0].snippet.as_deref()),
        (3, Some("Dam removal! The dam, the DAM."))
    );
}

#[test]
fn only_the_copies_that_count_are_searched_and_others_do_not_change_a_score() {
    let study = study_of(&[("", "<p>The dam stays."), ("x", "<p>A dam."), (B, "<p>Our dam.")]);
    let scores = |corpus: &Corpus| corpus.search(&Search::new("dam"), &TextFilter::new()).unwrap();
    let first = scores(&study.corpus);
    study.saw(
        2,
        [
            (url(""), page("The weir goes.", [""; 0])),
            (url("x"), Reply::Status(404)),
        ],
    );
    assert_eq!(
        (found(&study, "dam"), found(&study, "weir")),
        (vec![B.to_owned()], vec![String::new()])
    );
    assert_eq!(scores(&study.on(1)), first);
    study.corpus.undo().unwrap();
    assert_eq!(scores(&study.reopened()), first);

    let b = study.add(B);
    study.corpus.tag(&[b], &["left"], Some("side")).unwrap();
    assert_eq!(
        found_with(&study.corpus, "dam", &TextFilter::new().tagged(Some("side"), ["left"])),
        [B]
    );
    let hits = study
        .corpus
        .search(&Search::new("dam"), &TextFilter::new().statuses(&[Status::In]))
        .unwrap();
    assert_eq!((hits.total, hits.hidden), (1, 2));
}

#[test]
fn menus_and_footers_are_no_hit_unless_asked_for() {
    let around = |text| format!("<nav><a href=/x>Dam news</a></nav><main><p>{text}</p></main><footer>Dam Ltd</footer>");
    let study = study_of(&[
        ("a", &around("Fish swim.")),
        ("b", &around("The dam leaks. It is old.")),
    ]);
    assert_eq!(found(&study, "dam"), ["b"]);
    assert_eq!(
        study.corpus.passages(&terms("dam"), 5, &TextFilter::new()).unwrap()[0].text,
        "The dam leaks.\nIt is old."
    );
    let everywhere = TextFilter::new().up_to(Zone::Navigation);
    assert_eq!(found_with(&study.corpus, "dam", &everywhere).len(), 2);
    assert_eq!(quoted_with(&study, "dam", &everywhere), ["a", "b"]);
}

#[test]
fn a_repeated_post_counts_once_and_never_vanishes() {
    let post =
        |name: &str| format!("<h2>The {name} dam</h2><p>The {name} dam must go, say all those who fish below it.</p>");
    let own = |name: &str| {
        format!(
            "<title>The {name} dam | Blog</title>{}<p>{}",
            post(name),
            "Well said. ".repeat(40)
        )
    };
    let all = [post("first"), post("second"), post("unread")].concat();
    let study = study_of(&[
        ("", &all),
        ("tag/dams", &all),
        ("everything", &[post("first"), post("second")].concat()),
        (
            "teasers",
            "<p>The first dam must go, say all those who […] Read more<p>Nothing else.",
        ),
        ("2020/first", &own("first")),
        ("2020/first?replytocom=1", &own("first")),
        ("2020/second", &own("second")),
        (B, &post("first")),
    ]);
    let expected = ["", "2020/first", "2020/second", B];
    assert_eq!(quoted_with(&study, "dam", &TextFilter::new()), expected);
    let mut hits = found(&study, "dam");
    hits.sort();
    assert_eq!(hits, expected);
    assert_eq!(
        study
            .corpus
            .passages(&terms("dam"), 0, &TextFilter::new())
            .unwrap()
            .len(),
        8
    );
    assert_eq!(quoted_with(&study, "unread", &TextFilter::new()), [""]);
    assert_eq!(quoted_with(&study, "dam", &TextFilter::new().repeats(true)).len(), 8);

    study.saw(
        2,
        ["", "tag/dams", "everything", "2020/first", "2020/first?replytocom=1"]
            .map(|path| (url(path), Reply::Status(404))),
    );
    assert_eq!(quoted_with(&study, "first", &TextFilter::new()), ["teasers", B]);
}

#[test]
fn the_index_hides_no_term_and_spares_the_pages_that_lack_it() {
    let study = study_of(&[
        ("a", "<p>On 4chan, covid19 vaccines: 5 € each."),
        ("b", "<p>L'EGALITE"),
        ("c", "<p>Else."),
    ]);
    for (term, path) in [("chan", "a"), ("19 vacc", "a"), ("€", "a"), ("égalité", "b")] {
        assert_eq!(quoted_with(&study, term, &TextFilter::new()), [path], "{term}");
    }
    study
        .sql()
        .execute("UPDATE contents SET text = x'00' WHERE capture != 2", [])
        .unwrap();
    assert_eq!(quoted_with(&study, "égalité", &TextFilter::new()), ["b"]);
}

#[test]
fn pages_with_no_text_are_told_of() {
    let study = Study::of_site(|_| page("The dam.", [""; 0]));
    study.crawl_with(None, &study.usual().text(false));
    study.warnings();
    assert!(!study.corpus.mentions(&terms("dam"), &TextFilter::new()).unwrap()[0].has_text);
    assert_eq!(study.corpus.take_warnings(), [Warning::PagesWithNoText(1)]);
}

#[test]
fn a_file_of_format_2_gets_its_index_of_words() {
    let study = study_of(&[("", "<p>The dam.")]);
    study.corpus.close();
    let back = "DROP TABLE index_words; DROP TABLE index_texts; DROP TABLE index_words_version;
        DROP INDEX captures_with_no_text; ALTER TABLE contents DROP COLUMN zones; PRAGMA user_version = 2";
    study.sql().execute_batch(back).unwrap();
    assert_eq!(found_with(&study.reopened(), "dam", &TextFilter::new()), [""]);
}

#[test]
fn an_excerpt_counts_for_its_post_however_it_ends_and_hides_no_words_of_its_own() {
    let start = "The council has voted to remove the dam";
    for (end, expected) in [
        (", and w", &["post"][..]),
        (", and work starts in May. <a href=/post>Read more</a>", &["post"]),
        (
            "… <a href=/post>Continue reading “The council has voted to remove the old dam”</a>",
            &["post"],
        ),
        ("... so much for our dam!", &["", "post"]),
        (", but not the weir…", &["", "post"]),
    ] {
        let post = format!("<h1>Vote</h1><p>{start}, and work starts in May. It will take a year.");
        let study = study_of(&[("", &format!("<p>{start}{end}")), ("post", &post)]);
        assert_eq!(quoted_with(&study, "dam", &TextFilter::new()), expected, "{end}");
        assert_eq!(found(&study, "dam").len(), expected.len(), "{end}");
    }
}

#[test]
fn separate_pages_that_share_a_paragraph_each_count_unless_the_whole_site_has_it() {
    let policy = |number| {
        let html = format!(
            "<title>Rule {number}</title><h1>Rule {number}</h1><p>Do not do {number}.<p>You may appeal to a board of judges."
        );
        (format!("{A}rule-{number}"), Reply::Html(html))
    };
    let study = Study::new();
    study.saw(1, (0..3).map(policy));
    assert_eq!(
        (
            quoted_with(&study, "appeal", &TextFilter::new()).len(),
            found(&study, "appeal").len()
        ),
        (3, 3)
    );
    study.saw(1, (3..20).map(policy));
    assert_eq!(quoted_with(&study, "appeal", &TextFilter::new()).len(), 1);
    assert_eq!(
        study
            .corpus
            .search(&Search::new("appeal"), &TextFilter::new())
            .unwrap()
            .repeats,
        19
    );
}

#[test]
fn other_programs_can_check_and_read_every_table() {
    let study = study_of(&[("", "<p>The dam.")]);
    let sql = study.sql();
    assert_eq!(
        sql.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0))
            .unwrap(),
        "ok"
    );
    assert_eq!(
        sql.query_row("SELECT count(*) FROM index_words", [], |row| row.get::<_, i64>(0))
            .unwrap(),
        1
    );
}

#[test]
fn a_page_of_several_posts_is_told_with_no_title_and_no_telling_url() {
    let post = |name: &str| format!("<p>The {name} dam must go, say all those who fish below it.</p>");
    let own = |name: &str| format!("<h1>On the {name}</h1><p>3 May</p>{}", post(name));
    let study = study_of(&[
        ("mine", &[post("first"), post("second")].concat()),
        ("1", &own("first")),
        ("2", &own("second")),
    ]);
    assert_eq!(quoted_with(&study, "dam", &TextFilter::new()), ["1", "2"]);

    let rule = |name: &str| format!("<h1>{name}</h1><p>No {name}.<p>You may appeal any decision to a board.");
    let study = study_of(&[("spam", &rule("spam")), ("terror", &rule("terror"))]);
    assert_eq!(quoted_with(&study, "appeal", &TextFilter::new()), ["spam", "terror"]);
}
