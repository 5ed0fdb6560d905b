-- TabSeparated escapes a document as it does a string.
SELECT doc.q::String, doc FROM format(TSV, 'doc JSON', '{"q":"a\\\\"b\\\\\\\\c"}');
SELECT doc.q::String FROM format(TSKV, 'doc JSON', 'doc={"q":"a\\\\"b\\\\\\\\c"}\n');
