-- The baseline's tables, in a schema of their own.
DROP SCHEMA IF EXISTS baseline CASCADE;
CREATE SCHEMA baseline;
SET search_path = baseline;

CREATE TABLE request_keys (
    shop       integer,
    key        text,
    digest     text NOT NULL,
    status     integer,
    answer     jsonb,
    claimed_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (shop, key)
);

CREATE TABLE sales (
    id       uuid PRIMARY KEY,
    shop     integer NOT NULL,
    reais    numeric(14, 2) NOT NULL CHECK (reais > 0),
    currency text NOT NULL,
    state    text NOT NULL,
    sold_at  timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX sales_by_shop ON sales (shop, sold_at);

CREATE TABLE outbox (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    sale_id   uuid NOT NULL REFERENCES sales,
    name      text NOT NULL,
    body      jsonb NOT NULL,
    queued_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX outbox_by_sale ON outbox (sale_id);
