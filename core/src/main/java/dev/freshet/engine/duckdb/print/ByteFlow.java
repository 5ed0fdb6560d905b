package dev.freshet.engine.duckdb.print;

import dev.freshet.function.cast.Bytes;
import dev.freshet.function.primitive.Primitive;
import dev.freshet.function.primitive.Term;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.FileLayout;
import dev.freshet.plan.Plan;
import dev.freshet.type.EngineStrings;
import dev.freshet.type.Types;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;

/**
 * Follows strings that are not UTF-8 text through the plans of one statement. A function that looks inside a string has
 * two terms. The general one tests each value for such bytes, which can double a scan's time, so the plain one is
 * printed wherever none can arrive.
 *
 * <p>Only Java makes such a string: from a literal, an input file or a callback. So each write knows without a query
 * which columns may have got one.
 */
public final class ByteFlow {
    public enum Content {
        TEXT,
        /** Text, unless a Java function gives other bytes while the statement runs. */
        COMPUTED,
        BYTES;

        Content or(Content other) {
            return compareTo(other) >= 0 ? this : other;
        }
    }

    private final BiPredicate<String, String> isBinary;
    private final Map<Column, Content> columns = new HashMap<>();
    private final Set<Plan> followed = Collections.newSetFromMap(new IdentityHashMap<>());

    /** @param isBinary tells from the names of a table and its column whether any row may have such a string there */
    public ByteFlow(BiPredicate<String, String> isBinary) {
        this.isBinary = isBinary;
    }

    /** The spelling to print for a call in a plan that was followed. */
    Term spelling(Expression.Call call) {
        return call.term().textOnly() != null && of(call.children()) == Content.TEXT
                ? call.term().onText()
                : call.term();
    }

    /** A column that occurs in several branches is taken to hold what it holds in any of them. */
    void follow(Plan plan) {
        if (!followed.add(plan)) {
            return;
        }
        plan.inputs().forEach(this::follow);
        if (plan instanceof Plan.Scan scan) {
            scan.stored().forEach((column, name) -> note(column, bytesIf(isBinary.test(scan.table(), name))));
        } else if (plan instanceof Plan.FileScan scan && scan.layout() instanceof FileLayout.Blocks blocks) {
            scan.stored()
                    .forEach((column, name) ->
                            note(column, bytesIf(blocks.binary().contains(name))));
        } else if (plan instanceof Plan.Values values) {
            values.rows().forEach(row -> note(values.columns(), row));
        } else if (plan instanceof Plan.Union union) {
            union.inputs().forEach(input -> note(union.columns(), input.columns()));
        } else if (plan instanceof Plan.Project project) {
            project.outputs().forEach((column, value) -> note(column, of(value)));
        } else if (plan instanceof Plan.Aggregate aggregate) {
            aggregate.keys().forEach((column, value) -> note(column, of(value)));
            aggregate.calls().forEach((column, call) -> note(column, of(call.expressions())));
        } else if (plan instanceof Plan.Windowed window) {
            window.calls().forEach((column, call) -> note(column, of(call.expressions())));
        } else if (plan instanceof Plan.Unnest unnest) {
            note(unnest.element(), of(unnest.array()));
        } else {
            of(plan.expressions());
        }
    }

    /** What the expression's strings may hold. Its lambdas and subqueries are followed on the way. */
    public Content of(Expression expression) {
        Content content;
        if (expression instanceof Column column) {
            return columns.getOrDefault(column, Content.TEXT);
        } else if (expression instanceof Expression.Literal literal) {
            return bytesIf(Bytes.areIn(literal.value()));
        } else if (expression instanceof Expression.Transform transform) {
            note(transform.element(), of(transform.array()));
            content = of(transform.body());
        } else if (expression instanceof Expression.Subquery subquery) {
            of(subquery.children());
            follow(subquery.query());
            content = of(subquery.query().columns());
        } else {
            Term term = ((Expression.Call) expression).term();
            content = of(expression.children());
            content = content.or(of((content == Content.TEXT ? term.onText() : term).value()));
        }
        return content == Content.TEXT || Types.holdsStrings(expression.type()) ? content : Content.TEXT;
    }

    private Content of(List<? extends Expression> expressions) {
        Content content = Content.TEXT;
        for (Expression expression : expressions) {
            content = content.or(of(expression));
        }
        return content;
    }

    /** A function's own tree brings bytes only in a constant or from Java. */
    private static Content of(Primitive node) {
        if (node instanceof Primitive.Literal literal) {
            return bytesIf(Bytes.areIn(literal.value()));
        }
        if (node instanceof Primitive.Untyped constant) {
            return bytesIf(constant.value() instanceof String text && text.endsWith(EngineStrings.MARK));
        }
        Content content = node instanceof Primitive.Call call && call.mayMakeBytes() ? Content.COMPUTED : Content.TEXT;
        for (Primitive operand : node.operands()) {
            content = content.or(of(operand));
        }
        return content;
    }

    private static Content bytesIf(boolean condition) {
        return condition ? Content.BYTES : Content.TEXT;
    }

    private void note(List<Column> targets, List<? extends Expression> values) {
        for (int i = 0; i < targets.size(); i++) {
            note(targets.get(i), of(values.get(i)));
        }
    }

    private void note(Column column, Content content) {
        if (content != Content.TEXT && Types.holdsStrings(column.type())) {
            columns.merge(column, content, Content::or);
        }
    }
}
