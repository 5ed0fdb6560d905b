CREATE TABLE floats (k UInt64, f Float64, g Float32, a Array(Float64)) ENGINE = MergeTree ORDER BY k;
INSERT INTO floats VALUES (1, -0., -0., [-0., 0]), (2, 0, 0, []), (3, 5e-324, 1e-45, [nan, inf, -inf]), (4, 1.7976931348623157e308, 3.4028235e38, [0.1, 0.30000000000000004]);
CREATE DICTIONARY by_key (k UInt64, f Float64, g Float32, a Array(Float64)) PRIMARY KEY k SOURCE(CLICKHOUSE(TABLE 'floats')) LAYOUT(HASHED()) LIFETIME(0);
SELECT dictGet('by_key', 'f', 1), dictGet('by_key', 'g', 1);
SELECT number, dictGet('by_key', ('f', 'g', 'a'), number), dictGetOrNull('by_key', 'f', number) FROM numbers(5) ORDER BY number;
SELECT argMin((f, g), k), argMin(a, k), argMax((f, g, a), k), argMinIf((f, k), k, k > 9) FROM floats;
