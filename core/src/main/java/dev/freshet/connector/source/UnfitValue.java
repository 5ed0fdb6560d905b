package dev.freshet.connector.source;

import dev.freshet.type.Quoting;

/** A source has a value that its column's type does not have here. */
public final class UnfitValue extends RuntimeException {
    private final String table;
    private final String column;

    public UnfitValue(String table, SourceTable.Column column, String value) {
        super("the column %s has the value %s, which %s cannot hold"
                .formatted(Quoting.backQuoted(column.name()), Quoting.excerpt(value), column.type()));
        this.table = table;
        this.column = column.name();
    }

    public String table() {
        return table;
    }

    public String column() {
        return column;
    }
}
