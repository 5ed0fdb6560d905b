-- A table that is a function, a key with directions, and the paths that many documents have.
CREATE TABLE three AS numbers(3);
SELECT sum(number) FROM three;
DROP TABLE three;
CREATE TABLE latest (site UInt8, at UInt32, n UInt8) ENGINE = SummingMergeTree ORDER BY (site, at DESC) SETTINGS allow_experimental_reverse_key = 1;
INSERT INTO latest VALUES (1, 5, 1), (1, 9, 2), (1, 5, 4);
SELECT * FROM latest FINAL ORDER BY at;
CREATE TABLE documents (doc JSON) ENGINE = Memory;
INSERT INTO documents VALUES ('{"b": 1, "a": {"x": "y"}}'), ('{"b": "one"}');
SELECT distinctJSONPaths(doc), distinctJSONPathsAndTypes(doc) FROM documents;
SELECT arrayJoin(distinctJSONPathsAndTypes(doc)) FROM documents;
SELECT notEmpty('{}'::JSON(a UInt8)), notEmpty('{}'::JSON), changeYear(toDate('2000-01-01'), 2500);
SELECT a.dummy, b.dummy FROM system.one AS a JOIN system.one AS b ON a.dummy = b.dummy;
CREATE TABLE joined (k UInt8, v UInt8) ENGINE = Join(ANY, LEFT, k);
SELECT engine_full FROM system.tables WHERE database = currentDatabase() AND name = 'joined';
