//! Random mutations of a file. Most keep it well formed, so that they reach the code behind the parser.

use rand::RngExt;
use rand::seq::{IndexedMutRandom, IndexedRandom, IteratorRandom};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};
use std::collections::BTreeSet;

/// An archive's central directory is within this many bytes of its end.
const TAIL_LENGTH: usize = 400;
/// Characters with a meaning in drawings, rules, conditions or numbers, and some that have none.
const SPECIAL_CHARACTERS: &str = "*#.+?/ \n\t,()<=-09é";

pub fn mutate_bytes(original: &[u8], random: &mut ChaCha8Rng) -> Vec<u8> {
    let mut bytes = original.to_vec();
    let index = random.random_range(0..original.len());
    match random.random_range(0..3) {
        0 => bytes.truncate(index),
        1 => bytes[index] = random.random(),
        _ => bytes[original.len() - 1 - index % TAIL_LENGTH.min(original.len())] = random.random(),
    }
    bytes
}

/// Removes, inserts or replaces one character. A new character is special, or occurs elsewhere in `original`.
pub fn mutate_text(original: &str, random: &mut ChaCha8Rng) -> String {
    let mut characters = Vec::from_iter(original.chars());
    let alphabet = if random.random() { original } else { SPECIAL_CHARACTERS };
    let new_character = alphabet.chars().choose(random).filter(|_| random.random_ratio(3, 4));
    let start = random.random_range(0..=characters.len());
    let end = characters.len().min(start + usize::from(new_character.is_none() || random.random_ratio(3, 4)));
    characters.splice(start..end, new_character);
    String::from_iter(characters)
}

/// Returns a replacement for `original` that is near it, at the limit of a type, or of another type.
fn generate_replacement(original: &Value, random: &mut ChaCha8Rng) -> Value {
    let near = original.as_i64().map_or(json!(1), |number| json!(number + random.random_range(-20..=20)));
    let numbers = json!([near, near, near, 0, -1, 255, 4096, 1_000_001, i32::MAX, i32::MIN, u32::MAX, 0.5, 1e300]);
    let others = json!(["", "town", "../é\u{1b}", [], {}, [[]], [0, 0], [-9, 99_999], true, 7]);
    let choices = if original.is_number() && random.random_ratio(3, 4) { numbers } else { others };
    choices[random.random_range(0..choices.as_array().unwrap().len())].clone()
}

fn mutate_value(value: &mut Value, random: &mut ChaCha8Rng) {
    let should_descend = random.random_ratio(7, 8);
    let should_remove = random.random_bool(0.5);
    match value {
        Value::Array(items) if !items.is_empty() => {
            let index = random.random_range(0..items.len());
            if should_descend {
                mutate_value(&mut items[index], random);
            } else if should_remove {
                items.remove(index);
            } else {
                items.push(items[index].clone());
            }
        }
        Value::Object(fields) if !fields.is_empty() => {
            let key = fields.keys().nth(random.random_range(0..fields.len())).unwrap().clone();
            if should_descend {
                mutate_value(&mut fields[&key], random);
            } else if should_remove {
                fields.remove(&key);
            } else {
                fields[&key] = generate_replacement(&fields[&key], random);
            }
        }
        Value::String(text) if random.random() => *text = mutate_text(text, random),
        _ => *value = generate_replacement(value, random),
    }
}

pub fn mutate_json(original: &[u8], random: &mut ChaCha8Rng) -> Vec<u8> {
    let mut document = serde_json::from_slice(original).unwrap();
    mutate_value(&mut document, random);
    if random.random_ratio(1, 10) { mutate_bytes(original, random) } else { document.to_string().into() }
}

/// Mutates only the value at the JSON pointer `pointer`, which would receive few of a whole document's mutations.
pub fn mutate_json_at(pointer: &str, original: &[u8], random: &mut ChaCha8Rng) -> Vec<u8> {
    let mut document: Value = serde_json::from_slice(original).unwrap();
    mutate_value(document.pointer_mut(pointer).unwrap_or_else(|| panic!("no value at {pointer}")), random);
    document.to_string().into()
}

pub fn mutate_toml(original: &[u8], random: &mut ChaCha8Rng) -> Vec<u8> {
    let mut document = toml::from_slice(original).unwrap();
    mutate_value(&mut document, random);
    if random.random_ratio(1, 10) { mutate_bytes(original, random) } else { toml::to_string(&document).unwrap().into() }
}

/// Mutates one character of a string at one of `keys`, in any table of a TOML document.
pub fn mutate_toml_drawing(keys: &[&str], original: &[u8], random: &mut ChaCha8Rng) -> Vec<u8> {
    fn list_strings<'a>(value: &'a mut Value, keys: &[&str], is_selected: bool) -> Vec<&'a mut String> {
        match value {
            Value::String(text) if is_selected => vec![text],
            Value::Array(items) => items.iter_mut().flat_map(|item| list_strings(item, keys, is_selected)).collect(),
            Value::Object(fields) => {
                fields.iter_mut().flat_map(|(key, field)| list_strings(field, keys, keys.contains(&&**key))).collect()
            }
            _ => Vec::new(),
        }
    }
    let mut document = toml::from_slice(original).unwrap();
    let text = list_strings(&mut document, keys, false).into_iter().choose(random).unwrap();
    *text = mutate_text(text, random);
    toml::to_string(&document).unwrap().into()
}

/// Removes or duplicates an element, removes an attribute, or replaces one comma-separated item of its value.
pub fn mutate_xml(original: &[u8], random: &mut ChaCha8Rng) -> Vec<u8> {
    let mut text = String::from_utf8(original.to_vec()).unwrap();
    let document = roxmltree::Document::parse(&text).unwrap();
    let elements = Vec::from_iter(document.descendants().filter(|node| node.attributes().len() > 0));
    // Selecting the tag first keeps the many elements of one tag from receiving nearly all mutations.
    let tags = Vec::from_iter(BTreeSet::from_iter(elements.iter().map(|node| node.tag_name().name())));
    let tag = *tags.choose(random).unwrap();
    let element = elements.iter().filter(|node| node.has_tag_name(tag)).choose(random).unwrap();
    let attribute = element.attributes().choose(random).unwrap();
    let (range, replacement) = match random.random_range(0..10) {
        0 => return mutate_bytes(original, random),
        1 => (element.range(), text[element.range()].repeat(random.random_range(0..2) * 2)),
        2 => (attribute.range(), String::new()),
        _ => {
            let mut items = Vec::from_iter(attribute.value().split(',').map(String::from));
            let item = items.choose_mut(random).unwrap();
            let value = generate_replacement(&item.parse().unwrap_or_default(), random);
            *item = value.to_string().replace('"', "");
            (attribute.range_value(), items.join(","))
        }
    };
    text.replace_range(range, &replacement);
    text.into()
}
