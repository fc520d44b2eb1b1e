//! Several tasks in one crawl: what they share, their budgets and their tallies.

use linkweave_crawl_core::pages::Outcome;
use linkweave_crawl_core::{Budget, Settings, Tally};

use crate::simulation::{Simulation, crawl, settings};
use crate::web::{Web, leaf, page, redirect, status};

const A: &str = "a.example/";
const B: &str = "b.example/";

fn two_sites() -> Web {
    let links = ["/1", "/2", "/3", "/4"];
    Web::default().with(A, page(&links)).with(B, page(&links))
}

fn counts(tally: Tally) -> [usize; 3] {
    [tally.done, tally.waiting, tally.over_budget]
}

#[test]
fn tasks_share_a_fetch_and_each_has_its_own_depth() {
    for seed in 0..20 {
        let web = Web::default()
            .with(A, page(&["/shared"]))
            .with_turns("a.example/shared", vec![status(500), page(&["/deeper"])])
            .with("a.example/deeper", page(&["/deepest"]));
        let mut simulation = Simulation::new(web, settings(|settings| settings.per_host = 4));
        simulation.random = Some(fastrand::Rng::with_seed(seed));
        simulation.policy.uses_cache = true;
        for start in [A, A, "a.example/shared"] {
            simulation.add_task(&[start], Budget::Whole);
        }
        simulation.run();
        let requests =
            [A, "a.example/shared", "a.example/deeper", "a.example/deepest"].map(|page| simulation.times(page).len());
        assert_eq!(requests, [1, 2, 1, 0], "{seed}");
    }
}

#[test]
fn a_short_link_is_asked_once_and_leads_on_in_each_task() {
    let web = Web::default()
        .with(A, page(&["//bit.ly/x"]))
        .with(B, page(&["//bit.ly/x"]))
        .with("bit.ly/x", redirect("//c.example/story"))
        .with("c.example/story", leaf());
    let mut simulation = Simulation::new(web, Settings::DEFAULT);
    let tasks = [A, B].map(|start| simulation.add_task(&[start], Budget::Whole));
    simulation.run();
    assert_eq!(simulation.times("bit.ly/x").len(), 1);
    let stories = simulation
        .policy
        .kept
        .iter()
        .filter(|(_, capture)| capture.url.path() == "/story");
    assert_eq!(stories.map(|(visit, _)| visit.task).collect::<Vec<_>>(), tasks);
}

#[test]
fn tasks_share_a_host_s_pace_and_its_robots_txt() {
    let mut simulation = Simulation::new(two_sites(), Settings::DEFAULT);
    simulation.add_task(&["a.example/1"], Budget::Whole);
    simulation.run();
    simulation.add_task(&["a.example/2"], Budget::Whole);
    simulation.run();
    assert_eq!(
        ["a.example/robots.txt", "a.example/1", "a.example/2"].map(|page| simulation.times(page)),
        [[0], [1], [2]]
    );
}

#[test]
fn a_cancelled_task_makes_no_more_requests_and_the_others_go_on() {
    let mut simulation = Simulation::new(two_sites(), Settings::DEFAULT);
    let tasks = [A, B].map(|start| simulation.add_task(&[start], Budget::Whole));
    simulation.run_until(|simulation| !simulation.times("a.example/1").is_empty());
    simulation.crawl.cancel(tasks[0]);
    simulation.run();
    assert!(simulation.times("a.example/2").is_empty());
    assert_eq!(
        tasks.map(|task| counts(simulation.crawl.tally_of(task))),
        [[2, 0, 0], [5, 0, 0]]
    );
}

#[test]
fn a_task_that_waited_for_a_cancelled_one_fetches_the_page_itself() {
    let web = Web::default().with_turns(A, vec![status(500), leaf()]);
    let mut simulation = Simulation::new(web, settings(|settings| settings.delay = 0.0));
    let tasks = [A, A].map(|start| simulation.add_task(&[start], Budget::Whole));
    simulation.run_until(|simulation| !simulation.times(A).is_empty());
    simulation.crawl.cancel(tasks[0]);
    simulation.run();
    assert_eq!(
        (simulation.outcome(A), simulation.policy.kept.last().unwrap().0.task),
        (Outcome::Page, tasks[1])
    );
}

#[test]
fn a_budget_is_for_each_site_or_for_the_whole_task() {
    let mut simulation = Simulation::new(two_sites(), settings(|settings| settings.max_pages = Some(3)));
    let task = simulation.add_task(&[A, B], Budget::PerSite);
    assert_eq!(counts(simulation.crawl.tally_of(task)), [0, 2, 0]);
    simulation.run();
    assert_eq!(counts(simulation.crawl.tally_of(task)), [6, 0, 4]);
    assert_eq!(simulation.crawl.over_budget(), [("a.example", 2), ("b.example", 2)]);

    let mut simulation = Simulation::new(two_sites(), settings(|settings| settings.max_pages = Some(3)));
    let task = simulation.add_task(&[A, B], Budget::Whole);
    simulation.run();
    assert_eq!(counts(simulation.crawl.tally_of(task)), [3, 0, 7]);

    assert_eq!(
        crawl(two_sites(), A, settings(|settings| settings.max_total = Some(2)))
            .crawl
            .tally()
            .done,
        2
    );
}

#[test]
fn a_budget_bounds_the_requests_for_robots_txt() {
    let hosts: Vec<_> = (0..50).map(|number| format!("//h{number}.a.example/")).collect();
    let done = crawl(
        Web::default().with(A, page(&hosts)),
        A,
        settings(|settings| settings.max_pages = Some(3)),
    );
    assert_eq!(done.requests().len(), 6);
}

#[test]
fn the_policy_decides_whether_links_are_followed() {
    let mut simulation = Simulation::new(two_sites(), Settings::DEFAULT);
    simulation.policy.follows_no_links = true;
    simulation.add_task(&[A], Budget::Whole);
    simulation.run();
    assert_eq!(simulation.results().len(), 1);
}
