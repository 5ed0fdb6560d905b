-- Half of a surrogate pair keeps its bytes, wide characters take two cells, and a late timestamp prints as it is.
SELECT hex(item), hex(list[1]) FROM format(JSONEachRow, '{"item": "a\\ude00b", "list": ["\\udf01"]}');
SELECT visibleWidth('茶 tea'), visibleWidth(12.5), visibleWidth(NULL), visibleWidth(['a']);
SELECT fromUnixTimestamp(9000000000, '%Y-%m-%d %H:%i:%S.%f'), fromUnixTimestampInJodaSyntax(9000000000, 'yyyy', 'Asia/Tokyo');
SELECT arrayReduceInRanges('sum', [(-5, 4), (-3, 2), (2, 9)], [1, 2, 4]);
