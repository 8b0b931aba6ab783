//! Keeps the best samples of a batch, in memory that does not grow with the batch.

use super::{Condition, Sample, Selector};
use crate::diagnostic::{Diagnostic, Result};
use crate::map::Data;
use serde::Serialize;
use serde_json::Value;

/// The metrics that every report has.
pub const BUILT_IN_METRICS: [&str; 2] = ["attempts", "seconds"];

pub struct Objective {
    pub selector: Selector,
    pub is_maximized: bool,
}

impl Objective {
    pub fn parse(selector: &str, is_maximized: bool) -> Result<Self> {
        Ok(Self { selector: selector.parse()?, is_maximized })
    }
}

#[derive(Serialize)]
pub struct Winner {
    pub seed: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preset: Option<String>,
    pub metrics: Data,
    /// The objective's value, negated if it is maximized.
    #[serde(skip)]
    pub cost: f64,
}

pub struct Ranking {
    conditions: Vec<Condition>,
    objective: Option<Objective>,
    capacity: usize,
    /// The best samples, best first. Of two equal samples, the earlier one is better.
    pub winners: Vec<Winner>,
    /// The number of valid maps that satisfy every condition and have a value for the objective.
    pub match_count: u64,
    /// For each condition, the number of valid maps that satisfy it.
    match_counts: Vec<u64>,
}

impl Ranking {
    /// Fails if `conditions` are malformed, or if they or `objective` name a metric that is not in `description`, the
    /// template's description.
    pub fn parse(
        conditions: &[String],
        mut objective: Option<Objective>,
        description: &Value,
        capacity: usize,
    ) -> Result<Self> {
        let mut conditions =
            conditions.iter().map(|text| Condition::parse_list(text)).collect::<Result<Vec<_>>>()?.concat();
        let declared_names = description["metrics"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let names = Vec::from_iter(declared_names.chain(BUILT_IN_METRICS));
        let objective_selector = objective.as_mut().map(|objective| &mut objective.selector);
        for Selector { metric, .. } in
            conditions.iter_mut().flat_map(Condition::selectors_mut).chain(objective_selector)
        {
            let exact_name = names.iter().find(|name| *name == metric);
            match exact_name.or_else(|| names.iter().find(|name| name.eq_ignore_ascii_case(metric))) {
                Some(name) => *metric = (*name).into(),
                None => return Err(Diagnostic::unknown_name("metric", metric, names)),
            }
        }
        let match_counts = vec![0; conditions.len()];
        Ok(Self { conditions, objective, capacity, winners: Vec::new(), match_count: 0, match_counts })
    }

    /// Returns whether no later sample can become a winner.
    pub fn is_final(&self) -> bool {
        self.objective.is_none() && self.winners.len() == self.capacity
    }

    /// Returns each condition with the number of valid maps that satisfy it.
    pub fn iter_match_counts(&self) -> impl Iterator<Item = (&Condition, u64)> {
        self.conditions.iter().zip(self.match_counts.iter().copied())
    }

    /// A list of values counts as its worst one.
    fn compute_cost(&self, metrics: &Data) -> Option<f64> {
        let Some(Objective { selector, is_maximized }) = &self.objective else { return Some(0.0) };
        let sign = if *is_maximized { -1.0 } else { 1.0 };
        selector.select_values(metrics).into_iter().map(|value| sign * value).reduce(f64::max)
    }

    pub fn add_sample(&mut self, sample: &Sample) {
        if let Some(report) = sample.report.as_ref().ok().filter(|report| report.ok) {
            self.add_valid_map(sample.seed, sample.preset.as_deref(), &report.metrics);
        }
    }

    /// Ranks a map that passed its hard checks.
    pub fn add_valid_map(&mut self, seed: u64, preset: Option<&str>, metrics: &Data) {
        let mut is_match = true;
        for (condition, count) in self.conditions.iter().zip(&mut self.match_counts) {
            let is_satisfied = condition.matches(metrics);
            *count += u64::from(is_satisfied);
            is_match &= is_satisfied;
        }
        let Some(cost) = self.compute_cost(metrics).filter(|_| is_match) else { return };
        self.match_count += 1;
        let index = self.winners.partition_point(|winner| winner.cost <= cost);
        if index < self.capacity {
            self.winners.insert(index, Winner { seed, preset: preset.map(Into::into), metrics: metrics.clone(), cost });
            self.winners.truncate(self.capacity);
        }
    }
}
