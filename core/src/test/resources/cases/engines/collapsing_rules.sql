-- Which rows CollapsingMergeTree and VersionedCollapsingMergeTree keep, for every balance of signs.
CREATE TABLE c (k UInt8, n UInt8, s Int8) ENGINE = CollapsingMergeTree(s) ORDER BY k;
SYSTEM STOP MERGES c;
INSERT INTO c VALUES (1, 1, 1), (2, 1, -1), (3, 1, 1), (4, 1, -1), (5, 1, 1), (6, 1, -1);
INSERT INTO c VALUES (1, 2, -1), (2, 2, 1), (3, 2, 1), (4, 2, -1), (5, 2, -1);
INSERT INTO c VALUES (5, 3, 1);
SELECT count() FROM c;
SELECT * FROM c FINAL;
SYSTEM START MERGES c;
OPTIMIZE TABLE c FINAL;
SELECT * FROM c ORDER BY k, n;
INSERT INTO c VALUES (7, 1, 0); -- { serverError INCORRECT_DATA }
ALTER TABLE c UPDATE s = 1 WHERE k = 2; -- { serverError CANNOT_UPDATE_COLUMN }
ALTER TABLE c DROP COLUMN s; -- { serverError ALTER_OF_COLUMN_IS_FORBIDDEN }
CREATE TABLE v (k UInt8, n UInt8, version UInt8, s Int8) ENGINE = VersionedCollapsingMergeTree(s, version) ORDER BY k;
INSERT INTO v VALUES (1, 1, 1, 1), (1, 2, 1, 1), (1, 3, 1, -1), (2, 1, 1, -1), (3, 1, 1, -1), (3, 2, 2, 1);
INSERT INTO v VALUES (3, 1, 1, 1);
SELECT * FROM v FINAL ORDER BY k, n;
CREATE TABLE bad (k UInt8, s UInt8) ENGINE = CollapsingMergeTree(s) ORDER BY k; -- { serverError BAD_TYPE_OF_FIELD }
