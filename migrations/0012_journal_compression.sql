-- A journal row of over a quarter of a page is compressed where it lies, so that several share a page.
-- Without MAIN, PostgreSQL would first move even a short key out to a table of its own.
ALTER TABLE journal RESET (toast_tuple_target), ALTER key SET STORAGE MAIN, ALTER name SET STORAGE MAIN,
    ALTER entry SET STORAGE MAIN, ALTER bodies SET STORAGE MAIN;

-- LZ4 is several times quicker than PostgreSQL's own method, which stays on a server built without it.
DO $$
BEGIN
    ALTER TABLE journal ALTER entry SET COMPRESSION lz4, ALTER bodies SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
END
$$;
