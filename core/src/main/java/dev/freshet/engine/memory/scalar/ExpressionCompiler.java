package dev.freshet.engine.memory.scalar;

import dev.freshet.engine.memory.vector.Batch;
import dev.freshet.engine.memory.vector.Declined;
import dev.freshet.engine.memory.vector.LongForm;
import dev.freshet.engine.memory.vector.LongVector;
import dev.freshet.engine.memory.vector.StringCodes;
import dev.freshet.function.Stability;
import dev.freshet.function.primitive.Operator;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Compiles expressions on the columns of one input. An expression that the kernels decline is given to DuckDB, for just that batch.
 * One without columns is evaluated once, and one with a single column of few values once for each value.
 */
public final class ExpressionCompiler {
    /** What expressions need from outside. */
    public interface Services {
        /** The rows of a subquery, which are computed once for a run. */
        Batch subquery(Plan query);

        /** Has DuckDB evaluate the expression on rows of the given columns, or declines with the reason given. */
        LongVector delegate(Expression expression, List<Column> columns, Batch rows, Declined reason);
    }

    /** A column has few values if there are this many rows for each number within its bounds. */
    private static final int ROWS_FOR_A_VALUE = 8;

    private static final int OUTERMOST = Integer.MAX_VALUE;

    private final List<Column> input;
    private final Services services;

    public ExpressionCompiler(List<Column> input, Services services) {
        this.input = input;
        this.services = services;
    }

    public Scalar value(Expression expression) {
        return compile(expression, false, OUTERMOST);
    }

    public Scalar test(Expression expression) {
        return compile(expression, true, OUTERMOST);
    }

    /** Compiles a part of a call's tree. */
    public Scalar part(Expression.Call call, Primitive part) {
        return tree(call, part, OUTERMOST, false);
    }

    /** @param above is the number of columns in the expression around this one */
    private Scalar compile(Expression expression, boolean truth, int above) {
        if (expression instanceof Column column) {
            return asked(Scalar.column(LongForm.of(column.type()), place(column)), truth);
        } else if (expression instanceof Expression.Literal literal) {
            return asked(PrimitiveCompiler.literal(literal.type(), literal.value()), truth);
        }
        List<Column> used = List.copyOf(Expressions.columns(expression));
        if (above != OUTERMOST && (used.size() > 1 || used.size() == above)) {
            return inMemory(expression, truth, above);
        }
        Type type = truth ? Types.BOOL : LongForm.of(expression.type());
        List<Integer> places = used.stream().map(this::place).toList();
        Scalar own;
        try {
            own = inMemory(expression, truth, used.size());
        } catch (Declined declined) {
            own = Scalar.declining(type, declined);
        }
        if (own.known() != null || own.column() >= 0) {
            return own;
        }
        Scalar.Kernel whole = orDelegated(own, expression, truth, used, places);
        if (used.isEmpty()) {
            return new Scalar(type, once(whole, !Expressions.hasSubquery(expression)));
        }
        return new Scalar(type, used.size() == 1 ? byValue(whole, places.get(0)) : whole);
    }

    private int place(Column column) {
        int index = input.indexOf(column);
        if (index < 0) {
            throw new Declined("it has a correlated subquery");
        }
        return index;
    }

    private static Scalar asked(Scalar value, boolean truth) {
        return truth
                ? Comparisons.compare(Operator.NOT_EQUAL, value, PrimitiveCompiler.literal(Types.UINT8, 0L))
                : value;
    }

    private Scalar.Kernel orDelegated(
            Scalar own, Expression expression, boolean truth, List<Column> used, List<Integer> places) {
        return rows -> {
            try {
                return own.on(rows);
            } catch (Declined | ArithmeticException failure) {
                Declined reason = failure instanceof Declined declined ? declined : Declined.outOfRange();
                if (Expressions.hasSubquery(expression) || Expressions.has(expression, Stability.VOLATILE)) {
                    throw reason;
                }
                LongVector values =
                        services.delegate(expression, used, rows.select(places).computed(), reason);
                return asked(Scalar.column(LongForm.of(expression.type()), 0), truth)
                        .on(Batch.of(rows.size(), List.of(values)));
            }
        };
    }

    /** Evaluates on a single row. A subquery may have another value in the next run, so that is not kept. */
    private static Scalar.Kernel once(Scalar.Kernel kernel, boolean keepsValue) {
        List<LongVector> kept = new ArrayList<>(1);
        return rows -> {
            if (rows.size() == 0) {
                return LongVector.nulls(0);
            }
            if (kept.isEmpty() || !keepsValue) {
                kept.clear();
                kept.add(kernel.on(Scalar.ONE_ROW));
            }
            return kept.get(0).repeat(rows.size());
        };
    }

    /** Evaluates on each number within the column's bounds, and looks the rows' results up. */
    private static Scalar.Kernel byValue(Scalar.Kernel kernel, int column) {
        return rows -> {
            LongVector values = rows.column(column);
            if (values.nulls() != null
                    || values.span() > rows.size() / ROWS_FOR_A_VALUE
                    || !values.hasCodesThroughout()) {
                return kernel.on(rows);
            }
            LongVector domain =
                    LongVector.sequence(values.min(), (int) values.span()).in(values.codes());
            LongVector results;
            try {
                results = kernel.on(new Batch(domain.size(), column + 1, index -> domain, null));
            } catch (Declined declined) {
                // The expression may fail on a number that no row has.
                return kernel.on(rows);
            }
            return results.equals(domain) ? values : results.measured().lookUp(values);
        };
    }

    private Scalar inMemory(Expression expression, boolean truth, int columns) {
        if (expression instanceof Expression.Subquery subquery) {
            List<Scalar> sought = subquery.children().stream().map(this::value).toList();
            return asked(
                    Coercions.cast(SubqueryValues.of(subquery, sought, services), LongForm.of(subquery.type())), truth);
        }
        if (!(expression instanceof Expression.Call call)) {
            throw Coercions.unsupported("lists and structures");
        }
        if (call.stability() == Stability.VOLATILE) {
            throw new Declined("it has a function whose value differs from row to row");
        }
        Term term = call.term().onText();
        Scalar tree = tree(
                call, truth ? term.test() : term.value(), columns, call.term().textOnly() != null);
        Type type = truth ? Types.BOOL : LongForm.of(call.type());
        boolean isAsDeclared = tree.type().equals(type)
                || tree.type() == Types.NOTHING
                || (LongForm.isExact(tree.type())
                        && LongForm.isExact(type)
                        && LongForm.scale(tree.type()) == LongForm.scale(type));
        if (!isAsDeclared) {
            throw Coercions.unsupported(call.name());
        }
        return Coercions.cast(tree, type);
    }

    /** @param needsText says that the tree is right only if no string among the arguments has bytes that are not text */
    private Scalar tree(Expression.Call call, Primitive tree, int columns, boolean needsText) {
        List<Expression> children = call.children();
        int[] uses = new int[children.size()];
        countUses(tree, uses);
        // An argument that is used again becomes a further column, or nested calls would evaluate it ever more often.
        List<Scalar> bound = new ArrayList<>();
        @Nullable Scalar[] shared = new Scalar[children.size()];
        for (int i = 0; i < shared.length; i++) {
            Expression child = children.get(i);
            boolean isChecked = needsText && Types.holdsStrings(child.type());
            if (isChecked || uses[i] > 1) {
                Scalar value = compile(child, false, columns);
                value = isChecked ? value.then(value.type(), ExpressionCompiler::requireText) : value;
                int index = input.size() + bound.size();
                boolean isCheap = value.known() != null || (child instanceof Column && !isChecked);
                shared[i] = isCheap ? value : new Scalar(value.type(), rows -> rows.column(index));
                if (!isCheap) {
                    bound.add(value);
                }
            }
        }
        Function<Primitive.Argument, Scalar> arguments = argument -> {
            Scalar known = shared[argument.index()];
            return known != null
                    ? asked(known, argument.truth())
                    : compile(children.get(argument.index()), argument.truth(), columns);
        };
        Scalar result = new PrimitiveCompiler(arguments, Map.of(), input.size() + bound.size()).compile(tree);
        for (int i = bound.size() - 1; i >= 0; i--) {
            result = PrimitiveCompiler.binding(input.size() + i, bound.get(i), result);
        }
        return result;
    }

    private static void countUses(Primitive node, int[] uses) {
        if (node instanceof Primitive.Argument argument) {
            uses[argument.index()]++;
        }
        for (Primitive operand : node.operands()) {
            countUses(operand, uses);
        }
    }

    private static LongVector requireText(LongVector strings) {
        StringCodes codes = strings.codes();
        if (codes != null && !codes.isText()) {
            throw new Declined("a string is not text");
        }
        return strings;
    }
}
