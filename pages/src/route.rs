//! The one rule for following redirects.

use url::Url;

use crate::capture::Capture;
use crate::failure::{Cause, Failure};
use crate::outcome::Outcome;
use crate::wall::Redirect;

/// More redirects in a row than this are a loop, as in a browser.
pub const MAX_REDIRECTS: u8 = 20;

/// What is known of one page on a route. `P` is how the caller identifies a page, such as by its URL or by a number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(clippy::exhaustive_enums, reason = "any other answer ends the route")]
pub enum Step<P> {
    /// It leads to another page, with this HTTP status.
    Redirect(P, Option<u16>),
    /// It was read, and is a wall.
    Wall,
    /// The route ends here: the page gave some other answer, or it was not requested.
    End,
}

impl<P> Step<P> {
    /// Converts the target of a redirect, as from a URL to a number.
    pub fn map<Q>(self, convert: impl FnOnce(P) -> Q) -> Step<Q> {
        match self {
            Self::Redirect(target, status) => Step::Redirect(convert(target), status),
            Self::Wall => Step::Wall,
            Self::End => Step::End,
        }
    }

    /// Borrows the target of a redirect.
    pub fn as_ref(&self) -> Step<&P> {
        match self {
            Self::Redirect(target, status) => Step::Redirect(target, *status),
            Self::Wall => Step::Wall,
            Self::End => Step::End,
        }
    }
}

impl Capture {
    /// What a [`Route`] needs to know of this capture.
    pub fn step(&self) -> Step<Url> {
        if let Some(target) = self.redirect() {
            Step::Redirect(target, self.status)
        } else if self.outcome() == Outcome::Wall {
            Step::Wall
        } else {
            Step::End
        }
    }
}

/// Where a page's recorded redirects lead.
///
/// A redirect that ends at a wall does not count, so two accounts that are both sent to a login stay two.
///
/// ```
/// use linkweave_pages::{Route, Step};
///
/// let step = |url| match url {
///     "http://a.example/ada" => Step::Redirect("https://a.example/ada", Some(301)),
///     "https://a.example/ada" => Step::Redirect("https://a.example/login", Some(302)),
///     _ => Step::End,
/// };
/// let route = Route::follow("http://a.example/ada", step, |url| url);
/// assert_eq!(route.destination(), "https://a.example/ada");
/// assert_eq!(route.wall(), Some("https://a.example/login"));
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Route<P> {
    /// Never empty.
    pages: Vec<P>,
    ending: Ending,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Ending {
    Arrived,
    /// The page at this position is the first whose redirect ends at a wall.
    Diverted(usize),
    Loop,
}

impl<P: Copy + PartialEq> Route<P> {
    /// Follows redirects from `start`. `step` tells what each page answered, and `url` gives its URL.
    pub fn follow<'u>(start: P, step: impl Fn(P) -> Step<P>, url: impl Fn(P) -> &'u str) -> Self {
        Self::follow_from(start, step(start), step, url)
    }

    /// As [`follow`](Self::follow), but `first` is taken as the answer of `start`.
    pub fn follow_from<'u>(start: P, first: Step<P>, step: impl Fn(P) -> Step<P>, url: impl Fn(P) -> &'u str) -> Self {
        let mut pages = vec![start];
        let mut statuses = Vec::new();
        let mut last = first;
        while let Step::Redirect(target, status) = last {
            if pages.contains(&target) || statuses.len() == usize::from(MAX_REDIRECTS) {
                return Self {
                    pages,
                    ending: Ending::Loop,
                };
            }
            pages.push(target);
            statuses.push(status);
            last = step(target);
        }

        let ending = match first_diversion(&pages, &statuses, &last, url) {
            Some(position) => Ending::Diverted(position),
            None => Ending::Arrived,
        };
        Self { pages, ending }
    }

    /// The pages on the way, the first and the last included.
    pub fn pages(&self) -> &[P] {
        &self.pages
    }

    /// The last page on the way.
    pub fn last(&self) -> P {
        self.pages[self.pages.len() - 1]
    }

    /// The page that a link to the first one counts for. In a loop, that is the first one itself.
    pub fn destination(&self) -> P {
        match self.ending {
            Ending::Arrived => self.last(),
            Ending::Diverted(position) => self.pages[position],
            Ending::Loop => self.pages[0],
        }
    }

    /// Whether the redirects go round in a circle, or are more than [`MAX_REDIRECTS`].
    pub fn is_loop(&self) -> bool {
        self.ending == Ending::Loop
    }

    /// The wall at which the route ends, if a page on the way was sent to one.
    pub fn wall(&self) -> Option<P> {
        match self.ending {
            Ending::Diverted(_) => Some(self.last()),
            Ending::Arrived | Ending::Loop => None,
        }
    }

    /// Whether the first page's own redirect ends at a wall, and so says nothing of where that page is.
    pub fn is_diverted(&self) -> bool {
        self.ending == Ending::Diverted(0)
    }

    /// Why the first page's redirect does not count, if it does not.
    pub fn failure<'u>(&self, url: impl Fn(P) -> &'u str) -> Option<Failure> {
        match self.ending {
            Ending::Diverted(0) => Some(Failure::wall(Some(url(self.last())))),
            Ending::Loop => Some(Cause::RedirectLoop.into()),
            _ => None,
        }
    }
}

/// The position of the first page whose redirect ends at a wall. `last` is what the last page answered.
fn first_diversion<'u, P: Copy>(
    pages: &[P],
    statuses: &[Option<u16>],
    last: &Step<P>,
    url: impl Fn(P) -> &'u str,
) -> Option<usize> {
    // Most pages do not redirect, and their URLs need not be parsed.
    if statuses.is_empty() {
        return None;
    }
    let urls: Vec<Url> = pages
        .iter()
        .map(|&page| Url::parse(url(page)).ok())
        .collect::<Option<_>>()?;
    let end = urls.last()?;
    let end_is_wall = matches!(last, Step::Wall);
    urls.windows(2)
        .zip(statuses)
        .position(|(pair, &status)| Redirect::new(&pair[0], &pair[1], status).ends_at_wall(end, end_is_wall))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn follow(redirects: &[(usize, usize)], walls: &[usize]) -> Route<usize> {
        let urls: Vec<_> = (0..30).map(|page| format!("http://a.example/p{page}")).collect();
        let step = |page| match redirects.iter().find(|(from, _)| *from == page) {
            Some(&(_, to)) => Step::Redirect(to, Some(302)),
            None if walls.contains(&page) => Step::Wall,
            None => Step::End,
        };
        Route::follow(0, step, |page| &urls[page])
    }

    #[test]
    fn a_link_counts_for_the_end_unless_that_is_a_wall_or_there_is_none() {
        assert_eq!(follow(&[], &[0]).destination(), 0);
        assert_eq!(follow(&[(0, 1), (1, 2)], &[]).destination(), 2);
        let walled = follow(&[(0, 1), (1, 2)], &[2]);
        assert_eq!(
            (walled.destination(), walled.wall(), walled.is_diverted()),
            (0, Some(2), true)
        );
        let circle = follow(&[(0, 1), (1, 2), (2, 1)], &[]);
        assert_eq!((circle.destination(), circle.is_loop()), (0, true));
    }

    #[test]
    fn twenty_redirects_are_followed_and_no_more() {
        let chain: Vec<_> = (0..21).map(|page| (page, page + 1)).collect();
        assert_eq!(follow(&chain[..20], &[]).destination(), 20);
        assert!(follow(&chain, &[]).is_loop());
    }
}
