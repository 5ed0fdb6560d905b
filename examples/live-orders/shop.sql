-- A shop in PostgreSQL whose rows are corrected and deleted as well as added.
CREATE TABLE customers (customer_id int PRIMARY KEY, country text NOT NULL);
CREATE TABLE orders (order_id bigserial PRIMARY KEY, customer_id int NOT NULL, total numeric(10, 2) NOT NULL);

CREATE FUNCTION any_country() RETURNS text LANGUAGE sql AS
$$ SELECT (ARRAY['Brazil', 'France', 'Germany', 'India', 'Japan', 'Kenya'])[1 + floor(random() * 6)] $$;

INSERT INTO customers SELECT id, any_country() FROM generate_series(0, 59) AS id;
INSERT INTO orders (customer_id, total) SELECT id % 60, random() * 200 FROM generate_series(1, 600) AS id;

CREATE PROCEDURE trade() LANGUAGE sql AS $$
    INSERT INTO orders (customer_id, total) VALUES (floor(random() * 60), random() * 200);
    UPDATE orders SET total = random() * 200 WHERE order_id = (SELECT order_id FROM orders ORDER BY random() LIMIT 1);
    DELETE FROM orders WHERE order_id = (SELECT min(order_id) FROM orders);
    UPDATE customers SET country = any_country() WHERE customer_id = (SELECT floor(random() * 60));
$$;
