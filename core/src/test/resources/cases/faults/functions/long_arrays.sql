-- Arrays of more than 64 elements take another way than short ones, and both give the same.
CREATE TABLE lists (n UInt16, a Array(Nullable(UInt16)), b Array(Nullable(UInt16))) ENGINE = MergeTree ORDER BY n;
INSERT INTO lists SELECT n, arrayMap(i -> nullIf(i * 7 % 11, 3), range(n)), arrayMap(i -> nullIf(i * 5 % 8, 7), range(n)) FROM (SELECT arrayJoin([0, 1, 5, 70]) AS n);
SELECT arrayDistinct(a), arrayEnumerateUniq(a), arrayEnumerateUniq(a, b), arraySort(arrayIntersect(a, b)), hasAll(a, [0, 7]), hasAny(a, [99, 7]), hasAll(a, arrayDistinct(a)) FROM lists ORDER BY n;
SELECT arrayCumSum(range(n)), arrayCumSum(arrayMap(i -> i / 10, range(n % 9))), arrayCumSum([toDecimal32('-0.5', 2), 1, 2]), arrayCumSum([1, inf, -inf]) FROM lists ORDER BY n;
SELECT mapUpdate(mapFromArrays(range(n), range(n)), CAST(mapFromArrays(range(2, 90), range(88)) AS Map(UInt16, UInt16)))[3], length(mapUpdate(mapFromArrays(range(n), range(n)), CAST(map(1, 0, 100, 0) AS Map(UInt16, UInt16)))) FROM lists ORDER BY n;
WITH arraySort(x -> -x, range(n % 9)) AS sorted SELECT arrayMap(i -> sorted[i] - sorted[i - 1], arrayEnumerate(sorted)), arrayCompact(sorted) FROM lists ORDER BY n;
SELECT topK(2)(if(number % 3 = 0, 0, if(number % 5 = 0, 5, number))), length(sumMap([number], [1]).1) FROM numbers(30000);
SELECT arraySlice([1, 2, 3, 4], NULL, 2), arraySlice([1, 2, 3, 4], -3, NULL), arraySlice([1, 2, 3], materialize(toNullable(2)));
SELECT arrayMap(i -> arraySum(arraySlice(range(n), i, 3)) / arrayMax(range(n)), [1, 4, 69]), countEqual(a, length(arraySort(b)) - 1), arraySlice(b, -2) FROM lists ORDER BY n;
