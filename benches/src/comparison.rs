//! Timing several matchers on one workload, and checking that they agree.

use std::fmt;
use std::time::{Duration, Instant};

use crate::matcher::{InBatches, Matcher, OneByOne};
use crate::report::{Measurement, Report};
use crate::workload::Workload;

const DEFAULT_ROUNDS: usize = 5;

/// Some matchers to measure on one thread. linkweave's `find_each` and `find` are always among them.
#[derive(Debug, Clone)]
pub struct Comparison {
    entrants: Vec<Entrant>,
    rounds: usize,
}

#[derive(Debug, Clone)]
struct Entrant {
    name: String,
    run: fn(&Workload) -> Run,
}

/// One matcher's times and answers in one round.
struct Run {
    building: Duration,
    matching: Duration,
    answers: Vec<Option<usize>>,
}

impl Comparison {
    /// A comparison that has only linkweave's matcher so far.
    pub fn new() -> Self {
        let empty = Self {
            entrants: Vec::new(),
            rounds: DEFAULT_ROUNDS,
        };
        empty
            .with::<InBatches>("linkweave, find_each")
            .with::<OneByOne>("linkweave, find")
    }

    /// Adds a matcher, under the name that the table will show.
    #[must_use]
    pub fn with<M: Matcher>(mut self, name: impl Into<String>) -> Self {
        self.entrants.push(Entrant {
            name: name.into(),
            run: run_once::<M>,
        });
        self
    }

    /// Sets how many times each matcher runs: five by default, and at least once. Its best times count.
    #[must_use]
    pub fn rounds(mut self, rounds: usize) -> Self {
        self.rounds = rounds.max(1);
        self
    }

    /// Measures the matchers.
    ///
    /// They take turns, so that a slow spell of the machine affects them all. Each is built anew for each round, so
    /// that none gains from what it remembers of the last.
    ///
    /// # Errors
    ///
    /// Fails at the first run in which a matcher's answers are not exactly those of linkweave's `find`.
    pub fn run(&self, workload: &Workload) -> Result<Report, Disagreement> {
        let expected = run_once::<OneByOne>(workload).answers;
        let mut measurements: Vec<_> = self
            .entrants
            .iter()
            .map(|entrant| Measurement::new(&entrant.name))
            .collect();
        for _ in 0..self.rounds {
            for (entrant, best) in self.entrants.iter().zip(&mut measurements) {
                let run = (entrant.run)(workload);
                check_answers(&entrant.name, &run.answers, &expected, workload)?;
                best.building = best.building.min(run.building);
                best.matching = best.matching.min(run.matching);
            }
        }
        Ok(Report {
            prefixes: workload.prefixes.len(),
            urls: workload.urls.len(),
            matched: expected.iter().flatten().count(),
            measurements,
        })
    }
}

impl Default for Comparison {
    fn default() -> Self {
        Self::new()
    }
}

fn run_once<M: Matcher>(workload: &Workload) -> Run {
    let started = Instant::now();
    let matcher = M::build(&workload.prefixes);
    let building = started.elapsed();

    // Filling the list first keeps the cost of getting its memory out of the time.
    let mut answers = vec![Some(usize::MAX); workload.urls.len()];
    std::hint::black_box(&mut answers).clear();

    let started = Instant::now();
    matcher.find_all(&workload.urls, &mut answers);
    let matching = started.elapsed();
    Run {
        building,
        matching,
        answers,
    }
}

fn check_answers(
    name: &str,
    answers: &[Option<usize>],
    expected: &[Option<usize>],
    workload: &Workload,
) -> Result<(), Disagreement> {
    if answers.len() != expected.len() {
        return Err(Disagreement::Count {
            matcher: name.to_owned(),
            answers: answers.len(),
            urls: expected.len(),
        });
    }
    match (0..expected.len()).find(|&row| answers[row] != expected[row]) {
        None => Ok(()),
        Some(row) => Err(Disagreement::Answer {
            matcher: name.to_owned(),
            url: workload.urls[row].clone(),
            found: answers[row],
            expected: expected[row],
        }),
    }
}

/// How a matcher's answers differ from linkweave's.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Disagreement {
    /// The matcher did not give one answer for each URL.
    Count {
        /// The matcher's name.
        matcher: String,
        /// How many answers it gave.
        answers: usize,
        /// How many URLs there are.
        urls: usize,
    },
    /// The matcher gave another answer for some URL.
    Answer {
        /// The matcher's name.
        matcher: String,
        /// The first such URL.
        url: String,
        /// The position of the prefix that the matcher found.
        found: Option<usize>,
        /// The position of the prefix that linkweave found.
        expected: Option<usize>,
    },
}

impl fmt::Display for Disagreement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let describe = |answer: &Option<usize>| match answer {
            Some(position) => format!("prefix {position}"),
            None => "no prefix".to_owned(),
        };
        match self {
            Self::Count { matcher, answers, urls } => write!(f, "{matcher:?} gave {answers} answers for {urls} URLs"),
            Self::Answer {
                matcher,
                url,
                found,
                expected,
            } => write!(
                f,
                "for {url}, {matcher:?} found {}, but linkweave found {}",
                describe(found),
                describe(expected)
            ),
        }
    }
}

impl std::error::Error for Disagreement {}
