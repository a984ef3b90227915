//! A boleto's barcode, in Interleaved 2 of 5: of each pair of digits, the first sets the widths of
//! five bars and the second those of the spaces after them.

use maud::{Markup, html};

const WIDTHS: [[u8; 5]; 10] = [
    [1, 1, 3, 3, 1],
    [3, 1, 1, 1, 3],
    [1, 3, 1, 1, 3],
    [3, 3, 1, 1, 1],
    [1, 1, 3, 1, 3],
    [3, 1, 3, 1, 1],
    [1, 3, 3, 1, 1],
    [1, 1, 1, 3, 3],
    [3, 1, 1, 3, 1],
    [1, 3, 1, 3, 1],
];
const START: [(u8, u8); 2] = [(1, 1), (1, 1)];
const STOP: [(u8, u8); 2] = [(3, 1), (1, 0)];
const QUIET: u32 = 10;

pub fn svg(digits: &str) -> Markup {
    let widths = |digit: u8| WIDTHS[usize::from(digit - b'0')];
    let pairs = digits.as_bytes().chunks_exact(2);
    let pairs = pairs.flat_map(|pair| widths(pair[0]).into_iter().zip(widths(pair[1])));
    let (mut x, mut path) = (QUIET, String::new());
    for (bar, space) in START.into_iter().chain(pairs).chain(STOP) {
        path += &format!("M{x} 6h{bar}v52h-{bar}z");
        x += u32::from(bar + space);
    }
    html! {
        svg.barcode role="img" aria-label="Código de barras" viewBox={ "0 0 " (x + QUIET) " 64" } {
            path d=(path) {}
        }
    }
}
