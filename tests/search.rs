//! `rmg search`, compared with the maps of a batch.

use crate::common::{CommandOutput, ScratchDirectory, as_list};
use serde_json::{Value, json};

const DECLARATIONS: &str = "t:param('bonus', { default = 0 })
    t:preset('low', { bonus = 0 })
    t:preset('high', { bonus = 100 })
    t:stage('all', function(map, p)
      map:paint(map.all, 'grass')
      map.data.scores = { math.random(20) + p.bonus, math.random(20) }
    end)
    t:metric('first', function(map) return map.data.scores[1] end)
    t:metric('scores', function(map) return map.data.scores end)
    t:check('valid', function(map) return map.data.scores[2] > 2 end)";

fn write_template() -> ScratchDirectory {
    let scratch = ScratchDirectory::new();
    scratch.write_template("size = 8, attempts = 1", DECLARATIONS);
    scratch
}

#[track_caller]
fn search_seeds(scratch: &ScratchDirectory, flags: &str) -> Vec<u64> {
    let output = scratch.run_rmg(&format!("search t.lua --seed 1 --count 30 --no-picture --json {flags}"));
    let winners: Value = serde_json::from_str(&output.assert_success().stdout).unwrap();
    as_list(&winners).iter().map(|winner| winner["seed"].as_u64().unwrap()).collect()
}

#[test]
fn finds_the_same_seeds_as_sorting_a_batch() {
    let scratch = write_template();
    assert_eq!(scratch.run_rmg("run t.lua --seed 1 --count 30 --no-picture --report-dir batch").status, 1);
    let read_scores = |seed: u64| {
        let report = scratch.read_json(&format!("batch/seed_{seed}.report.json"));
        [0, 1].map(|index| report["metrics"]["scores"][index].as_i64().unwrap())
    };
    let rank_seeds = |compute_cost: fn([i64; 2]) -> Option<i64>| {
        let valid_seeds = (1..=30).filter(|&seed| read_scores(seed)[1] > 2);
        let mut ranked = Vec::from_iter(valid_seeds.filter_map(|seed| Some((compute_cost(read_scores(seed))?, seed))));
        ranked.sort_unstable();
        Vec::from_iter(ranked.into_iter().take(4).map(|(_, seed)| seed))
    };
    assert_eq!(search_seeds(&scratch, "--top 4 --maximize first"), rank_seeds(|[a, _]| Some(-a)));
    assert_eq!(search_seeds(&scratch, "--top 4 --maximize scores --jobs 1"), rank_seeds(|[a, b]| Some(-a.min(b))));
    assert_eq!(search_seeds(&scratch, "--top 4 --where scores>8"), rank_seeds(|[a, b]| (a.min(b) > 8).then_some(0)));
    assert_eq!(
        search_seeds(&scratch, "--top 4 --minimize spread(Scores) --where first<=15 --where first>3"),
        rank_seeds(|[a, b]| (4..=15).contains(&a).then_some((a - b).abs()))
    );

    let mut command = scratch.create_command();
    command.args("search t.lua --seed 1 --count 30 --no-picture --json --top 4 --where".split(' '));
    let output = CommandOutput::capture(command.arg("first <= 15 AND first > 3, scores > 4")).assert_success();
    let winners: Vec<Value> = serde_json::from_str(&output.stdout).unwrap();
    assert_eq!(
        Vec::from_iter(winners.iter().map(|winner| winner["seed"].as_u64().unwrap())),
        rank_seeds(|[a, b]| ((5..=15).contains(&a) && b > 4).then_some(0))
    );

    let statistics = &scratch.read_json("batch/summary.json")["metrics"]["first"];
    assert_eq!(statistics["min_seed"], json!((1..=30).min_by_key(|&seed| read_scores(seed)[0])));
    assert_eq!(statistics["max_seed"], json!((1..=30).min_by_key(|&seed| -read_scores(seed)[0])));
}

#[test]
fn writes_only_the_winners() {
    let scratch = write_template();
    let seed = search_seeds(&scratch, "--preset all --maximize first --export txt --output best")[0];
    let entries = std::fs::read_dir(scratch.path("best")).unwrap();
    let mut names = Vec::from_iter(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    names.sort_unstable();
    assert_eq!(names, ["json", "report.json", "txt"].map(|suffix| format!("t-{seed}.{suffix}")));
    let expected = scratch.generate_map("expected", &format!("t.lua --seed {seed} --preset high"));
    assert_eq!(scratch.read_json(&format!("best/t-{seed}.json")), expected);
}

#[test]
fn explains_an_empty_result_and_rejects_invalid_input() {
    let scratch = write_template();
    let output = scratch.run_rmg("search t.lua --seed 1 --count 5 --where first>50 --json");
    assert_eq!((output.status, output.stdout.as_str()), (1, "[]\n"));
    assert!(output.stderr.contains("0 satisfy first>50") && output.stderr.contains(" at seed "), "{}", output.stderr);
    scratch.run_rmg("search t.lua --maximize frist").assert_error(&["`frist`", "first"]);
    scratch.run_rmg("search t.lua --where first>1,5").assert_error(&["`1,5`"]);
    scratch.run_rmg("search t.lua --top 2 --output a.json").assert_error(&["needs a directory"]);
    scratch.run_rmg("search t.lua --export nothing").assert_error(&["`nothing`"]);
    assert!(!scratch.path("out").exists());
}
