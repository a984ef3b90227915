//! The fields that the APIs share. Each is declared once, with its rule and its schema side by
//! side, so that the OpenAPI documents cannot drift from what is accepted.

mod macros;
mod money;
mod number;
mod party;
mod payment;
mod qr;
mod text;

pub use macros::inline;
pub use money::{Centavos, Percentage, Reais};
pub use number::{number_refusal, unquoted, whole_number};
pub use party::{Customer, CustomerInput};
pub use payment::{
    Card, CardBrand, CardNumber, Decline, ExpiryMonth, ExpiryYear, Installments, SecurityCode,
    card, installments,
};
pub use qr::qr_png_base64;
pub use text::{
    Description, ErrorCode, Id, Metadata, Name, PixKeyText, Reference, ReturnUrl, Text, WebhookUrl,
    text_refusal,
};

pub use crate::{field, integer_field, text_field};
