package dev.freshet.catalog;

import dev.freshet.collect.Lists;
import dev.freshet.context.ObjectSettings;
import dev.freshet.context.Settings;
import dev.freshet.format.codec.Header;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.TableLayout;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * A view that equals its query at any time. It stores stages, and a read adds what has changed since they were written.
 *
 * @param foldedTables are the ids of the tables whose expired rows it keeps
 */
public record ManagedView(
        Header header, List<Expr> clusterBy, Map<String, String> givenSettings, List<Long> foldedTables)
        implements RefreshingView {
    private static final String TABLE_PREFIX = INNER_PREFIX + "expired.";

    public ManagedView(Header header, List<Expr> clusterBy, Map<String, String> givenSettings) {
        this(header, clusterBy, givenSettings, List.of());
    }

    public static boolean isInnerTable(QualifiedName name) {
        return name.table().startsWith(TABLE_PREFIX);
    }

    @Override
    public ManagedView with(Header other) {
        return new ManagedView(other, clusterBy, givenSettings, foldedTables);
    }

    public ManagedView withClusterBy(List<Expr> key) {
        return new ManagedView(header, key, givenSettings, foldedTables);
    }

    public ManagedView withSettings(Settings others) {
        return new ManagedView(header, clusterBy, others.changed(), foldedTables);
    }

    public ManagedView folding(List<Long> tables) {
        return new ManagedView(header, clusterBy, givenSettings, tables);
    }

    public boolean keepsExpiredRows() {
        return givenSettings.containsKey(ObjectSettings.KEEP_EXPIRED_ROWS.name())
                && settings().get(ObjectSettings.KEEP_EXPIRED_ROWS);
    }

    /** The table of what has expired. */
    @Override
    public Optional<QualifiedName> innerTable() {
        return keepsExpiredRows()
                ? Optional.of(new QualifiedName(name().database(), TABLE_PREFIX + id()))
                : Optional.empty();
    }

    @Override
    public Set<QualifiedName> reads() {
        return innerTable()
                .<Set<QualifiedName>>map(inner -> new TreeSet<>(Lists.concat(sources(), List.of(inner))))
                .orElseGet(this::sources);
    }

    @Override
    public Settings settings() {
        return ObjectSettings.VIEW.of(givenSettings);
    }

    @Override
    public ObjectSettings.Executor executor() {
        return givenSettings.containsKey(ObjectSettings.EXECUTOR.name())
                ? settings().get(ObjectSettings.EXECUTOR)
                : ObjectSettings.Executor.LOCAL;
    }

    @Override
    public Statement syntax() {
        TableLayout layout = TableLayout.NONE.withSettings(givenSettings);
        return new Statement.CreateMaterializedView(
                name().syntax(),
                Statement.OnExists.FAIL,
                null,
                columns(),
                clusterBy,
                layout,
                false,
                null,
                false,
                List.of(),
                security(),
                query().syntax(),
                comment());
    }
}
