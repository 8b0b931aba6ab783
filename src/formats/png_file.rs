//! Encodes PNG files in memory.

pub type PngEncoder<'a> = png::Encoder<'static, &'a mut Vec<u8>>;

/// Returns a PNG file of `pixels`, which must not be empty. `configure` sets their format and the compression.
pub fn encode_png([width, height]: [usize; 2], pixels: &[u8], configure: impl FnOnce(&mut PngEncoder)) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(pixels.len());
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    configure(&mut encoder);
    let result = encoder.write_header().and_then(|mut writer| writer.write_image_data(pixels));
    result.expect("writing to a Vec cannot fail, and `pixels` has the configured format");
    bytes
}
