package dev.freshet.statement.backup;

import dev.freshet.catalog.QualifiedName;
import java.util.Map;

/** What the AS clauses of a statement do to names. A table's own clause counts over that of its database. */
record Renaming(Map<QualifiedName, QualifiedName> tables, Map<String, String> databases) {
    String of(String database) {
        return databases.getOrDefault(database, database);
    }

    QualifiedName of(QualifiedName name) {
        return tables.getOrDefault(name, new QualifiedName(of(name.database()), name.table()));
    }

    boolean changes(QualifiedName name) {
        return !of(name).equals(name);
    }
}
