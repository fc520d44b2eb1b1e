//! Transient failures, and pages that may be cut short.

use linkweave_crawl_core::pages::Outcome;
use linkweave_crawl_core::{Budget, Settings};

use crate::simulation::{Simulation, crawl, settings};
use crate::web::{Answer, Web, cut_short, leaf, no_answer, page, reply, status};

const HOME: &str = "a.example/";

fn answering(answers: Vec<Answer>) -> Simulation {
    crawl(
        Web::default().with_turns(HOME, answers),
        HOME,
        settings(|settings| settings.robots = false),
    )
}

#[test]
fn only_transient_failures_are_retried_and_one_capture_is_kept() {
    // Each case has the answers, the seconds at which the page is requested, and its outcome.
    let cases = [
        (vec![status(500)], vec![0, 1, 3], Outcome::HttpError),
        (vec![no_answer(Outcome::Unreachable), leaf()], vec![0, 1], Outcome::Page),
        (vec![status(500), status(404)], vec![0, 1], Outcome::HttpError),
        (vec![status(403), leaf()], vec![0], Outcome::Blocked),
        (
            vec![reply(429, &[("retry-after", "30")], ""), leaf()],
            vec![0, 30],
            Outcome::Page,
        ),
        (
            vec![reply(429, &[("retry-after", "999")], ""), leaf()],
            vec![0],
            Outcome::Blocked,
        ),
    ];
    for (answers, times, outcome) in cases {
        let done = answering(answers);
        assert_eq!(
            (done.times(HOME), done.outcome(HOME), done.policy.kept.len()),
            (times, outcome, 1)
        );
    }
}

#[test]
fn a_page_that_may_be_cut_short_is_retried_and_the_best_try_stands() {
    let links = |count: usize| page(&["/1", "/2", "/3"][..count]);
    let cut = |count| cut_short(links(count));
    // Each case has the answers, and then the number of requests, the number of links, and whether the page is partial.
    let cases = [
        (vec![cut(2), links(1)], (2, 1, false)),
        (vec![cut(1), cut(3), cut(2)], (3, 3, true)),
        (vec![cut(2)], (2, 2, true)),
        (vec![cut(2), status(500)], (3, 2, true)),
        (vec![cut(2), no_answer(Outcome::Timeout), links(3)], (3, 3, false)),
        (vec![cut(2), status(403)], (2, 2, true)),
        (vec![cut(2), status(200)], (2, 2, true)),
    ];
    for (number, (answers, expected)) in cases.into_iter().enumerate() {
        let done = answering(answers);
        let capture = done.capture(HOME);
        let links = capture.document().map_or(0, |document| document.links.len());
        assert_eq!(
            (done.times(HOME).len(), links, capture.is_partial),
            expected,
            "case {number}"
        );
        assert_eq!(done.policy.kept.len(), 1 + links, "its links are followed");
    }
    assert_eq!(answering(vec![cut(2), status(404)]).outcome(HOME), Outcome::HttpError);
}

#[test]
fn an_overloaded_host_is_asked_ever_more_slowly_and_then_left() {
    let paths: Vec<_> = (0..20).map(|number| format!("/{number}")).collect();
    let mut web = Web::default().with(HOME, page(&paths));
    for path in &paths {
        web = web.with(&format!("a.example{path}"), status(503));
    }
    let done = crawl(web, HOME, settings(|settings| settings.retries = 0));
    let mut times: Vec<_> = paths
        .iter()
        .flat_map(|path| done.times(&format!("a.example{path}")))
        .collect();
    times.sort();
    assert_eq!(times, [2, 4, 8, 16, 32, 64]);
    let left = done
        .policy
        .kept
        .iter()
        .filter(|(_, capture)| capture.outcome() == Outcome::TooSlow);
    assert_eq!(left.filter(|(_, capture)| capture.is_transient()).count(), 14);
}

#[test]
fn a_crawl_that_is_stopped_keeps_what_was_to_be_retried() {
    let web = Web::default()
        .with(HOME, page(&["/1", "/2"]))
        .with("a.example/1", cut_short(page(&["/3"])));
    let mut simulation = Simulation::new(web, Settings::DEFAULT);
    simulation.add_task(&[HOME], Budget::PerSite);
    simulation.run_until(|simulation| simulation.requests().len() == 4);
    simulation.crawl.end(&mut simulation.policy);
    assert!(simulation.capture("a.example/1").is_partial);
}
