//! The frontier on simulated webs, with a simulated clock.

use std::collections::{BTreeMap, BinaryHeap, VecDeque};
use std::time::Duration;

use linkweave_crawl_core::{Answer, Frontier, Limits, Next, PageId, Reach, State, Work};

const SECOND: Duration = Duration::from_secs(1);
const HOSTS: usize = 4;

/// Page n is on host n % 4. Every seventh is out of scope.
#[derive(Clone)]
enum Page {
    Links(Vec<usize>),
    Redirect(usize),
}

fn random_web(rng: &mut fastrand::Rng, size: usize) -> Vec<Page> {
    let mut page = || match rng.u8(..6) {
        0 => Page::Redirect(rng.usize(..size)),
        _ => Page::Links((0..rng.usize(..5)).map(|_| rng.usize(..size)).collect()),
    };
    (0..size).map(|_| page()).collect()
}

fn add(frontier: &mut Frontier, page: usize) -> PageId {
    let host = (page % HOSTS).to_string();
    frontier
        .add(
            &page.to_string(),
            &host,
            &host,
            if page % 7 == 6 { Reach::Outside } else { Reach::InScope },
        )
        .unwrap()
}

fn started(limits: Limits, pages: &[usize]) -> Frontier {
    let mut frontier = Frontier::new(limits);
    for &page in pages {
        let id = add(&mut frontier, page);
        frontier.start(id);
    }
    frontier
}

/// Runs until `answers` have come or all is done. Gives each answered request as page, start and end.
fn simulate(
    frontier: &mut Frontier,
    web: &[Page],
    answers: usize,
    mut latency: impl FnMut(usize) -> Duration,
) -> Vec<(usize, Duration, Duration)> {
    let (mut now, mut pending, mut log) = (Duration::ZERO, BinaryHeap::new(), Vec::new());
    while log.len() < answers {
        let wake = match frontier.next(now) {
            Next::Done => break,
            Next::Work(Work::Page(id)) => {
                let page = frontier.url(id).parse().unwrap();
                pending.push(std::cmp::Reverse((now + latency(page), now, id, page)));
                continue;
            }
            Next::WakeAt(time) => time,
            _ => Duration::MAX,
        };
        match pending.peek() {
            Some(&std::cmp::Reverse((end, start, id, page))) if end <= wake => {
                pending.pop();
                now = end;
                log.push((page, start, end));
                match &web[page] {
                    Page::Redirect(target) => {
                        let target = add(frontier, *target);
                        frontier.finish(id, Answer::Redirect(target), now);
                    }
                    Page::Links(targets) => {
                        let targets: Vec<_> = targets.iter().map(|&target| add(frontier, target)).collect();
                        frontier.finish(id, Answer::Links(&targets), now);
                    }
                }
            }
            _ => now = wake,
        }
    }
    log
}

fn depths(frontier: &Frontier) -> BTreeMap<usize, u32> {
    let answered = frontier
        .pages()
        .filter(|&id| matches!(frontier.state(id), State::Done | State::Redirected));
    answered
        .map(|id| (frontier.url(id).parse().unwrap(), frontier.depth(id).unwrap()))
        .collect()
}

/// Breadth-first search, with redirects for free.
fn expected_depths(web: &[Page], starts: &[usize], limit: u32) -> BTreeMap<usize, u32> {
    let (mut found, mut queue) = (
        BTreeMap::new(),
        starts.iter().map(|&page| (page, 0)).collect::<VecDeque<_>>(),
    );
    while let Some((page, depth)) = queue.pop_front() {
        if depth <= limit && page % 7 != 6 && !found.contains_key(&page) {
            found.insert(page, depth);
            match &web[page] {
                Page::Redirect(target) => queue.push_front((*target, depth)),
                Page::Links(targets) => queue.extend(targets.iter().map(|&target| (target, depth + 1))),
            }
        }
    }
    found
}

#[test]
fn whatever_the_order_of_answers_each_page_is_fetched_once_at_its_least_depth_and_politely() {
    let mut rng = fastrand::Rng::with_seed(1);
    for round in 0..300 {
        let (web, depth) = (random_web(&mut rng, 120), round % 7);
        let mut frontier = started(
            Limits {
                depth,
                ..Limits::default()
            },
            &[0, 1, 2],
        );
        let log = simulate(&mut frontier, &web, usize::MAX, |_| SECOND * rng.u32(1..30).pow(2) / 20);
        assert_eq!(depths(&frontier), expected_depths(&web, &[0, 1, 2], depth));
        assert_eq!((log.len(), frontier.unfinished()), (depths(&frontier).len(), 0));
        for host in 0..HOSTS {
            let requests: Vec<_> = log.iter().filter(|(page, ..)| page % HOSTS == host).collect();
            assert!(requests.windows(2).all(|pair| pair[1].1 >= pair[0].2 + SECOND));
        }
    }
}

#[test]
fn a_restored_frontier_ends_as_an_unbroken_one_and_can_go_deeper() {
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..100 {
        let web = random_web(&mut rng, 120);
        let mut frontier = started(
            Limits {
                depth: 2,
                ..Limits::default()
            },
            &[0, 1],
        );
        let before = simulate(&mut frontier, &web, rng.usize(..20), |_| SECOND * rng.u32(1..9));
        let saved = frontier.save(Duration::ZERO);
        #[cfg(feature = "serde")]
        let saved = serde_json::from_str(&serde_json::to_string(&saved).unwrap()).unwrap();
        let mut frontier = Frontier::restore(
            saved,
            Limits {
                depth: 4,
                ..Limits::default()
            },
        )
        .unwrap();
        let after = simulate(&mut frontier, &web, usize::MAX, |_| SECOND);
        assert_eq!(depths(&frontier), expected_depths(&web, &[0, 1], 4));
        assert_eq!(before.len() + after.len(), depths(&frontier).len());
    }
}

#[test]
fn a_slow_host_holds_up_no_other() {
    let web = vec![Page::Links(Vec::new()); 20];
    let mut frontier = started(
        Limits {
            per_host: 2,
            delay: Duration::ZERO,
            ..Limits::default()
        },
        &[0, 4, 8, 1, 5, 9, 17],
    );
    let log = simulate(&mut frontier, &web, usize::MAX, |page| {
        if page % HOSTS == 0 { SECOND * 100 } else { SECOND }
    });
    let ends: Vec<_> = log.iter().map(|(page, _, end)| (*page, end.as_secs())).collect();
    assert_eq!(ends, [(1, 1), (5, 1), (9, 2), (17, 2), (0, 100), (4, 100), (8, 200)]);
}

#[test]
fn a_budget_keeps_the_shallowest_pages_and_leaves_other_sites_alone() {
    let mut web = vec![Page::Links(vec![12, 16]); 20];
    web[0] = Page::Links(vec![4, 8, 1]);
    let mut frontier = started(
        Limits {
            depth: 9,
            pages_per_site: 3,
            ..Limits::default()
        },
        &[0],
    );
    simulate(&mut frontier, &web, usize::MAX, |_| SECOND);
    assert_eq!(depths(&frontier).into_keys().collect::<Vec<_>>(), [0, 1, 4, 8]);
    assert_eq!(frontier.state(frontier.find("12").unwrap()), State::OverBudget);
}

#[test]
fn retries_back_off_and_run_out() {
    let mut frontier = started(
        Limits {
            delay: Duration::ZERO,
            ..Limits::default()
        },
        &[0],
    );
    for (now, again) in [(0, 1), (1, 3)] {
        assert_eq!(frontier.next(SECOND * now), Next::Work(Work::Page(0)));
        assert!(frontier.retry(0, SECOND * now));
        assert_eq!(frontier.next(SECOND * now), Next::WakeAt(SECOND * again));
    }
    frontier.pause_until(frontier.host_of(0), SECOND * 60);
    assert_eq!(frontier.next(SECOND * 3), Next::WakeAt(SECOND * 60));
    assert_eq!(frontier.next(SECOND * 60), Next::Work(Work::Page(0)));
    assert!(!frontier.retry(0, SECOND * 60));
}

#[test]
fn an_errand_goes_before_held_pages_and_a_skipped_page_costs_no_delay() {
    let mut frontier = started(Limits::default(), &[0, 4]);
    assert_eq!(frontier.next(Duration::ZERO), Next::Work(Work::Page(0)));
    frontier.hold(0);
    frontier.add_errand(0, 7, Duration::ZERO);
    assert_eq!(frontier.next(Duration::ZERO), Next::Work(Work::Errand(0, 7)));
    frontier.finish_errand(0, SECOND);
    frontier.slow_down(0, SECOND * 5);
    frontier.release(0);
    assert_eq!(frontier.next(SECOND), Next::WakeAt(SECOND * 6));
    assert_eq!(frontier.next(SECOND * 6), Next::Work(Work::Page(0)));
    frontier.skip(0);
    assert_eq!(frontier.next(SECOND * 6), Next::Work(Work::Page(1)));
}

/// Answers each request at once. Gives the time and the page of each, until the host is given up or all is done.
fn requests(frontier: &mut Frontier, is_overloaded: impl Fn(PageId) -> bool) -> Vec<(Duration, PageId)> {
    let mut now = Duration::ZERO;
    let mut log = Vec::new();
    loop {
        match frontier.next(now) {
            Next::Work(Work::Page(id)) => {
                log.push((now, id));
                if !frontier.report_load(frontier.host_of(id), is_overloaded(id)) {
                    return log;
                }
                if !(is_overloaded(id) && frontier.retry(id, now)) {
                    frontier.finish(id, Answer::Links(&[]), now);
                }
            }
            Next::WakeAt(time) => now = time,
            _ => return log,
        }
    }
}

/// Start pages, spread over the hosts of one domain.
fn on_subdomains(delay: Duration, pages: usize, hosts: usize) -> Frontier {
    let mut frontier = Frontier::new(Limits {
        delay,
        ..Limits::default()
    });
    for page in 0..pages {
        let id = frontier
            .add(&page.to_string(), &format!("d{}", page % hosts), "site", Reach::InScope)
            .unwrap();
        frontier.set_domain(frontier.host_of(id), "a.example").unwrap();
        frontier.start(id);
    }
    frontier
}

#[test]
fn the_hosts_of_a_domain_share_a_pace_that_holds_up_no_other() {
    let mut frontier = on_subdomains(SECOND, 900, 300);
    let other = frontier.add("other", "b.example", "b.example", Reach::InScope).unwrap();
    frontier.set_domain(frontier.host_of(other), "b.example").unwrap();
    frontier.start(other);
    let mut frontier = Frontier::restore(frontier.save(Duration::ZERO), Limits::default()).unwrap();

    let mut log = requests(&mut frontier, |_| false);
    assert!(log.contains(&(Duration::ZERO, other)));
    log.retain(|&(_, page)| page != other);
    assert_eq!(log.len(), 900);
    assert!(log.windows(2).all(|pair| pair[1].0 - pair[0].0 == SECOND / 8));

    let unpaced = requests(&mut on_subdomains(Duration::ZERO, 900, 300), |_| false);
    assert!(unpaced.iter().all(|(time, _)| time.is_zero()));
}

#[test]
fn an_overloaded_host_is_asked_more_and_more_slowly_and_then_left() {
    let log = requests(&mut on_subdomains(SECOND, 100, 1), |_| true);
    let seconds: Vec<_> = log.iter().map(|(time, _)| time.as_secs()).collect();
    assert_eq!(seconds, [0, 2, 6, 14, 30, 62]);
}

#[test]
fn a_host_that_recovers_gets_its_pace_back() {
    let log = requests(&mut on_subdomains(SECOND, 100, 1), |page| page == 0);
    let last = &log[log.len() - 2..];
    assert_eq!((log.len(), last[1].0 - last[0].0), (102, SECOND));
}

#[test]
fn a_run_of_broken_pages_does_not_cost_a_host_its_other_pages() {
    let log = requests(&mut on_subdomains(SECOND, 100, 1), |page| page < 8);
    let answered = log.iter().filter(|(_, page)| *page >= 8).count();
    assert_eq!(answered, 92);
}
