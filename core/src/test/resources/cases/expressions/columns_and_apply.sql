-- COLUMNS picks columns by a pattern, and APPLY calls a function on each.
CREATE TABLE sales (shop String, sold_tea UInt32, sold_milk UInt32, price Float64) ENGINE = MergeTree ORDER BY shop;
INSERT INTO sales VALUES ('a', 1, 2, 0.5), ('a', 3, 4, 1.5), ('b', 5, 6, 2.5);
SELECT COLUMNS('^sold') FROM sales ORDER BY ALL FORMAT TSVWithNames;
SELECT shop, COLUMNS('sold') APPLY sum FROM sales GROUP BY shop ORDER BY shop FORMAT TSVWithNames;
SELECT * EXCEPT shop APPLY (max) APPLY toString FROM sales FORMAT TSVWithNamesAndTypes;
SELECT COLUMNS('tea|price') APPLY (quantileExact(0.5)) FROM sales FORMAT TSVWithNames;
SELECT COLUMNS('sold') APPLY (x -> argMax(x, price) + 1) FROM sales FORMAT TSVWithNames;
SELECT COLUMNS('sold') REPLACE (sold_tea * 10 AS sold_tea) APPLY sum FROM sales;
SELECT plus(COLUMNS('sold')), shop, COLUMNS('nothing') FROM sales ORDER BY 1;
SELECT COLUMNS('tea') APPLY negate, shop AS sold_tea FROM sales ORDER BY 1;
CREATE MATERIALIZED VIEW totals AS SELECT shop, COLUMNS('sold') APPLY sum FROM sales GROUP BY shop;
INSERT INTO sales VALUES ('b', 1, 1, 1);
SELECT * FROM totals ORDER BY shop FORMAT TSVWithNames;
