-- Functions that Java computes a column at a time, on more rows than a chunk has, with NULL, long strings and bytes that are no text.
CREATE TABLE t ENGINE = MergeTree ORDER BY id AS
SELECT number AS id, if(number % 11 = 0, NULL, concat(['', ' ', 'http://www.a.org/', '\xFF', 'é'][1 + number % 5], repeat('x', if(number % 1500 = 7, 900000, number % 17)), ['', '?k=1#z', '#?k=2 '][1 + number % 3])) AS s
FROM numbers(4500);
SELECT sum(cityHash64(s, id)), sum(xxHash32(s)), sum(sipHash64(hex(s))), countIf(unhex(hex(s)) = s), count(MD5(s)) FROM t;
SELECT sum(cityHash64(domain(s), path(s), queryString(s), cutQueryString(s), cutFragment(s), extractURLParameter(s, 'k'), trimBoth(s))) FROM t;
SELECT sum(hasToken(s, 'org')), sum(positionCaseInsensitive(s, 'K=')) FROM t;
SELECT j, isValidJSON(j), JSONType(j, 1), JSONExtractRaw(j, -1), JSONExtractString(j, 'a'), JSONExtractInt(j, 'a'), JSONExtractUInt(j, 'a'), JSONExtract(j, 'a', 'Nullable(Int32)'), JSONExtract(j, 'a', 'Array(Int8)')
FROM (SELECT arrayJoin(['{"a": 1.50, "b": [ -0, 1E3 ]}', '{"\\u0061": "-7", "a": 2}', '{"a": true}', '{"a": [{}, null]}', '{"a": [{}, 3]}', '{"a": 18446744073709551615}',
    '{"a": 18446744073709551616}', '{"a": "\\ud83d\\ude00\\/\\u0001"}', '{"a": "\\ud83d"}', '{"a": 1,}', '[5, 6]', '']) AS j);
SELECT isValidJSON('"\xFF"'), JSONExtract('1700000000', 'DateTime'), JSONExtractInt('{"1": 5}', materialize('1')), JSONExtractInt('[5, 6]', materialize(-1));
SELECT s, toInt8OrNull(s), toUInt64OrNull(s), CAST(s AS Nullable(UInt8)), toIPv4OrNull(s)
FROM (SELECT arrayJoin(['127', '128', '-128', '300', '18446744073709551615', '18446744073709551616', '', 'n/a', '1.2.3.4', '1.2.3.256', '1.2.3.']) AS s);
SELECT parseDateTimeBestEffort(s, 'Europe/Berlin'), parseDateTime64BestEffort(s, 3)
FROM (SELECT arrayJoin(['2025-03-30T01:59:59.98765Z', '2025-07-01 12:00:00', '2025-07-01T12:00:00.5-09:30', '2025-03-30 03:30:00']) AS s);
SELECT toUInt64(i), toInt64(toUInt64(i)), bitShiftLeft(i, 1), bitShiftRight(i, 1), bitShiftLeft(toInt8(i), 7), hex(i) FROM (SELECT arrayJoin([-9223372036854775808, -1, 0, 9223372036854775807]) AS i);
