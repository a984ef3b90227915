SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE SCHEMA umavez;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE umavez.journal (
    account_id uuid NOT NULL,
    id uuid NOT NULL,
    key text COLLATE pg_catalog."C",
    status integer,
    operation_id uuid,
    entry json NOT NULL,
    bodies json NOT NULL
)
WITH (toast_tuple_target='8160');
CREATE TYPE umavez.journal_write AS (
	epoch integer,
	item umavez.journal
);
CREATE TYPE umavez.new_claim AS (
	account_id uuid,
	epoch integer,
	space text,
	key text,
	fence uuid,
	resource_id uuid,
	request_id uuid,
	fingerprint bytea,
	payload json,
	lease interval,
	held json,
	resume_task json
);
CREATE TABLE umavez.events (
    account_id uuid NOT NULL,
    id uuid NOT NULL,
    operation_id uuid NOT NULL,
    profile text NOT NULL,
    event_type text NOT NULL,
    shown json NOT NULL,
    url text,
    fault text,
    body json NOT NULL,
    created_at timestamp with time zone NOT NULL
)
WITH (toast_tuple_target='8160');
CREATE TABLE umavez.jobs (
    id uuid NOT NULL,
    account_id uuid NOT NULL,
    task json NOT NULL,
    receiver text COLLATE pg_catalog."C",
    due_at timestamp with time zone,
    held_by uuid,
    wake_at timestamp with time zone,
    fence uuid
);
CREATE TABLE umavez.ledger_entries (
    account_id uuid NOT NULL,
    posting_id uuid NOT NULL,
    ledger_account text NOT NULL COLLATE pg_catalog."C",
    operation_id uuid,
    amount_cents bigint NOT NULL,
    posted_at timestamp with time zone NOT NULL,
    CONSTRAINT entry_moves_money CHECK ((amount_cents <> 0))
);
CREATE TABLE umavez.resources (
    id uuid NOT NULL,
    account_id uuid NOT NULL,
    profile text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL COLLATE pg_catalog."C",
    root_id uuid NOT NULL,
    charge_id uuid,
    reference text COLLATE pg_catalog."C",
    boleto_line text COLLATE pg_catalog."C",
    amount_cents bigint,
    committed_cents bigint,
    returned_cents bigint,
    document json NOT NULL,
    CONSTRAINT amount_is_in_range CHECK (((amount_cents >= 1) AND (amount_cents <= '9999999999'::bigint))),
    CONSTRAINT payments_fit_the_charge CHECK (((committed_cents >= 0) AND (committed_cents <= amount_cents))),
    CONSTRAINT refunds_fit_the_payment CHECK (((returned_cents >= 0) AND (returned_cents <= amount_cents)))
)
WITH (toast_tuple_target='8160');
CREATE TYPE umavez.unit_of_work AS (
	account_id uuid,
	epoch integer,
	space text,
	key text,
	fence uuid,
	state text,
	snapshot json,
	expires_at timestamp with time zone,
	resources umavez.resources[],
	entries umavez.ledger_entries[],
	credit_cents bigint,
	events umavez.events[],
	jobs umavez.jobs[],
	ended_jobs uuid[],
	journal umavez.journal[]
);
CREATE TABLE umavez.accounts (
    id uuid NOT NULL,
    api_key_hash bytea NOT NULL,
    webhook_secret text NOT NULL,
    name text NOT NULL,
    webhook_url text,
    fee_bps integer NOT NULL,
    opening json NOT NULL,
    epoch integer DEFAULT 0 NOT NULL,
    frozen_at timestamp with time zone,
    clock_offset interval DEFAULT '00:00:00'::interval NOT NULL,
    journal_trimmed boolean DEFAULT false NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT fee_is_a_share CHECK (((fee_bps >= 0) AND (fee_bps <= 10000)))
);
CREATE FUNCTION umavez.account_now(account umavez.accounts) RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    AS $$
    SELECT coalesce(account.frozen_at, statement_timestamp()) + account.clock_offset
$$;
CREATE FUNCTION umavez.hold_account(wanted_id uuid, wanted_epoch integer) RETURNS SETOF umavez.accounts
    LANGUAGE plpgsql ROWS 1
    AS $$
BEGIN
    PERFORM pg_advisory_xact_lock_shared(uuid_hash_extended(wanted_id, 0));
    RETURN QUERY SELECT * FROM accounts WHERE id = wanted_id AND epoch = wanted_epoch;
END
$$;
CREATE FUNCTION umavez.refuse_ledger_edits() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE check_violation USING MESSAGE = 'the ledger is append-only', CONSTRAINT = 'ledger_is_append_only';
END
$$;
CREATE FUNCTION umavez.refuse_unbalanced_postings() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF EXISTS (SELECT FROM posted GROUP BY posting_id HAVING sum(amount_cents) <> 0) THEN
        RAISE check_violation USING MESSAGE = 'a posting must sum to zero', CONSTRAINT = 'postings_balance';
    END IF;
    RETURN NULL;
END
$$;
CREATE FUNCTION umavez.stop_account(wanted_id uuid) RETURNS boolean
    LANGUAGE plpgsql
    AS $$
BEGIN
    PERFORM pg_advisory_xact_lock(uuid_hash_extended(wanted_id, 0));
    RETURN EXISTS (SELECT FROM accounts WHERE id = wanted_id);
END
$$;
CREATE FUNCTION umavez.wake_time(account umavez.accounts, due_at timestamp with time zone) RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    AS $$
    SELECT CASE WHEN due_at <= account_now(account) THEN statement_timestamp()
                WHEN account.frozen_at IS NULL THEN due_at - account.clock_offset
           END
$$;
CREATE TABLE umavez._sqlx_migrations (
    version bigint NOT NULL,
    description text NOT NULL,
    installed_on timestamp with time zone DEFAULT now() NOT NULL,
    success boolean NOT NULL,
    checksum bytea NOT NULL,
    execution_time bigint NOT NULL
);
CREATE TABLE umavez.faults (
    account_id uuid NOT NULL,
    id uuid NOT NULL,
    plan json NOT NULL,
    skip integer NOT NULL,
    times integer NOT NULL,
    skipped integer DEFAULT 0 NOT NULL,
    fired integer DEFAULT 0 NOT NULL,
    released integer DEFAULT 0 NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT fault_fires_exactly CHECK ((fired <= times)),
    CONSTRAINT fault_skips_exactly CHECK ((skipped <= skip))
);
CREATE VIEW umavez.account_states AS
 SELECT accounts.id,
    accounts.api_key_hash,
    json_build_object('id', accounts.id, 'epoch', accounts.epoch, 'name', accounts.name, 'webhook_secret', accounts.webhook_secret, 'webhook_url', accounts.webhook_url, 'fee', accounts.fee_bps, 'now', umavez.account_now(accounts.*), 'clock_frozen', (accounts.frozen_at IS NOT NULL), 'journal_trimmed', accounts.journal_trimmed, 'created_at', accounts.created_at, 'armed', ARRAY( SELECT json_build_object('id', faults.id, 'plan', faults.plan) AS json_build_object
           FROM umavez.faults
          WHERE ((faults.account_id = accounts.id) AND (faults.fired < faults.times)))) AS state
   FROM umavez.accounts;
CREATE TABLE umavez.balances (
    account_id uuid NOT NULL,
    folded_cents bigint NOT NULL,
    CONSTRAINT balance_is_never_overdrawn CHECK ((folded_cents >= 0))
);
CREATE TABLE umavez.waiting_credits (
    account_id uuid NOT NULL,
    amount_cents bigint NOT NULL,
    CONSTRAINT credit_is_positive CHECK ((amount_cents > 0))
);
CREATE VIEW umavez.available_balances AS
 SELECT balances.account_id,
    (balances.folded_cents + ( SELECT (COALESCE(sum(waiting_credits.amount_cents), (0)::numeric))::bigint AS "coalesce"
           FROM umavez.waiting_credits
          WHERE (waiting_credits.account_id = balances.account_id))) AS available_cents
   FROM umavez.balances;
CREATE TABLE umavez.delivery_attempts (
    account_id uuid NOT NULL,
    event_id uuid NOT NULL,
    id uuid NOT NULL,
    at timestamp with time zone NOT NULL,
    real_at timestamp with time zone NOT NULL,
    duration_ms integer NOT NULL,
    status integer,
    error text
);
CREATE TABLE umavez.idempotency_keys (
    account_id uuid NOT NULL,
    space text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    fingerprint bytea NOT NULL,
    payload json NOT NULL,
    state text NOT NULL,
    fence uuid NOT NULL,
    lease_expires_at timestamp with time zone NOT NULL,
    resource_id uuid NOT NULL,
    request_id uuid NOT NULL,
    held json,
    snapshot json,
    expires_at timestamp with time zone,
    CONSTRAINT key_state_is_known CHECK ((state = ANY (ARRAY['in_flight'::text, 'completed'::text, 'spent'::text])))
)
WITH (fillfactor='85', toast_tuple_target='8160');
CREATE VIEW umavez.whole_resources AS
 SELECT resources.id,
    resources.account_id,
    resources.profile,
    resources.kind,
    resources.status,
    resources.root_id,
    resources.charge_id,
    resources.reference,
    resources.boleto_line,
    resources.amount_cents,
    resources.committed_cents,
    resources.returned_cents,
    resources.document,
        CASE
            WHEN (resources.kind = 'charge'::text) THEN ( SELECT json_agg(part.document ORDER BY part.id) AS json_agg
               FROM umavez.resources part
              WHERE (part.charge_id = resources.id))
            ELSE NULL::json
        END AS transactions
   FROM umavez.resources;
INSERT INTO umavez._sqlx_migrations VALUES (1, 'accounts', '2026-12-31 20:23:49.185009+00', true, '\x485f8075474d06b986a2e61a06dc8aa512ac586a6ea2d59dd9ab7235a90ef8e8c57b9a7b5d2ff90042092088458d2df8', 5042195);
INSERT INTO umavez._sqlx_migrations VALUES (2, 'payments', '2026-12-31 20:23:49.190626+00', true, '\x8bb620cb89a3577e21ee89c5de8ca50e39bbc06f94edfab3efd9460b40120a38abc233c6d27a2897c23c1c79672d578e', 13285983);
INSERT INTO umavez._sqlx_migrations VALUES (3, 'jobs', '2026-12-31 20:23:49.204289+00', true, '\x472239cf4235e41946f9c7e402c997e78b49731dd9de61ae831ca05e404779ce151d96ad0436c0b2a91329c1661152e6', 6909747);
INSERT INTO umavez._sqlx_migrations VALUES (4, 'sandbox', '2026-12-31 20:23:49.211583+00', true, '\xcc40f3af40a68ff57888b6a60db4cf69049df6ffea9ac19dd9979f606b62a5004f17dd12f86c6e7fe99945b898d5ef88', 6787938);
INSERT INTO umavez._sqlx_migrations VALUES (5, 'batches', '2026-12-31 20:23:49.218687+00', true, '\xb0562001b34ff9c42c1664b68b11a8051ee2e75573b1acc8281a087b912be260a7c8cb2135380278f3bf30fb2f1ff341', 1270352);
INSERT INTO umavez.accounts VALUES ('01a2cdc5-e8ec-7421-a7a8-0e572610aed5', '\x5d48f1024f38b44ad9ddc03dc12b2a8287c7ec690065dcef384cb1fd1753626d', 'whsec_dW1hdmV6LWRlbW8td2ViaG9vay1zZWNyZXQtMDAwMDE=', 'Default account', NULL, 100, '{"name":"Default account","webhook_url":null,"fee":100,"balance_cents":1000000,"clock_frozen":false}', 0, NULL, '00:00:00', false, '2026-12-31 20:23:49.228435+00');
INSERT INTO umavez.accounts VALUES ('01a2cdc5-e93c-758f-b3cd-8954383316c9', '\xd93440ab51b7a33a1c045a53846cdd35f3a0b1f5c411c80814c57eaaf104dc5d', 'whsec_+1Ye6UgDsdf4Ie/CfueOX3EZnGEvsVyd', 'Sandbox account', NULL, 100, '{"name":"Sandbox account","webhook_url":null,"fee":100,"balance_cents":1000000,"clock_frozen":true}', 0, '2026-12-31 20:23:49.31018+00', '00:00:00', false, '2026-12-31 20:23:49.308234+00');
INSERT INTO umavez.balances VALUES ('01a2cdc5-e8ec-7421-a7a8-0e572610aed5', 0);
INSERT INTO umavez.balances VALUES ('01a2cdc5-e93c-758f-b3cd-8954383316c9', 1000090);
INSERT INTO umavez.events VALUES ('01a2cdc5-e93c-758f-b3cd-8954383316c9', '01a2cdc5-e9be-7416-9d0b-d9b7f95c6e26', '01a2cdc5-e9b0-74dc-aca8-671f97d7a41f', 'intents', 'payment_intent.succeeded', '[["01a2cdc5-e9b0-74dc-aca8-671f97d7a41f","paid"]]', NULL, NULL, '{"id":"01a2cdc5-e9be-7416-9d0b-d9b7f95c6e26","type":"payment_intent.succeeded","timestamp":"2026-12-31T20:23:49.310180Z","data":{"id":"01a2cdc5-e9b0-74dc-aca8-671f97d7a41f","status":"Succeeded","amount":1000,"fee":10,"refundedAmount":0,"paymentMethod":"CreditCard","installments":1,"reference":null,"description":null,"customer":{"name":"Cliente Teste","document":"12345678909","email":null},"card":{"brand":"visa","last4":"4242"},"createdAt":"2026-12-31T20:23:49.310180Z","updatedAt":"2026-12-31T20:23:49.310180Z"}}', '2026-12-31 20:23:49.31018+00');
INSERT INTO umavez.faults VALUES ('01a2cdc5-e93c-758f-b3cd-8954383316c9', '01a2cdc5-ea04-77de-9fc0-daa2ccedaf97', '{"kind":"crash","method":"POST","path":null,"event":null,"status":null,"wait_ms":null}', 0, 1, 0, 1, 0, '2026-12-31 20:23:49.509172+00');
INSERT INTO umavez.faults VALUES ('01a2cdc5-e93c-758f-b3cd-8954383316c9', '01a2cdc5-ea21-772a-aac0-2bf15e361b14', '{"kind":"reject","method":"POST","path":"/pix/v1/transfers","event":null,"status":429,"wait_ms":null}', 0, 1, 0, 0, 0, '2026-12-31 20:23:49.53818+00');
INSERT INTO umavez.idempotency_keys VALUES ('01a2cdc5-e93c-758f-b3cd-8954383316c9', 'charges/create_charge', '00000000-0000-4000-8000-000000000001', '\xfe1b97cc4f6c3dca0b7fbc2be77183606041a9b73d94bed3e9f5d11a17ab4b0f', '{"amount":300,"customer":{"document":"12345678909","name":"Cliente Teste"},"payments":[{"amount":300,"method":"boleto"}]}', 'completed', 'c73a146d-12a9-44dc-af5a-646256c38f94', '2026-12-31 20:24:19.31018+00', '01a2cdc5-e95d-725c-b42c-9af661644412', '01a2cdc5-e957-76d5-b057-9cba94d96b16', NULL, NULL, NULL);
INSERT INTO umavez.idempotency_keys VALUES ('01a2cdc5-e93c-758f-b3cd-8954383316c9', 'intents/create_card_token', 'stored-card', '\x178de87bef495f3daa6ba82a283b5bb899a2eccd3400a98778fa5454cd12d1da', '{"cvv":"[not kept]","expMonth":12,"expYear":2099,"holderName":"CLIENTE TESTE","number":"[card ending 4242]"}', 'completed', '1818e35f-229e-4ed6-82d8-02139ae1b013', '2026-12-31 20:24:19.31018+00', '01a2cdc5-e989-73b7-ae99-967bbfe346f4', '01a2cdc5-e987-71a7-9631-bce34bb1bf35', NULL, '{"status":201,"body":{"id":"01a2cdc5-e989-73b7-ae99-967bbfe346f4","brand":"visa","last4":"4242","expMonth":12,"expYear":2099,"createdAt":"2026-12-31T20:23:49.310180Z"},"shown":[]}', '2027-01-01 20:23:49.31018+00');
INSERT INTO umavez.idempotency_keys VALUES ('01a2cdc5-e93c-758f-b3cd-8954383316c9', 'intents/create_payment_intent', 'stored-intent', '\xccf45f0b04643ec4531c0f64bbd990b37b1f6bde29ea188b0e6b73999f7b45ae', '{"amount":1000,"cardToken":"01a2cdc5-e989-73b7-ae99-967bbfe346f4","customer":{"document":"12345678909","name":"Cliente Teste"},"paymentMethod":"CreditCard"}', 'completed', 'ccce13fd-7922-4cff-b819-cd915e18c88c', '2026-12-31 20:24:19.31018+00', '01a2cdc5-e9b0-74dc-aca8-671f97d7a41f', '01a2cdc5-e9ae-73e2-92e6-30aa0976ec78', NULL, '{"status":201,"body":{"id":"01a2cdc5-e9b0-74dc-aca8-671f97d7a41f","status":"Succeeded","amount":1000,"fee":10,"refundedAmount":0,"paymentMethod":"CreditCard","installments":1,"reference":null,"description":null,"customer":{"name":"Cliente Teste","document":"12345678909","email":null},"card":{"brand":"visa","last4":"4242"},"createdAt":"2026-12-31T20:23:49.310180Z","updatedAt":"2026-12-31T20:23:49.310180Z"},"shown":[["01a2cdc5-e9b0-74dc-aca8-671f97d7a41f","paid"]]}', '2027-01-01 20:23:49.31018+00');
INSERT INTO umavez.idempotency_keys VALUES ('01a2cdc5-e93c-758f-b3cd-8954383316c9', 'intents/create_withdrawal', 'stored-withdrawal', '\x19eb3828947621fb9c873f2c4bedfe5fd78c0f4b1ea5c708a87522ac73fbdcc4', '{"amount":500,"pixKey":"fail@umavez.test"}', 'completed', '2f27b69d-81ca-4a1f-bfd2-38365a65cea1', '2026-12-31 20:24:19.31018+00', '01a2cdc5-e9e0-7094-b0da-3b3c091598a1', '01a2cdc5-e9df-7597-b778-42fc240e3ef3', NULL, '{"status":201,"body":{"id":"01a2cdc5-e9e0-7094-b0da-3b3c091598a1","amount":500,"fee":5,"netAmount":495,"status":"Processing","pixKey":"fail@umavez.test","reference":null,"endToEndId":null,"createdAt":"2026-12-31T20:23:49.310180Z","updatedAt":"2026-12-31T20:23:49.310180Z"},"shown":[["01a2cdc5-e9e0-7094-b0da-3b3c091598a1","undecided"]]}', '2027-01-01 20:23:49.31018+00');
INSERT INTO umavez.idempotency_keys VALUES ('01a2cdc5-e93c-758f-b3cd-8954383316c9', 'pix/#', 'stored-pix', '\x7f7ac34977be70e3b779da6323f084e8c2d9a7f4962d7fed7a387fd9b9c222a3', '{"amount":700,"coverFee":false,"description":null,"payer":{"document":"12345678909","email":null,"name":"Cliente Teste"},"split":[{"percentage":1000,"recipient":"loja@example.com"}]}', 'completed', '610a50b5-0550-4ca2-b494-87a106ad957a', '2026-12-31 20:24:19.31018+00', '01a2cdc5-e9ee-7423-ad37-f023ec3d3207', '01a2cdc5-e9ed-72fe-b06c-3badefa35a23', NULL, NULL, NULL);
INSERT INTO umavez.idempotency_keys VALUES ('01a2cdc5-e93c-758f-b3cd-8954383316c9', 'pix/#', 'stored-abandoned', '\x67612392c403749c63c9d1adde2c49e6044350e6768e8c1cc06c97dad6db3ecf', '{"amount":200,"coverFee":false,"description":null,"destination":{"type":"pix_key","value":"loja@example.com"},"pixKeyType":"email"}', 'in_flight', 'c10b2777-b6bf-4f18-ab1a-0ba357b5d50d', '2026-12-31 20:24:19.31018+00', '01a2cdc5-ea10-75ae-a6bd-21e9ebd0758c', '01a2cdc5-ea0f-7352-a923-f0074b05f7a3', '{"profile":"pix","route":"create_transfer","command":{"pay_out":{"kind":"pix_transfer","order":{"reference":"stored-abandoned"},"amount":200,"cover_fee":false,"destination":{"pix_key":{"kind":"email","value":"loja@example.com"}}}},"request_id":"01a2cdc5-ea0f-7352-a923-f0074b05f7a3","at":"2026-12-31T20:23:49.310180Z"}', NULL, NULL);
INSERT INTO umavez.jobs VALUES ('01a2cdc5-e96a-731b-948e-2931776492fd', '01a2cdc5-e93c-758f-b3cd-8954383316c9', '"deadline"', NULL, '2027-01-03 20:23:49.31018+00', NULL, NULL, NULL);
INSERT INTO umavez.jobs VALUES ('01a2cdc5-e9d2-700d-9a84-7e751665e263', '01a2cdc5-e93c-758f-b3cd-8954383316c9', '"deadline"', NULL, '2026-12-31 20:23:50.31018+00', NULL, NULL, NULL);
INSERT INTO umavez.jobs VALUES ('01a2cdc5-e9e0-7094-b0da-3b3c091598a1', '01a2cdc5-e93c-758f-b3cd-8954383316c9', '"deadline"', NULL, '2026-12-31 20:23:50.31018+00', NULL, NULL, NULL);
INSERT INTO umavez.jobs VALUES ('01a2cdc5-e9ee-7423-ad37-f023ec3d3207', '01a2cdc5-e93c-758f-b3cd-8954383316c9', '"deadline"', NULL, '2027-01-01 20:23:49.31018+00', NULL, NULL, NULL);
INSERT INTO umavez.jobs VALUES ('01a2cdc5-ea10-75ae-a6bd-21e9ebd0758c', '01a2cdc5-e93c-758f-b3cd-8954383316c9', '{"resume":{"space":"pix/#","key":"stored-abandoned"}}', NULL, '2026-12-31 20:24:19.31018+00', NULL, NULL, NULL);
INSERT INTO umavez.journal VALUES ('01a2cdc5-e93c-758f-b3cd-8954383316c9', '01a2cdc5-e957-76d5-b057-9cba94d96b16', '00000000-0000-4000-8000-000000000001', 201, '01a2cdc5-e95d-725c-b42c-9af661644412', '{"id":"01a2cdc5-e957-76d5-b057-9cba94d96b16","at":"2026-12-31T20:23:49.310180Z","received_at":"2026-12-31T20:23:49.336123962Z","answered_at":"2026-12-31T20:23:49.354457038Z","profile":"charges","method":"POST","path":"/v1/charges","query":null,"route":"/v1/charges","moves_money":true,"takes_key":true,"key":"00000000-0000-4000-8000-000000000001","key_space":"charges/create_charge","fingerprint":"fe1b97cc4f6c3dca0b7fbc2be77183606041a9b73d94bed3e9f5d11a17ab4b0f","decision":"executed","rule":"CH-1","explanation":"The key was free, so the request ran (CH-1).","differences":[],"ignored_fields":[],"first_request_id":null,"status":201,"error_code":null,"retry_after_seconds":null,"delivered":true,"faults":[],"operation_id":"01a2cdc5-e95d-725c-b42c-9af661644412","purchase":{"kind":"charge","amount_cents":300,"identity":null,"party":"12345678909","description":null,"target_id":null},"shown":[["01a2cdc5-e95d-725c-b42c-9af661644412","payable"],["01a2cdc5-e96a-731b-948e-2931776492fd","payable"]]}', '{"request_headers":[["Content-Type","application/json"],["Idempotency-Key","00000000-0000-4000-8000-000000000001"],["User-Agent","curl/7.88.1"]],"request":{"amount":300,"customer":{"document":"12345678909","name":"Cliente Teste"},"payments":[{"amount":300,"method":"boleto"}]},"request_bytes":132,"response":{"uuid":"01a2cdc5-e95d-725c-b42c-9af661644412","status":"pending","amount":300,"paid_amount":0,"refunded_amount":0,"reference":null,"description":null,"customer":{"name":"Cliente Teste","document":"12345678909","email":null},"transactions":[{"uuid":"01a2cdc5-e96a-731b-948e-2931776492fd","charge_uuid":"01a2cdc5-e95d-725c-b42c-9af661644412","method":"boleto","status":"pending","amount":300,"fee":3,"refunded_amount":0,"installments":1,"boleto":{"line":"99993018815740187294017756229096116800000000300","barcode":"99991168000000003003018857401872941775622909","due_date":"2027-01-03"},"created_at":"2026-12-31T20:23:49.310180Z","updated_at":"2026-12-31T20:23:49.310180Z"}],"created_at":"2026-12-31T20:23:49.310180Z","updated_at":"2026-12-31T20:23:49.310180Z"},"response_bytes":759}');
INSERT INTO umavez.journal VALUES ('01a2cdc5-e93c-758f-b3cd-8954383316c9', '01a2cdc5-e987-71a7-9631-bce34bb1bf35', 'stored-card', 201, '01a2cdc5-e989-73b7-ae99-967bbfe346f4', '{"id":"01a2cdc5-e987-71a7-9631-bce34bb1bf35","at":"2026-12-31T20:23:49.310180Z","received_at":"2026-12-31T20:23:49.383653526Z","answered_at":"2026-12-31T20:23:49.386290410Z","profile":"intents","method":"POST","path":"/api/v1/card-tokens","query":null,"route":"/api/v1/card-tokens","moves_money":false,"takes_key":true,"key":"stored-card","key_space":"intents/create_card_token","fingerprint":"178de87bef495f3daa6ba82a283b5bb899a2eccd3400a98778fa5454cd12d1da","decision":"executed","rule":"IN-8","explanation":"The key was free, so the request ran (IN-8).","differences":[],"ignored_fields":[],"first_request_id":null,"status":201,"error_code":null,"retry_after_seconds":null,"delivered":true,"faults":[],"operation_id":"01a2cdc5-e989-73b7-ae99-967bbfe346f4","purchase":null,"shown":[]}', '{"request_headers":[["Content-Type","application/json"],["Idempotency-Key","stored-card"],["User-Agent","curl/7.88.1"]],"request":{"cvv":"[not kept]","expMonth":12,"expYear":2099,"holderName":"CLIENTE TESTE","number":"[card ending 4242]"},"request_bytes":108,"response":{"id":"01a2cdc5-e989-73b7-ae99-967bbfe346f4","brand":"visa","last4":"4242","expMonth":12,"expYear":2099,"createdAt":"2026-12-31T20:23:49.310180Z"},"response_bytes":146}');
INSERT INTO umavez.journal VALUES ('01a2cdc5-e93c-758f-b3cd-8954383316c9', '01a2cdc5-e9a1-74ca-8ef8-ca916fdd6f37', NULL, 201, '01a2cdc5-e9a4-72cc-b060-59914bac031e', '{"id":"01a2cdc5-e9a1-74ca-8ef8-ca916fdd6f37","at":"2026-12-31T20:23:49.310180Z","received_at":"2026-12-31T20:23:49.410157614Z","answered_at":"2026-12-31T20:23:49.412253895Z","profile":"intents","method":"POST","path":"/api/v1/three-ds-sessions","query":null,"route":"/api/v1/three-ds-sessions","moves_money":false,"takes_key":false,"key":null,"key_space":null,"fingerprint":null,"decision":"executed_without_key","rule":"IN-11","explanation":"It ran with no key, so a repeat runs again (IN-11).","differences":[],"ignored_fields":[],"first_request_id":null,"status":201,"error_code":null,"retry_after_seconds":null,"delivered":true,"faults":[],"operation_id":"01a2cdc5-e9a4-72cc-b060-59914bac031e","purchase":null,"shown":[]}', '{"request_headers":[["Content-Type","application/json"],["User-Agent","curl/7.88.1"]],"request":{"amount":1000,"cardToken":"01a2cdc5-e989-73b7-ae99-967bbfe346f4"},"request_bytes":69,"response":{"id":"01a2cdc5-e9a4-72cc-b060-59914bac031e"},"response_bytes":45}');
INSERT INTO umavez.journal VALUES ('01a2cdc5-e93c-758f-b3cd-8954383316c9', '01a2cdc5-e9ae-73e2-92e6-30aa0976ec78', 'stored-intent', 201, '01a2cdc5-e9b0-74dc-aca8-671f97d7a41f', '{"id":"01a2cdc5-e9ae-73e2-92e6-30aa0976ec78","at":"2026-12-31T20:23:49.310180Z","received_at":"2026-12-31T20:23:49.422512662Z","answered_at":"2026-12-31T20:23:49.438524927Z","profile":"intents","method":"POST","path":"/api/v1/paymentintents","query":null,"route":"/api/v1/paymentintents","moves_money":true,"takes_key":true,"key":"stored-intent","key_space":"intents/create_payment_intent","fingerprint":"ccf45f0b04643ec4531c0f64bbd990b37b1f6bde29ea188b0e6b73999f7b45ae","decision":"executed","rule":"IN-1","explanation":"The key was free, so the request ran (IN-1).","differences":[],"ignored_fields":[],"first_request_id":null,"status":201,"error_code":null,"retry_after_seconds":null,"delivered":true,"faults":[],"operation_id":"01a2cdc5-e9b0-74dc-aca8-671f97d7a41f","purchase":{"kind":"payment_intent","amount_cents":1000,"identity":null,"party":"12345678909","description":null,"target_id":null},"shown":[["01a2cdc5-e9b0-74dc-aca8-671f97d7a41f","paid"]]}', '{"request_headers":[["Content-Type","application/json"],["Idempotency-Key","stored-intent"],["User-Agent","curl/7.88.1"]],"request":{"amount":1000,"cardToken":"01a2cdc5-e989-73b7-ae99-967bbfe346f4","customer":{"document":"12345678909","name":"Cliente Teste"},"paymentMethod":"CreditCard"},"request_bytes":166,"response":{"id":"01a2cdc5-e9b0-74dc-aca8-671f97d7a41f","status":"Succeeded","amount":1000,"fee":10,"refundedAmount":0,"paymentMethod":"CreditCard","installments":1,"reference":null,"description":null,"customer":{"name":"Cliente Teste","document":"12345678909","email":null},"card":{"brand":"visa","last4":"4242"},"createdAt":"2026-12-31T20:23:49.310180Z","updatedAt":"2026-12-31T20:23:49.310180Z"},"response_bytes":387}');
INSERT INTO umavez.journal VALUES ('01a2cdc5-e93c-758f-b3cd-8954383316c9', '01a2cdc5-e9d0-730c-8346-b8b9959ec30f', NULL, 201, '01a2cdc5-e9d2-700d-9a84-7e751665e263', '{"id":"01a2cdc5-e9d0-730c-8346-b8b9959ec30f","at":"2026-12-31T20:23:49.310180Z","received_at":"2026-12-31T20:23:49.456873363Z","answered_at":"2026-12-31T20:23:49.461043081Z","profile":"intents","method":"POST","path":"/api/v1/paymentintents/01a2cdc5-e9b0-74dc-aca8-671f97d7a41f/refund-requests","query":null,"route":"/api/v1/paymentintents/{id}/refund-requests","moves_money":true,"takes_key":true,"key":null,"key_space":null,"fingerprint":null,"decision":"executed_without_key","rule":"IN-9","explanation":"It ran with no key, so a repeat runs again (IN-9).","differences":[],"ignored_fields":[],"first_request_id":null,"status":201,"error_code":null,"retry_after_seconds":null,"delivered":true,"faults":[],"operation_id":"01a2cdc5-e9d2-700d-9a84-7e751665e263","purchase":{"kind":"refund","amount_cents":400,"identity":null,"party":null,"description":null,"target_id":"01a2cdc5-e9b0-74dc-aca8-671f97d7a41f"},"shown":[["01a2cdc5-e9d2-700d-9a84-7e751665e263","undecided"]]}', '{"request_headers":[["Content-Type","application/json"],["User-Agent","curl/7.88.1"]],"request":{"amount":400},"request_bytes":15,"response":{"id":"01a2cdc5-e9d2-700d-9a84-7e751665e263","paymentIntentId":"01a2cdc5-e9b0-74dc-aca8-671f97d7a41f","amount":400,"status":"Processing","reason":null,"createdAt":"2026-12-31T20:23:49.310180Z","updatedAt":"2026-12-31T20:23:49.310180Z"},"response_bytes":235}');
INSERT INTO umavez.journal VALUES ('01a2cdc5-e93c-758f-b3cd-8954383316c9', '01a2cdc5-e9df-7597-b778-42fc240e3ef3', 'stored-withdrawal', 201, '01a2cdc5-e9e0-7094-b0da-3b3c091598a1', '{"id":"01a2cdc5-e9df-7597-b778-42fc240e3ef3","at":"2026-12-31T20:23:49.310180Z","received_at":"2026-12-31T20:23:49.472044551Z","answered_at":"2026-12-31T20:23:49.475000263Z","profile":"intents","method":"POST","path":"/api/v1/withdrawals","query":null,"route":"/api/v1/withdrawals","moves_money":true,"takes_key":true,"key":"stored-withdrawal","key_space":"intents/create_withdrawal","fingerprint":"19eb3828947621fb9c873f2c4bedfe5fd78c0f4b1ea5c708a87522ac73fbdcc4","decision":"executed","rule":"IN-10","explanation":"The key was free, so the request ran (IN-10).","differences":[],"ignored_fields":[],"first_request_id":null,"status":201,"error_code":null,"retry_after_seconds":null,"delivered":true,"faults":[],"operation_id":"01a2cdc5-e9e0-7094-b0da-3b3c091598a1","purchase":{"kind":"withdrawal","amount_cents":500,"identity":null,"party":"fail@umavez.test","description":null,"target_id":null},"shown":[["01a2cdc5-e9e0-7094-b0da-3b3c091598a1","undecided"]]}', '{"request_headers":[["Content-Type","application/json"],["Idempotency-Key","stored-withdrawal"],["User-Agent","curl/7.88.1"]],"request":{"amount":500,"pixKey":"fail@umavez.test"},"request_bytes":45,"response":{"id":"01a2cdc5-e9e0-7094-b0da-3b3c091598a1","amount":500,"fee":5,"netAmount":495,"status":"Processing","pixKey":"fail@umavez.test","reference":null,"endToEndId":null,"createdAt":"2026-12-31T20:23:49.310180Z","updatedAt":"2026-12-31T20:23:49.310180Z"},"response_bytes":251}');
INSERT INTO umavez.journal VALUES ('01a2cdc5-e93c-758f-b3cd-8954383316c9', '01a2cdc5-e9ed-72fe-b06c-3badefa35a23', 'stored-pix', 201, '01a2cdc5-e9ee-7423-ad37-f023ec3d3207', '{"id":"01a2cdc5-e9ed-72fe-b06c-3badefa35a23","at":"2026-12-31T20:23:49.310180Z","received_at":"2026-12-31T20:23:49.485176084Z","answered_at":"2026-12-31T20:23:49.489763786Z","profile":"pix","method":"POST","path":"/pix/v1/transactions","query":null,"route":"/pix/v1/transactions","moves_money":true,"takes_key":true,"key":"stored-pix","key_space":"pix/#","fingerprint":"7f7ac34977be70e3b779da6323f084e8c2d9a7f4962d7fed7a387fd9b9c222a3","decision":"executed","rule":"PX-1","explanation":"The key was free, so the request ran (PX-1).","differences":[],"ignored_fields":[],"first_request_id":null,"status":201,"error_code":null,"retry_after_seconds":null,"delivered":true,"faults":[],"operation_id":"01a2cdc5-e9ee-7423-ad37-f023ec3d3207","purchase":{"kind":"pix_charge","amount_cents":700,"identity":"stored-pix","party":"12345678909","description":null,"target_id":null},"shown":[["01a2cdc5-e9ee-7423-ad37-f023ec3d3207","payable"]]}', '{"request_headers":[["Content-Type","application/json"],["Idempotency-Key","stored-pix"],["User-Agent","curl/7.88.1"]],"request":{"amount":7,"payer":{"document":"12345678909","name":"Cliente Teste"},"split":[{"percentage":10,"recipient":"loja@example.com"}]},"request_bytes":140,"response":{"success":true,"data":{"id":"01a2cdc5-e9ee-7423-ad37-f023ec3d3207","externalId":"stored-pix","status":"pending","direction":"in","type":"payment","amount":7.00,"fee":0.07,"netAmount":6.93,"coverFee":false,"environment":"test","expired":false,"processingState":null,"description":null,"payer":{"name":"Cliente Teste","document":"12345678909","email":null},"destination":null,"pix":{"copyPaste":"00020101021226760014br.gov.bcb.pix2554pix.umavez.invalid/qr/01a2cdc5e9ee7423ad37f023ec3d320752040000530398654047.005802BR5914Umavez Sandbox6009Sao Paulo62070503***6304195E","qrCodeBase64":"iVBORw0KGgoAAAANSUhEUgAAAPQAAAD0AQAAAACEVDZTAAAG7UlEQVR4Ae3AA6AkWZbG8f937o3IzKdyS2Oubdu2bdu2bdu2bWmMnpZKr54yMyLu+Xa3anqmhztr1S9s27Zt27Zt27Zt23bwwgUvXPDCBS9c8MIFL1zwwgUvXPDCBS9c8MIFL1zwwgUvXPDCBUg6funSpePHj+v48eMIHZeOI+k4BC9c8MIFL1zAMZvjHOPSpV12dzl2nN1ju5c4ZgPBCxe8cMELF4CO4weJ3d3jHD8udncvXTq2CzoOBC9c8MIFL1wAwKXdY8/gQcd22d3dBbj0oONcFrxwwQsXvHABAMcvXYLdZ3BJD9KlBx07BrtcFrxwwQsXvHABeJfd4xw7rgddOmaOcen4pWOAd4HghQteuOCFC7gk8aBjx44fO8aDOA4POsax4xy/JAHBCxe8cMELF2B7d/cZPINn8Ax2L+1eesalS5d2d23vQvDCBS9c8MIFHD9+/PilBz2DXTh+SceOHzsOxwTHLwHBCxe8cMELF7C7+4zdB+0egwftHts1u8+w/YzdS5d2jx2H4IULXrjghQvg+PHjzzh+6RjPOP4MuHT8+KXjl45z/JiOA8ELF7xwwQsXcPwZfgYcO67jcOzS7qVjD7oEx3aP84xdCF644IULXriASw86/iBgd9cc59jxY5cAjh+7xLHjELxwwQsXvHABu8/gGccvXeJBx3e5dIlnHHsGHNu9ZF8CghcueOGCFy7g2LHdB+362PFLu8ePAcd2j8EzLh1DAMELF7xwwQsXwKVLzzgm4NKl3WMcO3780rFjDzp26RLHdiF44YIXLnjhAi49iOOXdi/t+vgxHT92aRcuHQceBMcheOGCFy544QKOc3z32IOOHT9uju1eOnbpGew+4xLHdo8BBC9c8MIFL1zAsUu7x3kGcPzS7qXjl44dh2NcOn6J40DwwgUvXPDCBTzD+BLHL11i9zi7XDp27Dg8iOOXdncheOGCFy544QKO6bg49ozdXY7vHj927EEcP3b82KXdXS4dh+CFC1644IULELu7D9KDHnR8l0u7l57xDJ7xjGc8Y/fSsWMPAoIXLnjhghcuwH7Qg3a9e2lXPvYgOMax48eOc5xLu0DwwgUvXPDCBej47u7x48c5tnsJOH6JS8fYxcAuBC9c8MIFL1wAuxK7zzjG8WPHLx0/dpwHXbr0IKRjl45D8MIFL1zwwgUc0zGjY+gYHPOl3UvPgEvHjvnSMSB44YIXLnjhAnaPcZxjesbu7vFncBx8bPcYcPzYcSB44YIXLnjhAnSJXS752DFxjF2OHeeYuMTupd1dCF644IULXrgAdi/p0rFLx3XsGbokuHTp+O4xLolLxyF44YIXLnjhAnaPH/Mxju3u7h4/tnvs2KVddo9dOnbMPgYEL1zwwgUvXAC+dPwZz7jE8UvHdo/v7nIcwaVn6PhxIHjhghcueOECjuvYLg/iOMcvXdo9zjGOcenYMWAXCF644IULXriAXe/q2DO4hH2c3UviOMfgQTyDXQheuOCFC164gAehXT3oQexe4hg8yN49dolLu7vHLh2H4IULXrjghQu4dInjXIJjHOdB2pXg2O4xHsRxIHjhghcueOECjh23fewZx45z6RnPAHPp0nHBpUsGghcueOGCFy5g1zoOx58BftCxY8cBOHb8kgEIXrjghQteuIDj7D7j0q6PcQwuXXrGJY7tPuPSLscBCF644IULXriAS8ePPehBcJzjx4Fjx+D4MTjOg44DwQsXvHDBCxdwjEu7l9AzLrG7y+4lrjh26RnPAIIXLnjhghcu4BkcO757ycfZ5TjHj+sYcOz4M7gseOGCFy544QJ4xvHdY8cv+djx47vHsXcv7XLpGcd3AQheuOCFC164gONcOn58F57BLseOgY496BLH/KAHHQeCFy544YIXLmD3Qd59xoOOHz9+CeDSpWOCXWDXuxC8cMELF7xwAceegR506dilXaRLlx70oEuGBx3XJek4BC9c8MIFL1wAx/AlLu0+yPYxX3rGsUuXuPSMY8ZA8MIFL1zwwgVIOr57zMeQ4DjHLh3bPcYxjh87DgQvXPDCBS9cwDGbY884fnz32K7YhWM8CC6xe+kZQPDCBS9c8MIFoOMcP34JnnHcl8TxS8eBB10Sx4DghQteuOCFCwDY9bFdHdtld/fYM3Z3dy/xDMwlIHjhghcueOECAHT8GZe4xPHj7B47zvFjcOz4sQftQvDCBS9c8MIF4F18CTj+oN1jx7l0DDjGM57BM4DghQteuOCFC7gkoWMPOnbs2O6lS9ZxQJeOcwyOQ/DCBS9c8MIF2N717i67uxwz9i67to+xe2wXghcueOGCFy544YIXLnjhghcueOGCFy544YIXLnjhghcueOGCF+4fASEHH+haGyJrAAAAAElFTkSuQmCC"},"split":[{"recipient":"loja@example.com","amount":0.69,"percentage":10.00}],"endToEndId":null,"expiresAt":"2027-01-01T20:23:49.310180Z","createdAt":"2026-12-31T20:23:49.310180Z","updatedAt":"2026-12-31T20:23:49.310180Z"},"idempotent":false},"response_bytes":3267}');
INSERT INTO umavez.journal VALUES ('01a2cdc5-e93c-758f-b3cd-8954383316c9', '01a2cdc5-ea0f-7352-a923-f0074b05f7a3', 'stored-abandoned', NULL, '01a2cdc5-ea10-75ae-a6bd-21e9ebd0758c', '{"id":"01a2cdc5-ea0f-7352-a923-f0074b05f7a3","at":"2026-12-31T20:23:49.310180Z","received_at":"2026-12-31T20:23:49.520036973Z","answered_at":"2026-12-31T20:23:49.528859616Z","profile":"pix","method":"POST","path":"/pix/v1/transfers","query":null,"route":"/pix/v1/transfers","moves_money":true,"takes_key":true,"key":"stored-abandoned","key_space":"pix/#","fingerprint":"67612392c403749c63c9d1adde2c49e6044350e6768e8c1cc06c97dad6db3ecf","decision":"refused","rule":"ALL-5","explanation":"A fault crashed it, so any key stays in flight until its lease ends (ALL-5).","differences":[],"ignored_fields":[],"first_request_id":null,"status":null,"error_code":null,"retry_after_seconds":null,"delivered":false,"faults":["crash"],"operation_id":"01a2cdc5-ea10-75ae-a6bd-21e9ebd0758c","purchase":{"kind":"pix_transfer","amount_cents":200,"identity":"stored-abandoned","party":"loja@example.com","description":null,"target_id":null},"shown":[]}', '{"request_headers":[["Content-Type","application/json"],["Idempotency-Key","stored-abandoned"],["User-Agent","curl/7.88.1"]],"request":{"amount":2,"destination":{"type":"pix_key","value":"loja@example.com"}},"request_bytes":78,"response":null,"response_bytes":0}');
INSERT INTO umavez.ledger_entries VALUES ('01a2cdc5-e8ec-7421-a7a8-0e572610aed5', '01a2cdc5-e8f3-7100-ba2f-99d55017caeb', 'adjustments', NULL, -1000000, '2026-12-31 20:23:49.234173+00');
INSERT INTO umavez.ledger_entries VALUES ('01a2cdc5-e8ec-7421-a7a8-0e572610aed5', '01a2cdc5-e8f3-7100-ba2f-99d55017caeb', 'merchant', NULL, 1000000, '2026-12-31 20:23:49.234173+00');
INSERT INTO umavez.ledger_entries VALUES ('01a2cdc5-e93c-758f-b3cd-8954383316c9', '01a2cdc5-e941-71e2-a48b-ada0eecc4ead', 'adjustments', NULL, -1000000, '2026-12-31 20:23:49.31018+00');
INSERT INTO umavez.ledger_entries VALUES ('01a2cdc5-e93c-758f-b3cd-8954383316c9', '01a2cdc5-e941-71e2-a48b-ada0eecc4ead', 'merchant', NULL, 1000000, '2026-12-31 20:23:49.31018+00');
INSERT INTO umavez.ledger_entries VALUES ('01a2cdc5-e93c-758f-b3cd-8954383316c9', '01a2cdc5-e9be-7416-9d0b-d9b673063595', 'clearing', '01a2cdc5-e9b0-74dc-aca8-671f97d7a41f', -1000, '2026-12-31 20:23:49.31018+00');
INSERT INTO umavez.ledger_entries VALUES ('01a2cdc5-e93c-758f-b3cd-8954383316c9', '01a2cdc5-e9be-7416-9d0b-d9b673063595', 'merchant', '01a2cdc5-e9b0-74dc-aca8-671f97d7a41f', 990, '2026-12-31 20:23:49.31018+00');
INSERT INTO umavez.ledger_entries VALUES ('01a2cdc5-e93c-758f-b3cd-8954383316c9', '01a2cdc5-e9be-7416-9d0b-d9b673063595', 'fees', '01a2cdc5-e9b0-74dc-aca8-671f97d7a41f', 10, '2026-12-31 20:23:49.31018+00');
INSERT INTO umavez.ledger_entries VALUES ('01a2cdc5-e93c-758f-b3cd-8954383316c9', '01a2cdc5-e9d4-724a-842f-10fdfc02aa4a', 'merchant', '01a2cdc5-e9d2-700d-9a84-7e751665e263', -400, '2026-12-31 20:23:49.31018+00');
INSERT INTO umavez.ledger_entries VALUES ('01a2cdc5-e93c-758f-b3cd-8954383316c9', '01a2cdc5-e9d4-724a-842f-10fdfc02aa4a', 'held', '01a2cdc5-e9d2-700d-9a84-7e751665e263', 400, '2026-12-31 20:23:49.31018+00');
INSERT INTO umavez.ledger_entries VALUES ('01a2cdc5-e93c-758f-b3cd-8954383316c9', '01a2cdc5-e9e2-76c0-96bf-3c3dfacde6af', 'merchant', '01a2cdc5-e9e0-7094-b0da-3b3c091598a1', -500, '2026-12-31 20:23:49.31018+00');
INSERT INTO umavez.ledger_entries VALUES ('01a2cdc5-e93c-758f-b3cd-8954383316c9', '01a2cdc5-e9e2-76c0-96bf-3c3dfacde6af', 'held', '01a2cdc5-e9e0-7094-b0da-3b3c091598a1', 500, '2026-12-31 20:23:49.31018+00');
INSERT INTO umavez.resources VALUES ('01a2cdc5-e96a-731b-948e-2931776492fd', '01a2cdc5-e93c-758f-b3cd-8954383316c9', 'charges', 'transaction', 'pending', '01a2cdc5-e95d-725c-b42c-9af661644412', '01a2cdc5-e95d-725c-b42c-9af661644412', NULL, '99993018815740187294017756229096116800000000300', 300, NULL, 0, '{"transaction":{"head":{"id":"01a2cdc5-e96a-731b-948e-2931776492fd","kind":"transaction","profile":"charges","parent_id":"01a2cdc5-e95d-725c-b42c-9af661644412","root_id":"01a2cdc5-e95d-725c-b42c-9af661644412","request_id":"01a2cdc5-e957-76d5-b057-9cba94d96b16","order":{"customer":{"name":"Cliente Teste","document":"12345678909","email":null}},"created_at":"2026-12-31T20:23:49.310180Z"},"terms":{"method":"boleto","amount":300,"installments":1,"capture":true,"cover_fee":false,"split":[],"pix_lifetime_seconds":86400,"return_url":null},"price":{"amount":300,"fee_cents":3,"cover_fee":false},"shares":[],"status":"pending","payer_secret":"e74d6e5c-e9d2-4e84-ab35-3787b1c413d6","card":null,"processor_key":"01a2cdc5-e95d-725c-b42c-9af661644412/0","decline":null,"br_code":null,"boleto":{"line":"99993018815740187294017756229096116800000000300","barcode":"99991168000000003003018857401872941775622909","due_date":"2027-01-03"},"expires_at":"2027-01-03T20:23:49.310180Z","paid_at":null,"refunded_cents":0,"refunding_cents":0,"due_at":"2027-01-03T20:23:49.310180Z","updated_at":"2026-12-31T20:23:49.310180Z"}}');
INSERT INTO umavez.resources VALUES ('01a2cdc5-e95d-725c-b42c-9af661644412', '01a2cdc5-e93c-758f-b3cd-8954383316c9', 'charges', 'charge', 'pending', '01a2cdc5-e95d-725c-b42c-9af661644412', NULL, NULL, NULL, 300, 300, NULL, '{"charge":{"head":{"id":"01a2cdc5-e95d-725c-b42c-9af661644412","kind":"charge","profile":"charges","parent_id":null,"root_id":"01a2cdc5-e95d-725c-b42c-9af661644412","request_id":"01a2cdc5-e957-76d5-b057-9cba94d96b16","order":{"customer":{"name":"Cliente Teste","document":"12345678909","email":null}},"created_at":"2026-12-31T20:23:49.310180Z"},"amount":300,"canceled_at":null}}');
INSERT INTO umavez.resources VALUES ('01a2cdc5-e989-73b7-ae99-967bbfe346f4', '01a2cdc5-e93c-758f-b3cd-8954383316c9', 'intents', 'card_token', '', '01a2cdc5-e989-73b7-ae99-967bbfe346f4', NULL, NULL, NULL, NULL, NULL, NULL, '{"card_token":{"head":{"id":"01a2cdc5-e989-73b7-ae99-967bbfe346f4","kind":"card_token","profile":"intents","parent_id":null,"root_id":"01a2cdc5-e989-73b7-ae99-967bbfe346f4","request_id":"01a2cdc5-e987-71a7-9631-bce34bb1bf35","order":{},"created_at":"2026-12-31T20:23:49.310180Z"},"card":{"processor_reference":"sim_approved","brand":"visa","last4":"4242","expiry":{"year":2099,"month":12}}}}');
INSERT INTO umavez.resources VALUES ('01a2cdc5-e9a4-72cc-b060-59914bac031e', '01a2cdc5-e93c-758f-b3cd-8954383316c9', 'intents', 'three_ds_session', '', '01a2cdc5-e9a4-72cc-b060-59914bac031e', NULL, NULL, NULL, NULL, NULL, NULL, '{"three_ds_session":{"head":{"id":"01a2cdc5-e9a4-72cc-b060-59914bac031e","kind":"three_ds_session","profile":"intents","parent_id":null,"root_id":"01a2cdc5-e9a4-72cc-b060-59914bac031e","request_id":"01a2cdc5-e9a1-74ca-8ef8-ca916fdd6f37","order":{},"created_at":"2026-12-31T20:23:49.310180Z"},"card_token_id":"01a2cdc5-e989-73b7-ae99-967bbfe346f4","amount":1000,"used":false}}');
INSERT INTO umavez.resources VALUES ('01a2cdc5-e9b0-74dc-aca8-671f97d7a41f', '01a2cdc5-e93c-758f-b3cd-8954383316c9', 'intents', 'payment_intent', 'paid', '01a2cdc5-e9b0-74dc-aca8-671f97d7a41f', NULL, NULL, NULL, 1000, NULL, 400, '{"transaction":{"head":{"id":"01a2cdc5-e9b0-74dc-aca8-671f97d7a41f","kind":"payment_intent","profile":"intents","parent_id":null,"root_id":"01a2cdc5-e9b0-74dc-aca8-671f97d7a41f","request_id":"01a2cdc5-e9ae-73e2-92e6-30aa0976ec78","order":{"customer":{"name":"Cliente Teste","document":"12345678909","email":null}},"created_at":"2026-12-31T20:23:49.310180Z"},"terms":{"method":"credit_card","amount":1000,"installments":1,"capture":true,"cover_fee":false,"split":[],"pix_lifetime_seconds":86400,"return_url":null},"price":{"amount":1000,"fee_cents":10,"cover_fee":false},"shares":[],"status":"paid","payer_secret":"00ad875b-118c-4cde-995e-1b3dbb18839f","card":{"processor_reference":"sim_approved","brand":"visa","last4":"4242","expiry":{"year":2099,"month":12}},"processor_key":"01a2cdc5-e9b0-74dc-aca8-671f97d7a41f/0","decline":null,"br_code":null,"boleto":null,"expires_at":null,"paid_at":"2026-12-31T20:23:49.310180Z","refunded_cents":0,"refunding_cents":400,"due_at":null,"updated_at":"2026-12-31T20:23:49.310180Z"}}');
INSERT INTO umavez.resources VALUES ('01a2cdc5-e9d2-700d-9a84-7e751665e263', '01a2cdc5-e93c-758f-b3cd-8954383316c9', 'intents', 'refund', 'processing', '01a2cdc5-e9b0-74dc-aca8-671f97d7a41f', NULL, NULL, NULL, 400, NULL, NULL, '{"payout":{"head":{"id":"01a2cdc5-e9d2-700d-9a84-7e751665e263","kind":"refund","profile":"intents","parent_id":"01a2cdc5-e9b0-74dc-aca8-671f97d7a41f","root_id":"01a2cdc5-e9b0-74dc-aca8-671f97d7a41f","request_id":"01a2cdc5-e9d0-730c-8346-b8b9959ec30f","order":{"customer":{"name":"Cliente Teste","document":"12345678909","email":null}},"created_at":"2026-12-31T20:23:49.310180Z"},"price":{"amount":400,"fee_cents":0,"cover_fee":false},"destination":"payer","outlook":"clear","status":"processing","due_at":"2026-12-31T20:23:50.310180Z","updated_at":"2026-12-31T20:23:49.310180Z"}}');
INSERT INTO umavez.resources VALUES ('01a2cdc5-e9e0-7094-b0da-3b3c091598a1', '01a2cdc5-e93c-758f-b3cd-8954383316c9', 'intents', 'withdrawal', 'processing', '01a2cdc5-e9e0-7094-b0da-3b3c091598a1', NULL, NULL, NULL, 500, NULL, NULL, '{"payout":{"head":{"id":"01a2cdc5-e9e0-7094-b0da-3b3c091598a1","kind":"withdrawal","profile":"intents","parent_id":null,"root_id":"01a2cdc5-e9e0-7094-b0da-3b3c091598a1","request_id":"01a2cdc5-e9df-7597-b778-42fc240e3ef3","order":{},"created_at":"2026-12-31T20:23:49.310180Z"},"price":{"amount":500,"fee_cents":5,"cover_fee":false},"destination":{"pix_key":{"kind":"email","value":"fail@umavez.test"}},"outlook":"clear","status":"processing","due_at":"2026-12-31T20:23:50.310180Z","updated_at":"2026-12-31T20:23:49.310180Z"}}');
INSERT INTO umavez.resources VALUES ('01a2cdc5-e9ee-7423-ad37-f023ec3d3207', '01a2cdc5-e93c-758f-b3cd-8954383316c9', 'pix', 'pix_charge', 'pending', '01a2cdc5-e9ee-7423-ad37-f023ec3d3207', NULL, 'stored-pix', NULL, 700, NULL, 0, '{"transaction":{"head":{"id":"01a2cdc5-e9ee-7423-ad37-f023ec3d3207","kind":"pix_charge","profile":"pix","parent_id":null,"root_id":"01a2cdc5-e9ee-7423-ad37-f023ec3d3207","request_id":"01a2cdc5-e9ed-72fe-b06c-3badefa35a23","order":{"reference":"stored-pix","customer":{"name":"Cliente Teste","document":"12345678909","email":null}},"created_at":"2026-12-31T20:23:49.310180Z"},"terms":{"method":"pix","amount":700,"installments":1,"capture":true,"cover_fee":false,"split":[{"recipient":{"kind":"email","value":"loja@example.com"},"portion":{"percentage":1000}}],"pix_lifetime_seconds":86400,"return_url":null},"price":{"amount":700,"fee_cents":7,"cover_fee":false},"shares":[{"rule":{"recipient":{"kind":"email","value":"loja@example.com"},"portion":{"percentage":1000}},"amount_cents":69}],"status":"pending","payer_secret":"67cc97aa-3ed4-424d-afb9-9c28a0a7b122","card":null,"processor_key":"01a2cdc5-e9ee-7423-ad37-f023ec3d3207/0","decline":null,"br_code":"00020101021226760014br.gov.bcb.pix2554pix.umavez.invalid/qr/01a2cdc5e9ee7423ad37f023ec3d320752040000530398654047.005802BR5914Umavez Sandbox6009Sao Paulo62070503***6304195E","boleto":null,"expires_at":"2027-01-01T20:23:49.310180Z","paid_at":null,"refunded_cents":0,"refunding_cents":0,"due_at":"2027-01-01T20:23:49.310180Z","updated_at":"2026-12-31T20:23:49.310180Z"}}');
INSERT INTO umavez.waiting_credits VALUES ('01a2cdc5-e8ec-7421-a7a8-0e572610aed5', 1000000);
ALTER TABLE ONLY umavez._sqlx_migrations
    ADD CONSTRAINT _sqlx_migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY umavez.accounts
    ADD CONSTRAINT accounts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY umavez.balances
    ADD CONSTRAINT balances_pkey PRIMARY KEY (account_id);
ALTER TABLE ONLY umavez.delivery_attempts
    ADD CONSTRAINT delivery_attempts_pkey PRIMARY KEY (account_id, event_id, id);
ALTER TABLE ONLY umavez.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (account_id, id);
ALTER TABLE ONLY umavez.faults
    ADD CONSTRAINT faults_pkey PRIMARY KEY (account_id, id);
ALTER TABLE ONLY umavez.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY umavez.journal
    ADD CONSTRAINT journal_pkey PRIMARY KEY (account_id, id);
ALTER TABLE ONLY umavez.ledger_entries
    ADD CONSTRAINT ledger_entries_pkey PRIMARY KEY (account_id, posting_id, ledger_account);
ALTER TABLE ONLY umavez.accounts
    ADD CONSTRAINT one_account_per_api_key UNIQUE (api_key_hash);
ALTER TABLE ONLY umavez.idempotency_keys
    ADD CONSTRAINT one_record_per_key PRIMARY KEY (account_id, space, key);
ALTER TABLE ONLY umavez.resources
    ADD CONSTRAINT resources_pkey PRIMARY KEY (id);
CREATE INDEX events_by_operation ON umavez.events USING btree (operation_id);
CREATE INDEX faults_still_armed ON umavez.faults USING btree (account_id) WHERE (fired < times);
CREATE INDEX idempotency_keys_by_expiry ON umavez.idempotency_keys USING btree (account_id, expires_at) WHERE (expires_at IS NOT NULL);
CREATE INDEX jobs_by_due_time ON umavez.jobs USING btree (account_id, due_at);
CREATE INDEX jobs_by_wake_time ON umavez.jobs USING btree (((receiver IS NULL)), wake_at) WHERE (wake_at IS NOT NULL);
CREATE INDEX journal_by_key ON umavez.journal USING btree (account_id, key, id) WHERE (key IS NOT NULL);
CREATE INDEX journal_by_operation ON umavez.journal USING btree (operation_id, id) WHERE ((operation_id IS NOT NULL) AND (status IS DISTINCT FROM 201));
CREATE INDEX journal_of_invalid_requests ON umavez.journal USING btree (account_id, key) WHERE (status = 400);
CREATE INDEX refunds_by_root ON umavez.resources USING btree (root_id, id) WHERE (kind = 'refund'::text);
CREATE INDEX resources_by_boleto_line ON umavez.resources USING btree (boleto_line) WHERE (boleto_line IS NOT NULL);
CREATE INDEX resources_by_charge ON umavez.resources USING btree (charge_id) WHERE (charge_id IS NOT NULL);
CREATE INDEX resources_by_reference ON umavez.resources USING btree (account_id, reference, id) WHERE (reference IS NOT NULL);
CREATE INDEX resources_by_status ON umavez.resources USING btree (account_id, kind, status, id);
CREATE INDEX waiting_credits_by_account ON umavez.waiting_credits USING btree (account_id);
CREATE TRIGGER ledger_is_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON umavez.ledger_entries FOR EACH STATEMENT WHEN ((current_setting('umavez.erasing'::text, true) IS DISTINCT FROM 'on'::text)) EXECUTE FUNCTION umavez.refuse_ledger_edits();
CREATE TRIGGER postings_balance AFTER INSERT ON umavez.ledger_entries REFERENCING NEW TABLE AS posted FOR EACH STATEMENT EXECUTE FUNCTION umavez.refuse_unbalanced_postings();
