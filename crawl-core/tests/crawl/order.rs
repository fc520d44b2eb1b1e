//! Results do not depend on the order of the answers.

use std::time::Duration;

use fastrand::Rng;
use linkweave_crawl_core::Budget;
use linkweave_crawl_core::pages::Outcome;

use crate::simulation::{Simulation, settings};
use crate::web::{Answer, Web, cut_short, no_answer, page, redirect, redirect_with_cookie, reply, status, text};

const PAGES: usize = 60;

fn address(number: usize) -> String {
    match number % 6 {
        4 => format!("bit.ly/p{number}"),
        5 => format!("outside.test/the-page-{number}"),
        host => format!("h{host}.example/p{number}"),
    }
}

fn random_links(random: &mut Rng) -> Vec<String> {
    (0..4)
        .map(|_| format!("//{}", address(random.usize(..PAGES))))
        .collect()
}

/// Whether some pages of a web need a second request.
#[derive(Clone, Copy, PartialEq)]
enum Network {
    Reliable,
    Flaky,
}

/// A web of pages, redirects, short links and failures.
fn random_web(seed: u64, network: Network) -> Web {
    let is_flaky = network == Network::Flaky;
    let mut random = Rng::with_seed(seed);
    let mut web = Web::default().with("h1.example/robots.txt", text("User-agent: *\nDisallow: /p1"));
    for number in 0..PAGES {
        let links = random_links(&mut random);
        let roll = random.u8(..10);
        let answers = if address(number).starts_with("bit.ly") || roll < 2 {
            vec![redirect(&links[0])]
        } else if roll == 2 {
            vec![status(404)]
        } else if roll == 3 && is_flaky {
            vec![no_answer(Outcome::Unreachable), page(&links)]
        } else if roll == 4 && is_flaky {
            vec![cut_short(page(&links[..1])), page(&links)]
        } else {
            vec![page(&links)]
        };
        web = web.with_turns(&address(number), answers);
    }
    web
}

/// `order` seeds the delays, and so decides the order of the answers.
fn run(web: Web, tasks: &[&[&str]], order: u64) -> Simulation {
    let settings = settings(|settings| {
        settings.depth = 3;
        settings.per_host = 3;
    });
    let mut simulation = Simulation::new(web, settings);
    simulation.random = Some(Rng::with_seed(order));
    simulation.policy.uses_cache = tasks.len() > 1;
    for starts in tasks {
        simulation.add_task(starts, Budget::PerSite);
    }
    simulation.run();
    simulation
}

#[test]
fn one_task_gives_the_same_outcomes_depths_and_destinations() {
    for seed in 0..25 {
        let summary = |order| {
            let done = run(
                random_web(seed, Network::Flaky),
                &[&["h0.example/p0", "h2.example/p2"]],
                order,
            );
            let destinations: Vec<_> = (0..PAGES).map(|number| done.destination(&address(number))).collect();
            (done.results(), destinations)
        };
        let first = summary(0);
        for order in 1..6 {
            assert_eq!(summary(order), first, "web {seed}, order {order}");
        }
    }
}

#[test]
fn several_tasks_fetch_what_each_would_alone() {
    let tasks: [&[&str]; 3] = [
        &["h0.example/p0"],
        &["h2.example/p2"],
        &["h3.example/p3", "h0.example/p0"],
    ];
    for seed in 0..25 {
        let mut alone: Vec<_> = tasks
            .iter()
            .flat_map(|starts| {
                run(random_web(seed, Network::Reliable), &[starts], 0)
                    .results()
                    .into_keys()
            })
            .collect();
        alone.sort();
        alone.dedup();
        for order in 0..4 {
            let done = run(random_web(seed, Network::Reliable), &tasks, order);
            assert_eq!(
                done.results().into_keys().collect::<Vec<_>>(),
                alone,
                "web {seed}, order {order}"
            );
        }
    }
}

fn unruly_answer(number: usize, random: &mut Rng) -> Answer {
    let links = random_links(random);
    match random.u8(..16) {
        0 | 1 => redirect(&links[0]),
        2 => redirect("//portal.test/in"),
        3 => redirect_with_cookie(&format!("//{}", address(number))),
        4 => redirect_with_cookie(&links[0]),
        5 => {
            // Now and then the pause is so long that the host is abandoned.
            let seconds = if random.usize(..8) == 7 { "999" } else { "5" };
            reply(503, &[("retry-after", seconds)], "")
        }
        6 => no_answer(Outcome::Timeout),
        7 => cut_short(page(&links)),
        _ => page(&links),
    }
}

/// A web with any mix of answers, which change from one request to the next.
fn unruly_web(random: &mut Rng) -> Web {
    let mut web = Web::default();
    for number in 0..PAGES {
        let answers = (0..3).map(|_| unruly_answer(number, random)).collect();
        web = web.with_turns(&address(number), answers);
    }
    web.with("portal.test/in", text("<form><input type=password></form>"))
        .with_turns(
            "h1.example/robots.txt",
            vec![status(500), redirect("//h2.example/rules")],
        )
        .with("h2.example/rules", text("User-agent: *\nDisallow: /p1"))
}

#[test]
fn whatever_happens_a_crawl_ends_and_keeps_to_robots_txt_and_the_pace() {
    for seed in 0..300 {
        let mut random = Rng::with_seed(seed);
        let settings = settings(|settings| {
            settings.depth = 4;
            settings.per_host = random.usize(1..4);
            settings.max_pages = Some(random.u64(1..30));
        });
        let is_one_at_a_time = settings.per_host == 1;
        let mut simulation = Simulation::new(unruly_web(&mut random), settings);
        simulation.random = Some(random.fork());
        simulation.policy.uses_cache = random.bool();
        let mut tasks = Vec::new();
        for budget in [Budget::Whole, Budget::PerSite, Budget::Whole] {
            tasks.push(simulation.add_task(&["h0.example/p0", &address(random.usize(..PAGES))], budget));
            let pause = simulation.requests().len() + random.usize(..10);
            simulation.run_until(|simulation| simulation.requests().len() >= pause);
        }
        simulation.crawl.cancel(tasks[random.usize(..3)]);
        simulation.run();

        assert!(
            simulation
                .requests()
                .iter()
                .all(|url| !url.starts_with("h1.example/p1")),
            "{seed}"
        );
        assert!(
            !is_one_at_a_time || simulation.shortest_pause() >= Duration::from_secs(1),
            "{seed}"
        );
        let tallies: Vec<_> = tasks.iter().map(|&task| simulation.crawl.tally_of(task)).collect();
        assert!(tallies.iter().all(|tally| tally.waiting == 0), "{seed}");
        assert_eq!(
            tallies.iter().map(|tally| tally.done).sum::<usize>(),
            simulation.policy.kept.len()
        );
    }
}
