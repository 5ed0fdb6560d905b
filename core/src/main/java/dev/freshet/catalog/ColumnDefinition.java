package dev.freshet.catalog;

import static dev.freshet.error.ErrorCode.DUPLICATE_COLUMN;
import static java.util.Objects.requireNonNull;

import dev.freshet.error.Position;
import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.ColumnDeclaration;
import dev.freshet.type.Field;
import dev.freshet.type.Quoting;
import dev.freshet.type.Type;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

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
        return kind() != ColumnDeclaration.Kind.ALIAS && !isEphemeral();
    }

    /** Whether an INSERT gives it only for the defaults of other columns, after which it is forgotten. */
    public boolean isEphemeral() {
        return kind() == ColumnDeclaration.Kind.EPHEMERAL;
    }

    /** Whether an INSERT may name it. */
    public boolean isInsertable() {
        return isOrdinary() || isEphemeral();
    }

    /** Whether it is part of {@code SELECT *}, and of an INSERT that names no columns. */
    public boolean isOrdinary() {
        return isStored() && kind() != ColumnDeclaration.Kind.MATERIALIZED;
    }

    public Field field() {
        return new Field(name(), type());
    }

    public static void requireDistinct(List<String> names, Position position) {
        Set<String> seen = new HashSet<>();
        for (String name : names) {
            if (!seen.add(name)) {
                throw new QueryException(
                        DUPLICATE_COLUMN, position, "The column " + Quoting.backQuoted(name) + " occurs twice");
            }
        }
    }
}
