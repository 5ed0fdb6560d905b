-- format-2-automatic.zip is the folder that these statements left. Never make it again with a later build.
-- With automatic_views = 1, the last statement was run until a view answered it.
CREATE TABLE sales ORDER BY id AS SELECT toUInt32(number) AS id, toUInt8(number % 3) AS shop FROM numbers(30000);
SELECT count() FROM sales WHERE shop = 1;
