//! How each profile words the answers that all of them give.

use super::Reply;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    Charges,
    Intents,
    Pix,
    Stripe,
    MercadoPago,
}

impl Profile {
    pub const ALL: [Self; 5] =
        [Self::Charges, Self::Intents, Self::Pix, Self::Stripe, Self::MercadoPago];

    pub fn of(path: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|profile| path.starts_with(profile.prefix()))
    }

    pub fn prefix(self) -> &'static str {
        match self {
            Self::Charges => "/v1",
            Self::Intents => "/api/v1",
            Self::Pix => "/pix/v1",
            Self::Stripe => "/stripe",
            Self::MercadoPago => "/mercadopago",
        }
    }

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn key_header(path: &str) -> &'static str {
        match Self::of(path) {
            Some(Self::MercadoPago) => "X-Idempotency-Key",
            _ => "Idempotency-Key",
        }
    }

    /// The `Retry-After` of a 429 or 503. Stripe sends none.
    pub fn retry_after(self) -> Option<&'static str> {
        (self != Self::Stripe).then_some("1")
    }

    pub fn is_in_flight(self, reply: &Reply) -> bool {
        let (status, code) = match self {
            Self::Charges => (409, "idempotency_key.processing"),
            Self::Intents => (409, "idempotency_key_in_flight"),
            Self::Pix => return reply.status == 202,
            Self::Stripe => (409, "idempotency_key_in_use"),
            Self::MercadoPago => (423, "resource_locked"),
        };
        reply.status == status && reply.error().0 == code
    }

    #[track_caller]
    pub fn assert_in_flight(self, reply: &Reply) {
        assert!(self.is_in_flight(reply), "expected the key to be in flight: {reply:?}");
    }

    #[track_caller]
    pub fn assert_mismatch(self, reply: &Reply) {
        match self {
            Self::Charges => reply.fails(409, "idempotency_key.payload_mismatch"),
            Self::Intents => reply.fails(409, "idempotency_key_payload_mismatch"),
            Self::Pix => reply.fails(409, "idempotency_conflict"),
            Self::Stripe => reply.fails(400, "idempotency_error"),
            Self::MercadoPago if reply.path.contains("/orders") => {
                reply.fails(409, "idempotency_key_already_used")
            }
            Self::MercadoPago => reply.fails(409, "conflict"),
        };
    }

    #[track_caller]
    pub fn assert_store_unavailable(self, reply: &Reply) {
        match self {
            Self::Charges => reply.fails(400, "idempotency_key.create_error"),
            Self::Intents => reply.fails(503, "idempotency_unavailable"),
            Self::Pix => reply.fails(503, "service_unavailable"),
            Self::Stripe => reply.fails(503, "api_error"),
            Self::MercadoPago if reply.path.contains("/orders") => {
                reply.fails(500, "idempotency_validation_failed")
            }
            Self::MercadoPago => reply.refused(503),
        };
    }
}
