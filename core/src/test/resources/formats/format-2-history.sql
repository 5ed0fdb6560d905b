-- format-2-history.zip is the folder that these statements left. Never make it again with a later build.
CREATE TABLE events (ts DateTime, shop LowCardinality(String), buyer UInt32, amount Decimal(9, 2), weight Nullable(Float64), tags Array(String)) ORDER BY ts;
CREATE TABLE buyers (id UInt32, country String, rate UInt8) ORDER BY id;
INSERT INTO buyers VALUES (1, 'DE', 2), (2, 'FR', 3);
INSERT INTO events SELECT toDateTime('2020-03-01 00:00:00') + number * 7001, ['a', 'b', 'c'][number % 3 + 1], number % 4, number * 1.25, nullIf(number % 7, 3) / 4, arraySlice(['x', 'y', 'z'], 1, number % 3) FROM numbers(40);
CREATE TABLE every_event ORDER BY ts AS SELECT * FROM events;
CREATE MATERIALIZED VIEW daily SETTINGS keep_expired_rows = 1 AS SELECT toDate(ts) AS day, shop, count(), count(weight), sum(amount), sum(buyer), avg(weight), min(amount), max(amount), min(weight), max(weight), argMax(buyer, ts), argMin(buyer, ts), uniqExact(buyer), uniq(amount), uniqIf(buyer, weight > 0.5), sumIf(amount, buyer = 1), sumIf(amount, buyer = 2) FROM events WHERE amount > 2 GROUP BY day, shop;
CREATE MATERIALIZED VIEW lists SETTINGS keep_expired_rows = 1 AS SELECT quantileExact(0.5)(amount), quantileExact(0.5)(buyer), arraySort(groupUniqArray(shop)), sumMap([buyer], [amount]), round(varPop(buyer), 6), groupBitOr(buyer), groupBitXor(buyer), finalizeAggregation(sumState(buyer)), uniqExact(buyer, shop) FROM events;
CREATE MATERIALIZED VIEW countries SETTINGS keep_expired_rows = 1 AS SELECT country, shop, sum(amount), sum(length(tags) * rate), uniqExact(rate), countIf(rate > 2) FROM events LEFT JOIN buyers ON buyer = id GROUP BY country, shop WITH ROLLUP;
CREATE MATERIALIZED VIEW folds SETTINGS keep_expired_rows = 1 AS SELECT tag, count(), max(buyer) FROM (SELECT tag, buyer FROM events ARRAY JOIN tags AS tag UNION ALL SELECT shop, buyer FROM events WHERE buyer IN (SELECT id FROM buyers)) GROUP BY tag;
ALTER TABLE events MODIFY TTL ts + 1 DELETE WHERE toUInt32(ts) % 5 < 3;
CREATE MATERIALIZED VIEW changed AS SELECT country, sum(rate) AS total FROM buyers GROUP BY country;
CREATE STREAM changes ON VIEW changed APPEND_ONLY = false;
INSERT INTO buyers VALUES (9, 'IT', 7);
ALTER MATERIALIZED VIEW changed MODIFY QUERY SELECT country, sum(rate) AS total FROM buyers WHERE id > 1 GROUP BY country;
