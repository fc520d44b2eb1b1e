//! The frontier on simulated webs, with a simulated clock.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, VecDeque};
use std::time::Duration;

use linkweave_crawl_core::{Answer, Frontier, Limits, Next, PageId, Reach, State, Work};

const SECOND: Duration = Duration::from_secs(1);
const HOSTS: usize = 4;

/// A web is a list of these, and a page's URL is its position. Page n is on host n % 4.
#[derive(Clone)]
enum Page {
    Links(Vec<usize>),
    Redirect(usize),
}

/// One request of a simulated crawl. Requests sort by their end.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Request {
    end: Duration,
    start: Duration,
    id: PageId,
    page: usize,
}

/// Every seventh page is out of scope.
fn is_in_scope(page: usize) -> bool {
    page % 7 != 6
}

fn random_web(rng: &mut fastrand::Rng, size: usize) -> Vec<Page> {
    let mut web = Vec::new();
    for _ in 0..size {
        if rng.u8(..6) == 0 {
            web.push(Page::Redirect(rng.usize(..size)));
        } else {
            let link_count = rng.usize(..5);
            web.push(Page::Links((0..link_count).map(|_| rng.usize(..size)).collect()));
        }
    }
    web
}

fn to_depth(depth: u32) -> Limits {
    Limits {
        depth,
        ..Limits::default()
    }
}

fn add(frontier: &mut Frontier, page: usize) -> PageId {
    let host = (page % HOSTS).to_string();
    let reach = if is_in_scope(page) {
        Reach::InScope
    } else {
        Reach::Outside
    };
    frontier.add(&page.to_string(), &host, &host, reach).unwrap()
}

fn started(limits: Limits, pages: &[usize]) -> Frontier {
    let mut frontier = Frontier::new(limits);
    for &page in pages {
        let id = add(&mut frontier, page);
        frontier.start(id);
    }
    frontier
}

/// Runs until `max_answers` have come or all is done. Returns the requests that were answered.
fn simulate(
    frontier: &mut Frontier,
    web: &[Page],
    max_answers: usize,
    mut latency: impl FnMut(usize) -> Duration,
) -> Vec<Request> {
    let mut now = Duration::ZERO;
    let mut pending = BinaryHeap::new();
    let mut log = Vec::new();
    while log.len() < max_answers {
        let wake_at = match frontier.next(now) {
            Next::Done => break,
            Next::Work(Work::Page(id)) => {
                let page = frontier.url(id).parse().unwrap();
                pending.push(Reverse(Request {
                    end: now + latency(page),
                    start: now,
                    id,
                    page,
                }));
                continue;
            }
            Next::WakeAt(time) => time,
            _ => Duration::MAX,
        };

        if let Some(&Reverse(request)) = pending.peek()
            && request.end <= wake_at
        {
            pending.pop();
            now = request.end;
            finish(frontier, request, &web[request.page]);
            log.push(request);
        } else {
            now = wake_at;
        }
    }
    log
}

fn finish(frontier: &mut Frontier, request: Request, page: &Page) {
    match page {
        Page::Redirect(target) => {
            let target = add(frontier, *target);
            frontier.finish(request.id, Answer::Redirect(target), request.end);
        }
        Page::Links(links) => {
            let mut targets = Vec::new();
            for &link in links {
                targets.push(add(frontier, link));
            }
            frontier.finish(request.id, Answer::Links(&targets), request.end);
        }
    }
}

/// The depth of each page that has answered.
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
    let mut found = BTreeMap::new();
    let mut queue: VecDeque<_> = starts.iter().map(|&page| (page, 0)).collect();
    while let Some((page, depth)) = queue.pop_front() {
        if depth <= limit && is_in_scope(page) && !found.contains_key(&page) {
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
        let web = random_web(&mut rng, 120);
        let depth = round % 7;
        let mut frontier = started(to_depth(depth), &[0, 1, 2]);
        let log = simulate(&mut frontier, &web, usize::MAX, |_| SECOND * rng.u32(1..30).pow(2) / 20);
        assert_eq!(depths(&frontier), expected_depths(&web, &[0, 1, 2], depth));
        assert_eq!((log.len(), frontier.unfinished()), (depths(&frontier).len(), 0));
        for host in 0..HOSTS {
            let requests: Vec<_> = log.iter().filter(|request| request.page % HOSTS == host).collect();
            assert!(requests.windows(2).all(|pair| pair[1].start >= pair[0].end + SECOND));
        }
    }
}

#[test]
fn a_restored_frontier_ends_as_an_unbroken_one_and_can_go_deeper() {
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..100 {
        let web = random_web(&mut rng, 120);
        let mut frontier = started(to_depth(2), &[0, 1]);
        let before = simulate(&mut frontier, &web, rng.usize(..20), |_| SECOND * rng.u32(1..9));
        let saved = frontier.save(Duration::ZERO);
        #[cfg(feature = "serde")]
        let saved = serde_json::from_str(&serde_json::to_string(&saved).unwrap()).unwrap();
        let mut frontier = Frontier::restore(saved, to_depth(4)).unwrap();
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
    let ends: Vec<_> = log
        .iter()
        .map(|request| (request.page, request.end.as_secs()))
        .collect();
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
fn a_prerequisite_goes_before_held_pages_and_a_skipped_page_costs_no_delay() {
    let mut frontier = started(Limits::default(), &[0, 4]);
    assert_eq!(frontier.next(Duration::ZERO), Next::Work(Work::Page(0)));
    frontier.hold(0);
    frontier.add_prerequisite(0, 7, Duration::ZERO);
    assert_eq!(frontier.next(Duration::ZERO), Next::Work(Work::Prerequisite(0, 7)));
    frontier.finish_prerequisite(0, SECOND);
    frontier.slow_down(0, SECOND * 5);
    frontier.release(0);
    assert_eq!(frontier.next(SECOND), Next::WakeAt(SECOND * 6));
    assert_eq!(frontier.next(SECOND * 6), Next::Work(Work::Page(0)));
    frontier.skip(0);
    assert_eq!(frontier.next(SECOND * 6), Next::Work(Work::Page(1)));
}

/// Answers each request at once. Returns the time and the page of each, until the host is abandoned or all is done.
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
                let is_retried = is_overloaded(id) && frontier.retry(id, now);
                if !is_retried {
                    frontier.finish(id, Answer::Links(&[]), now);
                }
            }
            Next::WakeAt(time) => now = time,
            _ => return log,
        }
    }
}

/// A frontier whose start pages are spread over the hosts of one domain.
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
