-- A dictionary may come before its table, and may carry the settings of a format.
CREATE DICTIONARY colors (id UInt64, name String) PRIMARY KEY id SOURCE(CLICKHOUSE(TABLE color_rows))
LIFETIME(0) LAYOUT(HASHED()) SETTINGS(format_csv_allow_single_quotes = 0);
CREATE TABLE color_rows (name String, id UInt64) ENGINE = MergeTree ORDER BY id;
INSERT INTO color_rows VALUES ('red', 1), ('blue', 2);
SELECT dictGet('colors', 'name', toUInt64(2)), dictHas('colors', toUInt64(3));
CREATE MATERIALIZED VIEW painted AS SELECT dictGet('colors', 'name', id) AS color, count() AS n FROM color_rows GROUP BY color;
SELECT * FROM painted ORDER BY color;
DROP TABLE color_rows; -- { serverError HAVE_DEPENDENT_OBJECTS }

-- The entries of a Map have named fields, and untuple can be a key.
CREATE TABLE tagged (tags Map(String, UInt8)) ENGINE = MergeTree ORDER BY tuple() SETTINGS materialize_ttl_recalculate_only = 1;
INSERT INTO tagged VALUES ({'a': 1, 'b': 2}), ({'a': 1});
SELECT pair.keys, pair.values, n FROM (SELECT untuple(arrayJoin(tags)) AS pair, count() AS n FROM tagged GROUP BY pair) ORDER BY 1;
SELECT entry.keys, entry.2 FROM tagged ARRAY JOIN tags AS entry ORDER BY 1;

-- Settings add the computed columns to the asterisk.
CREATE TABLE computed (next UInt8 ALIAS n + 1, twice UInt8 MATERIALIZED n * 2, n UInt8, seed UInt8 EPHEMERAL 1) ENGINE = MergeTree ORDER BY n;
INSERT INTO computed VALUES (5);
SELECT * FROM computed SETTINGS asterisk_include_alias_columns = 1;
SELECT * FROM computed SETTINGS asterisk_include_materialized_columns = 1;
SELECT * FROM computed SETTINGS asterisk_include_alias_columns = 1, asterisk_include_materialized_columns = 1;
WITH whole AS (SELECT * FROM computed SETTINGS asterisk_include_alias_columns = 1) SELECT next FROM whole;

-- Integers of 128 bits can be shifted.
SELECT bitShiftRight(toInt128(-5), n), bitShiftLeft(toUInt128(255), n),
    bitShiftRight(toUInt128('340282366920938463463374607431768211455'), n)
FROM (SELECT arrayJoin([0, 1, 64, 126, 127, 128]) AS n) ORDER BY n;
SELECT bitShiftRight(toUInt128(toUUID('018cc251-f400-79fe-8f8a-d2c638783847')), 80);
SELECT UUIDv7ToDateTime(dateTimeToUUIDv7(toDateTime('2024-03-01 10:00:00', 'UTC') + number), 'UTC') FROM numbers(2);

-- A JSON path may take all the elements of an array.
SELECT JSON_QUERY(j, '$.a[*]'), JSON_QUERY(j, '$.a[*].x'), JSON_VALUE(j, '$.a[*]'), JSON_EXISTS(j, '$.a[*]')
FROM (SELECT arrayJoin(['{"a":[{"x":1},{"x":null},2.0,"s",[1, 2]]}', '{"a":[]}', '{"a":1}', '{"a":{"x":1}}', '{"a":[null,1]}', '{', '']) AS j) ORDER BY j;

-- Settings that some applications send with every query.
SELECT 'sent' SETTINGS use_hive_partitioning = 0, format_csv_allow_double_quotes = 0;
