-- format-2-mirror.zip is the folder that these statements left. Never make it again with a later build.
-- The source had two orders, a table of terms with an infinite date, and a table without a key.
CREATE DATABASE shop ENGINE = MaterializedPostgreSQL('127.0.0.1:15432', 'postgres', 'admin', 'unused') SETTINGS retained_log_alert_bytes = 1000;
CREATE MATERIALIZED VIEW revenue AS SELECT sum(total) FROM shop.orders;
SYSTEM SYNC DATABASE shop; -- This fails, once the table of terms has stopped.
SYSTEM STOP EXTERNAL WRITES;
