-- Idempotency keys, the resources that they protect, and the ledger.

CREATE TABLE idempotency_keys (
    account_id       uuid NOT NULL,
    -- The profile, and as much of the operation and its target as the route's policy says.
    space            text COLLATE "C" NOT NULL,
    key              text COLLATE "C" NOT NULL,
    fingerprint      bytea NOT NULL,
    -- Without card data. It only explains a mismatch; the fingerprint decides.
    payload          json NOT NULL,
    state            text NOT NULL CONSTRAINT key_state_is_known CHECK (state IN ('in_flight', 'completed', 'spent')),
    -- New for each holder. Only the holder of the present one can finish.
    fence            uuid NOT NULL,
    lease_expires_at timestamptz NOT NULL,
    -- Chosen at the claim, so that a takeover makes the same resource.
    resource_id      uuid NOT NULL,
    request_id       uuid NOT NULL,
    -- The request, while in flight, where the gateway finishes abandoned ones by itself.
    held             json,
    snapshot         json,
    expires_at       timestamptz,
    CONSTRAINT one_record_per_key PRIMARY KEY (account_id, space, key)
) WITH (fillfactor = 85, toast_tuple_target = 8160);

CREATE INDEX idempotency_keys_by_expiry ON idempotency_keys (account_id, expires_at) WHERE expires_at IS NOT NULL;

-- The document is the domain's value. The other columns repeat what queries and constraints need.
CREATE TABLE resources (
    id              uuid PRIMARY KEY,
    account_id      uuid NOT NULL,
    profile         text COLLATE "C" NOT NULL,
    kind            text COLLATE "C" NOT NULL,
    -- Empty for card tokens and 3DS sessions.
    status          text COLLATE "C" NOT NULL,
    root_id         uuid NOT NULL,
    charge_id       uuid,
    reference       text COLLATE "C",
    boleto_line     text COLLATE "C",
    amount_cents    bigint CONSTRAINT amount_is_in_range CHECK (amount_cents BETWEEN 1 AND 9999999999),
    -- Of a charge: paid or awaited.
    committed_cents bigint CONSTRAINT payments_fit_the_charge CHECK (committed_cents BETWEEN 0 AND amount_cents),
    -- Of a transaction: refunded or being refunded.
    returned_cents  bigint CONSTRAINT refunds_fit_the_payment CHECK (returned_cents BETWEEN 0 AND amount_cents),
    document        json NOT NULL
) WITH (toast_tuple_target = 8160);

CREATE INDEX resources_by_status ON resources (account_id, kind, status, id);
CREATE INDEX resources_by_reference ON resources (account_id, reference, id) WHERE reference IS NOT NULL;
CREATE INDEX resources_by_charge ON resources (charge_id) WHERE charge_id IS NOT NULL;
CREATE INDEX refunds_by_root ON resources (root_id, id) WHERE kind = 'refund';
CREATE INDEX resources_by_boleto_line ON resources (boleto_line) WHERE boleto_line IS NOT NULL;

-- A charge and its transactions, read from one snapshot.
CREATE VIEW whole_resources AS
SELECT resources.*,
       CASE WHEN kind = 'charge' THEN
           (SELECT json_agg(part.document ORDER BY part.id) FROM resources part WHERE part.charge_id = resources.id)
       END AS transactions
FROM resources;

CREATE TABLE ledger_entries (
    account_id     uuid NOT NULL,
    posting_id     uuid NOT NULL,
    ledger_account text COLLATE "C" NOT NULL,
    operation_id   uuid,
    amount_cents   bigint NOT NULL CONSTRAINT entry_moves_money CHECK (amount_cents <> 0),
    posted_at      timestamptz NOT NULL,
    PRIMARY KEY (account_id, posting_id, ledger_account)
);

CREATE FUNCTION refuse_unbalanced_postings() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM posted GROUP BY posting_id HAVING sum(amount_cents) <> 0) THEN
        RAISE check_violation USING MESSAGE = 'a posting must sum to zero', CONSTRAINT = 'postings_balance';
    END IF;
    RETURN NULL;
END
$$;

CREATE TRIGGER postings_balance AFTER INSERT ON ledger_entries
    REFERENCING NEW TABLE AS posted FOR EACH STATEMENT EXECUTE FUNCTION refuse_unbalanced_postings();

CREATE FUNCTION refuse_ledger_edits() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE check_violation USING MESSAGE = 'the ledger is append-only', CONSTRAINT = 'ledger_is_append_only';
END
$$;

-- Resetting or deleting a whole account is the one exception.
CREATE TRIGGER ledger_is_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON ledger_entries FOR EACH STATEMENT
    WHEN (current_setting('umavez.erasing', true) IS DISTINCT FROM 'on') EXECUTE FUNCTION refuse_ledger_edits();

-- The available balance is this row plus the waiting credits. Money coming in only adds a waiting
-- credit, so payments never queue on one row. A debit locks this row and folds the credits in.
CREATE TABLE balances (
    account_id   uuid PRIMARY KEY,
    folded_cents bigint NOT NULL CONSTRAINT balance_is_never_overdrawn CHECK (folded_cents >= 0)
);

CREATE TABLE waiting_credits (
    account_id   uuid NOT NULL,
    amount_cents bigint NOT NULL CONSTRAINT credit_is_positive CHECK (amount_cents > 0)
);

CREATE INDEX waiting_credits_by_account ON waiting_credits (account_id);

CREATE VIEW available_balances AS
SELECT account_id,
       folded_cents + (SELECT coalesce(sum(amount_cents), 0)::bigint
                       FROM waiting_credits WHERE waiting_credits.account_id = balances.account_id) AS available_cents
FROM balances;
