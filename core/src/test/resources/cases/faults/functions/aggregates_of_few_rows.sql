SELECT sumIfOrNull(number, number > 9), sumOrNullIf(number, number > 9), maxIfOrNull(number, number > 0), groupArray(NULL), count(NULL) FROM numbers(3);
SELECT finalizeAggregation(countState(DISTINCT number % 3)), sumIf(DISTINCT number % 3, number > 0) FROM numbers(9);
SELECT varSamp(x), covarSamp(x, x), varPop(x) FROM (SELECT toNullable(1) AS x);
SELECT varSamp(x) FROM (SELECT nullIf(1, 1) AS x);
SELECT sumMap(['a', 'b'], [1, toNullable(0)]), maxMap([1, 2], [NULL, 11]);
SELECT 12 AS n, count() FROM numbers(2) GROUP BY n WITH ROLLUP;
SELECT number, (SELECT sum(x) FROM (SELECT 5 AS x, 1 AS k) WHERE k = number) FROM numbers(2) ORDER BY number;
SELECT (SELECT 1, 2 WHERE 0).1, (0, 0) = (SELECT 1, 2 WHERE 0), arrayElementOrNull([(1, 'a')], 2).2;
