package dev.freshet.rewrite;

import dev.freshet.collect.Maps;
import dev.freshet.incremental.Stage;
import dev.freshet.incremental.StagedView;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.type.TimeUnitName;
import dev.freshet.type.Types;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * A range of time that starts or ends inside one of a view's buckets. The buckets that lie wholly within it come from the view, and
 * the one or two at its ends are computed from the table's rows within it. No group is in two of these parts.
 *
 * @param share is about how much of the range the ends are
 */
record RangeEdges(TimeBucket bucket, int place, List<End> ends, double share) {
    /** Beyond this, the view saves too little. */
    private static final double MAX_SHARE = 0.5;

    private static final Map<TimeUnitName, ChronoUnit> UNITS = Map.of(
            TimeUnitName.MINUTE, ChronoUnit.MINUTES,
            TimeUnitName.HOUR, ChronoUnit.HOURS,
            TimeUnitName.DAY, ChronoUnit.DAYS);

    /** One of the query's bounds, and the bound on the same side that lets only whole buckets pass. */
    record End(Expression condition, Comparison whole) {}

    /**
     * Finds the key with whose buckets the least is left to compute.
     *
     * @param open are the conditions that do not follow from the keys
     * @param conditions are all those of the query
     */
    static Optional<RangeEdges> of(
            List<Expression> open, List<Expression> conditions, List<Expression> keys, MatchContext context) {
        List<Comparison> bounds = open.stream()
                .flatMap(condition -> TimeRange.of(condition, context).stream())
                .toList();
        if (bounds.size() < open.size()
                || bounds.stream().map(TimeRange::isLower).distinct().count() < bounds.size()
                || bounds.stream().map(Comparison::subject).distinct().count() != 1
                || !(bounds.get(0).subject() instanceof Column source)
                || !Types.isMoment(source.type())
                || !bounds.stream().map(TimeRange::instant).allMatch(TimeRange::isOrdinary)) {
            return Optional.empty();
        }
        Duration span = TimeRange.span(
                conditions.stream()
                        .flatMap(condition -> TimeRange.of(condition, context).stream())
                        .filter(bound -> bound.subject().equals(source))
                        .toList(),
                context.now());
        return IntStream.range(0, keys.size())
                .boxed()
                .flatMap(place -> TimeBucket.of(keys.get(place))
                        .filter(bucket -> bucket.canBeKey() && bucket.source().equals(source))
                        .flatMap(bucket -> of(open, bounds, span, bucket, place))
                        .stream())
                .min(Comparator.comparingDouble(RangeEdges::share));
    }

    private static Optional<RangeEdges> of(
            List<Expression> open, List<Comparison> bounds, Duration span, TimeBucket bucket, int place) {
        ChronoUnit unit = UNITS.get(bucket.unit());
        if (unit == null || span.toSeconds() <= 0) {
            return Optional.empty();
        }
        List<End> ends = new ArrayList<>();
        for (int i = 0; i < bounds.size(); i++) {
            boolean isLower = TimeRange.isLower(bounds.get(i));
            Instant edge = TimeRange.instant(bounds.get(i))
                    .atZone(bucket.zone())
                    .truncatedTo(unit)
                    .plus(isLower ? 1 : 0, unit)
                    .toInstant();
            ends.add(new End(
                    open.get(i), new Comparison(bucket.source(), isLower ? "greaterOrEquals" : "less", List.of(edge))));
        }
        double share = (double) (ends.size() * unit.getDuration().toSeconds()) / (double) span.toSeconds();
        Column key = new Column("key", bucket.call().type());
        // So long a range also keeps the two ends in different buckets.
        return share <= MAX_SHARE
                        && ends.stream()
                                .allMatch(end -> bucket.range(end.whole, key).isPresent())
                ? Optional.of(new RangeEdges(bucket, place, ends, share))
                : Optional.empty();
    }

    /**
     * The plan with each of the view's stages narrowed to the range.
     *
     * @param origin is that of the bucket's source
     * @param filter is on the keys. The plan applies it anyway, but it lets the ends skip most of a table that is sorted by them
     */
    Plan apply(
            Plan onStages,
            StagedView view,
            CanonicalForm.Origin origin,
            List<Column> keys,
            Expression filter,
            MatchContext context) {
        return Plans.replaceScans(
                onStages,
                scan -> view.find(scan.table())
                        .map(stage -> {
                            List<Column> columns = stage.scan().columns();
                            // A stage of distinct values starts with the same keys as that of the groups.
                            Expression wanted =
                                    Expressions.substitute(filter, Maps.zip(keys, columns.subList(0, keys.size())));
                            Plan computed = Plans.union(
                                    columns,
                                    ends.stream()
                                            .map(end -> Plans.filter(computed(stage, view, origin, end), wanted))
                                            .toList());
                            Expression whole = Expressions.and(ends.stream()
                                    .map(end -> bucket.range(end.whole, columns.get(place))
                                            .orElseThrow())
                                    .toList());
                            return read(
                                    scan,
                                    stage,
                                    Plans.union(context.fetched(computed), Plans.filter(stage.scan(), whole)));
                        })
                        .orElse(scan));
    }

    private Plan computed(Stage stage, StagedView view, CanonicalForm.Origin origin, End end) {
        Plan rows = Plans.replaceScans(
                stage.build(),
                scan -> view.find(scan.table())
                        .map(below -> read(scan, below, computed(below, view, origin, end)))
                        .orElseGet(() -> scan.table().equals(origin.table()) ? within(scan, origin, end) : scan));
        return Plans.rename(rows, stage.scan().columns());
    }

    private static Plan read(Plan.Scan scan, Stage stage, Plan rows) {
        return Plans.project(rows, Maps.zip(scan.columns(), stage.columnsOf(scan)));
    }

    private Plan within(Plan.Scan table, CanonicalForm.Origin origin, End end) {
        Column source = (Column) bucket.source();
        Column time = source.copy();
        Expression outside = Expressions.call(
                TimeRange.isLower(end.whole) ? "less" : "greaterOrEquals",
                time,
                new Expression.Literal(time.type().base(), TimeRange.instant(end.whole)));
        Expression inside = Expressions.substitute(end.condition, Map.of(source, time));
        return Plans.select(
                Plans.filter(table.with(time, origin.column()), Expressions.and(List.of(inside, outside))),
                table.columns());
    }
}
