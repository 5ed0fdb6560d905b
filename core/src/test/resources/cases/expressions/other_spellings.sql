-- A subquery may be an argument of a function that is spelled with a lambda.
SELECT hasAny([toString(number)], (SELECT groupArray(toString(number)) FROM numbers(2))), hasAll([toString(number)], (SELECT groupArray(toString(number)) FROM numbers(1))) FROM numbers(3);
-- A constant that is too large for the quick way takes the other.
SELECT toUInt64(1e19), toUInt64(toFloat32(1e19)), toUInt64(-1.5), toUInt64(2.5);
SELECT toUInt64(number * 5e18 - 1.5) FROM numbers(4);
SELECT length(toString(toDate32(bitNot(toUInt128(number))))) FROM numbers(1);
-- Long runs of digits that end badly take linear time.
SELECT JSONExtractFloat(concat('"', repeat('1', 500000 + number), 'x"')), parseReadableSizeOrNull(concat(repeat('1', 500000 + number), 'x')) FROM numbers(1);
