//! Which pages a scrape requests and keeps.

use linkweave_crawl_core::Options;

use super::study::{Study, column, options};
use super::web::{Answer, page, redirect};

#[test]
fn only_seeds_and_pages_in_scope_with_a_term_are_kept_and_followed() {
    let study = Study::new(
        &["/"],
        [
            (
                "/",
                page(
                    "Nothing.",
                    &["/dull", "/1", "http://b.example/", "/x.pdf", "http://help.a.example/"],
                ),
            ),
            ("/dull", page("Nothing.", &["/hidden"])),
            ("/1", page("Spam.", &["/2", "/"])),
            ("/2", page("Spam.", &["/too-far"])),
            ("http://help.a.example/", page("Spam.", &[])),
        ],
    );
    assert_eq!(study.scrape(), ["/", "/1", "http://help.a.example/", "/2"]);
    assert_eq!(
        study.web.take_asked(),
        ["/", "/1", "/2", "/dull", "http://help.a.example/"]
    );
}

#[test]
fn hops_size_and_language_each_leave_pages_out() {
    let french = "Nous retirons le spam dès qu'il nous est signalé par les membres de la communauté. ".repeat(20);
    let english = "We remove spam as soon as the members of this community report it to us. ".repeat(20);
    let pages = [
        ("/", page("", &["/fr", "/en"])),
        ("/fr", page(&french, &[])),
        ("/en", page(&english, &["/short"])),
    ];
    let mut study = Study::new(&["/"], pages);
    study.web.set([("/short", page("Spam.", &[]))]);
    for (options, kept) in [
        (options(Options::new().depth(0)), &["/"][..]),
        (options(Options::new().depth(1)), &["/", "/fr", "/en"]),
        (options(Options::new()), &["/", "/fr", "/en", "/short"]),
        (options(Options::new()).size_cutoff(100), &["/", "/fr", "/en"]),
        (options(Options::new().depth(1)).language("English"), &["/", "/en"]),
    ] {
        assert_eq!(column(&study.scrape_with(&options).unwrap(), "url"), kept);
    }
}

#[test]
fn only_a_seed_may_redirect_out_of_scope_and_a_linked_page_goes_by_where_it_ends() {
    let study = Study::new(
        &["/seed#rules"],
        [
            ("/seed", redirect("http://b.example/new")),
            (
                "http://b.example/new",
                page("Spam.", &["http://a.example/out", "http://a.example/old", "/more"]),
            ),
            ("/out", redirect("http://b.example/other")),
            ("/old", redirect("/1")),
            ("/1", page("Spam.", &["/older"])),
            ("/older", redirect("/old")),
        ],
    );
    assert_eq!(study.scrape(), ["/seed#rules", "/1"]);
    assert_eq!(
        study.web.take_asked(),
        ["/1", "/old", "/older", "/out", "/seed", "http://b.example/new"]
    );
}

#[test]
fn the_budget_pays_for_links_in_their_order_and_never_costs_a_seed() {
    let pages = [
        ("/", page("Spam.", &["/moved", "/2", "/3"])),
        ("/moved", redirect("/1")),
        ("/1", page("Spam.", &[])),
        ("/2", page("Spam.", &[])),
        ("/seed", page("Spam.", &[])),
    ];
    let study = Study::new(&["/", "/seed"], pages);
    let kept = |pages| {
        column(
            &study
                .scrape_with(&options(Options::new().max_pages(Some(pages))))
                .unwrap(),
            "url",
        )
    };
    assert_eq!(kept(1), ["/", "/seed"]);
    assert!(study.warnings().contains("A in spam, with 3 known pages left"));
    study.web.take_asked();
    assert_eq!(kept(3), ["/", "/seed", "/1"]);
    assert_eq!(study.web.take_asked(), ["/", "/1", "/moved", "/seed"]);
}

#[test]
fn pages_past_the_total_budget_are_left_for_fill() {
    let study = Study::new(
        &["/"],
        [("/", page("Spam.", &["/1", "/2"])), ("/1", page("Spam.", &[]))],
    );
    study.scrape_with(&options(Options::new().max_total(Some(2)))).unwrap();
    assert_eq!(study.web.take_asked(), ["/", "/1"]);
    assert!(study.warnings().contains("with 1 known page left"));
    assert_eq!(study.empties(), ["/2"]);
}

#[test]
fn a_seed_in_a_loop_or_behind_a_login_is_kept_as_a_failure_and_leads_nowhere() {
    let pages = [
        ("/", page("Spam.", &["/login"])),
        ("/round", redirect("/about")),
        ("/about", redirect("/round")),
        ("/members", redirect("/login")),
        ("/login", page("Log in.", &["/forgotten"])),
    ];
    let study = Study::new(&["/round", "/members", "/"], pages);
    let kept = study.scrape_with(&options(Options::new())).unwrap();
    assert_eq!(column(&kept, "outcome"), ["loop", "wall", "page"]);
    assert!(!study.web.take_asked().contains(&"/forgotten".to_owned()));
}

#[test]
fn each_area_gets_the_pages_behind_a_gate_that_sets_a_cookie() {
    let gated = |text, links| Answer::Gated(Box::new(page(text, links)));
    for order in 0..5 {
        let pages = [
            ("/", gated("Home.", &[])),
            ("/rules", gated("Rules.", &["/1"])),
            ("/1", gated("Spam and hate.", &[])),
            ("/gate", Answer::Gate("/".into())),
        ];
        let mut study = Study::new(&["/", "/rules"], pages);
        study.areas.insert(0, ("hate", study.areas[0].1.clone()));
        study.web.seed = order;
        assert_eq!(study.scrape(), ["/", "/rules", "/1", "/", "/rules", "/1"], "{order}");
    }
}

/// Two areas on three hosts, with redirects, failures and a login.
pub fn random_study(seed: u64) -> Study {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut urls = vec!["/login".to_owned()];
    for host in ["a.example", "help.a.example", "b.example"] {
        urls.extend((0..10).map(|number| format!("http://{host}/p{number}")));
    }
    let mut study = Study::new(&[], []);
    study.areas = ["hate", "spam"]
        .map(|area| (area, random.choose_multiple(urls.clone(), 3)))
        .into();
    for url in &urls {
        let mut links = random.choose_multiple(urls.iter().map(String::as_str), 6);
        random.shuffle(&mut links);
        let answer = match random.u8(..10) {
            0 | 1 => redirect(links[0]),
            2 => Answer::Status(random.choice([404, 500]).unwrap()),
            _ => page(
                random.choice(["Spam.", "Hate.", "Spam and hate.", "Nothing."]).unwrap(),
                &links,
            ),
        };
        study.web.set([(url.as_str(), answer)]);
    }
    study
}

#[test]
fn the_result_does_not_depend_on_the_order_of_answers_and_areas_share_their_fetches() {
    for seed in 0..25 {
        let budget = [None, Some(6), Some(12)][seed as usize % 3];
        let options = options(Options::new().depth(3).per_host(4).max_pages(budget));
        let mut results = Vec::new();
        for order in 0..3 {
            let mut study = random_study(seed);
            study.web.seed = order;
            let kept = study.scrape_with(&options).unwrap();
            let columns = ["area", "page_id", "url", "depth", "outcome"].map(|name| column(&kept, name));
            results.push((study.web.take_asked(), columns, study.empties(), study.warnings()));
        }
        assert!(
            results.iter().all(|result| *result == results[0]),
            "{seed}: {results:#?}"
        );
        let asked = &results[0].0;
        assert!(asked.windows(2).all(|pair| pair[0] != pair[1]), "{seed}: {asked:?}");
    }
}
