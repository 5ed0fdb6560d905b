-- Settings that change what a query means, and the limits on what it reads and returns.
CREATE TABLE t (id UInt32, n Nullable(UInt8), ts DateTime, day Date, fine Array(DateTime64(3)), tokyo DateTime('Asia/Tokyo')) ENGINE = MergeTree ORDER BY id SETTINGS index_granularity = 1;
INSERT INTO t VALUES (1, NULL, '2026-03-08 02:30:00', '2026-03-08', ['2026-01-01 00:00:00.5'], '2026-03-08 00:00:00'), (2, 2, '2026-03-08 12:00:00', '2026-03-09', [], '2026-03-08 00:00:00'), (3, 3, '2026-07-01 00:00:00', '2026-07-01', [], '2026-03-08 00:00:00');
SET session_timezone = 'America/New_York';
SELECT * FROM t ORDER BY id;
SELECT timezone(), toHour(ts), toString(ts), toUnixTimestamp(toDateTime(day)), toUnixTimestamp(toStartOfDay(day)), toUnixTimestamp(day + INTERVAL 5 HOUR), dateDiff('hour', day, ts), ts < '2026-03-08 00:00:00', ts < day, toStartOfInterval(ts, INTERVAL 1 DAY), formatDateTime(ts, '%H %z'), toHour(tokyo) FROM (SELECT id, day, tokyo, toDateTime(toUInt32(t.ts)) AS ts FROM t) ORDER BY id;
SELECT toUnixTimestamp('2026-01-01 00:00:00'), toUnixTimestamp(CAST('2026-01-01 00:00:00' AS DateTime)), toDateTime(0), toDate(1767225600), fromUnixTimestamp(86400), toUnixTimestamp(parseDateTimeBestEffort('2026-01-01 00:00')), toUnixTimestamp(parseDateTime('2026-01-01', '%F')), toUnixTimestamp(toDateTime64('2026-01-01', 3)), toUnixTimestamp(makeDateTime(2026, 1, 1, 0, 0, 0)), toUnixTimestamp(addHours(toDate('2026-01-01'), 1)), toUnixTimestamp(dateTrunc('day', toDateTime(1767225600))), toUnixTimestamp(toDateTimeOrZero('2026-01-01 00:00:00')), toUnixTimestamp(toStartOfInterval(toDate('2026-01-01'), INTERVAL 1 DAY));
SELECT id FROM t WHERE ts IN ('2026-03-08 08:00:00', '2026-01-01 00:00:00');
SELECT max(ts), (SELECT min(ts) FROM t) FROM t;
SET session_timezone = '';
SELECT id, n IN (NULL, 2), n NOT IN (2), n IN (SELECT n FROM t WHERE id < 3), n NOT IN (SELECT 3), (id, n) IN ((1, NULL), (3, 3)), (id, n) IN (SELECT id, n FROM t WHERE id = 1), toTypeName(n IN (1)) FROM t ORDER BY id SETTINGS transform_null_in = 1;
SELECT id + 10 AS id, id * 2 FROM t WHERE id = 1 SETTINGS prefer_column_name_to_alias = 1;
SELECT sum(id) AS id, max(id) FROM t SETTINGS prefer_column_name_to_alias = 1;
SELECT count(), (SELECT max(id) FROM t) FROM t SETTINGS additional_table_filters = {'t': 'id < 3'};
SELECT a.id, b.id FROM t AS a JOIN t AS b ON a.id < b.id ORDER BY ALL SETTINGS additional_table_filters = {'b': 'n = 2'};
SELECT sum(id), count(), avg(id), uniq(id), groupArray(id), sumIf(id, id > 0) FROM t WHERE id = 0 SETTINGS aggregate_functions_null_for_empty = 1;
SELECT count() FROM t WHERE id = 0 SETTINGS empty_result_for_aggregation_by_empty_set = 1;
SELECT count() FROM t SETTINGS empty_result_for_aggregation_by_empty_set = 1;
SELECT count() FROM (SELECT 1 AS k FROM t) AS l ANY INNER JOIN (SELECT 1 AS k FROM t) AS r USING (k) SETTINGS any_join_distinct_right_table_keys = 1;
SELECT count() FROM t GROUP BY 1 SETTINGS enable_positional_arguments = 0;
SELECT tuple(id, n AS m).m, toTypeName(CAST(n AS Int32)) FROM t WHERE id = 2 SETTINGS enable_named_columns_in_function_tuple = 1, cast_keep_nullable = 1;
SELECT sum(n) FROM t SETTINGS max_rows_to_read = 3;
SELECT sum(n) FROM t SETTINGS max_rows_to_read = 2; -- { serverError TOO_MANY_ROWS }
SELECT sum(n) FROM t WHERE id = 3 SETTINGS max_rows_to_read = 2;
SELECT sum(id) FROM t WHERE n = 3 SETTINGS max_rows_to_read = 2; -- { serverError TOO_MANY_ROWS }
SELECT count() FROM t SETTINGS max_rows_to_read = 1;
SELECT number FROM system.numbers LIMIT 2 SETTINGS max_rows_to_read = 5;
SELECT sum(number) FROM numbers(100) SETTINGS max_bytes_to_read = 100; -- { serverError TOO_MANY_BYTES }
SELECT sum(number) FROM numbers(100) SETTINGS max_bytes_to_read = 1000;
SELECT repeat('x', 100) || toString(id) FROM t SETTINGS max_result_bytes = 150; -- { serverError TOO_MANY_ROWS_OR_BYTES }
SELECT id FROM t ORDER BY id DESC SETTINGS max_result_bytes = 100000;
SELECT byteSize(id), byteSize(n), byteSize('abc', fine), byteSize((day, [['a']])) FROM t ORDER BY id;
SELECT sum(number) FROM numbers(1001) SETTINGS max_rows_to_read = '1K'; -- { serverError TOO_MANY_ROWS }
SELECT k, count() FROM (SELECT id % 2 AS k FROM t) AS l ANY FULL JOIN (SELECT toUInt8(arrayJoin([1, 1, 5, 5])) AS k) AS r USING (k) GROUP BY k ORDER BY k SETTINGS any_join_distinct_right_table_keys = 1;
SELECT k, count() FROM (SELECT id % 2 AS k FROM t) AS l ANY RIGHT JOIN (SELECT toUInt8(arrayJoin([1, 1, 5, 5])) AS k) AS r USING (k) GROUP BY k ORDER BY k SETTINGS any_join_distinct_right_table_keys = 1;
SET enable_unaligned_array_join;
SELECT a, b FROM system.one ARRAY JOIN [1, 2, 3] AS a, ['x'] AS b SETTINGS max_rows_to_read = 1e3;
SELECT sumMerge(s) FROM (SELECT sumState(id) AS s FROM t WHERE id = 0) SETTINGS aggregate_functions_null_for_empty = 1;
