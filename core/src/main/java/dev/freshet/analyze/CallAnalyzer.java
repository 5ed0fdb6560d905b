package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.FUNCTION_CANNOT_HAVE_PARAMETERS;
import static dev.freshet.error.ErrorCode.ILLEGAL_AGGREGATION;
import static dev.freshet.error.ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT;
import static dev.freshet.error.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;
import static dev.freshet.error.ErrorCode.TYPE_MISMATCH;
import static dev.freshet.error.ErrorCode.UNSUPPORTED_METHOD;

import dev.freshet.analyze.dictionary.LambdaLookups;
import dev.freshet.analyze.names.Literals;
import dev.freshet.analyze.names.Scope;
import dev.freshet.analyze.names.Shorthands;
import dev.freshet.collect.Lists;
import dev.freshet.collect.Maps;
import dev.freshet.context.QuerySettings;
import dev.freshet.error.ErrorCode;
import dev.freshet.error.QueryException;
import dev.freshet.function.Aggregates;
import dev.freshet.function.Functions;
import dev.freshet.function.Invocation;
import dev.freshet.function.ScalarFunction;
import dev.freshet.function.Stability;
import dev.freshet.function.aggregate.WindowFunctions;
import dev.freshet.function.primitive.Constant;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Fold;
import dev.freshet.sql.printer.ColumnNames;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Syntax;
import dev.freshet.sql.tree.UserFunction;
import dev.freshet.sql.tree.Window;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Analyzes calls: scalar functions, lambdas, and the calls that {@link Deferred} turns into plan nodes. */
final class CallAnalyzer {
    /** IN, with NOT in group 1 and the form in which NULL equals NULL in group 2. GLOBAL changes no result. */
    static final Pattern IN = Pattern.compile("(?:global)?([nN]ot)?([nN]ull)?[iI]n");

    private final ExpressionAnalyzer expressions;
    // Lambdas that read alike share their element, so that GROUP BY recognises a repeated one.
    private final Map<List<Object>, Column> elements = new HashMap<>();
    private final Map<Expression.Transform, Expression> lifted = new HashMap<>();
    private final LookupAnalyzer lookups;
    private final Set<String> lambdasInCall = new HashSet<>();
    private int lambdaDepth;

    CallAnalyzer(ExpressionAnalyzer expressions) {
        this.expressions = expressions;
        this.lookups = new LookupAnalyzer(expressions);
    }

    Expression analyze(Expr.Call call) {
        String name = call.name();
        Sources sources = expressions.context().analyzer().sources();
        Optional<UserFunction> own = sources.function(name).or(() -> Shorthands.find(name));
        if (own.isPresent()) {
            return expressions.analyze(own.get().expand(call, sources::function));
        }
        if (LookupAnalyzer.handles(name)) {
            return lookups.analyze(call);
        }
        if (call.window() != null
                || Aggregates.isAggregate(name)
                || WindowFunctions.exists(name)
                || name.equalsIgnoreCase("grouping")) {
            return new AggregateAnalyzer(expressions, this, deferred(call, ILLEGAL_AGGREGATION)).analyze(call);
        }
        if (name.equals("exists")
                && call.arguments().size() == 1
                && call.arguments().get(0) instanceof Expr.Subquery subquery) {
            return expressions.subqueries().exists(subquery.query());
        }
        Matcher membership = IN.matcher(name);
        if (membership.matches()) {
            if (call.arguments().size() != 2) {
                throw new QueryException(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Function " + name + " takes 2 arguments");
            }
            return new InAnalyzer(
                            expressions,
                            membership.group(2) != null || expressions.context().setting(QuerySettings.NULL_IN))
                    .in(call.arguments().get(0), call.arguments().get(1), membership.group(1) != null);
        }
        if (name.equals("isConstant") && call.arguments().size() == 1) {
            Expression value = expressions.analyze(call.arguments().get(0));
            return GroupAnalyzer.isConstant(value) && !Expressions.has(value, Stability.VOLATILE)
                    ? Expressions.TRUE
                    : Expressions.FALSE;
        }

        if (name.equals("arrayFold")) {
            return fold(call.arguments());
        }
        if (name.equals("rowNumberInAllBlocks") && call.arguments().isEmpty()) {
            Expr number = new Expr.Call(
                    "row_number",
                    List.of(),
                    List.of(),
                    false,
                    new Window(null, List.of(), List.of(), null),
                    call.position());
            return Expressions.cast(
                    Expressions.call("minus", expressions.analyze(number), Expressions.TRUE), Types.UINT64);
        }
        Optional<Expression> inSet = name.equals("has") && call.arguments().size() == 2
                ? new InAnalyzer(expressions, false)
                        .has(call.arguments().get(0), call.arguments().get(1))
                : Optional.empty();
        if (inSet.isPresent()) {
            return inSet.get();
        }
        if (name.equals("arrayJoin")) {
            return arrayJoin(call);
        }
        if (!Functions.isScalar(name) && expressions.aliasSyntax(name).orElse(null) instanceof Expr.Lambda lambda) {
            return callNamed(lambda, call);
        }
        ScalarFunction function = Functions.scalar(name);
        if (!call.parameters().isEmpty() || call.distinct()) {
            throw new QueryException(
                    FUNCTION_CANNOT_HAVE_PARAMETERS,
                    "Function " + name + " is not an aggregate: it takes neither parameters nor DISTINCT");
        }
        List<Expr> written = function.hasCountFirst() ? withoutCount(call) : call.arguments();
        if (!written.isEmpty() && lambdaOrSelf(written.get(0)) instanceof Expr.Lambda lambda) {
            List<Expression> arrays = expressions.analyze(written.subList(1, written.size()));
            return bind(function, Lists.concat(List.of(transform(lambda, arrays)), arrays), true);
        }
        List<Expression> arguments = arguments(written);
        Expression result = bind(function, arguments, false);
        if (function.name().equals("tuple") && expressions.context().setting(QuerySettings.NAMED_TUPLES)) {
            return SubqueryAnalyzer.withNames(
                    result,
                    written.stream()
                            .map(each -> each instanceof Expr.Literal ? "" : ColumnNames.of(each))
                            .toList());
        }
        if (function.name().equals("CAST")
                || function.name().startsWith("toDecimal")
                || function.name().endsWith("Int128")) {
            Optional<Expression.Literal> exact =
                    Literals.exactly(call.arguments().get(0), result.type());
            if (exact.isPresent()) {
                return exact.get();
            }
        }
        return result instanceof Expression.Call bound
                        && bound.stability() == Stability.VOLATILE
                        && !expressions.inLambda()
                ? expressions
                        .deferred()
                        .<Expression>map(deferred -> deferred.volatileCall(bound))
                        .orElse(bound)
                : result;
    }

    /** Calls a lambda by the name that WITH gave it. */
    private Expression callNamed(Expr.Lambda lambda, Expr.Call call) {
        if (!call.parameters().isEmpty() || call.distinct()) {
            throw new QueryException(FUNCTION_CANNOT_HAVE_PARAMETERS, "A lambda takes neither parameters nor DISTINCT");
        }
        List<Expression> arguments = arguments(call.arguments());
        int count = lambda.parameters().size();
        invocation(call.name(), arguments, false).requireCount(count, count);
        if (!lambdasInCall.add(call.name())) {
            throw new QueryException(UNSUPPORTED_METHOD, "The lambda " + call.name() + " calls itself");
        }
        try {
            return expressions.with(Maps.zip(lambda.parameters(), arguments), lambda.body());
        } finally {
            lambdasInCall.remove(call.name());
        }
    }

    /** Checks the count that comes first or after the lambda, and gives the other arguments. */
    private List<Expr> withoutCount(Expr.Call call) {
        List<Expr> rest = new ArrayList<>(call.arguments());
        int place = !rest.isEmpty() && lambdaOrSelf(rest.get(0)) instanceof Expr.Lambda ? 1 : 0;
        if (rest.size() < place + 2) {
            throw new QueryException(
                    NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "Function " + call.name() + " needs a count and what to sort");
        }
        invocation(call.name(), List.of(expressions.analyze(rest.remove(place))), false)
                .integer(0);
        return rest;
    }

    /** A lambda may be given by the name that WITH gave it, or as the call {@code lambda((parameters), body)}. */
    private Expr lambdaOrSelf(Expr argument) {
        if (argument instanceof Expr.Call call
                && call.name().equals("lambda")
                && call.arguments().size() == 2
                && Syntax.tupleElements(call.arguments().get(0)).stream().allMatch(Expr.Identifier.class::isInstance)) {
            return new Expr.Lambda(
                    Syntax.tupleElements(call.arguments().get(0)).stream()
                            .map(ColumnNames::of)
                            .toList(),
                    call.arguments().get(1),
                    call.position());
        }
        return argument instanceof Expr.Identifier name && name.parts().size() == 1
                ? expressions
                        .aliasSyntax(name.parts().get(0))
                        .filter(Expr.Lambda.class::isInstance)
                        .orElse(argument)
                : argument;
    }

    /** The call's arguments, with {@code *} expanded. */
    List<Expression> arguments(List<Expr> written) {
        List<Expression> arguments = new ArrayList<>(written.size());
        for (Expr argument : written) {
            if (argument instanceof Expr.Star star) {
                SelectList.expand(star, expressions, Scope.Entry::name).forEach(item -> arguments.add(item.value()));
            } else if (SelectList.isUntuple(argument)) {
                SelectList.untuple(argument, expressions).forEach(item -> arguments.add(item.value()));
            } else {
                arguments.add(expressions.analyze(argument));
            }
        }
        return arguments;
    }

    Invocation invocation(String name, List<Expression> arguments, boolean lambda) {
        Analyzer analyzer = expressions.context().analyzer();
        return new Invocation(
                name,
                Expressions.terms(arguments),
                lambda,
                analyzer.environment(),
                index -> analyzer.findConstant(arguments.get(index)).map(literal -> new Constant(literal.value())));
    }

    private Expression bind(ScalarFunction function, List<Expression> arguments, boolean lambda) {
        Invocation invocation = invocation(function.name(), arguments, lambda);
        ZoneId zone = invocation.environment().zone();
        // A view sets the clock again at each read, when the zone in which its query was analyzed is no longer known.
        if (zone != null && arguments.isEmpty() && Set.of("today", "yesterday").contains(function.name())) {
            Expression today = Expressions.call(
                    "toDate", bind(Functions.scalar("now"), List.of(Expressions.literal(zone.getId())), false));
            return function.name().equals("today") ? today : Expressions.call("minus", today, Expressions.literal(1));
        }
        return Expressions.apply(function.name(), arguments, function.bind(invocation), function.stability());
    }

    private Deferred deferred(Expr.Call call, ErrorCode code) {
        return expressions
                .deferred()
                .orElseThrow(() -> new QueryException(code, "Function " + call.name() + " is not allowed here"));
    }

    private Expression arrayJoin(Expr.Call call) {
        List<Expression> arguments = arguments(call.arguments());
        invocation(call.name(), arguments, false).requireCount(1, 1);
        expressions.refuseLambdaParameters(arguments, "arrayJoin");
        return deferred(call, BAD_ARGUMENTS).arrayJoin(arguments.get(0), elementOf(arguments.get(0), "arrayJoin"));
    }

    /** The element type of an Array, or the entry type of a Map. */
    static Type elementOf(Expression collection, String user) {
        Type type = collection.type().plain();
        if (type instanceof Type.Mapping map) {
            return new Type.Tuple(List.of(map.key(), map.value()), List.of("keys", "values"));
        }
        if (type instanceof Type.Array array) {
            return array.element();
        }
        throw new QueryException(ILLEGAL_TYPE_OF_ARGUMENT, user + " needs an Array or a Map, not " + collection.type());
    }

    /** {@code arrayFold((previous, elements..) -> next, arrays.., initial)}. */
    private Expression fold(List<Expr> written) {
        if (written.size() < 3
                || !(lambdaOrSelf(written.get(0)) instanceof Expr.Lambda lambda)
                || lambda.parameters().size() != written.size() - 1) {
            throw new QueryException(
                    ILLEGAL_TYPE_OF_ARGUMENT,
                    "Function arrayFold takes a lambda, an array for each of its parameters but the first, and an initial value");
        }
        Expression rows = Expressions.call("arrayZip", expressions.analyze(written.subList(1, written.size() - 1)));
        Expression initial = expressions.analyze(written.get(written.size() - 1));
        Column previous = new Column("previous", initial.type().plain());
        Column row = new Column("element", elementOf(rows, "arrayFold"));
        Map<String, Expression> parameters = new HashMap<>();
        for (int i = 0; i < lambda.parameters().size(); i++) {
            parameters.put(lambda.parameters().get(i), i == 0 ? previous : Expressions.field(row, i - 1));
        }
        Expression step = inLambda(parameters, lambda.body());
        if (!step.type().plain().equals(previous.type())) {
            throw new QueryException(
                    TYPE_MISMATCH,
                    "The lambda of arrayFold gives %s, but the initial value is %s"
                            .formatted(step.type(), initial.type()));
        }
        return Fold.of(rows, initial, previous, row, step, lambdaDepth);
    }

    private Expression inLambda(Map<String, Expression> parameters, Expr body) {
        lambdaDepth++;
        try {
            return expressions.with(parameters, body);
        } finally {
            lambdaDepth--;
        }
    }

    /** A lambda with several parameters runs over its arrays zipped, or over one array of tuples, such as a Map. */
    private Expression transform(Expr.Lambda lambda, List<Expression> arrays) {
        if (arrays.isEmpty()) {
            throw new QueryException(NUMBER_OF_ARGUMENTS_DOESNT_MATCH, "A lambda needs an array to work on");
        }
        Expression array = arrays.size() == 1 ? arrays.get(0) : Expressions.call("arrayZip", arrays);
        Type type = elementOf(array, "A lambda");
        int count = lambda.parameters().size();
        boolean whole = count == 1 && arrays.size() == 1;
        if (!whole && !(type instanceof Type.Tuple tuple && tuple.fields().size() == count)) {
            throw new QueryException(
                    ILLEGAL_TYPE_OF_ARGUMENT,
                    "The lambda takes %d arguments, but %d arrays were passed".formatted(count, arrays.size()));
        }
        Column element = elements.computeIfAbsent(List.of(lambdaDepth, type), key -> new Column("element", type));
        Map<String, Expression> parameters = new HashMap<>();
        for (int i = 0; i < count; i++) {
            parameters.put(lambda.parameters().get(i), whole ? element : Expressions.field(element, i));
        }
        Expression.Transform each = new Expression.Transform(element, array, inLambda(parameters, lambda.body()));
        return Expressions.hasSubquery(each.body()) ? lifted.computeIfAbsent(each, LambdaLookups::lifted) : each;
    }
}
