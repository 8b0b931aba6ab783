//! `rmg search`: generates many seeds, and writes only the best.

use super::flags::{MapFlags, get_non_json_extension, has_json_extension};
use super::soak::{create_progress_bar, describe_failures, describe_metrics, list_cycled_presets};
use super::summary::{describe_stale_files, format_metric};
use super::{CommandStatus, signals, terminal};
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::engine::batch::{BUILT_IN_METRICS, Batch, Objective, Ranking, Summary, Winner};
use crate::engine::{self, Hooks, Request, Sources};
use clap::Args;
use serde_json::json;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

#[derive(Args)]
#[command(after_help = "Examples:
  rmg search hommv --seed 1 --count 500 --minimize 'spread(wealth)' --top 3
  rmg search dungeon --count 1000 --where 'rooms >= 30' --maximize walk_between_stairs --json

A METRIC is one that `rmg run TEMPLATE --describe` lists, or min, max, sum, mean or spread of one, as in max(wealth).
A metric with several values must satisfy a condition with all of them, and is ranked by its worst.

Exit status: 0 if a seed was found, 1 if none matched, 2 for invalid input or an interruption.")]
#[command(mut_arg("seed", |flag| flag.help("The first seed [default: a random seed]")))]
#[command(mut_arg("output", |flag| {
    flag.help("The directory for the winners, or with --top 1 a .json file [default: out/]").value_name("PATH")
}))]
pub struct Search {
    #[command(flatten)]
    flags: MapFlags,
    /// The number of consecutive seeds to try; `--preset all` cycles through the presets
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..))]
    count: u64,
    /// Accept only maps that satisfy this comparison, such as 'land >= 0.4'; may be repeated or joined by `and`
    #[arg(long = "where", value_name = "EXPRESSION", allow_hyphen_values = true)]
    conditions: Vec<String>,
    /// Prefer the maps with the highest value [default: the first seeds that match]
    #[arg(long, value_name = "METRIC", conflicts_with = "minimize")]
    maximize: Option<String>,
    /// Prefer the maps with the lowest value
    #[arg(long, value_name = "METRIC")]
    minimize: Option<String>,
    /// The number of winners
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=10_000))]
    top: u16,
    /// Print the winners as a JSON array, best first
    #[arg(long)]
    json: bool,
    /// The number of threads, up to two for each core [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
}

impl Search {
    pub(super) fn execute(mut self) -> Result<CommandStatus> {
        self.flags.reject_standard_streams()?;
        if let Some(path) = &mut self.flags.output
            && !has_json_extension(path)
            && get_non_json_extension(path).is_none()
        {
            // A trailing separator marks a directory.
            path.push("");
        }
        let (request, template) = self.flags.build_request()?;
        let sources = Arc::new(self.flags.open_sources("search", &template)?);
        self.check_destination(&sources)?;
        let mut ranking = self.create_ranking(&sources)?;
        let batch = Batch {
            count: self.count,
            jobs: self.jobs.map(usize::from),
            presets: list_cycled_presets(&self.flags, &sources)?,
            output_directory: None,
            has_pictures: false,
            has_plain_pictures: false,
            force: false,
        };
        let summary = rank_seeds(&batch, &sources, &request, &mut ranking)?;

        let mut lines = vec![format_totals(&summary, &ranking)];
        let mut write_result = Ok(());
        for winner in &ranking.winners {
            lines.push(format_winner(winner));
            // The search may have been long, so the seeds are printed even if a file cannot be written.
            match self.write_winner(&sources, &batch.build_request(&request, winner.seed - request.seed)) {
                Ok(file_lines) => lines.extend(file_lines),
                Err(error) => write_result = write_result.and(Err(error)),
            }
        }
        if self.json {
            terminal::print_stderr(lines.join("\n"));
            terminal::print_stdout(format_args!("{:#}", json!(ranking.winners)));
        } else {
            terminal::print_stdout(lines.join("\n"));
        }
        write_result?;
        if summary.interrupted && !ranking.is_final() {
            let message = format!("interrupted after {} of {} seeds", summary.count, self.count);
            return Err(Diagnostic::new(message).with_kind(ErrorKind::Cancelled));
        }
        Ok(if ranking.winners.is_empty() { CommandStatus::Failed } else { CommandStatus::Passed })
    }

    /// Fails if two winners would be written to the same file.
    fn check_destination(&self, sources: &Sources) -> Result<()> {
        let first = self.flags.build_destination(sources.template_id(), 0)?;
        let second = self.flags.build_destination(sources.template_id(), 1)?;
        if self.top > 1 && first.report == second.report {
            let message = format!("--top {} needs a directory, but --output or --report names one file", self.top);
            return Err(Diagnostic::new(message).with_hint("end --output with a slash, as in `--output best/`"));
        }
        Ok(())
    }

    /// Parses the conditions and the objective. Fails if they name a metric that the template lacks.
    fn create_ranking(&self, sources: &Arc<Sources>) -> Result<Ranking> {
        let description = engine::describe(sources, Hooks::default())?;
        let objective = self.maximize.as_ref().or(self.minimize.as_ref());
        let objective = objective.map(|text| Objective::parse(text, self.maximize.is_some())).transpose()?;
        Ranking::parse(&self.conditions, objective, &description, self.top.into())
    }

    /// Generates the map of `request` again and writes its files. Returns the lines that report them.
    fn write_winner(&self, sources: &Arc<Sources>, request: &Request) -> Result<Vec<String>> {
        let destination = self.flags.build_destination(sources.template_id(), request.seed)?;
        let request = Request { output_name: destination.file_stem(), ..request.clone() };
        let outcome = engine::generate(sources, &request, Hooks::default())?;
        let written = destination.write(&outcome)?;
        Ok([vec![format!("    wrote {}", destination.map.display())], describe_stale_files(&written)].concat())
    }
}

fn rank_seeds(batch: &Batch, sources: &Arc<Sources>, request: &Request, ranking: &mut Ranking) -> Result<Summary> {
    let hooks = Hooks::default();
    let cancel = hooks.cancel.clone();
    signals::set_stop_handler(move || cancel.store(true, Relaxed));
    let progress_bar = create_progress_bar(batch.count);
    // Only the first seed is exported, so that a refused export is reported before the search.
    if !request.exports.is_empty() {
        engine::generate(sources, &batch.build_request(request, 0), hooks.clone())?;
    }
    let request = Request { exports: Vec::new(), export_options: Default::default(), ..request.clone() };
    let summary = batch.run(sources, &request, &hooks, |sample| {
        if !ranking.is_final() {
            ranking.add_sample(sample);
            hooks.cancel.fetch_or(ranking.is_final(), Relaxed);
        }
        progress_bar.set_message(format!("({} match)", ranking.match_count));
        progress_bar.inc(1);
    });
    progress_bar.finish_and_clear();
    summary
}

fn format_totals(summary: &Summary, ranking: &Ranking) -> String {
    let Summary { template, count, first_seed, failures, seconds, .. } = summary;
    let match_count = ranking.match_count;
    let mut text = format!(
        "{template}: {count} seeds from {first_seed} in {seconds:.1} s; {match_count} match, {failures} failed"
    );
    if ranking.winners.is_empty() {
        for (condition, count) in ranking.iter_match_counts() {
            text += &format!("\n  {count} satisfy {}", condition.text);
        }
        text.extend(describe_failures(summary).chain(describe_metrics(summary)).map(|line| format!("\n{line}")));
    }
    text
}

fn format_winner(Winner { seed, preset, metrics, .. }: &Winner) -> String {
    let preset = preset.as_ref().map_or(String::new(), |preset| format!(" --preset {preset}"));
    let declared_metrics = metrics.iter().filter(|(name, _)| !BUILT_IN_METRICS.contains(&name.as_str()));
    let values = Vec::from_iter(declared_metrics.map(|(name, value)| format!("{name} {}", format_metric(value))));
    format!("  --seed {seed}{preset}: {}", values.join(", "))
}
