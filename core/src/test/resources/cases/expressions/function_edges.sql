-- NULL, NaN, empty matches and brackets that open no group.
SELECT min2(n, 2), max2(n, 2), min2(2, n), max2(2, n) FROM (SELECT arrayJoin([NULL, 1]) AS n) ORDER BY n;
SELECT LinfNorm([nan, 1]), LinfDistance([inf], [inf]);
SELECT extractGroups('', '(a*)'), extractGroups('ab', '($)'), extractGroups('ab', '(x)');
SELECT extractGroups('a(b', '\\Q(\\E(b)'), extractGroups('a(', '([[:alpha:](])(.)'), extractGroups('1?', '(\\d?)(\\?)');
SELECT arrayShiftLeft([1, 2], 1, 300); -- { serverError ILLEGAL_TYPE_OF_ARGUMENT }
SELECT arrayShiftLeft([1, 300], 1, 7), arrayShiftRight(['a', NULL], 1, 'b');
