package dev.freshet.advice;

import dev.freshet.catalog.State;
import dev.freshet.function.primitive.Maintenance;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.rewrite.BucketKeys;
import dev.freshet.rewrite.Comparison;
import dev.freshet.rewrite.TimeRange;
import dev.freshet.type.Types;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compares the variants of one block. What is the same in all can stay in a view, and what a changing literal is applied to becomes a key. */
final class LiftLiterals {
    private final List<Reading> readings;

    /** The texts of the expressions, and of their parts, that every variant has. */
    private final Set<String> stable;

    private final Set<Key> keys = new LinkedHashSet<>();
    private final Set<Measure> measures = new LinkedHashSet<>();

    /** Whether a range gets the bucket that suits its length, even where a finer one would leave no ends to compute. */
    private final boolean prefersEdges;

    private boolean hasEdges;
    private boolean fitsMemory = true;

    private LiftLiterals(List<Reading> readings, boolean prefersEdges) {
        this.prefersEdges = prefersEdges;
        this.readings = readings;
        stable = common(LiftLiterals::parts);
    }

    /** The demands that would each do for these readings, which have equal sources. */
    static List<Demand> of(Shape shape, List<Reading> readings, double millis, State state) {
        Demand exact = new LiftLiterals(readings, false).demand(shape, millis, state);
        Demand coarse = new LiftLiterals(readings, true).demand(shape, millis, state);
        return coarse.keys().equals(exact.keys()) ? List.of(exact) : List.of(exact, coarse);
    }

    private Set<String> common(Function<Reading, Stream<Expression>> expressions) {
        return readings.stream()
                .map(reading -> expressions
                        .apply(reading)
                        .flatMap(each -> reading.text(each).stream())
                        .collect(Collectors.toCollection(HashSet::new)))
                .reduce((all, more) -> {
                    all.retainAll(more);
                    return all;
                })
                .orElseThrow();
    }

    private static Stream<Expression> parts(Reading reading) {
        return Stream.of(
                        reading.conditions().stream(),
                        reading.keys().stream(),
                        reading.calls().values().stream().flatMap(call -> Measure.arguments(call).stream()))
                .flatMap(each -> each)
                .flatMap(LiftLiterals::parts);
    }

    private static Stream<Expression> parts(Expression expression) {
        return Stream.concat(
                Stream.of(expression), expression.children().stream().flatMap(LiftLiterals::parts));
    }

    private Demand demand(Shape shape, double millis, State state) {
        Set<String> fixed = common(reading -> reading.conditions().stream());
        Map<String, List<Key>> filters = new TreeMap<>();
        for (Reading reading : readings) {
            for (Expression condition : reading.conditions()) {
                // A dashboard's range of time moves, even if the log has seen only one.
                Optional<String> text = reading.text(condition)
                        .filter(each -> fixed.contains(each)
                                && bound(condition, reading).isEmpty());
                List<Key> lifted = ofCondition(condition, reading).toList();
                text.ifPresentOrElse(each -> filters.put(each, lifted), () -> keys.addAll(lifted));
            }
            reading.keys().forEach(key -> ofValue(key, reading).forEach(keys::add));
            reading.calls().forEach((column, call) -> add(column.name(), call, reading));
        }
        Reading first = readings.get(0);
        return new Demand(
                shape,
                readings.stream().map(reading -> reading.block().probe()).toList(),
                first.source(),
                filters,
                Key.reduced(keys),
                List.copyOf(measures),
                millis,
                new Demand.Read(
                        common(reading -> reading.keys().stream()),
                        first.joinedRows(),
                        hasEdges,
                        fitsMemory,
                        shape.hasSeenRemovals(state)));
    }

    private void add(String name, AggregateCall call, Reading reading) {
        fitsMemory &= (call.reduction().isBasic() || call.maintenance() == Maintenance.PICK)
                && call.inputs().stream().noneMatch(input -> Types.isContainer(input.type()));
        AggregateCall stored = call;
        if (call.filter() != null && !Measure.hasDerivedPart(call)) {
            List<Expression> kept = new ArrayList<>();
            for (Expression condition : Expressions.conjuncts(call.filter())) {
                if (isStable(condition, reading) && bound(condition, reading).isEmpty()) {
                    kept.add(condition);
                } else {
                    ofCondition(condition, reading).forEach(keys::add);
                }
            }
            stored = call.onlyIf(kept.isEmpty() ? null : Expressions.and(kept));
        }
        List<Expression> arguments = Measure.arguments(stored);
        Optional<Measure> measure = Measure.of(name, stored, reading.writer())
                .filter(each -> arguments.stream()
                        .allMatch(argument -> Expressions.columns(argument).isEmpty() || isStable(argument, reading)));
        // Extremes and distinct counts can be had from keys too.
        measure.ifPresentOrElse(
                measures::add,
                () -> arguments.forEach(argument -> ofValue(argument, reading).forEach(keys::add)));
    }

    private boolean isStable(Expression expression, Reading reading) {
        return reading.text(expression).filter(stable::contains).isPresent();
    }

    /** The keys from which the condition follows whatever its literals are. */
    private Stream<Key> ofCondition(Expression condition, Reading reading) {
        if (condition instanceof Expression.Call call && call.name().matches("and|or|not")) {
            return call.children().stream().flatMap(part -> ofCondition(part, reading));
        }
        boolean hasConstant = condition.children().stream()
                .anyMatch(child -> Expressions.columns(child).isEmpty());
        return ofRange(condition, reading)
                .map(Stream::of)
                .orElseGet(() -> hasConstant
                        ? condition.children().stream().flatMap(child -> ofValue(child, reading))
                        : ofValue(condition, reading));
    }

    /** The keys from which the value follows: its largest parts that never changed. */
    private Stream<Key> ofValue(Expression value, Reading reading) {
        Optional<Key> whole = BucketKeys.forBucket(value)
                .flatMap(bucket -> key(bucket, reading))
                .or(() -> ofRange(value, reading))
                .or(() -> reading.text(value)
                        .filter(text -> stable.contains(text) || value instanceof Column)
                        .map(text -> new Key(text, null, Types.isContainer(value.type()))));
        return whole.map(Stream::of)
                .orElseGet(() -> value.children().stream().flatMap(child -> ofValue(child, reading)));
    }

    private static Optional<Comparison> bound(Expression condition, Reading reading) {
        return TimeRange.of(condition, reading.block().variant().context());
    }

    /** A bound on a bucket, such as {@code toDate(time) >= ..}, needs just that bucket. */
    private Optional<Key> ofRange(Expression condition, Reading reading) {
        return bound(condition, reading).flatMap(bound -> {
            List<Comparison> all = reading.conditions().stream()
                    .flatMap(each -> bound(each, reading).stream())
                    .filter(each -> each.subject().equals(bound.subject()))
                    .toList();
            Duration span =
                    TimeRange.span(all, reading.block().variant().context().now());
            Optional<BucketKeys.Key> exact =
                    BucketKeys.forBucket(bound.subject()).or(() -> BucketKeys.forBound(bound));
            // Only the ends of the query's own range can be computed apart, and not those of an aggregate's condition.
            Optional<BucketKeys.Key> coarse = BucketKeys.forEdges(bound.subject(), span)
                    .filter(key -> bound.subject() instanceof Column
                            && reading.conditions().contains(condition))
                    .filter(key -> exact.isEmpty()
                            || (prefersEdges && key.unit().compareTo(exact.get().unit()) < 0));
            hasEdges |= coarse.isPresent();
            return coarse.or(() -> exact).flatMap(bucket -> key(bucket, reading));
        });
    }

    private Optional<Key> key(BucketKeys.Key bucket, Reading reading) {
        return reading.text(bucket.source())
                .filter(stable::contains)
                .flatMap(source -> reading.text(bucket.value())
                        .map(text -> new Key(text, new Key.Bucket(source, bucket.zone(), bucket.unit()), false)));
    }
}
