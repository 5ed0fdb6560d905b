CREATE TABLE l (k UInt8, xs1 Array(UInt8), xs2 Array(String)) ORDER BY k;
CREATE TABLE r (k UInt8) ORDER BY k;
INSERT INTO l VALUES (1, [5, 6], ['a', 'b']);
WITH 3 AS n, big AS (SELECT number + 1 AS k FROM numbers(n)) INSERT INTO r SELECT k FROM big UNION ALL SELECT n * 10;
SELECT * FROM r ORDER BY k;
SELECT l.k, r.k FROM l JOIN r ON l.k = r.k SETTINGS single_join_prefer_left_table = 0 FORMAT TSVWithNames;
SELECT l.k, r.k, other.k + 1 FROM l JOIN r AS other ON l.k = other.k FORMAT TSVWithNames;
SELECT * FROM l ARRAY JOIN COLUMNS('^xs');
SELECT 1 + 1 AS least, (SELECT count() FROM r WHERE k >= least);
SELECT 9 AS k, (SELECT max(k) FROM r);
WITH (a, b) -> a * b + k AS scaled SELECT scaled(scaled(k, 2), 10), arrayMap(x -> scaled(x, 2), xs1) FROM l;
WITH x -> again(x) AS again SELECT again(1); -- { serverError UNSUPPORTED_METHOD }
SELECT count(), sum(n) FROM (SELECT k % 2, count() AS n FROM r GROUP BY k % 2 WITH TOTALS);
SELECT count() FROM numbers(5) WHERE number IN (SELECT k FROM r GROUP BY k WITH TOTALS);
