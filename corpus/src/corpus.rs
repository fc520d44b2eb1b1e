//! The calls that a program makes. Each opens a transaction, and hands it to the module that has the rules.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use linkweave_linkgraph::Progress;
use linkweave_lru::Boundary;
use linkweave_pages::{ArchiveFiles, Capture, Place, Terms, page_address};

use crate::curate::add::{self, Added};
use crate::curate::proposal::{self, Proposal};
use crate::curate::seed::{self, Seed};
use crate::curate::tags::{self, Coding};
use crate::curate::{decisions, undo};
use crate::error::{Error, Result};
use crate::ids::{EntityId, JobId, StepId};
use crate::job::{CrawlJob, CrawlReport};
use crate::period::Period;
use crate::prefixes::ANYWHERE;
use crate::questions::TextFilter;
use crate::questions::changes::{self, Changes};
use crate::questions::passages::{self, Mentions, Passage};
use crate::questions::search::{self, Hits, Search};
use crate::record::Status;
use crate::rows::Rows;
use crate::session::Session;
use crate::sources::import::{self, Imported, ImportedEntity, ImportedLink};
use crate::sources::live::{self, ArchiveCheck, CrawlOptions, Crawls, Runs, StartPageCheck};
use crate::sources::saved::{self, SavedPage};
use crate::sources::warc::{self, AddedWarc, WarcOptions};
use crate::step::{Action, Change, Step};
use crate::store;
use crate::time::system_time;
use crate::view::dates;
use crate::view::entity_list::{self, EntityFilter, EntityList, Overview};
use crate::view::jobs::JobChoice;
use crate::view::link_list::{Link, LinkCursor, LinkFilter};
use crate::view::network::{self, EntityNetwork, PageNetwork};
use crate::view::page_list::{self, Page, PageCursor, PageFilter, StoredCapture};
use crate::view::tie_list::{self, EntityTies};
use crate::warning::{Monitor, Warning};

/// An open corpus. Clones share it, and any thread may use it. A forked process must open its own.
///
/// Each edit is one transaction. Where an entity's id is asked for, that of one merged into it will do.
#[derive(Clone)]
pub struct Corpus {
    session: Session,
    crawls: Arc<Crawls>,
}

impl fmt::Debug for Corpus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Corpus")
            .field("path", &self.path())
            .finish_non_exhaustive()
    }
}

impl Corpus {
    /// Opens a corpus. Any other file, and a corpus of a later format, is refused untouched.
    ///
    /// If there is no such file, adding to it creates it. Until then other calls meet an empty corpus, with
    /// [`Warning::NoFile`]. A corpus of format 1 is upgraded when it is first used.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self {
            session: Session::open(path.as_ref(), Monitor::default())?,
            crawls: Arc::default(),
        })
    }

    /// The same corpus, with a list of warnings of its own. Its calls report to `progress`, which can also cancel them.
    #[must_use]
    pub fn watched_by(&self, progress: &Progress) -> Self {
        Self {
            session: self.session.with_monitor(Monitor::new(progress.clone())),
            crawls: self.crawls.clone(),
        }
    }

    /// The warnings since the last call of this.
    pub fn take_warnings(&self) -> Vec<Warning> {
        self.session.monitor.take_warnings()
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        self.session.path()
    }

    /// Creates the file now, if there is none.
    pub fn create_file(&self) -> Result<()> {
        self.session.create_file()
    }

    /// Upgrades the file now if an older release wrote it, and warns of entities that then hold one prefix.
    pub fn prepare(&self) -> Result<()> {
        if self.path().exists() {
            let merges = self.session.consult(|view, _| Ok(view.entities.merges_to_make()))?;
            self.session.monitor.report(merges, Warning::SharedPrefixes);
        }
        Ok(())
    }

    /// Interrupts the crawls started here, and lets go of the file. In a forked process it does nothing.
    pub fn close(&self) {
        if !self.session.is_forked() {
            self.crawls.close();
            self.session.close();
            self.session.warn_if_unsaved();
        }
    }

    // Defining entities.

    /// What adding each of these seeds would do. Nothing is changed.
    pub fn propose(&self, seeds: &[Seed]) -> Result<Vec<Proposal>> {
        self.session
            .consult(|view, _| Ok(proposal::propose(&view.entities, seeds)))
    }

    /// Makes an entity of each seed. New and DISCOVERED entities are set IN, and other decisions stay.
    ///
    /// A user and password in a seed's URL serve the crawls of this open corpus, and are never stored.
    pub fn add(&self, seeds: &[Seed]) -> Result<Added> {
        let mut ids = Vec::new();
        let change = self.session.edit(Action::Add, |edit| {
            let done;
            (ids, done) = add::add(edit, seeds)?;
            Ok(done)
        })?;
        self.crawls
            .remember_logins(seeds.iter().flat_map(|seed| seed.logins.iter().cloned()));
        Ok(Added { ids, change })
    }

    /// Adds the entities of an export that is called `name`, and the links between them.
    ///
    /// One that shares a prefix with an entity already here is that entity, whose decisions stay. Imported links follow
    /// merges. When you crawl an entity, the links that the crawl finds replace its imported ones.
    pub fn import(&self, name: &str, entities: &[ImportedEntity], links: &[ImportedLink]) -> Result<Imported> {
        let mut ids = Vec::new();
        let change = self.session.edit(Action::ImportHyphe, |edit| {
            let done;
            (ids, done) = import::import(edit, name, entities, links)?;
            Ok(done)
        })?;
        Ok(Imported { ids, change })
    }

    /// Sets entities IN, UNDECIDED or OUT.
    pub fn set_status(&self, ids: &[EntityId], status: Status) -> Result<Change> {
        self.session
            .edit(Action::SetStatus, |edit| decisions::set_status(edit, ids, status))
    }

    /// Gives an entity another name. Names need not differ.
    pub fn rename(&self, id: EntityId, name: &str) -> Result<Change> {
        self.session
            .edit(Action::Rename, |edit| decisions::rename(edit, id, name))
    }

    /// Makes entities part of another, with their prefixes, tags, start pages, jobs and imported links. Where values
    /// of a category clash, that of `into` stays, with a warning.
    pub fn merge(&self, ids: &[EntityId], into: EntityId) -> Result<Change> {
        self.session
            .edit(Action::Merge, |edit| decisions::merge(edit, ids, into))
    }

    /// Gives an entity a prefix, and the pages under it. It is taken from any entity that has it, unless that would
    /// do away with one that the user has edited.
    pub fn add_prefix(&self, id: EntityId, prefix: &str) -> Result<Change> {
        self.session
            .edit(Action::AddPrefix, |edit| decisions::add_prefix(edit, id, prefix))
    }

    /// Puts one prefix in the place of another, as when a boundary moves along its stems.
    pub fn move_prefix(&self, old: &str, new: &str) -> Result<Change> {
        self.session
            .edit(Action::MovePrefix, |edit| decisions::move_prefix(edit, old, new))
    }

    /// Takes a prefix from its entity, which is removed if it has no other. The pages fall to a shorter prefix, or
    /// to the entity that the rules make for them.
    pub fn remove_prefix(&self, prefix: &str) -> Result<Change> {
        self.session
            .edit(Action::RemovePrefix, |edit| decisions::remove_prefix(edit, prefix))
    }

    /// Adds a page to start an entity's crawls from. It must lie in the entity.
    pub fn add_start_page(&self, id: EntityId, url: &str) -> Result<Change> {
        let change = self
            .session
            .edit(Action::AddStartPage, |edit| decisions::add_start_page(edit, id, url))?;
        self.crawls.remember_logins(seed::login(url));
        Ok(change)
    }

    /// Takes a start page from an entity.
    pub fn remove_start_page(&self, id: EntityId, url: &str) -> Result<Change> {
        self.session.edit(Action::RemoveStartPage, |edit| {
            decisions::remove_start_page(edit, id, url)
        })
    }

    /// Sets how the pages under a prefix make entities. The prefix `*` stands for the default rule.
    pub fn add_rule(&self, prefix: &str, boundary: Boundary) -> Result<Change> {
        self.session
            .edit(Action::AddRule, |edit| decisions::add_rule(edit, prefix, boundary))
    }

    /// Removes a rule, and the entities that it made and that the user has not edited.
    pub fn remove_rule(&self, prefix: &str) -> Result<Change> {
        self.session
            .edit(Action::RemoveRule, |edit| decisions::remove_rule(edit, prefix))
    }

    // Tags.

    /// Gives entities free tags, or one value in a category.
    ///
    /// Here and elsewhere, a category's name may be written in any letter case, and with or without its accents.
    pub fn tag(&self, ids: &[EntityId], values: &[&str], category: Option<&str>) -> Result<Change> {
        self.session
            .edit(Action::Tag, |edit| tags::tag(edit, ids, values, category))
    }

    /// Takes these free tags or values of a category off entities; with no value, all of them.
    pub fn untag(&self, ids: &[EntityId], values: &[&str], category: Option<&str>) -> Result<Change> {
        self.session
            .edit(Action::Untag, |edit| tags::untag(edit, ids, values, category))
    }

    /// Fills the category `into` from another. `default` goes to values that `mapping` lacks, and to IN entities
    /// that have no value. With no default, those are left as they are.
    pub fn recode(
        &self,
        category: &str,
        into: &str,
        mapping: &[(&str, &str)],
        default: Option<&str>,
    ) -> Result<Change> {
        self.session.edit(Action::Recode, |edit| {
            tags::recode(edit, category, into, mapping, default)
        })
    }

    /// Tags entities, by default the IN ones, with the suffix of their home page's host: `edu`, `gov`, `gov.au`.
    /// A value already in the category stays.
    pub fn tag_by_tld(&self, ids: Option<&[EntityId]>, category: &str) -> Result<Change> {
        self.session
            .edit(Action::TagByTld, |edit| tags::tag_by_tld(edit, ids, category))
    }

    /// Gives each of several entities its own tags, in one edit.
    pub fn set_tags(&self, codings: &[Coding]) -> Result<Change> {
        self.session.edit(Action::SetTags, |edit| tags::set_tags(edit, codings))
    }

    // Pages coming in.

    /// Takes the captures in WARC, ARC, WAT or WACZ files, each with its own date. It sets no entity IN.
    ///
    /// A capture that the corpus has already is left out. So are the answers to a POST, and the images, scripts and
    /// other resources that no link leads to. Damage in the files is no error: it is in the result's `report`.
    pub fn add_warc(&self, files: &ArchiveFiles, options: &WarcOptions<'_>) -> Result<AddedWarc> {
        let mut found = Default::default();
        let change = self.session.edit(Action::AddWarc, |edit| {
            let (counts, report, done) = warc::add(edit, files, options)?;
            found = (counts, report);
            Ok(done)
        })?;
        Ok(AddedWarc {
            counts: found.0,
            report: found.1,
            change,
        })
    }

    /// Takes pages as if they had been crawled. Their entities, if DISCOVERED, are set IN.
    pub fn add_pages(&self, pages: impl IntoIterator<Item = SavedPage>) -> Result<Change> {
        self.session
            .edit(Action::AddPage, |edit| saved::add_pages(edit, pages.into_iter()))
    }

    /// Takes captures from any source, each with its own date. It sets no entity IN.
    pub fn add_captures(&self, captures: impl IntoIterator<Item = Capture>) -> Result<Change> {
        self.session.edit(Action::AddCaptures, |edit| {
            saved::add_captures(edit, captures.into_iter())
        })
    }

    /// Requests the start pages of these entities, or of the IN ones. It keeps no page, but an entity that one
    /// redirects to is discovered if it is new.
    pub fn check(&self, ids: Option<&[EntityId]>, options: &CrawlOptions) -> Result<Vec<StartPageCheck>> {
        self.session.check_is_present()?;
        live::check(&self.session, &self.crawls, ids, options)
    }

    /// Asks the web archive that the options name in which years it captured these entities, or the IN ones.
    pub fn check_archive(&self, ids: Option<&[EntityId]>, options: &CrawlOptions) -> Result<Vec<ArchiveCheck>> {
        self.session.check_is_present()?;
        live::check_archive(&self.session, ids, options)
    }

    /// Starts a job for each of these entities, or each IN one, and returns at once. DISCOVERED ones are set IN.
    /// OUT ones, and those being crawled, are skipped with a warning.
    pub fn crawl(&self, ids: Option<&[EntityId]>, options: &CrawlOptions) -> Result<Runs> {
        self.crawls.crawl(&self.session, ids, options)
    }

    /// Starts jobs again with their own settings, keeping what they fetched. With no choice, these are the jobs that
    /// failed or were incomplete, cancelled or interrupted.
    ///
    /// Settings that this user did not give on this machine are made as careful as the defaults.
    pub fn retry(&self, choice: Option<&JobChoice>, options: &CrawlOptions) -> Result<Runs> {
        self.crawls.retry(&self.session, choice, options)
    }

    /// Waits for these runs, or all those started here, and says how their jobs went. If the call is cancelled, runs
    /// that were named are interrupted, and keep what they have.
    pub fn wait(&self, runs: Option<&Runs>) -> Result<CrawlReport> {
        self.crawls.wait(&self.session, runs)
    }

    /// Stops some jobs or all, and gives those that were running. What they fetched stays.
    pub fn cancel(&self, choice: Option<&JobChoice>) -> Result<Vec<JobId>> {
        self.crawls.cancel(&self.session, choice)
    }

    // The history.

    /// Every decision and crawl, oldest first.
    pub fn history(&self) -> Result<Vec<Step>> {
        self.session.read(|_, db| store::history::steps(db))
    }

    /// The edit or the crawl that was done last, of those that stand.
    pub fn last_step(&self) -> Result<Option<Step>> {
        self.session.read(|_, db| undo::last_step(db))
    }

    /// The edit or the crawl that [`redo`](Self::redo) would bring back.
    pub fn last_undone(&self) -> Result<Option<Step>> {
        self.session.read(|view, db| undo::last_undone(view, db))
    }

    /// Takes back the last edit that still stands. What was crawled since stays.
    pub fn undo(&self) -> Result<Change> {
        self.session.write(undo::undo_last_edit)
    }

    /// Takes back the [last step](Self::last_step), be it an edit or a crawl.
    pub fn undo_last_step(&self) -> Result<Change> {
        self.session
            .write(|edit| undo::undo_step(edit, undo::last_step(edit.db)?.ok_or(Error::NothingToUndo)?.id))
    }

    /// Takes back a step of the history: any crawl, or the last edit.
    pub fn undo_step(&self, step: StepId) -> Result<Change> {
        self.session.write(|edit| undo::undo_step(edit, step))
    }

    /// Hides what some jobs found: their pages and links, and the entities that only they discovered. Where a job
    /// refreshed a page, the earlier copy counts again.
    pub fn undo_jobs(&self, jobs: &[JobId]) -> Result<Change> {
        self.session.write(|edit| undo::undo_jobs(edit, jobs))
    }

    /// Brings back what the last undo took back. It fails if that would overwrite a later edit.
    pub fn redo(&self) -> Result<Change> {
        self.session.write(|edit| undo::redo(edit, None))
    }

    /// Brings back a step that was undone, be it long ago.
    pub fn redo_step(&self, step: StepId) -> Result<Change> {
        self.session.write(|edit| undo::redo(edit, Some(step)))
    }

    // Reading.

    /// A number that grows with each edit and each save of a crawl, by any program. It is quick to read.
    pub fn revision(&self) -> Result<i64> {
        self.session.read(|view, _| Ok(view.revision()))
    }

    /// The categories of tags, in order.
    pub fn categories(&self) -> Result<Vec<String>> {
        self.session
            .read(|view, _| Ok(view.entities.categories().into_iter().map(String::from).collect()))
    }

    /// The corpus in figures.
    pub fn overview(&self) -> Result<Overview> {
        self.session.read(entity_list::overview)
    }

    /// The entities that pass a filter.
    pub fn entities(&self, filter: &EntityFilter) -> Result<EntityList> {
        self.session.read(|view, db| entity_list::list(view, db, filter))
    }

    /// For each URL, the entity whose prefix is the longest that it begins with.
    pub fn entities_of<'u>(&self, urls: impl IntoIterator<Item = &'u str>) -> Result<Vec<Option<EntityId>>> {
        self.session.read(|view, _| {
            let owner = |url| Some(view.entities.get(view.entities.boundaries().owner_of(url)?).id);
            Ok(urls.into_iter().map(owner).collect())
        })
    }

    /// For each id, the entity that it stands for: its own, or the one that it was merged into.
    pub fn entities_with_ids(&self, ids: &[EntityId]) -> Result<Vec<Option<EntityId>>> {
        self.session.read(|view, _| {
            let present = |&id| Some(view.entities.get(view.entities.heir(id)?).id);
            Ok(ids.iter().map(present).collect())
        })
    }

    /// The entities that cite one, and those that it cites.
    pub fn ties(&self, id: EntityId) -> Result<EntityTies> {
        self.session.read(|view, db| tie_list::ties_of(view, db, id))
    }

    /// For each of these entities, how many others it cites or is cited by. Only IN and UNDECIDED ones count as citing.
    pub fn neighbours(&self, ids: &[EntityId]) -> Result<Vec<u32>> {
        self.session.read(|view, db| network::neighbours(view, db, ids))
    }

    /// The prefixes that the user gave, as opposed to those that a rule made. With them, a matcher of the corpus's
    /// prefixes agrees with [`entities_of`](Self::entities_of).
    pub fn given_prefixes(&self) -> Result<Vec<String>> {
        self.session.read(|view, _| {
            let held = view.entities.living().flat_map(|(_, record)| &record.prefixes);
            Ok(held
                .filter(|held| !held.by_rule)
                .map(|held| held.text.clone())
                .collect())
        })
    }

    /// The user's rules by their prefixes, and the default rule under `*`. The built-in ones are not listed.
    pub fn rules(&self) -> Result<BTreeMap<String, Boundary>> {
        let mut rules = self.session.read(|view, _| Ok(view.entities.rules().clone()))?;
        rules.entry(ANYWHERE.to_owned()).or_insert(Boundary::Domain);
        Ok(rules)
    }

    /// Some jobs or all, oldest first.
    pub fn jobs(&self, choice: Option<&JobChoice>) -> Result<Vec<CrawlJob>> {
        self.session
            .read(|view, db| view.jobs(db)?.list(db, choice, &view.entities))
    }

    /// The pages that pass a filter, the most cited first.
    pub fn pages(&self, filter: &PageFilter) -> Result<Rows<Page>> {
        let cursor = self.session.read(|view, db| PageCursor::new(view, db, filter))?;
        Ok(Rows::of_pages(self.session.clone(), cursor))
    }

    /// Every capture of a page that is not hidden, oldest first, with all that is kept of it.
    pub fn captures(&self, url: &str) -> Result<Vec<StoredCapture>> {
        let url = page_address(url).map_err(|cause| Error::Argument(format!("cannot read the page's URL: {cause}")))?;
        self.session
            .read(|view, db| page_list::captures(view, db, url.as_str()))
    }

    /// The links between pages that pass a filter, by their source's URL.
    pub fn links(&self, filter: &LinkFilter) -> Result<Rows<Link>> {
        let cursor = self.session.read(|view, db| {
            let cursor = LinkCursor::new(view, db, filter)?;
            if cursor.has_no_source() && store::imported::any_stands(db, self.session.period())? {
                self.session.monitor.warn(Warning::OnlyImportedLinks);
            }
            if let pages @ 1.. = cursor.unplaced_sources(db)? {
                self.session.monitor.warn(Warning::PagesWithNoPlaces(pages));
            }
            Ok(cursor)
        })?;
        Ok(Rows::of_links(self.session.clone(), cursor))
    }

    /// The network of the entities of these statuses.
    pub fn graph(&self, statuses: &[Status]) -> Result<EntityNetwork> {
        self.session
            .read(|view, db| network::of_entities(view, db, statuses, None, &self.session.monitor))
    }

    /// The same network, with only the links in one part of their pages. It takes a pass over all the links.
    pub fn graph_in(&self, statuses: &[Status], place: Place) -> Result<EntityNetwork> {
        self.session
            .read(|view, db| network::of_entities(view, db, statuses, Some(place), &self.session.monitor))
    }

    /// The network of the pages of some entities.
    pub fn page_graph(&self, ids: &[EntityId]) -> Result<PageNetwork> {
        self.session.read(|view, db| network::of_pages(view, db, ids, None))
    }

    /// The same network, with only the links in one part of their pages.
    pub fn page_graph_in(&self, ids: &[EntityId], place: Place) -> Result<PageNetwork> {
        self.session
            .read(|view, db| network::of_pages(view, db, ids, Some(place)))
    }

    // Time and words.

    /// For each day on which [archive files](Self::add_warc) have given any capture, the time of the last, oldest first.
    pub fn days_in_files(&self) -> Result<Vec<SystemTime>> {
        Ok(self
            .session
            .read(|_, db| store::captures::days_in_files(db))?
            .into_iter()
            .map(system_time)
            .collect())
    }

    /// The corpus as it was seen in a period, under today's boundaries and tags. It can only be read.
    ///
    /// It shares this corpus's file, and follows its edits. The first read after a boundary moves takes one pass over
    /// the links of the period.
    pub fn at(&self, period: Period) -> Result<Self> {
        if period.first > period.last {
            return Err(Error::Argument("since is later than the date itself".to_owned()));
        }
        let period = period.within(self.session.period());
        for warning in self.session.present().read(|_, db| dates::gaps_in(db, period))? {
            self.session.monitor.warn(warning);
        }
        Ok(Self {
            session: self.session.in_period(period),
            crawls: Arc::default(),
        })
    }

    /// What changed from an `earlier` state of this corpus, as [`at`](Self::at) gives it, to this one.
    ///
    /// With a `place`, only the links in that part of their pages count.
    pub fn changes_since(&self, earlier: &Self, filter: &TextFilter, place: Option<Place>) -> Result<Changes> {
        changes::changes(
            &earlier.session.with_monitor(self.session.monitor.clone()),
            &self.session,
            filter,
            place,
        )
    }

    /// The pages whose title or text answers a query, the best first.
    pub fn search(&self, search: &Search, filter: &TextFilter) -> Result<Hits> {
        search::search(&self.session, search, filter)
    }

    /// Each sentence that has a term, with `context` sentences on each side. Passages that share a sentence are one.
    pub fn passages(&self, terms: &Terms, context: usize, filter: &TextFilter) -> Result<Vec<Passage>> {
        passages::passages(&self.session, terms, context, filter)
    }

    /// For each entity, how many of its pages have each term.
    pub fn mentions(&self, terms: &Terms, filter: &TextFilter) -> Result<Vec<Mentions>> {
        passages::mentions(&self.session, terms, filter)
    }
}
