package dev.freshet.connector.source;

/** A source denies the mirror one table. Trying again would not help, and would hold up the others. */
public final class RefusedTable extends RuntimeException {
    private final String table;

    public RefusedTable(String table, Throwable refusal) {
        super("the source refuses it: " + String.valueOf(refusal.getMessage()).replaceAll("\\s+", " "), refusal);
        this.table = table;
    }

    public String table() {
        return table;
    }
}
