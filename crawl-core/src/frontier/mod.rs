//! What to fetch next. Events go in and work comes out, with no I/O and no clock.

mod budgets;
mod depths;
mod host;
mod names;
mod saved;
mod scheduler;
mod types;
mod work;

use std::collections::VecDeque;

use crate::Error;
use budgets::Budgets;
pub use budgets::SiteProgress;
use depths::Distance;
use names::Names;
pub use saved::Saved;
use scheduler::Scheduler;
pub use types::{Answer, HostId, Limits, Next, PageId, Reach, State, Work};

type SiteId = u32;

/// What is known of one page. Saved frontiers use the names of these fields.
#[derive(Debug, Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Page {
    /// Where the page's links begin in `Frontier::links`.
    first_link: usize,
    link_count: u32,
    host: HostId,
    site: SiteId,
    depth: u32,
    /// The redirects since the last click.
    hops: u8,
    failures: u8,
    reach: Reach,
    state: State,
    /// Whether the page has been charged to the budgets.
    counted: bool,
}

/// The pages of a crawl, and the order and pace in which to fetch them.
///
/// [Add](Self::add) some pages and [start](Self::start) them. Then ask for the [next](Self::next) piece of work, do it,
/// and [finish](Self::finish) it with the links that you found. Times are durations since any fixed moment.
///
/// Each host is crawled breadth first, at its own pace. A page's depth is the fewest clicks from a start page. When a
/// shorter path is found, the new depths spread through the stored links, and no page is fetched again. So unless a
/// budget runs out, the result does not depend on the order of the answers.
///
/// # Panics
///
/// Methods panic on the id of a page or a host that this frontier did not give.
#[derive(Debug, Clone)]
pub struct Frontier {
    limits: Limits,
    urls: Names,
    pages: Vec<Page>,
    /// The links of all pages, end to end.
    links: Vec<PageId>,
    hosts: Names,
    domains: Names,
    sites: Names,
    scheduler: Scheduler,
    budgets: Budgets,
}

impl Frontier {
    /// Makes a frontier with no page.
    pub fn new(limits: Limits) -> Self {
        Self {
            scheduler: Scheduler::new(&limits),
            budgets: Budgets::default(),
            limits,
            urls: Names::default(),
            pages: Vec::new(),
            links: Vec::new(),
            hosts: Names::default(),
            domains: Names::default(),
            sites: Names::default(),
        }
    }

    /// Adds a page if it is new, and returns its id. Pages are paced by `host`, and budgeted by `site`.
    ///
    /// The page is not queued until it is [started](Self::start), or until a finished page links to it.
    ///
    /// # Errors
    ///
    /// [`Error::TooManyPages`] if no id is left.
    pub fn add(&mut self, url: &str, host: &str, site: &str, reach: Reach) -> Result<PageId, Error> {
        if let Some(known) = self.find(url) {
            return Ok(known);
        }
        let host = self.host(host)?;
        let site = self.sites.add(site)?;
        self.budgets.grow_to(self.sites.len());

        let id = self.urls.add(url)?;
        self.pages.push(Page {
            first_link: 0,
            link_count: 0,
            host,
            site,
            depth: Distance::UNREACHED.depth,
            hops: Distance::UNREACHED.hops,
            failures: 0,
            reach,
            state: State::Known,
            counted: false,
        });
        Ok(id)
    }

    /// Adds a host if it is new, and returns its id.
    ///
    /// # Errors
    ///
    /// [`Error::TooManyPages`] if no id is left.
    pub fn host(&mut self, name: &str) -> Result<HostId, Error> {
        let id = self.hosts.add(name)?;
        self.scheduler.grow_to(self.hosts.len());
        Ok(id)
    }

    /// Puts a host in a domain, unless it is in one already.
    ///
    /// Each host keeps its own pace. In addition, the hosts of a domain together get at most eight requests in the time
    /// of one delay.
    ///
    /// # Errors
    ///
    /// [`Error::TooManyPages`] if no id is left for a new domain.
    pub fn set_domain(&mut self, host: HostId, domain: &str) -> Result<(), Error> {
        if self.scheduler.domain_of(host).is_none() {
            let domain = self.domains.add(domain)?;
            self.scheduler.set_domain(host, domain);
        }
        Ok(())
    }

    /// Makes a page a start page.
    pub fn start(&mut self, page: PageId) {
        self.start_at(page, 0);
    }

    /// Queues a page as if a link had led to it at this depth. A page that has had its turn is not queued again.
    pub fn start_at(&mut self, page: PageId, depth: u32) {
        let reach = &mut self.pages[page as usize].reach;
        if *reach == Reach::Outside {
            *reach = Reach::InScope;
        }
        self.shorten_paths(VecDeque::from([(page, Distance::clicks(depth))]));
    }

    /// Exempts the site of a page from the limit on pages per site, for a caller that keeps that budget itself.
    ///
    /// The site's pages then count towards the limit on all pages only if they are requested. An exemption is not
    /// [saved](Self::save).
    pub fn exempt_site_of(&mut self, page: PageId) {
        self.budgets.exempt(self.pages[page as usize].site);
    }

    /// Moves the budgets' charge for a page to the page that it redirects to, so that the two count as one.
    pub fn transfer_charge(&mut self, from: PageId, to: PageId) {
        if !self.pages[from as usize].counted {
            return;
        }
        self.budgets.refund(&mut self.pages[from as usize]);
        if !self.pages[to as usize].counted {
            self.budgets.charge(&mut self.pages[to as usize]);
        }
    }

    /// The limits that the frontier was made with.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// The id of the page with this URL.
    pub fn find(&self, url: &str) -> Option<PageId> {
        self.urls.find(url)
    }

    /// The ids of all pages.
    pub fn pages(&self) -> std::ops::Range<PageId> {
        0..self.pages.len() as PageId
    }

    /// How many pages are queued or active.
    pub fn unfinished(&self) -> usize {
        self.budgets.unfinished()
    }

    /// Whether any page is on this site.
    pub fn has_site(&self, site: &str) -> bool {
        self.sites.find(site).is_some()
    }

    /// How far the crawl of a site has come. All counts are zero for a site that is not known.
    pub fn site_progress(&self, site: &str) -> SiteProgress {
        match self.sites.find(site) {
            Some(site) => self.budgets.sites()[site as usize],
            None => SiteProgress::default(),
        }
    }

    /// Every site, with how far its crawl has come.
    pub fn sites(&self) -> impl Iterator<Item = (&str, SiteProgress)> {
        self.sites.iter().zip(self.budgets.sites().iter().copied())
    }

    /// A page's URL.
    pub fn url(&self, id: PageId) -> &str {
        self.urls.get(id)
    }

    /// A page's host.
    pub fn host_of(&self, id: PageId) -> HostId {
        self.pages[id as usize].host
    }

    /// A page's site.
    pub fn site_of(&self, id: PageId) -> &str {
        self.sites.get(self.pages[id as usize].site)
    }

    /// A page's reach.
    pub fn reach(&self, id: PageId) -> Reach {
        self.pages[id as usize].reach
    }

    /// A page's state.
    pub fn state(&self, id: PageId) -> State {
        self.pages[id as usize].state
    }

    /// The fewest clicks known so far from a start page to this page, or `None` if no path is known.
    pub fn depth(&self, id: PageId) -> Option<u32> {
        let page = &self.pages[id as usize];
        page.is_reached().then_some(page.depth)
    }

    /// Whether the page just handed out is likely to be the last one of its host.
    ///
    /// That is so if no other page of the host is queued, and this page is too deep for its links to be followed.
    pub fn is_last_of_its_host(&self, id: PageId) -> bool {
        let page = &self.pages[id as usize];
        page.depth >= self.limits.depth && !self.scheduler.host(page.host).has_pages()
    }

    /// About how many pages of a host are queued. A page that was found again at a lower depth counts twice.
    pub fn queued_pages(&self, host: HostId) -> usize {
        self.scheduler.host(host).queued_pages()
    }

    /// A page, followed by the pages that its redirects led to. In a loop, it stops after the limit on redirects.
    pub fn redirect_chain(&self, id: PageId) -> impl Iterator<Item = PageId> {
        // The chain also has the first page, and the first one past the limit.
        let max_length = usize::from(self.limits.redirects) + 2;
        std::iter::successors(Some(id), |&page| self.redirect_target(page)).take(max_length)
    }

    /// The page that a page redirected to, if it did.
    pub fn redirect_target(&self, id: PageId) -> Option<PageId> {
        if self.state(id) == State::Redirected {
            self.links_of(id).first().copied()
        } else {
            None
        }
    }

    fn links_of(&self, id: PageId) -> &[PageId] {
        let page = &self.pages[id as usize];
        &self.links[page.first_link..][..page.link_count as usize]
    }
}
