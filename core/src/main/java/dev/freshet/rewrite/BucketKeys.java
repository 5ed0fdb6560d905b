package dev.freshet.rewrite;

import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.type.Type;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Chooses the keys on time that a view needs, by the rules with which {@link ViewMatcher} derives buckets and ranges from them. */
public final class BucketKeys {
    /** A range that ends inside its buckets should span so many of them, as those at its ends are computed from the table. */
    private static final int MIN_BUCKETS = 7;

    /** A key's units, coarsest first. Longer ones would save next to nothing. */
    public enum Unit {
        MONTH("toStartOfMonth", ChronoUnit.MONTHS),
        DAY("toDate", ChronoUnit.DAYS),
        HOUR("toStartOfHour", ChronoUnit.HOURS),
        MINUTE("toStartOfMinute", ChronoUnit.MINUTES);

        private final String function;
        private final ChronoUnit length;

        Unit(String function, ChronoUnit length) {
            this.function = function;
            this.length = length;
        }
    }

    /** A bucket of the source, from which all coarser ones in the same zone follow. The days of a date are the date itself. */
    public record Key(Expression value, Expression source, ZoneId zone, Unit unit) {}

    private BucketKeys() {}

    /** The coarsest key from which the expression follows, if it is a function of time's buckets. */
    public static Optional<Key> forBucket(Expression expression) {
        return TimeBucket.of(expression)
                .flatMap(wanted -> keys(wanted.source(), wanted.zone())
                        .filter(key -> serves(key, (bucket, column) -> wanted.from(bucket, column)))
                        .findFirst());
    }

    /** The coarsest key at the edge of whose buckets the bound lies. */
    public static Optional<Key> forBound(Comparison bound) {
        return keysForRanges(bound.subject())
                .filter(key -> serves(key, (bucket, column) -> bucket.range(bound, column)))
                .findFirst();
    }

    /** The coarsest key for a range of this length that may end anywhere, and whose ends are then computed from the table. */
    public static Optional<Key> forEdges(Expression source, Duration span) {
        return keysForRanges(source)
                .filter(key -> key.unit == Unit.MINUTE
                        || (key.unit != Unit.MONTH
                                && key.unit
                                                .length
                                                .getDuration()
                                                .multipliedBy(MIN_BUCKETS)
                                                .compareTo(span)
                                        <= 0))
                .findFirst();
    }

    private static Stream<Key> keysForRanges(Expression source) {

        ZoneId zone = source.type().base() instanceof Type.Moment moment
                ? moment.effectiveZone().normalized()
                : ZoneOffset.UTC;
        // Outside UTC only a date can be a key, but an instant can be compared with hours of any zone.
        return Stream.concat(
                keys(source, zone), keys(source, ZoneOffset.UTC).filter(key -> key.unit.compareTo(Unit.DAY) > 0));
    }

    private static boolean serves(Key key, BiFunction<TimeBucket, Column, Optional<Expression>> derive) {
        return key.value.equals(key.source)
                || TimeBucket.of(key.value)
                        .flatMap(bucket -> derive.apply(bucket, new Column("key", key.value.type())))
                        .isPresent();
    }

    private static Stream<Key> keys(Expression source, ZoneId zone) {
        if (!(source.type().base() instanceof Type.Moment moment)) {
            return Stream.of(
                    new Key(Expressions.call(Unit.MONTH.function, source), source, zone, Unit.MONTH),
                    new Key(source, source, zone, Unit.DAY));
        }
        List<Expression> arguments = moment.effectiveZone().normalized().equals(zone)
                ? List.of(source)
                : List.of(source, Expressions.literal(zone.equals(ZoneOffset.UTC) ? "UTC" : zone.getId()));
        // A zone that never moves its clocks has lost its name by now.
        return arguments.size() > 1 && zone instanceof ZoneOffset && !zone.equals(ZoneOffset.UTC)
                ? Stream.empty()
                : Stream.of(Unit.values())
                        .map(unit -> new Key(Expressions.call(unit.function, arguments), source, zone, unit))
                        .filter(key -> TimeBucket.of(key.value)
                                .filter(TimeBucket::canBeKey)
                                .isPresent());
    }
}
