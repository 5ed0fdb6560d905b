-- Frames, fills and totals at their edges.
CREATE TABLE t (g String, d Date, x Nullable(Int32), f Float64) ENGINE = MergeTree ORDER BY (g, d);
INSERT INTO t VALUES ('a', '2025-01-31', 1, 0.5), ('a', '2025-02-02', NULL, nan), ('a', '2025-04-01', 3, 1.5), ('b', '2025-02-01', 4, -1);
SELECT g, d, last_value(x) OVER w, first_value(x) OVER w, groupArray(x) OVER w, uniqExact(x) OVER w, argMax(d, x) OVER w FROM t WINDOW w AS (PARTITION BY g ORDER BY d) ORDER BY g, d;
SELECT d, leadInFrame(d) OVER (ORDER BY d ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING), lagInFrame(d, 2) OVER (ORDER BY d ROWS 1 PRECEDING), percent_rank() OVER (ORDER BY d) FROM t ORDER BY d;
SELECT f FROM t ORDER BY f DESC;
SELECT f FROM t ORDER BY f NULLS FIRST;
SELECT toStartOfMonth(d) AS m, count() FROM t GROUP BY m ORDER BY m DESC WITH FILL STEP INTERVAL -1 MONTH;
SELECT assumeNotNull(x) AS k, g FROM t WHERE x > 1 ORDER BY k WITH FILL FROM 0 TO 7 STEP 2 INTERPOLATE (g) LIMIT 5;
SELECT number AS n FROM numbers(0) ORDER BY n WITH FILL FROM 1 TO 3;
SELECT g, count() AS n, max(d) FROM t GROUP BY g WITH TOTALS HAVING n > 1 ORDER BY g LIMIT 1;
SELECT groupArray(number) = arrayReverse(range(300000)) FROM (SELECT number FROM numbers(300000) ORDER BY number DESC);
SELECT groupArray(x) FROM (SELECT x FROM (SELECT arrayJoin([1, 1, 1, 2]) AS x EXCEPT ALL SELECT 1) ORDER BY x);
SELECT arrayMap(v -> v + (SELECT max(x) FROM t), [1, 2]), toInt32(toString((SELECT min(x) FROM t)));
SELECT parseDateTimeBestEffort('Sat, 18 Aug 2018 07:22:16 GMT'), parseDateTimeBestEffort('23/10/2020 12:12:57'), parseDateTimeBestEffort('1735689600'), parseDateTimeBestEffortUS('02/03/2020 1:05 PM'), parseDateTimeBestEffort('20250102T030405');
