//! From forms to commands. Each form refuses a parameter that it does not know, as Stripe does.

mod customers;
mod fields;
mod intents;
mod lists;
mod methods;
mod plan;
mod refunds;
mod vault;

pub use customers::CustomerParams;
pub use fields::{Address, REFERENCE_KEYS, Shipping};
pub use intents::{CancelParams, CaptureParams, ConfirmParams, CreateParams, UpdateParams};
pub use lists::{
    ChargeQuery, CustomerMethodQuery, CustomerQuery, ExpandQuery, IntentQuery, Listing,
    MethodQuery, RefundQuery,
};
pub use methods::{AttachParams, DetachParams, MethodParams};
pub use refunds::RefundParams;
use umavez_gateway::{Command, Failure};
pub use vault::{MethodDetails, Vault};

/// A command, and the paths that its answer expands.
pub type Parsed = Result<Command, Failure>;

/// Parameters that Stripe takes on one of our routes, at any depth, and that we do not.
const UNIMPLEMENTED: &str = "\
    allow_redisplay amount_details amount_includes_iof amount_to_confirm application_fee_amount balance \
    capture_method cash_balance client_secret confirmation_token currency custom_fields customer \
    customer_account cvc_token default_source expires_at footer hooks installments instructions_email \
    mandate mandate_data mandate_options moto network networks next_invoice_sequence on_behalf_of origin \
    payment_details payment_method_configuration radar_options refund_application_fee rendering_options \
    request_extended_authorization request_incremental_authorization request_multicapture \
    request_overcapture require_cvc_recollection reverse_transfer setup_credential_usage setup_future_usage \
    source statement_descriptor_suffix_kana statement_descriptor_suffix_kanji stored_credential_usage tax \
    tax_id_data test_clock three_d_secure transfer_data transfer_group validate";

/// Stripe's other kinds of payment method, each of which is also a parameter.
const OTHER_METHODS: &str = "\
    acss_debit affirm afterpay_clearpay alipay alma amazon_pay au_becs_debit bacs_debit bancontact billie bizum \
    blik card_present cashapp crypto custom customer_balance eps fpx giropay grabpay ideal interac_present \
    kakao_pay klarna konbini kr_card link mb_way mobilepay multibanco naver_pay nz_bank_account oxxo p24 \
    pay_by_bank payco paynow paypal paypay payto promptpay revolut_pay samsung_pay satispay scalapay sepa_debit \
    sequra sofort sunbit swish twint upi us_bank_account wechat_pay wero zip";

pub fn is_unimplemented(path: &str) -> bool {
    let (parent, name) = path.rsplit_once('.').unwrap_or(("", path));
    let takes_methods = ["", "payment_method_data", "payment_method_options"].contains(&parent);
    has_word(UNIMPLEMENTED, name) || takes_methods && has_word(OTHER_METHODS, name)
}

fn has_word(words: &str, word: &str) -> bool {
    words.split(' ').any(|each| each == word)
}
