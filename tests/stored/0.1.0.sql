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
INSERT INTO umavez._sqlx_migrations VALUES (1, 'accounts', '2026-12-31 19:20:54.570055+00', true, '\x485f8075474d06b986a2e61a06dc8aa512ac586a6ea2d59dd9ab7235a90ef8e8c57b9a7b5d2ff90042092088458d2df8', 33699742);
INSERT INTO umavez._sqlx_migrations VALUES (2, 'payments', '2026-12-31 19:20:54.61574+00', true, '\x8bb620cb89a3577e21ee89c5de8ca50e39bbc06f94edfab3efd9460b40120a38abc233c6d27a2897c23c1c79672d578e', 102685920);
INSERT INTO umavez._sqlx_migrations VALUES (3, 'jobs', '2026-12-31 19:20:54.723672+00', true, '\x472239cf4235e41946f9c7e402c997e78b49731dd9de61ae831ca05e404779ce151d96ad0436c0b2a91329c1661152e6', 72048260);
INSERT INTO umavez._sqlx_migrations VALUES (4, 'sandbox', '2026-12-31 19:20:54.803702+00', true, '\xcc40f3af40a68ff57888b6a60db4cf69049df6ffea9ac19dd9979f606b62a5004f17dd12f86c6e7fe99945b898d5ef88', 85009444);
INSERT INTO umavez._sqlx_migrations VALUES (5, 'batches', '2026-12-31 19:20:54.895351+00', true, '\xb0562001b34ff9c42c1664b68b11a8051ee2e75573b1acc8281a087b912be260a7c8cb2135380278f3bf30fb2f1ff341', 12371107);
INSERT INTO umavez.accounts VALUES ('01a2cd8c-51b4-7544-95f6-71bd6da18ead', '\x5d48f1024f38b44ad9ddc03dc12b2a8287c7ec690065dcef384cb1fd1753626d', 'whsec_dW1hdmV6LWRlbW8td2ViaG9vay1zZWNyZXQtMDAwMDE=', 'Default account', NULL, 100, '{"name":"Default account","webhook_url":null,"fee":100,"balance_cents":1000000,"clock_frozen":false}', 0, NULL, '00:00:00', false, '2026-12-31 19:20:54.963618+00');
INSERT INTO umavez.accounts VALUES ('01a2cd8c-527f-721a-b18a-0b699b476e42', '\xd93440ab51b7a33a1c045a53846cdd35f3a0b1f5c411c80814c57eaaf104dc5d', 'whsec_mGH0wSzR6le8YqtSepirusUlPyIQGyKl', 'Sandbox account', NULL, 100, '{"name":"Sandbox account","webhook_url":null,"fee":100,"balance_cents":1000000,"clock_frozen":true}', 0, '2026-12-31 19:20:55.172419+00', '00:00:00', false, '2026-12-31 19:20:55.16776+00');
INSERT INTO umavez.balances VALUES ('01a2cd8c-51b4-7544-95f6-71bd6da18ead', 0);
INSERT INTO umavez.balances VALUES ('01a2cd8c-527f-721a-b18a-0b699b476e42', 1000090);
INSERT INTO umavez.events VALUES ('01a2cd8c-527f-721a-b18a-0b699b476e42', '01a2cd8c-5527-721f-8e41-e8a6f50beee8', '01a2cd8c-5500-72ad-a11c-858118a3c48d', 'intents', 'payment_intent.succeeded', '[["01a2cd8c-5500-72ad-a11c-858118a3c48d","paid"]]', NULL, NULL, '{"id":"01a2cd8c-5527-721f-8e41-e8a6f50beee8","type":"payment_intent.succeeded","timestamp":"2026-12-31T19:20:55.172419Z","data":{"id":"01a2cd8c-5500-72ad-a11c-858118a3c48d","status":"Succeeded","amount":1000,"fee":10,"refundedAmount":0,"paymentMethod":"CreditCard","installments":1,"reference":null,"description":null,"customer":{"name":"Cliente Teste","document":"12345678909","email":null},"card":{"brand":"visa","last4":"4242"},"createdAt":"2026-12-31T19:20:55.172419Z","updatedAt":"2026-12-31T19:20:55.172419Z"}}', '2026-12-31 19:20:55.172419+00');
INSERT INTO umavez.faults VALUES ('01a2cd8c-527f-721a-b18a-0b699b476e42', '01a2cd8c-56af-704e-bca4-853fa5d7d353', '{"kind":"crash","method":"POST","path":null,"event":null,"status":null,"wait_ms":null}', 0, 1, 0, 1, 0, '2026-12-31 19:20:56.248868+00');
INSERT INTO umavez.faults VALUES ('01a2cd8c-527f-721a-b18a-0b699b476e42', '01a2cd8c-571f-7160-a819-d98cb2352394', '{"kind":"reject","method":"POST","path":"/pix/v1/transfers","event":null,"status":429,"wait_ms":null}', 0, 1, 0, 0, 0, '2026-12-31 19:20:56.35281+00');
INSERT INTO umavez.idempotency_keys VALUES ('01a2cd8c-527f-721a-b18a-0b699b476e42', 'charges/create_charge', '00000000-0000-4000-8000-000000000001', '\xfe1b97cc4f6c3dca0b7fbc2be77183606041a9b73d94bed3e9f5d11a17ab4b0f', '{"amount":300,"customer":{"document":"12345678909","name":"Cliente Teste"},"payments":[{"amount":300,"method":"boleto"}]}', 'completed', '88a97d4c-26b6-4c57-ade4-b5d654bc34c7', '2026-12-31 19:21:25.172419+00', '01a2cd8c-52fd-72b3-9bad-ca062f459459', '01a2cd8c-52e3-71de-b5f4-d03ec0c74983', NULL, NULL, NULL);
INSERT INTO umavez.idempotency_keys VALUES ('01a2cd8c-527f-721a-b18a-0b699b476e42', 'intents/create_card_token', 'stored-card', '\x178de87bef495f3daa6ba82a283b5bb899a2eccd3400a98778fa5454cd12d1da', '{"cvv":"[not kept]","expMonth":12,"expYear":2099,"holderName":"CLIENTE TESTE","number":"[card ending 4242]"}', 'completed', '370ba7a2-ac71-43ba-bc2c-742f3f8418ac', '2026-12-31 19:21:25.172419+00', '01a2cd8c-53f7-7342-9367-ba54f48673be', '01a2cd8c-53cf-7777-a936-9da386d10598', NULL, '{"status":201,"body":{"id":"01a2cd8c-53f7-7342-9367-ba54f48673be","brand":"visa","last4":"4242","expMonth":12,"expYear":2099,"createdAt":"2026-12-31T19:20:55.172419Z"},"shown":[]}', '2027-01-01 19:20:55.172419+00');
INSERT INTO umavez.idempotency_keys VALUES ('01a2cd8c-527f-721a-b18a-0b699b476e42', 'intents/create_payment_intent', 'stored-intent', '\x3ecd12fba30fa990d89a51887c29a82491c0c926b4d93de68bcb9c58ce8e550e', '{"amount":1000,"cardToken":"01a2cd8c-53f7-7342-9367-ba54f48673be","customer":{"document":"12345678909","name":"Cliente Teste"},"paymentMethod":"CreditCard"}', 'completed', '453ac94a-64aa-4ca8-acfb-32acdb519e32', '2026-12-31 19:21:25.172419+00', '01a2cd8c-5500-72ad-a11c-858118a3c48d', '01a2cd8c-54ff-7765-9e3e-fde49f9efe37', NULL, '{"status":201,"body":{"id":"01a2cd8c-5500-72ad-a11c-858118a3c48d","status":"Succeeded","amount":1000,"fee":10,"refundedAmount":0,"paymentMethod":"CreditCard","installments":1,"reference":null,"description":null,"customer":{"name":"Cliente Teste","document":"12345678909","email":null},"card":{"brand":"visa","last4":"4242"},"createdAt":"2026-12-31T19:20:55.172419Z","updatedAt":"2026-12-31T19:20:55.172419Z"},"shown":[["01a2cd8c-5500-72ad-a11c-858118a3c48d","paid"]]}', '2027-01-01 19:20:55.172419+00');
INSERT INTO umavez.idempotency_keys VALUES ('01a2cd8c-527f-721a-b18a-0b699b476e42', 'intents/create_withdrawal', 'stored-withdrawal', '\x19eb3828947621fb9c873f2c4bedfe5fd78c0f4b1ea5c708a87522ac73fbdcc4', '{"amount":500,"pixKey":"fail@umavez.test"}', 'completed', 'a7abd426-aed6-4cca-9d12-6a14dd1563a4', '2026-12-31 19:21:25.172419+00', '01a2cd8c-5608-72d7-ac8e-e989a85ff167', '01a2cd8c-5608-72d7-ac8e-e988dda4a4f7', NULL, '{"status":201,"body":{"id":"01a2cd8c-5608-72d7-ac8e-e989a85ff167","amount":500,"fee":5,"netAmount":495,"status":"Processing","pixKey":"fail@umavez.test","reference":null,"endToEndId":null,"createdAt":"2026-12-31T19:20:55.172419Z","updatedAt":"2026-12-31T19:20:55.172419Z"},"shown":[["01a2cd8c-5608-72d7-ac8e-e989a85ff167","undecided"]]}', '2027-01-01 19:20:55.172419+00');
INSERT INTO umavez.idempotency_keys VALUES ('01a2cd8c-527f-721a-b18a-0b699b476e42', 'pix/#', 'stored-pix', '\x7f7ac34977be70e3b779da6323f084e8c2d9a7f4962d7fed7a387fd9b9c222a3', '{"amount":700,"coverFee":false,"description":null,"payer":{"document":"12345678909","email":null,"name":"Cliente Teste"},"split":[{"percentage":1000,"recipient":"loja@example.com"}]}', 'completed', '208c9d34-5b8a-48b1-9bbc-ec0be4c4e6aa', '2026-12-31 19:21:25.172419+00', '01a2cd8c-5671-73c7-81f7-d21f47989b4b', '01a2cd8c-566b-76c7-a087-1ee12526249e', NULL, NULL, NULL);
INSERT INTO umavez.idempotency_keys VALUES ('01a2cd8c-527f-721a-b18a-0b699b476e42', 'pix/#', 'stored-abandoned', '\x67612392c403749c63c9d1adde2c49e6044350e6768e8c1cc06c97dad6db3ecf', '{"amount":200,"coverFee":false,"description":null,"destination":{"type":"pix_key","value":"loja@example.com"},"pixKeyType":"email"}', 'in_flight', 'f168473f-7d9b-4f2d-a988-7173afd81001', '2026-12-31 19:21:25.172419+00', '01a2cd8c-56e8-73c9-aa6b-9c995216fa1d', '01a2cd8c-56e3-734f-b599-4db48fb7636d', '{"profile":"pix","route":"create_transfer","command":{"pay_out":{"kind":"pix_transfer","order":{"reference":"stored-abandoned"},"amount":200,"cover_fee":false,"destination":{"pix_key":{"kind":"email","value":"loja@example.com"}}}},"request_id":"01a2cd8c-56e3-734f-b599-4db48fb7636d","at":"2026-12-31T19:20:55.172419Z"}', NULL, NULL);
INSERT INTO umavez.jobs VALUES ('01a2cd8c-5342-7782-ac1c-ab73bf5d0314', '01a2cd8c-527f-721a-b18a-0b699b476e42', '"deadline"', NULL, '2027-01-03 19:20:55.172419+00', NULL, NULL, NULL);
INSERT INTO umavez.jobs VALUES ('01a2cd8c-5598-7052-89c3-5da939d4dfcf', '01a2cd8c-527f-721a-b18a-0b699b476e42', '"deadline"', NULL, '2026-12-31 19:20:56.172419+00', NULL, NULL, NULL);
INSERT INTO umavez.jobs VALUES ('01a2cd8c-5608-72d7-ac8e-e989a85ff167', '01a2cd8c-527f-721a-b18a-0b699b476e42', '"deadline"', NULL, '2026-12-31 19:20:56.172419+00', NULL, NULL, NULL);
INSERT INTO umavez.jobs VALUES ('01a2cd8c-5671-73c7-81f7-d21f47989b4b', '01a2cd8c-527f-721a-b18a-0b699b476e42', '"deadline"', NULL, '2027-01-01 19:20:55.172419+00', NULL, NULL, NULL);
INSERT INTO umavez.jobs VALUES ('01a2cd8c-56e8-73c9-aa6b-9c995216fa1d', '01a2cd8c-527f-721a-b18a-0b699b476e42', '{"resume":{"space":"pix/#","key":"stored-abandoned"}}', NULL, '2026-12-31 19:21:25.172419+00', NULL, NULL, NULL);
INSERT INTO umavez.journal VALUES ('01a2cd8c-527f-721a-b18a-0b699b476e42', '01a2cd8c-52e3-71de-b5f4-d03ec0c74983', '00000000-0000-4000-8000-000000000001', 201, '01a2cd8c-52fd-72b3-9bad-ca062f459459', '{"id":"01a2cd8c-52e3-71de-b5f4-d03ec0c74983","at":"2026-12-31T19:20:55.172419Z","received_at":"2026-12-31T19:20:55.267914322Z","answered_at":"2026-12-31T19:20:55.362268538Z","profile":"charges","method":"POST","path":"/v1/charges","query":null,"route":"/v1/charges","moves_money":true,"takes_key":true,"key":"00000000-0000-4000-8000-000000000001","key_space":"charges/create_charge","fingerprint":"fe1b97cc4f6c3dca0b7fbc2be77183606041a9b73d94bed3e9f5d11a17ab4b0f","decision":"executed","rule":"CH-1","explanation":"The key was free, so the request ran (CH-1).","differences":[],"ignored_fields":[],"first_request_id":null,"status":201,"error_code":null,"retry_after_seconds":null,"delivered":true,"faults":[],"operation_id":"01a2cd8c-52fd-72b3-9bad-ca062f459459","purchase":{"kind":"charge","amount_cents":300,"identity":null,"party":"12345678909","description":null,"target_id":null},"shown":[["01a2cd8c-52fd-72b3-9bad-ca062f459459","payable"],["01a2cd8c-5342-7782-ac1c-ab73bf5d0314","payable"]]}', '{"request_headers":[["Content-Type","application/json"],["Idempotency-Key","00000000-0000-4000-8000-000000000001"],["User-Agent","curl/7.88.1"]],"request":{"amount":300,"customer":{"document":"12345678909","name":"Cliente Teste"},"payments":[{"amount":300,"method":"boleto"}]},"request_bytes":132,"response":{"uuid":"01a2cd8c-52fd-72b3-9bad-ca062f459459","status":"pending","amount":300,"paid_amount":0,"refunded_amount":0,"reference":null,"description":null,"customer":{"name":"Cliente Teste","document":"12345678909","email":null},"transactions":[{"uuid":"01a2cd8c-5342-7782-ac1c-ab73bf5d0314","charge_uuid":"01a2cd8c-52fd-72b3-9bad-ca062f459459","method":"boleto","status":"pending","amount":300,"fee":3,"refunded_amount":0,"installments":1,"boleto":{"line":"99996667882952629303954818916048416800000000300","barcode":"99994168000000003006667829526293035481891604","due_date":"2027-01-03"},"created_at":"2026-12-31T19:20:55.172419Z","updated_at":"2026-12-31T19:20:55.172419Z"}],"created_at":"2026-12-31T19:20:55.172419Z","updated_at":"2026-12-31T19:20:55.172419Z"},"response_bytes":759}');
INSERT INTO umavez.journal VALUES ('01a2cd8c-527f-721a-b18a-0b699b476e42', '01a2cd8c-53cf-7777-a936-9da386d10598', 'stored-card', 201, '01a2cd8c-53f7-7342-9367-ba54f48673be', '{"id":"01a2cd8c-53cf-7777-a936-9da386d10598","at":"2026-12-31T19:20:55.172419Z","received_at":"2026-12-31T19:20:55.503206275Z","answered_at":"2026-12-31T19:20:55.561823851Z","profile":"intents","method":"POST","path":"/api/v1/card-tokens","query":null,"route":"/api/v1/card-tokens","moves_money":false,"takes_key":true,"key":"stored-card","key_space":"intents/create_card_token","fingerprint":"178de87bef495f3daa6ba82a283b5bb899a2eccd3400a98778fa5454cd12d1da","decision":"executed","rule":"IN-8","explanation":"The key was free, so the request ran (IN-8).","differences":[],"ignored_fields":[],"first_request_id":null,"status":201,"error_code":null,"retry_after_seconds":null,"delivered":true,"faults":[],"operation_id":"01a2cd8c-53f7-7342-9367-ba54f48673be","purchase":null,"shown":[]}', '{"request_headers":[["Content-Type","application/json"],["Idempotency-Key","stored-card"],["User-Agent","curl/7.88.1"]],"request":{"cvv":"[not kept]","expMonth":12,"expYear":2099,"holderName":"CLIENTE TESTE","number":"[card ending 4242]"},"request_bytes":108,"response":{"id":"01a2cd8c-53f7-7342-9367-ba54f48673be","brand":"visa","last4":"4242","expMonth":12,"expYear":2099,"createdAt":"2026-12-31T19:20:55.172419Z"},"response_bytes":146}');
INSERT INTO umavez.journal VALUES ('01a2cd8c-527f-721a-b18a-0b699b476e42', '01a2cd8c-549c-73a8-ae91-2e9bde84ba01', NULL, 201, '01a2cd8c-54a0-75c6-9753-cddbf4303b2e', '{"id":"01a2cd8c-549c-73a8-ae91-2e9bde84ba01","at":"2026-12-31T19:20:55.172419Z","received_at":"2026-12-31T19:20:55.708536938Z","answered_at":"2026-12-31T19:20:55.712236996Z","profile":"intents","method":"POST","path":"/api/v1/three-ds-sessions","query":null,"route":"/api/v1/three-ds-sessions","moves_money":false,"takes_key":false,"key":null,"key_space":null,"fingerprint":null,"decision":"executed_without_key","rule":"IN-11","explanation":"It ran with no key, so a repeat runs again (IN-11).","differences":[],"ignored_fields":[],"first_request_id":null,"status":201,"error_code":null,"retry_after_seconds":null,"delivered":true,"faults":[],"operation_id":"01a2cd8c-54a0-75c6-9753-cddbf4303b2e","purchase":null,"shown":[]}', '{"request_headers":[["Content-Type","application/json"],["User-Agent","curl/7.88.1"]],"request":{"amount":1000,"cardToken":"01a2cd8c-53f7-7342-9367-ba54f48673be"},"request_bytes":69,"response":{"id":"01a2cd8c-54a0-75c6-9753-cddbf4303b2e"},"response_bytes":45}');
INSERT INTO umavez.journal VALUES ('01a2cd8c-527f-721a-b18a-0b699b476e42', '01a2cd8c-54ff-7765-9e3e-fde49f9efe37', 'stored-intent', 201, '01a2cd8c-5500-72ad-a11c-858118a3c48d', '{"id":"01a2cd8c-54ff-7765-9e3e-fde49f9efe37","at":"2026-12-31T19:20:55.172419Z","received_at":"2026-12-31T19:20:55.807219230Z","answered_at":"2026-12-31T19:20:55.847799133Z","profile":"intents","method":"POST","path":"/api/v1/paymentintents","query":null,"route":"/api/v1/paymentintents","moves_money":true,"takes_key":true,"key":"stored-intent","key_space":"intents/create_payment_intent","fingerprint":"3ecd12fba30fa990d89a51887c29a82491c0c926b4d93de68bcb9c58ce8e550e","decision":"executed","rule":"IN-1","explanation":"The key was free, so the request ran (IN-1).","differences":[],"ignored_fields":[],"first_request_id":null,"status":201,"error_code":null,"retry_after_seconds":null,"delivered":true,"faults":[],"operation_id":"01a2cd8c-5500-72ad-a11c-858118a3c48d","purchase":{"kind":"payment_intent","amount_cents":1000,"identity":null,"party":"12345678909","description":null,"target_id":null},"shown":[["01a2cd8c-5500-72ad-a11c-858118a3c48d","paid"]]}', '{"request_headers":[["Content-Type","application/json"],["Idempotency-Key","stored-intent"],["User-Agent","curl/7.88.1"]],"request":{"amount":1000,"cardToken":"01a2cd8c-53f7-7342-9367-ba54f48673be","customer":{"document":"12345678909","name":"Cliente Teste"},"paymentMethod":"CreditCard"},"request_bytes":166,"response":{"id":"01a2cd8c-5500-72ad-a11c-858118a3c48d","status":"Succeeded","amount":1000,"fee":10,"refundedAmount":0,"paymentMethod":"CreditCard","installments":1,"reference":null,"description":null,"customer":{"name":"Cliente Teste","document":"12345678909","email":null},"card":{"brand":"visa","last4":"4242"},"createdAt":"2026-12-31T19:20:55.172419Z","updatedAt":"2026-12-31T19:20:55.172419Z"},"response_bytes":387}');
INSERT INTO umavez.journal VALUES ('01a2cd8c-527f-721a-b18a-0b699b476e42', '01a2cd8c-5595-722b-b42f-28e5f6299b46', NULL, 201, '01a2cd8c-5598-7052-89c3-5da939d4dfcf', '{"id":"01a2cd8c-5595-722b-b42f-28e5f6299b46","at":"2026-12-31T19:20:55.172419Z","received_at":"2026-12-31T19:20:55.957243395Z","answered_at":"2026-12-31T19:20:55.977087295Z","profile":"intents","method":"POST","path":"/api/v1/paymentintents/01a2cd8c-5500-72ad-a11c-858118a3c48d/refund-requests","query":null,"route":"/api/v1/paymentintents/{id}/refund-requests","moves_money":true,"takes_key":true,"key":null,"key_space":null,"fingerprint":null,"decision":"executed_without_key","rule":"IN-9","explanation":"It ran with no key, so a repeat runs again (IN-9).","differences":[],"ignored_fields":[],"first_request_id":null,"status":201,"error_code":null,"retry_after_seconds":null,"delivered":true,"faults":[],"operation_id":"01a2cd8c-5598-7052-89c3-5da939d4dfcf","purchase":{"kind":"refund","amount_cents":400,"identity":null,"party":null,"description":null,"target_id":"01a2cd8c-5500-72ad-a11c-858118a3c48d"},"shown":[["01a2cd8c-5598-7052-89c3-5da939d4dfcf","undecided"]]}', '{"request_headers":[["Content-Type","application/json"],["User-Agent","curl/7.88.1"]],"request":{"amount":400},"request_bytes":15,"response":{"id":"01a2cd8c-5598-7052-89c3-5da939d4dfcf","paymentIntentId":"01a2cd8c-5500-72ad-a11c-858118a3c48d","amount":400,"status":"Processing","reason":null,"createdAt":"2026-12-31T19:20:55.172419Z","updatedAt":"2026-12-31T19:20:55.172419Z"},"response_bytes":235}');
INSERT INTO umavez.journal VALUES ('01a2cd8c-527f-721a-b18a-0b699b476e42', '01a2cd8c-5608-72d7-ac8e-e988dda4a4f7', 'stored-withdrawal', 201, '01a2cd8c-5608-72d7-ac8e-e989a85ff167', '{"id":"01a2cd8c-5608-72d7-ac8e-e988dda4a4f7","at":"2026-12-31T19:20:55.172419Z","received_at":"2026-12-31T19:20:56.072215493Z","answered_at":"2026-12-31T19:20:56.086753073Z","profile":"intents","method":"POST","path":"/api/v1/withdrawals","query":null,"route":"/api/v1/withdrawals","moves_money":true,"takes_key":true,"key":"stored-withdrawal","key_space":"intents/create_withdrawal","fingerprint":"19eb3828947621fb9c873f2c4bedfe5fd78c0f4b1ea5c708a87522ac73fbdcc4","decision":"executed","rule":"IN-10","explanation":"The key was free, so the request ran (IN-10).","differences":[],"ignored_fields":[],"first_request_id":null,"status":201,"error_code":null,"retry_after_seconds":null,"delivered":true,"faults":[],"operation_id":"01a2cd8c-5608-72d7-ac8e-e989a85ff167","purchase":{"kind":"withdrawal","amount_cents":500,"identity":null,"party":"fail@umavez.test","description":null,"target_id":null},"shown":[["01a2cd8c-5608-72d7-ac8e-e989a85ff167","undecided"]]}', '{"request_headers":[["Content-Type","application/json"],["Idempotency-Key","stored-withdrawal"],["User-Agent","curl/7.88.1"]],"request":{"amount":500,"pixKey":"fail@umavez.test"},"request_bytes":45,"response":{"id":"01a2cd8c-5608-72d7-ac8e-e989a85ff167","amount":500,"fee":5,"netAmount":495,"status":"Processing","pixKey":"fail@umavez.test","reference":null,"endToEndId":null,"createdAt":"2026-12-31T19:20:55.172419Z","updatedAt":"2026-12-31T19:20:55.172419Z"},"response_bytes":251}');
INSERT INTO umavez.journal VALUES ('01a2cd8c-527f-721a-b18a-0b699b476e42', '01a2cd8c-566b-76c7-a087-1ee12526249e', 'stored-pix', 201, '01a2cd8c-5671-73c7-81f7-d21f47989b4b', '{"id":"01a2cd8c-566b-76c7-a087-1ee12526249e","at":"2026-12-31T19:20:55.172419Z","received_at":"2026-12-31T19:20:56.171805387Z","answered_at":"2026-12-31T19:20:56.192697162Z","profile":"pix","method":"POST","path":"/pix/v1/transactions","query":null,"route":"/pix/v1/transactions","moves_money":true,"takes_key":true,"key":"stored-pix","key_space":"pix/#","fingerprint":"7f7ac34977be70e3b779da6323f084e8c2d9a7f4962d7fed7a387fd9b9c222a3","decision":"executed","rule":"PX-1","explanation":"The key was free, so the request ran (PX-1).","differences":[],"ignored_fields":[],"first_request_id":null,"status":201,"error_code":null,"retry_after_seconds":null,"delivered":true,"faults":[],"operation_id":"01a2cd8c-5671-73c7-81f7-d21f47989b4b","purchase":{"kind":"pix_charge","amount_cents":700,"identity":"stored-pix","party":"12345678909","description":null,"target_id":null},"shown":[["01a2cd8c-5671-73c7-81f7-d21f47989b4b","payable"]]}', '{"request_headers":[["Content-Type","application/json"],["Idempotency-Key","stored-pix"],["User-Agent","curl/7.88.1"]],"request":{"amount":7,"payer":{"document":"12345678909","name":"Cliente Teste"},"split":[{"percentage":10,"recipient":"loja@example.com"}]},"request_bytes":140,"response":{"success":true,"data":{"id":"01a2cd8c-5671-73c7-81f7-d21f47989b4b","externalId":"stored-pix","status":"pending","direction":"in","type":"payment","amount":7.00,"fee":0.07,"netAmount":6.93,"coverFee":false,"environment":"test","expired":false,"processingState":null,"description":null,"payer":{"name":"Cliente Teste","document":"12345678909","email":null},"destination":null,"pix":{"copyPaste":"00020101021226760014br.gov.bcb.pix2554pix.umavez.invalid/qr/01a2cd8c567173c781f7d21f47989b4b52040000530398654047.005802BR5914Umavez Sandbox6009Sao Paulo62070503***6304EB3E","qrCodeBase64":"iVBORw0KGgoAAAANSUhEUgAAAegAAAHoAQAAAACqK0GhAAALzklEQVR4Ae3UgbZUN5JEUf7/p5l9Qqp6sJgZMG6D3b7uVCoyMlJXL1T0p89/5r9n+mfce1x7XPtxB55fy4979aF8XPvw4sfR49qPe/Wh/O2ufTr/ff78yf8+f3IfwCa7JYCDU60OEKX/siZBaQCG5HXj4IZWB4jQyk6OqEIacwVEWXu1hJGJBghB7WeasaxgCMAhmS1AzrSCZx9ia33LFL5ag6sVo1FO2Ym4s2sAjbxQKjKUvBN0CqUxvMDTHVb+OAKrpy5vaRfPNPPyJTO4ZFOxEijnlZ1NobV0lMbwAn/mTp5EHx0cgsllVcAJxP0GzBfB1Fg9qmlvB24Iq53yLUlwuWeaP5zKhyH4N7jm01+8jrdZJYE9nVslGTysjBmf5l0OvFKdJJQvqAXKuFr9Ft5/PPrVPHAfpMQOHlbGPdPzjg3z45VeVnHoBbVAGUdeNmpDAYK5yoVKfDxJ6D8w7QgfWd7xO1a5H/s+7GY6olaM1QUrCZ9pBs0LZvywa9fA5hpvfTgcitEVHUseOnAoGJhuLwIZHL830RXVz/TLgdyYKRzjFyj/Atc8iPB13/1+JhXuTCrDheKZ/n8cyKO9JqN+s2s+f+Lcabd6/9b6E/zktPy/xZG9M9EbHw1ZpHVOeab/hq71KK37dr2U1dNZ7qsHyHCaXrP9/lJt9cb06lsNWCb0ABlO80wfF+ZIsMXv7MkoC9QFZHgCrrYz2zb+QNUkTmjAUuoDMjzBV9MNegW98umnffExVtRZK17ppfIBVHFFDhMRrUOWVeOXnuljQw8yc5SCR4uos5Tjl/6ca/00fM+DOazTvfyOr7zsgRovQNBXm2tPVutgzXsOfpJN3mItLBX6TJzWwfhJcK6WxMKcAiBI6YgVL11cGntXiZ7kmWYFU9jGlzLbBF+uPzhIvmybbmqGFnpHIesK/eFz8PJl23Sf6Rzg0fGOK4IvGA2BL1+2TXcMLPRpT1YKfQyJwJcv26Y7Bhb6tCdXanlI9TIGcQT7dUScTuWe8ySnAsTrVjV1ix3XKH6U4aR4Q8u6wXWpcBiaTrHwC2mVjgAJZdo/M23WaTv7X/Tt+ebv9RgzgAWjmMkKUc/K4vW+wpNinmn+MOuf4Nqe2XXbe7ftS+d9PWeVRdTfNHoJgT5wfyrYHklZ+5nmAi9EwFpw6bX/as/36R4KsHkgwGXccMDunzGizorhknUkBMAzfXzwc+fVzCl50JwBa7TZMcUvd81H3U0+cbFiV3exGLcKWb33ad57J0OcSBtR7yr3xzaP1y7rkt+sPy7m4NBLiWk2ym4Tkz/TsyE7eASHfsA1YnGEHA14KHGOGLVn7jxLKK/b1IZpsEYG2pVaTiBFwmMizsJ3RMP6mk2R3SCKo9LFKeBi66Zn+idcy3aOzkLjduYKHD9nfJ4rBSRoNiUJhAiYGrKn3WkRarjT2p5pXjFhXszfCgDNIzTzLsU9dYGobxXxY7TsGYz+oWmjnX++BxkqVx+4g5SOfmtxPiO/GZ+cJpWl+0zzZCbMDGYVOD69mFMR8fEXudbj9jVXcJ8+vQp976WBKd/brVWTHnbP4lXQ0mGa+HJhDZ02kP5fPs2LXPjFnmc6/33cI5VP8Xoqz4R8VXqD7qkhP9P/ONfOG3o4z+dp/dwAryq8qVirP+suDYoatmd6DvxjXLsX3Rt67fa27Xtff86eduyr8NCHJIFTW5Pc5EcCER0FPB2indj2fJufrGDK/Glnl+Aef06LRqNSbfvTrjngHZ3nWJ+P8llILqxxvk9FJEd8sWI0zEQ2UFVpKKqLt9BpR71TjEZy3DN93p0VOdZiTh7FfKwYjR92bfqew5DoXLPQ4XzU2TP/xW3/SJtoBDX82nHPNBdzmDHiFPw5IHdCdZh1eCD+rhe3/SNtgvKPTzujo9s86jaH7IlP7bbYsK1PtJB9krJGjCVIcM80f/gguHRsKWPVy7/N8z7cJdynrcsMVtTbC0rhy9GIij12YCPI/YVJ4W01n+l84og4fly77hY9WPOvds1juI1/kT60DwdfzG6hqNFT1jucCrk88pnmwHXiOKT+yp7Vuc03D3u1Cv5W3I1MKHS+kMXtuK/pqob75PYAnck+dajDYakdjIQ/ff60TOZs+pur6Y4IKHRph/Cqqw050Mgrg0iVLBpB2VY0DDzTe5EPJ1ik+Ktc83SM3zfsPg3GeZU2RA/S6gbK9W9yr/fQGzT2TOdY62/nmkv1Qp7OIyrOkwJKlxV7SS9495T1mtI9jXLFM80e5uWVLVvANuv3u9YlerddsrQruSgMuuoCpDrveUfOVqbQNEO1sd4cQ64l8Kcc2EjprPopp0A5Z4fE6X1RPtPsucEZhjGHKbPrD3l+vHVA08bfcU531mFq08Yi2rZ8/PXls9MVawKXDD3TxxT5t7jmKYo+3/KyvcjdQM1+BnqFR9aSL6dbaMUNnmSSxF90WzZ1oa9InkYV3HLyqH4WCMOygrxQUMidgmgUEWoFowzYHFRW6BXmKOR/+3TO5EH2tqo50zafYLTyVrYvXMOrjobsAC7DhLqC8UJ5M0QhT/18my3sYkZescUmxt7KxuWcGqIO2xZX3KZtE//ntEFHCU8wke+KKmvdDn3hDhw+af1BM0VLbZPXfaYzl2/blubL8cfTCHYJTHndv8y1faHkCy7VN3v2LvHBQsg4l1m8kz9A97QiOwbx3py5Um9H2FE+I2tU2mp9Rr7HcPdMqG4dgqKZZ/r6khl5s1L6rmvHzHwM2dsMdkiu9qDvhU+Bt8kTGbgCpGK53V1uoyrtmW/QOlfTuqLNmYlHQbK2OnxmUYpnOjdmzB91zdD1dA+ylKMdyNzboxo5Fl3BdGUDddstTL02smd6ZswNdlT8fte6gZfqh7K12tVw4lVpxdl6RFCjwka1v+iWvb4V29+YvLaRtkrQ2JWnG6yLThBnvSptI/Vrghq4czpqHQRa9XybA5l0/OFLpkTkj318mlmcechqfTHCiGi23tiTYqOpgrbxYSCx41UiWQQeNxQbbSxoWzMMJKFUiWQReNxQbLSxoG3NMJCEUiWSReBxQ7HRxoK2NcNAEkqVSBaBxw3FRhsL2tYMA0koVSJZBB43FBttLGhbMwwkoVSJZBF43FBstLGgbc0wkIRSJZJF4HEQ8Z4ZrHdxkARJVTTaT4BcTwu5roED0S8cJFkfNpfEEc90tmQEqwbZA2YPtxQjlQUd8nimhm/3NbGWItrsNMye8NCOmCjFR5uggkTfoG4qSI3Vh+VUNv3V4Biq4FXqPtPXi+yZO/zhy9/AtV3E7QTooVwRXrhelx0zPDaKtOtba8ajnukZcW04hvj3Fmkxi4llHYHKSku8ZSQrEwxPFoU5w+grR92PvVS3PI2r0mvQS7WdtQMTX7YNJxq6i3SEvW+2nRWLuQf7GBon7mQnH44sYL0jGfp3T+8+/+1/N5MLT8T1YsYrX/sMUNs9WqzFGnVsw6DNy+rQVIbaLbCWTW/5mWYXr9nCEpErnBpqt1DaHAbGMw2UN/vz007o1Fbnbu9I/A5tR8IisGsAGucCy82eazY8JIm6qDPlCGGyRp0Ln2kWzZlS5liov8K1HetgO9vvd24dYXld3cspvNJ5LD0XXD4CTcRVjk+oN2wneKbzhy/sEAqm/GrXfLIb3I97kh7okApRvR/DJHXeJPrMrtXNK7FmiAoo3hIIzY7Yn7uS4JlmAmNklhRQdlkCofmfci3nZ7gU9oFzuiywix7Sh0Vk1YRN1HcbsGtqJaIStY7u0GSaMPHNSdCIZ5pVXMmNXOHHKo5lJcykm+unG5MwEZWo5aDIqhqWuVc+zdvDqztKe6fByBuRVpWtGWpHhxB4tYnqZ5oRC85kCHegZS79atc8h/Br6CpQm9u5SVybm8WDeoVFsTu/GpooVWyDp0rZH6Rhw4k4RxLGWkdeXiuQrI69MqhXWJHPdL5cF2w86QkY1cbeof/F82l/Js34nxnczDM9G75K3y8e177v0beKx7VvPfk+87j2fY++VTyufevJ95nHte979K3ifwDHLoRiH7HpowAAAABJRU5ErkJggg=="},"split":[{"recipient":"loja@example.com","amount":0.69,"percentage":10.00}],"endToEndId":null,"expiresAt":"2027-01-01T19:20:55.172419Z","createdAt":"2026-12-31T19:20:55.172419Z","updatedAt":"2026-12-31T19:20:55.172419Z"},"idempotent":false},"response_bytes":4935}');
INSERT INTO umavez.journal VALUES ('01a2cd8c-527f-721a-b18a-0b699b476e42', '01a2cd8c-56e3-734f-b599-4db48fb7636d', 'stored-abandoned', NULL, '01a2cd8c-56e8-73c9-aa6b-9c995216fa1d', '{"id":"01a2cd8c-56e3-734f-b599-4db48fb7636d","at":"2026-12-31T19:20:55.172419Z","received_at":"2026-12-31T19:20:56.291499610Z","answered_at":"2026-12-31T19:20:56.318113234Z","profile":"pix","method":"POST","path":"/pix/v1/transfers","query":null,"route":"/pix/v1/transfers","moves_money":true,"takes_key":true,"key":"stored-abandoned","key_space":"pix/#","fingerprint":"67612392c403749c63c9d1adde2c49e6044350e6768e8c1cc06c97dad6db3ecf","decision":"refused","rule":"ALL-5","explanation":"A fault crashed it, so any key stays in flight until its lease ends (ALL-5).","differences":[],"ignored_fields":[],"first_request_id":null,"status":null,"error_code":null,"retry_after_seconds":null,"delivered":false,"faults":["crash"],"operation_id":"01a2cd8c-56e8-73c9-aa6b-9c995216fa1d","purchase":{"kind":"pix_transfer","amount_cents":200,"identity":"stored-abandoned","party":"loja@example.com","description":null,"target_id":null},"shown":[]}', '{"request_headers":[["Content-Type","application/json"],["Idempotency-Key","stored-abandoned"],["User-Agent","curl/7.88.1"]],"request":{"amount":2,"destination":{"type":"pix_key","value":"loja@example.com"}},"request_bytes":78,"response":null,"response_bytes":0}');
INSERT INTO umavez.ledger_entries VALUES ('01a2cd8c-51b4-7544-95f6-71bd6da18ead', '01a2cd8c-51d0-77d1-933b-a8f9032da16c', 'adjustments', NULL, -1000000, '2026-12-31 19:20:54.984667+00');
INSERT INTO umavez.ledger_entries VALUES ('01a2cd8c-51b4-7544-95f6-71bd6da18ead', '01a2cd8c-51d0-77d1-933b-a8f9032da16c', 'merchant', NULL, 1000000, '2026-12-31 19:20:54.984667+00');
INSERT INTO umavez.ledger_entries VALUES ('01a2cd8c-527f-721a-b18a-0b699b476e42', '01a2cd8c-5288-77ab-961e-a365e6d31dba', 'adjustments', NULL, -1000000, '2026-12-31 19:20:55.172419+00');
INSERT INTO umavez.ledger_entries VALUES ('01a2cd8c-527f-721a-b18a-0b699b476e42', '01a2cd8c-5288-77ab-961e-a365e6d31dba', 'merchant', NULL, 1000000, '2026-12-31 19:20:55.172419+00');
INSERT INTO umavez.ledger_entries VALUES ('01a2cd8c-527f-721a-b18a-0b699b476e42', '01a2cd8c-5527-721f-8e41-e8a55af17ce8', 'clearing', '01a2cd8c-5500-72ad-a11c-858118a3c48d', -1000, '2026-12-31 19:20:55.172419+00');
INSERT INTO umavez.ledger_entries VALUES ('01a2cd8c-527f-721a-b18a-0b699b476e42', '01a2cd8c-5527-721f-8e41-e8a55af17ce8', 'merchant', '01a2cd8c-5500-72ad-a11c-858118a3c48d', 990, '2026-12-31 19:20:55.172419+00');
INSERT INTO umavez.ledger_entries VALUES ('01a2cd8c-527f-721a-b18a-0b699b476e42', '01a2cd8c-5527-721f-8e41-e8a55af17ce8', 'fees', '01a2cd8c-5500-72ad-a11c-858118a3c48d', 10, '2026-12-31 19:20:55.172419+00');
INSERT INTO umavez.ledger_entries VALUES ('01a2cd8c-527f-721a-b18a-0b699b476e42', '01a2cd8c-55a9-74ed-847e-ae15988c7b54', 'merchant', '01a2cd8c-5598-7052-89c3-5da939d4dfcf', -400, '2026-12-31 19:20:55.172419+00');
INSERT INTO umavez.ledger_entries VALUES ('01a2cd8c-527f-721a-b18a-0b699b476e42', '01a2cd8c-55a9-74ed-847e-ae15988c7b54', 'held', '01a2cd8c-5598-7052-89c3-5da939d4dfcf', 400, '2026-12-31 19:20:55.172419+00');
INSERT INTO umavez.ledger_entries VALUES ('01a2cd8c-527f-721a-b18a-0b699b476e42', '01a2cd8c-5616-7215-9d6c-567e196bd0ef', 'merchant', '01a2cd8c-5608-72d7-ac8e-e989a85ff167', -500, '2026-12-31 19:20:55.172419+00');
INSERT INTO umavez.ledger_entries VALUES ('01a2cd8c-527f-721a-b18a-0b699b476e42', '01a2cd8c-5616-7215-9d6c-567e196bd0ef', 'held', '01a2cd8c-5608-72d7-ac8e-e989a85ff167', 500, '2026-12-31 19:20:55.172419+00');
INSERT INTO umavez.resources VALUES ('01a2cd8c-5342-7782-ac1c-ab73bf5d0314', '01a2cd8c-527f-721a-b18a-0b699b476e42', 'charges', 'transaction', 'pending', '01a2cd8c-52fd-72b3-9bad-ca062f459459', '01a2cd8c-52fd-72b3-9bad-ca062f459459', NULL, '99996667882952629303954818916048416800000000300', 300, NULL, 0, '{"transaction":{"head":{"id":"01a2cd8c-5342-7782-ac1c-ab73bf5d0314","kind":"transaction","profile":"charges","parent_id":"01a2cd8c-52fd-72b3-9bad-ca062f459459","root_id":"01a2cd8c-52fd-72b3-9bad-ca062f459459","request_id":"01a2cd8c-52e3-71de-b5f4-d03ec0c74983","order":{"customer":{"name":"Cliente Teste","document":"12345678909","email":null}},"created_at":"2026-12-31T19:20:55.172419Z"},"terms":{"method":"boleto","amount":300,"installments":1,"capture":true,"cover_fee":false,"split":[],"pix_lifetime_seconds":86400,"return_url":null},"price":{"amount":300,"fee_cents":3,"cover_fee":false},"shares":[],"status":"pending","payer_secret":"986eddba-c892-492f-8dac-2cb9ef04de1b","card":null,"processor_key":"01a2cd8c-52fd-72b3-9bad-ca062f459459/0","decline":null,"br_code":null,"boleto":{"line":"99996667882952629303954818916048416800000000300","barcode":"99994168000000003006667829526293035481891604","due_date":"2027-01-03"},"expires_at":"2027-01-03T19:20:55.172419Z","paid_at":null,"refunded_cents":0,"refunding_cents":0,"due_at":"2027-01-03T19:20:55.172419Z","updated_at":"2026-12-31T19:20:55.172419Z"}}');
INSERT INTO umavez.resources VALUES ('01a2cd8c-52fd-72b3-9bad-ca062f459459', '01a2cd8c-527f-721a-b18a-0b699b476e42', 'charges', 'charge', 'pending', '01a2cd8c-52fd-72b3-9bad-ca062f459459', NULL, NULL, NULL, 300, 300, NULL, '{"charge":{"head":{"id":"01a2cd8c-52fd-72b3-9bad-ca062f459459","kind":"charge","profile":"charges","parent_id":null,"root_id":"01a2cd8c-52fd-72b3-9bad-ca062f459459","request_id":"01a2cd8c-52e3-71de-b5f4-d03ec0c74983","order":{"customer":{"name":"Cliente Teste","document":"12345678909","email":null}},"created_at":"2026-12-31T19:20:55.172419Z"},"amount":300,"canceled_at":null}}');
INSERT INTO umavez.resources VALUES ('01a2cd8c-53f7-7342-9367-ba54f48673be', '01a2cd8c-527f-721a-b18a-0b699b476e42', 'intents', 'card_token', '', '01a2cd8c-53f7-7342-9367-ba54f48673be', NULL, NULL, NULL, NULL, NULL, NULL, '{"card_token":{"head":{"id":"01a2cd8c-53f7-7342-9367-ba54f48673be","kind":"card_token","profile":"intents","parent_id":null,"root_id":"01a2cd8c-53f7-7342-9367-ba54f48673be","request_id":"01a2cd8c-53cf-7777-a936-9da386d10598","order":{},"created_at":"2026-12-31T19:20:55.172419Z"},"card":{"processor_reference":"sim_approved","brand":"visa","last4":"4242","expiry":{"year":2099,"month":12}}}}');
INSERT INTO umavez.resources VALUES ('01a2cd8c-54a0-75c6-9753-cddbf4303b2e', '01a2cd8c-527f-721a-b18a-0b699b476e42', 'intents', 'three_ds_session', '', '01a2cd8c-54a0-75c6-9753-cddbf4303b2e', NULL, NULL, NULL, NULL, NULL, NULL, '{"three_ds_session":{"head":{"id":"01a2cd8c-54a0-75c6-9753-cddbf4303b2e","kind":"three_ds_session","profile":"intents","parent_id":null,"root_id":"01a2cd8c-54a0-75c6-9753-cddbf4303b2e","request_id":"01a2cd8c-549c-73a8-ae91-2e9bde84ba01","order":{},"created_at":"2026-12-31T19:20:55.172419Z"},"card_token_id":"01a2cd8c-53f7-7342-9367-ba54f48673be","amount":1000,"used":false}}');
INSERT INTO umavez.resources VALUES ('01a2cd8c-5500-72ad-a11c-858118a3c48d', '01a2cd8c-527f-721a-b18a-0b699b476e42', 'intents', 'payment_intent', 'paid', '01a2cd8c-5500-72ad-a11c-858118a3c48d', NULL, NULL, NULL, 1000, NULL, 400, '{"transaction":{"head":{"id":"01a2cd8c-5500-72ad-a11c-858118a3c48d","kind":"payment_intent","profile":"intents","parent_id":null,"root_id":"01a2cd8c-5500-72ad-a11c-858118a3c48d","request_id":"01a2cd8c-54ff-7765-9e3e-fde49f9efe37","order":{"customer":{"name":"Cliente Teste","document":"12345678909","email":null}},"created_at":"2026-12-31T19:20:55.172419Z"},"terms":{"method":"credit_card","amount":1000,"installments":1,"capture":true,"cover_fee":false,"split":[],"pix_lifetime_seconds":86400,"return_url":null},"price":{"amount":1000,"fee_cents":10,"cover_fee":false},"shares":[],"status":"paid","payer_secret":"7a1ab47c-0e00-4cd2-9516-cc5ea5609c07","card":{"processor_reference":"sim_approved","brand":"visa","last4":"4242","expiry":{"year":2099,"month":12}},"processor_key":"01a2cd8c-5500-72ad-a11c-858118a3c48d/0","decline":null,"br_code":null,"boleto":null,"expires_at":null,"paid_at":"2026-12-31T19:20:55.172419Z","refunded_cents":0,"refunding_cents":400,"due_at":null,"updated_at":"2026-12-31T19:20:55.172419Z"}}');
INSERT INTO umavez.resources VALUES ('01a2cd8c-5598-7052-89c3-5da939d4dfcf', '01a2cd8c-527f-721a-b18a-0b699b476e42', 'intents', 'refund', 'processing', '01a2cd8c-5500-72ad-a11c-858118a3c48d', NULL, NULL, NULL, 400, NULL, NULL, '{"payout":{"head":{"id":"01a2cd8c-5598-7052-89c3-5da939d4dfcf","kind":"refund","profile":"intents","parent_id":"01a2cd8c-5500-72ad-a11c-858118a3c48d","root_id":"01a2cd8c-5500-72ad-a11c-858118a3c48d","request_id":"01a2cd8c-5595-722b-b42f-28e5f6299b46","order":{"customer":{"name":"Cliente Teste","document":"12345678909","email":null}},"created_at":"2026-12-31T19:20:55.172419Z"},"price":{"amount":400,"fee_cents":0,"cover_fee":false},"destination":"payer","outlook":"clear","status":"processing","due_at":"2026-12-31T19:20:56.172419Z","updated_at":"2026-12-31T19:20:55.172419Z"}}');
INSERT INTO umavez.resources VALUES ('01a2cd8c-5608-72d7-ac8e-e989a85ff167', '01a2cd8c-527f-721a-b18a-0b699b476e42', 'intents', 'withdrawal', 'processing', '01a2cd8c-5608-72d7-ac8e-e989a85ff167', NULL, NULL, NULL, 500, NULL, NULL, '{"payout":{"head":{"id":"01a2cd8c-5608-72d7-ac8e-e989a85ff167","kind":"withdrawal","profile":"intents","parent_id":null,"root_id":"01a2cd8c-5608-72d7-ac8e-e989a85ff167","request_id":"01a2cd8c-5608-72d7-ac8e-e988dda4a4f7","order":{},"created_at":"2026-12-31T19:20:55.172419Z"},"price":{"amount":500,"fee_cents":5,"cover_fee":false},"destination":{"pix_key":{"kind":"email","value":"fail@umavez.test"}},"outlook":"clear","status":"processing","due_at":"2026-12-31T19:20:56.172419Z","updated_at":"2026-12-31T19:20:55.172419Z"}}');
INSERT INTO umavez.resources VALUES ('01a2cd8c-5671-73c7-81f7-d21f47989b4b', '01a2cd8c-527f-721a-b18a-0b699b476e42', 'pix', 'pix_charge', 'pending', '01a2cd8c-5671-73c7-81f7-d21f47989b4b', NULL, 'stored-pix', NULL, 700, NULL, 0, '{"transaction":{"head":{"id":"01a2cd8c-5671-73c7-81f7-d21f47989b4b","kind":"pix_charge","profile":"pix","parent_id":null,"root_id":"01a2cd8c-5671-73c7-81f7-d21f47989b4b","request_id":"01a2cd8c-566b-76c7-a087-1ee12526249e","order":{"reference":"stored-pix","customer":{"name":"Cliente Teste","document":"12345678909","email":null}},"created_at":"2026-12-31T19:20:55.172419Z"},"terms":{"method":"pix","amount":700,"installments":1,"capture":true,"cover_fee":false,"split":[{"recipient":{"kind":"email","value":"loja@example.com"},"portion":{"percentage":1000}}],"pix_lifetime_seconds":86400,"return_url":null},"price":{"amount":700,"fee_cents":7,"cover_fee":false},"shares":[{"rule":{"recipient":{"kind":"email","value":"loja@example.com"},"portion":{"percentage":1000}},"amount_cents":69}],"status":"pending","payer_secret":"0b426189-9c03-4e0d-a41d-623fbcdff675","card":null,"processor_key":"01a2cd8c-5671-73c7-81f7-d21f47989b4b/0","decline":null,"br_code":"00020101021226760014br.gov.bcb.pix2554pix.umavez.invalid/qr/01a2cd8c567173c781f7d21f47989b4b52040000530398654047.005802BR5914Umavez Sandbox6009Sao Paulo62070503***6304EB3E","boleto":null,"expires_at":"2027-01-01T19:20:55.172419Z","paid_at":null,"refunded_cents":0,"refunding_cents":0,"due_at":"2027-01-01T19:20:55.172419Z","updated_at":"2026-12-31T19:20:55.172419Z"}}');
INSERT INTO umavez.waiting_credits VALUES ('01a2cd8c-51b4-7544-95f6-71bd6da18ead', 1000000);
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
