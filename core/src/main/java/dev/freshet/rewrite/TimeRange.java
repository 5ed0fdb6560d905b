package dev.freshet.rewrite;

import dev.freshet.function.Stability;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/** Reads a condition as a bound on a date or an instant, also where the bound is computed or has another type. */
public final class TimeRange {
    private TimeRange() {}

    /** The comparison, whose one constant is a date or an instant as its subject is. */
    public static Optional<Comparison> of(Expression condition, MatchContext context) {
        if (!(condition instanceof Expression.Call call) || !call.name().matches("(less|greater)(OrEquals)?")) {
            return Optional.empty();
        }
        int place = Expressions.columns(call.children().get(0)).isEmpty() ? 1 : 0;
        Expression subject = call.children().get(place);
        Expression bound = call.children().get(1 - place);
        if (!Types.isTemporal(subject.type())
                || !Expressions.columns(bound).isEmpty()
                || Expressions.hasSubquery(bound)
                || Expressions.has(bound, Stability.VOLATILE)) {
            return Optional.empty();
        }
        Function<Expression, Optional<Comparison>> against = value ->
                Comparison.of(call.withChildren(place == 0 ? List.of(subject, value) : List.of(value, subject)));
        return context.valueOf(bound)
                .flatMap(value -> against.apply(value)
                        .or(() ->
                                asMoment(value, subject.type().base(), context).flatMap(against)));
    }

    /** The instant that a date or a number of seconds stands for. The engine confirms that it compares the two as equal. */
    private static Optional<Expression.Literal> asMoment(Expression.Literal value, Type type, MatchContext context) {
        if (!(type instanceof Type.Moment moment)) {
            return Optional.empty();
        }
        Instant instant;
        if (value.value() instanceof LocalDate day) {
            instant = day.atStartOfDay(moment.effectiveZone()).toInstant();
        } else if (value.value() instanceof Long seconds && Types.isInteger(value.type()) && seconds >>> 32 == 0) {
            instant = Instant.ofEpochSecond(seconds);
        } else {
            return Optional.empty();
        }
        return Optional.of(new Expression.Literal(type, instant))
                .filter(each -> isOrdinary(instant)
                        && context.valueOf(Expressions.call("equals", each, value))
                                .filter(same -> Objects.equals(same.value(), 1L))
                                .isPresent());
    }

    /** Whether every type of date and instant holds it, with days to spare. */
    static boolean isOrdinary(Instant instant) {
        int year = instant.atZone(ZoneOffset.UTC).getYear();
        return year > 1970 && year < 2100;
    }

    static boolean isLower(Comparison bound) {
        return bound.operator().startsWith("greater");
    }

    static Instant instant(Comparison bound) {
        Object value = bound.constants().get(0);
        return value instanceof LocalDate day ? day.atStartOfDay(ZoneOffset.UTC).toInstant() : (Instant) value;
    }

    /** How long the time within all these bounds is. Without an upper one it ends now, as few tables hold the future. */
    public static Duration span(List<Comparison> bounds, Instant now) {
        Instant from = bounds.stream()
                .filter(TimeRange::isLower)
                .map(TimeRange::instant)
                .max(Comparator.naturalOrder())
                .orElse(Instant.EPOCH);
        Instant to = bounds.stream()
                .filter(bound -> !isLower(bound))
                .map(TimeRange::instant)
                .min(Comparator.naturalOrder())
                .orElse(now);
        return Duration.between(from, to);
    }
}
