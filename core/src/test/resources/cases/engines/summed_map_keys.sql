-- Besides its first column, those whose names end in ID, Key or Type are keys of a summed map.
CREATE TABLE visits (site UInt8, GoalMap Nested(goal UInt16, DeviceType Int8, hits Int64, PageKey String)) ENGINE = SummingMergeTree ORDER BY site;
INSERT INTO visits VALUES (1, [7, 7, 9], [1, 2, 1], [10, 20, 5], ['a', 'a', 'b']);
INSERT INTO visits VALUES (1, [7, 9, 7], [2, 1, 2], [1, -5, 4], ['a', 'b', 'c']);
SELECT * FROM visits FINAL;
OPTIMIZE TABLE visits FINAL;
SELECT * FROM visits;
-- A map of keys alone keeps each of them.
CREATE TABLE tags (site UInt8, n UInt8, TagMap Nested(tag UInt8, UserID UInt8)) ENGINE = SummingMergeTree ORDER BY site;
INSERT INTO tags VALUES (1, 1, [1], [5]);
INSERT INTO tags VALUES (1, 1, [1], [6]);
SELECT * FROM tags FINAL;
