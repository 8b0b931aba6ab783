//! A set of stamps of one size, and the random choice among those that fit a cell.

use super::read::{PREFAB_SHAPE, TilesetContents, read_stamps};
use super::{Feature, Form, Prefab, Shape, Stamp, TilesetFiles};
use crate::diagnostic::{Diagnostic, Result};
use crate::map::Catalogue;
use crate::random::Random;
use std::collections::BTreeSet;

const FORM_COUNT: usize = 2;
/// The number of features, plus one for stamps that have none.
const FEATURE_OPTION_COUNT: usize = 4;

pub struct Tileset {
    pub name: String,
    /// The side of a stamp, in tiles. It is 1 if the tileset has no `size`.
    pub size: i32,
    /// This tileset's stamps, followed by those of its fallback, which are named `tileset/stamp`.
    pub stamps: Vec<Stamp>,
    /// This tileset's prefabs, followed by those of its fallback that have other names.
    pub prefabs: Vec<Prefab>,
    /// The number of `prefabs` that come from the fallback.
    fallback_prefab_count: usize,
    /// For each shape, form and feature, the indices of the stamps to choose from, by descending `rarity`.
    pools: Vec<Vec<usize>>,
}

fn get_pool_index(shape: Shape, form: Form, feature: Option<Feature>) -> usize {
    (feature.map_or(0, |feature| feature as usize + 1) * FORM_COUNT + form as usize) * Shape::COUNT + shape.index()
}

impl Tileset {
    /// The file that holds the settings for all of a tileset's files.
    pub const HEADER_FILE: &str = "tileset.toml";

    pub fn read(name: &str, files: &TilesetFiles, catalogue: &Catalogue) -> Result<Self> {
        let TilesetContents { stamp_size, stamps, prefabs } = read_stamps(files, catalogue)?;
        let mut pools = vec![Vec::new(); FEATURE_OPTION_COUNT * FORM_COUNT * Shape::COUNT];
        for (index, stamp) in stamps.iter().enumerate().filter(|(_, stamp)| stamp.rarity > 0.0) {
            if let Some(shape) = stamp.shape {
                pools[get_pool_index(shape, stamp.form, stamp.feature)].push(index);
            }
        }
        pools.iter_mut().for_each(|pool| pool.sort_by(|&a, &b| stamps[b].rarity.total_cmp(&stamps[a].rarity)));
        Ok(Self { name: name.into(), size: stamp_size.unwrap_or(1), stamps, prefabs, fallback_prefab_count: 0, pools })
    }

    /// Adds the prefabs of `fallback`. If the sizes are equal, also adds its stamps, and uses them for the empty pools.
    pub fn add_fallback_stamps(&mut self, fallback: &Self) {
        // A prefab replaces the fallback's prefab of the same name, unless that name is a default one.
        let new_prefabs = Vec::from_iter(fallback.prefabs.iter().filter_map(|prefab| {
            if self.prefabs.iter().all(|other| other.name != prefab.name) {
                return Some(prefab.clone());
            }
            let is_unnamed = prefab.name.split('#').next() == Some(PREFAB_SHAPE);
            is_unnamed.then(|| Prefab { name: format!("{}/{}", fallback.name, prefab.name), ..prefab.clone() })
        }));
        self.fallback_prefab_count += new_prefabs.len();
        self.prefabs.extend(new_prefabs);
        if fallback.size != self.size {
            return;
        }
        for (pool, fallback_pool) in self.pools.iter_mut().zip(&fallback.pools).filter(|(pool, _)| pool.is_empty()) {
            pool.extend(fallback_pool.iter().map(|index| index + self.stamps.len()));
        }
        let qualify_name = |stamp: &Stamp| Stamp { name: format!("{}/{}", fallback.name, stamp.name), ..stamp.clone() };
        self.stamps.extend(fallback.stamps.iter().map(qualify_name));
    }

    /// Returns the index of the stamp `name`. This tileset's stamps take precedence over its fallback's.
    pub fn find_stamp(&self, name: &str) -> Result<usize> {
        let names = self.stamps.iter().map(|stamp| stamp.name.as_str());
        let index = names.clone().position(|other| other == name || other.rsplit('/').next() == Some(name));
        index.ok_or_else(|| {
            Diagnostic::unknown_name("stamp", name, names).with_detail(format!("in the tileset `{}`", self.name))
        })
    }

    /// Returns the prefabs, without those of the fallback.
    pub fn get_own_prefabs(&self) -> &[Prefab] {
        &self.prefabs[..self.prefabs.len() - self.fallback_prefab_count]
    }

    /// Returns the names of the marks of all stamps and prefabs, with repetitions.
    pub fn iter_mark_names(&self) -> impl Iterator<Item = &str> {
        let stamp_marks = self.stamps.iter().flat_map(|stamp| &stamp.marks).map(|(name, _)| name.as_str());
        let substitutions = self.prefabs.iter().flat_map(|prefab| &prefab.substitutions);
        let entries = substitutions.flat_map(|substitution| &substitution.entries);
        stamp_marks.chain(entries.filter_map(|entry| entry.mark.as_deref()))
    }

    /// Returns the prefabs that have one of `selectors` as their name, or as a tag if their weight is positive.
    pub fn select_prefabs(&self, selectors: &[String]) -> Result<Vec<&Prefab>> {
        let is_match =
            |prefab: &Prefab, selector: &String| prefab.name == *selector || prefab.is_selected_by_tag(selector);
        if let Some(selector) =
            selectors.iter().find(|selector| !self.prefabs.iter().any(|prefab| is_match(prefab, selector)))
        {
            let tags = self.prefabs.iter().filter(|prefab| prefab.weight > 0.0).flat_map(|prefab| &prefab.tags);
            let names: BTreeSet<&str> =
                self.prefabs.iter().map(|prefab| &prefab.name).chain(tags).map(String::as_str).collect();
            return Err(Diagnostic::unknown_name("prefab or tag", selector, names)
                .with_detail(format!("in the tileset `{}`", self.name)));
        }
        Ok(self.prefabs.iter().filter(|prefab| selectors.iter().any(|selector| is_match(prefab, selector))).collect())
    }

    /// Returns the index of a random stamp. The stamp with the highest `rarity` is always a candidate, and each other
    /// one with the probability `rarity`. All candidates are equally likely.
    pub fn choose_stamp(
        &self,
        shape: Shape,
        form: Form,
        feature: Option<Feature>,
        random: &mut Random,
    ) -> Result<usize> {
        let Some((&first, others)) = self.pools[get_pool_index(shape, form, feature)].split_first() else {
            let feature_text = feature.map_or(String::new(), |feature| format!(" with `{}`", feature.name()));
            let message =
                format!("the tileset `{}` has no `{}`{feature_text} in {} form", self.name, shape.name(), form.name());
            let hint = "add such a stamp; a tileset falls back only on a tileset of the same `size`";
            return Err(Diagnostic::new(message).with_hint(hint));
        };
        let mut chosen = first;
        let mut candidate_count = 1;
        for &other in others {
            if random.next_f64() < self.stamps[other].rarity {
                candidate_count += 1;
                if random.next_below(candidate_count) == 0 {
                    chosen = other;
                }
            }
        }
        Ok(chosen)
    }
}
