//! A BR Code as a PNG image. Every answer about a Pix charge has one, so it must be cheap.

use base64::prelude::{BASE64_STANDARD, Engine};
use qrcodegen::{Mask, QrCode, QrCodeEcc, QrSegment, Version};
use umavez_domain::brazil::BrCode;

const QUIET_MODULES: i32 = 4;
/// At one bit a pixel, this makes each byte two modules wide.
const MODULE_PIXELS: usize = 4;

pub fn qr_png_base64(code: &BrCode) -> String {
    // Any mask is valid. Fixing one skips scoring all eight, which is most of the work.
    let (segments, mask) = ([QrSegment::make_bytes(code.as_str().as_bytes())], Some(Mask::new(0)));
    let qr = QrCode::encode_segments_advanced(
        &segments,
        QrCodeEcc::Medium,
        Version::MIN,
        Version::MAX,
        mask,
        false,
    );
    let qr = qr.expect("a BR Code has at most 512 characters");

    let modules = -QUIET_MODULES..qr.size() + QUIET_MODULES;
    let mut pixels = Vec::with_capacity(modules.len().div_ceil(2) * modules.len() * MODULE_PIXELS);
    for y in modules.clone() {
        let half_byte = |x: i32| if qr.get_module(x, y) { 0_u8 } else { 0xf };
        let start = pixels.len();
        pixels.extend(modules.clone().step_by(2).map(|x| half_byte(x) << 4 | half_byte(x + 1)));
        let row = start..pixels.len();
        (1..MODULE_PIXELS).for_each(|_| pixels.extend_from_within(row.clone()));
    }

    let (mut image, side_pixels) = (Vec::new(), (modules.len() * MODULE_PIXELS) as u32);
    let mut encoder = png::Encoder::new(&mut image, side_pixels, side_pixels);
    encoder.set_color(png::ColorType::Grayscale);
    encoder.set_depth(png::BitDepth::One);
    // The filter turns each repeated row into zeros, and this compressor needs no tables set up.
    encoder.set_filter(png::Filter::Up);
    encoder.set_deflate_compression(png::DeflateCompression::FdeflateUltraFast);
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(&pixels))
        .expect("writing to memory");
    BASE64_STANDARD.encode(image)
}
