package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.INVALID_USAGE_OF_INPUT;
import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;
import static dev.freshet.error.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;
import static dev.freshet.error.ErrorCode.QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW;
import static dev.freshet.error.ErrorCode.UNKNOWN_FUNCTION;

import dev.freshet.analyze.data.DataCalls;
import dev.freshet.analyze.data.DataRequest;
import dev.freshet.analyze.data.DataSources;
import dev.freshet.analyze.data.InputCall;
import dev.freshet.analyze.data.RandomRows;
import dev.freshet.analyze.data.SourceCall;
import dev.freshet.analyze.names.Relation;
import dev.freshet.analyze.names.Scope;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.TableEngine;
import dev.freshet.catalog.TableKinds;
import dev.freshet.error.QueryException;
import dev.freshet.function.cast.Supertypes;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.sql.tree.Query;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Analyzes the table functions: those that make rows up, those that read data in a format, and those of other systems' tables. */
final class TableFunctions {
    private static final Pattern FILE_COLUMN =
            Pattern.compile("\\b(" + String.join("|", DataRequest.FILE_COLUMNS) + ")\\b");
    private static final long DEFAULT_RANDOM_LENGTH = 10;

    private final ExpressionAnalyzer expressions;

    TableFunctions(ExpressionAnalyzer expressions) {
        this.expressions = expressions;
    }

    /** The function's rows under their names. A function that reads files also has the hidden columns that the query mentions. */
    Relation relation(From.TableFunction function, List<Expr> laterClauses, long neededRows) {
        Expr.Call call = function.call();
        refuseInPolicy(call);
        boolean namesFiles = DataCalls.readsFiles(call)
                && laterClauses.stream().map(SqlText::of).anyMatch(FILE_COLUMN.asPredicate());
        DataRequest request = DataCalls.readsFiles(call) ? request(call).needing(neededRows) : null;
        Plan plan = request == null ? analyze(call) : read(namesFiles ? request.withFileNames() : request, call);
        List<List<String>> qualifiers = function.alias() == null ? List.of() : List.of(List.of(function.alias()));
        List<Column> columns = plan.columns();
        int own = columns.size() - (namesFiles ? DataRequest.FILE_COLUMNS.size() : 0);
        return new Relation(
                plan,
                Scope.of(columns.subList(0, own), qualifiers)
                        .plus(Scope.of(columns.subList(own, columns.size()), qualifiers)
                                .map(Scope.Entry::hidden)));
    }

    /** A policy's condition runs unchecked, so it would reach files and hosts that its author may not. */
    private void refuseInPolicy(Expr.Call call) {
        if (expressions.context().analyzer().isInsidePolicy()
                && (DataCalls.readsFiles(call)
                        || SourceCall.isOne(call)
                        || TableKinds.function(call.name()).isPresent())) {
            throw new QueryException(
                    NOT_IMPLEMENTED,
                    "A row policy cannot use the table function %s. Load its rows into a table".formatted(call.name()));
        }
    }

    private Plan analyze(Expr.Call call) {
        return switch (call.name().toLowerCase(Locale.ROOT)) {
            case "postgresql", "mysql" -> source(call);
            case "numbers", "numbers_mt" -> numbers(call);
            case "values" -> values(call);
            case "zeros", "zeros_mt" -> zeros(call);
            case "generate_series", "generateseries" -> series(call);
            case "generaterandom" -> random(call);
            case "null" -> Plans.constants(DataRequest.columns(onlyText(call)), List.of());
            case "view" -> view(call);

            case "input" -> input(call);
            case "externaltable" -> sent(onlyText(call), call);
            case "cluster", "clusterallreplicas" -> onCluster(call);
            default ->
                TableKinds.function(call.name())
                        .map(engine -> remote(engine.name(), call))
                        .or(() -> new TableAnalyzer(expressions.context()).call(call, expressions))
                        .orElseThrow(() -> new QueryException(
                                UNKNOWN_FUNCTION,
                                "There is no table function, and no view, called " + Quoting.backQuoted(call.name())));
        };
    }

    private static void requireCount(Expr.Call call, int least, int most) {
        if (call.arguments().size() < least || call.arguments().size() > most) {
            throw new QueryException(
                    NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    "Table function %s takes %d to %d arguments".formatted(call.name(), least, most));
        }
    }

    private Plan numbers(Expr.Call call) {
        requireCount(call, 0, 3);
        long[] given = call.arguments().stream()
                .mapToLong(argument -> expressions.count(argument, "numbers()"))
                .toArray();
        long start = given.length > 1 ? given[0] : 0;
        long length = given.length == 0 ? Long.MAX_VALUE : given[given.length > 1 ? 1 : 0];
        long step = given.length > 2 ? given[2] : 1;
        if (step == 0 || start == Long.MAX_VALUE || start + length < 0) {
            throw new QueryException(BAD_ARGUMENTS, "numbers() needs a step above 0, and ends below 2^63");
        }
        return new Plan.Numbers(new Column("number", Types.UINT64), start, start + length, step);
    }

    /** {@code cluster(name, database.table)} or {@code cluster(name, database, table)}, which is that table here. */
    private Plan onCluster(Expr.Call call) {
        requireCount(call, 2, 3);
        List<String> words = call.arguments().stream()
                .map(argument -> argument instanceof Expr.Identifier name
                        ? String.join(".", name.parts())
                        : String.valueOf(expressions.constant(argument).value()))
                .toList();
        Analyzer analyzer = expressions.context().analyzer();
        analyzer.sources().cluster().require(words.get(0));
        List<String> parts =
                words.size() == 3 ? words.subList(1, 3) : List.of(words.get(1).split("\\.", 2));
        String database =
                parts.size() == 2 ? parts.get(0) : analyzer.environment().database();
        return analyzer.withoutBlocks().relation(new QualifiedName(database, parts.get(parts.size() - 1)));
    }

    private Plan remote(String engine, Expr.Call call) {
        Analyzer analyzer = expressions.context().analyzer();
        return analyzer.sources()
                .remoteFunction(TableEngine.of(
                        ExternalEngines.settle(new Expr.Call(engine, call.arguments(), call.position()), analyzer)));
    }

    private Plan source(Expr.Call call) {
        Analyzer analyzer = expressions.context().analyzer();
        SourceCall read = SourceCall.of(call, analyzer::word);
        analyzer.authority().require(SourceCall.privilege(read.engine()), Place.EVERYWHERE);
        return analyzer.sources().sourceTable(read);
    }

    private Plan zeros(Expr.Call call) {
        requireCount(call, 0, 1);
        return Plans.project(numbers(call), Map.of(new Column("zero", Types.UINT8), Expressions.FALSE));
    }

    /** {@code generate_series(first, last [, step])}. Unlike numbers(), it includes its end, and may count down. */
    private Plan series(Expr.Call call) {
        requireCount(call, 2, 3);
        List<Expr> arguments = call.arguments();
        long first = expressions.count(arguments.get(0), "generate_series()");
        long last = expressions.count(arguments.get(1), "generate_series()");
        Object given = arguments.size() == 2
                ? Long.valueOf(1)
                : expressions.constant(arguments.get(2)).value();
        if (!(given instanceof Long step) || step == 0 || Math.max(first, last) == Long.MAX_VALUE) {
            throw new QueryException(
                    BAD_ARGUMENTS, "generate_series() needs a whole step other than 0, and ends below 2^63");
        }
        long count = (step > 0 ? last < first : last > first) ? 0 : (last - first) / step + 1;
        Column place = new Column("number", Types.UINT64);
        Expression value = Expressions.call(
                "plus",
                Expressions.literal(first),
                Expressions.call("multiply", Expressions.cast(place, Types.INT64), Expressions.literal(step)));
        return Plans.project(
                new Plan.Numbers(place, 0, count, 1),
                Map.of(new Column("generate_series", Types.UINT64), Expressions.cast(value, Types.UINT64)));
    }

    /** {@code generateRandom(structure [, seed [, longest string [, longest array]]])}. */
    private Plan random(Expr.Call call) {
        requireCount(call, 1, 4);
        List<Expr> arguments = call.arguments();
        List<Field> columns = DataRequest.columns(text(arguments.get(0)));
        Object seed =
                arguments.size() > 1 ? expressions.constant(arguments.get(1)).value() : null;
        if (seed == null) {
            requireStatement(call);
        } else if (!(seed instanceof Number)) {
            throw new QueryException(
                    BAD_ARGUMENTS, arguments.get(1).position(), "The seed of generateRandom() is a number");
        }
        long[] lengths = IntStream.of(2, 3)
                .mapToLong(i -> i < arguments.size()
                        ? expressions.count(arguments.get(i), "generateRandom()")
                        : DEFAULT_RANDOM_LENGTH)
                .toArray();
        Query query = new RandomRows(
                        seed instanceof Number number
                                ? number.longValue()
                                : ThreadLocalRandom.current().nextLong(),
                        lengths[0],
                        lengths[1])
                .query(columns);
        return Plans.rename(
                QueryAnalyzer.analyze(
                        query, new QueryContext(expressions.context().analyzer())),
                columns.stream()
                        .map(column -> new Column(column.name(), column.type()))
                        .toList());
    }

    private Plan view(Expr.Call call) {
        if (call.arguments().size() == 1 && call.arguments().get(0) instanceof Expr.Subquery subquery) {
            return QueryAnalyzer.analyze(subquery.query(), expressions.context());
        }
        throw new QueryException(BAD_ARGUMENTS, "view() takes one query");
    }

    /** Checks the right to the data, and works the arguments out. A function for a cluster is the plain one on this server. */
    private DataRequest request(Expr.Call call) {
        Analyzer analyzer = expressions.context().analyzer();
        String name = call.name().toLowerCase(Locale.ROOT).replace("cluster", "");
        if (!name.equals("format")) {
            analyzer.authority().require(Privilege.valueOf(name.toUpperCase(Locale.ROOT)), Place.EVERYWHERE);
        }
        List<Expr> arguments = call.arguments();
        if (!name.equalsIgnoreCase(call.name()) && !arguments.isEmpty()) {
            analyzer.sources().cluster().require(text(arguments.get(0)));
            arguments = arguments.subList(1, arguments.size());
        }
        return new DataCalls(name, arguments, this::text).request(requireStatement(call)::isFormat);
    }

    private Plan input(Expr.Call call) {
        Plan rows = sent(DataRequest.Sent.INPUT, call);
        ZoneId zone = expressions.context().analyzer().environment().zone();
        if (!new InputCall(call)
                .columns()
                .map(columns -> Types.inZone(columns, zone))
                .map(Plans.fields(rows)::equals)
                .orElse(true)) {
            throw new QueryException(INVALID_USAGE_OF_INPUT, "Each input() in a query must have the same structure");
        }
        return rows;
    }

    /** A view's query has no right to what came with the statement that reads it. */
    private Plan sent(String name, Expr.Call call) {
        if (expressions.context().analyzer().isInsideView()) {
            throw new QueryException(INVALID_USAGE_OF_INPUT, "A view cannot use " + call.name() + "()");
        }
        return read(
                new DataRequest(
                        new DataRequest.Sent(name), DataRequest.AUTO, DataRequest.AUTO, DataRequest.AUTO, false),
                call);
    }

    private Plan read(DataRequest request, Expr.Call call) {
        return requireStatement(call)
                .data(request, expressions.context().analyzer().environment().settings());
    }

    /** Fails in a query whose changes must be tracked. */
    private DataSources requireStatement(Expr.Call call) {
        if (expressions.context().analyzer().sources() instanceof DataSources sources) {
            return sources;
        }
        throw new QueryException(
                QUERY_IS_NOT_SUPPORTED_IN_MATERIALIZED_VIEW,
                "Changes are not tracked for %s(), so a managed view or a stream cannot read it. Load its rows into a table, or use a refreshable view"
                        .formatted(call.name()));
    }

    private String onlyText(Expr.Call call) {
        requireCount(call, 1, 1);
        return text(call.arguments().get(0));
    }

    /** A constant string, or a bare word such as a format's name. */
    private String text(Expr argument) {
        if (argument instanceof Expr.Identifier word
                && expressions.find(word.parts()).isEmpty()) {
            return word.parts().get(0);
        }
        if (expressions.constant(argument).value() instanceof String text) {
            return text;
        }
        throw new QueryException(
                BAD_ARGUMENTS, argument.position(), "This argument of the table function must be a string");
    }

    /** {@code values(['name Type, ..',] row, ..)}. Without a structure, the columns are c1, c2 and so on. */
    private Plan values(Expr.Call call) {
        requireCount(call, 1, Integer.MAX_VALUE);
        List<Expr> arguments = call.arguments();
        Optional<List<Field>> declared = arguments.size() > 1
                        && arguments.get(0) instanceof Expr.Literal first
                        && first.value() instanceof String text
                ? structure(text)
                : Optional.empty();
        List<List<Expr>> rows = arguments.subList(declared.isPresent() ? 1 : 0, arguments.size()).stream()
                .map(row -> row instanceof Expr.Call tuple
                                && tuple.name().equals("tuple")
                                && declared.map(List::size).orElse(2) > 1
                        ? tuple.arguments()
                        : List.of(row))
                .toList();
        int width = declared.map(List::size).orElse(rows.get(0).size());
        if (rows.stream().anyMatch(row -> row.size() != width)) {
            throw new QueryException(BAD_ARGUMENTS, "Each row of values() needs " + width + " values");
        }
        List<Column> columns = declared
                .orElseGet(() -> IntStream.range(0, width)
                        .mapToObj(i -> new Field(
                                "c" + (i + 1),
                                Supertypes.of(rows.stream()
                                        .map(row ->
                                                expressions.analyze(row.get(i)).type())
                                        .toList())))
                        .toList())
                .stream()
                .map(field -> new Column(field.name(), field.type()))
                .toList();
        return new Plan.Values(
                columns,
                rows.stream()
                        .map(row -> IntStream.range(0, width)
                                .mapToObj(i -> Expressions.cast(
                                        expressions.analyze(row.get(i)),
                                        columns.get(i).type()))
                                .toList())
                        .toList());
    }

    private static Optional<List<Field>> structure(String text) {
        try {
            Type.Tuple tuple = (Type.Tuple) Parser.type("Tuple(" + text + ")");
            return tuple.names().isEmpty() ? Optional.empty() : Optional.of(tuple.namedFields());
        } catch (QueryException notAStructure) {
            return Optional.empty();
        }
    }
}
