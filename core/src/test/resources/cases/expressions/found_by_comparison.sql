-- Each disagreement that tools/compare-expressions.py has found, and that is no documented difference.
CREATE TABLE t (n UInt8, i8 Int8, i64 Int64, u64 UInt64, f32 Float32, f64 Float64, dec Decimal(12, 2), flag Bool, s String, ns Nullable(String), ints Array(Int32), holes Array(Nullable(Int32))) ENGINE = MergeTree ORDER BY n;
INSERT INTO t VALUES (1, 0, 0, 0, 0.1, nan, 0, false, '', NULL, [], [NULL]), (2, -7, -3, 9, 3e38, 1e-7, 19.99, true, 'a,b', 'x,y', [3, 1], [2, NULL, 1]);
SELECT toTypeName(dec * i8), toTypeName(dec + i8), toTypeName(dec / 3), toTypeName(greatest(dec, 0)), toTypeName(least(i64, u64)), toTypeName(greatest(i64, u64)) FROM t LIMIT 1;
SELECT greatest(f64, 0), greatest(0, f64), least(1, f64), least(i64, u64) FROM t ORDER BY n;
SELECT modulo(f32, f64), moduloOrZero(f32, i8), intDivOrZero(2, f32) FROM t ORDER BY n;
SELECT splitByChar(',', ns), splitByString('y', base64Encode(ns)), toJSONString(ns), toTypeName(toJSONString(ns)) FROM t ORDER BY n;
SELECT extractAll(s, '^.?$'), substringIndex(s, ',', 0), substringIndex(s, ',', -1), arrayStringConcat(ints, '-') FROM t ORDER BY n;
SELECT arraySort(arrayIntersect(holes, holes)), toTypeName(arrayIntersect(ints, [1, 2])) FROM t ORDER BY n;
SELECT toDecimalString(f32, 2), formatReadableQuantity(f32), formatReadableQuantity(log2(0)) FROM t ORDER BY n;
SELECT JSONExtractFloat('[true]', 1), JSONExtractUInt('[true]', -1), formatDateTime(toDate('2025-06-01'), '%e.');
SELECT toTypeName(groupBitAnd(flag)), quantilesExact(0, 1)(flag) FROM t;
SELECT quantilesExact(0, 1)(f64) FROM t WHERE n > 5;
SELECT toDecimalString(f64, 2), toDecimalString(-1 / i8, 1) FROM t ORDER BY n;
