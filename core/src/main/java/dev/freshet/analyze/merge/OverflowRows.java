package dev.freshet.analyze.merge;

import dev.freshet.function.Stability;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;

/**
 * Spreads a key's sums over several rows where a Decimal's total does not fit its column. Each row but the last is full, so n rows never
 * become more than n, and their sum stays exact. ClickHouse wraps such a sum around.
 */
public final class OverflowRows {
    /** The rows of a key have the identity of its oldest, with offsets this far apart. No block is as long. */
    static final long OFFSET_STEP = 1L << 36;

    private final boolean isPossible;

    /** Counts the rows of a key from 0. */
    private final Column place = new Column("place", Types.INT64);

    private final List<Expression> rowsNeeded = new ArrayList<>(List.of(Expressions.literal(1)));

    OverflowRows(boolean isPossible) {
        this.isPossible = isPossible;
    }

    static boolean canOverflow(Type column) {
        return column.base() instanceof Type.Array array
                ? canOverflow(array.element())
                : column.base() instanceof Type.Decimal decimal && decimal.width() < Type.Decimal.MAX_PRECISION;
    }

    boolean isPossible() {
        return isPossible;
    }

    /** Each row's part of a total, or of an array of totals, that is to be stored with the type. */
    Expression share(Expression total, Type type) {
        if (!isPossible) {
            return total;
        }
        if (type.base() instanceof Type.Array array && total.type().base() instanceof Type.Array totals) {
            Column element = new Column("total", totals.element());
            if (canOverflow(type)) {
                Expression counts = new Expression.Transform(element, total, rowsFor(element, array.element()));
                rowsNeeded.add(Expressions.call("arrayMax", counts));
            }
            return new Expression.Transform(element, total, part(element, array.element()));
        }
        if (canOverflow(type)) {
            rowsNeeded.add(rowsFor(total, type));
        }
        return part(total, type);
    }

    private Expression part(Expression total, Type type) {
        return !canOverflow(type)
                ? inFirstRow(total)
                : onPlace(
                        total,
                        Term.cast(
                                total.type(),
                                "CASE WHEN $2 = 0 AND abs($1) <= %1 THEN $1 ELSE sign($1) * least(%1, greatest(0, abs($1) - %1 * %2)) END",
                                most(type),
                                new Primitive.Cast(Primitive.of("$2"), new Type.Decimal(19, 0), false)));
    }

    /** Floats round, so this may be one too many, which gives a row of zeros. */
    private static Expression rowsFor(Expression total, Type type) {
        return Expressions.apply(
                "rowsNeeded",
                total,
                term -> Term.cast(
                        Types.INT64,
                        "CASE WHEN abs($1) > %1 THEN floor(abs($1)::DOUBLE / %1::DOUBLE * (1 + 1e-12)) + 1 ELSE 1 END",
                        most(type)));
    }

    private static Term most(Type type) {
        Type.Decimal decimal = (Type.Decimal) type.base();
        BigDecimal most = new BigDecimal(BigInteger.TEN.pow(decimal.width()).subtract(BigInteger.ONE), decimal.scale());
        return Term.constant(new Type.Decimal(38, decimal.scale()), most);
    }

    /** The value in a key's first row, and in the others one that adds nothing. */
    Expression inFirstRow(Expression value) {
        return isPossible
                ? onPlace(
                        value,
                        Term.of(value.type(), "CASE WHEN $2 = 0 THEN $1 ELSE %s END", Term.defaultOf(value.type())))
                : value;
    }

    /** Each row's offset, given that of the oldest of the merged rows. */
    Expression offset(Expression oldest) {
        return isPossible ? onPlace(oldest, Term.of(Types.INT64, "$1 + $2 * %s", OFFSET_STEP)) : oldest;
    }

    private Expression onPlace(Expression value, Term term) {
        return Expressions.apply("overflow", List.of(value, place), term, Stability.IMMUTABLE);
    }

    /** Repeats each group as often as it needs, given the number of rows that it came from. */
    Plan split(Plan groups, Column count) {
        Expression needed = Expressions.call("least", count, Expressions.call("greatest", rowsNeeded));
        return new Plan.Unnest(
                groups,
                place,
                Expressions.apply("range", needed, term -> Term.of(new Type.Array(Types.INT64), "range($1)")));
    }
}
