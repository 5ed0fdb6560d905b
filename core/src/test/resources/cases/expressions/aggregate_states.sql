-- Combinators compose, and states survive storage, merges and a column's default.
CREATE TABLE src (k UInt8, x Nullable(Int32), w UInt8, tags Array(String)) ENGINE = MergeTree ORDER BY k;
INSERT INTO src VALUES (1, 5, 1, ['a', 'b']), (1, NULL, 2, []), (2, -1, 3, ['b']), (2, 7, 1, ['c', 'b']);
SELECT sumOrNullIf(x, w > 9), maxOrDefaultIf(x, w > 9), uniqArrayIf(tags, k = 2), countArray(tags), minArrayOrNull(tags), toTypeName(maxSimpleState(w)) FROM src;
SELECT any(x) RESPECT NULLS, anyLast(x), groupArray(2)(x), topKWeighted(1)(k, w), sumWithOverflow(toUInt8(w * 80)) FROM (SELECT * FROM src ORDER BY w DESC, k);
CREATE TABLE st (k UInt8, v AggregateFunction(varPop, Nullable(Int32)), q AggregateFunction(quantiles(0.25, 0.5), UInt8), m AggregateFunction(sumMap, Array(String), Array(UInt8)), c AggregateFunction(count)) ENGINE = AggregatingMergeTree ORDER BY k;
INSERT INTO st SELECT k, varPopState(x), quantilesState(0.25, 0.5)(w), sumMapState(tags, arrayMap(t -> w, tags)), countState() FROM src GROUP BY k;
INSERT INTO st SELECT k, varPopState(x), quantilesState(0.25, 0.5)(w), sumMapState(tags, arrayMap(t -> w, tags)), countState() FROM src WHERE w = 1 GROUP BY k;
INSERT INTO st (k) VALUES (2), (3);
SELECT k, round(varPopMerge(v), 4), quantilesMerge(0.25, 0.5)(q), sumMapMerge(m), countMerge(c) FROM st GROUP BY k ORDER BY k;
OPTIMIZE TABLE st FINAL;
SELECT k, finalizeAggregation(q), finalizeAggregation(m), finalizeAggregation(c) FROM st ORDER BY k;
INSERT INTO st (k, c) SELECT 1, sumState(w) FROM src; -- { serverError CANNOT_CONVERT_TYPE }
CREATE TABLE nested (k UInt8, statsMap Nested(id UInt8, hits Int64)) ENGINE = SummingMergeTree ORDER BY k;
INSERT INTO nested VALUES (1, [1, 2], [5, 3]);
INSERT INTO nested VALUES (1, [2, 3], [-3, 4]);
OPTIMIZE TABLE nested FINAL;
SELECT * FROM nested;
SELECT windowFunnel(10)(ts, e = 1, e = 2, e = 3), windowFunnel(10, 'strict_order')(ts, e = 1, e = 2, e = 3), windowFunnel(10, 'strict_increase')(ts, e = 1, e = 2, e = 3), windowFunnel(10, 'strict_deduplication')(ts, e = 1, e = 2, e = 3)
FROM values('ts UInt32, e UInt8', (1, 1), (2, 2), (3, 9), (4, 2), (4, 3));
