//! Compares the functions of the API with their annotations, and calls each with invalid arguments.

use super::annotations::{Api, CORE_CLASS, Type};
use super::open_template;
use crate::diagnostic::{ErrorKind, Result};
use crate::{Event, Hooks, MemoryFiles, Request, Template};
use rayon::prelude::*;
use std::collections::BTreeSet;
use std::sync::{Arc, mpsc};

const MAX_REPORTED_CALLS: usize = 4;
/// At least this fraction of the functions must succeed once, or the fuzzer would test only argument validation.
const MIN_REACHED_FRACTION: f64 = 0.875;

fn open_fuzzer(api: &Api) -> Template {
    open_template(
        MemoryFiles::new()
            .with_file("templates/t.lua", include_str!("fuzzer.lua"))
            .with_file("scripts/targets.lua", include_str!("targets.lua"))
            .with_file("scripts/arguments.lua", include_str!("arguments.lua"))
            .with_file("scripts/api.json", serde_json::to_vec(api).unwrap())
            .with_file("scripts/foreign_mask.json", r#"{ "$mask": [100, 70, 3, 2, 90, 69, 0, 100] }"#),
    )
}

/// Generates and encodes a map. Returns the result and the printed lines.
fn run_fuzzer(fuzzer: &Template, request: &Request) -> (Result<Vec<u8>>, Vec<String>) {
    let (sender, receiver) = mpsc::channel();
    let send_printed_text = move |event| {
        if let Event::Print { text } = event {
            sender.send(text).unwrap();
        }
    };
    let hooks = Hooks { on_event: Some(Arc::new(send_printed_text)), ..Hooks::default() };
    let result = fuzzer.generate_with_hooks(request, &hooks).map(|map| map.encode_map_file());
    (result, receiver.try_iter().collect())
}

/// Returns `CLASS NAME` for each function of the API and of `rmg.core` that exists at run time.
fn list_targets(fuzzer: &Template) -> Vec<String> {
    let (result, lines) = run_fuzzer(fuzzer, &Request::new(1));
    result.unwrap();
    lines
}

#[derive(Default)]
struct FuzzResult {
    failures: Vec<String>,
    call_count: u64,
    success_count: u64,
}

fn fuzz_target(fuzzer: &Template, target: &str, seed: u64) -> FuzzResult {
    let request = Request::new(seed).with_parameter("target", target).with_parameter("rotated", seed.is_multiple_of(2));
    let (outcome, lines) = run_fuzzer(fuzzer, &request);
    let accepted_calls = lines.iter().filter(|line| line.starts_with("ACCEPTED")).take(MAX_REPORTED_CALLS);
    let mut result = FuzzResult { failures: accepted_calls.cloned().collect(), ..FuzzResult::default() };
    let counts = lines.iter().find_map(|line| line.strip_prefix("DONE ")?.split_once(' '));
    // The last calls may leave a map that fails a check or cannot be exported, which is not a bug.
    let has_crashed = outcome.as_ref().is_err_and(|error| error.kind == ErrorKind::Internal);
    match counts {
        Some((call_count, success_count)) if !has_crashed => {
            result.call_count = call_count.parse().unwrap();
            result.success_count = success_count.parse().unwrap();
        }
        _ => {
            let last_call = lines.iter().rfind(|line| line.starts_with("CALL"));
            result.failures.push(format!("did not finish after {last_call:?}: {:?}", outcome.err()));
        }
    }
    result
}

/// `FUZZ_SEED=7 cargo test --lib invalid_arguments` tries other combinations. An even seed uses a rotated map.
/// `FUZZ_TARGETS=grow,shrink` selects the functions whose names end with one of these.
#[test]
fn invalid_arguments_cause_no_panic_or_hang() {
    let seed = std::env::var("FUZZ_SEED").map_or(1, |text| text.parse().unwrap());
    let fuzzer = open_fuzzer(&Api::read());
    let mut targets = list_targets(&fuzzer);
    if let Ok(names) = std::env::var("FUZZ_TARGETS") {
        targets.retain(|target| names.split(',').any(|name| target.ends_with(name)));
    }
    let results: Vec<FuzzResult> = targets.par_iter().map(|target| fuzz_target(&fuzzer, target, seed)).collect();
    let mut failures = String::new();
    let mut unreached_targets = Vec::new();
    for (target, result) in targets.iter().zip(&results) {
        failures.extend(result.failures.iter().map(|failure| format!("{target}: {failure:.400}\n")));
        if result.success_count == 0 {
            unreached_targets.push(target);
        }
    }
    assert!(failures.is_empty(), "\n{failures}");
    let call_count: u64 = results.iter().map(|result| result.call_count).sum();
    println!("{call_count} calls of {} functions; no successful call of {unreached_targets:?}", targets.len());
    let reached_fraction = 1.0 - unreached_targets.len() as f64 / targets.len() as f64;
    assert!(reached_fraction > MIN_REACHED_FRACTION, "{unreached_targets:?}");
}

#[test]
fn annotations_match_the_implemented_functions() {
    let api = Api::read();
    let list_functions = |class: &str, entry: &Type| {
        Vec::from_iter(entry.functions.iter().map(|function| format!("{class} {}", function.name)))
    };
    let mut annotated: BTreeSet<String> =
        api.get_public_types().iter().flat_map(|(class, entry)| list_functions(class, entry)).collect();
    let core = &api.types[CORE_CLASS];
    let function_fields = core.fields.iter().filter(|field| field.type_name.starts_with("fun("));
    annotated.extend(function_fields.map(|field| format!("{CORE_CLASS} {}", field.name)));
    annotated.extend(list_functions(CORE_CLASS, core));

    let implemented: BTreeSet<String> =
        list_targets(&open_fuzzer(&api)).into_iter().filter(|target| !target.starts_with("lua.")).collect();
    for target in ["rmg.Mask grow", "rmg.Template stage", "rmg extend"] {
        assert!(implemented.contains(target), "{target}");
    }
    assert_eq!(Vec::from_iter(implemented.difference(&annotated)), [""; 0], "these functions lack annotations");
    assert_eq!(Vec::from_iter(annotated.difference(&implemented)), [""; 0], "these functions do not exist");
}
