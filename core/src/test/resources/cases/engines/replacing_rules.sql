-- Versions, ties, deletion markers, partitions, and where PREWHERE and WHERE stand relative to FINAL.
CREATE TABLE r (k UInt8, p UInt8, name String, version UInt32, gone UInt8) ENGINE = ReplacingMergeTree(version, gone) PARTITION BY p ORDER BY k
SETTINGS allow_experimental_replacing_merge_with_cleanup = 1;
INSERT INTO r VALUES (1, 0, 'a', 5, 0), (1, 0, 'tie wins', 5, 0), (2, 0, 'old', 1, 0), (3, 0, 'here', 1, 0), (4, 0, 'doomed', 1, 0);
SELECT k, name FROM r ORDER BY k;
INSERT INTO r VALUES (2, 0, 'new', 2, 0), (3, 1, 'there', 2, 0), (4, 0, '', 2, 1), (1, 0, 'late', 4, 0);
SELECT k, name FROM r FINAL ORDER BY k;
SELECT k FROM r FINAL WHERE name = 'here';
SELECT k FROM r FINAL PREWHERE name = 'here';
OPTIMIZE TABLE r FINAL;
SELECT k, p, name, gone FROM r ORDER BY k, p;
OPTIMIZE TABLE r FINAL CLEANUP;
SELECT k, p FROM r ORDER BY k, p;
INSERT INTO r VALUES (9, 0, '', 1, 2); -- { serverError INCORRECT_DATA }
CREATE TABLE raw (k UInt8, n UInt8) ENGINE = ReplacingMergeTree ORDER BY k;
SYSTEM STOP MERGES raw;
INSERT INTO raw SETTINGS optimize_on_insert = 0 VALUES (1, 1), (1, 2);
SELECT count() FROM raw;
SELECT * FROM raw FINAL;
CREATE TABLE plain (k UInt8) ENGINE = MergeTree ORDER BY k;
SELECT * FROM plain FINAL; -- { serverError ILLEGAL_FINAL }
SELECT count() FROM plain SETTINGS final = 1;
CREATE TABLE bad (k UInt8, v String) ENGINE = ReplacingMergeTree(v) ORDER BY k; -- { serverError BAD_TYPE_OF_FIELD }
CREATE TABLE bad (k UInt8) ENGINE = ReplacingMergeTree(v) ORDER BY k; -- { serverError NO_SUCH_COLUMN_IN_TABLE }
