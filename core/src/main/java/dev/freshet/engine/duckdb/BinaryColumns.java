package dev.freshet.engine.duckdb;

import static java.util.Objects.requireNonNull;

import dev.freshet.collect.Maps;
import dev.freshet.plan.Column;
import dev.freshet.plan.Plan;
import dev.freshet.type.Types;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The stored columns that may hold a string which is not UTF-8 text. A column joins the list before the commit that brings
 * such a string, and never leaves it, so the list is right for every snapshot. A table keeps it across restarts.
 */
final class BinaryColumns {
    static final String TABLE = "binary_columns";

    record Name(String table, String column) {}

    private final Set<Name> known = ConcurrentHashMap.newKeySet();
    /** A transaction that noted a column may have rolled back, so the next writer of that column lists it again. */
    private final Set<Name> listed = ConcurrentHashMap.newKeySet();

    static Plan.Scan scan() {
        return new Plan.Scan(
                Plan.Scan.UNVERSIONED,
                TABLE,
                Maps.zip(
                        List.of(new Column("table", Types.STRING), new Column("column", Types.STRING)),
                        List.of("table_name", "column_name")));
    }

    boolean contains(Name name) {
        return known.contains(name);
    }

    void add(Name name) {
        known.add(name);
    }

    boolean needsListing(Name name) {
        return known.contains(name) && !listed.contains(name);
    }

    void committed(Collection<Name> names) {
        listed.addAll(names);
    }

    /** Forgets which columns the table lists, because a backup's table is about to replace it. */
    void forgetListing() {
        listed.clear();
    }

    /** Takes in the table's rows, at the start or from a backup. */
    void load(Transaction transaction) {
        for (List<@Nullable Object> row : transaction.rows(scan())) {
            known.add(new Name((String) requireNonNull(row.get(0)), (String) requireNonNull(row.get(1))));
        }
    }
}
