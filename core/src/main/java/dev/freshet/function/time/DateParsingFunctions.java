package dev.freshet.function.time;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.CANNOT_PARSE_DATETIME;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.freshet.context.Server;
import dev.freshet.error.QueryException;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.cast.TimeConversions;
import dev.freshet.function.primitive.JavaFunction;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.type.Ranges;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.format.SignStyle;
import java.time.format.TextStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** parseDateTime, which reads a time by a pattern in MySQL's notation. */
public final class DateParsingFunctions {
    private static final String USUAL_PATTERN = "%Y-%m-%d %H:%i:%s";
    private static final Map<String, String> SHORTHANDS =
            Map.of("%F", "%Y-%m-%d", "%T", "%H:%i:%s", "%R", "%H:%i", "%r", "%h:%i %p");
    private static final Cache<String, DateTimeFormatter> FORMATS =
            Caffeine.newBuilder().maximumSize(100).build();

    private DateParsingFunctions() {}

    public static void declare(Functions.Registry table) {
        JavaFunction parse = table.register(JavaFunction.of(
                "parse_time",
                Long.class,
                List.of(String.class, String.class, String.class),
                a -> seconds((String) a[0], (String) a[1], ZoneId.of((String) a[2]))));
        Function<Invocation, Term> orNull = call -> {
            String pattern = call.size() > 1 ? call.constantString(1) : USUAL_PATTERN;
            // A bad pattern fails here, even if there are no rows.
            FORMATS.put(pattern, format(pattern));
            Type.DateTime type = new Type.DateTime(
                    Objects.requireNonNullElse(CalendarFunctions.zone(call, 2), Types.zone(Server.TIME_ZONE)));
            Term seconds = parse.on(
                    Types.INT64, call.string(0), pattern, type.effectiveZone().getId());
            return TimeConversions.fromTicks(seconds.value(), type).as(type.orNull());
        };
        table.scalar("parseDateTimeOrNull", 1, 3).anyCase("str_to_date").is(orNull);
        table.scalar("parseDateTimeOrZero", 1, 3).is(call -> {
            Term time = orNull.apply(call);
            return time.orDefault(time.type().base());
        });
        table.scalar("parseDateTime", 1, 3).anyCase("to_unixtime").is(call -> {
            Term time = orNull.apply(call);
            return Term.of(
                    time.type().base(),
                    "coalesce(%s, %s)",
                    time,
                    Primitive.failure(
                            CANNOT_PARSE_DATETIME, "The text does not fit the pattern: ", Primitive.Argument.FIRST));
        });
    }

    private static @Nullable Long seconds(String text, String pattern, ZoneId zone) {
        try {
            TemporalAccessor parts =
                    FORMATS.get(pattern, DateParsingFunctions::format).parse(text);
            LocalDateTime local = LocalDateTime.from(parts);
            long seconds = parts.isSupported(ChronoField.OFFSET_SECONDS)
                    ? local.toEpochSecond(ZoneOffset.from(parts))
                    : Ranges.epochSecond(local, zone.getRules());
            return seconds >= 0 && seconds <= 0xFFFFFFFFL ? seconds : null;
        } catch (DateTimeException unfit) {
            return null;
        }
    }

    private static DateTimeFormatter format(String written) {
        DateTimeFormatterBuilder format = new DateTimeFormatterBuilder().parseCaseInsensitive();
        Pattern pieces = Pattern.compile("%.?|[^%]+", Pattern.DOTALL);
        String pattern = pieces.matcher(written)
                .replaceAll(piece -> Matcher.quoteReplacement(SHORTHANDS.getOrDefault(piece.group(), piece.group())));
        List<String> parts =
                pieces.matcher(pattern).results().map(MatchResult::group).toList();
        parts.forEach(part -> add(part, format));
        boolean hasHalfDays = parts.contains("%h") || parts.contains("%I") || parts.contains("%l");
        if (parts.contains("%p") && !hasHalfDays) {
            throw new QueryException(BAD_ARGUMENTS, "In the pattern of parseDateTime, %p needs an hour from 1 to 12");
        }
        // A time without a date is on 1970-01-01, and a date without a year is in 2000.
        boolean hasDate = parts.stream().anyMatch(part -> part.matches("%[mcbMde]"));
        return format.parseDefaulting(ChronoField.YEAR, hasDate ? 2000 : 1970)
                .parseDefaulting(ChronoField.MINUTE_OF_HOUR, 0)
                .parseDefaulting(ChronoField.SECOND_OF_MINUTE, 0)
                .parseDefaulting(ChronoField.MONTH_OF_YEAR, 1)
                .parseDefaulting(ChronoField.DAY_OF_MONTH, 1)
                .parseDefaulting(hasHalfDays ? ChronoField.AMPM_OF_DAY : ChronoField.HOUR_OF_DAY, 0)
                .toFormatter(Locale.ENGLISH)
                .withResolverStyle(ResolverStyle.STRICT);
    }

    private static void add(String part, DateTimeFormatterBuilder format) {
        switch (part) {
            case "%Y" -> format.appendValue(ChronoField.YEAR, 4);
            case "%y" -> format.appendValueReduced(ChronoField.YEAR, 2, 2, 1970);
            case "%m" -> format.appendValue(ChronoField.MONTH_OF_YEAR, 2);
            case "%c" -> format.appendValue(ChronoField.MONTH_OF_YEAR, 1, 2, SignStyle.NOT_NEGATIVE);
            case "%b" -> format.appendText(ChronoField.MONTH_OF_YEAR, TextStyle.SHORT);
            case "%M" -> format.appendText(ChronoField.MONTH_OF_YEAR, TextStyle.FULL);
            case "%d" -> format.appendValue(ChronoField.DAY_OF_MONTH, 2);
            case "%e" ->
                format.appendPattern("[ ]").appendValue(ChronoField.DAY_OF_MONTH, 1, 2, SignStyle.NOT_NEGATIVE);
            case "%H" -> format.appendValue(ChronoField.HOUR_OF_DAY, 2);
            case "%k" -> format.appendValue(ChronoField.HOUR_OF_DAY, 1, 2, SignStyle.NOT_NEGATIVE);
            case "%h", "%I" -> format.appendValue(ChronoField.CLOCK_HOUR_OF_AMPM, 2);
            case "%l" -> format.appendValue(ChronoField.CLOCK_HOUR_OF_AMPM, 1, 2, SignStyle.NOT_NEGATIVE);
            case "%p" -> format.appendText(ChronoField.AMPM_OF_DAY);
            case "%i" -> format.appendValue(ChronoField.MINUTE_OF_HOUR, 2);
            case "%s", "%S" -> format.appendValue(ChronoField.SECOND_OF_MINUTE, 2);
            case "%f" -> format.appendFraction(ChronoField.MICRO_OF_SECOND, 1, 6, false);
            case "%z" -> format.appendOffset("+HHMM", "+0000");
            case "%%" -> format.appendLiteral('%');
            default -> {
                if (part.startsWith("%")) {
                    throw new QueryException(NOT_IMPLEMENTED, "parseDateTime does not support " + part);
                }
                format.parseCaseSensitive().appendLiteral(part).parseCaseInsensitive();
            }
        }
    }
}
