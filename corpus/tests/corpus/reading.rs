//! Filters, pages of results, and captures with dates of their own.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use linkweave_corpus::{
    EntityFilter, Error, GraphFilter, LinkFilter, PageFilter, Place, Progress, SavedPage, Search, Status, TextFilter,
    Warning,
};

use crate::study::{A, B, C, Study, html};

fn large() -> Study {
    let study = Study::new();
    let page = |number: usize| {
        let links = (0..60).map(|step| format!("http://s{}.example/{}", (number + step) % 7, step * number % 500));
        SavedPage::html(format!("http://s{}.example/{number}", number % 7), html("Text.", links))
    };
    study.corpus.add_pages((0..400).map(page)).unwrap();
    study
}

#[test]
fn pages_of_results_add_up_to_the_whole() {
    let corpus = &large().reopened();
    let pages = |filter| corpus.pages(&filter).unwrap().map(Result::unwrap).collect::<Vec<_>>();
    let all = pages(PageFilter::new());
    let parts: Vec<_> = (0..all.len())
        .step_by(700)
        .flat_map(|offset| pages(PageFilter::new().offset(offset).limit(700)))
        .collect();
    assert!(all.len() > 2048 && parts == all);
    assert_eq!(pages(PageFilter::new().crawled(true)).len(), 400);
    assert_eq!(
        pages(PageFilter::new().search("S3.example/10").crawled(true).text(false)).len(),
        3
    );

    let links = |filter| corpus.links(&filter).unwrap().map(Result::unwrap).collect::<Vec<_>>();
    let all = links(LinkFilter::new());
    assert_eq!(all.len() as u64, corpus.overview().unwrap().page_links);
    assert!(all.len() > 1 << 14 && links(LinkFilter::new().offset(16_000).limit(1000)) == all[16_000..17_000]);
    let between = all
        .iter()
        .filter(|link| (link.source_entity, link.target_entity) == (2, 5));
    assert!(between.eq(&links(LinkFilter::new().sources(&[2]).targets(&[5]))));

    let list = corpus
        .entities(&EntityFilter::new().statuses(&[Status::In]).offset(5).limit(9))
        .unwrap();
    assert_eq!((list.entities.len(), list.total), (2, 7));
}

#[test]
fn a_long_read_sees_one_state_holds_no_lock_and_can_be_cancelled() {
    let study = large();
    let expected: Vec<_> = study
        .corpus
        .links(&LinkFilter::new())
        .unwrap()
        .map(Result::unwrap)
        .collect();
    let mut links = study.corpus.links(&LinkFilter::new()).unwrap();
    let mut read = vec![links.next().unwrap().unwrap()];
    study.reopened().merge(&[1, 2, 3], 1).unwrap();
    read.extend(links.map(Result::unwrap));
    assert!(read == expected);

    let progress = Progress::new();
    let mut links = study.corpus.watched_by(&progress).links(&LinkFilter::new()).unwrap();
    links.next().unwrap().unwrap();
    progress.cancel();
    assert!(matches!(links.last(), Some(Err(Error::Interrupted))));
    assert_eq!(study.entities().len(), 5);
}

#[test]
fn the_latest_capture_by_its_own_date_counts() {
    let study = Study::new();
    let year = |year: u64| UNIX_EPOCH + Duration::from_secs((year - 1970) * 365 * 86_400);
    for (date, target) in [(2020, B), (2012, C)] {
        study
            .corpus
            .add_pages([SavedPage::html(A, html("Text.", [target])).at(year(date))])
            .unwrap();
    }
    assert_eq!(study.link_targets(), [B]);
    let captures = study.corpus.captures("a.example/#top").unwrap();
    assert_eq!(
        captures
            .iter()
            .map(|capture| (capture.time, capture.counts))
            .collect::<Vec<_>>(),
        [(year(2012), false), (year(2020), true)]
    );
}

#[test]
fn links_know_their_place() {
    let study = Study::new();
    study
        .corpus
        .add_pages([SavedPage::html(
            A,
            format!("<nav><a href={B}>B</a></nav><p>See <a href={C}>C</a>."),
        )])
        .unwrap();
    for (place, target, text) in [(Place::Navigation, B, "B"), (Place::Content, C, "C")] {
        let links: Vec<_> = study
            .corpus
            .links(&LinkFilter::new().place(place))
            .unwrap()
            .map(Result::unwrap)
            .collect();
        assert_eq!(
            (links.len(), links[0].target.as_str(), links[0].text.as_str()),
            (1, target, text)
        );
    }
}

#[test]
fn a_saved_page_is_never_dated_in_the_future() {
    let study = Study::new();
    let add = |target, time| {
        study
            .corpus
            .add_pages([SavedPage::html(A, html("Text.", [target])).at(time)])
    };
    let hour = Duration::from_secs(3600);
    let now = SystemTime::now();
    assert!(
        add(B, now + 100 * hour)
            .unwrap_err()
            .to_string()
            .contains("in the future")
    );
    add(B, now + 10 * hour).unwrap();
    study.save_page(A, [C]);
    assert_eq!(study.link_targets(), [C]);
    assert!(
        add(B, now - hour)
            .unwrap()
            .summary
            .contains("a later copy still counts")
    );
}

#[test]
fn entities_are_found_without_accents() {
    let study = Study::new();
    study.corpus.rename(study.add(A), "L’Œil de Libération").unwrap();
    study.corpus.rename(study.add(B), "Wisła").unwrap();
    for (text, name) in [
        ("l'oeil", "L’Œil de Libération"),
        ("LIBERA", "L’Œil de Libération"),
        ("wisla", "Wisła"),
    ] {
        let found = study
            .corpus
            .entities(&EntityFilter::new().search(text))
            .unwrap()
            .entities;
        assert_eq!(found.iter().map(|entity| &entity.name).collect::<Vec<_>>(), [name]);
    }
}

#[test]
fn the_ties_that_count_are_the_degrees() {
    let study = large();
    study.corpus.set_status(&[3], Status::Out).unwrap();
    let network = study.corpus.graph(&GraphFilter::new()).unwrap();
    for (node, entity) in (0..).zip(&network.entities) {
        let ties = study.corpus.ties(entity.id).unwrap();
        assert_eq!(
            ties.inbound.iter().filter(|tie| tie.counts).count(),
            entity.indegree as usize
        );
        assert_eq!(ties.outbound.len(), entity.outdegree as usize);
        assert_eq!(ties.inbound.last().unwrap().counts, entity.id == 3);
        for tie in ties.inbound {
            let is_meant = |source: u32| network.entities[source as usize].id == tie.entity;
            let link = network
                .graph
                .links()
                .find(|link| link.target == node && is_meant(link.source))
                .unwrap();
            assert_eq!(link.weight, f64::from(tie.weight));
        }
    }
}

#[test]
fn the_revision_follows_other_programs_and_not_reads() {
    let study = Study::new();
    study.add(A);
    let before = study.corpus.revision().unwrap();
    study.corpus.overview().unwrap();
    assert_eq!(study.corpus.revision().unwrap(), before);
    study.reopened().rename(1, "Other").unwrap();
    assert!(study.corpus.revision().unwrap() > before);
}

#[test]
fn discovered_entities_have_one_order_whichever_was_found_first() {
    let sites = ["http://x.example/", "http://y.example/", "http://z.example/"];
    for order in [[0, 1, 2], [2, 1, 0], [1, 2, 0]] {
        let study = Study::new();
        study.add(A);
        study.add(B);
        study.save_page(A, order.map(|at| sites[at]));
        study.save_page(B, [sites[2]]);

        let names = |filter: EntityFilter| {
            let list = study.corpus.entities(&filter.statuses(&[Status::Discovered])).unwrap();
            list.entities.into_iter().map(|entity| entity.name).collect::<Vec<_>>()
        };
        let all = names(EntityFilter::new());
        assert_eq!(all, ["Z.example", "X.example", "Y.example"]);
        for offset in 0..5 {
            for limit in 0..5 {
                let expected: Vec<_> = all.iter().skip(offset).take(limit).cloned().collect();
                assert_eq!(names(EntityFilter::new().offset(offset).limit(limit)), expected);
            }
        }
    }
}

#[test]
fn a_warning_has_all_the_entities_that_it_is_about() {
    let study = Study::new();
    let ids: Vec<_> = (0..12).map(|number| study.add(&format!("s{number}.example"))).collect();
    study.corpus.graph(&GraphFilter::new()).unwrap();

    let warnings = study.corpus.take_warnings();
    let [Warning::NotCrawled(cases)] = &warnings[..] else {
        panic!("{warnings:?}");
    };
    assert_eq!(cases.entities, ids);
    assert!(cases.to_string().ends_with("; and 2 more"));
}

#[test]
fn a_search_before_any_crawl_says_that_no_page_was_read() {
    let study = Study::new();
    study.add(A);
    let warnings_of_search = || {
        study.corpus.search(&Search::new("dam"), &TextFilter::new()).unwrap();
        study.corpus.take_warnings()
    };
    assert_eq!(warnings_of_search(), [Warning::NoPageRead]);
    study.save_page(A, [B]);
    assert_eq!(warnings_of_search(), []);

    let long_ago = study.on(1);
    long_ago.take_warnings();
    long_ago.search(&Search::new("dam"), &TextFilter::new()).unwrap();
    assert_eq!(long_ago.take_warnings(), []);
}

#[test]
fn an_operator_in_small_letters_gives_a_warning() {
    let study = Study::new();
    study.save_page(A, [B]);
    let warnings = |query: &str| {
        study.corpus.search(&Search::new(query), &TextFilter::new()).unwrap();
        study.corpus.take_warnings()
    };
    assert_eq!(warnings("dam or weir"), [Warning::OperatorInSmallLetters("or".into())]);
    for query in [
        "dam OR weir",
        r#""dam or weir""#,
        r#"dam "or" weir"#,
        "not guilty",
        "livre d or",
    ] {
        assert_eq!(warnings(query), [], "{query}");
    }
}
