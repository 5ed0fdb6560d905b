package dev.freshet.session;

import static dev.freshet.error.ErrorCode.NOT_IMPLEMENTED;

import dev.freshet.analyze.data.DataRequest;
import dev.freshet.collect.Lists;
import dev.freshet.error.QueryException;
import dev.freshet.sql.parser.Parser;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.Statement;
import dev.freshet.type.Quoting;
import java.util.List;
import java.util.Set;

/**
 * Makes the tables that came with a statement known to its query, as if its WITH named them. So they hide tables of the
 * same name, but not from the views that the query reads.
 */
final class ExternalTables {
    private ExternalTables() {}

    static Statement declare(Statement statement, Set<String> names) {
        if (names.isEmpty()) {
            return statement;
        }
        List<Query.With> entries = names.stream()
                .<Query.With>map(name -> new Query.NamedQuery(
                        name,
                        List.of(),
                        Parser.query("SELECT * FROM %s(%s)".formatted(DataRequest.Sent.FUNCTION, Quoting.string(name))),
                        false))
                .toList();
        if (statement instanceof Statement.Select select) {
            return new Statement.Select(with(entries, select.query()));
        }
        if (statement instanceof Statement.Insert insert && insert.source() instanceof Statement.FromQuery source) {
            return new Statement.Insert(
                    insert.table(),
                    insert.columns(),
                    new Statement.FromQuery(with(entries, source.query()), source.data()));
        }
        throw new QueryException(
                NOT_IMPLEMENTED, "External tables are supported only with SELECT and INSERT .. SELECT");
    }

    private static Query with(List<Query.With> entries, Query query) {
        if (query instanceof Query.SetOperation operation) {
            // The first SELECT's WITH holds for all of them.
            return new Query.SetOperation(
                    operation.operator(),
                    operation.distinct(),
                    with(entries, operation.left()),
                    operation.right(),
                    operation.position());
        }
        return query.first().withEntries(Lists.concat(entries, query.first().with()));
    }
}
