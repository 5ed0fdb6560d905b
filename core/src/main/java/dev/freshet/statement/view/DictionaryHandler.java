package dev.freshet.statement.view;

import dev.freshet.catalog.ColumnDefinition;
import dev.freshet.catalog.DictionaryView;
import dev.freshet.query.QueryPlanner;
import dev.freshet.sql.tree.Dictionary;
import dev.freshet.sql.tree.SqlSecurity;
import dev.freshet.sql.tree.Statement;
import java.util.List;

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
                        write -> view.with(
                                definitions.define(write, planner.describer(write), view, create.name(), security)),
                        (write, created) -> planner.describer(write).check(created));
    }
}
