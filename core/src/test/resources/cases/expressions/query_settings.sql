-- The settings limit and offset, and the names that only ClickHouse declares.
SELECT number FROM numbers(10) ORDER BY number DESC LIMIT 6 SETTINGS limit = 3, offset = 4;
SELECT sum(number) FROM (SELECT number FROM numbers(10)) SETTINGS limit = 3;
SET limit = 2;
SELECT number FROM numbers(5);
CREATE TABLE lim ENGINE = Memory AS SELECT number FROM numbers(5);
INSERT INTO lim SELECT number FROM numbers(5);
SELECT count() FROM lim;
SET limit = 0;
SELECT 1 SETTINGS enable_analyzer = true, insert_quorum = 1, optimize_trivial_count_query = 0;
SELECT 1 SETTINGS enable_analyser = 1; -- { serverError UNKNOWN_SETTING }
