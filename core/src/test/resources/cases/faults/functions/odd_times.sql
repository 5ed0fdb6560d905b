SELECT toDate(19000, 'Asia/Tokyo'), toDate(1700000000, 'Asia/Tokyo'), toDate32(-5, 'UTC'), toDate(toUInt16(19000), 'America/Lima');
SELECT INTERVAL 1 DAY + INTERVAL 2 HOUR, INTERVAL 1 DAY - INTERVAL 3 DAY, [INTERVAL 1 DAY, INTERVAL 1 HOUR], INTERVAL 1 YEAR = INTERVAL 12 MONTH, toIntervalHour(INTERVAL 2 DAY), INTERVAL 1 WEEK > INTERVAL 6 DAY;
SELECT INTERVAL 1 MONTH > INTERVAL 1 DAY; -- { serverError NO_COMMON_TYPE }
SELECT toDate('2024-01-31') - (INTERVAL 1 MONTH + INTERVAL 1 DAY);
SELECT toMonday(toDate(0)), toStartOfWeek(toDateTime(0)), toMonday(toNullable(toDate(4))), toMonday(CAST(NULL AS Nullable(Date)));
SELECT toStartOfInterval(toDateTime('2024-01-01 10:17:00', 'Asia/Kathmandu'), INTERVAL 7 SECOND), toStartOfFiveMinutes(toDateTime('1971-01-01 10:17:10', 'Africa/Monrovia'));
SELECT toDateTime(toDate('2011-12-30'), 'Pacific/Apia'), toStartOfHour(toDateTime('2024-10-06 02:40:00', 'Australia/Lord_Howe'));
SELECT makeDate(2149, 6, 7), makeDateTime(1924, 12, 31, 23, 59, 59), makeDateTime(2283, 1, 1, 0, 0, 0), makeDateTime(1984, 1, 1, -1, 0, 0), makeDateTime(1984, 2, 30, 25, 0, 0, 'Europe/Rome');
SELECT fromUnixTimestamp64Second(1234567891011), [fromUnixTimestamp64Second(-62167219201)], accurateCastOrNull(-1, 'DateTime'), accurateCastOrNull(5000000000, 'Date');
SELECT age('microsecond', toDateTime64('2015-08-18 20:30:36.100200005', 9), toDateTime64('2015-08-18 20:30:41.200400004', 9));
SELECT toDateTime('01/02/2024'), toDateTimeOrNull(materialize('Jan 5 2024 10:00')), toDateTimeOrNull('soon');
SELECT s, parseDateTimeBestEffortOrNull(s), parseDateTimeBestEffortUSOrNull(s) FROM (SELECT arrayJoin(['2017', '201702', '20100', '20170102030405', '2017-01-02T03:04:05.678+01:30', '2017-01-02 3:04 pm', '2017/01/02 12:30 AM', '20170102T030405Z', '2017-01-02 03', '02/01/17', '1/2/2017 03:04:05 -0100', '13/12/2019', '12/13/2019', '2 Feb 2017', 'Feb 2017', '2017 Apr 02 01:02:03', 'Sun, 11 Feb 2018 06:40:50 GMT', 'February 3, 2021', '01:02:03 2017-04-02', '2017-02-30', '2017-13-01', '1500000000', '2017-01-02 03:04:05 abc', '2017-01-02 030405', '']) AS s);
WITH toDateTime('2020-06-16 01:00:00') AS at SELECT at ORDER BY at WITH FILL FROM toDateTime('2020-06-16 00:00:00') TO toDateTime('2020-06-16 02:00:00') STEP 1800;
