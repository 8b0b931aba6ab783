//! Every built-in template with random valid parameters: each request is refused before its first stage, or gives a map
//! that passes its checks.
//!
//! | Variable | Default | Meaning |
//! |---|---|---|
//! | `SOAK_MAPS` | 150 | The number of maps |
//! | `SOAK_SEED` | 1 | The first seed |
//! | `SOAK_TEMPLATES` | all built in | Names or paths, separated by commas and used in turn |
//! | `SOAK_KEEP` | | A directory for map files |
//! | `SOAK_KEEP_EVERY` | 100 | One map in this many, chosen at random, is written there |

mod requests;

use crate::common::read_env_integer;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use rmg::{Config, Description, ErrorKind, Event, Hooks, Template};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

/// A template that refuses this many consecutive requests is taken to refuse all.
const MAX_REFUSAL_COUNT: usize = 200;

struct SoakedTemplate {
    name: String,
    template: Template,
    description: Description,
    /// The number of maps, refusals and retries, by their description.
    event_counts: Mutex<BTreeMap<String, u64>>,
}

impl SoakedTemplate {
    fn open(name: String) -> Self {
        let template = Template::open(&name, &Config::default()).unwrap();
        Self { description: template.describe().unwrap(), name, template, event_counts: Mutex::default() }
    }

    fn count_event(&self, description: String) {
        *self.event_counts.lock().unwrap().entry(description).or_default() += 1;
    }

    /// Generates one map from `seed`. Returns the command and the cause if that fails.
    fn generate_map(&self, seed: u64) -> Result<(), String> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        for _ in 0..MAX_REFUSAL_COUNT {
            let request = requests::generate_request(&self.description, seed, &mut random);
            let command = format!("rmg run {} {}", self.name, requests::format_flags(&request));
            let has_started = Arc::new(AtomicBool::new(false));
            let started_flag = has_started.clone();
            let on_event = move |event| _ = started_flag.fetch_or(matches!(event, Event::Stage { .. }), Relaxed);
            let hooks = Hooks { on_event: Some(Arc::new(on_event)), ..Hooks::default() };
            let map = match self.template.generate_with_hooks(&request, &hooks) {
                Ok(map) => map,
                Err(error) if error.kind == ErrorKind::RequestRefused && !has_started.load(Relaxed) => {
                    self.count_event(format!("refused: {}", error.message.replace(char::is_numeric, "")));
                    continue;
                }
                Err(error) => return Err(format!("{command}\n{error}")),
            };
            let report = map.report();
            if !report.ok {
                return Err(format!("{command}\n{:?}", report.attempts.last().and_then(|last| last.message.as_ref())));
            }
            self.count_event("maps".into());
            if let [first_attempt, _, ..] = &report.attempts[..] {
                self.count_event(format!("retried: {}", first_attempt.failures[0]));
            }
            // A stage may give up, but a stage that finishes should leave no check to fail.
            for attempt in &report.attempts {
                if let Some(check) = attempt.failures.iter().find(|id| !id.starts_with("stage.")) {
                    println!("RETRY {check} | {command} | {}", attempt.message.as_deref().unwrap_or_default());
                }
            }
            if let Ok(directory) = std::env::var("SOAK_KEEP")
                && random.random_range(0..read_env_integer("SOAK_KEEP_EVERY", 100)) == 0
            {
                let path = format!("{directory}/{}-{seed}.json", self.description.id);
                std::fs::write(path, map.encode_map_file()).unwrap();
            }
            return Ok(());
        }
        Err(format!("{} refuses every request", self.name))
    }
}

#[test]
fn valid_request_is_refused_early_or_passes_checks() {
    let names = std::env::var("SOAK_TEMPLATES").map(|names| names.split(',').map(String::from).collect());
    let templates = Vec::from_iter(names.unwrap_or(Template::list_built_in()).into_iter().map(SoakedTemplate::open));
    let first_seed = read_env_integer("SOAK_SEED", 1);
    let failure_count = (first_seed..first_seed + read_env_integer("SOAK_MAPS", 150))
        .into_par_iter()
        .filter_map(|seed| templates[seed as usize % templates.len()].generate_map(seed).err())
        .inspect(|failure| println!("FAILURE {failure}"))
        .count();
    for template in templates {
        for (description, count) in template.event_counts.into_inner().unwrap() {
            println!("{count:7} {} {description}", template.name);
        }
    }
    assert_eq!(failure_count, 0, "the lines that start with FAILURE give their commands");
}
