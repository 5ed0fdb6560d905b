package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.INVALID_JOIN_ON_EXPRESSION;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.UNKNOWN_IDENTIFIER;

import dev.freshet.analyze.names.Relation;
import dev.freshet.analyze.names.Scope;
import dev.freshet.collect.Lists;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.QueryException;
import dev.freshet.function.cast.Supertypes;
import dev.freshet.function.scalar.CompositeFunctions;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.plan.SortKey;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.Syntax;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Analyzes one join. A missing side is padded with its types' defaults, or with NULL under join_use_nulls. */
final class JoinAnalyzer {
    private final From.Join join;
    private final FromAnalyzer from;
    private final Relation left;
    private final Relation right;
    private final boolean useNulls;

    JoinAnalyzer(From.Join join, FromAnalyzer from, Relation left, Relation right) {
        this.join = join;
        this.from = from;
        this.left = padsLeft(join) ? asColumns(left) : left;
        this.right = padsRight(join) ? asColumns(right) : right;
        this.useNulls = from.context().setting(QuerySettings.JOIN_USE_NULLS);
    }

    private static boolean padsLeft(From.Join join) {
        return (join.side() == From.Side.RIGHT || join.side() == From.Side.FULL)
                && join.strictness() != From.Strictness.SEMI;
    }

    private static boolean padsRight(From.Join join) {
        return (join.side() == From.Side.LEFT || join.side() == From.Side.FULL)
                && join.strictness() != From.Strictness.SEMI;
    }

    /** A computed column of a side that may be missing is computed before the join, so that it is padded like any other. */
    private static Relation asColumns(Relation side) {
        Map<Column, Expression> computed = new LinkedHashMap<>();
        Scope scope = side.scope()
                .map(entry -> entry.value() instanceof Column
                        ? entry
                        : entry.withValue(name(entry, entry.value(), computed)));
        return new Relation(Plans.extend(side.plan(), computed), scope);
    }

    private static Column name(Scope.Entry entry, Expression value, Map<Column, Expression> outputs) {
        Column column = new Column(entry.name(), value.type());
        outputs.put(column, value);
        return column;
    }

    /** The value for a column that DuckDB may have left NULL. */
    static Expression padded(Expression column, boolean useNulls) {
        if (column.type().isNullable()) {
            return column;
        }
        if (useNulls && column.type().plain() instanceof Type.Tuple) {
            return Expressions.apply("orNulls", column, CompositeFunctions::orNulls);
        }
        return Expressions.call(useNulls && column.type().canBeNull() ? "toNullable" : "assumeNotNull", column);
    }

    Relation analyze() {
        try {
            Plan plan = rows(Expressions.and(Expressions.conjuncts(condition()).stream()
                    .map(this::matchingNulls)
                    .toList()));
            Map<Column, Expression> outputs = new LinkedHashMap<>();
            List<Scope.Entry> entries = new ArrayList<>();
            for (String name : join.using()) {
                Scope.Entry key = new Scope.Entry(name, merged(name), List.of(), true);
                entries.add(key.withValue(name(key, key.value(), outputs)));
            }
            expose(left, padsLeft(join), plan, outputs, entries);
            expose(right, padsRight(join), plan, outputs, entries);
            return new Relation(Plans.project(plan, outputs), new Scope(entries));
        } catch (QueryException failure) {
            throw failure.at(join.position());
        }
    }

    private void expose(
            Relation side, boolean pads, Plan plan, Map<Column, Expression> outputs, List<Scope.Entry> entries) {
        Set<Column> present = new HashSet<>(plan.columns());
        for (Scope.Entry entry : side.scope().entries()) {
            Expression value = inCommonType(side, entry);
            if (!present.containsAll(Expressions.columns(value))) {
                // The other side of an anti join never has a row. That of a semi join is here if anything uses it.
                if (!pads) {
                    continue;
                }
                value = Expressions.defaultOf(value.type().orNullIf(useNulls));
            } else if (pads
                    || (useNulls
                            && join.strictness() == From.Strictness.SEMI
                            && side.equals(join.side() == From.Side.RIGHT ? left : right))) {
                value = padded(value, useNulls);
            }
            Scope.Entry exposed = entry.withValue(name(entry, value, outputs));
            int place = join.using().indexOf(entry.name());
            // The side that supplies a USING column shares it, so that GROUP BY knows it by either name.
            boolean supplies = place >= 0
                    && join.side() != From.Side.FULL
                    && side.equals(join.side() == From.Side.RIGHT ? right : left)
                    && entry.value().equals(key(side, entry.name()));
            entries.add(
                    place < 0
                            ? exposed
                            : (supplies ? exposed.withValue(entries.get(place).value()) : exposed).mergedAway());
        }
    }

    /** Each side's own copy of a USING column has the type of both, which also decides how it is padded. */
    private Expression inCommonType(Relation side, Scope.Entry entry) {
        boolean isKey = join.using().contains(entry.name()) && entry.value().equals(key(side, entry.name()));
        return isKey && entry.value().type().canBeNull()
                ? Expressions.cast(entry.value(), commonType(entry.name()))
                : entry.value();
    }

    private Type commonType(String name) {
        return Supertypes.of(List.of(key(left, name).type(), key(right, name).type()));
    }

    private static Expression key(Relation side, String name) {
        return side.scope()
                .find(name)
                .orElseThrow(() -> new QueryException(
                        UNKNOWN_IDENTIFIER,
                        "The column " + Quoting.backQuoted(name) + " of USING must be on both sides of the join"))
                .value();
    }

    private Expression merged(String name) {
        Expression leftKey = key(left, name);
        Expression rightKey = key(right, name);
        Type type = commonType(name);
        if (join.side() != From.Side.FULL) {
            return Expressions.cast(join.side() == From.Side.RIGHT ? rightKey : leftKey, type);
        }
        Expression leftMissing = Expressions.call("isNull", leftKey);
        return Expressions.cast(
                Expressions.call("if", leftMissing, Expressions.cast(rightKey, type), Expressions.cast(leftKey, type)),
                type.orNullIf(useNulls));
    }

    /** Tuples that are join keys match even where both have NULL in a field. */
    private Expression matchingNulls(Expression conjunct) {
        if (!Expressions.isCall(conjunct, "equals")) {
            return conjunct;
        }
        List<Expression> sides = conjunct.children();
        boolean isKey = Stream.of(left, right).noneMatch(side -> Expressions.isOn(conjunct, side.plan()));
        return isKey
                        && sides.stream()
                                .allMatch(side -> side.type().plain() instanceof Type.Tuple tuple
                                        && tuple.fields().stream().anyMatch(Type::isNullable))
                ? Expressions.call("isNotDistinctFrom", sides)
                : conjunct;
    }

    private Expression condition() {
        if (join.on() != null) {
            return from.expressions(left.scope().plus(right.scope())).condition(join.on());
        }
        List<String> names = join.using();
        if (names.stream().distinct().count() < names.size()) {
            throw new QueryException(BAD_ARGUMENTS, "USING names a column twice");
        }
        return Expressions.and(IntStream.range(0, names.size())
                .mapToObj(i -> Expressions.call(
                        join.strictness() == From.Strictness.ASOF && i == names.size() - 1
                                ? "greaterOrEquals"
                                : "equals",
                        key(left, names.get(i)),
                        key(right, names.get(i))))
                .toList());
    }

    private Plan rows(Expression condition) {
        if (join.side() == From.Side.PASTE) {
            Column place = new Column("place", Types.INT64);
            Column same = place.copy();
            Plan pairs = new Plan.Join(
                    Plan.Join.Kind.INNER,
                    numbered(left.plan(), place),
                    numbered(right.plan(), same),
                    Expressions.call("equals", place, same));
            return Plans.sort(pairs, List.of(place));
        }
        boolean mirrored = join.side() == From.Side.RIGHT;
        Plan kept = mirrored ? right.plan() : left.plan();
        Plan other = mirrored ? left.plan() : right.plan();
        Plan.Join.Kind kind = switch (join.side()) {
            case INNER, CROSS, PASTE -> Plan.Join.Kind.INNER;
            case LEFT, RIGHT -> Plan.Join.Kind.LEFT;
            case FULL -> Plan.Join.Kind.FULL;
        };
        return switch (join.strictness()) {
            case ALL -> new Plan.Join(kind, kept, other, condition);
            case ANTI -> new Plan.Join(Plan.Join.Kind.ANTI, kept, other, condition);
            case SEMI ->
                isUsed(mirrored ? left : right)
                        ? new Plan.Join(Plan.Join.Kind.INNER, kept, oneForEachKey(other, kept, condition), condition)
                        : new Plan.Join(Plan.Join.Kind.SEMI, kept, other, condition);
            case ANY -> {
                if (from.context().setting(QuerySettings.OLD_ANY_JOIN)) {
                    yield kind == Plan.Join.Kind.FULL || mirrored
                            ? withFirstRightRows(kind, mirrored, condition)
                            : new Plan.Join(kind, kept, oneForEachKey(other, kept, condition), condition);
                }

                if (kind == Plan.Join.Kind.FULL) {
                    throw new QueryException(NOT_IMPLEMENTED, "FULL ANY JOIN is not supported");
                }
                yield new Plan.Join(
                        kind,
                        kind == Plan.Join.Kind.INNER ? oneForEachKey(kept, other, condition) : kept,
                        oneForEachKey(other, kept, condition),
                        condition);
            }
            case ASOF -> {
                if (mirrored || kind == Plan.Join.Kind.FULL) {
                    throw new QueryException(NOT_IMPLEMENTED, "ASOF JOIN must be INNER or LEFT");
                }
                yield new Plan.Join(
                        kind == Plan.Join.Kind.LEFT ? Plan.Join.Kind.ASOF_LEFT : Plan.Join.Kind.ASOF_INNER,
                        kept,
                        other,
                        condition);
            }
        };
    }

    private static Plan numbered(Plan side, Column place) {
        Column arrival = new Column("arrival", Types.INT64);
        return Plans.numbered(new Plan.Arrival(side, arrival), place, List.of(), List.of(SortKey.ascending(arrival)));
    }

    private boolean isUsed(Relation side) {
        Scope both = left.scope().plus(right.scope());
        return from.laterClauses().stream()
                .flatMap(Syntax::parts)
                .anyMatch(part -> part instanceof Expr.Star
                        || (part instanceof Expr.Identifier identifier
                                && both.resolve(identifier.parts())
                                        .filter(match -> side.scope().entries().contains(match.entry()))
                                        .isPresent()));
    }

    /** A left row meets only the first right row of its key, but all the right rows without a match stay. */
    private Plan withFirstRightRows(Plan.Join.Kind kind, boolean mirrored, Expression condition) {
        SideCondition own = onSide(right.plan(), left.plan(), condition);
        Column arrival = new Column("arrival", Types.INT64);
        Column place = new Column("place", Types.INT64.orNull());
        Column matched = new Column("matched", Types.UINT8.orNull());
        Plan rights = Plans.numbered(
                new Plan.Arrival(right.plan(), arrival),
                place,
                Lists.concat(own.keys(), own.filters()),
                List.of(SortKey.ascending(arrival)));
        Plan lefts = Plans.extend(left.plan(), Map.of(matched, Expressions.cast(Expressions.TRUE, matched.type())));
        Expression isRepeat =
                Expressions.and(List.of(matched, Expressions.call("greater", place, Expressions.literal(1))));
        return Plans.filter(
                new Plan.Join(kind, mirrored ? rights : lefts, mirrored ? lefts : rights, condition),
                Expressions.isNotTrue(isRepeat));
    }

    /** Keeps the first of the side's rows for each join key, among those that could match. */
    private Plan oneForEachKey(Plan side, Plan opposite, Expression condition) {
        SideCondition own = onSide(side, opposite, condition);
        Column arrival = new Column("arrival", Types.INT64);
        Plan numbered = new Plan.Arrival(Plans.filter(side, Expressions.and(own.filters())), arrival);
        return Plans.firstOfEach(numbered, own.keys(), List.of(SortKey.ascending(arrival)));
    }

    /** What a join's condition asks of one side: the values that must equal the other side's, and the tests of its own rows. */
    private record SideCondition(List<Expression> keys, List<Expression> filters) {}

    private SideCondition onSide(Plan side, Plan opposite, Expression condition) {
        List<Expression> keys = new ArrayList<>();
        List<Expression> filters = new ArrayList<>();
        for (Expression conjunct : Expressions.conjuncts(condition)) {
            if (Expressions.isOn(conjunct, side)) {
                filters.add(conjunct);
            } else if (!Expressions.isOn(conjunct, opposite)) {
                List<Expression> sides =
                        Expressions.isCall(conjunct, "equals") || Expressions.isCall(conjunct, "isNotDistinctFrom")
                                ? conjunct.children()
                                : List.of();
                keys.add(sides.stream()
                        .filter(key -> Expressions.isOn(key, side)
                                && sides.stream().anyMatch(other -> Expressions.isOn(other, opposite)))
                        .findFirst()
                        .orElseThrow(() -> new QueryException(
                                INVALID_JOIN_ON_EXPRESSION,
                                join.strictness() + " JOIN can compare the two sides only with =")));
            }
        }
        return new SideCondition(keys, filters);
    }
}
