CREATE TABLE seen (at DateTime('America/Chicago')) ORDER BY at;
INSERT INTO seen VALUES (0), (21599), (21600), (1000000000);
SELECT toMonday(at), toStartOfWeek(at), toStartOfMonth(at), toStartOfQuarter(at), toStartOfYear(at), toStartOfISOYear(at) FROM seen ORDER BY at;
SELECT dateTrunc('week', at), dateTrunc('month', at), toStartOfInterval(at, INTERVAL 7 YEAR) FROM seen ORDER BY at;
SELECT toStartOfHour(toDateTime(number * 1000, 'Asia/Kolkata')), toStartOfISOYear(toDate(number)) FROM numbers(3);
SELECT toStartOfMonth(x), toStartOfISOYear(x) FROM (SELECT materialize(CAST(NULL AS Nullable(DateTime('America/Chicago')))) AS x);
SELECT toUTCTimestamp(toDateTime(60), 'Asia/Seoul'), fromUTCTimestamp(toDateTime(4294967000), 'Asia/Seoul');
-- A query that a view answers puts the last hours of 1969 where the table's rows would.
CREATE MATERIALIZED VIEW by_day AS SELECT toDate(at) AS day, count() AS n FROM seen GROUP BY day;
SELECT toStartOfMonth(at) AS month, count() FROM seen GROUP BY month ORDER BY month;
DROP VIEW by_day;
CREATE MATERIALIZED VIEW by_month AS SELECT toStartOfMonth(at) AS month, count() AS n FROM seen GROUP BY month;
SELECT toYear(at) AS year, count() FROM seen GROUP BY year ORDER BY year;
SELECT count() FROM seen WHERE at >= '1970-01-01 00:00:00';
SELECT toDate32OrZero('soon'), defaultValueOfTypeName('Date32');
SELECT day, toTypeName(day) FROM format(JSONEachRow, '{"day": "1815-06-18"}');
SELECT day, toTypeName(day) FROM format(JSONEachRow, '{"day": "2130-06-18"} {"day": "2000-01-01"}');
