-- A sample is a range of the sampling key, to the row.
CREATE TABLE v (s UInt32, u UInt64, k UInt8, n Nested(a String, b UInt8) CODEC(ZSTD(1))) ENGINE = ReplacingMergeTree ORDER BY (s, intHash32(u), k) SAMPLE BY intHash32(u) SETTINGS fsync_after_insert = 1;
INSERT INTO v (s, u, k) SELECT number % 3, number, number FROM numbers(5000);
SELECT count(), any(_sample_factor), sum(u) FROM v SAMPLE 0.25;
SELECT count(), any(_sample_factor), sum(u) FROM v AS x FINAL SAMPLE 1/3 OFFSET 2/3;
SELECT count(), any(_sample_factor), sum(u) FROM v SAMPLE 0.7 OFFSET 0.5 PREWHERE s = 1;
SELECT count(), any(_sample_factor) FROM v SAMPLE 1;
SELECT count(), any(_sample_factor) FROM v SAMPLE 0;
SELECT count(), any(_sample_factor) FROM v SAMPLE 10000000;
SELECT count(), any(_sample_factor) FROM v;
SELECT count() FROM v SAMPLE 1 OFFSET 0.5; -- { serverError ARGUMENT_OUT_OF_BOUND }
SELECT count() FROM v SAMPLE 1e-1;
ALTER TABLE v MODIFY SAMPLE BY k;
SELECT count() FROM v SAMPLE 0.1;
SELECT count() FROM v SAMPLE 0.001;
SELECT count() FROM v SAMPLE 1/3 OFFSET 1/3;
ALTER TABLE v REMOVE SAMPLE BY;
SELECT count() FROM v SAMPLE 0.1; -- { serverError SAMPLING_NOT_SUPPORTED }
