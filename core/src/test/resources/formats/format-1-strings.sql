-- What format 1 stored as it is, and later formats store in another form: text with the last character of Unicode.
CREATE TABLE marks (id UInt8, s String, parts Array(Tuple(String, Decimal(9, 2))), note String DEFAULT 'up to \xF4\x8F\xBF\xBF') ENGINE = MergeTree ORDER BY id;
CREATE MATERIALIZED VIEW per_mark AS SELECT s, count() AS n, max(substring(note, 1, 2)) AS start FROM marks GROUP BY s;
CREATE VIEW starts AS SELECT id, substring(note, 1, 2) AS start FROM marks;
CREATE STREAM of_starts ON VIEW starts;
CREATE STREAM of_per_mark ON VIEW per_mark;
INSERT INTO marks (id, s, parts) VALUES (1, 'a \xF4\x8F\xBF\xBF', [('\xF4\x8F\xBF\xBFb', 1.5)]), (2, 'plain', []);
REFRESH MATERIALIZED VIEW per_mark;
