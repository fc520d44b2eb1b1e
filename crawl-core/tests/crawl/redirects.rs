//! Redirects: chains, loops, what only looks like a loop, and walls.

use linkweave_crawl_core::pages::Outcome;
use linkweave_crawl_core::{Budget, Settings};

use crate::simulation::{Simulation, crawl, settings};
use crate::web::{Answer, Web, leaf, page, redirect, redirect_with_cookie, text};

const HOME: &str = "a.example/";

fn chain(hops: usize) -> Web {
    let mut web = Web::default().with(&format!("a.example/{hops}"), leaf());
    for hop in 0..hops {
        web = web.with(&format!("a.example/{hop}"), redirect(&format!("/{}", hop + 1)));
    }
    web
}

#[test]
fn a_chain_costs_no_depth_and_each_hop_meets_robots_and_the_scope() {
    let web = Web::default()
        .with(HOME, redirect("//b.example/"))
        .with("b.example/robots.txt", text("User-agent: *\nDisallow: /private"))
        .with("b.example/", page(&["/meta", "/sneak", "/leave"]))
        .with("b.example/meta", text("<meta http-equiv=refresh content='0;url=/end'>"))
        .with("b.example/end", page(&["/too-deep"]))
        .with("b.example/sneak", redirect("/private"))
        .with("b.example/leave", redirect("//c.test/"));
    let done = crawl(web, HOME, Settings::DEFAULT);
    assert_eq!(done.results()["http://b.example/end"], (Outcome::Page, Some(1)));
    assert_eq!(done.outcome("b.example/private"), Outcome::Robots);
    assert_eq!(done.destination("b.example/leave"), "c.test/");
    for page in ["b.example/private", "b.example/too-deep", "c.test/"] {
        assert!(done.times(page).is_empty(), "{page}");
    }
}

#[test]
fn twenty_hops_are_followed_and_no_more() {
    let done = crawl(chain(20), "a.example/0", Settings::DEFAULT);
    assert_eq!(
        (done.outcome("a.example/20"), done.destination("a.example/0")),
        (Outcome::Page, "a.example/20".into())
    );

    let done = crawl(chain(30), "a.example/0", Settings::DEFAULT);
    assert_eq!(
        (done.outcome("a.example/21"), done.times("a.example/21")),
        (Outcome::Loop, vec![])
    );
    assert!(done.crawl.route("http://a.example/0").is_loop());
}

#[test]
fn a_loop_is_asked_once_or_a_few_times_if_it_sets_cookies() {
    let done = crawl(
        Web::default()
            .with(HOME, redirect("/b"))
            .with("a.example/b", redirect("/")),
        HOME,
        Settings::DEFAULT,
    );
    assert!(done.asks_nothing_twice() && done.crawl.route("http://a.example/").is_loop());

    let done = crawl(
        Web::default().with(HOME, redirect_with_cookie("/")),
        HOME,
        Settings::DEFAULT,
    );
    assert!(done.times(HOME).len() == 3 && done.crawl.route("http://a.example/").is_loop());
}

#[test]
fn a_page_that_sets_a_cookie_and_comes_back_is_read() {
    let web = Web::default().with_handler(HOME, |state| {
        if state.has_cookie {
            leaf()
        } else {
            redirect_with_cookie("/")
        }
    });
    let done = crawl(web, HOME, Settings::DEFAULT);
    assert_eq!(
        (done.outcome(HOME), done.destination(HOME)),
        (Outcome::Page, HOME.into())
    );
}

#[test]
fn all_the_pages_behind_one_cookie_gate_are_read() {
    for seed in 0..20 {
        let mut web = Web::default()
            .with(HOME, page(&["/a", "/b", "/c"]))
            .with("a.example/gate", redirect_with_cookie("/a"));
        let pages = ["a.example/a", "a.example/b", "a.example/c"];
        for page in pages {
            web = web.with_handler(page, |state| if state.has_cookie { leaf() } else { redirect("/gate") });
        }
        let mut simulation = Simulation::new(web, settings(|settings| settings.per_host = 3));
        simulation.random = Some(fastrand::Rng::with_seed(seed));
        simulation.add_task(&[HOME], Budget::PerSite);
        simulation.run();
        assert_eq!(pages.map(|page| simulation.outcome(page)), [Outcome::Page; 3], "{seed}");
    }
}

#[test]
fn a_session_id_is_sent_but_is_no_part_of_the_page() {
    let with_id = "a.example/?PHPSESSID=0123456789abcdef0123456789abcdef";
    let web = Web::default()
        .with(HOME, redirect(&format!("//{with_id}")))
        .with(with_id, page(&["/?PHPSESSID=2", "/b"]));
    let done = crawl(web, HOME, Settings::DEFAULT);
    assert_eq!(done.requests()[1..], [HOME, with_id, "a.example/b"]);
    assert_eq!((done.outcome(HOME), done.results().len()), (Outcome::Page, 2));
}

#[test]
fn a_redirect_to_a_wall_does_not_count() {
    let web = Web::default()
        .with(HOME, page(&["/ada", "/bob"]))
        .with("a.example/ada", redirect("/login"))
        .with("a.example/bob", redirect("/gate"))
        .with(
            "a.example/gate",
            text("<form><input type=password></form><a href=/help>Help</a>"),
        );
    let done = crawl(web, HOME, settings(|settings| settings.depth = 5));
    assert_eq!(
        ["a.example/ada", "a.example/bob"].map(|page| done.destination(page)),
        ["a.example/ada", "a.example/bob"]
    );
    assert_eq!(
        (done.outcome("a.example/gate"), done.times("a.example/help")),
        (Outcome::Wall, vec![])
    );
}

fn sent_outside(senders: usize, answer: Answer) -> Web {
    let paths: Vec<_> = (0..senders).map(|number| format!("/p{number}")).collect();
    let mut web = Web::default().with(HOME, page(&paths));
    for (number, path) in paths.iter().enumerate() {
        web = web.with(
            &format!("a.example{path}"),
            redirect(&format!("//portal.test/in?visit={number}")),
        );
        web = web.with(&format!("portal.test/in?visit={number}"), answer.clone());
    }
    web
}

#[test]
fn a_place_outside_is_inspected_once_when_several_pages_are_sent_there() {
    let wall = text("<form><input type=password></form>");
    let inspections = |done: &Simulation| {
        done.requests()
            .iter()
            .filter(|url| url.starts_with("portal.test/in"))
            .count()
    };

    let done = crawl(sent_outside(9, wall.clone()), HOME, Settings::DEFAULT);
    assert_eq!(inspections(&done), 1);
    for number in 0..9 {
        assert!(
            done.crawl.route(&format!("http://a.example/p{number}")).is_diverted(),
            "{number}"
        );
    }

    let done = crawl(sent_outside(9, page(&["//a.example/hidden"])), HOME, Settings::DEFAULT);
    assert_eq!(
        (inspections(&done), done.destination("a.example/p0")),
        (1, "portal.test/in?visit=0".into())
    );
    assert!(
        done.results()
            .keys()
            .all(|url| !url.contains("portal") && !url.contains("hidden"))
    );

    assert_eq!(
        inspections(&crawl(sent_outside(2, wall.clone()), HOME, Settings::DEFAULT)),
        0
    );
    let forbidden = sent_outside(9, wall.clone()).with("portal.test/robots.txt", text("User-agent: *\nDisallow: /"));
    assert_eq!(inspections(&crawl(forbidden, HOME, Settings::DEFAULT)), 0);

    let mut simulation = Simulation::new(sent_outside(9, wall), Settings::DEFAULT);
    simulation.policy.forbids_inspections = true;
    simulation.add_task(&[HOME], Budget::PerSite);
    simulation.run();
    assert_eq!(inspections(&simulation), 0);
}

#[test]
fn a_short_link_is_resolved_even_from_the_last_level() {
    let web = Web::default()
        .with(HOME, page(&["//bit.ly/x"]))
        .with("bit.ly/x", redirect("//b.example/story"));
    let done = crawl(web, HOME, settings(|settings| settings.depth = 0));
    assert_eq!(
        (done.destination("bit.ly/x"), done.times("b.example/story")),
        ("b.example/story".into(), vec![])
    );
}
