package dev.freshet.statement.ddl;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.BAD_TYPE_OF_FIELD;

import dev.freshet.analyze.merge.ColumnMerges;
import dev.freshet.analyze.names.Identifiers;
import dev.freshet.analyze.table.Expiry;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
import dev.freshet.context.ObjectSettings;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.function.Aggregates;
import dev.freshet.function.Invocation;
import dev.freshet.function.primitive.SqlTypes;
import dev.freshet.function.primitive.Term;
import dev.freshet.sql.printer.SqlText;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import dev.freshet.type.Types;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Checks that a table's keys and columns suit its engine. */
final class EngineChecks {
    private static final Set<String> SIMPLE_FUNCTIONS = Set.of(
            "any",
            "anyLast",
            "any_respect_nulls",
            "anyLast_respect_nulls",
            "min",
            "max",
            "sum",
            "sumWithOverflow",
            "groupBitAnd",
            "groupBitOr",
            "groupBitXor",
            "sumMap",
            "minMap",
            "maxMap",
            "sumMappedArrays",
            "minMappedArrays",
            "maxMappedArrays",
            "groupArrayArray",
            "groupUniqArrayArray");

    private EngineChecks() {}

    static void check(TableDefinition table) {
        TableEngine engine = table.tableEngine();
        if (!engine.isMergeTree() && (!table.keys().isEmpty() || Expiry.appliesTo(table))) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "The engine " + table.engine() + " takes no ORDER BY, PRIMARY KEY, PARTITION BY or TTL");
        }
        List<String> sorting = table.sortingKey().stream().map(SqlText::of).toList();
        List<String> primary = table.layout().primaryKey() == null
                ? sorting
                : table.layout().primaryKey().stream().map(SqlText::of).toList();
        if (Collections.indexOfSubList(sorting, primary) != 0) {
            throw new QueryException(BAD_ARGUMENTS, "PRIMARY KEY must be a prefix of ORDER BY");
        }
        table.columns().forEach(EngineChecks::checkAggregateType);

        List<String> arguments = engine.arguments();
        Predicate<Type> version = type -> !type.isNullable() && (Types.isInteger(type) || Types.isTemporal(type));
        switch (engine.family()) {
            case SUMMING -> arguments.forEach(name -> checkSummed(table, name));
            case AGGREGATING -> checkDimensions(table);
            case JOIN -> {
                if (!(arguments.get(0) + " " + arguments.get(1))
                        .matches("(?i)(ANY|ALL|SEMI|ANTI) (LEFT|INNER|RIGHT|FULL)")) {
                    throw new QueryException(
                            BAD_ARGUMENTS, "Join starts with a strictness and a kind, as in Join(ANY, LEFT, key)");
                }
                engine.joinKeys().forEach(table::column);
            }
            case REPLACING -> {
                if (!arguments.isEmpty()) {
                    require(table, arguments.get(0), version, "an integer, a Date or a DateTime");
                }
                if (arguments.size() > 1) {
                    require(
                            table,
                            arguments.get(1),
                            type -> type.equals(Types.UINT8) || type == Types.BOOL,
                            "UInt8 or Bool");
                }
            }
            case COLLAPSING, VERSIONED_COLLAPSING -> {
                require(table, arguments.get(0), Types.INT8::equals, "Int8");
                if (arguments.size() > 1) {
                    require(table, arguments.get(1), version, "an integer, a Date or a DateTime");
                }
            }
            default -> {}
        }
    }

    private static void require(TableDefinition table, String name, Predicate<Type> accepts, String expected) {
        Type type = table.column(name).type();
        if (!accepts.test(type.plain())) {
            throw new QueryException(
                    BAD_TYPE_OF_FIELD,
                    "For %s, column %s must be %s, not %s"
                            .formatted(table.engine(), Quoting.backQuoted(name), expected, type));
        }
    }

    private static void checkSummed(TableDefinition table, String name) {
        if (table.columns().stream().noneMatch(column -> column.name().startsWith(name + "."))
                && Identifiers.keyColumns(table).contains(table.column(name))) {
            throw new QueryException(
                    BAD_ARGUMENTS, "Column " + Quoting.backQuoted(name) + " is in a key, and cannot be summed");
        }
    }

    private static void checkDimensions(TableDefinition table) {
        if (table.settings().get(ObjectSettings.ALLOW_DIMENSIONS)
                || table.storedColumns().stream().noneMatch(column -> ColumnMerges.mergesByFunction(column.type()))) {
            return;
        }
        Set<ColumnDefinition> inKeys = Identifiers.keyColumns(table);
        for (ColumnDefinition column : table.storedColumns()) {
            if (column.isOrdinary() && !inKeys.contains(column) && !ColumnMerges.mergesByFunction(column.type())) {
                throw new QueryException(
                        BAD_ARGUMENTS,
                        column.declaration().position(),
                        ("Column %s is neither in the sorting key nor an aggregate, so a merge would keep one row's value. "
                                        + "Add it to ORDER BY, make it a SimpleAggregateFunction, or set allow_dimensions_outside_sorting_key = 1 for the table or the server")
                                .formatted(Quoting.backQuoted(column.name())));
            }
        }
    }

    private static void checkAggregateType(ColumnDefinition column) {
        Position position = column.declaration().position();
        try {
            SqlTypes.of(column.type());
            if (column.type() instanceof Type.SimpleAggregate simple) {
                String function = simple.function();
                if (SIMPLE_FUNCTIONS.stream().noneMatch(function::equalsIgnoreCase)) {
                    throw new QueryException(
                            BAD_ARGUMENTS,
                            "SimpleAggregateFunction takes one of %s, not %s"
                                    .formatted(new TreeSet<>(SIMPLE_FUNCTIONS), function));
                }
                Type result = Aggregates.bind(
                                function,
                                Invocation.internal(function, List.of(Term.argument(1, simple.inner(), null))),
                                Invocation.internal(function, List.of()))
                        .finish()
                        .type();
                if (!SqlTypes.of(result).equals(SqlTypes.of(simple.inner()))) {
                    throw new QueryException(
                            BAD_ARGUMENTS,
                            "%s of %s gives %s, so the column must have that type"
                                    .formatted(function, simple.inner(), result));
                }
            }
        } catch (QueryException failure) {
            throw failure.at(position);
        }
    }
}
