-- An operand of AND or OR guards those after it, wherever the expression stands.
CREATE TABLE t (n UInt8, maybe Nullable(UInt8), text String) ENGINE = MergeTree ORDER BY n;
INSERT INTO t VALUES (0, 0, 'none'), (3, NULL, '3'), (7, 7, '7');
SELECT n != 0 AND 10 % n > 1, n = 0 OR toInt32(text) > 5 FROM t ORDER BY n;
SELECT maybe != 0 AND 10 % maybe > 1, maybe = 0 OR intDiv(10, maybe) > 1, maybe > 1 AND n > 5, maybe > 1 OR n = 3 FROM t ORDER BY n;
SELECT countIf(n != 0 AND 10 % n > 1), sumIf(n, n = 0 OR toInt32(text) > 5), sum(n > 0 AND intDiv(10, n) = 1) FROM t;
SELECT n FROM t WHERE n = 0 OR 10 % n > 1 ORDER BY n;
-- Enough rows for an engine to reorder the operands by their cost.
SELECT countIf(number % 1000 != 0 AND 1000 % (number % 1000) = 7) FROM numbers(1000000);
SELECT count() FROM numbers(1000000) WHERE toString(number % 1000) != '0' AND 1000 % (number % 1000) = 7;
