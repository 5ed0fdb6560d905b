-- A number that meets a Bool in arithmetic or a comparison stays a number.
CREATE TABLE flags (id UInt8, lit Bool) ENGINE = MergeTree ORDER BY id;
INSERT INTO flags VALUES (2, false), (7, true);
SELECT lit % 3, intDiv(lit, 2), id % true, greatest(lit, 5), least(lit, id) FROM flags ORDER BY id;
SELECT lit = id, lit IN (SELECT 7) FROM flags ORDER BY id;
