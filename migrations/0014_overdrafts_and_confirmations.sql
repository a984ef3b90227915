-- A refund may overdraw a currency other than reais, since nothing can top such a balance up.
ALTER TABLE balances DROP CONSTRAINT balance_is_never_overdrawn,
    ADD CONSTRAINT balance_is_never_overdrawn CHECK (folded_cents >= 0 OR currency <> 'BRL');

-- A method that was detached is told apart from one that was used, which its payment may still save.
ALTER TABLE payment_methods DROP CONSTRAINT payment_methods_status_check,
    ADD CONSTRAINT payment_methods_status_check CHECK (status IN ('unused', 'attached', 'spent', 'detached'));

-- What the confirmation under this key asked of the processor. A takeover may only ask the same.
ALTER TABLE idempotency_keys ADD processor_request jsonb;
