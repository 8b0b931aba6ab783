//! Checkpoints and rollback. Appended records are truncated, and modified ones are restored from the undo log.

use super::derivation::StaleAreas;
use super::{Data, Link, Map, Object, Start, Stroke};

/// The index of a record that was modified in place, with its previous value.
#[derive(Clone)]
pub(super) enum Undo {
    Guard(usize, Option<u32>),
    Object(usize, Box<Object>),
    Removal { removed: Vec<(usize, Object)>, remaining_count: usize },
    ZoneData(usize, Data),
    Link(usize, Box<Link>),
    Start(usize, Start),
    Release(usize),
    AuthoredStrokes(Vec<Stroke>),
}

/// The lengths of a map's lists at one time, to which `Map::rollback` restores them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    stroke_count: usize,
    reserve_count: usize,
    zone_count: usize,
    link_count: usize,
    start_count: usize,
    data_count: usize,
    view_count: usize,
    layer_write_count: usize,
    object_count: usize,
    change_count: usize,
    claim_count: usize,
    undo_count: usize,
    last_id: u32,
}

/// Truncates `list` to at most `length` items, and returns the removed ones.
fn drain_tail<T>(list: &mut Vec<T>, length: usize) -> std::vec::Drain<'_, T> {
    list.drain(length.min(list.len())..)
}

impl Map {
    pub fn create_checkpoint(&self) -> Checkpoint {
        Checkpoint {
            stroke_count: self.strokes.len(),
            reserve_count: self.reserves.len(),
            zone_count: self.zones.len(),
            link_count: self.links.len(),
            start_count: self.starts.len(),
            data_count: self.data.len(),
            view_count: self.views.len(),
            layer_write_count: self.layer_writes.len(),
            object_count: self.objects.len(),
            change_count: self.changes.len(),
            claim_count: self.claimed_groups.len(),
            undo_count: self.undo_log.len(),
            last_id: self.last_id,
        }
    }

    /// Replaces the map by `copy`, which was cloned from it earlier.
    pub fn restore_copy(&mut self, copy: Self) {
        *self = Self { revision: self.revision + 1, ..copy };
    }

    /// Reverts everything that was added or modified since `checkpoint` was created.
    pub fn rollback(&mut self, checkpoint: Checkpoint) {
        if checkpoint == self.create_checkpoint() {
            return;
        }
        let mut stale_areas = StaleAreas::new(self);
        let mut is_index_stale = false;
        for undo in drain_tail(&mut self.undo_log, checkpoint.undo_count).rev() {
            match undo {
                Undo::Guard(index, guard) => self.objects[index].guard = guard,
                Undo::Object(index, object) => {
                    stale_areas.add_object(&object);
                    stale_areas.add_object(&std::mem::replace(&mut self.objects[index], *object));
                }
                Undo::Removal { removed, remaining_count } => {
                    is_index_stale = true;
                    drain_tail(&mut self.objects, remaining_count).for_each(|object| stale_areas.add_object(&object));
                    let mut remaining = std::mem::take(&mut self.objects).into_iter();
                    for (index, object) in removed {
                        stale_areas.add_object(&object);
                        self.objects.extend(remaining.by_ref().take(index - self.objects.len()));
                        self.objects.push(object);
                    }
                    self.objects.extend(remaining);
                }
                Undo::ZoneData(index, data) => self.zones[index].data = data,
                Undo::Link(index, link) => self.links[index] = *link,
                Undo::Start(index, start) => self.starts[index] = start,
                Undo::Release(index) => {
                    self.reserves[index].released_by = None;
                    stale_areas.add_reserve(&self.reserves[index]);
                }
                Undo::AuthoredStrokes(strokes) => {
                    let replaced_strokes = std::mem::replace(&mut self.authored_strokes, strokes);
                    replaced_strokes
                        .iter()
                        .chain(&self.authored_strokes)
                        .for_each(|stroke| stale_areas.add_stroke(stroke));
                }
            }
        }
        for object in drain_tail(&mut self.objects, checkpoint.object_count) {
            self.index_by_id.remove(&object.id);
            stale_areas.add_object(&object);
        }
        drain_tail(&mut self.strokes, checkpoint.stroke_count).for_each(|stroke| stale_areas.add_stroke(&stroke));
        drain_tail(&mut self.reserves, checkpoint.reserve_count).for_each(|reserve| stale_areas.add_reserve(&reserve));
        self.zones.truncate(checkpoint.zone_count);
        self.links.truncate(checkpoint.link_count);
        self.starts.truncate(checkpoint.start_count);
        self.data.truncate(checkpoint.data_count);
        self.views.truncate(checkpoint.view_count);
        self.layer_writes.truncate(checkpoint.layer_write_count);
        self.changes.truncate(checkpoint.change_count);
        self.claimed_groups.truncate(checkpoint.claim_count);
        self.last_id = checkpoint.last_id;
        if is_index_stale {
            self.index_objects();
        }
        for link in &mut self.links {
            link.guard.take_if(|id| !self.index_by_id.contains_key(id));
        }
        self.derive_areas(&stale_areas);
    }
}
