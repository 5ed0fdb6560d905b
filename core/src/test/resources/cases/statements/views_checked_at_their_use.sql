CREATE TABLE spans (project UInt8, name String) ENGINE = MergeTree ORDER BY project;
INSERT INTO spans VALUES (1, 'a'), (2, 'b');
CREATE VIEW early SQL SECURITY INVOKER AS SELECT name, kind FROM spans WHERE project = {project:UInt8};
CREATE VIEW above AS SELECT * FROM later WHERE project = {project:UInt8};
CREATE VIEW unparameterized AS SELECT name, kind FROM spans; -- { serverError UNKNOWN_IDENTIFIER }
SELECT * FROM early(project = 1); -- { serverError UNKNOWN_IDENTIFIER }
ALTER TABLE spans ADD COLUMN kind UInt8 DEFAULT 7;
SELECT * FROM early(project = 1);
CREATE VIEW later AS SELECT project, upper(name) AS loud FROM spans;
SELECT loud FROM above(project = 2);
