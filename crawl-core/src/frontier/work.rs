//! Handing work out, and taking its results back.

use std::time::Duration;

use super::host::Item;
use super::{Answer, Frontier, HostId, Next, PageId, State, Work};

impl Frontier {
    /// Says what to do at this time.
    pub fn next(&mut self, now: Duration) -> Next {
        while let Some((host, item)) = self.scheduler.pop_ready(now) {
            let work = match item {
                Item::Prerequisite(number) => Work::Prerequisite(host, number),
                // A page that was found again at a lower depth is in its queue twice.
                Item::Page(id) if self.state(id) != State::Queued => continue,
                Item::Page(id) | Item::Retry(id) => {
                    if !self.try_activate(id) {
                        continue;
                    }
                    Work::Page(id)
                }
            };
            self.scheduler.begin_request(host, now);
            return Next::Work(work);
        }
        self.scheduler.when_to_ask_again()
    }

    /// Charges a page to the budgets and makes it active. If a budget has run out, closes the page and returns `false`.
    fn try_activate(&mut self, id: PageId) -> bool {
        let page = &mut self.pages[id as usize];
        if !page.counted {
            if !self.budgets.has_room(page.site, &self.limits) {
                self.budgets.count_over_budget(page.site);
                self.close(id, State::OverBudget);
                return false;
            }
            self.budgets.charge(page);
        }
        page.state = State::Active;
        true
    }

    /// Records a page's answer.
    pub fn finish(&mut self, id: PageId, answer: Answer<'_>, now: Duration) {
        self.scheduler.end_request(self.host_of(id), now);
        self.record_answer(id, answer);
    }

    /// Finishes the page just handed out with an answer that you already had. Its host is not made to wait.
    pub fn finish_cached(&mut self, id: PageId, answer: Answer<'_>) {
        let page = &mut self.pages[id as usize];
        self.scheduler.cancel_request(page.host);
        if self.budgets.is_exempt(page.site) {
            self.budgets.refund(page);
        }
        self.record_answer(id, answer);
    }

    /// Records a failure, and queues the page again after a back-off.
    ///
    /// Returns `false` if the page has had all its retries. You must then [finish](Self::finish) it.
    pub fn retry(&mut self, id: PageId, now: Duration) -> bool {
        let page = &mut self.pages[id as usize];
        let Some(failures) = page.failures.checked_add(1) else {
            return false;
        };
        let Some(wait) = self.limits.wait_after(failures) else {
            return false;
        };

        page.failures = failures;
        self.scheduler.end_request(page.host, now);
        self.scheduler
            .push_later(page.host, Item::Retry(id), now.saturating_add(wait));
        true
    }

    /// Ends the page just handed out, with no request. Its host is not made to wait, and the budgets are not charged.
    pub fn skip(&mut self, id: PageId) {
        let page = &mut self.pages[id as usize];
        self.budgets.refund(page);
        self.scheduler.cancel_request(page.host);
        self.close(id, State::Done);
    }

    /// Sets the page just handed out aside, with no request, until you [resume](Self::resume) it.
    pub fn suspend(&mut self, id: PageId) {
        self.scheduler.cancel_request(self.host_of(id));
    }

    /// Queues a page that was [suspended](Self::suspend).
    pub fn resume(&mut self, id: PageId) {
        self.enqueue(id);
    }

    /// Queues a page that has answered, so that it is requested again, as after a redirect that set a cookie.
    pub fn fetch_again(&mut self, id: PageId) {
        if matches!(self.state(id), State::Done | State::Redirected) {
            self.pages[id as usize].link_count = 0;
            self.open(id);
        }
    }

    /// Takes back the page just handed out, and holds all pages of its host until you [release](Self::release) them.
    ///
    /// The host's prerequisites are still handed out. The page stays charged to the budgets, so the budgets also limit
    /// how many hosts get prerequisites.
    pub fn hold(&mut self, id: PageId) {
        let page = &mut self.pages[id as usize];
        page.state = State::Queued;
        self.scheduler.cancel_request(page.host);
        self.scheduler.update(page.host, |host| host.hold(id, page.depth));
    }

    /// Lets the pages of a [held](Self::hold) host be handed out again.
    pub fn release(&mut self, host: HostId) {
        self.scheduler.update(host, |host| host.release());
    }

    /// Queues a request that must come before a host's pages, such as that for robots.txt.
    ///
    /// `number` is yours to choose, and comes back in [`Work::Prerequisite`]. From the time `not_before` on, the
    /// request goes ahead of the host's pages, at the host's pace.
    pub fn add_prerequisite(&mut self, host: HostId, number: u32, not_before: Duration) {
        self.scheduler.push_later(host, Item::Prerequisite(number), not_before);
    }

    /// Records that the request for a prerequisite has ended.
    pub fn finish_prerequisite(&mut self, host: HostId, now: Duration) {
        self.scheduler.end_request(host, now);
    }

    /// Gives a host at least this delay, and only one request at a time.
    pub fn slow_down(&mut self, host: HostId, delay: Duration) {
        self.scheduler.update(host, |host| host.slow_down(delay));
    }

    /// Makes no request to a host before this time.
    pub fn pause_until(&mut self, host: HostId, time: Duration) {
        self.scheduler.update(host, |host| host.pause_until(time));
    }

    /// Records whether an answer showed its host to be overloaded. Call it before you finish or retry the request.
    ///
    /// Each overloaded answer doubles the host's delay, up to 32 times the delay or a minute. Each good answer halves
    /// it again. Returns `false` after six overloaded answers in a row: the host is then best left for another day.
    pub fn report_load(&mut self, host: HostId, is_overloaded: bool) -> bool {
        self.scheduler.report_load(host, is_overloaded)
    }

    /// Queues a page that was neither queued nor active.
    pub(super) fn open(&mut self, id: PageId) {
        self.budgets.count_opened(self.pages[id as usize].site);
        self.enqueue(id);
    }

    /// Ends a page that was queued or active.
    pub(super) fn close(&mut self, id: PageId, state: State) {
        let page = &mut self.pages[id as usize];
        page.state = state;
        self.budgets.count_closed(page.site);
    }

    pub(super) fn enqueue(&mut self, id: PageId) {
        let page = &mut self.pages[id as usize];
        page.state = State::Queued;
        self.scheduler.update(page.host, |host| host.push(id, page.depth));
    }
}
