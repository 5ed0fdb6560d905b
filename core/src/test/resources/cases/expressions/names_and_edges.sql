-- USING columns under every name, NULL and nan in orders, a TTL of zero, and writes through a narrow view.
CREATE TABLE a (u UInt8, id UInt8, n Nullable(Int8), x Float64) ENGINE = MergeTree ORDER BY id;
CREATE TABLE b (u UInt8, name String) ENGINE = MergeTree ORDER BY u;
INSERT INTO a VALUES (1, 1, 3, 1), (1, 2, NULL, nan), (2, 3, -1, 5);
INSERT INTO b VALUES (1, 'ann');
SELECT a.*, b.* FROM a JOIN b USING u ORDER BY id FORMAT TSVWithNames;
SELECT a.u, count() FROM a LEFT JOIN b USING u GROUP BY u ORDER BY 1;
SELECT u, count() FROM a LEFT JOIN b USING u GROUP BY a.u ORDER BY 1;
SELECT argMax(id, x), argMin(id, x) FROM a;
SELECT id FROM a ORDER BY (n, id) DESC;
WITH (SELECT min(id) AS lo, max(id) AS hi FROM a) AS r SELECT r.lo, r.hi;
CREATE TABLE kept (k UInt8, expires DateTime, pair Nested(x UInt8, y String), note String DEFAULT 'n') ENGINE = MergeTree ORDER BY k TTL expires;
ALTER TABLE kept DROP COLUMN pair;
CREATE MATERIALIZED VIEW narrow TO kept AS SELECT u AS k FROM b;
INSERT INTO narrow VALUES (4);
OPTIMIZE TABLE kept FINAL;
SELECT * FROM kept;
SELECT avg(toDate32('1960-01-05')), avg(toDateTime64('1960-01-05 00:00:00', 0));
SELECT first, avg(toDate32(first) + step), avg(toDateTime64(first, 0) + step), avgIf(toDate32(first) + step, step = 1)
FROM (SELECT arrayJoin(['1960-01-05', '1960-01-06', '1969-12-31', '1980-01-05', '1980-01-06']) AS first, arrayJoin([0, 1]) AS step) GROUP BY first ORDER BY first;
SELECT isIPAddressInRange('::ffff:1.2.3.4', '::/0'), isIPAddressInRange('::ffff:1.2.3.4', '1.2.3.0/24'), isIPAddressInRange('::ffff:1.2.3.4', '::ffff:1.2.3.0/120');
SELECT 2e23, 1e21, 1e20, 1e-7, 0.000001, 100., -0. FORMAT TSVWithNames;
SELECT toFixedString('', 0); -- { serverError ARGUMENT_OUT_OF_BOUND }
