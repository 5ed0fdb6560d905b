-- The clauses and commands that migrations use.
CREATE TABLE e (id UInt8, body String EPHEMERAL, w UInt8 EPHEMERAL 7, kind String DEFAULT upper(body), m UInt16 MATERIALIZED id + w, c UInt8 DEFAULT 3 COMMENT 'x') ENGINE = MergeTree PARTITION BY id % 2 ORDER BY id;
INSERT INTO e (id, body) VALUES (1, 'a');
INSERT INTO e VALUES (2, 'k', 9);
INSERT INTO e (id, w, c) VALUES (3, 1, 8);
SELECT *, m FROM e ORDER BY id;
SELECT *, m FROM e ORDER BY id;
ALTER TABLE e MODIFY COLUMN m UInt16 MATERIALIZED id * 100;
ALTER TABLE e MATERIALIZE COLUMN m SETTINGS mutations_sync = 2;
ALTER TABLE e CLEAR COLUMN c IN PARTITION 1 SETTINGS mutations_sync = 2;
ALTER TABLE e MATERIALIZE COLUMN c SETTINGS mutations_sync = 2;
SELECT *, m FROM e ORDER BY id;
ALTER TABLE e MODIFY COLUMN c REMOVE DEFAULT;
ALTER TABLE e MODIFY COLUMN c REMOVE COMMENT;
ALTER TABLE e MODIFY COLUMN c REMOVE ALIAS; -- { serverError BAD_ARGUMENTS }
ALTER TABLE e ADD CONSTRAINT small CHECK id < 10;
INSERT INTO e (id) VALUES (11); -- { serverError VIOLATED_CONSTRAINT }
ALTER TABLE e DROP CONSTRAINT small;
INSERT INTO e (id) VALUES (11);
SELECT *, m FROM e ORDER BY id;
ALTER TABLE e MODIFY COMMENT 'hi';
SELECT comment, engine, sampling_key FROM system.tables WHERE database = currentDatabase() AND name = 'e';
CREATE TABLE cl CLONE AS e;
SELECT *, m FROM cl ORDER BY id;
CREATE TABLE em ENGINE = Log EMPTY AS SELECT id FROM e;
SELECT count() FROM em;
RENAME TABLE IF EXISTS nope TO n2, em TO em2;
EXISTS em2;
CREATE TABLE tt (d Date, x UInt8) ENGINE = MergeTree ORDER BY x TTL d + INTERVAL 1 DAY RECOMPRESS CODEC(ZSTD(3));
INSERT INTO tt VALUES ('2001-01-01', 1), ('2100-01-01', 2);
SYSTEM STOP MERGES tt;
ALTER TABLE tt MODIFY TTL d + INTERVAL 2 DAY SETTINGS materialize_ttl_after_modify = 0;
SELECT count() FROM tt;
SYSTEM START MERGES tt;
ALTER TABLE tt MATERIALIZE TTL SETTINGS mutations_sync = 2;
SELECT count() FROM tt;
SELECT * EXCEPT (table_catalog, table_schema, TABLE_CATALOG, TABLE_SCHEMA) FROM INFORMATION_SCHEMA.COLUMNS WHERE table_schema = currentDatabase() AND (table_name = 'tt' OR column_name IN ('kind', 'w')) ORDER BY 1, 3;
SELECT * FROM information_schema.schemata WHERE schema_name = 'default';
