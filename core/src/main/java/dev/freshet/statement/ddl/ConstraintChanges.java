package dev.freshet.statement.ddl;

import static dev.freshet.error.ErrorCode.BAD_ARGUMENTS;
import static dev.freshet.error.ErrorCode.ILLEGAL_COLUMN;

import dev.freshet.catalog.TableDefinition;
import dev.freshet.collect.Lists;
import dev.freshet.error.QueryException;
import dev.freshet.sql.tree.Alteration;
import dev.freshet.type.Quoting;
import java.util.List;

/** ADD CONSTRAINT and DROP CONSTRAINT. As in ClickHouse, a new constraint holds only for rows that are inserted later. */
final class ConstraintChanges {
    private ConstraintChanges() {}

    static TableDefinition add(TableDefinition table, Alteration.AddConstraint add) {
        String name = add.constraint().name();
        if (!has(table, name)) {
            return table.withConstraints(Lists.concat(table.constraints(), List.of(add.constraint())));
        }
        if (add.ifNotExists()) {
            return table;
        }
        throw new QueryException(
                ILLEGAL_COLUMN,
                "Table %s already has a constraint %s".formatted(table.name(), Quoting.backQuoted(name)));
    }

    static TableDefinition drop(TableDefinition table, Alteration.DropConstraint drop) {
        if (!has(table, drop.name()) && !drop.ifExists()) {
            throw new QueryException(
                    BAD_ARGUMENTS,
                    "Table %s has no constraint %s".formatted(table.name(), Quoting.backQuoted(drop.name())));
        }
        return table.withConstraints(table.constraints().stream()
                .filter(each -> !each.name().equals(drop.name()))
                .toList());
    }

    private static boolean has(TableDefinition table, String name) {
        return table.constraints().stream().anyMatch(each -> each.name().equals(name));
    }
}
