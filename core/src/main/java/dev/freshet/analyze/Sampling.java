package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.ARGUMENT_OUT_OF_BOUND;
import static dev.freshet.error.ErrorCode.SAMPLING_NOT_SUPPORTED;

import dev.freshet.analyze.names.Relation;
import dev.freshet.analyze.names.Scope;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.error.QueryException;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plans;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.From;
import dev.freshet.type.Types;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** SAMPLE, which keeps the rows whose sampling key lies in a share of its type's range. */
final class Sampling {
    static final String FACTOR = "_sample_factor";

    private Sampling() {}

    static QueryException unsupported(Object source) {
        return new QueryException(SAMPLING_NOT_SUPPORTED, source + " has no SAMPLE BY, so it cannot be sampled");
    }

    /** Also gives a table that can be sampled the column {@code _sample_factor}. */
    static Relation apply(
            Analyzer analyzer,
            TableDefinition table,
            Relation all,
            From.@Nullable Sample sample,
            List<List<String>> qualifiers) {
        Expr key = table.layout().sampleBy();
        if (key == null) {
            if (sample != null) {
                throw unsupported(table.name());
            }
            return all;
        }
        // A size above 1 asks for at least so many rows, and all of them are that.
        From.Sample taken = sample != null && sample.size().isProper() ? sample : null;
        if (sample != null && taken == null && sample.offset().numerator().signum() > 0) {
            throw new QueryException(ARGUMENT_OUT_OF_BOUND, "A sample with an OFFSET needs a size between 0 and 1");
        }
        if (taken != null && taken.offset().numerator().compareTo(taken.offset().denominator()) > 0) {
            throw new QueryException(ARGUMENT_OUT_OF_BOUND, "A sample's OFFSET must be between 0 and 1");
        }
        double factor = taken == null
                ? 1
                : taken.size().denominator().doubleValue()
                        / taken.size().numerator().doubleValue();
        Scope scope = all.scope()
                .plus(new Scope(List.of(
                        new Scope.Entry(FACTOR, new Expression.Literal(Types.FLOAT64, factor), qualifiers, false))));
        Expression kept = taken == null ? Expressions.TRUE : range(analyzer.scalar(key, all.scope()), taken);
        return new Relation(
                Plans.filter(all.plan(), kept),
                scope,
                condition -> Plans.filter(all.prefiltered().apply(condition), kept),
                all.order());
    }

    private static Expression range(Expression key, From.Sample sample) {
        BigDecimal values =
                new BigDecimal(BigInteger.ONE.shiftLeft(Types.asInt(key.type()).bits()));
        From.Ratio offset = sample.offset();
        From.Ratio size = sample.size();
        BigDecimal start = values.multiply(offset.numerator()).divide(offset.denominator(), 0, RoundingMode.FLOOR);
        BigDecimal end = values.multiply(offset.numerator()
                        .multiply(size.denominator())
                        .add(size.numerator().multiply(offset.denominator())))
                .divide(offset.denominator().multiply(size.denominator()), 0, RoundingMode.FLOOR);
        if (start.compareTo(values) >= 0) {
            return Expressions.FALSE;
        }
        List<Expression> tests = new ArrayList<>(List.of(Expressions.call("greaterOrEquals", key, bound(start))));
        if (end.compareTo(values) < 0) {
            tests.add(Expressions.call("less", key, bound(end)));
        }
        return Expressions.and(tests);
    }

    private static Expression bound(BigDecimal value) {
        return new Expression.Literal(Types.UINT64, value.toBigIntegerExact());
    }
}
