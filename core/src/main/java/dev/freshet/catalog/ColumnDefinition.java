package dev.freshet.catalog;

import static java.util.Objects.requireNonNull;

import dev.freshet.sql.tree.ColumnDeclaration;
import dev.freshet.type.Type;

/** A table's column. DuckDB knows it by its id alone, which a change of type replaces and a rename keeps. */
public record ColumnDefinition(long id, ColumnDeclaration declaration) {
    public String name() {
        return declaration.name();
    }

    public Type type() {
        return requireNonNull(declaration.type());
    }

    public ColumnDeclaration.Kind kind() {
        return declaration.kind();
    }

    public String storedName() {
        return "c" + id;
    }

    public boolean isStored() {
        return kind() != ColumnDeclaration.Kind.ALIAS;
    }

    /** Whether it is part of {@code SELECT *}, and of an INSERT that names no columns. */
    public boolean isOrdinary() {
        return isStored() && kind() != ColumnDeclaration.Kind.MATERIALIZED;
    }
}
