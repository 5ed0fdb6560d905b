package dev.freshet.incremental;

import static java.util.Objects.requireNonNull;

import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One stored step of a managed view. */
public sealed interface Stage permits AggregateStage, RowStage, WindowStage, TopStage, WholeStage {
    /** What decides between ways to the same pending change. */
    record Use(long storedRows, boolean feedsAnother) {}

    /** Reads the stored rows. */
    Plan.Scan scan();

    /** All the rows, from the tables and the earlier stages as they are. */
    Plan build();

    /** Stored columns in which no two rows agree. */
    List<Column> identity();

    /** The order in which the rows are stored unless the view says CLUSTER BY. */
    default List<Column> order() {
        return List.of();
    }

    /** One line for EXPLAIN REFRESH. */
    String describe();

    /** What a refresh would do, given the changes of the tables and of the earlier stages. */
    Pending pending(ChangeRules changes, Use use, Evaluator evaluator);

    /** The stage's own column for each column of another scan of it. */
    default List<Column> columnsOf(Plan.Scan other) {
        Map<String, Column> byName = new HashMap<>();
        scan().stored().forEach((column, name) -> byName.put(name, column));
        return other.stored().values().stream()
                .map(name -> requireNonNull(byName.get(name)))
                .toList();
    }

    static Plan.Scan scanOf(long id, String table, List<Column> columns) {
        Map<Column, String> names = new LinkedHashMap<>();
        for (int i = 0; i < columns.size(); i++) {
            names.put(columns.get(i), "c" + i);
        }
        return new Plan.Scan(id, table, names);
    }
}
