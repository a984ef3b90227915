//! A BR Code as a PNG image.

use base64::prelude::{BASE64_STANDARD, Engine};
use fast_qr::{ECL, Mask, Mode, QRBuilder};
use umavez_domain::brazil::BrCode;

const QUIET_MODULES: usize = 4;
/// At one bit a pixel, this makes each module exactly one byte wide.
const MODULE_PIXELS: usize = 8;

pub fn qr_png_base64(code: &BrCode) -> String {
    // Any mask is valid. Fixing one skips scoring all eight, which is most of the work.
    let qr =
        QRBuilder::new(code.as_str()).mode(Mode::Byte).ecl(ECL::M).mask(Mask::Checkerboard).build();
    let qr = qr.expect("a BR Code has at most 512 characters");
    let side = qr.size + 2 * QUIET_MODULES;
    let mut pixels = vec![0xff_u8; side * side * MODULE_PIXELS];
    for (y, rows) in
        pixels.chunks_mut(side * MODULE_PIXELS).skip(QUIET_MODULES).take(qr.size).enumerate()
    {
        for (byte, module) in rows[QUIET_MODULES..].iter_mut().zip(&qr[y]) {
            *byte = if module.value() { 0 } else { 0xff };
        }
        (1..MODULE_PIXELS).for_each(|row| rows.copy_within(..side, row * side));
    }

    let (mut image, side_pixels) = (Vec::new(), (side * MODULE_PIXELS) as u32);
    let mut encoder = png::Encoder::new(&mut image, side_pixels, side_pixels);
    encoder.set_color(png::ColorType::Grayscale);
    encoder.set_depth(png::BitDepth::One);
    encoder.set_deflate_compression(png::DeflateCompression::Level(1));
    encoder.set_filter(png::Filter::NoFilter);
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(&pixels))
        .expect("writing to memory");
    BASE64_STANDARD.encode(image)
}
