-- A UUID's second half counts first. Inside a tuple or an array, NULL and nan lose against any value in max and in min.
CREATE TABLE ids (n UInt8, id UUID) ENGINE = MergeTree ORDER BY id;
INSERT INTO ids VALUES (1, '00000000-0000-0001-0000-000000000000'), (2, '00000000-0000-0000-0000-000000000001'), (3, 'ff000000-0000-0000-0000-000000000000'), (4, '00000000-0000-0000-ff00-000000000000');
SELECT n FROM ids ORDER BY id;
SELECT n FROM ids ORDER BY [id] DESC LIMIT 2;
SELECT min(id), max(id), argMin(n, id), argMax(n, (id, n)), max((id, n)).2, arraySort(groupArray(id)), groupArraySorted(1)(id), arrayMax(groupArray(id)) FROM ids;
SELECT n FROM ids WHERE id > '00000000-0000-0002-0000-000000000000' ORDER BY n;
SELECT n, rank() OVER (ORDER BY id), greatest(id, toUUID('00000000-0000-0000-0000-000000000001')) = id FROM ids ORDER BY n;
SELECT maxMerge(high), argMinMerge(first) FROM (SELECT maxState(id) AS high, argMinState(n, id) AS first FROM ids GROUP BY n % 2);
SELECT min(pair), max(pair), argMax(pair.2, pair) FROM (SELECT arrayJoin([(nan, 1), (0., 2), (5., 3)]) AS pair);
SELECT max(pair), min(pair), arrayReverseSort(groupArray(pair)) FROM (SELECT arrayJoin([(1, NULL), (1, 2), (1, 0)]) AS pair);
SELECT greatest(1, inf, nan), least(nan, 1, 2), greatest([NULL], [0]), toTypeName(least(-1, 18446744073709551615));
SELECT list FROM (SELECT arrayJoin([[1, NULL], [1, 5], [1, 0]]) AS list) ORDER BY list DESC;
SELECT sumMap([id], [n]).2, mapValues(mapSort(mapFromArrays(groupArray(id), groupArray(n)))) FROM ids;
