SELECT 18446744073709551615 = 18446744073709551616., materialize(9007199254740993) > materialize(9007199254740992.), materialize(toInt64(3)) = materialize(3.), materialize(toInt64(3)) != materialize(nan), materialize(toInt64(3)) < materialize(inf);
SELECT exp10(23), exp10(-5), exp10(400), bitCount(CAST(-1 AS Int128)), bitCount(toUInt128('340282366920938463463374607431768211455'));
SELECT upperUTF8('Straße ﬀ'), lowerUTF8('ΟΔΟΣ İ'), upperUTF8('é'), extractAll('a', '');
SELECT hex(if(number = 0, toFixedString('a', 2), 'b')), transform(nullIf(number, 1), [0, NULL], ['zero', 'none'], '') FROM numbers(2);
SELECT map('a', 1) || map('b', 2), concat((1, 'a'), (2, 'b')), (1, NULL) = (2, 1), nullIf(1, 1) NOT IN range(materialize(4));
SELECT toTypeName([toLowCardinality('a')]), toTypeName((toLowCardinality('a'), 1)), toTypeName(CAST([(1, (2, 3))] AS Array(Tuple(a UInt8, b Tuple(c UInt8, d UInt8)))));
SELECT JSONExtractRaw('{"a":[1.0,2.05,"3.0"]}', 'a'), JSONExtractArrayRaw('[1.0]'), JSONExtractKeysAndValues('{"a":"x","b":[1]}', 'Array(UInt8)'), JSONExtractString('{"a":{"b":1.0}}', 'a'), JSONExtractString('{"a":null}', 'a');
SELECT empty(toUUID('00000000-0000-0000-0000-000000000000')), notEmpty(toFixedString('', 2)), simpleJSONExtractString(repeat('{"a":"b"}', number), 'a') FROM numbers(2);
SELECT replaceRegexpOne(materialize('a'), 'a', '\\1'); -- { serverError BAD_ARGUMENTS }
SELECT substringUTF8('héllo', -7, 4), substringUTF8('héllo', -6 - number, 4), substring('hello', -7, 4) FROM numbers(1);
