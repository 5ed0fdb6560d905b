package dev.freshet.analyze;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH;
import static dev.freshet.error.ErrorCode.UNKNOWN_FUNCTION;

import dev.freshet.catalog.QualifiedName;
import dev.freshet.catalog.TableEngine;
import dev.freshet.catalog.TableKinds;
import dev.freshet.error.QueryException;
import dev.freshet.function.cast.Supertypes;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Place;
import dev.freshet.sql.tree.Privilege;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** Analyzes numbers(), values(), file() and the functions that read other systems' tables. */
final class TableFunctions {
    private final ExpressionAnalyzer expressions;

    TableFunctions(ExpressionAnalyzer expressions) {
        this.expressions = expressions;
    }

    Plan analyze(Expr.Call call) {
        return switch (call.name().toLowerCase(Locale.ROOT)) {
            case "numbers", "numbers_mt" -> numbers(call);
            case "values" -> values(call);
            case "file" -> file(call);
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

    private Plan file(Expr.Call call) {
        requireCount(call, 1, 3);
        expressions.context().analyzer().authority().require(Privilege.FILE, Place.EVERYWHERE);
        return expressions
                .context()
                .analyzer()
                .sources()
                .file(
                        call.arguments().stream()
                                .map(argument -> {
                                    if (argument instanceof Expr.Identifier format
                                            && expressions.find(format.parts()).isEmpty()) {
                                        return format.parts().get(0);
                                    }
                                    if (expressions.constant(argument).value() instanceof String text) {
                                        return text;
                                    }
                                    throw new QueryException(
                                            BAD_ARGUMENTS,
                                            argument.position(),
                                            "The arguments of file() are strings: a path, a format and the columns");
                                })
                                .toList(),
                        expressions.context().analyzer().environment().settings());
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
