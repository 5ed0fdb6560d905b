-- format-1-objects.zip is the folder that these statements left in format 1. Never make it again with a later build.
CREATE TABLE facts (k UInt8, x UInt32, y UInt32, s String) ORDER BY x SETTINGS change_retention = 3000000000;
CREATE MATERIALIZED VIEW states ENGINE = AggregatingMergeTree ORDER BY k AS SELECT k,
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
    quantileState(x) AS of_quantile,
    quantileExactState(x) AS of_quantileExact,
    quantileExactHighState(x) AS of_quantileExactHigh,
    quantileExactInclusiveState(x) AS of_quantileExactInclusive,
    quantileExactLowState(x) AS of_quantileExactLow,
    quantileTDigestState(x) AS of_quantileTDigest,
    quantileTimingState(x) AS of_quantileTiming,
    quantilesState(0.25, 0.5)(x) AS of_quantiles,
    quantilesExactState(0.25, 0.5)(x) AS of_quantilesExact,
    quantilesExactHighState(0.25, 0.5)(x) AS of_quantilesExactHigh,
    quantilesExactInclusiveState(0.25, 0.5)(x) AS of_quantilesExactInclusive,
    quantilesExactLowState(0.25, 0.5)(x) AS of_quantilesExactLow,
    quantilesTDigestState(0.25, 0.5)(x) AS of_quantilesTDigest,
    quantilesTimingState(0.25, 0.5)(x) AS of_quantilesTiming,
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
FROM facts GROUP BY k;
SYSTEM STOP MERGES;
CREATE VIEW merged AS SELECT
    anyMerge(states.of_any) AS of_any,
    anyLastMerge(states.of_anyLast) AS of_anyLast,
    anyLast_respect_nullsMerge(states.of_anyLast_respect_nulls) AS of_anyLast_respect_nulls,
    any_respect_nullsMerge(states.of_any_respect_nulls) AS of_any_respect_nulls,
    argMaxMerge(states.of_argMax) AS of_argMax,
    argMinMerge(states.of_argMin) AS of_argMin,
    round(avgMerge(states.of_avg), 6) AS of_avg,
    round(avgWeightedMerge(states.of_avgWeighted), 6) AS of_avgWeighted,
    round(corrMerge(states.of_corr), 6) AS of_corr,
    countMerge(states.of_count) AS of_count,
    round(covarPopMerge(states.of_covarPop), 6) AS of_covarPop,
    round(covarSampMerge(states.of_covarSamp), 6) AS of_covarSamp,
    groupArrayMerge(states.of_groupArray) AS of_groupArray,
    groupArraySortedMerge(4)(states.of_groupArraySorted) AS of_groupArraySorted,
    groupBitAndMerge(states.of_groupBitAnd) AS of_groupBitAnd,
    groupBitOrMerge(states.of_groupBitOr) AS of_groupBitOr,
    groupBitXorMerge(states.of_groupBitXor) AS of_groupBitXor,
    groupUniqArrayMerge(states.of_groupUniqArray) AS of_groupUniqArray,
    maxMerge(states.of_max) AS of_max,
    maxMapMerge(states.of_maxMap) AS of_maxMap,
    maxMappedArraysMerge(states.of_maxMappedArrays) AS of_maxMappedArrays,
    minMerge(states.of_min) AS of_min,
    minMapMerge(states.of_minMap) AS of_minMap,
    minMappedArraysMerge(states.of_minMappedArrays) AS of_minMappedArrays,
    quantileMerge(states.of_quantile) AS of_quantile,
    quantileExactMerge(states.of_quantileExact) AS of_quantileExact,
    quantileExactHighMerge(states.of_quantileExactHigh) AS of_quantileExactHigh,
    quantileExactInclusiveMerge(states.of_quantileExactInclusive) AS of_quantileExactInclusive,
    quantileExactLowMerge(states.of_quantileExactLow) AS of_quantileExactLow,
    quantileTDigestMerge(states.of_quantileTDigest) AS of_quantileTDigest,
    quantileTimingMerge(states.of_quantileTiming) AS of_quantileTiming,
    quantilesMerge(0.25, 0.5)(states.of_quantiles) AS of_quantiles,
    quantilesExactMerge(0.25, 0.5)(states.of_quantilesExact) AS of_quantilesExact,
    quantilesExactHighMerge(0.25, 0.5)(states.of_quantilesExactHigh) AS of_quantilesExactHigh,
    quantilesExactInclusiveMerge(0.25, 0.5)(states.of_quantilesExactInclusive) AS of_quantilesExactInclusive,
    quantilesExactLowMerge(0.25, 0.5)(states.of_quantilesExactLow) AS of_quantilesExactLow,
    quantilesTDigestMerge(0.25, 0.5)(states.of_quantilesTDigest) AS of_quantilesTDigest,
    quantilesTimingMerge(0.25, 0.5)(states.of_quantilesTiming) AS of_quantilesTiming,
    retentionMerge(states.of_retention) AS of_retention,
    round(stddevPopMerge(states.of_stddevPop), 6) AS of_stddevPop,
    round(stddevPopStableMerge(states.of_stddevPopStable), 6) AS of_stddevPopStable,
    round(stddevSampMerge(states.of_stddevSamp), 6) AS of_stddevSamp,
    round(stddevSampStableMerge(states.of_stddevSampStable), 6) AS of_stddevSampStable,
    sumMerge(states.of_sum) AS of_sum,
    sumMapMerge(states.of_sumMap) AS of_sumMap,
    sumMappedArraysMerge(states.of_sumMappedArrays) AS of_sumMappedArrays,
    sumWithOverflowMerge(states.of_sumWithOverflow) AS of_sumWithOverflow,
    topKMerge(1)(states.of_topK) AS of_topK,
    topKWeightedMerge(1)(states.of_topKWeighted) AS of_topKWeighted,
    uniqMerge(states.of_uniq) AS of_uniq,
    uniqCombinedMerge(states.of_uniqCombined) AS of_uniqCombined,
    uniqCombined64Merge(states.of_uniqCombined64) AS of_uniqCombined64,
    uniqExactMerge(states.of_uniqExact) AS of_uniqExact,
    uniqHLL12Merge(states.of_uniqHLL12) AS of_uniqHLL12,
    uniqThetaMerge(states.of_uniqTheta) AS of_uniqTheta,
    round(varPopMerge(states.of_varPop), 6) AS of_varPop,
    round(varPopStableMerge(states.of_varPopStable), 6) AS of_varPopStable,
    round(varSampMerge(states.of_varSamp), 6) AS of_varSamp,
    round(varSampStableMerge(states.of_varSampStable), 6) AS of_varSampStable,
    windowFunnelMerge(10)(states.of_windowFunnel) AS of_windowFunnel,
    sumIfMerge(states.of_sumIf) AS of_sumIf,
    uniqMerge(states.of_uniqOfNumbers) AS of_uniqOfNumbers,
    sumMerge(states.of_sumOfDecimals) AS of_sumOfDecimals,
    maxMerge(states.of_maxOfFloats) AS of_maxOfFloats,
    sumArrayMerge(states.of_sumArray) AS of_sumArray,
    minOrNullMerge(states.of_minOrNull) AS of_minOrNull
FROM states GROUP BY k;
CREATE VIEW direct AS SELECT
    any(k) AS of_any,
    anyLast(k) AS of_anyLast,
    anyLast_respect_nulls(k) AS of_anyLast_respect_nulls,
    any_respect_nulls(k) AS of_any_respect_nulls,
    argMax(y, x) AS of_argMax,
    argMin(y, x) AS of_argMin,
    round(avg(x), 6) AS of_avg,
    round(avgWeighted(x, y), 6) AS of_avgWeighted,
    round(corr(x, y), 6) AS of_corr,
    count() AS of_count,
    round(covarPop(x, y), 6) AS of_covarPop,
    round(covarSamp(x, y), 6) AS of_covarSamp,
    groupArray(k) AS of_groupArray,
    groupArraySorted(4)(x) AS of_groupArraySorted,
    groupBitAnd(x) AS of_groupBitAnd,
    groupBitOr(x) AS of_groupBitOr,
    groupBitXor(x) AS of_groupBitXor,
    groupUniqArray(x) AS of_groupUniqArray,
    max(x) AS of_max,
    maxMap([s], [x]) AS of_maxMap,
    maxMappedArrays([s], [x]) AS of_maxMappedArrays,
    min(x) AS of_min,
    minMap([s], [x]) AS of_minMap,
    minMappedArrays([s], [x]) AS of_minMappedArrays,
    quantile(x) AS of_quantile,
    quantileExact(x) AS of_quantileExact,
    quantileExactHigh(x) AS of_quantileExactHigh,
    quantileExactInclusive(x) AS of_quantileExactInclusive,
    quantileExactLow(x) AS of_quantileExactLow,
    quantileTDigest(x) AS of_quantileTDigest,
    quantileTiming(x) AS of_quantileTiming,
    quantiles(0.25, 0.5)(x) AS of_quantiles,
    quantilesExact(0.25, 0.5)(x) AS of_quantilesExact,
    quantilesExactHigh(0.25, 0.5)(x) AS of_quantilesExactHigh,
    quantilesExactInclusive(0.25, 0.5)(x) AS of_quantilesExactInclusive,
    quantilesExactLow(0.25, 0.5)(x) AS of_quantilesExactLow,
    quantilesTDigest(0.25, 0.5)(x) AS of_quantilesTDigest,
    quantilesTiming(0.25, 0.5)(x) AS of_quantilesTiming,
    retention(x = 1, x = 9) AS of_retention,
    round(stddevPop(x), 6) AS of_stddevPop,
    round(stddevPopStable(x), 6) AS of_stddevPopStable,
    round(stddevSamp(x), 6) AS of_stddevSamp,
    round(stddevSampStable(x), 6) AS of_stddevSampStable,
    sum(x) AS of_sum,
    sumMap([s], [x]) AS of_sumMap,
    sumMappedArrays([s], [x]) AS of_sumMappedArrays,
    sumWithOverflow(x) AS of_sumWithOverflow,
    topK(1)(s) AS of_topK,
    topKWeighted(1)(s, x) AS of_topKWeighted,
    uniq(s) AS of_uniq,
    uniqCombined(s) AS of_uniqCombined,
    uniqCombined64(s) AS of_uniqCombined64,
    uniqExact(s) AS of_uniqExact,
    uniqHLL12(s) AS of_uniqHLL12,
    uniqTheta(s) AS of_uniqTheta,
    round(varPop(x), 6) AS of_varPop,
    round(varPopStable(x), 6) AS of_varPopStable,
    round(varSamp(x), 6) AS of_varSamp,
    round(varSampStable(x), 6) AS of_varSampStable,
    windowFunnel(10)(x, y = 5, y = 2) AS of_windowFunnel,
    sumIf(x, y > 2) AS of_sumIf,
    uniq(x) AS of_uniqOfNumbers,
    sum(toDecimal64(x, 2)) AS of_sumOfDecimals,
    max(toFloat64(x)) AS of_maxOfFloats,
    sumArray([x, y]) AS of_sumArray,
    minOrNull(x) AS of_minOrNull
FROM facts GROUP BY k;
CREATE MATERIALIZED VIEW managed AS SELECT * FROM direct;
INSERT INTO facts VALUES (1, 1, 5, 'a'), (1, 2, 3, 'a'), (1, 2, 3, 'b');
INSERT INTO facts VALUES (1, 4, 1, 'a'), (1, 2, 3, 'c');

CREATE DATABASE other;
CREATE TABLE other.kinds (a Int128, b UInt64, c Float32, d Float64, e Decimal(9, 2), f Decimal(38, 21), g Bool, h String, i FixedString(2), j Date, k Date32,
    l DateTime('Asia/Tokyo'), m DateTime64(6), n UUID, o IPv4, p Enum8('on' = 1, 'off' = 2), q Array(Nullable(Int8)), r Tuple(n UInt8, s String),
    s Map(String, Array(UInt16)), t Nullable(Int32), u LowCardinality(String), v UInt8 MATERIALIZED 1, w UInt8 ALIAS v + 1, CONSTRAINT positive CHECK b > 0)
ORDER BY b TTL j + INTERVAL 100 YEAR;
INSERT INTO other.kinds VALUES ('-170141183460469231731687303715884105728', 18446744073709551615, 0.1, -1e-300, 12.34, '0.123456789012345678901', true, 'é', 'ab',
    '2026-03-01', '1900-01-01', '2026-03-01 12:00:00', '2026-03-01 12:00:00.123456', '00000000-0000-0000-0000-000000000001', '10.0.0.1', 'on', [1, NULL], (1, 'x'), {'k': [2]}, NULL, 'low');

CREATE WORKLOAD nightly SETTINGS max_concurrent_refreshes = 1;
CREATE TABLE orders (id UInt32, day Date) ORDER BY id SETTINGS change_retention = 3000000000;
INSERT INTO orders VALUES (1, '2026-03-01'), (2, '2026-03-01'), (3, '2026-03-01');
CREATE MATERIALIZED VIEW total SETTINGS change_retention = 3000000000 AS SELECT sum(id) AS total FROM orders;
CREATE MATERIALIZED VIEW replaced REFRESH EVERY 1 DAY SETTINGS workload = 'nightly' ENGINE = Memory EMPTY EXPECT (count() > 0) AS SELECT sum(id) AS total FROM orders;
CREATE MATERIALIZED VIEW dependent REFRESH EVERY 1 DAY DEPENDS ON replaced ENGINE = Memory EMPTY AS SELECT total FROM replaced;
CREATE MATERIALIZED VIEW appended REFRESH AFTER 1 DAY APPEND ENGINE = Memory EMPTY AS SELECT count() AS n FROM orders;
CREATE MATERIALIZED VIEW copied REFRESH EVERY 1 DAY APPEND INCREMENTAL ENGINE = Memory EMPTY AS SELECT id FROM orders;
CREATE MATERIALIZED VIEW recent REFRESH EVERY 1 DAY LOOKBACK 7 DAY ON day ENGINE = MergeTree ORDER BY day EMPTY AS SELECT day, count() AS n FROM orders GROUP BY day;
SYSTEM STOP VIEWS;
REFRESH MATERIALIZED VIEW managed;
REFRESH MATERIALIZED VIEW total;
REFRESH MATERIALIZED VIEW replaced;
REFRESH MATERIALIZED VIEW dependent;
REFRESH MATERIALIZED VIEW appended;
REFRESH MATERIALIZED VIEW copied;
REFRESH MATERIALIZED VIEW recent;
CREATE STREAM arrivals ON TABLE orders;
CREATE STREAM changes ON TABLE orders APPEND_ONLY = false;
CREATE STREAM of_view ON VIEW total APPEND_ONLY = false;
-- All of these now lag.
INSERT INTO facts VALUES (1, 3, 7, 'b');
INSERT INTO orders VALUES (4, '2026-03-01');
DELETE FROM orders WHERE id = 1;

CREATE TABLE aside (k UInt8) PARTITION BY k ORDER BY k;
INSERT INTO aside VALUES (1), (2);
ALTER TABLE aside DETACH PARTITION 1;
DETACH TABLE aside;
CREATE TABLE queue (n UInt32) ENGINE = Kafka('127.0.0.1:1', 'topic', 'group', 'CSV');
CREATE TABLE lake (n Int64) ENGINE = IcebergLocal('lake');

CREATE ROLE reader;
GRANT SELECT ON default.* TO reader;
REVOKE SELECT ON default.facts FROM reader;
CREATE USER ann IDENTIFIED BY 'a test''s password' DEFAULT ROLE reader;
ALTER USER default IDENTIFIED BY 'another test''s password';
CREATE TOKEN VALID UNTIL 'infinity' GRANTS (SELECT ON default.orders);
