-- Enums as text, parts of maps, subtotals of nothing, mean times, and defaults that build on a random one.
CREATE TABLE t (k UInt8, state Enum8('paid' = 1, 'open' = 2), m Map(String, UInt8), day Date, at DateTime, r UInt32 DEFAULT rand(), copy UInt32 MATERIALIZED r) ENGINE = MergeTree ORDER BY k;
INSERT INTO t (k, state, m, day, at) VALUES (1, 'paid', {'a': 1}, '2025-01-01', '2025-01-01 00:00:00'), (2, 'open', {'a': 2, 'b': 3}, '2025-01-05', '2025-01-01 00:00:10');
SELECT countIf(r = copy), avg(day), avg(at) FROM t;
SELECT state LIKE 'p%', match(state, '^o'), substring(state, 1, 2), m.keys, m.values FROM t ORDER BY k;
SELECT state, count() FROM t WHERE k > 9 GROUP BY state WITH ROLLUP;
WITH (SELECT groupArray(k + 1) FROM t) AS later SELECT countIf(k IN later) FROM t;
SELECT CAST((['x', 'y'], [k, 7]), 'Map(String, Float64)') FROM t ORDER BY k;
SELECT number FROM system.numbers WHERE number < 2;
CREATE TABLE r (k UInt8, p UInt8, version UInt8, gone UInt8) ENGINE = ReplacingMergeTree(version, gone) PARTITION BY p ORDER BY k;
INSERT INTO r VALUES (1, 0, 1, 0), (1, 1, 2, 0), (2, 0, 1, 0);
ALTER TABLE r UPDATE gone = 1 WHERE k = 2;
SELECT k, p FROM r FINAL ORDER BY ALL SETTINGS do_not_merge_across_partitions_select_final = 1;
WITH (x -> x * 2) AS twice SELECT arrayMap(twice, [1, 2]);
