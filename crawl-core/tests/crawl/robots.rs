//! robots.txt, and the pace.

use linkweave_crawl_core::Settings;
use linkweave_crawl_core::pages::Outcome;

use crate::simulation::{crawl, settings};
use crate::web::{Answer, Web, cut_short, leaf, no_answer, page, redirect, reply, status, text};

const ROBOTS: &str = "a.example/robots.txt";
const HOME: &str = "a.example/";

fn site(robots: Vec<Answer>) -> Web {
    Web::default()
        .with_turns(ROBOTS, robots)
        .with(HOME, page(&["/private", "/open"]))
        .with("a.example/open", leaf())
}

fn rules() -> Answer {
    text("User-agent: *\nDisallow: /private\n")
}

#[test]
fn it_comes_first_and_once_and_a_refusal_costs_no_time() {
    let done = crawl(site(vec![rules()]), HOME, Settings::DEFAULT);
    assert_eq!(done.requests(), [ROBOTS, HOME, "a.example/open"]);
    assert_eq!(
        [ROBOTS, HOME, "a.example/open"].map(|page| done.times(page)),
        [[0], [1], [2]]
    );
    assert_eq!(done.outcome("a.example/private"), Outcome::Robots);

    let done = crawl(site(vec![rules()]), HOME, settings(|settings| settings.robots = false));
    assert_eq!(done.requests(), [HOME, "a.example/private", "a.example/open"]);
}

#[test]
fn each_origin_has_its_own() {
    let web = Web::default()
        .with(HOME, page(&["//a.example:81/private", "/private"]))
        .with(ROBOTS, rules());
    let done = crawl(web, HOME, Settings::DEFAULT);
    assert_eq!(
        done.requests(),
        [ROBOTS, HOME, "a.example:81/robots.txt", "a.example:81/private"]
    );
}

#[test]
fn a_crawl_delay_is_honoured_up_to_a_minute() {
    let done = crawl(
        site(vec![text("User-agent: *\nCrawl-delay: 7")]),
        HOME,
        Settings::DEFAULT,
    );
    assert_eq!(
        [HOME, "a.example/private", "a.example/open"].map(|page| done.times(page)),
        [[7], [14], [21]]
    );

    let done = crawl(
        site(vec![text("User-agent: *\nCrawl-delay: 61")]),
        HOME,
        Settings::DEFAULT,
    );
    assert_eq!((done.requests(), done.outcome(HOME)), (vec![ROBOTS], Outcome::TooSlow));
}

#[test]
fn what_each_answer_allows() {
    // Each case has the answer for robots.txt, the home page's outcome, and the number of requests for robots.txt.
    let cases = [
        (status(404), Outcome::Page, 1),
        (status(401), Outcome::Page, 1),
        (status(302), Outcome::Page, 1),
        (cut_short(status(404)), Outcome::Page, 1),
        (redirect("/robots.txt"), Outcome::Page, 6),
        (status(500), Outcome::Robots, 3),
        (status(429), Outcome::Robots, 3),
        (no_answer(Outcome::Unreachable), Outcome::Unreachable, 3),
        (no_answer(Outcome::Timeout), Outcome::Timeout, 3),
        (cut_short(rules()), Outcome::Unreachable, 3),
    ];
    for (answer, outcome, requests) in cases {
        let done = crawl(site(vec![answer.clone()]), HOME, Settings::DEFAULT);
        assert_eq!(
            (done.outcome(HOME), done.times(ROBOTS).len()),
            (outcome, requests),
            "{answer:?}"
        );
        assert_eq!(done.times(HOME).len(), usize::from(outcome == Outcome::Page));
        assert_eq!(done.capture(HOME).is_transient(), outcome != Outcome::Page);
    }
}

#[test]
fn a_retry_may_bring_the_whole_file() {
    let done = crawl(
        site(vec![status(500), cut_short(text("User-agent: *\n")), rules()]),
        HOME,
        Settings::DEFAULT,
    );
    assert_eq!(done.times(ROBOTS), [0, 1, 3]);
    assert_eq!(
        [HOME, "a.example/private"].map(|page| done.outcome(page)),
        [Outcome::Page, Outcome::Robots]
    );
}

#[test]
fn a_file_past_the_limit_is_read_up_to_its_last_whole_line() {
    let mut start = text("User-agent: *\nDisallow: /private\nDisallow: /").unwrap();
    start.complete = false;
    let done = crawl(site(vec![Ok(start)]), HOME, Settings::DEFAULT);
    assert_eq!(done.requests(), [ROBOTS, HOME, "a.example/open"]);
}

#[test]
fn redirects_are_followed_across_hosts_and_bind_the_first() {
    let web = site(vec![redirect("//b.test/rules")])
        .with("b.test/rules", redirect("/more"))
        .with("b.test/more", rules());
    let done = crawl(web, HOME, Settings::DEFAULT);
    assert_eq!(
        done.requests(),
        [ROBOTS, "b.test/rules", "b.test/more", HOME, "a.example/open"]
    );
    assert_eq!(done.times("b.test/more"), [1]);

    let web = site(vec![redirect("//b.test/rules")]).with("b.test/rules", no_answer(Outcome::Unreachable));
    assert_eq!(crawl(web, HOME, Settings::DEFAULT).outcome(HOME), Outcome::Robots);
}

#[test]
fn retry_after_is_honoured_up_to_five_minutes() {
    let done = crawl(
        site(vec![reply(503, &[("retry-after", "40")], ""), rules()]),
        HOME,
        Settings::DEFAULT,
    );
    assert_eq!((done.times(ROBOTS), done.outcome(HOME)), (vec![0, 40], Outcome::Page));

    let done = crawl(
        site(vec![reply(503, &[("retry-after", "301")], ""), rules()]),
        HOME,
        Settings::DEFAULT,
    );
    assert_eq!((done.requests(), done.outcome(HOME)), (vec![ROBOTS], Outcome::TooSlow));
}

#[test]
fn the_hosts_of_a_domain_share_a_limit() {
    let hosts: Vec<_> = (0..24).map(|number| format!("//h{number}.a.example/")).collect();
    let done = crawl(
        Web::default().with(HOME, page(&hosts)),
        HOME,
        settings(|settings| settings.robots = false),
    );
    let times: Vec<_> = hosts.iter().flat_map(|host| done.times(&host[2..])).collect();
    assert_eq!(times.len(), 24);
    assert!(
        times
            .iter()
            .all(|second| times.iter().filter(|other| *other == second).count() <= 8),
        "{times:?}"
    );
}
