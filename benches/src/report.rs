//! The result of a comparison, and its table.

use std::fmt;
use std::time::Duration;

/// The times of matchers that agreed on every URL. It displays as a Markdown table.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The number of prefixes.
    pub prefixes: usize,
    /// The number of URLs.
    pub urls: usize,
    /// How many of the URLs have a prefix.
    pub matched: usize,
    /// One for each matcher. The first is linkweave's `find_each`, to which the table's ratios refer.
    pub measurements: Vec<Measurement>,
}

/// One matcher's best times.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Measurement {
    /// The matcher's name.
    pub name: String,
    /// The time to build it.
    pub building: Duration,
    /// The time to match all the URLs.
    pub matching: Duration,
}

impl Measurement {
    /// Times that any run will beat.
    pub(crate) fn new(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            building: Duration::MAX,
            matching: Duration::MAX,
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "{} prefixes, {} URLs, {} matched. All the matchers agree.\n",
            self.prefixes, self.urls, self.matched
        )?;
        let Some(reference) = self.measurements.first() else {
            return Ok(());
        };

        let width = self
            .measurements
            .iter()
            .map(|row| row.name.chars().count())
            .max()
            .unwrap_or(0);
        writeln!(
            f,
            "| {:width$} | Building, ms | Ratio | Matching, ns a URL | Ratio |",
            "Matcher"
        )?;
        writeln!(
            f,
            "|-{:-<width$}-|-------------:|------:|-------------------:|------:|",
            ""
        )?;
        for row in &self.measurements {
            writeln!(
                f,
                "| {:width$} | {:12.1} | {:5.2} | {:18.1} | {:5.2} |",
                row.name,
                row.building.as_secs_f64() * 1e3,
                row.building.div_duration_f64(reference.building),
                row.matching.as_secs_f64() * 1e9 / self.urls.max(1) as f64,
                row.matching.div_duration_f64(reference.matching),
            )?;
        }
        write!(
            f,
            "\nA ratio is the row's time divided by the first row's, so below 1 is faster."
        )
    }
}
