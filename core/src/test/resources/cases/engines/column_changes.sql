-- Columns come, go, move and change type under a lagging managed view.
CREATE TABLE t (id UInt8, amount Int32, note Nullable(String), twice Int64 MATERIALIZED amount * 2) ENGINE = MergeTree ORDER BY id;
CREATE MATERIALIZED VIEW v AS SELECT count() AS n, sum(amount) AS total FROM t;
INSERT INTO t VALUES (1, 10, NULL), (2, 20, '7'), (3, 30, '8');
REFRESH MATERIALIZED VIEW v;
SYSTEM STOP VIEW v;
DELETE FROM t WHERE id = 3;
ALTER TABLE t ADD COLUMN tags Array(String) FIRST, ADD COLUMN half Float64 DEFAULT amount / 2 AFTER amount;
ALTER TABLE t MODIFY COLUMN note String DEFAULT '0';
ALTER TABLE t MODIFY COLUMN note UInt8;
SELECT *, twice FROM t ORDER BY id;
SELECT * FROM v;
INSERT INTO t (id, amount) VALUES (5, 1);
ALTER TABLE t UPDATE amount = 11 WHERE id = 5;
SELECT id, twice FROM t ORDER BY id;
ALTER TABLE t RENAME COLUMN half TO part;
ALTER TABLE t DROP COLUMN tags, DROP COLUMN note, COMMENT COLUMN part 'of the amount';
INSERT INTO t (id, amount) VALUES (4, 5);
SELECT * FROM t ORDER BY id;
SELECT * FROM v;
SELECT name, type, default_expression, comment FROM system.columns WHERE database = currentDatabase() AND table = 't' ORDER BY position;
ALTER TABLE t RENAME COLUMN id TO key; -- { serverError ALTER_OF_COLUMN_IS_FORBIDDEN }
ALTER TABLE t DROP COLUMN nothing; -- { serverError NOT_FOUND_COLUMN_IN_BLOCK }
ALTER TABLE t MODIFY ORDER BY (id, amount); -- { serverError BAD_ARGUMENTS }
