-- Each account has queues of its own, so that workers can serve accounts in turn. A job keeps only
-- its time on the account's clock, so moving that clock rewrites no job.

CREATE TYPE job_queue AS ENUM ('operations', 'webhooks');

DROP INDEX jobs_by_wake_time, jobs_by_due_time;

ALTER TABLE jobs
    ADD queue      job_queue NOT NULL DEFAULT 'operations',
    ADD taken_at   timestamptz,
    ADD failures   integer NOT NULL DEFAULT 0,
    ADD last_error text;

ALTER TABLE events ADD has_own_url boolean NOT NULL DEFAULT false;
ALTER TABLE delivery_attempts ADD url text;

COMMENT ON COLUMN jobs.receiver IS 'The operation''s own webhook URL. Null sends to the account''s, as it is at each attempt.';
COMMENT ON COLUMN jobs.wake_at IS 'On the real clock: no worker takes it sooner. It ends a lease, or the pause after a failure.';
COMMENT ON COLUMN jobs.taken_at IS 'On the real clock: when a worker last took it.';
COMMENT ON COLUMN jobs.failures IS 'How many runs in a row ended in an error. A receiver''s refusal is not one.';
COMMENT ON COLUMN events.url IS 'Where it was to go when it was made. Each attempt has its own.';
COMMENT ON COLUMN events.has_own_url IS 'Its operation named the URL, so the account''s does not apply.';
COMMENT ON COLUMN delivery_attempts.url IS 'Null if there was none to send to.';

UPDATE events SET has_own_url = true
FROM resources, json_each(document) resource
WHERE resources.id = events.operation_id AND events.url IS NOT NULL
  AND resource.value #>> '{head,order,webhook_url}' IS NOT NULL;

UPDATE delivery_attempts SET url = coalesce(events.url, accounts.webhook_url)
FROM events JOIN accounts ON accounts.id = events.account_id
WHERE (events.account_id, events.id) = (delivery_attempts.account_id, delivery_attempts.event_id);

UPDATE jobs
SET queue = CASE WHEN receiver IS NULL THEN queue ELSE 'webhooks' END,
    receiver = (SELECT url FROM events WHERE events.account_id = jobs.account_id AND events.id = jobs.id AND has_own_url),
    wake_at = CASE WHEN fence IS NULL THEN now() ELSE wake_at END;

ALTER TABLE jobs ALTER wake_at SET DEFAULT now(), ALTER wake_at SET NOT NULL;

CREATE INDEX jobs_by_queue ON jobs (account_id, queue, due_at, id);
CREATE INDEX jobs_that_fail ON jobs (account_id) WHERE failures > 0;
-- It finds a URL's last reply. It holds a hash, since a URL can be longer than an index entry.
CREATE INDEX replies_by_url ON delivery_attempts (account_id, hashtextextended(url, 0), id) WHERE status IS NOT NULL;

-- When to look at an account's queues, on the real clock. An account has a wake-up no later than its
-- next job. Writers only add rows, so they never wait for each other. When one comes due, a worker
-- replaces the account's with the next that it needs.
CREATE TABLE wakeups (
    account_id uuid NOT NULL,
    wake_at    timestamptz NOT NULL
);

CREATE INDEX wakeups_by_time ON wakeups (wake_at);
CREATE INDEX wakeups_by_account ON wakeups (account_id, wake_at);

INSERT INTO wakeups (account_id, wake_at) SELECT DISTINCT account_id, now() FROM jobs;

-- A job that is held, or that lies ahead of a frozen clock, needs none: its release or the clock's
-- next move adds one.
CREATE FUNCTION add_wakeup() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO wakeups (account_id, wake_at)
    SELECT id, wake_time(accounts, NEW.due_at) FROM accounts
    WHERE id = NEW.account_id AND wake_time(accounts, NEW.due_at) IS NOT NULL;
    RETURN NULL;
END
$$;

CREATE TRIGGER job_is_added AFTER INSERT ON jobs FOR EACH ROW EXECUTE FUNCTION add_wakeup();
CREATE TRIGGER job_is_brought_forward AFTER UPDATE OF due_at ON jobs FOR EACH ROW
    WHEN (NEW.due_at < coalesce(OLD.due_at, 'infinity')) EXECUTE FUNCTION add_wakeup();

-- The first due time after `moment`, in any of the account's queues.
CREATE FUNCTION next_due_at(wanted_id uuid, moment timestamptz) RETURNS timestamptz LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT min((SELECT min(due_at) FROM jobs WHERE account_id = wanted_id AND queue = each_queue AND due_at > moment))
            FROM unnest(enum_range(NULL::job_queue)) each_queue);
END
$$;

-- An event with the state of its delivery, read from one snapshot.
CREATE VIEW event_histories AS
SELECT account_id, id, operation_id, profile, event_type, shown, url, has_own_url, fault, body, created_at,
       (SELECT webhook_url FROM accounts WHERE accounts.id = events.account_id) AS account_url,
       (SELECT due_at FROM jobs WHERE jobs.id = events.id) AS next_attempt_at,
       (SELECT held_by FROM jobs WHERE jobs.id = events.id) AS held_by,
       (SELECT coalesce(json_agg(json_build_object('id', id, 'url', url, 'at', at, 'real_at', real_at,
                                                   'duration_ms', duration_ms, 'status', status, 'error', error) ORDER BY id), '[]')
        FROM delivery_attempts WHERE account_id = events.account_id AND event_id = events.id) AS attempts
FROM events;
