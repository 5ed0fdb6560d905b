package dev.freshet.catalog;

import dev.freshet.access.Account;
import dev.freshet.access.Definer;
import dev.freshet.sql.tree.From;
import dev.freshet.sql.tree.Query;
import dev.freshet.sql.tree.SqlSecurity;
import dev.freshet.sql.tree.TableElement;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** A projection that aggregates is a managed view which its table owns, and which only the rewriting of queries reads. */
public final class Projections {
    private static final String PREFIX = ViewDefinition.INNER_PREFIX + "projection.";

    /** No row policy applies inside it. A reader's own is part of the query that it would have to match. */
    private static final Definer OWNER = new Definer(Account.DEFAULT.name(), SqlSecurity.Kind.NONE, null);

    private Projections() {}

    public static boolean isView(QualifiedName name) {
        return name.table().startsWith(PREFIX);
    }

    public static QualifiedName viewName(TableDefinition table, String projection) {
        return new QualifiedName(table.name().database(), PREFIX + table.id() + "." + projection);
    }

    /** The views that the table has now. */
    public static List<ManagedView> views(Schema schema, Definition owner) {
        return owner instanceof TableDefinition table
                ? table.elements(TableElement.Projection.class).stream()
                        .flatMap(each -> schema.find(viewName(table, each.name()), ManagedView.class).stream())
                        .toList()
                : List.of();
    }

    /** The projection's query on its table. Its order only says how ClickHouse would store the rows. */
    public static Query.Select query(TableDefinition table, TableElement.Projection projection) {
        return projection.query().unorderedOn(new From.Table(table.name().syntax()));
    }

    /** The view that holds the projection, whose query's columns have these names. */
    public static ManagedView view(
            long id, TableDefinition table, TableElement.Projection projection, List<String> columns) {
        StoredQuery query = new StoredQuery(
                query(table, projection),
                table.name().database(),
                Map.of(),
                OWNER,
                columns,
                new TreeSet<>(Set.of(table.name())),
                Map.of());
        return new ManagedView(
                new ViewDefinition.Header(id, viewName(table, projection.name()), query, List.of(), null),
                List.of(),
                Map.of());
    }

    /** Points the views at their table's new name. They keep their ids, and so their rows. */
    public static Schema moved(Schema schema, TableDefinition from, TableDefinition to) {
        Schema result = schema;
        for (TableElement.Projection projection : from.elements(TableElement.Projection.class)) {
            ManagedView old = schema.find(viewName(from, projection.name()), ManagedView.class)
                    .orElse(null);
            if (old != null) {
                result = result.without(old)
                        .with(view(old.id(), to, projection, old.query().columns()));
            }
        }
        return result;
    }
}
