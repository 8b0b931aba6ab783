//! Generates many seeds in parallel. Each map equals that of a single run, and memory does not grow with the count.

mod criteria;
mod overview;
mod ranking;
mod summary;

use criteria::{Condition, Selector};
pub use ranking::{BUILT_IN_METRICS, Objective, Ranking, Winner};
pub use summary::{OutlierReason, Summary};

use super::output::{Destination, Transaction, Written};
use super::thread::{join_thread, spawn_generation_thread};
use super::{Hooks, Report, Request, Settings, Sources};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::picture::{self, Canvas};
use crate::random::MAX_SEED;
use overview::Overview;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::time::Instant;
use summary::SummaryBuilder;

/// The contact sheet shows this many maps, from the first seed on.
const MAX_THUMBNAILS: u64 = 48;
/// More threads would only compete for the cores.
const MAX_THREADS_PER_CORE: usize = 2;

pub struct Batch {
    /// The number of consecutive seeds, starting with the request's.
    pub count: u64,
    /// The number of threads. The default is one for each core.
    pub jobs: Option<usize>,
    /// The presets that the seeds cycle through. If it is empty, the request's preset applies.
    pub presets: Vec<String>,
    /// The directory for the maps, the reports, `summary.json` and `sheet.png`. If it is `None`, nothing is written.
    pub output_directory: Option<PathBuf>,
    pub has_pictures: bool,
    /// Whether the pictures have rmg's own style even if the template has a Tiled tileset.
    pub has_plain_pictures: bool,
    pub force: bool,
}

/// The result of one seed.
pub struct Sample {
    pub seed: u64,
    pub preset: Option<String>,
    pub report: Result<Report>,
    pub written: Written,
    thumbnail: Option<Canvas>,
}

impl Sample {
    /// Returns whether the seed produced a map that passed its hard checks.
    pub fn is_ok(&self) -> bool {
        self.report.as_ref().is_ok_and(|report| report.ok)
    }
}

/// The inputs that the threads of a running batch share.
struct BatchRun<'a> {
    batch: &'a Batch,
    sources: &'a Arc<Sources>,
    request: &'a Request,
    hooks: &'a Hooks,
    overview: Option<&'a Overview>,
}

impl Batch {
    /// Generates the seeds, and passes the results to `on_sample` in order. Cancellation through `hooks` ends the batch
    /// early, and leaves no partial file.
    pub fn run(
        &self,
        sources: &Arc<Sources>,
        request: &Request,
        hooks: &Hooks,
        mut on_sample: impl FnMut(&Sample),
    ) -> Result<Summary> {
        if self.count.saturating_sub(1) > MAX_SEED.saturating_sub(request.seed) {
            let message = format!("{} seeds from {} exceed the maximum seed, {MAX_SEED}", self.count, request.seed);
            return Err(Diagnostic::new(message));
        }
        let overview = self.output_directory.as_ref().map(|directory| Overview::new(directory, self.force));
        if let Some(overview) = &overview {
            overview.check_writable(self.has_pictures)?;
        }

        let start_time = Instant::now();
        let mut summary_builder = SummaryBuilder::new(sources.template_id(), request.seed);
        let mut thumbnails = Vec::new();
        let mut removed_paths = Vec::new();
        let run = BatchRun { batch: self, sources, request, hooks, overview: overview.as_ref() };
        let result = run.for_each_sample(|sample| {
            let is_first = sample.seed == request.seed;
            // An error in the first seed nearly always affects all seeds.
            if is_first && let Err(error) = &sample.report {
                return Err(error.clone());
            }
            on_sample(&sample);
            summary_builder.add_sample(&sample);
            let status = if sample.is_ok() { "" } else { " FAILED" };
            if let Some(thumbnail) = sample.thumbnail {
                thumbnails.push((format!("{}{status} {}", sample.seed, sample.preset.unwrap_or_default()), thumbnail));
            }
            if let Some(overview) = overview.as_ref().filter(|overview| is_first && overview.exists()) {
                // If this batch is killed, the previous one's overview must not remain beside its maps.
                let empty_builder = SummaryBuilder::new(sources.template_id(), request.seed);
                let empty_summary = empty_builder.build(self.count, start_time.elapsed());
                removed_paths = overview.write(&empty_summary, &thumbnails)?.removed;
            }
            Ok(())
        });

        let mut summary = summary_builder.build(self.count, start_time.elapsed());
        // It is written after an error too, because the previous overview describes maps that have been replaced.
        if let Some(overview) = overview.filter(|overview| result.is_ok() || overview.is_outdated.load(Relaxed)) {
            summary.written = result.clone().and(overview.write(&summary, &thumbnails))?;
            summary.written.removed.extend(removed_paths);
        }
        result.map(|()| summary)
    }

    fn get_preset(&self, index: u64) -> Option<String> {
        (!self.presets.is_empty()).then(|| self.presets[index as usize % self.presets.len()].clone())
    }

    /// Returns the request for the map at `index` in the batch that starts with `first`.
    pub fn build_request(&self, first: &Request, index: u64) -> Request {
        let seed = first.seed + index;
        let mut request = Request { seed, output_name: format!("seed_{seed}"), ..first.clone() };
        if let Some(preset) = self.get_preset(index) {
            let settings = request.settings.pop().unwrap_or_default();
            request.settings.push(Settings { preset: Some(preset), ..settings });
        }
        request
    }

    fn compute_thread_count(&self) -> usize {
        let core_count = std::thread::available_parallelism().map_or(1, usize::from);
        self.jobs.unwrap_or(core_count).min(MAX_THREADS_PER_CORE * core_count).min(self.count as usize)
    }
}

impl BatchRun<'_> {
    /// Generates the samples in parallel, and passes them to `consume` in order of their seeds until it fails.
    fn for_each_sample(&self, mut consume: impl FnMut(Sample) -> Result<()>) -> Result<()> {
        let thread_count = self.batch.compute_thread_count();
        let next_index = &AtomicU64::new(0);
        std::thread::scope(|scope| {
            let (sender, receiver) = mpsc::sync_channel(thread_count);
            let mut threads = Vec::new();
            for sender in vec![sender; thread_count] {
                threads.push(spawn_generation_thread(scope, move || {
                    loop {
                        let index = next_index.fetch_add(1, Relaxed);
                        if index >= self.batch.count {
                            return Ok(());
                        }
                        let sample = self.generate_sample(index);
                        if self.hooks.cancel.load(Relaxed) || sender.send((index, sample)).is_err() {
                            return Ok(());
                        }
                    }
                })?);
            }
            let mut pending_samples = BTreeMap::new();
            let mut expected_index = 0;
            for (index, sample) in receiver {
                pending_samples.insert(index, sample?);
                while let Some(sample) = pending_samples.remove(&expected_index) {
                    consume(sample)?;
                    expected_index += 1;
                }
            }
            threads.into_iter().try_for_each(join_thread)
        })
    }

    /// Generates the map at `index` in the batch and writes its files. Fails only if they cannot be written.
    fn generate_sample(&self, index: u64) -> Result<Sample> {
        let Batch { output_directory, has_pictures, has_plain_pictures, force, .. } = self.batch;
        let request = self.batch.build_request(self.request, index);
        let seed = request.seed;
        let preset = self.batch.get_preset(index);
        let mut written = Written::default();
        let mut thumbnail = None;
        let mut outcome = match super::generate_on_current_thread(self.sources, &request, self.hooks) {
            Ok(outcome) => outcome,
            Err(error) => return Ok(Sample { seed, preset, report: Err(error), written, thumbnail }),
        };
        outcome.art.take_if(|_| *has_plain_pictures);
        if let (Some(directory), Some(overview)) = (output_directory, self.overview) {
            let destination = Destination::new(directory.join(format!("seed_{seed}.json")));
            let destination = Destination { picture: *has_pictures, force: *force, ..destination };
            written = destination.write_with(&outcome, &overview.listing, Transaction::commit)?;
            overview.is_outdated.store(true, Relaxed);
            if *has_pictures && index < MAX_THUMBNAILS {
                thumbnail = Some(outcome.draw_with_fallback(|icons| picture::draw_thumbnail(&outcome.map, icons))?);
            }
        }
        let preset = outcome.report.request.preset.clone();
        Ok(Sample { seed, preset, report: Ok(outcome.report), written, thumbnail })
    }
}
