//! The result of a run, and its encoding as files.

use super::{Artifact, Report, Sources};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::tiled::Art;
use crate::formats::{map_file, picture};
use crate::lua::icons;
use crate::map::Map;
use std::sync::Arc;

/// The result of a run that reached its first stage.
pub struct Outcome {
    /// The map, which is incomplete if `report` has an `error`.
    pub map: Map,
    pub report: Report,
    pub artifacts: Vec<Artifact>,
    /// The modder's tilesets, if the template declares them or an export used them.
    pub art: Option<Arc<Art>>,
    pub sources: Arc<Sources>,
}

impl Outcome {
    /// Returns whether every stage completed. A check may still have failed.
    pub fn is_finished(&self) -> bool {
        self.report.error.is_none()
    }

    pub fn encode_map_file(&self) -> Vec<u8> {
        map_file::write_map(&self.map, &self.report.request)
    }

    /// Returns the icons with which the functions of `picture` draw the map in `art`, if there is any.
    pub fn load_art_icons(&self) -> picture::Icons<'_> {
        let mut icons = self.sources.load_icons();
        icons.tile_art = self.art.as_deref().map(|art| art as &dyn picture::TileArt);
        icons
    }

    /// Calls `draw` with `load_art_icons`, and again with rmg's own style if the art cannot show this map.
    pub fn draw_with_fallback<T>(&self, draw: impl Fn(&mut picture::Icons) -> Result<T>) -> Result<T> {
        let result = match draw(&mut self.load_art_icons()) {
            Err(_) if self.art.is_some() => draw(&mut self.sources.load_icons()),
            result => result,
        };
        result.map_err(|error| self.explain_icon_error(error))
    }

    /// Replaces the `error` for one unknown icon by one that lists all of the catalogue's.
    pub(super) fn explain_icon_error(&self, error: Diagnostic) -> Diagnostic {
        icons::explain_error(&*self.sources, &self.map.catalogue, &self.report.request.made_with.files, error)
    }

    /// Returns the cells of the failed checks. The one that a check's message describes is labelled with its id.
    fn list_violations(&self) -> Vec<picture::Violation> {
        let mut violations: Vec<picture::Violation> = Vec::new();
        for check in self.report.failed_checks() {
            for (index, location) in check.iter_locations().enumerate() {
                let existing_index = violations.iter().position(|violation| violation.location == location);
                let mut label = existing_index.map(|index| violations.remove(index).label).unwrap_or_default();
                if index == 0 {
                    label = if label.is_empty() { check.id.clone() } else { format!("{label}, {}", check.id) };
                }
                violations.push(picture::Violation { location, label });
            }
        }
        // Labels are drawn last.
        violations.sort_by_key(|violation| !violation.label.is_empty());
        violations
    }

    /// Returns the overview picture as a PNG file.
    pub fn render_picture(&self) -> Result<Vec<u8>> {
        self.render_styled_picture(false)
    }

    /// Like `render_picture`, but ignores `art` if `is_plain`.
    pub fn render_styled_picture(&self, is_plain: bool) -> Result<Vec<u8>> {
        let Report { name, request, .. } = &self.report;
        let mut caption = vec![
            name.clone(),
            format!("seed {}", request.seed),
            format!("{} x {}", self.map.size.width, self.map.size.height),
        ];
        if let Some(preset) = &request.preset {
            caption.push(preset.clone());
        }
        if let Some(stage) = &request.until {
            caption.push(format!("until {stage}"));
        }
        if !self.report.ok {
            caption.push("FAILED: see the report".into());
        }
        let violations = self.list_violations();
        let canvas = self.draw_with_fallback(|icons| {
            let is_fallback = self.art.is_some() && icons.tile_art.is_none();
            icons.tile_art.take_if(|_| is_plain);
            let warning = ["the tileset cannot".into(), "draw this picture".into()];
            let caption = [&caption[..], if is_fallback { &warning } else { &[] }].concat();
            picture::draw_overview(&self.map, &caption, &violations, icons)
        })?;
        Ok(canvas.encode_png())
    }
}
