-- What SummingMergeTree sums, wraps, keeps from the first row and deletes.
CREATE TABLE s (k UInt8, small UInt8, cents Decimal(4, 2), maybe Nullable(Int32), label String, day Date, tags Array(String)) ENGINE = SummingMergeTree ORDER BY k;
INSERT INTO s VALUES (1, 200, 99.99, NULL, 'first', '2025-01-01', ['a']), (2, 0, 0, 5, 'x', '2025-01-01', []), (3, 0, 1.5, 1, 'y', '2025-01-01', []);
INSERT INTO s VALUES (1, 100, 99.99, 7, 'second', '2025-02-02', ['b']), (2, 0, 0, -5, 'x', '2025-01-01', []), (3, 1, -1.5, NULL, 'z', '2025-01-01', []);
OPTIMIZE TABLE s FINAL;
SELECT * FROM s WHERE k != 2 ORDER BY k;
CREATE TABLE one (n Int64) ENGINE = SummingMergeTree ORDER BY tuple() SETTINGS index_granularity = 1024;
SELECT count() FROM one FINAL;
INSERT INTO one VALUES (1), (2);
INSERT INTO one VALUES (4);
OPTIMIZE TABLE one FINAL;
SELECT * FROM one;
ALTER TABLE one UPDATE n = 0 WHERE 1;
OPTIMIZE TABLE one FINAL;
SELECT count() FROM one;
CREATE TABLE bad (k UInt8, n UInt8) ENGINE = SummingMergeTree(k) ORDER BY k; -- { serverError BAD_ARGUMENTS }
CREATE TABLE bad (k UInt8, n UInt8) ENGINE = SummingMergeTree(m) ORDER BY k; -- { serverError NO_SUCH_COLUMN_IN_TABLE }
CREATE TABLE bad (k UInt8, label String, n AggregateFunction(count)) ENGINE = AggregatingMergeTree ORDER BY k SETTINGS allow_dimensions_outside_sorting_key = 0; -- { serverError BAD_ARGUMENTS }
CREATE TABLE bad (k UInt8, n SimpleAggregateFunction(sum, UInt32)) ENGINE = AggregatingMergeTree ORDER BY k; -- { serverError BAD_ARGUMENTS }
