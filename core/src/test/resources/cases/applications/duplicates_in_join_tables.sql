-- A Join table keeps the first row of a key unless it is for ALL or for a RIGHT join, and a later one never comes back.
CREATE TABLE rights (k UInt8, v String) ENGINE = Join(ANY, RIGHT, k);
INSERT INTO rights VALUES (1, 'a'), (1, 'b');
SELECT v FROM (SELECT 1 AS k) AS one ANY RIGHT JOIN rights USING k ORDER BY v;
CREATE TABLE semis (k UInt8, v String) ENGINE = Join(SEMI, LEFT, k);
INSERT INTO semis VALUES (1, 'a'), (1, 'b');
SELECT * FROM semis;
CREATE TABLE firsts (k UInt8, v String) ENGINE = Join(ANY, LEFT, k);
INSERT INTO firsts VALUES (1, 'a'), (2, 'c');
INSERT INTO firsts VALUES (1, 'b'), (2, 'd');
ALTER TABLE firsts DELETE WHERE v = 'a';
SELECT * FROM firsts;
