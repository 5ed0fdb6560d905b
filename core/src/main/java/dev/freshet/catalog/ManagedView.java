package dev.freshet.catalog;

import dev.freshet.context.ObjectSettings;
import dev.freshet.context.Settings;
import dev.freshet.format.codec.Header;
import dev.freshet.sql.tree.Expr;
import dev.freshet.sql.tree.Statement;
import dev.freshet.sql.tree.TableLayout;
import java.util.List;
import java.util.Map;

/** A view that equals its query at any time. It stores stages, and a read adds what has changed since they were written. */
public record ManagedView(Header header, List<Expr> clusterBy, Map<String, String> givenSettings)
        implements RefreshingView {
    @Override
    public ManagedView with(Header other) {
        return new ManagedView(other, clusterBy, givenSettings);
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
