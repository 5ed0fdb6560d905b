package dev.freshet.context;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;

import dev.freshet.error.QueryException;
import dev.freshet.type.Quoting;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The declaration of one setting. */
public record Setting<T>(String name, Class<T> type, T defaultValue, Function<String, T> parser, String description) {
    /** A number with an optional factor, as in 500M or 4Gi. */
    private static final Pattern COUNT = Pattern.compile("(\\d{1,18}|\\d{1,3}e\\d{1,2})(?:([kKMGT])(i?))?");

    /** Two counts can be added without overflow. */
    private static final BigInteger LARGEST_COUNT = BigInteger.TEN.pow(18);

    static final String IGNORED = "Accepted and ignored.";
    static final String FIXED = "Only the behavior of its default is supported.";

    public static Setting<Boolean> flag(String name, boolean defaultValue, String description) {
        return new Setting<>(
                name,
                Boolean.class,
                defaultValue,
                text -> switch (text.toLowerCase(Locale.ROOT)) {
                    case "1", "true" -> true;
                    case "0", "false" -> false;
                    default -> throw invalid(name, text, "0 or 1");
                },
                description);
    }

    public static Setting<Long> count(String name, long defaultValue, String description) {
        return new Setting<>(
                name,
                Long.class,
                defaultValue,
                text -> {
                    Matcher count = COUNT.matcher(text);
                    if (!count.matches()) {
                        throw invalid(name, text, "a whole number from 0");
                    }
                    int power = count.group(2) == null
                            ? 0
                            : "KMGT".indexOf(count.group(2).toUpperCase(Locale.ROOT)) + 1;
                    BigInteger unit = BigInteger.valueOf("i".equals(count.group(3)) ? 1024 : 1000)
                            .pow(power);
                    return new BigDecimal(count.group(1))
                            .toBigInteger()
                            .multiply(unit)
                            .min(LARGEST_COUNT)
                            .longValue();
                },
                description);
    }

    static Setting<Duration> seconds(String name, long defaultValue, String description) {
        return new Setting<>(
                name,
                Duration.class,
                Duration.ofSeconds(defaultValue),
                text -> {
                    if (!text.matches("\\d{1,12}(\\.\\d*)?")) {
                        throw invalid(name, text, "a number of seconds from 0");
                    }
                    // Rounded up, as 0 often means no limit.
                    return Duration.ofMillis(new BigDecimal(text)
                            .movePointRight(3)
                            .setScale(0, RoundingMode.UP)
                            .longValue());
                },
                description);
    }

    public static Setting<String> text(String name, String defaultValue, String description) {
        return new Setting<>(name, String.class, defaultValue, text -> text, description);
    }

    static Setting<String> text(
            String name, String defaultValue, Predicate<String> isValid, String expected, String description) {
        return new Setting<>(
                name,
                String.class,
                defaultValue,
                text -> {
                    if (!isValid.test(text)) {
                        throw invalid(name, text, expected);
                    }
                    return text;
                },
                description);
    }

    public static <E extends Enum<E>> Setting<E> choice(String name, E defaultValue, String description) {
        List<E> choices = List.of(defaultValue.getDeclaringClass().getEnumConstants());
        return new Setting<>(
                name,
                defaultValue.getDeclaringClass(),
                defaultValue,
                text -> choices.stream()
                        .filter(choice -> choice.name().equalsIgnoreCase(text))
                        .findFirst()
                        .orElseThrow(() -> invalid(
                                name, text, "one of " + choices.toString().toLowerCase(Locale.ROOT))),
                description);
    }

    /** A value as SET takes it. */
    public static String shown(Object value) {
        if (value instanceof Boolean on) {
            return on ? "1" : "0";
        }
        if (value instanceof Duration time) {
            return BigDecimal.valueOf(time.toMillis(), 3).stripTrailingZeros().toPlainString();
        }
        return value instanceof Enum<?> choice ? choice.name().toLowerCase(Locale.ROOT) : value.toString();
    }

    /** A setting that tunes ClickHouse's execution and cannot change a result: accepted, and ignored. */
    static Setting<String> hint(String name) {
        // Drivers read these in system.settings. They parse them as numbers, and take any value but 0 for a feature
        // that is on.
        return text(name, "0", IGNORED);
    }

    private static QueryException invalid(String name, String text, String expected) {
        return new QueryException(
                BAD_ARGUMENTS, "Setting %s must be %s, not %s".formatted(name, expected, Quoting.string(text)));
    }
}
