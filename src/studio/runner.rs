//! Generates the requested maps, one at a time. A newer request cancels the run in progress.

use super::run_log::RunLog;
use super::scene::Scene;
use super::schema::Schema;
use super::session::Session;
use super::snapshot::Snapshot;
use super::{Studio, catch_panic, deferred_locks};
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use crate::engine::{self, Event, Hooks, Sources};
use serde_json::json;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

/// While a page is open, the files are written after this delay, so that they take no CPU time from its repaint.
const WRITE_DELAY: Duration = Duration::from_millis(120);

struct Job {
    scene_id: u64,
    template: String,
    /// The file whose change triggered the job.
    changed_path: Option<String>,
    /// The snapshot to display again instead of generating a map.
    snapshot_to_restore: Option<Arc<Snapshot>>,
    cancel_flag: Arc<AtomicBool>,
    start_time: Instant,
}

impl Job {
    fn is_cancelled(&self) -> bool {
        self.cancel_flag.load(Relaxed)
    }
}

impl Studio {
    /// Runs each requested job, until the studio stops.
    pub(super) fn run_jobs(self: &Arc<Self>) {
        while let Some(job) = self.wait_for_job() {
            let previous_scene = self.lock_session().scene.clone();
            let previous_snapshot = previous_scene.as_ref().map(|scene| &*scene.snapshot);
            let result = catch_panic(|| self.build_scene(&job, previous_snapshot)).map(Arc::new);
            let is_page_open = match (&result, &previous_scene) {
                (Ok(scene), Some(previous)) if !job.is_cancelled() => scene.prerender_overview(previous),
                _ => false,
            };
            let Some(result) = self.update_session(|session| publish_result(session, &job, result)) else { continue };
            let elapsed = job.start_time.elapsed();
            if is_page_open && result.is_ok() {
                drop(self.session_changed.wait_timeout_while(self.lock_session(), WRITE_DELAY, is_idle));
            }
            let result = result.and_then(|scene| catch_panic(|| self.write_files(&job, &scene.snapshot, elapsed)));
            if let Err(error) = &result {
                self.host.report_error(error);
            }
            self.update_session(|session| {
                session.is_writing = false;
                if let Err(error) = result {
                    session.error = Some(error);
                }
            });
        }
    }

    fn write_files(&self, job: &Job, snapshot: &Snapshot, elapsed: Duration) -> Result<()> {
        let destination = {
            let session = &mut *self.lock_session();
            session.storage.prepare_write(&session.document, snapshot)?
        };
        let changed_path = job.changed_path.as_deref();
        self.host.write_outcome(&snapshot.outcome, &destination, changed_path, elapsed)?;
        self.lock_session().document.record_write(snapshot);
        Ok(())
    }

    /// Returns `None` if the studio is stopping.
    fn wait_for_job(&self) -> Option<Job> {
        let mut session =
            self.session_changed.wait_while(self.lock_session(), is_idle).unwrap_or_else(PoisonError::into_inner);
        session.is_run_requested = false;
        session.is_running = true;
        session.cancel_flag = Arc::default();
        session.run_log = RunLog::default();
        if session.is_stopping {
            return None;
        }
        let snapshot = &session.document.history.current.snapshot;
        let snapshot_to_restore = if session.is_restore_requested { snapshot.clone() } else { None };
        Some(Job {
            scene_id: session.version,
            template: session.template.clone()?,
            changed_path: session.changed_path.take(),
            snapshot_to_restore,
            cancel_flag: session.cancel_flag.clone(),
            start_time: Instant::now(),
        })
    }

    fn build_scene(self: &Arc<Self>, job: &Job, previous: Option<&Snapshot>) -> Result<Scene> {
        if let Some(snapshot) = job.snapshot_to_restore.clone() {
            return Ok(Scene::new(job.scene_id, job.template.clone(), snapshot, None, previous));
        }
        let sources = Arc::new(Sources::open(&job.template)?);
        self.input_tracker.begin_run(sources.clone());
        // The request for a base has the schema's defaults, so its run must wait for the schema.
        let has_base = self.lock_session().document.history.current.request.base.is_some();
        let (schema_result, concurrent_result) = if has_base {
            (self.update_schema(&sources, job), None)
        } else {
            self.update_schema_during_run(&sources, job, previous)
        };
        // Only the description detects an error in a preset that the run does not use.
        let describe_error = match schema_result {
            Err(error) if is_limit_error(&error) => return Err(error),
            result => result.err(),
        };
        let result = concurrent_result.unwrap_or_else(|| self.generate_snapshot(&sources, job, previous, || ()));
        // `describe_error` takes precedence: without a schema, the request may have settings that no longer exist.
        let snapshot = result.map_err(|error| describe_error.clone().unwrap_or(error))?;
        self.input_tracker.finish_run(!snapshot.outcome.report.request.locks.is_empty());
        Ok(Scene::new(job.scene_id, job.template.clone(), Arc::new(snapshot), describe_error, previous))
    }

    /// Returns the results of `update_schema` and `generate_snapshot`, which run concurrently from the first stage.
    /// The second is `None` if the run had settings that the new schema removed.
    fn update_schema_during_run(
        self: &Arc<Self>,
        sources: &Arc<Sources>,
        job: &Job,
        previous: Option<&Snapshot>,
    ) -> (Result<()>, Option<Result<Snapshot>>) {
        let encode_settings = || {
            let session = self.lock_session();
            let request = session.document.history.current.build_request(&session.schema);
            json!([request.settings, request.export_options])
        };
        let initial_settings = encode_settings();
        // The first message is whether to update the schema.
        let (sender, receiver) = mpsc::channel();
        let stage_sender = sender.clone();
        let on_stage = move || stage_sender.send(true).unwrap_or_default();
        thread::scope(|scope| {
            let schema_thread = scope.spawn(move || match receiver.recv() {
                Ok(true) => catch_panic(|| self.update_schema(sources, job)),
                _ => Ok(()),
            });
            let result = catch_panic(|| self.generate_snapshot(sources, job, previous, on_stage));
            let _ = sender.send(!result.as_ref().is_err_and(is_limit_error));
            let schema_result = schema_thread.join().expect("the thread catches its panics");
            (schema_result, (encode_settings() == initial_settings).then_some(result))
        })
    }

    /// Runs the current request. It calls `on_stage` at each event of a stage.
    fn generate_snapshot(
        self: &Arc<Self>,
        sources: &Arc<Sources>,
        job: &Job,
        previous: Option<&Snapshot>,
        on_stage: impl Fn() + Send + Sync + 'static,
    ) -> Result<Snapshot> {
        let mut session = self.lock_session();
        if job.is_cancelled() {
            return Err(Diagnostic::new("the run was cancelled").with_kind(ErrorKind::Cancelled));
        }
        session.run_log = RunLog::default();
        let state = &session.document.history.current;
        // The locks of the command line are not deferred, so they have the same effect as under `rmg run`.
        let defers_locks = state.edit_run.is_some() || !state.is_initial_base;
        let (mut request, edit_ancestors) = match state.edit_run.clone() {
            Some(edit_run) => (edit_run.request, edit_run.edit_ancestors),
            None => (state.build_request(&session.schema), Vec::new()),
        };
        drop(session);

        request.output_name = self.host.build_destination(sources.template_id(), request.seed)?.file_stem();
        // The studio's base has no parameter values.
        request.previous_parameters = previous
            .map(|snapshot| &snapshot.outcome.report.request)
            .filter(|generation| generation.template == sources.template_id())
            .map(|generation| generation.parameters.clone());
        let studio = self.clone();
        let on_event = move |event: Event| {
            if matches!(event, Event::Stage { .. }) {
                on_stage();
            }
            studio.handle_event(event);
        };
        let hooks = Hooks { on_event: Some(Arc::new(on_event)), cancel: job.cancel_flag.clone() };
        let (request, outcome) = if defers_locks {
            deferred_locks::generate_map(sources, request, hooks)?
        } else {
            let outcome = engine::generate(sources, &request, hooks)?;
            (request, outcome)
        };
        Ok(Snapshot::new(request, outcome, edit_ancestors, previous))
    }

    /// Loads the schema if an input file changed, or if the values of a hand-edited base need validation. After a
    /// change, also removes the settings that the template no longer accepts.
    fn update_schema(&self, sources: &Arc<Sources>, job: &Job) -> Result<()> {
        let session = self.lock_session();
        let history = &session.document.history;
        if !session.is_schema_stale && history.current.get_adopted_base().is_none() {
            return Ok(());
        }
        // The values of all steps are validated now, so that undo and redo need not run the template.
        let parameter_values = history.list_parameter_values();
        drop(session);

        let hooks = Hooks { on_event: None, cancel: job.cancel_flag.clone() };
        let schema = Schema::load(sources, parameter_values, hooks)?;
        self.update_session(|session| {
            if job.is_cancelled() {
                return;
            }
            if session.is_schema_stale {
                session.document.history.current.remove_invalid_settings(&schema);
            }
            session.schema = Arc::new(schema);
            session.is_schema_stale = false;
        });
        Ok(())
    }

    fn handle_event(&self, event: Event) {
        let recorded_event = self.lock_session().run_log.record_event(event);
        if let Some(event) = recorded_event {
            // The empty update wakes the page's long poll.
            self.update_session(|_| ());
            self.host.report_event(&event);
        }
    }
}

fn is_idle(session: &mut Session) -> bool {
    !session.is_run_requested && !session.is_stopping
}

/// The run and the description load the same template. After such an error in one, the other would reach the limit too.
fn is_limit_error(error: &Diagnostic) -> bool {
    matches!(error.kind, ErrorKind::TimeLimit | ErrorKind::MemoryLimit)
}

/// Stores `result` in `session` and returns it. Returns `None` if `job` was cancelled or a hand edit supersedes it.
fn publish_result(session: &mut Session, job: &Job, result: Result<Arc<Scene>>) -> Option<Result<Arc<Scene>>> {
    session.is_running = false;
    if job.is_cancelled() || session.adopt_hand_edit() {
        return None;
    }
    session.unfinished_scene = None;
    let result = result.and_then(|scene| {
        if let Some(error) = scene.snapshot.outcome.report.error.clone() {
            session.unfinished_scene = Some(scene);
            return Err(error);
        }
        session.document.history.current.record_result(scene.snapshot.clone())?;
        session.storage.record_output(&mut session.document, &scene.snapshot)?;
        session.is_writing = true;
        session.scene = Some(scene.clone());
        Ok(scene)
    });
    session.has_run_failed = result.is_err();
    session.error = match &result {
        Ok(scene) => scene.describe_error.clone(),
        Err(error) => Some(error.clone()),
    };
    Some(result)
}
