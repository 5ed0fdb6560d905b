#!/usr/bin/env python3
"""Evaluates seeded random expressions on Freshet and on ClickHouse, over the same awkward rows, and lists disagreements.

An expression counts when ClickHouse accepts it. Types and values must match, and where ClickHouse fails on a row Freshet
must fail too. What docs/differences.md lists as a difference is counted apart.
"""
import argparse
import collections
import http.client
import math
import random
import re
import sys
from urllib.parse import urlsplit

COLUMNS = {
    "u8 UInt8": ["0", "1", "255", "7", "2", "100"],
    "i8 Int8": ["0", "-128", "127", "-7", "3", "-1"],
    "i32 Int32": ["0", "-2147483648", "2147483647", "-15", "25", "1000"],
    "u32 UInt32": ["0", "1", "4294967295", "86400", "1735689600", "35"],
    "i64 Int64": ["0", "-9223372036854775808", "9223372036854775807", "-3", "12345678901", "5"],
    "u64 UInt64": ["0", "1", "18446744073709551615", "9", "5000000000", "2"],
    "f32 Float32": ["0", "-1.5", "3e38", "0.1", "2.5", "-0.25"],
    "f64 Float64": ["0", "nan", "inf", "-2.5", "1234.5678", "1e-7"],
    "dec Decimal(12, 2)": ["0", "-0.05", "9999999999.99", "19.99", "2.5", "-100"],
    "ni Nullable(Int32)": ["NULL", "0", "-4", "NULL", "9", "2"],
    "nf Nullable(Float64)": ["1.5", "NULL", "-0.5", "NULL", "0", "8"],
    "flag Bool": ["false", "true", "true", "false", "true", "false"],
    "s String": ["''", "'a'", "' Hello, World '", "'a,b,,c'", "'12'", "'it''s\\t100%'"],
    "text String": ["''", "'-7'", "'3.25'", "'2025-02-03'", "'2025-02-03 04:05:06'", "'Caf\u00e9 a'"],
    "ns Nullable(String)": ["NULL", "''", "'b'", "'A b'", "NULL", "'42'"],
    "lc LowCardinality(String)": ["'x'", "''", "'a'", "'a'", "'Yy'", "','"],
    "url String": ["''", "'https://www.a.example.com:8080/p/q?x=1&y=%20z#f'", "'a.org/path'", "'/only?x=2&flag'", "'ftp://u:p@h.net'", "'http://localhost/?a=b'"],
    "json String": ["''", "'{\"a\":1,\"b\":[1,\"x\",null],\"c\":{\"a\":\"7\"}}'", "'[1,2.5,true]'", "'{\"a\":null}'", "'{\"a\":\"t\",\"b\":[]}'", "'{\"a\":-2.75,'"],
    "d Date": ["'1971-01-01'", "'2024-02-29'", "'2100-12-31'", "'2025-01-31'", "'2025-03-30'", "'2023-01-01'"],
    "dt DateTime": ["'1971-01-01 00:00:00'", "'2024-02-29 13:47:31'", "'2090-12-31 23:59:59'", "'2025-01-31 00:00:01'", "'2025-10-26 00:30:00'", "'2023-01-01 12:00:00'"],
    "local DateTime('Europe/Berlin')": ["'1990-06-01 00:00:00'", "'2025-03-30 03:00:00'", "'2025-10-26 02:30:00'", "'2025-03-29 02:30:00'", "'2025-01-01 00:30:00'", "'2024-12-31 23:59:59'"],
    "fine DateTime64(3)": ["'1971-01-01 00:00:00'", "'2024-02-29 13:47:31.999'", "'2090-12-31 23:59:59.5'", "'2025-01-31 00:00:01.001'", "'2025-06-15 06:07:08.090'", "'2023-01-01 12:00:00'"],
    "ints Array(Int32)": ["[]", "[1]", "[3, -1, 3, 2]", "[0, 0]", "[5, 4, 4, 9]", "[2, 7]"],
    "words Array(String)": ["[]", "['']", "['b', 'a', 'b']", "['a']", "['x', 'Y']", "['a', 'c']"],
    "holes Array(Nullable(Int32))": ["[]", "[NULL]", "[2, NULL, 1]", "[1, 1]", "[NULL, NULL, 3]", "[0]"],
    "m Map(String, UInt8)": ["{}", "{'a': 1}", "{'b': 2, 'a': 0}", "{'': 5}", "{'x': 255}", "{'a': 3, 'c': 4}"],
}

# The kinds of argument, each with its columns and constants.
LEAVES = {
    "int": "u8|i8|i32|u32|i64|u64|ni|flag|0|1|-1|3|300|NULL",
    "num": "u8|i8|i32|u32|f32|f64|dec|ni|nf|0|2|-2.5|0.5|u64|i64",
    "small": "0|1|2|3|-1|-2|5|toInt8(i32 % 4)|toUInt8(u8 % 5)",
    "digits": "0|1|2|-1|3",
    "cond": "flag|u8 > 1|ni > 0|s = 'a'|1|0",
    "str": "s|s|text|ns|lc|''|'a'|','|'World'",
    "url": "url", "json": "json", "key": "'a'|'b'|'c'|1|-1|2",
    "pattern": "'a'|'^.?$'|'(\\\\w+)'|'[0-9]+'|'l+'|',|;'",
    "time": "d|dt|local|fine", "moment": "dt|local|fine", "zone": "'UTC'|'Asia/Kolkata'|'America/New_York'",
    "unit": "'second'|'minute'|'hour'|'day'|'week'|'month'|'quarter'|'year'",
    "interval": "INTERVAL 1 DAY|INTERVAL 3 DAY|INTERVAL 15 MINUTE|INTERVAL 5 HOUR|INTERVAL 2 WEEK|INTERVAL 1 MONTH|INTERVAL 5 MONTH|INTERVAL 2 YEAR|INTERVAL 7 SECOND|INTERVAL 1 QUARTER",
    "ints": "ints|ints|holes|[1, 2]", "words": "words|['a', ',']", "map": "m",
}
LEAVES["any"] = "|".join(LEAVES[kind] for kind in ("num", "str", "time", "ints", "words", "map"))

# "result: names (arguments)". A form with {} in it is a pattern in place of names.
FORMS = """
num: plus minus multiply divide modulo intDiv intDivOrZero moduloOrZero greatest least ifNull coalesce nullIf pow (num num)
num: negate abs sign round floor ceil trunc sqrt cbrt exp log log2 log10 toFloat32 toFloat64 assumeNotNull toNullable (num)
num: round floor ceil trunc (num digits)
num: toDecimal64({},2) toDecimal128({},4) ifNotFinite({},0.5) (num)
int: toInt8 toInt16 toInt32 toInt64 toUInt8 toUInt16 toUInt32 toUInt64 toBool(ifNull({},0)) (int)
int: toInt32 toInt64 accurateCastOrNull({},'UInt8') accurateCastOrNull({},'Int32') (num)
int: bitAnd bitOr bitXor plus minus multiply modulo intDiv (int int)
int: bitNot bitCount (int)
int: bitShiftLeft bitShiftRight (int small)
cond: equals notEquals less lessOrEquals greater greaterOrEquals (num num)
cond: equals less greaterOrEquals (str str)
cond: equals less greater (time time)
cond: and or xor (cond cond)
cond: not (cond)
cond: isNull isNotNull (any)
cond: isNaN isFinite isInfinite ({}in(1,2,NULL)) notIn({},(0,-1,2.5)) (num)
num: if (cond num num)
str: if (cond str str)
str: toString toTypeName toJSONString (any)
int: toInt32OrNull toUInt8OrZero toInt64OrZero toUInt64OrNull length lengthUTF8 empty notEmpty (str)
num: toFloat64OrNull toFloat32OrZero toDecimal64OrNull({},1) (str)
time: toDateOrNull toDateOrZero toDateTimeOrNull parseDateTimeBestEffortOrNull (str)
str: lower upper trimBoth trimLeft trimRight reverseUTF8 hex base64Encode encodeURLComponent decodeURLComponent lowerUTF8 upperUTF8 (str)
str: substringUTF8 leftUTF8 rightUTF8 substring left right repeat leftPad rightPad({},{},'xy') substringIndex({},',',{}) (str small)
str: substringUTF8 substring (str small small)
str: concat concatWithSeparator('-',{},{}) format('{{}}:{{}}',{},{}) (str any)
str: replaceAll replaceOne (str str str)
str: extract replaceRegexpAll({},{},'<>') replaceRegexpOne({},{},'') (str pattern)
cond: match (str pattern)
words: extractAll (str pattern)
int: position positionUTF8 positionCaseInsensitive countSubstrings startsWith endsWith like ilike (str str)
int: position (str str small)
cond: like({},'%a%') ilike({},'_HELLO%') hasToken({},'a') multiSearchAny({},['b','ll']) (str)
words: splitByChar(',',{}) splitByString('l',{}) splitByWhitespace (str)
str: hex (int)
str: formatReadableSize formatReadableQuantity toDecimalString({},2) (num)
str: protocol domain domainWithoutWWW topLevelDomain path pathFull queryString fragment cutQueryString cutFragment cutQueryStringAndFragment cutWWW extractURLParameter({},'x') (url)
words: extractURLParameters extractURLParameterNames (url)
int: port (url)
str: JSONExtractString JSONExtractRaw (json key)
int: JSONExtractInt JSONExtractUInt JSONExtractBool JSONHas JSONLength JSONExtract({},{},'Nullable(Int8)') (json key)
int: JSONExtractInt JSONHas (json key key)
num: JSONExtractFloat (json key)
words: JSONExtractKeys JSONExtractArrayRaw JSONExtract({},{},'Array(String)') (json key)
any: isValidJSON JSON_VALUE({},'$.a') simpleJSONExtractString({},'a') simpleJSONExtractInt({},'a') JSONExtractKeysAndValues({},'Int32') JSONExtract({},'Map(String,String)') (json)
int: toYear toQuarter toMonth toDayOfMonth toDayOfWeek toDayOfYear toISOWeek toISOYear toWeek toYYYYMM toYYYYMMDD toYYYYMMDDhhmmss toUnixTimestamp (time)
int: toHour toMinute toSecond toMillisecond timeZoneOffset toUInt32 (moment)
time: toDate toDate32 toDateTime toDateTime64({},3) toMonday toStartOfWeek toStartOfWeek({},1) toStartOfMonth toLastDayOfMonth toStartOfQuarter toStartOfYear toStartOfDay (time)
moment: toStartOfMinute toStartOfFiveMinutes toStartOfFifteenMinutes toStartOfHour (moment)
time: toTimeZone toDate toStartOfDay toStartOfHour (moment zone)
time: toStartOfInterval plus minus (time interval)
time: plus minus addDays addMonths addYears subtractWeeks addHours addMinutes subtractSeconds (time small)
time: dateTrunc (unit time)
int: dateDiff age (unit time time)
num: minus (time time)
str: formatDateTime({},'%F_%T_%a_%b_%j_%e_%M_%u_%y_%z') dateName('weekday',{}) monthName (time)
int: length empty arrayUniq arraySum arrayMin arrayMax arrayCount(x->x>1,{}) arrayExists(x->x<0,{}) arrayAll(x->x>0,{}) arrayFirst(x->x>2,{}) arrayFirstIndex(x->x>2,{}) (ints)
num: arrayAvg arrayReduce('max',{}) arrayReduce('uniqExact',{}) arrayReduce('median',{}) (ints)
int: arrayElement has indexOf countEqual (ints small)
ints: arraySort arrayReverseSort arrayReverse arrayDistinct arrayCompact arrayPopBack arrayPopFront arrayEnumerate arrayEnumerateUniq arrayCumSum arrayDifference arrayMap(x->x*2,{}) arrayFilter(x->x>1,{}) arraySort(x->-x,{}) (ints)
ints: arraySlice arrayPushBack arrayPushFront arrayResize (ints small)
ints: arraySlice (ints small small)
ints: arrayConcat arraySort(arrayIntersect({},{})) (ints ints)
cond: hasAny hasAll equals (ints ints)
ints: range (small)
ints: array (int int)
str: arrayStringConcat({},'-') (words)
str: arrayElement (words small)
cond: has (words str)
words: arraySort arrayDistinct arrayMap(x->upper(x),{}) (words)
words: mapKeys (map)
ints: mapValues (map)
int: arrayElement mapContains (map str)
map: mapFilter((k,v)->v>1,{}) mapApply((k,v)->(upper(k),v),{}) (map)
any: tuple arrayZip([{}],[{}]) (any any)
"""
AGGREGATES = """
count sum avg min max any anyLast uniq uniqExact groupArray sumOrNull avgOrNull maxOrNull sumDistinct quantile(0.3) quantileExact(0.7) quantilesExact(0,1) varPop stddevSamp (num)
count min max uniqExact groupArray anyLast (any)
sumIf minIf avgIf uniqExactIf groupArrayIf (num cond)
sumArray uniqExactArray maxArray groupArrayArray (ints)
sumMap maxMap (map)
groupBitOr groupBitAnd groupBitXor (int)
"""


def forms(text):
    for line in text.strip().split("\n"):
        kind, names, arguments = re.fullmatch(r"(?:(\w+): )?(.*) \(([\w ]+)\)", line).groups()
        for name in names.split():
            slots = ", ".join("{}" for _ in arguments.split())
            yield kind, name if "{}" in name else f"{name}({slots})", arguments.split()


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.forms = list(forms(FORMS))
        self.aggregates = list(forms(AGGREGATES))

    def fill(self, form, depth):
        return form[1].format(*(self.expression(kind, depth) for kind in form[2]))

    def expression(self, kind, depth):
        fitting = [form for form in self.forms if form[0] == kind or kind == "any" or (kind, form[0]) == ("num", "int")]
        if depth == 0 or not fitting or self.random.random() < 0.5:
            return self.random.choice(LEAVES[kind].split("|") if kind != "pattern" else re.findall(r"'.*?'", LEAVES[kind]))
        return self.fill(self.random.choice(fitting), depth - 1)

    def query(self, depth):
        if self.random.random() < 0.1:
            value = self.fill(self.random.choice(self.aggregates), depth - 1)
            return value, f"SELECT toTypeName({value}), {value} FROM compared WHERE n < {self.random.choice([0, 1, 2, 6])}"
        value = self.fill(self.random.choice(self.forms), depth - 1)
        return value, f"SELECT toTypeName({value}), {value} FROM compared ORDER BY n"


class Server:
    def __init__(self, url):
        self.connection = http.client.HTTPConnection(urlsplit(url).netloc, timeout=60)

    def run(self, sql):
        self.connection.request("POST", "/", sql.encode())
        response = self.connection.getresponse()
        return response.status == 200, response.read().decode(errors="replace")


def close(ours, theirs):
    """Floats may differ in their last digits: ClickHouse's exp and log are approximations, and sums have no fixed order."""
    number = r"-?\d+(?:\.\d+)?(?:e-?\d+)?"
    pairs = zip(re.findall(number, ours), re.findall(number, theirs))
    return re.sub(number, "0", ours) == re.sub(number, "0", theirs) and all(math.isclose(float(a), float(b), rel_tol=1e-6, abs_tol=1e-8) for a, b in pairs)


def documented(value, ok, ours, theirs):
    """The name of the documented difference that explains a disagreement, if one does."""
    if not ok and re.search("VALUE_IS_OUT_OF_RANGE|DECIMAL_OVERFLOW", ours):
        return "overflow is an error"
    if "NO_COMMON_TYPE" in ours and re.search(r"\b(if|array|ifNull|ifNotFinite|coalesce|arrayPush\w+)\(", value):
        return "no Variant"
    if re.sub(r"LowCardinality|[()]", "", ours) == re.sub(r"LowCardinality|[()]", "", theirs):
        return "LowCardinality is dropped"
    if re.search(r"\b(var|stddev)", value) and "nan" in ours:
        return "variance keeps nan"
    if re.search(r"\b(modulo|intDiv)\w*\(", value) and "\t" in ours and re.search(r"\b(u32|u64|toYYYY\w+)\b", value) and re.search(r"\bi\d+|-|\bni\b", value):
        return "mixed signs divide exactly"
    if re.search(r"\bmodulo\w*\(.*(dec|Decimal)", value):
        return "Decimal remainders are exact"
    if ok and re.search(r"\b(19[0-6]\d|21[1-9]\d|210[6-9])-?\d\d", ours):
        return "dates do not wrap"
    if re.search(r"avg\w*\(.*[iu]64", value):
        return "averages do not wrap"
    if re.search(r"\bhas\(.*(\bns|, -\d)\)", value) and "\t1" in theirs:
        return "an array has only what it can hold"
    if re.search(r"\b(age|dateDiff)\(.*(\blocal\b|'week')", value):
        return "age in weeks or across zones"
    if "parseDateTimeBestEffort" in value and ours.count("\\N") > theirs.count("\\N"):
        return "no guessed year"
    if ok and re.search(r"Float|\b(exp|log\d*|cbrt|pow)\(", theirs + value) and close(ours, theirs):
        return "last digits of floats"
    return None


def unfailing(value, ours, theirs):
    """The documented difference by which Freshet has an answer where ClickHouse fails."""
    if "minimal signed number" in theirs:
        return "mixed signs divide exactly"
    return "values that are not needed never fail" if "\\N" in ours or "OrZero(" in value else None


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--freshet", default="http://127.0.0.1:8123")
    parser.add_argument("--clickhouse", default="http://127.0.0.1:8124")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=5000)
    parser.add_argument("--depth", type=int, default=2)
    arguments = parser.parse_args()
    freshet, clickhouse = Server(arguments.freshet), Server(arguments.clickhouse)
    rows = ", ".join(f"({n}, {', '.join(row)})" for n, row in enumerate(zip(*COLUMNS.values())))
    for server in (freshet, clickhouse):
        for sql in (f"CREATE OR REPLACE TABLE compared (n UInt8, {', '.join(COLUMNS)}) ENGINE = MergeTree ORDER BY n", f"INSERT INTO compared VALUES {rows}"):
            ok, answer = server.run(sql)
            if not ok:
                sys.exit(answer)

    generator, tally, seen = Generator(arguments.seed), collections.Counter(), set()
    for _ in range(arguments.count):
        value, sql = generator.query(arguments.depth)
        if sql in seen:
            continue
        seen.add(sql)
        accepted, theirs = clickhouse.run(sql)
        ok, ours = freshet.run(sql)
        if "LOGICAL_ERROR" in ours:
            verdict = "disagree"
        elif not accepted:
            missed = ok and re.search("ILLEGAL_DIVISION|CANNOT_PARSE|CANNOT_INSERT_NULL", theirs)
            verdict = "refused by ClickHouse" if not missed else unfailing(value, ours, theirs) or "disagree"
        else:
            verdict = "agree" if ok and ours == theirs else documented(value, ok, ours, theirs) or "disagree"
        tally[verdict] += 1
        if verdict == "disagree":
            lines = [(a, b) for a, b in zip(ours.split("\n"), theirs.split("\n")) if a != b] or [(ours, theirs)]
            print(f"{value}\n    Freshet {lines[0][0][:150]}\n    ClickHouse {lines[0][1][:150]}")
    print(", ".join(f"{count} {verdict}" for verdict, count in tally.most_common()))
    return 1 if tally["disagree"] else 0


if __name__ == "__main__":
    sys.exit(main())
