//! Brazilian payment formats: tax documents, Pix, boleto and cards.
//!
//! `parse` takes what a person typed or pasted and gives one canonical value. Its error completes
//! a sentence that starts with the field's name, and never holds the value. Deserializing and
//! `from_stored` do not validate again, so a stricter rule never makes an old row unreadable.

mod boleto;
mod br_code;
mod calendar;
mod card;
mod card_likeness;
mod check_digits;
mod decline;
mod document;
mod masking;
mod pix_key;
mod settlement;
mod typed;

pub use boleto::{Boleto, InvalidBoleto};
pub use br_code::{BrCode, InvalidBrCode};
pub use calendar::{sao_paulo_date, sao_paulo_time};
pub use card::{Brand, CardNumber, InvalidCardNumber};
pub use decline::{Decline, DeclineReason};
pub use document::{Document, InvalidDocument};
pub use masking::{
    WrittenCard, blank_security_codes, card_numbers_in, mask_card_numbers, plausible_cards,
    replace_cards, replace_number,
};
pub use pix_key::{InvalidPixKey, PixKey, PixKeyType};
pub use settlement::end_to_end_id;
pub(crate) use settlement::refund_window_open;

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
