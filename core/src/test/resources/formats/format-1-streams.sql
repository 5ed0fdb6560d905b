-- format-1-streams.zip is the folder that these statements left in format 1. Never make it again with a later build.
CREATE TABLE orders (id UInt32, shop UInt32, total UInt32, day Date) ORDER BY id SETTINGS change_retention = 3000000000;
CREATE TABLE shops (id UInt32, city String) ORDER BY id SETTINGS change_retention = 3000000000;
INSERT INTO shops VALUES (1, 'Oslo'), (2, 'Lima');
INSERT INTO orders VALUES (1, 1, 10, '2020-01-01'), (2, 2, 20, '2020-01-02');
CREATE VIEW joined AS SELECT orders.id AS id, city FROM orders JOIN shops ON shop = shops.id;
CREATE MATERIALIZED VIEW large SETTINGS change_retention = 3000000000 AS SELECT id, total FROM orders WHERE total >= 20;
CREATE MATERIALIZED VIEW by_shop AS SELECT shop, sum(total) AS revenue, uniq(day) AS days FROM orders GROUP BY shop;
CREATE MATERIALIZED VIEW best SETTINGS change_retention = 3000000000 AS SELECT max(revenue) AS revenue FROM by_shop;
SYSTEM STOP VIEW large;
SYSTEM STOP VIEW by_shop;
SYSTEM STOP VIEW best;
REFRESH MATERIALIZED VIEW large;
REFRESH MATERIALIZED VIEW best;
CREATE MATERIALIZED VIEW daily REFRESH EVERY 50 YEAR LOOKBACK 7 DAY ON day ENGINE = MergeTree ORDER BY day EMPTY AS SELECT day, count() AS n FROM orders GROUP BY day;
REFRESH MATERIALIZED VIEW daily;
CREATE STREAM of_joined ON VIEW joined APPEND_ONLY = false;
CREATE STREAM of_large ON VIEW large APPEND_ONLY = false;
CREATE STREAM new_in_large ON VIEW large;
CREATE STREAM of_best ON VIEW best APPEND_ONLY = false;
-- The views have stored the first change, and lag by the others.
INSERT INTO orders VALUES (3, 1, 30, '2020-01-03');
REFRESH MATERIALIZED VIEW large;
REFRESH MATERIALIZED VIEW best;
INSERT INTO orders VALUES (4, 1, 40, '2020-01-04');
DELETE FROM orders WHERE id = 2;
