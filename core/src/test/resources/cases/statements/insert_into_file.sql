INSERT INTO FUNCTION file('inserted.csv', CSVWithNames) SELECT number AS id, toString(number) AS name FROM numbers(2) SETTINGS engine_file_truncate_on_insert = 1;
INSERT INTO TABLE FUNCTION file('inserted' || '.csv', 'CSVWithNames', 'id UInt8, name String') VALUES (7, 'a,b'), (8, NULL);
INSERT INTO FUNCTION file('inserted.csv', CSVWithNames, 'id UInt8, name String') SELECT 265, 3.5;
SELECT * FROM file('inserted.csv', LineAsString);
SET engine_file_truncate_on_insert = 1;
INSERT INTO FUNCTION file('inserted.parquet') SELECT number + 1 AS n, [n] AS list FROM numbers(2);
INSERT INTO FUNCTION file('inserted.jsonl.gz') SELECT 1 + 1;
SET engine_file_truncate_on_insert = 0;
INSERT INTO FUNCTION file('inserted.parquet') SELECT 1 AS n, [n] AS list; -- { serverError CANNOT_APPEND_TO_FILE }
INSERT INTO FUNCTION file('inserted.jsonl.gz') SELECT 2 + 2;
SELECT * FROM file('inserted.parquet') ORDER BY n;
SELECT * FROM file('inserted.jsonl.gz', LineAsString);
