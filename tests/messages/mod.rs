//! The messages for common mistakes name their cause, and the summaries name what was written.

mod catalogues;
mod commands;
mod scripts;

const GRASS_STAGE: &str = "t:stage('a', function(map) map:paint(map.all, 'grass') end)";
const MANIFEST: &str = "name = 'own'\nversion = '1.0.0'\napi = 1\n";
