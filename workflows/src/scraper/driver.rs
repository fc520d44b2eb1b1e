//! What takes the scraper's requests to the web. Tests put a simulated web in its place.

use std::ops::ControlFlow;

use linkweave_crawl_core::{Crawl, Crawler, Error, Options, Policy, Url};

pub(super) trait Driver {
    /// As [`Crawler::run`].
    fn drive<P: Policy>(
        self,
        policy: &mut P,
        steer: impl FnMut(&mut P, &mut Crawl) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error>;
}

impl Driver for Crawler {
    fn drive<P: Policy>(
        self,
        policy: &mut P,
        steer: impl FnMut(&mut P, &mut Crawl) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        self.run(policy, steer)?;
        Ok(())
    }
}

/// The driver for the live web.
pub(super) fn live(options: &Options, seeds: &[Url]) -> crate::Result<Crawler> {
    crate::crawl::refuse_archive(options)?;
    Ok(Crawler::new(options, seeds)?.reading_text(true))
}
