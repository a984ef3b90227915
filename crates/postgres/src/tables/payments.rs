//! The table `payments`, whose partitions are `transactions`, `payment_intents` and `pix_charges`.

use async_trait::async_trait;
use chrono::{DateTime, NaiveDate, Utc};
use sqlx::PgConnection;
use umavez_domain::brazil::{Boleto, BrCode, PixKey};
use umavez_domain::{
    Amount, CardEntry, CardPayment, Currency, Instrument, Kind, Method, Paid, Payment,
    PaymentIntent, PaymentParts, PaymentState, PixCharge, PixCode, Portion, Price, Rate, Resource,
    Share, SplitRule, Status, Transaction, UsedMethod, WrongKind,
};
use uuid::Uuid;

use super::card_tokens::vaulted_card;
use super::row::{
    Decoded, Row, decode, decode_all, encode, fields, json_unless_empty, operation_row, required,
};
use super::{Budget, List, Matches, Owned, PaymentSearch, Period, Table, TakeSummary};

pub(super) struct Payments;

#[async_trait]
impl Table for Payments {
    fn name(&self) -> &'static str {
        "payments"
    }

    async fn read(
        &self,
        connection: &mut PgConnection,
        _account_ids: &[Uuid],
        ids: &[Uuid],
        budget: &mut Budget,
    ) -> sqlx::Result<Vec<Owned>> {
        let query = sqlx::query_as!(PaymentRow, "SELECT * FROM payments WHERE id = ANY ($1)", ids);
        decode_all(query.fetch(connection), budget).await
    }

    async fn lock(
        &self,
        connection: &mut PgConnection,
        _account_id: Uuid,
        id: Uuid,
    ) -> sqlx::Result<Option<Owned>> {
        // A charge's status follows from its transactions, so its lock is taken before theirs.
        let parent = sqlx::query!(
            "SELECT FROM charges WHERE id = (SELECT charge_id FROM transactions WHERE id = $1) FOR NO KEY UPDATE",
            id
        );
        parent.execute(&mut *connection).await?;
        let query = sqlx::query_as!(
            PaymentRow,
            "SELECT * FROM payments WHERE id = $1 FOR NO KEY UPDATE",
            id
        );
        query.fetch_optional(connection).await?.map(decode).transpose()
    }

    async fn save(
        &self,
        connection: &mut PgConnection,
        resources: &[(Uuid, &Resource)],
    ) -> sqlx::Result<()> {
        let query = sqlx::query!(
            "INSERT INTO payments SELECT * FROM json_populate_recordset(NULL::payments, $1)
             ON CONFLICT (id, kind) DO UPDATE
             SET status = excluded.status, processor_key = excluded.processor_key,
                 authorized_cents = excluded.authorized_cents, amount_cents = excluded.amount_cents,
                 fee_cents = excluded.fee_cents, split_cents = excluded.split_cents,
                 card_reference = excluded.card_reference, card_brand = excluded.card_brand,
                 card_last4 = excluded.card_last4, card_expiry_month = excluded.card_expiry_month,
                 card_expiry_year = excluded.card_expiry_year, pix_br_code = excluded.pix_br_code,
                 pix_expires_at = excluded.pix_expires_at, paid_by_transfer_id = excluded.paid_by_transfer_id,
                 boleto_line = excluded.boleto_line, boleto_barcode = excluded.boleto_barcode,
                 boleto_due_date = excluded.boleto_due_date, due_at = excluded.due_at,
                 decline_reason = excluded.decline_reason, paid_at = excluded.paid_at,
                 refunded_cents = excluded.refunded_cents, refunding_cents = excluded.refunding_cents,
                 updated_at = excluded.updated_at, reference = excluded.reference, description = excluded.description,
                 customer_id = excluded.customer_id, metadata = excluded.metadata, details = excluded.details",
            encode::<PaymentRow>(resources)? as _
        );
        query.execute(connection).await.map(drop)
    }

    async fn list(&self, connection: &mut PgConnection, list: &List<'_>) -> sqlx::Result<Matches> {
        match list.filter.payment_search == PaymentSearch::default() {
            true => list.operations(connection).await,
            false => list.search_payments(connection).await,
        }
    }

    async fn summarize(
        &self,
        connection: &mut PgConnection,
        period: &Period,
        take: &mut TakeSummary<'_>,
    ) -> sqlx::Result<()> {
        period.summarize(connection, &Kind::PAYMENTS, take).await
    }

    async fn clear(&self, connection: &mut PgConnection, account_id: Uuid) -> sqlx::Result<()> {
        let query = sqlx::query!("DELETE FROM payments WHERE account_id = $1", account_id);
        query.execute(connection).await.map(drop)
    }
}

operation_row!(PaymentRow {
    required {
        kind: String,
        status: String,
        amount_cents: i64,
        currency: String,
        fee_cents: i64,
        cover_fee: bool,
        payer_secret: Uuid,
        method: String,
        installments: i16,
        capture: bool,
        refunded_cents: i64,
        refunding_cents: i64,
        updated_at: DateTime<Utc>,
    }
    nullable {
        charge_id: Uuid,
        split_recipients: Vec<String>,
        split_bps: Vec<i64>,
        split_cents: Vec<i64>,
        return_url: String,
        processor_key: String,
        card_reference: String,
        card_brand: String,
        card_last4: String,
        card_expiry_month: i32,
        card_expiry_year: i32,
        pix_lifetime_seconds: i64,
        pix_br_code: String,
        pix_expires_at: DateTime<Utc>,
        paid_by_transfer_id: Uuid,
        boleto_line: String,
        boleto_barcode: String,
        boleto_due_date: NaiveDate,
        due_at: DateTime<Utc>,
        decline_reason: String,
        paid_at: DateTime<Utc>,
        authorized_cents: i64,
        payment_method_id: Uuid,
        payment_method_details: serde_json::Value,
        boleto_term_days: i32,
    }
});

impl Row for PaymentRow {
    fn new(account_id: Uuid, resource: &Resource) -> Result<Self, WrongKind> {
        let payment = resource.payment().ok_or(WrongKind(resource.kind()))?;
        let (card, code, boleto) = (payment.card(), payment.pix_code(), payment.boleto());
        let used_method = payment.used_method.as_ref();
        let shares = (!payment.shares.is_empty()).then(|| payment.shares.iter());
        let bps = |share: &Share| match share.rule.portion {
            Portion::Percentage(rate) => rate.bps(),
            Portion::Fixed(_) => 0,
        };
        Ok(Self {
            kind: resource.kind().as_str().into(),
            charge_id: resource.parent_id(),
            status: payment.status().as_str().into(),
            amount_cents: payment.price.amount.cents(),
            currency: payment.price.amount.currency().into(),
            fee_cents: payment.price.fee_cents,
            cover_fee: payment.price.cover_fee,
            split_recipients: shares
                .clone()
                .map(|shares| shares.map(|share| share.rule.recipient.as_str().into()).collect()),
            split_bps: shares.clone().map(|shares| shares.map(bps).collect()),
            split_cents: shares.map(|shares| shares.map(|share| share.amount_cents).collect()),
            return_url: payment.return_url.clone(),
            payer_secret: payment.payer_secret,
            processor_key: payment.processor_key().map(str::to_owned),
            method: <&str>::from(payment.method()).into(),
            installments: payment.installments().into(),
            capture: payment.instrument().card_payment().is_none_or(|card| card.capture),
            card_reference: card.map(|card| card.processor_reference.clone()),
            card_brand: card.map(|card| <&str>::from(card.brand).into()),
            card_last4: card.map(|card| card.last4.clone()),
            card_expiry_month: card.map(|card| card.expiry.month.cast_signed()),
            card_expiry_year: card.map(|card| card.expiry.year),
            pix_lifetime_seconds: match payment.instrument() {
                Instrument::Pix { lifetime_seconds, .. } => Some((*lifetime_seconds).into()),
                Instrument::Card(_) | Instrument::Boleto { .. } => None,
            },
            pix_br_code: code.map(|code| code.br_code.as_str().into()),
            pix_expires_at: code.map(|code| code.expires_at),
            paid_by_transfer_id: code.and_then(|code| code.paid_by_transfer_id),
            boleto_line: boleto.map(|boleto| boleto.line.clone()),
            boleto_barcode: boleto.map(|boleto| boleto.barcode.clone()),
            boleto_due_date: boleto.map(|boleto| boleto.due_date),
            boleto_term_days: match payment.instrument() {
                Instrument::Boleto { term_days, .. } => Some((*term_days).into()),
                Instrument::Card(_) | Instrument::Pix { .. } => None,
            },
            authorized_cents: payment.authorized_cents(),
            payment_method_id: used_method.map(|method| method.id),
            payment_method_details: used_method.and_then(|used| json_unless_empty(&used.details)),
            due_at: payment.due_at(),
            decline_reason: payment.decline().map(|decline| decline.reason.as_str().into()),
            paid_at: payment.paid().map(|paid| paid.at),
            refunded_cents: payment.refunded_cents(),
            refunding_cents: payment.paid().map_or(0, |paid| paid.refunding_cents),
            updated_at: payment.updated_at(),
            ..Self::with_whole_meta(account_id, &payment.meta)
        })
    }

    fn account_id(&self) -> Uuid {
        self.account_id
    }

    fn into_resource(mut self) -> Decoded<Resource> {
        let amount = Amount::new(self.amount_cents, self.currency.parse()?)?;
        let payment = Payment::restore(PaymentParts {
            meta: self.take_whole_meta(),
            price: Price { amount, fee_cents: self.fee_cents, cover_fee: self.cover_fee },
            shares: self.take_shares(amount.currency())?,
            return_url: self.return_url.take(),
            payer_secret: self.payer_secret,
            used_method: self.payment_method_id.map(|id| UsedMethod {
                id,
                details: fields(self.payment_method_details.take()).unwrap_or_default(),
            }),
            authorized_cents: self.authorized_cents,
            processor_key: self.processor_key.take(),
            instrument: self.take_instrument()?,
            state: self.state()?,
            updated_at: self.updated_at,
        })?;
        Ok(match self.kind.as_str() {
            "transaction" => {
                Transaction { charge_id: required(self.charge_id, "charge_id")?, payment }.into()
            }
            "payment_intent" => PaymentIntent { payment }.into(),
            "pix_charge" => PixCharge::new(payment)?.into(),
            other => return Err(format!("{other} is no kind of payment").into()),
        })
    }
}

impl PaymentRow {
    fn state(&self) -> Decoded<PaymentState> {
        let due_at = || required(self.due_at, "due_at");
        Ok(match self.status.parse()? {
            Status::Processing => PaymentState::Processing { inquire_at: due_at()? },
            Status::Pending => PaymentState::AwaitingPayer,
            Status::RequiresAction => PaymentState::AwaitingChallenge { expires_at: due_at()? },
            Status::Authorized => PaymentState::Authorized { expires_at: due_at()? },
            Status::Paid | Status::Refunded => PaymentState::Paid(Paid {
                at: required(self.paid_at, "paid_at")?,
                refunded_cents: self.refunded_cents,
                refunding_cents: self.refunding_cents,
            }),
            Status::Failed => PaymentState::Declined(
                required(self.decline_reason.as_deref(), "decline_reason")?.parse()?,
            ),
            Status::Expired => PaymentState::Expired,
            Status::Canceled => PaymentState::Canceled,
            Status::PartiallyPaid => return Err("only a charge can be partially paid".into()),
        })
    }

    fn take_instrument(&mut self) -> Decoded<Instrument> {
        let entry = match self.method.parse()? {
            Method::CreditCard => CardEntry::Credit,
            Method::DebitCard => CardEntry::Debit,
            Method::HostedForm => CardEntry::HostedForm,
            Method::Pix => {
                let lifetime = required(self.pix_lifetime_seconds, "pix_lifetime_seconds")?;
                let code = self.pix_br_code.take().zip(self.pix_expires_at);
                let code = code.map(|(br_code, expires_at)| PixCode {
                    br_code: BrCode::from_stored(br_code),
                    expires_at,
                    paid_by_transfer_id: self.paid_by_transfer_id,
                });
                return Ok(Instrument::Pix { lifetime_seconds: lifetime.try_into()?, code });
            }
            Method::Boleto => {
                let slip = self.boleto_line.take().zip(self.boleto_barcode.take());
                let slip = slip.zip(self.boleto_due_date);
                let slip =
                    slip.map(|((line, barcode), due_date)| Boleto { line, barcode, due_date });
                let term_days = required(self.boleto_term_days, "boleto_term_days")?.try_into()?;
                return Ok(Instrument::Boleto { term_days, slip });
            }
        };
        let (installments, capture) = (self.installments.try_into()?, self.capture);
        let card = vaulted_card(
            self.card_reference.take(),
            self.card_brand.as_deref(),
            self.card_last4.take(),
            self.card_expiry_month.zip(self.card_expiry_year),
        )?;
        Ok(Instrument::Card(CardPayment { entry, installments, capture, card }))
    }

    fn take_shares(&mut self, currency: Currency) -> Decoded<Vec<Share>> {
        let recipients = self.split_recipients.take().into_iter().flatten();
        let parts = self.split_bps.iter().flatten().zip(self.split_cents.iter().flatten());
        let share = |(recipient, (&bps, &amount_cents))| {
            let portion = match (bps, Amount::positive(amount_cents, currency)) {
                (0, Ok(fixed)) => Portion::Fixed(fixed),
                _ => Portion::Percentage(required(Rate::from_bps(bps), "split_bps")?),
            };
            let rule = SplitRule { recipient: PixKey::from_stored(recipient), portion };
            Ok(Share { rule, amount_cents })
        };
        recipients.zip(parts).map(share).collect()
    }
}
