package dev.freshet.statement.view;

import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.DictionaryView;
import dev.freshet.catalog.QualifiedName;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.tree.Dictionary;
import dev.freshet.sql.tree.SqlSecurity;
import dev.freshet.sql.tree.Statement;
import dev.freshet.storage.commit.Write;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** CREATE DICTIONARY. */
record DictionaryHandler(DictionaryView view, QueryPlanner planner, ViewDefinitions definitions)
        implements ViewHandler {
    @Override
    public void create(Statement statement) {
        Statement.CreateDictionary create = (Statement.CreateDictionary) statement;
        ColumnDefinition.requireDistinct(
                view.dictionary().columns().stream()
                        .map(Dictionary.Attribute::name)
                        .toList(),
                create.name().position());
        // The source's USER is the definer. Naming another takes SET DEFINER, in place of that user's password.
        SqlSecurity security = new SqlSecurity(view.dictionary().source().user(), SqlSecurity.Kind.DEFINER);
        definitions
                .creation()
                .run(
                        create.name(),
                        create.onExists(),
                        schema -> List.of(),
                        write -> view.with(missingTable(write)
                                .map(table -> definitions.defineAhead(write, view, table, security))
                                .orElseGet(() -> definitions.define(
                                        write, planner.describer(write), view, create.name(), security))),
                        (write, created) -> {
                            if (missingTable(write).isEmpty()) {
                                planner.describer(write).check(created);
                            }
                        });
    }

    /** ClickHouse loads a dictionary at its first use, so a dump of a schema may create it before its table. */
    private Optional<QualifiedName> missingTable(Write write) {
        return Optional.ofNullable(view.dictionary().source().table())
                .map(name -> new QualifiedName(
                        Objects.requireNonNullElse(
                                name.database(), definitions.caller().database()),
                        name.table()))
                .filter(name ->
                        write.schema().find(name).isEmpty() && !name.database().equals("system"))
                .filter(name -> !name.equals(view.name()) && view.namesOnlyItsTable());
    }
}
