package dev.freshet.view;

import static dev.freshet.error.ErrorCode.INCORRECT_DATA;
import static dev.freshet.error.ErrorCode.VIOLATED_CONSTRAINT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.freshet.analyze.Analyzer;
import dev.freshet.analyze.ColumnDefaults;
import dev.freshet.analyze.Identifiers;
import dev.freshet.analyze.MergeRules;
import dev.freshet.analyze.Partitions;
import dev.freshet.analyze.Scope;
import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.HiddenColumn;
import dev.freshet.catalog.TableDefinition;
import dev.freshet.catalog.TableEngine;
import dev.freshet.catalog.Trigger;
import dev.freshet.catalog.ViewDefinition;
import dev.freshet.catalog.ViewRights;
import dev.freshet.context.QuerySettings;
import dev.freshet.context.Settings;
import dev.freshet.error.ErrorCode;
import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.format.InputRows;
import dev.freshet.function.Accumulator;
import dev.freshet.function.Guards;
import dev.freshet.function.Stability;
import dev.freshet.function.Term;
import dev.freshet.plan.AggregateCall;
import dev.freshet.plan.Column;
import dev.freshet.plan.Expression;
import dev.freshet.plan.Expressions;
import dev.freshet.plan.Plan;
import dev.freshet.plan.Plans;
import dev.freshet.sql.Constraint;
import dev.freshet.sql.Expr;
import dev.freshet.sql.Privilege;
import dev.freshet.sql.SqlText;
import dev.freshet.storage.DeduplicationLog;
import dev.freshet.storage.TableWriter;
import dev.freshet.storage.Write;
import dev.freshet.type.Quoting;
import dev.freshet.type.Types;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Matches the columns of a view's query to those of its target, by name. */
public final class TargetColumns {
private TargetColumns() {}

/** A column that the target lacks, as after MODIFY QUERY, is passed over. */
    public static InputRows byName(Plan rows, TableDefinition target) {
        Map<String, Expression> values = new LinkedHashMap<>();
        for (Column column : rows.columns()) {
            target.find(column.name()).filter(ColumnDefinition::isOrdinary).ifPresent(to -> {
                Expression value = InputRows.valueOf(rows, column);
                values.put(
                        to.name(),
                        to.type().isNullable()
                                ? ColumnDefaults.forStorage(value, to.type())
                                : Expressions.cast(value, to.type()));
            });
        }
        return new InputRows(rows, values, Map.of());
    }

    /** The same, but as INSERT SELECT takes them: NULL, where the type cannot hold it, means the default. */
    public static InputRows asSelected(Plan rows, TableDefinition target) {
        InputRows strict = byName(rows, target);
        Map<String, Expression> values = new LinkedHashMap<>(strict.values());
        Map<String, Expression> missing = new LinkedHashMap<>();
        for (Column column : rows.columns()) {
            target.find(column.name())
                    .filter(to -> to.isOrdinary()
                            && column.type().isNullable()
                            && !to.type().isNullable())
                    .ifPresent(to -> {
                        values.put(to.name(), ColumnDefaults.forStorage(column, to.type()));
                        missing.put(to.name(), Expressions.call("isNull", column));
                    });
        }
        return new InputRows(rows, values, missing);
    }

    }
