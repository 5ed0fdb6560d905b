-- Every way to name a partition, and to put one aside, bring it back and copy it.
CREATE TABLE p (day Date, region UInt8, n UInt32) ENGINE = MergeTree PARTITION BY (day, region) ORDER BY n;
CREATE MATERIALIZED VIEW totals AS SELECT region, sum(n) AS n FROM p GROUP BY region;
INSERT INTO p VALUES ('2025-01-01', 1, 1), ('2025-01-01', 2, 2), ('2025-01-02', 1, 4), ('2025-01-02', 2, 8);
REFRESH MATERIALIZED VIEW totals;
SYSTEM STOP VIEW totals;
SELECT partition, partition_id, sum(rows) FROM system.parts WHERE database = currentDatabase() AND table = 'p' AND active GROUP BY ALL ORDER BY ALL;
ALTER TABLE p DETACH PARTITION ('2025-01-01', 1);
ALTER TABLE p DROP PARTITION ID '20250102-2';
ALTER TABLE p DROP PARTITION ('2030-01-01', 1);
SELECT * FROM totals ORDER BY region;
ALTER TABLE p ADD COLUMN note String DEFAULT 'none';
ALTER TABLE p ATTACH PARTITION ('2025-01-01', 1);
ALTER TABLE p ATTACH PARTITION ('2025-01-01', 1);
SELECT * FROM p ORDER BY n;
CREATE TABLE q AS p;
ALTER TABLE q ATTACH PARTITION ('2025-01-02', 1) FROM p;
ALTER TABLE q MOVE PARTITION ('2025-01-02', 1) TO TABLE p;
SELECT * FROM totals ORDER BY region;
SELECT count() FROM q;
ALTER TABLE p DROP PARTITION 5; -- { serverError INVALID_PARTITION_VALUE }
CREATE TABLE other (day Date, region UInt8, n UInt64, note String) ENGINE = MergeTree PARTITION BY (day, region) ORDER BY n;
ALTER TABLE p REPLACE PARTITION ('2025-01-02', 1) FROM other; -- { serverError INCOMPATIBLE_COLUMNS }
SELECT * FROM totals ORDER BY region;
ALTER TABLE p DROP PARTITION ALL;
SELECT count() FROM totals;
CREATE TABLE whole (n UInt8) ENGINE = MergeTree ORDER BY n;
INSERT INTO whole VALUES (1);
ALTER TABLE whole DROP PARTITION tuple();
SELECT count() FROM whole;
