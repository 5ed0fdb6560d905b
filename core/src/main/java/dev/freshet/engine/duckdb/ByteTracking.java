package dev.freshet.engine.duckdb;

import dev.freshet.engine.duckdb.print.ByteFlow;
import dev.freshet.plan.Column;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** Keeps {@link BinaryColumns} up with one transaction's writes, and knows the same about its temporary tables. */
final class ByteTracking {
    private final Transaction transaction;
    private final BinaryColumns stored;
    private final Set<BinaryColumns.Name> temporary = new HashSet<>();
    private final Set<BinaryColumns.Name> listed = new HashSet<>();

    ByteTracking(Transaction transaction, BinaryColumns stored) {
        this.transaction = transaction;
        this.stored = stored;
    }

    boolean isBinary(String table, String column) {
        BinaryColumns.Name name = new BinaryColumns.Name(table, column);
        return stored.contains(name) || temporary.contains(name);
    }

    /** Rows that wait to be inserted go in first, since they may make a column binary. */
    ByteFlow newFlow() {
        transaction.flush();
        return new ByteFlow(this::isBinary);
    }

    /** Runs a statement that puts each plan's rows into its table, and notes the columns that may have got bytes. */
    <T> T write(ByteFlow flow, List<Transaction.Insertion> insertions, boolean isTemporary, Supplier<T> statement) {
        long before = JavaCallbacks.binaryResults();
        T result = statement.get();
        ByteFlow.Content least =
                JavaCallbacks.binaryResults() == before ? ByteFlow.Content.BYTES : ByteFlow.Content.COMPUTED;
        for (Transaction.Insertion insertion : insertions) {
            Iterator<Column> values = insertion.rows().columns().iterator();
            for (String column : insertion.table().stored().values()) {
                BinaryColumns.Name name =
                        new BinaryColumns.Name(insertion.table().table(), column);
                boolean gotBytes = flow.of(values.next()).compareTo(least) >= 0;
                if (!isTemporary) {
                    note(name, gotBytes);
                } else if (gotBytes) {
                    temporary.add(name);
                }
            }
        }
        return result;
    }

    void note(BinaryColumns.Name name, boolean gotBytes) {
        // A name with a dot is in an attached file, and a transaction that writes there cannot write to the database
        // too.
        if (gotBytes && !name.table().contains(".")) {
            stored.add(name);
        }
        if (stored.needsListing(name) && listed.add(name)) {
            transaction.insertValues(BinaryColumns.scan(), List.of(List.of(name.table(), name.column())));
        }
    }

    /** Loads the list of binary columns. If the tables have no such list, they are of format 1 and are upgraded. Returns whether any were. */
    boolean adopt(List<String> tables) {
        stored.forgetListing();
        if (tables.contains(BinaryColumns.TABLE)) {
            stored.load(transaction);
            return false;
        }
        transaction.createTable(BinaryColumns.scan());
        for (String table : tables) {
            StringUpgrade.run(transaction, table).forEach(column -> note(new BinaryColumns.Name(table, column), true));
        }
        return !tables.isEmpty();
    }

    void committed() {
        stored.committed(listed);
    }
}
