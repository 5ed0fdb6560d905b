-- GoldenFormatTest compares what these statements store with golden.txt. Add new views after the others, since ids go by order.
CREATE TABLE orders (id UInt64, shop UInt32, at DateTime('Europe/Oslo'), price Decimal(10, 2), weight Float64, note Nullable(String), tags Array(String), token UUID) ORDER BY id;
CREATE TABLE shops (id UInt32, city LowCardinality(String), opened DateTime('Europe/Oslo')) ORDER BY id;
CREATE TABLE latest (k UInt32, v String, version UInt32) ENGINE = ReplacingMergeTree(version) ORDER BY k;
CREATE TABLE partials (k UInt32, n AggregateFunction(count), best AggregateFunction(argMax, String, UInt32), by_token AggregateFunction(argMin, String, UUID), least AggregateFunction(min, UUID), seen AggregateFunction(uniq, String), total AggregateFunction(sum, UInt32)) ORDER BY k;
CREATE MATERIALIZED VIEW filtered AS SELECT id, lower(note), price * 2 FROM orders WHERE shop IN (1, 2) AND note LIKE 'a%';
CREATE MATERIALIZED VIEW totals AS SELECT count(), sum(price), avg(weight), sumIf(id, shop = 1), count(note) FROM orders;
CREATE MATERIALIZED VIEW daily AS SELECT toDate(at) AS day, min(price), max(weight), argMax(note, at), any(shop) FROM orders GROUP BY day HAVING count() > 1;
CREATE MATERIALIZED VIEW distincts AS SELECT shop, uniq(note), uniqExact(id), sum(DISTINCT price) FROM orders GROUP BY shop;
CREATE MATERIALIZED VIEW lists AS SELECT shop, groupArray(id), groupUniqArray(2)(note), quantile(0.9)(weight), topK(3)(id), sumMap(map(id, 1)) FROM orders GROUP BY shop;
CREATE MATERIALIZED VIEW statistics AS SELECT shop, varSamp(price), stddevPop(price), stddevPopStable(weight), corr(weight, id), groupBitOr(id), min(token) FROM orders GROUP BY shop;
CREATE MATERIALIZED VIEW merged AS SELECT k, countMerge(n), argMaxMerge(best), uniqMerge(seen), sumMerge(total) FROM partials GROUP BY k;
CREATE MATERIALIZED VIEW merged_by_key AS SELECT k, argMinMerge(by_token), minMerge(least) FROM partials GROUP BY k;
CREATE MATERIALIZED VIEW by_city AS SELECT city, sum(price) AS revenue FROM orders JOIN shops ON shop = shops.id GROUP BY city;
CREATE MATERIALIZED VIEW on_view AS SELECT max(revenue) FROM by_city;
CREATE MATERIALIZED VIEW padded AS SELECT orders.id, city FROM orders FULL JOIN shops ON shop = shops.id;
CREATE MATERIALIZED VIEW as_of AS SELECT orders.id, city FROM orders ASOF JOIN shops ON shop = shops.id AND at >= opened;
CREATE MATERIALIZED VIEW subqueries AS SELECT id FROM orders WHERE shop IN (SELECT id FROM shops) AND price > (SELECT avg(price) FROM orders);
CREATE MATERIALIZED VIEW unions AS SELECT shop AS id FROM orders UNION ALL SELECT id FROM shops UNION ALL SELECT 7;
CREATE MATERIALIZED VIEW tags AS SELECT id, tag FROM orders ARRAY JOIN arrayMap(x -> concat(x, '!'), tags) AS tag;
CREATE MATERIALIZED VIEW windows AS SELECT id, sum(price) OVER (PARTITION BY shop ORDER BY id ROWS 2 PRECEDING), lag(id) OVER (PARTITION BY shop ORDER BY id), ntile(4) OVER (PARTITION BY shop ORDER BY id) FROM orders;
CREATE MATERIALIZED VIEW top_three AS SELECT id, price FROM orders ORDER BY price DESC, id LIMIT 3;
CREATE MATERIALIZED VIEW last_versions AS SELECT k, v FROM latest FINAL;
CREATE MATERIALIZED VIEW subtotals AS SELECT shop, note, grouping(note), count() FROM orders GROUP BY ROLLUP (shop, note);
CREATE MATERIALIZED VIEW rolling AS SELECT shop, count() FROM orders WHERE at > now() - INTERVAL 1 DAY GROUP BY shop;
CREATE MATERIALIZED VIEW recent REFRESH EVERY 1 YEAR LOOKBACK 2 DAY ON day ENGINE = MergeTree ORDER BY day AS SELECT toDate(at) AS day, sum(price) AS total FROM orders GROUP BY day;
CREATE TABLE states ORDER BY () AS SELECT
    anyState(k) AS of_any,
    anyLastState(k) AS of_anyLast,
    anyLast_respect_nullsState(k) AS of_anyLast_respect_nulls,
    any_respect_nullsState(k) AS of_any_respect_nulls,
    argMaxState(y, x) AS of_argMax,
    argMinState(y, x) AS of_argMin,
    avgState(x) AS of_avg,
    avgWeightedState(x, y) AS of_avgWeighted,
    corrState(x, y) AS of_corr,
    countState() AS of_count,
    covarPopState(x, y) AS of_covarPop,
    covarSampState(x, y) AS of_covarSamp,
    groupArrayState(k) AS of_groupArray,
    groupArraySortedState(4)(x) AS of_groupArraySorted,
    groupBitAndState(x) AS of_groupBitAnd,
    groupBitOrState(x) AS of_groupBitOr,
    groupBitXorState(x) AS of_groupBitXor,
    groupUniqArrayState(x) AS of_groupUniqArray,
    maxState(x) AS of_max,
    maxMapState([s], [x]) AS of_maxMap,
    maxMappedArraysState([s], [x]) AS of_maxMappedArrays,
    minState(x) AS of_min,
    minMapState([s], [x]) AS of_minMap,
    minMappedArraysState([s], [x]) AS of_minMappedArrays,
    quantileState(x) AS sampled_quantile,
    quantileExactState(x) AS of_quantileExact,
    quantileExactHighState(x) AS of_quantileExactHigh,
    quantileExactInclusiveState(x) AS of_quantileExactInclusive,
    quantileExactLowState(x) AS of_quantileExactLow,
    quantileTDigestState(x) AS sampled_quantileTDigest,
    quantileTimingState(x) AS sampled_quantileTiming,
    quantilesState(0.25, 0.5)(x) AS sampled_quantiles,
    quantilesExactState(0.25, 0.5)(x) AS of_quantilesExact,
    quantilesExactHighState(0.25, 0.5)(x) AS of_quantilesExactHigh,
    quantilesExactInclusiveState(0.25, 0.5)(x) AS of_quantilesExactInclusive,
    quantilesExactLowState(0.25, 0.5)(x) AS of_quantilesExactLow,
    quantilesTDigestState(0.25, 0.5)(x) AS sampled_quantilesTDigest,
    quantilesTimingState(0.25, 0.5)(x) AS sampled_quantilesTiming,
    retentionState(x = 1, x = 9) AS of_retention,
    stddevPopState(x) AS of_stddevPop,
    stddevPopStableState(x) AS of_stddevPopStable,
    stddevSampState(x) AS of_stddevSamp,
    stddevSampStableState(x) AS of_stddevSampStable,
    sumState(x) AS of_sum,
    sumMapState([s], [x]) AS of_sumMap,
    sumMappedArraysState([s], [x]) AS of_sumMappedArrays,
    sumWithOverflowState(x) AS of_sumWithOverflow,
    topKState(1)(s) AS of_topK,
    topKWeightedState(1)(s, x) AS of_topKWeighted,
    uniqState(s) AS of_uniq,
    uniqCombinedState(s) AS of_uniqCombined,
    uniqCombined64State(s) AS of_uniqCombined64,
    uniqExactState(s) AS of_uniqExact,
    uniqHLL12State(s) AS of_uniqHLL12,
    uniqThetaState(s) AS of_uniqTheta,
    varPopState(x) AS of_varPop,
    varPopStableState(x) AS of_varPopStable,
    varSampState(x) AS of_varSamp,
    varSampStableState(x) AS of_varSampStable,
    windowFunnelState(10)(x, y = 5, y = 2) AS of_windowFunnel,
    sumIfState(x, y > 2) AS of_sumIf,
    uniqState(x) AS of_uniqOfNumbers,
    sumState(toDecimal64(x, 2)) AS of_sumOfDecimals,
    maxState(toFloat64(x)) AS of_maxOfFloats,
    sumArrayState([x, y]) AS of_sumArray,
    minOrNullState(x) AS of_minOrNull
FROM (SELECT toUInt8(1) AS k, toUInt32(3) AS x, toUInt32(7) AS y, 'a' AS s);
