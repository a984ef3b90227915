-- A finish leaves the claim's version of its row behind. PostgreSQL clears those from a page when a reader
-- finds it nearly full, which seldom happens while room is held back for updates.
ALTER TABLE idempotency_keys RESET (fillfactor);
