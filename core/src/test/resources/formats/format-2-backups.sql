-- format-2-backups.zip has the three backups that these statements wrote, and under "database" the folder that they left.
-- The database was opened with database_atomic_delay_before_drop_table_sec = 4000000000. Never make it again with a later build.
CREATE DATABASE shop;
CREATE TABLE shop.orders (id UInt32, note String) ORDER BY id;
CREATE MATERIALIZED VIEW shop.counted ENGINE = SummingMergeTree ORDER BY () AS SELECT count() AS n FROM shop.orders;
CREATE MATERIALIZED VIEW shop.total AS SELECT sum(id) AS total FROM shop.orders;
CREATE ROW POLICY few ON shop.orders USING id < 100 TO ALL;
INSERT INTO shop.orders VALUES (1, 'one'), (2, 'two'), (3, '\xFF');
REFRESH MATERIALIZED VIEW shop.total;
BACKUP ALL TO File('full');
DELETE FROM shop.orders WHERE id = 1;
INSERT INTO shop.orders VALUES (4, 'four');
BACKUP ALL TO File('second') SETTINGS base_backup = File('full');
UPDATE shop.orders SET note = 'new' WHERE id = 4;
BACKUP DATABASE shop AS part TO File('third') SETTINGS base_backup = File('second');
DROP DATABASE shop;
