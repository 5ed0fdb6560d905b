-- OPTIMIZE removes expired rows, resets expired columns and drops duplicates, and a managed view follows.
CREATE TABLE t (day Date, kind String, ip String DEFAULT 'gone' TTL day + INTERVAL 1 DAY) ENGINE = MergeTree ORDER BY day
TTL day + INTERVAL 1 MONTH DELETE WHERE kind = 'debug';
CREATE MATERIALIZED VIEW kinds AS SELECT kind, ip, count() AS n FROM t GROUP BY kind, ip;
INSERT INTO t VALUES ('2020-01-01', 'debug', 'a'), ('2020-01-01', 'error', 'b'), ('2140-01-01', 'debug', 'c');
REFRESH MATERIALIZED VIEW kinds;
SYSTEM STOP VIEW kinds;
OPTIMIZE TABLE t FINAL;
SELECT * FROM t ORDER BY day, kind;
SELECT * FROM kinds ORDER BY ALL;
ALTER TABLE t MODIFY TTL day + INTERVAL 1 YEAR;
SELECT * FROM kinds ORDER BY ALL;
CREATE TABLE bad (n UInt8) ENGINE = MergeTree ORDER BY n TTL n; -- { serverError BAD_TTL_EXPRESSION }
CREATE TABLE d (k UInt8, a Nullable(String), b UInt8) ENGINE = MergeTree ORDER BY k;
INSERT INTO d VALUES (1, NULL, 1), (1, NULL, 1), (2, 'x', 1);
INSERT INTO d VALUES (2, 'x', 2), (3, 'y', 1);
OPTIMIZE TABLE d FINAL DEDUPLICATE;
SELECT * FROM d ORDER BY ALL;
OPTIMIZE TABLE d FINAL DEDUPLICATE BY k, a;
SELECT * FROM d ORDER BY ALL;
CREATE TABLE m (n UInt8) ENGINE = Memory;
OPTIMIZE TABLE m; -- { serverError NOT_IMPLEMENTED }
