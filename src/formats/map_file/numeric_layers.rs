//! The lossless encoding of a stage's writes to numeric layers.

use super::runs::{Runs, ValueMask, decode_runs, encode_runs};
use crate::diagnostic::{Diagnostic, Result};
use crate::grid::{Field, Mask};
use crate::map::{LayerWrite, Map};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

const BYTES_PER_VALUE: usize = size_of::<f32>();

#[derive(Serialize, Deserialize)]
pub(super) struct StoredLayer {
    name: String,
    level: usize,
    /// Runs in which the written cells are 1. `None` denotes every cell, and an empty list no cell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cells: Option<Runs>,
    /// The values of the written cells, as `encode_values` returns them.
    values: String,
}

impl StoredLayer {
    pub fn encode(map: &Map, write: &LayerWrite) -> Self {
        let encode_cells = || encode_runs(map, &[ValueMask { level: 0, cells: &write.cells, value: 1 }]);
        Self {
            name: write.name.to_string(),
            level: write.level,
            cells: (!write.is_whole_level()).then(|| encode_cells().into_iter().next().unwrap_or_default()),
            values: encode_values(&write.list_values()),
        }
    }

    /// Adds the write to `map` as a record of `stage`.
    pub fn add_to_map(self, map: &mut Map, stage: usize) -> Result<()> {
        let cells = match self.cells {
            None => Mask::full(map.size),
            Some(runs) if runs.is_empty() => Mask::empty(map.size),
            Some(runs) => decode_runs(map, &[runs], 1)?.pop().map_or(Mask::empty(map.size), |mask| mask.cells),
        };
        let decoded = decode_values(&self.values, cells.count()).filter(|_| self.level < map.levels().len());
        let create_error = || format!("the layer `{:.64}` of stage `{}` is damaged", self.name, map.stages[stage]);
        let mut decoded = decoded.ok_or_else(|| Diagnostic::new(create_error()))?.into_iter();
        let rect = cells.bounds();
        let mut values = vec![0.0; rect.area()];
        cells.for_each_run(|run| values[run.index_range(rect)].fill_with(|| decoded.next().unwrap_or_default()));
        map.write_layer(stage, self.level, &self.name, cells, &Field::new(map.size, rect, values, 0.0))
    }
}

/// XORs the bits of each value with those of the previous one, and splits the results into byte planes, from the most
/// significant. The planes are compressed with zlib, and encoded in Base64.
fn encode_values(values: &[f32]) -> String {
    let mut differences: Vec<u32> = values.iter().map(|value| value.to_bits()).collect();
    differences.iter_mut().skip(1).zip(values).for_each(|(bits, previous)| *bits ^= previous.to_bits());
    let mut planes = Vec::with_capacity(size_of_val(values));
    for byte_index in (0..BYTES_PER_VALUE).rev() {
        planes.extend(differences.iter().map(|bits| (bits >> (8 * byte_index)) as u8));
    }
    // fdeflate encodes only runs of zeros. A search for matches would gain little, because the low bytes are nearly random.
    BASE64_STANDARD.encode(fdeflate::compress_to_vec(&planes))
}

/// Returns `None` unless `text` encodes exactly `value_count` values, none of which is NaN.
fn decode_values(text: &str, value_count: usize) -> Option<Vec<f32>> {
    let byte_count = BYTES_PER_VALUE * value_count;
    let compressed = BASE64_STANDARD.decode(text).ok()?;
    let planes = fdeflate::decompress_to_vec_bounded(&compressed, byte_count + 1).ok()?;
    if planes.len() != byte_count {
        return None;
    }
    let mut bits = 0;
    let decode_value = |index: usize| {
        bits ^= u32::from_be_bytes(std::array::from_fn(|plane| planes[plane * value_count + index]));
        Some(f32::from_bits(bits)).filter(|value| !value.is_nan())
    };
    (0..value_count).map(decode_value).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn values_round_trip_bit_for_bit() {
        let mut random = Random::new(1);
        let mut values = vec![-0.0, 0.0, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::from_bits(1)];
        values.extend((0..5000).map(|_| f32::from_bits(random.next_u64() as u32)).filter(|value| !value.is_nan()));
        for value_count in [0, 1, values.len()] {
            let decoded = decode_values(&encode_values(&values[..value_count]), value_count).unwrap();
            assert!(
                decoded.into_iter().map(f32::to_bits).eq(values[..value_count].iter().map(|value| value.to_bits()))
            );
        }
    }

    #[test]
    fn invalid_values_are_rejected() {
        let text = encode_values(&[1.0, 2.0, 3.0]);
        assert_eq!(decode_values(&text, 2), None);
        assert_eq!(decode_values(&text, 4), None);
        assert_eq!(decode_values(&text[..text.len() - 4], 3), None);
        assert_eq!(decode_values("not Base64", 3), None);
        assert_eq!(decode_values(&encode_values(&[f32::NAN]), 1), None);
    }
}
