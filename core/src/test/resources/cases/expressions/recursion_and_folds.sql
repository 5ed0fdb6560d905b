-- WITH RECURSIVE, arrayFold, INTERPOLATE with an expression, untuple, subcolumns, and comparisons with ANY and ALL.
CREATE TABLE tree (id UInt32, parent Nullable(UInt32), name String, tags Array(Nullable(String)), m Map(String, UInt8), place Tuple(city String, zip UInt32)) ENGINE = MergeTree ORDER BY id;
INSERT INTO tree VALUES (1, NULL, 'root', ['a', NULL], {'k': 1}, ('Rome', 1)), (2, 1, 'left', [], {}, ('Oslo', 2)), (3, 1, 'right', ['b'], {}, ('Bern', 3)), (4, 3, 'leaf', [], {'a': 1, 'b': 2}, ('Riga', 4));
WITH RECURSIVE n AS (SELECT 1 AS i UNION ALL SELECT i + 1 FROM n WHERE i < 300) SELECT count(), sum(i), toTypeName(any(i)) FROM n;
WITH RECURSIVE paths AS (SELECT id, [name] AS path FROM tree WHERE parent IS NULL UNION ALL SELECT t.id, arrayPushBack(p.path, t.name) FROM tree AS t JOIN paths AS p ON t.parent = p.id) SELECT * FROM paths ORDER BY id;
WITH RECURSIVE fib (a, b) AS (SELECT 0, 1 UNION ALL SELECT b, a + b FROM fib WHERE a < 20), plain AS (SELECT 1 AS x UNION ALL SELECT 2) SELECT arraySort(groupArray(a)), (SELECT sum(x) FROM plain) FROM fib;
WITH RECURSIVE none AS (SELECT id FROM tree WHERE id = 0 UNION ALL SELECT id FROM none) SELECT count() FROM none;
WITH RECURSIVE n AS (SELECT 1 AS i UNION ALL SELECT i FROM n) SELECT count() FROM n SETTINGS max_recursive_cte_evaluation_depth = 5; -- { serverError TOO_DEEP_RECURSION }
WITH RECURSIVE n AS (SELECT 1 AS i UNION DISTINCT SELECT i FROM n) SELECT count() FROM n; -- { serverError UNSUPPORTED_METHOD }
CREATE VIEW below AS WITH RECURSIVE d AS (SELECT toUInt32(3) AS id UNION ALL SELECT tree.id FROM tree JOIN d ON tree.parent = d.id) SELECT id FROM d;
SELECT * FROM below ORDER BY id;
SELECT arrayFold((acc, x) -> acc + x * 2, [1, 2, 3], toInt64(3)), arrayFold((acc, x) -> arrayPushFront(acc, x), ['a', 'b'], emptyArrayString()), arrayFold((acc, x, y) -> (acc.2, acc.1 + x * y), [1, 2], [3, 4], (toUInt64(0), toUInt64(1))), arrayFold((acc, x) -> acc + x, emptyArrayUInt8(), toUInt64(7));
SELECT id, arrayFold((acc, x) -> acc + arrayFold((inner, y) -> inner + y * x + id, range(x), toUInt64(0)) + arraySum(arrayMap(z -> z + acc, [1])), range(id), toUInt64(0)), arrayFold((acc, t) -> concat(acc, coalesce(t, '?')), tags, name) FROM tree ORDER BY id;
SELECT arrayFold((acc, x) -> acc + x, [1], 0); -- { serverError TYPE_MISMATCH }
CREATE MATERIALIZED VIEW folded AS SELECT arrayFold((acc, x) -> acc * 2 + x, range(id), toUInt64(0)) % 2 AS k, count() AS c FROM tree GROUP BY k;
INSERT INTO tree (id, name) VALUES (5, 'new');
SELECT * FROM folded ORDER BY k;
SELECT n, v, s, k FROM (SELECT toUInt8(arrayJoin([2, 5, 6])) AS n, toUInt64(n * 10) AS v, 'x' AS s, 7 AS k) ORDER BY n WITH FILL FROM 0 TO 9 INTERPOLATE (v AS v + n + k, s AS concat(s, '!'));
SELECT g, n, v FROM (SELECT arrayJoin(['a', 'b']) AS g, toUInt8(arrayJoin([1, 4])) AS n, toNullable(toUInt64(1)) AS v) ORDER BY g, n WITH FILL INTERPOLATE (v AS coalesce(v, 10) * 2);
SELECT untuple(place), untuple((id, name)) AS p, place.* FROM tree WHERE id = 1 FORMAT TSVWithNames;
SELECT concat(untuple((name, name))) FROM tree WHERE id = 1;
SELECT tags.size0, tags.null, parent.null, name.size, m.size0, m.keys, m.values FROM tree WHERE NOT parent.null OR id = 1 ORDER BY id;
SELECT 3 > ALL (SELECT id FROM tree), 3 > ANY (SELECT id FROM tree), 1 <= ALL (SELECT id FROM tree), 1 = ALL (SELECT 1 FROM tree), 1 != ANY (SELECT id FROM tree), 4 = ANY (SELECT id FROM tree), globalIn(1, (1, 2)), notNullIn(parent, (1, 2)) FROM tree WHERE id = 1;
SELECT rowNumberInAllBlocks(), name FROM (SELECT name FROM tree ORDER BY name);
SELECT grouping(id) FROM tree; -- { serverError ILLEGAL_AGGREGATION }
SELECT * FROM (SELECT name FROM tree ORDER BY name DESC) AS l PASTE JOIN (SELECT number FROM numbers(3)) AS r;
