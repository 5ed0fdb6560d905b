-- A million orders over ten days, and a view of their daily totals.
CREATE TABLE orders (id UInt64, placed DateTime, amount Decimal(12, 2), status LowCardinality(String))
ORDER BY placed;

INSERT INTO orders
SELECT number,
       toDateTime('2026-03-01 00:00:00') + intDiv(number * 864, 1000),
       toDecimal64(500 + number * 7919 % 9501, 2) / 100,
       if(number % 10 = 0, 'refunded', 'paid')
FROM numbers(1000000);

CREATE MATERIALIZED VIEW daily AS
SELECT toDate(placed) AS day, count() AS orders, sum(amount) AS revenue
FROM orders WHERE status = 'paid' GROUP BY day;

-- Build the view, then stop its background refresh so that its storage falls behind.
REFRESH MATERIALIZED VIEW daily;
SYSTEM STOP VIEW daily;
SELECT 'before' AS stage, * FROM daily ORDER BY day LIMIT 3;

-- A late order, a corrected amount and a purge.
INSERT INTO orders VALUES (1000000, '2026-03-01 09:30:00', 1000.00, 'paid');
UPDATE orders SET amount = amount + 500 WHERE id = 100001;
DELETE FROM orders WHERE placed >= '2026-03-03 23:00:00' AND placed < '2026-03-04';

-- Nothing was refreshed, yet the view is right: it is read as its storage plus the change.
SELECT 'after' AS stage, * FROM daily ORDER BY day LIMIT 3;
SELECT view, read_path, pending_rows FROM system.materialized_views;
SELECT (SELECT sum(revenue) FROM daily) = (SELECT sum(amount) FROM orders WHERE status = 'paid') AS view_equals_query;
