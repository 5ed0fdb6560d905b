package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.error.QueryException;
import dev.freshet.function.Aggregation;
import dev.freshet.function.Invocation;
import dev.freshet.function.Stability;
import dev.freshet.function.aggregate.WindowFunctions;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.SortKey;
import dev.freshet.plan.WindowCall;
import dev.freshet.sql.tree.OrderItem;
import dev.freshet.sql.tree.Window;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Analyzes a call with OVER. */
final class WindowAnalyzer {
    private final ExpressionAnalyzer expressions;
    private final Deferred deferred;
    private final List<Expression> partitionBy;
    private final List<SortKey> orderBy;
    private final WindowCall.@Nullable Frame frame;

    WindowAnalyzer(Window written, ExpressionAnalyzer expressions, Deferred deferred) {
        this.expressions = expressions;
        this.deferred = deferred;
        Window window = resolve(written, new HashSet<>());
        partitionBy = expressions.analyze(window.partitionBy());
        Window.Frame given = window.frame();
        frame = given == null
                ? null
                : new WindowCall.Frame(
                        given.rows(),
                        given.start().edge(),
                        offset(given.start()),
                        given.end().edge(),
                        offset(given.end()));
        if (frame != null
                && (frame.start() == Window.Edge.UNBOUNDED_FOLLOWING
                        || frame.end() == Window.Edge.UNBOUNDED_PRECEDING
                        || place(frame.start(), frame.startOffset()) > place(frame.end(), frame.endOffset()))) {
            throw new QueryException(BAD_ARGUMENTS, "A window's frame must not end before it starts");
        }
        orderBy = hasRangeOffset()
                ? List.of(measured(window.orderBy()))
                : window.orderBy().stream()
                        .flatMap(item -> OrderAnalyzer.sortKeys(expressions.analyze(item.expression()), item).stream())
                        .toList();
    }

    private Window resolve(Window window, Set<String> seen) {
        if (window.base() == null) {
            return window;
        }
        Window named = deferred.namedWindows.get(window.base());
        if (named == null || !seen.add(window.base())) {
            throw new QueryException(
                    BAD_ARGUMENTS, "The window " + Quoting.backQuoted(window.base()) + " is not defined");
        }
        Window base = resolve(named, seen);
        return new Window(
                null,
                window.partitionBy().isEmpty() ? base.partitionBy() : window.partitionBy(),
                window.orderBy().isEmpty() ? base.orderBy() : window.orderBy(),
                window.frame() == null ? base.frame() : window.frame());
    }

    private long offset(Window.Bound bound) {
        return bound.offset() == null ? 0 : expressions.count(bound.offset(), "A frame's bound");
    }

    /** A bound's distance from the current row. */
    private static long place(Window.Edge edge, long offset) {
        return switch (edge) {
            case UNBOUNDED_PRECEDING -> Long.MIN_VALUE;
            case PRECEDING -> -offset;
            case CURRENT_ROW -> 0;
            case FOLLOWING -> offset;
            case UNBOUNDED_FOLLOWING -> Long.MAX_VALUE;
        };
    }

    private boolean hasRangeOffset() {
        return frame != null
                && !frame.rows()
                && Stream.of(frame.start(), frame.end())
                        .anyMatch(edge -> edge == Window.Edge.PRECEDING || edge == Window.Edge.FOLLOWING);
    }

    /** The one key of a RANGE with offsets, as a number that an offset cannot take out of range. */
    private SortKey measured(List<OrderItem> items) {
        Expression key = items.size() == 1 ? expressions.analyze(items.get(0).expression()) : null;
        if (key == null || !(Types.isNumber(key.type()) || Types.isTemporal(key.type()))) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "A RANGE with an offset needs one ORDER BY key that is a number, a Date or a DateTime");
        }
        boolean whole = Types.isInteger(key.type())
                || Types.isDate(key.type())
                || key.type().base() instanceof Type.DateTime;
        return new SortKey(
                Expressions.cast(
                        key,
                        (whole ? Types.INT128 : Types.FLOAT64)
                                .orNullIf(key.type().isNullable())),
                items.get(0).descending(),
                items.get(0).nullsFirst());
    }

    Expression analyze(String name, Aggregation aggregation, List<Expression> arguments) {
        return AggregateCall.finish(
                name,
                aggregation,
                arguments,
                part -> deferred.window(name, new WindowCall(part.forWindow(), partitionBy, orderBy, frame)));
    }

    Expression windowFunction(Invocation call, List<Expression> arguments) {
        Expression value = analyze(call.name(), WindowFunctions.bind(call), arguments);
        String name = call.name().toLowerCase(Locale.ROOT);
        if (!name.endsWith("inframe")) {
            return value;
        }
        if (hasRangeOffset()) {
            throw new QueryException(NOT_IMPLEMENTED, call.name() + " is not supported in a RANGE with an offset");
        }
        Expression distance =
                arguments.size() > 1 ? Expressions.cast(arguments.get(1), Types.INT64) : Expressions.literal(1);
        Expression fallback =
                Expressions.apply("default", arguments, WindowFunctions.fallback(call), Stability.IMMUTABLE);
        return Expressions.cast(
                Expressions.call("if", isInFrame(name.startsWith("lag"), distance), value, fallback), value.type());
    }

    /** Whether the row at this distance before or after the current one, if there is such a row, lies in the frame. */
    private Expression isInFrame(boolean before, Expression distance) {
        long start = frame == null ? Long.MIN_VALUE : place(frame.start(), frame.startOffset());
        long end = frame == null ? 0 : place(frame.end(), frame.endOffset());
        if (frame != null && frame.rows()) {
            Expression place = before ? Expressions.call("negate", distance) : distance;
            return Expressions.and(List.of(
                    Expressions.call("greaterOrEquals", place, Expressions.literal(start)),
                    Expressions.call("lessOrEquals", place, Expressions.literal(end))));
        }
        if ((before ? start : end) != 0 || orderBy.isEmpty()) {
            return Expressions.TRUE;
        }
        // A RANGE that stops at the current row takes in its peers.
        Expression keys = Expressions.call(
                "tuple", orderBy.stream().map(SortKey::expression).toList());
        List<Expression> arguments = List.of(keys, distance);
        String name = before ? "lag" : "lead";
        return Expressions.call(
                "isNotDistinctFrom",
                analyze(name, WindowFunctions.bind(Invocation.internal(name, Expressions.terms(arguments))), arguments),
                keys);
    }
}
