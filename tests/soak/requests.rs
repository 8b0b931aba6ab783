//! Random requests that are valid according to a template's description.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use rmg::{Description, Parameter, ParameterType, Request};
use serde_json::{Value, json};

/// Returns a number from `min` to `max`. Bugs cluster at the bounds, so each of those has probability 0.1.
fn sample_range(min: f64, max: f64, random: &mut ChaCha8Rng) -> f64 {
    match random.random_range(0..10) {
        0 => min,
        1 => max,
        _ => min + (max - min) * random.random::<f64>(),
    }
}

fn sample_value(parameter: &Parameter, random: &mut ChaCha8Rng) -> Value {
    if let Some(choice) = parameter.choices.choose(random) {
        return json!(choice.id);
    }
    match parameter.min.zip(parameter.max) {
        Some((min, max)) if parameter.value_type == ParameterType::Float => json!(sample_range(min, max, random)),
        Some((min, max)) => json!(sample_range(min, max, random).round() as i64),
        None if parameter.default.is_boolean() => json!(random.random_bool(0.5)),
        None => parameter.default.clone(),
    }
}

/// Returns a width and a height. They are usually equal and at most 1.5 times the default, rarely up to 4 times,
/// and once in a thousand up to the limit.
fn sample_size(description: &Description, random: &mut ChaCha8Rng) -> [i64; 2] {
    let default_size = description.width as f64;
    let max_factor = match random.random_range(0..1000) {
        0 => f64::INFINITY,
        1..=20 => 4.0,
        _ => 1.5,
    };
    let min_size = (description.min_size[0] as f64).max(default_size / 4.0);
    let max_size = (description.max_size[0] as f64).min(default_size * max_factor);
    let width = sample_range(min_size, max_size, random);
    let aspect_ratio = if random.random_ratio(1, 4) { sample_range(0.5, 2.0, random) } else { 1.0 };
    [width as i64, (width * aspect_ratio).clamp(min_size, max_size) as i64]
}

pub fn generate_request(description: &Description, seed: u64, random: &mut ChaCha8Rng) -> Request {
    let [width, height] = sample_size(description, random);
    let mut request = Request::new(seed).with_size(width, height);
    if let Some(preset) = description.presets.choose(random).filter(|_| random.random_bool(0.5)) {
        request = request.with_preset(&preset.id);
    }
    let override_probability = *[0.1, 0.3, 1.0].choose(random).unwrap();
    for parameter in &description.parameters {
        if random.random_bool(override_probability) {
            request = request.with_parameter(&parameter.key, sample_value(parameter, random));
        }
    }
    request
}

/// Returns the flags of `rmg run` that make the same request.
pub fn format_flags(request: &Request) -> String {
    let mut flags = vec![format!("--seed {}", request.seed)];
    if let Some(preset) = &request.preset {
        flags.push(format!("--preset {preset}"));
    }
    if let Some((width, height)) = request.width.zip(request.height) {
        flags.push(format!("--width {width} --height {height}"));
    }
    flags.extend(request.parameters.iter().map(|(key, value)| format!("--set {key}={value}")));
    flags.join(" ")
}
