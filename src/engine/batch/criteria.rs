//! Expressions over a map's metrics, for selecting and ranking maps.

use crate::diagnostic::{Diagnostic, Result};
use crate::map::Data;
use serde_json::Value;
use std::str::FromStr;

type Aggregate = fn(&[f64]) -> f64;
type Comparison = fn(&f64, &f64) -> bool;

fn find_min(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::INFINITY, f64::min)
}

fn find_max(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::NEG_INFINITY, f64::max)
}

const AGGREGATES: [(&str, Aggregate); 5] = [
    ("min", find_min),
    ("max", find_max),
    ("sum", |values| values.iter().sum()),
    ("mean", |values| values.iter().sum::<f64>() / values.len() as f64),
    ("spread", |values| find_max(values) - find_min(values)),
];

/// An operator precedes those that are its prefix.
const COMPARISONS: [(&str, Comparison); 8] = [
    ("<=", f64::le),
    (">=", f64::ge),
    ("==", f64::eq),
    ("!=", f64::ne),
    ("~=", f64::ne),
    ("<", f64::lt),
    (">", f64::gt),
    ("=", f64::eq),
];

/// A metric, such as `wealth`, or a function of a metric's list of values, such as `spread(wealth)`.
#[derive(Clone, Debug)]
pub struct Selector {
    pub metric: String,
    aggregate: Option<Aggregate>,
}

impl FromStr for Selector {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self> {
        let Some((function_name, metric)) = text.trim().strip_suffix(')').and_then(|call| call.split_once('(')) else {
            return Ok(Self { metric: text.trim().into(), aggregate: None });
        };
        let function_name = function_name.trim();
        match AGGREGATES.iter().find(|(name, _)| name.eq_ignore_ascii_case(function_name)) {
            Some(&(_, aggregate)) => Ok(Self { metric: metric.trim().into(), aggregate: Some(aggregate) }),
            None => Err(Diagnostic::unknown_name("function", function_name, AGGREGATES.map(|(name, _)| name))),
        }
    }
}

impl Selector {
    /// Returns the selected values of `metrics`. There are none if the metric could not be measured.
    pub fn select_values(&self, metrics: &Data) -> Vec<f64> {
        let Some(value) = metrics.get(&self.metric) else { return Vec::new() };
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let values = Vec::from_iter(items.iter().filter_map(Value::as_f64));
        match self.aggregate {
            Some(aggregate) if !values.is_empty() => vec![aggregate(&values)],
            _ => values,
        }
    }
}

#[derive(Clone, Debug)]
enum Operand {
    Number(f64),
    Selector(Selector),
}

impl Operand {
    fn parse(text: &str, expression: &str) -> Result<Self> {
        let text = text.trim();
        match text.parse::<f64>() {
            Ok(number) if number.is_finite() => Ok(Self::Number(number)),
            _ if text.starts_with(|character: char| character.is_alphabetic() || character == '_') => {
                text.parse().map(Self::Selector)
            }
            _ => Err(Diagnostic::new(format!("expected a metric or a number in `{expression}`, not `{text}`"))
                .with_hint("write a number with a decimal point and no separators, as in `land >= 0.4`")),
        }
    }

    fn select_values(&self, metrics: &Data) -> Vec<f64> {
        match self {
            Self::Number(number) => vec![*number],
            Self::Selector(selector) => selector.select_values(metrics),
        }
    }
}

/// A comparison of two metrics or of a metric and a number, such as `land >= 0.4`.
#[derive(Clone, Debug)]
pub struct Condition {
    pub text: String,
    operands: [Operand; 2],
    compare: Comparison,
}

impl FromStr for Condition {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self> {
        let has_operator = |text: &str| COMPARISONS.iter().any(|(operator, _)| text.contains(operator));
        let parts = COMPARISONS.iter().find_map(|(operator, compare)| Some((text.split_once(operator)?, *compare)));
        let Some(((left, right), compare)) =
            parts.filter(|((left, right), _)| !has_operator(left) && !has_operator(right))
        else {
            return Err(Diagnostic::new(format!("expected one comparison, not `{text}`"))
                .with_hint("quote the condition, and join comparisons with `and`: 'land >= 0.4 and land < 0.6'"));
        };
        Ok(Self {
            text: text.trim().into(),
            operands: [Operand::parse(left, text)?, Operand::parse(right, text)?],
            compare,
        })
    }
}

impl Condition {
    /// Parses `text`, whose comparisons are separated by `and`, or by a comma and a space.
    pub fn parse_list(text: &str) -> Result<Vec<Self>> {
        let text = text.replace(", ", " and ");
        let words = Vec::from_iter(text.split_whitespace());
        words.split(|word| word.eq_ignore_ascii_case("and")).map(|words| words.join(" ").parse()).collect()
    }

    pub fn selectors_mut(&mut self) -> impl Iterator<Item = &mut Selector> {
        self.operands.iter_mut().filter_map(|operand| match operand {
            Operand::Selector(selector) => Some(selector),
            Operand::Number(_) => None,
        })
    }

    /// Returns whether the comparison holds for every value of both sides. It is false for a missing metric.
    pub fn matches(&self, metrics: &Data) -> bool {
        let [left, right] = self.operands.each_ref().map(|operand| operand.select_values(metrics));
        !left.is_empty() && !right.is_empty() && left.iter().all(|a| right.iter().all(|b| (self.compare)(a, b)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn evaluates_conditions() {
        let metrics = json!({ "land": 0.5, "wealth": [10, 14], "towns": 2 });
        let cases = [
            ("land>=0.5", true),
            ("land > 0.5", false),
            ("0.4 < land", true),
            ("land <= -1e3", false),
            ("towns = 2", true),
            ("towns ~= 2", false),
            ("land < towns", true),
            ("wealth > 12", false),
            ("max(wealth) > 12", true),
            ("spread( wealth ) == 4", true),
            ("MEAN(wealth) == 12", true),
            ("sum(wealth) != 24", false),
            ("unmeasured != 1", false),
        ];
        for (text, expected) in cases {
            assert_eq!(text.parse::<Condition>().unwrap().matches(metrics.as_object().unwrap()), expected, "{text}");
        }
    }

    #[test]
    fn rejects_malformed_conditions() {
        let cases = [
            ("land", "one comparison"),
            ("0.4 < land < 0.6", "one comparison"),
            ("land => 1", "one comparison"),
            ("land > 0,4", "not `0,4`"),
            ("land >", "not ``"),
            ("median(land) > 1", "median"),
        ];
        for (text, expected) in cases {
            assert!(text.parse::<Condition>().unwrap_err().message.contains(expected), "{text}");
        }
    }
}
