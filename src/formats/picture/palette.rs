//! Reduces a picture to a palette. Its PNG file is then several times smaller, and faster to compress.
//!
//! The colours are divided like a k-d tree. Similar colours therefore get similar indices, which PNG's filters exploit.

type Rgb = [u8; 3];

/// Colours that agree in this many high bits of each channel share a bin, and get the same index.
const BIN_BITS: u32 = 6;
const BIN_COUNT: usize = 1 << (3 * BIN_BITS);
/// The palette is chosen from about this many pixels at most.
const MAX_SAMPLE_COUNT: usize = 1 << 17;

pub(super) struct IndexedPixels {
    pub palette: Vec<Rgb>,
    pub indices: Vec<u8>,
}

/// The sampled pixels of one bin.
struct Bin {
    color: Rgb,
    pixel_count: u32,
    /// It grows more slowly than `pixel_count`, so that small icons keep their colours.
    weight: u32,
}

/// The bins that get one colour of the palette.
struct Cluster<'a> {
    bins: &'a mut [Bin],
    /// The channel with the largest weighted squared error, that error, and the channel's mean.
    split_channel: usize,
    error: u64,
    mean: u8,
}

#[inline]
fn to_bin_index([red, green, blue]: Rgb) -> usize {
    let [red, green, blue] = [red, green, blue].map(|channel| usize::from(channel >> (8 - BIN_BITS)));
    (red << BIN_BITS | green) << BIN_BITS | blue
}

impl<'a> Cluster<'a> {
    fn new(bins: &'a mut [Bin]) -> Self {
        let total_weight: u64 = bins.iter().map(|bin| u64::from(bin.weight)).sum();
        let measure_channel = |channel: usize| {
            let terms = bins.iter().map(|bin| (u64::from(bin.weight), u64::from(bin.color[channel])));
            let (sum, square_sum) = terms.fold((0, 0), |(sum, square_sum), (weight, value)| {
                (sum + weight * value, square_sum + weight * value * value)
            });
            (square_sum - sum * sum / total_weight, channel, (sum / total_weight) as u8)
        };
        let (error, split_channel, mean) = measure_channel(0).max(measure_channel(1)).max(measure_channel(2));
        Self { bins, split_channel, error, mean }
    }

    /// Splits at the mean. Both parts have bins if `error` is above 0.
    fn split(self) -> [Self; 2] {
        let mut lower_count = 0;
        for index in 0..self.bins.len() {
            let is_lower = self.bins[index].color[self.split_channel] <= self.mean;
            self.bins.swap(lower_count, index);
            lower_count += usize::from(is_lower);
        }
        let (lower, upper) = self.bins.split_at_mut(lower_count);
        [Self::new(lower), Self::new(upper)]
    }

    fn compute_mean_color(&self) -> Rgb {
        let pixel_count: u32 = self.bins.iter().map(|bin| bin.pixel_count).sum();
        let sum_channel = |channel: usize| -> u32 {
            self.bins.iter().map(|bin| bin.pixel_count * u32::from(bin.color[channel])).sum()
        };
        [0, 1, 2].map(|channel| ((sum_channel(channel) + pixel_count / 2) / pixel_count) as u8)
    }
}

fn sample_bins(pixels: &[Rgb]) -> Vec<Bin> {
    // The low bits of a multiplicative hash would follow the picture's columns, so its high bits select the pixel.
    const GOLDEN_RATIO_BITS: u32 = 0x9e37_79b9;
    let stride = pixels.len().div_ceil(MAX_SAMPLE_COUNT);
    let mut bins: Vec<Bin> = Vec::new();
    let mut numbers = vec![0u32; BIN_COUNT];
    for (index, chunk) in (0u32..).zip(pixels.chunks(stride)) {
        let color = chunk[((u64::from(index.wrapping_mul(GOLDEN_RATIO_BITS)) * chunk.len() as u64) >> 32) as usize];
        let number = &mut numbers[to_bin_index(color)];
        if *number == 0 {
            bins.push(Bin { color, pixel_count: 0, weight: 0 });
            *number = bins.len() as u32;
        }
        bins[*number as usize - 1].pixel_count += 1;
    }
    bins.iter_mut().for_each(|bin| bin.weight = bin.pixel_count.isqrt());
    bins
}

#[cold]
fn find_nearest_index(channels: &[Vec<i32>; 3], color: Rgb) -> u16 {
    let [red, green, blue] = color.map(i32::from);
    let entries = channels[0].iter().zip(&channels[1]).zip(&channels[2]).zip(0..);
    let keys =
        entries.map(|(((r, g), b), index)| ((r - red).pow(2) + (g - green).pow(2) + (b - blue).pow(2)) << 8 | index);
    (keys.fold(i32::MAX, i32::min) & 0xff) as u16
}

/// Reduces `pixels`, which must not be empty, to at most `color_count` colours. `color_count` is at most 256.
pub(super) fn quantize_pixels(pixels: &[Rgb], color_count: usize) -> IndexedPixels {
    const UNASSIGNED: u16 = u16::MAX;
    let mut bins = sample_bins(pixels);
    let mut clusters = vec![Cluster::new(&mut bins)];
    while clusters.len() < color_count
        && let Some(index) = (0..clusters.len()).max_by_key(|&index| clusters[index].error)
        && clusters[index].error > 0
    {
        let parts = clusters.remove(index).split();
        clusters.splice(index..index, parts);
    }
    let palette: Vec<Rgb> = clusters.iter().map(Cluster::compute_mean_color).collect();
    let channels = [0, 1, 2].map(|channel| Vec::from_iter(palette.iter().map(|color| i32::from(color[channel]))));
    let mut index_by_bin = vec![UNASSIGNED; BIN_COUNT];
    for (index, cluster) in (0..).zip(&clusters) {
        cluster.bins.iter().for_each(|bin| index_by_bin[to_bin_index(bin.color)] = index);
    }
    let index_by_bin = &mut index_by_bin[..BIN_COUNT];
    let find_index = |&color: &Rgb| {
        let index = &mut index_by_bin[to_bin_index(color)];
        if *index == UNASSIGNED {
            *index = find_nearest_index(&channels, color);
        }
        *index as u8
    };
    IndexedPixels { indices: pixels.iter().map(find_index).collect(), palette }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find_max_error(pixels: &[Rgb], color_count: usize) -> u8 {
        let IndexedPixels { palette, indices } = quantize_pixels(pixels, color_count);
        assert!(palette.len() <= color_count);
        let decoded = indices.iter().flat_map(|&index| palette[usize::from(index)]);
        decoded.zip(pixels.as_flattened()).map(|(actual, &expected)| actual.abs_diff(expected)).max().unwrap()
    }

    #[test]
    fn a_few_distinct_colors_stay_exact() {
        let pixels =
            Vec::from_iter((0..10_000).map(|index| [index % 7 * 40, index % 5 * 60, 9].map(|value| value as u8)));
        assert_eq!(find_max_error(&pixels, 256), 0);
        assert_eq!(find_max_error(&pixels[..1], 256), 0);
    }

    #[test]
    fn a_small_icon_keeps_its_color_on_a_large_gradient() {
        let mut pixels =
            Vec::from_iter((0..1_000_000).map(|index| [index % 100, 90 + index / 10_000, 40].map(|value| value as u8)));
        pixels[5000..5040].fill([255, 0, 160]);
        assert!(find_max_error(&pixels, 256) <= 8);
    }
}
