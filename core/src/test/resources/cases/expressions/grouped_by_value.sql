-- Distinct counts, tallies and totals by the days of a zone are grouped twice, and must give what one grouping gives.
CREATE TABLE t (id UInt32, k UInt8, small Int8, wide Int64, big UInt64, gap Nullable(Int32), keys Array(UInt8), time DateTime, kind LowCardinality(String))
ENGINE = MergeTree ORDER BY id;
INSERT INTO t SELECT number, number % 3, toInt8(number * 7), toInt64(cityHash64(number % 900)), bitNot(toUInt64(number % 130)),
    if(number % 3 = 0 OR number % 5 = 0, NULL, number % 200 - 100), range(if(number % 3 = 1, 0, number % 4)), 1741400000 + number * 97, ['a', 'b'][1 + number % 2]
FROM numbers(5000);
SELECT uniqExact(small), count() FROM t;
SELECT k, uniqExact(wide), min(kind), sum(small), avg(id) FROM t GROUP BY k ORDER BY k;
SELECT k, uniqExact(big), uniqExactIf(big, id < 50), countIf(id < 50) FROM t GROUP BY k ORDER BY k;
SELECT k, uniqExact(gap), count(gap) FROM t GROUP BY k ORDER BY k;
SELECT uniqExact(id), count(), max(id) FROM t WHERE id > 9000;
SELECT k, uniqExact(id), uniqExact(small) FROM t GROUP BY k WITH ROLLUP ORDER BY k, 2;
SELECT k, (SELECT uniqExact(small) FROM t) FROM t GROUP BY k ORDER BY k;
SELECT k, topK(2)(intDiv(5000, id + 1)), count() FROM t GROUP BY k ORDER BY k;
SELECT k, sumMap(keys, keys) FROM t GROUP BY k ORDER BY k;
SELECT k, sumMap(keys, keys), count(), sumIf(id, id < 9) FROM t GROUP BY k ORDER BY k;
SELECT k, sumMapIf(keys, keys, id < 4), sumMap(keys, keys) FROM t GROUP BY k ORDER BY k;
SELECT sumMap(map(kind, big)), sumMapWithOverflow([k], [small]) FROM t;
SELECT sumMapWithOverflow([k], [small]) FROM t;
SELECT sumMap(keys, keys), count() FROM t WHERE id > 9000;
SELECT toDate(time, 'America/New_York') AS day, count(), sum(id) FROM t GROUP BY day ORDER BY day;
SELECT toStartOfDay(time, 'Asia/Kathmandu') AS day, kind, max(id) FROM t GROUP BY day, kind ORDER BY day, kind;
SELECT toHour(time, 'America/St_Johns') AS hour, count() FROM t GROUP BY hour ORDER BY hour LIMIT 4;
SELECT count() FROM t WHERE toDate(time, 'Pacific/Kiritimati') = '2025-03-10';
SELECT count() FROM t WHERE toStartOfMonth(time, 'America/New_York') <= '2025-03-01' AND toStartOfHour(time, 'Asia/Tokyo') > toDateTime(1741500000);
SELECT k, quantilesExact(0, 0.29, 0.5, 1)(gap), quantileExactLow(id), quantileIf(0.37)(wide, id < 100) FROM t GROUP BY k HAVING median(id) > 0 ORDER BY k;
SELECT quantilesExact(0.29, 0.57, 0.58)(id), quantileExact(0.1)(time), quantile(0.1)(time) FROM t WHERE id < 100;
